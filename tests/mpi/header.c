/* What geomexp_mpi.h itself promises, with any MPI: the same bits on all ranks, and the thread rule. */
#include <pthread.h>

#include "ranks.h"

enum { N = 400 };

static double *x;

/* An MPI that adds in another order for each rank: sums that were rounded differ in their last bit. */
int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    const int status = PMPI_Allreduce(in, out, count, type, op, comm);
    double *sums = out;
    for (int i = 0; i < count && rank % 2; i++)
        if (sums[i] != floor(sums[i])) sums[i] = nextafter(sums[i], INFINITY);
    return status;
}

static void ranks_cannot_drift_apart(int32_t method) {
    geomexp_clusterer *clusterer = collective(new_clusterer(method, NULL));
    geomexp_model *model;
    double centers[K * D];
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 2));
    OK(geomexp_clusterer_set_int(clusterer, "n_refine", 1));
    OK(fit_share(clusterer, share_of(EVEN, N), x, NULL, &model));
    OK(geomexp_model_centers(model, centers, COUNT(centers)));
    check_same_on_all_ranks(centers, sizeof centers);
    geomexp_model_free(model);
    geomexp_clusterer_free(clusterer);
}

static void *fit_off_the_main_thread(void *clusterer) {
    geomexp_model *model = NULL;
    FAILS(geomexp_fit(clusterer, x, N, D, NULL, &model), GEOMEXP_ERROR_CALLBACK, "returned 13");
    return NULL;
}

static void a_funneled_mpi_is_called_from_the_main_thread_only(void) {
    geomexp_clusterer *clusterer = collective(new_clusterer(GEOMEXP_METHOD_KMEANS, NULL));
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, fit_off_the_main_thread, clusterer) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    geomexp_clusterer_free(clusterer);
}

int main(void) {
    start_mpi();
    x = skewed_rows(N, 2);
    a_funneled_mpi_is_called_from_the_main_thread_only();
    ranks_cannot_drift_apart(GEOMEXP_METHOD_KMEANS);
    ranks_cannot_drift_apart(GEOMEXP_METHOD_EXPECTILE);
#ifndef MPI_ABI_VERSION
    double one = 1;
    OK(geomexp_mpi_sum((void *)(intptr_t)MPI_Comm_c2f(MPI_COMM_WORLD), &one, 1));
    CHECK(one == size);
#endif
    free(x);
    return MPI_Finalize();
}
