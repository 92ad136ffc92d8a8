//! Rows grouped by arbitrary integer labels.

use std::ops::Range;

use crate::error::Result;
use crate::exec::memory;

/// The labels that occur are numbered from 0 in rising order. A row's "place" is its position
/// once the rows are sorted by label.
pub struct Groups {
    /// The row at each place.
    pub order: Vec<usize>,
    /// The group of each row.
    pub of_row: Vec<u32>,
    /// The first place of each group, and then the number of rows.
    starts: Vec<usize>,
}

impl Groups {
    pub fn new(labels: &[i32]) -> Result<Self> {
        Self::without(labels, None)
    }

    /// The rows with the label `left_out` get no place.
    pub fn without(labels: &[i32], left_out: Option<i32>) -> Result<Self> {
        let mut order = memory::zeroed(labels.len())?;
        order.iter_mut().enumerate().for_each(|(row, place)| *place = row);
        order.retain(|&row| Some(labels[row]) != left_out);
        order.sort_unstable_by_key(|&row| (labels[row], row));
        let runs = || order.chunk_by(|&a, &b| labels[a] == labels[b]);
        let mut of_row = memory::zeroed(labels.len())?;
        let mut starts = memory::zeroed(runs().count() + 1)?;
        for (group, rows) in runs().enumerate() {
            starts[group + 1] = starts[group] + rows.len();
            rows.iter().for_each(|&row| of_row[row] = group as u32);
        }
        Ok(Self { order, of_row, starts })
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn places(&self, group: usize) -> Range<usize> {
        self.starts[group]..self.starts[group + 1]
    }

    pub fn rows(&self, group: usize) -> &[usize] {
        &self.order[self.places(group)]
    }

    pub fn at_place(&self, place: usize) -> usize {
        self.of_row[self.order[place]] as usize
    }

    pub fn sizes(&self) -> Result<Vec<usize>> {
        let mut sizes = memory::zeroed(self.count())?;
        sizes.iter_mut().enumerate().for_each(|(group, size)| *size = self.places(group).len());
        Ok(sizes)
    }
}
