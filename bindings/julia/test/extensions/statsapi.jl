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
