// Results and callback arguments as Eigen matrices. This is the only header that needs Eigen:
// Eigen's matrices go in without it.
#ifndef GEOMEXP_EIGEN_HPP
#define GEOMEXP_EIGEN_HPP

#include <Eigen/Core>

#include "../geomexp.hpp"

namespace geomexp {

template <class T>
using EigenRows = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using EigenVector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

namespace detail {

template <template <class> class Plain, class T>
using EigenMap = Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain<Bare<T>>, Plain<Bare<T>>>>;

template <class T>
EigenMap<EigenRows, T> map(T *data, std::size_t rows, std::size_t columns) {
    return {data, static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns)};
}

template <class T>
EigenMap<EigenVector, T> map(T *data, std::size_t size) {
    return {data, static_cast<Eigen::Index>(size)};
}

} // namespace detail

// A map of a variable's values, with no copy.
inline auto as_eigen(const Matrix &x) { return detail::map(x.data(), x.rows(), x.columns()); }
template <class T>
auto as_eigen(const MatrixSpan<T> &x) {
    return detail::map(x.data(), x.rows(), x.columns());
}
template <class T>
auto as_eigen(const std::vector<T> &x) {
    return detail::map(x.data(), x.size());
}
template <class T>
auto as_eigen(const Span<T> &x) {
    return detail::map(x.data(), x.size());
}

// A temporary is copied, since a map of it would dangle.
template <class X, class = std::enable_if_t<!std::is_reference_v<X>>>
auto as_eigen(X &&x) -> typename decltype(as_eigen(x))::PlainObject {
    return as_eigen(x);
}

} // namespace geomexp

#endif
