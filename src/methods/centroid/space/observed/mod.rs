//! Coordinates of which not all count: holes never do, and outliers do not if it is trimmed.
//!
//! A row's residual is 0 in its holes, so its cost is over the cells that it has. Without a lean
//! that is the objective of k-POD (Chi, Chi and Baraniuk 2016).

mod assign;
mod clock;
mod partition;
mod sums;

use super::coordinates;
use super::subset::Subset;
use super::trimmed::{Trimmable, Trimmed};
use super::{OnSpace, Partition, Probe, STRIP, Space, Ties};
use crate::data::sample::Sample;
use crate::data::trim::Trim;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::{Clusters, InnerProduct};
use crate::methods::centroid::simd::observed::{LANES, Tile, measure};
use crate::methods::centroid::simd::residuals::Entry;
use crate::numeric::linalg::{Data, Matrix, dot, spans, with_rows};
use crate::numeric::simd::Isa;
pub use assign::{Assigner, residuals};
pub use partition::bytes_per_run;

/// Rows that go through a vector loop together.
const BATCH: usize = 128;

#[derive(Clone, Copy)]
pub struct Observed<'a> {
    x: Data<'a>,
    sample: Sample<'a>,
    /// What stands in a row's holes when it becomes a centre; none if there are no holes.
    fillers: Option<&'a [f64]>,
    isa: Isa,
}

impl<'a> Observed<'a> {
    pub fn new(x: Data<'a>, sample: Sample<'a>, fillers: Option<&'a [f64]>) -> Self {
        Self { x, sample, fillers, isa: Isa::current() }
    }

    fn has_holes(&self) -> bool {
        self.fillers.is_some()
    }

    fn on_rows(&self, subset: &Subset, body: impl FnOnce(&Observed) -> Result<()>) -> Result<()> {
        let selected = subset.copy(self.x)?;
        body(&Observed::new(Data::Double(selected.rows()), subset.sample()?, self.fillers))
    }
}

impl InnerProduct for Observed<'_> {
    fn inner(&self, a: &[f64], b: &[f64]) -> f64 {
        dot(a, b)
    }

    fn rounding(&self, _: &[f64]) -> f64 {
        0.0
    }
}

impl Space for Observed<'_> {
    fn sample(&self) -> &Sample<'_> {
        &self.sample
    }

    fn width(&self) -> usize {
        self.x.shape().1
    }

    fn work(&self, k: usize) -> f64 {
        coordinates::work(self.sample.n, self.width(), k)
    }

    fn probe_work(&self) -> f64 {
        self.work(STRIP)
    }

    fn points(&self, rows: &[usize], worker: Worker) -> Result<Matrix> {
        let copy = |i: usize, out: &mut [f64]| {
            self.x.copy_row(i, out);
            let cells = out.iter_mut().zip(self.fillers.unwrap_or_default());
            cells.filter(|(value, _)| value.is_nan()).for_each(|(hole, filler)| *hole = *filler);
        };
        self.sample.fetch(rows, self.width(), copy, worker)
    }

    fn probe<'a>(&'a self, points: &Matrix) -> Result<Probe<'a>> {
        let points = points.rows().slice(0..points.n.min(STRIP)).to_matrix()?;
        Ok(Box::new(move |rows, out| {
            let mut tile = Tile::new(points.d, self.has_holes());
            for (rows, out) in spans(rows, LANES).zip(out.chunks_mut(LANES)) {
                let numbers: [usize; LANES] = std::array::from_fn(|lane| rows.start + lane);
                with_rows!(self.x, x => tile.load(self.isa, x, &numbers[..rows.len()], &[]));
                for point in 0..points.n {
                    let squares = tile.squares(self.isa, points.row(point));
                    out.iter_mut().zip(squares).for_each(|(out, square)| out[point] = square);
                }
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
        const BLOCK: usize = 16 * BATCH;
        let mut values = memory::zeroed(self.sample.n)?;
        let blocks = spans(0..self.sample.n, BLOCK).zip(values.chunks_mut(BLOCK));
        worker.for_each(self.work(1), blocks, |_, (block, out)| {
            let (mut entries, mut found) = (Vec::<Entry>::new(), [[0.0; 2]; BATCH]);
            for (rows, out) in spans(block, BATCH).zip(out.chunks_mut(BATCH)) {
                entries.clear();
                entries.extend(rows.map(|i| (i, labels[i] as usize, 0.0)));
                with_rows!(self.x, x => measure(self.isa, x, clusters, &entries, &mut found));
                out.iter_mut().zip(&found).for_each(|(out, &[square, p])| *out = value(square, p));
            }
            Ok(())
        })?;
        Ok(values)
    }

    fn partition(&self, ties: Ties) -> Result<Box<dyn Partition + '_>> {
        Ok(Box::new(partition::ObservedPartition::new(self, ties, None)?))
    }

    fn has_subsets(&self) -> bool {
        true
    }

    fn on_subset(&self, subset: &Subset, body: OnSpace) -> Result<()> {
        self.on_rows(subset, |space| body(space))
    }
}

impl Trimmable for Observed<'_> {
    fn trimmed_partition(&self, ties: Ties, trim: Trim) -> Result<Box<dyn Partition + '_>> {
        Ok(Box::new(partition::ObservedPartition::new(self, ties, Some(trim))?))
    }

    fn on_trimmed_subset(&self, subset: &Subset, trim: Trim, body: OnSpace) -> Result<()> {
        self.on_rows(subset, |whole| body(&Trimmed { whole, trim }))
    }
}
