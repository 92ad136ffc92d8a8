//! Model handles: results, saving and loading.

use super::pointers::{create, destroy, handle, output, slice, slot};
use super::{geomexp_kernel, geomexp_status, guard};
use crate::kernel::Kernel;
use crate::matrix::Matrix;
use crate::model::{Model, storage};

/// One fit. Immutable, so any number of threads may use one.
pub struct geomexp_model(pub(super) Model);

/// Made by `geomexp_kmeans_new`.
pub const GEOMEXP_METHOD_KMEANS: i32 = 1;
/// Made by `geomexp_expectile_new`.
pub const GEOMEXP_METHOD_EXPECTILE: i32 = 2;
/// Made by `geomexp_kernel_kmeans_new`.
pub const GEOMEXP_METHOD_KERNEL_KMEANS: i32 = 3;
/// Made by `geomexp_kernel_expectile_new`.
pub const GEOMEXP_METHOD_KERNEL_EXPECTILE: i32 = 4;

unsafe fn scalar<T>(
    model: *const geomexp_model,
    out: *mut T,
    read: fn(&Model) -> T,
) -> geomexp_status {
    // SAFETY: passed on from the caller.
    guard(|| unsafe {
        let value = read(&handle("model", model)?.0);
        slot("out", out)?.write(value);
        Ok(())
    })
}

unsafe fn array<A, T>(
    model: *const geomexp_model,
    out: *mut T,
    len: usize,
    source: fn(&Model) -> &[A],
    convert: fn(&A) -> T,
) -> geomexp_status {
    // SAFETY: passed on from the caller.
    guard(|| unsafe {
        let values = source(&handle("model", model)?.0);
        output("out", out, len, values.len())?
            .iter_mut()
            .zip(values)
            .for_each(|(out, value)| *out = convert(value));
        Ok(())
    })
}

unsafe fn vectors(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
    source: fn(&Model) -> &Matrix,
) -> geomexp_status {
    // SAFETY: passed on from the caller.
    guard(|| unsafe {
        let model = &handle("model", model)?.0;
        let out = output("out", out, len, model.clusters.k() * model.presented_width())?;
        out.copy_from_slice(&model.present(source(model))?.values);
        Ok(())
    })
}

/// One of the `GEOMEXP_METHOD_` codes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_method(
    model: *const geomexp_model,
    out: *mut i32,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.method.code()) }
}

/// n, the rows of the fit. Across ranks, this rank's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_rows(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.outcome.labels.len()) }
}

/// d, the columns of the fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_columns(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.d) }
}

/// k.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_clusters(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.clusters.k()) }
}

/// The columns of the centres and indices: d, or n with an exact kernel, or the landmarks kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_center_width(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.presented_width()) }
}

/// The n labels, from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_labels(
    model: *const geomexp_model,
    out: *mut i32,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { array(model, out, len, |model| &model.outcome.labels, |&label| label as i32) }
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
    unsafe { vectors(model, out, len, |model| &model.clusters.centers) }
}

/// The indices, in the form of the centres. Zero for the k-means methods.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_indices(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { vectors(model, out, len, |model| &model.clusters.indices) }
}

/// For the k-means methods the weighted sum of squared distances; for the expectile methods the
/// weighted mean loss. With landmarks, it is measured in their features.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_objective(
    model: *const geomexp_model,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.outcome.objective) }
}

/// The radius that was set or chosen. 0 for the k-means methods.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_index_radius(
    model: *const geomexp_model,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.outcome.radius) }
}

/// Iterations of the run that was kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_iter(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.outcome.n_iter) }
}

/// 1 if that run met its stopping rule, 0 if it reached `max_iter`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_converged(
    model: *const geomexp_model,
    out: *mut i32,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.outcome.converged.into()) }
}

/// The k counts of rows, whatever their weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_sizes(
    model: *const geomexp_model,
    out: *mut usize,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { array(model, out, len, |model| &model.outcome.totals, |total| total[0] as usize) }
}

/// The k sums of row weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_cluster_weights(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { array(model, out, len, |model| &model.outcome.totals, |total| total[1]) }
}

/// The k weighted sums of the row losses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_cluster_losses(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { array(model, out, len, |model| &model.outcome.totals, |total| total[2]) }
}

/// Each row's loss in its own cluster, unweighted. For the k-means methods, its squared distance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_row_losses(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { array(model, out, len, |model| &model.outcome.row_losses, |&loss| loss) }
}

/// The landmarks kept: fewer than asked for if they already explain the kernel. 0 if the model is no
/// approximation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_landmarks(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.landmarks().map_or(0, |landmarks| landmarks.len())) }
}

/// The landmarks' row numbers, from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_landmark_rows(
    model: *const geomexp_model,
    out: *mut usize,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        array(
            model,
            out,
            len,
            |model| model.landmarks().map_or(&[], |landmarks| &landmarks.rows),
            |&row| row,
        )
    }
}

/// The share of the Gram matrix's weighted trace that the landmarks leave out. 0 without landmarks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_approximation_error(
    model: *const geomexp_model,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        scalar(model, out, |model| model.landmarks().map_or(0.0, |landmarks| landmarks.error))
    }
}

/// The RBF kernel's gamma or the Matern kernel's lengthscale, as set or chosen. Otherwise 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_bandwidth(
    model: *const geomexp_model,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.kernel().and_then(Kernel::bandwidth).unwrap_or(0.0)) }
}

/// How many radii `index_radius_rule` tried. 0 under the fixed rule.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_n_radii(
    model: *const geomexp_model,
    out: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { scalar(model, out, |model| model.outcome.profile.len()) }
}

/// n_radii x 3 values: the radius, the objective there, and the rule's criterion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_radius_profile(
    model: *const geomexp_model,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { array(model, out, len, |model| model.outcome.profile.as_flattened(), |&value| value) }
}

/// Writes the model as bytes that any platform and any later version can load, and their number to
/// `size`. With `out` NULL, only reports the size needed. A callback kernel is not saved: see
/// `geomexp_model_load_with_kernel`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_save(
    model: *const geomexp_model,
    out: *mut u8,
    len: usize,
    size: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, size) = (&handle("model", model)?.0, slot("size", size)?);
        let needed = storage::size(model)?;
        if !out.is_null() {
            storage::save(model, output("out", out, len, needed)?)?;
        }
        size.write(needed);
        Ok(())
    })
}

/// Rebuilds a model from exactly the bytes that `geomexp_model_save` wrote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_load(
    bytes: *const u8,
    len: usize,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        create(out, || storage::load(slice("bytes", bytes, len)?, None).map(geomexp_model))
    })
}

/// Loads a model that was fitted with a callback kernel, and gives it that kernel again. Loaded
/// without it, the model reports all its results but cannot predict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_load_with_kernel(
    bytes: *const u8,
    len: usize,
    kernel: *const geomexp_kernel,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let kernel = &handle("kernel", kernel)?.0;
        create(out, || storage::load(slice("bytes", bytes, len)?, Some(kernel)).map(geomexp_model))
    })
}

/// Frees a model. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_free(model: *mut geomexp_model) {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { destroy(model) }
}
