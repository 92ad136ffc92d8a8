/* Assertions and data for the C, C++ and MPI tests. A failed check ends the program. */
#ifndef CHECK_H
#define CHECK_H

#include <geomexp.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define CHECK(...) check_true((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define OK(call) check_status((call), GEOMEXP_OK, "", __FILE__, __LINE__)
/* The call must fail with this status, and with these words in its message. */
#define FAILS(call, status, words) check_status((call), status, words, __FILE__, __LINE__)
/* Equal to 1e-9, relative to the expected value where that is above 1. */
#define CLOSE(actual, expected) check_close(actual, expected, __FILE__, __LINE__)

static inline void check_true(int holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, text);
    exit(EXIT_FAILURE);
}

static inline void check_status(geomexp_status actual, geomexp_status expected, const char *words,
                                const char *file, int line) {
    if (actual == expected && (actual == GEOMEXP_OK || strstr(geomexp_last_error(), words))) return;
    fprintf(stderr, "%s:%d: expected status %d \"%s\", got %d \"%s\"\n", file, line, expected, words,
            actual, actual == GEOMEXP_OK ? "" : geomexp_last_error());
    exit(EXIT_FAILURE);
}

static inline void check_close(double actual, double expected, const char *file, int line) {
    if (fabs(actual - expected) <= 1e-9 * fmax(1, fabs(expected))) return;
    fprintf(stderr, "%s:%d: expected %.17g, got %.17g\n", file, line, expected, actual);
    exit(EXIT_FAILURE);
}

/* Rows (sin i, cos 3i). The caller frees them. */
static inline double *wave_rows(size_t n) {
    double *x = (double *)malloc(2 * n * sizeof *x);
    CHECK(x != NULL);
    for (size_t i = 0; i < n; i++) {
        x[2 * i] = sin((double)(i + 1));
        x[2 * i + 1] = cos(3 * (double)(i + 1));
    }
    return x;
}

static inline double objective_of(const geomexp_model *model) {
    double objective = 0;
    OK(geomexp_model_objective(model, &objective));
    return objective;
}

/* The objective of a fit that must succeed. */
static inline double fitted_objective(const geomexp_clusterer *clusterer, const double *x, size_t n,
                                      size_t d) {
    geomexp_model *model = NULL;
    OK(geomexp_fit(clusterer, x, n, d, NULL, &model));
    const double objective = objective_of(model);
    geomexp_model_free(model);
    return objective;
}

#endif
