# The library's smoother, and curves on its basis.

"Owns a native smoother: the basis and the smoothing that were learned from some curves."
mutable struct Smoother
    pointer::Ptr{Raw.Smoother}
    "The `time_unit` of those curves, if it is known. The library does not keep it."
    const unit::Union{String,Nothing}

    Smoother(unit::Union{String,Nothing}) = finalizer(release, new(C_NULL, unit))
end

function release(smoother::Smoother)::Nothing
    Raw.geomexp_smoother_free(smoother.pointer)
    smoother.pointer = C_NULL
    return nothing
end

Base.unsafe_convert(::Type{Ptr{Raw.Smoother}}, smoother::Smoother) = smoother.pointer
Base.unsafe_convert(::Type{Ptr{Ptr{Raw.Smoother}}}, smoother::Smoother) =
    Ptr{Ptr{Raw.Smoother}}(pointer_from_objref(smoother))

saved_bytes(smoother::Smoother)::Vector{UInt8} =
    read_sized(UInt8, Raw.geomexp_smoother_save, smoother)

function Smoother(bytes::Vector{UInt8}, unit::Union{String,Nothing} = nothing)
    smoother = Smoother(unit)
    check(Raw.geomexp_smoother_load(bytes, length(bytes), smoother))
    return smoother
end

function Serialization.serialize(serializer::AbstractSerializer, smoother::Smoother)
    Serialization.serialize_type(serializer, Smoother)
    return Serialization.serialize(serializer, (saved_bytes(smoother), smoother.unit))
end

function Serialization.deserialize(serializer::AbstractSerializer, ::Type{Smoother})
    saved = Serialization.deserialize(serializer)
    # Format 2 has the bytes alone.
    return saved isa Tuple ? Smoother(saved...) : Smoother(saved)
end

Base.deepcopy_internal(smoother::Smoother, ::IdDict) = Smoother(saved_bytes(smoother), smoother.unit)

smoother_result(smoother::Smoother, name::Symbol)::Vector{Float64} =
    read_sized(Float64, Raw.geomexp_smoother_result, smoother, String(name))

"""
    GeomExp.Curves

What [`smooth_curves`](@ref) returns. `coefficients` has a column for each of `ids`, and `gram` is
the basis's matrix of inner products. The smoother's `n_basis`, `derivative`, `lambda`, `noise_sd`,
`effective_df`, `range`, `knots`, `mean` and `covariance` are properties too.
"""
struct Curves
    smoother::Smoother
    coefficients::Matrix{Float64}
    ids::AbstractVector
    "Kept, to be smoothed again for a model with another basis."
    raw::Union{Wide,Long}
    columns::LongColumns
    dims::Int
end

const SMOOTHER_COUNTS = (:n_basis, :degree, :derivative)
const SMOOTHER_NUMBERS = (:lambda, :noise_sd, :effective_df)
const SMOOTHER_VECTORS = (:range, :knots, :grid, :mean)
const SMOOTHER_MATRICES = (:gram, :covariance)

Base.propertynames(::Curves, ::Bool = false) = (
    :coefficients, :ids, SMOOTHER_COUNTS..., SMOOTHER_NUMBERS..., SMOOTHER_VECTORS...,
    SMOOTHER_MATRICES...)

@inline Base.getproperty(curves::Curves, name::Symbol) =
    hasfield(Curves, name) ? getfield(curves, name) : learned(curves, name)

function learned(curves::Curves, name::Symbol)
    values = smoother_result(curves.smoother, name)
    name in SMOOTHER_COUNTS && return Int(only(values))
    name in SMOOTHER_NUMBERS && return only(values)
    return name in SMOOTHER_MATRICES ? reshape(values, curves.n_basis, :) : values
end

Base.length(curves::Curves) = length(curves.ids)
Base.broadcastable(curves::Curves) = Ref(curves)

Base.show(io::IO, curves::Curves) = print(
    io, "GeomExp.Curves(", counted(length(curves), "curve"), ", ", curves.n_basis,
    " B-splines, derivative ", curves.derivative, ")")

as_data(curves::Curves, ::String) = curves
storage_type(::Curves) = Float64
default_dims(curves::Curves)::Int = curves.dims
require_finite(::Curves, ::String, ::Bool)::Nothing = nothing

function Points{T}(curves::Curves, name::String, ::Integer, ::Int = 1) where {T}
    owner = curves.coefficients
    return Points{T}(pointer(owner), owner, size(owner)..., name, curves)
end

function Curves(
    smoother::Smoother, raw::Union{Wide,Long}, ids, columns::LongColumns, dims::Int, n_threads::Int,
    report::Callback,
)
    n_basis, out = Int(only(smoother_result(smoother, :n_basis))), Ref{Matrix{Float64}}()
    smooth = raw isa Long ? Raw.geomexp_smooth_long : Raw.geomexp_smooth_grid_data
    on_measurements(raw) do n, arguments...
        out[] = Matrix{Float64}(undef, n_basis, n)
        smooth(smoother, arguments..., n_threads, progress_pointer(), report, out[], length(out[]))
    end
    named = raw isa Long ? raw.ids : something(ids, axes(out[], 2))
    return Curves(smoother, out[], named, raw, columns, dims)
end
