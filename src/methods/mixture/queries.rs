//! What only a mixture can answer: probabilities, densities and draws.

use super::likeliest::Likeliest;
use super::pass::tile::Tile;
use crate::data::bytes::all_finite;
use crate::data::checks::check_width;
use crate::error::{Result, fault, require};
use crate::exec::{Worker, memory};
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::numeric::linalg::{Data, Matrix, add_scaled, spans};
use crate::numeric::random::{Purpose, stream};
use crate::transform::Transforms;

/// Takes the log densities of transformed rows to those of the caller's, `x`.
pub fn add_log_jacobians(
    transforms: &Transforms,
    x: Data,
    logs: &mut [f64],
    worker: Worker,
) -> Result<()> {
    /// Rows to a task, which stay in cache while they are mapped.
    const TILE: usize = 256;
    if transforms.0.is_empty() {
        return Ok(());
    }
    let (work, tiles) = (transforms.work(logs.len()), spans(0..logs.len(), TILE));
    worker.for_each(work, tiles.zip(logs.chunks_mut(TILE)), |_, (rows, logs)| {
        add_scaled(logs, 1.0, &transforms.log_jacobians(x.slice(rows))?);
        Ok(())
    })
}

impl Fitted {
    /// `wanted` says what needs it.
    pub fn mixture(&self, wanted: &str) -> Result<&Likeliest> {
        self.predictor_as().ok_or_else(|| {
            fault!(
                Unsupported,
                "{wanted} need a mixture, and this model is of {}",
                self.method.name()
            )
        })
    }

    /// `n` x `k`
    pub fn probabilities(&self, x: Data, worker: Worker) -> Result<Vec<f64>> {
        let (mixture, new) = (self.mixture("probabilities")?, NewRows { x, diagonal: None });
        self.check_form(new, false)?;
        let mut probabilities = memory::zeroed(x.shape().0.saturating_mul(self.k()))?;
        self.for_tiles(new, &mut probabilities, self.k(), worker, |new, out| {
            mixture.for_pairs(new.x, Tile::evaluate, out, |tile, row, j| tile.probability(row, j))
        })?;
        Ok(probabilities)
    }

    /// In the caller's units.
    pub fn log_densities(&self, x: Data, worker: Worker) -> Result<Vec<f64>> {
        let (mixture, new) = (self.mixture("densities")?, NewRows { x, diagonal: None });
        self.check_form(new, false)?;
        let mut logs = memory::zeroed(x.shape().0)?;
        self.for_tiles(new, &mut logs, 1, worker, |new, out| {
            mixture.write_log_densities(new.x, out)
        })?;
        add_log_jacobians(&self.transforms, x, &mut logs, worker)?;
        Ok(logs)
    }

    /// `n` rows and the clusters that they came from. Fewer from the same seed are the first of these.
    pub fn draw(&self, n: usize, seed: u64, worker: Worker) -> Result<(Matrix, Vec<u32>)> {
        /// Rows to a random stream.
        const BLOCK: usize = 256;
        let own = self.mixture("draws")?;
        check_width("the draw", n, self.d)?;
        let (mut rows, mut labels) = (Matrix::zeros(n, self.d)?, memory::zeroed(n)?);
        let blocks = rows.values.chunks_mut(BLOCK * self.d).zip(labels.chunks_mut(BLOCK));
        let work = 500.0 * n as f64 * self.d as f64;
        worker.for_each(work, blocks.enumerate(), |_, (block, (rows, labels))| {
            let random = &mut stream(seed, Purpose::Draw, block as u64);
            let (mapped, sources) = own.draws(labels.len(), random)?;
            labels.copy_from_slice(&sources);
            rows.copy_from_slice(&self.transforms.unmap(&mapped)?.values);
            require!(
                all_finite(rows),
                Numeric,
                "a draw overflows; raise tail_degrees or rescale x"
            );
            let fields = self.schema.iter().flat_map(|schema| &schema.fields).cycle();
            rows.iter_mut().zip(fields).for_each(|(cell, field)| *cell = field.snap(*cell));
            Ok(())
        })?;
        Ok((rows, labels))
    }
}
