"""
Owns a native model, and keeps alive the function kernel that it calls. The library writes straight
into `pointer`, so no interrupt can come between making a model and owning it.
"""
mutable struct ModelHandle
    pointer::Ptr{Raw.Model}
    const kernel::Union{Callback,Nothing}
    "Those of the model's results that have been asked for by name."
    const results::Dict{Symbol,Any}
    const lock::ReentrantLock

    function ModelHandle(source::Union{Callback,Nothing})
        calls_back = source !== nothing && source.payload isa FunctionKernel
        kernel = calls_back ? source : nothing
        return finalizer(release, new(C_NULL, kernel, Dict{Symbol,Any}(), ReentrantLock()))
    end
end

function release(handle::ModelHandle)::Nothing
    Raw.geomexp_model_free(handle.pointer)
    handle.pointer = C_NULL
    return nothing
end

Base.unsafe_convert(::Type{Ptr{Raw.Model}}, handle::ModelHandle) = handle.pointer
Base.unsafe_convert(::Type{Ptr{Ptr{Raw.Model}}}, handle::ModelHandle) =
    Ptr{Ptr{Raw.Model}}(pointer_from_objref(handle))
