//! The calls on a row-major matrix of doubles. Each is short for one on a view.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::data::row_major;
use super::predict::values;
use super::*;

/// Clusters the n x d matrix `x`. `weights` is NULL, or has n entries that are not negative; a row of
/// weight 0 gets a label and moves nothing. Reaching `max_iter` is a success, with `converged` 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_fit(
    clusterer: *const geomexp_clusterer, x: *const f64, n: usize, d: usize, weights: *const f64,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { geomexp_fit_data(clusterer, &row_major(x, n, d).weighted(weights), out) }
}

/// Gives each of n rows the cluster where its loss is lowest; of equals, the first. Large batches use
/// all cores, or those of `geomexp_model_with_threads`, and small ones start no thread. Here and
/// below n may be 0, and then `x` NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, labels: *mut i32, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { geomexp_predict_data(model, &row_major(x, n, d), labels, len) }
}

/// The n x k losses of n rows in every cluster. For the k-means methods, squared distances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_losses(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { values(model, &row_major(x, n, d), "losses", (out, len)) }
}

/// Each row's m cheapest clusters, cheapest first, and its losses there; m is from 1 to k. Both
/// outputs are n x m, and `len` counts one of them. `losses` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_top(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, m: usize, labels: *mut i32,
    losses: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { geomexp_predict_top_data(model, &row_major(x, n, d), m, labels, losses, len) }
}

/// `geomexp_predict` for a precomputed kernel. `cross` (n x n_train) holds the kernel's values between
/// the new rows and all the rows of the fit, in their order. `diagonal` (n) holds k(x, x) for each
/// new row. Kernel k-means and models with landmarks do not need it: there it may be NULL, and
/// `geomexp_predict` on `cross` does the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_precomputed(
    model: *const geomexp_model, cross: *const f64, n: usize, n_train: usize, diagonal: *const f64,
    labels: *mut i32, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_predict_data(model, &row_major(cross, n, n_train).with_diagonal(diagonal), labels,
            len)
    }
}

/// `geomexp_predict_losses` for a precomputed kernel. Only models with landmarks can do without
/// `diagonal`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_losses_precomputed(
    model: *const geomexp_model, cross: *const f64, n: usize, n_train: usize, diagonal: *const f64,
    out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        values(model, &row_major(cross, n, n_train).with_diagonal(diagonal), "losses", (out, len))
    }
}

/// `geomexp_predict_top` for a precomputed kernel. Only models with landmarks can do without
/// `diagonal`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_top_precomputed(
    model: *const geomexp_model, cross: *const f64, n: usize, n_train: usize, diagonal: *const f64,
    m: usize, labels: *mut i32, losses: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_predict_top_data(model, &row_major(cross, n, n_train).with_diagonal(diagonal), m,
            labels, losses, len)
    }
}

/// A mixture's n x k probabilities that each row is from each cluster. Each row sums to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_probabilities(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { values(model, &row_major(x, n, d), "probabilities", (out, len)) }
}

/// The log of a mixture's density at each of n rows, in the units of `x`. It is always finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_log_density(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { values(model, &row_major(x, n, d), "log_density", (out, len)) }
}

/// For each of n rows, the share of ordinary rows that would look stranger to the model. On ordinary rows it is
/// uniform from 0 to 1, whatever their holes. `geomexp_predict_values` gives the columns to blame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_typicality(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { values(model, &row_major(x, n, d), "typicality", (out, len)) }
}

/// Writes the n x d rows with each NaN replaced by that column's mean in the row's cluster; for an
/// outlier, in its cheapest one. The model must have been fitted with `missing` set to `allow`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_fill_missing(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { values(model, &row_major(x, n, d), "filled", (out, len)) }
}

/// Writes the n x `width` rows after the model's transforms, up to any kernel: there, plain distances
/// are the model's. With `out` NULL, only reports the width.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_transform(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, out: *mut f64, len: usize,
    width: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_predict_values(model, &row_major(x, n, d), c"transform".as_ptr(), out, len, width)
    }
}

/// A new model that has also seen this batch of one or more rows; `weights` (n) may be NULL. Its
/// labels, sizes, losses and objective are the batch's. The old model stays as it is, and is still
/// to be freed. docs/serving.md says which models can be updated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_update(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, weights: *const f64,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_model_update_data(model, &row_major(x, n, d).weighted(weights), None, null_mut(),
            out)
    }
}

/// `geomexp_model_update` that reports to `progress`, which may be NULL, and can be cancelled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_update_with_progress(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, weights: *const f64,
    progress: geomexp_progress_fn, user: *mut c_void, out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_model_update_data(model, &row_major(x, n, d).weighted(weights), progress, user, out)
    }
}

/// Learns a smoother from n curves on one grid of d times, in any order; NULL stands for 1 to d.
/// NaN in `x` is a hole. Distances will measure `derivative`: 0, 1 or 2. The data decide the size of
/// the basis if `n_basis` is 0, the penalty if `lambda` is negative, and the first and last time if
/// `range` (2 values) is NULL. `n_threads` 0 is all cores. `progress` may be NULL.
///
/// An error about one curve gives it as the row of `geomexp_last_error_cell`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_from_grid(
    x: *const f64, n: usize, d: usize, grid: *const f64, derivative: i32, n_basis: usize,
    lambda: f64, range: *const f64, n_threads: usize, progress: geomexp_progress_fn,
    user: *mut c_void, out: *mut *mut geomexp_smoother,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_smoother_from_grid_data(&row_major(x, n, d), grid, derivative, n_basis, lambda,
            range, n_threads, progress, user, out)
    }
}

/// Writes the n x n_basis coefficients of n curves, old or new, at any times in the smoother's
/// range. They are those of the curves themselves, whatever the derivative. With `grid` NULL, the
/// times are those that the smoother was learned on. n may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smooth_grid(
    smoother: *const geomexp_smoother, x: *const f64, n: usize, d: usize, grid: *const f64,
    n_threads: usize, progress: geomexp_progress_fn, user: *mut c_void, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_smooth_grid_data(smoother, &row_major(x, n, d), grid, n_threads, progress, user,
            out, len)
    }
}

/// The silhouette of n rows with n `labels`, of which at least two differ. Writes each row's width to
/// `widths` and their mean to `mean`; either may be NULL. A cluster of one row has width 0.
///
/// Distances are those of `model`'s geometry, kernel or landmarks, or Euclidean if it is NULL. A mixture
/// measures each column in its spread within the clusters, so that units do not count. With an
/// exact precomputed kernel, `x` is the Gram matrix of the fit. The time grows as n^2, the memory as n.
/// `n_threads` 0 is all cores. `progress` may be NULL. If `model` left rows out as outliers, rows labelled
/// -1 are left out here too, and have width NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_silhouette(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, labels: *const i32,
    n_threads: usize, progress: geomexp_progress_fn, user: *mut c_void, widths: *mut f64,
    len: usize, mean: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_silhouette_data(model, &row_major(x, n, d), labels, n_threads, progress, user,
            widths, len, mean)
    }
}

/// `geomexp_silhouette` with n `weights`, or NULL. A row of whole weight counts as that many equal rows: its
/// distances within its cluster are averaged over the cluster's weight less min(its own, 1). `mean` is weighted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_silhouette_weighted(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, labels: *const i32,
    weights: *const f64, n_threads: usize, progress: geomexp_progress_fn, user: *mut c_void,
    widths: *mut f64, len: usize, mean: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_silhouette_data(model, &row_major(x, n, d).weighted(weights), labels, n_threads,
            progress, user, widths, len, mean)
    }
}

/// The Davies-Bouldin index, about the means of the labelled groups; lower is better. Two groups with
/// the same mean are not compared. `model`, `x` and `labels` are as for `geomexp_silhouette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_davies_bouldin(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, labels: *const i32,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { geomexp_davies_bouldin_data(model, &row_major(x, n, d), labels, out) }
}

/// Assigns the rows of `x` as `geomexp_predict` does, and writes k ratios: each cluster's largest
/// distance from its centre over the median one. That is 1 if all its rows lie on the centre, infinite
/// if only most do, and NaN if it has none. `x` is as for `geomexp_silhouette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_tail_ratios(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { geomexp_model_tail_ratios_data(model, &row_major(x, n, d), out, len) }
}

/// Succeeds if `x` could be the rows of the fit in their order: each has its label's cluster as its cheapest,
/// at the loss that the model keeps. Otherwise the message of `GEOMEXP_ERROR_ARGUMENT` names the first that
/// has not. Call it before pairing the model's labels with data. `x` is as for `geomexp_silhouette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_check_rows(
    model: *const geomexp_model, x: *const f64, n: usize, d: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { geomexp_model_check_rows_data(model, &row_major(x, n, d)) }
}

/// Fits `n_fits` (2 to 1000) random subsamples, each a `fraction` of the rows of positive weight, and
/// writes the mean adjusted Rand index of each pair on the rows they share. Each is a `geomexp_fit` of
/// all of `x`, with weight 0 for the rows left out and a seed drawn from the clusterer's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_stability(
    clusterer: *const geomexp_clusterer, x: *const f64, n: usize, d: usize, weights: *const f64,
    n_fits: usize, fraction: f64, out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_stability_data(clusterer, &row_major(x, n, d).weighted(weights), n_fits, fraction,
            out)
    }
}
