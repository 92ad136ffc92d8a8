//! Products and eigenvectors, by other crates.

use nalgebra::{DMatrix, SymmetricEigen};
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};

use super::matrix::{Matrix, Rows};
use crate::error::{Result, fault};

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

/// `a b`, on this thread.
pub fn product(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Matrix> {
    let mut out = Matrix::zeros(a.nrows(), b.ncols())?;
    let mut view = ArrayViewMut2::from_shape((out.n, out.d), &mut out.values[..])
        .expect("a matrix holds n x d values");
    general_mat_mul(1.0, &a, &b, 0.0, &mut view);
    Ok(out)
}

/// The sum of each row's outer product with itself.
pub fn outer_products(rows: Rows) -> Result<Matrix> {
    product(rows.view().t(), rows.view())
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as rows.
pub fn symmetric_eigen(a: Rows) -> Result<(Vec<f64>, Matrix)> {
    let mut vectors = Matrix::zeros(a.n, a.n)?;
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
