/* The routines that apply a model to rows. */
#include "glue.h"

SEXP routine_predict_labels(scope *s) {
    open_model(s);
    size_t n = open_data(s).n;
    SEXP labels = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)n));
    check(s, geomexp_predict_data(s->model, s->data, INTEGER(labels), n));
    count_from_one(labels);
    UNPROTECT(1);
    return labels;
}

SEXP routine_predict_values(scope *s) {
    open_model(s);
    size_t n = open_data(s).n, width = 0;
    const char *name = utf8(arg(s, "name"));
    check(s, geomexp_predict_values(s->model, s->data, name, NULL, 0, &width));
    double *out = new_buffer(n * width);
    check(s, geomexp_predict_values(s->model, s->data, name, out, n * width, NULL));
    return matrix_from_rows(out, n, width);
}

SEXP routine_predict_top(scope *s) {
    open_model(s);
    size_t m = as_size(arg(s, "m")), len = open_data(s).n * m;
    const char *names[] = {"labels", "losses", ""};
    SEXP top = PROTECT(Rf_mkNamed(VECSXP, names));
    SEXP labels = SET_VECTOR_ELT(top, 0, Rf_allocVector(INTSXP, (R_xlen_t)len));
    double *losses = REAL(SET_VECTOR_ELT(top, 1, new_numbers(len)));
    check(s, geomexp_predict_top_data(s->model, s->data, m, INTEGER(labels), losses, len));
    count_from_one(labels);
    UNPROTECT(1);
    return top;
}

SEXP routine_score(scope *s) {
    open_model(s);
    open_data(s);
    double value = 0;
    check(s, geomexp_score(s->model, s->data, &value));
    return Rf_ScalarReal(value);
}

SEXP routine_unseen_levels(scope *s) {
    open_model(s);
    size_t d = open_data(s).d, *counts = (size_t *)R_alloc(d + 1, sizeof(size_t));
    check(s, geomexp_count_unseen_levels(s->model, s->data, counts, d));
    SEXP result = new_numbers(d);
    for (size_t j = 0; j < d; j++) REAL(result)[j] = (double)counts[j];
    return result;
}

SEXP routine_draw(scope *s) {
    open_model(s);
    size_t n = as_size(arg(s, "n")), d = 0;
    check(s, geomexp_model_n_columns(s->model, &d));
    const char *names[] = {"rows", "labels", ""};
    SEXP draws = PROTECT(Rf_mkNamed(VECSXP, names));
    SEXP labels = SET_VECTOR_ELT(draws, 1, Rf_allocVector(INTSXP, (R_xlen_t)n));
    double *out = new_buffer(n * d);
    uint64_t seed = (uint64_t)(int64_t)Rf_asReal(arg(s, "seed"));
    check(s, geomexp_model_draw(s->model, n, seed, out, n * d, INTEGER(labels), n));
    count_from_one(labels);
    SET_VECTOR_ELT(draws, 0, matrix_from_rows(out, n, d));
    UNPROTECT(1);
    return draws;
}
