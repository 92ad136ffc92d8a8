//! Products, factors and eigenvectors, by other crates.

use nalgebra::{Cholesky, DMatrix, DMatrixViewMut, Dyn, SymmetricEigen};
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};

use super::matrix::{Matrix, Rows, spans};
use crate::error::{Result, fault};
use crate::exec::Worker;

/// QR sweeps allowed for each eigenvalue, as in LAPACK.
const SWEEPS: usize = 30;
/// The share of its largest entry that is added to a matrix's diagonal. At low rank, nalgebra
/// otherwise pursues rounding until its squares underflow, and returns NaN or wrong vectors. A
/// larger shift would cost small eigenvalues their digits.
const SHIFT: f64 = 1e-12;

impl<'a> Rows<'a> {
    pub fn view(self) -> ArrayView2<'a, f64> {
        ArrayView2::from_shape((self.n, self.d), self.values).expect("rows hold n x d values")
    }
}

/// Adds `a b` to the row-major `out`, on this thread.
pub fn add_product(out: &mut [f64], a: ArrayView2<f64>, b: ArrayView2<f64>) {
    let mut out = ArrayViewMut2::from_shape((a.nrows(), b.ncols()), out)
        .expect("out has a place for each product");
    general_mat_mul(1.0, &a, &b, 1.0, &mut out);
}

/// Adds the rows' inner products to at least the lower triangle of `out`, on this thread.
pub fn add_inner_products(out: &mut Matrix, rows: Rows) {
    const STRIPES: usize = 4;
    let mut out =
        ArrayViewMut2::from_shape((rows.n, rows.n), &mut out.values).expect("it is n x n");
    for stripe in spans(0..rows.n, rows.n.div_ceil(STRIPES).next_multiple_of(8)) {
        let (own, earlier) = (rows.slice(stripe.clone()), rows.slice(0..stripe.end));
        let mut out = out.slice_mut(ndarray::s![stripe.clone(), ..stripe.end]);
        general_mat_mul(1.0, &own.view(), &earlier.view().t(), 1.0, &mut out);
    }
}

/// `a b`, on this thread.
pub fn product(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Matrix> {
    let mut out = Matrix::zeros(a.nrows(), b.ncols())?;
    add_product(&mut out.values, a, b);
    Ok(out)
}

/// [`product`], on all threads.
pub fn shared_product(a: Rows, b: ArrayView2<f64>, worker: Worker) -> Result<Matrix> {
    /// Rows of `a` to a task, each of which reads all of `b`.
    const BAND: usize = 48;
    let mut out = Matrix::zeros(a.n, b.ncols())?;
    let bands = spans(0..a.n, BAND).zip(out.values.chunks_mut(BAND * b.ncols().max(1)));
    worker.for_each(a.n as f64 * b.len() as f64 / 4.0, bands, |worker, (band, out)| {
        add_product(out, a.slice(band).view(), b);
        worker.check()
    })?;
    Ok(out)
}

/// The sum of each row's outer product with itself.
pub fn outer_products(rows: Rows) -> Result<Matrix> {
    product(rows.view().t(), rows.view())
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as rows.
pub fn symmetric_eigen(a: Rows) -> Result<(Vec<f64>, Matrix)> {
    let mut vectors = Matrix::zeros(a.n, a.n)?;
    if a.n == 0 {
        return Ok((Vec::new(), vectors));
    }
    let mut square = DMatrix::from_column_slice(a.n, a.n, a.values);
    let shift = SHIFT * square.amax();
    (0..a.n).for_each(|i| square[(i, i)] += shift);
    let eigen = SymmetricEigen::try_new(square, f64::EPSILON, SWEEPS * a.n)
        .ok_or_else(|| fault!(Numeric, "eigenvalues did not converge; rescale x"))?;
    let mut order = Vec::from_iter(0..a.n);
    order.sort_by(|&i, &j| eigen.eigenvalues[j].total_cmp(&eigen.eigenvalues[i]));
    for (to, &from) in order.iter().enumerate() {
        vectors.row_mut(to).copy_from_slice(eigen.eigenvectors.column(from).as_slice());
    }
    Ok((order.iter().map(|&i| eigen.eigenvalues[i] - shift).collect(), vectors))
}

/// A positive definite matrix `L L'`.
pub struct Definite(Cholesky<f64, Dyn>);

impl Definite {
    /// From the upper triangle. None if it is not definite.
    pub fn new(Matrix { values, n, d }: Matrix) -> Option<Self> {
        Cholesky::new(DMatrix::from_vec(d, n, values)).map(Self)
    }

    /// Multiplies each of some consecutive `vectors` by the inverse.
    pub fn solve(&self, vectors: &mut [f64]) {
        self.0.solve_mut(&mut self.as_columns(vectors));
    }

    /// The same, by the inverse of `L`.
    pub fn whiten(&self, vectors: &mut [f64]) {
        self.0.l_dirty().solve_lower_triangular_unchecked_mut(&mut self.as_columns(vectors));
    }

    /// The inverse of `L'`, which whitens rows from the right.
    pub fn whitener(&self) -> Result<Matrix> {
        let mut inverse = Matrix::identity(self.0.l_dirty().nrows())?;
        self.whiten(&mut inverse.values);
        Ok(inverse)
    }

    pub fn log_determinant(&self) -> f64 {
        let lower = self.0.l_dirty();
        (0..lower.nrows()).map(|i| 2.0 * libm::log(lower[(i, i)])).sum()
    }

    fn as_columns<'a>(&self, vectors: &'a mut [f64]) -> DMatrixViewMut<'a, f64> {
        let size = self.0.l_dirty().nrows();
        let count = vectors.len() / size.max(1);
        DMatrixViewMut::from_slice(vectors, size, count)
    }
}
