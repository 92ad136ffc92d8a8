//! Matrices, vector algebra and factorisations.

mod cells;
mod cholesky;
pub mod dense;
pub mod leading;
mod matrix;
mod narrow;
mod sparse;

pub use cholesky::Cholesky;
pub(crate) use matrix::with_rows;
pub use matrix::{
    Data, Doubles, Element, Matrix, Rows, add_scaled, difference, dot, scale, spans,
    squared_distance,
};
pub(crate) use narrow::with_wide;
pub use narrow::{Half, Wide};
pub use sparse::{CellReader, Cells, Sparse, SparseRows, Stored, needs_dense};
