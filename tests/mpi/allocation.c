/* On one rank, each allocation that grows with the rows fails in turn. No rank hangs or aborts. */
#include "ranks.h"

#ifdef __GLIBC__

/* LARGE is 4 bytes for each of the culprit's rows, and above any buffer of fixed size. */
enum { ROWS = 100000, LARGE = 4 * ROWS, OTHERS_ROWS = 100 };

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

/* Large allocations until the one that fails. The fits run on one thread. */
static volatile int countdown;

static int refuse(size_t bytes) { return bytes >= LARGE && countdown > 0 && --countdown == 0; }

/* A program's own allocator also serves the shared libraries that it loads. */
void *malloc(size_t bytes) { return refuse(bytes) ? NULL : __libc_malloc(bytes); }
void *calloc(size_t n, size_t bytes) { return refuse(n * bytes) ? NULL : __libc_calloc(n, bytes); }
void *realloc(void *old, size_t bytes) { return refuse(bytes) ? NULL : __libc_realloc(old, bytes); }

static void fail_each_allocation(geomexp_clusterer *clusterer, const double *x) {
    const int culprit = size - 1;
    OK(geomexp_clusterer_set_int(collective(clusterer), "n_threads", 1));
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 1));
    OK(geomexp_clusterer_set_int(clusterer, "max_iter", 2));
    for (int allocation = 1;; allocation++) {
        geomexp_model *model = NULL;
        countdown = rank == culprit ? allocation : 0;
        const geomexp_status status =
            geomexp_fit(clusterer, x, rank == culprit ? ROWS : OTHERS_ROWS, D, NULL, &model);
        int refused = countdown == 0;
        countdown = 0;
        MPI_Bcast(&refused, 1, MPI_INT, culprit, MPI_COMM_WORLD);
        FAILS(status, refused ? GEOMEXP_ERROR_MEMORY : GEOMEXP_OK, naming(culprit));
        geomexp_model_free(model);
        if (!refused) {
            CHECK(allocation > 1);
            break;
        }
    }
    geomexp_clusterer_free(clusterer);
}

int main(void) {
    const double quadrature[D] = {0.5, 2, 1.5};
    start_mpi();
    double *x = skewed_rows(ROWS, 2);

    geomexp_clusterer *clusterer = new_clusterer(GEOMEXP_METHOD_EXPECTILE, NULL);
    OK(geomexp_clusterer_set_matrix(clusterer, "geometry_weights", quadrature, 1, D));
    OK(geomexp_clusterer_set_int(clusterer, "n_refine", 1));
    fail_each_allocation(clusterer, x);

    clusterer = new_clusterer(GEOMEXP_METHOD_KERNEL_KMEANS, rbf(0.1));
    OK(geomexp_clusterer_set_int(clusterer, "n_landmarks", 5));
    OK(geomexp_clusterer_set_int(clusterer, "n_refine", 0));
    fail_each_allocation(clusterer, x);

    free(x);
    return MPI_Finalize();
}

#else

int main(void) {
    puts("SKIPPED: failed allocations, which this test makes through glibc");
    return 0;
}

#endif
