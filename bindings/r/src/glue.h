/* Every routine takes one named list, already checked and coerced in R, and runs inside a scope
   that owns its native resources. So any R error outside a callback may simply jump. */
#ifndef GEOMEXP_R_GLUE_H
#define GEOMEXP_R_GLUE_H

#include <R.h>
#include <Rinternals.h>

#include <geomexp.h>

typedef struct {
    SEXP args;
    SEXP jump;       /* holds the jump out of a callback until the library has returned */
    SEXP later_jump; /* absorbs any after the first */
    int jumped;
    geomexp_kernel *kernel;
    geomexp_clusterer *clusterer;
    geomexp_model *model;
    geomexp_smoother *smoother;
    geomexp_data *data;
    geomexp_series *series;
    geomexp_description *description;
} scope;

typedef struct {
    const double *values; /* row-major */
    size_t n, d;
} rows;

/* scope.c */
SEXP run_in_scope(SEXP (*routine)(scope *), SEXP args);
void check(scope *s, geomexp_status status);

/* convert.c */
SEXP field(SEXP list, const char *name);
SEXP arg(const scope *s, const char *name);
const char *utf8(SEXP string);
const char *const *utf8_each(SEXP strings);
size_t as_size(SEXP number);
const double *doubles_or_null(SEXP vector);
rows view_table(scope *s, SEXP table);
rows open_data(scope *s);
double *new_buffer(size_t count);
const size_t *sizes_of(SEXP numbers, size_t less);
rows read_rows(SEXP table);
SEXP matrix_from_rows(const double *values, size_t n, size_t d);
void rows_from_matrix(SEXP matrix, size_t n, size_t d, double *out);
SEXP new_numbers(size_t count);
SEXP new_matrix(size_t n, size_t d);
void count_from_one(SEXP labels);

/* callbacks.c: `user` is the scope. */
geomexp_status on_progress(void *user, double fraction);
geomexp_status on_kernel(void *user, const double *x, size_t n_x, const double *y, size_t n_y,
                         size_t d, double *out);
geomexp_status on_index_update(void *user, const double *x, size_t n, size_t d,
                               const int32_t *labels, const double *centers, size_t k,
                               double radius, double *indices);
geomexp_status on_index_initial(void *user, const double *x, size_t n, size_t d,
                                const int32_t *labels, const double *centers, size_t k,
                                double radius, double *indices);
geomexp_status on_tie(void *user, const double *losses, size_t n, size_t k, int32_t *labels);
geomexp_status on_empty_cluster(void *user, const double *x, size_t n, size_t d,
                                const int32_t *labels, double *centers, size_t k, double *indices);
geomexp_status on_sum(void *user, double *values, size_t count);

/* handles.c: each fills its slot of the scope from the arguments, or leaves it NULL. */
void open_kernel(scope *s);
void open_clusterer(scope *s);
void open_model(scope *s);

/* curves.c */
void open_smoother(scope *s);
SEXP smoother_bytes(scope *s);

/* model.c */
void replace_model(scope *s, geomexp_model *model);
SEXP split_texts(const char *text, size_t size);
void name_columns(scope *s);
SEXP describe_model(scope *s);

/* routines.c, predict.c, explain.c and curves.c */
#define ROUTINES(X)                                                                                \
    X(library_info) X(option_type) X(match_columns) X(check_kernel) X(check_clusterer) X(fit)      \
    X(load_model) X(model_from_centers) X(slim_model) X(update_model) X(forget_model) X(advice)    \
    X(predict_labels) X(predict_values) X(predict_top) X(draw) X(check_rows) X(kernel_matrix)      \
    X(median_distance) X(expectile_loss) X(quadrature_weights) X(adjusted_rand_index)              \
    X(normalized_mutual_information) X(variation_of_information) X(misclassification)              \
    X(silhouette) X(davies_bouldin) X(tail_ratios) X(stability) X(sweep_k) X(suggested_k)          \
    X(describe) X(evidence)                                                                        \
    X(unseen_levels)                                                                               \
    X(learn_features) X(channel_names) X(typical_series)                                           \
    X(read_integer64) X(learn_smoother) X(smooth) X(smoother_result) X(evaluate_curves) X(score) X(choices)

#define DECLARE_ROUTINE(name) SEXP routine_##name(scope *s);
ROUTINES(DECLARE_ROUTINE)

#endif
