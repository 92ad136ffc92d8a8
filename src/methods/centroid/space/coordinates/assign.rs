//! Gives rows their cheapest cluster: screen cheaply, and decide close calls exactly.

use crate::error::{Result, require};
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::simd::residuals::{Packed, measure};
use crate::methods::centroid::simd::screen::{BATCH, IN_ORDER, Screen, Tile, Verdicts};
use crate::methods::centroid::space::Ties;
use crate::numeric::linalg::{Data, Matrix, spans};
use crate::numeric::simd::Isa;

pub struct Assigner {
    isa: Isa,
    pub(super) packed: Packed,
    pub(super) screen: Screen,
    ties: Ties,
}

/// One thread's working space.
pub struct Scratch {
    pub(super) tile: Tile,
    residuals: Vec<[f64; 2]>,
    pub(super) verdicts: Verdicts,
}

impl Assigner {
    /// `masses` say roughly how much of the data lies at each centre; they affect speed alone.
    pub fn new(
        isa: Isa,
        centers: &Matrix,
        indices: Option<&Matrix>,
        masses: &[f64],
        ties: Ties,
    ) -> Result<Self> {
        Ok(Self {
            isa,
            packed: Packed::new(centers, indices)?,
            screen: Screen::new(centers, indices, masses)?,
            ties,
        })
    }

    pub fn scratch(&self, d: usize) -> Result<Scratch> {
        Ok(Scratch {
            tile: Tile::new(d)?,
            residuals: vec![[0.0; 2]; self.packed.k],
            verdicts: Verdicts::default(),
        })
    }

    /// Writes `[d^2, p]` of one row in every cluster.
    pub fn residuals(&self, x: Data, row: usize, out: &mut [[f64; 2]]) {
        let row = x.slice(row..row + 1).widened();
        measure(self.isa, row.data(), &self.packed, |j| (0, j), out);
    }

    /// Leaves the labels and bounds of up to [`BATCH`] `rows` of `x` in the scratch. Row 0 of `x`
    /// has the global number `first_row`. The `next` rows are only fetched.
    pub(super) fn judge(
        &self,
        x: Data,
        first_row: usize,
        rows: &[u32],
        next: &[u32],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Scratch { tile, residuals, verdicts } = scratch;
        self.screen.judge(self.isa, x, rows, next, tile, verdicts);
        let mut unsure = !verdicts.certain & (u32::MAX >> (BATCH - rows.len()));
        while unsure != 0 {
            let lane = unsure.trailing_zeros() as usize;
            unsure &= unsure - 1;
            let row = rows[lane] as usize;
            self.residuals(x, row, residuals);
            let costs = residuals.iter().map(|&[square, p]| cost(square, p));
            let (label, best, second) = self.ties.choose(first_row + row, costs);
            require!(
                residuals[label as usize][0].is_finite(),
                Numeric,
                "squared distances overflow; rescale x"
            );
            verdicts.labels[lane] = label;
            verdicts.upper[lane] = (best.sqrt() * self.screen.scale) as f32;
            verdicts.lower[lane] = (second.sqrt() * self.screen.scale).min(1e30) as f32;
        }
        Ok(())
    }

    /// Labels every row of `x`. A value that is not finite is an error, which names no row.
    pub fn label(&self, x: Data, labels: &mut [u32], scratch: &mut Scratch) -> Result<()> {
        for batch in spans(0..x.shape().0, BATCH) {
            let (rows, next) = (&IN_ORDER[..batch.len()], &IN_ORDER[BATCH..]);
            self.judge(x.slice(batch.clone()), batch.start, rows, next, scratch)?;
            labels[batch.clone()].copy_from_slice(&scratch.verdicts.labels[..batch.len()]);
        }
        Ok(())
    }
}
