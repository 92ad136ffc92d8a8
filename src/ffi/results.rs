//! Results by name.

use std::ffi::c_char;

use super::pointers::{handle, output, slot, text};
use super::{geomexp_model, geomexp_status, guard};
use crate::error::Result;

/// Any number.
pub const GEOMEXP_RESULT_REAL: i32 = 1;
/// A whole number.
pub const GEOMEXP_RESULT_COUNT: i32 = 2;
/// 0 or 1.
pub const GEOMEXP_RESULT_FLAG: i32 = 3;
/// A label, row or column, counted from 0; or -1 for none.
pub const GEOMEXP_RESULT_POSITION: i32 = 4;

/// A C type that results are read as.
pub(super) trait Number: Copy {
    fn from_result(value: f64) -> Self;
}

impl Number for f64 {
    fn from_result(value: f64) -> Self {
        value
    }
}

impl Number for i32 {
    fn from_result(value: f64) -> Self {
        value as Self
    }
}

impl Number for usize {
    fn from_result(value: f64) -> Self {
        value as Self
    }
}

pub(super) unsafe fn read<T: Number>(
    model: *const geomexp_model,
    name: &str,
    out: *mut T,
    len: usize,
) -> Result<()> {
    // SAFETY: passed on from the caller.
    let model = unsafe { handle("model", model)?.0 };
    let (_, values) = model.result(name)?;
    // SAFETY: passed on from the caller.
    let mut out = unsafe { output("out", out, len, values.count())? };
    values.copy_to(out.places(), |place, value| _ = place.write(T::from_result(value)));
    Ok(())
}

/// Lists the results that this model has: ask for `position` 0, 1 and so on, until `*name` is NULL.
///
/// `*type` is a `GEOMEXP_RESULT_` code. `*axes` has a letter for each dimension: n for the rows of the
/// fit, k for the clusters, d for the columns, and m for anything else; so "" is one number. `shape`
/// gets 3 lengths, of which those beyond the axes are 1. The texts are static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_result_info(
    model: *const geomexp_model,
    position: usize,
    name: *mut *const c_char,
    r#type: *mut i32,
    axes: *mut *const c_char,
    shape: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, name, kind) =
            (handle("model", model)?.0, slot("name", name)?, slot("type", r#type)?);
        let (axes, shape) = (slot("axes", axes)?, output("shape", shape, 3, 3)?);
        let Some(spec) = model.results().nth(position) else {
            name.set(std::ptr::null());
            return Ok(());
        };
        shape.fill(model.result(spec.name())?.1.shape);
        name.set(spec.name.as_ptr());
        kind.set(spec.kind as i32);
        axes.set(spec.axes.as_ptr());
        Ok(())
    })
}

/// Writes the result `name` as doubles, row-major. docs/c-interface.md says what each one is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_result(
    model: *const geomexp_model,
    name: *const c_char,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, &text("name", name)?, out, len) })
}
