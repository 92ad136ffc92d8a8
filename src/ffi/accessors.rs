//! The commonest results, each under a function of its own and in its own C type.

use super::results::read;
use super::{geomexp_model, geomexp_status, guard};

/// One of the `GEOMEXP_METHOD_` codes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_method(
    model: *const geomexp_model,
    out: *mut i32,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "method", out, 1) })
}

/// n, the rows of the fit. Across ranks, this rank's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_rows(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "n_rows", out, 1) })
}

/// d, the columns of the fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_columns(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "n_columns", out, 1) })
}

/// k.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_clusters(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "n_clusters", out, 1) })
}

/// The columns of the centres and indices: d, or n with an exact kernel, or the landmarks kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_center_width(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "center_width", out, 1) })
}

/// The n labels, from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_labels(
    model: *const geomexp_model,
    out: *mut i32,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "labels", out, len) })
}

/// The k x d centres, in the caller's coordinates. With an exact kernel, their k x n weights on the
/// mapped rows; with landmarks, their weights on the mapped landmarks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_centers(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "centers", out, len) })
}

/// The indices, in the form of the centres. Zero for the k-means methods.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_indices(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "indices", out, len) })
}

/// For the k-means methods the weighted sum of squared distances; for the expectile methods the
/// weighted mean loss. With landmarks, it is measured in their features.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_objective(
    model: *const geomexp_model,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "objective", out, 1) })
}

/// The radius that was set or chosen. 0 for the k-means methods.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_index_radius(
    model: *const geomexp_model,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "index_radius", out, 1) })
}

/// Iterations of the run that was kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_iter(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "n_iter", out, 1) })
}

/// 1 if that run met its stopping rule, 0 if it reached `max_iter` or a quick search stopped first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_converged(
    model: *const geomexp_model,
    out: *mut i32,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "converged", out, 1) })
}

/// The k counts of rows, whatever their weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_sizes(
    model: *const geomexp_model,
    out: *mut usize,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "sizes", out, len) })
}

/// The k sums of row weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_cluster_weights(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "cluster_weights", out, len) })
}

/// The k weighted sums of the row losses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_cluster_losses(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "cluster_losses", out, len) })
}

/// Each row's loss in its own cluster, unweighted. For the k-means methods, its squared distance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_row_losses(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "row_losses", out, len) })
}

/// The landmarks kept: fewer than asked for if they already explain the kernel. 0 if the model is no
/// approximation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_landmarks(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "n_landmarks", out, 1) })
}

/// The landmarks' row numbers, from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_landmark_rows(
    model: *const geomexp_model,
    out: *mut usize,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "landmark_rows", out, len) })
}

/// The share of the Gram matrix's weighted trace that the landmarks leave out. 0 without landmarks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_approximation_error(
    model: *const geomexp_model,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "approximation_error", out, 1) })
}

/// The RBF kernel's gamma or the Matern kernel's lengthscale, as set or chosen. Otherwise 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_bandwidth(
    model: *const geomexp_model,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "bandwidth", out, 1) })
}

/// How many radii `index_radius_rule` tried. 0 under the fixed rule.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_radii(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "n_radii", out, 1) })
}

/// n_radii x 3 values: the radius, the objective there, and the rule's criterion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_radius_profile(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { read(model, "radius_profile", out, len) })
}
