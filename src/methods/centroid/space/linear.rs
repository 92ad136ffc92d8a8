//! The linear kernel's feature space, which is the rows' own. Working in coordinates keeps the
//! digits that a Gram matrix loses far from the origin.
//!
//! A kernel model reports each vector as weights on the rows. So a vector is those `n` weights,
//! which are only carried along, followed by its coordinates.

use super::trimmed::Trimmable;
use super::{Partition, Pass, Probe, Space, Ties};
use crate::data::sample::Sample;
use crate::data::trim::Trim;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::{Clusters, InnerProduct, Summary};
use crate::methods::centroid::expectile::step_center_less_rows;
use crate::methods::centroid::loss::pull;
use crate::numeric::linalg::{Data, Matrix, add_scaled};

pub struct Linear<'a, S>(pub &'a S);

impl<S: Space> Linear<'_, S> {
    fn n(&self) -> usize {
        self.0.sample().n
    }

    pub fn coordinates(&self, Clusters { centers, indices }: &Clusters) -> Result<Clusters> {
        Ok(Clusters { centers: self.strip(centers)?, indices: self.strip(indices)? })
    }

    fn strip(&self, vectors: &Matrix) -> Result<Matrix> {
        let mut out = Matrix::zeros(vectors.n, self.0.width())?;
        (0..out.n).for_each(|j| out.row_mut(j).copy_from_slice(&vectors.row(j)[self.n()..]));
        Ok(out)
    }

    /// With weights of 0.
    fn widen(&self, coordinates: &Matrix) -> Result<Matrix> {
        let mut out = Matrix::zeros(coordinates.n, self.width())?;
        (0..out.n).for_each(|j| out.row_mut(j)[self.n()..].copy_from_slice(coordinates.row(j)));
        Ok(out)
    }
}

impl<S: Space> InnerProduct for Linear<'_, S> {
    fn inner(&self, a: &[f64], b: &[f64]) -> f64 {
        self.0.inner(&a[self.n()..], &b[self.n()..])
    }

    fn rounding(&self, a: &[f64]) -> f64 {
        self.0.rounding(&a[self.n()..])
    }
}

impl<S: Space> Space for Linear<'_, S> {
    fn sample(&self) -> &Sample<'_> {
        self.0.sample()
    }

    fn width(&self) -> usize {
        self.n() + self.0.width()
    }

    fn work(&self, k: usize) -> f64 {
        self.0.work(k)
    }

    fn probe_work(&self) -> f64 {
        self.0.probe_work()
    }

    fn trailing_coordinates(&self) -> Option<Data<'_>> {
        self.0.coordinates()
    }

    fn points(&self, rows: &[usize], worker: Worker) -> Result<Matrix> {
        let mut points = self.widen(&self.0.points(rows, worker)?)?;
        rows.iter().enumerate().for_each(|(j, &row)| points.row_mut(j)[row] = 1.0);
        Ok(points)
    }

    fn probe<'a>(&'a self, points: &Matrix) -> Result<Probe<'a>> {
        self.0.probe(&self.strip(points)?)
    }

    fn per_row(
        &self,
        clusters: &Clusters,
        labels: &[u32],
        value: fn(f64, f64) -> f64,
        worker: Worker,
    ) -> Result<Vec<f64>> {
        self.0.per_row(&self.coordinates(clusters)?, labels, value, worker)
    }

    fn partition(&self, ties: Ties) -> Result<Box<dyn Partition + '_>> {
        Ok(Box::new(LinearPartition { space: self, inner: self.0.partition(ties)? }))
    }
}

impl<S: Trimmable> Trimmable for Linear<'_, S> {
    fn trimmed_partition(&self, ties: Ties, trim: Trim) -> Result<Box<dyn Partition + '_>> {
        Ok(Box::new(LinearPartition { space: self, inner: self.0.trimmed_partition(ties, trim)? }))
    }
}

struct LinearPartition<'a, S> {
    space: &'a Linear<'a, S>,
    inner: Box<dyn Partition + 'a>,
}

impl<S: Space> LinearPartition<'_, S> {
    /// 0 for an outlier.
    fn weight(&self, row: usize) -> f64 {
        if self.leaves_out(row) { 0.0 } else { self.space.sample().weight(row) }
    }

    fn weigh_means(&self, sums: &mut Summary) {
        for (i, &j) in self.labels().iter().enumerate().filter(|&(i, _)| self.weight(i) > 0.0) {
            sums.targets.row_mut(j as usize)[i] = self.weight(i) / sums.weights[j as usize];
        }
    }

    fn weigh_descent(
        &self,
        (clusters, plain): (&Clusters, &Clusters),
        sums: &mut Summary,
        worker: Worker,
    ) -> Result<()> {
        let (n, space, labels) = (self.space.n(), self.space.0, self.labels());
        let distances = space.per_row(plain, labels, |square, _| square.sqrt(), worker)?;
        let pulls = space.per_row(plain, labels, |square, p| pull(square.sqrt(), p), worker)?;
        let mut totals = vec![0.0; clusters.k()];
        for (i, &j) in labels.iter().enumerate() {
            let (j, weight) = (j as usize, self.weight(i));
            if weight * distances[i] > 0.0 {
                sums.targets.row_mut(j)[i] = weight * pulls[i] / sums.weights[j];
                sums.skews.row_mut(j)[i] = weight * distances[i];
                totals[j] += sums.targets.row(j)[i];
            }
        }
        for j in (0..clusters.k()).filter(|&j| sums.counts[j] > 0.0) {
            let (center, index) = (&clusters.centers.row(j)[..n], &clusters.indices.row(j)[..n]);
            let mut rest = center.to_vec();
            step_center_less_rows(&mut rest, totals[j], index, sums.distances[j], sums.weights[j]);
            add_scaled(sums.targets.row_mut(j), 1.0, &rest);
            add_scaled(sums.skews.row_mut(j), -sums.distances[j], center);
        }
        Ok(())
    }
}

impl<S: Space> Partition for LinearPartition<'_, S> {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Summary> {
        let (space, plain) = (self.space, self.space.coordinates(clusters)?);
        let mut sums = self.inner.pass(&plain, pass, worker)?;
        (sums.targets, sums.skews) = (space.widen(&sums.targets)?, space.widen(&sums.skews)?);
        for j in (0..clusters.k()).filter(|&j| sums.counts[j] == 0.0) {
            sums.targets.row_mut(j).copy_from_slice(clusters.centers.row(j));
        }
        match pass {
            Pass::Means => self.weigh_means(&mut sums),
            _ => self.weigh_descent((clusters, &plain), &mut sums, worker)?,
        }
        Ok(sums)
    }

    fn labels(&self) -> &[u32] {
        self.inner.labels()
    }

    fn leaves_out(&self, row: usize) -> bool {
        self.inner.leaves_out(row)
    }
}
