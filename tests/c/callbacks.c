/* Each kind of callback stops a fit part of the way through, and the next fit works. */
#include "check.h"

enum { ROWS = 60 };

/* Counts a call. Fails the one at which `user`, an int, reaches 0. */
static geomexp_status count_down(void *user) { return --*(int *)user == 0; }

static geomexp_status progress(void *user, double fraction) {
    CHECK(fraction >= 0 && fraction <= 1);
    return count_down(user);
}

static geomexp_status lean_right(void *user, const double *x, size_t n, size_t d, const int32_t *labels,
                                 const double *centers, size_t k, double radius, double *indices) {
    for (size_t i = 0; i < n; i++) CHECK(labels[i] >= 0 && (size_t)labels[i] < k && isfinite(x[i * d]));
    for (size_t i = 0; i < k * d; i++) {
        CHECK(isfinite(centers[i]));
        indices[i] = i % d == 0 ? radius : 0;
    }
    return count_down(user);
}

static geomexp_status dot_products(void *user, const double *x, size_t n_x, const double *y, size_t n_y,
                                   size_t d, double *out) {
    CHECK(d == 2);
    for (size_t i = 0; i < n_x; i++)
        for (size_t j = 0; j < n_y; j++) out[i * n_y + j] = x[2 * i] * y[2 * j] + x[2 * i + 1] * y[2 * j + 1];
    return count_down(user);
}

/* The sum over a single rank. */
static geomexp_status sum_alone(void *user, double *values, size_t count) {
    CHECK(values != NULL || count == 0);
    return count_down(user);
}

/* Fails the first call, the second, the fourth and so on, until a fit ends before its turn. */
static double fail_at_each_stage(geomexp_clusterer *clusterer, int *countdown, geomexp_status expected) {
    double *x = wave_rows(ROWS);
    geomexp_model *model = NULL;
    int call = 1;
    for (;; call *= 2) {
        *countdown = call;
        const geomexp_status status = geomexp_fit(clusterer, x, ROWS, 2, NULL, &model);
        if (*countdown > 0) {
            OK(status);
            break;
        }
        FAILS(status, expected, "");
        CHECK(model == NULL);
    }
    CHECK(call > 1);
    const double objective = objective_of(model);
    geomexp_model_free(model);
    geomexp_clusterer_free(clusterer);
    free(x);
    return objective;
}

static geomexp_clusterer *started(geomexp_clusterer *clusterer) {
    const size_t rows[] = {0, 1, 2};
    OK(geomexp_clusterer_set_init_rows(clusterer, rows, 3));
    return clusterer;
}

int main(void) {
    const double right[] = {1, 0};
    double *x = wave_rows(ROWS);
    geomexp_clusterer *clusterer;
    geomexp_kernel *kernel;
    int countdown;

    OK(geomexp_expectile_new(3, &clusterer));
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 2));
    double expected = fitted_objective(clusterer, x, ROWS, 2);
    OK(geomexp_clusterer_set_progress(clusterer, progress, &countdown));
    CLOSE(fail_at_each_stage(clusterer, &countdown, GEOMEXP_ERROR_CANCELLED), expected);

    OK(geomexp_expectile_new(3, &clusterer));
    OK(geomexp_clusterer_set_string(started(clusterer), "solver", "published"));
    OK(geomexp_clusterer_set_matrix(clusterer, "index_directions", right, 1, 2));
    expected = fitted_objective(clusterer, x, ROWS, 2);
    geomexp_clusterer_free(clusterer);
    OK(geomexp_expectile_new(3, &clusterer));
    OK(geomexp_clusterer_set_string(started(clusterer), "solver", "published"));
    OK(geomexp_clusterer_set_index_callback(clusterer, lean_right, lean_right, &countdown));
    CLOSE(fail_at_each_stage(clusterer, &countdown, GEOMEXP_ERROR_CALLBACK), expected);

    OK(geomexp_kmeans_new(3, &clusterer));
    expected = fitted_objective(started(clusterer), x, ROWS, 2);
    OK(geomexp_clusterer_set_ranks(clusterer, 0, 1, sum_alone, &countdown));
    CLOSE(fail_at_each_stage(clusterer, &countdown, GEOMEXP_ERROR_CALLBACK), expected);

    OK(geomexp_kernel_callback(dot_products, &countdown, &kernel));
    OK(geomexp_kernel_kmeans_new(3, kernel, &clusterer));
    geomexp_kernel_free(kernel);
    CLOSE(fail_at_each_stage(started(clusterer), &countdown, GEOMEXP_ERROR_CALLBACK), expected);

    free(x);
    return 0;
}
