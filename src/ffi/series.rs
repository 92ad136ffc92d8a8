//! Series with any number of channels: their views, what is learned from them, and the typical ones.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use super::callbacks::team;
use super::curves::{choices, long_table, on_grid, report};
use super::data::dataset;
use super::pointers::{create, destroy, handle, handle_mut, output, text};
use super::{
    geomexp_data, geomexp_model, geomexp_progress_fn, geomexp_smoother, geomexp_status, guard,
};
use crate::curves::{Choices, Remove, Series, Smoother, patterns};
use crate::error::{Result, fault};
use crate::metrics::typical::typical_series;

/// A view of raw series, with one or more channels for each subject. The channels have the same subjects
/// in the same order, and each may have its own times. Like `geomexp_data`, it points at the caller's
/// arrays: they must last, unchanged during each call, for as long as it is used.
#[derive(Clone)]
pub struct geomexp_series(Vec<(String, Channel)>);

#[derive(Clone)]
enum Channel {
    Grid(geomexp_data, *const f64),
    Long((*const i32, *const f64, *const f64), (usize, usize)),
}

/// What a view describes, for the length of this call.
unsafe fn series_of<'a>(series: *const geomexp_series) -> Result<Series<'a>> {
    // SAFETY: passed on from the caller, here and below.
    let channels = unsafe { handle("series", series)? }.0.into_iter().map(|(name, channel)| {
        let source = match channel {
            // SAFETY: as above.
            Channel::Grid(data, grid) => unsafe { on_grid(&data, grid) },
            // SAFETY: as above.
            Channel::Long(lines, sizes) => unsafe { long_table(lines, sizes) },
        };
        Ok((name, source?))
    });
    Ok(Series { channels: channels.collect::<Result<_>>()? })
}

unsafe fn add(series: *mut geomexp_series, name: *const c_char, channel: Channel) -> Result<()> {
    // SAFETY: passed on from the caller.
    unsafe {
        let name = if name.is_null() { String::new() } else { text("name", name)?.into_owned() };
        handle_mut("series", series)?.0.push((name, channel));
    }
    Ok(())
}

unsafe fn removal(name: *const c_char, usual: Remove) -> Result<Remove> {
    // SAFETY: passed on from the caller.
    if name.is_null() { Ok(usual) } else { Remove::named(&unsafe { text("remove", name)? }) }
}

/// A view with no channel yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_series_new(out: *mut *mut geomexp_series) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { create(out, || Ok(geomexp_series(Vec::new()))) })
}

/// Adds a channel with a row for each subject, in which NaN is a hole. `grid` has the time of each column.
/// NULL stands for 1 to d, or for a smoother's own times. `name` may be NULL; channels that all have names
/// are later matched by them. `data` may be freed after this call, though not its arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_series_add_grid(
    series: *mut geomexp_series,
    name: *const c_char,
    data: *const geomexp_data,
    grid: *const f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { add(series, name, Channel::Grid(handle("data", data)?, grid)) })
}

/// Adds a channel that is a long table, as in `geomexp_smoother_from_long`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_series_add_long(
    series: *mut geomexp_series,
    name: *const c_char,
    curve: *const i32,
    t: *const f64,
    value: *const f64,
    count: usize,
    n: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { add(series, name, Channel::Long((curve, t, value), (count, n))) })
}

/// Frees a view of series, and none of the arrays. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_series_free(series: *mut geomexp_series) {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { destroy(series) }
}

/// `geomexp_smoother_from_grid` for any series. Each channel gets its own basis and penalty, and a weight
/// on which its unit has no bearing. `remove` is "none" (or NULL), "level" or "level_and_scale". A positive
/// `max_shift` aligns the curves, each by a shift in time of at most that, and at most half the range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_from_series(
    series: *const geomexp_series,
    derivative: i32,
    n_basis: usize,
    lambda: f64,
    range: *const f64,
    remove: *const c_char,
    max_shift: f64,
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    out: *mut *mut geomexp_smoother,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        create(out, || {
            let (plain, remove) =
                (choices((derivative, n_basis, lambda, range))?, removal(remove, Remove::None)?);
            let (choices, series) = (Choices { remove, max_shift, ..plain }, series_of(series)?);
            let team = team(n_threads, progress, user)?;
            Ok(geomexp_smoother(Arc::new(Smoother::of_splines(&choices, &series, team.caller())?)))
        })
    })
}

/// Learns features of series that do not depend on where a pattern falls. The handle is used as any
/// smoother is, but cannot be evaluated. Each channel gets `n_filters` filters, or with 0 the usual number,
/// and each filter gives four features. `remove` is "level" (or NULL) or "level_and_scale".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_series_features(
    series: *const geomexp_series,
    n_filters: usize,
    remove: *const c_char,
    seed: u64,
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    out: *mut *mut geomexp_smoother,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        create(out, || {
            let (n_filters, remove) =
                ((n_filters > 0).then_some(n_filters), removal(remove, Remove::Level)?);
            let (choices, series) =
                (patterns::Choices { n_filters, remove, seed }, series_of(series)?);
            let team = team(n_threads, progress, user)?;
            Ok(geomexp_smoother(Arc::new(Smoother::of_patterns(&choices, &series, team.caller())?)))
        })
    })
}

/// Writes the n x `n_columns` coefficients or features of n subjects, old or new. Unless it is NULL, `shifts`
/// gets for each how much later it came than its aligned curve, which is 0 without alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_apply(
    smoother: *const geomexp_smoother,
    series: *const geomexp_series,
    n_threads: usize,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    out: *mut f64,
    len: usize,
    shifts: *mut f64,
    shifts_len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (smoother, series) = (handle("smoother", smoother)?.0, series_of(series)?);
        let n = series.n_subjects();
        let mut out = output("out", out, len, n.saturating_mul(smoother.width()))?;
        let shifts = output("shifts", shifts, shifts_len, if shifts.is_null() { 0 } else { n })?;
        let mut smoothed = smoother.apply(&series, team(n_threads, progress, user)?.caller())?;
        shifts.fill(smoothed.take_shifts().into_iter().flatten().chain(std::iter::repeat(0.0)));
        smoothed.write(out.places());
        Ok(())
    })
}

/// Writes a channel's name in UTF-8, with no zero byte after it, and its length to `size`. With `out` NULL,
/// only reports the length. It is empty unless there were several channels, each with a name of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_smoother_channel_name(
    smoother: *const geomexp_smoother,
    channel: usize,
    out: *mut u8,
    len: usize,
    size: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let names = &handle("smoother", smoother)?.0.names;
        let name = names.get(channel).ok_or_else(|| {
            fault!(Argument, "channel is {channel}; it must be below {}", names.len())
        })?;
        report(name.clone().into_bytes(), (out, len), ("size", size))
    })
}

/// For a model of curves or features, writes k x `count` numbers of rows of `data`: for each cluster, those
/// nearest to the mean of its rows there, the nearest first. A cluster with fewer rows ends in -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_typical_series(
    model: *const geomexp_model,
    data: *const geomexp_data,
    count: usize,
    out: *mut i32,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x) = (handle("model", model)?.0, dataset(data)?);
        let out = output("out", out, len, model.k().saturating_mul(count))?;
        let typical =
            model.on_rows(&x, |new, worker| typical_series(&model, new.x, count, worker))?;
        let padded = |rows: Vec<usize>| {
            rows.into_iter().map(|row| row as i32).chain(std::iter::repeat(-1)).take(count)
        };
        out.fill(typical.into_iter().flat_map(padded));
        Ok(())
    })
}
