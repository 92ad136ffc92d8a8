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
            Clustering.confusion(T, Clustering.assignments(a), Clustering.assignments(b))
    end
end

struct Assigned <: ClusteringResult
    assignments::Vector{Int}
end

result(model::Model) = Assigned(model.assignments)
result(partition::Partition) = partition

# As everywhere in Clustering.jl, points are columns here whatever the model's `dims`.
function Clustering.silhouettes(model::Model, X::AbstractMatrix; metric = nothing, keywords...)
    return Clustering.silhouettes(model.assignments, X; metric, keywords...)
end

function Clustering.clustering_quality(
    X::AbstractMatrix{<:Real}, model::Model; quality_index::Symbol, keywords...,
)
    quality_index in (:silhouettes, :dunn) &&
        return Clustering.clustering_quality(X, model.assignments; quality_index, keywords...)
    GeomExp.has_kernel(model.method) && throw(ArgumentError(
        ":$quality_index needs centres among the points, and a kernel's lie in its feature space"))
    GeomExp.labelled_points(model, X, model.assignments, 2)
    centers = GeomExp.oriented(model.centers, model.dims)
    return Clustering.clustering_quality(X, centers, model.assignments; quality_index, keywords...)
end

Clustering.clustering_quality(model::Model, distances::AbstractMatrix{<:Real}; keywords...) =
    Clustering.clustering_quality(model.assignments, distances; keywords...)

GeomExp.seed_points(::Val{:kmcen}, x::Points, k::Int, seed::Real) =
    GeomExp.seed_points(Clustering.KmCentralityAlg(), x, k, seed)

function GeomExp.seed_points(init::SeedingAlgorithm, x::Points, k::Int, seed::Real)
    GeomExp.require_finite(x)
    X = GC.@preserve x copy(GeomExp.borrow(x.pointer, x.d, x.n))
    return Clustering.initseeds(init, X, k; rng = Xoshiro(GeomExp.whole_number(Int64, seed, "seed") % UInt64))
end

GeomExp.metric_weights(::SqEuclidean) = nothing
GeomExp.metric_weights(metric::WeightedSqEuclidean) = metric.weights

end
