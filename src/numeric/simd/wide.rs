//! Rows of one or two bytes to a cell. Small loops read them as they are. The large vector loops are
//! compiled for `f64` and `f32` alone, and get a block of such rows at a time as `f32`.

use std::ops::Range;

use super::{Isa, vectorized};
use crate::numeric::linalg::{Data, Element, Rows, spans, with_rows};

/// Values widened at a time, which stay in cache.
const BLOCK_VALUES: usize = 1 << 13;

/// Rows as the large vector loops read them.
#[derive(Clone, Copy)]
pub enum Wide<'a> {
    Double(Rows<'a, f64>),
    Single(Rows<'a, f32>),
}

/// Some rows of a [`Data`]: where they lie, or side by side in a copy if they are narrow.
pub enum Picked<'a> {
    InPlace(Wide<'a>),
    Widened(Vec<f32>, usize),
}

impl Picked<'_> {
    pub fn rows(&self) -> Wide<'_> {
        match self {
            Self::InPlace(rows) => *rows,
            Self::Widened(values, d) => Wide::Single(Rows::new(values, *d)),
        }
    }

    pub fn data(&self) -> Data<'_> {
        match self.rows() {
            Wide::Double(rows) => Data::Double(rows),
            Wide::Single(rows) => Data::Single(rows),
        }
    }

    pub fn is_copy(&self) -> bool {
        matches!(self, Self::Widened(..))
    }
}

impl<'a> Data<'a> {
    fn wide(self) -> Option<Wide<'a>> {
        match self {
            Self::Double(rows) => Some(Wide::Double(rows)),
            Self::Single(rows) => Some(Wide::Single(rows)),
            _ => None,
        }
    }

    /// All rows, of which there are few.
    pub fn widened(self) -> Picked<'a> {
        let (n, d) = self.shape();
        self.wide().map_or_else(|| Picked::Widened(widen(self, n * d, &[0]), d), Picked::InPlace)
    }

    /// A few of the rows.
    #[inline]
    pub fn pick(self, rows: impl Iterator<Item = usize>) -> Picked<'a> {
        let d = self.shape().1;
        let copy = || Picked::Widened(widen(self, d, &Vec::from_iter(rows)), d);
        self.wide().map_or_else(copy, Picked::InPlace)
    }

    /// Cuts `count` rows into parts that are few enough to [`Self::pick`].
    pub fn parts(self, count: usize) -> impl Iterator<Item = Range<usize>> {
        let few = || (BLOCK_VALUES / self.shape().1).max(1).next_multiple_of(4);
        spans(0..count, self.wide().map_or_else(few, |_| count.max(1)))
    }
}

/// Some `runs` of `length` values each.
fn widen(x: Data, length: usize, runs: &[usize]) -> Vec<f32> {
    fn of<T: Element>(values: &[T], length: usize, runs: &[usize]) -> Vec<f32> {
        let mut wide = vec![0.0; length * runs.len()];
        vectorized!(Isa::current(), _simd => {
            for (out, run) in wide.chunks_exact_mut(length.max(1)).zip(runs) {
                for (out, &value) in out.iter_mut().zip(&values[run * length..]) {
                    *out = value.into() as f32;
                }
            }
        });
        wide
    }
    with_rows!(x, x => of(x.values, length, runs))
}

/// Evaluates a large vector loop on rows that were [`Picked`].
macro_rules! with_wide {
    ($picked:expr, $rows:ident => $body:expr) => {
        match $picked.rows() {
            $crate::numeric::simd::wide::Wide::Double($rows) => $body,
            $crate::numeric::simd::wide::Wide::Single($rows) => $body,
        }
    };
}
pub(crate) use with_wide;
