//! The constants of the density, and a mixture made ready to evaluate.

use std::f64::consts::PI;

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::parameters::{Cluster, Mixture};
use crate::error::Result;
use crate::exec::Worker;

/// With a whitening beyond this, the cost of the farthest row would overflow.
const STEEPEST: f64 = 1e40;

/// `ln Z`: the volume that an index of this squared length adds in `m` dimensions.
pub fn log_volume(square: f64, m: f64) -> f64 {
    let q = (1.0 - square).sqrt();
    (1.0 - m / 2.0) * libm::log((1.0 + q) / 2.0) - libm::log(q)
}

/// The gradient of [`log_volume`] is this times the index.
pub fn volume_slope(square: f64, m: f64) -> f64 {
    let q = (1.0 - square).sqrt();
    (m / 2.0 - 1.0) / (q * (1.0 + q)) + 1.0 / (q * q)
}

/// The log of the generator at a cost of 0.
pub fn log_peak(degrees: f64, m: f64) -> f64 {
    if degrees.is_infinite() {
        return -m / 2.0 * libm::log(2.0 * PI);
    }
    libm::lgamma((degrees + m) / 2.0)
        - libm::lgamma(degrees / 2.0)
        - m / 2.0 * libm::log(degrees * PI)
}

/// The first two derivatives of [`log_peak`] in `ln nu`.
pub fn peak_derivatives(degrees: f64, m: f64) -> (f64, f64) {
    /// They are differences over this, which balances rounding and truncation.
    const SPAN: f64 = 1e-2;
    let [below, here, above] =
        [-SPAN, 0.0, SPAN].map(|shift| log_peak(degrees * libm::exp(shift), m));
    ((above - below) / (2.0 * SPAN), (above - 2.0 * here + below) / (SPAN * SPAN))
}

/// Cholesky's factors, with the diagonal raised by what rounding may have taken from it.
pub fn factorise(mut scatter: DMatrix<f64>) -> Option<Cholesky<f64, Dyn>> {
    let margin = 1.0 + 64.0 * scatter.nrows() as f64 * f64::EPSILON;
    scatter.set_diagonal(&(scatter.diagonal() * margin));
    Cholesky::new(scatter)
}

/// The inverse of a lower triangle, if its diagonal is positive.
pub fn invert_root(root: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let m = root.nrows();
    let mut inverse = DMatrix::identity(m, m);
    // Each block of columns is zero above its own first row, which saves two thirds of the work.
    const BLOCK: usize = 16;
    for first in (0..m).step_by(BLOCK) {
        let mut block = inverse.view_range_mut(first.., first..m.min(first + BLOCK));
        root.view_range(first.., first..).solve_lower_triangular_unchecked_mut(&mut block);
    }
    let sound =
        (0..m).all(|c| root[(c, c)] > 0.0) && inverse.iter().all(|entry| entry.abs() < STEEPEST);
    sound.then_some(inverse)
}

/// What follows from one cluster's parameters.
pub struct Derived {
    /// `W = L^-1`
    pub whitening: DMatrix<f64>,
    /// `S^-1`
    pub precision: DMatrix<f64>,
    /// `ln det L`
    pub log_size: f64,
    /// `L u`: the index as a direction among the rows.
    pub direction: DVector<f64>,
    /// `W' u`, whose product with `x - c` is `p`.
    pub gradient: DVector<f64>,
}

impl Derived {
    fn new(cluster: &Cluster) -> Option<Self> {
        let Cluster { center, root, index, share, chances } = cluster;
        let (m, whitening) = (center.len(), invert_root(root)?);
        let mut precision = DMatrix::zeros(m, m);
        for a in 0..m {
            for b in 0..=a {
                let entry = whitening.view_range(a.., a).dot(&whitening.view_range(a.., b));
                (precision[(a, b)], precision[(b, a)]) = (entry, entry);
            }
        }
        (*share > 0.0 && chances.iter().all(|&chance| chance > 0.0)).then(|| Self {
            log_size: (0..m).map(|c| libm::log(root[(c, c)])).sum(),
            direction: root * index,
            gradient: whitening.tr_mul(index),
            precision,
            whitening,
        })
    }
}

pub struct Density {
    pub mixture: Mixture,
    pub derived: Vec<Derived>,
}

impl Density {
    /// None if a probability is not positive, or a scatter not positive definite.
    pub fn new(mixture: Mixture, worker: Worker) -> Result<Option<Self>> {
        let derived = worker.map(mixture.algebra(), mixture.clusters.iter(), |_, cluster| {
            Ok(Derived::new(cluster))
        })?;
        Ok(derived.into_iter().collect::<Option<_>>().map(|derived| Self { mixture, derived }))
    }

    pub fn clusters(&self) -> impl Iterator<Item = (&Cluster, &Derived)> {
        self.mixture.clusters.iter().zip(&self.derived)
    }
}
