# Judging a method and its k by fitting again and again.

const METHODS = (
    kmeans = kmeans_clust,
    expectile = expectile_clust,
    kernel_kmeans = kernel_kmeans_clust,
    kernel_expectile = kernel_expectile_clust,
    mixture = mixture_clust,
    auto = auto_clust,
)

function method_name(@nospecialize(method), @nospecialize(kernel))::Symbol
    name = findfirst(candidate -> candidate === method, METHODS)
    name === nothing &&
        throw(ArgumentError("method must be one of $(join(METHODS, ", ")), not $(brief(method))"))
    kernel === nothing || has_kernel(name) || throw(ArgumentError("$method takes no kernel"))
    return name
end

function chosen_job(@nospecialize(method), X, @nospecialize(kernel), @nospecialize(keywords))::Job
    name, options, data = method_name(method, kernel), given(keywords), as_data(X, "X")
    haskey(options, :ranks) &&
        throw(ArgumentError("ranks is for single fits: stability and silhouettes need all points"))
    return Job{storage_type(data)}(name, data, kernel, options)
end

"Run `call(clusterer, data, outputs...)` for the job."
function on_job(call::F, job::Job, k::Integer, progress, outputs...)::Nothing where {F}
    return with_progress(progress) do report
        with_clusterer(job, k, report) do clusterer
            on_view(data -> call(clusterer, data, outputs...), job.x; job.weights)
        end
    end
end

"""
    stability(X, k; method = expectile_clust, kernel, n_fits = 10, fraction = 0.8, keywords...)

The mean adjusted Rand index, on the points they share, between `n_fits` fits to random subsamples,
each a `fraction` of `X`. Near 1, the clusters do not depend on the sample.

`method` is one of the fitting functions, and the kernel forms need `kernel`. The other
keywords are that function's.
"""
function stability(
    X, k::Integer;
    method = expectile_clust, kernel = nothing, n_fits::Integer = 10, fraction::Real = 0.8,
    progress = false, keywords...,
)::Float64
    job, agreement = chosen_job(method, X, kernel, keywords), Ref{Float64}()
    fits = checked_count(n_fits, "n_fits", 2)
    on_job(Raw.geomexp_stability_data, job, k, progress, fits, fraction, agreement)
    return agreement[]
end

const MEASURES =
    (silhouette = Raw.GEOMEXP_MEASURE_SILHOUETTE, stability = Raw.GEOMEXP_MEASURE_STABILITY)

"The columns of the library's table."
const SWEPT = (:k, :objective, :silhouette, :stability, :index_radius, :criterion, :structure)
const Sweep = NamedTuple{SWEPT,Tuple{Vector{Int},fill(Vector{Float64}, length(SWEPT) - 1)...}}

"""
    sweep_k(X, ks = 2:8; method = expectile_clust, measures = (:silhouette, :stability), keywords...)

Fit each number of clusters in `ks`, all from one seed. Returns a named tuple of the vectors `k`,
`objective`, `silhouette` (the weighted mean, in the model's space), `stability`, `index_radius` and a
mixture's `criterion`. A measure is `NaN` for one cluster, or if `measures` leaves it out to save time.
If 1 is among `ks` and there is no criterion, `structure` is 1 or 0 in every row: whether [`evidence`](@ref)
finds more than one population at the best of the other `k`. [`suggested_k`](@ref) reads the result, which
displays as a table.

Objectives at different radii cannot be compared. So under a rule such as `index_radius = :auto`,
every `k` is fitted again at the median of the radii that the rule chose. The same goes for the
`n_components` that a mixture of curves chooses.

The other keywords are those of [`stability`](@ref).
"""
function sweep_k(
    X, ks = 2:8; measures = keys(MEASURES),
    method = expectile_clust, kernel = nothing, n_fits::Integer = 10, fraction::Real = 0.8,
    progress = false, keywords...,
)::Sweep
    measures isa Union{Tuple,AbstractVector} && measures ⊆ keys(MEASURES) ||
        throw(ArgumentError("measures must list some of $(keys(MEASURES)), not $(brief(measures))"))
    flags = mapreduce(measure -> MEASURES[measure], |, measures; init = Int32(0))
    sizes = vec(Csize_t[checked_count(whole_number(Int, k, "k"), "k", 1) for k in ks])
    job, fits = chosen_job(method, X, kernel, keywords), checked_count(n_fits, "n_fits", 2)
    table = Matrix{Float64}(undef, length(SWEPT), length(sizes))
    # The start that Clustering.jl picks suits one k only.
    for part in Iterators.partition(eachindex(sizes), has_own_seeding(job) ? 1 : max(1, length(sizes)))
        rows = view(table, :, part)
        on_job(Raw.geomexp_sweep_k, job, sizes[first(part)], progress,
               sizes[part], length(part), flags, fits, fraction, rows, length(rows))
    end
    return Sweep((sizes, eachrow(table)[2:end]...))
end

"""
    suggested_k(sweep) -> (; k, rule)

The `k` that a result of [`sweep_k`](@ref) favours, and by which `rule`: a mixture's lowest
`:criterion`; 1 if the `:evidence` shows no structure; else the highest `:silhouette`;
if that was not measured, the highest `:stability`; else
the `:elbow`, where the objective lies furthest below the line between its ends.
"""
function suggested_k(sweep::NamedTuple)::@NamedTuple{k::Int, rule::Symbol}
    column(name) = get(sweep, name, fill(NaN, length(sweep.k)))
    table = Matrix{Float64}(stack(column, SWEPT; dims = 1))
    k, rule = Ref{Csize_t}(), Ref{Cstring}()
    check(Raw.geomexp_suggested_k(table, length(sweep.k), k, rule))
    return (k = k[], rule = Symbol(unsafe_string(rule[])))
end

# Only this package makes tuples with these names.
function Base.show(io::IO, ::MIME"text/plain", sweep::Sweep)
    print_table(io, merge(sweep, (; structure = [isnan(own) ? own : own == 1 ? "yes" : "no" for own in sweep.structure])))
    suggestion = try
        suggested_k(sweep)
    catch failure
        failure isa ArgumentError ? (return nothing) : rethrow()
    end
    return print(io, "\nSuggested k: ", suggestion.k, ", by ", suggestion.rule)
end
