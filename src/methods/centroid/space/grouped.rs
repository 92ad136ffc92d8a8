//! Rows that each stand for a group, known by its mean and its mean squared distance from that.
//!
//! The group is taken to lie at right angles to the way to any centre, as it would in many
//! dimensions. So its spread adds to the squared distance and leaves the projection alone.

use super::{Partition, Pass, Probe, Space, Ties};
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::{Clusters, InnerProduct, Summary};
use crate::methods::centroid::expectile;
use crate::methods::centroid::loss::{cost, pull};
use crate::methods::centroid::simd::residuals::{Packed, measure};
use crate::numeric::linalg::{Matrix, Rows, add_scaled, dot};
use crate::numeric::simd::Isa;

/// For one process, and few enough rows for one thread.
pub struct GroupedRows<'a> {
    /// The space of the means alone.
    points: &'a dyn Space,
    means: Rows<'a>,
    spreads: &'a [f64],
}

impl<'a> GroupedRows<'a> {
    pub fn new(points: &'a dyn Space, means: Rows<'a>, spreads: &'a [f64]) -> Self {
        Self { points, means, spreads }
    }

    /// `[d^2, p]` of group `i` in the clusters from `first` on.
    fn residuals(&self, i: usize, packed: &Packed, first: usize, out: &mut [[f64; 2]]) {
        measure(Isa::current(), self.means.into(), packed, |j| (i, first + j), out);
        out.iter_mut().for_each(|[square, _]| *square += self.spreads[i]);
    }
}

impl InnerProduct for GroupedRows<'_> {
    fn inner(&self, a: &[f64], b: &[f64]) -> f64 {
        dot(a, b)
    }

    fn rounding(&self, _: &[f64]) -> f64 {
        0.0
    }
}

impl Space for GroupedRows<'_> {
    fn sample(&self) -> &Sample<'_> {
        self.points.sample()
    }

    fn width(&self) -> usize {
        self.means.d
    }

    fn work(&self, k: usize) -> f64 {
        self.points.work(k)
    }

    fn probe_work(&self) -> f64 {
        self.points.probe_work()
    }

    fn points(&self, rows: &[usize], worker: Worker) -> Result<Matrix> {
        self.points.points(rows, worker)
    }

    fn probe<'a>(&'a self, points: &Matrix) -> Result<Probe<'a>> {
        self.points.probe(points)
    }

    fn per_row(
        &self,
        clusters: &Clusters,
        labels: &[u32],
        value: fn(f64, f64) -> f64,
        _: Worker,
    ) -> Result<Vec<f64>> {
        let packed = Packed::new(&clusters.centers, Some(&clusters.indices))?;
        let values = labels.iter().enumerate().map(|(i, &label)| {
            let mut own = [[0.0; 2]];
            self.residuals(i, &packed, label as usize, &mut own);
            value(own[0][0], own[0][1])
        });
        Ok(values.collect())
    }

    fn partition(&self, _: Ties) -> Result<Box<dyn Partition + '_>> {
        Ok(Box::new(GroupedPartition { space: self, labels: memory::zeroed(self.means.n)? }))
    }
}

struct GroupedPartition<'a> {
    space: &'a GroupedRows<'a>,
    labels: Vec<u32>,
}

impl Partition for GroupedPartition<'_> {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Summary> {
        let (space, k, d) = (self.space, clusters.k(), clusters.centers.d);
        let packed = Packed::new(&clusters.centers, Some(&clusters.indices))?;
        let (mut sums, mut pulled) = (Summary::empty(clusters, true)?, Matrix::zeros(k, d)?);
        let (mut residuals, mut t) = (vec![[0.0; 2]; k], vec![0.0; d]);
        for (i, label) in self.labels.iter_mut().enumerate() {
            worker.check()?;
            space.residuals(i, &packed, 0, &mut residuals);
            if pass != Pass::Held {
                let costs = residuals.iter().map(|&[square, p]| cost(square, p));
                let cheapest = Ties::Lowest.choose(i, costs).0;
                sums.moved += f64::from(std::mem::replace(label, cheapest) != cheapest);
            }
            let (j, weight) = (*label as usize, space.sample().weight(i));
            let [square, p] = residuals[j];
            // A group with a spread is more than one row, so no centre is seated on it.
            sums.counts[j] += if space.spreads[i] > 0.0 { 2.0 } else { 1.0 };
            sums.weights[j] += weight;
            if square > 0.0 {
                t.copy_from_slice(space.means.row(i));
                add_scaled(&mut t, -1.0, clusters.centers.row(j));
                sums.costs[j] += weight * cost(square, p);
                sums.distances[j] += weight * square.sqrt();
                add_scaled(pulled.row_mut(j), weight * pull(square.sqrt(), p), &t);
                add_scaled(sums.skews.row_mut(j), weight * square.sqrt(), &t);
            }
        }
        for j in (0..k).filter(|&j| sums.weights[j] > 0.0) {
            let (center, index) = (sums.targets.row_mut(j), clusters.indices.row(j));
            let (distances, weight) = (sums.distances[j], sums.weights[j]);
            expectile::step_center(center, pulled.row_mut(j), index, distances, weight);
        }
        Ok(sums)
    }

    fn labels(&self) -> &[u32] {
        &self.labels
    }
}
