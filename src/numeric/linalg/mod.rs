//! Matrices, vector algebra and factorisations.

mod cells;
mod cholesky;
pub mod dense;
mod half;
pub mod leading;
mod matrix;
mod sparse;

pub use cholesky::Cholesky;
pub use half::Half;
pub(crate) use matrix::with_rows;
pub use matrix::{
    Data, Doubles, Element, Matrix, Rows, add_scaled, difference, dot, scale, spans,
    squared_distance,
};
pub use sparse::{CellReader, Cells, Sparse, SparseRows, Stored, needs_dense};
