"""
    kmeans_clust(X, k; keywords...) -> GeomExp.Model

Cluster the columns of the `d × n` matrix `X` into `k` groups by k-means. A vector is `n` points of
one value. `X` may be any array of reals; a dense matrix of `Float64`, `Float32`, `Float16`,
`UInt8` or `Int8` is not copied. Nor is a `SparseMatrixCSC` with its points in columns, and none is
ever made dense: a mixture or a kernel then needs `n_components`.

`X` may also be a table: a named tuple of vectors or, with Tables.jl loaded, any table. Its rows are
the points, `dims` defaults to 1, and the model matches the columns of later tables by name.
Columns may be text, categorical, `Bool`, dates, times or periods. Levels are matched by name too.
And it may be the result of [`smooth_curves`](@ref) or [`series_features`](@ref).

# Keywords

| Keyword | Default | Meaning |
| :-- | :-- | :-- |
| `dims` | 2 | With 1, points are rows: of `X`, of `init_centers` and the like, and of the result |
| `weights` | equal | `n` weights, none negative |
| `scale` | `:none` | `:standard` (or `true`), `:robust` or `:power`. Centres stay in the data's units. Beside categories or times, `:standard` is the default. `:tfidf` is for counts; centres are then in its units |
| `metric` | `:euclidean` | With `:cosine` only a point's direction counts. Centres have length 1, costs are `2 (1 - cos)`, and a point of zeros gets the label 0 |
| `column_types` | as they are | Such as `(zip = :unordered,)`; or `:continuous`, `:count`, `:binary`, `:ordered` |
| `missing` | `:error` | With `:allow`, as in a mixture, `missing` and `NaN` are holes: see [`fill_missing`](@ref) |
| `trim` | 0 | The share of the weight to leave out as outliers, which get the label 0 |
| `n_components` | all | Cluster on this many principal components, taken after `scale` |
| `rng`, `seed` | `Random.default_rng()` | The generator to draw a seed from, or the seed itself, of any integer type |
| `progress` | `false` | `true` for a bar on `stderr`, or a function of the fraction done |
| `init` | `"kmeans++"` | Or `:random` |
| `init_rows`, `init_centers` | | A start: the numbers of `k` points, or `d × k` centres |
| `n_init`, `n_refine` | | Restarts (10), and local-search moves after them |
| `effort` | `:normal` | Or `:quick` or `:thorough`: how long the search goes on |
| `sampling` | `:auto` | With `:none`, the search uses all points, however many there are |
| `max_iter`, `tol`, `rtol` | 500, 0, 1e-8 | Stop once the objective falls by `tol + rtol * objective` or less; a large expectile fit loosens an unset `rtol` |
| `geometry_weights`, `geometry_gram` | Euclidean | `d` weights or a `d × d` matrix for the inner product |
| `tie_break` | `:lowest` | Or `:random` |
| `empty_cluster` | `:random` | Or `:farthest` |
| `tie_function` | | Without a kernel, in place of `tie_break`: `f(costs)` gets the `k × n` costs and returns each point's cluster |
| `empty_cluster_function` | | Likewise: `f(X, assignments, centers, indices)` returns `(centers, indices)`, for as long as a cluster is empty |
| `n_threads` | 0, all | The library's threads, whatever Julia's own number is |
| `max_memory` | | Bytes of working memory |
| `ranks` | | See [`GeomExp.Ranks`](@ref) |

Clustering.jl's keywords work too:

| Keyword | Meaning |
| :-- | :-- |
| `maxiter` | `max_iter` |
| `init` | `:kmpp` is `"kmeans++"` and `:rand` is `:random`. Point numbers, `:kmcen` or a `SeedingAlgorithm` give one run from that start |
| `display` | `:final` prints the model, and `:iter` draws the bar as well |
| `distance` | `SqEuclidean()`, or `WeightedSqEuclidean(w)` for `geometry_weights = w` |

`nothing` leaves a keyword at its default, and one that would have no effect is an error.
Reaching `max_iter` is none: see `converged` in the result. Ctrl-C stops a fit, and so does an
exception in a callback, which is rethrown.

# Example

```jldoctest
julia> model = kmeans_clust([0 0 6 6; 0 1 0 1], 2; init_rows = [1, 3]);

julia> model.assignments, model.totalcost
([1, 1, 2, 2], 1.0)
```
"""
kmeans_clust(X, k::Integer; keywords...)::Model =
    fit(:kmeans, X, k, nothing; keywords...)

"""
    expectile_clust(X, k; index_radius = 0.5, keywords...) -> GeomExp.Model

Geometric expectile clustering: k-means with a loss that leans, so that a cluster can own a long
one-sided tail. It takes the data and keywords of [`kmeans_clust`](@ref), and these:

| Keyword | Default | Meaning |
| :-- | :-- | :-- |
| `index_radius` | 0.5 | The lean, in `[0, 1)`; or `:auto` or `:skewness` to choose it from the data |
| `index_directions` | best response | Fixed directions: a vector for all clusters, or `d × k` |
| `init_indices` | | `d × k` indices beside `init_centers`, to start where another fit ended |
| `index_function` | | `f(X, assignments, centers, indices, radius)` returns the new `d × k` indices |
| `index_initial` | zeros | The same kind of function, for the indices to start from |
| `solver` | `:converged` | Or `:published`, the original algorithm with its own defaults |
| `center_lr`, `center_steps` | 0.1, 50 | The steps of the `:published` solver |
"""
expectile_clust(X, k::Integer; keywords...)::Model =
    fit(:expectile, X, k, nothing; keywords...)

"""
    kernel_kmeans_clust(X, k, kernel; keywords...) -> GeomExp.Model

k-means in the feature space of `kernel`, a [`GeomExp.Kernel`](@ref) or a function of two vectors.
It takes the keywords of [`kmeans_clust`](@ref) but for `init_centers`. An exact fit holds an
`n × n` matrix; `n_landmarks = m` approximates the kernel from `m` points instead.
"""
kernel_kmeans_clust(X, k::Integer, kernel; keywords...)::Model =
    fit(:kernel_kmeans, X, k, kernel; keywords...)

"""
    kernel_expectile_clust(X, k, kernel; index_radius = 0.5, keywords...) -> GeomExp.Model

Geometric expectile clustering in the feature space of `kernel`. It takes the keywords of
[`kernel_kmeans_clust`](@ref), and `index_radius`, `solver`, `center_lr` and `center_steps` from
[`expectile_clust`](@ref).
"""
kernel_expectile_clust(X, k::Integer, kernel; keywords...)::Model =
    fit(:kernel_expectile, X, k, kernel; keywords...)

function fit(
    method::Symbol, X, k::Integer, kernel;
    progress = false, display = :none, ranks = nothing, keywords...,
)::Model
    options = given((; ranks, keywords...))
    job = prepare_together(ranks, k, !haskey(options, :seed)) do
        check_progress(progress)
        check_display(something(display, :none))
        data = as_data(X, "X")
        Job{storage_type(data)}(method, data, kernel, options)
    end
    bar = display === :iter && progress === false
    model = with_progress(report -> fit(job, k, report), bar ? true : progress)::Model
    display in (:final, :iter) && println(repr("text/plain", model))
    return model
end

function fit(job::Job, k::Integer, progress::Callback)::Model
    (; x, weights) = job
    handle = ModelHandle(job.kernel)
    with_clusterer(job, k, progress) do clusterer
        on_view(data -> Raw.geomexp_fit_data(clusterer, data, handle), x; weights)
    end
    take_notes!(handle, x.source, weights)
    handle.results[RECIPE] = (; job.method, job.kernel, job.options, k)
    return Model(handle, job.dims)
end
