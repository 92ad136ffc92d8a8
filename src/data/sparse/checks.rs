//! What is asked of a sparse matrix's sizes, offsets, indices and values.

use super::Compressed;
use crate::data::checks::{check_width, fault_at};
use crate::error::{Error, ErrorKind, Result, require};
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{CellReader, Sparse, spans};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::largest_magnitude;

/// Each side has its limit, and their product none.
pub fn check_sparse_shape((n, d): (usize, usize)) -> Result<()> {
    check_width("x", n, 1).and(check_width("x", 0, d)).map(drop)
}

impl Compressed<'_> {
    /// The word for what the offsets part and how many there are, and the same for the indices.
    pub(super) fn axes(&self) -> [(&'static str, usize); 2] {
        let (rows, columns) = (("row", self.shape.0), ("column", self.shape.1));
        if self.by_columns { [columns, rows] } else { [rows, columns] }
    }

    /// The offsets, if they rise within the arrays.
    pub(super) fn starts(&self) -> Result<Vec<usize>> {
        let ([(line, lines), _], count) = (self.axes(), self.values.count());
        let (offsets, indices) = (self.offsets.count(), self.indices.count());
        require!(
            offsets == lines + 1,
            Shape,
            "x has {offsets} offsets; it must have one more than its {lines} {line}s"
        );
        require!(indices == count, Shape, "x has {indices} indices, but {count} values");
        let mut starts = memory::zeroed::<usize>(offsets)?;
        for at in 0..offsets {
            let (offset, before) = (self.offsets.at(at), starts[at.saturating_sub(1)] as i64);
            if !(before..=count as i64).contains(&offset) {
                return Err(Error::positioned(ErrorKind::Argument, |base| {
                    let number = at.saturating_sub(1) + base;
                    match offset < before {
                        true => format!(
                            "the offsets of x fall from {before} to {offset} at {line} {number}; they must not fall"
                        ),
                        false => format!(
                            "the offsets of x reach {offset} at {line} {number}, but there are only {count} values"
                        ),
                    }
                }));
            }
            starts[at] = offset as usize;
        }
        Ok(starts)
    }

    /// The index of an `entry` of some `line`, if it is in range.
    pub(super) fn index(&self, line: usize, entry: usize) -> Result<usize> {
        let ([(outer, _), (inner, limit)], index) = (self.axes(), self.indices.at(entry));
        if (0..limit as i64).contains(&index) {
            return Ok(index as usize);
        }
        Err(Error::positioned(ErrorKind::Argument, |base| {
            let (line, index) = (line + base, index.saturating_add(base as i64));
            format!(
                "{outer} {line} of x has a value in {inner} {index}, but there are {limit} {inner}s, counted from {base}"
            )
        }))
    }
}

/// Checks that every value is finite and no larger than `limit`, and returns the largest size.
pub fn check_sparse_values(x: Sparse, limit: f64, worker: Worker) -> Result<f64> {
    const BLOCK: usize = 1024;
    let blocks = worker.map(2.0 * x.stored() as f64, spans(0..x.shape().0, BLOCK), |_, rows| {
        let (mut reader, mut largest) = (CellReader::default(), 0.0_f64);
        for row in rows {
            let cells = reader.sparse(x, row);
            let size = largest_magnitude(Isa::current(), cells.values);
            if size <= limit {
                largest = largest.max(size);
                continue;
            }
            let faulty = cells.iter().find(|(_, value)| value.is_nan() || value.abs() > limit);
            let (column, value) = faulty.expect("the largest is one");
            let rule = "sparse rows cannot have holes, so every value must be finite";
            return Ok(Err(fault_at("x", value, (row, column), limit, rule)));
        }
        Ok(Ok(largest))
    })?;
    blocks.into_iter().try_fold(0.0, |largest, block| block.map(|size| size.max(largest)))
}
