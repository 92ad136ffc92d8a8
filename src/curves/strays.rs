//! Refuses a time so far from the others that the stretch between would be most of every curve.
//! Distances integrate over the range, so they would measure little but what was made up there.

use super::measurements::{Measurements, Span, blame};
use crate::error::{ErrorKind, Result, fault};
use crate::exec::{Worker, memory};

/// At most one time in this many, at either end, can be a stray.
const RAREST_USUAL: usize = 10;
/// A pause may always be as long as the stretch before it. If all curves go on after it, it is
/// part of the design, and may be this many times as long: then that stretch still has a knot.
const LONGEST_SHARED_PAUSE: f64 = 30.0;

pub fn check(measured: &Measurements, worker: Worker) -> Result<()> {
    let mut times = memory::copied(measured.times())?;
    times.retain(|time| time.is_finite());
    let (count, outer) = (times.len(), times.len() / RAREST_USUAL);
    let mut nth = |n: usize| *times.select_nth_unstable_by(n, f64::total_cmp).1;
    let mut usual = Span { from: nth(outer), to: nth(count - 1 - outer) };
    while usual.length() > 0.0 {
        worker.check()?;
        let distance = |time: f64| (usual.from - time).max(time - usual.to);
        let outside = || times.iter().copied().filter(|&time| distance(time) > 0.0);
        let Some(nearest) = outside().min_by(|&a, &b| distance(a).total_cmp(&distance(b))) else {
            break;
        };
        if distance(nearest) > usual.length() {
            check_pause(measured, usual, nearest, distance(nearest) / usual.length())?;
        }
        let reach = distance(nearest).max(usual.length());
        usual = outside()
            .filter(|&time| distance(time) <= reach)
            .fold(usual, |span, time| Span { from: span.from.min(time), to: span.to.max(time) });
    }
    Ok(())
}

/// `time` lies `pause` times the length of the `usual` times from them.
fn check_pause(measured: &Measurements, usual: Span, time: f64, pause: f64) -> Result<()> {
    let is_beyond = |other: f64| if time > usual.to { other >= time } else { other <= time };
    let beyond = |curve| Some((curve, measured.points(curve).find(|point| is_beyond(point.1))?));
    let mut curves = (0..measured.n_curves()).filter_map(beyond);
    let first = curves.next();
    let share = (usize::from(first.is_some()) + curves.count()) as f64 / measured.n_curves() as f64;
    if pause <= LONGEST_SHARED_PAUSE * share {
        return Ok(());
    }
    let Span { from, to } = usual;
    let rule = format!(
        "far from the other times, from {from:?} to {to:?}; correct or drop it, or give a range that holds it"
    );
    Err(match first {
        Some((curve, (place, time, _))) => blame(
            ErrorKind::Argument,
            curve,
            place,
            &format!("has a value at time {time:?}, {rule}"),
        ),
        None => fault!(Argument, "no curve has a value at time {time:?}, {rule}"),
    })
}
