// The mixture, the neighbour kernel, tables, curves and serving through geomexp.hpp, in both precisions.
#include <numeric>

#include "check.hpp"

using namespace geomexp;
using Ints = std::vector<int32_t>;
using Names = std::vector<std::string>;

static const Matrix pairs({0, 0, 0, 1, 6, 0, 6, 1}, 4, 2);

static FloatRows floats(const Matrix &x) {
    return {std::vector<float>(x.values().begin(), x.values().end()), x.rows(), x.columns()};
}

static Model fit_to_pairs() { return Clusterer::kmeans(2).set_init_rows({0, 2}).fit(pairs); }

static void results_by_name() {
    const Model model = fit_to_pairs();
    CLOSE(model.number("total_loss"), 37);
    ALL_CLOSE(model.result("centers").values(), {0, 0.5, 6, 0.5});
    CHECK(model.result("labels").rows() == 4 && model.result("labels").columns() == 1);
    CHECK(model.has_result("sizes") && !model.has_result("shares"));
    for (const ResultInfo &info : model.results()) {
        CHECK(model.result(info.name).rows() == info.shape[0]);
        if (info.name == "labels") CHECK(info.type == ResultType::position && info.axes == "n");
    }
    THROWS(GEOMEXP_ERROR_ARGUMENT, "unknown result", model.result("centres"));
    THROWS(GEOMEXP_ERROR_UNSUPPORTED, "shares", model.result("shares"));
    THROWS(GEOMEXP_ERROR_SHAPE, "sizes", model.number("sizes"));
}

static void column_names() {
    CHECK(fit_to_pairs().column_names().empty());
    const Model model = Model::load(fit_to_pairs().with_column_names({"x", ""}).save());
    CHECK(model.column_names() == Names{"x", ""});
    CHECK(model.match_columns({"x", ""}) == std::vector<size_t>{0, 1});
    THROWS(GEOMEXP_ERROR_ARGUMENT, "column 1 has no name", model.match_columns({"", "id", "x"}));
    THROWS(GEOMEXP_ERROR_ARGUMENT, "no column", model.match_columns({"id", "y"}));
    CHECK(match_columns({"x", "y"}, {"y", "id", "x"}) == std::vector<size_t>{2, 0});

    const Model named = Clusterer::kmeans(2).set_init_rows({0, 2}).fit(Dataset(pairs).column_names({"x", "y"}));
    const Dataset frame = Dataset::from_columns({{6, 0, 1}, {9, 9, 9}, {0, 6, 5}}).column_names({"y", "id", "x"});
    CHECK(named.predict(frame) == Ints{0, 1, 1});
    CHECK(named.advice().size() == 1 && named.advice()[0].find("Column \"x\" holds 97.3%") == 0);
    CHECK(named.choices().empty());
    const Model mixture = Clusterer::mixture(1).set("scatter", "shared_diagonal").set("columns", "all").fit(pairs);
    CHECK(mixture.choices() == std::vector<std::string>{"Model: one diagonal scatter for all clusters."});
    THROWS(GEOMEXP_ERROR_ARGUMENT, "NUL", model.with_column_names({"x", std::string("a\0b", 3)}));
}

static void own_rows_and_weights() {
    const Model model = fit_to_pairs();
    model.check_rows(pairs);
    THROWS(GEOMEXP_ERROR_ARGUMENT, "row 1", model.check_rows(Matrix({0, 0, 6, 0, 0, 1, 6, 1}, 4, 2)));
    const Matrix x({0, 2, 9}, 3, 1), repeated({0, 0, 2, 9}, 4, 1);
    CLOSE(silhouette_weighted(x, {1, 1, 3}, {2, 1, 1}).mean, silhouette(repeated, {1, 1, 1, 3}).mean);
    CLOSE(silhouette_weighted(Clusterer::kmeans(1).fit(x), x, {1, 1, 3}, {2, 1, 1}).rows[0], 8.0 / 9);
    THROWS(GEOMEXP_ERROR_SHAPE, "weights", silhouette_weighted(x, {1, 1, 3}, {2, 1}));
}

static void sweep() {
    const Matrix x({0, 2, 10, 12}, 4, 1);
    const auto rows = Clusterer::kmeans(1).sweep_k(Dataset(floats(x)).weights({2, 2, 2, 2}), {1, 2, 3});
    CHECK(rows.size() == 3 && rows[1].k == 2 && std::isnan(rows[0].silhouette) && rows[1].stability == 1);
    CLOSE(rows[1].objective, 8);
    // Four rows cannot show more than one population does.
    auto fits = Clusterer::kmeans(1).sweep_k(x, {1, 2, 3, 4}, {false, false});
    CHECK(fits[3].structure == 0 && suggested_k(fits).k == 1 && suggested_k(fits).rule == "evidence");
    fits[0].structure = NAN;
    const Suggestion elbow = suggested_k(fits);
    CHECK(elbow.k == 2 && elbow.rule == "elbow");
}

static void chosen_and_explained() {
    std::vector<double> cells;
    for (int i = 0; i < 120; i++) cells.insert(cells.end(), {sin(i), 20 * (i % 2) + cos(3 * i)});
    const Dataset x = Dataset(Matrix(cells, 120, 2)).column_names({"noise", "side"});
    const Clusterer clusterer = Clusterer::automatic(2);
    const Model model = clusterer.fit(x);
    CHECK(model.method() == Method::mixture && model.candidate_names()[0] == "mixture");
    CHECK(model.choices()[0].find("Chose the mixture") == 0);

    const Description description = model.describe(x);
    const Profile &first = description.profiles[0];
    CHECK(description.profiles.size() == 4 && first.name == "side" && first.column == 1 && first.weight == 60);
    CHECK(fabs(first.quartiles[1] - (model.labels()[0] == 0 ? 0 : 20)) < 0.5 && description.highlights.size() == 2);
    THROWS(GEOMEXP_ERROR_SHAPE, "labels", model.describe(x, {0, 1}));

    const Matrix rows({0, 0, 0, 10}, 2, 2);
    CHECK(model.typicality(rows)[0] > 0.2 && model.typicality(rows)[1] < 0.01 && model.blame(rows)(1, 1) > 0.9);
    const Clusterer kmeans = Clusterer::kmeans(2);
    const Evidence evidence = kmeans.evidence(kmeans.fit(x), x);
    CHECK(evidence.has_structure && evidence.leak == 0 && evidence.cluster_stability == std::vector<double>{1, 1});
}

static void mixture() {
    // One Gaussian with no prior has the rows' mean 1 and variance 4.
    const Matrix x({-1, -1, 3, 3}, 4, 1), at({1, 3}, 2, 1);
    const Model model =
        Clusterer::mixture(1).set("tails", "gaussian").set("lean", "none").set("shrinkage", 0).fit(x);
    const double peak = -log(8 * acos(-1.0)) / 2;
    CHECK(model.method() == Method::mixture);
    CHECK(fabs(model.predict_log_density(at)[0] - peak) < 1e-4);
    CHECK(fabs(model.predict_log_density(floats(at))[1] - (peak - 0.5)) < 1e-4);
    ALL_CLOSE(model.predict_probabilities(at).values(), {1, 1});
    ALL_CLOSE(model.predict_probabilities(floats(at)).values(), {1, 1});
    const Draws draws = model.draw(2000, 7);
    CHECK(draws.labels == Ints(2000, 0) && draws.x.values() == model.draw(2000, 7).x.values());
    CHECK(fabs(std::accumulate(draws.x.values().begin(), draws.x.values().end(), 0.0) / 2000 - 1) < 0.2);
    THROWS(GEOMEXP_ERROR_UNSUPPORTED, "mixture", fit_to_pairs().predict_probabilities(pairs));
}

static void neighbours() {
    std::vector<double> rings;
    Ints truth;
    for (int i = 0; i < 120; i++) {
        const double radius = i % 2 ? 4 : 1, angle = i * acos(-1.0) / 60;
        rings.insert(rings.end(), {radius * cos(angle), radius * sin(angle)});
        truth.push_back(i % 2);
    }
    const Model model = Clusterer::kernel_kmeans(2, Kernel::neighbors(5)).fit({rings, 120, 2});
    CLOSE(adjusted_rand_index(model.labels(), truth), 1);
    CLOSE(model.number("n_neighbors"), 5);
}

static void tables() {
    const Model scaled = Clusterer::kmeans(2).set("scale", "standard").fit(pairs);
    const Matrix centers = scaled.result("scale_centers"), spreads = scaled.result("scale_spreads");
    ALL_CLOSE(centers.values(), {3, 0.5});
    ALL_CLOSE(scaled.transform(Matrix({6, 0}, 1, 2)).values(), {3 / spreads(0, 0), -0.5 / spreads(1, 0)});
    ALL_CLOSE(scaled.transform(floats(pairs)).values(), scaled.transform(pairs).values());
    CHECK(Clusterer::kmeans(2).set("n_components", 1).fit(pairs).transform(pairs).columns() == 1);

    const Model holed = Clusterer::kmeans(2).set("missing", "allow").fit(pairs);
    const Matrix row({6, NAN}, 1, 2);
    ALL_CLOSE(holed.fill_missing(row).values(), {6, 0.5});
    ALL_CLOSE(holed.fill_missing(floats(row)).values(), {6, 0.5});

    const Matrix x({0, 1, 10, 11, 500}, 5, 1);
    const Model trimmed = Clusterer::kmeans(2).set("trim", 0.2).set_init_rows({0, 2}).fit(x);
    CHECK(trimmed.labels() == Ints{0, 0, 1, 1, -1});
    trimmed.check_rows(x);
    const Silhouette widths = silhouette(trimmed, x, trimmed.labels());
    CLOSE(widths.mean, (19.0 / 21 + 17.0 / 19) / 2);
    CHECK(isnan(widths.rows[4]));
}

static void serving() {
    const Model model = fit_to_pairs().with_threads(1).slim();
    const Matrix row({5, 0.5}, 1, 2);
    for (const Top &top : {model.predict_top(row, 2), model.predict_top(floats(row), 2)}) {
        CHECK(top.labels == Ints{1, 0});
        ALL_CLOSE(top.losses.values(), {1, 25});
    }
    ALL_CLOSE(model.predict_losses(floats(row)).values(), {25, 1});
    THROWS(GEOMEXP_ERROR_UNSUPPORTED, "slim", model.labels());
    THROWS(GEOMEXP_ERROR_ARGUMENT, "m is", model.predict_top(row, SIZE_MAX / 64));
    CHECK(model.predict_top(Matrix({}, 0, 2), 1).labels.empty());

    const Matrix batch({9, 0.5}, 1, 2);
    CLOSE(model.update(batch).centers()(1, 0), 7);
    CLOSE(model.update(floats(batch), {2}).centers()(1, 0), 7.5);
    CLOSE(model.with_forgetting(0.5).update(batch).centers()(1, 0), 7.5);
    THROWS(GEOMEXP_ERROR_CANCELLED, "", model.update(batch, {}, [](double) { return false; }));
    CLOSE(model.update(floats(batch), {2}, [](double) { return true; }).centers()(1, 0), 7.5);
    THROWS(GEOMEXP_ERROR_SHAPE, "weights", model.update(batch, {1, 1}));

    const Matrix centers({0, 10}, 2, 1), indices({-0.9, -0.9}, 2, 1), six({6}, 1, 1);
    CHECK(Model::from_centers(centers).predict(six) == Ints{1});
    CHECK(Model::from_centers_and_indices(centers, indices).predict(six) == Ints{0});
    CLOSE(Model::from_centers(centers, {1, 3}).update(six).centers()(1, 0), 9);
    THROWS(GEOMEXP_ERROR_SHAPE, "indices", Model::from_centers_and_indices(centers, six));
}

static void precomputed_floats() {
    const Matrix gram = Kernel::linear().matrix(pairs), cross({0, 1, 30, 31}, 1, 4);
    const Model model = Clusterer::kernel_kmeans(2, Kernel::precomputed()).set_init_rows({0, 2}).fit(gram);
    CHECK(model.predict_precomputed(floats(cross)) == Ints{1});
    ALL_CLOSE(model.predict_losses_precomputed(floats(cross), {26}).values(), {25.25, 1.25});
    ALL_CLOSE(model.predict_top_precomputed(cross, {26}, 1).losses.values(), {1.25});
    CHECK(model.predict_top_precomputed(floats(cross), {26}, 2).labels == Ints{1, 0});
}

static void categories() {
    const Matrix codes({0, 1, 2, 0, 1, 2}, 6, 1), later({1, 0, 2}, 3, 1);
    const Model model = Clusterer::kmeans(3).fit(Dataset(codes).column_type(0, "unordered", {"red", "green", "blue"}));
    CHECK(model.column_types() == std::vector<std::string>{"unordered"});
    CHECK(model.levels(0) == std::vector<std::string>{"red", "green", "blue"});
    const Dataset renamed = Dataset(later).column_type(0, "unordered", {"blue", "red", "pink"});
    const Ints labels = model.predict(renamed), own = model.labels();
    CHECK(labels[0] == own[0] && labels[1] == own[2]);
    CHECK(model.count_unseen_levels(renamed) == std::vector<size_t>{1});
    THROWS(GEOMEXP_ERROR_ARGUMENT, "factor", model.predict(Dataset(later).column_type(0, "factor")));
}

static void curves() {
    // Straight lines, of slope 1 or -1, at levels that hide their slopes.
    const size_t n = 8, d = 12;
    std::vector<double> values, times, grid(d);
    Ints curve, slopes;
    std::iota(grid.begin(), grid.end(), 0.0);
    for (int i = 0; i < int(n); i++) {
        slopes.push_back(i % 2 ? 1 : -1);
        for (double t : grid) {
            values.push_back(100 * i + slopes.back() * t);
            times.push_back(t);
            curve.push_back(i);
        }
    }
    const Matrix x(values, n, d);
    const Measurements lines{curve, times, values, n};
    Smoothing smoothing;
    smoothing.derivative = 1;
    for (const Smoother &learned : {Smoother::learn(x, grid, smoothing), Smoother::learn(floats(x), grid, smoothing),
                                    Smoother::learn_long(lines, smoothing)}) {
        const Model model = Clusterer::kmeans(2).set_smoother(learned).fit(learned.smooth(x, grid));
        CLOSE(adjusted_rand_index(model.labels(), slopes), 1);
        const Smoother kept = Smoother::load(Model::load(model.save()).smoother()->save());
        CHECK(model.predict(kept.smooth_long(lines)) == model.labels());
        CHECK(fabs(kept.evaluate(kept.smooth(floats(x), grid), {4.5})(1, 0) - 1) < 1e-2);
        CHECK(fabs(kept.evaluate(kept.smooth(x, grid), {4.5}, 0)(1, 0) - 104.5) < 1e-2);
        ALL_CLOSE(kept.result("range"), {0, 11});
    }
    CHECK(!fit_to_pairs().smoother());
    THROWS(GEOMEXP_ERROR_SHAPE, "grid", Smoother::learn(x, {1, 2}));
    THROWS(GEOMEXP_ERROR_SHAPE, "times", Smoother::learn_long({curve, grid, values, n}));
}

static void series() {
    // Slow and quick waves in any phase, and one bump that comes later and later.
    const size_t n = 12, d = 60;
    std::vector<double> waves, bumps;
    Ints kinds;
    for (int i = 0; i < int(n); i++) {
        kinds.push_back(i % 2);
        for (int t = 0; t < int(d); t++) {
            waves.push_back(sin((0.3 + 0.6 * kinds.back()) * t + i));
            bumps.push_back(i + exp(-pow((t - 20 - i) / 4.0, 2)));
        }
    }
    const Matrix wave(waves, n, d), bump(bumps, n, d);
    const Series both = Series().grid("wave", wave).grid("bump", bump);
    const Smoother learned = Smoother::learn_features(both, {8, "level_and_scale", 1});
    const Model model = Model::load(Clusterer::kmeans(2).set_smoother(learned).fit(learned.apply(both)).save());
    CLOSE(adjusted_rand_index(model.labels(), kinds), 1);
    const Matrix again = model.smoother()->apply(Series().grid("bump", bump).grid("wave", wave));
    CHECK(again.columns() == 64 && model.predict(again) == model.labels() && learned.channel_name(1) == "bump");
    const auto typical = model.typical_series(again, n);
    CHECK(typical[1].size() == n / 2 && model.labels()[typical[1][0]] == 1);
    THROWS(GEOMEXP_ERROR_SHAPE, "channels", learned.smooth(wave));

    Smoothing smoothing;
    smoothing.remove = "level";
    smoothing.max_shift = 20;
    const auto shifts = Smoother::learn(bump, {}, smoothing).apply_with_shifts(Series().grid("", bump)).second;
    for (size_t i = 0; i < n; i++) CHECK(fabs(shifts[i] - (double(i) - 5.5)) < 0.1);
}

int main() {
    results_by_name();
    column_names();
    own_rows_and_weights();
    sweep();
    chosen_and_explained();
    mixture();
    neighbours();
    tables();
    serving();
    precomputed_floats();
    categories();
    curves();
    series();
}
