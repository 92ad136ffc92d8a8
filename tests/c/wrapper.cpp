// Every call of geomexp.hpp that takes no callback, against answers worked by hand.
#include <array>

#include "check.hpp"

using namespace geomexp;
using Ints = std::vector<int32_t>;

static const Matrix pairs({0, 0, 0, 1, 6, 0, 6, 1}, 4, 2);

static void results() {
    const std::array x{0.0, 1.0, 10.0, 11.0, 500.0};
    const Model fitted = Clusterer::kmeans(2).set_init_rows({0, 2}).set("tol", 0).fit({x, 5, 1}, {3, 1, 1, 1, 0});
    for (const Model &model : {fitted, Model::load(fitted.save())}) {
        CHECK(model.method() == Method::kmeans && model.converged() && model.n_iter() >= 1);
        CHECK(model.n_rows() == 5 && model.n_columns() == 1 && model.n_clusters() == 2);
        CHECK(model.labels() == Ints{0, 0, 1, 1, 1});
        CHECK(model.sizes() == std::vector<size_t>{2, 3});
        CLOSE(model.objective(), 1.25);
        ALL_CLOSE(model.centers().values(), {0.25, 10.5});
        ALL_CLOSE(model.indices().values(), {0, 0});
        ALL_CLOSE(model.cluster_weights(), {4, 2});
        ALL_CLOSE(model.cluster_losses(), {0.75, 0.5});
        ALL_CLOSE(model.row_losses(), {0.0625, 0.5625, 0.25, 0.25, 489.5 * 489.5});
        CHECK(model.landmark_rows().empty() && model.radius_profile().rows() == 0);
        CHECK(model.predict(Matrix({2, 9}, 2, 1)) == Ints{0, 1});
        CLOSE(model.predict_losses(Matrix({2, 9, 0}, 3, 1))(1, 0), 8.75 * 8.75);
    }

    const std::vector<float> floats(pairs.values().begin(), pairs.values().end());
    const Model from_floats = Clusterer::kmeans(2).fit({floats, 4, 2});
    CLOSE(from_floats.objective(), 1);
    CHECK(from_floats.predict({floats.data(), 4, 2}) == from_floats.labels());
    CLOSE(Clusterer::kmeans(2).fit({floats, 4, 2}, {2, 2, 2, 2}).objective(), 2);
}

static void options() {
    auto clusterer = Clusterer::expectile(1);
    clusterer.set("index_radius", 0.25).set("seed", size_t{7}).set("solver", "converged");
    const Model model = clusterer.set("index_directions", Matrix({0, -3}, 1, 2)).fit(pairs);
    CHECK(model.method() == Method::expectile && model.index_radius() == 0.25);
    ALL_CLOSE(model.indices().values(), {0, -0.25});
    CHECK(option_type("seed") == OptionType::integer && option_type("init") == OptionType::string);
    CHECK(option_type("init_centers") == OptionType::matrix);

    const Matrix skewed({0, 0.1, 0.3, 0.4, 0.8, 1.5, 2.9, 6}, 8, 1);
    const Model chosen = Clusterer::expectile(1).set("index_radius_rule", "auto").fit(skewed);
    const Matrix profile = chosen.radius_profile();
    bool tried = false;
    for (size_t i = 0; i < profile.rows(); i++) tried |= profile(i, 0) == chosen.index_radius();
    CHECK(profile.columns() == 3 && tried);
}

static void kernels() {
    const Matrix x({0, 2}, 2, 1), y({1, 2, 3}, 3, 1);
    const double root3 = sqrt(3);
    ALL_CLOSE(Kernel::linear().matrix(x, y).values(), {0, 0, 0, 2, 4, 6});
    ALL_CLOSE(Kernel::linear().matrix(x, Geometry::weights({3})).values(), {0, 0, 0, 12});
    CLOSE(Kernel::linear().matrix(x, y, Geometry::gram(Matrix({5}, 1, 1)))(1, 2), 30);
    CLOSE(Kernel::polynomial(2, 1).matrix(x)(1, 1), 25);
    CLOSE(Kernel::polynomial_scaled(2, 0.5, 1).matrix(x)(1, 1), 9);
    CLOSE(Kernel::rbf(0.25).matrix(x)(0, 1), exp(-1));
    CLOSE(Kernel::rbf_median().matrix(x)(0, 1), exp(-0.5));
    CLOSE(Kernel::matern(0.5, 4).matrix(x)(0, 1), exp(-0.5));
    CLOSE(Kernel::matern_median().matrix(x)(0, 1), (1 + root3) * exp(-root3));
    CLOSE(Clusterer::kernel_kmeans(1, Kernel::rbf_median()).fit(x).bandwidth(), 0.125);

    const Model low_rank = Clusterer::kernel_expectile(2, Kernel::linear()).set("n_landmarks", 2).fit(pairs);
    CHECK(low_rank.method() == Method::kernel_expectile && low_rank.n_landmarks() == 2);
    CHECK(low_rank.landmark_rows().size() == 2 && low_rank.centers().columns() == 2);
    CLOSE(low_rank.approximation_error(), 0);

    const Matrix gram = Kernel::linear().matrix(pairs);
    const Model exact = Clusterer::kernel_kmeans(2, Kernel::precomputed()).set_init_rows({0, 2}).fit(gram);
    CHECK(exact.method() == Method::kernel_kmeans && exact.center_width() == 4);
    const Matrix cross = Kernel::linear().matrix(Matrix({5, 0.5}, 1, 2), pairs);
    CHECK(exact.predict_precomputed(cross, {25.25}) == Ints{1});
    CHECK(exact.predict_precomputed(cross) == Ints{1});
    ALL_CLOSE(exact.predict_losses_precomputed(cross, {25.25}).values(), {25, 1});
}

static void functions() {
    CHECK(version() == geomexp_version() && instruction_set() == geomexp_instruction_set());
    ALL_CLOSE(quadrature_weights({0, 1, 4}), {0.5, 2, 1.5});
    CLOSE(median_distance(Matrix({5, 5, 5, 8}, 4, 1), Geometry::weights({4})), 6);
    ALL_CLOSE(expectile_loss(Matrix({3, -1}, 2, 1), {1}, {0.5}), {3, 1});
}

static void metrics() {
    const Ints a{0, 0, 1, 1}, b{0, 1, 0, 1};
    CLOSE(adjusted_rand_index(a, b), -0.5);
    CLOSE(normalized_mutual_information(a, {1, 1, 0, 0}), 1);
    CLOSE(variation_of_information(a, b), 2 * log(2));
    CLOSE(misclassification(a, {0, 0, 0, 1}), 0.25);

    const Silhouette widths = silhouette(Matrix({0, 2, 9}, 3, 1), {1, 1, 3});
    ALL_CLOSE(widths.rows, {7.0 / 9, 5.0 / 7, 0});
    CLOSE(widths.mean, (7.0 / 9 + 5.0 / 7) / 3);
    CLOSE(davies_bouldin(pairs, a), 1.0 / 6);
    const Model stretched = Clusterer::kmeans(2).set("geometry_weights", Matrix({1, 4}, 1, 2)).fit(pairs);
    CLOSE(davies_bouldin(stretched, pairs, a), 2.0 / 6);
    CLOSE(silhouette(stretched, pairs, a).mean, 1 - 2 / (3 + sqrt(10)));

    const Matrix tailed({0, 1, 2, 3, 14}, 5, 1);
    ALL_CLOSE(Clusterer::kmeans(1).fit(tailed).tail_ratios(tailed), {10.0 / 3});
    const Matrix apart({0, 1, 2, 3, 4, 100, 101, 102, 103, 104}, 10, 1);
    CLOSE(Clusterer::kmeans(2).stability(apart, 3, 0.9), 1);
    CLOSE(Clusterer::kmeans(2).stability(apart, std::vector(10, 2.0), 3, 0.9), 1);
}

static void library_errors() {
    auto clusterer = Clusterer::kmeans(2);
    THROWS(GEOMEXP_ERROR_OPTION, "n_inits", clusterer.set("n_inits", 2));
    THROWS(GEOMEXP_ERROR_OPTION, "n_init", clusterer.set("n_init", 2.5));
    THROWS(GEOMEXP_ERROR_FORMAT, "", Model::load({1, 2, 3}));
    std::optional<Cell> cell;
    try {
        clusterer.fit(Matrix({0, 0, 0, 1, 6, NAN}, 3, 2));
    } catch (const Error &error) {
        cell = error.cell();
    }
    CHECK(cell && cell->row == 2 && cell->column == 1);
    CHECK(last_error_from_one().find("row 3") != std::string::npos);

    const Clusterer moved = std::move(clusterer);
    THROWS(GEOMEXP_ERROR_NULL, "clusterer", clusterer.fit(pairs));
    Model model = moved.fit(pairs);
    const Model kept = std::move(model);
    CLOSE(kept.objective(), 1);
    THROWS(GEOMEXP_ERROR_NULL, "model", model.labels());
    THROWS(GEOMEXP_ERROR_NULL, "model", davies_bouldin(model, pairs, kept.labels()));
}

// Each of these would have C read past the end of an array, or read something else than was given.
static void errors_that_c_cannot_see() {
    const geomexp_status shape = GEOMEXP_ERROR_SHAPE;
    auto clusterer = Clusterer::kmeans(2);
    const Model model = clusterer.fit(pairs);
    THROWS(shape, "count of values is 3, but must be 4", Matrix({1, 2, 3}, 2, 2));
    THROWS(shape, "count of values", Rows(pairs.values(), 5, 2));
    THROWS(shape, "overflow", Matrix({}, SIZE_MAX / 2 + 1, 2));
    THROWS(shape, "weights", clusterer.fit(pairs, {1, 1}));
    THROWS(shape, "weights", clusterer.fit(pairs, std::vector<double>()));
    THROWS(shape, "weights", clusterer.stability(pairs, {1, 1}, 3, 0.9));
    THROWS(shape, "columns", Kernel::linear().matrix(pairs, Matrix({1}, 1, 1)));
    THROWS(GEOMEXP_ERROR_NULL, "y", Kernel::linear().matrix(pairs, Rows(nullptr, 4, 2)));
    THROWS(shape, "geometry weights", median_distance(pairs, Geometry::weights({1})));
    THROWS(shape, "Gram", median_distance(pairs, Geometry::gram(Matrix({1}, 1, 1))));
    THROWS(shape, "Gram", Geometry::gram(Matrix({1, 0, 0, 1}, 1, 4)));
    THROWS(shape, "centre", expectile_loss(pairs, {1}, {0, 0}));
    THROWS(shape, "index", expectile_loss(pairs, {1, 1}, {0}));
    THROWS(shape, "diagonal", model.predict_precomputed(pairs, {1}));
    THROWS(shape, "diagonal", model.predict_losses_precomputed(pairs, {1}));
    THROWS(shape, "labelling", adjusted_rand_index({0, 1, 1}, {0, 1}));
    THROWS(shape, "labels", silhouette(pairs, {0, 1}));
    THROWS(shape, "labels", davies_bouldin(pairs, {0, 1}));
    THROWS(GEOMEXP_ERROR_OPTION, "NUL", clusterer.set("init", std::string("random\0ly", 9)));
    THROWS(GEOMEXP_ERROR_OPTION, "2^63", clusterer.set("seed", UINT64_MAX));
}

int main() {
    results();
    options();
    kernels();
    functions();
    metrics();
    library_errors();
    errors_that_c_cannot_see();
}
