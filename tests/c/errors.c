/* Bad input from C: a status, a message, no output written, and every handle still usable. */
#include "check.h"

static const double PAIRS[] = {0, 0, 0, 1, 6, 0, 6, 1};

static void bad_data(void) {
    const double with_nan[] = {0, 0, 0, 1, 6, NAN, 6, 1}, negative[] = {1, 1, -1, 1}, tied[] = {4, 4, 4};
    geomexp_clusterer *clusterer;
    geomexp_model *model = NULL;
    size_t row, column;

    OK(geomexp_kmeans_new(2, &clusterer));
    FAILS(geomexp_fit(NULL, PAIRS, 4, 2, NULL, &model), GEOMEXP_ERROR_NULL, "clusterer");
    FAILS(geomexp_fit(clusterer, NULL, 4, 2, NULL, &model), GEOMEXP_ERROR_NULL, "x");
    FAILS(geomexp_fit(clusterer, PAIRS, 4, 2, NULL, NULL), GEOMEXP_ERROR_NULL, "out");
    FAILS(geomexp_fit(clusterer, PAIRS, 4, 0, NULL, &model), GEOMEXP_ERROR_SHAPE, "0");
    FAILS(geomexp_fit(clusterer, PAIRS, SIZE_MAX / 2, 4, NULL, &model), GEOMEXP_ERROR_SHAPE, "");
    FAILS(geomexp_fit(clusterer, PAIRS, 4, 2, negative, &model), GEOMEXP_ERROR_ARGUMENT, "weight");
    FAILS(geomexp_fit(clusterer, tied, 3, 1, NULL, &model), GEOMEXP_ERROR_TOO_FEW_ROWS, "distinct");
    CHECK(geomexp_last_error_cell(&row, &column) == 0);
    FAILS(geomexp_fit(clusterer, with_nan, 4, 2, NULL, &model), GEOMEXP_ERROR_NOT_FINITE, "row 2");
    CHECK(strstr(geomexp_last_error_from_one(), "row 3") != NULL);
    CHECK(geomexp_last_error_cell(&row, &column) == 1 && row == 2 && column == 1);
    CHECK(model == NULL);

    CLOSE(fitted_objective(clusterer, PAIRS, 4, 2), 1);
    CHECK(strstr(geomexp_last_error(), "row 2") != NULL);
    geomexp_clusterer_free(clusterer);
}

static void bad_options(void) {
    const double indefinite[] = {1, 2, 2, 1};
    geomexp_clusterer *clusterer;
    geomexp_model *model = NULL;

    OK(geomexp_expectile_new(2, &clusterer));
    FAILS(geomexp_clusterer_set_int(clusterer, "%s%n", 1), GEOMEXP_ERROR_OPTION, "%s%n");
    FAILS(geomexp_clusterer_set_int(clusterer, NULL, 1), GEOMEXP_ERROR_NULL, "name");
    FAILS(geomexp_clusterer_set_double(clusterer, "n_init", 2.5), GEOMEXP_ERROR_OPTION, "n_init");
    FAILS(geomexp_clusterer_set_double(clusterer, "index_radius", 1), GEOMEXP_ERROR_OPTION, "index_radius");
    FAILS(geomexp_clusterer_set_string(clusterer, "solver", "fast"), GEOMEXP_ERROR_OPTION, "fast");
    /* At r = 0 the objective is the k-means cost over twice the count of rows. */
    OK(geomexp_clusterer_set_double(clusterer, "index_radius", 0));
    CLOSE(fitted_objective(clusterer, PAIRS, 4, 2), 0.125);

    OK(geomexp_clusterer_set_matrix(clusterer, "geometry_gram", indefinite, 2, 2));
    FAILS(geomexp_fit(clusterer, PAIRS, 4, 2, NULL, &model), GEOMEXP_ERROR_NUMERIC, "semi-definite");
    geomexp_clusterer_free(clusterer);
}

static void bad_kernels(void) {
    const double x[] = {30, 31, 40};
    double *many = wave_rows(2000);
    geomexp_kernel *kernel = NULL;
    geomexp_clusterer *clusterer;
    geomexp_model *model = NULL;

    FAILS(geomexp_kernel_rbf(-1, &kernel), GEOMEXP_ERROR_ARGUMENT, "gamma");
    CHECK(kernel == NULL);
    OK(geomexp_kernel_polynomial(200, 1, &kernel));
    OK(geomexp_kernel_kmeans_new(2, kernel, &clusterer));
    FAILS(geomexp_fit(clusterer, x, 3, 1, NULL, &model), GEOMEXP_ERROR_NUMERIC, "overflow");
    OK(geomexp_clusterer_set_int(clusterer, "max_memory", 1000000));
    FAILS(geomexp_fit(clusterer, many, 2000, 2, NULL, &model), GEOMEXP_ERROR_MEMORY, "n_landmarks");
    CHECK(model == NULL);
    geomexp_clusterer_free(clusterer);
    geomexp_kernel_free(kernel);
    free(many);
}

static void bad_uses_of_a_model(void) {
    geomexp_clusterer *clusterer;
    geomexp_model *model, *loaded = NULL;
    int32_t labels[4] = {7, 7, 7, 7};
    size_t size;

    OK(geomexp_kmeans_new(2, &clusterer));
    OK(geomexp_fit(clusterer, PAIRS, 4, 2, NULL, &model));
    FAILS(geomexp_model_labels(model, labels, 3), GEOMEXP_ERROR_BUFFER, "4");
    FAILS(geomexp_predict(model, PAIRS, 2, 4, labels, 4), GEOMEXP_ERROR_SHAPE, "column");
    CHECK(labels[0] == 7 && labels[1] == 7 && labels[2] == 7);

    OK(geomexp_model_save(model, NULL, 0, &size));
    uint8_t *bytes = malloc(size);
    FAILS(geomexp_model_save(model, bytes, size - 1, &size), GEOMEXP_ERROR_BUFFER, "");
    OK(geomexp_model_save(model, bytes, size, &size));
    for (size_t i = 1; i < size; i++) {
        uint8_t *cut = memcpy(malloc(i), bytes, i);
        FAILS(geomexp_model_load(cut, i, &loaded), GEOMEXP_ERROR_FORMAT, "");
        free(cut);
        bytes[i] ^= 1;
        FAILS(geomexp_model_load(bytes, size, &loaded), GEOMEXP_ERROR_FORMAT, "");
        bytes[i] ^= 1;
    }
    CHECK(loaded == NULL);
    free(bytes);
    geomexp_model_free(model);
    geomexp_clusterer_free(clusterer);
}

int main(void) {
    bad_data();
    bad_options();
    bad_kernels();
    bad_uses_of_a_model();
    geomexp_kernel_free(NULL);
    geomexp_clusterer_free(NULL);
    geomexp_model_free(NULL);
    return 0;
}
