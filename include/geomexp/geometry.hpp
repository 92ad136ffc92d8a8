// Quadrature weights or a Gram matrix as an argument.
#ifndef GEOMEXP_GEOMETRY_HPP
#define GEOMEXP_GEOMETRY_HPP

#include <optional>
#include <vector>

#include "arrays.hpp"

namespace geomexp {

// The inner product for functions that take no clusterer. Euclidean by default.
class Geometry {
public:
    Geometry() = default;
    static Geometry weights(Values weights) {
        Geometry geometry;
        geometry.weights_.emplace(weights.begin(), weights.end());
        return geometry;
    }
    static Geometry gram(Rows gram) {
        detail::require_size("the Gram matrix's count of rows", gram.rows(), gram.columns());
        if (!gram.data()) throw Error(GEOMEXP_ERROR_NULL, "the Gram matrix is NULL");
        Geometry geometry;
        geometry.gram_.emplace(gram.data(), gram.data() + detail::product(gram.rows(), gram.columns()));
        return geometry;
    }

    // The two pointers that C takes, for rows of d columns.
    const double *weights_for(std::size_t d) const {
        if (!weights_) return nullptr;
        detail::require_size("the count of geometry weights", weights_->size(), d);
        return weights_->data();
    }
    const double *gram_for(std::size_t d) const {
        if (!gram_) return nullptr;
        detail::require_size("the Gram matrix's count of values", gram_->size(), detail::product(d, d));
        return gram_->data();
    }

private:
    std::optional<std::vector<double>> weights_, gram_;
};

} // namespace geomexp

#endif
