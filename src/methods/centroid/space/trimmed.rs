//! A space in which the costliest rows do not count.
//!
//! An outlier keeps the label of its cheapest cluster, but is in no sum, and has the value 0 in
//! [`Space::per_row`], so that no move of the search is drawn to it.

use super::subset::Subset;
use super::{OnSpace, Partition, Probe, Space, Ties};
use crate::data::sample::Sample;
use crate::data::trim::Trim;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::{Clusters, InnerProduct};
use crate::methods::centroid::loss::cost;
use crate::numeric::linalg::Matrix;

pub trait Trimmable: Space {
    /// [`Space::partition`], whose passes leave out the outliers.
    fn trimmed_partition(&self, ties: Ties, trim: Trim) -> Result<Box<dyn Partition + '_>>;

    /// [`Space::on_subset`] with the subset trimmed, if it has subsets.
    fn on_trimmed_subset(&self, subset: &Subset, _: Trim, body: OnSpace) -> Result<()> {
        self.on_subset(subset, body)
    }
}

pub struct Trimmed<'a, S> {
    pub whole: &'a S,
    pub trim: Trim,
}

/// Runs `body` on the space, trimmed if need be.
pub fn with_trim<S: Trimmable, T>(
    whole: &S,
    trim: Option<Trim>,
    body: impl FnOnce(&dyn Space) -> T,
) -> T {
    match trim {
        Some(trim) => body(&Trimmed { whole, trim }),
        None => body(whole),
    }
}

impl<S: Trimmable> InnerProduct for Trimmed<'_, S> {
    fn inner(&self, a: &[f64], b: &[f64]) -> f64 {
        self.whole.inner(a, b)
    }

    fn rounding(&self, a: &[f64]) -> f64 {
        self.whole.rounding(a)
    }

    fn has_drifted(&self, a: &[f64]) -> bool {
        self.whole.has_drifted(a)
    }
}

impl<S: Trimmable> Space for Trimmed<'_, S> {
    fn sample(&self) -> &Sample<'_> {
        self.whole.sample()
    }

    fn width(&self) -> usize {
        self.whole.width()
    }

    fn work(&self, k: usize) -> f64 {
        self.whole.work(k)
    }

    fn probe_work(&self) -> f64 {
        self.whole.probe_work()
    }

    fn points(&self, rows: &[usize], worker: Worker) -> Result<Matrix> {
        self.whole.points(rows, worker)
    }

    fn probe<'a>(&'a self, points: &Matrix) -> Result<Probe<'a>> {
        self.whole.probe(points)
    }

    fn per_row(
        &self,
        clusters: &Clusters,
        labels: &[u32],
        value: fn(f64, f64) -> f64,
        worker: Worker,
    ) -> Result<Vec<f64>> {
        let costs = self.whole.per_row(clusters, labels, cost, worker)?;
        let threshold = self.trim.threshold(&costs, self.sample(), None, worker)?;
        let mut values = self.whole.per_row(clusters, labels, value, worker)?;
        let outliers = values.iter_mut().zip(costs).filter(|&(_, cost)| cost > threshold);
        outliers.for_each(|(value, _)| *value = 0.0);
        Ok(values)
    }

    fn partition(&self, ties: Ties) -> Result<Box<dyn Partition + '_>> {
        self.whole.trimmed_partition(ties, self.trim)
    }

    fn trimming(&self) -> Option<(Trim, &dyn Space)> {
        Some((self.trim, self.whole))
    }

    fn has_subsets(&self) -> bool {
        self.whole.has_subsets()
    }

    fn on_subset(&self, subset: &Subset, body: OnSpace) -> Result<()> {
        self.whole.on_trimmed_subset(subset, self.trim.on_sample(&subset.sample()?), body)
    }
}
