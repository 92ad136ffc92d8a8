// Sparse matrices from Eigen and from three arrays.
#include <Eigen/SparseCore>
#include <geomexp/eigen.hpp>

#include "../check.hpp"

using namespace geomexp;
using ByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

static const Eigen::MatrixXd counts{{1, 1, 0, 0}, {9, 9, 0, 0}, {0, 0, 3, 4}, {0, 0, 6, 8}, {0, 0, 0, 0}};

static void check_is_counts(const Dataset &x) {
    const Model model = Clusterer::kmeans(2).set("metric", "cosine").set_init_rows({0, 2}).fit(x);
    CHECK(model.labels() == std::vector<int32_t>({0, 0, 1, 1, -1}) && model.predict(x) == model.labels());
    ALL_CLOSE(model.centers().values(), {sqrt(0.5), sqrt(0.5), 0, 0, 0, 0, 0.6, 0.8});
}

int main() {
    ByRows rows = counts.sparseView();
    const Eigen::SparseMatrix<float> columns = rows.cast<float>();
    check_is_counts(counts);
    check_is_counts(rows);
    check_is_counts(columns);
    check_is_counts(ByRows(rows));
    check_is_counts(2 * rows);
    const Eigen::SparseMatrix<double, Eigen::ColMajor, int64_t> turned = rows.transpose();
    const auto turned_back = turned.transpose();
    check_is_counts(turned_back);

    Eigen::MatrixXd padded = Eigen::MatrixXd::Ones(7, 4);
    padded.middleRows(1, 5) = counts;
    const ByRows longer = padded.sparseView();
    const auto middle = longer.middleRows(1, 5);
    check_is_counts(middle);

    ByRows loose = rows;
    loose.reserve(Eigen::VectorXi::Constant(5, 3));
    CHECK(!loose.isCompressed());
    check_is_counts(loose);

    // It is read in place, so a change shows.
    const Dataset view = rows;
    rows.innerIndexPtr()[3] = 4;
    THROWS(GEOMEXP_ERROR_ARGUMENT, "row 1 of x has a value in column 4", Clusterer::kmeans(2).fit(view));

    const size_t offsets[] = {0, 2, 4, 6, 8, 8}, indices[] = {0, 1, 0, 1, 2, 3, 2, 3};
    const int values[] = {1, 1, 9, 9, 3, 4, 6, 8};
    check_is_counts(Dataset::sparse_rows(5, 4, offsets, indices, values, 8));
    THROWS(GEOMEXP_ERROR_UNSUPPORTED, "never made dense", Clusterer::kmeans(2).set("scale", "standard").fit(columns));
}
