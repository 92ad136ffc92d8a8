/* Copies everything that a model knows into an R list. */
#include "glue.h"

typedef geomexp_status (*size_query)(const geomexp_model *, size_t *);
typedef geomexp_status (*code_query)(const geomexp_model *, int32_t *);
typedef geomexp_status (*number_query)(const geomexp_model *, double *);
typedef geomexp_status (*sizes_query)(const geomexp_model *, size_t *, size_t);
typedef geomexp_status (*numbers_query)(const geomexp_model *, double *, size_t);

static size_t size(scope *s, size_query query) {
    size_t value = 0;
    check(s, query(s->model, &value));
    return value;
}

static SEXP code(scope *s, code_query query) {
    int32_t value = 0;
    check(s, query(s->model, &value));
    return Rf_ScalarInteger(value);
}

static SEXP number(scope *s, number_query query) {
    double value = 0;
    check(s, query(s->model, &value));
    return Rf_ScalarReal(value);
}

/* As doubles: counts across ranks can pass R's integers. */
static SEXP sizes(scope *s, sizes_query query, size_t count) {
    size_t *values = (size_t *)R_alloc(count, sizeof(size_t));
    if (count > 0) check(s, query(s->model, values, count));
    SEXP result = Rf_allocVector(REALSXP, (R_xlen_t)count);
    for (size_t i = 0; i < count; i++) REAL(result)[i] = (double)values[i];
    return result;
}

static SEXP numbers(scope *s, numbers_query query, size_t count) {
    SEXP result = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)count));
    if (count > 0) check(s, query(s->model, REAL(result), count));
    UNPROTECT(1);
    return result;
}

static SEXP matrix(scope *s, numbers_query query, size_t n, size_t d) {
    SEXP result = matrix_from_rows(REAL(PROTECT(numbers(s, query, n * d))), n, d);
    UNPROTECT(1);
    return result;
}

static SEXP labels(scope *s, size_t n) {
    SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)n));
    if (n > 0) check(s, geomexp_model_labels(s->model, INTEGER(result), n));
    count_from_one(result);
    UNPROTECT(1);
    return result;
}

static SEXP saved_bytes(scope *s) {
    size_t needed = 0;
    check(s, geomexp_model_save(s->model, NULL, 0, &needed));
    SEXP result = PROTECT(Rf_allocVector(RAWSXP, (R_xlen_t)needed));
    check(s, geomexp_model_save(s->model, RAW(result), needed, &needed));
    UNPROTECT(1);
    return result;
}

static void append(SEXP *last, const char *name, SEXP value) {
    *last = SETCDR(*last, Rf_cons(value, R_NilValue));
    SET_TAG(*last, Rf_install(name));
}

SEXP describe_model(scope *s) {
    size_t n = size(s, geomexp_model_n_rows), k = size(s, geomexp_model_n_clusters);
    size_t width = size(s, geomexp_model_center_width);
    size_t n_landmarks = size(s, geomexp_model_n_landmarks);
    size_t n_radii = size(s, geomexp_model_n_radii);

    SEXP head = PROTECT(Rf_cons(R_NilValue, R_NilValue)), last = head;
    append(&last, "model", saved_bytes(s));
    append(&last, "method", code(s, geomexp_model_method));
    append(&last, "n_columns", Rf_ScalarReal((double)size(s, geomexp_model_n_columns)));
    append(&last, "cluster", labels(s, n));
    append(&last, "centers", matrix(s, geomexp_model_centers, k, width));
    append(&last, "indices", matrix(s, geomexp_model_indices, k, width));
    append(&last, "size", sizes(s, geomexp_model_sizes, k));
    append(&last, "iter", Rf_ScalarReal((double)size(s, geomexp_model_n_iter)));
    append(&last, "objective", number(s, geomexp_model_objective));
    append(&last, "converged", code(s, geomexp_model_converged));
    append(&last, "index_radius", number(s, geomexp_model_index_radius));
    append(&last, "radius_profile", matrix(s, geomexp_model_radius_profile, n_radii, 3));
    append(&last, "cluster_weights", numbers(s, geomexp_model_cluster_weights, k));
    append(&last, "cluster_losses", numbers(s, geomexp_model_cluster_losses, k));
    append(&last, "row_losses", numbers(s, geomexp_model_row_losses, n));
    append(&last, "bandwidth", number(s, geomexp_model_bandwidth));
    append(&last, "landmark_rows", sizes(s, geomexp_model_landmark_rows, n_landmarks));
    append(&last, "approximation_error", number(s, geomexp_model_approximation_error));
    SEXP result = Rf_PairToVectorList(CDR(head));
    UNPROTECT(1);
    return result;
}
