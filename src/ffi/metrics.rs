//! Judging a result.

use std::ffi::c_void;
use std::sync::Arc;

use super::callbacks::progress_closure;
use super::pointers::{handle, optional, output, rows, slice, slot};
use super::{geomexp_clusterer, geomexp_model, geomexp_progress_fn, geomexp_status, guard};
use crate::data::checks::check_shape;
use crate::error::{Result, require};
use crate::exec::{MAX_THREADS, Team};
use crate::metrics::own_rows::check_rows;
use crate::metrics::separation::{davies_bouldin, silhouette};
use crate::metrics::tails::tail_ratios;
use crate::model::Fitted;
use crate::numeric::agreement::Table;
use crate::select::stability::stability;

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

/// The silhouette of n rows with n `labels`, of which at least two differ. Writes each row's width to
/// `widths` and their mean to `mean`; either may be NULL. A cluster of one row has width 0.
///
/// Distances are those of `model`'s geometry, kernel or landmarks, or Euclidean if it is NULL. With an
/// exact precomputed kernel, `x` is the Gram matrix of the fit. The time grows as n^2, the memory as n.
/// `n_threads` 0 is all cores. `progress` may be NULL. If `model` left rows out as outliers, rows labelled
/// -1 are left out here too, and have width NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_silhouette(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    labels: *const i32,
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    widths: *mut f64,
    len: usize,
    mean: *mut f64,
) -> geomexp_status {
    let weights = std::ptr::null();
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_silhouette_weighted(
            model, x, n, d, labels, weights, n_threads, progress, user, widths, len, mean,
        )
    }
}

/// `geomexp_silhouette` with n `weights`, or NULL. A row of whole weight counts as that many equal rows: its
/// distances within its cluster are averaged over the cluster's weight less min(its own, 1). `mean` is weighted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_silhouette_weighted(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    labels: *const i32,
    weights: *const f64,
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    widths: *mut f64,
    len: usize,
    mean: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x, labels) = (space(model)?, rows("x", x, n, d)?, slice("labels", labels, n)?);
        require!(!widths.is_null() || !mean.is_null(), Null, "widths and mean are both NULL");
        let widths = output("widths", widths, len, if widths.is_null() { 0 } else { n })?;
        let mean = (!mean.is_null()).then(|| slot("mean", mean)).transpose()?;
        require!(
            n_threads <= MAX_THREADS,
            Argument,
            "n_threads is {n_threads}; the limit is {MAX_THREADS}"
        );
        let team = Team::new(n_threads, progress_closure(progress, user), None);
        let weights = optional("weights", weights, n)?;
        let found = silhouette(model.as_deref(), x, labels, weights, team.caller())?;
        widths.fill(found.widths);
        if let Some(mean) = mean {
            mean.set(found.mean);
        }
        Ok(())
    })
}

/// The Davies-Bouldin index, about the means of the labelled groups; lower is better. Two groups with
/// the same mean are not compared. `model`, `x` and `labels` are as for `geomexp_silhouette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_davies_bouldin(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    labels: *const i32,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x, labels) = (space(model)?, rows("x", x, n, d)?, slice("labels", labels, n)?);
        let out = slot("out", out)?;
        out.set(davies_bouldin(model.as_deref(), x, labels, Team::new(0, None, None).caller())?);
        Ok(())
    })
}

/// Assigns the rows of `x` as `geomexp_predict` does, and writes k ratios: each cluster's largest
/// distance from its centre over the median one. That is 1 if all its rows lie on the centre, infinite
/// if only most do, and NaN if it has none. `x` is as for `geomexp_silhouette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_tail_ratios(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x) = (&handle("model", model)?.0, rows("x", x, n, d)?);
        let out = output("out", out, len, model.k())?;
        out.fill(tail_ratios(model, x, Team::new(0, None, None).caller())?);
        Ok(())
    })
}

/// Succeeds if `x` could be the rows of the fit in their order: each has its label's cluster as its cheapest,
/// at the loss that the model keeps. Otherwise the message of `GEOMEXP_ERROR_ARGUMENT` names the first that
/// has not. Call it before pairing the model's labels with data. `x` is as for `geomexp_silhouette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_check_rows(
    model: *const geomexp_model,
    x: *const f64,
    n: usize,
    d: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x) = (&handle("model", model)?.0, rows("x", x, n, d)?);
        check_rows(model, x, Team::new(0, None, None).caller())
    })
}

/// Fits `n_fits` (2 to 1000) random subsamples, each a `fraction` of the rows of positive weight, and
/// writes the mean adjusted Rand index of each pair on the rows they share. Each is a `geomexp_fit` of
/// all of `x`, with weight 0 for the rows left out and a seed drawn from the clusterer's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_stability(
    clusterer: *const geomexp_clusterer,
    x: *const f64,
    n: usize,
    d: usize,
    weights: *const f64,
    n_fits: usize,
    fraction: f64,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (clusterer, x) = (&handle("clusterer", clusterer)?.0, rows("x", x, n, d)?);
        let (weights, out) = (optional("weights", weights, n)?, slot("out", out)?);
        out.set(stability(clusterer, x, weights, n_fits, fraction)?);
        Ok(())
    })
}
