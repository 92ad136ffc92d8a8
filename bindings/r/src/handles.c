/* Builds the library's handles from their descriptions in R. */
#include "glue.h"

#include <string.h>

static int is(const char *name, const char *expected) { return strcmp(name, expected) == 0; }

static geomexp_status new_kernel(scope *s, SEXP kernel) {
    const char *name = utf8(field(kernel, "name"));
    geomexp_kernel **out = &s->kernel;
    if (is(name, "linear")) return geomexp_kernel_linear(out);
    if (is(name, "precomputed")) return geomexp_kernel_precomputed(out);
    if (is(name, "function")) return geomexp_kernel_callback(on_kernel, s, out);
    if (is(name, "neighbors")) {
        SEXP count = field(kernel, "n_neighbors");
        return geomexp_kernel_neighbors(Rf_isNull(count) ? 0 : as_size(count), out);
    }
    if (is(name, "polynomial")) {
        SEXP gamma = field(kernel, "gamma"); /* for the library, "auto" is 0 */
        double scale = Rf_isNull(gamma) ? 1 : Rf_isString(gamma) ? 0 : Rf_asReal(gamma);
        return geomexp_kernel_polynomial_scaled(Rf_asInteger(field(kernel, "degree")), scale,
                                                Rf_asReal(field(kernel, "coef0")), out);
    }
    /* The only string that a bandwidth can be is "median". */
    if (is(name, "rbf")) {
        SEXP gamma = field(kernel, "gamma");
        return Rf_isString(gamma) ? geomexp_kernel_rbf_median(out)
                                  : geomexp_kernel_rbf(Rf_asReal(gamma), out);
    }
    if (is(name, "matern")) {
        double nu = Rf_asReal(field(kernel, "nu"));
        SEXP lengthscale = field(kernel, "lengthscale");
        return Rf_isString(lengthscale) ? geomexp_kernel_matern_median(nu, out)
                                        : geomexp_kernel_matern(nu, Rf_asReal(lengthscale), out);
    }
    Rf_error("unknown kernel \"%s\"", name);
}

void open_kernel(scope *s) {
    SEXP kernel = arg(s, "kernel");
    if (!Rf_isNull(kernel)) check(s, new_kernel(s, kernel));
}

static geomexp_status new_clusterer(scope *s) {
    size_t k = as_size(arg(s, "k"));
    if (Rf_asLogical(arg(s, "auto")) == TRUE) return geomexp_auto_new(k, &s->clusterer);
    if (Rf_asLogical(arg(s, "mixture")) == TRUE) return geomexp_mixture_new(k, &s->clusterer);
    int expectile = Rf_asLogical(arg(s, "expectile"));
    if (s->kernel) {
        return expectile ? geomexp_kernel_expectile_new(k, s->kernel, &s->clusterer)
                         : geomexp_kernel_kmeans_new(k, s->kernel, &s->clusterer);
    }
    return expectile ? geomexp_expectile_new(k, &s->clusterer)
                     : geomexp_kmeans_new(k, &s->clusterer);
}

static geomexp_status set_option(geomexp_clusterer *clusterer, SEXP option) {
    const char *name = utf8(field(option, "name"));
    SEXP value = field(option, "value");
    switch (Rf_asInteger(field(option, "type"))) {
    case GEOMEXP_OPTION_INT:
        return geomexp_clusterer_set_int(clusterer, name, (int64_t)Rf_asReal(value));
    case GEOMEXP_OPTION_DOUBLE:
        return geomexp_clusterer_set_double(clusterer, name, Rf_asReal(value));
    case GEOMEXP_OPTION_STRING:
        return geomexp_clusterer_set_string(clusterer, name, utf8(value));
    default: {
        rows matrix = read_rows(value);
        return geomexp_clusterer_set_matrix(clusterer, name, matrix.values, matrix.n, matrix.d);
    }
    }
}

void open_clusterer(scope *s) {
    open_kernel(s);
    check(s, new_clusterer(s));
    geomexp_clusterer *clusterer = s->clusterer;

    SEXP options = arg(s, "options");
    for (R_xlen_t i = 0; i < Rf_xlength(options); i++) {
        check(s, set_option(clusterer, VECTOR_ELT(options, i)));
    }
    SEXP start = arg(s, "init_rows");
    if (!Rf_isNull(start)) {
        size_t count = (size_t)Rf_xlength(start);
        check(s, geomexp_clusterer_set_init_rows(clusterer, sizes_of(start, 1), count));
    }
    if (!Rf_isNull(arg(s, "index_function"))) {
        geomexp_index_fn initial = Rf_isNull(arg(s, "index_initial")) ? NULL : on_index_initial;
        check(s, geomexp_clusterer_set_index_callback(clusterer, on_index_update, initial, s));
    }
    if (!Rf_isNull(arg(s, "tie_function"))) {
        check(s, geomexp_clusterer_set_tie_callback(clusterer, on_tie, s));
    }
    if (!Rf_isNull(arg(s, "empty_cluster_function"))) {
        check(s, geomexp_clusterer_set_empty_cluster_callback(clusterer, on_empty_cluster, s));
    }
    open_smoother(s);
    if (s->smoother) check(s, geomexp_clusterer_set_smoother(clusterer, s->smoother));
    SEXP ranks = arg(s, "ranks");
    if (!Rf_isNull(ranks)) {
        check(s, geomexp_clusterer_set_ranks(clusterer, Rf_asInteger(field(ranks, "rank")),
                                             Rf_asInteger(field(ranks, "size")), on_sum, s));
    }
    /* Set even with no R function to call: it is also where Ctrl-C is noticed. */
    check(s, geomexp_clusterer_set_progress(clusterer, on_progress, s));
}

/* Loading costs more than predicting a few rows, so the last model is kept, with the very R object
   that it came from. Being preserved and immutable, that object cannot come to hold other bytes. */
static SEXP last_bytes;
static geomexp_model *last_model;

SEXP routine_forget_model(scope *s) {
    (void)s;
    if (last_bytes) R_ReleaseObject(last_bytes);
    geomexp_model_free(last_model);
    last_bytes = NULL;
    last_model = NULL;
    return R_NilValue;
}

static const geomexp_model *remembered_model(scope *s, SEXP bytes) {
    if (bytes != last_bytes || !last_model) {
        routine_forget_model(s);
        R_PreserveObject(bytes);
        MARK_NOT_MUTABLE(bytes);
        last_bytes = bytes;
        check(s, geomexp_model_load(RAW_RO(bytes), (size_t)Rf_xlength(bytes), &last_model));
    }
    return last_model;
}

/* `kernel` is given only for a function kernel, which the bytes cannot hold. The scope gets its own
   share of the model, since a callback may use another. */
void open_model(scope *s) {
    SEXP bytes = arg(s, "model"), threads = arg(s, "n_threads");
    if (Rf_isNull(bytes)) return;
    open_kernel(s);
    if (s->kernel) {
        size_t size = (size_t)Rf_xlength(bytes);
        check(s, geomexp_model_load_with_kernel(RAW_RO(bytes), size, s->kernel, &s->model));
    }
    geomexp_model *own = NULL;
    check(s, geomexp_model_with_threads(s->kernel ? s->model : remembered_model(s, bytes),
                                        Rf_isNull(threads) ? 0 : as_size(threads), &own));
    replace_model(s, own);
    name_columns(s); /* a fit in format 1 has its names outside the model */
}
