// A finished fit: its results, predictions and bytes.
#ifndef GEOMEXP_MODEL_HPP
#define GEOMEXP_MODEL_HPP

#include <memory>
#include <utility>
#include <vector>

#include "kernel.hpp"

namespace geomexp {

enum class Method : std::int32_t {
    kmeans = GEOMEXP_METHOD_KMEANS,
    expectile = GEOMEXP_METHOD_EXPECTILE,
    kernel_kmeans = GEOMEXP_METHOD_KERNEL_KMEANS,
    kernel_expectile = GEOMEXP_METHOD_KERNEL_EXPECTILE,
};

// One fit. Immutable: copies share one handle, and any number of threads may use it.
class Model {
public:
    static Model load(Span<const std::uint8_t> bytes) {
        return {detail::value<geomexp_model *>(geomexp_model_load, bytes.data(), bytes.size()), nullptr};
    }
    // For a model fitted with a callback kernel, which is not saved.
    static Model load(Span<const std::uint8_t> bytes, const Kernel &kernel) {
        return {detail::value<geomexp_model *>(geomexp_model_load_with_kernel, bytes.data(), bytes.size(),
                                               kernel.handle()),
                kernel.function_};
    }
    std::vector<std::uint8_t> save() const {
        std::vector<std::uint8_t> bytes(get<std::size_t>(geomexp_model_save, nullptr, std::size_t{0}));
        get<std::size_t>(geomexp_model_save, bytes.data(), bytes.size());
        return bytes;
    }

    Method method() const { return Method{get<std::int32_t>(geomexp_model_method)}; }
    std::size_t n_rows() const { return get<std::size_t>(geomexp_model_n_rows); }
    std::size_t n_columns() const { return get<std::size_t>(geomexp_model_n_columns); }
    std::size_t n_clusters() const { return get<std::size_t>(geomexp_model_n_clusters); }
    std::size_t center_width() const { return get<std::size_t>(geomexp_model_center_width); }
    std::size_t n_iter() const { return get<std::size_t>(geomexp_model_n_iter); }
    std::size_t n_landmarks() const { return get<std::size_t>(geomexp_model_n_landmarks); }
    bool converged() const { return get<std::int32_t>(geomexp_model_converged) != 0; }
    double objective() const { return get<double>(geomexp_model_objective); }
    double index_radius() const { return get<double>(geomexp_model_index_radius); }
    double bandwidth() const { return get<double>(geomexp_model_bandwidth); }
    double approximation_error() const { return get<double>(geomexp_model_approximation_error); }

    std::vector<std::int32_t> labels() const { return list<std::int32_t>(n_rows(), geomexp_model_labels); }
    std::vector<double> row_losses() const { return list<double>(n_rows(), geomexp_model_row_losses); }
    std::vector<std::size_t> sizes() const { return list<std::size_t>(n_clusters(), geomexp_model_sizes); }
    std::vector<double> cluster_weights() const {
        return list<double>(n_clusters(), geomexp_model_cluster_weights);
    }
    std::vector<double> cluster_losses() const {
        return list<double>(n_clusters(), geomexp_model_cluster_losses);
    }
    std::vector<std::size_t> landmark_rows() const {
        return list<std::size_t>(n_landmarks(), geomexp_model_landmark_rows);
    }
    Matrix centers() const { return table(n_clusters(), center_width(), geomexp_model_centers); }
    Matrix indices() const { return table(n_clusters(), center_width(), geomexp_model_indices); }
    // A row for each radius tried: the radius, the objective and the rule's criterion.
    Matrix radius_profile() const {
        return table(get<std::size_t>(geomexp_model_n_radii), 3, geomexp_model_radius_profile);
    }
    // x is the data of the fit.
    std::vector<double> tail_ratios(Rows x) const {
        return list<double>(n_clusters(), geomexp_model_tail_ratios, x.data(), x.rows(), x.columns());
    }

    template <class = detail::AfterFloats>
    std::vector<std::int32_t> predict(Rows x) const {
        return list<std::int32_t>(x.rows(), geomexp_predict, x.data(), x.rows(), x.columns());
    }
    std::vector<std::int32_t> predict(FloatRows x) const {
        return list<std::int32_t>(x.rows(), geomexp_predict_f32, x.data(), x.rows(), x.columns());
    }
    Matrix predict_losses(Rows x) const {
        return table(x.rows(), n_clusters(), geomexp_predict_losses, x.data(), x.rows(), x.columns());
    }
    // `cross` holds the kernel of each new row with each row of the fit; `diagonal`, with itself.
    // Leave it out where geomexp.h allows NULL.
    std::vector<std::int32_t> predict_precomputed(Rows cross, Values diagonal = {}) const {
        return list<std::int32_t>(cross.rows(), geomexp_predict_precomputed, cross.data(), cross.rows(),
                                  cross.columns(), diagonal_for(cross, diagonal));
    }
    Matrix predict_losses_precomputed(Rows cross, Values diagonal = {}) const {
        return table(cross.rows(), n_clusters(), geomexp_predict_losses_precomputed, cross.data(),
                     cross.rows(), cross.columns(), diagonal_for(cross, diagonal));
    }

    const geomexp_model *handle() const noexcept { return handle_.get(); }

private:
    friend class Clusterer;

    Model(geomexp_model *handle, std::shared_ptr<KernelFunction> kernel_function)
        : kernel_function_(std::move(kernel_function)), handle_(handle, geomexp_model_free) {}

    static const double *diagonal_for(Rows cross, Values diagonal) {
        if (diagonal.size() == 0) return nullptr;
        detail::require_size("the diagonal's length", diagonal.size(), cross.rows());
        return diagonal.data();
    }

    template <class T, class Function, class... Arguments>
    T get(Function function, Arguments... arguments) const {
        return detail::value<T>(function, handle(), arguments...);
    }
    template <class T, class Function, class... Arguments>
    std::vector<T> list(std::size_t count, Function function, Arguments... arguments) const {
        const auto running = kernel_function_; // The callback may destroy this model.
        return detail::values<T>(count, function, handle(), arguments...);
    }
    template <class Function, class... Arguments>
    Matrix table(std::size_t rows, std::size_t columns, Function function, Arguments... arguments) const {
        return {list<double>(detail::product(rows, columns), function, arguments...), rows, columns};
    }

    std::shared_ptr<KernelFunction> kernel_function_;
    std::shared_ptr<geomexp_model> handle_;
};

} // namespace geomexp

#endif
