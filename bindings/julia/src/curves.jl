# What the library reads as "chosen from the data", and as "the one that distances measure".
const CHOSEN_BASIS, CHOSEN_LAMBDA, OWN_DERIVATIVE = 0, -1.0, -1

"""
    smooth_curves(X; grid, dims = 2, keywords...) -> GeomExp.Curves
    smooth_curves(table; id = :id, t = :t, value = :value, keywords...)

Fit penalised B-splines to noisy curves with gaps. `X` has a curve in each column, measured at
`grid`, or is a table with a curve in each row and perhaps a column `id`; a long table has a line for
each measurement, in any order. `missing` and `NaN` are gaps. Times may be dates or periods, which
count as days. Later curves may have other periods, but not plain numbers for hours, or the reverse.

Every fitting function takes the result in place of a matrix. Its model then takes raw curves in
either form, at any times in the range: predictions have the keyword `grid` for a matrix on other
times. See [`evaluate_curves`](@ref) and [`labels_by_id`](@ref).

| Keyword | Default | Meaning |
| :-- | :-- | :-- |
| `derivative` | 0 | 1 or 2 to measure distances between slopes or curvatures |
| `n_basis`, `lambda` | from the data | The size of the basis, and the penalty |
| `range` | the data's | The first and last time, if later curves may reach further |
| `like` | | Earlier curves or a model of them, whose basis and smoothing are then used |
| `n_threads`, `progress` | 0, `false` | As for [`kmeans_clust`](@ref) |
"""
function smooth_curves(
    X; grid = nothing, id = nothing, t = nothing, value = nothing, dims = nothing,
    derivative = nothing, n_basis = nothing, lambda = nothing, range = nothing,
    like::Union{Curves,Model,Nothing} = nothing, n_threads::Integer = 0, progress = false,
)::Curves
    data = as_data(X, "X")
    known = like === nothing ? LONG_COLUMNS : long_columns(like)
    columns = map((name, default) -> string(something(name, default)), (id, t, value), known)
    long = grid === nothing && is_long(data, columns)
    long || all(isnothing, (t, value)) || throw(ArgumentError(
        "t and value are for a long table with the columns $(join(columns, ", ")), and no grid"))
    id === nothing || columns[1] in column_names(data) ||
        throw(ArgumentError("X has no column named $(repr(columns[1]))"))
    # The lines of a long table are not points, so it keeps the usual layout.
    layout = checked_dims(something(dims, like !== nothing ? like.dims : long ? 2 : default_dims(data)))
    if data isa Curves
        grid === nothing || throw(ArgumentError("smoothed curves need no grid"))
        raw, ids, unit = data.raw, data.ids, data.smoother.unit
    else
        wanted = like === nothing || grid !== nothing || long ? String[] : grid_columns(like)
        data, ids = long || columns[1] in wanted ? (data, nothing) : split_ids(data, columns[1])
        raw = measurements(matched(data, wanted, "X"), grid, columns, layout)
        times = long ? only(matched(data, [columns[2]], "X").columns) : grid
        unit = times === nothing && like !== nothing ? nothing : time_unit(times)
    end
    like === nothing || check_time_unit(unit, smoother_of(like).unit)
    threads = checked_count(n_threads, "n_threads", 0)
    like === nothing || all(isnothing, (derivative, n_basis, lambda, range)) ||
        throw(ArgumentError("like already sets derivative, n_basis, lambda and range"))

    return with_progress(progress) do report
        like === nothing ||
            return Curves(smoother_of(like), raw, ids, columns, layout, threads, report)
        smoother = learn!(Smoother(unit), raw, derivative, n_basis, lambda, range, threads, report)
        # With its own times, it can go to a smoother that was learned on another grid.
        timed = raw isa Wide && raw.grid === nothing ?
                Wide(raw.data, raw.dims, smoother_result(smoother, :grid)) : raw
        Curves(smoother, timed, ids, columns, layout, threads, Callback(identity))
    end
end

function learn!(
    smoother::Smoother, raw::Union{Wide,Long}, derivative, n_basis, lambda, range, n_threads::Int,
    report::Callback,
)::Smoother
    lambda === nothing || lambda isa Real && lambda >= 0 ||
        throw(ArgumentError("lambda must be a number from 0, not $(brief(lambda))"))
    ends = range === nothing ? nothing : read_times(range, "range")
    settings = (
        whole_number(Int32, something(derivative, 0), "derivative"),
        n_basis === nothing ? CHOSEN_BASIS :
            checked_count(whole_number(Int, n_basis, "n_basis"), "n_basis", 1),
        Float64(something(lambda, CHOSEN_LAMBDA)),
        one_each(ends, "range", 2, "ends"),
    )
    learn = raw isa Long ? Raw.geomexp_smoother_from_long : Raw.geomexp_smoother_from_grid_data
    on_measurements(raw) do _, arguments...
        learn(arguments..., settings..., n_threads, progress_pointer(), report, smoother)
    end
    return smoother
end

function model_smoother(model::Model)::Union{Smoother,Nothing}
    return remembered(model.handle, Symbol("the smoother")) do
        smoother = Smoother(get(model.handle.notes, :time_unit, nothing))
        check(Raw.geomexp_model_smoother(model.handle, smoother))
        smoother.pointer == C_NULL ? nothing : smoother
    end
end

smoother_of(curves::Curves)::Smoother = curves.smoother
smoother_of(model::Model)::Smoother = @something model_smoother(model) throw(ArgumentError(
    "this model was not fitted to smooth_curves(...)"))

long_columns(curves::Curves)::LongColumns = curves.columns
long_columns(model::Model)::LongColumns = get(model.handle.notes, :columns, LONG_COLUMNS)

"The names of the times on the grid, if the curves came as the rows of a table."
grid_columns(curves::Curves)::Vector{String} =
    curves.raw isa Wide && curves.raw.grid == curves.grid ? column_names(curves.raw.data) : String[]
grid_columns(model::Model)::Vector{String} = get(model.handle.notes, :grid_columns, String[])

"Keep what the library does not of the data `source` and their `weights`."
function take_notes!(handle::ModelHandle, source, weights::Points{Float64})::Nothing
    delete!(handle.notes, :weights)
    if weights !== ABSENT && has_result(handle, :log_likelihood)
        handle.notes[:weights] = copy(weights.owner)
    end
    source isa Curves || return nothing
    handle.notes[:ids], handle.notes[:columns] = source.ids, source.columns
    get!(handle.notes, :grid_columns, grid_columns(source))
    get!(handle.notes, :time_unit, source.smoother.unit)
    return nothing
end

"Curves in any form, on the model's basis."
function curves_like(model::Model, data, dims::Integer, grid, n_threads::Integer)::Curves
    data isa Curves && grid === nothing &&
        saved_bytes(data.smoother) == saved_bytes(smoother_of(model)) && return data
    return smooth_curves(data; like = model, dims, grid, n_threads)
end

"""
    evaluate_curves(curves, times; derivative, dims = curves.dims) -> Matrix{Float64}
    evaluate_curves(model, times, what = :centers; derivative, dims = model.dims)

Smoothed curves at `times`, one to a column. For a model, `what` is `:centers`, `:means`, `:indices`
or any matrix of coefficients; a kernel model has only means. `derivative` is 0, 1 or 2, and defaults
to the one that distances measure.
"""
evaluate_curves(curves::Curves, times; derivative = nothing, dims::Integer = curves.dims) =
    evaluate(curves.smoother, Points{Float64}(curves, "curves", 2), times, derivative, dims)

function evaluate_curves(
    model::Model, times, what::Union{Symbol,AbstractVecOrMat} = :centers;
    derivative = nothing, dims::Integer = model.dims,
)::Matrix{Float64}
    smoother = smoother_of(model)
    choices = has_kernel(model.method) ? (:means,) : (:centers, :means, :indices)
    what isa Symbol && !(what in choices) &&
        throw(ArgumentError("what must be coefficients or one of $choices, not $(brief(what))"))
    values = what isa Symbol ? getproperty(model, what === :means ? :cluster_means : what) : what
    layout = what isa Symbol ? model.dims : dims
    x = Points{Float64}(values, "what", layout, model.n_features)
    return evaluate(smoother, x, times, derivative, dims)
end

function evaluate(
    smoother::Smoother, x::Points{Float64}, times, derivative, dims::Integer,
)::Matrix{Float64}
    derivative === nothing || derivative in 0:2 ||
        throw(ArgumentError("derivative must be 0, 1 or 2, not $(brief(derivative))"))
    isempty(time_unit(times)) || check_time_unit(time_unit(times), smoother.unit)
    t, order = read_times(times, "times"), something(derivative, OWN_DERIVATIVE)
    values = Matrix{Float64}(undef, length(t), x.n)
    check(Raw.geomexp_smoother_evaluate(
        smoother, x, x.n, x.d, t, length(t), order, values, length(values)))
    return oriented(values, dims)
end

"""
    labels_by_id(model) -> Dict
    labels_by_id(model, X; dims = model.dims, grid)

The cluster of each curve of the fit, or of the new curves `X`, under the curve's id. `serialize`
keeps the ids of the fit; after `load_model` they are 1 to `n`.
"""
labels_by_id(model::Model)::Dict = Dict(zip(model.ids, model.assignments))

function labels_by_id(model::Model, X; dims::Integer = model.dims, grid = nothing)::Dict
    curves = curves_like(model, as_data(X, "X"), dims, grid, 0)
    return Dict(zip(curves.ids, predict(model, curves)))
end
