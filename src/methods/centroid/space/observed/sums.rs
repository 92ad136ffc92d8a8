//! The sums of a pass over observed cells. Each column of a cluster has a weight of its own.

use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::{Clusters, Summary};
use crate::methods::centroid::simd::residuals::{Entry, Packed, accumulate, accumulate_observed};
use crate::numeric::linalg::{Data, Matrix, add_scaled};
use crate::numeric::simd::Isa;

/// Running sums are counted afresh once what has passed through them is this many times what is
/// left, so they keep twelve digits.
const TURNOVER: f64 = 1e4;

/// About some fixed clusters.
pub struct Sums {
    clusters: Packed,
    /// With holes, the weights and distances of the rows that have each column.
    observed: Option<Packed>,
}

impl Sums {
    pub fn zeros(k: usize, d: usize, holes: bool) -> Result<Self> {
        let observed = holes.then(|| Packed::zeros(k, d)).transpose()?;
        Ok(Self { clusters: Packed::zeros(k, d)?, observed })
    }

    pub fn bytes(k: usize, d: usize) -> f64 {
        16.0 * Packed::size(k, d) as f64
    }

    /// An entry of negative weight takes its row out again. The rows that lie `ahead` are fetched.
    pub fn add_rows(
        &mut self,
        x: Data,
        about: &Packed,
        lean: bool,
        entries: &[Entry],
        ahead: usize,
    ) {
        match lean {
            true => self.add_entries::<true>(x, about, entries, ahead),
            false => self.add_entries::<false>(x, about, entries, ahead),
        }
    }

    fn add_entries<const LEAN: bool>(
        &mut self,
        x: Data,
        about: &Packed,
        entries: &[Entry],
        ahead: usize,
    ) {
        let (isa, count, entry) = (Isa::current(), entries.len(), |at: usize| entries[at]);
        let sums = &mut self.clusters;
        match &mut self.observed {
            Some(observed) => {
                accumulate_observed::<LEAN>(isa, x, about, count, ahead, entry, [sums, observed])
            }
            None => accumulate::<LEAN>(isa, x, about, count, ahead, entry, sums),
        }
    }

    fn tables_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        std::iter::once(&mut self.clusters).chain(&mut self.observed).map(Packed::values_mut)
    }

    pub fn add(&mut self, other: &Self) {
        let others = std::iter::once(&other.clusters).chain(&other.observed);
        self.tables_mut().zip(others).for_each(|(own, other)| add_scaled(own, 1.0, other.values()));
    }

    pub fn add_ranks(&mut self, worker: Worker) -> Result<()> {
        self.tables_mut().try_for_each(|own| worker.sum(own))
    }

    /// Copies out cluster `j`'s sums of `w` (side 0) or of `w d` (1) over each column's values.
    fn observed(&self, j: usize, side: usize, out: &mut [f64]) {
        let totals = self.clusters.totals(j);
        match &self.observed {
            Some(observed) => observed.vector(j, side, out),
            None => out.fill([totals.weight, totals.size][side]),
        }
    }

    /// What leaning sums about `clusters` say of them. Each column steps by its own weight, which
    /// bounds the cost's curvature there as a cluster's weight does with whole rows.
    pub fn leaning_summary(&self, clusters: &Clusters) -> Result<Summary> {
        let mut summary = Summary::empty(clusters, true)?;
        let [mut pulled, mut weights, mut distances] =
            [(); 3].map(|()| vec![0.0; clusters.centers.d]);
        for j in 0..clusters.k() {
            let totals = self.clusters.totals(j);
            (summary.counts[j], summary.weights[j]) = (totals.count, totals.weight);
            (summary.costs[j], summary.distances[j]) = (totals.cost.max(0.0), totals.size);
            self.clusters.vector(j, 0, &mut pulled);
            self.clusters.vector(j, 1, summary.skews.row_mut(j));
            self.observed(j, 0, &mut weights);
            self.observed(j, 1, &mut distances);
            let cells = summary.targets.row_mut(j).iter_mut().zip(clusters.indices.row(j));
            for (at, (target, index)) in cells.enumerate().filter(|&(at, _)| weights[at] > 0.0) {
                *target += (pulled[at] + distances[at] / 2.0 * index) / weights[at];
            }
        }
        Ok(summary)
    }
}

/// k-means sums over all ranks, kept up to date from the rows that come and go.
pub struct Running {
    /// The centres at the latest count, about which the sums are.
    anchors: Matrix,
    pub packed_anchors: Packed,
    pub sums: Sums,
    /// The most that each column of each cluster has weighed.
    peaks: Vec<f64>,
}

impl Running {
    pub fn new(anchors: &Matrix, packed_anchors: Packed, sums: Sums) -> Result<Self> {
        let peaks = memory::zeroed(anchors.values.len())?;
        Ok(Self { anchors: anchors.clone(), packed_anchors, sums, peaks })
    }

    /// What they say of `clusters`, and whether that can still be trusted. A centre stays where it
    /// is in a column that none of its rows has.
    pub fn summary(&mut self, clusters: &Clusters) -> Result<(Summary, bool)> {
        let (mut summary, mut trusted) = (Summary::empty(clusters, false)?, true);
        let [mut sums, mut weights] = [(); 2].map(|()| vec![0.0; clusters.centers.d]);
        for (j, peaks) in self.peaks.chunks_mut(clusters.centers.d).enumerate() {
            let (totals, anchors) = (self.sums.clusters.totals(j), self.anchors.row(j));
            self.sums.clusters.vector(j, 0, &mut sums);
            self.sums.observed(j, 0, &mut weights);
            let mut cost = totals.cost;
            for (column, (target, peak)) in
                summary.targets.row_mut(j).iter_mut().zip(peaks).enumerate()
            {
                let (sum, weight) = (sums[column], weights[column]);
                *peak = peak.max(weight);
                trusted &= *peak <= TURNOVER * weight;
                if weight > 0.0 {
                    let shift = *target - anchors[column];
                    cost += shift * (weight * shift - 2.0 * sum);
                    *target = anchors[column] + sum / weight;
                }
            }
            trusted &= totals.size <= TURNOVER * cost;
            (summary.counts[j], summary.weights[j], summary.costs[j]) =
                (totals.count, totals.weight, cost);
        }
        Ok((summary, trusted))
    }
}
