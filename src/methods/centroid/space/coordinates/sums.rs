//! The sums of a pass over coordinates, which add across blocks of rows and across ranks.

use std::ops::AddAssign;

use super::Coordinates;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::{Clusters, Summary};
use crate::methods::centroid::expectile;
use crate::methods::centroid::simd::residuals::{Entry, Packed, accumulate, accumulate_observed};
use crate::methods::centroid::space::Space;
use crate::numeric::linalg::{Matrix, add_scaled, difference, dot};

/// Running sums are counted afresh once what has passed through them is this many times what is
/// left, so they keep twelve digits.
const TURNOVER: f64 = 1e4;

/// For each cluster, what `simd::residuals::accumulate` adds up about some fixed points.
pub struct Sums {
    clusters: Packed,
    /// With holes, the weights and distances of the rows that have each column.
    observed: Option<Packed>,
    /// How many rows of positive weight changed cluster.
    pub moved: f64,
}

impl From<Packed> for Sums {
    fn from(clusters: Packed) -> Self {
        Self { clusters, observed: None, moved: 0.0 }
    }
}

impl AddAssign<&Self> for Sums {
    fn add_assign(&mut self, other: &Self) {
        add_scaled(self.clusters.values_mut(), 1.0, other.clusters.values());
        if let (Some(own), Some(other)) = (&mut self.observed, &other.observed) {
            add_scaled(own.values_mut(), 1.0, other.values());
        }
        self.moved += other.moved;
    }
}

impl Sums {
    pub fn zeros(space: &Coordinates, k: usize) -> Result<Self> {
        let zeros = || Packed::zeros(k, space.width());
        Ok(Self { observed: space.has_holes().then(zeros).transpose()?, ..zeros()?.into() })
    }

    /// Adds `count` entries of dense rows, and fetches the rows that lie `ahead` of them.
    #[inline(always)]
    pub fn add<const LEAN: bool>(
        &mut self,
        &Coordinates { x, isa, .. }: &Coordinates,
        about: &Packed,
        [count, ahead]: [usize; 2],
        entry: impl Fn(usize) -> Entry,
    ) {
        let sums = &mut self.clusters;
        match &mut self.observed {
            Some(observed) => {
                accumulate_observed::<LEAN>(isa, x, about, count, ahead, entry, [sums, observed])
            }
            None => accumulate::<LEAN>(isa, x, about, count, ahead, entry, sums),
        }
    }

    pub fn add_moves(&mut self, space: &Coordinates, about: &Packed, moves: &[Entry]) {
        self.add::<false>(space, about, [moves.len(), 0], |i| moves[i])
    }

    /// Adds those of the other ranks; without holes, in one reduction.
    pub fn across_ranks(mut self, worker: Worker) -> Result<Self> {
        *self.clusters.spare() = self.moved;
        for table in std::iter::once(&mut self.clusters).chain(&mut self.observed) {
            worker.sum(table.values_mut())?;
        }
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
            if totals.count == 0.0 {
                continue;
            }
            self.clusters.vector(j, 0, &mut pulled);
            self.clusters.vector(j, 1, summary.skews.row_mut(j));
            let (center, index) = (summary.targets.row_mut(j), clusters.indices.row(j));
            let Some(observed) = &self.observed else {
                expectile::step_center(center, &mut pulled, index, totals.size, totals.weight);
                continue;
            };
            // Each column steps by its own weight, which bounds the cost's curvature there.
            let [weights, distances] = [0, 1].map(|side| vector(observed, j, side, index.len()));
            for at in (0..index.len()).filter(|&at| weights[at] > 0.0) {
                center[at] += (pulled[at] + distances[at] / 2.0 * index[at]) / weights[at];
            }
        }
        Ok(summary)
    }
}

fn vector(table: &Packed, j: usize, side: usize, d: usize) -> Vec<f64> {
    let mut vector = vec![0.0; d];
    table.vector(j, side, &mut vector);
    vector
}

/// k-means sums over all ranks, kept up to date from the rows that move. They are taken about
/// anchors that stay put: near their rows, so that no digits are lost, and at first rows
/// themselves, so that whole numbers add exactly.
pub struct RunningSums {
    anchors: Matrix,
    pub packed_anchors: Packed,
    pub sums: Sums,
    /// The most that each cluster has weighed; with holes, each of its columns.
    peaks: Vec<f64>,
}

impl RunningSums {
    pub fn new(anchors: Matrix, packed_anchors: Packed, sums: Sums) -> Result<Self> {
        let peaks =
            memory::zeroed(if sums.observed.is_some() { anchors.values.len() } else { anchors.n })?;
        Ok(Self { peaks, anchors, packed_anchors, sums })
    }

    /// What they say of `clusters`, and whether that can still be trusted. A centre stays where it
    /// is in a column that none of its rows has.
    pub fn summary(&mut self, clusters: &Clusters) -> Result<(Summary, bool)> {
        let (mut summary, mut trusted) = (Summary::empty(clusters, false)?, true);
        let each = self.peaks.len() / clusters.k();
        for (j, peaks) in self.peaks.chunks_mut(each).enumerate() {
            let (totals, anchor) = (self.sums.clusters.totals(j), self.anchors.row(j));
            if totals.count == 0.0 {
                continue;
            }
            let mut weigh = |at: usize, weight: f64| {
                peaks[at] = peaks[at].max(weight);
                trusted &= peaks[at] <= TURNOVER * weight;
            };
            let (shift, target) =
                (difference(clusters.centers.row(j), anchor), summary.targets.row_mut(j));
            let mut cost = totals.cost;
            if let Some(observed) = &self.sums.observed {
                let [sums, weights] =
                    [&self.sums.clusters, observed].map(|own| vector(own, j, 0, each));
                for (at, (sum, weight)) in sums.into_iter().zip(weights).enumerate() {
                    weigh(at, weight);
                    if weight > 0.0 {
                        cost += shift[at] * (weight * shift[at] - 2.0 * sum);
                        target[at] = anchor[at] + sum / weight;
                    }
                }
            } else {
                weigh(0, totals.weight);
                self.sums.clusters.vector(j, 0, target);
                cost = cost - 2.0 * dot(&shift, target) + totals.weight * dot(&shift, &shift);
                target
                    .iter_mut()
                    .zip(anchor)
                    .for_each(|(sum, anchor)| *sum = anchor + *sum / totals.weight);
            }
            (summary.counts[j], summary.weights[j], summary.costs[j]) =
                (totals.count, totals.weight, cost);
            trusted &= totals.size <= TURNOVER * cost;
        }
        Ok((summary, trusted))
    }
}
