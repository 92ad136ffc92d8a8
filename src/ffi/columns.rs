//! The names of a model's columns.

use std::borrow::Cow;
use std::ffi::c_char;

use super::pointers::{create, handle, output, slice, slot, text};
use super::{geomexp_model, geomexp_status, guard};
use crate::data::checks::check_shape;
use crate::error::Result;

unsafe fn texts<'a>(names: *const *const c_char, count: usize) -> Result<Vec<Cow<'a, str>>> {
    check_shape("names", 1, count)?;
    // SAFETY: passed on from the caller.
    unsafe {
        slice("names", names, count)?.iter().map(|&name| text("a name in names", name)).collect()
    }
}

/// A new model that also has these d names for its columns, in UTF-8, and keeps them when it is saved.
/// It shares all else with the old one, so it is cheap, and either may be freed first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_with_column_names(
    model: *const geomexp_model,
    names: *const *const c_char,
    count: usize,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let model = handle("model", model)?.0;
        model.check_name_count(count)?;
        let names = texts(names, count)?.into_iter().map(Cow::into_owned).collect();
        create(out, || model.with_column_names(names).map(geomexp_model::new))
    })
}

/// Writes the d names, each ended by a zero byte, and the number of bytes to `size`: 0 if the model has
/// no names. With `out` NULL, only reports the size needed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_column_names(
    model: *const geomexp_model,
    out: *mut c_char,
    len: usize,
    size: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, size) = (handle("model", model)?.0, slot("size", size)?);
        let names = model.column_names.as_deref().unwrap_or_default();
        let bytes = names.iter().flat_map(|name| name.bytes().chain([0]));
        let needed = bytes.clone().count();
        if !out.is_null() {
            output("out", out.cast::<u8>(), len, needed)?.fill(bytes);
        }
        size.set(needed);
        Ok(())
    })
}

/// For each of the model's d columns, writes its position among `names`, which may have others too. A
/// name that is missing or repeated is an error, unless the names are the model's own in its order. A
/// model without names takes any d, in their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_match_columns(
    model: *const geomexp_model,
    names: *const *const c_char,
    count: usize,
    positions: *mut usize,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, names) = (handle("model", model)?.0, texts(names, count)?);
        let positions = output("positions", positions, len, model.d)?;
        positions.fill(model.match_columns(&Vec::from_iter(names.iter().map(|name| &**name)))?);
        Ok(())
    })
}
