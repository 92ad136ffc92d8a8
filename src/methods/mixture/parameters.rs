//! The expectile mixture: each cluster has a share, a centre `c`, a scatter `S = L L'` and an
//! index `u`. With `t = L^-1 (x - c)`, `d = |t|` and `p = <u, t>`, its density is a generator of
//! `d (d + p)`: Gauss's, or Student's as in Peel and McLachlan (2000), "Robust mixture modelling
//! using the t distribution".
//!
//! Everything here is in the coordinates of a [`frame::Frame`].

use nalgebra::{DMatrix, DVector};

/// The most dimensions. A step takes time as their cube, and cannot be cancelled within a cluster.
pub const MAX_WIDTH: usize = 1024;

/// The longest index. At 1 the density has no integral.
pub const MAX_RADIUS: f64 = 0.99;
/// The range of fitted degrees of freedom. Columns of ties pull them below it, where one cluster's
/// tails cover the others. Above it, no sample tells the tails from Gauss's.
pub const DEGREES: (f64, f64) = (3.0, 1e4);

#[derive(Clone)]
pub struct Cluster {
    pub share: f64,
    pub center: DVector<f64>,
    /// `L`, the lower Cholesky factor of the scatter.
    pub root: DMatrix<f64>,
    pub index: DVector<f64>,
    /// The probabilities of the levels of one category after another.
    pub chances: DVector<f64>,
}

#[derive(Clone)]
pub struct Mixture {
    pub clusters: Vec<Cluster>,
    /// Of Student's tails; infinite for Gauss's.
    pub degrees: f64,
}

impl Mixture {
    pub fn k(&self) -> usize {
        self.clusters.len()
    }

    /// `m`, the number of dimensions.
    pub fn width(&self) -> usize {
        self.clusters[0].center.len()
    }

    /// Multiply-adds to factorise every scatter, roughly.
    pub fn algebra(&self) -> f64 {
        self.k() as f64 * (self.width() as f64).powi(3)
    }

    /// The mixture `fraction` of the way to `other`, or beyond it. It keeps the form of their
    /// scatters, though past 1 these may cease to be positive definite.
    pub fn toward(&self, other: &Self, fraction: f64) -> Self {
        if fraction == 1.0 {
            return other.clone();
        }
        let geometric = |from: f64, to: f64| from * libm::pow(to / from, fraction);
        let between = |(from, to): (&Cluster, &Cluster)| Cluster {
            share: geometric(from.share, to.share),
            center: from.center.lerp(&to.center, fraction),
            root: from.root.zip_map(&to.root, |from, to| from + fraction * (to - from)),
            index: from.index.lerp(&to.index, fraction).cap_magnitude(MAX_RADIUS),
            chances: from.chances.lerp(&to.chances, fraction.min(1.0)),
        };
        let degrees = match self.degrees == other.degrees {
            true => self.degrees,
            false => geometric(self.degrees, other.degrees).clamp(DEGREES.0, DEGREES.1),
        };
        Self::normalised(self.clusters.iter().zip(&other.clusters).map(between).collect(), degrees)
    }

    /// With the shares scaled to add up to 1.
    pub fn normalised(mut clusters: Vec<Cluster>, degrees: f64) -> Self {
        let total: f64 = clusters.iter().map(|cluster| cluster.share).sum();
        clusters.iter_mut().for_each(|cluster| cluster.share /= total);
        Self { clusters, degrees }
    }
}
