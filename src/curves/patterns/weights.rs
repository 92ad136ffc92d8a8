//! How much each feature counts, and the axes that distances follow.

use rand::RngExt;

use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::numeric::linalg::dense::{outer_products, product, symmetric_eigen};
use crate::numeric::linalg::{Matrix, Rows, add_scaled, scale, spans, squared_distance};
use crate::numeric::random::{Purpose, stream};

/// Beyond these, the axes of real series held little but noise.
const MOST_AXES: usize = 16;
/// Axes are found by subspace iteration. Any that hold most of the variance will do, so a few spare
/// ones and two steps are enough.
const SPARE_AXES: usize = 8;
const STEPS: usize = 2;
/// An axis with less than this share of the first one's variance is rounding.
const LEAST_VARIANCE: f64 = 1e-6;
/// A feature's noise is how much it differs between a series and this many nearest to it.
const NEIGHBORS: usize = 5;
/// The least share of its variance that counts as noise, which bounds its weight.
const LEAST_NOISE: f64 = 0.02;

/// A feature is a share less its mean, times its factor.
pub struct Weights {
    pub means: Vec<f64>,
    pub factors: Vec<f64>,
    /// The features' leading principal axes: rows at right angles, which need not have length 1.
    pub axes: Matrix,
}

impl Weights {
    /// Standardised, a feature of noise would count as much as one that tells series apart. So each is
    /// then divided by the variance of its noise, as measurements are when they are pooled.
    pub fn learn(mut features: Matrix, seed: u64, worker: Worker) -> Result<Self> {
        let (n, d) = (features.n as f64, features.d);
        let (mut means, mut variances) = (memory::zeroed(d)?, memory::zeroed::<f64>(d)?);
        // The shares are whole numbers, so these sums are exact and a constant has no variance.
        features.values.chunks(d).for_each(|row| add_scaled(&mut means, 1.0, row));
        means.iter_mut().for_each(|sum| *sum /= n);
        for row in features.values.chunks_mut(d) {
            add_scaled(row, -1.0, &means);
            variances.iter_mut().zip(row).for_each(|(sum, value)| *sum += *value * *value);
        }
        let standard = |&sum: &f64| if sum > 0.0 { (n / sum).sqrt() } else { 0.0 };
        let mut factors = Vec::from_iter(variances.iter().map(standard));
        multiply_rows(&mut features.values, &factors);

        let (mut start, mut random) =
            (Matrix::zeros(MOST_AXES + SPARE_AXES, d)?, stream(seed, Purpose::Series, 1));
        start.values.fill_with(|| random.random_range(-1.0..1.0));
        let plain = Principal::of(features.rows(), start, worker)?;
        if plain.variances.is_empty() {
            let mut axes = Matrix::zeros(1, d)?;
            axes.values[0] = 1.0;
            return Ok(Self { means, factors, axes });
        }
        let noise = noise(features.rows(), plain.scores.rows(), worker)?;
        let weights = Vec::from_iter(noise.iter().map(|noise| (noise + LEAST_NOISE).recip()));
        multiply_rows(&mut features.values, &weights);
        multiply_rows(&mut factors, &weights);

        let Principal { mut axes, variances, .. } =
            Principal::of(features.rows(), plain.axes, worker)?;
        axes.truncate(MOST_AXES);
        // An axis has much variance if many filters say the same, which makes it no more telling. So
        // they are whitened half way.
        for (axis, variance) in axes.values.chunks_mut(d).zip(variances) {
            scale(axis, (variance / n).sqrt().sqrt().recip());
        }
        Ok(Self { means, factors, axes })
    }
}

fn multiply_rows(values: &mut [f64], factors: &[f64]) {
    for row in values.chunks_mut(factors.len()) {
        row.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
    }
}

struct Principal {
    /// Orthonormal rows, the spare ones last.
    axes: Matrix,
    /// Each one's sum of squares.
    variances: Vec<f64>,
    /// Of the rows, on all but the spare ones.
    scores: Matrix,
}

impl Principal {
    fn of(x: Rows, mut axes: Matrix, worker: Worker) -> Result<Self> {
        let scores_on = |axes: &Matrix| product(x.view(), axes.rows().view().t());
        for _ in 0..STEPS {
            worker.check()?;
            let spanning = product(scores_on(&axes)?.rows().view().t(), x.view())?;
            let (view, least) = (spanning.rows().view(), LEAST_VARIANCE * LEAST_VARIANCE);
            let (squares, turn) = above(&product(view, view.t())?, least)?;
            if squares.is_empty() {
                return Ok(Self { axes, variances: squares, scores: Matrix::default() });
            }
            axes = product(turn.rows().view(), view)?;
            let rows = axes.values.chunks_mut(x.d).zip(squares);
            rows.for_each(|(axis, square)| scale(axis, square.sqrt().recip()));
        }
        let scores = scores_on(&axes)?;
        let (variances, turn) = above(&outer_products(scores.rows())?, LEAST_VARIANCE)?;
        let mut scores = product(scores.rows().view(), turn.rows().view().t())?;
        scores.keep_columns(MOST_AXES);
        Ok(Self { axes: product(turn.rows().view(), axes.rows().view())?, variances, scores })
    }
}

/// The eigenvalues above a share of the largest, and their vectors.
fn above(square: &Matrix, share: f64) -> Result<(Vec<f64>, Matrix)> {
    let (mut values, mut vectors) = symmetric_eigen(square.rows())?;
    let least = (share * values[0]).max(0.0);
    values.retain(|&value| value > least);
    vectors.truncate(values.len());
    Ok((values, vectors))
}

/// Half of each feature's mean squared difference between rows whose `scores` are near.
fn noise(features: Rows, scores: Rows, worker: Worker) -> Result<Vec<f64>> {
    const TILE: usize = 64;
    let (n, count) = (features.n, NEIGHBORS.min(features.n - 1));
    let nearest = |i: usize| {
        let mut best = [(f64::INFINITY, i); NEIGHBORS];
        for other in (0..n).filter(|&other| other != i) {
            let distance = squared_distance(scores.row(i), scores.row(other));
            if distance < best[NEIGHBORS - 1].0 {
                best[NEIGHBORS - 1] = (distance, other);
                best.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        best.map(|(_, other)| (i, other))
    };
    let pairs = worker.map((n * scores.values.len()) as f64, spans(0..n, TILE), |_, rows| {
        Ok(Vec::from_iter(rows.flat_map(nearest)))
    })?;
    let (mut noise, share) = (memory::zeroed::<f64>(features.d)?, 0.5 / (n * count) as f64);
    for &(i, other) in pairs.iter().flatten() {
        for ((noise, a), b) in noise.iter_mut().zip(features.row(i)).zip(features.row(other)) {
            *noise += share * (a - b) * (a - b);
        }
    }
    Ok(noise)
}
