/* Clusters skewed data with k-means and with geometric expectiles, and scores both. */
#include <geomexp.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 3000, COLUMNS = 2, CLUSTERS = 3 };

static double x[ROWS][COLUMNS];
static int32_t truth[ROWS];

static void check(geomexp_status status) {
    if (status != GEOMEXP_OK) {
        fprintf(stderr, "geomexp: %s\n", geomexp_last_error());
        exit(EXIT_FAILURE);
    }
}

static double uniform(void) { return (rand() + 0.5) / (RAND_MAX + 1.0); }

/* A cluster at each corner of a triangle, with an exponential tail toward the next corner. */
static void make_data(void) {
    const double corners[CLUSTERS][COLUMNS] = {{0, 0}, {1, 0}, {0.5, 0.866}};
    for (int i = 0; i < ROWS; i++) {
        truth[i] = i % CLUSTERS;
        const double *from = corners[truth[i]], *to = corners[(truth[i] + 1) % CLUSTERS];
        const double tail = -0.25 * log(uniform());
        for (int j = 0; j < COLUMNS; j++)
            x[i][j] = from[j] + tail * (to[j] - from[j]) + 0.1 * (uniform() - 0.5);
    }
}

static void fit_and_report(const char *name, const geomexp_clusterer *clusterer) {
    static int32_t labels[ROWS];
    geomexp_model *model;
    double agreement, misplaced;
    check(geomexp_fit(clusterer, &x[0][0], ROWS, COLUMNS, NULL, &model));
    check(geomexp_model_labels(model, labels, ROWS));
    check(geomexp_adjusted_rand_index(truth, labels, ROWS, &agreement));
    check(geomexp_misclassification(truth, labels, ROWS, &misplaced));
    printf("%-20s adjusted Rand index %.2f, %4.1f%% of rows misplaced\n", name, agreement,
           100 * misplaced);
    geomexp_model_free(model);
}

int main(void) {
    geomexp_clusterer *kmeans, *expectile;
    make_data();
    printf("%d rows in %d clusters, each with a long tail on one side\n", ROWS, CLUSTERS);

    check(geomexp_kmeans_new(CLUSTERS, &kmeans));
    fit_and_report("k-means", kmeans);
    geomexp_clusterer_free(kmeans);

    check(geomexp_expectile_new(CLUSTERS, &expectile));
    check(geomexp_clusterer_set_double(expectile, "index_radius", 0.9));
    fit_and_report("expectile, r = 0.9", expectile);
    geomexp_clusterer_free(expectile);
    return 0;
}
