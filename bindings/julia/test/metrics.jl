@testset "two partitions" begin
    # The table of counts is [2 1 0; 0 1 2].
    a, b = [1, 1, 1, 2, 2, 2], [1, 1, 2, 2, 3, 3]
    shared = 2 / 3 * log(2)
    for (first, second) in ((a, b), (a .== 1, ["x", "y", "z"][b]), (a .* 2^40, [:x, 2.5, -1][b]))
        @test adjusted_rand_index(first, second) ≈ 8 / 33
        @test normalized_mutual_information(first, second) ≈ 2shared / log(6)
        @test variation_of_information(first, second) ≈ log(6) - 2shared
        @test misclassification(first, second) ≈ 1 / 3
    end
    @test misclassification(kmeans_clust(CORNERS, 2), [9, 9, 4, 4]) == 0
    @test misclassification([0.0, -0.0, 1.0], [1, 1, 2]) == 0
    @refuses DimensionMismatch adjusted_rand_index(a, b[1:5]) "6" "5"
    @refuses ArgumentError adjusted_rand_index([1, 2], [1, missing]) "b[2] is missing"
    @refuses ArgumentError adjusted_rand_index([NaN, 2], [1, 2]) "a[1] is NaN"
end

@testset "a partition of points" begin
    @test silhouette_widths([0, 2, 9], [1, 1, 3]) ≈ [7 / 9, 5 / 7, 0]
    @test silhouette_widths([0; 2; 9;;], ["a", "a", "b"]; dims = 1) ≈ [7 / 9, 5 / 7, 0]
    @test davies_bouldin(CORNERS, [1, 1, 2, 2]) ≈ 1 / 6
    @refuses DimensionMismatch silhouette_widths(CORNERS, [1, 2]) "2 labels" "4 points"
    @refuses ArgumentError silhouette_widths(CORNERS, [1, 1, 2, 2]; n_threads = -1) "n_threads"

    # Each model sees the rectangle as 6 by 2.
    stretched = Diagonal([1, 2]) * CORNERS
    gram = stretched'stretched
    for (model, X) in (
        (kmeans_clust(CORNERS, 2; geometry_weights = [1, 4]), CORNERS),
        (kernel_kmeans_clust(CORNERS, 2, (x, y) -> x[1] * y[1] + 4x[2] * y[2]), CORNERS),
        (kernel_kmeans_clust(gram, 2, PrecomputedKernel()), gram),
    )
        @test silhouette_widths(model, X) ≈ fill(1 - 4 / (6 + √40), 4)
        @test davies_bouldin(model, X) ≈ 1 / 3
        @test davies_bouldin(model, X, [1, 2, 1, 2]) ≈ 3
    end

    x = [0, 1, 8, 100, 102]
    @test tail_ratios(kmeans_clust(x, 2; init_rows = [1, 4]), x) ≈ [5 / 3, 1]
end

@testset "choosing k" begin
    X, truth = blobs()
    @test stability(X, 3; seed = 1) ≈ 1
    @test stability(X', 3; dims = 1, method = kernel_kmeans_clust, kernel = dot, n_fits = 3) ≈ 1
    @test stability(scatter(), 7; method = kmeans_clust, seed = 1) < 0.95

    options = (method = kmeans_clust, seed = 4, n_fits = 4, fraction = 0.7)
    sweep = sweep_k(X, 1:5; options...)
    @test sweep.k == 1:5
    @test sweep.objective == [kmeans_clust(X, k; seed = 4).objective for k in 1:5]
    @test sweep.objective[1] ≈ sum(abs2, X .- sum(X; dims = 2) / 60)
    @test isnan(sweep.silhouette[1]) && isnan(sweep.stability[1])
    @test sweep.silhouette[3] == maximum(sweep.silhouette[2:end])
    @test sweep.silhouette[3] ≈ sum(silhouette_widths(X, truth)) / 60
    @test sweep.stability[2:5] == [stability(X, k; options...) for k in 2:5]

    @test suggested_k(sweep) == (k = 3, rule = :silhouette)
    @test suggested_k(sweep_k(X, [5, 3]; measures = [:stability], options...)) ==
          (k = 3, rule = :stability)
    @test suggested_k(sweep_k(X, 6:-1:1; measures = (), options...)) == (k = 3, rule = :elbow)
    @refuses ArgumentError suggested_k(sweep_k(X, 2; measures = ())) "three"

    quick = sweep_k(X, [3]; measures = [:silhouette], index_radius = 0.25)
    @test quick.index_radius == [0.25] && isnan(only(quick.stability))
    @test only(quick.silhouette) ≈ sweep.silhouette[3]

    @refuses ArgumentError sweep_k(X, 2:3; measures = [:gap]) ":gap"
    @refuses ArgumentError stability(X, 3; method = sum) "sum" "kmeans_clust"
    @refuses ArgumentError stability(X, 3; kernel = dot) "no kernel"
    @refuses ArgumentError stability(X, 3; method = kernel_kmeans_clust) "kernel"
    @refuses ArgumentError stability(X, 3; fraction = 2) "fraction"
    @refuses ArgumentError sweep_k(X, [2, 0]) "k" "0"
end

@testset "a sweep under $rule compares like with like" for rule in (
    (; index_radius = :auto), (; index_radius = "skewness"), (; index_radius_rule = :auto),
)
    X, ks = randexp(Xoshiro(2), 2, 80) .^ 1.5, 1:5
    radii = [expectile_clust(X, k; seed = 1, rule...).index_radius for k in ks]
    @test !allequal(radii)
    options = (seed = 1, n_fits = 2)
    fractions = Float64[]
    sweep = sweep_k(X, ks; progress = done -> push!(fractions, done), options..., rule...)
    @test isequal(sweep, sweep_k(X, ks; index_radius = sort(radii)[3], options...))
    @test issorted(sweep.objective; rev = true) && issorted(fractions)
end

@testset "weights count as repeated points" begin
    x, weights = [0, 1, 3, 10, 11, 15], [1, 3, 1, 2, 1, 4]
    repeated = [value for (value, times) in zip(x, weights) for _ in 1:times]
    widths = silhouette_widths(repeated, repeated .> 5)
    @test silhouette_widths(x, x .> 5; weights) ≈ widths[cumsum(weights)]
    sweep = sweep_k(x, 2; method = kmeans_clust, measures = [:silhouette], weights)
    @test only(sweep.silhouette) ≈ sum(widths) / sum(weights)
end

@testset "a model notices data that it did not see" begin
    x = [0, 1, 10, 11]
    model = kmeans_clust(x, 2)
    @test silhouette_widths(model, x) ≈ [19 / 21, 17 / 19, 17 / 19, 19 / 21]
    @test davies_bouldin(model, x) ≈ 0.1
    for measure in (silhouette_widths, davies_bouldin)
        @refuses ArgumentError measure(model, x[[1, 3, 2, 4]]) "row 2"
        @refuses ArgumentError measure(x[[1, 3, 2, 4]], model) "row 2"
        @test_throws ArgumentError measure(model, 2x)
        @test_throws DimensionMismatch measure(model, x[1:3])
    end
    @test davies_bouldin(model, x[[1, 3, 2, 4]], [1, 2, 1, 2]) ≈ 0.1
end

@testset "a subsample may lack a distinct point" begin
    sweep = sweep_k([repeat(1:4, 25); 9], 2:5; method = kmeans_clust, seed = 1)
    @test sweep.objective[end] == 0 && all(isfinite, sweep.stability)
end

@testset "nothing is no label" begin
    @refuses ArgumentError adjusted_rand_index(["a", "a", nothing, "b"], [1, 1, 2, 3]) "a[3]"
end

@testset "the score is minus the objective, and charges for a lean" begin
    weights = [1, 2, 3, 4]
    model = kmeans_clust(CORNERS, 2; weights)
    @test model_score(model, CORNERS; weights) ≈ -model.totalcost
    # With an index of 0.6, equal losses span this many times the interval that they do without.
    stretch = (1 / sqrt(0.4) + 1 / sqrt(1.6)) / 2
    leaning = model_from_centers([0.0;;]; indices = [0.6;;])
    @test model_score(leaning, [-1.0 2]) ≈ -(0.4 + 4 * 1.6) / 4 * stretch^2
end
