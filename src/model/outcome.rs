//! What a fit reports about its rows and its run.

use crate::error::{Result, require};
use crate::matrix::add_scaled;
use crate::options::Method;
use crate::sample::Sample;
use crate::team::Worker;

#[derive(Default)]
pub struct Outcome {
    /// Of this rank's rows, as are the losses.
    pub labels: Vec<u32>,
    pub row_losses: Vec<f64>,
    /// For each cluster, over all ranks: its rows, their weight, and their weighted loss.
    pub totals: Vec<[f64; 3]>,
    pub objective: f64,
    pub radius: f64,
    pub n_iter: usize,
    pub converged: bool,
    /// For each radius tried: the radius, the objective and the rule's criterion.
    pub profile: Vec<[f64; 3]>,
}

impl Outcome {
    /// The parts that follow from each row's label and cost.
    pub fn from_rows(
        method: Method,
        k: usize,
        labels: Vec<u32>,
        mut costs: Vec<f64>,
        sample: &Sample,
        worker: Worker,
    ) -> Result<Self> {
        let (size, unit) = ((16 * k).max(1 << 14), method.loss_unit());
        let blocks = labels.chunks(size).zip(costs.chunks_mut(size)).enumerate();
        let partial =
            worker.map(16.0 * sample.n as f64, blocks, |_, (block, (labels, costs))| {
                let mut totals = vec![[0.0; 3]; k];
                for (i, (&label, cost)) in labels.iter().zip(costs).enumerate() {
                    let weight = sample.weight(block * size + i);
                    *cost *= unit;
                    add_scaled(&mut totals[label as usize], 1.0, &[1.0, weight, weight * *cost]);
                }
                Ok(totals)
            })?;
        let mut totals = vec![[0.0; 3]; k];
        partial
            .iter()
            .for_each(|block| add_scaled(totals.as_flattened_mut(), 1.0, block.as_flattened()));
        worker.sum(totals.as_flattened_mut())?;
        let loss: f64 = totals.iter().map(|total| total[2]).sum();
        let objective = if method.leans() { loss / sample.total_weight } else { loss };
        require!(
            objective.is_finite(),
            NUMERIC,
            "the objective overflows; rescale x or the weights"
        );
        Ok(Self { labels, row_losses: costs, totals, objective, ..Self::default() })
    }

    pub fn cluster_weights(&self) -> Vec<f64> {
        self.totals.iter().map(|total| total[1]).collect()
    }
}
