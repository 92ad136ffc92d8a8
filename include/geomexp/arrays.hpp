// The arrays that calls take and give. A view borrows from a variable whose values lie as C needs them.
// It owns what it made from anything else: a temporary, another storage order, strides, another type.
#ifndef GEOMEXP_ARRAYS_HPP
#define GEOMEXP_ARRAYS_HPP

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include "layout.hpp"

namespace geomexp {

namespace detail {

template <class X, class View, class = void>
inline constexpr bool has_conversion = false;
template <class X, class View>
inline constexpr bool has_conversion<X, View, std::void_t<decltype(std::declval<X>().operator View())>> = true;

// Whether a view of T is to be made by reading X, and not by copying a view or by X's own conversion.
template <class X, class View, class T>
constexpr bool is_read_into() {
    if constexpr (std::is_base_of_v<View, Bare<X>> || has_conversion<X, View>) return false;
    else return holds<X, T>() || converts<X, T>();
}

} // namespace detail

// A list: any contiguous container, an Eigen or mdspan vector, a braced list, or a pointer and a count.
template <class T>
class Span {
public:
    Span() = default;
    // A template, so that the list {0, 2} is not taken for a null pointer and a count.
    template <class U, class = std::enable_if_t<std::is_convertible_v<U (*)[], T (*)[]>>>
    Span(U *data, std::size_t size) : size_(size), storage_{data, nullptr} {}
    template <class X, class = std::enable_if_t<detail::is_read_into<X, Span, T>()>>
    Span(X &&x)
        : size_(detail::product(detail::shape_of(x).rows, detail::shape_of(x).columns)),
          storage_(detail::reshaped<T>(std::forward<X>(x), {size_, 1})) {}
    Span(std::initializer_list<std::remove_const_t<T>> list) : Span(std::vector(list)) {}
    // Declared so that a move copies, and leaves a view that is still good.
    Span(const Span &) = default;
    Span &operator=(const Span &) = default;

    T *data() const noexcept { return storage_.data; }
    std::size_t size() const noexcept { return size_; }
    T *begin() const noexcept { return data(); }
    T *end() const noexcept { return data() + size_; }
    T &operator[](std::size_t i) const { return data()[i]; }

private:
    std::size_t size_ = 0;
    detail::Storage<T> storage_;
};

// A row-major matrix.
template <class T>
class MatrixSpan {
public:
    MatrixSpan(T *data, std::size_t rows, std::size_t columns) : shape_{rows, columns}, storage_{data, nullptr} {}
    // A flat container, row by row; or a matrix of this shape; or a column-major one of the opposite shape.
    template <class X, class = std::enable_if_t<detail::holds<X, T>()>>
    MatrixSpan(X &&x, std::size_t rows, std::size_t columns)
        : shape_{rows, columns}, storage_(detail::reshaped<T>(std::forward<X>(x), shape_)) {}
    // An Eigen matrix, block or expression, an mdspan or the like, whatever its storage order.
    template <class X, class = std::enable_if_t<detail::is_read_into<X, MatrixSpan, T>()>,
              class = std::enable_if_t<detail::is_shaped<X>()>>
    MatrixSpan(X &&x) : shape_(detail::shape_of(x)), storage_(detail::row_major<T>(std::forward<X>(x))) {}
    // Declared so that a move copies, and leaves a view that is still good.
    MatrixSpan(const MatrixSpan &) = default;
    MatrixSpan &operator=(const MatrixSpan &) = default;

    T *data() const noexcept { return storage_.data; }
    std::size_t rows() const noexcept { return shape_.rows; }
    std::size_t columns() const noexcept { return shape_.columns; }
    T &operator()(std::size_t row, std::size_t column) const { return data()[row * shape_.columns + column]; }

private:
    detail::Shape shape_;
    detail::Storage<T> storage_;
};

using Rows = MatrixSpan<const double>;
using FloatRows = MatrixSpan<const float>;
using Values = Span<const double>;
using Labels = Span<const std::int32_t>;

// A row-major matrix that owns its values. A temporary one hands them over.
class Matrix {
public:
    Matrix(std::vector<double> values, std::size_t rows, std::size_t columns)
        : values_(std::move(values)), rows_(rows), columns_(columns) {
        detail::require_size("the count of values", values_.size(), detail::product(rows, columns));
    }

    const std::vector<double> &values() const & noexcept { return values_; }
    std::vector<double> values() && noexcept { return std::move(values_); }
    std::vector<double> values() const && { return values_; }
    const double *data() const noexcept { return values_.data(); }
    std::size_t rows() const noexcept { return rows_; }
    std::size_t columns() const noexcept { return columns_; }
    double operator()(std::size_t row, std::size_t column) const { return values_[row * columns_ + column]; }
    operator Rows() const & { return {values_, rows_, columns_}; }
    operator Rows() && { return {std::move(values_), rows_, columns_}; }
    operator Rows() const && { return {std::vector(values_), rows_, columns_}; }

private:
    std::vector<double> values_;
    std::size_t rows_, columns_;
};

namespace detail {

// An empty list is C's NULL.
inline const double *optional(const char *what, const Values &values, std::size_t expected) {
    if (values.size() == 0) return nullptr;
    require_size(what, values.size(), expected);
    return values.data();
}

template <class Function, class... Arguments>
Matrix matrix(std::size_t rows, std::size_t columns, Function function, Arguments... arguments) {
    return {values<double>(product(rows, columns), function, arguments...), rows, columns};
}

} // namespace detail

} // namespace geomexp

#endif
