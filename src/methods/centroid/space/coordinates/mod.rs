//! Rows as Euclidean coordinates, read in place: whole, with holes, or sparse.
//!
//! One pass serves all three. They differ only in how a row is judged, measured and added.
//! A row's residual is 0 in its holes, so its cost is over the cells that it has. Without a lean
//! that is the objective of k-POD (Chi, Chi and Baraniuk 2016).

mod assign;
mod block;
mod bounds;
pub mod holes;
mod judge;
mod outliers;
mod partition;
mod sparse;
mod sums;
#[cfg(test)]
mod tests;

use super::subset::Subset;
use super::trimmed::{Trimmable, Trimmed};
use super::{OnSpace, Partition, Probe, STRIP, Space, Table, Ties};
use crate::data::sample::Sample;
use crate::data::trim::Trim;
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory;
use crate::methods::centroid::clusters::{Clusters, InnerProduct};
use crate::methods::centroid::simd::residuals::{Entry, Packed, measure};
use crate::numeric::linalg::{Data, Matrix, Rows, dot, spans, squared_distance, with_rows};
use crate::numeric::simd::Isa;
use crate::numeric::simd::panel::{Measure, Panel};
use crate::numeric::simd::wide::with_wide;
pub use assign::Assigner;
pub use bounds::bounds_prove_little;
use partition::CoordinatePartition;
pub use partition::{Shape, bytes_per_run};

#[derive(Clone, Copy)]
pub struct Coordinates<'a> {
    x: Data<'a>,
    sample: Sample<'a>,
    /// What stands in a row's holes when it becomes a centre; none if there are no holes.
    fillers: Option<&'a [f64]>,
    /// The cells that are stored, if the rows are sparse.
    stored: Option<usize>,
    isa: Isa,
}

impl<'a> Coordinates<'a> {
    pub fn new(x: impl Into<Data<'a>>, sample: Sample<'a>) -> Self {
        let x = x.into();
        Self {
            x,
            sample,
            fillers: None,
            stored: x.sparse().map(|x| x.stored()),
            isa: Isa::current(),
        }
    }

    /// If there are `fillers`, NaN is a hole.
    pub fn with_holes(self, fillers: Option<&'a [f64]>) -> Self {
        Self { fillers, ..self }
    }

    fn has_holes(&self) -> bool {
        self.fillers.is_some()
    }

    fn on_rows(
        &self,
        subset: &Subset,
        body: &mut dyn FnMut(&Coordinates) -> Result<()>,
    ) -> Result<()> {
        let sample = subset.sample()?;
        let mut on = |x: Data| body(&Coordinates::new(x, sample).with_holes(self.fillers));
        match self.x {
            x if subset.is_gathered() => on(subset.copy(x)?.rows().into()),
            Data::Sparse(x) => on(Data::Sparse(x.pick(subset.rows.iter().copied())?.rows())),
            x => with_rows!(x, x => on(Rows::new(&x.gather(subset.rows)?, x.d).into())),
        }
    }
}

/// Multiply-adds to assign `n` rows, counting the fixed cost of a row and of a cluster.
pub fn work(n: usize, d: usize, k: usize) -> f64 {
    n as f64 * (d + 4) as f64 * (k + 12) as f64
}

/// The same for sparse rows, whose cells each miss the cache, and whose centres are not sparse.
pub fn sparse_work(n: usize, stored: usize, d: usize, k: usize) -> f64 {
    2.0 * (stored + 16 * n) as f64 * (k + 12) as f64 + 32.0 * k as f64 * d as f64
}

/// Measures rows, each in one cluster.
enum Ruler<'a> {
    Whole(Packed),
    Holes(&'a Clusters),
    Sparse(sparse::Ruler<'a>),
}

impl<'a> Ruler<'a> {
    /// Entries that are measured at a time.
    const TILE: usize = 128;

    fn new(space: &Coordinates, clusters: &'a Clusters, lean: bool) -> Result<Self> {
        Ok(match space.x {
            Data::Sparse(_) => Self::Sparse(sparse::Ruler::new(clusters, lean)),
            _ if space.has_holes() => Self::Holes(clusters),
            _ => Self::Whole(Packed::new(&clusters.centers, lean.then_some(&clusters.indices))?),
        })
    }

    /// Writes `[d^2, p]` for each `(row, cluster)` that `pair` gives.
    fn measure(
        &self,
        space: &Coordinates,
        pair: impl Fn(usize) -> (usize, usize),
        out: &mut [[f64; 2]],
    ) {
        let entries =
            || Vec::<Entry>::from_iter((0..out.len()).map(&pair).map(|(row, j)| (row, j, 0.0)));
        match self {
            Self::Whole(packed) => measure(space.isa, space.x, packed, pair, out),
            Self::Holes(clusters) => holes::measure(space.x, clusters, &entries(), out),
            Self::Sparse(ruler) => ruler.measure(space.x, &entries(), out),
        }
    }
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
        let (n, d) = (self.sample.n, self.width());
        self.stored.map_or(work(n, d, k), |stored| sparse_work(n, stored, d, k))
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
        if self.has_holes() || self.stored.is_some() {
            let points = points.rows().slice(0..points.n.min(STRIP)).to_matrix()?;
            return match self.x {
                Data::Sparse(x) => sparse::probe(x, points),
                x => Ok(holes::probe(x, points)),
            };
        }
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
        let (ruler, mut values) =
            (Ruler::new(self, clusters, true)?, memory::zeroed(self.sample.n)?);
        worker.for_each(
            self.work(1),
            values.chunks_mut(BLOCK).enumerate(),
            |_, (block, out)| {
                let mut residuals = [[0.0; 2]; Ruler::TILE];
                for tile in spans(0..out.len(), Ruler::TILE) {
                    let first = block * BLOCK + tile.start;
                    let pair = |i| (first + i, labels[first + i] as usize);
                    ruler.measure(self, pair, &mut residuals[..tile.len()]);
                    let places = out[tile].iter_mut().zip(&residuals);
                    places.for_each(|(out, &[square, p])| *out = value(square, p));
                }
                Ok(())
            },
        )?;
        Ok(values)
    }

    fn partition(&self, ties: Ties) -> Result<Box<dyn Partition + '_>> {
        Ok(Box::new(CoordinatePartition::new(self, ties, None)?))
    }

    fn table(&self) -> Option<Table<'_>> {
        Some(Table { x: self.x, holes: self.has_holes() })
    }

    fn has_subsets(&self) -> bool {
        true
    }

    fn on_subset(&self, subset: &Subset, body: OnSpace) -> Result<()> {
        self.on_rows(subset, &mut |space| body(space))
    }
}

impl Trimmable for Coordinates<'_> {
    fn trimmed_partition(&self, ties: Ties, trim: Trim) -> Result<Box<dyn Partition + '_>> {
        Ok(Box::new(CoordinatePartition::new(self, ties, Some(trim))?))
    }

    fn on_trimmed_subset(&self, subset: &Subset, trim: Trim, body: OnSpace) -> Result<()> {
        self.on_rows(subset, &mut |whole| body(&Trimmed { whole, trim }))
    }
}
