//! The caller's compressed rows or columns: their types, their checks, and their tidy form.

mod checks;
mod tidy;

use std::ops::Range;
use std::sync::Arc;

use crate::numeric::linalg::Stored;
pub use checks::{check_sparse_shape, check_sparse_values};

/// From this many columns on, rows are too wide to treat each as a dense one for a moment.
pub const WIDE: usize = 128;

/// A type that the offsets and indices of a sparse [`Dataset`](crate::Dataset) may have.
pub trait SparseIndex: Copy + Send + Sync + 'static {
    /// The largest `i64` stands for any larger number.
    #[doc(hidden)]
    fn wide(self) -> i64;

    /// Their bits, if they have the size of the columns that the passes read.
    #[doc(hidden)]
    fn in_place(_indices: &[Self]) -> Option<&[u32]> {
        None
    }
}

macro_rules! indices {
    ($($narrow:ty),+; $($wide:ty),+) => {
        $(impl SparseIndex for $narrow {
            fn wide(self) -> i64 {
                self.into()
            }

            fn in_place(indices: &[Self]) -> Option<&[u32]> {
                Some(bytemuck::cast_slice(indices))
            }
        })+
        $(impl SparseIndex for $wide {
            fn wide(self) -> i64 {
                (self as i128).min(i64::MAX.into()) as i64
            }
        })+
    };
}
indices!(i32, u32; i64, u64, usize);

/// Offsets or indices, and the number that they count from.
#[derive(Clone, Copy)]
pub struct Counted<'a, I>(pub &'a [I], pub u8);

/// Such an array, whatever its type.
pub trait Indices: Stored<u32> {
    /// An entry, counted from 0.
    fn at(&self, entry: usize) -> i64;
    /// Whether some entries rise strictly and lie below `limit`.
    fn are_tidy(&self, entries: Range<usize>, limit: usize) -> bool;
}

impl<I: SparseIndex> Stored<u32> for Counted<'_, I> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn in_place(&self) -> Option<&[u32]> {
        I::in_place(self.0).filter(|_| self.1 == 0)
    }

    fn read(&self, entries: Range<usize>, out: &mut Vec<u32>) {
        out.extend(self.0[entries].iter().map(|own| (own.wide() - i64::from(self.1)) as u32));
    }
}

impl<I: SparseIndex> Indices for Counted<'_, I> {
    fn at(&self, entry: usize) -> i64 {
        self.0[entry].wide().saturating_sub(self.1.into())
    }

    fn are_tidy(&self, entries: Range<usize>, limit: usize) -> bool {
        let own = &self.0[entries.clone()];
        own.is_empty()
            || (self.at(entries.start) >= 0 && self.at(entries.end - 1) < limit as i64)
                && own.iter().zip(&own[1..]).fold(true, |all, (a, b)| all & (a.wide() < b.wide()))
    }
}

/// A sparse matrix as the caller gave it. Nothing of it is checked yet.
#[derive(Clone)]
pub struct Compressed<'a> {
    pub shape: (usize, usize),
    /// Whether the offsets are those of columns, and the indices name rows.
    pub by_columns: bool,
    pub offsets: Arc<dyn Indices + 'a>,
    pub indices: Arc<dyn Indices + 'a>,
    pub values: Arc<dyn Stored<f64> + 'a>,
}
