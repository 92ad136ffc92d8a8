"""
    GeomExp.Evidence

What [`evidence`](@ref) found. Whatever needs two clusters is `NaN` for a model of one.

| Field | Meaning |
| :-- | :-- |
| `has_structure` | Whether `p_value` is at most 0.05, or `mixture_k` above 1 |
| `p_value` | The chance that one population, clustered in the same way, leaks as little |
| `leak`, `reference_leak` | The share of points' near neighbours that lie in another cluster, over the share of all points that do; and its mean over the references |
| `mixture_k` | The distinct clusters that a default mixture finds |
| `stability`, `reference_stability` | The mean adjusted Rand index between 10 fits to halves |
| `cluster_stability` | Each cluster's mean Jaccard index with the one most like it in those fits |
"""
struct Evidence
    has_structure::Bool
    p_value::Float64
    leak::Float64
    reference_leak::Float64
    mixture_k::Int
    stability::Float64
    reference_stability::Float64
    cluster_stability::Vector{Float64}
end

"""
    evidence(model, X; n_references = 19, weights, dims = model.dims, progress = false) -> GeomExp.Evidence

Whether the clusters of a fit to `X` are more than one population would give. A reference is one population
with the correlations, skew, ties and holes of `X`. Each is clustered as `X` was, on about 1,000 points.

It needs the keywords of the fit, which a model that was loaded, copied or updated no longer has.
"""
function evidence(
    model::Model, X;
    n_references::Integer = 19, weights = nothing, dims::Integer = model.dims, progress = false,
)::Evidence
    (; method, kernel, options, k) = remembered(model.handle, RECIPE) do
        throw(ArgumentError("this model no longer knows the keywords of its fit: fit it again"))
    end
    x = model_points(Float64, model, X, dims)
    job = Job{Float64}(method, kernel, x, one_each(weights, "weights", x.n, "points"), model.dims, options)
    values, clusters = Vector{Float64}(undef, fieldcount(Evidence) - 1), Vector{Float64}(undef, nclusters(model))
    outputs = checked_count(n_references, "n_references", 0), values, length(values), clusters, length(clusters)
    on_job((clusterer, data) -> Raw.geomexp_evidence(clusterer, model.handle, data, outputs...), job, k, progress)
    return Evidence(values..., clusters)
end

function Base.show(io::IO, ::MIME"text/plain", found::Evidence)
    println(io, "These data show ", found.has_structure ? "" : "no ", "more structure than one population would.")
    print(io, "Distinct clusters that a default mixture finds: ", found.mixture_k)
    length(found.cluster_stability) > 1 || return nothing
    short(value, digits = 2) = round(value; digits)
    print(io, "\nLeak between clusters: ", short(found.leak, 3), ", against ", short(found.reference_leak, 3),
          " for one population (p = ", short(found.p_value, 4), ")")
    print(io, "\nStability: ", short(found.stability), ", against ", short(found.reference_stability))
    return print(io, "\nOf each cluster: ", join(short.(found.cluster_stability), ", "))
end
