// The C++ header across ranks: an exception on one rank leaves no other waiting.
#include "../c/check.hpp"
#include "ranks.h"

int main() {
    start_mpi();
    const bool guilty = rank == size - 1;
    const geomexp::Matrix pair({100.0 * rank, 100.0 * rank + 2}, 2, 1);
    auto clusterer = geomexp::Clusterer::kmeans(static_cast<size_t>(size));
    geomexp::check(geomexp_clusterer_set_mpi(clusterer.handle(), MPI_COMM_WORLD));

    if (guilty) {
        THROWS(GEOMEXP_ERROR_SHAPE, "weights", clusterer.fit(pair, {1, 1, 1}));
        clusterer.set_progress([](double) -> bool { throw geomexp::Error(-1, "my own"); });
        THROWS(-1, "my own", clusterer.fit(pair));
    } else {
        THROWS(GEOMEXP_ERROR_SHAPE, naming(size - 1), clusterer.fit(pair, {1, 1}));
        THROWS(GEOMEXP_ERROR_CANCELLED, naming(size - 1), clusterer.fit(pair));
    }
    CLOSE(clusterer.set_progress({}).fit(pair).objective(), 2 * size);

    const geomexp::Dataset wide = geomexp::Matrix({0, 100.0 * rank, 2, 100.0 * rank}, 2, 2);
    CHECK(clusterer.fit(wide.column_names({"a", "b"})).column_names().size() == 2);
    if (size > 1)
        THROWS(GEOMEXP_ERROR_OPTION, "names of the columns",
               clusterer.fit(guilty ? wide.column_names({"b", "a"}) : wide.column_names({"a", "b"})));
    THROWS(GEOMEXP_ERROR_UNSUPPORTED, "across ranks", clusterer.sweep_k(pair, {1, 2}));

    // The last rank has no rows, and the sum is a lambda.
    auto by_lambda = geomexp::Clusterer::kmeans(1);
    by_lambda.set_ranks(rank, size, [](geomexp::Span<double> values) {
        MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                      MPI_COMM_WORLD);
    });
    const size_t n = guilty && size > 1 ? 0 : 2;
    const geomexp::Model model = by_lambda.fit({std::vector<double>(n, 7), n, 1}, std::vector<double>(n, 2));
    CHECK(model.labels().size() == n);
    CLOSE(model.centers()(0, 0), 7);
    return MPI_Finalize();
}
