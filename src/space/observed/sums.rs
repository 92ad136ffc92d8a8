//! The sums of a pass over observed cells. Each column of a cluster has a weight of its own.

use super::BATCH;
use crate::error::Result;
use crate::exec::{Worker, additive, memory};
use crate::family::{Clusters, Summary};
use crate::linalg::{Data, add_scaled, with_rows};
use crate::simd::Isa;
use crate::simd::observed::{ColumnSums, accumulate, measure};
use crate::simd::residuals::Entry;

/// Running sums are counted afresh once what has passed through them is this many times what is
/// left, so they keep twelve digits.
const TURNOVER: f64 = 1e4;

additive! {
    struct Totals {
        count,
        weight,
        cost,
        /// With a lean, the sum of `w d`. Otherwise that of `|w| d^2`, which bounds the rounding.
        size,
    }
}

/// About some fixed clusters.
pub struct Sums {
    totals: Vec<Totals>,
    columns: Vec<ColumnSums>,
    quads: usize,
}

impl Sums {
    pub fn zeros(about: &Clusters) -> Result<Self> {
        let (k, quads) = (about.k(), about.centers.d.div_ceil(4));
        Ok(Self { totals: vec![Totals::default(); k], columns: memory::zeroed(k * quads)?, quads })
    }

    pub fn bytes(k: usize, d: usize) -> f64 {
        32.0 * k as f64 * (d + 4) as f64
    }

    /// An entry of negative weight takes its row out again.
    pub fn add_rows(&mut self, x: Data, (about, lean): (&Clusters, bool), entries: &[Entry]) {
        let (isa, mut residuals) = (Isa::current(), [[0.0; 2]; BATCH]);
        for entries in entries.chunks(BATCH) {
            with_rows!(x, x => measure(isa, x, about, entries, &mut residuals));
            for (&(_, j, weight), [square, p]) in entries.iter().zip(&mut residuals) {
                let (mut cost, mut size) = (*square, weight.abs() * *square);
                if lean {
                    *square = square.sqrt();
                    (cost, size) = (cost + *square * *p, weight * *square);
                }
                let count = 1.0_f64.copysign(weight);
                self.totals[j] += Totals { count, weight, cost: weight * cost, size };
            }
            let (about, rows) = ((about.centers.rows(), lean), (entries, &residuals[..]));
            with_rows!(x, x => accumulate(isa, x, about, rows, &mut self.columns));
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.totals.iter_mut().zip(&other.totals).for_each(|(own, &other)| *own += other);
        let columns = bytemuck::cast_slice_mut(&mut self.columns);
        add_scaled(columns, 1.0, bytemuck::cast_slice(&other.columns));
    }

    pub fn add_ranks(&mut self, worker: Worker) -> Result<()> {
        worker.sum_each(&mut self.totals)?;
        worker.sum(bytemuck::cast_slice_mut(&mut self.columns))
    }

    /// One column's part of [`ColumnSums`].
    fn column(&self, j: usize, column: usize) -> [f64; 4] {
        self.columns[j * self.quads + column / 4].map(|lanes| lanes[column % 4])
    }

    /// What leaning sums about `clusters` say of them. Each column steps by its own weight, which
    /// bounds the cost's curvature there as a cluster's weight does with whole rows.
    pub fn leaning_summary(&self, clusters: &Clusters) -> Result<Summary> {
        let mut summary = Summary::empty(clusters, true)?;
        for (j, totals) in self.totals.iter().enumerate() {
            (summary.counts[j], summary.weights[j]) = (totals.count, totals.weight);
            (summary.costs[j], summary.distances[j]) = (totals.cost.max(0.0), totals.size);
            for (column, index) in clusters.indices.row(j).iter().enumerate() {
                let [pulled, skew, weight, distances] = self.column(j, column);
                summary.skews.row_mut(j)[column] = skew;
                if weight > 0.0 {
                    summary.targets.row_mut(j)[column] +=
                        (pulled + distances / 2.0 * index) / weight;
                }
            }
        }
        Ok(summary)
    }
}

/// k-means sums over all ranks, kept up to date from the rows that come and go.
pub struct Running {
    /// The centres at the latest count, about which the sums are.
    pub anchors: Clusters,
    pub sums: Sums,
    /// The most that each column of each cluster has weighed.
    peaks: Vec<f64>,
}

impl Running {
    pub fn new(anchors: &Clusters, sums: Sums) -> Result<Self> {
        let peaks = memory::zeroed(anchors.centers.values.len())?;
        Ok(Self { anchors: anchors.clone(), sums, peaks })
    }

    /// What they say of `clusters`, and whether that can still be trusted. A centre stays where it
    /// is in a column that none of its rows has.
    pub fn summary(&mut self, clusters: &Clusters) -> Result<(Summary, bool)> {
        let (mut summary, mut trusted) = (Summary::empty(clusters, false)?, true);
        for (j, peaks) in self.peaks.chunks_mut(clusters.centers.d).enumerate() {
            let (totals, anchors) = (self.sums.totals[j], self.anchors.centers.row(j));
            let mut cost = totals.cost;
            for (column, (target, peak)) in
                summary.targets.row_mut(j).iter_mut().zip(peaks).enumerate()
            {
                let [sum, _, weight, _] = self.sums.column(j, column);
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
