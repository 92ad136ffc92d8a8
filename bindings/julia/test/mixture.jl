@testset "one Gaussian has the closed form" begin
    X = [1 0; 1 2] * scatter(50)
    model = mixture_clust(X, 1; tails = :gaussian, lean = false, shrinkage = 0)
    residuals = X .- sum(X; dims = 2) / 50
    S = residuals * residuals' / 50
    densities = [-(logdet(2π * S) + dot(t, S \ t)) / 2 for t in eachcol(residuals)]
    @test model.scatters[:, :, 1] ≈ S rtol = 1e-4
    @test predict_log_density(model, X) ≈ densities rtol = 1e-4
    @test model.n_parameters == 5
    @test model.bic ≈ 5log(50) - 2sum(densities) rtol = 1e-4
end

X, truth = blobs(150)
model = mixture_clust(X, 1:5; seed = 1)

@testset "k from a range" begin
    @test groups(model) == groups(truth)
    @test model.k_profile.k[argmin(model.k_profile.criterion)] == nclusters(model) == 3
    @test occursin("chosen from 1 to", repr("text/plain", model))
    @refuses ArgumentError mixture_clust(X, 1:2:5) "range"
    @refuses ArgumentError mixture_clust(X, 1:5; k_min = 2) "k_min"
    sweep = sweep_k([1, 1e4] .* X, 2:4; method = mixture_clust, measures = [:silhouette], seed = 1)
    @test suggested_k(sweep) == (k = 3, rule = :criterion)
    @test suggested_k(sweep[(:k, :objective, :silhouette)]) == (k = 3, rule = :silhouette)
end

@testset "probabilities" begin
    P = predict_probabilities(model, X)
    @test vec(sum(P; dims = 1)) ≈ ones(150)
    @test map(argmax, eachcol(P)) == model.assignments
    @test predict_probabilities(model, Float32.(X'); dims = 1) ≈ P' atol = 1e-5
    @test P ≈ exp.(-predict_losses(model, X) .- predict_log_density(model, X)')
    @test isfinite(only(predict_log_density(model, [1e9, 0])))
    @refuses ArgumentError predict_probabilities(kmeans_clust(X, 3), X) "mixture"
end

@testset "draws" begin
    (; points, assignments) = draw_points(model, 900; seed = 1)
    @test count(predict(model, points) .== assignments) > 880
    @test [count(==(c), assignments) / 900 for c in 1:3] ≈ model.shares atol = 0.1
    @test rand(Xoshiro(1), model, 4) == rand(Xoshiro(1), model, 4) != rand(Xoshiro(2), model, 4)
    @test size(rand(model, 4)) == (2, 4) && size(rand(model)) == (2,)
end

@testset "it says what it made of the columns" begin
    rng = Xoshiro(1)
    table = (
        noise = randn(rng, 600), size = randn(rng, 600) .+ 10 .* isodd.(1:600),
        coin = rand(rng, Bool, 600), income = exp.(2 .* randn(rng, 600)))
    chosen = mixture_clust(table, 2; seed = 1)
    @test findall(chosen.telling_columns) == [2]
    @test (findall(chosen.category_columns), findall(chosen.bent_columns)) == ([3], [4])
    @test occursin("parted by column \"size\"; categories in", repr("text/plain", chosen))

    plain = mixture_clust(table, 2; scatter = :shared_diagonal, columns = :all, lean = false)
    @test (plain.scatter_form, plain.n_dimensions) == (4, 4)
    @test occursin("Model: one diagonal scatter for all clusters.", repr("text/plain", plain))
end
