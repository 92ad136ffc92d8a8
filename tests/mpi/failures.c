/* Trouble on one rank is an error on all, which names that rank. The next fit then works. */
#include "ranks.h"

enum { N = 40 };

/* Every rank holds its own copy of these rows. */
static double *x;
static int culprit;

static geomexp_clusterer *quick(int32_t method, geomexp_kernel *kernel) {
    geomexp_clusterer *clusterer = collective(new_clusterer(method, kernel));
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 1));
    OK(geomexp_clusterer_set_int(clusterer, "n_refine", 0));
    OK(geomexp_clusterer_set_int(clusterer, "max_iter", 3));
    if (kernel) OK(geomexp_clusterer_set_int(clusterer, "n_landmarks", 8));
    return clusterer;
}

static void check_still_in_step(const geomexp_clusterer *clusterer) {
    const double objective = fitted_objective(clusterer, x, N, D);
    check_same_on_all_ranks(&objective, sizeof objective);
}

static void bad_data(void) {
    geomexp_clusterer *clusterer = quick(GEOMEXP_METHOD_EXPECTILE, NULL);
    const int guilty = rank == culprit;
    const char *name = naming(culprit);
    geomexp_model *model = NULL;
    double spoilt[N * D], weights[N];
    size_t row, column;

    memcpy(spoilt, x, sizeof spoilt);
    if (guilty) spoilt[7 * D + 2] = NAN;
    FAILS(geomexp_fit(clusterer, spoilt, N, D, NULL, &model), GEOMEXP_ERROR_NOT_FINITE, name);
    CHECK(strstr(geomexp_last_error(), "row 7") != NULL);
    CHECK(geomexp_last_error_cell(&row, &column) == guilty);
    if (guilty) CHECK(row == 7 && column == 2);

    for (int i = 0; i < N; i++) weights[i] = guilty && i == 9 ? -1 : 1;
    FAILS(geomexp_fit(clusterer, x, N, D, weights, &model), GEOMEXP_ERROR_ARGUMENT, name);
    FAILS(geomexp_fit(clusterer, guilty ? NULL : x, N, D, NULL, &model), GEOMEXP_ERROR_NULL, name);
    FAILS(geomexp_fit(clusterer, x, N, D, NULL, guilty ? NULL : &model), GEOMEXP_ERROR_NULL, name);
    FAILS(geomexp_fit(clusterer, x, guilty ? SIZE_MAX / 2 : N, D, NULL, &model), GEOMEXP_ERROR_SHAPE, name);
    FAILS(geomexp_fit(clusterer, x, N, guilty ? 0 : D, NULL, &model), GEOMEXP_ERROR_SHAPE, name);
    CHECK(model == NULL);
    check_still_in_step(clusterer);
    geomexp_clusterer_free(clusterer);
}

static void bad_data_as_a_whole(void) {
    geomexp_clusterer *clusterer = quick(GEOMEXP_METHOD_KMEANS, NULL);
    const double tied[] = {4, 4, 4, 9, 9}, no_weight[N] = {0};
    const size_t past_the_end[K] = {0, 1, 2, (size_t)(N * size)};
    geomexp_model *model = NULL;

    FAILS(geomexp_fit(clusterer, NULL, 0, D, NULL, &model), GEOMEXP_ERROR_SHAPE, "");
    FAILS(geomexp_fit(clusterer, tied, 5, 1, NULL, &model), GEOMEXP_ERROR_TOO_FEW_ROWS, "2 distinct");
    FAILS(geomexp_fit(clusterer, x, N, D, no_weight, &model), GEOMEXP_ERROR_ARGUMENT, "weight");
    check_still_in_step(clusterer);
    OK(geomexp_clusterer_set_init_rows(clusterer, past_the_end, K));
    CHECK(geomexp_fit(clusterer, x, N, D, NULL, &model) != GEOMEXP_OK && model == NULL);
    geomexp_clusterer_free(clusterer);
}

/* The last rank is the odd one out. Frees the clusterer. */
static void check_disagreement(geomexp_clusterer *clusterer, size_t d) {
    geomexp_model *model = NULL;
    FAILS(geomexp_fit(clusterer, x, N, d, NULL, &model), GEOMEXP_ERROR_OPTION, naming(size - 1));
    CHECK(model == NULL);
    geomexp_clusterer_free(clusterer);
}

static void disagreements(void) {
    const int odd = rank == size - 1;
    const double geometry[D] = {1, 1, odd ? 1 + 1e-15 : 1};
    const size_t start[K] = {0, 1, 2, odd ? 4 : 3};
    geomexp_clusterer *clusterer;

    check_disagreement(quick(GEOMEXP_METHOD_KMEANS, NULL), odd ? D - 1 : D);
    check_disagreement(quick(odd ? GEOMEXP_METHOD_EXPECTILE : GEOMEXP_METHOD_KMEANS, NULL), D);
    check_disagreement(quick(GEOMEXP_METHOD_KERNEL_KMEANS, rbf(odd ? 2 : 1)), D);

    OK(geomexp_kmeans_new(odd ? K + 1 : K, &clusterer));
    check_disagreement(collective(clusterer), D);

    clusterer = quick(GEOMEXP_METHOD_KMEANS, NULL);
    OK(geomexp_clusterer_set_int(clusterer, "seed", INT64_MAX - odd));
    check_disagreement(clusterer, D);

    clusterer = quick(GEOMEXP_METHOD_EXPECTILE, NULL);
    if (odd) OK(geomexp_clusterer_set_double(clusterer, "index_radius", 0.6));
    check_disagreement(clusterer, D);

    clusterer = quick(GEOMEXP_METHOD_KMEANS, NULL);
    OK(geomexp_clusterer_set_matrix(clusterer, "geometry_weights", geometry, 1, D));
    check_disagreement(clusterer, D);

    clusterer = quick(GEOMEXP_METHOD_KMEANS, NULL);
    OK(geomexp_clusterer_set_init_rows(clusterer, start, K));
    check_disagreement(clusterer, D);

    /* A combination that the odd rank would refuse even alone. */
    clusterer = quick(GEOMEXP_METHOD_EXPECTILE, NULL);
    if (odd) OK(geomexp_clusterer_set_int(clusterer, "center_steps", 5));
    check_disagreement(clusterer, D);
}

static geomexp_status count_down(void *user) { return --*(int *)user == 0; }

static geomexp_status progress(void *user, double fraction) {
    CHECK(fraction >= 0 && fraction <= 1);
    return count_down(user);
}

static geomexp_status dot_products(void *user, const double *a, size_t n_a, const double *b, size_t n_b,
                                   size_t d, double *out) {
    for (size_t i = 0; i < n_a * n_b; i++) {
        out[i] = 0;
        for (size_t j = 0; j < d; j++) out[i] += a[i / n_b * d + j] * b[i % n_b * d + j];
    }
    return count_down(user);
}

/* The culprit's callback fails at its first call, then its second, and so on to its very last. */
static void fail_at_every_call(geomexp_clusterer *clusterer, int *countdown, geomexp_status expected) {
    for (int call = 1;; call++) {
        geomexp_model *model = NULL;
        *countdown = rank == culprit ? call : -1;
        const geomexp_status status = geomexp_fit(clusterer, x, N, D, NULL, &model);
        int failed = *countdown <= 0;
        MPI_Bcast(&failed, 1, MPI_INT, culprit, MPI_COMM_WORLD);
        FAILS(status, failed ? expected : GEOMEXP_OK, naming(culprit));
        geomexp_model_free(model);
        if (!failed) {
            CHECK(call > 1);
            break;
        }
    }
    geomexp_clusterer_free(clusterer);
}

static void callbacks(void) {
    geomexp_kernel *kernel;
    int countdown;
    geomexp_clusterer *clusterer = quick(GEOMEXP_METHOD_EXPECTILE, NULL);
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 2));
    OK(geomexp_clusterer_set_int(clusterer, "n_refine", 2));
    OK(geomexp_clusterer_set_string(clusterer, "index_radius_rule", "skewness"));
    if (rank == culprit) OK(geomexp_clusterer_set_progress(clusterer, progress, &countdown));
    fail_at_every_call(clusterer, &countdown, GEOMEXP_ERROR_CANCELLED);

    OK(geomexp_kernel_callback(dot_products, &countdown, &kernel));
    fail_at_every_call(quick(GEOMEXP_METHOD_KERNEL_KMEANS, kernel), &countdown, GEOMEXP_ERROR_CALLBACK);
}

static void a_memory_limit(void) {
    geomexp_clusterer *clusterer = quick(GEOMEXP_METHOD_KERNEL_KMEANS, rbf(1));
    geomexp_model *model = NULL;
    if (rank == culprit) OK(geomexp_clusterer_set_int(clusterer, "max_memory", 100));
    FAILS(geomexp_fit(clusterer, x, N, D, NULL, &model), GEOMEXP_ERROR_MEMORY, naming(culprit));
    geomexp_clusterer_free(clusterer);
}

static geomexp_status never_called(void *user, const double *rows, size_t n, size_t d, const int32_t *labels,
                                   const double *centers, size_t k, double radius, double *indices) {
    (void)user, (void)rows, (void)n, (void)d, (void)labels, (void)centers, (void)k, (void)radius, (void)indices;
    abort();
}

static void what_cannot_be_spread(void) {
    geomexp_model *model = NULL;
    geomexp_kernel *kernel;
    double out;

    geomexp_clusterer *clusterer = collective(new_clusterer(GEOMEXP_METHOD_KERNEL_KMEANS, rbf(1)));
    FAILS(geomexp_fit(clusterer, x, N, D, NULL, &model), GEOMEXP_ERROR_UNSUPPORTED, "n_landmarks");
    geomexp_clusterer_free(clusterer);

    OK(geomexp_kernel_precomputed(&kernel));
    clusterer = quick(GEOMEXP_METHOD_KERNEL_KMEANS, kernel);
    FAILS(geomexp_fit(clusterer, x, 10, 10, NULL, &model), GEOMEXP_ERROR_UNSUPPORTED, "precomputed");
    geomexp_clusterer_free(clusterer);

    clusterer = quick(GEOMEXP_METHOD_EXPECTILE, NULL);
    FAILS(geomexp_stability(clusterer, x, N, D, NULL, 2, 0.8, &out), GEOMEXP_ERROR_UNSUPPORTED, "rank");
    OK(geomexp_clusterer_set_index_callback(clusterer, never_called, NULL, NULL));
    FAILS(geomexp_fit(clusterer, x, N, D, NULL, &model), GEOMEXP_ERROR_UNSUPPORTED, "index callback");
    geomexp_clusterer_free(clusterer);
}

static void communicators_with_no_one_group(void) {
    geomexp_clusterer *clusterer = quick(GEOMEXP_METHOD_KMEANS, NULL);
    MPI_Comm half, between;
    FAILS(geomexp_clusterer_set_mpi(clusterer, MPI_COMM_NULL), GEOMEXP_ERROR_ARGUMENT, "size");
    if (size > 1) {
        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
        MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &between);
        FAILS(geomexp_clusterer_set_mpi(clusterer, between), GEOMEXP_ERROR_ARGUMENT, "size");
        MPI_Comm_free(&between);
        MPI_Comm_free(&half);
    }
    check_still_in_step(clusterer);
    geomexp_clusterer_free(clusterer);
}

int main(void) {
    start_mpi();
    x = skewed_rows(N, 2);
    for (culprit = 0; culprit < size; culprit++) {
        bad_data();
        a_memory_limit();
    }
    culprit = size / 2;
    callbacks();
    bad_data_as_a_whole();
    if (size > 1) disagreements();
    what_cannot_be_spread();
    communicators_with_no_one_group();
    free(x);
    return MPI_Finalize();
}
