"StatsAPI's functions, which StatsBase and most modelling packages export, on a `GeomExp.Model`."
module GeomExpStatsAPIExt

using GeomExp: GeomExp, Model
using StatsAPI: StatsAPI

const Method = Union{map(typeof, values(GeomExp.METHODS))...}

StatsAPI.fit(method::Method, X, k, kernel...; keywords...) = method(X, k, kernel...; keywords...)

function StatsAPI.fit(
    ::Type{Model}, X, k; method = GeomExp.expectile_clust, kernel = nothing, keywords...,
)
    return GeomExp.fit(GeomExp.method_name(method, kernel), X, k, kernel; keywords...)
end

StatsAPI.predict(model::Model, X; keywords...) = GeomExp.predict(model, X; keywords...)
StatsAPI.predict(model::Model) = GeomExp.assignments(model)
StatsAPI.nobs(model::Model) = sum(model.counts)
StatsAPI.isfitted(::Model) = true

end
