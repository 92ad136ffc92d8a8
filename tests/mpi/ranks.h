/* What the MPI tests share. Every rank can make every row, so each can also fit them all alone. */
#ifndef RANKS_H
#define RANKS_H

#include <geomexp_mpi.h>

#include "../c/check.h"

enum { D = 3, K = 4 };

static int rank, size;

static inline void start_mpi(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    CHECK(provided >= MPI_THREAD_FUNNELED);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
}

static inline double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return ((double)(*state >> 11) + 0.5) / 9007199254740992.0;
}

/* K skewed clusters, `gap` apart. They come in order, so no share is a fair sample of the whole. */
static inline double *skewed_rows(size_t n, double gap) {
    double *x = (double *)malloc(n * D * sizeof *x);
    uint64_t state = 1;
    CHECK(x != NULL);
    for (size_t i = 0; i < n; i++) {
        const size_t cluster = i * K / n;
        for (size_t j = 0; j < D; j++) x[i * D + j] = uniform(&state) + (cluster == j + 1 ? gap : 0);
        x[i * D + cluster % D] -= log(uniform(&state));
    }
    return x;
}

typedef enum { EVEN, UNEVEN, NONE_ON_FIRST, ALL_ON_FIRST, N_SPLITS } Split;

typedef struct {
    size_t first, n;
} Share;

static inline size_t first_row(Split split, size_t n, int of_rank) {
    const size_t r = (size_t)of_rank, ranks = (size_t)size;
    if (r == 0 || r == ranks) return r ? n : 0;
    switch (split) {
    case UNEVEN: return 1 + (r - 1) * (r - 1) * n / (ranks * ranks);
    case NONE_ON_FIRST: return (r - 1) * n / (ranks - 1);
    case ALL_ON_FIRST: return n;
    default: return r * n / ranks;
    }
}

static inline Share share_of(Split split, size_t n) {
    const Share share = {first_row(split, n, rank), first_row(split, n, rank + 1) - first_row(split, n, rank)};
    return share;
}

/* A collective fit of this rank's share. A rank with no rows passes NULL for both arrays. */
static inline geomexp_status fit_share(const geomexp_clusterer *clusterer, Share share, const double *x,
                                       const double *weights, geomexp_model **model) {
    return geomexp_fit(clusterer, share.n ? x + share.first * D : NULL, share.n, D,
                       share.n && weights ? weights + share.first : NULL, model);
}

static inline void check_same_on_all_ranks(const void *data, size_t bytes) {
    void *of_first = memcpy(malloc(bytes + 1), data, bytes);
    MPI_Bcast(of_first, (int)bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    CHECK(memcmp(of_first, data, bytes) == 0);
    free(of_first);
}

/* The words by which an error must name a rank. A single rank needs no naming. */
static inline const char *naming(int culprit) {
    static char words[32];
    snprintf(words, sizeof words, "rank %d", culprit);
    return size > 1 ? words : "";
}

/* A method by its GEOMEXP_METHOD_ number. Takes over `kernel`, which is NULL for the plain methods. */
static inline geomexp_clusterer *new_clusterer(int32_t method, geomexp_kernel *kernel) {
    geomexp_clusterer *clusterer = NULL;
    switch (method) {
    case GEOMEXP_METHOD_KMEANS: OK(geomexp_kmeans_new(K, &clusterer)); break;
    case GEOMEXP_METHOD_EXPECTILE: OK(geomexp_expectile_new(K, &clusterer)); break;
    case GEOMEXP_METHOD_KERNEL_KMEANS: OK(geomexp_kernel_kmeans_new(K, kernel, &clusterer)); break;
    default: OK(geomexp_kernel_expectile_new(K, kernel, &clusterer));
    }
    geomexp_kernel_free(kernel);
    return clusterer;
}

static inline geomexp_clusterer *collective(geomexp_clusterer *clusterer) {
    OK(geomexp_clusterer_set_mpi(clusterer, MPI_COMM_WORLD));
    return clusterer;
}

static inline geomexp_kernel *rbf(double gamma) {
    geomexp_kernel *kernel = NULL;
    OK(geomexp_kernel_rbf(gamma, &kernel));
    return kernel;
}

#endif
