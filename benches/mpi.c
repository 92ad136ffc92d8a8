/* Times all ranks against one process, one thread each, and counts what a pass sends. */
#define _POSIX_C_SOURCE 200809L
#include <geomexp_mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { N = 2000000, D = 16, K = 16, MAX_ITER = 30, REPEATS = 5, ESTIMATE_NODES = 64, DEFAULT_CALL = 0 };

/* Assumed for the estimate, not measured: a billion rows on 10 Gbit/s Ethernet. */
static const double ESTIMATE_ROWS = 1e9, LATENCY_SECONDS = 50e-6, BYTES_PER_SECOND = 1.25e9;

typedef struct {
    double seconds, objective, iterations, reductions, bytes;
} Run;

static Run current;

/* MPI's profiling interface: the header's own calls arrive here. */
int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    current.reductions += 1;
    current.bytes += count * (double)sizeof(double);
    return PMPI_Allreduce(in, out, count, type, op, comm);
}

static void check(geomexp_status status) {
    if (status != GEOMEXP_OK) {
        fprintf(stderr, "geomexp: %s\n", geomexp_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static double uniform(void) {
    static uint64_t state;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return ((double)(state >> 11) + 0.5) / 9007199254740992.0;
}

static double normal(void) {
    const double length = sqrt(-2 * log(uniform()));
    return length * cos(2 * acos(-1) * uniform());
}

/* The distribution of `tails` in reference/scenarios.py. */
static double *tails(void) {
    double means[K][D], toward[K][D], *x = malloc(sizeof *x * N * D);
    if (!x) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    for (int c = 0; c < K; c++) {
        double length = 0;
        for (int j = 0; j < D; j++) {
            means[c][j] = normal() * 4 * pow(K, 1.0 / D) / sqrt(D);
            toward[c][j] = normal();
            length = hypot(length, toward[c][j]);
        }
        for (int j = 0; j < D; j++) toward[c][j] /= length;
    }
    for (int i = 0; i < N; i++) {
        const int c = (int)(K * uniform());
        const double tail = -3 * log(uniform());
        for (int j = 0; j < D; j++) x[i * D + j] = means[c][j] + normal() + tail * toward[c][j];
    }
    return x;
}

/* A barrier that sleeps, so that waiting ranks take no time from a rank that fits alone. */
static void wait_idly(void) {
    const struct timespec pause = {0, 10000000};
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; !done; nanosleep(&pause, NULL)) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static Run fit(int expectile, const double *x, int max_iter, MPI_Comm comm) {
    geomexp_clusterer *clusterer;
    geomexp_model *model;
    size_t iterations;
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    const size_t first = (size_t)rank * N / (size_t)size, end = (size_t)(rank + 1) * N / (size_t)size;

    check((expectile ? geomexp_expectile_new : geomexp_kmeans_new)(K, &clusterer));
    if (max_iter != DEFAULT_CALL) {
        check(geomexp_clusterer_set_matrix(clusterer, "init_centers", x, K, D));
        check(geomexp_clusterer_set_int(clusterer, "max_iter", max_iter));
        check(geomexp_clusterer_set_double(clusterer, "rtol", 0));
    }
    check(geomexp_clusterer_set_int(clusterer, "n_threads", 1));
    if (size > 1) check(geomexp_clusterer_set_mpi(clusterer, comm));

    current = (Run){0};
    MPI_Barrier(comm);
    const double start = MPI_Wtime();
    check(geomexp_fit(clusterer, x + first * D, end - first, D, NULL, &model));
    MPI_Barrier(comm);
    current.seconds = MPI_Wtime() - start;

    check(geomexp_model_objective(model, &current.objective));
    check(geomexp_model_n_iter(model, &iterations));
    current.iterations = (double)iterations;
    geomexp_model_free(model);
    geomexp_clusterer_free(clusterer);
    return current;
}

/* Each sum is an Allreduce and then a Bcast. */
static double network_seconds(double reductions, double bytes) {
    return 2 * log2(ESTIMATE_NODES) * (reductions * LATENCY_SECONDS + bytes / BYTES_PER_SECOND);
}

static void default_call(const char *name, int expectile, const double *x, int rank) {
    const Run run = fit(expectile, x, DEFAULT_CALL, MPI_COMM_WORLD);
    if (rank == 0)
        printf("| %s | %.2f s | %.0f | %.1f MB | %.0f ms |\n", name, run.seconds, run.reductions, run.bytes / 1e6,
               1e3 * network_seconds(run.reductions, run.bytes));
}

static void compare(const char *name, int expectile, const double *x, int rank, int size) {
    Run alone = {.seconds = INFINITY}, together = {.seconds = INFINITY};
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        if (rank == 0) {
            const Run run = fit(expectile, x, MAX_ITER, MPI_COMM_SELF);
            if (run.seconds < alone.seconds) alone = run;
        }
        wait_idly();
        const Run run = fit(expectile, x, MAX_ITER, MPI_COMM_WORLD);
        if (run.seconds < together.seconds) together = run;
    }
    /* The difference from a shorter fit leaves out what is sent only at the start and the end. */
    const Run shorter = fit(expectile, x, MAX_ITER / 3, MPI_COMM_WORLD);
    if (rank != 0) return;
    if (fabs(together.objective / alone.objective - 1) > 1e-9 || together.iterations != alone.iterations) {
        fprintf(stderr, "%s: the two fits differ, so their times cannot be compared\n", name);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }

    const double passes = together.iterations - shorter.iterations;
    const double reductions = (together.reductions - shorter.reductions) / passes;
    const double bytes = (together.bytes - shorter.bytes) / passes;
    const double per_row = together.seconds / together.iterations / ((double)N / size);
    const double compute = per_row * ESTIMATE_ROWS / ESTIMATE_NODES;
    const double network = network_seconds(reductions, bytes);
    printf("| %s | %.2f s | %.2f s | %.2f | %.1f | %.0f | %.1f ns | %.0f ms + %.2f ms |\n", name, alone.seconds,
           together.seconds, alone.seconds / together.seconds, reductions, bytes, 1e9 * per_row, 1e3 * compute,
           1e3 * network);
}

int main(void) {
    int rank, size;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double *x = tails();
    if (rank == 0)
        printf("%d x %d, k = %d, %d passes, best of %d, %s\n\n"
               "| Method | 1 process | %d ranks | Speed-up | Reductions a pass | Bytes a pass "
               "| Time a row and pass | Estimate of a pass: compute + network |\n"
               "| --- | --- | --- | --- | --- | --- | --- | --- |\n",
               N, D, K, MAX_ITER, REPEATS, geomexp_instruction_set(), size);
    compare("k-means", 0, x, rank, size);
    compare("Expectile", 1, x, rank, size);
    if (rank == 0)
        printf("\n| Default fit | %d ranks | Reductions | Sent | Estimate of the network's time |\n"
               "| --- | --- | --- | --- | --- |\n",
               size);
    default_call("k-means", 0, x, rank);
    default_call("Expectile", 1, x, rank);
    free(x);
    return MPI_Finalize();
}
