# Calls from the library back into Julia. An exception must never unwind through Rust, so it is
# caught at the border, the call is cancelled, and `guarded` throws it once Rust has returned.
# Callbacks get copies: a function may keep or change its arguments, and Rust's buffers are on loan.

"The `user` pointer of a callback. It is mutable so that it has an address."
mutable struct Callback
    const payload::Any
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, callback::Callback) = pointer_from_objref(callback)

# Kept per task, since tasks may share a model and so its kernel's `Callback`.
const FAILURE_KEY = :GeomExp_callback_failure

"""
Run `call`, a library call that returns a status and may call back, and throw if it fails.
Ctrl-C waits for the next callback, and the task stays on the thread whose Rust frames it holds.
"""
function guarded(call::F, inputs::Points...)::Nothing where {F}
    failure = Ref{Union{Nothing,Some{Any}}}(nothing)
    task = current_task()
    was_sticky = task.sticky
    try
        task.sticky = true
        status = task_local_storage(() -> disable_sigint(call), FAILURE_KEY, failure)
        failure[] === nothing || throw(something(failure[]))
        check(status, inputs...)
    finally
        task.sticky = was_sticky
    end
    return nothing
end

function at_border(body::F)::Raw.Status where {F}
    try
        body()
        return Raw.GEOMEXP_OK
    catch exception
        failure = task_local_storage(FAILURE_KEY)
        failure[] === nothing && (failure[] = Some{Any}(exception))
        return Raw.GEOMEXP_ERROR_CALLBACK
    end
end

interruptible(body::F) where {F} = at_border(() -> reenable_sigint(body))

borrow(values::Ptr, size::Integer...) = unsafe_wrap(Array, values, map(Int, size))

on_progress(user::Callback, fraction::Float64)::Raw.Status =
    interruptible(() -> user.payload(fraction))

progress_pointer()::Ptr{Cvoid} = @cfunction(on_progress, Raw.Status, (Ref{Callback}, Float64))

# Not interruptible: a rank that left a sum would keep the others waiting in it.
function on_sum(user::Callback, values::Ptr{Float64}, count::Csize_t)::Raw.Status
    return at_border() do
        summed = copy(borrow(values, count))
        user.payload(summed)
        borrow(values, count) .= summed
    end
end

sum_pointer()::Ptr{Cvoid} = @cfunction(on_sum, Raw.Status, (Ref{Callback}, Ptr{Float64}, Csize_t))

function on_kernel(
    user::Callback, x::Ptr{Float64}, n_x::Csize_t, y::Ptr{Float64}, n_y::Csize_t, d::Csize_t,
    out::Ptr{Float64},
)::Raw.Status
    return interruptible() do
        X, Y = copy(borrow(x, d, n_x)), copy(borrow(y, d, n_y))
        permutedims!(borrow(out, n_y, n_x), evaluate(user.payload, X, Y), (2, 1))
    end
end

kernel_pointer()::Ptr{Cvoid} = @cfunction(
    on_kernel, Raw.Status,
    (Ref{Callback}, Ptr{Float64}, Csize_t, Ptr{Float64}, Csize_t, Csize_t, Ptr{Float64}))

"The caller's rules, and the layout in which they see points."
struct Rules
    index_function::Any
    index_initial::Any
    tie_function::Any
    empty_cluster_function::Any
    dims::Int
end

lend(rules::Rules, values::Ptr{Float64}, d::Csize_t, count::Csize_t) =
    oriented(copy(borrow(values, d, count)), rules.dims)

function deliver(rules::Rules, who::Symbol, result, out::Ptr{Float64}, d::Csize_t, k::Csize_t)
    require_result(result, rules.dims == 1 ? (Int(k), Int(d)) : (Int(d), Int(k)), String(who))
    borrow(out, d, k) .= packed_copy(Float64, result, rules.dims)
    return nothing
end

function on_index(
    keyword::Symbol, user::Callback, x::Ptr{Float64}, n::Csize_t, d::Csize_t, labels::Ptr{Int32},
    centers::Ptr{Float64}, k::Csize_t, radius::Float64, indices::Ptr{Float64},
)::Raw.Status
    return interruptible() do
        rules = user.payload::Rules
        chosen = getfield(rules, keyword)(
            lend(rules, x, d, n), borrow(labels, n) .+ 1, lend(rules, centers, d, k),
            lend(rules, indices, d, k), radius)
        deliver(rules, keyword, chosen, indices, d, k)
    end
end

for keyword in (:index_function, :index_initial)
    @eval $(Symbol(keyword, :_pointer))()::Ptr{Cvoid} = @cfunction(
        (arguments...) -> on_index($(QuoteNode(keyword)), arguments...), Raw.Status,
        (Ref{Callback}, Ptr{Float64}, Csize_t, Csize_t, Ptr{Int32}, Ptr{Float64}, Csize_t,
         Float64, Ptr{Float64}))
end

function on_tie(
    user::Callback, losses::Ptr{Float64}, n::Csize_t, k::Csize_t, labels::Ptr{Int32},
)::Raw.Status
    return interruptible() do
        rules = user.payload::Rules
        chosen = rules.tie_function(lend(rules, losses, k, n))
        chosen isa AbstractVector && length(chosen) == n || throw(DimensionMismatch(
            "tie_function must return a vector of $n clusters, not $(summary(chosen))"))
        all(label -> label isa Integer && 1 <= label <= k, chosen) ||
            throw(ArgumentError("tie_function must return integers from 1 to $k"))
        copyto!(borrow(labels, n), chosen .- 1)
    end
end

tie_pointer()::Ptr{Cvoid} =
    @cfunction(on_tie, Raw.Status, (Ref{Callback}, Ptr{Float64}, Csize_t, Csize_t, Ptr{Int32}))

function on_empty_cluster(
    user::Callback, x::Ptr{Float64}, n::Csize_t, d::Csize_t, labels::Ptr{Int32},
    centers::Ptr{Float64}, k::Csize_t, indices::Ptr{Float64},
)::Raw.Status
    return interruptible() do
        rules = user.payload::Rules
        moved = rules.empty_cluster_function(
            lend(rules, x, d, n), borrow(labels, n) .+ 1, lend(rules, centers, d, k),
            lend(rules, indices, d, k))
        moved isa Union{NTuple{2,Any},NamedTuple{(:centers, :indices)}} || throw(ArgumentError(
            "empty_cluster_function must return (centers, indices), not $(summary(moved))"))
        deliver(rules, :empty_cluster_function, moved[1], centers, d, k)
        deliver(rules, :empty_cluster_function, moved[2], indices, d, k)
    end
end

empty_cluster_pointer()::Ptr{Cvoid} = @cfunction(
    on_empty_cluster, Raw.Status,
    (Ref{Callback}, Ptr{Float64}, Csize_t, Csize_t, Ptr{Int32}, Ptr{Float64}, Csize_t, Ptr{Float64}))

function require_result(@nospecialize(result), wanted::Dims{2}, who::String)::Nothing
    result isa AbstractMatrix && size(result) == wanted || throw(DimensionMismatch(
        "$who must return a $(join(wanted, '×')) matrix, not $(summary(result))"))
    return require_finite(result, "$who's result")
end
