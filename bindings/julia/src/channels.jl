# Series with one channel or several, and the library's view of them.

"Channels of the same subjects, in the same order. A name may be empty."
struct Channels
    names::Vector{String}
    each::Vector{Union{Wide,Long}}
end

const RawSeries = Union{Wide,Long,Channels}

channels_of(raw::Channels)::Channels = raw
channels_of(raw::Union{Wide,Long})::Channels = Channels([""], [raw])

is_ragged(X)::Bool = X isa AbstractVector && !isempty(X) && all(own -> own isa AbstractVector, X)

is_channel(X)::Bool = X isa AbstractMatrix || is_ragged(X) ||
    X isa NamedTuple && !isempty(X) && all(own -> own isa AbstractVector, X) ||
    !(X isa Union{NamedTuple,AbstractVector}) && applicable(read_table, X, "X") &&
    read_table(X, "X") !== nothing

"The name and the data of each channel of a three-way array or a collection, or `nothing`."
function channel_parts(@nospecialize(X))
    X isa AbstractArray{<:Any,3} && return Pair["" => own for own in eachslice(X; dims = 3)]
    X isa Union{AbstractVector,Tuple,NamedTuple,AbstractDict} && !isempty(X) &&
        all(is_channel, values(X)) || return nothing
    X isa Union{AbstractVector,Tuple} && return Pair["" => own for own in X]
    parts = Pair[string(name) => own for (name, own) in pairs(X)]
    return X isa AbstractDict ? sort!(parts; by = first) : parts
end

"Series of unequal lengths as a matrix, with holes where they have ended."
function padded(series::AbstractVector, dims::Int)::Matrix{Float64}
    columns = fill(NaN, maximum(length, series), length(series))
    for (i, (column, own)) in enumerate(zip(eachcol(columns), series))
        require_finite(own, "X[$i]", true)
        pack!(column, own)
    end
    return oriented(columns, dims)
end

"The subject at each of `places`, in that order. Only tables have ids, and so are ever reordered."
reordered(raw::Long, places::Vector{Int}) =
    Long(raw.ids[places], Int32.(invperm(places)[raw.curve .+ 1] .- 1), raw.t, raw.value)
reordered(raw::Wide, places::Vector{Int}) =
    Wide(Table(raw.data.names, [own[places] for own in raw.data.columns], "X"), raw.dims, raw.grid)

"With the subjects of each channel, whose `ids` may be `nothing`, in the order of the first that has some."
function joined(names::Vector{String}, each::Vector, ids::Vector)::RawSeries
    isempty(each) && throw(ArgumentError("X has no channel"))
    length(each) == 1 && return only(each)
    first_named = something(findfirst(!isnothing, ids), 1)
    wanted = ids[first_named]
    title(j) = isempty(names[j]) ? string(j) : names[j]
    in_order = map(eachindex(each)) do j
        (ids[j] === nothing || isequal(ids[j], wanted)) && return each[j]
        for (has, lacks) in ((first_named, j), (j, first_named)), id in setdiff(ids[has], ids[lacks])
            throw(DimensionMismatch(
                "subject $(brief(id)) is in channel $(title(has)), but not in channel $(title(lacks))"))
        end
        reordered(each[j], Vector{Int}(indexin(wanted, ids[j])))
    end
    return Channels(names, in_order)
end

"Add a channel to a view. Returns its number of subjects, and the arrays that the view points at."
function add_channel(series::Ptr{Raw.Series}, name::String, raw::Wide)
    data, T = raw.data, storage_type(raw.data)
    x = allowing_holes(Points{T}(data, "X", raw.dims, typemax(Int)), true)
    grid = one_each(raw.grid, "grid", x.d, "values per curve")
    on_view(view -> Raw.geomexp_series_add_grid(series, name, view, grid), x)
    return x.n, Points[x, grid]
end

function add_channel(series::Ptr{Raw.Series}, name::String, raw::Long)
    n = length(raw.ids)
    check(Raw.geomexp_series_add_long(series, name, raw.curve, raw.t, raw.value, length(raw.t), n))
    return n, Points[]
end

"Run `body(n, view)`, a library call on `n` subjects. A complaint about one of them gets its id."
function on_series(body::F, raw::RawSeries, ids)::Nothing where {F}
    view, channels, kept = Ref{Ptr{Raw.Series}}(C_NULL), channels_of(raw), Points[]
    row, column, about_one = Ref{Csize_t}(), Ref{Csize_t}(), Ref(false)
    GC.@preserve raw kept try
        check(Raw.geomexp_series_new(view))
        sizes = map(channels.names, channels.each) do name, channel
            n, arrays = add_channel(view[], name, channel)
            append!(kept, arrays)
            n
        end
        guarded(kept...) do
            status = body(first(sizes), view[])
            about_one[] = status != Raw.GEOMEXP_OK && Raw.geomexp_last_error_cell(row, column) != 0
            status
        end
    catch failure
        failure isa Union{ArgumentError,DimensionMismatch} && about_one[] && ids !== nothing &&
            row[] < length(ids) || rethrow()
        throw(typeof(failure)("$(failure.msg) (its id is $(brief(ids[row[] + 1])))"))
    finally
        Raw.geomexp_series_free(view[])
    end
    return nothing
end
