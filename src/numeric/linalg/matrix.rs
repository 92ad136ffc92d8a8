//! Row-major matrices, owned and borrowed, and the little vector algebra that the solvers need.

use std::ops::Range;

use bytemuck::Zeroable;

use super::half::Half;
use super::sparse::{Sparse, needs_dense};
use crate::error::Result;
use crate::exec::memory;

/// A number type that data may come in: `f64`, `f32`, [`Half`], `u8` or `i8`. Each gives the same
/// result for the same values, since all arithmetic that decides anything is in `f64`.
pub trait Element: Copy + Into<f64> + Zeroable + Send + Sync + 'static {
    #[doc(hidden)]
    fn data(rows: Rows<'_, Self>) -> Data<'_>;
}

macro_rules! elements {
    ($($type:ty => $variant:ident),+) => {
        $(impl Element for $type {
            fn data(rows: Rows<'_, Self>) -> Data<'_> {
                Data::$variant(rows)
            }
        })+
    };
}
elements!(f64 => Double, f32 => Single, Half => Halves, u8 => Bytes, i8 => SignedBytes);

/// `n` borrowed rows of `d` values.
#[derive(Clone, Copy)]
pub struct Rows<'a, T = f64> {
    pub values: &'a [T],
    pub n: usize,
    pub d: usize,
}

impl<'a, T: Element> Rows<'a, T> {
    pub fn new(values: &'a [T], d: usize) -> Self {
        Self { values, n: values.len() / d, d }
    }

    #[inline(always)]
    pub fn row(self, i: usize) -> &'a [T] {
        &self.values[i * self.d..][..self.d]
    }

    #[inline(always)]
    pub fn slice(self, rows: Range<usize>) -> Self {
        let values = &self.values[rows.start * self.d..rows.end * self.d];
        Self { values, n: rows.len(), d: self.d }
    }

    #[inline(always)]
    pub fn cell(self, i: usize, j: usize) -> f64 {
        self.row(i)[j].into()
    }

    /// The values of some rows, in their own precision.
    pub fn gather(self, rows: &[usize]) -> Result<Vec<T>> {
        let mut values = memory::zeroed(rows.len() * self.d)?;
        values
            .chunks_mut(self.d)
            .zip(rows)
            .for_each(|(to, &row)| to.copy_from_slice(self.row(row)));
        Ok(values)
    }

    pub fn copy_row(self, i: usize, out: &mut [f64]) {
        out.iter_mut().zip(self.row(i)).for_each(|(out, &value)| *out = value.into());
    }

    pub fn to_matrix(self) -> Result<Matrix> {
        self.select(0..self.n)
    }

    pub fn select(self, rows: impl ExactSizeIterator<Item = usize>) -> Result<Matrix> {
        let mut selected = Matrix::zeros(rows.len(), self.d)?;
        rows.enumerate().for_each(|(to, from)| self.copy_row(from, selected.row_mut(to)));
        Ok(selected)
    }
}

/// Rows as the passes read them. Every other element type and layout is packed into one of these.
#[derive(Clone, Copy)]
pub enum Data<'a> {
    Double(Rows<'a, f64>),
    Single(Rows<'a, f32>),
    Halves(Rows<'a, Half>),
    Bytes(Rows<'a, u8>),
    SignedBytes(Rows<'a, i8>),
    Sparse(Sparse<'a>),
}

impl<'a, T: Element> From<Rows<'a, T>> for Data<'a> {
    fn from(rows: Rows<'a, T>) -> Self {
        T::data(rows)
    }
}

/// Evaluates a small loop that is generic over the element of some dense [`Data`]. Large ones use `with_wide`.
macro_rules! with_rows {
    ($data:expr, $rows:ident => $body:expr) => {
        match $data {
            $crate::numeric::linalg::Data::Double($rows) => $body,
            $crate::numeric::linalg::Data::Single($rows) => $body,
            $crate::numeric::linalg::Data::Halves($rows) => $body,
            $crate::numeric::linalg::Data::Bytes($rows) => $body,
            $crate::numeric::linalg::Data::SignedBytes($rows) => $body,
            $crate::numeric::linalg::Data::Sparse(_) => unreachable!("these rows are dense"),
        }
    };
}
pub(crate) use with_rows;

impl<'a> Data<'a> {
    pub fn sparse(self) -> Option<Sparse<'a>> {
        if let Self::Sparse(rows) = self { Some(rows) } else { None }
    }

    /// Whether a row is all zeros.
    pub fn is_zero(self, i: usize) -> bool {
        match self {
            Self::Sparse(rows) => rows.length(i) == 0,
            _ => with_rows!(self, rows => (0..rows.d).all(|j| rows.cell(i, j) == 0.0)),
        }
    }

    pub fn shape(self) -> (usize, usize) {
        match self {
            Self::Sparse(rows) => rows.shape(),
            _ => with_rows!(self, rows => (rows.n, rows.d)),
        }
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Sparse(rows) => Self::Sparse(rows.slice(range)),
            _ => with_rows!(self, rows => rows.slice(range).into()),
        }
    }

    /// Of a cell in a sample, which for sparse rows is no copy.
    pub fn cell_bytes(self) -> usize {
        fn of<T>(_: Rows<T>) -> usize {
            size_of::<T>()
        }
        if self.sparse().is_some() { 0 } else { with_rows!(self, rows => of(rows)) }
    }

    #[inline]
    pub fn copy_row(self, i: usize, out: &mut [f64]) {
        match self {
            Self::Sparse(rows) => rows.copy_row(i, out),
            _ => with_rows!(self, rows => rows.copy_row(i, out)),
        }
    }

    pub fn select(self, chosen: impl ExactSizeIterator<Item = usize>) -> Result<Matrix> {
        let Self::Sparse(rows) = self else { return with_rows!(self, rows => rows.select(chosen)) };
        let mut selected = Matrix::zeros(chosen.len(), rows.shape().1)?;
        chosen.enumerate().for_each(|(to, from)| rows.copy_row(from, selected.row_mut(to)));
        Ok(selected)
    }

    pub fn to_matrix(self) -> Result<Matrix> {
        match self {
            Self::Sparse(_) => Err(needs_dense("this call needs all rows in full")),
            _ => self.select(0..self.shape().0),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    pub values: Vec<f64>,
    pub n: usize,
    pub d: usize,
}

impl Matrix {
    pub fn zeros(n: usize, d: usize) -> Result<Self> {
        Ok(Self { values: memory::zeroed(n.saturating_mul(d))?, n, d })
    }

    pub fn identity(n: usize) -> Result<Self> {
        let mut identity = Self::zeros(n, n)?;
        identity.values.iter_mut().step_by(n + 1).for_each(|entry| *entry = 1.0);
        Ok(identity)
    }

    /// No rows, and room to [`Self::append`] `n`.
    pub fn with_capacity(n: usize, d: usize) -> Result<Self> {
        let mut empty = Self::zeros(n, d)?;
        empty.truncate(0);
        Ok(empty)
    }

    pub fn append(&mut self, rows: Rows) {
        self.values.extend_from_slice(rows.values);
        self.n += rows.n;
    }

    /// Drops all but the first `n` rows.
    pub fn truncate(&mut self, n: usize) {
        self.n = self.n.min(n);
        self.values.truncate(self.n * self.d);
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows { values: &self.values, n: self.n, d: self.d }
    }

    pub fn row(&self, i: usize) -> &[f64] {
        self.rows().row(i)
    }

    pub fn row_mut(&mut self, i: usize) -> &mut [f64] {
        &mut self.values[i * self.d..][..self.d]
    }

    /// Drops all but the first `d` columns, in place.
    pub fn keep_columns(&mut self, d: usize) {
        if d < self.d {
            (1..self.n).for_each(|i| self.values.copy_within(i * self.d..i * self.d + d, i * d));
            self.values.truncate(self.n * d);
            self.d = d;
        }
    }
}

/// Rows of doubles that are the caller's own where they can be.
pub enum Doubles<'a> {
    Borrowed(Rows<'a>),
    Owned(Matrix),
}

impl<'a> Doubles<'a> {
    pub fn new(data: Data<'a>) -> Result<Self> {
        Ok(match data {
            Data::Double(rows) => Self::Borrowed(rows),
            _ => Self::Owned(data.to_matrix()?),
        })
    }

    pub fn rows(&self) -> Rows<'_> {
        match self {
            Self::Borrowed(rows) => *rows,
            Self::Owned(matrix) => matrix.rows(),
        }
    }
}

/// Consecutive ranges of `size` that cover `all`.
pub fn spans(
    all: Range<usize>,
    size: usize,
) -> impl DoubleEndedIterator<Item = Range<usize>> + ExactSizeIterator + Send {
    let end = all.end;
    all.step_by(size).map(move |start| start..end.min(start + size))
}

/// The same bits on every instruction set, so that all ranks take the same decisions.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_body, a_tail), (b_body, b_tail)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a_body.iter().zip(b_body) {
        (0..8).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum::<f64>() + a_tail.iter().zip(b_tail).map(|(a, b)| a * b).sum::<f64>()
}

/// [`dot`] of the [`difference`] with itself.
#[inline(always)]
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a_body, a_tail), (b_body, b_tail)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let (mut lanes, square) = ([0.0; 8], |a: f64, b: f64| (a - b) * (a - b));
    for (a, b) in a_body.iter().zip(b_body) {
        (0..8).for_each(|lane| lanes[lane] += square(a[lane], b[lane]));
    }
    lanes.iter().sum::<f64>() + a_tail.iter().zip(b_tail).map(|(&a, &b)| square(a, b)).sum::<f64>()
}

/// `to += factor * from`
pub fn add_scaled(to: &mut [f64], factor: f64, from: &[f64]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to += factor * from);
}

pub fn scale(values: &mut [f64], factor: f64) {
    values.iter_mut().for_each(|value| *value *= factor);
}

pub fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}
