"""
    GeomExp.Model

A finished fit of `k` clusters to `n` points of `d` values. It is never changed, so tasks may share
it, and `serialize`, `deepcopy` and Distributed carry it whole.

| Field | Meaning |
| :-- | :-- |
| `method` | `:kmeans`, `:expectile`, `:kernel_kmeans`, `:kernel_expectile` or `:mixture` |
| `centers`, `indices` | `d × k`, or `k × d` under `dims = 1` |
| `assignments` | Each point's cluster, from 1; or 0 for an outlier under `trim` |
| `costs` | Each point's cost in its cluster, unweighted: see [`predict_losses`](@ref) |
| `counts`, `wcounts` | Each cluster's number of points, and their total weight |
| `cluster_costs`, `totalcost` | The weighted sum of `costs`, by cluster and in all |
| `objective` | `totalcost` for k-means; the weighted mean of `costs` for expectiles; minus the mean log density for a mixture |
| `iterations`, `converged` | Of the start that won |
| `index_radius` | As given or chosen |
| `radius_profile` | Vectors `radius`, `objective` and `criterion`, over the radii that a rule tried |
| `bandwidth` | `gamma` of an RBF kernel, `lengthscale` of a Matérn kernel, or 0 |
| `landmark_rows` | The points kept as landmarks; empty without `n_landmarks` |
| `approximation_error` | The share of the kernel's trace that the landmarks leave out |
| `n_features`, `dims` | `d`, and the `dims` of the fit, which later calls assume |

`column_names` holds the names of a table's columns, and `ids` those of curves. Every further result
of the library, such as `cluster_means` and `cluster_sds`, is a property under its own name, with
matrices laid out like `centers`: see `propertynames(model)`.

With a kernel, `centers` and `indices` are weights on the `n` points, or on the landmarks.
"""
struct Model
    method::Symbol
    centers::Matrix{Float64}
    indices::Matrix{Float64}
    assignments::Vector{Int}
    costs::Vector{Float64}
    counts::Vector{Int}
    wcounts::Vector{Float64}
    cluster_costs::Vector{Float64}
    totalcost::Float64
    objective::Float64
    iterations::Int
    converged::Bool
    index_radius::Float64
    radius_profile::NamedTuple{(:radius, :objective, :criterion),NTuple{3,Vector{Float64}}}
    bandwidth::Float64
    landmark_rows::Vector{Int}
    approximation_error::Float64
    n_features::Int
    dims::Int
    handle::ModelHandle
end

Base.broadcastable(model::Model) = Ref(model)

"""
    GeomExp.assignments(model) -> Vector{Int}

The cluster of each point of the fit, from 1.
"""
assignments(model::Model)::Vector{Int} = model.assignments

"""
    GeomExp.counts(model) -> Vector{Int}

The number of points in each cluster.
"""
counts(model::Model)::Vector{Int} = model.counts

"""
    GeomExp.wcounts(model) -> Vector{Float64}

The total weight of each cluster.
"""
wcounts(model::Model)::Vector{Float64} = model.wcounts

"""
    GeomExp.nclusters(model) -> Int

The number of clusters.
"""
nclusters(model::Model)::Int = read_value(Raw.geomexp_model_n_clusters, model.handle, Csize_t)

const METHOD_NAMES = Dict(
    Raw.GEOMEXP_METHOD_KMEANS => :kmeans,
    Raw.GEOMEXP_METHOD_EXPECTILE => :expectile,
    Raw.GEOMEXP_METHOD_KERNEL_KMEANS => :kernel_kmeans,
    Raw.GEOMEXP_METHOD_KERNEL_EXPECTILE => :kernel_expectile,
    Raw.GEOMEXP_METHOD_MIXTURE => :mixture,
)

is_expectile(method::Symbol)::Bool = method in (:expectile, :kernel_expectile)

function read_value(accessor::F, handle::ModelHandle, ::Type{T})::T where {F,T}
    value = Ref{T}()
    check(accessor(handle, value))
    return value[]
end

function read_array(accessor::F, handle::ModelHandle, ::Type{T}, size::Int...) where {F,T}
    values = Array{T}(undef, size)
    isempty(values) || check(accessor(handle, values, length(values)))
    return values
end

function Model(handle::ModelHandle, dims::Int)
    count(accessor) = Int(read_value(accessor, handle, Csize_t))
    number(accessor) = read_value(accessor, handle, Float64)
    numbers(accessor, size...) = read_array(accessor, handle, Float64, size...)
    sizes(accessor, size) = Vector{Int}(read_array(accessor, handle, Csize_t, size))

    n, k = count(Raw.geomexp_model_n_rows), count(Raw.geomexp_model_n_clusters)
    width = count(Raw.geomexp_model_center_width)
    method = METHOD_NAMES[read_value(Raw.geomexp_model_method, handle, Int32)]
    objective = number(Raw.geomexp_model_objective)
    cluster_costs = numbers(Raw.geomexp_model_cluster_losses, k)
    profile = numbers(Raw.geomexp_model_radius_profile, 3, count(Raw.geomexp_model_n_radii))
    return Model(
        method,
        oriented(numbers(Raw.geomexp_model_centers, width, k), dims),
        oriented(numbers(Raw.geomexp_model_indices, width, k), dims),
        read_array(Raw.geomexp_model_labels, handle, Int32, n) .+ 1,
        numbers(Raw.geomexp_model_row_losses, n),
        sizes(Raw.geomexp_model_sizes, k),
        numbers(Raw.geomexp_model_cluster_weights, k),
        cluster_costs,
        method in (:kmeans, :kernel_kmeans) ? objective : sum(cluster_costs),
        objective,
        count(Raw.geomexp_model_n_iter),
        read_value(Raw.geomexp_model_converged, handle, Int32) != 0,
        number(Raw.geomexp_model_index_radius),
        (radius = profile[1, :], objective = profile[2, :], criterion = profile[3, :]),
        number(Raw.geomexp_model_bandwidth),
        sizes(Raw.geomexp_model_landmark_rows, count(Raw.geomexp_model_n_landmarks)) .+ 1,
        number(Raw.geomexp_model_approximation_error),
        count(Raw.geomexp_model_n_columns),
        dims,
        handle,
    )
end

"`X` as points of the model's own dimension."
model_points(::Type{T}, model::Model, X, dims::Integer, grid = nothing, n_threads = 0) where {T} =
    model_points(_ -> T, model, X, dims, grid, n_threads)::Points{T}

"The same, in the element type that `choose_type` gives for the columns that the model uses."
function model_points(
    choose_type::F, model::Model, X, dims::Integer, grid = nothing, n_threads = 0,
) where {F<:Function}
    data = as_data(X, "X")
    if model_smoother(model) !== nothing
        curves = curves_like(model, data, dims, grid, n_threads)
        return Points{choose_type(curves)}(curves, "X", dims)
    end
    (data isa Curves || grid !== nothing) &&
        throw(ArgumentError("this model was not fitted to smooth_curves(...), so it takes no curves"))
    data = data isa Table ? matched(data, model.column_names, "X") : data
    x = Points{choose_type(data)}(data, "X", dims, model.n_features)
    require_dimension(x, model.n_features, "the model")
    return allowing_holes(x, has_result(model.handle, :allows_missing))
end
