// Lambdas as callbacks: what they see, how long they live, and where their exceptions go.
#include <thread>

#include "check.hpp"

using namespace geomexp;

static const Matrix pairs({0, 0, 0, 1, 6, 0, 6, 1}, 4, 2);

// No std::exception, so it can only arrive as itself.
struct Thrown {
    int id;
};

template <class Body>
static int id_thrown_by(Body body) {
    try {
        body();
    } catch (const Thrown &thrown) {
        return thrown.id;
    }
    return 0;
}

static void dot_products(Rows x, Rows y, MatrixSpan<double> out) {
    for (size_t i = 0; i < x.rows(); i++)
        for (size_t j = 0; j < y.rows(); j++) out(i, j) = x(i, 0) * y(j, 0) + x(i, 1) * y(j, 1);
}

static void progress() {
    auto clusterer = Clusterer::kmeans(2);
    clusterer.set_progress([](double) { return false; });
    THROWS(GEOMEXP_ERROR_CANCELLED, "cancel", clusterer.fit(pairs));
    clusterer.set_progress([](double) -> bool { throw Thrown{1}; });
    CHECK(id_thrown_by([&] { clusterer.fit(pairs); }) == 1);
    THROWS(GEOMEXP_ERROR_OPTION, "unheard_of", clusterer.set("unheard_of", 1.5));
    CLOSE(clusterer.set_progress({}).fit(pairs).objective(), 1);

    int calls = 0;
    clusterer.set_progress([&](double) { return ++calls > 0; });
    const Clusterer moved = std::move(clusterer);
    CLOSE(moved.fit(pairs).objective(), 1);
    CHECK(calls > 0);

    CHECK(id_thrown_by([] { silhouette(pairs, {0, 0, 1, 1}, 1, [](double) -> bool { throw Thrown{2}; }); }) == 2);
}

static void index_rules() {
    const auto lean_down = [](Rows x, Labels labels, Rows centers, double radius, MatrixSpan<double> indices) {
        CHECK(x.rows() == 4 && x(2, 0) == 6 && labels.size() == 4 && centers.rows() == 2);
        for (size_t c = 0; c < indices.rows(); c++) {
            indices(c, 0) = 0;
            indices(c, 1) = -radius;
        }
    };
    auto clusterer = Clusterer::expectile(2);
    clusterer.set_init_rows({0, 2}).set_index_callback([](auto...) { throw Thrown{3}; });
    CHECK(id_thrown_by([&] { clusterer.fit(pairs); }) == 3);
    clusterer.set_index_callback(lean_down, [](auto...) { throw Thrown{4}; });
    CHECK(id_thrown_by([&] { clusterer.fit(pairs); }) == 4);
    ALL_CLOSE(clusterer.set_index_callback(lean_down).fit(pairs).indices().values(), {0, -0.5, 0, -0.5});
}

static void tie_and_empty_cluster_rules() {
    auto clusterer = Clusterer::kmeans(2).set_init_rows({0, 2}).set_tie_callback([](auto...) { throw Thrown{6}; });
    CHECK(id_thrown_by([&] { clusterer.fit(pairs); }) == 6);
    clusterer.set_tie_callback([](Rows losses, Span<std::int32_t> labels) {
        CHECK(losses.rows() == 4 && losses.columns() == 2);
        for (size_t i = 0; i < labels.size(); i++) labels[i] = i == 3;
    });
    CHECK(clusterer.fit(pairs).labels() == std::vector<std::int32_t>({0, 0, 0, 1}));

    // Both centres start on one row, which leaves the second cluster empty.
    clusterer.set_tie_callback({}).set_init_rows({2, 2}).set_empty_cluster_callback([](auto...) { throw Thrown{7}; });
    CHECK(id_thrown_by([&] { clusterer.fit(pairs); }) == 7);
    clusterer.set_empty_cluster_callback([](Rows x, Labels, MatrixSpan<double> centers, MatrixSpan<double>) {
        for (size_t j = 0; j < x.columns(); j++) centers(1, j) = x(0, j);
    });
    CHECK(clusterer.fit(pairs).labels() == std::vector<std::int32_t>({1, 1, 0, 0}));
}

static void a_model_keeps_its_kernel_alive() {
    auto should_throw = std::make_shared<bool>(false);
    const auto make_kernel = [&] {
        return Kernel::callback([should_throw](Rows x, Rows y, MatrixSpan<double> out) {
            if (*should_throw) throw Thrown{5};
            dot_products(x, y, out);
        });
    };
    {
        const Model model = Clusterer::kernel_kmeans(2, make_kernel()).fit(pairs);
        const Model loaded = Model::load(model.save(), make_kernel());
        CHECK(should_throw.use_count() == 3);
        CLOSE(model.objective(), 1);
        CHECK(model.predict(pairs) == model.labels() && loaded.predict(pairs) == model.labels());

        *should_throw = true;
        CHECK(id_thrown_by([&] { model.predict(pairs); }) == 5);
        CHECK(id_thrown_by([&] { make_kernel().matrix(pairs); }) == 5);
        CHECK(id_thrown_by([&] { Clusterer::kernel_kmeans(2, make_kernel()).fit(pairs); }) == 5);
    }
    CHECK(should_throw.use_count() == 1);
    THROWS(GEOMEXP_ERROR_NULL, "", Kernel::callback({}));
}

static void sums() {
    auto clusterer = Clusterer::kmeans(2);
    clusterer.set_ranks(0, 1, [](Span<double>) { throw Thrown{6}; });
    CHECK(id_thrown_by([&] { clusterer.fit(pairs); }) == 6);

    // The library tells the other ranks of a cancel, so the sum runs while an exception waits.
    bool waiting = false;
    int sums_while_waiting = 0;
    clusterer.set_progress([&](double) -> bool {
        waiting = true;
        throw Thrown{7};
    });
    clusterer.set_ranks(0, 1, [&](Span<double>) {
        THROWS(GEOMEXP_ERROR_ARGUMENT, "gamma", Kernel::rbf(-1));
        sums_while_waiting += waiting;
    });
    CHECK(id_thrown_by([&] { clusterer.fit(pairs); }) == 7);
    CHECK(sums_while_waiting > 0);
    CLOSE(clusterer.set_progress({}).fit(pairs).objective(), 1);
}

// Each lambda reads its own capture after destroying the handle that owned it.
static void a_lambda_may_destroy_what_runs_it() {
    const std::vector<int> capture{1};
    std::optional<Clusterer> clusterer = Clusterer::kmeans(2);
    clusterer->set_progress([&clusterer, capture](double) {
        if (clusterer) clusterer->set_progress({});
        clusterer.reset();
        return capture[0] == 1;
    });
    CLOSE(clusterer->fit(pairs).objective(), 1);
    CHECK(!clusterer);

    std::optional<Model> model;
    model = Clusterer::kernel_kmeans(2, Kernel::callback([&model, capture](Rows x, Rows y, MatrixSpan<double> out) {
                model.reset();
                if (capture[0] == 1) dot_products(x, y, out);
            })).fit(pairs);
    const auto labels = model->labels();
    CHECK(model->predict(pairs) == labels && !model);
}

static void each_thread_gets_its_own_exception() {
    static thread_local int own_id;
    auto clusterer = Clusterer::kmeans(2);
    clusterer.set_progress([](double) -> bool { throw Thrown{own_id}; });
    std::vector<std::thread> threads;
    for (int id = 1; id <= 3; id++)
        threads.emplace_back([&clusterer, id] {
            own_id = id;
            for (int i = 0; i < 50; i++) CHECK(id_thrown_by([&] { clusterer.fit(pairs); }) == id);
        });
    for (std::thread &thread : threads) thread.join();
}

int main() {
    progress();
    index_rules();
    tie_and_empty_cluster_rules();
    a_model_keeps_its_kernel_alive();
    sums();
    a_lambda_may_destroy_what_runs_it();
    each_thread_gets_its_own_exception();
}
