# A model's results by name. The library owns their table, so a new one needs nothing here.

struct ResultInfo
    name::Symbol
    type::Int32
    "A letter for each dimension, the slowest first: `n` points, `k` clusters, `d` features, else `m`."
    axes::String
    shape::Vector{Int}
end

const MOST_AXES = 3

function list_results(handle::ModelHandle)::Vector{ResultInfo}
    listed = ResultInfo[]
    name, axes, type = Ref{Cstring}(), Ref{Cstring}(), Ref{Int32}()
    shape = Vector{Csize_t}(undef, MOST_AXES)
    while true
        check(Raw.geomexp_model_result_info(handle, length(listed), name, type, axes, shape))
        name[] == C_NULL && return listed
        letters = unsafe_string(axes[])
        push!(listed, ResultInfo(
            Symbol(unsafe_string(name[])), type[], letters, shape[1:length(letters)]))
    end
end

"A result as a Julia value. Like `centers`, a matrix has a column for each of the library's rows."
function read_result(handle::ModelHandle, info::ResultInfo, dims::Int)
    values = Array{Float64}(undef, reverse(info.shape)...)
    isempty(values) ||
        check(Raw.geomexp_model_result(handle, String(info.name), values, length(values)))
    typed = info.type == Raw.GEOMEXP_RESULT_COUNT ? map(Int, values) :
            info.type == Raw.GEOMEXP_RESULT_FLAG ? map(!iszero, values) :
            info.type == Raw.GEOMEXP_RESULT_POSITION ? map(value -> Int(value) + 1, values) : values
    ndims(typed) == 0 && return typed[]
    return ndims(typed) == 2 && dims == 1 ? permutedims(typed) : typed
end

function read_column_names(handle::ModelHandle)::Vector{String}
    size = Ref{Csize_t}()
    check(Raw.geomexp_model_column_names(handle, C_NULL, 0, size))
    bytes = Vector{UInt8}(undef, size[])
    isempty(bytes) || check(Raw.geomexp_model_column_names(handle, bytes, length(bytes), size))
    return split(String(bytes), '\0')[1:end-1]
end

"A model like that of `handle`, made by `call(new_handle)`."
function derived(call::F, handle::ModelHandle, inputs::Points...)::ModelHandle where {F}
    made = ModelHandle(handle.kernel)
    guarded(() -> call(made), inputs...)
    return made
end

function with_column_names(handle::ModelHandle, names::Vector{String})::ModelHandle
    isempty(names) && return handle
    return derived(handle) do named
        Raw.geomexp_model_with_column_names(handle, names, length(names), named)
    end
end
