//! What a row costs and how a cluster moves, for each family of clusters.
//!
//! A family sees a space only through vectors that it can add and scale, their [`InnerProduct`],
//! and the [`Summary`] of a pass over the rows.

use crate::error::Result;
pub use crate::model::clusters::{Clusters, to_sphere};
use crate::numeric::linalg::{Matrix, difference};

pub trait InnerProduct {
    fn inner(&self, a: &[f64], b: &[f64]) -> f64;

    fn norm(&self, a: &[f64]) -> f64 {
        self.inner(a, a).max(0.0).sqrt()
    }

    fn squared_distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let gap = difference(a, b);
        self.inner(&gap, &gap)
    }

    /// How much of a vector's length may be nothing but rounding.
    fn rounding(&self, a: &[f64]) -> f64;

    /// Whether a vector that is held in two forms has lost their agreement.
    fn has_drifted(&self, _: &[f64]) -> bool {
        false
    }
}

/// What one pass learns about each cluster, over all ranks. `t` is a row less its centre.
#[derive(Clone)]
pub struct Summary {
    /// Rows of positive weight.
    pub counts: Vec<f64>,
    pub weights: Vec<f64>,
    /// Weighted sums of the cost.
    pub costs: Vec<f64>,
    /// Weighted sums of `d`.
    pub distances: Vec<f64>,
    /// Each centre after a descent step of size 1: at `u = 0`, the mean.
    pub targets: Matrix,
    /// Weighted sums of `d t`.
    pub skews: Matrix,
    /// How many rows of positive weight changed cluster.
    pub moved: f64,
}

impl Summary {
    /// Of no rows: every centre stays. Without a `lean` there are no skews.
    pub fn empty(clusters: &Clusters, lean: bool) -> Result<Self> {
        let (k, width) = (clusters.k(), clusters.centers.d);
        Ok(Self {
            counts: vec![0.0; k],
            weights: vec![0.0; k],
            costs: vec![0.0; k],
            distances: vec![0.0; k],
            targets: clusters.centers.clone(),
            skews: Matrix::zeros(if lean { k } else { 0 }, width)?,
            moved: 0.0,
        })
    }

    pub fn cost(&self) -> f64 {
        self.costs.iter().sum()
    }

    pub fn first_empty(&self) -> Option<usize> {
        self.counts.iter().position(|&count| count == 0.0)
    }
}
