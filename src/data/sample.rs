//! This rank's rows among everyone's: their weights, their numbers, and drawing from them.

use std::ops::Range;

use rand::RngExt;

use super::checks::check_each;
use crate::error::{Error, Result, fault, require};
use crate::exec::{Place, Worker};
use crate::numeric::linalg::{Data, Matrix, spans};
use crate::numeric::random::Random;
use crate::numeric::sampling::weighty;

/// Rows to a block in [`Sample::draw_by_blocks`].
pub const DRAW_BLOCK: usize = 1024;

/// Rows are numbered from 0 on this rank ("local") or across all ranks in order ("global").
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    /// Local rows.
    pub n: usize,
    pub weights: Option<&'a [f64]>,
    /// The global number of local row 0.
    pub first_row: usize,
    pub total_rows: usize,
    pub total_weight: f64,
    pub heaviest: f64,
}

impl<'a> Sample<'a> {
    pub fn new(n: usize, weights: Option<&'a [f64]>, worker: Worker) -> Result<Self> {
        let mut local = [n as f64, n as f64, n.min(1) as f64];
        if let Some(weights) = weights {
            let valid = |weight: f64| weight >= 0.0 && weight.is_finite();
            check_each("weights", "row", weights, "finite and not negative", valid)?;
            local[1] = weights.iter().sum();
            local[2] = weights.iter().copied().fold(0.0, f64::max);
        }
        let table = worker.gather(&local)?;
        let column = |column: usize| table.chunks(3).map(move |rank| rank[column]);
        let sample = Self {
            n,
            weights,
            first_row: column(0).take(worker.rank().0).sum::<f64>() as usize,
            total_rows: column(0).sum::<f64>() as usize,
            total_weight: column(1).sum(),
            heaviest: column(2).fold(0.0, f64::max),
        };
        require!(sample.total_rows > 0, Shape, "x has 0 rows on every rank; it needs at least one");
        require!(
            sample.total_weight > 0.0,
            Argument,
            "weights are all 0; at least one must be positive"
        );
        Ok(sample)
    }

    /// `n` rows of weight 1 in one process.
    pub fn plain(n: usize) -> Self {
        Self {
            n,
            weights: None,
            first_row: 0,
            total_rows: n,
            total_weight: n as f64,
            heaviest: 1.0,
        }
    }

    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// Counts the rows of positive weight.
    pub fn weighty_rows(&self, worker: Worker) -> Result<Place> {
        worker.place(weighty(self.weights, 0..self.n))
    }

    /// Some global rows on every rank. Each one's owner `copy`s it from its local number.
    pub fn fetch(
        &self,
        rows: &[usize],
        width: usize,
        copy: impl Fn(usize, &mut [f64]),
        worker: Worker,
    ) -> Result<Matrix> {
        let mut fetched = Matrix::zeros(rows.len(), width)?;
        for (position, row) in rows.iter().enumerate() {
            if let Some(local) = row.checked_sub(self.first_row).filter(|&local| local < self.n) {
                copy(local, fetched.row_mut(position));
            }
        }
        worker.sum(&mut fetched.values)?;
        Ok(fetched)
    }

    /// [`Self::fetch`] for rows of `x`.
    pub fn fetch_rows(&self, x: Data, rows: &[usize], worker: Worker) -> Result<Matrix> {
        self.fetch(rows, x.shape().1, |i, out| x.copy_row(i, out), worker)
    }

    /// The first global row with the highest `score`, if any is positive.
    pub fn highest(&self, score: impl Fn(usize) -> f64, worker: Worker) -> Result<Option<usize>> {
        let higher = |best: [f64; 2], next: [f64; 2]| if next[0] > best[0] { next } else { best };
        let rows = (0..self.n).map(|i| [score(i), (self.first_row + i) as f64]);
        let table = worker.gather(&rows.fold([0.0; 2], higher))?;
        let [score, row] = table.as_chunks().0.iter().copied().fold([0.0; 2], higher);
        Ok((score > 0.0).then_some(row as usize))
    }

    /// `count` global rows, drawn with replacement in proportion to weight times `score`. There
    /// are none if that is 0 everywhere.
    pub fn draw(
        &self,
        count: usize,
        score: impl Fn(usize) -> f64,
        random: &mut Random,
        worker: Worker,
    ) -> Result<Vec<usize>> {
        let mass = |i| self.weight(i) * score(i);
        let totals: Vec<f64> =
            spans(0..self.n, DRAW_BLOCK).map(|rows| rows.map(mass).sum()).collect();
        self.draw_by_blocks(count, &totals, &mut |rows| rows.map(mass).collect(), random, worker)
    }

    /// [`Self::draw`] from the total mass of each block, asking for the `masses` of the rows only
    /// in the blocks that are hit.
    pub fn draw_by_blocks(
        &self,
        count: usize,
        totals: &[f64],
        masses: &mut dyn FnMut(Range<usize>) -> Vec<f64>,
        random: &mut Random,
        worker: Worker,
    ) -> Result<Vec<usize>> {
        let ranks = worker.gather(&[totals.iter().sum()])?;
        let total: f64 = ranks.iter().sum();
        require!(total.is_finite(), Numeric, "squared distances overflow; rescale x");
        if total == 0.0 {
            return Ok(Vec::new());
        }
        let mut rows = vec![0.0; count];
        let mut opened = (usize::MAX, Vec::new());
        for row in &mut rows {
            let (rank, rest) = locate(&ranks, random.random::<f64>() * total);
            if rank == worker.rank().0 {
                let (block, rest) = locate(totals, rest);
                let start = block * DRAW_BLOCK;
                if opened.0 != block {
                    opened = (block, masses(start..self.n.min(start + DRAW_BLOCK)));
                }
                *row = (self.first_row + start + locate(&opened.1, rest).0) as f64;
            }
        }
        worker.sum(&mut rows)?;
        Ok(rows.into_iter().map(|row| row as usize).collect())
    }
}

/// Where `target` falls when `masses` are laid end to end, and how far into that one. Rounding
/// may carry it past the end, but never onto a mass of 0.
fn locate(masses: &[f64], mut target: f64) -> (usize, f64) {
    for (position, &mass) in masses.iter().enumerate() {
        if target < mass {
            return (position, target);
        }
        target -= mass;
    }
    (masses.iter().rposition(|&mass| mass > 0.0).unwrap_or(0), f64::INFINITY)
}

impl Sample<'_> {
    pub fn check_enough_for(&self, k: usize) -> Result<()> {
        let n = self.total_rows;
        require!(k <= n, TooFewRows, "k is {k}, but x has only {n} rows");
        Ok(())
    }

    /// The error for when only `distinct` rows differ.
    pub fn too_few_rows(&self, k: usize, distinct: usize) -> Error {
        let rows = if distinct == 1 { "row" } else { "rows" };
        let which = if self.weights.is_some() { " of positive weight" } else { "" };
        fault!(TooFewRows, "k is {k}, but x has only {distinct} distinct {rows}{which}")
    }
}
