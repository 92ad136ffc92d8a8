//! A row-major matrix, with the little algebra that tests need.

use geomexp::ndarray::ArrayView2;

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub values: Vec<f64>,
    pub n: usize,
    pub d: usize,
}

impl From<ArrayView2<'_, f64>> for Matrix {
    fn from(view: ArrayView2<f64>) -> Self {
        Self::new(view.nrows(), view.ncols(), view.iter().copied().collect())
    }
}

impl Matrix {
    pub fn new(n: usize, d: usize, values: Vec<f64>) -> Self {
        assert_eq!(values.len(), n * d);
        Self { values, n, d }
    }

    pub fn from_fn(n: usize, d: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Self {
        Self::new(n, d, (0..n * d).map(|at| cell(at / d, at % d)).collect())
    }

    pub fn from_rows<Row: AsRef<[f64]>>(rows: &[Row]) -> Self {
        Self::from_fn(rows.len(), rows[0].as_ref().len(), |i, j| rows[i].as_ref()[j])
    }

    pub fn column(values: &[f64]) -> Self {
        Self::new(values.len(), 1, values.to_vec())
    }

    pub fn one_row(values: &[f64]) -> Self {
        Self::new(1, values.len(), values.to_vec())
    }

    pub fn view(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.n, self.d), &self.values).unwrap()
    }

    pub fn ptr(&self) -> *const f64 {
        self.values.as_ptr()
    }

    pub fn row(&self, i: usize) -> &[f64] {
        &self.values[i * self.d..][..self.d]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks(self.d)
    }

    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let values: Vec<f64> = rows.into_iter().flat_map(|i| self.row(i)).copied().collect();
        Self::new(values.len() / self.d, self.d, values)
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self::new(self.n, self.d, self.values.iter().copied().map(change).collect())
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.d, self.n, |i, j| self.row(j)[i])
    }

    pub fn times(&self, other: &Self) -> Self {
        assert_eq!(self.d, other.n);
        Self::from_fn(self.n, other.d, |i, j| {
            (0..self.d).map(|m| self.row(i)[m] * other.row(m)[j]).sum()
        })
    }

    pub fn to_f32(&self) -> Vec<f32> {
        self.values.iter().map(|&value| value as f32).collect()
    }

    /// Columns with mean 0 and variance 1.
    pub fn standardized(&self) -> Self {
        let moments = |column: &[f64]| {
            let mean = column.iter().sum::<f64>() / self.n as f64;
            let squares: f64 = column.iter().map(|value| (value - mean).powi(2)).sum();
            (mean, (squares / self.n as f64).sqrt())
        };
        let columns: Vec<_> = self.transposed().rows().map(moments).collect();
        Self::from_fn(self.n, self.d, |i, j| (self.row(i)[j] - columns[j].0) / columns[j].1)
    }
}
