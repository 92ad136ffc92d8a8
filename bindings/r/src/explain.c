/* The routines that say what sets clusters apart, and how sure they are. */
#include "glue.h"

static SEXP description_texts(scope *s, const char *name) {
    size_t size = 0;
    check(s, geomexp_description_texts(s->description, name, "r", NULL, 0, &size));
    char *text = R_alloc(size + 1, 1);
    check(s, geomexp_description_texts(s->description, name, "r", text, size, &size));
    return split_texts(text, size);
}

SEXP routine_describe(scope *s) {
    open_model(s);
    size_t d = open_data(s).d, count = 0;
    SEXP names = field(arg(s, "x"), "columns"), labels = arg(s, "labels");
    if (!Rf_isNull(names)) check(s, geomexp_data_set_column_names(s->data, utf8_each(names), d));
    check(s, geomexp_describe(s->model, s->data, Rf_isNull(labels) ? NULL : INTEGER_RO(labels),
                              &s->description));
    check(s, geomexp_description_table(s->description, NULL, 0, &count));
    size_t len = count * GEOMEXP_DESCRIPTION_COLUMNS;
    double *table = new_buffer(len);
    check(s, geomexp_description_table(s->description, table, len, &count));

    const char *parts[] = {"table", "type", "level", "highlights", ""};
    SEXP result = PROTECT(Rf_mkNamed(VECSXP, parts));
    SET_VECTOR_ELT(result, 0, matrix_from_rows(table, count, GEOMEXP_DESCRIPTION_COLUMNS));
    for (int i = 1; *parts[i]; i++) SET_VECTOR_ELT(result, i, description_texts(s, parts[i]));
    UNPROTECT(1);
    return result;
}

/* The summary's values, and then the stability of each of the `n_clusters`. */
SEXP routine_evidence(scope *s) {
    open_clusterer(s);
    open_data(s);
    const uint8_t *bytes = RAW_RO(arg(s, "model"));
    size_t size = (size_t)Rf_xlength(arg(s, "model")), k = as_size(arg(s, "n_clusters"));
    check(s, Rf_asLogical(arg(s, "calls_back"))
                 ? geomexp_model_load_with_kernel(bytes, size, s->kernel, &s->model)
                 : geomexp_model_load(bytes, size, &s->model));
    SEXP result = PROTECT(new_numbers(GEOMEXP_EVIDENCE_VALUES + k));
    double *values = REAL(result);
    check(s, geomexp_evidence(s->clusterer, s->model, s->data, as_size(arg(s, "n_references")),
                              values, GEOMEXP_EVIDENCE_VALUES, values + GEOMEXP_EVIDENCE_VALUES, k));
    UNPROTECT(1);
    return result;
}
