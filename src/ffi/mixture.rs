//! The mixture, and what only its models can answer.

use super::clusterer::new_clusterer;
use super::pointers::{handle, new_rows, output};
use super::{geomexp_clusterer, geomexp_model, geomexp_status, guard};
use crate::data::checks::check_width;
use crate::error::Result;
use crate::numeric::linalg::Data;
use crate::params::Method;

unsafe fn write_probabilities(
    model: *const geomexp_model,
    x: Data,
    out: *mut f64,
    len: usize,
) -> Result<()> {
    // SAFETY: passed on from the caller.
    let model = unsafe { &handle("model", model)?.0 };
    // SAFETY: passed on from the caller.
    let out = unsafe { output("out", out, len, x.shape().0.saturating_mul(model.k()))? };
    out.fill(model.probabilities(x, model.team().caller())?);
    Ok(())
}

unsafe fn write_log_densities(
    model: *const geomexp_model,
    x: Data,
    out: *mut f64,
    len: usize,
) -> Result<()> {
    // SAFETY: passed on from the caller.
    let (model, out) =
        unsafe { (&handle("model", model)?.0, output("out", out, len, x.shape().0)?) };
    out.fill(model.log_densities(x, model.team().caller())?);
    Ok(())
}

/// The expectile mixture: each cluster has a share, a centre, a scatter matrix and a lean.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_mixture_new(
    k: usize,
    out: *mut *mut geomexp_clusterer,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_clusterer(Method::Mixture, k, std::ptr::null(), out) }
}

/// A mixture's n x k probabilities that each row is from each cluster. Each row sums to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_probabilities(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_probabilities(model, new_rows("x", x, n, d)?, out, len) })
}

/// `geomexp_predict_probabilities` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_probabilities_f32(
    model: *const geomexp_model,
    x: *const f32,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_probabilities(model, new_rows("x", x, n, d)?, out, len) })
}

/// The log of a mixture's density at each of n rows, in the units of `x`. It is always finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_log_density(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_log_densities(model, new_rows("x", x, n, d)?, out, len) })
}

/// `geomexp_predict_log_density` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_log_density_f32(
    model: *const geomexp_model,
    x: *const f32,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_log_densities(model, new_rows("x", x, n, d)?, out, len) })
}

/// Draws n random rows from a mixture into `x` (n x d), and the cluster that each came from into
/// `labels`, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_draw(
    model: *const geomexp_model,
    n: usize,
    seed: u64,
    x: *mut f64,
    x_len: usize,
    labels: *mut i32,
    labels_len: usize,
) -> geomexp_status {
    guard(|| {
        // SAFETY: the caller keeps the header's rules for pointers.
        let (model, x, labels) = unsafe {
            let model = handle("model", model)?;
            let x = output("x", x, x_len, check_width("the draw", n, model.0.d)?)?;
            (model, x, output("labels", labels, labels_len, if labels.is_null() { 0 } else { n })?)
        };
        let (rows, clusters) = model.0.draw(n, seed, model.0.team().caller())?;
        x.fill(rows.values);
        labels.fill(clusters.into_iter().map(u32::cast_signed));
        Ok(())
    })
}
