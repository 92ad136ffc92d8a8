//! Sparse rows that stay in the caller's arrays, whatever their types, and are read one at a time.

use std::ops::Range;
use std::sync::Arc;

use crate::error::{Error, Result, fault};
use crate::exec::memory;

/// The refusal of something, given `why` it cannot keep the zeros.
pub fn needs_dense(why: &str) -> Error {
    fault!(Unsupported, "x is sparse, and is never made dense, but {why}")
}

/// An array whose entries are read as `T`.
pub trait Stored<T>: Send + Sync {
    fn count(&self) -> usize;
    /// All of them, if they lie in memory as that type.
    fn in_place(&self) -> Option<&[T]>;
    /// Adds some to the end of `out`.
    fn read(&self, entries: Range<usize>, out: &mut Vec<T>);
}

impl<T: Copy + Send + Sync> Stored<T> for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn in_place(&self) -> Option<&[T]> {
        Some(self)
    }

    fn read(&self, entries: Range<usize>, out: &mut Vec<T>) {
        out.extend_from_slice(&self[entries]);
    }
}

/// Where a row's cells start and end in the arrays, and the bits of a factor for its values.
type Extent = [u64; 3];

/// Each row's columns rise and are below `d`, and none of its values is 0. Scaling them and picking
/// rows copy no value.
pub struct SparseRows<'a> {
    columns: Arc<dyn Stored<u32> + 'a>,
    values: Arc<dyn Stored<f64> + 'a>,
    extents: Vec<Extent>,
    /// Applied before the row's factor.
    column_factors: Option<Arc<[f64]>>,
    d: usize,
}

impl<'a> SparseRows<'a> {
    /// Row `i` has the entries from `starts[i]` up to `starts[i + 1]`.
    pub fn new(
        starts: &[usize],
        columns: Arc<dyn Stored<u32> + 'a>,
        values: Arc<dyn Stored<f64> + 'a>,
        d: usize,
    ) -> Result<Self> {
        let mut extents = memory::zeroed::<Extent>(starts.len() - 1)?;
        for (extent, ends) in extents.iter_mut().zip(starts.windows(2)) {
            *extent = [ends[0] as u64, ends[1] as u64, 1.0_f64.to_bits()];
        }
        Ok(Self { columns, values, extents, column_factors: None, d })
    }

    pub fn rows(&self) -> Sparse<'_> {
        Sparse { whole: self, extents: &self.extents }
    }

    pub fn scale_columns(&mut self, factors: &Arc<[f64]>) {
        self.column_factors = Some(match &self.column_factors {
            Some(earlier) => earlier.iter().zip(factors.iter()).map(|(a, b)| a * b).collect(),
            None => Arc::clone(factors),
        });
    }

    pub fn scale_rows(&mut self, factors: impl Iterator<Item = f64>) {
        for ([_, _, bits], factor) in self.extents.iter_mut().zip(factors) {
            *bits = (f64::from_bits(*bits) * factor).to_bits();
        }
    }
}

/// Some consecutive [`SparseRows`].
#[derive(Clone, Copy)]
pub struct Sparse<'a> {
    whole: &'a SparseRows<'a>,
    extents: &'a [Extent],
}

impl<'a> Sparse<'a> {
    pub fn shape(self) -> (usize, usize) {
        (self.extents.len(), self.whole.d)
    }

    pub fn slice(self, rows: Range<usize>) -> Self {
        Self { extents: &self.extents[rows], ..self }
    }

    pub fn pick(self, rows: impl ExactSizeIterator<Item = usize>) -> Result<SparseRows<'a>> {
        let SparseRows { columns, values, column_factors, d, .. } = self.whole;
        let mut extents = memory::zeroed(rows.len())?;
        extents.iter_mut().zip(rows).for_each(|(to, row)| *to = self.extents[row]);
        let (columns, values) = (Arc::clone(columns), Arc::clone(values));
        Ok(SparseRows { columns, values, extents, column_factors: column_factors.clone(), d: *d })
    }

    /// How many values a row has.
    pub fn length(self, row: usize) -> usize {
        (self.extents[row][1] - self.extents[row][0]) as usize
    }

    /// How many all rows have.
    pub fn stored(self) -> usize {
        (0..self.extents.len()).map(|row| self.length(row)).sum()
    }

    pub fn copy_row(self, row: usize, out: &mut [f64]) {
        out.fill(0.0);
        CellReader::default().sparse(self, row).iter().for_each(|(at, value)| out[at] = value);
    }
}

/// The values that one row has, in rising columns.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub columns: &'a [u32],
    pub values: &'a [f64],
}

impl Cells<'_> {
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, f64)> {
        self.columns.iter().zip(self.values).map(|(&column, &value)| (column as usize, value))
    }

    pub fn dot(self, vector: &[f64]) -> f64 {
        self.iter().map(|(column, value)| value * vector[column]).sum()
    }
}

/// One thread's room for a row that cannot be read as it lies.
#[derive(Default)]
pub struct CellReader {
    pub(super) columns: Vec<u32>,
    pub(super) values: Vec<f64>,
}

impl CellReader {
    pub fn sparse<'s>(&'s mut self, x: Sparse<'s>, row: usize) -> Cells<'s> {
        let (whole, [start, end, factor]) = (x.whole, x.extents[row]);
        let (entries, factor) = (start as usize..end as usize, f64::from_bits(factor));
        let columns = match whole.columns.in_place() {
            Some(all) => &all[entries.clone()],
            None => {
                self.columns.clear();
                whole.columns.read(entries.clone(), &mut self.columns);
                &self.columns
            }
        };
        self.values.clear();
        match (whole.values.in_place(), &whole.column_factors) {
            (Some(all), None) if factor == 1.0 => return Cells { columns, values: &all[entries] },
            (Some(all), None) => self.values.extend(all[entries].iter().map(|own| own * factor)),
            (None, None) => {
                whole.values.read(entries, &mut self.values);
                self.values.iter_mut().for_each(|value| *value *= factor);
            }
            (_, Some(factors)) => {
                whole.values.read(entries, &mut self.values);
                for (value, &column) in self.values.iter_mut().zip(columns) {
                    *value = *value * factors[column as usize] * factor;
                }
            }
        }
        Cells { columns, values: &self.values }
    }
}
