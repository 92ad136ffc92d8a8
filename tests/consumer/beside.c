/* Calls geomexp and neighbour.rs, both linked statically. */
#include <geomexp.h>

int neighbour_unwinds(void);

int main(void) {
    const double x[] = {0, 2};
    geomexp_clusterer *clusterer = NULL;
    geomexp_model *model = NULL;
    double cost = 0;
    if (geomexp_kmeans_new(1, &clusterer) || geomexp_fit(clusterer, x, 2, 1, NULL, &model) ||
        geomexp_model_objective(model, &cost))
        return 1;
    geomexp_model_free(model);
    geomexp_clusterer_free(clusterer);
    return !(cost == 2 && neighbour_unwinds());
}
