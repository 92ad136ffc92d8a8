//! Model handles: saving, loading and freeing.

use std::sync::Arc;

use super::pointers::{create, destroy, handle, output, slice, slot};
use super::{geomexp_kernel, geomexp_status, guard};
use crate::model::Fitted;
use crate::storage;

/// One fit. Immutable, so any number of threads may use one. A call holds its own share of the
/// model, so a callback may free it.
#[derive(Clone)]
pub struct geomexp_model(pub(super) Arc<Fitted>);

impl geomexp_model {
    pub(super) fn new(model: Fitted) -> Self {
        Self(Arc::new(model))
    }
}

/// Made by `geomexp_kmeans_new`.
pub const GEOMEXP_METHOD_KMEANS: i32 = 1;
/// Made by `geomexp_expectile_new`.
pub const GEOMEXP_METHOD_EXPECTILE: i32 = 2;
/// Made by `geomexp_kernel_kmeans_new`.
pub const GEOMEXP_METHOD_KERNEL_KMEANS: i32 = 3;
/// Made by `geomexp_kernel_expectile_new`.
pub const GEOMEXP_METHOD_KERNEL_EXPECTILE: i32 = 4;
/// From `geomexp_mixture_new`.
pub const GEOMEXP_METHOD_MIXTURE: i32 = 5;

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
            storage::save(model, output("out", out, len, needed)?.initialised(0))?;
        }
        size.set(needed);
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
        create(out, || storage::load(slice("bytes", bytes, len)?, None).map(geomexp_model::new))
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
        create(out, || {
            storage::load(slice("bytes", bytes, len)?, Some(kernel)).map(geomexp_model::new)
        })
    })
}

/// Frees a model. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_free(model: *mut geomexp_model) {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { destroy(model) }
}
