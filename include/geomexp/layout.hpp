// Any array as the row-major values that C takes: in place if they lie so, and otherwise as a copy.
#ifndef GEOMEXP_LAYOUT_HPP
#define GEOMEXP_LAYOUT_HPP

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <vector>

#include "shapes.hpp"

namespace geomexp::detail {

// Whether X can be viewed as elements of type T with no conversion.
template <class X, class T>
constexpr bool holds() {
    if constexpr (!is_shaped<X>() && !is_flat<X>()) return false;
    else if constexpr (std::is_const_v<T>) return std::is_same_v<const Bare<Element<X>>, T>;
    else return std::is_same_v<Element<X>, T &>;
}

// A shaped array's numbers also convert: any to double, and integers to integers that hold them.
template <class X, class T>
constexpr bool converts() {
    if constexpr (!is_shaped<X>() || !std::is_const_v<T>) return false;
    else if constexpr (std::is_same_v<T, const double>) return std::is_arithmetic_v<Bare<Element<X>>>;
    else return std::is_integral_v<T> && std::is_integral_v<Bare<Element<X>>>;
}

template <class T>
struct Storage {
    T *data = nullptr;
    // Empty if the values are the caller's.
    std::shared_ptr<const void> owner;
};

template <class T>
bool same(T a, T b) {
    return a == b || (a != a && b != b);
}

// The first element if the rest follow it row by row, and otherwise null. `transposed` reads x's columns.
template <class T, class X>
T *in_place(X &x, bool transposed) {
    if constexpr (!holds<X, T>()) {
        return nullptr;
    } else if constexpr (is_flat<X>()) {
        return std::data(x);
    } else {
        const Shape shape = shape_of(x);
        if (shape.rows == 0 || shape.columns == 0) return nullptr;
        const std::size_t down = transposed ? 1 : shape.columns, across = transposed ? shape.rows : 1;
        // With fixed strides, the first step in each direction speaks for all.
        const std::size_t limit = has<X, member::row_stride> ? 2 : (std::numeric_limits<std::size_t>::max)();
        const auto everywhere = [&](auto agrees) {
            for (std::size_t i = 0; i < (std::min)(shape.rows, limit); i++)
                for (std::size_t j = 0; j < (std::min)(shape.columns, limit); j++)
                    if (!agrees(element(x, i, j), i * down + j * across)) return false;
            return true;
        };
        if constexpr (std::is_lvalue_reference_v<Element<X>>) {
            T *first = &element(x, 0, 0);
            if (everywhere([&](T &value, std::size_t at) { return &value == first + at; })) return first;
        } else if constexpr (has<X, member::data> && !has<X, member::eval, member::extent>) {
            // The elements come by value, so only their values can show the order of the buffer.
            if constexpr (std::is_convertible_v<decltype(std::data(x)), T *>) {
                T *first = std::data(x);
                if (static_cast<std::size_t>(std::size(x)) == product(shape.rows, shape.columns) &&
                    everywhere([&](T value, std::size_t at) { return same(value, first[at]); }))
                    return first;
            }
        }
        return nullptr;
    }
}

template <class T, class From>
T converted(From value) {
    const auto result = static_cast<T>(value);
    if constexpr (std::is_integral_v<T>)
        if (static_cast<From>(result) != value || (result > T{}) != (value > From{}))
            throw Error(GEOMEXP_ERROR_ARGUMENT, std::to_string(value) + " is out of range for a label or a row");
    return result;
}

template <class T, class X>
Storage<const T> copy_of(X &x, bool transposed) {
    // Rows are copied a band at a time, so that a column-major source is read in runs.
    constexpr std::size_t band = 32;
    const Shape shape = shape_of(x);
    const std::size_t down = transposed ? 1 : shape.columns, across = transposed ? shape.rows : 1;
    // One spare element, since C refuses a null pointer even to no values.
    auto copy = std::make_shared<std::vector<T>>(product(shape.rows, shape.columns) + 1);
    for (std::size_t first = 0; first < shape.rows; first += band)
        for (std::size_t j = 0; j < shape.columns; j++)
            for (std::size_t i = first; i < (std::min)(first + band, shape.rows); i++)
                (*copy)[i * down + j * across] = converted<T>(element(x, i, j));
    return {copy->data(), copy};
}

// Takes over a temporary, so that no view of it can dangle.
template <class T, class X>
Storage<T> row_major(X &&x, bool transposed = false) {
    T *const data = in_place<T>(x, transposed);
    if (data || is_flat<X>()) {
        if constexpr (std::is_const_v<T> && !std::is_reference_v<X> && std::is_constructible_v<Bare<X>, X>) {
            auto kept = std::make_shared<Bare<X>>(std::forward<X>(x));
            return {in_place<T, std::remove_reference_t<X>>(*kept, transposed), kept};
        }
        return {data, nullptr};
    }
    if constexpr (!std::is_const_v<T>) {
        if (shape_of(x).rows == 0 || shape_of(x).columns == 0) return {};
        throw Error(GEOMEXP_ERROR_SHAPE, "an array to write to must be row-major, with no gaps");
    } else if constexpr (is_shaped<X>() && has<X, member::eval> && !has<X, member::row_stride>) {
        // An expression would be worked out again for each element.
        const auto &evaluated = x.eval();
        return copy_of<std::remove_const_t<T>>(evaluated, transposed);
    } else if constexpr (is_shaped<X>()) {
        return copy_of<std::remove_const_t<T>>(x, transposed);
    } else {
        return {};
    }
}

template <class T>
bool is_symmetric(const T *values, std::size_t n) {
    // Room for a product whose two triangles were summed in different orders.
    constexpr double roundings = 64;
    double largest = 0;
    for (std::size_t i = 0; i < n; i++) largest = (std::max)(largest, std::abs(double(values[i * n + i])));
    const double tolerance = roundings * double(std::numeric_limits<T>::epsilon()) * largest;
    for (std::size_t i = 0; i < n; i++)
        for (std::size_t j = 0; j < i; j++) {
            const double below = double(values[i * n + j]), above = double(values[j * n + i]);
            if (!same(below, above) && !(std::abs(below - above) <= tolerance)) return false;
        }
    return true;
}

// The values of x as a matrix of the `wanted` shape, where that can mean only one thing.
template <class T, class X>
Storage<T> reshaped(X &&x, Shape wanted) {
    const Shape own = shape_of(x);
    require_size("the count of values", product(own.rows, own.columns), product(wanted.rows, wanted.columns));
    if (own.is_vector()) return row_major<T>(std::forward<X>(x));

    const bool by_rows = in_place<T>(x, false) != nullptr;
    const bool turned = own == Shape{wanted.columns, wanted.rows};
    if (own == wanted && (by_rows || !turned)) return row_major<T>(std::forward<X>(x));
    if (by_rows && !turned) return row_major<T>(std::forward<X>(x));
    // A column-major matrix with an observation in each column. A square one could have them either way.
    if (!by_rows && turned) {
        Storage<T> columns = row_major<T>(std::forward<X>(x), true);
        if (!(own == wanted) || is_symmetric(columns.data, own.rows)) return columns;
    }
    throw Error(GEOMEXP_ERROR_SHAPE,
                "a " + own.text() + (by_rows ? " row-major" : " column-major or strided") +
                    " matrix can be read as " + wanted.text() +
                    " in more than one way; pass it, or its transpose, without the sizes");
}

} // namespace geomexp::detail

#endif
