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
/// Costly curves are thinned, but only to this many while those take a few times [`MOST_WORK`].
const FEWEST_CURVES: usize = 200;
/// Very long or intricate curves need little from each other, and are thinned further.
const FEWEST_LONG_CURVES: usize = 20;
/// Bounds the memory and time of reading the sample.
const MOST_POINTS: usize = 1 << 21;
/// Multiply-adds in one pass over the cohorts, beyond which the sample is thinned.
const MOST_WORK: f64 = 1e8;

/// Curves that share their group and their times.
pub struct Alike {
    pub group: usize,
    pub times: Vec<f64>,
    /// A line for each time and a column for each curve.
    pub values: Matrix,
}

/// `count` of `items`, evenly spread, or all if there are no more.
pub fn spread<T>(items: Vec<T>, count: usize) -> Vec<T> {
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

/// The distinct sets of times.
pub fn patterns(sample: &[Points]) -> Vec<&[u64]> {
    let mut patterns = Vec::from_iter(sample.iter().map(|points| bits(&points.times)));
    patterns.sort_unstable();
    patterns.dedup();
    patterns
}

/// Keeps fewer curves if their many sets of times would be slow with `m` functions.
pub fn thin(sample: Vec<Points>, m: usize) -> Vec<Points> {
    let patterns = patterns(&sample);
    let work: f64 = patterns.iter().map(|times| work(times.len(), m)).sum();
    let affordable = MOST_WORK / work;
    let fewest = (4.0 * affordable * patterns.len() as f64) as usize;
    let fewest = fewest.clamp(FEWEST_LONG_CURVES, FEWEST_CURVES);
    if affordable >= 1.0 || patterns.len() <= fewest {
        return sample;
    }
    let count = (sample.len() as f64 * affordable) as usize;
    spread(sample, count.max(fewest))
}

/// Rising.
pub fn distinct_times(sample: &[Points]) -> Vec<f64> {
    let mut times: Vec<f64> = bytemuck::cast_vec(patterns(sample).concat());
    times.sort_unstable_by(f64::total_cmp);
    times.dedup();
    times
}

/// Puts together the curves that have the same times, and the same `label` for their numbers.
pub fn group(curves: &[Points], label: impl Fn(usize) -> usize) -> Result<Vec<Alike>> {
    let mut groups = BTreeMap::<_, Vec<&Points>>::new();
    for (number, curve) in curves.iter().enumerate() {
        groups.entry((label(number), bits(&curve.times))).or_default().push(curve);
    }
    let alike = |((group, _), members): ((usize, _), Vec<&Points>)| {
        let times = members[0].times.clone();
        let mut values = Matrix::zeros(times.len(), members.len())?;
        for (column, curve) in members.iter().enumerate() {
            let places = values.values[column..].iter_mut().step_by(members.len());
            places.zip(&curve.values).for_each(|(place, &value)| *place = value);
        }
        Ok(Alike { group, times, values })
    };
    groups.into_iter().map(alike).collect()
}

/// The curves in each group.
pub fn counts(cohorts: &[Cohort]) -> Vec<f64> {
    let mut counts = vec![0.0; cohorts.iter().map(|own| own.group + 1).max().unwrap_or(0)];
    cohorts.iter().for_each(|own| counts[own.group] += own.count);
    counts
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
    pub group: usize,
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
    /// Those of the `curves`, each of which is in the group that `label` gives for its number.
    pub fn all(
        basis: &Basis,
        curves: &[Points],
        label: impl Fn(usize) -> usize,
        worker: Worker,
    ) -> Result<Vec<Self>> {
        let work = curves.iter().map(|own| 100.0 * own.times.len() as f64).sum();
        let groups = group(curves, label)?.into_iter();
        worker.map(work, groups, |worker, alike| Self::new(basis, alike, worker))
    }

    fn new(basis: &Basis, alike: Alike, worker: Worker) -> Result<Self> {
        let Alike { group, times, mut values } = alike;
        let (triangle, kept) = Triangle::reduce(basis.size(), &basis.design(&times), &mut values)?;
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
        Ok(Self { group, count, points: times.len() as f64, rows, mean, scatter, leftover })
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
