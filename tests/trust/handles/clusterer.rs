//! An owned `geomexp_clusterer`. Methods named `with…` and `fit` panic on failure; `set…` and
//! `try…` return it.

use super::{Closure, Kernel, Matrix, Model, Outcome, check, handle};
use geomexp::ffi::*;
use std::ffi::{CStr, CString, c_void};
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

pub struct Clusterer {
    pub raw: *mut geomexp_clusterer,
    closures: Vec<Closure>,
}

// SAFETY: setters need `&mut`, fits may run at once, and the closures are Send and Sync.
unsafe impl Send for Clusterer {}
// SAFETY: as above.
unsafe impl Sync for Clusterer {}

/// Chooses the setter by the value's type.
pub trait OptionValue {
    fn set_on(self, clusterer: &mut Clusterer, name: &CStr) -> i32;
}

impl OptionValue for i64 {
    fn set_on(self, clusterer: &mut Clusterer, name: &CStr) -> i32 {
        // SAFETY: a live handle and a C string.
        unsafe { geomexp_clusterer_set_int(clusterer.raw, name.as_ptr(), self) }
    }
}

impl OptionValue for f64 {
    fn set_on(self, clusterer: &mut Clusterer, name: &CStr) -> i32 {
        // SAFETY: a live handle and a C string.
        unsafe { geomexp_clusterer_set_double(clusterer.raw, name.as_ptr(), self) }
    }
}

impl OptionValue for &str {
    fn set_on(self, clusterer: &mut Clusterer, name: &CStr) -> i32 {
        let value = CString::new(self).unwrap();
        // SAFETY: a live handle and two C strings.
        unsafe { geomexp_clusterer_set_string(clusterer.raw, name.as_ptr(), value.as_ptr()) }
    }
}

impl OptionValue for &Matrix {
    fn set_on(self, clusterer: &mut Clusterer, name: &CStr) -> i32 {
        // SAFETY: a live handle, a C string, and a matrix with its own shape.
        unsafe {
            geomexp_clusterer_set_matrix(clusterer.raw, name.as_ptr(), self.ptr(), self.n, self.d)
        }
    }
}

/// What an index callback is shown.
pub struct IndexCall<'a> {
    pub initial: bool,
    pub x: Matrix,
    pub labels: &'a [i32],
    pub centers: Matrix,
    pub radius: f64,
    pub indices: &'a mut [f64],
}

impl Clusterer {
    pub fn from_call(call: impl FnOnce(*mut *mut geomexp_clusterer) -> i32) -> Outcome<Self> {
        handle(call).map(|raw| Self { raw, closures: Vec::new() })
    }

    /// Any of the four methods.
    pub fn try_new(expectile: bool, k: usize, kernel: Option<&Kernel>) -> Outcome<Self> {
        // SAFETY: the kernel is live and `out` is writable.
        let mut clusterer = Self::from_call(|out| unsafe {
            match (expectile, kernel) {
                (false, None) => geomexp_kmeans_new(k, out),
                (true, None) => geomexp_expectile_new(k, out),
                (false, Some(kernel)) => geomexp_kernel_kmeans_new(k, kernel.raw, out),
                (true, Some(kernel)) => geomexp_kernel_expectile_new(k, kernel.raw, out),
            }
        })?;
        clusterer.closures.extend(kernel.and_then(|kernel| kernel.closure.clone()));
        Ok(clusterer)
    }

    pub fn kmeans(k: usize) -> Self {
        Self::try_new(false, k, None).unwrap()
    }

    pub fn expectile(k: usize) -> Self {
        Self::try_new(true, k, None).unwrap()
    }

    pub fn auto(k: usize) -> Self {
        // SAFETY: `out` is writable.
        Self::from_call(|out| unsafe { geomexp_auto_new(k, out) }).unwrap()
    }

    pub fn mixture(k: usize) -> Self {
        // SAFETY: `out` is writable.
        Self::from_call(|out| unsafe { geomexp_mixture_new(k, out) }).unwrap()
    }

    pub fn kernel_kmeans(k: usize, kernel: &Kernel) -> Self {
        Self::try_new(false, k, Some(kernel)).unwrap()
    }

    pub fn kernel_expectile(k: usize, kernel: &Kernel) -> Self {
        Self::try_new(true, k, Some(kernel)).unwrap()
    }

    pub fn set(&mut self, name: &str, value: impl OptionValue) -> Outcome<()> {
        check(value.set_on(self, &CString::new(name).unwrap()))
    }

    #[track_caller]
    pub fn with(mut self, name: &str, value: impl OptionValue) -> Self {
        self.set(name, value).unwrap();
        self
    }

    pub fn set_init_rows(&mut self, rows: &[usize]) -> Outcome<()> {
        // SAFETY: a live handle, and a slice with its length.
        check(unsafe { geomexp_clusterer_set_init_rows(self.raw, rows.as_ptr(), rows.len()) })
    }

    #[track_caller]
    pub fn with_init_rows(mut self, rows: impl IntoIterator<Item = usize>) -> Self {
        self.set_init_rows(&Vec::from_iter(rows)).unwrap();
        self
    }

    /// The user pointer for a closure, valid while this clusterer lives.
    fn keep<F: Send + Sync + 'static>(&mut self, closure: F) -> *mut c_void {
        let closure = Arc::new(closure);
        let user = Arc::as_ptr(&closure).cast_mut().cast();
        self.closures.push(closure);
        user
    }

    /// `report` gets the fraction done and returns a status.
    pub fn with_progress<F: Fn(f64) -> i32 + Send + Sync + 'static>(mut self, report: F) -> Self {
        unsafe extern "C" fn call<F: Fn(f64) -> i32>(user: *mut c_void, fraction: f64) -> i32 {
            // SAFETY: `user` is the closure that `keep` holds.
            unsafe { (*user.cast::<F>())(fraction) }
        }
        let user = self.keep(report);
        // SAFETY: `user` lives as long as the handle.
        check(unsafe { geomexp_clusterer_set_progress(self.raw, Some(call::<F>), user) }).unwrap();
        self
    }

    /// With `initial`, `choose` also gives the starting indices.
    pub fn set_index_callback<F>(&mut self, initial: bool, choose: F) -> Outcome<()>
    where
        F: Fn(IndexCall) -> i32 + Send + Sync + 'static,
    {
        unsafe extern "C" fn call<F: Fn(IndexCall) -> i32, const INITIAL: bool>(
            user: *mut c_void,
            x: *const f64,
            n: usize,
            d: usize,
            labels: *const i32,
            centers: *const f64,
            k: usize,
            radius: f64,
            indices: *mut f64,
        ) -> i32 {
            // SAFETY: `user` is the closure that `keep` holds, and the library vouches for the arrays.
            unsafe {
                (*user.cast::<F>())(IndexCall {
                    initial: INITIAL,
                    x: Matrix::new(n, d, from_raw_parts(x, n * d).to_vec()),
                    labels: from_raw_parts(labels, n),
                    centers: Matrix::new(k, d, from_raw_parts(centers, k * d).to_vec()),
                    radius,
                    indices: from_raw_parts_mut(indices, k * d),
                })
            }
        }
        let user = self.keep(choose);
        let first: geomexp_index_fn = if initial { Some(call::<F, true>) } else { None };
        // SAFETY: `user` lives as long as the handle.
        check(unsafe {
            geomexp_clusterer_set_index_callback(self.raw, Some(call::<F, false>), first, user)
        })
    }

    #[track_caller]
    pub fn with_index_callback<F>(mut self, initial: bool, choose: F) -> Self
    where
        F: Fn(IndexCall) -> i32 + Send + Sync + 'static,
    {
        self.set_index_callback(initial, choose).unwrap();
        self
    }

    pub fn set_ranks<F>(&mut self, rank: i32, size: i32, sum: F) -> Outcome<()>
    where
        F: Fn(&mut [f64]) -> i32 + Send + Sync + 'static,
    {
        unsafe extern "C" fn call<F: Fn(&mut [f64]) -> i32>(
            user: *mut c_void,
            values: *mut f64,
            count: usize,
        ) -> i32 {
            // SAFETY: `user` is the closure that `keep` holds, and the library vouches for the array.
            unsafe { (*user.cast::<F>())(from_raw_parts_mut(values, count)) }
        }
        let user = self.keep(sum);
        // SAFETY: `user` lives as long as the handle.
        check(unsafe { geomexp_clusterer_set_ranks(self.raw, rank, size, Some(call::<F>), user) })
    }

    pub fn try_fit(&self, x: &Matrix, weights: Option<&[f64]>) -> Outcome<Model> {
        let weights = weights_pointer(weights, x.n);
        // SAFETY: a live handle, a matrix with its own shape, and n weights or NULL.
        let raw = handle(|out| unsafe { geomexp_fit(self.raw, x.ptr(), x.n, x.d, weights, out) })?;
        Ok(Model::own(raw, self.closures.clone()))
    }

    /// Fits `x` rounded to `f32`.
    pub fn try_fit_f32(&self, x: &Matrix, weights: Option<&[f64]>) -> Outcome<Model> {
        let (values, weights) = (x.to_f32(), weights_pointer(weights, x.n));
        // SAFETY: as in `try_fit`.
        let raw = handle(|out| unsafe {
            geomexp_fit_f32(self.raw, values.as_ptr(), x.n, x.d, weights, out)
        })?;
        Ok(Model::own(raw, self.closures.clone()))
    }

    #[track_caller]
    pub fn fit(&self, x: &Matrix) -> Model {
        self.try_fit(x, None).unwrap()
    }

    #[track_caller]
    pub fn fit_weighted(&self, x: &Matrix, weights: &[f64]) -> Model {
        self.try_fit(x, Some(weights)).unwrap()
    }
}

fn weights_pointer(weights: Option<&[f64]>, n: usize) -> *const f64 {
    assert!(weights.is_none_or(|weights| weights.len() == n));
    weights.map_or(std::ptr::null(), <[f64]>::as_ptr)
}

impl Drop for Clusterer {
    fn drop(&mut self) {
        // SAFETY: the handle is owned, and freed only here.
        unsafe { geomexp_clusterer_free(self.raw) }
    }
}
