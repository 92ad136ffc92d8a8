# The library's smoother, and curves on its basis.

"Owns a native smoother: the splines or the filters that were learned from some series."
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

smoother_count(smoother::Smoother, name::Symbol)::Int = only(smoother_result(smoother, name))

has_features(smoother::Smoother)::Bool = smoother_count(smoother, :n_filters) > 0

"They are empty unless several channels each had its own."
channel_names(smoother::Smoother)::Vector{String} = [
    String(read_sized(UInt8, Raw.geomexp_smoother_channel_name, smoother, channel - 1))
    for channel in 1:smoother_count(smoother, :n_channels)]

"""
    GeomExp.Curves

What [`smooth_curves`](@ref) returns. `coefficients` has a column for each of `ids`, and `gram` is
the basis's matrix of inner products. The smoother's `n_basis`, `derivative`, `lambda`, `noise_sd`,
`effective_df`, `range`, `knots`, `mean` and `covariance` are properties too. Those of several channels
follow one another. `shifts` says how much later each curve came than its aligned one.

[`series_features`](@ref) returns one too, with `features` and each channel's `step` of time instead.
Serialized ones must keep opening, so its fields are frozen.
"""
struct Curves
    smoother::Smoother
    coefficients::Matrix{Float64}
    ids::AbstractVector
    "Kept, to be smoothed again for a model with another basis."
    raw::RawSeries
    columns::LongColumns
    dims::Int
end

const SMOOTHER_COUNTS = (:n_basis, :degree, :derivative, :n_filters)
const SMOOTHER_NUMBERS = (:lambda, :noise_sd, :effective_df, :step)
const SMOOTHER_MATRICES = (:gram, :covariance)

Base.propertynames(curves::Curves, ::Bool = false) =
    has_features(curves.smoother) ? (:features, :ids, :n_filters, :step, :grid) : (
        :coefficients, :ids, :shifts, :n_basis, :degree, :derivative, :lambda, :noise_sd, :effective_df,
        :range, :knots, :grid, :mean, SMOOTHER_MATRICES...)

@inline Base.getproperty(curves::Curves, name::Symbol) =
    hasfield(Curves, name) ? getfield(curves, name) : learned(curves, name)

function learned(curves::Curves, name::Symbol)
    name === :features && has_features(curves.smoother) && return curves.coefficients
    name === :shifts && return last(applied(curves.smoother, curves.raw, nothing, 0, Callback(identity)))
    values = smoother_result(curves.smoother, name)
    alone(numbers) = length(numbers) == 1 ? only(numbers) : numbers
    name in SMOOTHER_COUNTS && return alone(Int.(values))
    name in SMOOTHER_NUMBERS && return alone(values)
    return name in SMOOTHER_MATRICES ? reshape(values, size(curves.coefficients, 1), :) : values
end

Base.length(curves::Curves) = length(curves.ids)
Base.broadcastable(curves::Curves) = Ref(curves)

function Base.show(io::IO, curves::Curves)
    (width, n), channels = size(curves.coefficients), smoother_count(curves.smoother, :n_channels)
    several = channels > 1 ? ", $channels channels" : ""
    has_features(curves.smoother) && return print(io, "GeomExp.Curves($n series$several, $width features)")
    return print(
        io, "GeomExp.Curves(", counted(n, "curve"), several, ", $width B-splines, derivative ",
        curves.derivative, ")")
end

as_data(curves::Curves, ::String) = curves
storage_type(::Curves) = Float64
default_dims(curves::Curves)::Int = curves.dims
require_finite(::Curves, ::String, ::Bool)::Nothing = nothing

function Points{T}(curves::Curves, name::String, ::Integer, ::Int = 1) where {T}
    owner = curves.coefficients
    return Points{T}(pointer(owner), owner, size(owner)..., name, curves)
end

"The coefficients or features of raw series, and their shifts."
function applied(smoother::Smoother, raw::RawSeries, ids, n_threads::Int, report::Callback)
    width, result = smoother_count(smoother, :n_columns), Ref{Tuple{Matrix{Float64},Vector{Float64}}}()
    on_series(raw, ids) do n, view
        out, shifts = result[] = Matrix{Float64}(undef, width, n), Vector{Float64}(undef, n)
        Raw.geomexp_smoother_apply(
            smoother, view, n_threads, progress_pointer(), report, out, length(out), shifts, n)
    end
    return result[]
end
