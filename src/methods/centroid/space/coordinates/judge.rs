//! Gives a batch of rows their labels and bounds, whichever way the rows are held.

use super::assign::{Assigner, Scratch};
use super::bounds::{Bounds, Loosening};
use super::{Coordinates, holes};
use crate::error::{Result, require};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::simd::residuals::Packed;
use crate::methods::centroid::simd::screen::{BATCH, Verdicts};
use crate::methods::centroid::simd::sparse::{Measured, SparseCenters};
use crate::methods::centroid::space::Ties;
use crate::numeric::linalg::{CellReader, Data};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::largest_magnitude;

/// The clusters of one pass.
pub struct Judge<'a> {
    pub clusters: &'a Clusters,
    pub lean: bool,
    ties: Ties,
    /// Bounds are this many times the true distances.
    pub scale: f64,
    form: Form,
}

enum Form {
    Whole(Box<Assigner>),
    Holes,
    Sparse(SparseCenters),
}

impl<'a> Judge<'a> {
    /// `masses` say roughly how much of the data lies at each centre; they affect speed alone.
    pub fn new(
        space: &Coordinates,
        clusters: &'a Clusters,
        lean: bool,
        masses: &[f64],
        ties: Ties,
    ) -> Result<Self> {
        let (centers, indices) = (&clusters.centers, lean.then_some(&clusters.indices));
        let form = match space.x {
            Data::Sparse(_) => Form::Sparse(SparseCenters::new(clusters, lean)?),
            _ if space.has_holes() => Form::Holes,
            _ => Form::Whole(Box::new(Assigner::new(space.isa, centers, indices, masses, ties)?)),
        };
        let scale = match &form {
            Form::Whole(assigner) => assigner.screen.scale,
            _ => largest_magnitude(space.isa, &centers.values).max(1e-150).recip(),
        };
        Ok(Self { clusters, lean, ties, scale, form })
    }

    /// The clusters as whole rows meet them.
    pub fn packed(&self) -> Option<&Packed> {
        if let Form::Whole(assigner) = &self.form { Some(&assigner.packed) } else { None }
    }

    pub fn bench(&'a self) -> Result<Bench<'a>> {
        let Self { clusters, lean, ties, .. } = *self;
        let room = match &self.form {
            Form::Whole(assigner) => {
                Room::Whole(assigner, Box::new(assigner.scratch(clusters.centers.d)?))
            }
            Form::Holes => Room::Holes(holes::Assigner::new(clusters, lean, ties)),
            Form::Sparse(centers) => {
                Room::Sparse(centers, CellReader::default(), Measured::default())
            }
        };
        Ok(Bench { judge: self, room, verdicts: Verdicts::default() })
    }
}

/// One thread's use of a [`Judge`].
pub struct Bench<'a> {
    judge: &'a Judge<'a>,
    room: Room<'a>,
    verdicts: Verdicts,
}

enum Room<'a> {
    Whole(&'a Assigner, Box<Scratch>),
    Holes(holes::Assigner<'a>),
    Sparse(&'a SparseCenters, CellReader, Measured),
}

impl Bench<'_> {
    /// [`Loosening::measure`], which only whole rows have any use for.
    pub fn measure_movers(
        &mut self,
        loosening: &Loosening,
        isa: Isa,
        x: Data,
        bounds: &mut [Bounds],
    ) {
        if let Room::Whole(_, scratch) = &mut self.room {
            loosening.measure(isa, x, bounds, &mut scratch.tile, &mut scratch.verdicts);
        }
    }

    /// The labels and bounds of up to [`BATCH`] `rows` of `x`, whose row 0 has the global number
    /// `first_row`. The `next` rows are only fetched.
    #[inline(always)]
    pub fn judge(
        &mut self,
        x: Data,
        first_row: usize,
        rows: &[u32],
        next: &[u32],
    ) -> Result<&Verdicts> {
        let Self { judge, room, verdicts } = self;
        let mut lane = 0;
        let mut keep = |label: u32, [best, second]: [f64; 2]| {
            verdicts.labels[lane] = label;
            verdicts.upper[lane] = (best.sqrt() * judge.scale) as f32;
            verdicts.lower[lane] = (second.sqrt() * judge.scale).min(1e30) as f32;
            lane += 1;
        };
        match room {
            Room::Whole(assigner, scratch) => {
                assigner.judge(x, first_row, rows, next, scratch)?;
                return Ok(&scratch.verdicts);
            }
            Room::Holes(assigner) => {
                let mut numbers = [0; 2 * BATCH];
                numbers
                    .iter_mut()
                    .zip(rows.iter().chain(next))
                    .for_each(|(to, &row)| *to = row as usize);
                let (rows, next) = numbers[..rows.len() + next.len()].split_at(rows.len());
                assigner
                    .assign(x, first_row, [rows, next], |_, label, lowest| keep(label, lowest))?;
            }
            Room::Sparse(centers, reader, measured) => {
                for row in rows.iter().map(|&row| row as usize) {
                    let cells = reader.read(x, row, false);
                    centers.measure(judge.clusters, cells, measured);
                    centers.settle_ties(judge.clusters, cells, measured);
                    let (label, best, second) =
                        judge.ties.choose(first_row + row, measured.costs.iter().copied());
                    require!(best.is_finite(), Numeric, "squared distances overflow; rescale x");
                    keep(label, [best, second]);
                }
            }
        }
        Ok(verdicts)
    }
}
