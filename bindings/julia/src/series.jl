"""
    series_features(X; grid, dims = 2, keywords...) -> GeomExp.Curves
    series_features(table; id = :id, t = :t, value = :value, keywords...)

Features of series that tell which patterns they hold, wherever those fall. Each is the share of a
series on which a random filter passes a threshold; the result's `features` has a column for each
series. `X` is in any form that [`smooth_curves`](@ref) takes. The series may have any lengths from 9,
and gaps.

Every fitting function takes the result in place of a matrix, and its model then takes raw series.
See [`typical_series`](@ref) and [`labels_by_id`](@ref).

| Keyword | Default | Meaning |
| :-- | :-- | :-- |
| `n_filters` | the channels share 192 | For each channel, with four features each |
| `remove` | `:level` | Features never see a series' level; `:level_and_scale` hides its scale too |
| `seed` | 0 | Of the filters |
| `like` | | Earlier features or a model of them, whose filters are then used |
| `n_threads`, `progress` | 0, `false` | As for [`kmeans_clust`](@ref) |
"""
function series_features(
    X; n_filters = nothing, remove = nothing, seed::Union{Integer,Nothing} = nothing,
    like::Union{Curves,Model,Nothing} = nothing, keywords...,
)::Curves
    like === nothing || all(isnothing, (n_filters, remove, seed)) ||
        throw(ArgumentError("like already sets n_filters, remove and seed"))
    like === nothing || has_features(smoother_of(like)) ||
        throw(ArgumentError("like comes from smooth_curves, so give it to that"))
    settings = (
        count_or_usual(n_filters, "n_filters"), string(something(remove, :level)),
        seed_bits(something(seed, 0)) % UInt64,
    )
    learn = (view, rest...) -> Raw.geomexp_series_features(view, settings..., rest...)
    return curves_of(learn, X, like; keywords...)
end

"""
    typical_series(model, X; n = 3, dims = model.dims, grid) -> Vector{Vector}

For each cluster of a model of curves or features, the ids of its `n` most typical series of `X`: those
nearest to the mean of the cluster's series, the nearest first. A small cluster has fewer.
"""
function typical_series(model::Model, X; n::Integer = 3, dims::Integer = model.dims, grid = nothing)
    require_unedited(model)
    curves = curves_like(model, X, dims, grid, 0)
    count = min(checked_count(n, "n", 1), max(length(curves), 1))
    rows = Matrix{Int32}(undef, count, nclusters(model))
    on_view(Points{Float64}(curves, "X", 2)) do view
        Raw.geomexp_typical_series(model.handle, view, count, rows, length(rows))
    end
    return [curves.ids[filter(>=(0), own) .+ 1] for own in eachcol(rows)]
end
