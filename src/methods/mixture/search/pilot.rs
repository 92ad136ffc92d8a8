//! The rows on which starts are tried: all of them, or a sample of many. Every rank holds the same.

use std::collections::HashMap;

use rand::RngExt;

use super::declared::Declared;
use crate::data::moments;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::mixture::pass::CountedRows;
use crate::numeric::linalg::{Data, Element, Matrix, Rows, spans, with_rows};
use crate::numeric::random::{Purpose, Random, stream};

/// A sample has at least this many rows, and for each cluster several to a dimension.
const LEAST_ROWS: usize = 2048;
const ROWS_PER_DIMENSION: usize = 8;
const MOST_DIMENSIONS: usize = 128;
/// But it has no more cells than this, unless a cluster would have under `ROWS_PER_CLUSTER`.
const MOST_CELLS: usize = 1 << 22;
const ROWS_PER_CLUSTER: usize = 256;
/// Values that differ by no more than this share of their size are one value, rounded.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

pub struct Pilot {
    /// No two are equal, so a weight and a repeat come to the same.
    pub x: Matrix,
    /// How many rows each one counts for.
    pub counts: Vec<f64>,
    /// How many it shows: fewer than it counts for, if it was drawn to stand for others.
    pub shown: Vec<f64>,
    /// Of each column over all rows: its width, 0 if it is constant, and its least value.
    pub ranges: Vec<[f64; 2]>,
    pub declared: Declared,
}

/// The most rows that a pilot has. Fewer than twice a sample's are not worth sampling.
pub fn most_rows(k: usize, d: usize) -> usize {
    let wanted = LEAST_ROWS.max(ROWS_PER_DIMENSION * k * (d.min(MOST_DIMENSIONS) + 8));
    2 * wanted.min((MOST_CELLS / d).max(ROWS_PER_CLUSTER * k))
}

impl Pilot {
    pub fn new(
        x: Data,
        declared: Declared,
        sample: &Sample,
        k: usize,
        seed: u64,
        worker: Worker,
    ) -> Result<Self> {
        let weighty = || (0..sample.n).filter(|&row| sample.weight(row) > 0.0);
        let sizes = worker.gather(&[weighty().count() as f64])?;
        let (total, most) = (sizes.iter().sum::<f64>() as usize, most_rows(k, x.shape().1));
        let per_weight = CountedRows::count_per_weight(sample, worker)?;
        let own: Vec<_> = if total <= most {
            weighty().map(|row| (row, sample.weight(row) * per_weight)).collect()
        } else {
            let random = &mut stream(seed, Purpose::Subsample, 0);
            let importances = importances(x, &declared, sample, worker)?;
            let mass = |row: usize| sample.weight(row) * importances[row];
            let drawn = stratified(sample.n, mass, most / 2, random, worker)?;
            drawn.into_iter().map(|(row, hits)| (row, hits / importances[row])).collect()
        };
        let (rows, mut counts) = share(x, &own, worker)?;
        let factor = sample.total_weight * per_weight / counts.iter().sum::<f64>();
        let shown = if total <= most { counts.clone() } else { vec![1.0; rows.n] };
        if total > most {
            counts.iter_mut().for_each(|count| *count *= factor);
        }
        Self { x: rows, counts, shown, ranges: ranges(x, sample, worker)?, declared }
            .without_repeats()
    }

    /// Of rows that this rank holds, each counting once.
    pub fn of_rows(x: Matrix, declared: Declared, worker: Worker) -> Result<Self> {
        let ranges = ranges(Data::Double(x.rows()), &Sample::plain(x.n), worker.local())?;
        Ok(Self { counts: vec![1.0; x.n], shown: vec![1.0; x.n], x, ranges, declared })
    }

    /// With some more rows of this rank, each of which counts for `count`.
    pub fn with(mut self, x: Data, count: impl Fn(usize) -> f64, worker: Worker) -> Result<Self> {
        let added = Vec::from_iter((0..x.shape().0).filter(|&row| count(row) > 0.0));
        if added.is_empty() {
            return Ok(self);
        }
        self.x.values.extend(x.select(added.iter().copied())?.values);
        self.x.n += added.len();
        self.counts.extend(added.iter().map(|&row| count(row)));
        self.shown.extend(added.iter().map(|&row| count(row).min(1.0)));
        self.ranges = ranges(Data::Double(self.x.rows()), &Sample::plain(self.x.n), worker)?;
        self.without_repeats()
    }

    fn without_repeats(mut self) -> Result<Self> {
        for cell in &mut self.x.values {
            *cell = if cell.is_nan() { f64::NAN } else { *cell + 0.0 };
        }
        let (mut places, mut firsts) = (HashMap::<&[u64], usize>::new(), Vec::new());
        let (mut counts, mut shown) = (vec![0.0; self.x.n], vec![0.0; self.x.n]);
        for row in 0..self.x.n {
            let place =
                *places.entry(bytemuck::cast_slice(self.x.row(row))).or_insert(firsts.len());
            firsts.extend((place == firsts.len()).then_some(row));
            counts[place] += self.counts[row];
            shown[place] += self.shown[row];
        }
        counts.truncate(firsts.len());
        shown.truncate(firsts.len());
        Ok(Self { x: self.x.rows().select(firsts.into_iter())?, counts, shown, ..self })
    }

    pub fn total(&self) -> f64 {
        self.counts.iter().sum()
    }

    /// How many rows one that it shows stands for.
    pub fn stand_for(&self) -> f64 {
        self.total() / self.shown.iter().sum::<f64>()
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = f64> {
        self.x.values.iter().skip(column).step_by(self.x.d).copied()
    }

    pub fn sample(&self) -> Sample<'_> {
        let plain = Sample::plain(self.x.n);
        match self.counts.iter().all(|&count| count == 1.0) {
            true => plain,
            false => Sample {
                weights: Some(&self.counts),
                total_weight: self.total(),
                heaviest: self.counts.iter().copied().fold(0.0, f64::max),
                ..plain
            },
        }
    }
}

/// Each column's width over the rows of positive weight on all ranks; 0 if it is constant.
/// Beside it, the least value.
fn ranges(x: Data, sample: &Sample, worker: Worker) -> Result<Vec<[f64; 2]>> {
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

/// For each row, 1 and its squared standardised distance from the mean over the mean of those, so
/// that a small and distant cluster is not missed: Bachem, Lucic and Krause (2018), "Scalable
/// k-means clustering via lightweight coresets".
fn importances(x: Data, declared: &Declared, sample: &Sample, worker: Worker) -> Result<Vec<f64>> {
    const BLOCK: usize = 1 << 13;
    let columns = moments::of_columns(x, sample, worker)?;
    let means = Vec::from_iter(columns.iter().map(|own| own.mean));
    let variances =
        (0..columns.len()).map(|j| if declared.has(j) { 0.0 } else { columns[j].variance() });
    let varying = variances.clone().filter(|variance| variance.is_normal()).count() as f64;
    let factor =
        |variance: f64| if variance.is_normal() { 1.0 / (variance * varying) } else { 0.0 };
    let factors = Vec::from_iter(variances.map(factor));
    let mut importances = memory::zeroed(sample.n)?;
    let work = 4.0 * sample.n as f64 * means.len() as f64;
    worker.for_each(work, importances.chunks_mut(BLOCK).enumerate(), |_, (block, out)| {
        for (row, out) in (block * BLOCK..).zip(out) {
            let square: f64 = with_rows!(x, x => {
                let cells = x.row(row).iter().zip(&means).zip(&factors);
                // A hole adds nothing, since `max` passes over NaN.
                cells.map(|((&cell, mean), factor)| ((Into::<f64>::into(cell) - mean).powi(2) * factor).max(0.0)).sum()
            });
            // A row of no weight may lie so far out that its square is infinite.
            *out = 1.0 + square.min(sample.total_rows as f64);
        }
        Ok(())
    })?;
    Ok(importances)
}

/// This rank's part of `count` draws by `mass`, one from each equal stretch of all ranks' rows:
/// each row that was drawn, and how often.
fn stratified(
    n: usize,
    mass: impl Fn(usize) -> f64,
    count: usize,
    random: &mut Random,
    worker: Worker,
) -> Result<Vec<(usize, f64)>> {
    let totals = worker.gather(&[(0..n).map(&mass).sum()])?;
    let stretch = totals.iter().sum::<f64>() / count as f64;
    let mut passed: f64 = totals[..worker.rank().0].iter().sum();
    let marks = Vec::from_iter((0..count).map(|at| (at as f64 + random.random::<f64>()) * stretch));
    let (mut next, mut drawn) = (marks.partition_point(|&mark| mark < passed), Vec::new());
    for row in 0..n {
        passed += mass(row);
        let hits = marks[next..].iter().take_while(|&&mark| mark < passed).count();
        if hits > 0 {
            drawn.push((row, hits as f64));
            next += hits;
        }
    }
    Ok(drawn)
}

/// Every rank's chosen rows and their counts, on every rank.
fn share(x: Data, own: &[(usize, f64)], worker: Worker) -> Result<(Matrix, Vec<f64>)> {
    let sizes = worker.gather(&[own.len() as f64])?;
    let first = sizes[..worker.rank().0].iter().sum::<f64>() as usize;
    let mut rows = Matrix::zeros(sizes.iter().sum::<f64>() as usize, x.shape().1)?;
    let mut counts = vec![0.0; rows.n];
    for (place, &(row, count)) in (first..).zip(own) {
        with_rows!(x, x => x.copy_row(row, rows.row_mut(place)));
        counts[place] = count;
    }
    worker.sum(&mut rows.values)?;
    worker.sum(&mut counts)?;
    Ok((rows, counts))
}
