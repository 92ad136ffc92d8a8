"""
    GeomExp.Model

A finished fit of `k` clusters to `n` points of `d` values. Tasks may share it, and `serialize`,
`deepcopy` and Distributed carry it whole. It refuses to predict once its centres have been overwritten:
for other centres, see [`model_from_centers`](@ref).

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

`column_types` says what each column held. In `centers`, levels are codes from 0 and times are
seconds; `prototypes` has them as a table, with each cluster's commonest levels.
`level_shares[column][level]` is that level's share of each cluster.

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
nclusters(model::Model)::Int = length(model.counts)

const METHOD_NAMES = Dict(
    Raw.GEOMEXP_METHOD_KMEANS => :kmeans,
    Raw.GEOMEXP_METHOD_EXPECTILE => :expectile,
    Raw.GEOMEXP_METHOD_KERNEL_KMEANS => :kernel_kmeans,
    Raw.GEOMEXP_METHOD_KERNEL_EXPECTILE => :kernel_expectile,
    Raw.GEOMEXP_METHOD_MIXTURE => :mixture,
)

is_expectile(method::Symbol)::Bool = method in (:expectile, :kernel_expectile)

function Model(handle::ModelHandle, dims::Int)
    numbers(name, size...) = read_numbers(handle, name, size...)
    number(name) = only(numbers(name))
    count(name) = Int(number(name))

    n, k, width = count(:n_rows), count(:n_clusters), count(:center_width)
    method, objective = METHOD_NAMES[count(:method)], number(:objective)
    cluster_costs, profile = numbers(:cluster_losses, k), numbers(:radius_profile, 3, count(:n_radii))
    return Model(
        method,
        oriented(numbers(:centers, width, k), dims),
        oriented(numbers(:indices, width, k), dims),
        Int.(numbers(:labels, n)) .+ 1,
        numbers(:row_losses, n),
        numbers(:sizes, k),
        numbers(:cluster_weights, k),
        cluster_costs,
        method in (:kmeans, :kernel_kmeans) ? objective : sum(cluster_costs),
        objective,
        count(:n_iter),
        count(:converged) != 0,
        number(:index_radius),
        (radius = profile[1, :], objective = profile[2, :], criterion = profile[3, :]),
        number(:bandwidth),
        numbers(:landmark_rows, count(:n_landmarks)) .+ 1,
        number(:approximation_error),
        count(:n_columns),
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
    require_unedited(model)
    if model_smoother(model) !== nothing
        curves = curves_like(model, X, dims, grid, n_threads)
        return Points{choose_type(curves)}(curves, "X", dims)
    end
    data = as_data(X, "X")
    (data isa Curves || grid !== nothing) &&
        throw(ArgumentError("this model was not fitted to smooth_curves or series_features, so it takes no curves"))
    data = data isa Table ? typed_for(matched(data, model.column_names, "X"), fields_of(model)) : data
    x = data_points(choose_type(data), data, dims, model.n_features)
    require_dimension(x, model.n_features, "the model")
    return allowing_holes(x, has_result(model.handle, :allows_missing))
end
