// geomexp for C++17: owning handles, exceptions, vectors and lambdas over geomexp.h, which
// documents each call. Matrices are row-major, and labels and rows count from 0.
#ifndef GEOMEXP_HPP
#define GEOMEXP_HPP

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "geomexp.h"

namespace geomexp {

// ---- Errors ----

struct Cell {
    std::size_t row, column;
};

class Error : public std::runtime_error {
public:
    Error(geomexp_status status, const std::string &message, std::optional<Cell> cell = {})
        : std::runtime_error(message), status_(status), cell_(cell) {}

    // One of the GEOMEXP_ERROR_ codes.
    geomexp_status status() const noexcept { return status_; }
    // The cell of x at fault, if the error is about one.
    std::optional<Cell> cell() const noexcept { return cell_; }

private:
    geomexp_status status_;
    std::optional<Cell> cell_;
};

// Throws the Error for a status that a C function has just returned on this thread.
inline void check(geomexp_status status) {
    if (status == GEOMEXP_OK) return;
    Cell cell{};
    if (geomexp_last_error_cell(&cell.row, &cell.column)) throw Error(status, geomexp_last_error(), cell);
    throw Error(status, geomexp_last_error());
}

// This thread's latest failure, with rows, columns and clusters counted from 1.
inline std::string last_error_from_one() { return geomexp_last_error_from_one(); }

namespace detail {

// Callbacks run on the calling thread, so threads that share a handle never share this.
inline thread_local std::exception_ptr thrown_in_callback;

// Runs a callback's body. An exception waits here until Rust has returned.
template <class Body>
geomexp_status guard(Body body) noexcept {
    try {
        return body();
    } catch (...) {
        if (!thrown_in_callback) thrown_in_callback = std::current_exception();
        return GEOMEXP_ERROR_CALLBACK;
    }
}

template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
    // A callback may call the library in turn, and must leave the outer call's exception alone.
    std::exception_ptr outer = std::exchange(thrown_in_callback, nullptr);
    const geomexp_status status = function(arguments...);
    if (auto thrown = std::exchange(thrown_in_callback, outer)) std::rethrow_exception(thrown);
    check(status);
}

// The result of a function whose last argument is one output.
template <class T, class Function, class... Arguments>
T value(Function function, Arguments... arguments) {
    T out{};
    call(function, arguments..., &out);
    return out;
}

// The result of a function whose last arguments are a buffer and its length.
template <class T, class Function, class... Arguments>
std::vector<T> values(std::size_t count, Function function, Arguments... arguments) {
    std::vector<T> out(count);
    T unused{};
    call(function, arguments..., count ? out.data() : &unused, count);
    return out;
}

inline std::size_t product(std::size_t rows, std::size_t columns) {
    if (columns && rows > (std::numeric_limits<std::size_t>::max)() / sizeof(double) / columns)
        throw Error(GEOMEXP_ERROR_SHAPE,
                    std::to_string(rows) + " x " + std::to_string(columns) + " values overflow");
    return rows * columns;
}

// C takes some lengths on trust, so they are compared here.
inline void require_size(const char *what, std::size_t size, std::size_t expected) {
    if (size != expected)
        throw Error(GEOMEXP_ERROR_SHAPE, std::string(what) + " is " + std::to_string(size) +
                                             ", but must be " + std::to_string(expected));
}

inline const char *text(const std::string &string) {
    if (string.find('\0') != std::string::npos)
        throw Error(GEOMEXP_ERROR_OPTION, "an option's name or value holds a NUL character");
    return string.c_str();
}

template <class Container, class T>
using IfHolds = std::enable_if_t<
    std::is_convertible_v<std::remove_pointer_t<decltype(std::data(std::declval<Container &>()))> (*)[],
                          T (*)[]>>;

} // namespace detail

// ---- Arrays ----

// Borrowed elements: any contiguous container, a braced list, or a pointer and a count.
template <class T>
class Span {
public:
    Span() = default;
    // A template, so that the list {0, 2} is not taken for a null pointer and a count.
    template <class U, class = std::enable_if_t<std::is_convertible_v<U (*)[], T (*)[]>>>
    Span(U *data, std::size_t size) : data_(data), size_(size) {}
    template <class Container, class = detail::IfHolds<Container, T>>
    Span(Container &&container) : Span(std::data(container), std::size(container)) {}
    Span(std::initializer_list<std::remove_const_t<T>> list) : Span(list.begin(), list.size()) {}

    T *data() const noexcept { return data_; }
    std::size_t size() const noexcept { return size_; }
    T *begin() const noexcept { return data_; }
    T *end() const noexcept { return data_ + size_; }
    T &operator[](std::size_t i) const { return data_[i]; }

private:
    T *data_ = nullptr;
    std::size_t size_ = 0;
};

// A borrowed row-major matrix.
template <class T>
class MatrixSpan {
public:
    MatrixSpan(T *data, std::size_t rows, std::size_t columns)
        : data_(data), rows_(rows), columns_(columns) {}
    template <class Container, class = detail::IfHolds<Container, T>>
    MatrixSpan(Container &&container, std::size_t rows, std::size_t columns)
        : MatrixSpan(std::data(container), rows, columns) {
        detail::require_size("the count of values", std::size(container), detail::product(rows, columns));
    }

    T *data() const noexcept { return data_; }
    std::size_t rows() const noexcept { return rows_; }
    std::size_t columns() const noexcept { return columns_; }
    T &operator()(std::size_t row, std::size_t column) const { return data_[row * columns_ + column]; }

private:
    T *data_;
    std::size_t rows_, columns_;
};

using Rows = MatrixSpan<const double>;
using FloatRows = MatrixSpan<const float>;
using Values = Span<const double>;
using Labels = Span<const std::int32_t>;

// A row-major matrix that owns its values.
class Matrix {
public:
    Matrix(std::vector<double> values, std::size_t rows, std::size_t columns)
        : values_(std::move(values)), rows_(rows), columns_(columns) {
        detail::require_size("the count of values", values_.size(), detail::product(rows, columns));
    }

    const std::vector<double> &values() const noexcept { return values_; }
    std::size_t rows() const noexcept { return rows_; }
    std::size_t columns() const noexcept { return columns_; }
    double operator()(std::size_t row, std::size_t column) const { return values_[row * columns_ + column]; }
    operator Rows() const { return {values_, rows_, columns_}; }

private:
    std::vector<double> values_;
    std::size_t rows_, columns_;
};

// The inner product for functions that take no clusterer. Euclidean by default.
class Geometry {
public:
    Geometry() = default;
    static Geometry weights(Values weights) {
        Geometry geometry;
        geometry.weights_.emplace(weights.begin(), weights.end());
        return geometry;
    }
    static Geometry gram(Rows gram) {
        detail::require_size("the Gram matrix's count of rows", gram.rows(), gram.columns());
        if (!gram.data()) throw Error(GEOMEXP_ERROR_NULL, "the Gram matrix is NULL");
        Geometry geometry;
        geometry.gram_.emplace(gram.data(), gram.data() + detail::product(gram.rows(), gram.columns()));
        return geometry;
    }

    // The two pointers that C takes, for rows of d columns.
    const double *weights_for(std::size_t d) const {
        if (!weights_) return nullptr;
        detail::require_size("the count of geometry weights", weights_->size(), d);
        return weights_->data();
    }
    const double *gram_for(std::size_t d) const {
        if (!gram_) return nullptr;
        detail::require_size("the Gram matrix's count of values", gram_->size(), detail::product(d, d));
        return gram_->data();
    }

private:
    std::optional<std::vector<double>> weights_, gram_;
};

// ---- Callbacks. Each may throw: the call stops, and then throws that same exception. ----

// Gets the share of the work done, and returns false to cancel.
using Progress = std::function<bool(double fraction)>;
// Overwrites `indices`, which holds the current ones.
using IndexRule =
    std::function<void(Rows x, Labels labels, Rows centers, double radius, MatrixSpan<double> indices)>;
// Fills `out`, which is x.rows() by y.rows().
using KernelFunction = std::function<void(Rows x, Rows y, MatrixSpan<double> out)>;
// Replaces `values` with their sums over all ranks.
using Sum = std::function<void(Span<double> values)>;

namespace detail {

struct IndexRules {
    IndexRule update, initial;
};

inline geomexp_status run_progress(void *user, double fraction) {
    return guard([&] {
        return (*static_cast<Progress *>(user))(fraction) ? GEOMEXP_OK : GEOMEXP_ERROR_CANCELLED;
    });
}

template <IndexRule IndexRules::*rule>
geomexp_status run_index_rule(void *user, const double *x, std::size_t n, std::size_t d,
                              const std::int32_t *labels, const double *centers, std::size_t k,
                              double radius, double *indices) {
    return guard([&] {
        (static_cast<IndexRules *>(user)->*rule)({x, n, d}, {labels, n}, {centers, k, d}, radius,
                                                 {indices, k, d});
        return GEOMEXP_OK;
    });
}

inline geomexp_status run_kernel(void *user, const double *x, std::size_t n_x, const double *y,
                                 std::size_t n_y, std::size_t d, double *out) {
    return guard([&] {
        (*static_cast<KernelFunction *>(user))({x, n_x, d}, {y, n_y, d}, {out, n_x, n_y});
        return GEOMEXP_OK;
    });
}

inline geomexp_status run_sum(void *user, double *values, std::size_t count) {
    return guard([&] {
        (*static_cast<Sum *>(user))({values, count});
        return GEOMEXP_OK;
    });
}

template <class Function, class... Arguments>
Matrix matrix(std::size_t rows, std::size_t columns, Function function, Arguments... arguments) {
    return {values<double>(product(rows, columns), function, arguments...), rows, columns};
}

} // namespace detail

// ---- Handles ----

// Immutable. Copies share one handle.
class Kernel {
public:
    static Kernel linear() { return make(geomexp_kernel_linear); }
    static Kernel rbf(double gamma = 1) { return make(geomexp_kernel_rbf, gamma); }
    static Kernel rbf_median() { return make(geomexp_kernel_rbf_median); }
    static Kernel polynomial(std::int32_t degree = 3, double coef0 = 1) {
        return make(geomexp_kernel_polynomial, degree, coef0);
    }
    static Kernel matern(double nu = 1.5, double lengthscale = 1) {
        return make(geomexp_kernel_matern, nu, lengthscale);
    }
    static Kernel matern_median(double nu = 1.5) { return make(geomexp_kernel_matern_median, nu); }
    static Kernel precomputed() { return make(geomexp_kernel_precomputed); }
    // Every clusterer and model made from this kernel keeps `function` alive.
    static Kernel callback(KernelFunction function) {
        auto kept = std::make_shared<KernelFunction>(std::move(function));
        Kernel kernel = make(geomexp_kernel_callback, *kept ? detail::run_kernel : nullptr, kept.get());
        kernel.function_ = std::move(kept);
        return kernel;
    }

    // The Gram matrix of x.
    Matrix matrix(Rows x, const Geometry &geometry = {}) const {
        return block(x, nullptr, x.rows(), geometry);
    }
    Matrix matrix(Rows x, Rows y, const Geometry &geometry = {}) const {
        detail::require_size("y's count of columns", y.columns(), x.columns());
        // To C a null y means x itself.
        if (!y.data()) throw Error(GEOMEXP_ERROR_NULL, "y is NULL");
        return block(x, y.data(), y.rows(), geometry);
    }

    const geomexp_kernel *handle() const noexcept { return handle_.get(); }

private:
    friend class Clusterer;
    friend class Model;

    explicit Kernel(geomexp_kernel *handle) : handle_(handle, geomexp_kernel_free) {}

    template <class Function, class... Arguments>
    static Kernel make(Function function, Arguments... arguments) {
        return Kernel(detail::value<geomexp_kernel *>(function, arguments...));
    }

    Matrix block(Rows x, const double *y, std::size_t n_y, const Geometry &geometry) const {
        const std::size_t n = x.rows(), d = x.columns();
        const double *weights = geometry.weights_for(d), *gram = geometry.gram_for(d);
        if (!weights && !gram)
            return detail::matrix(n, n_y, geomexp_kernel_matrix, handle(), x.data(), n, y, n_y, d);
        return detail::matrix(n, n_y, geomexp_kernel_matrix_geometry, handle(), x.data(), n, y, n_y, d,
                              weights, gram);
    }

    std::shared_ptr<KernelFunction> function_;
    std::shared_ptr<geomexp_kernel> handle_;
};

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
    Matrix centers() const {
        return detail::matrix(n_clusters(), center_width(), geomexp_model_centers, handle());
    }
    Matrix indices() const {
        return detail::matrix(n_clusters(), center_width(), geomexp_model_indices, handle());
    }
    // A row for each radius tried: the radius, the objective and the rule's criterion.
    Matrix radius_profile() const {
        return detail::matrix(get<std::size_t>(geomexp_model_n_radii), 3, geomexp_model_radius_profile,
                              handle());
    }
    // x is the data of the fit.
    std::vector<double> tail_ratios(Rows x) const {
        return list<double>(n_clusters(), geomexp_model_tail_ratios, x.data(), x.rows(), x.columns());
    }

    std::vector<std::int32_t> predict(Rows x) const {
        return list<std::int32_t>(x.rows(), geomexp_predict, x.data(), x.rows(), x.columns());
    }
    std::vector<std::int32_t> predict(FloatRows x) const {
        return list<std::int32_t>(x.rows(), geomexp_predict_f32, x.data(), x.rows(), x.columns());
    }
    Matrix predict_losses(Rows x) const {
        return detail::matrix(x.rows(), n_clusters(), geomexp_predict_losses, handle(), x.data(), x.rows(),
                              x.columns());
    }
    // `cross` holds the kernel of each new row with each row of the fit; `diagonal`, with itself.
    // Leave it out where geomexp.h allows NULL.
    std::vector<std::int32_t> predict_precomputed(Rows cross, Values diagonal = {}) const {
        return list<std::int32_t>(cross.rows(), geomexp_predict_precomputed, cross.data(), cross.rows(),
                                  cross.columns(), diagonal_for(cross, diagonal));
    }
    Matrix predict_losses_precomputed(Rows cross, Values diagonal = {}) const {
        return detail::matrix(cross.rows(), n_clusters(), geomexp_predict_losses_precomputed, handle(),
                              cross.data(), cross.rows(), cross.columns(), diagonal_for(cross, diagonal));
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
        return detail::values<T>(count, function, handle(), arguments...);
    }

    std::shared_ptr<KernelFunction> kernel_function_;
    std::shared_ptr<geomexp_model> handle_;
};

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
    static Clusterer kmeans(std::size_t k) { return make(nullptr, geomexp_kmeans_new, k); }
    static Clusterer expectile(std::size_t k) { return make(nullptr, geomexp_expectile_new, k); }
    static Clusterer kernel_kmeans(std::size_t k, const Kernel &kernel) {
        return make(kernel.function_, geomexp_kernel_kmeans_new, k, kernel.handle());
    }
    static Clusterer kernel_expectile(std::size_t k, const Kernel &kernel) {
        return make(kernel.function_, geomexp_kernel_expectile_new, k, kernel.handle());
    }

    // An integer also sets a real option, so set("tol", 0) means what it says.
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    Clusterer &set(const std::string &name, Integer value) {
        if (option_type(name) == OptionType::real) return set(name, static_cast<double>(value));
        const auto converted = static_cast<std::int64_t>(value);
        if (std::is_unsigned_v<Integer> && converted < 0)
            throw Error(GEOMEXP_ERROR_OPTION,
                        name + " is " + std::to_string(value) + ", but must be below 2^63");
        return apply(geomexp_clusterer_set_int, detail::text(name), converted);
    }
    Clusterer &set(const std::string &name, double value) {
        return apply(geomexp_clusterer_set_double, detail::text(name), value);
    }
    Clusterer &set(const std::string &name, const std::string &value) {
        return apply(geomexp_clusterer_set_string, detail::text(name), detail::text(value));
    }
    Clusterer &set(const std::string &name, Rows value) {
        return apply(geomexp_clusterer_set_matrix, detail::text(name), value.data(), value.rows(),
                     value.columns());
    }
    Clusterer &set_init_rows(Span<const std::size_t> rows) {
        return apply(geomexp_clusterer_set_init_rows, rows.data(), rows.size());
    }

    // An empty function clears a callback.
    Clusterer &set_progress(Progress progress) {
        auto kept = std::make_unique<Progress>(std::move(progress));
        apply(geomexp_clusterer_set_progress, *kept ? detail::run_progress : nullptr, kept.get());
        progress_ = std::move(kept);
        return *this;
    }
    Clusterer &set_index_callback(IndexRule update, IndexRule initial = {}) {
        using detail::IndexRules;
        auto kept = std::make_unique<IndexRules>(IndexRules{std::move(update), std::move(initial)});
        const geomexp_index_fn run_update = detail::run_index_rule<&IndexRules::update>;
        const geomexp_index_fn run_initial = detail::run_index_rule<&IndexRules::initial>;
        apply(geomexp_clusterer_set_index_callback, kept->update ? run_update : nullptr,
              kept->initial ? run_initial : nullptr, kept.get());
        index_rules_ = std::move(kept);
        return *this;
    }
    Clusterer &set_ranks(std::int32_t rank, std::int32_t size, Sum sum) {
        auto kept = std::make_unique<Sum>(std::move(sum));
        apply(geomexp_clusterer_set_ranks, rank, size, *kept ? detail::run_sum : nullptr, kept.get());
        sum_ = std::move(kept);
        return *this;
    }

    Model fit(Rows x) const { return fit_with(geomexp_fit, x, nullptr); }
    Model fit(Rows x, Values weights) const { return fit_with(geomexp_fit, x, &weights); }
    Model fit(FloatRows x) const { return fit_with(geomexp_fit_f32, x, nullptr); }
    Model fit(FloatRows x, Values weights) const { return fit_with(geomexp_fit_f32, x, &weights); }

    // The mean agreement of n_fits fits, each to that fraction of the rows.
    double stability(Rows x, std::size_t n_fits, double fraction) const {
        return detail::value<double>(geomexp_stability, handle(), x.data(), x.rows(), x.columns(), nullptr,
                                     n_fits, fraction);
    }
    double stability(Rows x, Values weights, std::size_t n_fits, double fraction) const {
        detail::require_size("the count of weights", weights.size(), x.rows());
        return detail::value<double>(geomexp_stability, handle(), x.data(), x.rows(), x.columns(),
                                     weights.data(), n_fits, fraction);
    }

    geomexp_clusterer *handle() noexcept { return handle_.get(); }
    const geomexp_clusterer *handle() const noexcept { return handle_.get(); }

private:
    struct Free {
        void operator()(geomexp_clusterer *handle) const noexcept { geomexp_clusterer_free(handle); }
    };

    Clusterer(geomexp_clusterer *handle, std::shared_ptr<KernelFunction> kernel_function)
        : kernel_function_(std::move(kernel_function)), handle_(handle) {}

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

    template <class Function, class T>
    Model fit_with(Function function, MatrixSpan<T> x, const Values *weights) const {
        if (weights && weights->size() != x.rows()) {
            // Other ranks may be waiting in this fit, so fail it for them too before throwing.
            geomexp_model *none = nullptr;
            try {
                detail::call(function, handle(), nullptr, std::size_t{1}, x.columns(), nullptr, &none);
            } catch (const Error &) {
            }
            detail::require_size("the count of weights", weights->size(), x.rows());
        }
        return {detail::value<geomexp_model *>(function, handle(), x.data(), x.rows(), x.columns(),
                                               weights ? weights->data() : nullptr),
                kernel_function_};
    }

    std::shared_ptr<KernelFunction> kernel_function_;
    std::unique_ptr<Progress> progress_;
    std::unique_ptr<detail::IndexRules> index_rules_;
    std::unique_ptr<Sum> sum_;
    std::unique_ptr<geomexp_clusterer, Free> handle_;
};

// ---- Functions ----

inline std::string version() { return geomexp_version(); }
inline std::string instruction_set() { return geomexp_instruction_set(); }

inline std::vector<double> quadrature_weights(Values grid) {
    return detail::values<double>(grid.size(), geomexp_quadrature_weights, grid.data(), grid.size());
}

inline double median_distance(Rows x, const Geometry &geometry = {}) {
    const std::size_t d = x.columns();
    return detail::value<double>(geomexp_median_distance, x.data(), x.rows(), d, geometry.weights_for(d),
                                 geometry.gram_for(d));
}

inline std::vector<double> expectile_loss(Rows x, Values center, Values index,
                                          const Geometry &geometry = {}) {
    const std::size_t d = x.columns();
    detail::require_size("the centre's length", center.size(), d);
    detail::require_size("the index's length", index.size(), d);
    return detail::values<double>(x.rows(), geomexp_expectile_loss, x.data(), x.rows(), d, center.data(),
                                  index.data(), geometry.weights_for(d), geometry.gram_for(d));
}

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

inline Silhouette silhouette(const geomexp_model *space, Rows x, Labels labels, std::size_t n_threads,
                             Progress &progress) {
    require_size("the count of labels", labels.size(), x.rows());
    Silhouette out{std::vector<double>(x.rows()), 0};
    call(geomexp_silhouette, space, x.data(), x.rows(), x.columns(), labels.data(), n_threads,
         progress ? run_progress : nullptr, &progress, out.rows.data(), out.rows.size(), &out.mean);
    return out;
}

inline double davies_bouldin(const geomexp_model *space, Rows x, Labels labels) {
    require_size("the count of labels", labels.size(), x.rows());
    return value<double>(geomexp_davies_bouldin, space, x.data(), x.rows(), x.columns(), labels.data());
}

// To C a null model means the Euclidean space, which a moved-from Model must not.
inline const geomexp_model *space_of(const Model &model) {
    if (!model.handle()) throw Error(GEOMEXP_ERROR_NULL, "the model has been moved from");
    return model.handle();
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
inline Silhouette silhouette(Rows x, Labels labels, std::size_t n_threads = 0, Progress progress = {}) {
    return detail::silhouette(nullptr, x, labels, n_threads, progress);
}
inline Silhouette silhouette(const Model &space, Rows x, Labels labels, std::size_t n_threads = 0,
                             Progress progress = {}) {
    return detail::silhouette(detail::space_of(space), x, labels, n_threads, progress);
}
inline double davies_bouldin(Rows x, Labels labels) { return detail::davies_bouldin(nullptr, x, labels); }
inline double davies_bouldin(const Model &space, Rows x, Labels labels) {
    return detail::davies_bouldin(detail::space_of(space), x, labels);
}

} // namespace geomexp

#endif
