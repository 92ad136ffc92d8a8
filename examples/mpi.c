/* Each rank makes its own rows, and all end with one model. Run with: mpiexec -n 2 ./mpi */
#include <geomexp_mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 10000, CLUSTERS = 2 };

static void check(geomexp_status status) {
    if (status != GEOMEXP_OK) {
        fprintf(stderr, "geomexp: %s\n", geomexp_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

int main(int argc, char **argv) {
    static double x[ROWS];
    static int32_t labels[ROWS];
    geomexp_clusterer *clusterer;
    geomexp_model *model;
    double centers[CLUSTERS];
    size_t sizes[CLUSTERS];
    int provided, rank;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    srand((unsigned)rank + 1);
    for (int i = 0; i < ROWS; i++) x[i] = 10 * (i % CLUSTERS) - log((rand() + 1.0) / (RAND_MAX + 1.0));

    check(geomexp_expectile_new(CLUSTERS, &clusterer));
    check(geomexp_clusterer_set_int(clusterer, "n_threads", 1));
    check(geomexp_clusterer_set_mpi(clusterer, MPI_COMM_WORLD));
    check(geomexp_fit(clusterer, x, ROWS, 1, NULL, &model));

    check(geomexp_model_centers(model, centers, CLUSTERS));
    check(geomexp_model_sizes(model, sizes, CLUSTERS));
    check(geomexp_model_labels(model, labels, ROWS));
    printf("rank %d: centres %.3f and %.3f, with %zu and %zu rows; my first row is in cluster %d\n", rank,
           centers[0], centers[1], sizes[0], sizes[1], labels[0]);

    geomexp_model_free(model);
    geomexp_clusterer_free(clusterer);
    return MPI_Finalize();
}
