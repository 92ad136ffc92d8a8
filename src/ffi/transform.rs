//! Rows in a model's own coordinates.

use super::pointers::{handle, new_rows, output, slot};
use super::{geomexp_model, geomexp_status, guard};
use crate::error::Result;
use crate::numeric::linalg::Element;

unsafe fn write_coordinates<T: Element>(
    model: *const geomexp_model,
    (x, n, d): (*const T, usize, usize),
    (out, len): (*mut f64, usize),
    width: *mut usize,
) -> Result<()> {
    // SAFETY: passed on from the caller.
    unsafe {
        let (model, width) = (handle("model", model)?.0, slot("width", width)?);
        let columns = model.transforms.before_kernel().width(model.d);
        if !out.is_null() {
            let (x, out) =
                (new_rows("x", x, n, d)?, output("out", out, len, n.saturating_mul(columns))?);
            out.fill(model.coordinates(x, model.team().caller())?.values);
        }
        width.set(columns);
    }
    Ok(())
}

/// Writes the n x `width` rows after the model's transforms, up to any kernel: there, plain distances
/// are the model's. With `out` NULL, only reports the width.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_transform(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
    width: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_coordinates(model, (x, n, d), (out, len), width) })
}

/// `geomexp_model_transform` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_transform_f32(
    model: *const geomexp_model,
    x: *const f32,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
    width: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_coordinates(model, (x, n, d), (out, len), width) })
}
