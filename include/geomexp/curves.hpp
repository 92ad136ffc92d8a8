// Noisy series, on a grid or each at its own times, as rows of spline coefficients or of features.
#ifndef GEOMEXP_CURVES_HPP
#define GEOMEXP_CURVES_HPP

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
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
    // Or "level", or "level_and_scale": what to take out of each channel of each curve.
    std::string remove = "none";
    // If positive, curves are aligned, each by a shift in time of at most this, and at most half the range.
    double max_shift = 0;
};

struct SeriesFeatures {
    // For each channel, with four features each. 0 is the usual number.
    std::size_t n_filters = 0;
    // Or "level_and_scale".
    std::string remove = "level";
    std::uint64_t seed = 0;
};

// One line for each measurement, in any order. Curves count from 0.
struct Measurements {
    Labels curves;
    Values times, values;
    std::size_t n_curves;
};

// One or more channels of the same subjects, borrowed or kept as their arrays are. A name may be empty; channels that
// all have names are later matched by them.
class Series {
public:
    // A subject to a row. With no grid, the times are 1 to d, or those that a smoother learned from.
    Series grid(std::string name, Dataset x, Values times = {}) const {
        detail::optional("the grid's length", times, x.columns());
        return with({std::move(name), std::move(x), std::move(times), std::nullopt});
    }
    Series long_table(std::string name, Measurements x) const {
        detail::require_size("the count of times", x.times.size(), x.curves.size());
        detail::require_size("the count of values", x.values.size(), x.curves.size());
        return with({std::move(name), std::nullopt, {}, std::move(x)});
    }

    std::size_t n_subjects() const noexcept {
        return channels_.empty() ? 0 : channels_[0]->x ? channels_[0]->x->rows() : channels_[0]->lines->n_curves;
    }

    // A view for C, which must not outlive this.
    std::shared_ptr<const geomexp_series> handle() const {
        const std::shared_ptr<geomexp_series> view(detail::value<geomexp_series *>(geomexp_series_new), geomexp_series_free);
        for (const auto &own : channels_) {
            const char *name = detail::text(own->name, GEOMEXP_ERROR_ARGUMENT);
            if (own->x) {
                const double *times = own->grid.size() ? own->grid.data() : nullptr;
                check(geomexp_series_add_grid(view.get(), name, own->x->handle().get(), times));
            } else {
                const Measurements &x = *own->lines;
                check(geomexp_series_add_long(view.get(), name, x.curves.data(), x.times.data(), x.values.data(),
                                              x.curves.size(), x.n_curves));
            }
        }
        return view;
    }

private:
    struct Channel {
        std::string name;
        std::optional<Dataset> x;
        Values grid;
        std::optional<Measurements> lines;
    };

    Series with(Channel channel) const {
        Series series = *this;
        series.channels_.push_back(std::make_shared<const Channel>(std::move(channel)));
        return series;
    }

    std::vector<std::shared_ptr<const Channel>> channels_;
};

// Learned splines or features. Immutable: copies share one handle. NaN is a missing value, and 0 threads means all.
class Smoother {
public:
    // A curve to a row. With no grid, the times are 1 to d.
    static Smoother learn(const Dataset &x, Values grid = {}, const Smoothing &smoothing = {},
                          std::size_t n_threads = 0, Progress progress = {}) {
        return learn_series(Series().grid("", x, std::move(grid)), smoothing, n_threads, std::move(progress));
    }
    static Smoother learn_long(const Measurements &x, const Smoothing &smoothing = {}, std::size_t n_threads = 0,
                               Progress progress = {}) {
        return learn_series(Series().long_table("", x), smoothing, n_threads, std::move(progress));
    }
    static Smoother learn_series(const Series &x, const Smoothing &smoothing = {}, std::size_t n_threads = 0,
                                 Progress progress = {}) {
        // To C, a negative lambda means none.
        if (smoothing.lambda && *smoothing.lambda < 0)
            throw Error(GEOMEXP_ERROR_ARGUMENT, "lambda is negative; it must be at least 0, or unset");
        return Smoother(detail::value<geomexp_smoother *>(
            geomexp_smoother_from_series, x.handle().get(), smoothing.derivative, smoothing.n_basis,
            smoothing.lambda.value_or(-1), smoothing.range ? smoothing.range->data() : nullptr,
            detail::text(smoothing.remove, GEOMEXP_ERROR_ARGUMENT), smoothing.max_shift, n_threads,
            progress ? detail::run_progress : nullptr, &progress));
    }
    // Features that do not depend on where a pattern falls.
    static Smoother learn_features(const Series &x, const SeriesFeatures &features = {}, std::size_t n_threads = 0,
                                   Progress progress = {}) {
        return Smoother(detail::value<geomexp_smoother *>(
            geomexp_series_features, x.handle().get(), features.n_filters,
            detail::text(features.remove, GEOMEXP_ERROR_ARGUMENT), features.seed, n_threads,
            progress ? detail::run_progress : nullptr, &progress));
    }
    static Smoother load(Span<const std::uint8_t> bytes) {
        return Smoother(detail::value<geomexp_smoother *>(geomexp_smoother_load, bytes.data(), bytes.size()));
    }
    std::vector<std::uint8_t> save() const { return detail::sized<std::uint8_t>(geomexp_smoother_save, handle()); }

    // The coefficients of these or other curves. With no grid, the times are those that it learned from.
    Matrix smooth(const Dataset &x, Values grid = {}, std::size_t n_threads = 0, Progress progress = {}) const {
        return apply(Series().grid("", x, std::move(grid)), n_threads, std::move(progress));
    }
    Matrix smooth_long(const Measurements &x, std::size_t n_threads = 0, Progress progress = {}) const {
        return apply(Series().long_table("", x), n_threads, std::move(progress));
    }
    // The coefficients or features of any series.
    Matrix apply(const Series &x, std::size_t n_threads = 0, Progress progress = {}) const {
        return apply_with_shifts(x, n_threads, std::move(progress)).first;
    }
    // With how much later than its aligned curve each one came.
    std::pair<Matrix, std::vector<double>> apply_with_shifts(const Series &x, std::size_t n_threads = 0,
                                                             Progress progress = {}) const {
        std::vector<double> shifts(x.n_subjects());
        const auto write = [&](double *out, std::size_t len) {
            return geomexp_smoother_apply(handle(), x.handle().get(), n_threads, progress ? detail::run_progress : nullptr,
                                          &progress, out, len, shifts.data(), shifts.size());
        };
        Matrix rows = detail::matrix(x.n_subjects(), n_basis(), write);
        return {std::move(rows), std::move(shifts)};
    }

    // Curves or centres at these times, one channel after another. The derivative is the smoother's own unless one is given.
    Matrix evaluate(Rows coefficients, Values times, std::optional<std::int32_t> derivative = {}) const {
        return detail::matrix(coefficients.rows(), detail::product(times.size(), n_channels()), geomexp_smoother_evaluate,
                              handle(), coefficients.data(), coefficients.rows(), coefficients.columns(), times.data(),
                              times.size(), derivative.value_or(-1));
    }
    std::vector<double> result(const std::string &name) const {
        return detail::sized<double>(geomexp_smoother_result, handle(), detail::text(name, GEOMEXP_ERROR_ARGUMENT));
    }
    // The coefficients or features that each subject gets, in all channels.
    std::size_t n_basis() const { return static_cast<std::size_t>(result("n_columns")[0]); }
    std::size_t n_channels() const { return static_cast<std::size_t>(result("n_channels")[0]); }
    std::string channel_name(std::size_t channel) const {
        const auto bytes = detail::sized<std::uint8_t>(geomexp_smoother_channel_name, handle(), channel);
        return {bytes.begin(), bytes.end()};
    }

    const geomexp_smoother *handle() const noexcept { return handle_.get(); }

private:
    friend class Model;

    explicit Smoother(geomexp_smoother *handle) : handle_(handle, geomexp_smoother_free) {}

    std::shared_ptr<geomexp_smoother> handle_;
};

} // namespace geomexp

#endif
