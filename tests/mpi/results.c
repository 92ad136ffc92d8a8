/* A fit across ranks gives every rank one model: from a given start, that of a single process. */
#include "ranks.h"

enum { N = 600, LANDMARKS = 12 };

static double *overlapping, *separated, weights[N];
static const size_t START[K] = {5, 200, 220, N - 1};

/* All that a model says about the whole data, with zeros where its centres are narrower. */
typedef struct {
    double objective, radius, bandwidth, n_iter, sizes[K], cluster_weights[K], cluster_losses[K];
    double centers[K * LANDMARKS], indices[K * LANDMARKS], predicted_losses[N * K];
} Summary;

static Summary summarise(const geomexp_model *model, const double *x) {
    Summary s;
    size_t n_iter, sizes[K];
    memset(&s, 0, sizeof s);
    s.objective = objective_of(model);
    OK(geomexp_model_index_radius(model, &s.radius));
    OK(geomexp_model_bandwidth(model, &s.bandwidth));
    OK(geomexp_model_n_iter(model, &n_iter));
    s.n_iter = (double)n_iter;
    OK(geomexp_model_sizes(model, sizes, K));
    for (int c = 0; c < K; c++) s.sizes[c] = (double)sizes[c];
    OK(geomexp_model_cluster_weights(model, s.cluster_weights, K));
    OK(geomexp_model_cluster_losses(model, s.cluster_losses, K));
    OK(geomexp_model_centers(model, s.centers, COUNT(s.centers)));
    OK(geomexp_model_indices(model, s.indices, COUNT(s.indices)));
    OK(geomexp_predict_losses(model, x, N, D, s.predicted_losses, COUNT(s.predicted_losses)));
    return s;
}

static geomexp_model *saved_and_loaded(geomexp_model *model) {
    size_t length;
    OK(geomexp_model_save(model, NULL, 0, &length));
    uint8_t *bytes = malloc(length);
    OK(geomexp_model_save(model, bytes, length, &length));
    geomexp_model_free(model);
    OK(geomexp_model_load(bytes, length, &model));
    free(bytes);
    return model;
}

/* Fits across ranks, checks what must hold for any such fit, and gives the labels of all rows. */
static Summary fit_together(geomexp_clusterer *clusterer, Split split, const double *x, const double *w,
                            int32_t *labels) {
    const Share share = share_of(split, N);
    geomexp_model *model;
    int32_t own[N];
    size_t n_rows;
    double counts[K] = {0}, losses[K] = {0};

    OK(fit_share(collective(clusterer), share, x, w, &model));
    geomexp_clusterer_free(clusterer);
    model = saved_and_loaded(model);
    const Summary summary = summarise(model, x);
    check_same_on_all_ranks(&summary, sizeof summary);

    OK(geomexp_model_n_rows(model, &n_rows));
    CHECK(n_rows == share.n);
    OK(geomexp_model_labels(model, own, share.n));
    OK(geomexp_predict(model, x, N, D, labels, N));
    CHECK(memcmp(own, labels + share.first, share.n * sizeof *own) == 0);
    for (int i = 0; i < N; i++) {
        counts[labels[i]] += 1;
        losses[labels[i]] += (w ? w[i] : 1) * summary.predicted_losses[i * K + labels[i]];
    }
    for (int c = 0; c < K; c++) {
        CHECK(counts[c] > 0 && summary.sizes[c] == counts[c]);
        CLOSE(summary.cluster_losses[c], losses[c]);
    }
    geomexp_model_free(model);
    return summary;
}

static void check_equals_one_process(geomexp_clusterer *clusterer, Split split, const double *w) {
    geomexp_model *model;
    int32_t labels_alone[N], labels[N];
    OK(geomexp_fit(clusterer, overlapping, N, D, w, &model));
    OK(geomexp_model_labels(model, labels_alone, N));
    const Summary alone = summarise(model, overlapping);
    geomexp_model_free(model);

    const Summary together = fit_together(clusterer, split, overlapping, w, labels);
    CHECK(memcmp(labels, labels_alone, sizeof labels) == 0);
    for (size_t i = 0; i < sizeof alone / sizeof(double); i++)
        CLOSE(((const double *)&together)[i], ((const double *)&alone)[i]);
}

static geomexp_clusterer *started(int32_t method, geomexp_kernel *kernel) {
    geomexp_clusterer *clusterer = new_clusterer(method, kernel);
    OK(geomexp_clusterer_set_init_rows(clusterer, START, K));
    return clusterer;
}

static void every_space_from_a_given_start(Split split, int32_t method) {
    const double quadrature[D] = {0.5, 2, 1.5}, gram[D * D] = {2, 0.5, 0, 0.5, 1, -0.3, 0, -0.3, 1.5};
    for (int space = 0; space < 3; space++) {
        geomexp_clusterer *clusterer = started(method, NULL);
        if (space == 1) OK(geomexp_clusterer_set_matrix(clusterer, "geometry_weights", quadrature, 1, D));
        if (space == 2) OK(geomexp_clusterer_set_matrix(clusterer, "geometry_gram", gram, D, D));
        check_equals_one_process(clusterer, split, (space + (int)split) % 2 ? weights : NULL);
    }
}

static void published_solver_and_fixed_direction(void) {
    const double direction[D] = {-1, 0, 1};
    geomexp_clusterer *clusterer = started(GEOMEXP_METHOD_EXPECTILE, NULL);
    OK(geomexp_clusterer_set_string(clusterer, "solver", "published"));
    OK(geomexp_clusterer_set_int(clusterer, "center_steps", 5));
    check_equals_one_process(clusterer, UNEVEN, weights);

    clusterer = started(GEOMEXP_METHOD_EXPECTILE, NULL);
    OK(geomexp_clusterer_set_matrix(clusterer, "index_directions", direction, 1, D));
    check_equals_one_process(clusterer, NONE_ON_FIRST, NULL);
}

/* Three of the four centres start so far off that they own no row. */
static void empty_clusters(Split split, int32_t method) {
    const double centers[K * D] = {1, 1, 1, 900, 0, 0, 901, 0, 0, 902, 0, 0};
    int32_t labels[N];
    geomexp_clusterer *clusterer = new_clusterer(method, NULL);
    OK(geomexp_clusterer_set_matrix(clusterer, "init_centers", centers, K, D));
    OK(geomexp_clusterer_set_string(clusterer, "empty_cluster", "farthest"));
    check_equals_one_process(clusterer, split, NULL);

    clusterer = new_clusterer(method, NULL);
    OK(geomexp_clusterer_set_matrix(clusterer, "init_centers", centers, K, D));
    fit_together(clusterer, split, overlapping, weights, labels);
}

static Summary check_finds_the_clusters(geomexp_clusterer *clusterer, Split split, const double *w) {
    int32_t labels[N], truth[N];
    double agreement;
    for (int i = 0; i < N; i++) truth[i] = i * K / N;
    const Summary summary = fit_together(clusterer, split, separated, w, labels);
    OK(geomexp_adjusted_rand_index(truth, labels, N, &agreement));
    CLOSE(agreement, 1);
    return summary;
}

static void seeding_and_restarts(Split split) {
    geomexp_clusterer *clusterer = new_clusterer(GEOMEXP_METHOD_KMEANS, NULL);
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 1));
    OK(geomexp_clusterer_set_int(clusterer, "n_refine", 0));
    check_equals_one_process(clusterer, split, weights);

    check_finds_the_clusters(new_clusterer(GEOMEXP_METHOD_EXPECTILE, NULL), split, weights);

    clusterer = new_clusterer(GEOMEXP_METHOD_KMEANS, NULL);
    OK(geomexp_clusterer_set_string(clusterer, "init", "random"));
    OK(geomexp_clusterer_set_string(clusterer, "tie_break", "random"));
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 20));
    OK(geomexp_clusterer_set_int(clusterer, "n_refine", 0));
    /* Ranks may differ in this option, as their machines may. */
    OK(geomexp_clusterer_set_int(clusterer, "n_threads", 1 + rank % 2));
    check_finds_the_clusters(clusterer, split, NULL);
}

/* Two centres start in one cluster and one between two: a trap that only local search leaves. */
static void local_search(void) {
    const double trap[K * D] = {20, 0, 0, 0, 40, 0, 0.5, 0.5, 40.5, 3, 0.5, 40.5};
    int32_t labels[N];
    double objectives[2];
    for (int searching = 0; searching <= 1; searching++) {
        geomexp_clusterer *clusterer = new_clusterer(GEOMEXP_METHOD_EXPECTILE, NULL);
        OK(geomexp_clusterer_set_matrix(clusterer, "init_centers", trap, K, D));
        OK(geomexp_clusterer_set_int(clusterer, "n_refine", searching ? 16 : 0));
        objectives[searching] = fit_together(clusterer, NONE_ON_FIRST, separated, NULL, labels).objective;
    }
    CHECK(objectives[1] < objectives[0] / 10);

    geomexp_clusterer *clusterer = started(GEOMEXP_METHOD_EXPECTILE, NULL);
    OK(geomexp_clusterer_set_int(clusterer, "n_refine", 4));
    check_equals_one_process(clusterer, UNEVEN, weights);
}

static void choice_of_radius(const char *rule, Split split) {
    geomexp_clusterer *clusterer = started(GEOMEXP_METHOD_EXPECTILE, NULL);
    OK(geomexp_clusterer_set_string(clusterer, "index_radius_rule", rule));
    check_equals_one_process(clusterer, split, weights);
}

static void landmarks(Split split) {
    geomexp_kernel *kernel;
    geomexp_model *model;
    int32_t labels[N], plain_labels[N];

    /* D landmarks span the linear kernel exactly, whichever rows they are. */
    geomexp_clusterer *clusterer = started(GEOMEXP_METHOD_KMEANS, NULL);
    OK(geomexp_fit(clusterer, overlapping, N, D, weights, &model));
    OK(geomexp_model_labels(model, plain_labels, N));
    geomexp_clusterer_free(clusterer);
    OK(geomexp_kernel_linear(&kernel));
    clusterer = started(GEOMEXP_METHOD_KERNEL_KMEANS, kernel);
    OK(geomexp_clusterer_set_int(clusterer, "n_landmarks", D));
    CLOSE(fit_together(clusterer, split, overlapping, weights, labels).objective, objective_of(model));
    CHECK(memcmp(labels, plain_labels, sizeof labels) == 0);
    geomexp_model_free(model);

    clusterer = started(GEOMEXP_METHOD_KERNEL_EXPECTILE, rbf(0.1));
    OK(geomexp_clusterer_set_int(clusterer, "n_landmarks", LANDMARKS));
    check_equals_one_process(clusterer, split, NULL);

    OK(geomexp_kernel_rbf_median(&kernel));
    clusterer = new_clusterer(GEOMEXP_METHOD_KERNEL_KMEANS, kernel);
    OK(geomexp_clusterer_set_int(clusterer, "n_landmarks", LANDMARKS));
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 2));
    CHECK(check_finds_the_clusters(clusterer, split, NULL).bandwidth > 0);
}

/* No rank has enough rows for a fit of its own, and every cluster is one row. */
static void one_row_on_each_rank(void) {
    const double row = rank * rank;
    geomexp_clusterer *clusterer;
    OK(geomexp_expectile_new((size_t)size, &clusterer));
    CHECK(fitted_objective(collective(clusterer), &row, 1, 1) == 0);
    geomexp_clusterer_free(clusterer);
}

/* Odd and even ranks fit apart at the same time. Each rank holds one pair of floats, 2 apart. */
static void floats_on_a_part_of_the_world(void) {
    const float pair[] = {(float)(100 * rank), (float)(100 * rank + 2)};
    geomexp_clusterer *clusterer;
    geomexp_model *model;
    MPI_Comm half;
    int members;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Comm_size(half, &members);
    OK(geomexp_kmeans_new((size_t)members, &clusterer));
    OK(geomexp_clusterer_set_mpi(clusterer, half));
    OK(geomexp_fit_f32(clusterer, pair, 2, 1, NULL, &model));
    CLOSE(objective_of(model), 2 * members);
    geomexp_model_free(model);
    geomexp_clusterer_free(clusterer);
    MPI_Comm_free(&half);
}

int main(void) {
    start_mpi();
    overlapping = skewed_rows(N, 2);
    separated = skewed_rows(N, 40);
    /* The zeros in front leave some ranks with rows but no weight. */
    for (int i = 0; i < N; i++) weights[i] = i < 3 ? 0 : 0.5 + i % 4;

    for (Split split = EVEN; split < (size > 1 ? N_SPLITS : UNEVEN); split++) {
        every_space_from_a_given_start(split, GEOMEXP_METHOD_KMEANS);
        every_space_from_a_given_start(split, GEOMEXP_METHOD_EXPECTILE);
        empty_clusters(split, split % 2 ? GEOMEXP_METHOD_EXPECTILE : GEOMEXP_METHOD_KMEANS);
        seeding_and_restarts(split);
        landmarks(split);
    }
    published_solver_and_fixed_direction();
    one_row_on_each_rank();
    floats_on_a_part_of_the_world();
    local_search();
    choice_of_radius("skewness", UNEVEN);
    choice_of_radius("auto", NONE_ON_FIRST);

    free(overlapping);
    free(separated);
    return MPI_Finalize();
}
