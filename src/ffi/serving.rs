//! Models made from other models, or from centres.

use super::pointers::{create, handle, optional, rows};
use super::{geomexp_model, geomexp_status, guard};
use crate::model::Fitted;

/// A model that predicts the same, without the results for each row: it has 0 rows, and asking for
/// its labels or row losses fails with `GEOMEXP_ERROR_UNSUPPORTED`. An exact kernel keeps the rows
/// of its fit. Here and below the new model shares the old one's memory, and each is freed alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_slim(
    model: *const geomexp_model,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { create(out, || Ok(geomexp_model::new(handle("model", model)?.0.slim()))) })
}

/// The same model, with predictions and updates on at most `n_threads` threads; 0 is all cores.
/// That is not saved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_with_threads(
    model: *const geomexp_model,
    n_threads: usize,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        create(out, || handle("model", model)?.0.with_threads(n_threads).map(geomexp_model::new))
    })
}

/// The same model, whose every update first multiplies all earlier weight by `factor`, in (0, 1].
/// It is saved, and updated models inherit it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_with_forgetting(
    model: *const geomexp_model,
    factor: f64,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        create(out, || handle("model", model)?.0.with_forgetting(factor).map(geomexp_model::new))
    })
}

/// A slim model with these k x d centres and no fit. It is of k-means if `indices` is NULL, and
/// otherwise of expectile clustering with those k x d indices, each of norm below 1. In an update
/// each centre stands for its entry of the k `weights`, or for nothing if that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_from_centers(
    centers: *const f64,
    indices: *const f64,
    k: usize,
    d: usize,
    weights: *const f64,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let centers = rows("centers", centers, k, d)?;
        let indices = (!indices.is_null()).then(|| rows("indices", indices, k, d)).transpose()?;
        let weights = optional("weights", weights, k)?;
        create(out, || Fitted::from_centers(centers, indices, weights).map(geomexp_model::new))
    })
}
