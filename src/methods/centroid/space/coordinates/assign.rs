//! Gives rows their cheapest cluster: screen cheaply, and decide close calls exactly.

use crate::error::{Result, require};
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::simd::residuals::{Packed, measure};
use crate::methods::centroid::simd::screen::{BATCH, IN_ORDER, Screen, Tile, Verdicts};
use crate::methods::centroid::simd::sieve::{SCREENED_FOR_ONE_MEASURED, Sieve, Tray};
use crate::methods::centroid::space::Ties;
use crate::numeric::linalg::{Data, Matrix, spans};
use crate::numeric::simd::Isa;

pub struct Assigner {
    isa: Isa,
    pub(super) packed: Packed,
    pub(super) screen: Screen,
    sieve: Option<Sieve>,
    ties: Ties,
}

/// One thread's working space.
pub struct Scratch {
    pub(super) tile: Tile,
    tray: Option<Tray>,
    residuals: Vec<[f64; 2]>,
    /// The rows and clusters that the sieve leaves in doubt, as lanes and labels.
    doubts: Vec<(usize, usize)>,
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
            sieve: Sieve::if_faster(isa, centers, indices)?,
            ties,
        })
    }

    pub fn scratch(&self, d: usize) -> Result<Scratch> {
        Ok(Scratch {
            tile: Tile::new(d)?,
            tray: self.sieve.as_ref().map(|sieve| sieve.tray(BATCH)).transpose()?,
            doubts: Vec::new(),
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
        if !self.sift(x, rows, next, scratch)? {
            self.screen.judge(self.isa, x, rows, next, &mut scratch.tile, &mut scratch.verdicts);
        }
        let Scratch { residuals, verdicts, .. } = scratch;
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

    /// Gives verdicts by the sieve, and by measuring the clusters that it lists. It leaves ties
    /// uncertain, and gives up if the lists are so long that the screen would be faster.
    fn sift(&self, x: Data, rows: &[u32], next: &[u32], scratch: &mut Scratch) -> Result<bool> {
        /// Outweighs the rounding of a bound to `f32`.
        const MARGIN: f64 = 1e-6;
        let (Some(sieve), Scratch { tray: Some(tray), residuals, doubts, verdicts, .. }) =
            (&self.sieve, scratch)
        else {
            return Ok(false);
        };
        let (most, units) =
            (rows.len() * self.packed.k / SCREENED_FOR_ONE_MEASURED, sieve.scale.recip());
        let mut bounds = [[0.0; 2]; BATCH];
        doubts.clear();
        next.clone_into(&mut tray.next);
        sieve.for_each(
            x,
            rows.len(),
            |lane| rows[lane] as usize,
            1,
            tray,
            |lane, own| {
                verdicts.labels[lane] = own.listed[0];
                bounds[lane] = [own.upper, own.rest].map(|cost| f64::from(cost).sqrt() * units);
                if own.listed.len() > 1 && doubts.len() <= most {
                    doubts.extend(own.listed.iter().map(|&j| (lane, j as usize)));
                }
                Ok(())
            },
        )?;
        if doubts.len() > most {
            return Ok(false);
        }
        for listed in doubts.chunk_by(|a, b| a.0 == b.0) {
            let (lane, residuals) = (listed[0].0, &mut residuals[..listed.len()]);
            let row = x.slice(rows[lane] as usize..rows[lane] as usize + 1).widened();
            measure(self.isa, row.data(), &self.packed, |at| (0, listed[at].1), residuals);
            let costs = residuals.iter().map(|&[square, p]| {
                if square.is_finite() { cost(square, p) } else { f64::INFINITY }
            });
            let (best, lowest, second) = Ties::Lowest.choose(0, costs);
            verdicts.labels[lane] = listed[best as usize].1 as u32;
            bounds[lane] = [lowest.sqrt(), second.sqrt().min(bounds[lane][1])];
        }
        verdicts.certain = 0;
        for (lane, [upper, lower]) in bounds.into_iter().enumerate().take(rows.len()) {
            verdicts.upper[lane] = (upper * self.screen.scale * (1.0 + MARGIN)) as f32;
            verdicts.lower[lane] = (lower * self.screen.scale * (1.0 - MARGIN)).min(1e30) as f32;
            verdicts.certain |= u32::from(upper < lower) << lane;
        }
        Ok(true)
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
