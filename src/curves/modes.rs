//! The shapes in which curves vary by clearly more than their noise.

use super::banded::Triangle;
use super::cohorts::{Cohort, root};
use super::population::{MOST_STEPS, Population};
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::dense::{outer_products, symmetric_eigen};
use crate::numeric::linalg::{Matrix, add_scaled, scale};

/// A mode is strong if its variance is this many times the noise's, and a major share of all modes'.
const STRONG: f64 = 4.0;
/// Real noise is correlated, and so passes for signal. Smoothing is there to take such detail away:
/// only this share of the signal or more must be kept.
pub const MAJOR_SHARE: f64 = 0.1;

/// `U`, such that noise on a full curve's points is white in `U coefficients`.
pub struct Whitening(pub Triangle);

impl Whitening {
    /// The principal axes of some vectors of coefficients, once they are whitened: each one's sum
    /// of squares and its coefficients, if that sum passes `least`.
    fn axes(&self, mut vectors: Matrix, least: f64) -> Result<Vec<(f64, Vec<f64>)>> {
        for vector in vectors.values.chunks_mut(vectors.d) {
            let coefficients = vector.to_vec();
            self.0.multiply(&coefficients, vector);
        }
        let (squares, axes) = symmetric_eigen(outer_products(vectors.rows())?.rows())?;
        let unwhitened = |(i, &square): (usize, &f64)| {
            let mut axis = axes.row(i).to_vec();
            self.0.substitute_back::<1>(axis.as_chunks_mut().0);
            (square, axis)
        };
        let leading = squares.iter().take_while(|&&square| square > least);
        Ok(leading.enumerate().map(unwhitened).collect())
    }

    fn modes(&self, curves: &Population, worker: Worker) -> Result<Vec<(f64, Vec<f64>)>> {
        self.axes(root(&curves.total_covariance(), worker)?, 0.0)
    }

    /// The modes that no smoothing may erase.
    pub fn strong_modes(&self, curves: &Population, worker: Worker) -> Result<Vec<Vec<f64>>> {
        let modes = self.modes(curves, worker)?;
        let total: f64 = modes.iter().map(|own| own.0).sum();
        let least = (STRONG * curves.noise).max(MAJOR_SHARE * total);
        Ok(modes.into_iter().filter(|own| own.0 >= least).map(|own| own.1).collect())
    }

    /// The population that EM reaches from `start`. A smooth start takes a quick cycle for noise,
    /// and EM never finds what its start rules out. So major modes of what is left over
    /// are added to the start, and kept if they pay for their coefficients.
    pub fn population(
        &self,
        mut start: Population,
        cohorts: &[Cohort],
        worker: Worker,
    ) -> Result<Population> {
        let smooth = start.refine(cohorts, MOST_STEPS, worker)?;
        let (m, n) = (start.means.d, cohorts.iter().map(|own| own.count).sum::<f64>());
        let mut left = Matrix::zeros(0, m)?;
        for cohort in cohorts {
            worker.check()?;
            left.values.extend(smooth.pulls(cohort)?.into_iter().flat_map(|own| self.0.solve(own)));
        }
        left.n = left.values.len() / m;
        scale(&mut left.values, (smooth.noise / n).sqrt());
        // The largest variance that white noise shows (Marchenko and Pastur).
        let edge = (1.0 + (m as f64 / n).sqrt()).powi(2);
        let known: f64 = self.modes(&smooth, worker)?.iter().map(|own| own.0).sum();
        let least = edge.max(1.0 + MAJOR_SHARE * known / smooth.noise);
        let missed = self.axes(left, least)?;
        if missed.is_empty() {
            return Ok(smooth);
        }
        for (variance, mode) in &missed {
            let excess = (variance - 1.0) * smooth.noise;
            (0..m).for_each(|i| add_scaled(start.covariance.row_mut(i), excess * mode[i], mode));
        }
        let wider = start.refine(cohorts, MOST_STEPS, worker.silent())?;
        let gain = smooth.deviance(cohorts, worker)? - wider.deviance(cohorts, worker)?;
        Ok(if gain > (2 * m * missed.len()) as f64 { wider } else { smooth })
    }
}
