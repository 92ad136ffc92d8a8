//! Any rows as the cells that they have.

use super::matrix::{Data, dot};
use super::sparse::{CellReader, Cells};

impl Cells<'_> {
    /// Of its length.
    pub fn square(self) -> f64 {
        dot(self.values, self.values)
    }
}

impl CellReader {
    /// Of any rows. Dense ones have no cell in a hole, and at a 0 only `with_zeros`.
    pub fn read<'s>(&'s mut self, x: Data<'s>, row: usize, with_zeros: bool) -> Cells<'s> {
        if let Data::Sparse(x) = x {
            return self.sparse(x, row);
        }
        let (d, mut count) = (x.shape().1, 0);
        self.values.resize(d, 0.0);
        self.columns.resize(d, 0);
        x.copy_row(row, &mut self.values);
        for column in 0..d {
            let value = self.values[column];
            (self.columns[count], self.values[count]) = (column as u32, value);
            count += usize::from(!value.is_nan() & (with_zeros | (value != 0.0)));
        }
        Cells { columns: &self.columns[..count], values: &self.values[..count] }
    }
}
