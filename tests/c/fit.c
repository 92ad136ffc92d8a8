/* Each method from C, on inputs small enough to solve by hand. */
#include "check.h"

static void weighted_kmeans(void) {
    const double x[] = {0, 1, 10, 11, 500}, weights[] = {3, 1, 1, 1, 0}, fresh[] = {2, 9};
    const size_t start[] = {0, 2};
    const int32_t expected[] = {0, 0, 1, 1, 1};
    geomexp_clusterer *clusterer;
    geomexp_model *model;
    int32_t labels[5], converged;
    size_t sizes[2];
    double centers[2], cluster_losses[2], losses[4];

    OK(geomexp_kmeans_new(2, &clusterer));
    OK(geomexp_clusterer_set_init_rows(clusterer, start, 2));
    OK(geomexp_fit(clusterer, x, 5, 1, weights, &model));
    geomexp_clusterer_free(clusterer);

    OK(geomexp_model_labels(model, labels, 5));
    CHECK(memcmp(labels, expected, sizeof labels) == 0);
    OK(geomexp_model_centers(model, centers, 2));
    CLOSE(centers[0], 0.25);
    CLOSE(centers[1], 10.5);
    CLOSE(objective_of(model), 1.25);
    OK(geomexp_model_converged(model, &converged));
    CHECK(converged == 1);
    OK(geomexp_model_sizes(model, sizes, 2));
    CHECK(sizes[0] == 2 && sizes[1] == 3);
    OK(geomexp_model_cluster_losses(model, cluster_losses, 2));
    CLOSE(cluster_losses[0], 0.75);
    CLOSE(cluster_losses[1], 0.5);
    OK(geomexp_predict(model, fresh, 2, 1, labels, 2));
    CHECK(labels[0] == 0 && labels[1] == 1);
    OK(geomexp_predict_losses(model, fresh, 2, 1, losses, 4));
    CLOSE(losses[1], 8.5 * 8.5);
    geomexp_model_free(model);
}

/* In one dimension the centre is the classical expectile, here at level 0.75. */
static void classical_expectile(const char *solver) {
    const double x[] = {0, 3, 6}, direction[] = {1};
    geomexp_clusterer *clusterer;
    geomexp_model *model;
    double center, index;

    OK(geomexp_expectile_new(1, &clusterer));
    OK(geomexp_clusterer_set_string(clusterer, "solver", solver));
    OK(geomexp_clusterer_set_double(clusterer, "index_radius", 0.5));
    OK(geomexp_clusterer_set_matrix(clusterer, "index_directions", direction, 1, 1));
    if (strcmp(solver, "published") == 0) OK(geomexp_clusterer_set_int(clusterer, "center_steps", 500));
    OK(geomexp_fit(clusterer, x, 3, 1, NULL, &model));
    OK(geomexp_model_centers(model, &center, 1));
    OK(geomexp_model_indices(model, &index, 1));
    CHECK(fabs(center - 4.2) < 1e-3);
    CLOSE(index, 0.5);
    geomexp_model_free(model);
    geomexp_clusterer_free(clusterer);
}

static const double PAIRS[] = {0, 0, 0, 1, 6, 0, 6, 1};

static void geometries_and_floats(void) {
    const double weights[] = {1, 4}, gram[] = {2, 1, 1, 9};
    const float floats[] = {0, 0, 0, 1, 6, 0, 6, 1};
    geomexp_clusterer *clusterer;
    geomexp_model *model;

    OK(geomexp_kmeans_new(2, &clusterer));
    OK(geomexp_fit_f32(clusterer, floats, 4, 2, NULL, &model));
    CLOSE(objective_of(model), 1);
    geomexp_model_free(model);
    OK(geomexp_clusterer_set_matrix(clusterer, "geometry_weights", weights, 1, 2));
    CLOSE(fitted_objective(clusterer, PAIRS, 4, 2), 4);
    geomexp_clusterer_free(clusterer);

    OK(geomexp_kmeans_new(2, &clusterer));
    OK(geomexp_clusterer_set_matrix(clusterer, "geometry_gram", gram, 2, 2));
    CLOSE(fitted_objective(clusterer, PAIRS, 4, 2), 9);
    geomexp_clusterer_free(clusterer);
}

/* Both clusters have mean 0 in the input space, so only the kernel tells them apart. */
static void kernel_fit_saved_and_loaded(int expectile, int64_t n_landmarks) {
    const double x[] = {-3, 3, -1, 1}, fresh[] = {2.9, 1.1};
    geomexp_kernel *kernel;
    geomexp_clusterer *clusterer;
    geomexp_model *model;
    int32_t labels[4], predicted[2];
    size_t size;

    OK(geomexp_kernel_polynomial(2, 0, &kernel));
    OK((expectile ? geomexp_kernel_expectile_new : geomexp_kernel_kmeans_new)(2, kernel, &clusterer));
    geomexp_kernel_free(kernel);
    OK(geomexp_clusterer_set_int(clusterer, "n_landmarks", n_landmarks));
    OK(geomexp_fit(clusterer, x, 4, 1, NULL, &model));
    geomexp_clusterer_free(clusterer);

    OK(geomexp_model_save(model, NULL, 0, &size));
    uint8_t *bytes = malloc(size);
    OK(geomexp_model_save(model, bytes, size, &size));
    geomexp_model_free(model);
    OK(geomexp_model_load(bytes, size, &model));
    free(bytes);

    OK(geomexp_model_labels(model, labels, 4));
    CHECK(labels[0] == labels[1] && labels[2] == labels[3] && labels[0] != labels[2]);
    OK(geomexp_predict(model, fresh, 2, 1, predicted, 2));
    CHECK(predicted[0] == labels[1] && predicted[1] == labels[3]);
    geomexp_model_free(model);
}

/* Buffers of the exact size on the heap, so that Valgrind sees a vector loop overrun either end. */
static void every_width(void) {
    for (size_t d = 1; d <= 19; d++) {
        const size_t n = 37 + d;
        double *x = malloc(n * d * sizeof *x);
        int32_t *labels = malloc(n * sizeof *labels), *predicted = malloc(n * sizeof *predicted);
        geomexp_clusterer *clusterer;
        geomexp_model *model;
        for (size_t i = 0; i < n * d; i++) x[i] = sin((double)(i * i));

        OK((d % 2 ? geomexp_expectile_new : geomexp_kmeans_new)(1 + d % 7, &clusterer));
        OK(geomexp_clusterer_set_int(clusterer, "n_init", 1));
        OK(geomexp_fit(clusterer, x, n, d, NULL, &model));
        OK(geomexp_model_labels(model, labels, n));
        OK(geomexp_predict(model, x, n, d, predicted, n));
        CHECK(memcmp(labels, predicted, n * sizeof *labels) == 0);
        geomexp_model_free(model);
        geomexp_clusterer_free(clusterer);
        free(predicted);
        free(labels);
        free(x);
    }
}

int main(void) {
    weighted_kmeans();
    classical_expectile("converged");
    classical_expectile("published");
    geometries_and_floats();
    for (int expectile = 0; expectile <= 1; expectile++) {
        kernel_fit_saved_and_loaded(expectile, 0);
        kernel_fit_saved_and_loaded(expectile, 3);
    }
    every_width();
    return 0;
}
