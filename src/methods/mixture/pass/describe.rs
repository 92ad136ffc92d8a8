//! The last pass of a fit, which keeps a few numbers for each row.

use super::tile::{Evaluator, TILE, Tile};
use super::{BLOCK_ROWS, CountedRows, work};
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::numeric::linalg::spans;

/// Of this rank's rows.
pub struct Description {
    pub labels: Vec<u32>,
    /// In each row's own cluster.
    pub losses: Vec<f64>,
    pub log_densities: Vec<f64>,
    /// The probability of the other clusters.
    pub uncertainties: Vec<f64>,
    /// This and the rest are over all ranks.
    pub log_likelihood: f64,
    pub log_likelihood_of_points: f64,
    /// Of the rows' probabilities.
    pub entropy: f64,
}

impl CountedRows<'_> {
    pub fn describe(&self, evaluator: &Evaluator, worker: Worker) -> Result<Description> {
        let (n, mixture) = (self.sample.n, &evaluator.density.mixture);
        let (mut labels, mut losses) = (memory::zeroed(n)?, memory::zeroed(n)?);
        let (mut log_densities, mut uncertainties) = (memory::zeroed(n)?, memory::zeroed(n)?);
        let blocks = (labels.chunks_mut(BLOCK_ROWS).zip(losses.chunks_mut(BLOCK_ROWS)))
            .zip(log_densities.chunks_mut(BLOCK_ROWS).zip(uncertainties.chunks_mut(BLOCK_ROWS)));
        let work = work(n, mixture.width(), mixture.k());
        let parts = worker.map(work, blocks.enumerate(), |worker, (block, outputs)| {
            let ((labels, losses), (log_densities, uncertainties)) = outputs;
            let mut tile = Tile::new(evaluator, self.frame, self.blur, labels.len())?;
            let (first, mut sums) = (block * BLOCK_ROWS, [0.0; 3]);
            for rows in spans(0..labels.len(), TILE) {
                worker.check()?;
                tile.score(self.x.slice(first + rows.start..first + rows.end));
                for (row, at) in rows.enumerate() {
                    let (label, count) = (tile.label(row), self.count(first + at));
                    (labels[at], losses[at]) = (label as u32, tile.loss(row, label));
                    log_densities[at] = tile.log_density(row);
                    uncertainties[at] = 1.0 - tile.probability(row, label);
                    sums[0] += count * log_densities[at];
                    sums[1] += count * tile.entropy(row);
                    sums[2] += count * tile.log_densities.as_flattened()[row];
                }
            }
            Ok(sums)
        })?;
        let mut sums = [0, 1, 2].map(|at| parts.iter().map(|part| part[at]).sum::<f64>());
        worker.sum(&mut sums)?;
        let [log_likelihood, entropy, log_likelihood_of_points] = sums;
        Ok(Description {
            labels,
            losses,
            log_densities,
            uncertainties,
            log_likelihood,
            log_likelihood_of_points,
            entropy,
        })
    }
}
