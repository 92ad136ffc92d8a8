//! Filling holes.

use super::pointers::{handle, new_rows, output};
use super::{geomexp_model, geomexp_status, guard};
use crate::error::Result;
use crate::numeric::linalg::Data;

unsafe fn write_filled(
    model: *const geomexp_model,
    x: Data,
    out: *mut f64,
    len: usize,
) -> Result<()> {
    let (n, d) = x.shape();
    // SAFETY: passed on from the caller.
    let (model, out) = unsafe { (&handle("model", model)?.0, output("out", out, len, n * d)?) };
    out.fill(model.filled(x, model.team().caller())?.values);
    Ok(())
}

/// Writes the n x d rows with each NaN replaced by that column's mean in the row's cluster; for an
/// outlier, in its cheapest one. The model must have been fitted with `missing` set to `allow`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_fill_missing(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_filled(model, new_rows("x", x, n, d)?, out, len) })
}

/// `geomexp_fill_missing` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_fill_missing_f32(
    model: *const geomexp_model,
    x: *const f32,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_filled(model, new_rows("x", x, n, d)?, out, len) })
}
