"""
    mixture_clust(X, k; keywords...) -> GeomExp.Model

A mixture of skewed densities, each with its own share, centre, scatter matrix and index. It does not
depend on the features' units, and takes `missing` by default. `k` is a number, or a range such as `1:9` to choose from.

It takes the data and keywords of [`kmeans_clust`](@ref), but for `init`, `n_refine`, `trim`,
`tie_break` and `empty_cluster`; and these:

| Keyword | Default | Meaning |
| :-- | :-- | :-- |
| `scatter` | chosen | `:full`, `:diagonal`, `:shared`, `:spherical` or `:shared_diagonal`, which `scatter_form` numbers from 0 |
| `columns` | `:auto` | Finds categories, and sets noise aside. With `:all`, each feature is a number in every scatter |
| `tails` | `:student` | Or `:gaussian`. `tail_degrees` fixes Student's degrees of freedom |
| `lean` | `true` | `false` gives symmetric clusters |
| `shrinkage` | 1 | How hard each scatter is pulled toward the pooled one |
| `criterion` | `:balanced` | Or `:bic` or `:icl`: what chooses `k` from a range |

The model also has `shares`, `scatters` (a matrix `scatters[:, :, c]` for each cluster),
`log_likelihood`, `n_parameters`, `bic`, `icl`, each point's `uncertainty`, and `k_profile`, a table
of the criteria for each `k` tried. The flags `telling_columns`, `category_columns` and
`bent_columns` mark the features that part the clusters, are categories, and have their skew
straightened; a wide table's clusters lie along `n_dimensions` directions. See
[`predict_probabilities`](@ref), [`predict_log_density`](@ref) and [`draw_points`](@ref).
"""
mixture_clust(X, k::Integer; keywords...)::Model = fit(:mixture, X, k, nothing; keywords...)

mixture_clust(X, ks::AbstractVector{<:Integer}; keywords...)::Model =
    over_range(mixture_clust, X, ks; keywords...)

function over_range(method::Function, X, ks::AbstractVector{<:Integer}; k_min = nothing, keywords...)::Model
    !isempty(ks) && all(isone, diff(ks)) ||
        throw(ArgumentError("k must be a number, or a range such as 1:9, not $(brief(ks))"))
    k_min === nothing || throw(ArgumentError("give a range of k or k_min, not both"))
    return method(X, last(ks); k_min = first(ks), keywords...)
end

"""
    predict_probabilities(model, X; dims = model.dims, grid, n_threads = 0) -> Matrix{Float64}

Each point's probability of each cluster of a mixture: `k × n`, or `n × k` under `dims = 1`.
"""
function predict_probabilities(
    model::Model, X; dims::Integer = model.dims, grid = nothing, n_threads::Integer = 0,
)::Matrix{Float64}
    x = model_points(storage_type, model, X, dims, grid, n_threads)
    return oriented(predict_values("probabilities", nclusters(model), model, x, n_threads), dims)
end

"""
    predict_log_density(model, X; dims = model.dims, grid, n_threads = 0) -> Vector{Float64}

A mixture's log density at each point, in the data's units. A low one marks an outlier.
"""
function predict_log_density(
    model::Model, X; dims::Integer = model.dims, grid = nothing, n_threads::Integer = 0,
)::Vector{Float64}
    x = model_points(storage_type, model, X, dims, grid, n_threads)
    return vec(predict_values("log_density", 1, model, x, n_threads))
end

"""
    draw_points(model, n; rng, seed, dims = model.dims) -> (; points, assignments)

`n` random points from a mixture, and the cluster of each. `rand([rng,] model, n)` gives the points.
After a fit to categories or times, they are a named tuple of columns.
"""
function draw_points(
    model::Model, n::Integer; rng = nothing, seed = nothing, dims::Integer = model.dims,
)::NamedTuple{(:points, :assignments)}
    bits = whole_number(Int64, draw_seed!(given((; rng, seed)))[:seed], "seed") % UInt64
    count = checked_count(n, "n", 0)
    points, labels = Matrix{Float64}(undef, model.n_features, count), Vector{Int32}(undef, count)
    check(Raw.geomexp_model_draw(model.handle, count, bits, points, length(points), labels, count))
    shown = is_mixed(model) ? typed_table(model, points) : oriented(points, dims)
    return (points = shown, assignments = labels .+ 1)
end

Base.rand(rng::AbstractRNG, model::Model, n::Integer) = draw_points(model, n; rng).points
Base.rand(rng::AbstractRNG, model::Model) =
    is_mixed(model) ? map(only, rand(rng, model, 1)) : vec(rand(rng, model, 1))
Base.rand(model::Model, n::Integer) = rand(default_rng(), model, n)
