// Eigen's matrices, maps, blocks and expressions in every kind of argument, and results as Eigen's.
#include <geomexp/eigen.hpp>

#include "../check.hpp"

using namespace geomexp;
using Eigen::MatrixXd;
using Ints = std::vector<int32_t>;

static const MatrixXd pairs{{0, 0}, {0, 1}, {6, 0}, {6, 1}};

static void check_is_pairs(Rows x) {
    CHECK(x.rows() == 4 && x.columns() == 2);
    ALL_CLOSE(Values(x.data(), 8), {0, 0, 0, 1, 6, 0, 6, 1});
}

template <class Storage>
static void every_view_of() {
    const Storage x = pairs.cast<typename Storage::Scalar>(), turned = x.transpose();
    Storage padded = Storage::Constant(6, 5, 99);
    padded.block(1, 2, 4, 2) = x;
    check_is_pairs(x);
    check_is_pairs(turned.transpose());
    check_is_pairs(padded.block(1, 2, 4, 2));
    check_is_pairs(Eigen::Map<const Storage>(x.data(), 4, 2));
    check_is_pairs(Eigen::Ref<const Storage>(padded.block(1, 2, 4, 2)));
    const Model model = Clusterer::kmeans(2).fit(x);
    CLOSE(model.objective(), 1);
    CHECK(model.predict(padded.block(1, 2, 4, 2)) == model.labels());
    CHECK(model.predict(x.row(3)) == Ints{model.labels()[3]});
    CLOSE(davies_bouldin(x, model.labels()), 1.0 / 6);
}

static void expressions() {
    const MatrixXd halves = pairs / 2, turned = pairs.transpose();
    check_is_pairs(halves + halves);
    check_is_pairs((turned + 0 * turned).transpose());
    check_is_pairs(halves * (2 * MatrixXd::Identity(2, 2)));
    check_is_pairs(pairs.array());
    check_is_pairs(pairs.cast<int>());
    const Rows kept = EigenRows<double>(pairs), fixed = Eigen::Matrix<double, 4, 2, Eigen::RowMajor>(pairs);
    check_is_pairs(kept);
    check_is_pairs(fixed);
}

static void copies_only_when_the_layout_needs_one() {
    const EigenRows<double> by_row = pairs;
    const EigenRows<float> floats = pairs.cast<float>();
    const MatrixXd turned = pairs.transpose();
    CHECK(Rows(by_row).data() == by_row.data() && FloatRows(floats).data() == floats.data());
    CHECK(Rows(by_row.bottomRows(2)).data() == &by_row(2, 0));
    CHECK(Rows(Eigen::Map<const EigenRows<double>>(by_row.data(), 4, 2)).data() == by_row.data());
    CHECK(Rows(turned.transpose()).data() == turned.data() && Rows(turned, 4, 2).data() == turned.data());
    CHECK(Values(pairs.col(1)).data() == &pairs(0, 1));
}

static void with_sizes() {
    const geomexp_status shape = GEOMEXP_ERROR_SHAPE;
    const MatrixXd turned = pairs.transpose(), square{{0, 1}, {6, 0}}, gram = pairs * turned;
    const EigenRows<double> by_row = pairs;
    const Eigen::MatrixXf floats = pairs.cast<float>();
    CLOSE(Clusterer::kmeans(2).fit(Rows(pairs, 4, 2)).objective(), 1);
    CLOSE(Clusterer::kmeans(2).fit({floats, 4, 2}).objective(), 1);
    check_is_pairs({turned, 4, 2});
    check_is_pairs({Eigen::VectorXd(turned.reshaped()), 4, 2});
    CHECK(Rows(gram, 4, 4).data() == gram.data() && Rows(by_row, 8, 1).data() == by_row.data());
    CHECK(Rows(by_row.middleRows(1, 2), 2, 2)(0, 1) == 1 && Rows(square)(0, 1) == 1);
    THROWS(shape, "2 x 2 column-major", Rows(square, 2, 2));
    THROWS(shape, "4 x 2 row-major", Rows(by_row, 2, 4));
    THROWS(shape, "more than one way", Rows(pairs, 8, 1));
    THROWS(shape, "more than one way", Values(pairs));
    THROWS(shape, "count of values is 8", Rows(pairs, 3, 2));
    MatrixXd out = pairs;
    THROWS(shape, "write", MatrixSpan<double>(out, 4, 2));
}

static void other_arguments() {
    // A row of a column-major matrix has gaps.
    const MatrixXd weights{{3, 1, 1, 1}, {99, 99, 99, 99}}, starts{{0, 1}, {6, 0}};
    const Eigen::MatrixXi labels{{0, 0, 1, 1}, {0, 1, 0, 1}};
    const Model model = Clusterer::kmeans(2).set("init_centers", starts).fit(pairs, weights.row(0));
    ALL_CLOSE(model.centers().values(), {0, 0.25, 6, 0.5});
    CLOSE(Clusterer::kmeans(2).fit(pairs.cast<float>(), Eigen::Vector4f(3, 1, 1, 1)).objective(), 1.25);
    CLOSE(adjusted_rand_index(labels.row(0), labels.row(1)), -0.5);
    CLOSE(Clusterer::kmeans(2).set_init_rows(Eigen::Vector2i(0, 2)).fit(pairs).objective(), 1);
    THROWS(GEOMEXP_ERROR_ARGUMENT, "-1", Clusterer::kmeans(2).set_init_rows(Eigen::Vector2i(0, -1)));
    CLOSE(Clusterer::kmeans(2).set("geometry_weights", Eigen::Vector2d(1, 4)).fit(pairs).objective(), 4);
    CLOSE(Kernel::linear().matrix(pairs, starts, Geometry::weights(weights.row(0).head(2)))(3, 1), 108);
    ALL_CLOSE(expectile_loss(pairs, starts.row(0), Eigen::Vector2d::Zero()), {0.5, 0, 18.5, 18});

    const Model exact = Clusterer::kernel_kmeans(2, Kernel::precomputed()).fit(pairs * pairs.transpose());
    CHECK(exact.predict_precomputed(starts * pairs.transpose()) == Ints{exact.labels()[1], exact.labels()[2]});
}

static void results() {
    const Model model = Clusterer::kmeans(2).set_init_rows({0, 2}).fit(pairs);
    const Matrix centers = model.centers();
    const Ints labels = model.labels();
    CHECK(as_eigen(centers).data() == centers.data() && as_eigen(labels).data() == labels.data());
    const auto &copied = as_eigen(model.centers());
    CHECK(copied == MatrixXd{{0, 0.5}, {6, 0.5}} && copied == as_eigen(centers));
    CHECK(as_eigen(model.labels()) == Eigen::Vector4i(0, 0, 1, 1));

    const Kernel linear = Kernel::callback([](Rows x, Rows y, MatrixSpan<double> out) {
        as_eigen(out) = as_eigen(x) * as_eigen(y).transpose();
    });
    CLOSE(Clusterer::kernel_kmeans(2, linear).fit(pairs).objective(), 1);
}

// Lloyd's algorithm as an Eigen user would write it, from the same start.
struct Fit {
    MatrixXd centers;
    Eigen::VectorXi labels;
};

static Fit lloyd_by_eigen(const MatrixXd &x, const MatrixXd &start) {
    Fit fit{start, Eigen::VectorXi(x.rows())};
    for (MatrixXd before = 0 * start; before != fit.centers;) {
        before = fit.centers;
        MatrixXd members = MatrixXd::Zero(start.rows(), x.rows());
        for (Eigen::Index i = 0; i < x.rows(); i++) {
            (before.rowwise() - x.row(i)).rowwise().squaredNorm().minCoeff(&fit.labels(i));
            members(fit.labels(i), i) = 1;
        }
        fit.centers = (members * x).array().colwise() / members.rowwise().sum().array();
    }
    return fit;
}

static Fit lloyd_by_geomexp(const MatrixXd &x, const MatrixXd &start) {
    const Model model = Clusterer::kmeans(4).set("init_centers", start).set("rtol", 0).fit(x);
    return {as_eigen(model.centers()), as_eigen(model.labels())};
}

// Each cluster's size and sum of squares, by whichever function fits.
static MatrixXd script(const MatrixXd &x, Fit (*kmeans)(const MatrixXd &, const MatrixXd &)) {
    const Fit fit = kmeans(x, x.topRows(4));
    MatrixXd table = MatrixXd::Zero(4, 2);
    for (Eigen::Index i = 0; i < x.rows(); i++)
        table.row(fit.labels(i)) += Eigen::RowVector2d(1, (x.row(i) - fit.centers.row(fit.labels(i))).squaredNorm());
    return table;
}

static void agrees_with_eigen_alone() {
    const MatrixXd x = MatrixXd::Random(100, 3);
    CHECK(script(x, lloyd_by_geomexp).isApprox(script(x, lloyd_by_eigen)));
}

int main() {
    every_view_of<MatrixXd>();
    every_view_of<Eigen::MatrixXf>();
    every_view_of<EigenRows<double>>();
    every_view_of<EigenRows<float>>();
    expressions();
    copies_only_when_the_layout_needs_one();
    with_sizes();
    other_arguments();
    results();
    agrees_with_eigen_alone();
}
