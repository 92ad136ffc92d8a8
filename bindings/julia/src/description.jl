# What sets clusters apart.

const QUARTILES = (:lower, :median, :upper)

"The columns of the library's table, after the position of the data's column and the cluster."
const DESCRIBED = (
    :importance, :contrast, :weight, :share, :overall_share, QUARTILES...,
    Symbol.(:overall_, QUARTILES)..., Symbol.(QUARTILES, :_rank)...,
)

const MOST_LEVELS_SHOWN = 4

"""
    GeomExp.Description

A table, for Tables.jl too, whose columns are properties. It has a row for each `column` and `cluster`,
and for a category each `level` too. `highlights` has a line on what is special about each cluster.

| Column | Meaning |
| :-- | :-- |
| `importance` | The share of the clusters' entropy that the column explains. The rows come in its order |
| `type`, `weight` | What the column holds, and the weight of the cluster's points that have a value |
| `share`, `overall_share` | Of a level |
| `lower`, `median`, `upper` | The quartiles of numbers, with times in seconds; and the same with `overall_` |
| `lower_rank`, `median_rank`, `upper_rank` | Where those lie among all points, from 0 to 1 |
| `contrast` | How far the cluster differs from the others, or 0 if chance could give as much |
"""
struct Description
    table::NamedTuple
    highlights::Vector{String}
end

Base.propertynames(described::Description, ::Bool = false) = (keys(described.table)..., :highlights)
Base.getproperty(described::Description, name::Symbol) =
    hasfield(Description, name) ? getfield(described, name) : getfield(described, :table)[name]

"""
    describe_clusters(model, X; labels, weights, column_names, dims = model.dims) -> GeomExp.Description

Each feature of `X` within each cluster, beside all points together; the most telling first. `X` may have
columns that the fit did not, such as an outcome, and ids and free text are left out. As many points as the
fit had are taken for those, unless they plainly are not, and any others are predicted; or give their `labels`.

Of the features that most points of a sparse matrix lack, it gives each cluster's 20 most telling.
`column_names` names the features of a matrix.
"""
function describe_clusters(
    model::Model, X; labels = nothing, weights = nothing, column_names = nothing, dims::Integer = model.dims,
)::Description
    data = as_data(X, "X")
    data isa Curves && throw(ArgumentError("X must be a table with a row for each curve, not the curves"))
    x = allowing_holes(data_points(Float64, data isa Table ? typed_as_fitted(model, data) : data, dims, 1), true)
    names = column_names === nothing ? nothing : String[string(name) for name in column_names]
    names === nothing || length(names) == x.d ||
        throw(DimensionMismatch("there are $(length(names)) column_names, but X has $(x.d) features"))
    codes = labels === nothing ? C_NULL : Int32[whole_number(Int32, label, "labels") - 1 for label in labels]
    labels === nothing || length(codes) == x.n ||
        throw(DimensionMismatch("there are $(length(codes)) labels, but X has $(x.n) points"))
    handle = Ref{Ptr{Raw.Description}}(C_NULL)
    try
        on_view(x; weights = one_each(weights, "weights", x.n, "points")) do view
            names === nothing || check(Raw.geomexp_data_set_column_names(view, names, x.d))
            return Raw.geomexp_describe(model.handle, view, codes, handle)
        end
        return read_description(handle[])
    finally
        Raw.geomexp_description_free(handle[])
    end
end

"Numbers that the fit took for levels are levels here too."
function typed_as_fitted(model::Model, table::Table)::Table
    made = typed(table, nothing)
    for (name, type) in zip(model.column_names, model.column_types)
        j = findfirst(==(name), table.names)
        j !== nothing && type in LEVEL_TYPES && (made.columns[j] = declared(made.columns[j], type))
    end
    return made
end

function read_description(handle::Ptr{Raw.Description})::Description
    texts(name) = read_texts(Raw.geomexp_description_texts, handle, name, "julia")
    names, types = texts("column"), Symbol.(texts("type"))
    cells = Matrix{Float64}(undef, 2 + length(DESCRIBED), length(names))
    check(Raw.geomexp_description_table(handle, cells, length(cells), Ref{Csize_t}()))
    table = (;
        column = String[isempty(name) ? "x$(Int(j) + 1)" : name for (name, j) in zip(names, cells[1, :])],
        cluster = Int.(cells[2, :]) .+ 1,
        level = Union{String,Missing}[
            type in LEVEL_TYPES ? level : missing for (type, level) in zip(types, texts("level"))],
        type = types, (name => cells[2 + j, :] for (j, name) in enumerate(DESCRIBED))...)
    return Description(table, texts("highlights"))
end

"For the first columns, or their most telling levels, the table's row for each cluster."
function profile_rows(described::Description)::Vector{Vector{Int}}
    shown = Vector{Int}[]
    for name in first(unique(described.column), MOST_SHOWN)
        rows = reshape(findall(==(name), described.column), :, length(described.highlights))
        telling = sortperm(vec(maximum(described.contrast[rows]; dims = 2)); rev = true)
        kept = size(rows, 1) == 2 ? [2] : sort(first(telling, MOST_LEVELS_SHOWN))
        append!(shown, (rows[i, :] for i in kept))
    end
    return shown
end

function profile_text(described::Description, row::Int, prefix::String = "")::String
    share, lower, median, upper = (described.table[Symbol(prefix, name)][row] for name in (:share, QUARTILES...))
    isnan(share) || return "$(round(Int, 100share))%"
    isnan(median) && return ""
    type = described.type[row]
    haskey(TIME_TYPES, type) && return string(value_of(Field(type, Float64[], String[]), median))
    return "$(cell_text(median, 3)) ($(cell_text(lower, 3)) to $(cell_text(upper, 3)))"
end

function Base.show(io::IO, ::MIME"text/plain", described::Description)
    shown, count = profile_rows(described), length(unique(described.column))
    foreach(line -> println(io, line), described.highlights)
    println(io, "\nMedians (quartiles) and shares by cluster",
            count > MOST_SHOWN ? ", for $MOST_SHOWN of $count columns:" : ":")
    title(row) = join(skipmissing([described.column[row], described.level[row]]), " = ")
    column(heading, text) = String[heading; map(text, shown)]
    return print_grid(io, Vector{String}[
        column("", rows -> title(rows[1])),
        column("importance", rows -> string(round(described.importance[rows[1]]; digits = 2))),
        (column("$j", rows -> profile_text(described, rows[j])) for j in eachindex(described.highlights))...,
        column("all", rows -> profile_text(described, rows[1], "overall_"))])
end

Base.show(io::IO, described::Description) =
    print(io, "GeomExp.Description(", length(described.column), " rows)")
