# What the library reads as "chosen from the data", and as "the one that distances measure".
const CHOSEN_COUNT, CHOSEN_LAMBDA, OWN_DERIVATIVE = 0, -1.0, -1

"""
    smooth_curves(X; grid, dims = 2, keywords...) -> GeomExp.Curves
    smooth_curves(table; id = :id, t = :t, value = :value, keywords...)

Fit penalised B-splines to noisy curves with gaps. `X` has a curve in each column, measured at
`grid`, or is a table with a curve in each row and perhaps a column `id`; a long table has a line for
each measurement, in any order. `missing` and `NaN` are gaps. Times may be dates or periods, which
count as days. Later curves may have other periods, but not plain numbers for hours, or the reverse.
A vector of vectors holds series of any lengths.

Several channels are the slices `X[:, :, c]` of an array, a vector or named tuple of matrices, or the
columns `value = [:a, :b]`. A channel's unit has no bearing on its weight.

Every fitting function takes the result in place of a matrix. Its model then takes raw curves in
either form, at any times in the range: predictions have the keyword `grid` for a matrix on other
times. See [`evaluate_curves`](@ref) and [`labels_by_id`](@ref).

| Keyword | Default | Meaning |
| :-- | :-- | :-- |
| `derivative` | 0 | 1 or 2 to measure distances between slopes or curvatures |
| `n_basis`, `lambda` | from the data | The size of the basis, and the penalty |
| `range` | the data's | The first and last time, if later curves may reach further |
| `remove` | `:none` | `:level` or `:level_and_scale`, to take each curve's own out of each channel |
| `align`, `max_shift` | `false`, half the range | Shift each curve in time to match the others of its shape; see the result's `shifts` |
| `like` | | Earlier curves or a model of them, whose basis and smoothing are then used |
| `n_threads`, `progress` | 0, `false` | As for [`kmeans_clust`](@ref) |
"""
function smooth_curves(
    X; derivative = nothing, n_basis = nothing, lambda = nothing, range = nothing, remove = nothing,
    align::Bool = false, max_shift = nothing, like::Union{Curves,Model,Nothing} = nothing, keywords...,
)::Curves
    like === nothing || !align && all(isnothing, (derivative, n_basis, lambda, range, remove)) ||
        throw(ArgumentError("like already sets derivative, n_basis, lambda, range, remove and align"))
    like === nothing || !has_features(smoother_of(like)) ||
        throw(ArgumentError("like comes from series_features, so give it to that"))
    lambda === nothing || lambda isa Real && lambda >= 0 ||
        throw(ArgumentError("lambda must be a number from 0, not $(brief(lambda))"))
    align || max_shift === nothing || throw(ArgumentError("max_shift needs align = true"))
    reach = as_time(something(max_shift, align ? Inf : 0))
    reach isa Real || throw(ArgumentError("max_shift must be a number or a period, not $(brief(reach))"))
    settings = (
        whole_number(Int32, something(derivative, 0), "derivative"), count_or_usual(n_basis, "n_basis"),
        Float64(something(lambda, CHOSEN_LAMBDA)),
        one_each(range === nothing ? nothing : read_times(range, "range"), "range", 2, "ends"),
        string(something(remove, :none)), Float64(reach),
    )
    learn = (view, rest...) -> Raw.geomexp_smoother_from_series(view, settings..., rest...)
    return curves_of(learn, X, like; keywords...)
end

count_or_usual(count, name::String)::Int =
    count === nothing ? CHOSEN_COUNT : checked_count(whole_number(Int, count, name), name, 1)

"Raw series through the smoother of `like`, or without that through one from the library call `learn`."
function curves_of(
    @nospecialize(learn), @nospecialize(X), like; grid = nothing, id = nothing, t = nothing,
    value = nothing, dims = nothing, n_threads::Integer = 0, progress = false,
)::Curves
    (; raw, ids, unit, columns, layout) = read_series(X, like, grid, (id, t, value), dims)
    threads = checked_count(n_threads, "n_threads", 0)
    return with_progress(progress) do report
        smoother = like === nothing ? Smoother(unit) : smoother_of(like)
        like === nothing && on_series(raw, ids) do _, view
            learn(view, threads, progress_pointer(), report, smoother)
        end
        rows, _ = applied(smoother, raw, ids, threads, like === nothing ? Callback(identity) : report)
        timed = like === nothing ? with_own_times(raw) : raw
        Curves(smoother, rows, something(ids, axes(rows, 2)), timed, columns, layout)
    end
end

"With these, a matrix can go to a smoother that was learned on another grid."
with_own_times(raw::Channels)::Channels = Channels(raw.names, map(with_own_times, raw.each))
with_own_times(raw::Long)::Long = raw
function with_own_times(raw::Wide)::Wide
    data = raw.data
    d = data isa Table ? length(data.names) : data isa AbstractVector ? length(data) : size(data, 3 - raw.dims)
    return Wide(data, raw.dims, something(raw.grid, collect(1.0:d)))
end

"`named` has the caller's names for the columns of the id, the time and the value."
function read_series(@nospecialize(X), like, grid, named::Tuple, dims)
    id, t, value = named
    parts = channel_parts(X)
    if parts === nothing
        data = is_ragged(X) ? X : as_data(X, "X")
        names = value_columns(data, like, grid, named)
        names === nothing && return read_channel(data, like, grid, named, dims)
        each = [read_channel(data, like, grid, (id, t, name), dims) for name in names]
    else
        names = String[name for (name, _) in parts]
        each = [read_channel(own, like, grid, named, dims) for (_, own) in parts]
    end
    ids = [own.ids for own in each]
    raw = joined(names, [own.raw for own in each], ids)
    foreach(own -> check_time_unit(own.unit, each[1].unit), each)
    return (; each[1]..., raw, ids = ids[something(findfirst(!isnothing, ids), 1)])
end

"Those of a long table with several channels, or `nothing`."
function value_columns(data, like, grid, (id, t, value))::Union{Vector{String},Nothing}
    value isa Union{AbstractVector,Tuple} && return String[string(name) for name in value]
    value === nothing && like !== nothing && grid === nothing && data isa Table || return nothing
    names = channel_names(smoother_of(like))
    return isempty(names[1]) ? nothing : names
end

function read_channel(@nospecialize(X), like, grid, named::Tuple, dims)
    id, t, value = named
    data = is_ragged(X) ? X : as_data(X, "X")
    known = like === nothing ? LONG_COLUMNS : long_columns(like)
    columns = map((name, default) -> string(something(name, default)), named, known)
    long = grid === nothing && is_long(data, columns)
    long || all(isnothing, (t, value)) || throw(ArgumentError(
        "t and value are for a long table with the columns $(join(columns, ", ")), and no grid"))
    id === nothing || columns[1] in column_names(data) ||
        throw(ArgumentError("X has no column named $(repr(columns[1]))"))
    # The lines of a long table are not points, so it keeps the usual layout.
    layout = checked_dims(something(dims, like !== nothing ? like.dims : long ? 2 : default_dims(data)))
    is_ragged(data) && (data = padded(data, layout))
    if data isa Curves
        grid === nothing || throw(ArgumentError("smoothed curves need no grid"))
        raw, ids, unit = data.raw, data.ids, data.smoother.unit
    else
        wanted = like === nothing || grid !== nothing || long ? String[] : grid_columns(like)
        data, ids = long || columns[1] in wanted ? (data, nothing) : split_ids(data, columns[1])
        raw = measurements(matched(data, wanted, "X"), grid, columns, layout)
        raw isa Long && (ids = raw.ids)
        times = long ? only(matched(data, [columns[2]], "X").columns) : grid
        unit = times === nothing && like !== nothing ? nothing : time_unit(times)
    end
    like === nothing || check_time_unit(unit, smoother_of(like).unit)
    return (; raw, ids, unit, columns, layout)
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
    "this model was not fitted to smooth_curves or series_features"))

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
    return curves_of(nothing, data, model; dims, grid, n_threads)
end

"""
    evaluate_curves(curves, times; derivative, dims = curves.dims) -> Array
    evaluate_curves(model, times, what = :centers; derivative, dims = model.dims)

Smoothed curves at `times`, one to a column. For a model, `what` is `:centers`, `:means`, `:indices`
or any matrix of coefficients; a kernel model has only means. `derivative` is 0, 1 or 2, and defaults
to the one that distances measure. Several channels make a third dimension.
"""
evaluate_curves(curves::Curves, times; derivative = nothing, dims::Integer = curves.dims) =
    evaluate(curves.smoother, Points{Float64}(curves, "curves", 2), times, derivative, dims)

function evaluate_curves(
    model::Model, times, what::Union{Symbol,AbstractVecOrMat} = :centers;
    derivative = nothing, dims::Integer = model.dims,
)::Array{Float64}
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
)::Array{Float64}
    derivative === nothing || derivative in 0:2 ||
        throw(ArgumentError("derivative must be 0, 1 or 2, not $(brief(derivative))"))
    isempty(time_unit(times)) || check_time_unit(time_unit(times), smoother.unit)
    t, order = read_times(times, "times"), something(derivative, OWN_DERIVATIVE)
    values = Array{Float64}(undef, length(t), smoother_count(smoother, :n_channels), x.n)
    check(Raw.geomexp_smoother_evaluate(
        smoother, x, x.n, x.d, t, length(t), order, values, length(values)))
    each = permutedims(values, checked_dims(dims) == 2 ? (1, 3, 2) : (3, 1, 2))
    return size(each, 3) == 1 ? dropdims(each; dims = 3) : each
end

"""
    labels_by_id(model) -> Dict
    labels_by_id(model, X; dims = model.dims, grid)

The cluster of each curve of the fit, or of the new curves `X`, under the curve's id. `serialize`
keeps the ids of the fit; after `load_model` they are 1 to `n`.
"""
labels_by_id(model::Model)::Dict = Dict(zip(model.ids, model.assignments))

function labels_by_id(model::Model, X; dims::Integer = model.dims, grid = nothing)::Dict
    curves = curves_like(model, X, dims, grid, 0)
    return Dict(zip(curves.ids, predict(model, curves)))
end
