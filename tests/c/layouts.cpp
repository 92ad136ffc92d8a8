// Arrays with strides or a storage order, other than Eigen's, are read rightly or refused.
#include "check.hpp"

using namespace geomexp;

// The rows (0, 0), (0, 1), (6, 0), (6, 1), in three layouts.
static const double BY_ROW[] = {0, 0, 0, 1, 6, 0, 6, 1}, BY_COLUMN[] = {0, 0, 6, 6, 0, 1, 0, 1};
static const float PADDED[] = {0, 0, 99, 0, 1, 99, 6, 0, 99, 6, 1, 99};

// What std::mdspan offers, for compilers that lack it.
template <class T, size_t dimensions>
struct Mdspan {
    const T *first;
    std::array<int, dimensions> extents, steps;

    static constexpr size_t rank() { return dimensions; }
    int extent(size_t r) const { return extents[r]; }
    int stride(size_t r) const { return steps[r]; }
    const T *data_handle() const { return first; }
};

// An mdspan whose accessor changes the values, so that its buffer must not be read.
struct Doubled : Mdspan<double, 2> {
    double operator[](std::array<size_t, 2> at) const { return 2 * first[2 * at[0] + at[1]]; }
};

// A matrix class of a user's own, which shows its order only through its elements.
template <bool by_row>
struct Homemade {
    const double *data() const { return by_row ? BY_ROW : BY_COLUMN; }
    size_t size() const { return 8; }
    int rows() const { return 4; }
    int cols() const { return 2; }
    double operator()(int i, int j) const { return BY_ROW[2 * i + j]; }
};

// What a column-major xtensor offers.
struct Tensor {
    std::vector<size_t> dimensions;

    const double *data() const { return BY_COLUMN; }
    size_t size() const { return 8; }
    const std::vector<size_t> &shape() const { return dimensions; }
    const double &operator()(size_t i, size_t j = 0) const { return BY_COLUMN[i + 4 * j]; }
};

struct Strided : std::vector<double> {
    size_t stride() const;
};
struct Ordered : std::vector<double> {
    enum { IsRowMajor = 0 };
};

template <class X>
constexpr bool is_refused = !std::is_constructible_v<Rows, X, size_t, size_t> &&
                            !std::is_constructible_v<Rows, X> && !std::is_constructible_v<Values, X>;
static_assert(is_refused<Strided> && is_refused<Ordered> && is_refused<Mdspan<double, 3>>);
static_assert(!std::is_constructible_v<FloatRows, Mdspan<double, 2>>, "no digits are dropped unasked");

static void check_is_pairs(Rows x) {
    CHECK(x.rows() == 4 && x.columns() == 2);
    ALL_CLOSE(Values(x.data(), 8), BY_ROW);
}

static void mdspans() {
    const Mdspan<double, 2> right{BY_ROW, {4, 2}, {2, 1}}, left{BY_COLUMN, {4, 2}, {1, 4}};
    const Mdspan<float, 2> padded{PADDED, {4, 2}, {3, 1}};
    CHECK(Rows(right).data() == BY_ROW);
    check_is_pairs(left);
    check_is_pairs(padded);
    CLOSE(Clusterer::kmeans(2).fit(left).objective(), 1);
    CLOSE(Clusterer::kmeans(2).fit(padded).objective(), 1);
    CLOSE(Clusterer::kmeans(2).fit(Doubled{right}).objective(), 4);
    ALL_CLOSE(Mdspan<double, 1>{BY_ROW, {4}, {2}}, {0, 0, 6, 6});
    ALL_CLOSE(Mdspan<double, 1>{BY_ROW + 6, {4}, {-2}}, {6, 6, 0, 0});
}

static void other_classes() {
    check_is_pairs({Homemade<false>(), 4, 2});
    CHECK(Rows(Homemade<true>(), 4, 2).data() == BY_ROW);
    check_is_pairs({Tensor{{4, 2}}, 4, 2});
    ALL_CLOSE(Tensor{{8}}, BY_COLUMN);
    THROWS(GEOMEXP_ERROR_SHAPE, "dimensions is 3", Rows(Tensor{{2, 2, 2}}, 4, 2));
}

static void views_of_this_library() {
    const std::vector<float> floats(std::begin(BY_ROW), std::end(BY_ROW));
    check_is_pairs(FloatRows(floats, 4, 2));
    const Matrix pairs({std::begin(BY_ROW), std::end(BY_ROW)}, 4, 2);
    CHECK(Rows(pairs).data() == pairs.data());
    double buffer[2] = {};
    MatrixSpan<double>(buffer, 1, 2)(0, 1) = 5;
    CHECK(buffer[1] == 5 && Rows(MatrixSpan<double>(buffer, 1, 2)).data() == buffer);
}

// A view that borrows its cells sees them change.
template <class T>
static void is_read_in_place(T zero, T one, T six, double value_of_six) {
    std::vector<T> cells = {zero, zero, zero, one, zero, zero, zero, one};
    const Dataset flat(cells, 4, 2), pointed(cells.data(), 4, 2);
    cells[4] = cells[6] = six;
    for (const Dataset &data : {flat, pointed}) {
        const Model model = Clusterer::kmeans(2).fit(data);
        CHECK(model.objective() == 1 && model.centers()(0, 0) + model.centers()(1, 0) == value_of_six);
        CHECK(model.predict(data) == model.labels());
    }
}

static void narrow_cells() {
    is_read_in_place<std::uint8_t>(0, 1, 200, 200);
    is_read_in_place<std::int8_t>(0, 1, -6, -6);
    is_read_in_place(Half{0}, Half{0x3c00}, Half{0x4600}, 6);
    std::uint8_t bytes[8] = {0, 0, 0, 1, 0, 0, 0, 1};
    const Dataset shaped(Mdspan<std::uint8_t, 2>{bytes, {4, 2}, {2, 1}});
    bytes[4] = bytes[6] = 6;
    CHECK(Clusterer::kmeans(2).set("effort", "quick").fit(shaped).objective() == 1);
}

int main() {
    narrow_cells();
    mdspans();
    other_classes();
    views_of_this_library();
}
