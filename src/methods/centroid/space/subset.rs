//! Some rows of a space. Across ranks, a small subset is gathered on every rank, so that the many
//! passes over it need no sums.

use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{Data, Matrix};

/// In doubles. Passes over more are long enough to be worth sharing among the ranks.
pub const MOST_GATHERED: usize = 1 << 22;

pub struct Subset<'a> {
    /// Local rows of the whole space.
    pub rows: &'a [usize],
    /// Those rows among the other ranks' ones.
    spread: Sample<'a>,
    /// The weights of all ranks' rows, if it is gathered.
    gathered: Option<Matrix>,
    worker: Worker<'a>,
}

impl<'a> Subset<'a> {
    pub fn new(
        rows: &'a [usize],
        weights: Option<&'a [f64]>,
        width: usize,
        worker: Worker<'a>,
    ) -> Result<Self> {
        let spread = Sample::new(rows.len(), weights, worker)?;
        let mut subset = Self { rows, spread, gathered: None, worker };
        if worker.is_distributed() && spread.total_rows * width <= MOST_GATHERED {
            subset.gathered = Some(subset.gather(1, |i, out| out[0] = spread.weight(i))?);
        }
        Ok(subset)
    }

    pub fn is_gathered(&self) -> bool {
        self.gathered.is_some()
    }

    /// For the passes over it.
    pub fn worker(&self) -> Worker<'a> {
        if self.is_gathered() { self.worker.local() } else { self.worker }
    }

    /// Of the rows that [`Self::copy`] returns.
    pub fn sample(&self) -> Result<Sample<'_>> {
        match &self.gathered {
            Some(weights) => Sample::new(weights.n, Some(&weights.values), self.worker()),
            None => Ok(self.spread),
        }
    }

    /// The rows that this rank works on, given its part of the whole space.
    pub fn copy(&self, x: Data) -> Result<Matrix> {
        let own = x.select(self.rows.iter().copied())?;
        match self.is_gathered() {
            true => self.gather(own.d, |i, out| out.copy_from_slice(own.row(i))),
            false => Ok(own),
        }
    }

    fn gather(&self, width: usize, copy: impl Fn(usize, &mut [f64])) -> Result<Matrix> {
        self.spread.fetch(&Vec::from_iter(0..self.spread.total_rows), width, copy, self.worker)
    }
}
