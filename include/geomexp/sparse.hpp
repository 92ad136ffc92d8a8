// The three arrays of a sparse matrix.
#ifndef GEOMEXP_SPARSE_HPP
#define GEOMEXP_SPARSE_HPP

#include <cstdint>
#include <memory>

#include "shapes.hpp"

namespace geomexp::detail {

// C's name for a type of value or index, or null if it has none.
template <class T>
constexpr const char *type_name() {
    if (std::is_same_v<T, double>) return "f64";
    if (std::is_same_v<T, float>) return "f32";
    if (!std::is_integral_v<T>) return nullptr;
    if (sizeof(T) == 1) return std::is_signed_v<T> ? "i8" : "u8";
    if (sizeof(T) == 4) return std::is_signed_v<T> ? "i32" : "u32";
    if (sizeof(T) == 8) return std::is_signed_v<T> ? "i64" : "u64";
    return nullptr;
}

struct Compressed {
    const void *offsets, *indices, *values;
    const char *index_type, *element, *layout;
    std::size_t count, rows, columns;
    // Empty if the arrays are the caller's.
    std::shared_ptr<const void> owner;
};

template <class Index, class T>
Compressed compressed(const Index *offsets, const Index *indices, const T *values, std::size_t count, Shape shape,
                      bool by_rows) {
    static_assert(std::is_integral_v<Index> && sizeof(Index) >= 4, "offsets and indices must have 32 or 64 bits");
    static_assert(type_name<T>() && (std::is_signed_v<T> || sizeof(T) == 1),
                  "values must be double, float, bytes, or signed integers of 32 or 64 bits");
    const char *layout = by_rows ? "csr" : "csc";
    return {offsets, indices, values, type_name<Index>(), type_name<T>(), layout, count, shape.rows, shape.columns, nullptr};
}

template <class X>
Compressed arrays_of(const X &x) {
    static_assert(!X::IsVectorAtCompileTime, "a sparse vector is no matrix of rows");
    const Shape shape{std::size_t(x.rows()), std::size_t(x.cols())};
    const auto count = std::size_t(x.outerIndexPtr()[x.outerSize()]);
    return compressed(x.outerIndexPtr(), x.innerIndexPtr(), x.valuePtr(), count, shape, X::IsRowMajor);
}

// A compressed variable is borrowed, and anything else is evaluated and kept.
template <class X>
Compressed from_eigen(X &&x) {
    using Plain = typename Bare<X>::PlainObject;
    if constexpr (std::is_reference_v<X> && has<X, member::compressed>)
        if (x.isCompressed()) return arrays_of(x);
    const auto kept = std::make_shared<Plain>(std::forward<X>(x));
    kept->makeCompressed();
    Compressed arrays = arrays_of(*kept);
    arrays.owner = kept;
    return arrays;
}

} // namespace geomexp::detail

#endif
