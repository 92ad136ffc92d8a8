/* The routines for curves and features. Each of the `channels` is a table `x` with its `grid`, or in
   the long form the vectors `curve`, `times` and `values` of `n` curves. */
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

/* Returns the number of subjects. */
static size_t open_series(scope *s) {
    SEXP channels = arg(s, "channels"), names = Rf_getAttrib(channels, R_NamesSymbol);
    check(s, geomexp_series_new(&s->series));
    for (R_xlen_t j = 0; j < Rf_xlength(channels); j++) {
        SEXP own = VECTOR_ELT(channels, j), curve = field(own, "curve");
        const char *name = Rf_isNull(names) ? NULL : Rf_translateCharUTF8(STRING_ELT(names, j));
        if (Rf_isNull(curve)) {
            view_table(s, field(own, "x"));
            const double *grid = doubles_or_null(field(own, "grid"));
            check(s, geomexp_series_add_grid(s->series, name, s->data, grid));
        } else {
            const double *times = REAL_RO(field(own, "times"));
            check(s, geomexp_series_add_long(s->series, name, INTEGER_RO(curve), times,
                                             REAL_RO(field(own, "values")),
                                             (size_t)Rf_xlength(curve), as_size(field(own, "n"))));
        }
    }
    return as_size(field(VECTOR_ELT(channels, 0), "n"));
}

static size_t smoother_count(scope *s, const char *name) {
    double value = 0;
    size_t count = 0;
    check(s, geomexp_smoother_result(s->smoother, name, &value, 1, &count));
    return (size_t)value;
}

SEXP routine_learn_smoother(scope *s) {
    open_series(s);
    check(s, geomexp_smoother_from_series(
                 s->series, Rf_asInteger(arg(s, "derivative")), as_size(arg(s, "n_basis")),
                 Rf_asReal(arg(s, "lambda")), doubles_or_null(arg(s, "range")),
                 utf8(arg(s, "remove")), Rf_asReal(arg(s, "max_shift")),
                 as_size(arg(s, "n_threads")), on_progress, s, &s->smoother));
    return smoother_bytes(s);
}

SEXP routine_learn_features(scope *s) {
    open_series(s);
    uint64_t seed = (uint64_t)(int64_t)Rf_asReal(arg(s, "seed"));
    check(s, geomexp_series_features(s->series, as_size(arg(s, "n_filters")), utf8(arg(s, "remove")),
                                     seed, as_size(arg(s, "n_threads")), on_progress, s,
                                     &s->smoother));
    return smoother_bytes(s);
}

SEXP routine_smooth(scope *s) {
    open_smoother(s);
    size_t n = open_series(s), d = smoother_count(s, "n_columns");
    const char *names[] = {"coefficients", "shifts", ""};
    SEXP smoothed = PROTECT(Rf_mkNamed(VECSXP, names));
    double *shifts = REAL(SET_VECTOR_ELT(smoothed, 1, new_numbers(n))), *out = new_buffer(n * d);
    check(s, geomexp_smoother_apply(s->smoother, s->series, as_size(arg(s, "n_threads")),
                                    on_progress, s, out, n * d, shifts, n));
    SET_VECTOR_ELT(smoothed, 0, matrix_from_rows(out, n, d));
    UNPROTECT(1);
    return smoothed;
}

SEXP routine_channel_names(scope *s) {
    open_smoother(s);
    size_t count = smoother_count(s, "n_channels"), size = 0;
    SEXP names = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)count));
    for (size_t j = 0; j < count; j++) {
        check(s, geomexp_smoother_channel_name(s->smoother, j, NULL, 0, &size));
        char *name = R_alloc(size + 1, 1);
        check(s, geomexp_smoother_channel_name(s->smoother, j, (uint8_t *)name, size, &size));
        SET_STRING_ELT(names, (R_xlen_t)j, Rf_mkCharLenCE(name, (int)size, CE_UTF8));
    }
    UNPROTECT(1);
    return names;
}

SEXP routine_typical_series(scope *s) {
    open_model(s);
    open_data(s);
    size_t k = 0, count = as_size(arg(s, "count"));
    check(s, geomexp_model_n_clusters(s->model, &k));
    SEXP found = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)(k * count)));
    check(s, geomexp_typical_series(s->model, s->data, count, INTEGER(found), k * count));
    count_from_one(found);
    UNPROTECT(1);
    return found;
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
    size_t n_times = (size_t)Rf_xlength(times), d = n_times * smoother_count(s, "n_channels");
    size_t len = x.n * d;
    double *out = new_buffer(len);
    check(s, geomexp_smoother_evaluate(s->smoother, x.values, x.n, x.d, REAL_RO(times), n_times,
                                       Rf_asInteger(arg(s, "derivative")), out, len));
    return matrix_from_rows(out, x.n, d);
}
