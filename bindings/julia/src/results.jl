# A model's results by name. The library owns their table, so a new one needs nothing here.

struct ResultInfo
    name::Symbol
    type::Int32
    "A letter for each dimension, the slowest first: `n` points, `k` clusters, `d` features, else `m`."
    axes::String
    shape::Vector{Int}
end

const MOST_AXES = 3

list_results(handle::ModelHandle)::Vector{ResultInfo} =
    remembered(() -> read_result_list(handle), handle, Symbol("the list of results"))

has_result(handle::ModelHandle, name::Symbol)::Bool =
    any(info -> info.name === name, list_results(handle))

function read_result_list(handle::ModelHandle)::Vector{ResultInfo}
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

function read_numbers(handle::ModelHandle, name::Symbol, size::Vararg{Int,N})::Array{Float64,N} where {N}
    values = Array{Float64}(undef, size)
    isempty(values) || check(Raw.geomexp_model_result(handle, String(name), values, length(values)))
    return values
end

"A result as a Julia value. Like `centers`, a matrix has a column for each of the library's rows."
function read_result(handle::ModelHandle, info::ResultInfo, dims::Int)
    values = read_numbers(handle, info.name, reverse(info.shape)...)
    typed = info.type == Raw.GEOMEXP_RESULT_COUNT ? map(Int, values) :
            info.type == Raw.GEOMEXP_RESULT_FLAG ? map(!iszero, values) :
            info.type == Raw.GEOMEXP_RESULT_POSITION ? map(value -> Int(value) + 1, values) : values
    ndims(typed) == 0 && return typed[]
    info.name === :k_profile && return k_profile(values)
    info.name === :candidates && return candidates(handle, values)
    return ndims(typed) == 2 && dims == 1 ? permutedims(typed) : typed
end

k_profile(values::Matrix{Float64}) = (
    k = Int.(values[1, :]), log_likelihood = values[2, :], bic = values[3, :], icl = values[4, :],
    criterion = values[5, :],
)

const Candidates = @NamedTuple{
    candidate::Vector{String}, k::Vector{Float64}, agreement::Vector{Float64}, leak::Vector{Float64},
    chosen::Vector{Bool}}

candidates(handle::ModelHandle, values::Matrix{Float64}) = Candidates((
    read_texts(Raw.geomexp_model_candidate_names, handle), values[2, :], values[3, :], values[4, :],
    values[5, :] .== 1))

"What a function writes that is first asked for the count."
function read_sized(::Type{T}, write::F, arguments...)::Vector{T} where {T,F}
    count = Ref{Csize_t}()
    check(write(arguments..., C_NULL, 0, count))
    values = Vector{T}(undef, count[])
    isempty(values) || check(write(arguments..., values, length(values), count))
    return values
end

"The same for texts, each of which ends in a zero byte."
read_texts(write::F, arguments...) where {F} =
    Vector{String}(split(String(read_sized(UInt8, write, arguments...)), '\0')[1:end-1])

"A model like that of `handle`, made by `call(new_handle)`."
function derived(call::F, handle::ModelHandle)::ModelHandle where {F}
    made = ModelHandle(handle.kernel)
    check(call(made))
    merge!(made.notes, handle.notes)
    return made
end
