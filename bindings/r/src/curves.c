/* The routines for curves. The measurements are the table `x` with its `grid`, or in the long form
   the vectors `curve`, `times` and `values` of `n` curves. */
#include "glue.h"

void open_smoother(scope *s) {
    SEXP bytes = arg(s, "smoother");
    if (Rf_isNull(bytes)) return;
    check(s, geomexp_smoother_load(RAW_RO(bytes), (size_t)Rf_xlength(bytes), &s->smoother));
}

SEXP smoother_bytes(scope *s) {
    if (!s->smoother) return R_NilValue;
    size_t needed = 0;
    check(s, geomexp_smoother_save(s->smoother, NULL, 0, &needed));
    SEXP bytes = PROTECT(Rf_allocVector(RAWSXP, (R_xlen_t)needed));
    check(s, geomexp_smoother_save(s->smoother, RAW(bytes), needed, &needed));
    UNPROTECT(1);
    return bytes;
}

typedef struct {
    size_t n;
    const int32_t *curve; /* NULL on a grid, where the scope has the data */
    const double *times, *values;
    size_t count;
} measurements;

static measurements read_measurements(scope *s) {
    SEXP curve = arg(s, "curve");
    if (Rf_isNull(curve)) {
        return (measurements){.n = open_data(s).n, .times = doubles_or_null(arg(s, "grid"))};
    }
    return (measurements){as_size(arg(s, "n")), INTEGER_RO(curve), REAL_RO(arg(s, "times")),
                          REAL_RO(arg(s, "values")), (size_t)Rf_xlength(curve)};
}

SEXP routine_learn_smoother(scope *s) {
    measurements m = read_measurements(s);
    int32_t derivative = Rf_asInteger(arg(s, "derivative"));
    size_t n_basis = as_size(arg(s, "n_basis")), n_threads = as_size(arg(s, "n_threads"));
    double lambda = Rf_asReal(arg(s, "lambda"));
    const double *range = doubles_or_null(arg(s, "range"));
    check(s, m.curve ? geomexp_smoother_from_long(m.curve, m.times, m.values, m.count, m.n,
                                                  derivative, n_basis, lambda, range, n_threads,
                                                  on_progress, s, &s->smoother)
                     : geomexp_smoother_from_grid_data(s->data, m.times, derivative, n_basis,
                                                       lambda, range, n_threads, on_progress, s,
                                                       &s->smoother));
    return smoother_bytes(s);
}

SEXP routine_smooth(scope *s) {
    open_smoother(s);
    measurements m = read_measurements(s);
    double n_basis = 0;
    size_t count = 0, n_threads = as_size(arg(s, "n_threads"));
    check(s, geomexp_smoother_result(s->smoother, "n_basis", &n_basis, 1, &count));
    size_t len = m.n * (size_t)n_basis;
    double *out = new_buffer(len);
    check(s, m.curve ? geomexp_smooth_long(s->smoother, m.curve, m.times, m.values, m.count, m.n,
                                           n_threads, on_progress, s, out, len)
                     : geomexp_smooth_grid_data(s->smoother, s->data, m.times, n_threads,
                                                on_progress, s, out, len));
    return matrix_from_rows(out, m.n, (size_t)n_basis);
}

SEXP routine_smoother_result(scope *s) {
    open_smoother(s);
    const char *name = utf8(arg(s, "name"));
    size_t count = 0;
    check(s, geomexp_smoother_result(s->smoother, name, NULL, 0, &count));
    SEXP values = PROTECT(new_numbers(count));
    double *out = REAL(values);
    if (count > 0) check(s, geomexp_smoother_result(s->smoother, name, out, count, &count));
    UNPROTECT(1);
    return values;
}

SEXP routine_evaluate_curves(scope *s) {
    open_smoother(s);
    rows x = read_rows(arg(s, "x"));
    SEXP times = arg(s, "times");
    size_t n_times = (size_t)Rf_xlength(times), len = x.n * n_times;
    double *out = new_buffer(len);
    check(s, geomexp_smoother_evaluate(s->smoother, x.values, x.n, x.d, REAL_RO(times), n_times,
                                       Rf_asInteger(arg(s, "derivative")), out, len));
    return matrix_from_rows(out, x.n, n_times);
}
