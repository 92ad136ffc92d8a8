// The shape and elements of other libraries' arrays, known by their members alone.
#ifndef GEOMEXP_SHAPES_HPP
#define GEOMEXP_SHAPES_HPP

#include <array>
#include <cstddef>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>

#include "error.hpp"

namespace geomexp::detail {

template <class X>
using Bare = std::remove_cv_t<std::remove_reference_t<X>>;

template <template <class> class Probe, class X, class = void>
struct Detect : std::false_type {};
template <template <class> class Probe, class X>
struct Detect<Probe, X, std::void_t<Probe<X>>> : std::true_type {};
// Whether X has any of these members.
template <class X, template <class> class... Probes>
inline constexpr bool has = (Detect<Probes, std::remove_reference_t<X>>::value || ...);

// Only ever named in unevaluated expressions.
template <class X>
X &an();

namespace member {

template <class X> using data = decltype(*std::data(an<X>()), std::size(an<X>()));
template <class X> using eval = decltype(an<X>().eval());

// Shapes: Eigen, Blaze and this library, Armadillo, mdspan, xtensor.
template <class X> using cols = decltype(std::size_t(an<X>().rows()), std::size_t(an<X>().cols()));
template <class X> using columns = decltype(std::size_t(an<X>().rows()), std::size_t(an<X>().columns()));
template <class X> using n_cols = decltype(std::size_t(an<X>().n_rows), std::size_t(an<X>().n_cols));
template <class X> using extent = decltype(std::size_t(an<X>().extent(0)));
template <class X> using shape = decltype(std::size_t(an<X>().shape()[0]), an<X>().shape().size());
template <class X> using rank = std::integral_constant<std::size_t, X::rank()>;

// Elements.
template <class X> using one_index = decltype(an<X>()(0));
template <class X> using two_indices = decltype(an<X>()(0, 0));
template <class X> using index_array = decltype(an<X>()[std::array<std::size_t, X::rank()>{}]);
template <class X> using row_stride = decltype(an<X>().data()[an<X>().rowStride() + an<X>().colStride()]);
template <class X> using handle_stride = decltype(an<X>().data_handle()[an<X>().stride(0)]);

// Eigen's sparse matrices and expressions, and those among them that have their arrays.
template <class X> using sparse = decltype(an<typename X::PlainObject>().makeCompressed());
template <class X> using compressed = decltype(an<X>().outerIndexPtr(), an<X>().isCompressed());

// Signs that the elements may not lie in order, one after the other.
template <class X> using stride = decltype(&X::stride);
template <class X> using stride_of = decltype(an<X>().stride(0));
template <class X> using strides = decltype(an<X>().strides());
template <class X> using inner_stride = decltype(an<X>().innerStride());
template <class X> using outer_stride = decltype(an<X>().outerStride());
template <class X> using is_row_major = decltype(X::IsRowMajor);
template <class X> using layout = decltype(an<X>().layout());
template <class X> using layout_constant = decltype(X::Layout);
template <class X> using layout_type = typename X::layout_type;
template <class X> using storage_order = decltype(an<X>().storage_order());

} // namespace member

template <class X>
constexpr std::size_t static_rank() {
    if constexpr (has<X, member::rank>) return Bare<X>::rank();
    else return 2;
}

// An array of one or two dimensions that can say where each of its elements is.
template <class X>
constexpr bool is_shaped() {
    using namespace member;
    if constexpr (!has<X, cols, columns, n_cols, extent, shape>) return false;
    else if constexpr (static_rank<X>() == 1) return has<X, index_array, handle_stride, one_index>;
    else return static_rank<X>() == 2 && has<X, row_stride, index_array, handle_stride, two_indices>;
}

// A contiguous container. A type with strides or a storage order that is not shaped is neither.
template <class X>
constexpr bool is_flat() {
    using namespace member;
    if constexpr (is_shaped<X>()) return false;
    else return has<X, member::data> && !has<X, stride, stride_of, strides, inner_stride, outer_stride,
                                             is_row_major, layout, layout_constant, layout_type, storage_order>;
}

struct Shape {
    std::size_t rows, columns;

    bool is_vector() const { return rows <= 1 || columns <= 1; }
    bool operator==(Shape other) const { return rows == other.rows && columns == other.columns; }
    std::string text() const { return std::to_string(rows) + " x " + std::to_string(columns); }
};

// An array of one dimension is a column.
template <class X>
Shape shape_of(X &x) {
    const auto shape = [](auto rows, auto columns) {
        return Shape{static_cast<std::size_t>(rows), static_cast<std::size_t>(columns)};
    };
    if constexpr (is_flat<X>()) return shape(std::size(x), 1);
    else if constexpr (has<X, member::cols>) return shape(x.rows(), x.cols());
    else if constexpr (has<X, member::columns>) return shape(x.rows(), x.columns());
    else if constexpr (has<X, member::n_cols>) return shape(x.n_rows, x.n_cols);
    else if constexpr (has<X, member::extent> && static_rank<X>() == 1) return shape(x.extent(0), 1);
    else if constexpr (has<X, member::extent>) return shape(x.extent(0), x.extent(1));
    else {
        if (x.shape().size() == 1) return shape(x.shape()[0], 1);
        require_size("the array's count of dimensions", x.shape().size(), 2);
        return shape(x.shape()[0], x.shape()[1]);
    }
}

// An index in whichever integer type it meets, so that no caller's build warns of a conversion.
template <class Integer>
Integer index_like(Integer, std::size_t index) {
    return static_cast<Integer>(index);
}

template <class X>
decltype(auto) element(X &x, std::size_t i, [[maybe_unused]] std::size_t j) {
    using namespace member;
    if constexpr (is_flat<X>()) {
        return std::data(x)[i];
    } else if constexpr (has<X, row_stride>) {
        const auto down = x.rowStride(), across = x.colStride();
        return x.data()[index_like(down, i) * down + index_like(across, j) * across];
    } else if constexpr (has<X, index_array>) {
        if constexpr (static_rank<X>() == 1) return x[std::array{i}];
        else return x[std::array{i, j}];
    } else if constexpr (static_rank<X>() == 1) {
        if constexpr (has<X, one_index>) return x(index_like(x.extent(0), i));
        else return x.data_handle()[index_like(x.stride(0), i) * x.stride(0)];
    } else if constexpr (!has<X, two_indices>) {
        const auto down = x.stride(0), across = x.stride(1);
        return x.data_handle()[index_like(down, i) * down + index_like(across, j) * across];
    } else if constexpr (has<X, cols, columns>) {
        return x(index_like(x.rows(), i), index_like(x.rows(), j));
    } else if constexpr (has<X, extent>) {
        return x(index_like(x.extent(0), i), index_like(x.extent(0), j));
    } else if constexpr (has<X, shape> && has<X, one_index>) {
        return x.shape().size() == 1 ? x(i) : x(i, j);
    } else {
        return x(i, j);
    }
}

template <class X>
using Element = decltype(element(an<std::remove_reference_t<X>>(), 0, 0));

} // namespace geomexp::detail

#endif
