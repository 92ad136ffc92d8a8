//! The types of columns, and their levels.

use std::ffi::c_char;

use super::columns::write_texts;
use super::data::dataset;
use super::pointers::{handle, handle_mut, output, text, texts};
use super::{geomexp_data, geomexp_model, geomexp_status, guard};
use crate::data::schema::{ColumnType, Declared};

/// Says what a column of a view holds. `type` is "continuous", "count", "binary", "ordered" or "unordered";
/// or, for seconds, "date", "datetime" (both from 1970 in UTC), "time" (of day) or "duration".
///
/// For the three that have levels, `levels` may give `count` names in UTF-8, which are copied. A cell is then a
/// position among them, from 0, or -1 for a hole. With `levels` NULL, each distinct number is a level.
///
/// A model matches levels by name, and one that its fit did not see is a hole. It takes a column that is not
/// declared to be coded as in the fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_data_set_column_type(
    data: *mut geomexp_data,
    column: usize,
    r#type: *const c_char,
    levels: *const *const c_char,
    count: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (data, kind) = (handle_mut("data", data)?, ColumnType::named(&text("type", r#type)?)?);
        let is_named = !levels.is_null() || count > 0;
        let levels = is_named.then(|| texts("levels", levels, count)).transpose()?.map(Into::into);
        data.declare(column, Declared { kind, levels })
    })
}

/// Writes, as `geomexp_model_column_names` does, the type of each of the d columns; none if all are continuous.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_column_types(
    model: *const geomexp_model,
    out: *mut c_char,
    len: usize,
    size: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let model = handle("model", model)?.0;
        let fields = model.schema.iter().flat_map(|schema| &schema.fields);
        write_texts(&Vec::from_iter(fields.map(|own| own.kind.name().to_owned())), out, len, size)
    })
}

/// Writes, as `geomexp_model_column_names` does, the names of the levels that the fit saw in a column; none if
/// they had no names. The results "level_columns" and "level_codes" say which cell stands for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_levels(
    model: *const geomexp_model,
    column: usize,
    out: *mut c_char,
    len: usize,
    size: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write_texts(handle("model", model)?.0.level_names(column)?, out, len, size) })
}

/// Writes, for each of the model's d columns, how many cells of a view have a level that the fit did not see.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_count_unseen_levels(
    model: *const geomexp_model,
    data: *const geomexp_data,
    counts: *mut usize,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x) = (handle("model", model)?.0, dataset(data)?);
        output("counts", counts, len, model.d)?.fill(model.count_unseen_levels(&x)?);
        Ok(())
    })
}
