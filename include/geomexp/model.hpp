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
#include "dataset.hpp"
#include "description.hpp"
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
        return derive(geomexp_model_with_column_names, detail::texts(names).data(), names.size());
    }
    // A new model that has also seen this batch.
    Model update(const Dataset &x, Values weights = {}, Progress progress = {}) const {
        const Dataset batch = weights.size() ? x.weights(weights) : x;
        return derive(geomexp_model_update_data, batch.handle().get(), progress ? detail::run_progress : nullptr,
                      &progress);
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
    std::vector<std::string> column_names() const { return detail::list_texts(geomexp_model_column_names, handle()); }
    // For each of the model's columns, its position among `names`.
    std::vector<std::size_t> match_columns(const std::vector<std::string> &names) const {
        return list<std::size_t>(n_columns(), geomexp_model_match_columns, detail::texts(names).data(), names.size());
    }
    // A text for each thing that may have spoiled the fit, with its remedy.
    std::vector<std::string> advice() const { return detail::list_texts(geomexp_model_advice, handle(), "c++"); }
    // A line on why a chosen method won; and for a mixture, one on its scatter and its columns.
    std::vector<std::string> choices() const { return detail::list_texts(geomexp_model_choices, handle(), "c++"); }
    // For each row of the result "candidates".
    std::vector<std::string> candidate_names() const { return detail::list_texts(geomexp_model_candidate_names, handle()); }
    // A model of curves has one.
    std::optional<Smoother> smoother() const {
        geomexp_smoother *kept = get<geomexp_smoother *>(geomexp_model_smoother);
        return kept ? std::optional(Smoother(kept)) : std::nullopt;
    }
    // For each cluster of curves or features, up to `count` rows of x: those nearest to the mean of its rows there.
    std::vector<std::vector<std::size_t>> typical_series(const Dataset &x, std::size_t count = 3) const {
        const auto rows = detail::values<std::int32_t>(detail::product(n_clusters(), count), geomexp_typical_series,
                                                       handle(), x.handle().get(), count);
        std::vector<std::vector<std::size_t>> typical(n_clusters());
        for (std::size_t at = 0; at < rows.size(); at++)
            if (rows[at] >= 0) typical[at / count].push_back(static_cast<std::size_t>(rows[at]));
        return typical;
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
    // What each column held in the fit; empty if all were continuous.
    std::vector<std::string> column_types() const { return detail::list_texts(geomexp_model_column_types, handle()); }
    // The names of the levels that the fit saw in a column, if they had any.
    std::vector<std::string> levels(std::size_t column) const {
        return detail::list_texts(geomexp_model_levels, handle(), column);
    }
    // For each column, the cells of x whose level the fit did not see.
    std::vector<std::size_t> count_unseen_levels(const Dataset &x) const {
        return list<std::size_t>(n_columns(), geomexp_count_unseen_levels, x.handle().get());
    }
    // x is the data of the fit.
    std::vector<double> tail_ratios(const Dataset &x) const {
        return list<double>(n_clusters(), geomexp_model_tail_ratios_data, x.handle().get());
    }
    // Throws unless x could be the data of the fit, in its order.
    void check_rows(const Dataset &x) const { run(geomexp_model_check_rows_data, x.handle().get()); }

    std::vector<std::int32_t> predict(const Dataset &x) const {
        return list<std::int32_t>(x.rows(), geomexp_predict_data, x.handle().get());
    }
    Matrix predict_losses(const Dataset &x) const { return values(x, "losses"); }
    // Higher is better, and it compares across radii.
    double score(const Dataset &x) const { return detail::value<double>(geomexp_score, handle(), x.handle().get()); }
    Top predict_top(const Dataset &x, std::size_t m) const {
        const std::size_t n = x.rows();
        // The library refuses an m above k, which must not be allocated first.
        std::vector<std::int32_t> labels(detail::product(n, (std::min)(m, n_clusters())));
        auto losses = list<double>(labels.size(), geomexp_predict_top_data, x.handle().get(), m, labels.data());
        return {std::move(labels), {std::move(losses), n, m}};
    }
    // The rows where plain distances are the model's, up to any kernel.
    Matrix transform(const Dataset &x) const { return values(x, "transform"); }
    // x with each NaN replaced by its cluster's mean, or commonest level.
    Matrix fill_missing(const Dataset &x) const { return values(x, "filled"); }

    // For each row, the share of ordinary rows that would look stranger.
    std::vector<double> typicality(const Dataset &x) const { return values(x, "typicality").values(); }
    // Each cell's share in what makes its row strange.
    Matrix blame(const Dataset &x) const { return values(x, "blame"); }
    // The clusters in any columns of the rows of the fit, or of new rows; or under the labels given.
    Description describe(const Dataset &x, Span<const std::int32_t> labels = {}) const {
        if (labels.size()) detail::require_size("the count of labels", labels.size(), x.rows());
        const auto running = kernel_function_;
        return detail::read_description(
            get<geomexp_description *>(geomexp_describe, x.handle().get(), labels.size() ? labels.data() : nullptr));
    }

    // For a mixture.
    Matrix predict_probabilities(const Dataset &x) const { return values(x, "probabilities"); }
    std::vector<double> predict_log_density(const Dataset &x) const { return values(x, "log_density").values(); }
    Draws draw(std::size_t n, std::uint64_t seed = 0) const {
        std::vector<double> x(detail::product(n, n_columns()));
        auto labels = list<std::int32_t>(n, geomexp_model_draw, n, seed, x.data(), x.size());
        return {{std::move(x), n, n_columns()}, std::move(labels)};
    }

    // `cross` holds the kernel of each new row with each row of the fit; `diagonal`, with itself.
    // Leave it out where geomexp.h allows NULL.
    std::vector<std::int32_t> predict_precomputed(const Dataset &cross, Values diagonal = {}) const {
        return predict(with_any(cross, diagonal));
    }
    Matrix predict_losses_precomputed(const Dataset &cross, Values diagonal = {}) const {
        return predict_losses(with_any(cross, diagonal));
    }
    Top predict_top_precomputed(const Dataset &cross, Values diagonal, std::size_t m) const {
        return predict_top(with_any(cross, diagonal), m);
    }

    const geomexp_model *handle() const noexcept { return handle_.get(); }

private:
    friend class Clusterer;

    Model(geomexp_model *handle, std::shared_ptr<KernelFunction> kernel_function)
        : kernel_function_(std::move(kernel_function)), handle_(handle, geomexp_model_free) {}

    static Model given(const Rows &centers, const double *indices, const Values &weights) {
        const double *counts = detail::optional("the count of weights", weights, centers.rows());
        return {detail::value<geomexp_model *>(geomexp_model_from_centers, centers.data(), indices, centers.rows(),
                                               centers.columns(), counts),
                nullptr};
    }
    static Dataset with_any(const Dataset &cross, const Values &diagonal) {
        return diagonal.size() ? cross.diagonal(diagonal) : cross;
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
    Matrix values(const Dataset &x, const char *name) const {
        const std::size_t n = x.rows();
        const auto width = get<std::size_t>(geomexp_predict_values, nullptr, name, nullptr, std::size_t{0});
        const auto write = [&](const geomexp_model *model, const geomexp_data *view, double *out, std::size_t len) {
            return geomexp_predict_values(model, view, name, out, len, nullptr);
        };
        return table(n, width, write, x.handle().get());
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
