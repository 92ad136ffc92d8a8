/* Prints the library's version and the cost of two pairs of points: four times 0.5 squared. */
#include <geomexp.h>
#include <stdio.h>

int main(void) {
    const double x[] = {0, 0, 0, 1, 6, 0, 6, 1};
    geomexp_clusterer *clusterer = NULL;
    geomexp_model *model = NULL;
    double cost = 0;
    if (geomexp_kmeans_new(2, &clusterer) || geomexp_fit(clusterer, x, 4, 2, NULL, &model) ||
        geomexp_model_objective(model, &cost)) {
        fprintf(stderr, "%s\n", geomexp_last_error());
        return 1;
    }
    printf("%s %g\n", geomexp_version(), cost);
    geomexp_model_free(model);
    geomexp_clusterer_free(clusterer);
    return 0;
}
