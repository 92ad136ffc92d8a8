# Judging a method and its k by fitting again and again.

const METHODS = (
    kmeans = kmeans_clust,
    expectile = expectile_clust,
    kernel_kmeans = kernel_kmeans_clust,
    kernel_expectile = kernel_expectile_clust,
    mixture = mixture_clust,
)

function method_name(@nospecialize(method), @nospecialize(kernel))::Symbol
    name = findfirst(candidate -> candidate === method, METHODS)
    name === nothing &&
        throw(ArgumentError("method must be one of $(join(METHODS, ", ")), not $(brief(method))"))
    kernel === nothing || has_kernel(name) || throw(ArgumentError("$method takes no kernel"))
    return name
end

function chosen_job(
    @nospecialize(method), X, @nospecialize(kernel), @nospecialize(keywords),
)::Job{Float64}
    name = method_name(method, kernel)
    options = given(keywords)
    haskey(options, :ranks) &&
        throw(ArgumentError("ranks is for single fits: stability and silhouettes need all points"))
    return Job{Float64}(name, as_data(X, "X"), kernel, options)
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
    job = chosen_job(method, X, kernel, keywords)
    fits = checked_count(n_fits, "n_fits", 2)
    return with_progress(report -> subsample_agreement(job, k, fits, fraction, report), progress)
end

function subsample_agreement(
    job::Job{Float64}, k::Integer, n_fits::Int, fraction::Real, progress::Callback,
)::Float64
    (; x, weights) = job
    agreement = Ref{Float64}()
    with_clusterer(job, k, progress) do clusterer
        guarded(x, weights) do
            Raw.geomexp_stability(clusterer, x, x.n, x.d, weights, n_fits, fraction, agreement)
        end
    end
    return agreement[]
end

const MEASURES = (:silhouette, :stability)

const Sweep = @NamedTuple begin
    k::Vector{Int}
    objective::Vector{Float64}
    silhouette::Vector{Float64}
    stability::Vector{Float64}
    index_radius::Vector{Float64}
end

function chooses_radius(options::Options)::Bool
    rules = (get(options, name, nothing) for name in (:index_radius, :index_radius_rule))
    return any(rule -> rule isa Union{Symbol,AbstractString} && Symbol(rule) !== :fixed, rules)
end

"The option that a fit of `job` chooses for itself, if any, and that changes its objective's meaning."
function chosen_option(job::Job)::Union{Symbol,Nothing}
    chooses_radius(job.options) && return :index_radius
    of_curves = job.method === :mixture && job.x.source isa Curves
    return of_curves && !haskey(job.options, :n_components) ? :n_components : nothing
end

chosen_value(model::Model, option::Symbol)::Real =
    option === :index_radius ? model.index_radius : length(model.variance_shares)

"""
    sweep_k(X, ks = 2:8; method = expectile_clust, measures = (:silhouette, :stability), keywords...)

Fit each number of clusters in `ks`, all from one seed. Returns a named tuple of the vectors `k`,
`objective`, `silhouette` (the weighted mean, in the model's space), `stability` and `index_radius`.
A measure is `NaN` for one cluster, or if `measures` leaves it out to save time.
[`suggested_k`](@ref) reads the result.

Objectives at different radii cannot be compared. So under a rule such as `index_radius = :auto`,
every `k` is fitted again at the median of the radii that the rule chose. The same goes for the
`n_components` that a mixture of curves chooses.

The other keywords are those of [`stability`](@ref).
"""
function sweep_k(
    X, ks = 2:8; measures = MEASURES,
    method = expectile_clust, kernel = nothing, n_fits::Integer = 10, fraction::Real = 0.8,
    progress = false, keywords...,
)::Sweep
    measures isa Union{Tuple,AbstractVector} && measures ⊆ MEASURES ||
        throw(ArgumentError("measures must list some of $MEASURES, not $(brief(measures))"))
    sizes = vec(Int[checked_count(whole_number(Int, k, "k"), "k", 1) for k in ks])
    job = chosen_job(method, X, kernel, keywords)
    fits = checked_count(n_fits, "n_fits", 2)
    sweep = Sweep((sizes, ntuple(_ -> fill(NaN, length(sizes)), 4)...))

    with_progress(progress) do report
        # Each k has three stages, and one more for a choice. All take equal parts of the progress.
        option = chosen_option(job)
        choices = option === nothing ? 0 : length(sizes)
        stages = choices + 3length(sizes)
        stage(number) = Callback(done -> report.payload((number - 1 + done) / stages))
        if choices > 0
            chosen = [chosen_value(fit(job, k, stage(i)), option) for (i, k) in enumerate(sizes)]
            delete!(job.options, :index_radius_rule)
            job.options[option] = sort(chosen)[cld(end, 2)]
        end
        for (i, k) in enumerate(sizes)
            before = choices + 3(i - 1)
            model = fit(job, k, stage(before + 1))
            sweep.objective[i], sweep.index_radius[i] = model.objective, model.index_radius
            if k > 1 && :silhouette in measures
                threads = Int(get(job.options, :n_threads, 0))::Int
                sweep.silhouette[i] = silhouette(
                    model.handle, job.x, model, job.weights, threads, stage(before + 2)).mean
            end
            if k > 1 && :stability in measures
                sweep.stability[i] = subsample_agreement(job, k, fits, fraction, stage(before + 3))
            end
        end
        report.payload(1.0)
    end
    return sweep
end

"""
    suggested_k(sweep) -> (; k, rule)

The `k` that a result of [`sweep_k`](@ref) favours, and by which `rule`: the highest `:silhouette`;
if that was not measured, the highest `:stability`; else the `:elbow`, where the objective lies
furthest below the line between its ends.
"""
function suggested_k(sweep::NamedTuple)::@NamedTuple{k::Int, rule::Symbol}
    order = sortperm(sweep.k)
    for rule in MEASURES
        # Merging true clusters is stable too, so of equally stable fits the finest wins.
        measured = filter(i -> !isnan(sweep[rule][i]), rule === :stability ? reverse(order) : order)
        isempty(measured) || return (; k = sweep.k[argmax(i -> sweep[rule][i], measured)], rule)
    end
    k, objective = sweep.k[order], sweep.objective[order]
    length(unique(k)) >= 3 ||
        throw(ArgumentError("an elbow needs three values of k: try more, or measure silhouettes"))
    slope = (objective[end] - objective[1]) / (k[end] - k[1])
    return (k = k[argmin(objective .- slope .* k)], rule = :elbow)
end
