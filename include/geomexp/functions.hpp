// Functions that take no handle.
#ifndef GEOMEXP_FUNCTIONS_HPP
#define GEOMEXP_FUNCTIONS_HPP

#include <string>
#include <vector>

#include "geometry.hpp"

namespace geomexp {

inline std::string version() { return geomexp_version(); }
inline std::string instruction_set() { return geomexp_instruction_set(); }

inline std::vector<double> quadrature_weights(Values grid) {
    return detail::values<double>(grid.size(), geomexp_quadrature_weights, grid.data(), grid.size());
}

inline double median_distance(Rows x, const Geometry &geometry = {}) {
    const std::size_t d = x.columns();
    return detail::value<double>(geomexp_median_distance, x.data(), x.rows(), d, geometry.weights_for(d),
                                 geometry.gram_for(d));
}

inline std::vector<double> expectile_loss(Rows x, Values center, Values index,
                                          const Geometry &geometry = {}) {
    const std::size_t d = x.columns();
    detail::require_size("the centre's length", center.size(), d);
    detail::require_size("the index's length", index.size(), d);
    return detail::values<double>(x.rows(), geomexp_expectile_loss, x.data(), x.rows(), d, center.data(),
                                  index.data(), geometry.weights_for(d), geometry.gram_for(d));
}

} // namespace geomexp

#endif
