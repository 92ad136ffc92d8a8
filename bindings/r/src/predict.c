/* The routines that apply a model to rows. */
#include "glue.h"

SEXP routine_predict_labels(scope *s) {
    open_model(s);
    rows x = read_x(s);
    const double *diagonal = doubles_or_null(arg(s, "diagonal"));
    SEXP labels = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)x.n));
    int32_t *out = INTEGER(labels);
    check(s, diagonal
                 ? geomexp_predict_precomputed(s->model, x.values, x.n, x.d, diagonal, out, x.n)
                 : geomexp_predict(s->model, x.values, x.n, x.d, out, x.n));
    count_from_one(labels);
    UNPROTECT(1);
    return labels;
}

SEXP routine_predict_losses(scope *s) {
    open_model(s);
    rows x = read_x(s);
    const double *diagonal = doubles_or_null(arg(s, "diagonal"));
    size_t k = 0;
    check(s, geomexp_model_n_clusters(s->model, &k));
    size_t len = x.n * k;
    double *out = REAL(PROTECT(new_numbers(len)));
    check(s, diagonal ? geomexp_predict_losses_precomputed(s->model, x.values, x.n, x.d, diagonal,
                                                           out, len)
                      : geomexp_predict_losses(s->model, x.values, x.n, x.d, out, len));
    release_x(s);
    SEXP losses = matrix_from_rows(out, x.n, k);
    UNPROTECT(1);
    return losses;
}

SEXP routine_transform(scope *s) {
    open_model(s);
    rows x = read_x(s);
    size_t width = 0;
    check(s, geomexp_model_transform(s->model, x.values, x.n, x.d, NULL, 0, &width));
    double *out = new_buffer(x.n * width);
    check(s, geomexp_model_transform(s->model, x.values, x.n, x.d, out, x.n * width, &width));
    return matrix_from_rows(out, x.n, width);
}

SEXP routine_predict_top(scope *s) {
    open_model(s);
    rows x = read_x(s);
    const double *diagonal = doubles_or_null(arg(s, "diagonal"));
    size_t m = as_size(arg(s, "m")), len = x.n * m;
    const char *names[] = {"labels", "losses", ""};
    SEXP top = PROTECT(Rf_mkNamed(VECSXP, names));
    SEXP labels = SET_VECTOR_ELT(top, 0, Rf_allocVector(INTSXP, (R_xlen_t)len));
    double *losses = REAL(SET_VECTOR_ELT(top, 1, new_numbers(len)));
    check(s, diagonal ? geomexp_predict_top_precomputed(s->model, x.values, x.n, x.d, diagonal, m,
                                                        INTEGER(labels), losses, len)
                      : geomexp_predict_top(s->model, x.values, x.n, x.d, m, INTEGER(labels),
                                            losses, len));
    count_from_one(labels);
    UNPROTECT(1);
    return top;
}

typedef geomexp_status (*row_map)(const geomexp_model *, const double *, size_t, size_t, double *,
                                  size_t);

/* The argument `width` is the number of values that `map` gives for each row. */
static SEXP map_rows(scope *s, row_map map) {
    open_model(s);
    rows x = read_x(s);
    size_t width = as_size(arg(s, "width"));
    double *out = new_buffer(x.n * width);
    check(s, map(s->model, x.values, x.n, x.d, out, x.n * width));
    release_x(s);
    return matrix_from_rows(out, x.n, width);
}

SEXP routine_predict_probabilities(scope *s) { return map_rows(s, geomexp_predict_probabilities); }

SEXP routine_predict_log_density(scope *s) { return map_rows(s, geomexp_predict_log_density); }

SEXP routine_fill_missing(scope *s) { return map_rows(s, geomexp_fill_missing); }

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
