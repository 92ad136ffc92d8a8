//! Exact order statistics of weighted values that may lie on several ranks.
//!
//! A histogram shows which bin holds a position, and the search goes on within that bin. So only
//! sums travel between ranks, and nothing is sorted.

use crate::error::Result;
use crate::exec::{Worker, memory};

/// Each round narrows the range by this many bits; its histogram stays in the nearest cache.
const BIN_BITS: u32 = 9;
/// A position is moved by this share of the lightest weight, so that the rounding of a sum of
/// weights does not decide which side of a row's end it is on.
pub const NUDGE: f64 = 1e-6;

/// A value that is not NaN, and its positive weight.
pub type Weighted = [f64; 2];

/// With the rising values laid end to end by weight, the one that covers a position.
#[derive(Clone, Copy)]
pub struct Found {
    pub value: f64,
    /// The weight of all values up to this one, its equals included.
    pub through: f64,
}

/// What covers each of some rising `positions`; past the end, the largest value. There are none if
/// no rank has a value.
pub fn select(values: &[Weighted], positions: &[f64], worker: Worker) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    select_after(0.0, values, positions, &mut found, worker)?;
    Ok(found)
}

/// Quantiles at rising `levels`, interpolated as R's and NumPy's are by default. The lightest
/// weight counts as one row. There are none if no rank has a value.
pub fn quantiles(values: &[Weighted], levels: &[f64], worker: Worker) -> Result<Vec<f64>> {
    let mut total = [values.iter().map(|[_, weight]| weight).sum()];
    worker.sum(&mut total)?;
    let row = least(values.iter().map(|&[_, weight]| weight), worker)?;
    // A quantile is the mean of the values over one row's weight, which covers two at most.
    let starts = Vec::from_iter(levels.iter().map(|level| level * (total[0] - row)));
    let ends = |start: f64| [start + NUDGE * row, start + (1.0 - NUDGE) * row];
    let mut positions = Vec::from_iter(starts.iter().flat_map(|&start| ends(start)));
    positions.sort_by(f64::total_cmp);
    let found = select(values, &positions, worker)?;
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let quantile = |start: f64| {
        let [low, high] = ends(start).map(|end| found[positions.partition_point(|&at| at < end)]);
        low.value + (high.value - low.value) * (1.0 - (low.through - start) / row).clamp(0.0, 1.0)
    };
    Ok(starts.into_iter().map(quantile).collect())
}

/// The least positive weight on any rank.
pub fn lightest(n: usize, weights: Option<&[f64]>, worker: Worker) -> Result<f64> {
    let weights = weights.unwrap_or(&[1.0][..n.min(1)]);
    least(weights.iter().copied().filter(|&weight| weight > 0.0), worker)
}

fn least(values: impl Iterator<Item = f64>, worker: Worker) -> Result<f64> {
    Ok(worker.gather(&[values.fold(f64::MAX, f64::min)])?.into_iter().fold(f64::MAX, f64::min))
}

/// An integer that orders as the value does. Both zeros have the same.
fn key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits.cast_signed() >> 63).cast_unsigned() | 1 << 63)
}

/// [`select`] among values that follow others of weight `before`.
fn select_after(
    mut before: f64,
    values: &[Weighted],
    mut positions: &[f64],
    found: &mut Vec<Found>,
    worker: Worker,
) -> Result<()> {
    worker.check()?;
    let widen = |[low, high]: [f64; 2], [from, to]: [f64; 2]| {
        [if from < low { from } else { low }, if to > high { to } else { high }]
    };
    let nothing = [f64::INFINITY, f64::NEG_INFINITY];
    let ranges =
        worker.gather(&values.iter().map(|&[value, _]| [value; 2]).fold(nothing, widen))?;
    let [low, high] = ranges.as_chunks().0.iter().copied().fold(nothing, widen);
    if low > high {
        return Ok(());
    }
    let shift = (u64::BITS - (key(high) - key(low)).leading_zeros()).saturating_sub(BIN_BITS);
    let bin_of = |value: f64| ((key(value) - key(low)) >> shift) as usize;
    let last = bin_of(high);
    let (mut weights, mut counts) = (vec![0.0; last + 1], vec![0; last + 1]);
    for &[value, weight] in values {
        weights[bin_of(value)] += weight;
        counts[bin_of(value)] += 1;
    }
    worker.sum(&mut weights)?;
    for (bin, weight) in weights.into_iter().enumerate().filter(|&(_, weight)| weight > 0.0) {
        let through = before + weight;
        let covered = positions.partition_point(|&position| bin == last || position < through);
        let (here, later) = positions.split_at(covered);
        if last == 0 {
            found.extend(here.iter().map(|_| Found { value: low, through }));
        } else if !here.is_empty() {
            let mut within = memory::zeroed(counts[bin])?;
            let members = values.iter().filter(|&&[value, _]| bin_of(value) == bin);
            within.iter_mut().zip(members).for_each(|(place, member)| *place = *member);
            select_after(before, &within, here, found, worker)?;
        }
        (before, positions) = (through, later);
    }
    Ok(())
}

/// Of values that are all at hand: the lower one, of an even count.
pub fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by((values.len() - 1) / 2, f64::total_cmp).1
}
