//! Models that have also seen a batch.

use std::ffi::c_void;

use super::callbacks::progress_closure;
use super::pointers::{create, handle, optional, rows};
use super::{geomexp_model, geomexp_progress_fn, geomexp_status, guard};
use crate::error::Result;
use crate::exec::Progress;
use crate::fit::update::update;
use crate::numeric::linalg::Element;

unsafe fn create_updated<T: Element>(
    model: *const geomexp_model,
    (x, n, d): (*const T, usize, usize),
    weights: *const f64,
    progress: Option<Progress>,
    out: *mut *mut geomexp_model,
) -> Result<()> {
    // SAFETY: passed on from the caller.
    unsafe {
        let (model, x) = (handle("model", model)?.0, T::data(rows("x", x, n, d)?));
        let weights = optional("weights", weights, n)?;
        create(out, || update(&model, x, weights, progress).map(geomexp_model::new))
    }
}

/// A new model that has also seen this batch of one or more rows; `weights` (n) may be NULL. Its
/// labels, sizes, losses and objective are the batch's. The old model stays as it is, and is still
/// to be freed. docs/serving.md says which models can be updated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_update(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    weights: *const f64,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { create_updated(model, (x, n, d), weights, None, out) })
}

/// `geomexp_model_update` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_update_f32(
    model: *const geomexp_model,
    x: *const f32,
    n: usize,
    d: usize,
    weights: *const f64,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { create_updated(model, (x, n, d), weights, None, out) })
}

/// `geomexp_model_update` that reports to `progress`, which may be NULL, and can be cancelled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_update_with_progress(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    weights: *const f64,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    let progress = || progress_closure(progress, user);
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { create_updated(model, (x, n, d), weights, progress(), out) })
}

/// `geomexp_model_update_with_progress` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_update_with_progress_f32(
    model: *const geomexp_model,
    x: *const f32,
    n: usize,
    d: usize,
    weights: *const f64,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    let progress = || progress_closure(progress, user);
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { create_updated(model, (x, n, d), weights, progress(), out) })
}
