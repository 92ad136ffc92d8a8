//! From a compressed matrix to tidy rows: the caller's own arrays if they are so, and else one copy.

use std::sync::Arc;

use super::Compressed;
use crate::error::Result;
use crate::exec::memory;
use crate::numeric::linalg::{SparseRows, Stored, spans};

/// Values that are read at a time.
const RUN: usize = 4096;
/// The new number of a column that is not wanted.
const DROPPED: u32 = u32::MAX;

impl<'a> Compressed<'a> {
    /// Its rows, with only the columns at `positions` if those are given.
    pub fn rows(&self, positions: Option<&[usize]>) -> Result<SparseRows<'a>> {
        let (starts, d) = (self.starts()?, self.shape.1);
        let is_tidy = |ends: &[usize]| self.indices.are_tidy(ends[0]..ends[1], d);
        if self.by_columns
            || positions.is_some()
            || !starts.windows(2).all(is_tidy)
            || self.has_zero(&starts)
        {
            return self.copy(&starts, positions);
        }
        let columns: Arc<dyn Stored<u32> + 'a> = self.indices.clone();
        SparseRows::new(&starts, columns, Arc::clone(&self.values), d)
    }

    fn has_zero(&self, starts: &[usize]) -> bool {
        let mut values = Vec::new();
        spans(starts[0]..starts[starts.len() - 1], RUN).any(|entries| {
            values.clear();
            self.values.read(entries, &mut values);
            values.contains(&0.0)
        })
    }

    /// Gives `take` the row, the column and the value of each entry, in the order of the arrays.
    fn for_entries(&self, starts: &[usize], take: &mut dyn FnMut(usize, usize, f64)) -> Result<()> {
        let mut values = Vec::new();
        for (line, ends) in starts.windows(2).enumerate() {
            for entries in spans(ends[0]..ends[1], RUN) {
                values.clear();
                self.values.read(entries.clone(), &mut values);
                for (entry, &value) in entries.zip(&values) {
                    match (self.by_columns, self.index(line, entry)?) {
                        (true, row) => take(row, line, value),
                        (false, column) => take(line, column, value),
                    }
                }
            }
        }
        Ok(())
    }

    fn copy(&self, offsets: &[usize], positions: Option<&[usize]>) -> Result<SparseRows<'a>> {
        let (n, d) = self.shape;
        let mut numbers = memory::zeroed::<u32>(positions.map_or(0, |_| d))?;
        numbers.fill(DROPPED);
        (0..).zip(positions.unwrap_or_default()).for_each(|(new, &old)| numbers[old] = new);
        let number = |column: usize| numbers.get(column).copied().unwrap_or(column as u32);

        // While the rows fill, each one's start stands one place on and moves to its end.
        let mut starts = memory::zeroed::<usize>(n + 2)?;
        self.for_entries(offsets, &mut |row, column, _| {
            starts[row + 2] += usize::from(number(column) != DROPPED);
        })?;
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let count = starts[n + 1];
        let (mut columns, mut values) = (memory::zeroed(count)?, memory::zeroed(count)?);
        self.for_entries(offsets, &mut |row, column, value| {
            if number(column) != DROPPED {
                (columns[starts[row + 1]], values[starts[row + 1]]) = (number(column), value);
                starts[row + 1] += 1;
            }
        })?;
        starts.pop();
        merge_repeats(&mut starts, &mut columns, &mut values)?;
        SparseRows::new(
            &starts,
            Arc::new(columns),
            Arc::new(values),
            positions.map_or(d, <[_]>::len),
        )
    }
}

/// Sorts each row, adds up its repeats in the order in which they came, and drops the zeros.
fn merge_repeats(starts: &mut [usize], columns: &mut [u32], values: &mut [f64]) -> Result<()> {
    let (mut cells, mut from, mut to) = (Vec::new(), 0, 0);
    for end in &mut starts[1..] {
        cells.clear();
        memory::grow(&mut cells, *end - from)?;
        cells.extend((from..*end).map(|entry| (columns[entry], entry, values[entry])));
        cells.sort_unstable_by_key(|&(column, entry, _)| (column, entry));
        for repeats in cells.chunk_by(|a, b| a.0 == b.0) {
            (columns[to], values[to]) = (repeats[0].0, repeats.iter().map(|cell| cell.2).sum());
            to += usize::from(values[to] != 0.0);
        }
        from = std::mem::replace(end, to);
    }
    Ok(())
}
