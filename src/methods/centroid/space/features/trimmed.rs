//! Passes in feature space that leave out the outliers, by giving them no weight.

use super::{FeaturePartition, Features};
use crate::data::sample::Sample;
use crate::data::trim::Trim;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::{Clusters, Summary};
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::space::trimmed::Trimmable;
use crate::methods::centroid::space::{Partition, Pass, Ties};

struct Kept<'a> {
    /// Assigns all rows. Its running sums are those of the kept ones.
    all: FeaturePartition<'a>,
    trim: Trim,
    threshold: f64,
    /// 0 for an outlier.
    weights: Vec<f64>,
}

impl Trimmable for Features<'_> {
    fn trimmed_partition(&self, ties: Ties, trim: Trim) -> Result<Box<dyn Partition + '_>> {
        let n = self.gram.n;
        let all = FeaturePartition { space: self, ties, labels: memory::zeroed(n)?, running: None };
        Ok(Box::new(Kept { all, trim, threshold: 0.0, weights: memory::zeroed(n)? }))
    }
}

impl Partition for Kept<'_> {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Summary> {
        let (residuals, mut moves) = self.all.assign(clusters, pass)?;
        let FeaturePartition { space, ties, .. } = self.all;
        let mut changed = 0.0;
        if pass != Pass::Held {
            let price = |&[square, p]: &[f64; 2]| {
                if pass == Pass::Means { square } else { cost(square, p) }
            };
            let costs = Vec::from_iter(residuals.iter().map(price));
            self.threshold = self.trim.threshold(&costs, &space.sample, None, worker)?;
            for (i, (weight, cost)) in self.weights.iter_mut().zip(costs).enumerate() {
                let now = if cost > self.threshold { 0.0 } else { space.sample.weight(i) };
                changed += f64::from(u8::from(std::mem::replace(weight, now) != now));
            }
            moves.retain(|&(row, _)| self.weights[row] > 0.0);
        }
        let sample = Sample { weights: Some(&self.weights), ..space.sample };
        let (diagonal, lengths) =
            (memory::copied(&space.diagonal)?, memory::copied(&space.lengths)?);
        let kept = Features { sample, diagonal, lengths, witness: space.witness.clone(), ..*space };
        let running = self.all.running.take().filter(|_| changed == 0.0);
        let labels = memory::copied(&self.all.labels)?;
        let mut labelled = FeaturePartition { space: &kept, ties, labels, running };
        let mut summary = labelled.sum_up(clusters, pass, &residuals, &moves, worker)?;
        self.all.running = labelled.running;
        summary.moved += changed;
        self.trim.even_out(&summary.weights, &mut summary.costs, self.threshold, &space.sample);
        Ok(summary)
    }

    fn labels(&self) -> &[u32] {
        &self.all.labels
    }

    fn leaves_out(&self, row: usize) -> bool {
        self.weights[row] == 0.0
    }
}
