//! Rows in a model's own coordinates.

use super::pointers::{handle, new_rows, output, slot};
use super::{geomexp_model, geomexp_status, guard};
use crate::exec::Team;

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
    guard(|| unsafe {
        let (model, width) = (handle("model", model)?.0, slot("width", width)?);
        let columns = model.transforms.before_kernel().width(model.d);
        if !out.is_null() {
            let (x, out) =
                (new_rows("x", x, n, d)?, output("out", out, len, n.saturating_mul(columns))?);
            out.fill(model.coordinates(x, Team::new(0, None, None).caller())?.values);
        }
        width.set(columns);
        Ok(())
    })
}
