"StatsAPI's functions, which StatsBase and most modelling packages export, on a `GeomExp.Model`."
module GeomExpStatsAPIExt

using GeomExp: GeomExp, Model
using StatsAPI: StatsAPI

const Method = Union{map(typeof, values(GeomExp.METHODS))...}

StatsAPI.fit(method::Method, X, k, kernel...; keywords...) = method(X, k, kernel...; keywords...)

function StatsAPI.fit(
    ::Type{Model}, X, k; method = GeomExp.expectile_clust, kernel = nothing, keywords...,
)
    takes_kernel = GeomExp.has_kernel(GeomExp.method_name(method, kernel))
    return takes_kernel ? method(X, k, kernel; keywords...) : method(X, k; keywords...)
end

StatsAPI.predict(model::Model, X; keywords...) = GeomExp.predict(model, X; keywords...)
StatsAPI.predict(model::Model) = GeomExp.assignments(model)
StatsAPI.isfitted(::Model) = true

"A mixture's weights count points, so there it is their sum."
StatsAPI.nobs(model::Model) =
    model.method === :mixture ? model.n_observations : GeomExp.n_points(model)

function mixture(model::Model)::Model
    model.method === :mixture ||
        throw(ArgumentError("only a mixture has a likelihood: see mixture_clust"))
    return model
end

StatsAPI.loglikelihood(model::Model) = mixture(model).log_likelihood

"Each point's log density times its weight."
function StatsAPI.loglikelihood(model::Model, ::Colon)
    parts = mixture(model).row_log_densities .* get(model.handle.notes, :weights, 1)
    isapprox(sum(parts), model.log_likelihood; atol = 1e-8 * sum(abs, parts)) || throw(ArgumentError(
        "this model lacks the weights of its points, or the points of other ranks: " *
        "multiply model.row_log_densities by the weights"))
    return parts
end

"Whole numbers pick points of the fit, and anything else is new points."
StatsAPI.loglikelihood(model::Model, points::Union{Integer,AbstractVector{<:Integer}}) =
    sum(StatsAPI.loglikelihood(model, :)[points])
StatsAPI.loglikelihood(model::Model, X; keywords...) =
    sum(GeomExp.predict_log_density(mixture(model), X; keywords...))

StatsAPI.deviance(model::Model) = -2StatsAPI.loglikelihood(model)
StatsAPI.dof(model::Model) = mixture(model).n_parameters
StatsAPI.bic(model::Model) = mixture(model).bic
StatsAPI.aic(model::Model) = StatsAPI.deviance(model) + 2StatsAPI.dof(model)

function StatsAPI.aicc(model::Model)
    k, n = StatsAPI.dof(model), StatsAPI.nobs(model)
    return n > k + 1 ? StatsAPI.aic(model) + 2k * (k + 1) / (n - k - 1) : Inf
end

end
