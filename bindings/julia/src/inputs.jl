# The caller's arrays as buffers that the library can read.

"""
`n` points of `d` values each, one point after another. `ccall` keeps `owner` alive while it uses
`pointer`. `name` and `source` are the caller's, for messages, which pass over `holes` if allowed.
"""
struct Points{T}
    pointer::Ptr{T}
    owner::AbstractArray
    d::Int
    n::Int
    name::String
    source::Any
    holes::Bool
end

Points{T}(pointer, owner, d, n, name, source) where {T} =
    Points{T}(pointer, owner, d, n, name, source, false)

allowing_holes(x::Points{T}, holes::Bool) where {T} =
    Points{T}(x.pointer, x.owner, x.d, x.n, x.name, x.source, holes)

Base.unsafe_convert(::Type{Ptr{T}}, points::Points{T}) where {T} = points.pointer

"An optional argument that was not given: a null pointer."
const ABSENT = Points{Float64}(C_NULL, Float64[], 0, 0, "", Float64[])

const Strided{T} =
    Union{StridedMatrix{T},Adjoint{T,<:StridedMatrix{T}},Transpose{T,<:StridedMatrix{T}}}

"The element type in which `X` is fitted and labelled."
storage_type(::AbstractArray{<:Union{Float32,Missing}}) = Float32
storage_type(::AbstractArray{Float16}) = Float16
storage_type(::AbstractArray{UInt8}) = UInt8
storage_type(::AbstractArray{Int8}) = Int8
storage_type(::AbstractArray) = Float64

"The library's name for it."
element_name(::Type{T}) where {T} =
    string(T <: AbstractFloat ? "f" : T <: Signed ? "i" : "u", 8 * sizeof(T))

function checked_dims(dims)::Int
    dims isa Integer && dims in (1, 2) || throw(ArgumentError(
        "dims must be 2 (points are columns) or 1 (points are rows), not $(brief(dims))"))
    return dims
end

"The points of `X`, which are its slices along `dims`: in place if they lie as C needs them."
function Points{T}(X::AbstractMatrix, name::String, dims::Integer) where {T}
    along = checked_dims(dims)
    owner = is_packed(T, X, along) ? X : packed_copy(T, X, along)
    return Points{T}(pointer(owner), owner, size(X, 3 - along), size(X, along), name, X)
end

"A vector is one point where points are known to have `d > 1` values, and else a point per value."
function Points{T}(x::AbstractVector, name::String, dims::Integer, d::Int) where {T}
    checked_dims(dims)
    owner = x isa Vector{T} ? x : packed_copy(T, x)
    shape = d > 1 ? (length(x), 1) : (1, length(x))
    return Points{T}(pointer(owner), owner, shape..., name, x)
end

Points{T}(x::AbstractVector, name::String, dims::Integer) where {T} = Points{T}(x, name, dims, 1)
Points{T}(X::AbstractMatrix, name::String, dims::Integer, ::Int) where {T} =
    Points{T}(X, name, dims)

"The points of the data `X`, for a view. The extension for SparseArrays leaves a sparse matrix so."
data_points(::Type{T}, X, dims::Integer, d::Int) where {T} = Points{T}(X, "X", dims, d)

is_packed(::Type, ::AbstractMatrix, ::Int)::Bool = false
is_packed(::Type{T}, X::Strided{T}, dims::Int) where {T} =
    stride(X, 3 - dims) == 1 && stride(X, dims) == size(X, 3 - dims) &&
    iszero(UInt(pointer(X)) % sizeof(T))

# Not a comprehension, which would keep the axes of an offset vector.
packed_copy(::Type{T}, x::AbstractVector) where {T} = pack!(Vector{T}(undef, length(x)), x)

function pack!(packed::AbstractVector{T}, values::AbstractVector) where {T}
    for (i, value) in enumerate(values)
        packed[i] = as_number(T, value)
    end
    return packed
end

function packed_copy(::Type{T}, X::AbstractMatrix, dims::Int)::Matrix{T} where {T}
    packed = Matrix{T}(undef, size(X, 3 - dims), size(X, dims))
    for (j, point) in enumerate(axes(X, dims)), (i, feature) in enumerate(axes(X, 3 - dims))
        packed[i, j] = as_number(T, dims == 2 ? X[feature, point] : X[point, feature])
    end
    return packed
end

# What is neither a number nor a hole goes on as infinity. The library then refuses it on every rank
# of a collective fit, and `require_finite` says what it was.
as_number(::Type{T}, value::Real) where {T} = convert(T, value)
as_number(::Type{T}, ::Missing) where {T} = T(NaN)
as_number(::Type{T}, _) where {T} = T(Inf)

"One number for each of `count` things, or a null pointer for `nothing`."
function one_each(values::AbstractVector, name::String, count::Int, things::String)::Points{Float64}
    length(values) == count || throw(DimensionMismatch(
        "$name has $(length(values)) values, but there are $count $things"))
    return Points{Float64}(values, name, 2)
end
one_each(::Nothing, ::String, ::Int, ::String)::Points{Float64} = ABSENT
one_each(values, name::String, count::Int, ::String)::Points{Float64} =
    throw(ArgumentError("$name must be a vector of $count numbers, not $(summary(values))"))

function require_dimension(points::Points, d::Int, reference::String)::Nothing
    points.d == d && return nothing
    turned = points.source isa AbstractMatrix && points.n == d
    hint = turned ? "; transpose it, or change dims" : ""
    throw(DimensionMismatch(
        "$(points.name) has $(points.d) values per point, but $reference has $d$hint"))
end

"Throw for the first entry that is not a finite number, naming it by the caller's own indices."
require_finite(points::Points)::Nothing = require_finite(points.source, points.name, points.holes)

function require_finite(
    source::AbstractArray, name::String, holes::Bool = false, column::String = "",
)::Nothing
    for position in CartesianIndices(source)
        value = source[position]
        number = as_number(Float64, value)
        (isfinite(number) || holes && isnan(number)) && continue
        remedy = name == "X" && isnan(number) ? "; a fit with missing = :allow takes holes" : ""
        throw(ArgumentError(
            "$name[$(join(Tuple(position), ", "))$column] is $(brief(value)), " *
            "but every value must be a real number that is finite as a Float64$remedy"))
    end
    return nothing
end

brief(@nospecialize(value))::String = repr(value; context = (:compact => true, :limit => true))

function checked_count(count::Integer, name::String, least::Int)::Int
    least <= count <= typemax(Int) ||
        throw(ArgumentError("$name must be from $least to typemax(Int), not $count"))
    return count
end

"A matrix with a column per point, in the caller's layout."
oriented(columns::Matrix, dims::Integer) = checked_dims(dims) == 2 ? columns : permutedims(columns)

function whole_number(::Type{T}, value, name::String)::T where {T<:Integer}
    value isa Real && !(value isa Bool) && isinteger(value) && typemin(T) <= value <= typemax(T) ||
        throw(ArgumentError("$name must be a whole number that fits $T, not $(brief(value))"))
    return value
end
