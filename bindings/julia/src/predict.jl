"""
    GeomExp.predict(model, X; dims = model.dims, diagonal, grid, n_threads = 0) -> Vector{Int}

The cluster, from 1, of each point of `X`; or 0 for an outlier under `trim`. A vector is one point,
unless the model's points have one value. A dense matrix of `Float64`, `Float32`, `Float16`,
`UInt8` or `Int8` is not copied.
A table's columns are matched by name if the model has names, and others are ignored; a named tuple
of numbers is one row. A model of curves takes raw ones, with `grid` for a matrix on other times than
the fit's: see [`smooth_curves`](@ref). `n_threads = 0` allows all cores.

With a [`PrecomputedKernel`](@ref), `X` is the `n × m` matrix of kernel values between the points of
the fit and `m` new ones. `diagonal` holds each new point's kernel value with itself, which an exact
expectile model needs.
"""
function predict(
    model::Model, X;
    dims::Integer = model.dims, diagonal = nothing, grid = nothing, n_threads::Integer = 0,
)::Vector{Int}
    x = model_points(storage_type, model, X, dims, grid, n_threads)
    labels = Vector{Int32}(undef, x.n)
    on_points(Raw.geomexp_predict_data, model, x, diagonal, n_threads, labels, x.n)
    return labels .+ 1
end

"""
    predict_losses(model, X; dims = model.dims, diagonal, grid, n_threads = 0) -> Matrix{Float64}

The cost of each point of `X` in each cluster: `k × n`, or `n × k` under `dims = 1`. Costs are
squared distances for the k-means methods, `-log(share * density)` for a mixture, and else expectile
losses. The arguments are those of [`GeomExp.predict`](@ref).
"""
function predict_losses(
    model::Model, X;
    dims::Integer = model.dims, diagonal = nothing, grid = nothing, n_threads::Integer = 0,
)::Matrix{Float64}
    x = model_points(storage_type, model, X, dims, grid, n_threads)
    return oriented(predict_values("losses", nclusters(model), model, x, n_threads, diagonal), dims)
end

"""
    predict_top(model, X, m; dims = model.dims, diagonal, grid, n_threads = 0) -> (; clusters, costs)

Each point's `m` cheapest clusters, cheapest first, and its costs in them. Both are `m × n`, or
`n × m` under `dims = 1`. The arguments are those of [`GeomExp.predict`](@ref).
"""
function predict_top(
    model::Model, X, m::Integer;
    dims::Integer = model.dims, diagonal = nothing, grid = nothing, n_threads::Integer = 0,
)::@NamedTuple{clusters::Matrix{Int}, costs::Matrix{Float64}}
    k = nclusters(model)
    1 <= m <= k || throw(ArgumentError("m must be from 1 to the $k clusters, not $m"))
    x = model_points(storage_type, model, X, dims, grid, n_threads)
    labels, losses = Matrix{Int32}(undef, m, x.n), Matrix{Float64}(undef, m, x.n)
    on_points(Raw.geomexp_predict_top_data, model, x, diagonal, n_threads, m, labels, losses, m * x.n)
    return (clusters = oriented(labels .+ 1, dims), costs = oriented(losses, dims))
end

"""
    model_score(model, X; weights, dims = model.dims, diagonal, grid, n_threads = 0) -> Float64

How well the model fits the points of `X`; higher is better. For a mixture, the mean log density.
Otherwise minus the objective there, scaled so that it compares across index radii.
"""
function model_score(
    model::Model, X; weights = nothing,
    dims::Integer = model.dims, diagonal = nothing, grid = nothing, n_threads::Integer = 0,
)::Float64
    x = model_points(storage_type, model, X, dims, grid, n_threads)
    handle, score = with_threads(model.handle, n_threads), Ref{Float64}()
    on_view(
        data -> Raw.geomexp_score(handle, data, score), x;
        weights = one_each(weights, "weights", x.n, "points"),
        diagonal = one_each(diagonal, "diagonal", x.n, "points"))
    return score[]
end

"""
    GeomExp.project(model, X; dims = model.dims, grid, n_threads = 0) -> Matrix{Float64}

The points of `X` after the model's `scale`, geometry and `n_components`, as its clusters see them.
"""
function project(
    model::Model, X; dims::Integer = model.dims, grid = nothing, n_threads::Integer = 0,
)::Matrix{Float64}
    x = model_points(storage_type, model, X, dims, grid, n_threads)
    width = Ref{Csize_t}()
    on_points(Raw.geomexp_predict_values, model, x, nothing, n_threads, "transform", C_NULL, 0, width)
    return oriented(predict_values("transform", width[], model, x, n_threads), dims)
end

"""
    fill_missing(model, X; dims = model.dims, n_threads = 0)

`X` with each hole filled by the mean of its point's cluster, for a mixture or a model that was fitted
with `missing = :allow`. A mixture gives the mean given the point's other values, and a category gets
its likeliest level. A table gives a named tuple of the model's columns, and an array a matrix.
"""
function fill_missing(model::Model, X; dims::Integer = model.dims, n_threads::Integer = 0)
    x = model_points(storage_type, model, X, dims)
    filled = predict_values("filled", x.d, model, x, n_threads)
    x.source isa Table || return oriented(filled, dims)
    (; names, columns), fields = x.source, fields_of(model)
    column(j) =
        haskey(fields, j) ? filled_column(fields[j], columns[j].values, filled[j, :]) : filled[j, :]
    return (; (Symbol(name) => column(j) for (j, name) in enumerate(names))...)
end

"The library's `width` values of this `name` for each point, in a column."
function predict_values(
    name::String, width::Integer, model::Model, x::Points, n_threads::Integer, diagonal = nothing,
)::Matrix{Float64}
    out = Matrix{Float64}(undef, width, x.n)
    on_points(Raw.geomexp_predict_values, model, x, diagonal, n_threads, name, out, length(out), C_NULL)
    return out
end

function on_points(
    call::F, model::Model, x::Points, diagonal, n_threads::Integer, outputs::Vararg{Any,N},
)::Nothing where {F,N}
    handle, self = with_threads(model.handle, n_threads), one_each(diagonal, "diagonal", x.n, "points")
    return on_view(data -> call(handle, data, outputs...), x; diagonal = self)
end

"The same model, held to `n_threads` unless that is 0."
function with_threads(handle::ModelHandle, n_threads::Integer)::ModelHandle
    checked_count(n_threads, "n_threads", 0) == 0 && return handle
    return remembered(handle, Symbol("on ", n_threads, " threads")) do
        derived(held -> Raw.geomexp_model_with_threads(handle, n_threads, held), handle)
    end
end
