//! What the search knows of each column: where it lies, how it spreads, and how often it ties.

use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{Data, Element, Matrix, Rows, spans, with_rows};

/// The share of the weight at each end that lies outside a column's bulk.
const OUTER_SHARE: f64 = 0.05;
/// A value is wild if it is this many widths of the bulk outside it: 8 deviations of a Gaussian.
const FENCE: f64 = 2.0;
/// Values that differ by no more than this share of their size are one value, rounded.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// Each column's width over the rows of positive weight on all ranks; 0 if it is constant.
/// Beside it, the least value.
pub fn ranges(x: Data, sample: &Sample, worker: Worker) -> Result<Vec<[f64; 2]>> {
    const BLOCK: usize = 1 << 14;
    let (n, d) = x.shape();
    let parts = worker.map(4.0 * (n * d) as f64, spans(0..n, BLOCK), |_, rows| {
        Ok(with_rows!(x, x => extremes(x, rows.filter(|&row| sample.weight(row) > 0.0))))
    })?;
    let least = |parts: &[f64]| {
        let column =
            |at: usize| parts.iter().skip(at).step_by(2 * d).fold(f64::MAX, |a, &b| a.min(b));
        Vec::from_iter((0..2 * d).map(column))
    };
    let ends = least(&worker.gather(&least(&parts.concat()))?);
    let range = |(&low, &negated): (&f64, &f64)| match -negated - low {
        width if width > ROUNDING * low.abs() => [width, low],
        width if width >= 0.0 => [0.0, low],
        _ => [0.0; 2],
    };
    Ok(ends[..d].iter().zip(&ends[d..]).map(range).collect())
}

/// The least of each column, and then of each negated column. Holes are passed over.
fn extremes<T: Element>(x: Rows<T>, rows: impl Iterator<Item = usize>) -> Vec<f64> {
    let mut ends = vec![f64::MAX; 2 * x.d];
    let (lows, highs) = ends.split_at_mut(x.d);
    for row in rows {
        for ((low, high), &value) in lows.iter_mut().zip(&mut *highs).zip(x.row(row)) {
            let value: f64 = value.into();
            *low = if value < *low { value } else { *low };
            *high = if -value < *high { -value } else { *high };
        }
    }
    ends
}

/// A column's distinct values in order, each with its share of the weight.
pub struct Distribution(Vec<(f64, f64)>);

impl Distribution {
    /// From values and their weights. Holes are passed over.
    pub fn new(cells: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut cells = Vec::from_iter(cells.filter(|cell| !cell.0.is_nan()));
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let total: f64 = cells.iter().map(|cell| cell.1).sum();
        let merged = cells
            .chunk_by(|a, b| a.0 == b.0)
            .map(|equal| (equal[0].0, equal.iter().map(|cell| cell.1).sum::<f64>() / total));
        Self(merged.collect())
    }

    pub fn of_column(x: &Matrix, column: usize, counts: &[f64]) -> Self {
        Self::new((0..x.n).map(|row| (x.row(row)[column], counts[row])))
    }

    /// The least value with this share at or below it; of no values, 0.
    pub fn quantile(&self, share: f64) -> f64 {
        // Or rounding would decide where a share falls exactly between two values.
        let mut rest = share - 1e-9;
        let reached = self.0.iter().find(|cell| {
            rest -= cell.1;
            rest <= 0.0
        });
        reached.or(self.0.last()).map_or(0.0, |cell| cell.0)
    }

    /// For each value, the share below it and half of its own.
    pub fn ranks(&self) -> impl Fn(f64) -> f64 {
        let mut below = 0.0;
        let ranks = Vec::from_iter(self.0.iter().map(|&(_, share)| {
            below += share;
            below - share / 2.0
        }));
        move |value| {
            ranks.get(self.0.partition_point(|cell| cell.0 < value)).copied().unwrap_or(1.0)
        }
    }
}

#[derive(Clone, Copy)]
pub struct Column {
    pub median: f64,
    /// The standard deviation, with wild values drawn in to the fences.
    pub deviation: f64,
    /// The values between these are not wild.
    pub fences: (f64, f64),
    /// The chance that two rows have the same value.
    pub ties: f64,
}

impl Column {
    pub fn new(values: &Distribution) -> Self {
        let outer = OUTER_SHARE;
        let [low, median, high] = [outer, 0.5, 1.0 - outer].map(|share| values.quantile(share));
        let margin = if high > low { FENCE * (high - low) } else { f64::INFINITY };
        let fences = (low - margin, high + margin);
        let tame = |value: f64| value.clamp(fences.0, fences.1) - median;
        // In units of the farthest value, so that no square underflows.
        let unit =
            values.0.iter().fold(f64::MIN_POSITIVE, |most, cell| most.max(tame(cell.0).abs()));
        let mean_of = |f: &dyn Fn(f64) -> f64| -> f64 {
            values.0.iter().map(|&(value, share)| share * f(tame(value) / unit)).sum()
        };
        let mean = mean_of(&|value| value);
        let deviation = unit * mean_of(&|value| (value - mean).powi(2)).sqrt();
        Self { median, deviation, fences, ties: values.0.iter().map(|cell| cell.1 * cell.1).sum() }
    }
}
