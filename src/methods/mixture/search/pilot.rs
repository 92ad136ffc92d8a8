//! The rows on which starts are tried: all of them, or a sample of many. Every rank holds the same.

use std::collections::HashSet;

use rand::RngExt;

use super::columns::{Column, Distribution, ranges};
use crate::data::moments;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::mixture::form::Scatter;
use crate::methods::mixture::frame::Frame;
use crate::methods::mixture::pass::CountedRows;
use crate::methods::mixture::settings::Settings;
use crate::numeric::linalg::{Data, Matrix, with_rows};
use crate::numeric::random::{Purpose, Random, stream};

/// A sample has at least this many rows, and for each cluster several to a column.
const LEAST_ROWS: usize = 2048;
const ROWS_PER_COLUMN: usize = 8;

pub struct Pilot {
    /// As the search was given them.
    pub x: Matrix,
    /// How many rows each one counts for.
    pub counts: Vec<f64>,
    pub frame: Frame,
    /// Those that the frame keeps.
    pub columns: Vec<Column>,
}

/// The most rows that a pilot has. Fewer than twice a sample's are not worth sampling.
pub fn most_rows(k: usize, d: usize) -> usize {
    2 * LEAST_ROWS.max(ROWS_PER_COLUMN * k * (d + 8))
}

impl Pilot {
    /// `has_one_unit` says that a transform has made the columns comparable.
    pub fn new(
        x: Data,
        sample: &Sample,
        settings: &Settings,
        has_one_unit: bool,
        worker: Worker,
    ) -> Result<Self> {
        let d = x.shape().1;
        let weighty = || (0..sample.n).filter(|&row| sample.weight(row) > 0.0);
        let sizes = worker.gather(&[weighty().count() as f64])?;
        let (total, most) = (sizes.iter().sum::<f64>() as usize, most_rows(settings.k, d));
        let own = if total <= most {
            let per_weight = CountedRows::count_per_weight(sample, worker)?;
            weighty().map(|row| (row, sample.weight(row) * per_weight)).collect()
        } else {
            let random = &mut stream(settings.seed, Purpose::Subsample, 0);
            let importances = importances(x, sample, worker)?;
            let mass = |row: usize| sample.weight(row) * importances[row];
            let drawn = stratified(sample.n, mass, most / 2, random, worker)?;
            // The importances average 2, so the counts add up to about the number of draws.
            Vec::from_iter(
                drawn.into_iter().map(|(row, hits)| (row, 2.0 * hits / importances[row])),
            )
        };
        let (x_pilot, counts) = share(x, &own, worker)?;
        let ranges = ranges(x, sample, worker)?;
        let columns = worker.map(200.0 * x_pilot.values.len() as f64, 0..d, |_, column| {
            let found = Column::new(&Distribution::of_column(&x_pilot, column, &counts));
            let [width, least] = ranges[column];
            Ok(match found.deviation {
                _ if width == 0.0 => Column { median: least, deviation: 0.0, ..found },
                // The rows that differ are too few to be in the sample.
                0.0 => Column { deviation: width / (most as f64).sqrt(), ..found },
                _ => found,
            })
        })?;
        let (frame, columns) = frame(columns, settings.form.scatter, has_one_unit);
        Ok(Self { x: x_pilot, counts, frame, columns })
    }

    /// How many of its rows differ, up to `most`. A hole counts as its column's median.
    pub fn distinct_rows(&self, most: usize) -> usize {
        let (mut seen, mut point) = (HashSet::new(), vec![0.0; self.columns.len()]);
        for row in 0..self.x.n {
            self.frame.enter(self.x.row(row), &mut point);
            let bits = |&cell: &f64| if cell.is_nan() { 0 } else { (cell + 0.0).to_bits() };
            if seen.insert(Vec::from_iter(point.iter().map(bits))) && seen.len() == most {
                break;
            }
        }
        seen.len()
    }

    pub fn sample(&self) -> Sample<'_> {
        let plain = Sample::plain(self.x.n);
        match self.counts.iter().all(|&count| count == 1.0) {
            true => plain,
            false => Sample {
                weights: Some(&self.counts),
                total_weight: self.counts.iter().sum(),
                heaviest: self.counts.iter().copied().fold(0.0, f64::max),
                ..plain
            },
        }
    }

    pub fn rows(&self) -> CountedRows<'_> {
        let x = Data::Double(self.x.rows());
        CountedRows { x, frame: &self.frame, sample: self.sample(), count_per_weight: 1.0 }
    }
}

/// For each row, 1 and its squared standardised distance from the mean over the mean of those, so
/// that a small and distant cluster is not missed: Bachem, Lucic and Krause (2018), "Scalable
/// k-means clustering via lightweight coresets".
fn importances(x: Data, sample: &Sample, worker: Worker) -> Result<Vec<f64>> {
    const BLOCK: usize = 1 << 13;
    let columns = moments::of_columns(x, sample, worker)?;
    let means = Vec::from_iter(columns.iter().map(|own| own.mean));
    let variances = columns.iter().map(|own| own.variance());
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

/// Also returns the columns that it keeps.
fn frame(mut columns: Vec<Column>, scatter: Scatter, has_one_unit: bool) -> (Frame, Vec<Column>) {
    /// A column that varies by less than this has no unit whose inverse is finite.
    const LEAST_UNIT: f64 = 1e-300;
    /// A component that varies by less than this share of the widest is rounding.
    const LEAST_SHARE: f64 = 1e-7;
    let widest =
        |columns: &[Column]| columns.iter().map(|column| column.deviation).fold(0.0, f64::max);
    let least = LEAST_UNIT + if has_one_unit { LEAST_SHARE * widest(&columns) } else { 0.0 };
    let varies = |column: &Column| column.deviation > least;
    if !columns.iter().any(varies) {
        // Rows that are all alike still get a density.
        columns[0].deviation = 1.0;
    }
    let widest = widest(&columns);
    let factors = columns.iter().map(|column| match scatter {
        _ if !varies(column) => 0.0,
        Scatter::Spherical => 1.0 / widest,
        _ => 1.0 / column.deviation,
    });
    let frame = Frame::new(columns.iter().map(|column| column.median).collect(), factors.collect());
    columns.retain(varies);
    (frame, columns)
}
