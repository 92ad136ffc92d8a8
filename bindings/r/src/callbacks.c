/* Calls from the library into R. R must never jump over a Rust frame, so each runs under a guard
   that holds the jump and returns a failure; check() resumes the jump afterwards. The R functions
   are wrappers that have already checked the shape of what they return. */
#include "glue.h"

#include <setjmp.h>
#include <string.h>

static void land(void *target, Rboolean jumping) {
    if (jumping) longjmp(*(jmp_buf *)target, 1);
}

static geomexp_status guard(scope *s, SEXP (*body)(void *), void *data) {
    jmp_buf target;
    if (setjmp(target)) {
        s->jumped = 1;
        return GEOMEXP_ERROR_CALLBACK;
    }
    /* The library still calls the sum after a failure, to tell the other ranks. */
    R_UnwindProtect(body, data, land, &target, s->jumped ? s->later_jump : s->jump);
    return GEOMEXP_OK;
}

typedef struct {
    SEXP function;
    double fraction;
} progress_call;

static SEXP call_progress(void *data) {
    progress_call *p = data;
    R_CheckUserInterrupt();
    if (!Rf_isNull(p->function)) {
        SEXP fraction = PROTECT(Rf_ScalarReal(p->fraction));
        Rf_eval(PROTECT(Rf_lang2(p->function, fraction)), R_BaseEnv);
        UNPROTECT(2);
    }
    return R_NilValue;
}

geomexp_status on_progress(void *user, double fraction) {
    progress_call call = {arg(user, "progress"), fraction};
    return guard(user, call_progress, &call);
}

typedef struct {
    SEXP function;
    rows x, y;
    double *out;
} kernel_call;

static SEXP call_kernel(void *data) {
    kernel_call *p = data;
    SEXP x = PROTECT(matrix_from_rows(p->x.values, p->x.n, p->x.d));
    SEXP y = PROTECT(matrix_from_rows(p->y.values, p->y.n, p->y.d));
    SEXP call = PROTECT(Rf_lang3(p->function, x, y));
    rows_from_matrix(PROTECT(Rf_eval(call, R_BaseEnv)), p->x.n, p->y.n, p->out);
    UNPROTECT(4);
    return R_NilValue;
}

geomexp_status on_kernel(void *user, const double *x, size_t n_x, const double *y, size_t n_y,
                         size_t d, double *out) {
    kernel_call call = {field(arg(user, "kernel"), "block"), {x, n_x, d}, {y, n_y, d}, out};
    return guard(user, call_kernel, &call);
}

typedef struct {
    SEXP function;
    rows x;
    const int32_t *labels;
    const double *centers;
    size_t k;
    double radius;
    double *indices;
} index_call;

static SEXP labels_from_one(const int32_t *labels, size_t n) {
    SEXP copy = Rf_allocVector(INTSXP, (R_xlen_t)n);
    memcpy(INTEGER(copy), labels, n * sizeof(int32_t));
    count_from_one(copy);
    return copy;
}

static SEXP call_index(void *data) {
    index_call *p = data;
    SEXP x = PROTECT(matrix_from_rows(p->x.values, p->x.n, p->x.d));
    SEXP labels = PROTECT(labels_from_one(p->labels, p->x.n));
    SEXP centers = PROTECT(matrix_from_rows(p->centers, p->k, p->x.d));
    SEXP indices = PROTECT(matrix_from_rows(p->indices, p->k, p->x.d));
    SEXP radius = PROTECT(Rf_ScalarReal(p->radius));
    SEXP call = PROTECT(Rf_lang6(p->function, x, labels, centers, indices, radius));
    rows_from_matrix(PROTECT(Rf_eval(call, R_BaseEnv)), p->k, p->x.d, p->indices);
    UNPROTECT(7);
    return R_NilValue;
}

geomexp_status on_index_update(void *user, const double *x, size_t n, size_t d,
                               const int32_t *labels, const double *centers, size_t k,
                               double radius, double *indices) {
    index_call call = {arg(user, "index_function"), {x, n, d}, labels, centers, k, radius, indices};
    return guard(user, call_index, &call);
}

geomexp_status on_index_initial(void *user, const double *x, size_t n, size_t d,
                                const int32_t *labels, const double *centers, size_t k,
                                double radius, double *indices) {
    index_call call = {arg(user, "index_initial"), {x, n, d}, labels, centers, k, radius, indices};
    return guard(user, call_index, &call);
}

typedef struct {
    SEXP function;
    rows losses;
    int32_t *labels;
} tie_call;

static SEXP call_tie(void *data) {
    tie_call *p = data;
    SEXP losses = PROTECT(matrix_from_rows(p->losses.values, p->losses.n, p->losses.d));
    SEXP labels = PROTECT(Rf_eval(PROTECT(Rf_lang2(p->function, losses)), R_BaseEnv));
    memcpy(p->labels, INTEGER_RO(labels), p->losses.n * sizeof(int32_t));
    UNPROTECT(3);
    return R_NilValue;
}

geomexp_status on_tie(void *user, const double *losses, size_t n, size_t k, int32_t *labels) {
    tie_call call = {arg(user, "tie_function"), {losses, n, k}, labels};
    return guard(user, call_tie, &call);
}

typedef struct {
    SEXP function;
    rows x;
    const int32_t *labels;
    size_t k;
    double *centers, *indices;
} empty_cluster_call;

static SEXP call_empty_cluster(void *data) {
    empty_cluster_call *p = data;
    SEXP x = PROTECT(matrix_from_rows(p->x.values, p->x.n, p->x.d));
    SEXP labels = PROTECT(labels_from_one(p->labels, p->x.n));
    SEXP centers = PROTECT(matrix_from_rows(p->centers, p->k, p->x.d));
    SEXP indices = PROTECT(matrix_from_rows(p->indices, p->k, p->x.d));
    SEXP call = PROTECT(Rf_lang5(p->function, x, labels, centers, indices));
    SEXP moved = PROTECT(Rf_eval(call, R_BaseEnv));
    rows_from_matrix(field(moved, "centers"), p->k, p->x.d, p->centers);
    rows_from_matrix(field(moved, "indices"), p->k, p->x.d, p->indices);
    UNPROTECT(6);
    return R_NilValue;
}

geomexp_status on_empty_cluster(void *user, const double *x, size_t n, size_t d,
                                const int32_t *labels, double *centers, size_t k, double *indices) {
    SEXP function = arg(user, "empty_cluster_function");
    empty_cluster_call call = {function, {x, n, d}, labels, k, centers, indices};
    return guard(user, call_empty_cluster, &call);
}

typedef struct {
    SEXP function;
    double *values;
    size_t count;
} sum_call;

static SEXP call_sum(void *data) {
    sum_call *p = data;
    SEXP values = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)p->count));
    double *own = REAL(values);
    for (size_t i = 0; i < p->count; i++) own[i] = p->values[i];
    SEXP call = PROTECT(Rf_lang2(p->function, values));
    rows_from_matrix(PROTECT(Rf_eval(call, R_BaseEnv)), p->count, 1, p->values);
    UNPROTECT(3);
    return R_NilValue;
}

geomexp_status on_sum(void *user, double *values, size_t count) {
    sum_call call = {field(arg(user, "ranks"), "sum"), values, count};
    return guard(user, call_sum, &call);
}
