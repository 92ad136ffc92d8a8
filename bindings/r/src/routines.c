/* The routines that make a model, or measure data and partitions. */
#include "glue.h"

static const double *geometry(scope *s, const char *name) { return read_rows(arg(s, name)).values; }

SEXP routine_library_info(scope *s) {
    (void)s;
    const char *names[] = {"version", "instruction_set", ""};
    SEXP info = PROTECT(Rf_mkNamed(VECSXP, names));
    SET_VECTOR_ELT(info, 0, Rf_mkString(geomexp_version()));
    SET_VECTOR_ELT(info, 1, Rf_mkString(geomexp_instruction_set()));
    UNPROTECT(1);
    return info;
}

SEXP routine_option_type(scope *s) {
    int32_t type = 0;
    check(s, geomexp_option_type(utf8(arg(s, "name")), &type));
    return Rf_ScalarInteger(type);
}

SEXP routine_match_columns(scope *s) {
    SEXP wanted = arg(s, "wanted"), names = arg(s, "names");
    size_t d = (size_t)Rf_xlength(wanted), *found = (size_t *)R_alloc(d + 1, sizeof(size_t));
    check(s, geomexp_match_columns(utf8_each(wanted), d, utf8_each(names),
                                   (size_t)Rf_xlength(names), utf8(arg(s, "what")), found, d));
    SEXP positions = Rf_allocVector(INTSXP, (R_xlen_t)d);
    for (size_t j = 0; j < d; j++) INTEGER(positions)[j] = (int)found[j] + 1;
    return positions;
}

SEXP routine_check_kernel(scope *s) {
    open_kernel(s);
    return R_NilValue;
}

SEXP routine_check_clusterer(scope *s) {
    open_clusterer(s);
    return R_NilValue;
}

SEXP routine_fit(scope *s) {
    open_clusterer(s);
    open_data(s);
    check(s, geomexp_fit_data(s->clusterer, s->data, &s->model));
    return describe_model(s);
}

SEXP routine_load_model(scope *s) {
    open_model(s);
    return describe_model(s);
}

SEXP routine_model_from_centers(scope *s) {
    rows centers = read_rows(arg(s, "x")), indices = read_rows(arg(s, "indices"));
    check(s, geomexp_model_from_centers(centers.values, indices.values, centers.n, centers.d,
                                        doubles_or_null(arg(s, "weights")), &s->model));
    name_columns(s);
    return describe_model(s);
}

SEXP routine_slim_model(scope *s) {
    open_model(s);
    geomexp_model *slim = NULL;
    check(s, geomexp_model_slim(s->model, &slim));
    replace_model(s, slim);
    return describe_model(s);
}

SEXP routine_update_model(scope *s) {
    open_model(s);
    geomexp_model *next = NULL;
    if (!Rf_isNull(arg(s, "forgetting"))) {
        check(s, geomexp_model_with_forgetting(s->model, Rf_asReal(arg(s, "forgetting")), &next));
        replace_model(s, next);
    }
    open_data(s);
    geomexp_status status = geomexp_model_update_data(s->model, s->data, on_progress, s, &next);
    /* The scope must own the new model before check() can resume a jump. */
    if (status == GEOMEXP_OK) replace_model(s, next);
    check(s, status);
    return describe_model(s);
}

SEXP routine_check_rows(scope *s) {
    open_model(s);
    open_data(s);
    check(s, geomexp_model_check_rows_data(s->model, s->data));
    return R_NilValue;
}

SEXP routine_kernel_matrix(scope *s) {
    open_kernel(s);
    rows x = read_rows(arg(s, "x")), y = read_rows(arg(s, "y"));
    size_t n_y = y.values ? y.n : x.n;
    const double *weights = geometry(s, "geometry_weights"), *gram = geometry(s, "geometry_gram");
    SEXP values = PROTECT(new_matrix(n_y, x.n));
    check(s, geomexp_kernel_matrix_geometry(s->kernel, x.values, x.n, y.values, n_y, x.d, weights,
                                            gram, REAL(values), x.n * n_y));
    /* A Gram matrix is its own transpose. */
    SEXP result = y.values ? matrix_from_rows(REAL(values), x.n, n_y) : values;
    UNPROTECT(1);
    return result;
}

SEXP routine_median_distance(scope *s) {
    rows x = read_rows(arg(s, "x"));
    double median = 0;
    check(s, geomexp_median_distance(x.values, x.n, x.d, geometry(s, "geometry_weights"),
                                     geometry(s, "geometry_gram"), &median));
    return Rf_ScalarReal(median);
}

SEXP routine_expectile_loss(scope *s) {
    rows x = read_rows(arg(s, "x"));
    rows center = read_rows(arg(s, "center")), index = read_rows(arg(s, "index"));
    SEXP losses = PROTECT(new_numbers(x.n));
    check(s, geomexp_expectile_loss(x.values, x.n, x.d, center.values, index.values,
                                    geometry(s, "geometry_weights"), geometry(s, "geometry_gram"),
                                    REAL(losses), x.n));
    UNPROTECT(1);
    return losses;
}

SEXP routine_quadrature_weights(scope *s) {
    SEXP grid = arg(s, "grid");
    size_t d = (size_t)Rf_xlength(grid);
    SEXP weights = PROTECT(new_numbers(d));
    check(s, geomexp_quadrature_weights(REAL_RO(grid), d, REAL(weights), d));
    UNPROTECT(1);
    return weights;
}

typedef geomexp_status (*comparison)(const int32_t *, const int32_t *, size_t, double *);

static SEXP compare(scope *s, comparison measure) {
    SEXP a = arg(s, "a"), b = arg(s, "b");
    double value = 0;
    check(s, measure(INTEGER_RO(a), INTEGER_RO(b), (size_t)Rf_xlength(a), &value));
    return Rf_ScalarReal(value);
}

SEXP routine_adjusted_rand_index(scope *s) { return compare(s, geomexp_adjusted_rand_index); }

SEXP routine_normalized_mutual_information(scope *s) {
    return compare(s, geomexp_normalized_mutual_information);
}

SEXP routine_variation_of_information(scope *s) {
    return compare(s, geomexp_variation_of_information);
}

SEXP routine_misclassification(scope *s) { return compare(s, geomexp_misclassification); }

SEXP routine_silhouette(scope *s) {
    open_model(s);
    size_t n = open_data(s).n;
    SEXP widths = PROTECT(new_numbers(n));
    check(s, geomexp_silhouette_data(s->model, s->data, INTEGER_RO(arg(s, "labels")),
                                     as_size(arg(s, "n_threads")), on_progress, s, REAL(widths), n,
                                     NULL));
    UNPROTECT(1);
    return widths;
}

SEXP routine_davies_bouldin(scope *s) {
    open_model(s);
    open_data(s);
    double value = 0;
    check(s, geomexp_davies_bouldin_data(s->model, s->data, INTEGER_RO(arg(s, "labels")), &value));
    return Rf_ScalarReal(value);
}

SEXP routine_tail_ratios(scope *s) {
    open_model(s);
    open_data(s);
    size_t k = as_size(arg(s, "k"));
    SEXP ratios = PROTECT(new_numbers(k));
    check(s, geomexp_model_tail_ratios_data(s->model, s->data, REAL(ratios), k));
    UNPROTECT(1);
    return ratios;
}

SEXP routine_stability(scope *s) {
    open_clusterer(s);
    open_data(s);
    double value = 0;
    check(s, geomexp_stability_data(s->clusterer, s->data, as_size(arg(s, "n_fits")),
                                    Rf_asReal(arg(s, "fraction")), &value));
    return Rf_ScalarReal(value);
}

SEXP routine_sweep_k(scope *s) {
    open_clusterer(s);
    open_data(s);
    size_t count = (size_t)Rf_xlength(arg(s, "ks")), len = count * GEOMEXP_SWEEP_COLUMNS;
    int32_t measures = Rf_asLogical(arg(s, "silhouette")) * GEOMEXP_MEASURE_SILHOUETTE |
                       Rf_asLogical(arg(s, "stability")) * GEOMEXP_MEASURE_STABILITY;
    double *table = new_buffer(len);
    check(s, geomexp_sweep_k(s->clusterer, s->data, sizes_of(arg(s, "ks"), 0), count, measures,
                             as_size(arg(s, "n_fits")), Rf_asReal(arg(s, "fraction")), table, len));
    return matrix_from_rows(table, count, GEOMEXP_SWEEP_COLUMNS);
}

SEXP routine_suggested_k(scope *s) {
    rows table = read_rows(arg(s, "table"));
    size_t k = 0;
    const char *rule = NULL;
    check(s, geomexp_suggested_k(table.values, table.n, &k, &rule));
    SEXP suggestion = PROTECT(Rf_ScalarInteger((int)k)), name = PROTECT(Rf_mkString(rule));
    Rf_setAttrib(suggestion, Rf_install("rule"), name);
    UNPROTECT(2);
    return suggestion;
}
