/* Registers the routines with R. */
#include "glue.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#define DEFINE_ENTRY(name)                                                                         \
    static SEXP entry_##name(SEXP args) { return run_in_scope(routine_##name, args); }
ROUTINES(DEFINE_ENTRY)

/* The cast through void (*)(void) is the one that -Wcast-function-type allows. */
#define TABLE_ROW(name) {#name, (DL_FUNC)(void (*)(void))entry_##name, 1},
static const R_CallMethodDef entries[] = {ROUTINES(TABLE_ROW){NULL, NULL, 0}};

attribute_visible void R_init_geomexp(DllInfo *dll) {
    R_registerRoutines(dll, NULL, entries, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
    R_forceSymbols(dll, TRUE);
}
