//! How many functions the default basis has: enough for whatever in the curves is not noise.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::banded::{ORDER, Triangle};
use super::basis::Basis;
use super::cohorts::{self, Alike};
use super::measurements::Points;
use super::modes::MAJOR_SHARE;
use super::population::LEAST_NOISE;
use super::spline::MAX_BASIS;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::numeric::linalg::dense::outer_products;
use crate::numeric::linalg::{Matrix, dot};

/// The first basis has this many functions for each square root of a curve's points: more than
/// few points could support, since curves share their shapes, and fewer than many points could.
const FUNCTIONS_PER_ROOT: f64 = 6.0;
/// A curve with gaps costs the cube of the basis's size, so more must be earned.
const LARGEST_FIRST: usize = 100;
/// Larger bases are tried up to this size, if only to tell the noise from what is lost.
const LARGEST_TRIED: usize = 16 * MAX_BASIS;
/// A basis that loses a major share of the signal grows until it loses this.
const LOST_SHARE: f64 = 0.01;
/// A loss counts beyond this many standard errors.
const STANDARD_ERRORS: f64 = 3.0;
/// Bases are tried on about this many points, of at least this many curves.
const MOST_POINTS: usize = 1 << 16;
const FEWEST_CURVES: usize = 8;

/// For curves of so many points each.
fn first(points: usize) -> usize {
    ((FUNCTIONS_PER_ROOT * (points as f64).sqrt()).round() as usize).min(LARGEST_FIRST)
}

/// The least size from [`first`] on that keeps both the curves and their differences.
pub fn needed(sample: &[Points], points: usize, worker: Worker) -> Result<usize> {
    let (first, count) = (first(points), (MOST_POINTS / points).max(FEWEST_CURVES));
    if first >= points {
        return Ok(first);
    }
    let mut some = cohorts::spread(sample.to_vec(), count);
    let times = cohorts::distinct_times(&some);
    let sizes = sizes(first, times.len().min(2 * points));
    if sizes.len() < 2 {
        return Ok(first);
    }
    let curves = Losses::of(&some, &times, &sizes, worker)?;
    subtract_mean_at_each_time(&mut some);
    let differences = Losses::of(&some, &times, &sizes, worker)?;
    require!(
        !differences.is_too_quick(),
        Argument,
        "the curves differ in swings too quick for the {MAX_BASIS} B-splines that a basis can have; cluster the values as a table or in shorter stretches, or set n_basis to smooth the swings away"
    );
    Ok(sizes[curves.enough().max(differences.enough())])
}

/// Rising by half at most, and ending short of the `times`, where nothing would be left over.
fn sizes(first: usize, times: usize) -> Vec<usize> {
    let next = |&size: &usize| {
        let next = (size + size / 2).min((size + times) / 2);
        let next = if size < MAX_BASIS { next.min(MAX_BASIS) } else { next };
        (size + ORDER.max(times / 8) < times && next <= LARGEST_TRIED).then_some(next)
    };
    std::iter::successors(Some(first), next).collect()
}

fn subtract_mean_at_each_time(curves: &mut [Points]) {
    let mut sums = BTreeMap::<u64, (f64, f64)>::new();
    for (time, value) in curves.iter().flat_map(|own| own.times.iter().zip(&own.values)) {
        let (sum, count) = sums.entry(time.to_bits()).or_default();
        (*sum, *count) = (*sum + value, *count + 1.0);
    }
    for (time, value) in curves.iter_mut().flat_map(|own| own.times.iter().zip(&mut own.values)) {
        let (sum, count) = sums[&time.to_bits()];
        *value -= sum / count;
    }
}

/// What least squares on a basis leaves of some curves.
struct Leftover {
    squares: f64,
    degrees_of_freedom: f64,
    /// For the largest basis, about how much of the squares lies in a shape that curves share.
    shared: f64,
}

impl Leftover {
    fn of(groups: &[Alike], basis: &Basis, worker: Worker) -> Result<Self> {
        let mut sum = Self { squares: 0.0, degrees_of_freedom: 0.0, shared: 0.0 };
        for Alike { times, values, .. } in groups {
            worker.check()?;
            let mut left = values.clone();
            let triangle = Triangle::reduce(basis.size(), &basis.design(times), &mut left)?.0;
            sum.squares += dot(&left.values, &left.values);
            sum.degrees_of_freedom += ((times.len() - triangle.rows().count()) * left.d) as f64;
            sum.shared += if basis.size() == MAX_BASIS { shared_squares(&left)? } else { 0.0 };
        }
        Ok(sum)
    }

    /// The least and the most that its variance can be.
    fn variance(&self) -> RangeInclusive<f64> {
        let margin = libm::exp(STANDARD_ERRORS * (2.0 / self.degrees_of_freedom).sqrt());
        let estimate = self.squares / self.degrees_of_freedom;
        estimate / margin..=estimate * margin
    }
}

/// The size of the products between different columns, apart from what centring puts in them all.
fn shared_squares(columns: &Matrix) -> Result<f64> {
    let products = outer_products(columns.rows())?;
    let others = products.values.iter().enumerate().filter(|(at, _)| at % (products.d + 1) != 0);
    let others = Vec::from_iter(others.map(|(_, &product)| product));
    let mean = others.iter().sum::<f64>() / others.len() as f64;
    Ok(others.iter().map(|product| (product - mean).powi(2)).sum::<f64>().sqrt())
}

/// Sums of squares. Noise leaves the same variance beside any basis, so more than that is signal.
struct Losses {
    total: f64,
    signal: f64,
    /// The signal that is surely lost, at each size that a basis may have.
    lost: Vec<f64>,
    /// The signal that the largest of those keeps.
    kept: f64,
    /// Of what it leaves.
    shared: f64,
}

impl Losses {
    fn of(curves: &[Points], times: &[f64], sizes: &[usize], worker: Worker) -> Result<Self> {
        let groups = cohorts::group(curves, |_| 0)?;
        let points = curves.iter().map(|own| own.times.len()).sum::<usize>() as f64;
        let total: f64 = curves.iter().map(|own| dot(&own.values, &own.values)).sum();
        let work = 100.0 * points * sizes.len() as f64;
        let leftovers = worker.map(work, sizes.iter(), |worker, &size| {
            Leftover::of(&groups, &Basis::following(times, size), worker)
        })?;
        // Without a degree of freedom a variance is NaN, which `min` and `max` pass over.
        let noise =
            leftovers.iter().map(|own| *own.variance().end()).fold(total / points, f64::min);
        let noise = noise.max(LEAST_NOISE);
        let allowed = &leftovers[..sizes.partition_point(|&size| size <= MAX_BASIS)];
        let lost =
            |own: &Leftover| ((own.variance().start() - noise) * own.degrees_of_freedom).max(0.0);
        let last = &allowed[allowed.len() - 1];
        Ok(Self {
            total,
            signal: (total - noise * points).max(0.0),
            lost: allowed.iter().map(lost).collect(),
            shared: last.shared,
            kept: total - last.squares - noise * (points - last.degrees_of_freedom),
        })
    }

    /// The number of the size to take.
    fn enough(&self) -> usize {
        let least = self.lost.iter().copied().fold(f64::INFINITY, f64::min);
        let within =
            |share: f64| self.lost.iter().position(|&own| own <= least + share * self.signal);
        within(MAJOR_SHARE).filter(|&first| first > 0).and(within(LOST_SHARE)).unwrap_or(0)
    }

    /// Whether every basis loses much of the values, and that is one shape or nearly all the signal.
    fn is_too_quick(&self) -> bool {
        let lost = self.lost[self.lost.len() - 1];
        lost > MAJOR_SHARE * self.total
            && (self.shared > lost / 2.0 || self.kept < LOST_SHARE * lost)
    }
}
