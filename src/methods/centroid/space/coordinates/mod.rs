//! Rows as Euclidean coordinates, read in place.

mod assign;
mod block;
mod bounds;
mod partition;
mod sums;
#[cfg(test)]
mod tests;

use super::subset::Subset;
use super::{OnSpace, Partition, Probe, STRIP, Space, Ties};
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory;
use crate::methods::centroid::clusters::{Clusters, InnerProduct};
use crate::methods::centroid::simd::residuals::{Packed, measure};
use crate::numeric::linalg::{
    Data, Matrix, Rows, dot, spans, squared_distance, with_rows, with_wide,
};
use crate::numeric::simd::Isa;
use crate::numeric::simd::panel::{Measure, Panel};
pub use assign::Assigner;
pub use bounds::bounds_prove_little;
pub use partition::bytes_per_run;

pub struct Coordinates<'a> {
    x: Data<'a>,
    sample: Sample<'a>,
    isa: Isa,
}

impl<'a> Coordinates<'a> {
    pub fn new(x: impl Into<Data<'a>>, sample: Sample<'a>) -> Self {
        Self { x: x.into(), sample, isa: Isa::current() }
    }
}

/// Multiply-adds to assign `n` rows, counting the fixed cost of a row and of a cluster.
pub fn work(n: usize, d: usize, k: usize) -> f64 {
    n as f64 * (d + 4) as f64 * (k + 12) as f64
}

impl InnerProduct for Coordinates<'_> {
    fn inner(&self, a: &[f64], b: &[f64]) -> f64 {
        dot(a, b)
    }

    fn squared_distance(&self, a: &[f64], b: &[f64]) -> f64 {
        squared_distance(a, b)
    }

    fn rounding(&self, _: &[f64]) -> f64 {
        0.0
    }
}

impl Space for Coordinates<'_> {
    fn sample(&self) -> &Sample<'_> {
        &self.sample
    }

    fn width(&self) -> usize {
        self.x.shape().1
    }

    fn work(&self, k: usize) -> f64 {
        work(self.sample.n, self.width(), k)
    }

    fn probe_work(&self) -> f64 {
        self.work(STRIP)
    }

    fn points(&self, rows: &[usize], worker: Worker) -> Result<Matrix> {
        self.sample.fetch_rows(self.x, rows, worker)
    }

    fn probe<'a>(&'a self, points: &Matrix) -> Result<Probe<'a>> {
        let panel = Panel::new(points.rows())?;
        Ok(Box::new(move |rows, out| {
            let x = self.x.slice(rows);
            for part in x.parts(x.shape().0) {
                let out = out[part.clone()].as_flattened_mut();
                with_wide!(x.slice(part).widened(), x => panel.fill(Measure::SquaredDistance, x, 0..STRIP, out, STRIP));
            }
        }))
    }

    fn per_row(
        &self,
        clusters: &Clusters,
        labels: &[u32],
        value: fn(f64, f64) -> f64,
        worker: Worker,
    ) -> Result<Vec<f64>> {
        const BLOCK: usize = 2048;
        const TILE: usize = 128;
        let packed = Packed::new(&clusters.centers, Some(&clusters.indices))?;
        let mut values = memory::zeroed(self.sample.n)?;
        worker.for_each(
            self.work(1),
            values.chunks_mut(BLOCK).enumerate(),
            |_, (block, out)| {
                let mut residuals = [[0.0; 2]; TILE];
                for tile in spans(0..out.len(), TILE) {
                    let first = block * BLOCK + tile.start;
                    let pair = |i| (first + i, labels[first + i] as usize);
                    measure(self.isa, self.x, &packed, pair, &mut residuals[..tile.len()]);
                    out[tile]
                        .iter_mut()
                        .zip(&residuals)
                        .for_each(|(out, &[square, p])| *out = value(square, p));
                }
                Ok(())
            },
        )?;
        Ok(values)
    }

    fn partition(&self, ties: Ties) -> Result<Box<dyn Partition + '_>> {
        Ok(Box::new(partition::CoordinatePartition::new(self, ties)?))
    }

    fn coordinates(&self) -> Option<Data<'_>> {
        Some(self.x)
    }

    fn has_subsets(&self) -> bool {
        true
    }

    fn on_subset(&self, subset: &Subset, body: OnSpace) -> Result<()> {
        let sample = subset.sample()?;
        if subset.is_gathered() {
            return body(&Coordinates::new(subset.copy(self.x)?.rows(), sample));
        }
        with_rows!(self.x, x => body(&Coordinates::new(Rows::new(&x.gather(subset.rows)?, x.d), sample)))
    }
}
