//! The curves that a smoother learns from, summed up for each set of times.

use std::collections::BTreeMap;

use super::banded::{Row, Triangle};
use super::basis::Basis;
use super::measurements::{Measurements, Points, Span};
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::numeric::linalg::dense::product;
use crate::numeric::linalg::{Cholesky, Matrix, dot};

/// The covariance of this many curves is within a few per cent.
const MOST_CURVES: usize = 2000;
/// Costly curves are thinned, but not below this many.
const FEWEST_CURVES: usize = 200;
/// Very long curves need little from each other, and are thinned further.
const FEWEST_LONG_CURVES: usize = 20;
/// Bounds the memory and time of reading the sample.
const MOST_POINTS: usize = 1 << 21;
/// Multiply-adds in one pass over the cohorts, beyond which the sample is thinned.
const MOST_WORK: f64 = 1e8;

/// Curves that share their times.
pub struct Alike {
    pub times: Vec<f64>,
    pub curves: Vec<Vec<f64>>,
}

/// `count` of `items`, evenly spread.
fn spread<T>(items: Vec<T>, count: usize) -> Vec<T> {
    let (total, count) = (items.len() as u64, count as u64);
    let reached = |i: usize| (i as u64 * count + total / 2) / total;
    let chosen = items.into_iter().enumerate().filter(|&(i, _)| reached(i + 1) > reached(i));
    chosen.map(|(_, item)| item).collect()
}

/// Curves spread over the order of their first and last values, so that neither the order of the
/// curves nor their units decide which are taken.
pub fn sample(measured: &Measurements, span: Span, worker: Worker) -> Result<Vec<Points>> {
    let n = measured.n_curves();
    let mut keys = memory::zeroed::<(f64, f64, usize)>(n)?;
    for (curve, key) in keys.iter_mut().enumerate() {
        let value = |point: Option<(usize, f64, f64)>| point.map_or(0.0, |point| point.2);
        let points = || measured.points(curve);
        *key = (value(points().next()), value(points().next_back()), curve);
    }
    worker.check()?;
    keys.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
    let count = (MOST_POINTS / measured.width()).clamp(FEWEST_LONG_CURVES, MOST_CURVES).min(n);
    memory::probe(96.0 * (count * measured.width()) as f64)?;
    let read = |key: (f64, f64, usize)| worker.check().map(|()| measured.read(key.2, span));
    spread(keys, count).into_iter().map(read).collect()
}

/// Groups the curves by their times, keeping fewer if many groups would be slow with `m` functions.
pub fn group(mut sample: Vec<Points>, m: usize) -> Vec<Alike> {
    let mut patterns = Vec::from_iter(sample.iter().map(|points| bits(&points.times)));
    patterns.sort_unstable();
    patterns.dedup();
    let work: f64 = patterns.iter().map(|times| work(times.len(), m)).sum();
    if work > MOST_WORK {
        let count = (sample.len() as f64 * MOST_WORK / work) as usize;
        sample = spread(sample, count.max(FEWEST_CURVES));
    }
    let mut groups = BTreeMap::new();
    for Points { times, values } in sample {
        let group = groups.entry(bits(&times).to_vec());
        group.or_insert(Alike { times, curves: Vec::new() }).curves.push(values);
    }
    groups.into_values().collect()
}

fn bits(times: &[f64]) -> &[u64] {
    bytemuck::cast_slice(times)
}

/// Multiply-adds to condition `m` coefficients on so many points, roughly.
pub fn work(points: usize, m: usize) -> f64 {
    2.0 * (points.min(m) * m * m) as f64
}

/// Curves with the same times, as no more observations than the basis has functions. These have
/// the same likelihood as the points themselves.
pub struct Cohort {
    pub count: f64,
    /// Of each curve.
    pub points: f64,
    pub rows: Vec<Row>,
    /// The curves' mean observation in each row.
    pub mean: Vec<f64>,
    /// Vectors whose outer products sum to the scatter about that mean.
    pub scatter: Matrix,
    /// The sum of squares that no spline can fit.
    pub leftover: f64,
}

impl Cohort {
    /// `values` has a line for each time and a column for each curve.
    pub fn new(basis: &Basis, times: &[f64], mut values: Matrix, worker: Worker) -> Result<Self> {
        let (triangle, kept) = Triangle::reduce(basis.size(), &basis.design(times), &mut values)?;
        let (numbers, rows): (Vec<usize>, Vec<Row>) = triangle.rows().unzip();
        let (mut observed, count) = (kept.rows().select(numbers.into_iter())?, values.d as f64);
        let center = |line: &mut [f64]| {
            let mean = line.iter().sum::<f64>() / count;
            line.iter_mut().for_each(|value| *value -= mean);
            mean
        };
        let mean = observed.values.chunks_mut(values.d).map(center).collect();
        let mut scatter = Matrix::zeros(0, rows.len())?;
        if values.d > 1 {
            let view = observed.rows().view();
            scatter = root(&product(view, view.t())?, worker)?;
        }
        let leftover = dot(&values.values, &values.values);
        Ok(Self { count, points: times.len() as f64, rows, mean, scatter, leftover })
    }

    /// Vectors whose outer products sum to the scatter about `curve`. The first is the mean's.
    pub fn departures(&self, curve: &[f64]) -> Matrix {
        let gaps = self.rows.iter().zip(&self.mean).map(|(row, mean)| mean - row.dot(curve));
        let first = gaps.map(|gap| gap * self.count.sqrt());
        let values = first.chain(self.scatter.values.iter().copied()).collect();
        Matrix { values, n: 1 + self.scatter.n, d: self.rows.len() }
    }
}

/// Vectors whose outer products sum to a symmetric matrix, less what is only rounding in it.
pub fn root(square: &Matrix, worker: Worker) -> Result<Matrix> {
    let n = square.n;
    let floor = n as f64 * f64::EPSILON * (0..n).map(|i| square.row(i)[i]).fold(0.0, f64::max);
    Ok(Cholesky::new(n, |i, j| square.row(i)[j], n, floor, worker)?.factor)
}
