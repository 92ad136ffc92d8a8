/* The library's own threads, a cancel while they run, and callers' threads on shared handles. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>

#include "check.h"

enum { ROWS = 50000, SHARED_ROWS = 500, CALLERS = 3 };

static double *x;
static pthread_t main_thread;

static geomexp_status cancel_third_call(void *user, double fraction) {
    CHECK(fraction >= 0 && pthread_equal(pthread_self(), main_thread));
    return ++*(int *)user == 3;
}

static void workers_cancel_and_agree(void) {
    geomexp_clusterer *clusterer;
    geomexp_model *model = NULL;
    int calls = 0;

    OK(geomexp_expectile_new(4, &clusterer));
    OK(geomexp_clusterer_set_int(clusterer, "n_threads", 2));
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 1000000));
    OK(geomexp_clusterer_set_progress(clusterer, cancel_third_call, &calls));
    FAILS(geomexp_fit(clusterer, x, ROWS, 2, NULL, &model), GEOMEXP_ERROR_CANCELLED, "cancel");
    CHECK(calls == 3 && model == NULL);

    OK(geomexp_clusterer_set_progress(clusterer, NULL, NULL));
    OK(geomexp_clusterer_set_int(clusterer, "n_init", 1));
    OK(geomexp_clusterer_set_int(clusterer, "n_refine", 0));
    OK(geomexp_clusterer_set_int(clusterer, "max_iter", 3));
    const double on_two = fitted_objective(clusterer, x, ROWS, 2);
    OK(geomexp_clusterer_set_int(clusterer, "n_threads", 1));
    CHECK(fitted_objective(clusterer, x, ROWS, 2) == on_two);
    geomexp_clusterer_free(clusterer);
}

static geomexp_clusterer *shared_clusterer;
static geomexp_model *shared_model;

/* Ends with an error pending, whose message must be this thread's alone and go when it does. */
static void *use_shared_handles(void *own_name) {
    int32_t labels[SHARED_ROWS], predicted[SHARED_ROWS], type;
    FAILS(geomexp_option_type(own_name, &type), GEOMEXP_ERROR_OPTION, own_name);
    CHECK(fitted_objective(shared_clusterer, x, SHARED_ROWS, 2) == objective_of(shared_model));
    OK(geomexp_model_labels(shared_model, labels, SHARED_ROWS));
    OK(geomexp_predict(shared_model, x, SHARED_ROWS, 2, predicted, SHARED_ROWS));
    CHECK(memcmp(labels, predicted, sizeof labels) == 0);
    CHECK(strstr(geomexp_last_error(), own_name) != NULL);
    return NULL;
}

static void callers_share_handles(void) {
    char names[CALLERS][8] = {"first", "second", "third"};
    pthread_t threads[CALLERS];
    OK(geomexp_kmeans_new(4, &shared_clusterer));
    OK(geomexp_fit(shared_clusterer, x, SHARED_ROWS, 2, NULL, &shared_model));
    for (int i = 0; i < CALLERS; i++)
        CHECK(pthread_create(&threads[i], NULL, use_shared_handles, names[i]) == 0);
    for (int i = 0; i < CALLERS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    geomexp_model_free(shared_model);
    geomexp_clusterer_free(shared_clusterer);
}

int main(void) {
    main_thread = pthread_self();
    x = wave_rows(ROWS);
    workers_cancel_and_agree();
    callers_share_handles();
    free(x);
    return 0;
}
