using Clustering: Clustering, KmCentralityAlg, KmppAlg, SqEuclidean, WeightedSqEuclidean

"What a user of Clustering.jl writes, with the fitting function left open."
function clustering_script(kmeans; options...)
    X, truth = scatter(), repeat(1:4, 50)
    R = kmeans(X, 4; maxiter = 200, tol = 1e-12, display = :none, rng = Xoshiro(1), options...)
    other = Clustering.kmeans(X, 3; init = 1:3)
    distances = [norm(x - y) for x in eachcol(X), y in eachcol(X)]
    qualities = (:calinski_harabasz, :xie_beni, :davies_bouldin, :silhouettes, :dunn)
    return Any[
        R.centers, R.costs, R.totalcost, R.converged, Clustering.nclusters(R),
        Clustering.assignments(R), Clustering.counts(R), Clustering.wcounts(R),
        Clustering.silhouettes(R, distances), Clustering.silhouettes(R, X; metric = SqEuclidean()),
        Clustering.clustering_quality(R, distances; quality_index = :dunn),
        [Clustering.clustering_quality(X, R; quality_index) for quality_index in qualities],
        (collect(compare(pair...))
         for pair in ((R, truth), (truth, R), (R, other), (other, R), (R, R))
         for compare in (Clustering.counts, Clustering.confusion, Clustering.randindex,
                         Clustering.varinfo, Clustering.vmeasure, Clustering.mutualinfo))...,
    ]
end

@testset "the same script gives the same numbers" for options in (
    (; init = [1, 2, 3, 4]),
    (init = [9, 20, 31, 5], weights = 1.0 .+ (1:200) .% 3),
    (init = 1:4, distance = WeightedSqEuclidean([1.0, 3.0])),
    (init = :kmcen, distance = SqEuclidean()),
    (; init = KmCentralityAlg()),
)
    ours, theirs = clustering_script.((kmeans_clust, Clustering.kmeans); options...)
    for (our, their) in zip(ours, theirs)
        @test all(isapprox.(our, their; atol = 1e-9))
    end
end

@testset "outliers are left out of distances, and are one group of a partition" begin
    clean, truth = blobs()
    X = [[300.0 -400; 500 200] clean]
    model = kmeans_clust(X, 3; trim = 2 / 62 + 1e-9, seed = 1)
    peer = Clustering.kmeans(clean, 3; init = 1:3)
    distances = [norm(x - y) for x in eachcol(X), y in eachcol(X)]
    @test Clustering.silhouettes(model, distances) ≈
          [NaN; NaN; Clustering.silhouettes(peer, distances[3:end, 3:end])] nans = true
    @test Clustering.silhouettes(model, X; metric = SqEuclidean())[3:end] ≈
          Clustering.silhouettes(peer, clean; metric = SqEuclidean())
    for quality_index in (:calinski_harabasz, :dunn)
        @test Clustering.clustering_quality(X, model; quality_index) ≈
              Clustering.clustering_quality(clean, peer; quality_index)
    end
    @test Clustering.randindex(model, [4; 4; truth])[1] ≈ 1
    @test Clustering.confusion(model, [4; 4; truth])[1, 2] == 0
    @refuses DimensionMismatch Clustering.silhouettes(model, X) "62 points"
end

@testset "beyond k-means" begin
    X, truth = blobs()
    seeded(seed) = expectile_clust(scatter(), 6; init = KmppAlg(), maxiter = 1, seed)
    @test same_fit(seeded(-1), seeded(-1)) && !same_fit(seeded(1), seeded(2))

    quality(model, quality_index) = Clustering.clustering_quality(X, model; quality_index)
    peer = Clustering.kmeans(X, 3; init = 1:3)
    @test quality(kmeans_clust(X', 3; dims = 1), :xie_beni) ≈ quality(peer, :xie_beni)
    dual = kernel_kmeans_clust(X, 3, LinearKernel())
    @test quality(dual, :dunn) ≈ quality(peer, :dunn)
    @refuses ArgumentError quality(dual, :xie_beni) "feature space"
    @refuses ArgumentError kmeans_clust(X, 3; distance = Clustering.Cityblock()) "Cityblock"
    @refuses ArgumentError kmeans_clust(X, 3; init = :best) "best"
    @refuses ArgumentError kmeans_clust([1, missing, 3], 2; init = :kmcen) "X[2] is missing"
    @refuses ArgumentError kmeans_clust(
        X, 3; init = :kmcen, ranks = GeomExp.Ranks(identity, 0, 1)) "this rank's"
end
