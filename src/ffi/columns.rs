//! The names of columns, and a model's other texts.

use std::ffi::c_char;

use super::pointers::{create, handle, output, slot, text, texts};
use super::{geomexp_model, geomexp_status, guard};
use crate::data::names::match_columns;
use crate::error::Result;
use crate::model::advice::Language;

/// Each text and a zero byte, if `out` is not NULL, and the number of bytes.
pub(super) unsafe fn write_texts(
    texts: &[String],
    out: *mut c_char,
    len: usize,
    size: *mut usize,
) -> Result<()> {
    let bytes = texts.iter().flat_map(|text| text.bytes().chain([0]));
    let needed = bytes.clone().count();
    // SAFETY: passed on from the caller.
    unsafe {
        let size = slot("size", size)?;
        output("out", out.cast::<u8>(), len, if out.is_null() { 0 } else { needed })?.fill(bytes);
        size.set(needed);
    }
    Ok(())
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
        let names = texts("names", names, count)?;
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
        let model = handle("model", model)?.0;
        write_texts(model.column_names.as_deref().unwrap_or_default(), out, len, size)
    })
}

/// For each of the names `wanted`, writes its position among `names`, the columns of some table, which may have
/// others too. Use it to put a table of centres or of weights for columns in the order of the data. A wanted name
/// that is missing, repeated or empty is an error, whose message calls the table `what`. But equal lists match in
/// their order, and so does a list whose names are all empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_match_columns(
    wanted: *const *const c_char,
    n_wanted: usize,
    names: *const *const c_char,
    count: usize,
    what: *const c_char,
    positions: *mut usize,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (wanted, names) = (texts("wanted", wanted, n_wanted)?, texts("names", names, count)?);
        let positions = output("positions", positions, len, n_wanted)?;
        positions.fill(match_columns(&wanted, &names, &text("what", what)?)?);
        Ok(())
    })
}

/// `geomexp_match_columns` for the model's d columns. A model without names takes any d, in their order.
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
        let (model, names) = (handle("model", model)?.0, texts("names", names, count)?);
        output("positions", positions, len, model.d)?.fill(model.match_columns(&names)?);
        Ok(())
    })
}

/// Writes, as `geomexp_model_column_names` does, a text for each thing that may have spoiled the fit: a column
/// that drowns the others, or a kernel that is too narrow. `language` is "c", "c++", "rust", "r", "julia" or
/// "python", and decides how the remedy is spelled and whether columns count from 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_advice(
    model: *const geomexp_model,
    language: *const c_char,
    out: *mut c_char,
    len: usize,
    size: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let language = Language::named(&text("language", language)?)?;
        write_texts(&handle("model", model)?.0.advice(language), out, len, size)
    })
}

/// Writes, as `geomexp_model_advice` does, what the fit chose. After `geomexp_auto_new`, a text says why
/// its method won. For a mixture, one gives the form of its scatter, and what it made of the columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_choices(
    model: *const geomexp_model,
    language: *const c_char,
    out: *mut c_char,
    len: usize,
    size: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let language = Language::named(&text("language", language)?)?;
        write_texts(&handle("model", model)?.0.choices(language), out, len, size)
    })
}

/// Writes, as `geomexp_model_column_names` does, a name for each row of the result "candidates".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_candidate_names(
    model: *const geomexp_model,
    out: *mut c_char,
    len: usize,
    size: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_texts(&handle("model", model)?.0.candidate_names(), out, len, size) })
}
