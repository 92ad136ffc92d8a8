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
