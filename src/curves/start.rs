//! A first description of the curves: one spline for their mean, and about it a Matérn process
//! plus noise. With three parameters, it can be estimated from very few points.

use std::ops::RangeInclusive;

use super::banded::{Banded, weighted_sum};
use super::basis::Basis;
use super::cohorts::Cohort;
use super::minimise::minimise;
use super::penalty::pooled_spline;
use super::population::{LEAST_NOISE, Population};
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::Matrix;

/// Three parameters need no more cohorts than this.
const MOST_COHORTS: usize = 300;

/// Powers of ten of the noise's variance over the process's, from no noise to nothing else.
const NOISE_POWERS: RangeInclusive<f64> = -10.0..=4.0;

/// Powers of ten of the weight of roughness over that of size, from white noise to a flat line.
const STIFFNESS_POWERS: RangeInclusive<f64> = -2.0..=12.0;

/// Of the prior's coefficients, in units of the noise's.
struct Precision([Banded; 3]);

impl Precision {
    /// `(1 + l^2 w^2)^2` at the frequency `w`, for a correlation length `l`.
    fn at(&self, [stiffness, noise]: [f64; 2]) -> Banded {
        let [size, slope, roughness] = &self.0;
        let square = (stiffness * size.trace() / roughness.trace()).sqrt();
        // This holds the variance of the process nearly fixed as the length changes.
        let weight = noise / square.sqrt().min(1.0);
        Banded::zeros(size.size())
            .plus(weight, size)
            .plus(weight * 2.0 * square, slope)
            .plus(weight * square * square, roughness)
    }
}

/// Twice the negative log likelihood, less a constant, at the best variance of noise; and that.
fn deviance(precision: &Banded, cohorts: &[(&Cohort, Matrix)]) -> Result<(f64, f64)> {
    let prior_volume = precision.clone().factor()?.log_determinant();
    let (mut volume, mut squares, mut points) = (0.0, 0.0, 0.0);
    for (Cohort { rows, count, leftover, points: each, .. }, departures) in cohorts {
        let factor = precision.clone().plus_squares(1.0, rows).factor()?;
        volume += count * (factor.log_determinant() - prior_volume);
        points += count * each;
        squares += leftover;
        for departure in departures.values.chunks(departures.d) {
            let fit = factor.solve(weighted_sum(precision.size(), rows, departure));
            let gaps = rows.iter().zip(departure).map(|(row, value)| value - row.dot(&fit));
            squares += gaps.map(|gap| gap * gap).sum::<f64>() + precision.square(&fit);
        }
    }
    let noise = (squares / points).max(LEAST_NOISE);
    Ok((volume + points * libm::log(noise) + squares / noise, noise))
}

pub fn first_population(basis: &Basis, cohorts: &[Cohort], worker: Worker) -> Result<Population> {
    let means = Matrix { values: pooled_spline(basis, cohorts, worker)?, n: 1, d: basis.size() };
    matern_about(basis, vec![1.0], means, cohorts, worker)
}

/// The likeliest process and noise about the means of the cohorts' groups.
pub fn matern_about(
    basis: &Basis,
    shares: Vec<f64>,
    means: Matrix,
    cohorts: &[Cohort],
    worker: Worker,
) -> Result<Population> {
    let (m, stride) = (basis.size(), cohorts.len().div_ceil(MOST_COHORTS));
    let chosen =
        cohorts.iter().enumerate().filter(|(i, own)| i % stride == 0 || own.count >= stride as f64);
    let chosen = Vec::from_iter(
        chosen.map(|(_, cohort)| (cohort, cohort.departures(means.row(cohort.group)))),
    );
    let family = Precision([0, 1, 2].map(|derivative| basis.gram(derivative)));
    let best = minimise([4.0, -1.0], [STIFFNESS_POWERS, NOISE_POWERS], |parameters| {
        worker.check()?;
        Ok(deviance(&family.at(parameters), &chosen).map_or(f64::INFINITY, |found| found.0))
    })?;
    let (noise, factor) = (deviance(&family.at(best), &chosen)?.1, family.at(best).factor()?);
    let column =
        |j: usize| factor.solve((0..m).map(|i| if i == j { noise } else { 0.0 }).collect());
    let covariance = Matrix { values: (0..m).flat_map(column).collect(), n: m, d: m };
    Ok(Population { shares, means, covariance, noise })
}
