// What sets clusters apart: see Model::describe.
#ifndef GEOMEXP_DESCRIPTION_HPP
#define GEOMEXP_DESCRIPTION_HPP

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "dataset.hpp"

namespace geomexp {

// A column, or one of its levels, in one cluster; as geomexp_description_table says. NaN does not apply.
struct Profile {
    std::size_t column, cluster;
    std::string name, type, level;
    double importance, contrast, weight, share, overall_share;
    std::array<double, 3> quartiles, overall_quartiles, ranks;
};

struct Description {
    // The columns that part the clusters most come first.
    std::vector<Profile> profiles;
    // A line on what is special about each cluster.
    std::vector<std::string> highlights;
};

namespace detail {

// Frees the handle.
inline Description read_description(geomexp_description *made) {
    const std::shared_ptr<geomexp_description> owner(made, geomexp_description_free);
    const auto texts = [&](const char *name) { return list_texts(geomexp_description_texts, made, name, "c++"); };
    const auto names = texts("column"), types = texts("type"), levels = texts("level");
    std::vector<double> table(product(names.size(), GEOMEXP_DESCRIPTION_COLUMNS));
    value<std::size_t>(geomexp_description_table, made, table.data(), table.size());
    Description description{{}, texts("highlights")};
    for (std::size_t i = 0; i < names.size(); i++) {
        const double *row = &table[i * GEOMEXP_DESCRIPTION_COLUMNS];
        description.profiles.push_back({static_cast<std::size_t>(row[0]), static_cast<std::size_t>(row[1]), names[i],
                                        types[i], levels[i], row[2], row[3], row[4], row[5], row[6],
                                        {row[7], row[8], row[9]}, {row[10], row[11], row[12]},
                                        {row[13], row[14], row[15]}});
    }
    return description;
}

} // namespace detail

} // namespace geomexp

#endif
