//! The rows of each cluster, and their totals.

use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::memory;

/// Each cluster's local rows of positive weight.
pub struct Members {
    pub rows: Vec<u32>,
    starts: Vec<usize>,
}

impl Members {
    pub fn new(sample: &Sample, k: usize, label: impl Fn(usize) -> u32) -> Result<Self> {
        let weighty = || (0..sample.n).filter(|&row| sample.weight(row) > 0.0);
        let mut starts = vec![0; k + 1];
        weighty().for_each(|row| starts[label(row) as usize + 1] += 1);
        (1..=k).for_each(|j| starts[j] += starts[j - 1]);
        let (mut rows, mut next) = (memory::zeroed(starts[k])?, starts.clone());
        for row in weighty() {
            let place = &mut next[label(row) as usize];
            rows[*place] = row as u32;
            *place += 1;
        }
        Ok(Self { rows, starts })
    }

    pub fn of(&self, j: usize) -> &[u32] {
        &self.rows[self.starts[j]..self.starts[j + 1]]
    }

    /// Runs of one cluster's rows, each with its part of `out`, which has a place for every member.
    pub fn tasks<'a, T>(
        &'a self,
        mut out: &'a mut [T],
        most: usize,
    ) -> Vec<(usize, &'a [u32], &'a mut [T])> {
        let runs = (0..self.starts.len() - 1)
            .flat_map(|j| self.of(j).chunks(most).map(move |rows| (j, rows)));
        runs.map(|(j, rows)| (j, rows, out.split_off_mut(..rows.len()).expect("each has a place")))
            .collect()
    }
}

/// Of one cluster, over all ranks.
#[derive(Clone, Copy, Default)]
pub struct Size {
    /// Rows of positive weight.
    pub count: f64,
    pub weight: f64,
    /// The weighted sum of squares about its mean.
    pub cost: f64,
}
