// Questions that take many fits: see Clusterer::sweep_k and Clusterer::evidence.
#ifndef GEOMEXP_SWEEP_HPP
#define GEOMEXP_SWEEP_HPP

#include <string>
#include <vector>

#include "error.hpp"

namespace geomexp {

// What a sweep measures beside each fit's objective.
struct Measures {
    bool silhouette = true, stability = true;
    std::size_t n_fits = 10;
    double fraction = 0.8;
};

// NaN stands for what was not measured. The criterion is a mixture's own, and lower is better. Structure is
// Evidence::has_structure, where k = 1 was tried without a criterion.
struct SweepRow {
    std::size_t k;
    double objective, silhouette, stability, index_radius, criterion, structure;
};

// As geomexp_evidence says.
struct Evidence {
    bool has_structure;
    double p_value, leak, reference_leak;
    std::size_t mixture_k;
    double stability, reference_stability;
    std::vector<double> cluster_stability;
};

struct Suggestion {
    std::size_t k;
    // "criterion", "evidence", "silhouette", "stability" or "elbow".
    std::string rule;
};

inline Suggestion suggested_k(const std::vector<SweepRow> &rows) {
    std::vector<double> table;
    for (const SweepRow &row : rows)
        table.insert(table.end(), {static_cast<double>(row.k), row.objective, row.silhouette, row.stability,
                                   row.index_radius, row.criterion, row.structure});
    std::size_t k = 0;
    const char *rule = detail::value<const char *>(geomexp_suggested_k, table.data(), rows.size(), &k);
    return {k, rule};
}

} // namespace geomexp

#endif
