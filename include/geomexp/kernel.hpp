// Kernels, and their values between rows.
#ifndef GEOMEXP_KERNEL_HPP
#define GEOMEXP_KERNEL_HPP

#include <memory>
#include <utility>

#include "callbacks.hpp"
#include "geometry.hpp"

namespace geomexp {

// Immutable. Copies share one handle.
class Kernel {
public:
    static Kernel linear() { return make(geomexp_kernel_linear); }
    static Kernel rbf(double gamma = 1) { return make(geomexp_kernel_rbf, gamma); }
    static Kernel rbf_median() { return make(geomexp_kernel_rbf_median); }
    static Kernel polynomial(std::int32_t degree = 3, double coef0 = 1) {
        return make(geomexp_kernel_polynomial, degree, coef0);
    }
    static Kernel polynomial_scaled(std::int32_t degree = 3, double gamma = 0, double coef0 = 1) {
        return make(geomexp_kernel_polynomial_scaled, degree, gamma, coef0);
    }
    static Kernel matern(double nu = 1.5, double lengthscale = 1) {
        return make(geomexp_kernel_matern, nu, lengthscale);
    }
    static Kernel matern_median(double nu = 1.5) { return make(geomexp_kernel_matern_median, nu); }
    // 0 takes the default.
    static Kernel neighbors(std::size_t n_neighbors = 0) { return make(geomexp_kernel_neighbors, n_neighbors); }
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
        const auto running = function_; // The callback may destroy this kernel.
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

} // namespace geomexp

#endif
