# Data with named columns.

"""
A table's columns, not copied. Its rows are the points, whatever `dims` is. Serialized models of curves
hold one, so its fields are frozen.
"""
struct Table
    names::Vector{String}
    columns::Vector{AbstractVector}

    function Table(names, columns, name::String)
        names, columns = String[string(each) for each in names], AbstractVector[columns...]
        uneven = findfirst(column -> length(column) != length(first(columns)), columns)
        uneven === nothing || throw(DimensionMismatch(
            "column $(names[uneven]) of $name has $(length(columns[uneven])) values, " *
            "but column $(names[1]) has $(length(columns[1]))"))
        return new(names, columns)
    end
end

"`read_table(X, name)` is `X` as a `Table`, or `nothing`. The extension for Tables.jl has the method."
function read_table end

"What the caller passed as `name`, as an array or a `Table`."
as_data(X::Union{AbstractMatrix,AbstractVector{<:Union{Number,Missing}},Table}, ::String) = X
as_data(X::NamedTuple{<:Any,<:Tuple{Vararg{AbstractVector}}}, name::String) = Table(keys(X), X, name)

function as_data(@nospecialize(X), name::String)
    table = applicable(read_table, X, name) ? read_table(X, name) : nothing
    table === nothing || return table
    X isa NamedTuple && return Table(keys(X), ([cell] for cell in X), name)
    X isa AbstractVector && !(eltype(X) <: NamedTuple) && return X
    throw(ArgumentError(
        "$name must be a matrix, a vector or, with Tables.jl loaded, a table, not $(summary(X))"))
end

column_names(table::Table)::Vector{String} = table.names
column_names(_)::Vector{String} = String[]

"The columns `wanted` of a table, in that order. Without names on both sides, columns go by position."
matched(data, ::Vector{String}, ::String) = data

function matched(table::Table, wanted::Vector{String}, name::String)::Table
    (isempty(wanted) || table.names == wanted) && return table
    found = Vector{Csize_t}(undef, length(wanted))
    check(Raw.geomexp_match_columns(
        wanted, length(wanted), table.names, length(table.names), name, found, length(found)))
    return Table(wanted, table.columns[found .+ 1], name)
end

storage_type(table::Table) =
    all(column -> storage_type(column) === Float32, table.columns) ? Float32 : Float64

default_dims(::Table)::Int = 1
default_dims(_)::Int = 2

function Points{T}(table::Table, name::String, dims::Integer, ::Int = 1) where {T}
    checked_dims(dims)
    d = length(table.columns)
    n = d == 0 ? 0 : length(first(table.columns))
    packed = Matrix{T}(undef, d, n)
    foreach(pack!, eachrow(packed), table.columns)
    return Points{T}(pointer(packed), packed, d, n, name, table)
end

function require_finite(table::Table, name::String, holes::Bool)::Nothing
    for (label, column) in zip(table.names, table.columns)
        require_finite(column, name, holes, ", $(repr(Symbol(label)))")
    end
    return nothing
end

"The points of an array or a table. A table's columns are matched to `names`, if there are any."
function read_points(
    ::Type{T}, X, name::String, dims::Integer, d::Int = 1, names::Vector{String} = String[],
)::Points{T} where {T}
    data = as_data(X, name)
    data isa Curves && throw(ArgumentError(
        "curves have their own distance: give a model of them first, or take their coefficients"))
    return Points{T}(matched(data, names, name), name, dims, d)
end
