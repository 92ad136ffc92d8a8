//! How much each feature counts, and the axes that distances follow. Both take for noise whatever
//! differs between series that are `alike`.

use rand::RngExt;

use super::alike::{self, Pair, share_of_pair};
use super::principal::Principal;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::numeric::linalg::dense::{Definite, outer_products, product, symmetric_eigen};
use crate::numeric::linalg::{Matrix, Rows, add_scaled, scale};
use crate::numeric::random::{Purpose, stream};

/// Beyond these, the axes of real series held little but noise.
const MOST_AXES: usize = 16;
/// They are sought among this many principal ones, or fewer where few series would make any look telling.
const SEARCHED_AXES: usize = 40;
const SERIES_PER_AXIS: usize = 4;
const FEWEST_SEARCHED_AXES: usize = 4;
/// The least share of a feature's variance that counts as noise, which bounds its weight.
const LEAST_NOISE: f64 = 0.02;
const LEAST_EVEN_NOISE: f64 = 1e-9;

/// A feature is a share less its mean, times its factor.
pub struct Weights {
    pub means: Vec<f64>,
    pub factors: Vec<f64>,
    /// Rows at right angles, which need not have length 1.
    pub axes: Matrix,
}

impl Weights {
    /// Standardised, a feature of noise would count as much as one that tells series apart. So each is
    /// then divided by the variance of its noise, as measurements are when they are pooled. `moved` has
    /// the features of the same series, moved in time, and `grains` the least step of each.
    pub fn learn(
        mut features: Matrix,
        mut moved: Matrix,
        grains: &[f64],
        seed: u64,
        worker: Worker,
    ) -> Result<Self> {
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
        moved.values.chunks_mut(d).for_each(|row| add_scaled(row, -1.0, &means));
        multiply_rows(&mut moved.values, &factors);

        let searched = (features.n / SERIES_PER_AXIS).clamp(FEWEST_SEARCHED_AXES, SEARCHED_AXES);
        let (mut start, mut random) =
            (Matrix::zeros(searched, d)?, stream(seed, Purpose::Series, 1));
        start.values.fill_with(|| random.random_range(-1.0..1.0));
        let plain = Principal::of(features.rows(), start, worker)?;
        if plain.variances.is_empty() {
            let mut axes = Matrix::zeros(1, d)?;
            axes.values[0] = 1.0;
            return Ok(Self { means, factors, axes });
        }
        let scores = plain.scores.rows();
        let neighbors = alike::neighbors(scores, MOST_AXES, worker)?;
        let leading = plain.axes.rows().slice(0..MOST_AXES.min(scores.d));
        let moved_scores = product(moved.rows().view(), leading.view().t())?;
        let mut matches =
            alike::nearest(moved_scores.rows(), scores, MOST_AXES, |_, _| true, worker)?;
        alike::keep_matches(&mut matches, moved.rows(), features.rows(), &neighbors);

        let mut noise = noise(features.rows(), neighbors.iter().chain(&matches))?;
        // Without other noise, the odd and the even places of a pattern would be two clusters.
        for ((noise, grain), factor) in noise.iter_mut().zip(grains).zip(&factors) {
            *noise += (grain * factor).powi(2);
        }
        let weights = Vec::from_iter(noise.iter().map(|noise| (noise + LEAST_NOISE).recip()));
        multiply_rows(&mut features.values, &weights);
        multiply_rows(&mut factors, &weights);

        let weighted = Principal::of(features.rows(), plain.axes, worker)?;
        Ok(Self { means, factors, axes: clearest_axes(weighted, &matches, worker)? })
    }
}

/// Those on which the series vary most in units of their noise, as in locality preserving
/// projections (He and Niyogi, 2003).
fn clearest_axes(principal: Principal, matches: &[Pair], worker: Worker) -> Result<Matrix> {
    let Principal { mut axes, variances, mut scores } = principal;
    let (n, d) = (scores.n, scores.d);
    // An axis has much variance if many filters say the same, which makes it no more telling. So they
    // are whitened half way.
    let units = Vec::from_iter(variances.iter().map(|own| (own / n as f64).sqrt().sqrt().recip()));
    multiply_rows(&mut scores.values, &units);
    axes.values.chunks_mut(axes.d).zip(units).for_each(|(axis, unit)| scale(axis, unit));

    let mut noise = scatter(scores.rows(), &alike::neighbors(scores.rows(), MOST_AXES, worker)?)?;
    // The same neighbours would confirm any chance direction, so as much noise again is spread evenly,
    // and more than the rounding of the rest.
    let trace = |own: &Matrix| (0..d).map(|j| own.row(j)[j]).sum::<f64>();
    let even = trace(&noise) / d as f64 + LEAST_EVEN_NOISE * trace(&outer_products(scores.rows())?);
    add_scaled(&mut noise.values, 1.0, &scatter(scores.rows(), matches)?.values);
    (0..d).for_each(|j| noise.row_mut(j)[j] += even);
    scale(&mut noise.values, even.recip());
    let whitener = Definite::new(noise).expect("the identity is a part of it").whitener()?;
    let whitened = product(scores.rows().view(), whitener.rows().view())?;
    let (_, mut turn) = symmetric_eigen(outer_products(whitened.rows())?.rows())?;
    turn.truncate(MOST_AXES);
    let mixing = product(turn.rows().view(), whitener.rows().view().t())?;
    at_right_angles(&product(mixing.rows().view(), axes.rows().view())?)
}

/// Axes that give the same distances.
fn at_right_angles(axes: &Matrix) -> Result<Matrix> {
    let view = axes.rows().view();
    let (_, turn) = symmetric_eigen(product(view, view.t())?.rows())?;
    product(turn.rows().view(), view)
}

fn multiply_rows(values: &mut [f64], factors: &[f64]) {
    for row in values.chunks_mut(factors.len()) {
        row.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
    }
}

/// Half of each feature's mean squared difference within `pairs` of rows.
fn noise<'p>(features: Rows, pairs: impl Iterator<Item = &'p Pair>) -> Result<Vec<f64>> {
    let (mut noise, share) = (memory::zeroed::<f64>(features.d)?, 0.5 * share_of_pair(features.n));
    for &(i, other) in pairs {
        for ((noise, a), b) in noise.iter_mut().zip(features.row(i)).zip(features.row(other)) {
            *noise += share * (a - b) * (a - b);
        }
    }
    Ok(noise)
}

/// Of the differences within `pairs` of rows.
fn scatter(scores: Rows, pairs: &[Pair]) -> Result<Matrix> {
    let mut steps = scores.select(pairs.iter().map(|pair| pair.0))?;
    for (step, pair) in steps.values.chunks_mut(scores.d).zip(pairs) {
        add_scaled(step, -1.0, scores.row(pair.1));
    }
    outer_products(steps.rows())
}
