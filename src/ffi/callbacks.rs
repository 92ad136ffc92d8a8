//! The caller's functions, wrapped as closures.

use std::ffi::c_void;
use std::sync::Arc;

use super::geomexp_status;
use crate::error::{Result, require};
use crate::exec::{MAX_THREADS, Team};
use crate::exec::{Progress, SumCallback};
use crate::kernel::KernelCallback;
use crate::params::{EmptyClusterCallback, IndexCallback, TieCallback};

/// Called between passes over the data, and about every 0.05 s within one. `fraction` runs from 0
/// to 1 and never falls. Anything but 0 cancels the call with `GEOMEXP_ERROR_CANCELLED`.
pub type geomexp_progress_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, fraction: f64) -> geomexp_status>;

/// Sees the data (n x d), their labels, the centres (k x d) and the option `index_radius`, all in
/// the caller's coordinates. `indices` (k x d) holds the current indices: overwrite it with new
/// ones, each of norm below 1 in the fit's geometry.
pub type geomexp_index_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        x: *const f64,
        n: usize,
        d: usize,
        labels: *const i32,
        centers: *const f64,
        k: usize,
        radius: f64,
        indices: *mut f64,
    ) -> geomexp_status,
>;

/// Sees each row's loss in each cluster (n x k). `labels` holds each row's cheapest cluster, of equals
/// the lowest: overwrite any with another from 0 to k - 1.
pub type geomexp_tie_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        losses: *const f64,
        n: usize,
        k: usize,
        labels: *mut i32,
    ) -> geomexp_status,
>;

/// Sees the data (n x d) and labels that leave some cluster without a row of positive weight. Overwrite
/// any of `centers` and `indices` (k x d), all in the caller's coordinates. New indices need norms below 1,
/// and count unless the method has no lean or fixed directions.
pub type geomexp_empty_cluster_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        x: *const f64,
        n: usize,
        d: usize,
        labels: *const i32,
        centers: *mut f64,
        k: usize,
        indices: *mut f64,
    ) -> geomexp_status,
>;

/// Fills `out` (n_x x n_y) with the kernel's values between the rows of `x` and those of `y`.
pub type geomexp_kernel_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        x: *const f64,
        n_x: usize,
        y: *const f64,
        n_y: usize,
        d: usize,
        out: *mut f64,
    ) -> geomexp_status,
>;

/// Replaces `values` by their sums over all ranks. Every rank must get the same bits.
pub type geomexp_sum_fn = Option<
    unsafe extern "C" fn(user: *mut c_void, values: *mut f64, count: usize) -> geomexp_status,
>;

#[derive(Clone, Copy)]
struct User(*mut c_void);

// SAFETY: the library never reads through the pointer. It only hands it back, on a thread that
// the caller has called the library from.
unsafe impl Send for User {}
// SAFETY: as for `Send`.
unsafe impl Sync for User {}

impl User {
    /// A method, so that closures capture the wrapper and not the bare pointer.
    fn get(self) -> *mut c_void {
        self.0
    }
}

pub(super) fn progress_closure(
    callback: geomexp_progress_fn,
    user: *mut c_void,
) -> Option<Progress> {
    let (callback, user) = (callback?, User(user));
    // SAFETY: the caller vouches for the function and its pointer.
    Some(Arc::new(move |fraction| unsafe { callback(user.get(), fraction) }))
}

pub(super) fn index_closure(
    callback: geomexp_index_fn,
    user: *mut c_void,
) -> Option<IndexCallback> {
    let (callback, user) = (callback?, User(user));
    Some(Arc::new(move |x, labels, centers, radius, indices| {
        let (labels, out) = (labels.as_ptr().cast(), indices.values.as_mut_ptr());
        // SAFETY: the caller vouches for the function, and the arrays have the sizes it is told.
        unsafe {
            callback(
                user.get(),
                x.values.as_ptr(),
                x.n,
                x.d,
                labels,
                centers.values.as_ptr(),
                centers.n,
                radius,
                out,
            )
        }
    }))
}

pub(super) fn tie_closure(callback: geomexp_tie_fn, user: *mut c_void) -> Option<TieCallback> {
    let (callback, user) = (callback?, User(user));
    // SAFETY: the caller vouches for the function, and the arrays have the sizes it is told.
    Some(Arc::new(move |losses, labels| unsafe {
        callback(user.get(), losses.values.as_ptr(), losses.n, losses.d, labels.as_mut_ptr())
    }))
}

pub(super) fn empty_cluster_closure(
    callback: geomexp_empty_cluster_fn,
    user: *mut c_void,
) -> Option<EmptyClusterCallback> {
    let (callback, user) = (callback?, User(user));
    Some(Arc::new(move |x, labels, centers, indices| {
        let (labels, k) = (labels.as_ptr().cast(), centers.n);
        let (centers, indices) = (centers.values.as_mut_ptr(), indices.values.as_mut_ptr());
        // SAFETY: the caller vouches for the function, and the arrays have the sizes it is told.
        unsafe { callback(user.get(), x.values.as_ptr(), x.n, x.d, labels, centers, k, indices) }
    }))
}

pub(super) fn kernel_closure(
    callback: geomexp_kernel_fn,
    user: *mut c_void,
) -> Option<KernelCallback> {
    let (callback, user) = (callback?, User(user));
    // SAFETY: the caller vouches for the function, and the arrays have the sizes it is told.
    Some(Arc::new(move |x, y, out| unsafe {
        callback(user.get(), x.values.as_ptr(), x.n, y.values.as_ptr(), y.n, x.d, out.as_mut_ptr())
    }))
}

pub(super) fn sum_closure(callback: geomexp_sum_fn, user: *mut c_void) -> Option<SumCallback> {
    let (callback, user) = (callback?, User(user));
    // SAFETY: the caller vouches for the function, and the array has the size it is told.
    Some(Arc::new(move |values| unsafe { callback(user.get(), values.as_mut_ptr(), values.len()) }))
}

/// The team for a call that takes its threads and its progress callback as arguments.
pub(super) fn team(
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
) -> Result<Team<'static>> {
    require!(
        n_threads <= MAX_THREADS,
        Argument,
        "n_threads is {n_threads}; the limit is {MAX_THREADS}"
    );
    Ok(Team::new(n_threads, progress_closure(progress, user), None))
}
