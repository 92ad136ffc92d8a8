# Models outside the process that fitted them. Every route goes through the library's own bytes.

"""
    save_model(file, model)

Write `model` to a path or an `IO`, in the format that C, R, Python and later releases read. A
[`FunctionKernel`](@ref) is left out: give it again to [`load_model`](@ref).
"""
function save_model(file::Union{AbstractString,IO}, model::Model)::Nothing
    require_unedited(model)
    write(file, saved_bytes(model.handle))
    return nothing
end

"""
    load_model(file; kernel, dims = 2) -> GeomExp.Model

Read a model saved from any language, from a path or the rest of an `IO`. One that was fitted with
a [`FunctionKernel`](@ref) predicts only if that is given as `kernel`.
"""
function load_model(file::Union{AbstractString,IO}; kernel = nothing, dims::Integer = 2)::Model
    return Model(restore(read(file), kernel), checked_dims(dims))
end

saved_bytes(handle::ModelHandle)::Vector{UInt8} = read_sized(UInt8, Raw.geomexp_model_save, handle)

function restore(bytes::Vector{UInt8}, ::Nothing)::ModelHandle
    handle = ModelHandle(nothing)
    check(Raw.geomexp_model_load(bytes, length(bytes), handle))
    return handle
end

function restore(bytes::Vector{UInt8}, kernel)::ModelHandle
    source = kernel_source(kernel)
    handle = ModelHandle(source)
    with_kernel(source) do native
        guarded(() -> Raw.geomexp_model_load_with_kernel(bytes, length(bytes), native, handle))
    end
    return handle
end

function restore(bytes::Vector{UInt8}, kernel, notes::Dict{Symbol,Any})::ModelHandle
    handle = restore(bytes, kernel)
    merge!(handle.notes, notes)
    return handle
end

function_kernel(handle::ModelHandle)::Union{FunctionKernel,Nothing} =
    handle.kernel === nothing ? nothing : handle.kernel.payload

function Serialization.serialize(serializer::AbstractSerializer, handle::ModelHandle)
    Serialization.serialize_type(serializer, ModelHandle)
    parts = (saved_bytes(handle), function_kernel(handle), handle.notes)
    return Serialization.serialize(serializer, parts)
end

Serialization.deserialize(serializer::AbstractSerializer, ::Type{ModelHandle}) =
    restore(Serialization.deserialize(serializer)...)

function Base.deepcopy_internal(handle::ModelHandle, copies::IdDict)
    return get!(copies, handle) do
        kernel, notes = Base.deepcopy_internal((function_kernel(handle), handle.notes), copies)
        restore(saved_bytes(handle), kernel, notes)
    end::ModelHandle
end
