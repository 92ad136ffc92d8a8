// Results by name.
#ifndef GEOMEXP_RESULTS_HPP
#define GEOMEXP_RESULTS_HPP

#include <array>
#include <string>
#include <vector>

#include "arrays.hpp"

namespace geomexp {

enum class ResultType : std::int32_t {
    real = GEOMEXP_RESULT_REAL,
    count = GEOMEXP_RESULT_COUNT,
    flag = GEOMEXP_RESULT_FLAG,
    position = GEOMEXP_RESULT_POSITION,
};

struct ResultInfo {
    std::string name;
    ResultType type;
    // A letter for each dimension: n for rows, k for clusters, d for columns and m for anything else.
    std::string axes;
    // Lengths beyond the axes are 1.
    std::array<std::size_t, 3> shape;
};

// Each row's cheapest clusters, cheapest first. The labels are laid out as the losses are.
struct Top {
    std::vector<std::int32_t> labels;
    Matrix losses;
};

// Random rows of a mixture, and the cluster that each came from.
struct Draws {
    Matrix x;
    std::vector<std::int32_t> labels;
};

namespace detail {

inline std::vector<ResultInfo> list_results(const geomexp_model *model) {
    for (std::vector<ResultInfo> found;;) {
        const char *name = nullptr, *axes = nullptr;
        std::int32_t type = 0;
        std::array<std::size_t, 3> shape{};
        call(geomexp_model_result_info, model, found.size(), &name, &type, &axes, shape.data());
        if (!name) return found;
        found.push_back({name, ResultType{type}, axes, shape});
    }
}

} // namespace detail

} // namespace geomexp

#endif
