//! Kernel handles and kernel matrices.

use std::ffi::c_void;

use super::pointers::{create, destroy, geometry, handle, output, rows};
use super::{geomexp_kernel_fn, geomexp_status, guard, kernel_closure};
use crate::error::{Result, require};
use crate::exec::Team;
use crate::kernel::Kernel;
use crate::metrics::pairwise::KernelMatrix;

/// A kernel. Immutable, so any number of threads may use one. Clusterers and models keep copies,
/// so it may be freed as soon as they are made.
#[derive(Clone)]
pub struct geomexp_kernel(pub(super) Kernel);

unsafe fn new_kernel(
    out: *mut *mut geomexp_kernel,
    make: impl FnOnce() -> Result<Kernel>,
) -> geomexp_status {
    // SAFETY: passed on from the caller.
    guard(|| unsafe { create(out, || make().map(geomexp_kernel)) })
}

/// `<x, y>`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_linear(out: *mut *mut geomexp_kernel) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_kernel(out, || Ok(Kernel::Linear)) }
}

/// `exp(-gamma * dist^2)`, for gamma > 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_rbf(
    gamma: f64,
    out: *mut *mut geomexp_kernel,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_kernel(out, || Kernel::rbf(Some(gamma))) }
}

/// The RBF kernel with `gamma = 1 / (2 m^2)`, where m is `geomexp_median_distance` of the data
/// that it is fitted on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_rbf_median(
    out: *mut *mut geomexp_kernel,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_kernel(out, || Kernel::rbf(None)) }
}

/// `(<x, y> + coef0)^degree`, for degree >= 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_polynomial(
    degree: i32,
    coef0: f64,
    out: *mut *mut geomexp_kernel,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_kernel(out, || Kernel::polynomial(degree, Some(1.0), coef0)) }
}

/// `(gamma <x, y> + coef0)^degree`. A gamma of 0 stands for 1 over the number of columns that the
/// kernel sees, as in scikit-learn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_polynomial_scaled(
    degree: i32,
    gamma: f64,
    coef0: f64,
    out: *mut *mut geomexp_kernel,
) -> geomexp_status {
    let gamma = (gamma != 0.0).then_some(gamma);
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_kernel(out, || Kernel::polynomial(degree, gamma, coef0)) }
}

/// `2^(1 - nu) / Gamma(nu) * z^nu * K_nu(z)` with `z = sqrt(2 nu) * dist / lengthscale`, for any
/// nu > 0. Infinity gives `exp(-dist^2 / (2 lengthscale^2))`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_matern(
    nu: f64,
    lengthscale: f64,
    out: *mut *mut geomexp_kernel,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_kernel(out, || Kernel::matern(nu, Some(lengthscale))) }
}

/// The Matern kernel whose lengthscale is `geomexp_median_distance` of the data that it is fitted on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_matern_median(
    nu: f64,
    out: *mut *mut geomexp_kernel,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_kernel(out, || Kernel::matern(nu, None)) }
}

/// Finds rings, spirals and chains with no width to tune: the k leading eigenvectors of a graph that
/// joins each row to its `n_neighbors` nearest. 0 takes the default, 20. The option `n_landmarks`
/// limits the rows in the graph. Only a fit can evaluate it, so `geomexp_kernel_matrix` refuses it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_neighbors(
    n_neighbors: usize,
    out: *mut *mut geomexp_kernel,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_kernel(out, || Ok(Kernel::Neighbors { n_neighbors })) }
}

/// A kernel whose values the caller supplies. `geomexp_fit` takes the n x n Gram matrix as `x`, and
/// `geomexp_predict_precomputed` says what new rows need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_precomputed(
    out: *mut *mut geomexp_kernel,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_kernel(out, || Ok(Kernel::Precomputed)) }
}

/// A kernel that `callback` evaluates a block at a time. `user` must outlive the kernel and every
/// clusterer and model made from it. Under a geometry the callback sees rows that are mapped so
/// that plain distances and inner products are the geometry's; they may have fewer columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_callback(
    callback: geomexp_kernel_fn,
    user: *mut c_void,
    out: *mut *mut geomexp_kernel,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        new_kernel(out, || {
            require!(callback.is_some(), Null, "callback is NULL");
            Ok(Kernel::Callback(kernel_closure(callback, user)))
        })
    }
}

/// Writes the n_x x n_y values between the rows of `x` and of `y`. With `y` NULL and `n_y` equal to
/// `n_x`, the Gram matrix of `x`. A median rule takes its bandwidth from `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_matrix(
    kernel: *const geomexp_kernel,
    x: *const f64,
    n_x: usize,
    y: *const f64,
    n_y: usize,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_kernel_matrix_geometry(
            kernel,
            x,
            n_x,
            y,
            n_y,
            d,
            std::ptr::null(),
            std::ptr::null(),
            out,
            len,
        )
    }
}

/// `geomexp_kernel_matrix` under quadrature weights (d) or a Gram matrix (d x d). At least one of
/// the two is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_matrix_geometry(
    kernel: *const geomexp_kernel,
    x: *const f64,
    n_x: usize,
    y: *const f64,
    n_y: usize,
    d: usize,
    geometry_weights: *const f64,
    geometry_gram: *const f64,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let kernel = &handle("kernel", kernel)?.0;
        let x = rows("x", x, n_x, d)?;
        require!(
            !y.is_null() || n_y == n_x,
            Shape,
            "y is NULL, so n_y must equal n_x = {n_x}, but it is {n_y}"
        );
        let y = if y.is_null() { None } else { Some(rows("y", y, n_y, d)?) };
        let mut out = output("out", out, len, n_x.saturating_mul(n_y))?;
        let team = Team::new(0, None, None);
        let geometry = geometry(d, geometry_weights, geometry_gram, team.caller())?;
        let matrix = KernelMatrix::new(kernel, &geometry, x, y, team.caller())?;
        match kernel {
            // These two can fail half way.
            Kernel::Polynomial { .. } | Kernel::Callback(_) => {
                out.fill(matrix.values(team.caller())?)
            }
            _ => matrix.write(out.places(), team.caller())?,
        }
        Ok(())
    })
}

/// Frees a kernel. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_free(kernel: *mut geomexp_kernel) {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { destroy(kernel) }
}
