// A finished fit: its results, predictions and bytes.
#ifndef GEOMEXP_MODEL_HPP
#define GEOMEXP_MODEL_HPP

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "curves.hpp"
#include "kernel.hpp"
#include "results.hpp"

namespace geomexp {

enum class Method : std::int32_t {
    kmeans = GEOMEXP_METHOD_KMEANS,
    expectile = GEOMEXP_METHOD_EXPECTILE,
    kernel_kmeans = GEOMEXP_METHOD_KERNEL_KMEANS,
    kernel_expectile = GEOMEXP_METHOD_KERNEL_EXPECTILE,
    mixture = GEOMEXP_METHOD_MIXTURE,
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
    std::vector<std::uint8_t> save() const { return detail::sized<std::uint8_t>(geomexp_model_save, handle()); }

    // A slim model with no fit. In an update each centre stands for its weight, or else for nothing.
    static Model from_centers(Rows centers, Values weights = {}) { return given(centers, nullptr, weights); }
    static Model from_centers_and_indices(Rows centers, Rows indices, Values weights = {}) {
        detail::require_size("the count of indices", indices.rows(), centers.rows());
        detail::require_size("the indices' count of columns", indices.columns(), centers.columns());
        return given(centers, indices.data(), weights);
    }

    // Each of these gives a new model, which shares this one's memory.
    Model slim() const { return derive(geomexp_model_slim); }
    Model with_threads(std::size_t n_threads) const { return derive(geomexp_model_with_threads, n_threads); }
    Model with_forgetting(double factor) const { return derive(geomexp_model_with_forgetting, factor); }
    Model with_column_names(const std::vector<std::string> &names) const {
        return derive(geomexp_model_with_column_names, texts(names).data(), names.size());
    }
    // A new model that has also seen this batch.
    template <class = detail::AfterFloats>
    Model update(Rows x, Values weights = {}) const {
        return derive(geomexp_model_update, x.data(), x.rows(), x.columns(), weights_for(x, weights));
    }
    Model update(FloatRows x, Values weights = {}) const {
        return derive(geomexp_model_update_f32, x.data(), x.rows(), x.columns(), weights_for(x, weights));
    }
    Model update(FloatRows x, Values weights, Progress progress) const {
        return derive(geomexp_model_update_with_progress_f32, x.data(), x.rows(), x.columns(),
                      weights_for(x, weights), progress ? detail::run_progress : nullptr, &progress);
    }
    template <class = detail::AfterFloats>
    Model update(Rows x, Values weights, Progress progress) const {
        return derive(geomexp_model_update_with_progress, x.data(), x.rows(), x.columns(),
                      weights_for(x, weights), progress ? detail::run_progress : nullptr, &progress);
    }

    std::vector<ResultInfo> results() const { return detail::list_results(handle()); }
    bool has_result(const std::string &name) const { return info(name).has_value(); }
    // The first axis runs down the rows, and any others along each row.
    Matrix result(const std::string &name) const {
        const char *text = detail::text(name, GEOMEXP_ERROR_ARGUMENT);
        // For one that is absent, the library says why.
        const auto [rows, columns, layers] = info(name).value_or(ResultInfo{}).shape;
        return table(rows, columns * layers, geomexp_model_result, text);
    }
    // A result that is one number.
    double number(const std::string &name) const {
        const std::vector<double> values = result(name).values();
        detail::require_size(("the length of " + name).c_str(), values.size(), 1);
        return values[0];
    }

    // Empty if it has none.
    std::vector<std::string> column_names() const {
        const std::vector<char> bytes = detail::sized<char>(geomexp_model_column_names, handle());
        std::vector<std::string> names;
        for (std::size_t at = 0; at < bytes.size(); at += names.back().size() + 1) names.emplace_back(&bytes[at]);
        return names;
    }
    // For each of the model's columns, its position among `names`.
    std::vector<std::size_t> match_columns(const std::vector<std::string> &names) const {
        return list<std::size_t>(n_columns(), geomexp_model_match_columns, texts(names).data(), names.size());
    }
    // A model of curves has one.
    std::optional<Smoother> smoother() const {
        geomexp_smoother *kept = get<geomexp_smoother *>(geomexp_model_smoother);
        return kept ? std::optional(Smoother(kept)) : std::nullopt;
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
    // Throws unless x could be the data of the fit, in its order.
    void check_rows(Rows x) const { run(geomexp_model_check_rows, x.data(), x.rows(), x.columns()); }

    template <class = detail::AfterFloats>
    std::vector<std::int32_t> predict(Rows x) const {
        return list<std::int32_t>(x.rows(), geomexp_predict, x.data(), x.rows(), x.columns());
    }
    std::vector<std::int32_t> predict(FloatRows x) const {
        return list<std::int32_t>(x.rows(), geomexp_predict_f32, x.data(), x.rows(), x.columns());
    }
    template <class = detail::AfterFloats>
    Matrix predict_losses(Rows x) const {
        return table(x.rows(), n_clusters(), geomexp_predict_losses, x.data(), x.rows(), x.columns());
    }
    Matrix predict_losses(FloatRows x) const {
        return table(x.rows(), n_clusters(), geomexp_predict_losses_f32, x.data(), x.rows(), x.columns());
    }
    template <class = detail::AfterFloats>
    Top predict_top(Rows x, std::size_t m) const {
        return top(x.rows(), m, geomexp_predict_top, x.data(), x.rows(), x.columns());
    }
    Top predict_top(FloatRows x, std::size_t m) const {
        return top(x.rows(), m, geomexp_predict_top_f32, x.data(), x.rows(), x.columns());
    }
    // The rows where plain distances are the model's, up to any kernel.
    template <class = detail::AfterFloats>
    Matrix transform(Rows x) const {
        return transformed(geomexp_model_transform, x);
    }
    Matrix transform(FloatRows x) const {
        return transformed(geomexp_model_transform_f32, x);
    }
    // x with each NaN replaced by its cluster's mean.
    template <class = detail::AfterFloats>
    Matrix fill_missing(Rows x) const {
        return table(x.rows(), x.columns(), geomexp_fill_missing, x.data(), x.rows(), x.columns());
    }
    Matrix fill_missing(FloatRows x) const {
        return table(x.rows(), x.columns(), geomexp_fill_missing_f32, x.data(), x.rows(), x.columns());
    }

    // For a mixture.
    template <class = detail::AfterFloats>
    Matrix predict_probabilities(Rows x) const {
        return table(x.rows(), n_clusters(), geomexp_predict_probabilities, x.data(), x.rows(), x.columns());
    }
    Matrix predict_probabilities(FloatRows x) const {
        return table(x.rows(), n_clusters(), geomexp_predict_probabilities_f32, x.data(), x.rows(), x.columns());
    }
    template <class = detail::AfterFloats>
    std::vector<double> predict_log_density(Rows x) const {
        return list<double>(x.rows(), geomexp_predict_log_density, x.data(), x.rows(), x.columns());
    }
    std::vector<double> predict_log_density(FloatRows x) const {
        return list<double>(x.rows(), geomexp_predict_log_density_f32, x.data(), x.rows(), x.columns());
    }
    Draws draw(std::size_t n, std::uint64_t seed = 0) const {
        std::vector<double> x(detail::product(n, n_columns()));
        auto labels = list<std::int32_t>(n, geomexp_model_draw, n, seed, x.data(), x.size());
        return {{std::move(x), n, n_columns()}, std::move(labels)};
    }

    // `cross` holds the kernel of each new row with each row of the fit; `diagonal`, with itself.
    // Leave it out where geomexp.h allows NULL.
    template <class = detail::AfterFloats>
    std::vector<std::int32_t> predict_precomputed(Rows cross, Values diagonal = {}) const {
        return list<std::int32_t>(cross.rows(), geomexp_predict_precomputed, cross.data(), cross.rows(),
                                  cross.columns(), diagonal_for(cross, diagonal));
    }
    std::vector<std::int32_t> predict_precomputed(FloatRows cross, Values diagonal = {}) const {
        return list<std::int32_t>(cross.rows(), geomexp_predict_precomputed_f32, cross.data(), cross.rows(),
                                  cross.columns(), diagonal_for(cross, diagonal));
    }
    template <class = detail::AfterFloats>
    Matrix predict_losses_precomputed(Rows cross, Values diagonal = {}) const {
        return table(cross.rows(), n_clusters(), geomexp_predict_losses_precomputed, cross.data(),
                     cross.rows(), cross.columns(), diagonal_for(cross, diagonal));
    }
    Matrix predict_losses_precomputed(FloatRows cross, Values diagonal = {}) const {
        return table(cross.rows(), n_clusters(), geomexp_predict_losses_precomputed_f32, cross.data(),
                     cross.rows(), cross.columns(), diagonal_for(cross, diagonal));
    }
    template <class = detail::AfterFloats>
    Top predict_top_precomputed(Rows cross, Values diagonal, std::size_t m) const {
        return top(cross.rows(), m, geomexp_predict_top_precomputed, cross.data(), cross.rows(),
                   cross.columns(), diagonal_for(cross, diagonal));
    }
    Top predict_top_precomputed(FloatRows cross, Values diagonal, std::size_t m) const {
        return top(cross.rows(), m, geomexp_predict_top_precomputed_f32, cross.data(), cross.rows(),
                   cross.columns(), diagonal_for(cross, diagonal));
    }

    const geomexp_model *handle() const noexcept { return handle_.get(); }

private:
    friend class Clusterer;

    Model(geomexp_model *handle, std::shared_ptr<KernelFunction> kernel_function)
        : kernel_function_(std::move(kernel_function)), handle_(handle, geomexp_model_free) {}

    static Model given(const Rows &centers, const double *indices, const Values &weights) {
        return {detail::value<geomexp_model *>(geomexp_model_from_centers, centers.data(), indices, centers.rows(),
                                               centers.columns(), weights_for(centers, weights)),
                nullptr};
    }

    template <class T>
    static const double *diagonal_for(const MatrixSpan<T> &cross, const Values &diagonal) {
        return detail::optional("the diagonal's length", diagonal, cross.rows());
    }
    template <class T>
    static const double *weights_for(const MatrixSpan<T> &x, const Values &weights) {
        return detail::optional("the count of weights", weights, x.rows());
    }
    static std::vector<const char *> texts(const std::vector<std::string> &names) {
        std::vector<const char *> out;
        for (const std::string &name : names) out.push_back(detail::text(name, GEOMEXP_ERROR_ARGUMENT));
        return out;
    }

    std::optional<ResultInfo> info(const std::string &name) const {
        for (const ResultInfo &found : results())
            if (found.name == name) return found;
        return {};
    }

    template <class Function, class... Arguments>
    void run(Function function, Arguments... arguments) const {
        const auto running = kernel_function_; // The callback may destroy this model.
        detail::call(function, handle(), arguments...);
    }
    template <class Function, class... Arguments>
    Model derive(Function function, Arguments... arguments) const {
        auto running = kernel_function_;
        geomexp_model *made = get<geomexp_model *>(function, arguments...);
        return {made, std::move(running)};
    }
    template <class Function, class... Arguments>
    Top top(std::size_t n, std::size_t m, Function function, Arguments... arguments) const {
        // The library refuses an m above k, which must not be allocated first.
        std::vector<std::int32_t> labels(detail::product(n, (std::min)(m, n_clusters())));
        auto losses = list<double>(labels.size(), function, arguments..., m, labels.data());
        return {std::move(labels), {std::move(losses), n, m}};
    }
    template <class Function, class T>
    Matrix transformed(Function function, const MatrixSpan<T> &x) const {
        auto width = get<std::size_t>(function, x.data(), x.rows(), x.columns(), nullptr, std::size_t{0});
        std::vector<double> out(detail::product(x.rows(), width));
        run(function, x.data(), x.rows(), x.columns(), out.data(), out.size(), &width);
        return {std::move(out), x.rows(), width};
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
