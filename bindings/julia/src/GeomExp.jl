"""
Geometric expectile clustering, k-means, their kernel forms, and a mixture of skewed densities.

Fit with [`auto_clust`](@ref), which chooses the method; or with [`kmeans_clust`](@ref), [`expectile_clust`](@ref), [`kernel_kmeans_clust`](@ref),
[`kernel_expectile_clust`](@ref) or [`mixture_clust`](@ref). Each returns a [`GeomExp.Model`](@ref).

`predict`, `project`, `assignments`, `counts`, `wcounts` and `nclusters` are not exported,
because other packages own those names: write `GeomExp.predict`, or import it.
"""
module GeomExp

using Dates: Dates
using LinearAlgebra: Adjoint, Transpose
using Random: AbstractRNG, default_rng
using Serialization: Serialization, AbstractSerializer

export kmeans_clust, expectile_clust, kernel_kmeans_clust, kernel_expectile_clust
export LinearKernel, RBFKernel, PolynomialKernel, MaternKernel, PrecomputedKernel, FunctionKernel
export kernel_matrix, median_distance, expectile_loss, quadrature_weights
export predict_losses, model_score, save_model, load_model
export adjusted_rand_index, normalized_mutual_information, variation_of_information
export misclassification, silhouette_widths, davies_bouldin, tail_ratios, stability, sweep_k
export suggested_k, NeighborsKernel, neighbors_kernel, fill_missing, unseen_levels
export mixture_clust, predict_probabilities, predict_log_density, draw_points
export auto_clust, describe_clusters, evidence, typicality, blame
export predict_top, update_model, slim_model, model_from_centers
export smooth_curves, evaluate_curves, labels_by_id, series_features, typical_series

include("library.jl")
include("raw.jl")

include("inputs.jl")
include("table.jl")
include("types.jl")
include("errors.jl")
include("callbacks.jl")
include("view.jl")
include("progress.jl")
include("geometry.jl")
include("kernels.jl")
include("measurements.jl")
include("channels.jl")
include("smoother.jl")
include("job.jl")
include("aliases.jl")
include("clusterer.jl")
include("ranks.jl")
include("handle.jl")
include("results.jl")
include("model.jl")
include("properties.jl")
include("fields.jl")
include("fit.jl")
include("predict.jl")
include("mixture.jl")
include("auto.jl")
include("curves.jl")
include("series.jl")
include("serving.jl")
include("storage.jl")
include("grid.jl")
include("description.jl")
include("show.jl")
include("metrics.jl")
include("selection.jl")
include("evidence.jl")

"""
    GeomExp.instruction_set() -> String

The vector instructions in use: `"avx512"`, `"avx2"`, `"neon"` or `"plain"`. One seed gives the same
bits within a release and an instruction set.
"""
instruction_set()::String = unsafe_string(Raw.geomexp_instruction_set())

for method in (kmeans_clust, expectile_clust), T in (Float64, Float32)
    precompile(method, (Matrix{T}, Int))
    precompile(predict, (Model, Matrix{T}))
end

# The folder and the version are looked up now, since a compiled cache can outlive both.
function __init__()::Nothing
    path = @something named_library() installed_library(pkgdir(@__MODULE__))
    check_library(path, pkgversion(@__MODULE__))
    Raw.libgeomexp = path
    return nothing
end

end
