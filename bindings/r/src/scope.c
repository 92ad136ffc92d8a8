/* The lifetime of one call, and statuses as R conditions. */
#include "glue.h"

typedef struct {
    SEXP (*routine)(scope *);
    scope *s;
} invocation;

static SEXP invoke(void *data) {
    invocation *call = data;
    return call->routine(call->s);
}

static void release(void *data) {
    scope *s = data;
    geomexp_model_free(s->model);
    geomexp_clusterer_free(s->clusterer);
    geomexp_kernel_free(s->kernel);
    geomexp_smoother_free(s->smoother);
    geomexp_series_free(s->series);
    geomexp_data_free(s->data);
    geomexp_description_free(s->description);
}

SEXP run_in_scope(SEXP (*routine)(scope *), SEXP args) {
    scope s = {.args = args};
    s.jump = PROTECT(R_MakeUnwindCont());
    s.later_jump = PROTECT(R_MakeUnwindCont());
    invocation call = {routine, &s};
    SEXP result = R_ExecWithCleanup(invoke, &call, release, &s);
    UNPROTECT(2);
    return result;
}

/* Follows every call into the library: resumes a callback's jump, or else raises the failure. */
void check(scope *s, geomexp_status status) {
    if (s->jumped) R_ContinueUnwind(s->jump);
    if (status == GEOMEXP_OK) return;

    SEXP message = PROTECT(Rf_ScalarString(Rf_mkCharCE(geomexp_last_error_from_one(), CE_UTF8)));
    SEXP code = PROTECT(Rf_ScalarInteger(status));
    SEXP call = PROTECT(Rf_lang3(Rf_install("stop_with_status"), code, message));
    SEXP package = PROTECT(Rf_mkString("geomexp"));
    Rf_eval(call, R_FindNamespace(package));
    UNPROTECT(4);
}
