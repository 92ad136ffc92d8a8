// Lambdas as callbacks. Each may throw: the call stops, and then throws that same exception.
#ifndef GEOMEXP_CALLBACKS_HPP
#define GEOMEXP_CALLBACKS_HPP

#include <functional>

#include "arrays.hpp"

namespace geomexp {

// Gets the share of the work done, and returns false to cancel.
using Progress = std::function<bool(double fraction)>;
// Overwrites `indices`, which holds the current ones.
using IndexRule =
    std::function<void(Rows x, Labels labels, Rows centers, double radius, MatrixSpan<double> indices)>;
// Sees the n x k losses, and may overwrite `labels`, which holds each row's cheapest cluster.
using TieRule = std::function<void(Rows losses, Span<std::int32_t> labels)>;
// Sees labels that leave a cluster empty, and may overwrite any centre or index.
using EmptyClusterRule =
    std::function<void(Rows x, Labels labels, MatrixSpan<double> centers, MatrixSpan<double> indices)>;
// Fills `out`, which is x.rows() by y.rows().
using KernelFunction = std::function<void(Rows x, Rows y, MatrixSpan<double> out)>;
// Replaces `values` with their sums over all ranks.
using Sum = std::function<void(Span<double> values)>;

namespace detail {

struct IndexRules {
    IndexRule update, initial;
};

inline geomexp_status run_progress(void *user, double fraction) {
    return guard([&] {
        return (*static_cast<Progress *>(user))(fraction) ? GEOMEXP_OK : GEOMEXP_ERROR_CANCELLED;
    });
}

template <IndexRule IndexRules::*rule>
geomexp_status run_index_rule(void *user, const double *x, std::size_t n, std::size_t d,
                              const std::int32_t *labels, const double *centers, std::size_t k,
                              double radius, double *indices) {
    return guard([&] {
        (static_cast<IndexRules *>(user)->*rule)({x, n, d}, {labels, n}, {centers, k, d}, radius,
                                                 {indices, k, d});
        return GEOMEXP_OK;
    });
}

inline geomexp_status run_tie_rule(void *user, const double *losses, std::size_t n, std::size_t k,
                                   std::int32_t *labels) {
    return guard([&] {
        (*static_cast<TieRule *>(user))({losses, n, k}, {labels, n});
        return GEOMEXP_OK;
    });
}

inline geomexp_status run_empty_cluster_rule(void *user, const double *x, std::size_t n, std::size_t d,
                                             const std::int32_t *labels, double *centers, std::size_t k,
                                             double *indices) {
    return guard([&] {
        (*static_cast<EmptyClusterRule *>(user))({x, n, d}, {labels, n}, {centers, k, d}, {indices, k, d});
        return GEOMEXP_OK;
    });
}

inline geomexp_status run_kernel(void *user, const double *x, std::size_t n_x, const double *y,
                                 std::size_t n_y, std::size_t d, double *out) {
    return guard([&] {
        (*static_cast<KernelFunction *>(user))({x, n_x, d}, {y, n_y, d}, {out, n_x, n_y});
        return GEOMEXP_OK;
    });
}

inline geomexp_status run_sum(void *user, double *values, std::size_t count) {
    return guard([&] {
        (*static_cast<Sum *>(user))({values, count});
        return GEOMEXP_OK;
    });
}

} // namespace detail

} // namespace geomexp

#endif
