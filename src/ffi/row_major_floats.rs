//! The same on floats. The list is closed: other element types come in through a view.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::data::row_major;
use super::predict::values;
use super::*;

/// `geomexp_fit` on floats, with the result that the same values give as doubles. Without a geometry,
/// a kernel or an index callback they are read in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_fit_f32(
    clusterer: *const geomexp_clusterer, x: *const f32, n: usize, d: usize, weights: *const f64,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { geomexp_fit_data(clusterer, &row_major(x, n, d).weighted(weights), out) }
}

/// `geomexp_predict` on floats, which are read in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_f32(
    model: *const geomexp_model, x: *const f32, n: usize, d: usize, labels: *mut i32, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { geomexp_predict_data(model, &row_major(x, n, d), labels, len) }
}

/// `geomexp_predict_losses` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_losses_f32(
    model: *const geomexp_model, x: *const f32, n: usize, d: usize, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { values(model, &row_major(x, n, d), "losses", (out, len)) }
}

/// `geomexp_predict_top` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_top_f32(
    model: *const geomexp_model, x: *const f32, n: usize, d: usize, m: usize, labels: *mut i32,
    losses: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { geomexp_predict_top_data(model, &row_major(x, n, d), m, labels, losses, len) }
}

/// `geomexp_predict_precomputed` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_precomputed_f32(
    model: *const geomexp_model, cross: *const f32, n: usize, n_train: usize, diagonal: *const f64,
    labels: *mut i32, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_predict_data(model, &row_major(cross, n, n_train).with_diagonal(diagonal), labels,
            len)
    }
}

/// `geomexp_predict_losses_precomputed` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_losses_precomputed_f32(
    model: *const geomexp_model, cross: *const f32, n: usize, n_train: usize, diagonal: *const f64,
    out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        values(model, &row_major(cross, n, n_train).with_diagonal(diagonal), "losses", (out, len))
    }
}

/// `geomexp_predict_top_precomputed` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_top_precomputed_f32(
    model: *const geomexp_model, cross: *const f32, n: usize, n_train: usize, diagonal: *const f64,
    m: usize, labels: *mut i32, losses: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_predict_top_data(model, &row_major(cross, n, n_train).with_diagonal(diagonal), m,
            labels, losses, len)
    }
}

/// `geomexp_predict_probabilities` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_probabilities_f32(
    model: *const geomexp_model, x: *const f32, n: usize, d: usize, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { values(model, &row_major(x, n, d), "probabilities", (out, len)) }
}

/// `geomexp_predict_log_density` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_log_density_f32(
    model: *const geomexp_model, x: *const f32, n: usize, d: usize, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { values(model, &row_major(x, n, d), "log_density", (out, len)) }
}

/// `geomexp_fill_missing` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_fill_missing_f32(
    model: *const geomexp_model, x: *const f32, n: usize, d: usize, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { values(model, &row_major(x, n, d), "filled", (out, len)) }
}

/// `geomexp_model_transform` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_transform_f32(
    model: *const geomexp_model, x: *const f32, n: usize, d: usize, out: *mut f64, len: usize,
    width: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_predict_values(model, &row_major(x, n, d), c"transform".as_ptr(), out, len, width)
    }
}

/// `geomexp_model_update` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_update_f32(
    model: *const geomexp_model, x: *const f32, n: usize, d: usize, weights: *const f64,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_model_update_data(model, &row_major(x, n, d).weighted(weights), None, null_mut(),
            out)
    }
}

/// `geomexp_model_update_with_progress` on floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_update_with_progress_f32(
    model: *const geomexp_model, x: *const f32, n: usize, d: usize, weights: *const f64,
    progress: geomexp_progress_fn, user: *mut c_void, out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_model_update_data(model, &row_major(x, n, d).weighted(weights), progress, user, out)
    }
}

/// `geomexp_smoother_from_grid` on floats, which are read in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_from_grid_f32(
    x: *const f32, n: usize, d: usize, grid: *const f64, derivative: i32, n_basis: usize,
    lambda: f64, range: *const f64, n_threads: usize, progress: geomexp_progress_fn,
    user: *mut c_void, out: *mut *mut geomexp_smoother,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_smoother_from_grid_data(&row_major(x, n, d), grid, derivative, n_basis, lambda,
            range, n_threads, progress, user, out)
    }
}

/// `geomexp_smooth_grid` on floats, which are read in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smooth_grid_f32(
    smoother: *const geomexp_smoother, x: *const f32, n: usize, d: usize, grid: *const f64,
    n_threads: usize, progress: geomexp_progress_fn, user: *mut c_void, out: *mut f64, len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        geomexp_smooth_grid_data(smoother, &row_major(x, n, d), grid, n_threads, progress, user,
            out, len)
    }
}
