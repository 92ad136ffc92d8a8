//! Judging a result.

use std::ffi::c_void;
use std::sync::Arc;

use super::callbacks::team;
use super::data::dataset;
use super::pointers::{handle, output, slice, slot};
use super::{geomexp_data, geomexp_model, geomexp_progress_fn, geomexp_status, guard};
use crate::api::judging;
use crate::data::checks::check_shape;
use crate::error::{Result, require};
use crate::model::Fitted;
use crate::numeric::agreement::Table;

unsafe fn compare(
    a: *const i32,
    b: *const i32,
    n: usize,
    out: *mut f64,
    measure: impl FnOnce(&Table) -> Result<f64>,
) -> geomexp_status {
    guard(|| {
        check_shape("each partition", n, 1)?;
        // SAFETY: passed on from the caller.
        let (a, b, out) = unsafe { (slice("a", a, n)?, slice("b", b, n)?, slot("out", out)?) };
        out.set(measure(&Table::new(a, b)?)?);
        Ok(())
    })
}

unsafe fn space(model: *const geomexp_model) -> Result<Option<Arc<Fitted>>> {
    // SAFETY: passed on from the caller.
    (!model.is_null()).then(|| Ok(unsafe { handle("model", model) }?.0)).transpose()
}

/// The adjusted Rand index of two partitions of n rows: 1 if they are the same, and near 0 by chance.
/// Here and below, labels are any integers, and only which of them are equal matters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_adjusted_rand_index(
    a: *const i32,
    b: *const i32,
    n: usize,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { compare(a, b, n, out, |table| Ok(table.adjusted_rand_index())) }
}

/// The mutual information of two partitions over the mean of their entropies, from 0 to 1. It is 1 if
/// both have one cluster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_normalized_mutual_information(
    a: *const i32,
    b: *const i32,
    n: usize,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { compare(a, b, n, out, |table| Ok(table.normalized_mutual_information())) }
}

/// The variation of information between two partitions, in nats: 0 if they are the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_variation_of_information(
    a: *const i32,
    b: *const i32,
    n: usize,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { compare(a, b, n, out, |table| Ok(table.variation_of_information())) }
}

/// The share of rows on which two partitions differ, under the best one-to-one matching of their labels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_misclassification(
    a: *const i32,
    b: *const i32,
    n: usize,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { compare(a, b, n, out, Table::misclassification) }
}

/// `geomexp_silhouette_weighted` on a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_silhouette_data(
    model: *const geomexp_model,
    data: *const geomexp_data,
    labels: *const i32,
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    widths: *mut f64,
    len: usize,
    mean: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x) = (space(model)?, dataset(data)?);
        let labels = slice("labels", labels, x.n_rows())?;
        require!(!widths.is_null() || !mean.is_null(), Null, "widths and mean are both NULL");
        let widths = output("widths", widths, len, if widths.is_null() { 0 } else { x.n_rows() })?;
        let mean = output("mean", mean, 1, usize::from(!mean.is_null()))?;
        let team = team(n_threads, progress, user)?;
        let found = judging::silhouette(model.as_deref(), &x, labels, &team)?;
        widths.fill(found.widths);
        mean.set(found.mean);
        Ok(())
    })
}

/// `geomexp_davies_bouldin` on a view without weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_davies_bouldin_data(
    model: *const geomexp_model,
    data: *const geomexp_data,
    labels: *const i32,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x, out) = (space(model)?, dataset(data)?, slot("out", out)?);
        let labels = slice("labels", labels, x.n_rows())?;
        out.set(judging::davies_bouldin(model.as_deref(), &x, labels)?);
        Ok(())
    })
}

/// `geomexp_model_tail_ratios` on a view without weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_tail_ratios_data(
    model: *const geomexp_model,
    data: *const geomexp_data,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x) = (handle("model", model)?.0, dataset(data)?);
        output("out", out, len, model.k())?.fill(judging::tail_ratios(&model, &x)?);
        Ok(())
    })
}

/// `geomexp_model_check_rows` on a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_check_rows_data(
    model: *const geomexp_model,
    data: *const geomexp_data,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { judging::check_rows(&handle("model", model)?.0, &dataset(data)?) })
}
