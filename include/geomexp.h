/* geomexp: k-means and geometric expectile clustering, with kernels. MIT licence.
 *
 * Rules for every function:
 * - Matrices are row-major, one observation to a row.
 * - A pointer is valid for the size that comes with it, and outputs do not overlap inputs. NULL is
 *   an error unless the comment allows it. Text ends in a zero byte.
 * - Arrays stay the caller's: no pointer to one is kept once the call returns. Only a callback's
 *   user pointer is kept, and it must outlive its handle.
 * - Results are copied into the caller's buffer, and `len` counts that buffer's elements.
 * - A call that fails writes to no output, leaves every handle usable, and sets
 *   geomexp_last_error. A call that succeeds leaves the last error alone.
 * - Callbacks run on the calling thread only. They return 0 to go on, and must not throw or jump.
 * - Nothing prints or aborts, and no thread outlives the call that started it.
 */

#ifndef GEOMEXP_H
#define GEOMEXP_H

/* Generated from src/ffi by `make header`. Do not edit. */

#include <stddef.h>
#include <stdint.h>

/**
 * Set with `geomexp_clusterer_set_int`.
 */
#define GEOMEXP_OPTION_INT 1

/**
 * Set with `geomexp_clusterer_set_double`.
 */
#define GEOMEXP_OPTION_DOUBLE 2

/**
 * Set with `geomexp_clusterer_set_string`.
 */
#define GEOMEXP_OPTION_STRING 3

/**
 * Set with `geomexp_clusterer_set_matrix`.
 */
#define GEOMEXP_OPTION_MATRIX 4

/**
 * The columns of a description's table: column, cluster, importance, contrast, weight, share, overall_share,
 * lower, median, upper, overall_lower, overall_median, overall_upper, lower_rank, median_rank and upper_rank.
 */
#define GEOMEXP_DESCRIPTION_COLUMNS 16

/**
 * Made by `geomexp_kmeans_new`.
 */
#define GEOMEXP_METHOD_KMEANS 1

/**
 * Made by `geomexp_expectile_new`.
 */
#define GEOMEXP_METHOD_EXPECTILE 2

/**
 * Made by `geomexp_kernel_kmeans_new`.
 */
#define GEOMEXP_METHOD_KERNEL_KMEANS 3

/**
 * Made by `geomexp_kernel_expectile_new`.
 */
#define GEOMEXP_METHOD_KERNEL_EXPECTILE 4

/**
 * From `geomexp_mixture_new`.
 */
#define GEOMEXP_METHOD_MIXTURE 5

/**
 * Any number.
 */
#define GEOMEXP_RESULT_REAL 1

/**
 * A whole number.
 */
#define GEOMEXP_RESULT_COUNT 2

/**
 * 0 or 1.
 */
#define GEOMEXP_RESULT_FLAG 3

/**
 * A label, row or column, counted from 0; or -1 for none.
 */
#define GEOMEXP_RESULT_POSITION 4

/**
 * A sweep measures the mean silhouette, whose time grows as n^2.
 */
#define GEOMEXP_MEASURE_SILHOUETTE 1

/**
 * A sweep measures the stability.
 */
#define GEOMEXP_MEASURE_STABILITY 2

/**
 * The columns of a sweep: k, objective, silhouette, stability, index_radius, criterion and structure.
 */
#define GEOMEXP_SWEEP_COLUMNS 7

/**
 * What `geomexp_evidence` writes: has_structure, p_value, leak, reference_leak, mixture_k, stability and
 * reference_stability.
 */
#define GEOMEXP_EVIDENCE_VALUES 7

/**
 * A method and its options. Any number of threads may fit with one at once, but none while
 * another sets an option. A fit works from its own copy, so its callbacks may change or free the
 * clusterer. Models do not refer to it.
 */
typedef struct geomexp_clusterer geomexp_clusterer;

/**
 * A view of rows in any element type and layout, with whatever else is known of them. It alone
 * points at the caller's arrays after the call that gave them: they must last, unchanged during each
 * call, for as long as it is used. Each call that uses it checks them. Row-major f64, f32, f16, u8 and i8 are
 * read in place, and anything else is copied once for each call. Any number of threads may use one at
 * once, but none while another changes it.
 */
typedef struct geomexp_data geomexp_data;

/**
 * Each column of some data within each cluster. It never changes, and refers to nothing else.
 */
typedef struct geomexp_description geomexp_description;

/**
 * A kernel. Immutable, so any number of threads may use one. Clusterers and models keep copies,
 * so it may be freed as soon as they are made.
 */
typedef struct geomexp_kernel geomexp_kernel;

/**
 * One fit. Immutable, so any number of threads may use one. A call holds its own share of the
 * model, so a callback may free it.
 */
typedef struct geomexp_model geomexp_model;

/**
 * A view of raw series, with one or more channels for each subject. The channels have the same subjects
 * in the same order, and each may have its own times. Like `geomexp_data`, it points at the caller's
 * arrays: they must last, unchanged during each call, for as long as it is used.
 */
typedef struct geomexp_series geomexp_series;

/**
 * Turns raw series into rows: the coefficients of penalised cubic B-splines, or after
 * `geomexp_series_features` the features of their patterns. See docs/curves.md.
 * Immutable, so any number of threads may use one. Clusterers and models keep their own share.
 */
typedef struct geomexp_smoother geomexp_smoother;

/**
 * `GEOMEXP_OK` or one of the `GEOMEXP_ERROR_` codes. Later versions may add codes.
 */
typedef int32_t geomexp_status;

/**
 * Called between passes over the data, and about every 0.05 s within one. `fraction` runs from 0
 * to 1 and never falls. Anything but 0 cancels the call with `GEOMEXP_ERROR_CANCELLED`.
 */
typedef geomexp_status (*geomexp_progress_fn)(void *user, double fraction);

/**
 * Sees the data (n x d), their labels, the centres (k x d) and the option `index_radius`, all in
 * the caller's coordinates. `indices` (k x d) holds the current indices: overwrite it with new
 * ones, each of norm below 1 in the fit's geometry.
 */
typedef geomexp_status (*geomexp_index_fn)(void *user,
                                           const double *x,
                                           size_t n,
                                           size_t d,
                                           const int32_t *labels,
                                           const double *centers,
                                           size_t k,
                                           double radius,
                                           double *indices);

/**
 * Sees each row's loss in each cluster (n x k). `labels` holds each row's cheapest cluster, of equals
 * the lowest: overwrite any with another from 0 to k - 1.
 */
typedef geomexp_status (*geomexp_tie_fn)(void *user,
                                         const double *losses,
                                         size_t n,
                                         size_t k,
                                         int32_t *labels);

/**
 * Sees the data (n x d) and labels that leave some cluster without a row of positive weight. Overwrite
 * any of `centers` and `indices` (k x d), all in the caller's coordinates. New indices need norms below 1,
 * and count unless the method has no lean or fixed directions.
 */
typedef geomexp_status (*geomexp_empty_cluster_fn)(void *user,
                                                   const double *x,
                                                   size_t n,
                                                   size_t d,
                                                   const int32_t *labels,
                                                   double *centers,
                                                   size_t k,
                                                   double *indices);

/**
 * Replaces `values` by their sums over all ranks. Every rank must get the same bits.
 */
typedef geomexp_status (*geomexp_sum_fn)(void *user, double *values, size_t count);

/**
 * Fills `out` (n_x x n_y) with the kernel's values between the rows of `x` and those of `y`.
 */
typedef geomexp_status (*geomexp_kernel_fn)(void *user,
                                            const double *x,
                                            size_t n_x,
                                            const double *y,
                                            size_t n_y,
                                            size_t d,
                                            double *out);

/**
 * Success.
 */
#define GEOMEXP_OK 0

/**
 * A pointer is NULL or misaligned.
 */
#define GEOMEXP_ERROR_NULL 1

/**
 * An argument has a value that it may not have.
 */
#define GEOMEXP_ERROR_ARGUMENT 2

/**
 * A size is zero, past its limit, or at odds with another.
 */
#define GEOMEXP_ERROR_SHAPE 3

/**
 * An array holds NaN or an infinity.
 */
#define GEOMEXP_ERROR_NOT_FINITE 4

/**
 * An output buffer is too short.
 */
#define GEOMEXP_ERROR_BUFFER 5

/**
 * An option is unknown, of the wrong type, out of range, of no use here, or at odds with another.
 */
#define GEOMEXP_ERROR_OPTION 6

/**
 * There are too few distinct rows.
 */
#define GEOMEXP_ERROR_TOO_FEW_ROWS 7

/**
 * Overflow, underflow, or a matrix that is not symmetric or not positive semi-definite.
 */
#define GEOMEXP_ERROR_NUMERIC 8

/**
 * A kernel, index or sum callback failed, or gave values that it may not give.
 */
#define GEOMEXP_ERROR_CALLBACK 9

/**
 * The progress callback cancelled the call.
 */
#define GEOMEXP_ERROR_CANCELLED 10

/**
 * Memory ran out, or the fit would pass `max_memory`.
 */
#define GEOMEXP_ERROR_MEMORY 11

/**
 * A saved model is damaged, or from a newer version.
 */
#define GEOMEXP_ERROR_FORMAT 12

/**
 * The request is sound, but cannot be met with this kernel, model or spread of ranks.
 */
#define GEOMEXP_ERROR_UNSUPPORTED 13

/**
 * A bug in the library. Every handle is still usable.
 */
#define GEOMEXP_ERROR_PANIC 14

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * One of the `GEOMEXP_METHOD_` codes.
 */
geomexp_status geomexp_model_method(const geomexp_model *model, int32_t *out);

/**
 * n, the rows of the fit. Across ranks, this rank's.
 */
geomexp_status geomexp_model_n_rows(const geomexp_model *model, size_t *out);

/**
 * d, the columns of the fit.
 */
geomexp_status geomexp_model_n_columns(const geomexp_model *model, size_t *out);

/**
 * k.
 */
geomexp_status geomexp_model_n_clusters(const geomexp_model *model, size_t *out);

/**
 * The columns of the centres and indices: d, or n with an exact kernel, or the landmarks kept.
 */
geomexp_status geomexp_model_center_width(const geomexp_model *model, size_t *out);

/**
 * The n labels, from 0.
 */
geomexp_status geomexp_model_labels(const geomexp_model *model, int32_t *out, size_t len);

/**
 * The k x d centres, in the caller's coordinates. With an exact kernel, their k x n weights on the
 * mapped rows; with landmarks, their weights on the mapped landmarks.
 */
geomexp_status geomexp_model_centers(const geomexp_model *model, double *out, size_t len);

/**
 * The indices, in the form of the centres. Zero for the k-means methods.
 */
geomexp_status geomexp_model_indices(const geomexp_model *model, double *out, size_t len);

/**
 * For the k-means methods the weighted sum of squared distances; for the expectile methods the
 * weighted mean loss. With landmarks, it is measured in their features.
 */
geomexp_status geomexp_model_objective(const geomexp_model *model, double *out);

/**
 * The radius that was set or chosen. 0 for the k-means methods.
 */
geomexp_status geomexp_model_index_radius(const geomexp_model *model, double *out);

/**
 * Iterations of the run that was kept.
 */
geomexp_status geomexp_model_n_iter(const geomexp_model *model, size_t *out);

/**
 * 1 if that run met its stopping rule, 0 if it reached `max_iter` or a quick search stopped first.
 */
geomexp_status geomexp_model_converged(const geomexp_model *model, int32_t *out);

/**
 * The k counts of rows, whatever their weight.
 */
geomexp_status geomexp_model_sizes(const geomexp_model *model, size_t *out, size_t len);

/**
 * The k sums of row weights.
 */
geomexp_status geomexp_model_cluster_weights(const geomexp_model *model, double *out, size_t len);

/**
 * The k weighted sums of the row losses.
 */
geomexp_status geomexp_model_cluster_losses(const geomexp_model *model, double *out, size_t len);

/**
 * Each row's loss in its own cluster, unweighted. For the k-means methods, its squared distance.
 */
geomexp_status geomexp_model_row_losses(const geomexp_model *model, double *out, size_t len);

/**
 * The landmarks kept: fewer than asked for if they already explain the kernel. 0 if the model is no
 * approximation.
 */
geomexp_status geomexp_model_n_landmarks(const geomexp_model *model, size_t *out);

/**
 * The landmarks' row numbers, from 0.
 */
geomexp_status geomexp_model_landmark_rows(const geomexp_model *model, size_t *out, size_t len);

/**
 * The share of the Gram matrix's weighted trace that the landmarks leave out. 0 without landmarks.
 */
geomexp_status geomexp_model_approximation_error(const geomexp_model *model, double *out);

/**
 * The RBF kernel's gamma or the Matern kernel's lengthscale, as set or chosen. Otherwise 0.
 */
geomexp_status geomexp_model_bandwidth(const geomexp_model *model, double *out);

/**
 * How many radii `index_radius_rule` tried. 0 under the fixed rule.
 */
geomexp_status geomexp_model_n_radii(const geomexp_model *model, size_t *out);

/**
 * n_radii x 3 values: the radius, the objective there, and the rule's criterion.
 */
geomexp_status geomexp_model_radius_profile(const geomexp_model *model, double *out, size_t len);

/**
 * Chooses the method. The mixture, which takes the options, meets graphs of neighbours, and the fit is an
 * ordinary model of the winner. The option `k_min` makes `k` the end of a range, and a `k` of 0 is from 1 to 10.
 * `geomexp_model_choices` says why the winner won, and the result "candidates" has a row for each: its
 * code, k, mean adjusted Rand index with the others, share of neighbours in other clusters, and whether it won.
 */
geomexp_status geomexp_auto_new(size_t k,
                                geomexp_clusterer **out);

/**
 * k-means.
 */
geomexp_status geomexp_kmeans_new(size_t k, geomexp_clusterer **out);

/**
 * Geometric expectile clustering.
 */
geomexp_status geomexp_expectile_new(size_t k, geomexp_clusterer **out);

/**
 * k-means in a kernel's feature space.
 */
geomexp_status geomexp_kernel_kmeans_new(size_t k,
                                         const geomexp_kernel *kernel,
                                         geomexp_clusterer **out);

/**
 * Geometric expectile clustering in a kernel's feature space.
 */
geomexp_status geomexp_kernel_expectile_new(size_t k,
                                            const geomexp_kernel *kernel,
                                            geomexp_clusterer **out);

/**
 * Writes the `GEOMEXP_OPTION_` type of the option `name`.
 */
geomexp_status geomexp_option_type(const char *name, int32_t *out);

/**
 * Sets an option such as `n_init`, `max_iter`, `seed` or `n_threads`; docs/c-interface.md lists
 * them all. With every setter, an option that the method would ignore is an error at once;
 * combinations are checked by the fit, so the order of the calls does not matter.
 */
geomexp_status geomexp_clusterer_set_int(geomexp_clusterer *clusterer,
                                         const char *name,
                                         int64_t value);

/**
 * Sets an option such as `index_radius` or `tol`.
 */
geomexp_status geomexp_clusterer_set_double(geomexp_clusterer *clusterer,
                                            const char *name,
                                            double value);

/**
 * Sets an option such as `solver`, `index_radius_rule` or `init`.
 */
geomexp_status geomexp_clusterer_set_string(geomexp_clusterer *clusterer,
                                            const char *name,
                                            const char *value);

/**
 * Sets an option such as `init_centers` (k x d) or `geometry_weights` (1 x d), from a copy of `values`.
 */
geomexp_status geomexp_clusterer_set_matrix(geomexp_clusterer *clusterer,
                                            const char *name,
                                            const double *values,
                                            size_t rows,
                                            size_t cols);

/**
 * Starts the fit with its centres on these k rows, counted from 0.
 */
geomexp_status geomexp_clusterer_set_init_rows(geomexp_clusterer *clusterer,
                                               const size_t *rows,
                                               size_t count);

/**
 * Reports each fit's progress to `callback`, which may cancel it. NULL clears it.
 */
geomexp_status geomexp_clusterer_set_progress(geomexp_clusterer *clusterer,
                                              geomexp_progress_fn callback,
                                              void *user);

/**
 * Lets `update` set the indices after every move of the centres, for expectile clustering without a
 * kernel. `initial`, if not NULL, sets the first indices from the first centres and their nearest
 * rows; otherwise they are 0. The objective falls only if `update` does not raise it. With both
 * NULL, clears the strategy.
 */
geomexp_status geomexp_clusterer_set_index_callback(geomexp_clusterer *clusterer,
                                                    geomexp_index_fn update,
                                                    geomexp_index_fn initial,
                                                    void *user);

/**
 * Lets `callback` make every assignment of a fit, in place of the option `tie_break`, for k-means and
 * expectile clustering without a kernel. Predictions do not use it. NULL clears it.
 */
geomexp_status geomexp_clusterer_set_tie_callback(geomexp_clusterer *clusterer,
                                                  geomexp_tie_fn callback,
                                                  void *user);

/**
 * Lets `callback` move the clusters when an assignment leaves one empty, in place of the option
 * `empty_cluster`, for k-means and expectile clustering without a kernel. The rows are then assigned
 * again. The fit fails if a cluster is still empty after 2 k + 100 such rounds. NULL clears it.
 */
geomexp_status geomexp_clusterer_set_empty_cluster_callback(geomexp_clusterer *clusterer,
                                                            geomexp_empty_cluster_fn callback,
                                                            void *user);

/**
 * Makes each fit collective: all `size` ranks call it with the same options and their own rows, and
 * `sum` adds across them. A rank may have no rows, and `x` NULL. Rows are numbered across the ranks
 * in order. Every rank gets the same model with the labels and losses of its own rows, or the same
 * error. NULL for `sum` clears this. geomexp_mpi.h supplies `sum` for MPI.
 */
geomexp_status geomexp_clusterer_set_ranks(geomexp_clusterer *clusterer,
                                           int32_t rank,
                                           int32_t size,
                                           geomexp_sum_fn sum,
                                           void *user);

/**
 * Frees a clusterer. NULL is fine.
 */
void geomexp_clusterer_free(geomexp_clusterer *clusterer);

/**
 * `geomexp_fit` on a view. The model keeps its names of the columns.
 */
geomexp_status geomexp_fit_data(const geomexp_clusterer *clusterer,
                                const geomexp_data *data,
                                geomexp_model **out);

/**
 * A new model that also has these d names for its columns, in UTF-8, and keeps them when it is saved.
 * It shares all else with the old one, so it is cheap, and either may be freed first.
 */
geomexp_status geomexp_model_with_column_names(const geomexp_model *model,
                                               const char *const *names,
                                               size_t count,
                                               geomexp_model **out);

/**
 * Writes the d names, each ended by a zero byte, and the number of bytes to `size`: 0 if the model has
 * no names. With `out` NULL, only reports the size needed.
 */
geomexp_status geomexp_model_column_names(const geomexp_model *model,
                                          char *out,
                                          size_t len,
                                          size_t *size);

/**
 * For each of the names `wanted`, writes its position among `names`, the columns of some table, which may have
 * others too. Use it to put a table of centres or of weights for columns in the order of the data. A wanted name
 * that is missing, repeated or empty is an error, whose message calls the table `what`. But equal lists match in
 * their order, and so does a list whose names are all empty.
 */
geomexp_status geomexp_match_columns(const char *const *wanted,
                                     size_t n_wanted,
                                     const char *const *names,
                                     size_t count,
                                     const char *what,
                                     size_t *positions,
                                     size_t len);

/**
 * `geomexp_match_columns` for the model's d columns. A model without names takes any d, in their order.
 */
geomexp_status geomexp_model_match_columns(const geomexp_model *model,
                                           const char *const *names,
                                           size_t count,
                                           size_t *positions,
                                           size_t len);

/**
 * Writes, as `geomexp_model_column_names` does, a text for each thing that may have spoiled the fit: a column
 * that drowns the others, or a kernel that is too narrow. `language` is "c", "c++", "rust", "r", "julia" or
 * "python", and decides how the remedy is spelled and whether columns count from 0 or 1.
 */
geomexp_status geomexp_model_advice(const geomexp_model *model,
                                    const char *language,
                                    char *out,
                                    size_t len,
                                    size_t *size);

/**
 * Writes, as `geomexp_model_advice` does, what the fit chose. After `geomexp_auto_new`, a text says why
 * its method won. For a mixture, one gives the form of its scatter, and what it made of the columns.
 */
geomexp_status geomexp_model_choices(const geomexp_model *model,
                                     const char *language,
                                     char *out,
                                     size_t len,
                                     size_t *size);

/**
 * Writes, as `geomexp_model_column_names` does, a name for each row of the result "candidates".
 */
geomexp_status geomexp_model_candidate_names(const geomexp_model *model,
                                             char *out,
                                             size_t len,
                                             size_t *size);

/**
 * Writes the n x `n_times` values of n x m coefficients: curves, or a model's centres, means or
 * indices. `derivative` is 0, 1 or 2, or -1 for the one that the smoother's distances measure.
 * With several channels a row has `n_times` values of each, one channel after another.
 */
geomexp_status geomexp_smoother_evaluate(const geomexp_smoother *smoother,
                                         const double *coefficients,
                                         size_t n,
                                         size_t m,
                                         const double *times,
                                         size_t n_times,
                                         int32_t derivative,
                                         double *out,
                                         size_t len);

/**
 * Writes the result `name`, and its length to `count`. With `out` NULL, only reports the length.
 *
 * Any smoother has `n_columns` (of a row), `n_channels`, `n_filters` (0 for splines), `remove` (0 to 2),
 * `max_shift`, and `grid` (of the first channel; empty after a long table).
 *
 * Splines have `degree`, `derivative` and `range`. For one channel after another they have `n_basis`,
 * `lambda`, `noise_sd`, `effective_df` (of a curve without gaps), `channel_weights`, `knots` and `mean`
 * (coefficients). `gram` (of the derivative, with the weights) and `covariance` (within each channel)
 * are n_columns x n_columns. The mean and the covariance are those before any alignment.
 *
 * Features have each channel's `step` of time, and the `axes`, of n_columns each, that distances follow.
 */
geomexp_status geomexp_smoother_result(const geomexp_smoother *smoother,
                                       const char *name,
                                       double *out,
                                       size_t len,
                                       size_t *count);

/**
 * Writes the smoother as bytes, as `geomexp_model_save` does a model.
 */
geomexp_status geomexp_smoother_save(const geomexp_smoother *smoother,
                                     uint8_t *out,
                                     size_t len,
                                     size_t *size);

/**
 * Rebuilds a smoother from exactly the bytes that `geomexp_smoother_save` wrote.
 */
geomexp_status geomexp_smoother_load(const uint8_t *bytes, size_t len, geomexp_smoother **out);

/**
 * Frees a smoother. NULL is fine.
 */
void geomexp_smoother_free(geomexp_smoother *smoother);

/**
 * Says that the rows of each fit are this smoother's coefficients. Distances are then those between
 * the curves, and the model keeps the smoother. Ranks must all have the same. NULL clears it.
 */
geomexp_status geomexp_clusterer_set_smoother(geomexp_clusterer *clusterer,
                                              const geomexp_smoother *smoother);

/**
 * The smoother of a model of curves, for the caller to free; or NULL for any other model. Its
 * coefficients of new curves are the rows that the model predicts from.
 */
geomexp_status geomexp_model_smoother(const geomexp_model *model, geomexp_smoother **out);

/**
 * A view of n rows of d columns. The cell (i, j) is `values[i * row_stride + j * column_stride]`:
 * the strides are d and 1 for a row-major matrix, and 1 and n for a column-major one. `element` is
 * "f64", "f32", "f16", "i64", "i32", "u8", "i8", or "i32_na", in which INT32_MIN stands for NaN. The same
 * values give the same result in any. `values` may be NULL if there are no rows, or each column is set apart.
 */
geomexp_status geomexp_data_new(const void *values,
                                const char *element,
                                size_t n,
                                size_t d,
                                size_t row_stride,
                                size_t column_stride,
                                geomexp_data **out);

/**
 * A view of a sparse matrix of n rows and d columns, whose other cells are 0. With `layout` "csr" there are
 * n + 1 `offsets`, and row i has the `values` and the columns in `indices` from `offsets[i]` up to
 * `offsets[i + 1]`. With "csc", rows and columns change places. `values` and `indices` have `count` entries.
 * `element` is as for `geomexp_data_new`. `index_type`, of both offsets and indices, is "i32", "i64", "u32"
 * or "u64", and `base` is the 0 or 1 that both count from.
 *
 * Rows whose columns rise, with no stored 0, are read in place in any type. Anything else is copied once for
 * each call, with repeats added up. Nothing is made dense: a call that would need that fails with
 * `GEOMEXP_ERROR_UNSUPPORTED`.
 */
geomexp_status geomexp_data_new_sparse(const void *values,
                                       const char *element,
                                       const void *indices,
                                       const void *offsets,
                                       const char *index_type,
                                       size_t count,
                                       size_t n,
                                       size_t d,
                                       const char *layout,
                                       int32_t base,
                                       geomexp_data **out);

/**
 * Gives a view that was made with `values` NULL the n adjacent values of one column, as a data frame
 * holds them. Each column may have its own `element`.
 */
geomexp_status geomexp_data_set_column(geomexp_data *data,
                                       size_t column,
                                       const void *values,
                                       const char *element);

/**
 * Attaches an array of `len` values, one for each row, or with `values` NULL takes it off.
 *
 * "weights" are not negative; a row of weight 0 gets a label and moves nothing. Predictions have no use
 * for them. "diagonal" is k(x, x) of each new row, for predictions with a precomputed kernel.
 */
geomexp_status geomexp_data_set_array(geomexp_data *data,
                                      const char *name,
                                      const void *values,
                                      const char *element,
                                      size_t len);

/**
 * Copies the d names of the columns, in UTF-8. A fit keeps them, a model that has names picks its columns
 * by them as `geomexp_match_columns` does, and an error about a cell or a column names it.
 */
geomexp_status geomexp_data_set_column_names(geomexp_data *data,
                                             const char *const *names,
                                             size_t count);

/**
 * Frees a view, and none of the arrays. NULL is fine.
 */
void geomexp_data_free(geomexp_data *data);

/**
 * Describes a model's clusters in the columns of a view, which need not be those of the fit. `labels` has a cluster
 * for each row, or -1 for none. If it is NULL, as many rows as the fit had are taken for those, unless they plainly
 * are not, and any others are predicted. Ids, free text and columns without a value are left out.
 */
geomexp_status geomexp_describe(const geomexp_model *model,
                                const geomexp_data *data,
                                const int32_t *labels,
                                geomexp_description **out);

/**
 * Writes a row of `GEOMEXP_DESCRIPTION_COLUMNS` for each column and cluster, or for a category each column, cluster
 * and level; and the number of rows to `count`. With `table` NULL, only reports that. NaN stands for what does not apply.
 *
 * The data's columns come in the order of their importance: the share of the clusters' entropy that each explains. Contrast
 * is how far a cluster differs from the others, or 0 if chance could give as much. Weight is that of its rows with a value.
 * Levels have shares and numbers have quartiles; the ranks say where those lie among all rows, from 0 to 1.
 */
geomexp_status geomexp_description_table(const geomexp_description *description,
                                         double *table,
                                         size_t len,
                                         size_t *count);

/**
 * Writes texts as `geomexp_model_column_names` does. `name` is "column", "type" or "level", with one for each row of the
 * table, empty if there is none; or "highlights", with a line on what is special about each cluster. `language` is as for
 * `geomexp_model_advice`.
 */
geomexp_status geomexp_description_texts(const geomexp_description *description,
                                         const char *name,
                                         const char *language,
                                         char *out,
                                         size_t len,
                                         size_t *size);

/**
 * Frees a description. NULL is fine.
 */
void geomexp_description_free(geomexp_description *description);

/**
 * Writes each row's loss `|t| (|t| + <index, t>) / 2`, where `t = x - center`. `center` and `index`
 * have d entries, and the index a norm below 1. The space is that of quadrature weights (d) or a
 * Gram matrix (d x d), or Euclidean if both are NULL.
 */
geomexp_status geomexp_expectile_loss(const double *x,
                                      size_t n,
                                      size_t d,
                                      const double *center,
                                      const double *index,
                                      const double *geometry_weights,
                                      const double *geometry_gram,
                                      double *out,
                                      size_t len);

/**
 * The median of the distances between rows that differ: of all pairs up to 1024 rows, and beyond that
 * of the pairs in a fixed random draw of 1024. The space is as for `geomexp_expectile_loss`.
 */
geomexp_status geomexp_median_distance(const double *x,
                                       size_t n,
                                       size_t d,
                                       const double *geometry_weights,
                                       const double *geometry_gram,
                                       double *out);

/**
 * The trapezoid rule's d weights on a strictly rising grid, for the option `geometry_weights`.
 */
geomexp_status geomexp_quadrature_weights(const double *grid, size_t d, double *out, size_t len);

/**
 * `<x, y>`
 */
geomexp_status geomexp_kernel_linear(geomexp_kernel **out);

/**
 * `exp(-gamma * dist^2)`, for gamma > 0.
 */
geomexp_status geomexp_kernel_rbf(double gamma, geomexp_kernel **out);

/**
 * The RBF kernel with `gamma = 1 / (2 m^2)`, where m is `geomexp_median_distance` of the data
 * that it is fitted on.
 */
geomexp_status geomexp_kernel_rbf_median(geomexp_kernel **out);

/**
 * `(<x, y> + coef0)^degree`, for degree >= 1.
 */
geomexp_status geomexp_kernel_polynomial(int32_t degree, double coef0, geomexp_kernel **out);

/**
 * `(gamma <x, y> + coef0)^degree`. A gamma of 0 stands for 1 over the number of columns that the
 * kernel sees, as in scikit-learn.
 */
geomexp_status geomexp_kernel_polynomial_scaled(int32_t degree,
                                                double gamma,
                                                double coef0,
                                                geomexp_kernel **out);

/**
 * `2^(1 - nu) / Gamma(nu) * z^nu * K_nu(z)` with `z = sqrt(2 nu) * dist / lengthscale`, for any
 * nu > 0. Infinity gives `exp(-dist^2 / (2 lengthscale^2))`.
 */
geomexp_status geomexp_kernel_matern(double nu, double lengthscale, geomexp_kernel **out);

/**
 * The Matern kernel whose lengthscale is `geomexp_median_distance` of the data that it is fitted on.
 */
geomexp_status geomexp_kernel_matern_median(double nu,
                                            geomexp_kernel **out);

/**
 * Finds rings, spirals and chains with no width to tune: the k leading eigenvectors of a graph that
 * joins each row to its `n_neighbors` nearest. 0 takes the default, 20. The option `n_landmarks`
 * limits the rows in the graph. Only a fit can evaluate it, so `geomexp_kernel_matrix` refuses it.
 */
geomexp_status geomexp_kernel_neighbors(size_t n_neighbors, geomexp_kernel **out);

/**
 * A kernel whose values the caller supplies. `geomexp_fit` takes the n x n Gram matrix as `x`, and
 * `geomexp_predict_precomputed` says what new rows need.
 */
geomexp_status geomexp_kernel_precomputed(geomexp_kernel **out);

/**
 * A kernel that `callback` evaluates a block at a time. `user` must outlive the kernel and every
 * clusterer and model made from it. Under a geometry the callback sees rows that are mapped so
 * that plain distances and inner products are the geometry's; they may have fewer columns.
 */
geomexp_status geomexp_kernel_callback(geomexp_kernel_fn callback,
                                       void *user,
                                       geomexp_kernel **out);

/**
 * Writes the n_x x n_y values between the rows of `x` and of `y`. With `y` NULL and `n_y` equal to
 * `n_x`, the Gram matrix of `x`. A median rule takes its bandwidth from `x`.
 */
geomexp_status geomexp_kernel_matrix(const geomexp_kernel *kernel,
                                     const double *x,
                                     size_t n_x,
                                     const double *y,
                                     size_t n_y,
                                     size_t d,
                                     double *out,
                                     size_t len);

/**
 * `geomexp_kernel_matrix` under quadrature weights (d) or a Gram matrix (d x d). At least one of
 * the two is NULL.
 */
geomexp_status geomexp_kernel_matrix_geometry(const geomexp_kernel *kernel,
                                              const double *x,
                                              size_t n_x,
                                              const double *y,
                                              size_t n_y,
                                              size_t d,
                                              const double *geometry_weights,
                                              const double *geometry_gram,
                                              double *out,
                                              size_t len);

/**
 * Frees a kernel. NULL is fine.
 */
void geomexp_kernel_free(geomexp_kernel *kernel);

/**
 * The adjusted Rand index of two partitions of n rows: 1 if they are the same, and near 0 by chance.
 * Here and below, labels are any integers, and only which of them are equal matters.
 */
geomexp_status geomexp_adjusted_rand_index(const int32_t *a,
                                           const int32_t *b,
                                           size_t n,
                                           double *out);

/**
 * The mutual information of two partitions over the mean of their entropies, from 0 to 1. It is 1 if
 * both have one cluster.
 */
geomexp_status geomexp_normalized_mutual_information(const int32_t *a,
                                                     const int32_t *b,
                                                     size_t n,
                                                     double *out);

/**
 * The variation of information between two partitions, in nats: 0 if they are the same.
 */
geomexp_status geomexp_variation_of_information(const int32_t *a,
                                                const int32_t *b,
                                                size_t n,
                                                double *out);

/**
 * The share of rows on which two partitions differ, under the best one-to-one matching of their labels.
 */
geomexp_status geomexp_misclassification(const int32_t *a,
                                         const int32_t *b,
                                         size_t n,
                                         double *out);

/**
 * `geomexp_silhouette_weighted` on a view.
 */
geomexp_status geomexp_silhouette_data(const geomexp_model *model,
                                       const geomexp_data *data,
                                       const int32_t *labels,
                                       size_t n_threads,
                                       geomexp_progress_fn progress,
                                       void *user,
                                       double *widths,
                                       size_t len,
                                       double *mean);

/**
 * `geomexp_davies_bouldin` on a view without weights.
 */
geomexp_status geomexp_davies_bouldin_data(const geomexp_model *model,
                                           const geomexp_data *data,
                                           const int32_t *labels,
                                           double *out);

/**
 * `geomexp_model_tail_ratios` on a view without weights.
 */
geomexp_status geomexp_model_tail_ratios_data(const geomexp_model *model,
                                              const geomexp_data *data,
                                              double *out,
                                              size_t len);

/**
 * `geomexp_model_check_rows` on a view.
 */
geomexp_status geomexp_model_check_rows_data(const geomexp_model *model, const geomexp_data *data);

/**
 * The expectile mixture: each cluster has a share, a centre, a scatter matrix and a lean.
 */
geomexp_status geomexp_mixture_new(size_t k, geomexp_clusterer **out);

/**
 * Draws n random rows from a mixture into `x` (n x d), and the cluster that each came from into
 * `labels`, which may be NULL.
 */
geomexp_status geomexp_model_draw(const geomexp_model *model,
                                  size_t n,
                                  uint64_t seed,
                                  double *x,
                                  size_t x_len,
                                  int32_t *labels,
                                  size_t labels_len);

/**
 * Writes the model as bytes that any platform and any later version can load, and their number to
 * `size`. With `out` NULL, only reports the size needed. A callback kernel is not saved: see
 * `geomexp_model_load_with_kernel`.
 */
geomexp_status geomexp_model_save(const geomexp_model *model,
                                  uint8_t *out,
                                  size_t len,
                                  size_t *size);

/**
 * Rebuilds a model from exactly the bytes that `geomexp_model_save` wrote.
 */
geomexp_status geomexp_model_load(const uint8_t *bytes, size_t len, geomexp_model **out);

/**
 * Loads a model that was fitted with a callback kernel, and gives it that kernel again. Loaded
 * without it, the model reports all its results but cannot predict.
 */
geomexp_status geomexp_model_load_with_kernel(const uint8_t *bytes,
                                              size_t len,
                                              const geomexp_kernel *kernel,
                                              geomexp_model **out);

/**
 * Frees a model. NULL is fine.
 */
void geomexp_model_free(geomexp_model *model);

/**
 * `geomexp_smoother_from_grid` on a view, whose weights have no part in it.
 */
geomexp_status geomexp_smoother_from_grid_data(const geomexp_data *data,
                                               const double *grid,
                                               int32_t derivative,
                                               size_t n_basis,
                                               double lambda,
                                               const double *range,
                                               size_t n_threads,
                                               geomexp_progress_fn progress,
                                               void *user,
                                               geomexp_smoother **out);

/**
 * `geomexp_smoother_from_grid` for a long table of `count` lines in any order. Each says that a
 * `curve`, from 0 to n - 1, has a `value` at the time `t`. Times may repeat.
 */
geomexp_status geomexp_smoother_from_long(const int32_t *curve,
                                          const double *t,
                                          const double *value,
                                          size_t count,
                                          size_t n,
                                          int32_t derivative,
                                          size_t n_basis,
                                          double lambda,
                                          const double *range,
                                          size_t n_threads,
                                          geomexp_progress_fn progress,
                                          void *user,
                                          geomexp_smoother **out);

/**
 * `geomexp_smooth_grid` on a view.
 */
geomexp_status geomexp_smooth_grid_data(const geomexp_smoother *smoother,
                                        const geomexp_data *data,
                                        const double *grid,
                                        size_t n_threads,
                                        geomexp_progress_fn progress,
                                        void *user,
                                        double *out,
                                        size_t len);

/**
 * `geomexp_smooth_grid` for a long table, as in `geomexp_smoother_from_long`.
 */
geomexp_status geomexp_smooth_long(const geomexp_smoother *smoother,
                                   const int32_t *curve,
                                   const double *t,
                                   const double *value,
                                   size_t count,
                                   size_t n,
                                   size_t n_threads,
                                   geomexp_progress_fn progress,
                                   void *user,
                                   double *out,
                                   size_t len);

/**
 * `geomexp_predict` on a view.
 */
geomexp_status geomexp_predict_data(const geomexp_model *model,
                                    const geomexp_data *data,
                                    int32_t *labels,
                                    size_t len);

/**
 * `geomexp_predict_top` on a view.
 */
geomexp_status geomexp_predict_top_data(const geomexp_model *model,
                                        const geomexp_data *data,
                                        size_t m,
                                        int32_t *labels,
                                        double *losses,
                                        size_t len);

/**
 * Writes n x `width` numbers for the rows of a view. `name` is "losses", "probabilities", "log_density",
 * "typicality", "filled" or "transform", as the functions of those names give; "cells", the model's columns, coded
 * as in its fit; or "blame": how much less strange a row would be with each cell put right, as shares that add up
 * to 1, or all 0. With `out` NULL, only reports the width; otherwise `width` may be NULL.
 */
geomexp_status geomexp_predict_values(const geomexp_model *model,
                                      const geomexp_data *data,
                                      const char *name,
                                      double *out,
                                      size_t len,
                                      size_t *width);

/**
 * How well the model fits the rows of a view, by their weights; higher is better. For a mixture, the mean
 * log density. Otherwise minus the objective there, outliers included, with each loss scaled by how much
 * more room its cluster's index makes, so that scores compare across radii.
 */
geomexp_status geomexp_score(const geomexp_model *model,
                             const geomexp_data *data,
                             double *out);

/**
 * `geomexp_model_update_with_progress` on a view.
 */
geomexp_status geomexp_model_update_data(const geomexp_model *model,
                                         const geomexp_data *data,
                                         geomexp_progress_fn progress,
                                         void *user,
                                         geomexp_model **out);

/**
 * Lists the results that this model has: ask for `position` 0, 1 and so on, until `*name` is NULL.
 *
 * `*type` is a `GEOMEXP_RESULT_` code. `*axes` has a letter for each dimension: n for the rows of the
 * fit, k for the clusters, d for the columns, and m for anything else; so "" is one number. `shape`
 * gets 3 lengths, of which those beyond the axes are 1. The texts are static.
 */
geomexp_status geomexp_model_result_info(const geomexp_model *model,
                                         size_t position,
                                         const char **name,
                                         int32_t *type,
                                         const char **axes,
                                         size_t *shape);

/**
 * Writes the result `name` as doubles, row-major. docs/c-interface.md says what each one is.
 */
geomexp_status geomexp_model_result(const geomexp_model *model,
                                    const char *name,
                                    double *out,
                                    size_t len);

/**
 * Clusters the n x d matrix `x`. `weights` is NULL, or has n entries that are not negative; a row of
 * weight 0 gets a label and moves nothing. Reaching `max_iter` is a success, with `converged` 0.
 */
geomexp_status geomexp_fit(const geomexp_clusterer *clusterer,
                           const double *x,
                           size_t n,
                           size_t d,
                           const double *weights,
                           geomexp_model **out);

/**
 * Gives each of n rows the cluster where its loss is lowest; of equals, the first. Large batches use
 * all cores, or those of `geomexp_model_with_threads`, and small ones start no thread. Here and
 * below n may be 0, and then `x` NULL.
 */
geomexp_status geomexp_predict(const geomexp_model *model,
                               const double *x,
                               size_t n,
                               size_t d,
                               int32_t *labels,
                               size_t len);

/**
 * The n x k losses of n rows in every cluster. For the k-means methods, squared distances.
 */
geomexp_status geomexp_predict_losses(const geomexp_model *model,
                                      const double *x,
                                      size_t n,
                                      size_t d,
                                      double *out,
                                      size_t len);

/**
 * Each row's m cheapest clusters, cheapest first, and its losses there; m is from 1 to k. Both
 * outputs are n x m, and `len` counts one of them. `losses` may be NULL.
 */
geomexp_status geomexp_predict_top(const geomexp_model *model,
                                   const double *x,
                                   size_t n,
                                   size_t d,
                                   size_t m,
                                   int32_t *labels,
                                   double *losses,
                                   size_t len);

/**
 * `geomexp_predict` for a precomputed kernel. `cross` (n x n_train) holds the kernel's values between
 * the new rows and all the rows of the fit, in their order. `diagonal` (n) holds k(x, x) for each
 * new row. Kernel k-means and models with landmarks do not need it: there it may be NULL, and
 * `geomexp_predict` on `cross` does the same.
 */
geomexp_status geomexp_predict_precomputed(const geomexp_model *model,
                                           const double *cross,
                                           size_t n,
                                           size_t n_train,
                                           const double *diagonal,
                                           int32_t *labels,
                                           size_t len);

/**
 * `geomexp_predict_losses` for a precomputed kernel. Only models with landmarks can do without
 * `diagonal`.
 */
geomexp_status geomexp_predict_losses_precomputed(const geomexp_model *model,
                                                  const double *cross,
                                                  size_t n,
                                                  size_t n_train,
                                                  const double *diagonal,
                                                  double *out,
                                                  size_t len);

/**
 * `geomexp_predict_top` for a precomputed kernel. Only models with landmarks can do without
 * `diagonal`.
 */
geomexp_status geomexp_predict_top_precomputed(const geomexp_model *model,
                                               const double *cross,
                                               size_t n,
                                               size_t n_train,
                                               const double *diagonal,
                                               size_t m,
                                               int32_t *labels,
                                               double *losses,
                                               size_t len);

/**
 * A mixture's n x k probabilities that each row is from each cluster. Each row sums to 1.
 */
geomexp_status geomexp_predict_probabilities(const geomexp_model *model,
                                             const double *x,
                                             size_t n,
                                             size_t d,
                                             double *out,
                                             size_t len);

/**
 * The log of a mixture's density at each of n rows, in the units of `x`. It is always finite.
 */
geomexp_status geomexp_predict_log_density(const geomexp_model *model,
                                           const double *x,
                                           size_t n,
                                           size_t d,
                                           double *out,
                                           size_t len);

/**
 * For each of n rows, the share of ordinary rows that would look stranger to the model. On ordinary rows it is
 * uniform from 0 to 1, whatever their holes. `geomexp_predict_values` gives the columns to blame.
 */
geomexp_status geomexp_predict_typicality(const geomexp_model *model,
                                          const double *x,
                                          size_t n,
                                          size_t d,
                                          double *out,
                                          size_t len);

/**
 * Writes the n x d rows with each NaN replaced by that column's mean in the row's cluster; for an
 * outlier, in its cheapest one. The model must have been fitted with `missing` set to `allow`.
 */
geomexp_status geomexp_fill_missing(const geomexp_model *model,
                                    const double *x,
                                    size_t n,
                                    size_t d,
                                    double *out,
                                    size_t len);

/**
 * Writes the n x `width` rows after the model's transforms, up to any kernel: there, plain distances
 * are the model's. With `out` NULL, only reports the width.
 */
geomexp_status geomexp_model_transform(const geomexp_model *model,
                                       const double *x,
                                       size_t n,
                                       size_t d,
                                       double *out,
                                       size_t len,
                                       size_t *width);

/**
 * A new model that has also seen this batch of one or more rows; `weights` (n) may be NULL. Its
 * labels, sizes, losses and objective are the batch's. The old model stays as it is, and is still
 * to be freed. docs/serving.md says which models can be updated.
 */
geomexp_status geomexp_model_update(const geomexp_model *model,
                                    const double *x,
                                    size_t n,
                                    size_t d,
                                    const double *weights,
                                    geomexp_model **out);

/**
 * `geomexp_model_update` that reports to `progress`, which may be NULL, and can be cancelled.
 */
geomexp_status geomexp_model_update_with_progress(const geomexp_model *model,
                                                  const double *x,
                                                  size_t n,
                                                  size_t d,
                                                  const double *weights,
                                                  geomexp_progress_fn progress,
                                                  void *user,
                                                  geomexp_model **out);

/**
 * Learns a smoother from n curves on one grid of d times, in any order; NULL stands for 1 to d.
 * NaN in `x` is a hole. Distances will measure `derivative`: 0, 1 or 2. The data decide the size of
 * the basis if `n_basis` is 0, the penalty if `lambda` is negative, and the first and last time if
 * `range` (2 values) is NULL. `n_threads` 0 is all cores. `progress` may be NULL.
 *
 * An error about one curve gives it as the row of `geomexp_last_error_cell`.
 */
geomexp_status geomexp_smoother_from_grid(const double *x,
                                          size_t n,
                                          size_t d,
                                          const double *grid,
                                          int32_t derivative,
                                          size_t n_basis,
                                          double lambda,
                                          const double *range,
                                          size_t n_threads,
                                          geomexp_progress_fn progress,
                                          void *user,
                                          geomexp_smoother **out);

/**
 * Writes the n x n_basis coefficients of n curves, old or new, at any times in the smoother's
 * range. They are those of the curves themselves, whatever the derivative. With `grid` NULL, the
 * times are those that the smoother was learned on. n may be 0.
 */
geomexp_status geomexp_smooth_grid(const geomexp_smoother *smoother,
                                   const double *x,
                                   size_t n,
                                   size_t d,
                                   const double *grid,
                                   size_t n_threads,
                                   geomexp_progress_fn progress,
                                   void *user,
                                   double *out,
                                   size_t len);

/**
 * The silhouette of n rows with n `labels`, of which at least two differ. Writes each row's width to
 * `widths` and their mean to `mean`; either may be NULL. A cluster of one row has width 0.
 *
 * Distances are those of `model`'s geometry, kernel or landmarks, or Euclidean if it is NULL. A mixture
 * measures each column in its spread within the clusters, so that units do not count. With an
 * exact precomputed kernel, `x` is the Gram matrix of the fit. The time grows as n^2, the memory as n.
 * `n_threads` 0 is all cores. `progress` may be NULL. If `model` left rows out as outliers, rows labelled
 * -1 are left out here too, and have width NaN.
 */
geomexp_status geomexp_silhouette(const geomexp_model *model,
                                  const double *x,
                                  size_t n,
                                  size_t d,
                                  const int32_t *labels,
                                  size_t n_threads,
                                  geomexp_progress_fn progress,
                                  void *user,
                                  double *widths,
                                  size_t len,
                                  double *mean);

/**
 * `geomexp_silhouette` with n `weights`, or NULL. A row of whole weight counts as that many equal rows: its
 * distances within its cluster are averaged over the cluster's weight less min(its own, 1). `mean` is weighted.
 */
geomexp_status geomexp_silhouette_weighted(const geomexp_model *model,
                                           const double *x,
                                           size_t n,
                                           size_t d,
                                           const int32_t *labels,
                                           const double *weights,
                                           size_t n_threads,
                                           geomexp_progress_fn progress,
                                           void *user,
                                           double *widths,
                                           size_t len,
                                           double *mean);

/**
 * The Davies-Bouldin index, about the means of the labelled groups; lower is better. Two groups with
 * the same mean are not compared. `model`, `x` and `labels` are as for `geomexp_silhouette`.
 */
geomexp_status geomexp_davies_bouldin(const geomexp_model *model,
                                      const double *x,
                                      size_t n,
                                      size_t d,
                                      const int32_t *labels,
                                      double *out);

/**
 * Assigns the rows of `x` as `geomexp_predict` does, and writes k ratios: each cluster's largest
 * distance from its centre over the median one. That is 1 if all its rows lie on the centre, infinite
 * if only most do, and NaN if it has none. `x` is as for `geomexp_silhouette`.
 */
geomexp_status geomexp_model_tail_ratios(const geomexp_model *model,
                                         const double *x,
                                         size_t n,
                                         size_t d,
                                         double *out,
                                         size_t len);

/**
 * Succeeds if `x` could be the rows of the fit in their order: each has its label's cluster as its cheapest,
 * at the loss that the model keeps. Otherwise the message of `GEOMEXP_ERROR_ARGUMENT` names the first that
 * has not. Call it before pairing the model's labels with data. `x` is as for `geomexp_silhouette`.
 */
geomexp_status geomexp_model_check_rows(const geomexp_model *model,
                                        const double *x,
                                        size_t n,
                                        size_t d);

/**
 * Fits `n_fits` (2 to 1000) random subsamples, each a `fraction` of the rows of positive weight, and
 * writes the mean adjusted Rand index of each pair on the rows they share. Each is a `geomexp_fit` of
 * all of `x`, with weight 0 for the rows left out and a seed drawn from the clusterer's.
 */
geomexp_status geomexp_stability(const geomexp_clusterer *clusterer,
                                 const double *x,
                                 size_t n,
                                 size_t d,
                                 const double *weights,
                                 size_t n_fits,
                                 double fraction,
                                 double *out);

/**
 * `geomexp_fit` on floats, with the result that the same values give as doubles. Without a geometry,
 * a kernel or an index callback they are read in place.
 */
geomexp_status geomexp_fit_f32(const geomexp_clusterer *clusterer,
                               const float *x,
                               size_t n,
                               size_t d,
                               const double *weights,
                               geomexp_model **out);

/**
 * `geomexp_predict` on floats, which are read in place.
 */
geomexp_status geomexp_predict_f32(const geomexp_model *model,
                                   const float *x,
                                   size_t n,
                                   size_t d,
                                   int32_t *labels,
                                   size_t len);

/**
 * `geomexp_predict_losses` on floats.
 */
geomexp_status geomexp_predict_losses_f32(const geomexp_model *model,
                                          const float *x,
                                          size_t n,
                                          size_t d,
                                          double *out,
                                          size_t len);

/**
 * `geomexp_predict_top` on floats.
 */
geomexp_status geomexp_predict_top_f32(const geomexp_model *model,
                                       const float *x,
                                       size_t n,
                                       size_t d,
                                       size_t m,
                                       int32_t *labels,
                                       double *losses,
                                       size_t len);

/**
 * `geomexp_predict_precomputed` on floats.
 */
geomexp_status geomexp_predict_precomputed_f32(const geomexp_model *model,
                                               const float *cross,
                                               size_t n,
                                               size_t n_train,
                                               const double *diagonal,
                                               int32_t *labels,
                                               size_t len);

/**
 * `geomexp_predict_losses_precomputed` on floats.
 */
geomexp_status geomexp_predict_losses_precomputed_f32(const geomexp_model *model,
                                                      const float *cross,
                                                      size_t n,
                                                      size_t n_train,
                                                      const double *diagonal,
                                                      double *out,
                                                      size_t len);

/**
 * `geomexp_predict_top_precomputed` on floats.
 */
geomexp_status geomexp_predict_top_precomputed_f32(const geomexp_model *model,
                                                   const float *cross,
                                                   size_t n,
                                                   size_t n_train,
                                                   const double *diagonal,
                                                   size_t m,
                                                   int32_t *labels,
                                                   double *losses,
                                                   size_t len);

/**
 * `geomexp_predict_probabilities` on floats.
 */
geomexp_status geomexp_predict_probabilities_f32(const geomexp_model *model,
                                                 const float *x,
                                                 size_t n,
                                                 size_t d,
                                                 double *out,
                                                 size_t len);

/**
 * `geomexp_predict_log_density` on floats.
 */
geomexp_status geomexp_predict_log_density_f32(const geomexp_model *model,
                                               const float *x,
                                               size_t n,
                                               size_t d,
                                               double *out,
                                               size_t len);

/**
 * `geomexp_fill_missing` on floats.
 */
geomexp_status geomexp_fill_missing_f32(const geomexp_model *model,
                                        const float *x,
                                        size_t n,
                                        size_t d,
                                        double *out,
                                        size_t len);

/**
 * `geomexp_model_transform` on floats.
 */
geomexp_status geomexp_model_transform_f32(const geomexp_model *model,
                                           const float *x,
                                           size_t n,
                                           size_t d,
                                           double *out,
                                           size_t len,
                                           size_t *width);

/**
 * `geomexp_model_update` on floats.
 */
geomexp_status geomexp_model_update_f32(const geomexp_model *model,
                                        const float *x,
                                        size_t n,
                                        size_t d,
                                        const double *weights,
                                        geomexp_model **out);

/**
 * `geomexp_model_update_with_progress` on floats.
 */
geomexp_status geomexp_model_update_with_progress_f32(const geomexp_model *model,
                                                      const float *x,
                                                      size_t n,
                                                      size_t d,
                                                      const double *weights,
                                                      geomexp_progress_fn progress,
                                                      void *user,
                                                      geomexp_model **out);

/**
 * `geomexp_smoother_from_grid` on floats, which are read in place.
 */
geomexp_status geomexp_smoother_from_grid_f32(const float *x,
                                              size_t n,
                                              size_t d,
                                              const double *grid,
                                              int32_t derivative,
                                              size_t n_basis,
                                              double lambda,
                                              const double *range,
                                              size_t n_threads,
                                              geomexp_progress_fn progress,
                                              void *user,
                                              geomexp_smoother **out);

/**
 * `geomexp_smooth_grid` on floats, which are read in place.
 */
geomexp_status geomexp_smooth_grid_f32(const geomexp_smoother *smoother,
                                       const float *x,
                                       size_t n,
                                       size_t d,
                                       const double *grid,
                                       size_t n_threads,
                                       geomexp_progress_fn progress,
                                       void *user,
                                       double *out,
                                       size_t len);

/**
 * `geomexp_stability` on a view.
 */
geomexp_status geomexp_stability_data(const geomexp_clusterer *clusterer,
                                      const geomexp_data *data,
                                      size_t n_fits,
                                      double fraction,
                                      double *out);

/**
 * Fits each of `count` numbers of clusters in place of the clusterer's own, from its seed, and writes a row
 * of `GEOMEXP_SWEEP_COLUMNS` for each. `measures` is a sum of `GEOMEXP_MEASURE_` codes; `n_fits` and `fraction`
 * are as for `geomexp_stability`. The criterion is the one that a mixture chooses its k by. NaN stands for what
 * was not measured, and fills the row of a k that has too few distinct rows, unless all have. Where there is no
 * criterion and 1 is among `ks`, structure is `geomexp_evidence`'s verdict on the best of the other k, in every row.
 *
 * Where a fit would choose its radius, or its components of curves, every k gets the lower median of the
 * choices, so that the rows compare. The clusterer's progress callback follows the whole sweep.
 */
geomexp_status geomexp_sweep_k(const geomexp_clusterer *clusterer,
                               const geomexp_data *data,
                               const size_t *ks,
                               size_t count,
                               int32_t measures,
                               size_t n_fits,
                               double fraction,
                               double *table,
                               size_t len);

/**
 * The k that `count` rows of a sweep favour. `*rule` is static text, and the first of these that they have:
 * the lowest "criterion"; k = 1, if the "evidence" shows no structure; the highest "silhouette"; the highest
 * "stability", of equals the largest k; or the
 * "elbow", where the objective lies furthest below the line between its ends. That needs three values of k:
 * with fewer, the status is `GEOMEXP_ERROR_UNSUPPORTED`.
 */
geomexp_status geomexp_suggested_k(const double *table,
                                   size_t count,
                                   size_t *k,
                                   const char **rule);

/**
 * How sure the clusters are of a `model` that `clusterer` fitted to `data`. `n_references` tables, at least 19, are
 * drawn from one population with the data's correlations, skew, ties and holes, and clustered in the same way.
 *
 * A leak is the share of rows' near neighbours that lie in another cluster, over the share of all rows that do;
 * p_value is the chance that a reference leaks as little. has_structure is 1 if that is at most 0.05, or a default
 * mixture finds more than one distinct cluster. Stabilities come from 10 fits to halves of the rows: the mean
 * adjusted Rand index between them, and in `cluster_stability` each cluster's mean Jaccard index with the one most
 * like it. What needs two clusters is NaN for a model of one.
 */
geomexp_status geomexp_evidence(const geomexp_clusterer *clusterer,
                                const geomexp_model *model,
                                const geomexp_data *data,
                                size_t n_references,
                                double *values,
                                size_t len,
                                double *cluster_stability,
                                size_t cluster_len);

/**
 * A view with no channel yet.
 */
geomexp_status geomexp_series_new(geomexp_series **out);

/**
 * Adds a channel with a row for each subject, in which NaN is a hole. `grid` has the time of each column.
 * NULL stands for 1 to d, or for a smoother's own times. `name` may be NULL; channels that all have names
 * are later matched by them. `data` may be freed after this call, though not its arrays.
 */
geomexp_status geomexp_series_add_grid(geomexp_series *series,
                                       const char *name,
                                       const geomexp_data *data,
                                       const double *grid);

/**
 * Adds a channel that is a long table, as in `geomexp_smoother_from_long`.
 */
geomexp_status geomexp_series_add_long(geomexp_series *series,
                                       const char *name,
                                       const int32_t *curve,
                                       const double *t,
                                       const double *value,
                                       size_t count,
                                       size_t n);

/**
 * Frees a view of series, and none of the arrays. NULL is fine.
 */
void geomexp_series_free(geomexp_series *series);

/**
 * `geomexp_smoother_from_grid` for any series. Each channel gets its own basis and penalty, and a weight
 * on which its unit has no bearing. `remove` is "none" (or NULL), "level" or "level_and_scale". A positive
 * `max_shift` aligns the curves, each by a shift in time of at most that, and at most half the range.
 */
geomexp_status geomexp_smoother_from_series(const geomexp_series *series,
                                            int32_t derivative,
                                            size_t n_basis,
                                            double lambda,
                                            const double *range,
                                            const char *remove,
                                            double max_shift,
                                            size_t n_threads,
                                            geomexp_progress_fn progress,
                                            void *user,
                                            geomexp_smoother **out);

/**
 * Learns features of series that do not depend on where a pattern falls. The handle is used as any
 * smoother is, but cannot be evaluated. Each channel gets `n_filters` filters, or with 0 the usual number,
 * and each filter gives four features. `remove` is "level" (or NULL) or "level_and_scale".
 */
geomexp_status geomexp_series_features(const geomexp_series *series,
                                       size_t n_filters,
                                       const char *remove,
                                       uint64_t seed,
                                       size_t n_threads,
                                       geomexp_progress_fn progress,
                                       void *user,
                                       geomexp_smoother **out);

/**
 * Writes the n x `n_columns` coefficients or features of n subjects, old or new. Unless it is NULL, `shifts`
 * gets for each how much later it came than its aligned curve, which is 0 without alignment.
 */
geomexp_status geomexp_smoother_apply(const geomexp_smoother *smoother,
                                      const geomexp_series *series,
                                      size_t n_threads,
                                      geomexp_progress_fn progress,
                                      void *user,
                                      double *out,
                                      size_t len,
                                      double *shifts,
                                      size_t shifts_len);

/**
 * Writes a channel's name in UTF-8, with no zero byte after it, and its length to `size`. With `out` NULL,
 * only reports the length. It is empty unless there were several channels, each with a name of its own.
 */
geomexp_status geomexp_smoother_channel_name(const geomexp_smoother *smoother,
                                             size_t channel,
                                             uint8_t *out,
                                             size_t len,
                                             size_t *size);

/**
 * For a model of curves or features, writes k x `count` numbers of rows of `data`: for each cluster, those
 * nearest to the mean of its rows there, the nearest first. A cluster with fewer rows ends in -1.
 */
geomexp_status geomexp_typical_series(const geomexp_model *model,
                                      const geomexp_data *data,
                                      size_t count,
                                      int32_t *out,
                                      size_t len);

/**
 * A model that predicts the same, without the results for each row: it has 0 rows, and asking for
 * its labels or row losses fails with `GEOMEXP_ERROR_UNSUPPORTED`. An exact kernel keeps the rows
 * of its fit. Here and below the new model shares the old one's memory, and each is freed alone.
 */
geomexp_status geomexp_model_slim(const geomexp_model *model, geomexp_model **out);

/**
 * The same model, with predictions and updates on at most `n_threads` threads; 0 is all cores.
 * That is not saved.
 */
geomexp_status geomexp_model_with_threads(const geomexp_model *model,
                                          size_t n_threads,
                                          geomexp_model **out);

/**
 * The same model, whose every update first multiplies all earlier weight by `factor`, in (0, 1].
 * It is saved, and updated models inherit it.
 */
geomexp_status geomexp_model_with_forgetting(const geomexp_model *model,
                                             double factor,
                                             geomexp_model **out);

/**
 * A slim model with these k x d centres and no fit. It is of k-means if `indices` is NULL, and
 * otherwise of expectile clustering with those k x d indices, each of norm below 1. In an update
 * each centre stands for its entry of the k `weights`, or for nothing if that is NULL.
 */
geomexp_status geomexp_model_from_centers(const double *centers,
                                          const double *indices,
                                          size_t k,
                                          size_t d,
                                          const double *weights,
                                          geomexp_model **out);

/**
 * The library's version, such as "0.2.0". The text is static.
 */
const char *geomexp_version(void);

/**
 * The vector instructions in use: "avx512", "avx2", "neon" or "plain". The environment variable
 * `GEOMEXP_SIMD`, read once, may name a narrower set. The text is static.
 */
const char *geomexp_instruction_set(void);

/**
 * The message of this thread's latest failure, or "". It counts rows, columns and clusters from
 * 0, and is valid until this thread's next failure.
 */
const char *geomexp_last_error(void);

/**
 * `geomexp_last_error`, counting rows, columns and clusters from 1.
 */
const char *geomexp_last_error_from_one(void);

/**
 * If this thread's latest failure was about one value of `x`, writes its position (from 0) and
 * returns 1. Otherwise, or if a pointer is NULL, returns 0.
 */
int32_t geomexp_last_error_cell(size_t *row, size_t *column);

/**
 * Says what a column of a view holds. `type` is "continuous", "count", "binary", "ordered" or "unordered";
 * or, for seconds, "date", "datetime" (both from 1970 in UTC), "time" (of day) or "duration".
 *
 * For the three that have levels, `levels` may give `count` names in UTF-8, which are copied. A cell is then a
 * position among them, from 0, or -1 for a hole. With `levels` NULL, each distinct number is a level.
 *
 * A model matches levels by name, and one that its fit did not see is a hole. It takes a column that is not
 * declared to be coded as in the fit.
 */
geomexp_status geomexp_data_set_column_type(geomexp_data *data,
                                            size_t column,
                                            const char *type,
                                            const char *const *levels,
                                            size_t count);

/**
 * Writes, as `geomexp_model_column_names` does, the type of each of the d columns; none if all are continuous.
 */
geomexp_status geomexp_model_column_types(const geomexp_model *model,
                                          char *out,
                                          size_t len,
                                          size_t *size);

/**
 * Writes, as `geomexp_model_column_names` does, the names of the levels that the fit saw in a column; none if
 * they had no names. The results "level_columns" and "level_codes" say which cell stands for each.
 */
geomexp_status geomexp_model_levels(const geomexp_model *model,
                                    size_t column,
                                    char *out,
                                    size_t len,
                                    size_t *size);

/**
 * Writes, for each of the model's d columns, how many cells of a view have a level that the fit did not see.
 */
geomexp_status geomexp_count_unseen_levels(const geomexp_model *model,
                                           const geomexp_data *data,
                                           size_t *counts,
                                           size_t len);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GEOMEXP_H */
