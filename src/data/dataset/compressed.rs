//! Datasets of sparse matrices.

use std::ops::Range;
use std::sync::Arc;

use super::{Dataset, Number};
use crate::data::sparse::{Compressed, Counted, SparseIndex};
use crate::numeric::linalg::{Data, Stored};

/// The stored values.
pub struct Numbers<'a, T>(pub &'a [T]);

impl<T: Number> Stored<f64> for Numbers<'_, T> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn in_place(&self) -> Option<&[f64]> {
        match T::in_place(self.0, 1)? {
            Data::Double(rows) => Some(rows.values),
            _ => None,
        }
    }

    fn read(&self, entries: Range<usize>, out: &mut Vec<f64>) {
        out.extend(self.0[entries].iter().map(|value| value.to_double()));
    }
}

impl<'a> Dataset<'a> {
    pub(crate) fn compressed(matrix: Compressed<'a>) -> Self {
        Self { sparse: Some(matrix), ..Self::default() }
    }

    /// Compressed sparse rows of this `shape`: row `i` has the `columns` and `values` from
    /// `offsets[i]` up to `offsets[i + 1]`, and 0 elsewhere.
    ///
    /// They are read in place, in any type. If some row has a 0, or columns that do not rise, a tidy
    /// copy is made for each call, in which repeats are added up.
    ///
    /// ```
    /// use geomexp::{Dataset, Metric, Params, Scale};
    ///
    /// let (offsets, columns) = ([0, 2, 4, 5, 7], [0, 1, 0, 1, 2, 2, 3]);
    /// let counts = Dataset::sparse_rows((4, 4), &offsets, &columns, &[1, 2, 9, 9, 1, 5, 1]);
    /// let model = Params::kmeans(2).scale(Scale::Tfidf).metric(Metric::Cosine).check()?.fit(&counts)?;
    /// let labels = model.labels();
    /// assert!(labels[0] == labels[1] && labels[1] != labels[2] && labels[2] == labels[3]);
    /// # Ok::<(), geomexp::Error>(())
    /// ```
    pub fn sparse_rows(
        shape: (usize, usize),
        offsets: &'a [impl SparseIndex],
        columns: &'a [impl SparseIndex],
        values: &'a [impl Number],
    ) -> Self {
        let (offsets, indices) = (Arc::new(Counted(offsets, 0)), Arc::new(Counted(columns, 0)));
        let values = Arc::new(Numbers(values));
        Self::compressed(Compressed { shape, by_columns: false, offsets, indices, values })
    }

    /// Compressed sparse columns, which are turned into rows once for each call.
    pub fn sparse_columns(
        shape: (usize, usize),
        offsets: &'a [impl SparseIndex],
        rows: &'a [impl SparseIndex],
        values: &'a [impl Number],
    ) -> Self {
        let (offsets, indices) = (Arc::new(Counted(offsets, 0)), Arc::new(Counted(rows, 0)));
        let values = Arc::new(Numbers(values));
        Self::compressed(Compressed { shape, by_columns: true, offsets, indices, values })
    }
}
