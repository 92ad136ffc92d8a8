// How far two partitions agree, and how well one separates the rows.
#ifndef GEOMEXP_METRICS_HPP
#define GEOMEXP_METRICS_HPP

#include <optional>
#include <vector>

#include "model.hpp"

namespace geomexp {

struct Silhouette {
    std::vector<double> rows;
    double mean;
};

namespace detail {

template <class Function>
double compare(Function function, Labels a, Labels b) {
    require_size("the second labelling's length", b.size(), a.size());
    return value<double>(function, a.data(), b.data(), a.size());
}

// A null model means the Euclidean space. The copy outlives anything that a callback does to the original.
class Space {
public:
    Space() = default;
    explicit Space(const Model &model) : model_(model) {
        if (!model.handle()) throw Error(GEOMEXP_ERROR_NULL, "the model has been moved from");
    }
    const geomexp_model *handle() const noexcept { return model_ ? model_->handle() : nullptr; }

private:
    std::optional<Model> model_;
};

inline Silhouette silhouette(const Space &space, const Dataset &x, Labels labels, std::size_t n_threads,
                             Progress &progress) {
    require_size("the count of labels", labels.size(), x.rows());
    Silhouette out{std::vector<double>(x.rows()), 0};
    call(geomexp_silhouette_data, space.handle(), x.handle().get(), labels.data(), n_threads,
         progress ? run_progress : nullptr, &progress, out.rows.data(), out.rows.size(), &out.mean);
    return out;
}

inline double davies_bouldin(const Space &space, const Dataset &x, Labels labels) {
    require_size("the count of labels", labels.size(), x.rows());
    return value<double>(geomexp_davies_bouldin_data, space.handle(), x.handle().get(), labels.data());
}

} // namespace detail

inline double adjusted_rand_index(Labels a, Labels b) {
    return detail::compare(geomexp_adjusted_rand_index, a, b);
}
inline double normalized_mutual_information(Labels a, Labels b) {
    return detail::compare(geomexp_normalized_mutual_information, a, b);
}
inline double variation_of_information(Labels a, Labels b) {
    return detail::compare(geomexp_variation_of_information, a, b);
}
inline double misclassification(Labels a, Labels b) {
    return detail::compare(geomexp_misclassification, a, b);
}

// Distances are Euclidean, or those of the geometry or kernel of `space`. 0 threads means all.
inline Silhouette silhouette(const Dataset &x, Labels labels, std::size_t n_threads = 0, Progress progress = {}) {
    return detail::silhouette({}, x, labels, n_threads, progress);
}
inline Silhouette silhouette(const Model &space, const Dataset &x, Labels labels, std::size_t n_threads = 0,
                             Progress progress = {}) {
    return detail::silhouette(detail::Space(space), x, labels, n_threads, progress);
}
inline Silhouette silhouette_weighted(const Dataset &x, Labels labels, Values weights, std::size_t n_threads = 0,
                                      Progress progress = {}) {
    return detail::silhouette({}, x.weights(weights), labels, n_threads, progress);
}
inline Silhouette silhouette_weighted(const Model &space, const Dataset &x, Labels labels, Values weights,
                                      std::size_t n_threads = 0, Progress progress = {}) {
    return detail::silhouette(detail::Space(space), x.weights(weights), labels, n_threads, progress);
}
inline double davies_bouldin(const Dataset &x, Labels labels) { return detail::davies_bouldin({}, x, labels); }
inline double davies_bouldin(const Model &space, const Dataset &x, Labels labels) {
    return detail::davies_bouldin(detail::Space(space), x, labels);
}

} // namespace geomexp

#endif
