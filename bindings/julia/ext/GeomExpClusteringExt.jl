"Clustering.jl's functions on a `GeomExp.Model`, and its seeding algorithms and metrics as keywords."
module GeomExpClusteringExt

using Clustering: Clustering, ClusteringResult, SeedingAlgorithm
using Clustering: SqEuclidean, WeightedSqEuclidean
using GeomExp: GeomExp, Model, Points
using Random: Xoshiro

for name in (:assignments, :counts, :wcounts, :nclusters)
    @eval Clustering.$name(model::Model) = GeomExp.$name(model)
end

# randindex, varinfo, vmeasure and mutualinfo are built on these two.
const Partition = Union{ClusteringResult,AbstractVector{<:Integer}}
for (A, B) in ((Model, Model), (Model, Partition), (Partition, Model))
    @eval begin
        Clustering.counts(a::$A, b::$B) = Clustering.counts(result(a), result(b))
        Clustering.confusion(a::$A, b::$B) = Clustering.confusion(Int, a, b)
        Clustering.confusion(T::Type, a::$A, b::$B) =
            Clustering.confusion(T, result(a), result(b))
    end
end

struct Assigned <: ClusteringResult
    assignments::Vector{Int}
end

"Clustering.jl has no label 0, so outliers are one more group, as they are for our own indices."
result(model::Model) = Assigned(replace(model.assignments, 0 => GeomExp.nclusters(model) + 1))
result(partition::Partition) = partition

inliers(model::Model)::Vector{Int} = findall(!iszero, model.assignments)

# As everywhere in Clustering.jl, points are columns here whatever the model's `dims`.
function without_outliers(model::Model, X::AbstractMatrix, are_distances::Bool)
    kept, n = inliers(model), length(model.assignments)
    length(kept) == n && return model.assignments, X
    size(X, 2) == n && (!are_distances || size(X, 1) == n) || throw(DimensionMismatch(
        "the matrix is $(join(size(X), '×')), but the model was fitted to $n points"))
    return model.assignments[kept], are_distances ? X[kept, kept] : X[:, kept]
end

function Clustering.silhouettes(model::Model, X::AbstractMatrix; metric = nothing, keywords...)
    labels, kept = without_outliers(model, X, metric === nothing)
    measured = Clustering.silhouettes(labels, kept; metric, keywords...)
    widths = fill!(similar(measured, length(model.assignments)), NaN)
    widths[inliers(model)] = measured
    return widths
end

function Clustering.clustering_quality(
    X::AbstractMatrix{<:Real}, model::Model; quality_index::Symbol, keywords...,
)
    labels, kept = without_outliers(model, X, false)
    quality_index in (:silhouettes, :dunn) &&
        return Clustering.clustering_quality(kept, labels; quality_index, keywords...)
    GeomExp.has_kernel(model.method) && throw(ArgumentError(
        ":$quality_index needs centres among the points, and a kernel's lie in its feature space"))
    GeomExp.labelled_points(model, X, model.assignments, 2)
    centers = GeomExp.oriented(model.centers, model.dims)
    return Clustering.clustering_quality(kept, centers, labels; quality_index, keywords...)
end

Clustering.clustering_quality(model::Model, distances::AbstractMatrix{<:Real}; keywords...) =
    Clustering.clustering_quality(without_outliers(model, distances, true)...; keywords...)

GeomExp.seed_points(::Val{:kmcen}, x::Points, k::Int, seed::Real) =
    GeomExp.seed_points(Clustering.KmCentralityAlg(), x, k, seed)

function GeomExp.seed_points(init::SeedingAlgorithm, x::Points, k::Int, seed::Real)
    GeomExp.require_finite(x)
    X = GC.@preserve x copy(GeomExp.borrow(x.pointer, x.d, x.n))
    rng = Xoshiro(GeomExp.whole_number(Int64, seed, "seed") % UInt64)
    return Clustering.initseeds(init, X, k; rng)
end

GeomExp.metric_weights(::SqEuclidean) = nothing
GeomExp.metric_weights(metric::WeightedSqEuclidean) = metric.weights

end
