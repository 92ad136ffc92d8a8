# Judging a partition.

"Labels of any kind, or a model standing for its assignments."
const Labels = Union{AbstractVector,Model}

label_codes(model::Model, name::String)::Vector{Int32} = label_codes(model.assignments, name)

function label_codes(labels::AbstractVector, name::String)::Vector{Int32}
    codes = Dict{eltype(labels),Int32}()
    coded = sizehint!(Int32[], length(labels))
    for (position, label) in pairs(labels)
        (label isa Union{Missing,Nothing} || label isa Real && isnan(label)) &&
            throw(ArgumentError("$name[$position] is $label, but every point needs a label"))
        # A dictionary tells -0.0 from 0.0, which are one label.
        key = label isa AbstractFloat ? label + zero(label) : label
        push!(coded, get!(codes, key, length(codes)))
    end
    return coded
end

"The library's code for the label 0. In the space of a model with outliers, it leaves those out."
const OUTLIER = Int32(-1)

label_codes(model::Model, x::Points)::Vector{Int32} = label_codes(model.assignments, x)

function label_codes(labels::AbstractVector, x::Points)::Vector{Int32}
    codes = label_codes(labels, "labels")
    length(codes) == x.n || throw(DimensionMismatch(
        "there are $(length(codes)) labels, but X has $(x.n) points"))
    for (i, label) in enumerate(labels)
        label isa Union{Signed,Unsigned} && iszero(label) && (codes[i] = OUTLIER)
    end
    return codes
end

labels_dims(labels::Labels)::Int = labels isa Model ? labels.dims : 2

"The points of `X`. A model that stands for its labels must have been fitted to them."
points_under(::AbstractVector, X, dims::Integer)::Points{Float64} = plain_points(X, dims, String[])

function points_under(model::Model, X, dims::Integer)::Points{Float64}
    x = plain_points(X, dims, model.column_names)
    labelled_points(model, X, model.assignments, dims)
    return x
end

plain_points(X::AbstractMatrix, dims::Integer, ::Vector{String}) = data_points(Float64, X, dims, 1)

function plain_points(X, dims::Integer, names::Vector{String})
    x = read_points(Float64, X, "X", dims, 1, names)
    require_finite(x)
    return Points{Float64}(x.pointer, x.owner, x.d, x.n, x.name, x.owner)
end

"The points that are not a model's outliers, their labels, and their positions."
function inliers(x::Points{Float64}, labels::Labels)
    labels isa Model && 0 in labels.assignments || return x, labels, 1:x.n
    kept = findall(!=(OUTLIER), label_codes(labels, x))
    require_finite(x)
    return some_points(x.owner, x, kept)::Points{Float64}, labels.assignments[kept], kept
end

some_points(::AbstractArray, x::Points, kept::Vector{Int}) =
    Points{Float64}(GC.@preserve(x, borrow(x.pointer, x.d, x.n)[:, kept]), x.name, 2)

function compare(metric::F, a::Labels, b::Labels)::Float64 where {F}
    first, second = label_codes(a, "a"), label_codes(b, "b")
    length(first) == length(second) ||
        throw(DimensionMismatch("a has $(length(first)) labels, but b has $(length(second))"))
    value = Ref{Float64}()
    check(metric(first, second, length(first), value))
    return value[]
end

"""
    adjusted_rand_index(a, b) -> Float64

The agreement of two partitions: 1 if they are the same, and near 0 by chance. Each is a model, or a
vector of labels of any type.
"""
adjusted_rand_index(a::Labels, b::Labels)::Float64 = compare(Raw.geomexp_adjusted_rand_index, a, b)

"""
    normalized_mutual_information(a, b) -> Float64

The mutual information of two partitions over the mean of their entropies, from 0 to 1.
"""
normalized_mutual_information(a::Labels, b::Labels)::Float64 =
    compare(Raw.geomexp_normalized_mutual_information, a, b)

"""
    variation_of_information(a, b) -> Float64

A distance between two partitions, in nats: 0 if they are the same.
"""
variation_of_information(a::Labels, b::Labels)::Float64 =
    compare(Raw.geomexp_variation_of_information, a, b)

"""
    misclassification(a, b) -> Float64

The share of points on which two partitions differ, under the best matching of their clusters.
"""
misclassification(a::Labels, b::Labels)::Float64 = compare(Raw.geomexp_misclassification, a, b)

"""
    silhouette_widths(X, labels; dims = 2, weights, n_threads = 0, progress = false)
    silhouette_widths(model, X, labels = model.assignments; dims = model.dims, ...)

Each point's silhouette, from -1 to 1. Distances are Euclidean, or those of the model's geometry or
kernel. No `n × n` matrix is made. A point of whole weight counts as that many equal points.
`labels` is a vector, or a model. With a model's own labels, `X` must be the data of its fit, in
their order, and its outliers have width `NaN`.
"""
function silhouette_widths(
    X, labels;
    dims::Integer = labels_dims(labels), weights = nothing, n_threads::Integer = 0, progress = false,
)::Vector{Float64}
    every = points_under(labels, X, dims)
    x, groups, kept = inliers(every, labels)
    masses = one_each(weights, "weights", every.n, "points")
    kept_masses = weights === nothing ? masses : Points{Float64}(masses.owner[kept], "weights", 2)
    widths = fill(NaN, every.n)
    widths[kept] = with_progress(progress) do report
        silhouette(C_NULL, x, groups, kept_masses, n_threads, report)
    end
    return widths
end

function silhouette_widths(
    model::Model, X, labels::AbstractVector = model.assignments;
    dims::Integer = model.dims, weights = nothing, n_threads::Integer = 0, progress = false,
)::Vector{Float64}
    x = labelled_points(model, X, labels, dims)
    masses = one_each(weights, "weights", x.n, "points")
    return with_progress(progress) do report
        silhouette(model.handle, x, labels, masses, n_threads, report)
    end
end

"The points that `labels` belong to. The model's own labels belong to the points of its fit alone."
function labelled_points(model::Model, X, labels::AbstractVector, dims::Integer)::Points{Float64}
    x = model_points(Float64, model, X, dims)
    labels === getfield(model, :assignments) &&
        on_view(data -> Raw.geomexp_model_check_rows_data(model.handle, data), x)
    return x
end

"A model whose geometry or kernel measures distance, or a null pointer for Euclidean distance."
const Space = Union{ModelHandle,Ptr{Nothing}}

function silhouette(
    space::Space, x::Points{Float64}, labels::Labels, weights::Points{Float64},
    n_threads::Integer, progress::Callback,
)::Vector{Float64}
    codes = label_codes(labels, x)
    threads = checked_count(n_threads, "n_threads", 0)
    widths = Vector{Float64}(undef, x.n)
    on_view(x; weights) do data
        Raw.geomexp_silhouette_data(
            space, data, codes, threads, progress_pointer(), progress, widths, x.n, C_NULL)
    end
    return widths
end

"""
    davies_bouldin(X, labels; dims = 2) -> Float64
    davies_bouldin(model, X, labels = model.assignments; dims = model.dims)

The Davies-Bouldin index; lower is better. Distances are Euclidean, or those of the model's geometry
or kernel. The arguments are those of [`silhouette_widths`](@ref).
"""
function davies_bouldin(X, labels; dims::Integer = labels_dims(labels))::Float64
    x, groups, _ = inliers(points_under(labels, X, dims), labels)
    return davies_bouldin_in(C_NULL, x, groups)
end

function davies_bouldin(
    model::Model, X, labels::AbstractVector = model.assignments;
    dims::Integer = model.dims,
)::Float64
    return davies_bouldin_in(model.handle, labelled_points(model, X, labels, dims), labels)
end

function davies_bouldin_in(space::Space, x::Points{Float64}, labels::Labels)::Float64
    codes = label_codes(labels, x)
    index = Ref{Float64}()
    on_view(data -> Raw.geomexp_davies_bouldin_data(space, data, codes, index), x)
    return index[]
end

"""
    tail_ratios(model, X; dims = model.dims) -> Vector{Float64}

For each cluster, the largest distance from its centre over the median one. `X` is the data of the
fit. A large ratio marks a long tail.
"""
function tail_ratios(model::Model, X; dims::Integer = model.dims)::Vector{Float64}
    x = model_points(Float64, model, X, dims)
    ratios = Vector{Float64}(undef, nclusters(model))
    on_view(x) do data
        Raw.geomexp_model_tail_ratios_data(model.handle, data, ratios, length(ratios))
    end
    return ratios
end
