//! Labels and losses for new rows.

use super::pointers::{handle, new_rows, optional, output};
use super::{geomexp_model, geomexp_status, guard};
use crate::error::Result;
use crate::model::predictor::NewRows;
use crate::numeric::linalg::Data;

unsafe fn write_labels(
    model: *const geomexp_model,
    x: Data,
    diagonal: *const f64,
    labels: *mut i32,
    len: usize,
) -> Result<()> {
    let n = x.shape().0;
    // SAFETY: passed on from the caller.
    let (model, diagonal, out) = unsafe {
        (
            &handle("model", model)?.0,
            optional("diagonal", diagonal, n)?,
            output("labels", labels, len, n)?,
        )
    };
    let labels = model.predict(NewRows { x, diagonal }, model.team().caller())?;
    out.fill(labels.into_iter().map(u32::cast_signed));
    Ok(())
}

unsafe fn write_losses(
    model: *const geomexp_model,
    x: Data,
    diagonal: *const f64,
    out: *mut f64,
    len: usize,
) -> Result<()> {
    let n = x.shape().0;
    // SAFETY: passed on from the caller.
    let (model, diagonal) =
        unsafe { (&handle("model", model)?.0, optional("diagonal", diagonal, n)?) };
    // SAFETY: passed on from the caller.
    let out = unsafe { output("out", out, len, n.saturating_mul(model.k()))? };
    out.fill(model.losses(NewRows { x, diagonal }, model.team().caller())?);
    Ok(())
}

unsafe fn write_top(
    model: *const geomexp_model,
    (x, diagonal): (Data, *const f64),
    m: usize,
    (labels, losses): (*mut i32, *mut f64),
    len: usize,
) -> Result<()> {
    let n = x.shape().0;
    // SAFETY: passed on from the caller.
    let (model, diagonal) =
        unsafe { (&handle("model", model)?.0, optional("diagonal", diagonal, n)?) };
    model.check_top_count(m)?;
    let needed = n.saturating_mul(m);
    // SAFETY: passed on from the caller.
    let (labels, losses) = unsafe {
        let losses = (!losses.is_null()).then(|| output("losses", losses, len, needed));
        (output("labels", labels, len, needed)?, losses.transpose()?)
    };
    let top = model.top(NewRows { x, diagonal }, m, model.team().caller())?;
    labels.fill(top.iter().map(|ranked| ranked.1.cast_signed()));
    if let Some(losses) = losses {
        losses.fill(top.iter().map(|ranked| ranked.0));
    }
    Ok(())
}

/// Gives each of n rows the cluster where its loss is lowest; of equals, the first. Large batches use
/// all cores, or those of `geomexp_model_with_threads`, and small ones start no thread. Here and
/// below n may be 0, and then `x` NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    labels: *mut i32,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_labels(model, new_rows("x", x, n, d)?, std::ptr::null(), labels, len) })
}

/// `geomexp_predict` on floats, which are read in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_f32(
    model: *const geomexp_model,
    x: *const f32,
    n: usize,
    d: usize,
    labels: *mut i32,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_labels(model, new_rows("x", x, n, d)?, std::ptr::null(), labels, len) })
}

/// The n x k losses of n rows in every cluster. For the k-means methods, squared distances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_losses(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_losses(model, new_rows("x", x, n, d)?, std::ptr::null(), out, len) })
}

/// `geomexp_predict_losses` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_losses_f32(
    model: *const geomexp_model,
    x: *const f32,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_losses(model, new_rows("x", x, n, d)?, std::ptr::null(), out, len) })
}

/// `geomexp_predict` for a precomputed kernel. `cross` (n x n_train) holds the kernel's values between
/// the new rows and all the rows of the fit, in their order. `diagonal` (n) holds k(x, x) for each
/// new row. Kernel k-means and models with landmarks do not need it: there it may be NULL, and
/// `geomexp_predict` on `cross` does the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_precomputed(
    model: *const geomexp_model,
    cross: *const f64,
    n: usize,
    n_train: usize,
    diagonal: *const f64,
    labels: *mut i32,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        write_labels(model, new_rows("x", cross, n, n_train)?, diagonal, labels, len)
    })
}

/// `geomexp_predict_precomputed` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_precomputed_f32(
    model: *const geomexp_model,
    cross: *const f32,
    n: usize,
    n_train: usize,
    diagonal: *const f64,
    labels: *mut i32,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        write_labels(model, new_rows("x", cross, n, n_train)?, diagonal, labels, len)
    })
}

/// `geomexp_predict_losses` for a precomputed kernel. Only models with landmarks can do without
/// `diagonal`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_losses_precomputed(
    model: *const geomexp_model,
    cross: *const f64,
    n: usize,
    n_train: usize,
    diagonal: *const f64,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_losses(model, new_rows("x", cross, n, n_train)?, diagonal, out, len) })
}

/// `geomexp_predict_losses_precomputed` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_losses_precomputed_f32(
    model: *const geomexp_model,
    cross: *const f32,
    n: usize,
    n_train: usize,
    diagonal: *const f64,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_losses(model, new_rows("x", cross, n, n_train)?, diagonal, out, len) })
}

/// Each row's m cheapest clusters, cheapest first, and its losses there; m is from 1 to k. Both
/// outputs are n x m, and `len` counts one of them. `losses` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_top(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    m: usize,
    labels: *mut i32,
    losses: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        write_top(model, (new_rows("x", x, n, d)?, std::ptr::null()), m, (labels, losses), len)
    })
}

/// `geomexp_predict_top` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_top_f32(
    model: *const geomexp_model,
    x: *const f32,
    n: usize,
    d: usize,
    m: usize,
    labels: *mut i32,
    losses: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        write_top(model, (new_rows("x", x, n, d)?, std::ptr::null()), m, (labels, losses), len)
    })
}

/// `geomexp_predict_top` for a precomputed kernel. Only models with landmarks can do without
/// `diagonal`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_top_precomputed(
    model: *const geomexp_model,
    cross: *const f64,
    n: usize,
    n_train: usize,
    diagonal: *const f64,
    m: usize,
    labels: *mut i32,
    losses: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        write_top(model, (new_rows("x", cross, n, n_train)?, diagonal), m, (labels, losses), len)
    })
}

/// `geomexp_predict_top_precomputed` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_top_precomputed_f32(
    model: *const geomexp_model,
    cross: *const f32,
    n: usize,
    n_train: usize,
    diagonal: *const f64,
    m: usize,
    labels: *mut i32,
    losses: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        write_top(model, (new_rows("x", cross, n, n_train)?, diagonal), m, (labels, losses), len)
    })
}
