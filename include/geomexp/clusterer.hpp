// Options and fitting.
#ifndef GEOMEXP_CLUSTERER_HPP
#define GEOMEXP_CLUSTERER_HPP

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "model.hpp"
#include "sweep.hpp"

namespace geomexp {

enum class OptionType : std::int32_t {
    integer = GEOMEXP_OPTION_INT,
    real = GEOMEXP_OPTION_DOUBLE,
    string = GEOMEXP_OPTION_STRING,
    matrix = GEOMEXP_OPTION_MATRIX,
};

inline OptionType option_type(const std::string &name) {
    return OptionType{detail::value<std::int32_t>(geomexp_option_type, detail::text(name))};
}

// A method and its options. It moves and does not copy. Any number of threads may call its const
// members at once, and its callbacks are then called from all of them.
class Clusterer {
public:
    // Chooses its method; and its k, from 1 to 10, if that is left out.
    static Clusterer automatic(std::size_t k = 0) { return make(nullptr, geomexp_auto_new, k); }
    static Clusterer kmeans(std::size_t k) { return make(nullptr, geomexp_kmeans_new, k); }
    static Clusterer expectile(std::size_t k) { return make(nullptr, geomexp_expectile_new, k); }
    static Clusterer mixture(std::size_t k) { return make(nullptr, geomexp_mixture_new, k); }
    static Clusterer kernel_kmeans(std::size_t k, const Kernel &kernel) {
        return make(kernel.function_, geomexp_kernel_kmeans_new, k, kernel.handle());
    }
    static Clusterer kernel_expectile(std::size_t k, const Kernel &kernel) {
        return make(kernel.function_, geomexp_kernel_expectile_new, k, kernel.handle());
    }

    // An integer also sets a real option, so set("tol", 0) means what it says.
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    Clusterer &set(const std::string &name, Integer value) & {
        if (option_type(name) == OptionType::real) return set(name, static_cast<double>(value));
        const auto converted = static_cast<std::int64_t>(value);
        if (std::is_unsigned_v<Integer> && converted < 0)
            throw Error(GEOMEXP_ERROR_OPTION,
                        name + " is " + std::to_string(value) + ", but must be below 2^63");
        return apply(geomexp_clusterer_set_int, detail::text(name), converted);
    }
    Clusterer &set(const std::string &name, double value) & {
        return apply(geomexp_clusterer_set_double, detail::text(name), value);
    }
    Clusterer &set(const std::string &name, const std::string &value) & {
        return apply(geomexp_clusterer_set_string, detail::text(name), detail::text(value));
    }
    Clusterer &set(const std::string &name, Rows value) & {
        // C takes these weights as one row, and most libraries' vectors are columns.
        const bool lay_flat = name == "geometry_weights" && value.columns() == 1;
        return apply(geomexp_clusterer_set_matrix, detail::text(name), value.data(),
                     lay_flat ? 1 : value.rows(), lay_flat ? value.rows() : value.columns());
    }
    Clusterer &set_init_rows(Span<const std::size_t> rows) & {
        return apply(geomexp_clusterer_set_init_rows, rows.data(), rows.size());
    }

    // The rows are then this smoother's coefficients, and the model keeps it.
    Clusterer &set_smoother(const Smoother &smoother) & {
        if (!smoother.handle()) throw Error(GEOMEXP_ERROR_NULL, "the smoother has been moved from");
        return apply(geomexp_clusterer_set_smoother, smoother.handle());
    }

    // An empty function clears a callback.
    Clusterer &set_progress(Progress progress) & {
        auto kept = std::make_shared<Progress>(std::move(progress));
        apply(geomexp_clusterer_set_progress, *kept ? detail::run_progress : nullptr, kept.get());
        callbacks_.progress = std::move(kept);
        return *this;
    }
    Clusterer &set_index_callback(IndexRule update, IndexRule initial = {}) & {
        using detail::IndexRules;
        auto kept = std::make_shared<IndexRules>(IndexRules{std::move(update), std::move(initial)});
        const geomexp_index_fn run_update = detail::run_index_rule<&IndexRules::update>;
        const geomexp_index_fn run_initial = detail::run_index_rule<&IndexRules::initial>;
        apply(geomexp_clusterer_set_index_callback, kept->update ? run_update : nullptr,
              kept->initial ? run_initial : nullptr, kept.get());
        callbacks_.index_rules = std::move(kept);
        return *this;
    }
    Clusterer &set_tie_callback(TieRule rule) & {
        auto kept = std::make_shared<TieRule>(std::move(rule));
        apply(geomexp_clusterer_set_tie_callback, *kept ? detail::run_tie_rule : nullptr, kept.get());
        callbacks_.tie_rule = std::move(kept);
        return *this;
    }
    Clusterer &set_empty_cluster_callback(EmptyClusterRule rule) & {
        auto kept = std::make_shared<EmptyClusterRule>(std::move(rule));
        apply(geomexp_clusterer_set_empty_cluster_callback, *kept ? detail::run_empty_cluster_rule : nullptr,
              kept.get());
        callbacks_.empty_cluster_rule = std::move(kept);
        return *this;
    }
    Clusterer &set_ranks(std::int32_t rank, std::int32_t size, Sum sum) & {
        auto kept = std::make_shared<Sum>(std::move(sum));
        apply(geomexp_clusterer_set_ranks, rank, size, *kept ? detail::run_sum : nullptr, kept.get());
        callbacks_.sum = std::move(kept);
        return *this;
    }

    // On a temporary, each setter gives the clusterer itself, since a reference would dangle.
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    Clusterer set(const std::string &name, Integer value) && {
        return std::move(set(name, value));
    }
    Clusterer set(const std::string &name, double value) && { return std::move(set(name, value)); }
    Clusterer set(const std::string &name, const std::string &value) && { return std::move(set(name, value)); }
    Clusterer set(const std::string &name, Rows value) && { return std::move(set(name, value)); }
    Clusterer set_init_rows(Span<const std::size_t> rows) && { return std::move(set_init_rows(rows)); }
    Clusterer set_smoother(const Smoother &smoother) && { return std::move(set_smoother(smoother)); }
    Clusterer set_progress(Progress progress) && { return std::move(set_progress(std::move(progress))); }
    Clusterer set_index_callback(IndexRule update, IndexRule initial = {}) && {
        return std::move(set_index_callback(std::move(update), std::move(initial)));
    }
    Clusterer set_tie_callback(TieRule rule) && { return std::move(set_tie_callback(std::move(rule))); }
    Clusterer set_empty_cluster_callback(EmptyClusterRule rule) && {
        return std::move(set_empty_cluster_callback(std::move(rule)));
    }
    Clusterer set_ranks(std::int32_t rank, std::int32_t size, Sum sum) && {
        return std::move(set_ranks(rank, size, std::move(sum)));
    }

    Model fit(const Dataset &x) const {
        const Callbacks running = callbacks_;
        return {detail::value<geomexp_model *>(geomexp_fit_data, handle(), x.handle().get()), running.kernel};
    }
    Model fit(const Dataset &x, Values weights) const { return fit(x.weights(weights)); }

    // The mean agreement of n_fits fits, each to that fraction of the rows.
    double stability(const Dataset &x, std::size_t n_fits, double fraction) const {
        const Callbacks running = callbacks_;
        return detail::value<double>(geomexp_stability_data, handle(), x.handle().get(), n_fits, fraction);
    }
    double stability(const Dataset &x, Values weights, std::size_t n_fits, double fraction) const {
        return stability(x.weights(weights), n_fits, fraction);
    }

    // How sure the clusters are of a model that this fitted to x.
    Evidence evidence(const Model &model, const Dataset &x, std::size_t n_references = 19) const {
        const Callbacks running = callbacks_;
        double own[GEOMEXP_EVIDENCE_VALUES];
        auto clusters = detail::values<double>(model.n_clusters(), geomexp_evidence, handle(), model.handle(),
                                               x.handle().get(), n_references, own, std::size_t{GEOMEXP_EVIDENCE_VALUES});
        return {own[0] != 0, own[1], own[2], own[3], static_cast<std::size_t>(own[4]), own[5], own[6], std::move(clusters)};
    }

    // Fits each of `ks` in place of this clusterer's own k. suggested_k reads the result.
    std::vector<SweepRow> sweep_k(const Dataset &x, Span<const std::size_t> ks, Measures measures = {}) const {
        const Callbacks running = callbacks_;
        const std::int32_t codes = (measures.silhouette ? GEOMEXP_MEASURE_SILHOUETTE : 0) +
                                   (measures.stability ? GEOMEXP_MEASURE_STABILITY : 0);
        const Matrix table = detail::matrix(ks.size(), GEOMEXP_SWEEP_COLUMNS, geomexp_sweep_k, handle(),
                                            x.handle().get(), ks.data(), ks.size(), codes, measures.n_fits,
                                            measures.fraction);
        std::vector<SweepRow> rows;
        for (std::size_t i = 0; i < table.rows(); i++)
            rows.push_back({static_cast<std::size_t>(table(i, 0)), table(i, 1), table(i, 2), table(i, 3),
                            table(i, 4), table(i, 5), table(i, 6)});
        return rows;
    }

    geomexp_clusterer *handle() noexcept { return handle_.get(); }
    const geomexp_clusterer *handle() const noexcept { return handle_.get(); }

private:
    struct Free {
        void operator()(geomexp_clusterer *handle) const noexcept { geomexp_clusterer_free(handle); }
    };

    // A running call holds a copy, since a callback may replace any of them or destroy the clusterer.
    struct Callbacks {
        std::shared_ptr<KernelFunction> kernel;
        std::shared_ptr<Progress> progress;
        std::shared_ptr<detail::IndexRules> index_rules;
        std::shared_ptr<TieRule> tie_rule;
        std::shared_ptr<EmptyClusterRule> empty_cluster_rule;
        std::shared_ptr<Sum> sum;
    };

    Clusterer(geomexp_clusterer *handle, std::shared_ptr<KernelFunction> kernel_function) : handle_(handle) {
        callbacks_.kernel = std::move(kernel_function);
    }

    template <class Function, class... Arguments>
    static Clusterer make(std::shared_ptr<KernelFunction> kernel_function, Function function,
                          Arguments... arguments) {
        return {detail::value<geomexp_clusterer *>(function, arguments...), std::move(kernel_function)};
    }

    template <class Function, class... Arguments>
    Clusterer &apply(Function function, Arguments... arguments) {
        detail::call(function, handle(), arguments...);
        return *this;
    }

    Callbacks callbacks_;
    std::unique_ptr<geomexp_clusterer, Free> handle_;
};

} // namespace geomexp

#endif
