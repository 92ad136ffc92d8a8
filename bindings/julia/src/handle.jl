"""
Owns a native model, and keeps alive the function kernel that it calls. The library writes straight
into `pointer`, so no interrupt can come between making a model and owning it.
"""
mutable struct ModelHandle
    pointer::Ptr{Raw.Model}
    const kernel::Union{Callback,Nothing}
    "What has been read from the model: see `remembered`."
    const results::Dict{Symbol,Any}
    const lock::ReentrantLock
    "What the library does not keep: see `take_notes!`."
    const notes::Dict{Symbol,Any}
    "Whether the caller has had the chance to overwrite one of the `PARAMETERS`."
    exposed::Bool

    function ModelHandle(source::Union{Callback,Nothing})
        calls_back = source !== nothing && source.payload isa FunctionKernel
        kernel = calls_back ? source : nothing
        handle = new(C_NULL, kernel, Dict{Symbol,Any}(), ReentrantLock(), Dict{Symbol,Any}(), false)
        return finalizer(release, handle)
    end
end

function release(handle::ModelHandle)::Nothing
    Raw.geomexp_model_free(handle.pointer)
    handle.pointer = C_NULL
    return nothing
end

"The value of `read()`, which runs once for each `key`."
remembered(read::F, handle::ModelHandle, key::Symbol) where {F} =
    Base.@lock handle.lock get!(read, handle.results, key)

Base.unsafe_convert(::Type{Ptr{Raw.Model}}, handle::ModelHandle) = handle.pointer
Base.unsafe_convert(::Type{Ptr{Ptr{Raw.Model}}}, handle::ModelHandle) =
    Ptr{Ptr{Raw.Model}}(pointer_from_objref(handle))
