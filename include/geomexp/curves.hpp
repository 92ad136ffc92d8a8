// Noisy curves, on a grid or each at its own times, as rows of spline coefficients.
#ifndef GEOMEXP_CURVES_HPP
#define GEOMEXP_CURVES_HPP

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "callbacks.hpp"
#include "dataset.hpp"

namespace geomexp {

// What is left unset is chosen from the data.
struct Smoothing {
    // 0 to 2: what distances between curves measure.
    std::int32_t derivative = 0;
    std::size_t n_basis = 0;
    std::optional<double> lambda = {};
    // The times that the basis covers, if more than the data's.
    std::optional<std::array<double, 2>> range = {};
};

// One line for each measurement, in any order. Curves count from 0.
struct Measurements {
    Labels curves;
    Values times, values;
    std::size_t n_curves;
};

// A learned smoother. Immutable: copies share one handle. NaN is a missing value, and 0 threads means all.
class Smoother {
public:
    // A curve to a row. With no grid, the times are 1 to d.
    static Smoother learn(const Dataset &x, Values grid = {}, const Smoothing &smoothing = {},
                          std::size_t n_threads = 0, Progress progress = {}) {
        return make(geomexp_smoother_from_grid_data, smoothing, n_threads, progress, x.handle().get(),
                    detail::optional("the grid's length", grid, x.columns()));
    }
    static Smoother learn_long(const Measurements &x, const Smoothing &smoothing = {}, std::size_t n_threads = 0,
                               Progress progress = {}) {
        return make(geomexp_smoother_from_long, smoothing, n_threads, progress, x.curves.data(), x.times.data(),
                    x.values.data(), count_of(x), x.n_curves);
    }
    static Smoother load(Span<const std::uint8_t> bytes) {
        return Smoother(detail::value<geomexp_smoother *>(geomexp_smoother_load, bytes.data(), bytes.size()));
    }
    std::vector<std::uint8_t> save() const { return detail::sized<std::uint8_t>(geomexp_smoother_save, handle()); }

    // The coefficients of these or other curves. With no grid, the times are those that it learned from.
    Matrix smooth(const Dataset &x, Values grid = {}, std::size_t n_threads = 0, Progress progress = {}) const {
        return apply(geomexp_smooth_grid_data, x.rows(), n_threads, progress, x.handle().get(),
                     detail::optional("the grid's length", grid, x.columns()));
    }
    Matrix smooth_long(const Measurements &x, std::size_t n_threads = 0, Progress progress = {}) const {
        return apply(geomexp_smooth_long, x.n_curves, n_threads, progress, x.curves.data(), x.times.data(),
                     x.values.data(), count_of(x), x.n_curves);
    }

    // Curves or centres at these times. The derivative is the smoother's own unless one is given.
    Matrix evaluate(Rows coefficients, Values times, std::optional<std::int32_t> derivative = {}) const {
        return detail::matrix(coefficients.rows(), times.size(), geomexp_smoother_evaluate, handle(),
                              coefficients.data(), coefficients.rows(), coefficients.columns(), times.data(),
                              times.size(), derivative.value_or(-1));
    }
    std::vector<double> result(const std::string &name) const {
        return detail::sized<double>(geomexp_smoother_result, handle(), detail::text(name, GEOMEXP_ERROR_ARGUMENT));
    }
    std::size_t n_basis() const { return static_cast<std::size_t>(result("n_basis")[0]); }

    const geomexp_smoother *handle() const noexcept { return handle_.get(); }

private:
    friend class Model;

    explicit Smoother(geomexp_smoother *handle) : handle_(handle, geomexp_smoother_free) {}

    static std::size_t count_of(const Measurements &x) {
        detail::require_size("the count of times", x.times.size(), x.curves.size());
        detail::require_size("the count of values", x.values.size(), x.curves.size());
        return x.curves.size();
    }

    template <class Function, class... Curves>
    static Smoother make(Function function, const Smoothing &smoothing, std::size_t n_threads, Progress &progress,
                         Curves... data) {
        // To C, a negative lambda means none.
        if (smoothing.lambda && *smoothing.lambda < 0)
            throw Error(GEOMEXP_ERROR_ARGUMENT, "lambda is negative; it must be at least 0, or unset");
        return Smoother(detail::value<geomexp_smoother *>(
            function, data..., smoothing.derivative, smoothing.n_basis, smoothing.lambda.value_or(-1),
            smoothing.range ? smoothing.range->data() : nullptr, n_threads,
            progress ? detail::run_progress : nullptr, &progress));
    }

    template <class Function, class... Curves>
    Matrix apply(Function function, std::size_t n, std::size_t n_threads, Progress &progress, Curves... data) const {
        return detail::matrix(n, n_basis(), function, handle(), data..., n_threads,
                              progress ? detail::run_progress : nullptr, &progress);
    }

    std::shared_ptr<geomexp_smoother> handle_;
};

} // namespace geomexp

#endif
