/* Copies everything that a model knows into an R list. */
#include "glue.h"

#include <string.h>

static SEXP saved_bytes(scope *s) {
    size_t needed = 0;
    check(s, geomexp_model_save(s->model, NULL, 0, &needed));
    SEXP result = PROTECT(Rf_allocVector(RAWSXP, (R_xlen_t)needed));
    check(s, geomexp_model_save(s->model, RAW(result), needed, &needed));
    UNPROTECT(1);
    return result;
}

typedef geomexp_status (*text_writer)(const geomexp_model *, char *, size_t, size_t *);

/* From `size` bytes, in which each ends with a zero; or NULL for none. */
SEXP split_texts(const char *text, size_t size) {
    if (size == 0) return R_NilValue;
    R_xlen_t count = 0;
    for (size_t i = 0; i < size; i++) count += text[i] == 0;
    SEXP texts = PROTECT(Rf_allocVector(STRSXP, count));
    for (R_xlen_t j = 0; j < count; j++, text += strlen(text) + 1) {
        SET_STRING_ELT(texts, j, Rf_mkCharCE(text, CE_UTF8));
    }
    UNPROTECT(1);
    return texts;
}

static SEXP texts_of(scope *s, text_writer write) {
    size_t size = 0;
    check(s, write(s->model, NULL, 0, &size));
    char *text = R_alloc(size + 1, 1);
    check(s, write(s->model, text, size, &size));
    return split_texts(text, size);
}

/* The names of the levels in each of `d` columns. */
static SEXP levels_of(scope *s, R_xlen_t d) {
    SEXP levels = PROTECT(Rf_allocVector(VECSXP, d));
    for (R_xlen_t j = 0; j < d; j++) {
        size_t size = 0;
        check(s, geomexp_model_levels(s->model, (size_t)j, NULL, 0, &size));
        char *text = R_alloc(size + 1, 1);
        check(s, geomexp_model_levels(s->model, (size_t)j, text, size, &size));
        SET_VECTOR_ELT(levels, j, split_texts(text, size));
    }
    UNPROTECT(1);
    return levels;
}

static geomexp_status advice(const geomexp_model *model, char *out, size_t len, size_t *size) {
    return geomexp_model_advice(model, "r", out, len, size);
}

SEXP routine_advice(scope *s) {
    open_model(s);
    return texts_of(s, advice);
}

static geomexp_status choices(const geomexp_model *model, char *out, size_t len, size_t *size) {
    return geomexp_model_choices(model, "r", out, len, size);
}

SEXP routine_choices(scope *s) {
    open_model(s);
    return texts_of(s, choices);
}

void replace_model(scope *s, geomexp_model *model) {
    geomexp_model_free(s->model);
    s->model = model;
}

void name_columns(scope *s) {
    SEXP names = arg(s, "columns");
    if (Rf_isNull(names)) return;
    geomexp_model *named = NULL;
    size_t count = (size_t)Rf_xlength(names);
    check(s, geomexp_model_with_column_names(s->model, utf8_each(names), count, &named));
    replace_model(s, named);
}

/* The values stay row-major: shape_result() arranges them. */
static SEXP result_of(scope *s, const char *name, int32_t type, const char *axes,
                      const size_t shape[3]) {
    const char *fields[] = {"values", "type", "axes", "shape", ""};
    SEXP result = PROTECT(Rf_mkNamed(VECSXP, fields));
    size_t count = shape[0] * shape[1] * shape[2];
    SEXP values = SET_VECTOR_ELT(result, 0, new_numbers(count));
    if (count > 0) check(s, geomexp_model_result(s->model, name, REAL(values), count));
    SET_VECTOR_ELT(result, 1, Rf_ScalarInteger(type));
    SET_VECTOR_ELT(result, 2, Rf_mkString(axes));
    double *lengths = REAL(SET_VECTOR_ELT(result, 3, new_numbers(strlen(axes))));
    for (size_t axis = 0; axes[axis]; axis++) lengths[axis] = (double)shape[axis];
    UNPROTECT(1);
    return result;
}

static SEXP all_results(scope *s) {
    SEXP head = PROTECT(Rf_cons(R_NilValue, R_NilValue)), last = head;
    for (size_t position = 0;; position++) {
        const char *name = NULL, *axes = NULL;
        int32_t type = 0;
        size_t shape[3];
        check(s, geomexp_model_result_info(s->model, position, &name, &type, &axes, shape));
        if (!name) break;
        last = SETCDR(last, Rf_cons(result_of(s, name, type, axes, shape), R_NilValue));
        SET_TAG(last, Rf_install(name));
    }
    SEXP results = Rf_PairToVectorList(CDR(head));
    UNPROTECT(1);
    return results;
}

SEXP describe_model(scope *s) {
    const char *fields[] = {"bytes", "columns", "results", "smoother", "types", "levels",
                            "candidates", ""};
    SEXP model = PROTECT(Rf_mkNamed(VECSXP, fields));
    SET_VECTOR_ELT(model, 0, saved_bytes(s));
    SET_VECTOR_ELT(model, 1, texts_of(s, geomexp_model_column_names));
    SET_VECTOR_ELT(model, 2, all_results(s));
    geomexp_smoother_free(s->smoother);
    s->smoother = NULL;
    check(s, geomexp_model_smoother(s->model, &s->smoother));
    SET_VECTOR_ELT(model, 3, smoother_bytes(s));
    SEXP types = SET_VECTOR_ELT(model, 4, texts_of(s, geomexp_model_column_types));
    SET_VECTOR_ELT(model, 5, levels_of(s, Rf_xlength(types)));
    SET_VECTOR_ELT(model, 6, texts_of(s, geomexp_model_candidate_names));
    UNPROTECT(1);
    return model;
}
