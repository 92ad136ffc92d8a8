//! The rows on which starts are tried: all of them, or a sample of many. Every rank holds the same.

use std::collections::HashSet;

use rand::RngExt;

use super::columns::{Column, Distribution, ranges};
use crate::data::random::{Purpose, Random, stream};
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::family::mixture::form::Scatter;
use crate::family::mixture::frame::Frame;
use crate::linalg::{Data, Matrix, with_rows};
use crate::params::Settings;
use crate::space::mixture::CountedRows;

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
    pub fn new(x: Data, sample: &Sample, settings: &Settings, worker: Worker) -> Result<Self> {
        let d = x.shape().1;
        let weighty = || (0..sample.n).filter(|&row| sample.weight(row) > 0.0);
        let sizes = worker.gather(&[weighty().count() as f64])?;
        let (total, most) = (sizes.iter().sum::<f64>() as usize, most_rows(settings.k, d));
        let own = if total <= most {
            let per_weight = CountedRows::count_per_weight(sample, worker)?;
            weighty().map(|row| (row, sample.weight(row) * per_weight)).collect()
        } else {
            let random = &mut stream(settings.seed, Purpose::Subsample, 0);
            stratified(sample, most / 2, random, worker)?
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
        let (frame, columns) = frame(columns, settings.mixture.form.scatter);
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

/// This rank's part of `count` draws by weight, one from each equal stretch of all ranks' rows:
/// each row that was drawn, and how often.
fn stratified(
    sample: &Sample,
    count: usize,
    random: &mut Random,
    worker: Worker,
) -> Result<Vec<(usize, f64)>> {
    let totals = worker.gather(&[(0..sample.n).map(|row| sample.weight(row)).sum()])?;
    let stretch = totals.iter().sum::<f64>() / count as f64;
    let mut passed: f64 = totals[..worker.rank().0].iter().sum();
    let marks = Vec::from_iter((0..count).map(|at| (at as f64 + random.random::<f64>()) * stretch));
    let (mut next, mut drawn) = (marks.partition_point(|&mark| mark < passed), Vec::new());
    for row in 0..sample.n {
        passed += sample.weight(row);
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
fn frame(mut columns: Vec<Column>, scatter: Scatter) -> (Frame, Vec<Column>) {
    /// A column that varies by less than this has no unit whose inverse is finite.
    const LEAST_UNIT: f64 = 1e-300;
    let varies = |column: &Column| column.deviation > LEAST_UNIT;
    if !columns.iter().any(varies) {
        // Rows that are all alike still get a density.
        columns[0].deviation = 1.0;
    }
    let widest = columns.iter().map(|column| column.deviation).fold(0.0, f64::max);
    let factors = columns.iter().map(|column| match scatter {
        _ if !varies(column) => 0.0,
        Scatter::Spherical => 1.0 / widest,
        _ => 1.0 / column.deviation,
    });
    let frame = Frame::new(columns.iter().map(|column| column.median).collect(), factors.collect());
    columns.retain(varies);
    (frame, columns)
}
