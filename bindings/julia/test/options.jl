@testset "seeds" begin
    X = scatter()
    fit(; options...) = kmeans_clust(X, 8; n_init = 1, n_refine = 0, options...)
    @test same_fit(fit(seed = 7), fit(seed = 7, n_threads = 1))
    @test !same_fit(fit(seed = 7), fit(seed = 8))
    @test same_fit(fit(rng = Xoshiro(7)), fit(rng = Xoshiro(7)))
    @test !same_fit(fit(rng = Xoshiro(7)), fit(rng = Xoshiro(8)))

    for T in (Int8, UInt32, UInt64, Int128, UInt128, BigInt)
        @test same_fit(fit(seed = T(7)), fit(seed = 7))
    end
    @test same_fit(fit(seed = typemax(UInt64)), fit(seed = -1))
    wide = [0, UInt64(2)^63, Int128(2)^64, -Int128(2)^64, typemax(UInt128), big(2)^200]
    @test allunique(fit(; seed).assignments for seed in wide)
    @refuses ArgumentError fit(seed = 0.5) "seed" "0.5"

    Random.seed!(3)
    first, second = fit(), fit()
    Random.seed!(3)
    fit(seed = 7)  # draws nothing
    @test same_fit(fit(), first)
    @test !same_fit(first, second)
    @refuses ArgumentError fit(seed = 1, rng = Xoshiro(1)) "seed" "rng"
    @refuses ArgumentError fit(rng = 1) "AbstractRNG"
end

@testset "values in any natural type" begin
    X = scatter()
    plain = expectile_clust(X, 4; seed = 1, init = "random", n_init = 2, index_radius = 0.25)
    varied = expectile_clust(X, Int8(4); seed = 0x01, init = :random, n_init = 2.0,
                             index_radius = 1 // 4, max_memory = 1e9, max_iter = nothing,
                             dims = nothing, progress = nothing)
    @test same_fit(plain, varied)
    @test plain.index_radius == 0.25
    @test expectile_clust(X, 4).index_radius == 0.5
end

@testset "refusals name the cause" begin
    fit(; options...) = kmeans_clust(CORNERS, 2; options...)
    @refuses ArgumentError fit(iterations = 3) "iterations"
    @refuses ArgumentError fit(index_radius = 0.5) "index_radius"
    @refuses ArgumentError fit(n_init = 1.5) "n_init" "1.5"
    @refuses ArgumentError fit(n_init = big(2)^70) "n_init"
    @refuses ArgumentError fit(n_init = -1) "n_init" "-1"
    @refuses ArgumentError fit(tol = "small") "tol" "small"
    @refuses ArgumentError fit(init = 1) "init"
    @refuses ArgumentError fit(init = "%s{}") "%s{}"
    @refuses ArgumentError fit(init_centers = 1) "init_centers"
    @refuses ArgumentError fit(init_rows = :first) "init_rows" ":first"
    @refuses ArgumentError fit(init_rows = [0, 1]) "init_rows" "0"
    @refuses ArgumentError fit(init_rows = [1, 9]) "9"
    @refuses ArgumentError fit(weights = [1, 1, -1, 1]) "3"
    @refuses ArgumentError fit(weights = 1) "weights" "vector"
    @refuses ArgumentError fit(dims = :rows) "dims" ":rows"
    @refuses ArgumentError fit(progress = "yes") "progress"
    @refuses ArgumentError fit(ranks = 2) "ranks"
    @refuses ArgumentError kmeans_clust(CORNERS, 0) "k" "0"
    @refuses ArgumentError kmeans_clust(CORNERS, -1) "k" "-1"
    @refuses ArgumentError kmeans_clust([4, 4, 4, 9, 9], 3) "2 distinct" "a row is a point"
    @refuses ArgumentError expectile_clust(CORNERS, 2; index_radius = 1) "index_radius"
    @refuses ArgumentError expectile_clust(CORNERS, 2; index_radius = :best) "best"
    @refuses ArgumentError expectile_clust(
        CORNERS, 2; index_radius = :auto, index_radius_rule = :fixed) "index_radius_rule"
    @refuses GeomExp.LibraryError kernel_kmeans_clust(
        scatter(2000), 2, RBFKernel(); max_memory = 10^6) "n_landmarks"
end

@testset "the radius by the rule :$rule" for rule in (:auto, :skewness)
    # Two groups, each with a tail to the right.
    rng = Xoshiro(1)
    X = [randexp(rng, 400)' .^ 2; randn(rng, 400)' .+ repeat([0 60], 1, 200)]
    model = expectile_clust(X, 2; index_radius = rule, seed = 1)
    (; radius, objective, criterion) = model.radius_profile
    @test model.index_radius > 0 && model.index_radius in radius
    @test length(radius) == length(objective) == length(criterion)
    @test norm(model.indices[:, 1]) ≈ model.index_radius
    @test same_fit(model, expectile_clust(X, 2; index_radius_rule = rule, seed = 1))
    @test occursin("chosen from $(length(radius))", repr("text/plain", model))
    dual = kernel_expectile_clust(X, 2, LinearKernel(); index_radius = String(rule), seed = 1)
    @test dual.index_radius in dual.radius_profile.radius
    @test isempty(expectile_clust(X, 2).radius_profile.radius)
end
