//! The sums of a pass over coordinates, which add across blocks of rows and across ranks.

use std::ops::AddAssign;

use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::{Clusters, Summary};
use crate::methods::centroid::expectile;
use crate::methods::centroid::simd::residuals::Packed;
use crate::numeric::linalg::{Matrix, add_scaled, difference, dot};

/// Running sums are counted afresh once what has passed through them is this many times what is
/// left, so they keep twelve digits.
const TURNOVER: f64 = 1e4;

/// For each cluster, what `simd::residuals::accumulate` adds up about some fixed points.
pub struct Sums {
    pub clusters: Packed,
    /// How many rows of positive weight changed cluster.
    pub moved: f64,
}

impl AddAssign<&Self> for Sums {
    fn add_assign(&mut self, other: &Self) {
        add_scaled(self.clusters.values_mut(), 1.0, other.clusters.values());
        self.moved += other.moved;
    }
}

impl Sums {
    pub fn zeros(k: usize, d: usize) -> Result<Self> {
        Ok(Self { clusters: Packed::zeros(k, d)?, moved: 0.0 })
    }

    /// Adds those of the other ranks, in one reduction.
    pub fn across_ranks(mut self, worker: Worker) -> Result<Self> {
        *self.clusters.spare() = self.moved;
        worker.sum(self.clusters.values_mut())?;
        self.moved = std::mem::take(self.clusters.spare());
        Ok(self)
    }

    /// What leaning sums about `clusters` say of them.
    pub fn summary(&self, clusters: &Clusters) -> Result<Summary> {
        let mut summary = Summary { moved: self.moved, ..Summary::empty(clusters, true)? };
        let mut pulled = vec![0.0; clusters.centers.d];
        for j in 0..clusters.k() {
            let totals = self.clusters.totals(j);
            (summary.counts[j], summary.weights[j]) = (totals.count, totals.weight);
            (summary.costs[j], summary.distances[j]) = (totals.cost.max(0.0), totals.size);
            if totals.count > 0.0 {
                self.clusters.vector(j, 0, &mut pulled);
                let (center, index) = (summary.targets.row_mut(j), clusters.indices.row(j));
                expectile::step_center(center, &mut pulled, index, totals.size, totals.weight);
                self.clusters.vector(j, 1, summary.skews.row_mut(j));
            }
        }
        Ok(summary)
    }
}

/// k-means sums over all ranks, kept up to date from the rows that move. They are taken about
/// anchors that stay put: near their rows, so that no digits are lost, and at first rows
/// themselves, so that whole numbers add exactly.
pub struct RunningSums {
    anchors: Matrix,
    pub packed_anchors: Packed,
    pub sums: Sums,
    /// The most that each cluster has weighed.
    peaks: Vec<f64>,
}

impl RunningSums {
    pub fn new(anchors: Matrix, packed_anchors: Packed, sums: Sums) -> Self {
        Self { peaks: vec![0.0; anchors.n], anchors, packed_anchors, sums }
    }

    /// What they say of `clusters`, and whether that can still be trusted.
    pub fn summary(&mut self, clusters: &Clusters) -> Result<(Summary, bool)> {
        let (mut summary, mut trusted) = (Summary::empty(clusters, false)?, true);
        for j in 0..clusters.k() {
            let (totals, anchor) = (self.sums.clusters.totals(j), self.anchors.row(j));
            self.peaks[j] = self.peaks[j].max(totals.weight);
            if totals.count == 0.0 {
                continue;
            }
            let (shift, target) =
                (difference(clusters.centers.row(j), anchor), summary.targets.row_mut(j));
            self.sums.clusters.vector(j, 0, target);
            let cost =
                totals.cost - 2.0 * dot(&shift, target) + totals.weight * dot(&shift, &shift);
            target
                .iter_mut()
                .zip(anchor)
                .for_each(|(sum, anchor)| *sum = anchor + *sum / totals.weight);
            (summary.counts[j], summary.weights[j], summary.costs[j]) =
                (totals.count, totals.weight, cost);
            trusted &= totals.size <= TURNOVER * cost && self.peaks[j] <= TURNOVER * totals.weight;
        }
        Ok((summary, trusted))
    }
}
