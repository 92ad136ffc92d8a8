//! One pass of a mixture over the rows. It holds a tile of probabilities at a time, never all.

mod accumulate;
pub mod describe;
mod hidden;
pub mod tile;

use super::frame::{Blur, Frame};
use super::sums::Sums;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{Data, spans};
use accumulate::Accumulator;
use tile::{Evaluator, TILE, Tile};

/// The fewest rows whose sums are worth keeping apart.
const BLOCK_ROWS: usize = 4 * TILE;
/// A pass has at most this many blocks, and fewer if their sums would pass [`BLOCK_VALUES`].
const BLOCKS: usize = 128;
const BLOCK_VALUES: usize = 1 << 22;

/// What a fit keeps for each row: a label, three doubles, and the log of a Jacobian.
pub const BYTES_PER_ROW: f64 = 36.0;

/// Multiply-adds to evaluate `n` rows, counting a logarithm and an exponential for each cluster.
pub fn work(n: usize, m: usize, k: usize) -> f64 {
    n as f64 * k as f64 * (m * (m + 12) / 2 + 100) as f64
}

/// Working memory of a run: a tile for each thread, the blocks' sums, and the matrices of the
/// mixtures that it compares.
pub fn bytes_per_run(n: usize, m: usize, k: usize, threads: usize) -> f64 {
    const COPIES: f64 = 16.0;
    let sums = k as f64 * Sums::values_per_cluster(m) as f64;
    let tiles = threads as f64 * TILE as f64 * (6.0 * k as f64 + 3.0 * m as f64);
    8.0 * (tiles
        + (sums * n.div_ceil(BLOCK_ROWS).min(BLOCKS) as f64).min(BLOCK_VALUES as f64)
        + COPIES * sums)
}

/// Rows, and how many each one counts for.
#[derive(Clone, Copy)]
pub struct CountedRows<'a> {
    pub x: Data<'a>,
    /// Absent if the rows are points already.
    pub frame: Option<&'a Frame>,
    pub blur: &'a Blur,
    pub sample: Sample<'a>,
    pub count_per_weight: f64,
}

impl CountedRows<'_> {
    /// Weights count rows. But those that average less than 1 are shares, and huge totals are
    /// scaled down to where a double still counts in ones.
    pub fn count_per_weight(sample: &Sample, worker: Worker) -> Result<f64> {
        const MOST_ROWS: f64 = 1e15;
        let positive = |weights: &[f64]| weights.iter().filter(|&&weight| weight > 0.0).count();
        let mut rows = [sample.weights.map_or(sample.n, positive) as f64];
        worker.sum(&mut rows)?;
        Ok(sample.total_weight.max(rows[0]).min(MOST_ROWS) / sample.total_weight)
    }

    pub fn count(&self, row: usize) -> f64 {
        self.sample.weight(row) * self.count_per_weight
    }

    /// Over all ranks.
    pub fn total(&self) -> f64 {
        self.sample.total_weight * self.count_per_weight
    }

    /// Over all ranks. With `is_diagonal`, the second moments off the diagonal are not whole.
    pub fn pass(&self, evaluator: &Evaluator, is_diagonal: bool, worker: Worker) -> Result<Sums> {
        let mixture = &evaluator.density.mixture;
        let (n, m, k) = (self.sample.n, mixture.width(), mixture.k());
        let values = Sums::values_per_cluster(m) + mixture.clusters[0].chances.len();
        let blocks = (BLOCK_VALUES / (k * values)).clamp(2, BLOCKS);
        let size = n.div_ceil(blocks).max(BLOCK_ROWS).next_multiple_of(TILE);
        let parts = worker.map(work(n, m, k), spans(0..n, size), |worker, block| {
            let mut tile = Tile::new(evaluator, self.frame, self.blur, block.len())?;
            let mut accumulator = Accumulator::new(mixture, is_diagonal)?;
            for rows in spans(block, TILE) {
                worker.check()?;
                tile.evaluate(self.x.slice(rows.clone()));
                accumulator.add(&mut tile, rows.map(|row| self.count(row)))?;
            }
            Ok(accumulator.into_sums(evaluator))
        })?;
        let mut sums = Sums::zeros(mixture)?;
        parts.iter().for_each(|part| sums.add(part));
        sums.add_across_ranks(worker)?;
        Ok(sums)
    }
}
