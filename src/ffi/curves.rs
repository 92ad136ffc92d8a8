//! Smoother handles: from raw measurements to coefficients, and from coefficients to curves.

use std::ffi::c_char;
use std::sync::Arc;

use super::data::dataset;
use super::pointers::{
    create, destroy, handle, handle_mut, new_rows, optional, output, slice, slot, text,
};
use super::{geomexp_clusterer, geomexp_data, geomexp_model, geomexp_status, guard};
use crate::curves::{Choices, Smoother, Source};
use crate::error::{Result, fault};
use crate::numeric::linalg::Doubles;
use crate::transform::curves::Curves;

/// Turns raw series into rows: the coefficients of penalised cubic B-splines, or after
/// `geomexp_series_features` the features of their patterns. See docs/curves.md.
/// Immutable, so any number of threads may use one. Clusterers and models keep their own share.
#[derive(Clone)]
pub struct geomexp_smoother(pub(super) Arc<Smoother>);

fn order_of(derivative: i32) -> Result<usize> {
    usize::try_from(derivative)
        .map_err(|_| fault!(Argument, "derivative is {derivative}; it must be 0, 1 or 2"))
}

pub(super) unsafe fn choices(
    (derivative, n_basis, lambda, range): (i32, usize, f64, *const f64),
) -> Result<Choices> {
    Ok(Choices {
        derivative: order_of(derivative)?,
        n_basis: (n_basis > 0).then_some(n_basis),
        lambda: if lambda < 0.0 { None } else { Some(lambda) },
        // SAFETY: passed on from the caller.
        range: unsafe { optional("range", range, 2)? }.map(|ends| (ends[0], ends[1])),
        ..Choices::default()
    })
}

pub(super) unsafe fn long_table<'a>(
    (curve, t, value): (*const i32, *const f64, *const f64),
    (count, n): (usize, usize),
) -> Result<Source<'a>> {
    if count == 0 {
        return Ok(Source::Long { curve: &[], t: &[], value: &[], n });
    }
    // SAFETY: passed on from the caller.
    let (curve, t, value) = unsafe {
        (slice("curve", curve, count)?, slice("t", t, count)?, slice("value", value, count)?)
    };
    Ok(Source::Long { curve, t, value, n })
}

pub(super) unsafe fn on_grid<'a>(
    data: *const geomexp_data,
    grid: *const f64,
) -> Result<Source<'a>> {
    // SAFETY: passed on from the caller.
    let x = unsafe { dataset(data)? };
    let d = x.blocks.iter().map(|block| block.shape().1).sum();
    // SAFETY: passed on from the caller.
    Ok(Source::Grid(x, unsafe { optional("grid", grid, d)? }))
}

/// Writes the n x `n_times` values of n x m coefficients: curves, or a model's centres, means or
/// indices. `derivative` is 0, 1 or 2, or -1 for the one that the smoother's distances measure.
/// With several channels a row has `n_times` values of each, one channel after another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_evaluate(
    smoother: *const geomexp_smoother,
    coefficients: *const f64,
    n: usize,
    m: usize,
    times: *const f64,
    n_times: usize,
    derivative: i32,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let smoother = handle("smoother", smoother)?.0;
        let curves = Doubles::new(new_rows("coefficients", coefficients, n, m)?)?;
        let needed = n.saturating_mul(n_times).saturating_mul(smoother.names.len());
        let out = output("out", out, len, needed)?;
        let times = if n_times == 0 { &[] } else { slice("times", times, n_times)? };
        let derivative = (derivative != -1).then(|| order_of(derivative)).transpose()?;
        out.fill(smoother.evaluate(curves.rows(), times, derivative)?.values);
        Ok(())
    })
}

/// Writes the result `name`, and its length to `count`. With `out` NULL, only reports the length.
///
/// Any smoother has `n_columns` (of a row), `n_channels`, `n_filters` (0 for splines), `remove` (0 to 2),
/// `max_shift`, and `grid` (of the first channel; empty after a long table).
///
/// Splines have `degree`, `derivative` and `range`. For one channel after another they have `n_basis`,
/// `lambda`, `noise_sd`, `effective_df` (of a curve without gaps), `channel_weights`, `knots` and `mean`
/// (coefficients). `gram` (of the derivative, with the weights) and `covariance` (within each channel)
/// are n_columns x n_columns. The mean and the covariance are those before any alignment.
///
/// Features have each channel's `step` of time, and the `axes`, of n_columns each, that distances follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_result(
    smoother: *const geomexp_smoother,
    name: *const c_char,
    out: *mut f64,
    len: usize,
    count: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let values = handle("smoother", smoother)?.0.result(&text("name", name)?)?;
        report(values, (out, len), ("count", count))
    })
}

/// Writes `values` unless `out` is NULL, and their number.
pub(super) unsafe fn report<T: Copy>(
    values: Vec<T>,
    (out, len): (*mut T, usize),
    (name, count): (&str, *mut usize),
) -> Result<()> {
    // SAFETY: passed on from the caller.
    let (count, needed) = (unsafe { slot(name, count)? }, values.len());
    if !out.is_null() {
        // SAFETY: passed on from the caller.
        unsafe { output("out", out, len, needed)? }.fill(values);
    }
    count.set(needed);
    Ok(())
}

/// Writes the smoother as bytes, as `geomexp_model_save` does a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_save(
    smoother: *const geomexp_smoother,
    out: *mut u8,
    len: usize,
    size: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        report(handle("smoother", smoother)?.0.to_bytes()?, (out, len), ("size", size))
    })
}

/// Rebuilds a smoother from exactly the bytes that `geomexp_smoother_save` wrote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_load(
    bytes: *const u8,
    len: usize,
    out: *mut *mut geomexp_smoother,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        create(out, || {
            Ok(geomexp_smoother(Arc::new(Smoother::from_bytes(slice("bytes", bytes, len)?)?)))
        })
    })
}

/// Frees a smoother. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_free(smoother: *mut geomexp_smoother) {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { destroy(smoother) }
}

/// Says that the rows of each fit are this smoother's coefficients. Distances are then those between
/// the curves, and the model keeps the smoother. Ranks must all have the same. NULL clears it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_smoother(
    clusterer: *mut geomexp_clusterer,
    smoother: *const geomexp_smoother,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let smoother = (!smoother.is_null()).then(|| handle("smoother", smoother)).transpose()?;
        handle_mut("clusterer", clusterer)?.0.smoother = smoother.map(|smoother| smoother.0);
        Ok(())
    })
}

/// The smoother of a model of curves, for the caller to free; or NULL for any other model. Its
/// coefficients of new curves are the rows that the model predicts from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_smoother(
    model: *const geomexp_model,
    out: *mut *mut geomexp_smoother,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        match handle("model", model)?.0.transforms.find::<Curves>() {
            Some(curves) => create(out, || Ok(geomexp_smoother(Arc::clone(&curves.smoother)))),
            None => slot("out", out).map(|out| out.set(std::ptr::null_mut())),
        }
    })
}
