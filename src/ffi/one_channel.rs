//! Smoothing one channel. Each call is short for one on a `geomexp_series`.

use std::ffi::c_void;
use std::sync::Arc;

use super::callbacks::team;
use super::curves::{choices, long_table, on_grid};
use super::pointers::{create, handle, output};
use super::{geomexp_data, geomexp_progress_fn, geomexp_smoother, geomexp_status, guard};
use crate::curves::{Series, Smoother, Source};

fn alone(source: Source) -> Series {
    Series { channels: vec![(String::new(), source)] }
}

/// `geomexp_smoother_from_grid` on a view, whose weights have no part in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_from_grid_data(
    data: *const geomexp_data,
    grid: *const f64,
    derivative: i32,
    n_basis: usize,
    lambda: f64,
    range: *const f64,
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    out: *mut *mut geomexp_smoother,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        create(out, || {
            let choices = choices((derivative, n_basis, lambda, range))?;
            let (team, series) = (team(n_threads, progress, user)?, alone(on_grid(data, grid)?));
            Ok(geomexp_smoother(Arc::new(Smoother::of_splines(&choices, &series, team.caller())?)))
        })
    })
}

/// `geomexp_smoother_from_grid` for a long table of `count` lines in any order. Each says that a
/// `curve`, from 0 to n - 1, has a `value` at the time `t`. Times may repeat.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_from_long(
    curve: *const i32,
    t: *const f64,
    value: *const f64,
    count: usize,
    n: usize,
    derivative: i32,
    n_basis: usize,
    lambda: f64,
    range: *const f64,
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    out: *mut *mut geomexp_smoother,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        create(out, || {
            let choices = choices((derivative, n_basis, lambda, range))?;
            let team = team(n_threads, progress, user)?;
            let series = alone(long_table((curve, t, value), (count, n))?);
            Ok(geomexp_smoother(Arc::new(Smoother::of_splines(&choices, &series, team.caller())?)))
        })
    })
}

/// `geomexp_smooth_grid` on a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smooth_grid_data(
    smoother: *const geomexp_smoother,
    data: *const geomexp_data,
    grid: *const f64,
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (smoother, series) = (handle("smoother", smoother)?.0, alone(on_grid(data, grid)?));
        let mut out =
            output("out", out, len, series.n_subjects().saturating_mul(smoother.width()))?;
        smoother.apply(&series, team(n_threads, progress, user)?.caller())?.write(out.places());
        Ok(())
    })
}

/// `geomexp_smooth_grid` for a long table, as in `geomexp_smoother_from_long`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smooth_long(
    smoother: *const geomexp_smoother,
    curve: *const i32,
    t: *const f64,
    value: *const f64,
    count: usize,
    n: usize,
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (smoother, team) = (handle("smoother", smoother)?.0, team(n_threads, progress, user)?);
        let mut out = output("out", out, len, n.saturating_mul(smoother.width()))?;
        let series = alone(long_table((curve, t, value), (count, n))?);
        smoother.apply(&series, team.caller())?.write(out.places());
        Ok(())
    })
}
