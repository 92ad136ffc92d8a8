# Models made from other models, or from no fit at all.

"""
    slim_model(model) -> GeomExp.Model

A model that predicts the same, without the results for each point of its fit. Its size does not
depend on those points, unless its kernel needs them.
"""
function slim_model(model::Model)::Model
    require_unedited(model)
    handle = derived(made -> Raw.geomexp_model_slim(model.handle, made), model.handle)
    delete!(delete!(handle.notes, :ids), :weights)
    return Model(handle, model.dims)
end

"""
    model_from_centers(centers; indices, weights, dims = 2) -> GeomExp.Model

A slim k-means model with these `d × k` centres, or an expectile model if `indices` are given too.
`weights` says how much each centre stands for in [`update_model`](@ref). A table gives its names.
"""
function model_from_centers(centers; indices = nothing, weights = nothing, dims = nothing)::Model
    data = as_data(centers, "centers")
    layout, names = checked_dims(something(dims, default_dims(data))), column_names(data)
    c = Points{Float64}(data, "centers", layout)
    u = indices === nothing ? ABSENT : read_points(Float64, indices, "indices", layout, c.d, names)
    indices === nothing || (u.d, u.n) == (c.d, c.n) || throw(DimensionMismatch(
        "there are $(u.n) indices of $(u.d) values, but $(c.n) centers of $(c.d)"))
    masses, handle = one_each(weights, "weights", c.n, "centers"), ModelHandle(nothing)
    check(Raw.geomexp_model_from_centers(c, u, c.n, c.d, masses, handle), c, u, masses)
    isempty(names) && return Model(handle, layout)
    name!(named) = Raw.geomexp_model_with_column_names(handle, names, length(names), named)
    return Model(derived(name!, handle), layout)
end

"""
    update_model(model, X; weights, forgetting, dims, grid, n_threads = 0, progress = false)

A new model that has also seen the batch `X`; the old one is unchanged. Clusters keep their numbers,
and `scale` and the like stay as first learned. `assignments`, `counts` and `objective` describe the
batch. A kernel model needs landmarks or [`neighbors_kernel`](@ref).

With `forgetting` in `(0, 1]`, this update and those after it first multiply all earlier weight by
that factor, so that the clusters follow a drift.
"""
function update_model(
    model::Model, X; weights = nothing, forgetting::Union{Real,Nothing} = nothing,
    dims::Integer = model.dims, grid = nothing, n_threads::Integer = 0, progress = false,
)::Model
    x = model_points(storage_type, model, X, dims, grid, n_threads)
    masses = one_each(weights, "weights", x.n, "points")
    held = with_threads(model.handle, n_threads)
    old = forgetting === nothing ? held :
          derived(made -> Raw.geomexp_model_with_forgetting(held, forgetting, made), held)
    updated = ModelHandle(old.kernel)
    merge!(updated.notes, old.notes)
    with_progress(progress) do report
        on_view(x; weights = masses) do data
            Raw.geomexp_model_update_data(old, data, progress_pointer(), report, updated)
        end
    end
    # The limit on threads was for this call alone.
    handle = derived(made -> Raw.geomexp_model_with_threads(updated, 0, made), updated)
    take_notes!(handle, x.source, masses)
    return Model(handle, model.dims)
end
