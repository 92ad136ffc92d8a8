//! An owned `geomexp_kernel`.

use super::{Matrix, Outcome, filled, handle};
use geomexp::ffi::*;
use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;

/// A closure that the library holds a pointer to, kept alive by each handle that may call it.
pub type Closure = Arc<dyn Any + Send + Sync>;

pub struct Kernel {
    pub raw: *mut geomexp_kernel,
    pub closure: Option<Closure>,
}

// SAFETY: a kernel is immutable, and its closure is Send and Sync.
unsafe impl Send for Kernel {}
// SAFETY: as above.
unsafe impl Sync for Kernel {}

impl Kernel {
    pub fn from_call(call: impl FnOnce(*mut *mut geomexp_kernel) -> i32) -> Outcome<Self> {
        handle(call).map(|raw| Self { raw, closure: None })
    }

    pub fn linear() -> Self {
        // SAFETY: `out` is writable.
        Self::from_call(|out| unsafe { geomexp_kernel_linear(out) }).unwrap()
    }

    pub fn neighbors(n_neighbors: usize) -> Self {
        // SAFETY: `out` is writable.
        Self::from_call(|out| unsafe { geomexp_kernel_neighbors(n_neighbors, out) }).unwrap()
    }

    pub fn precomputed() -> Self {
        // SAFETY: `out` is writable.
        Self::from_call(|out| unsafe { geomexp_kernel_precomputed(out) }).unwrap()
    }

    pub fn try_rbf(gamma: f64) -> Outcome<Self> {
        // SAFETY: `out` is writable.
        Self::from_call(|out| unsafe { geomexp_kernel_rbf(gamma, out) })
    }

    pub fn rbf(gamma: f64) -> Self {
        Self::try_rbf(gamma).unwrap()
    }

    pub fn rbf_median() -> Self {
        // SAFETY: `out` is writable.
        Self::from_call(|out| unsafe { geomexp_kernel_rbf_median(out) }).unwrap()
    }

    pub fn try_polynomial(degree: i32, coef0: f64) -> Outcome<Self> {
        // SAFETY: `out` is writable.
        Self::from_call(|out| unsafe { geomexp_kernel_polynomial(degree, coef0, out) })
    }

    pub fn polynomial(degree: i32, coef0: f64) -> Self {
        Self::try_polynomial(degree, coef0).unwrap()
    }

    pub fn try_matern(nu: f64, lengthscale: f64) -> Outcome<Self> {
        // SAFETY: `out` is writable.
        Self::from_call(|out| unsafe { geomexp_kernel_matern(nu, lengthscale, out) })
    }

    pub fn matern(nu: f64, lengthscale: f64) -> Self {
        Self::try_matern(nu, lengthscale).unwrap()
    }

    pub fn try_matern_median(nu: f64) -> Outcome<Self> {
        // SAFETY: `out` is writable.
        Self::from_call(|out| unsafe { geomexp_kernel_matern_median(nu, out) })
    }

    /// A callback kernel whose values come from `pair`; `None` fails the callback.
    pub fn callback<F>(pair: F) -> Self
    where
        F: Fn(&[f64], &[f64]) -> Option<f64> + Send + Sync + 'static,
    {
        unsafe extern "C" fn fill<F: Fn(&[f64], &[f64]) -> Option<f64>>(
            user: *mut c_void,
            x: *const f64,
            n_x: usize,
            y: *const f64,
            n_y: usize,
            d: usize,
            out: *mut f64,
        ) -> i32 {
            use std::slice::{from_raw_parts, from_raw_parts_mut};
            // SAFETY: `user` is the live closure, and the library vouches for the three blocks.
            let (pair, x, y, out) = unsafe {
                (
                    &*user.cast::<F>(),
                    from_raw_parts(x, n_x * d),
                    from_raw_parts(y, n_y * d),
                    from_raw_parts_mut(out, n_x * n_y),
                )
            };
            for (at, cell) in out.iter_mut().enumerate() {
                match pair(&x[at / n_y * d..][..d], &y[at % n_y * d..][..d]) {
                    Some(value) => *cell = value,
                    None => return 1,
                }
            }
            0
        }
        let pair = Arc::new(pair);
        let user = Arc::as_ptr(&pair).cast_mut().cast();
        // SAFETY: every handle made from this kernel keeps a share of `pair`.
        let raw =
            handle(|out| unsafe { geomexp_kernel_callback(Some(fill::<F>), user, out) }).unwrap();
        Self { raw, closure: Some(pair) }
    }

    /// Between the rows of `x` and `y`, or the Gram matrix of `x`.
    pub fn matrix(&self, x: &Matrix, y: Option<&Matrix>) -> Outcome<Matrix> {
        assert_eq!(y.unwrap_or(x).d, x.d);
        let (y, n_y) = y.map_or((std::ptr::null(), x.n), |y| (y.ptr(), y.n));
        // SAFETY: the handle is live and each pointer comes with its own size.
        let values = filled(x.n * n_y, |out, len| unsafe {
            geomexp_kernel_matrix(self.raw, x.ptr(), x.n, y, n_y, x.d, out, len)
        })?;
        Ok(Matrix::new(x.n, n_y, values))
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        // SAFETY: the handle is owned, and freed only here.
        unsafe { geomexp_kernel_free(self.raw) }
    }
}
