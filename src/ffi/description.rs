//! What sets clusters apart.

use std::ffi::c_char;
use std::sync::Arc;

use super::columns::write_texts;
use super::data::dataset;
use super::pointers::{create, destroy, handle, optional, output, slot, text};
use super::{geomexp_data, geomexp_model, geomexp_status, guard};
use crate::api::explaining::described;
use crate::error::{fault, quoted};
use crate::metrics::description::{ColumnSummary, Description, Profile};
use crate::model::advice::Language;

/// Each column of some data within each cluster. It never changes, and refers to nothing else.
#[derive(Clone)]
pub struct geomexp_description(Arc<Description>);

/// The columns of a description's table: column, cluster, importance, contrast, weight, share, overall_share,
/// lower, median, upper, overall_lower, overall_median, overall_upper, lower_rank, median_rank and upper_rank.
pub const GEOMEXP_DESCRIPTION_COLUMNS: usize = 16;

impl geomexp_description {
    fn rows(&self) -> impl Iterator<Item = (&ColumnSummary, &Profile)> {
        self.0
            .columns
            .iter()
            .flat_map(|column| column.profiles.iter().map(move |own| (column, own)))
    }
}

/// Describes a model's clusters in the columns of a view, which need not be those of the fit. `labels` has a cluster
/// for each row, or -1 for none. If it is NULL, as many rows as the fit had are taken for those, unless they plainly
/// are not, and any others are predicted. Ids, free text and columns without a value are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_describe(
    model: *const geomexp_model,
    data: *const geomexp_data,
    labels: *const i32,
    out: *mut *mut geomexp_description,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x) = (handle("model", model)?.0, dataset(data)?);
        let labels = optional("labels", labels, x.n_rows())?;
        create(out, || Ok(geomexp_description(Arc::new(described(&model, &x, labels)?))))
    })
}

/// Writes a row of `GEOMEXP_DESCRIPTION_COLUMNS` for each column and cluster, or for a category each column, cluster
/// and level; and the number of rows to `count`. With `table` NULL, only reports that. NaN stands for what does not apply.
///
/// The data's columns come in the order of their importance: the share of the clusters' entropy that each explains. Contrast
/// is how far a cluster differs from the others, or 0 if chance could give as much. Weight is that of its rows with a value.
/// Levels have shares and numbers have quartiles; the ranks say where those lie among all rows, from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_description_table(
    description: *const geomexp_description,
    table: *mut f64,
    len: usize,
    count: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (description, count) = (handle("description", description)?, slot("count", count)?);
        let rows = description.rows().count();
        let needed = if table.is_null() { 0 } else { rows * GEOMEXP_DESCRIPTION_COLUMNS };
        output("table", table, len, needed)?.fill(description.rows().flat_map(|(column, own)| {
            let first = [
                column.column as f64,
                own.cluster as f64,
                column.importance,
                own.contrast,
                own.weight,
            ];
            first
                .into_iter()
                .chain(own.share)
                .chain(own.quartiles.into_iter().flatten())
                .chain(own.ranks)
        }));
        count.set(rows);
        Ok(())
    })
}

/// Writes texts as `geomexp_model_column_names` does. `name` is "column", "type" or "level", with one for each row of the
/// table, empty if there is none; or "highlights", with a line on what is special about each cluster. `language` is as for
/// `geomexp_model_advice`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_description_texts(
    description: *const geomexp_description,
    name: *const c_char,
    language: *const c_char,
    out: *mut c_char,
    len: usize,
    size: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (description, name) = (handle("description", description)?, text("name", name)?);
        let (language, rows) = (Language::named(&text("language", language)?)?, description.rows());
        let texts = match &*name {
            "column" => rows.map(|row| row.0.name.clone()).collect(),
            "type" => rows.map(|row| row.0.kind.name().to_owned()).collect(),
            "level" => rows.map(|row| row.1.level.clone().unwrap_or_default()).collect(),
            "highlights" => description.0.lines(language.first_column),
            name => Err(fault!(
                Argument,
                "name is {}; it must be column, type, level or highlights",
                quoted(name)
            ))?,
        };
        write_texts(&texts, out, len, size)
    })
}

/// Frees a description. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_description_free(description: *mut geomexp_description) {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { destroy(description) }
}
