using StatsAPI: StatsAPI

X, _ = blobs()
model = expectile_clust(X, 3; seed = 1)
@test same_fit(StatsAPI.fit(GeomExp.Model, X, 3; seed = 1), model)
@test same_fit(StatsAPI.fit(expectile_clust, X, 3; seed = 1), model)
dual = kernel_kmeans_clust(X, 3, dot; seed = 1)
@test same_fit(StatsAPI.fit(kernel_kmeans_clust, X, 3, dot; seed = 1), dual)
@test same_fit(
    StatsAPI.fit(GeomExp.Model, X, 3; method = kernel_kmeans_clust, kernel = dot, seed = 1), dual)
@refuses ArgumentError StatsAPI.fit(GeomExp.Model, X, 3; kernel = dot) "no kernel"

@test StatsAPI.predict(model, X'; dims = 1) == StatsAPI.predict(model) == model.assignments
@test StatsAPI.nobs(model) == 60

mixture = StatsAPI.fit(GeomExp.Model, X, 2:4; method = mixture_clust, seed = 1)
likelihood, dof = sum(predict_log_density(mixture, X)), StatsAPI.dof(mixture)
@test StatsAPI.loglikelihood(mixture) ≈ StatsAPI.loglikelihood(mixture, X) ≈ likelihood
@test sum(StatsAPI.loglikelihood(mixture, :)) ≈ likelihood
@test StatsAPI.bic(mixture) ≈ dof * log(StatsAPI.nobs(mixture)) - 2likelihood
@test StatsAPI.aicc(mixture) > StatsAPI.aic(mixture) ≈ 2dof - 2likelihood
@refuses ArgumentError StatsAPI.bic(model) "mixture"

@testset "observations contribute to the likelihood by their weights" begin
    weights = 1 .+ (1:60) .% 3
    weighted = mixture_clust(X, 3; weights, seed = 1)
    parts = weights .* predict_log_density(weighted, X)
    for model in (weighted, through_stream(serialize, deserialize, weighted))
        @test StatsAPI.loglikelihood(model, :) ≈ parts
        @test StatsAPI.loglikelihood(model) ≈ sum(parts)
        @test StatsAPI.loglikelihood(model, 2) ≈ parts[2]
        @test StatsAPI.loglikelihood(model, 1:2) ≈ sum(parts[1:2])
        @test StatsAPI.loglikelihood(model, [3, 1, 2]) ≈ sum(parts[1:3])
        @test StatsAPI.nobs(model) == 120
    end
    for updated in (update_model(weighted, X), update_model(mixture, X; weights))
        @test sum(StatsAPI.loglikelihood(updated, :)) ≈ StatsAPI.loglikelihood(updated)
    end
    loaded(model) = through_stream(save_model, load_model, model)
    @refuses ArgumentError StatsAPI.loglikelihood(loaded(weighted), :) "weights"
    @test StatsAPI.loglikelihood(loaded(mixture), :) ≈ mixture.row_log_densities
end
