/* Between R's column-major values and the library's row-major ones. */
#include "glue.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Transposing this many rows at a time keeps the lines being written in the cache. */
#define BLOCK_ROWS 128

SEXP field(SEXP list, const char *name) {
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
        if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
    }
    return R_NilValue;
}

SEXP arg(const scope *s, const char *name) { return field(s->args, name); }

const char *utf8(SEXP string) { return Rf_translateCharUTF8(STRING_ELT(string, 0)); }

const char *const *utf8_each(SEXP strings) {
    R_xlen_t count = Rf_xlength(strings);
    const char **texts = (const char **)R_alloc((size_t)count + 1, sizeof(char *));
    for (R_xlen_t j = 0; j < count; j++) texts[j] = Rf_translateCharUTF8(STRING_ELT(strings, j));
    return texts;
}

size_t as_size(SEXP number) { return (size_t)Rf_asReal(number); }

const double *doubles_or_null(SEXP vector) { return Rf_isNull(vector) ? NULL : REAL_RO(vector); }

/* R frees it when the call ends. It is never NULL, even if empty. */
double *new_buffer(size_t count) { return (double *)R_alloc(count + 1, sizeof(double)); }

const size_t *sizes_of(SEXP numbers, size_t less) {
    size_t count = (size_t)Rf_xlength(numbers), *sizes = (size_t *)R_alloc(count + 1, sizeof(size_t));
    for (size_t i = 0; i < count; i++) sizes[i] = (size_t)REAL_RO(numbers)[i] - less;
    return sizes;
}

/* All but one are NULL. */
typedef struct {
    const double *doubles;
    const int *integers;
    const Rbyte *bytes;
} column;

static const void *start_of(column c) {
    return c.doubles ? (const void *)c.doubles : c.bytes ? (const void *)c.bytes : c.integers;
}

static const char *element_of(column c) { return c.doubles ? "f64" : c.bytes ? "u8" : "i32_na"; }

/* Column j, from 0, of a matrix or of a list of columns. */
static column column_at(SEXP values, size_t j, size_t n) {
    int is_list = TYPEOF(values) == VECSXP;
    SEXP source = is_list ? VECTOR_ELT(values, (R_xlen_t)j) : values;
    size_t offset = is_list ? 0 : j * n;
    if (Rf_isReal(source)) return (column){REAL_RO(source) + offset, NULL, NULL};
    if (TYPEOF(source) == RAWSXP) return (column){NULL, NULL, RAW_RO(source) + offset};
    return (column){NULL, (Rf_isLogical(source) ? LOGICAL_RO : INTEGER_RO)(source) + offset, NULL};
}

/* `chosen` counts from 1, and NULL takes all the columns. */
static void copy_rows(SEXP values, const int *chosen, size_t n, size_t d, double *out) {
    for (size_t first = 0; first < n; first += BLOCK_ROWS) {
        size_t last = n - first < BLOCK_ROWS ? n : first + BLOCK_ROWS;
        for (size_t j = 0; j < d; j++) {
            column c = column_at(values, chosen ? (size_t)chosen[j] - 1 : j, n);
            for (size_t i = first; i < last; i++) {
                out[i * d + j] = c.doubles                    ? c.doubles[i]
                                 : c.bytes                     ? c.bytes[i]
                                 : c.integers[i] == NA_INTEGER ? NA_REAL
                                                               : c.integers[i];
            }
        }
    }
}

/* A table is what as_table() returns. */
static rows shape_of(SEXP table) {
    return (rows){NULL, as_size(field(table, "n")), (size_t)Rf_xlength(field(table, "chosen"))};
}

rows read_rows(SEXP table) {
    if (Rf_isNull(table)) return (rows){NULL, 0, 0};
    rows x = shape_of(table);
    double *out = new_buffer(x.n * x.d);
    copy_rows(field(table, "values"), INTEGER_RO(field(table, "chosen")), x.n, x.d, out);
    return (rows){out, x.n, x.d};
}

void rows_from_matrix(SEXP matrix, size_t n, size_t d, double *out) {
    copy_rows(matrix, NULL, n, d, out);
}

static void set_array(scope *s, const char *name) {
    SEXP values = arg(s, name);
    size_t count = (size_t)Rf_xlength(values);
    if (count > 0) check(s, geomexp_data_set_array(s->data, name, REAL_RO(values), "f64", count));
}

static void declare_types(scope *s, SEXP types) {
    for (R_xlen_t j = 0; j < Rf_xlength(types); j++) {
        SEXP own = VECTOR_ELT(types, j);
        if (Rf_isNull(own)) continue;
        SEXP levels = field(own, "levels");
        const char *const *names = Rf_isNull(levels) ? NULL : utf8_each(levels);
        check(s, geomexp_data_set_column_type(s->data, (size_t)j, utf8(field(own, "type")), names,
                                              (size_t)Rf_xlength(levels)));
    }
}

static void open_sparse(scope *s, SEXP arrays, rows x) {
    SEXP values = field(arrays, "values");
    check(s, geomexp_data_new_sparse(REAL_RO(values), "f64", INTEGER_RO(field(arrays, "indices")),
                                     INTEGER_RO(field(arrays, "offsets")), "i32", (size_t)Rf_xlength(values),
                                     x.n, x.d, utf8(field(arrays, "layout")), 0, &s->data));
}

static void open_dense(scope *s, SEXP values, const int *chosen, rows x) {
    int is_whole = TYPEOF(values) != VECSXP && x.n > 0;
    for (size_t j = 0; j < x.d; j++) is_whole &= (size_t)chosen[j] == j + 1;
    column all = is_whole ? column_at(values, 0, x.n) : (column){NULL, NULL, NULL};
    check(s, geomexp_data_new(start_of(all), element_of(all), x.n, x.d, 1, x.n, &s->data));
    for (size_t j = 0; j < x.d && x.n > 0 && !is_whole; j++) {
        column c = column_at(values, (size_t)chosen[j] - 1, x.n);
        check(s, geomexp_data_set_column(s->data, j, start_of(c), element_of(c)));
    }
}

/* Makes the scope's data a view of a table's values, and returns its shape. */
rows view_table(scope *s, SEXP table) {
    geomexp_data_free(s->data);
    s->data = NULL;
    rows x = shape_of(table);
    SEXP arrays = field(table, "sparse");
    if (Rf_isNull(arrays)) open_dense(s, field(table, "values"), INTEGER_RO(field(table, "chosen")), x);
    else open_sparse(s, arrays, x);
    return x;
}

/* Views the table `x`, with any `weights`, `diagonal` and `columns`, and returns its shape. */
rows open_data(scope *s) {
    SEXP table = arg(s, "x"), names = arg(s, "columns");
    /* So that the library can name a column of the wrong type. */
    if (Rf_isNull(names) && !Rf_isNull(field(table, "types"))) names = field(table, "columns");
    rows x = view_table(s, table);
    if (!Rf_isNull(names)) check(s, geomexp_data_set_column_names(s->data, utf8_each(names), x.d));
    declare_types(s, field(table, "types"));
    set_array(s, "weights");
    set_array(s, "diagonal");
    return x;
}

SEXP new_numbers(size_t count) { return Rf_allocVector(REALSXP, (R_xlen_t)count); }

SEXP new_matrix(size_t n, size_t d) {
    if (n > INT_MAX || d > INT_MAX) Rf_error("the result has too many rows for an R matrix");
    return Rf_allocMatrix(REALSXP, (int)n, (int)d);
}

SEXP matrix_from_rows(const double *values, size_t n, size_t d) {
    SEXP matrix = new_matrix(n, d);
    double *out = REAL(matrix);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < d; j++) out[j * n + i] = values[i * d + j];
    }
    return matrix;
}

void count_from_one(SEXP labels) {
    int *values = INTEGER(labels);
    for (R_xlen_t i = 0, n = Rf_xlength(labels); i < n; i++) values[i]++;
}

/* bit64 keeps each integer in the bits of a double, and the lowest stands for NA. As text, the
   digits past 2^53 survive. */
SEXP routine_read_integer64(scope *s) {
    SEXP stored = arg(s, "values");
    int as_text = Rf_asLogical(arg(s, "text"));
    SEXP result = PROTECT(Rf_allocVector(as_text ? STRSXP : REALSXP, Rf_xlength(stored)));
    for (R_xlen_t i = 0, n = Rf_xlength(stored); i < n; i++) {
        int64_t value;
        memcpy(&value, REAL_RO(stored) + i, sizeof value);
        if (as_text) {
            char digits[sizeof "-9223372036854775808"];
            snprintf(digits, sizeof digits, "%" PRId64, value);
            SET_STRING_ELT(result, i, value == INT64_MIN ? NA_STRING : Rf_mkChar(digits));
        } else {
            REAL(result)[i] = value == INT64_MIN ? NA_REAL : (double)value;
        }
    }
    UNPROTECT(1);
    return result;
}
