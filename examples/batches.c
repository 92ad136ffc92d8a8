/* Clusters a file of any size, batch by batch, in the memory of one batch.
 * Usage: batches FILE COLUMNS CLUSTERS, where FILE holds rows of floats in random order. */
#include <geomexp.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 50000 };

static void require(int holds, const char *message) {
    if (!holds) {
        fprintf(stderr, "batches: %s\n", message);
        exit(EXIT_FAILURE);
    }
}

static void check(geomexp_status status) { require(status == GEOMEXP_OK, geomexp_last_error()); }

int main(int argc, char **argv) {
    require(argc == 4, "usage: batches FILE COLUMNS CLUSTERS");
    const size_t d = strtoul(argv[2], NULL, 10), k = strtoul(argv[3], NULL, 10);
    FILE *file = fopen(argv[1], "rb");
    require(file != NULL, "cannot open the file");
    float *x = calloc(d, BATCH * sizeof *x);
    require(x != NULL, "cannot hold a batch");

    geomexp_clusterer *kmeans;
    geomexp_model *model, *next;
    size_t n = fread(x, d * sizeof *x, BATCH, file);
    check(geomexp_kmeans_new(k, &kmeans));
    check(geomexp_fit_f32(kmeans, x, n, d, NULL, &model));
    while ((n = fread(x, d * sizeof *x, BATCH, file)) > 0) {
        check(geomexp_model_update_f32(model, x, n, d, NULL, &next));
        geomexp_model_free(model);
        model = next;
    }
    require(!ferror(file), "cannot read the file");

    double *weights = calloc(k, sizeof *weights), *centers = calloc(k, d * sizeof *centers);
    require(weights != NULL && centers != NULL, "cannot hold the centres");
    check(geomexp_model_result(model, "seen_weights", weights, k));
    check(geomexp_model_centers(model, centers, k * d));
    for (size_t j = 0; j < k; j++) {
        printf("%.0f rows about", weights[j]);
        for (size_t column = 0; column < d; column++) printf(" %.4g", centers[j * d + column]);
        printf("\n");
    }

    free(centers);
    free(weights);
    geomexp_model_free(model);
    geomexp_clusterer_free(kmeans);
    free(x);
    fclose(file);
    return 0;
}
