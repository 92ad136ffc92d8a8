"""
    auto_clust(X, k = 1:10; keywords...) -> GeomExp.Model

Cluster by the method that suits the data. The mixture comes first, and takes the keywords of
[`mixture_clust`](@ref). Unless its clusters leave no doubt, graphs of neighbours then meet it, and the
partition that agrees best with the others wins. `k` is a number, or a range to choose from.

The result is an ordinary model of the winner, whose display says why it won. Its `candidates` is a
table of each one's `k`, mean `agreement` with the others, `leak` of neighbours across its borders, and
whether it was `chosen`. `NaN` marks what was not needed.

With `series_features`, `k` is chosen as the number of groups that gaps or valleys part.

Sparse points are met through two components for each cluster. From 128 features that is by cosine, and
for counts after TF-IDF, unless `scale`, `metric` or a geometry is set.

See [`describe_clusters`](@ref), [`evidence`](@ref) and [`typicality`](@ref).
"""
auto_clust(X, k::Integer; keywords...)::Model = fit(:auto, X, k, nothing; keywords...)

auto_clust(X, ks::AbstractVector{<:Integer} = 1:10; keywords...)::Model =
    over_range(auto_clust, X, ks; keywords...)

"""
    typicality(model, X; dims = model.dims, diagonal, grid, n_threads = 0) -> Vector{Float64}

For each point, the share of ordinary points that would look stranger. On fresh points from the
population of the fit it is uniform, whatever their units and holes. See [`blame`](@ref).
"""
function typicality(
    model::Model, X;
    dims::Integer = model.dims, diagonal = nothing, grid = nothing, n_threads::Integer = 0,
)::Vector{Float64}
    x = model_points(storage_type, model, X, dims, grid, n_threads)
    return vec(predict_values("typicality", 1, model, x, n_threads, diagonal))
end

"""
    blame(model, X; dims = model.dims, grid, n_threads = 0) -> Matrix{Float64}

How much less strange each point would be with each of the model's features put right: `d × n`, or
`n × d` under `dims = 1`. A point's shares add up to 1, or are all 0.
"""
function blame(
    model::Model, X; dims::Integer = model.dims, grid = nothing, n_threads::Integer = 0,
)::Matrix{Float64}
    x = model_points(storage_type, model, X, dims, grid, n_threads)
    return oriented(predict_values("blame", x.d, model, x, n_threads), dims)
end
