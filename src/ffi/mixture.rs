//! The mixture, and what only its models can answer.

use super::clusterer::new_clusterer;
use super::pointers::{handle, output};
use super::{geomexp_clusterer, geomexp_model, geomexp_status, guard};
use crate::data::checks::check_width;
use crate::params::Method;

/// The expectile mixture: each cluster has a share, a centre, a scatter matrix and a lean.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_mixture_new(
    k: usize,
    out: *mut *mut geomexp_clusterer,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_clusterer(Method::Mixture, k, std::ptr::null(), out) }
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
