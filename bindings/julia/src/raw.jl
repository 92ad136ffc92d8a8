"""
The functions of `include/geomexp.h` that the package calls.
Matrices are row-major, labels count from 0, and nothing here checks a status.
"""
module Raw

"The library's path, set when the package loads."
libgeomexp::String = ""

const Status = Int32

# Opaque: only ever behind a pointer.
abstract type Kernel end
abstract type Clusterer end
abstract type Model end
abstract type Smoother end
abstract type Data end
abstract type Series end
abstract type Description end

# Lets other threads collect garbage during a call. Callbacks leave that state by themselves.
const CALL_OPTIONS = VERSION >= v"1.12" ? (:(gc_safe = true),) : ()

"Define a function that passes its arguments to the C function of the same name."
macro bind(declaration::Expr)
    signature, result = declaration.args
    name, parameters... = signature.args
    names = [parameter.args[1] for parameter in parameters]
    call = :(libgeomexp.$name($(parameters...))::$result)
    return esc(:($name($(names...)) = @ccall $(CALL_OPTIONS...) $call))
end

const GEOMEXP_OK = Int32(0)
const GEOMEXP_ERROR_ARGUMENT = Int32(2)
const GEOMEXP_ERROR_SHAPE = Int32(3)
const GEOMEXP_ERROR_NOT_FINITE = Int32(4)
const GEOMEXP_ERROR_OPTION = Int32(6)
const GEOMEXP_ERROR_TOO_FEW_ROWS = Int32(7)
const GEOMEXP_ERROR_NUMERIC = Int32(8)
const GEOMEXP_ERROR_CALLBACK = Int32(9)
const GEOMEXP_ERROR_FORMAT = Int32(12)
const GEOMEXP_ERROR_UNSUPPORTED = Int32(13)
const GEOMEXP_OPTION_INT = Int32(1)
const GEOMEXP_OPTION_DOUBLE = Int32(2)
const GEOMEXP_OPTION_STRING = Int32(3)
const GEOMEXP_METHOD_KMEANS = Int32(1)
const GEOMEXP_METHOD_EXPECTILE = Int32(2)
const GEOMEXP_METHOD_KERNEL_KMEANS = Int32(3)
const GEOMEXP_METHOD_KERNEL_EXPECTILE = Int32(4)
const GEOMEXP_METHOD_MIXTURE = Int32(5)
const GEOMEXP_MEASURE_SILHOUETTE = Int32(1)
const GEOMEXP_MEASURE_STABILITY = Int32(2)
const GEOMEXP_RESULT_COUNT = Int32(2)
const GEOMEXP_RESULT_FLAG = Int32(3)
const GEOMEXP_RESULT_POSITION = Int32(4)

# The library
@bind geomexp_last_error_from_one()::Cstring
@bind geomexp_last_error_cell(row::Ptr{Csize_t}, column::Ptr{Csize_t})::Int32
@bind geomexp_instruction_set()::Cstring

# Kernels and geometry
@bind geomexp_kernel_linear(out::Ptr{Ptr{Kernel}})::Status
@bind geomexp_kernel_rbf(gamma::Float64, out::Ptr{Ptr{Kernel}})::Status
@bind geomexp_kernel_polynomial_scaled(
    degree::Int32, gamma::Float64, coef0::Float64, out::Ptr{Ptr{Kernel}})::Status
@bind geomexp_kernel_matern(nu::Float64, lengthscale::Float64, out::Ptr{Ptr{Kernel}})::Status
@bind geomexp_kernel_precomputed(out::Ptr{Ptr{Kernel}})::Status
@bind geomexp_kernel_free(kernel::Ptr{Kernel})::Cvoid
@bind geomexp_kernel_callback(kernel::Ptr{Cvoid}, user::Ptr{Cvoid}, out::Ptr{Ptr{Kernel}})::Status
@bind geomexp_kernel_rbf_median(out::Ptr{Ptr{Kernel}})::Status
@bind geomexp_kernel_matern_median(nu::Float64, out::Ptr{Ptr{Kernel}})::Status
@bind geomexp_median_distance(
    x::Ptr{Float64}, n::Csize_t, d::Csize_t, geometry_weights::Ptr{Float64},
    geometry_gram::Ptr{Float64}, out::Ptr{Float64})::Status
@bind geomexp_kernel_matrix_geometry(
    kernel::Ptr{Kernel}, x::Ptr{Float64}, n_x::Csize_t, y::Ptr{Float64}, n_y::Csize_t, d::Csize_t,
    geometry_weights::Ptr{Float64}, geometry_gram::Ptr{Float64}, out::Ptr{Float64},
    len::Csize_t)::Status
@bind geomexp_expectile_loss(
    x::Ptr{Float64}, n::Csize_t, d::Csize_t, center::Ptr{Float64}, index::Ptr{Float64},
    geometry_weights::Ptr{Float64}, geometry_gram::Ptr{Float64}, out::Ptr{Float64},
    len::Csize_t)::Status
@bind geomexp_quadrature_weights(
    grid::Ptr{Float64}, d::Csize_t, out::Ptr{Float64}, len::Csize_t)::Status
@bind geomexp_kernel_neighbors(n_neighbors::Csize_t, out::Ptr{Ptr{Kernel}})::Status

# Clusterers
@bind geomexp_kmeans_new(k::Csize_t, out::Ptr{Ptr{Clusterer}})::Status
@bind geomexp_expectile_new(k::Csize_t, out::Ptr{Ptr{Clusterer}})::Status
@bind geomexp_kernel_kmeans_new(k::Csize_t, kernel::Ptr{Kernel}, out::Ptr{Ptr{Clusterer}})::Status
@bind geomexp_kernel_expectile_new(
    k::Csize_t, kernel::Ptr{Kernel}, out::Ptr{Ptr{Clusterer}})::Status
@bind geomexp_clusterer_set_int(clusterer::Ptr{Clusterer}, name::Cstring, value::Int64)::Status
@bind geomexp_clusterer_set_double(clusterer::Ptr{Clusterer}, name::Cstring, value::Float64)::Status
@bind geomexp_clusterer_set_string(clusterer::Ptr{Clusterer}, name::Cstring, value::Cstring)::Status
@bind geomexp_clusterer_set_matrix(
    clusterer::Ptr{Clusterer}, name::Cstring, values::Ptr{Float64}, rows::Csize_t,
    cols::Csize_t)::Status
@bind geomexp_clusterer_set_init_rows(
    clusterer::Ptr{Clusterer}, rows::Ptr{Csize_t}, count::Csize_t)::Status
@bind geomexp_clusterer_free(clusterer::Ptr{Clusterer})::Cvoid
@bind geomexp_option_type(name::Cstring, out::Ptr{Int32})::Status
@bind geomexp_clusterer_set_progress(
    clusterer::Ptr{Clusterer}, progress::Ptr{Cvoid}, user::Ptr{Cvoid})::Status
@bind geomexp_clusterer_set_index_callback(
    clusterer::Ptr{Clusterer}, update::Ptr{Cvoid}, initial::Ptr{Cvoid}, user::Ptr{Cvoid})::Status
@bind geomexp_clusterer_set_tie_callback(
    clusterer::Ptr{Clusterer}, callback::Ptr{Cvoid}, user::Ptr{Cvoid})::Status
@bind geomexp_clusterer_set_empty_cluster_callback(
    clusterer::Ptr{Clusterer}, callback::Ptr{Cvoid}, user::Ptr{Cvoid})::Status
@bind geomexp_clusterer_set_ranks(
    clusterer::Ptr{Clusterer}, rank::Int32, size::Int32, sum::Ptr{Cvoid}, user::Ptr{Cvoid})::Status

# Views of data
@bind geomexp_data_new(
    values::Ptr{Cvoid}, element::Cstring, n::Csize_t, d::Csize_t, row_stride::Csize_t,
    column_stride::Csize_t, out::Ptr{Ptr{Data}})::Status
@bind geomexp_data_new_sparse(
    values::Ptr{Cvoid}, element::Cstring, indices::Ptr{Cvoid}, offsets::Ptr{Cvoid}, index_type::Cstring,
    count::Csize_t, n::Csize_t, d::Csize_t, layout::Cstring, base::Int32, out::Ptr{Ptr{Data}})::Status
@bind geomexp_data_set_array(
    data::Ptr{Data}, name::Cstring, values::Ptr{Cvoid}, element::Cstring, len::Csize_t)::Status
@bind geomexp_data_set_column_names(data::Ptr{Data}, names::Ptr{Cstring}, count::Csize_t)::Status
@bind geomexp_data_set_column_type(
    data::Ptr{Data}, column::Csize_t, type::Cstring, levels::Ptr{Cstring}, count::Csize_t)::Status
@bind geomexp_data_free(data::Ptr{Data})::Cvoid

# Fitting and predicting
@bind geomexp_fit_data(clusterer::Ptr{Clusterer}, data::Ptr{Data}, out::Ptr{Ptr{Model}})::Status
@bind geomexp_predict_data(
    model::Ptr{Model}, data::Ptr{Data}, labels::Ptr{Int32}, len::Csize_t)::Status
@bind geomexp_predict_top_data(
    model::Ptr{Model}, data::Ptr{Data}, m::Csize_t, labels::Ptr{Int32}, losses::Ptr{Float64},
    len::Csize_t)::Status
@bind geomexp_predict_values(
    model::Ptr{Model}, data::Ptr{Data}, name::Cstring, out::Ptr{Float64}, len::Csize_t,
    width::Ptr{Csize_t})::Status
@bind geomexp_count_unseen_levels(
    model::Ptr{Model}, data::Ptr{Data}, counts::Ptr{Csize_t}, len::Csize_t)::Status
@bind geomexp_score(model::Ptr{Model}, data::Ptr{Data}, out::Ptr{Float64})::Status
@bind geomexp_model_update_data(
    model::Ptr{Model}, data::Ptr{Data}, progress::Ptr{Cvoid}, user::Ptr{Cvoid},
    out::Ptr{Ptr{Model}})::Status

# Models
@bind geomexp_model_save(
    model::Ptr{Model}, out::Ptr{UInt8}, len::Csize_t, size::Ptr{Csize_t})::Status
@bind geomexp_model_load(bytes::Ptr{UInt8}, len::Csize_t, out::Ptr{Ptr{Model}})::Status
@bind geomexp_model_free(model::Ptr{Model})::Cvoid
@bind geomexp_model_load_with_kernel(
    bytes::Ptr{UInt8}, len::Csize_t, kernel::Ptr{Kernel}, out::Ptr{Ptr{Model}})::Status
@bind geomexp_model_tail_ratios_data(
    model::Ptr{Model}, data::Ptr{Data}, out::Ptr{Float64}, len::Csize_t)::Status
@bind geomexp_model_with_column_names(
    model::Ptr{Model}, names::Ptr{Cstring}, count::Csize_t, out::Ptr{Ptr{Model}})::Status
@bind geomexp_model_column_names(
    model::Ptr{Model}, out::Ptr{UInt8}, len::Csize_t, size::Ptr{Csize_t})::Status
@bind geomexp_model_column_types(
    model::Ptr{Model}, out::Ptr{UInt8}, len::Csize_t, size::Ptr{Csize_t})::Status
@bind geomexp_model_levels(
    model::Ptr{Model}, column::Csize_t, out::Ptr{UInt8}, len::Csize_t, size::Ptr{Csize_t})::Status
@bind geomexp_match_columns(
    wanted::Ptr{Cstring}, n_wanted::Csize_t, names::Ptr{Cstring}, count::Csize_t, what::Cstring,
    positions::Ptr{Csize_t}, len::Csize_t)::Status
@bind geomexp_model_advice(
    model::Ptr{Model}, language::Cstring, out::Ptr{UInt8}, len::Csize_t, size::Ptr{Csize_t})::Status
@bind geomexp_model_choices(
    model::Ptr{Model}, language::Cstring, out::Ptr{UInt8}, len::Csize_t, size::Ptr{Csize_t})::Status
@bind geomexp_model_result_info(
    model::Ptr{Model}, position::Csize_t, name::Ptr{Cstring}, type::Ptr{Int32}, axes::Ptr{Cstring},
    shape::Ptr{Csize_t})::Status
@bind geomexp_model_result(
    model::Ptr{Model}, name::Cstring, out::Ptr{Float64}, len::Csize_t)::Status
@bind geomexp_model_slim(model::Ptr{Model}, out::Ptr{Ptr{Model}})::Status
@bind geomexp_model_with_threads(
    model::Ptr{Model}, n_threads::Csize_t, out::Ptr{Ptr{Model}})::Status
@bind geomexp_model_with_forgetting(
    model::Ptr{Model}, factor::Float64, out::Ptr{Ptr{Model}})::Status
@bind geomexp_model_from_centers(
    centers::Ptr{Float64}, indices::Ptr{Float64}, k::Csize_t, d::Csize_t, weights::Ptr{Float64},
    out::Ptr{Ptr{Model}})::Status

# Curves
@bind geomexp_series_new(out::Ptr{Ptr{Series}})::Status
@bind geomexp_series_add_grid(
    series::Ptr{Series}, name::Cstring, data::Ptr{Data}, grid::Ptr{Float64})::Status
@bind geomexp_series_add_long(
    series::Ptr{Series}, name::Cstring, curve::Ptr{Int32}, t::Ptr{Float64}, value::Ptr{Float64},
    count::Csize_t, n::Csize_t)::Status
@bind geomexp_series_free(series::Ptr{Series})::Cvoid
@bind geomexp_series_features(
    series::Ptr{Series}, n_filters::Csize_t, remove::Cstring, seed::UInt64, n_threads::Csize_t,
    progress::Ptr{Cvoid}, user::Ptr{Cvoid}, out::Ptr{Ptr{Smoother}})::Status
@bind geomexp_smoother_from_series(
    series::Ptr{Series}, derivative::Int32, n_basis::Csize_t, lambda::Float64, range::Ptr{Float64},
    remove::Cstring, max_shift::Float64, n_threads::Csize_t, progress::Ptr{Cvoid}, user::Ptr{Cvoid},
    out::Ptr{Ptr{Smoother}})::Status
@bind geomexp_smoother_apply(
    smoother::Ptr{Smoother}, series::Ptr{Series}, n_threads::Csize_t, progress::Ptr{Cvoid},
    user::Ptr{Cvoid}, out::Ptr{Float64}, len::Csize_t, shifts::Ptr{Float64},
    shifts_len::Csize_t)::Status
@bind geomexp_smoother_channel_name(
    smoother::Ptr{Smoother}, channel::Csize_t, out::Ptr{UInt8}, len::Csize_t,
    size::Ptr{Csize_t})::Status
@bind geomexp_typical_series(
    model::Ptr{Model}, data::Ptr{Data}, count::Csize_t, out::Ptr{Int32}, len::Csize_t)::Status
@bind geomexp_smoother_evaluate(
    smoother::Ptr{Smoother}, coefficients::Ptr{Float64}, n::Csize_t, m::Csize_t,
    times::Ptr{Float64}, n_times::Csize_t, derivative::Int32, out::Ptr{Float64},
    len::Csize_t)::Status
@bind geomexp_smoother_result(
    smoother::Ptr{Smoother}, name::Cstring, out::Ptr{Float64}, len::Csize_t,
    count::Ptr{Csize_t})::Status
@bind geomexp_smoother_save(
    smoother::Ptr{Smoother}, out::Ptr{UInt8}, len::Csize_t, size::Ptr{Csize_t})::Status
@bind geomexp_smoother_load(bytes::Ptr{UInt8}, len::Csize_t, out::Ptr{Ptr{Smoother}})::Status
@bind geomexp_smoother_free(smoother::Ptr{Smoother})::Cvoid
@bind geomexp_clusterer_set_smoother(clusterer::Ptr{Clusterer}, smoother::Ptr{Smoother})::Status
@bind geomexp_model_smoother(model::Ptr{Model}, out::Ptr{Ptr{Smoother}})::Status

# Mixtures
@bind geomexp_mixture_new(k::Csize_t, out::Ptr{Ptr{Clusterer}})::Status
@bind geomexp_model_draw(
    model::Ptr{Model}, n::Csize_t, seed::UInt64, x::Ptr{Float64}, x_len::Csize_t,
    labels::Ptr{Int32}, labels_len::Csize_t)::Status

# Choosing and explaining
@bind geomexp_auto_new(k::Csize_t, out::Ptr{Ptr{Clusterer}})::Status
@bind geomexp_model_candidate_names(
    model::Ptr{Model}, out::Ptr{UInt8}, len::Csize_t, size::Ptr{Csize_t})::Status
@bind geomexp_evidence(
    clusterer::Ptr{Clusterer}, model::Ptr{Model}, data::Ptr{Data}, n_references::Csize_t,
    values::Ptr{Float64}, len::Csize_t, cluster_stability::Ptr{Float64}, cluster_len::Csize_t)::Status
@bind geomexp_describe(
    model::Ptr{Model}, data::Ptr{Data}, labels::Ptr{Int32}, out::Ptr{Ptr{Description}})::Status
@bind geomexp_description_table(
    description::Ptr{Description}, table::Ptr{Float64}, len::Csize_t, count::Ptr{Csize_t})::Status
@bind geomexp_description_texts(
    description::Ptr{Description}, name::Cstring, language::Cstring, out::Ptr{UInt8}, len::Csize_t,
    size::Ptr{Csize_t})::Status
@bind geomexp_description_free(description::Ptr{Description})::Cvoid

# Metrics
@bind geomexp_stability_data(
    clusterer::Ptr{Clusterer}, data::Ptr{Data}, n_fits::Csize_t, fraction::Float64,
    out::Ptr{Float64})::Status
@bind geomexp_sweep_k(
    clusterer::Ptr{Clusterer}, data::Ptr{Data}, ks::Ptr{Csize_t}, count::Csize_t, measures::Int32,
    n_fits::Csize_t, fraction::Float64, table::Ptr{Float64}, len::Csize_t)::Status
@bind geomexp_suggested_k(
    table::Ptr{Float64}, count::Csize_t, k::Ptr{Csize_t}, rule::Ptr{Cstring})::Status
@bind geomexp_adjusted_rand_index(
    a::Ptr{Int32}, b::Ptr{Int32}, n::Csize_t, out::Ptr{Float64})::Status
@bind geomexp_normalized_mutual_information(
    a::Ptr{Int32}, b::Ptr{Int32}, n::Csize_t, out::Ptr{Float64})::Status
@bind geomexp_variation_of_information(
    a::Ptr{Int32}, b::Ptr{Int32}, n::Csize_t, out::Ptr{Float64})::Status
@bind geomexp_misclassification(a::Ptr{Int32}, b::Ptr{Int32}, n::Csize_t, out::Ptr{Float64})::Status
@bind geomexp_davies_bouldin_data(
    model::Ptr{Model}, data::Ptr{Data}, labels::Ptr{Int32}, out::Ptr{Float64})::Status
@bind geomexp_silhouette_data(
    model::Ptr{Model}, data::Ptr{Data}, labels::Ptr{Int32}, n_threads::Csize_t, progress::Ptr{Cvoid},
    user::Ptr{Cvoid}, widths::Ptr{Float64}, len::Csize_t, mean::Ptr{Float64})::Status
@bind geomexp_model_check_rows_data(model::Ptr{Model}, data::Ptr{Data})::Status

end
