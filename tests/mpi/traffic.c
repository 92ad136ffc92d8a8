/* What crosses between ranks does not grow with the rows, and crosses on the calling thread. */
#include "ranks.h"

typedef struct {
    size_t calls, values, largest;
} Traffic;

static Traffic traffic;

/* MPI's profiling interface: the header's own calls arrive here. */
int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    int on_main_thread;
    MPI_Is_thread_main(&on_main_thread);
    CHECK(on_main_thread);
    traffic.calls++;
    traffic.values += (size_t)count;
    if ((size_t)count > traffic.largest) traffic.largest = (size_t)count;
    return PMPI_Allreduce(in, out, count, type, op, comm);
}

static Traffic traffic_of(const geomexp_clusterer *clusterer, size_t n) {
    double *x = skewed_rows(n, 1);
    geomexp_model *model;
    memset(&traffic, 0, sizeof traffic);
    OK(fit_share(clusterer, share_of(EVEN, n), x, NULL, &model));
    geomexp_model_free(model);
    free(x);
    check_same_on_all_ranks(&traffic, sizeof traffic);
    return traffic;
}

static geomexp_clusterer *capped(int32_t method, geomexp_kernel *kernel, int64_t n_refine) {
    geomexp_clusterer *clusterer = collective(new_clusterer(method, kernel));
    OK(geomexp_clusterer_set_int(clusterer, "n_threads", 2));
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 2));
    OK(geomexp_clusterer_set_int(clusterer, "n_refine", n_refine));
    OK(geomexp_clusterer_set_int(clusterer, "max_iter", 3));
    return clusterer;
}

/* The cap on passes leaves the data little say in how many there are: 20 times the rows, and
   nothing like 20 times the traffic. */
static void check_does_not_grow(geomexp_clusterer *clusterer) {
    const Traffic few = traffic_of(clusterer, 10000), many = traffic_of(clusterer, 200000);
    CHECK(few.calls > 0 && many.largest == few.largest);
    CHECK(many.calls < 2 * few.calls && many.values < 2 * few.values);
    geomexp_clusterer_free(clusterer);
}

/* The search's samples are gathered, so only the passes over all rows talk. */
static void check_default_fit_is_quiet(int32_t method) {
    geomexp_clusterer *clusterer = collective(new_clusterer(method, NULL));
    CHECK(traffic_of(clusterer, 200000).calls <= 200);
    geomexp_clusterer_free(clusterer);
}

int main(void) {
    geomexp_kernel *kernel;
    start_mpi();
    check_default_fit_is_quiet(GEOMEXP_METHOD_KMEANS);
    check_default_fit_is_quiet(GEOMEXP_METHOD_EXPECTILE);
    check_does_not_grow(capped(GEOMEXP_METHOD_KMEANS, NULL, 0));

    geomexp_clusterer *clusterer = capped(GEOMEXP_METHOD_EXPECTILE, NULL, 1);
    OK(geomexp_clusterer_set_string(clusterer, "index_radius_rule", "skewness"));
    check_does_not_grow(clusterer);

    OK(geomexp_kernel_rbf_median(&kernel));
    clusterer = capped(GEOMEXP_METHOD_KERNEL_EXPECTILE, kernel, 0);
    OK(geomexp_clusterer_set_int(clusterer, "n_landmarks", 6));
    check_does_not_grow(clusterer);
    return MPI_Finalize();
}
