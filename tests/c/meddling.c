/* Callbacks that change and free the handles of the call that runs them. The call must end as it
   would have without them, and Valgrind must see no invalid access. */
#include "check.h"

enum { ROWS = 60, K = 3, D = 2 };

static double *x;
/* The handles of the running call. NULL once freed. */
static geomexp_clusterer *clusterer;
static geomexp_kernel *kernel;
static geomexp_model *model;
static geomexp_smoother *smoother;
/* The callbacks meddle only when asked, and then count their calls. */
static int meddling, calls;

static geomexp_status must_not_run(void *user, double fraction) {
    (void)user, (void)fraction;
    abort();
}

/* Replaces all that a clusterer keeps on the heap. What its method refuses is of no matter here. */
static void overwrite_options(void) {
    const double far[K * D] = {70, 70, 80, 80, 90, 90};
    const size_t rows[K] = {9, 8, 7};
    geomexp_clusterer_set_matrix(clusterer, "init_centers", far, K, D);
    geomexp_clusterer_set_matrix(clusterer, "index_directions", far, K, D);
    OK(geomexp_clusterer_set_matrix(clusterer, "geometry_weights", far, 1, D));
    OK(geomexp_clusterer_set_init_rows(clusterer, rows, K));
    OK(geomexp_clusterer_set_int(clusterer, "max_iter", 1));
    OK(geomexp_clusterer_set_progress(clusterer, must_not_run, NULL));
    OK(geomexp_clusterer_set_ranks(clusterer, 0, 1, NULL, NULL));
    OK(geomexp_clusterer_set_smoother(clusterer, NULL));
    geomexp_clusterer_set_index_callback(clusterer, NULL, NULL, NULL);
}

static void free_handles(void) {
    geomexp_clusterer_free(clusterer);
    geomexp_kernel_free(kernel);
    geomexp_model_free(model);
    geomexp_smoother_free(smoother);
    clusterer = NULL, kernel = NULL, model = NULL, smoother = NULL;
}

static geomexp_status meddle(void) {
    if (!meddling) return GEOMEXP_OK;
    calls++;
    if (clusterer) overwrite_options();
    free_handles();
    return GEOMEXP_OK;
}

static geomexp_status progress(void *user, double fraction) {
    (void)user, (void)fraction;
    return meddle();
}

static geomexp_status lean_right(void *user, const double *rows, size_t n, size_t d, const int32_t *labels,
                                 const double *centers, size_t k, double radius, double *indices) {
    (void)user;
    meddle();
    CHECK(isfinite(rows[n * d - 1]) && labels[n - 1] < K && isfinite(centers[k * d - 1]));
    for (size_t i = 0; i < k * d; i++) indices[i] = i % d == 0 ? radius / 2 : 0;
    return GEOMEXP_OK;
}

static geomexp_status dot_products(void *user, const double *a, size_t n_a, const double *b, size_t n_b,
                                   size_t d, double *out) {
    (void)user;
    meddle();
    for (size_t i = 0; i < n_a; i++)
        for (size_t j = 0; j < n_b; j++) out[i * n_b + j] = a[d * i] * b[d * j] + a[d * i + 1] * b[d * j + 1];
    return GEOMEXP_OK;
}

static geomexp_status sum_alone(void *user, double *values, size_t count) {
    (void)user, (void)values, (void)count;
    return meddle();
}

/* ---- Ways to set the handles up ---- */

static void plain(void) {
    const double geometry[D] = {1, 2};
    OK(geomexp_expectile_new(K, &clusterer));
    OK(geomexp_clusterer_set_matrix(clusterer, "init_centers", x, K, D));
    OK(geomexp_clusterer_set_matrix(clusterer, "geometry_weights", geometry, 1, D));
}

static void with_progress(void) {
    plain();
    OK(geomexp_clusterer_set_matrix(clusterer, "index_directions", x, K, D));
    OK(geomexp_clusterer_set_progress(clusterer, progress, NULL));
}

static void with_index_rule(void) {
    plain();
    OK(geomexp_clusterer_set_index_callback(clusterer, lean_right, lean_right, NULL));
}

static void with_sum(void) {
    plain();
    OK(geomexp_clusterer_set_ranks(clusterer, 0, 1, sum_alone, NULL));
}

static void with_kernel(void) {
    const size_t rows[K] = {0, 1, 2};
    OK(geomexp_kernel_callback(dot_products, NULL, &kernel));
    OK(geomexp_kernel_kmeans_new(K, kernel, &clusterer));
    OK(geomexp_clusterer_set_init_rows(clusterer, rows, K));
}

static void with_landmarks(void) {
    with_kernel();
    OK(geomexp_clusterer_set_int(clusterer, "n_landmarks", D));
}

static void with_mixture(void) {
    OK(geomexp_mixture_new(K, &clusterer));
    OK(geomexp_clusterer_set_matrix(clusterer, "init_centers", x, K, D));
    OK(geomexp_clusterer_set_int(clusterer, "max_iter", 5));
    OK(geomexp_clusterer_set_progress(clusterer, progress, NULL));
}

/* The values of x, taken as curves. */
enum { TIMES = 10, CURVES = ROWS * D / TIMES, BASIS = 5 };

static void with_smoother(void) {
    plain();
    OK(geomexp_smoother_from_grid(x, CURVES, TIMES, NULL, 0, BASIS, 1, NULL, 1, NULL, NULL, &smoother));
}

/* ---- Calls that run callbacks. Each gives a number that depends on all of its work. ---- */

static double sum_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    return sum;
}

static double fit(void) { return fitted_objective(clusterer, x, ROWS, D); }

static double stability(void) {
    double out;
    OK(geomexp_stability(clusterer, x, ROWS, D, NULL, 2, 1, &out));
    return out;
}

static double kernel_matrix(void) {
    static double out[ROWS * ROWS];
    OK(geomexp_kernel_matrix(kernel, x, ROWS, NULL, ROWS, D, out, COUNT(out)));
    return sum_of(out, COUNT(out));
}

static int32_t fitted_labels[ROWS];

static double predict(void) {
    int32_t out[ROWS];
    OK(geomexp_predict(model, x, ROWS, D, out, ROWS));
    return memcmp(out, fitted_labels, sizeof out) == 0;
}

static double losses(void) {
    double out[ROWS * K];
    OK(geomexp_predict_losses(model, x, ROWS, D, out, COUNT(out)));
    return sum_of(out, COUNT(out));
}

static double top(void) {
    int32_t labels[ROWS * 2];
    double out[ROWS * 2];
    OK(geomexp_predict_top(model, x, ROWS, D, 2, labels, out, COUNT(out)));
    return sum_of(out, COUNT(out));
}

static double check_rows(void) { return geomexp_model_check_rows(model, x, ROWS, D); }

static double update(void) {
    geomexp_model *updated;
    double objective;
    OK(geomexp_model_update_with_progress(model, x, ROWS / 2, D, NULL, progress, NULL, &updated));
    OK(geomexp_model_objective(updated, &objective));
    geomexp_model_free(updated);
    return objective;
}

static double smooth(void) {
    double out[CURVES * BASIS];
    OK(geomexp_smooth_grid(smoother, x, CURVES, TIMES, NULL, 1, progress, NULL, out, COUNT(out)));
    return sum_of(out, COUNT(out));
}

static double silhouette(void) {
    double mean;
    OK(geomexp_silhouette(model, x, ROWS, D, fitted_labels, 1, progress, NULL, NULL, 0, &mean));
    return mean;
}

static double davies_bouldin(void) {
    double out;
    OK(geomexp_davies_bouldin(model, x, ROWS, D, fitted_labels, &out));
    return out;
}

static double tail_ratios(void) {
    double out[K];
    OK(geomexp_model_tail_ratios(model, x, ROWS, D, out, K));
    return sum_of(out, K);
}

static void check_unmoved(void (*set_up)(void), double (*call)(void)) {
    set_up();
    OK(geomexp_fit(clusterer, x, ROWS, D, NULL, &model));
    OK(geomexp_model_labels(model, fitted_labels, ROWS));
    const double undisturbed = call();
    meddling = 1, calls = 0;
    CHECK(call() == undisturbed && calls > 0);
    meddling = 0;
}

int main(void) {
    double (*const with_a_kernel[])(void) = {fit, stability,  kernel_matrix, predict,        losses,
                                             top, check_rows, silhouette,    davies_bouldin, tail_ratios};
    x = wave_rows(ROWS);
    check_unmoved(with_progress, fit);
    check_unmoved(with_progress, stability);
    check_unmoved(with_progress, silhouette);
    check_unmoved(with_index_rule, fit);
    check_unmoved(with_sum, fit);
    check_unmoved(with_mixture, fit);
    check_unmoved(with_mixture, update);
    check_unmoved(plain, update);
    check_unmoved(with_landmarks, update);
    check_unmoved(with_smoother, smooth);
    for (size_t i = 0; i < COUNT(with_a_kernel); i++) {
        check_unmoved(with_kernel, with_a_kernel[i]);
        check_unmoved(with_landmarks, with_a_kernel[i]);
    }
    free(x);
    return 0;
}
