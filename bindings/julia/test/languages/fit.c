/* fit DATA N D FOLDER: the C side of compare.jl, which describes the files. */

#include <stdio.h>
#include <stdlib.h>

#include "geomexp.h"

enum { K = 5, SEED = 2024, PATH_SIZE = 4096 };

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s failed: %s\n", what, geomexp_last_error());
        exit(EXIT_FAILURE);
    }
}

#define CHECK(call) require((call) == GEOMEXP_OK, #call)

static FILE *create(const char *folder, const char *name, const char *extension) {
    char path[PATH_SIZE];
    require(snprintf(path, sizeof path, "%s/%s.%s", folder, name, extension) < PATH_SIZE, "path");
    FILE *file = fopen(path, "wb");
    require(file != NULL, path);
    return file;
}

static void write_results(const geomexp_model *model, size_t n, FILE *file) {
    size_t width;
    CHECK(geomexp_model_center_width(model, &width));
    size_t count = 1 + n + K * width;
    int32_t *labels = malloc(n * sizeof *labels);
    double *values = malloc(count * sizeof *values);
    require(labels && values, "malloc");
    CHECK(geomexp_model_objective(model, values));
    CHECK(geomexp_model_labels(model, labels, n));
    for (size_t i = 0; i < n; i++) values[1 + i] = labels[i] + 1;
    CHECK(geomexp_model_centers(model, values + 1 + n, K * width));
    require(fwrite(values, sizeof *values, count, file) == count && fclose(file) == 0, "write");
    free(labels);
    free(values);
}

static void write_model(const geomexp_model *model, FILE *file) {
    size_t size;
    CHECK(geomexp_model_save(model, NULL, 0, &size));
    uint8_t *bytes = malloc(size);
    require(bytes != NULL, "malloc");
    CHECK(geomexp_model_save(model, bytes, size, &size));
    require(fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "write");
    free(bytes);
}

int main(int argc, char **argv) {
    require(argc == 5, "usage");
    size_t n = strtoul(argv[2], NULL, 10), d = strtoul(argv[3], NULL, 10);
    double *x = malloc(n * d * sizeof *x);
    FILE *data = fopen(argv[1], "rb");
    require(x && data && fread(x, sizeof *x, n * d, data) == n * d && fclose(data) == 0, "read");

    const char *names[] = {"kmeans",           "expectile", "auto",      "kernel_kmeans",
                           "kernel_expectile", "mixture",   "neighbors", "prepared"};
    geomexp_clusterer *clusterers[sizeof names / sizeof *names];
    geomexp_kernel *kernel, *neighbors;
    CHECK(geomexp_kernel_neighbors(0, &neighbors));
    CHECK(geomexp_kernel_rbf_median(&kernel));
    CHECK(geomexp_kmeans_new(K, &clusterers[0]));
    CHECK(geomexp_expectile_new(K, &clusterers[1]));
    CHECK(geomexp_expectile_new(K, &clusterers[2]));
    CHECK(geomexp_clusterer_set_string(clusterers[2], "index_radius_rule", "auto"));
    CHECK(geomexp_kernel_kmeans_new(K, kernel, &clusterers[3]));
    CHECK(geomexp_kernel_expectile_new(K, kernel, &clusterers[4]));
    CHECK(geomexp_mixture_new(K, &clusterers[5]));
    CHECK(geomexp_kernel_kmeans_new(K, neighbors, &clusterers[6]));
    CHECK(geomexp_expectile_new(K, &clusterers[7]));
    CHECK(geomexp_clusterer_set_string(clusterers[7], "scale", "power"));
    CHECK(geomexp_clusterer_set_double(clusterers[7], "trim", 0.05));
    CHECK(geomexp_clusterer_set_int(clusterers[7], "n_components", 2));

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        geomexp_model *model;
        CHECK(geomexp_clusterer_set_int(clusterers[i], "seed", SEED));
        CHECK(geomexp_fit(clusterers[i], x, n, d, NULL, &model));
        write_results(model, n, create(argv[4], names[i], "results"));
        write_model(model, create(argv[4], names[i], "model"));
        geomexp_model_free(model);
        geomexp_clusterer_free(clusterers[i]);
    }
    geomexp_kernel_free(kernel);
    geomexp_kernel_free(neighbors);
    free(x);
    return EXIT_SUCCESS;
}
