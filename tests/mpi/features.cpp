// Each feature gives across ranks what it gives in one process, or is refused on all of them.
#include <algorithm>
#include <functional>

#include "../c/check.hpp"
#include "ranks.h"

using namespace geomexp;

constexpr size_t N = 400;

static Model fit_together(Clusterer clusterer, const Matrix &x, Split split) {
    const Share share = share_of(split, x.rows());
    check(geomexp_clusterer_set_mpi(clusterer.handle(), MPI_COMM_WORLD));
    return clusterer.fit(Rows(x.data() + share.first * x.columns(), share.n, x.columns()));
}

static void check_agrees(const Matrix &together, const Matrix &alone, const std::string &what) {
    // Sums in another order may stop an iteration at a slightly different place.
    constexpr double TOLERANCE = 1e-5;
    check_same_on_all_ranks(together.data(), together.values().size() * sizeof(double));
    CHECK(together.values().size() == alone.values().size());
    for (size_t i = 0; i < alone.values().size(); i++) {
        const double a = together.data()[i], b = alone.data()[i];
        check_true(a == b || fabs(a - b) <= TOLERANCE * (1 + fabs(b)), what.c_str(), __FILE__, __LINE__);
    }
}

static void check_equals_one_process(const std::string &what, const Matrix &x, std::function<Clusterer()> make) {
    const auto started = [&] { return make().set_init_rows({5, 150, 250, N - 2}).set("n_threads", 1); };
    const Model alone = started().fit(x);
    for (const Split split : {UNEVEN, NONE_ON_FIRST}) {
        const Model together = Model::load(fit_together(started(), x, split).save());
        check_true(together.predict(x) == alone.labels(), what.c_str(), __FILE__, __LINE__);
        check_agrees(together.predict_losses(x), alone.predict_losses(x), what);
        for (const char *name : {"objective", "sizes", "cluster_means", "cluster_sds", "n_rows_seen"})
            check_agrees(together.result(name), alone.result(name), what + ": " + name);
    }
}

// Four topics of 50 words each. The first rank's rows start anywhere in the arrays.
static void check_sparse_topics() {
    std::vector<int> offsets{0}, words;
    for (size_t i = 0; i < N; i++) {
        for (size_t j = 0; j < 50; j++)
            if ((i * 31 + j * j * (i % 13 + 1)) % 7 < 2 || j == i % 50) words.push_back(int(i / 100 * 50 + j));
        offsets.push_back(int(words.size()));
    }
    const std::vector<double> ones(words.size(), 1);
    const auto rows = [&](size_t first, size_t n) {
        return Dataset::sparse_rows(n, 200, offsets.data() + first, words.data(), ones.data(), ones.size());
    };
    const auto make = [] { return Clusterer::kmeans(4).set("scale", "tfidf").set("metric", "cosine"); };
    for (const Split split : {UNEVEN, NONE_ON_FIRST}) {
        const Share share = share_of(split, N);
        Clusterer clusterer = make().set_init_rows({5, 150, 250, N - 2});
        const Model alone = clusterer.fit(rows(0, N));
        check(geomexp_clusterer_set_mpi(clusterer.handle(), MPI_COMM_WORLD));
        check_agrees(clusterer.fit(rows(share.first, share.n)).centers(), alone.centers(), "sparse rows");
    }
}

// Waves of three paces, in any phase. The fit counts them, and makes two clusters of them by a graph.
static void check_kinds_of_series() {
    std::vector<double> waves;
    for (size_t i = 0; i < N; i++)
        for (size_t t = 0; t < 64; t++)
            waves.push_back(sin(0.3 * double((1 + i % 3) * t) + double(i)) + 0.2 * sin(double((i + 1) * (t + 1) * (i + t))));
    const Series series = Series().grid("", Matrix(waves, N, 64));
    const Smoother filters = Smoother::learn_features(series, {24});
    const Matrix features = filters.apply(series);
    for (const size_t most : {2, 6}) {
        Clusterer clusterer = Clusterer::automatic(most);
        clusterer.set("k_min", 1).set("n_threads", 1).set_smoother(filters);
        const Model model = fit_together(std::move(clusterer), features, NONE_ON_FIRST);
        CHECK(model.n_clusters() == std::min<size_t>(most, 3));
        const auto labels = model.predict(features);
        for (size_t i = 0; i < N; i++) CHECK(labels[i] == labels[i % 3]);
        check_same_on_all_ranks(labels.data(), N * sizeof labels[0]);
    }
}

int main() {
    start_mpi();
    double *rows = skewed_rows(N, 6);
    const Matrix x({rows, rows + N * D}, N, D);
    for (size_t i = 1; i < N; i += 7) rows[i * D + i % D] = NAN;
    const Matrix holed({rows, rows + N * D}, N, D);
    free(rows);

    for (const char *scale : {"standard", "robust", "power"})
        check_equals_one_process(scale, x, [&] { return Clusterer::expectile(K).set("scale", scale); });
    check_equals_one_process("components", x, [] { return Clusterer::kmeans(K).set("n_components", 2); });
    check_equals_one_process("trim", x, [] { return Clusterer::kmeans(K).set("trim", 0.05); });
    check_equals_one_process("holes", holed, [] { return Clusterer::expectile(K).set("missing", "allow"); });
    check_equals_one_process("mixture", x, [] { return Clusterer::mixture(K); });
    check_equals_one_process("mixture with holes", holed, [] { return Clusterer::mixture(K).set("missing", "allow"); });
    check_equals_one_process("neighbours", x, [] { return Clusterer::kernel_kmeans(K, Kernel::neighbors()); });

    check_sparse_topics();

    std::vector<double> far = x.values();
    for (size_t i = 0; i < N; i++) far[i * D] += 1e8;
    check_equals_one_process("far landmarks", Matrix(far, N, D), [] {
        return Clusterer::kernel_expectile(K, Kernel::linear()).set("n_landmarks", int{D});
    });

    std::vector<double> waves;
    for (size_t i = 0; i < N; i++)
        for (int t = 0; t < 10; t++) waves.push_back(x(i, 0) + x(i, 1) * sin(t / 2.0) + x(i, 2) * cos(t / 2.0));
    const Smoother smoother = Smoother::learn(Matrix(waves, N, 10));
    const Matrix curves = smoother.smooth(Matrix(waves, N, 10));
    check_equals_one_process("curves", curves, [&] { return Clusterer::kmeans(K).set_smoother(smoother); });
    const Series series = Series().grid("", Matrix(waves, N, 10));
    const Smoother filters = Smoother::learn_features(series, {8});
    check_equals_one_process("features", filters.apply(series), [&] { return Clusterer::kmeans(K).set_smoother(filters); });

    check_kinds_of_series();

    // With no start given, ranks draw other rows than one process does, but must agree with each other.
    const Model chosen = fit_together(Clusterer::mixture(K + 1).set("k_min", K - 1).set("n_threads", 1), x, EVEN);
    CHECK(chosen.n_clusters() == K);
    check_same_on_all_ranks(chosen.centers().data(), K * D * sizeof(double));

    if (size > 1) {
        Smoothing own;
        own.lambda = 1 + rank;
        own.n_basis = smoother.n_basis();
        const Smoother differing = Smoother::learn(Matrix(waves, N, 10), {}, own);
        THROWS(GEOMEXP_ERROR_OPTION, "disagree", fit_together(Clusterer::kmeans(K).set_smoother(differing), curves, EVEN));
        THROWS(GEOMEXP_ERROR_OPTION, "scale",
               fit_together(Clusterer::kmeans(K).set("scale", rank ? "robust" : "power"), x, EVEN));
    }
    THROWS(GEOMEXP_ERROR_UNSUPPORTED, "n_landmarks", fit_together(Clusterer::kernel_kmeans(K, Kernel::linear()), x, EVEN));
    return MPI_Finalize();
}
