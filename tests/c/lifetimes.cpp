// Nothing taken from a temporary dangles. Valgrind sees what the values alone might not.
#include "check.hpp"

using namespace geomexp;

static Matrix pairs() { return {{0, 0, 0, 1, 6, 0, 6, 1}, 4, 2}; }
static const Matrix constant_pairs() { return pairs(); }

static void setters() {
    const auto kmeans = [] { return Clusterer::kmeans(2); };
    const auto check_fits = [](const Clusterer &clusterer) { CLOSE(clusterer.fit(pairs()).objective(), 1); };
    auto &&integer = kmeans().set("seed", 1);
    auto &&real = kmeans().set("tol", 0.0);
    auto &&text = kmeans().set("init", "random");
    auto &&matrix = kmeans().set("init_centers", Matrix({0, 0, 6, 0}, 2, 2));
    auto &&rows = kmeans().set_init_rows({0, 2});
    auto &&progress = kmeans().set_progress([](double) { return true; });
    const auto &chained = kmeans().set("seed", 1).set_ranks(0, 1, [](Span<double>) {});
    for (const Clusterer *clusterer : {&integer, &real, &text, &matrix, &rows, &progress}) check_fits(*clusterer);
    check_fits(chained);

    auto &&leaning = Clusterer::expectile(2).set_index_callback([](auto...) {});
    ALL_CLOSE(leaning.fit(pairs()).indices().values(), {0, 0, 0, 0});

    Clusterer named = kmeans();
    CHECK(&named.set("seed", 1).set_init_rows({0, 2}) == &named);
}

static void arrays() {
    const Model model = Clusterer::kmeans(2).set_init_rows({0, 2}).fit(pairs());
    double sum = 0;
    for (double value : model.centers().values()) sum += value;
    for (double value : constant_pairs().values()) sum += value;
    CLOSE(sum, 7 + 14);

    const Rows centers = model.centers(), constant = constant_pairs(), flat(std::vector<double>{1, 2}, 1, 2);
    const Values losses = model.row_losses(), listed = {1, 2, 3}, fixed = std::array{4.0, 5.0};
    const Labels labels = model.labels();
    CHECK(centers(1, 0) == 6 && constant(3, 1) == 1 && flat(0, 1) == 2 && labels[3] == 1);
    ALL_CLOSE(losses, {0.25, 0.25, 0.25, 0.25});
    CHECK(listed[2] == 3 && fixed[1] == 5);

    Values copy;
    {
        Values original = model.cluster_weights();
        copy = Values(original);
    }
    ALL_CLOSE(copy, {2, 2});
}

int main() {
    setters();
    arrays();
}
