//! Kernels.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, AsArray, Ix2};

use crate::data::arrays::{RowMajor, array_of, view_of_mut};
use crate::error::{Result, require};
use crate::exec::Team;
use crate::kernel::Kernel as Inner;
use crate::metrics::pairwise::KernelMatrix;
use crate::numeric::linalg::Matrix;
use crate::transform::Transforms;

/// An inner product of rows in some feature space.
#[derive(Clone)]
pub struct Kernel(pub(crate) Inner);

impl Kernel {
    /// `<x, y>`
    pub fn linear() -> Self {
        Self(Inner::Linear)
    }

    /// `(<x, y> + coef0)^degree`
    pub fn polynomial(degree: i32, coef0: f64) -> Result<Self> {
        Self::polynomial_scaled(degree, Some(1.0), coef0)
    }

    /// `(gamma <x, y> + coef0)^degree`. Without a `gamma` it is 1 over the number of columns that
    /// the kernel sees, as in scikit-learn.
    pub fn polynomial_scaled(degree: i32, gamma: Option<f64>, coef0: f64) -> Result<Self> {
        Inner::polynomial(degree, gamma, coef0).map(Self)
    }

    /// `exp(-gamma * dist^2)`. Without a `gamma` it is `1 / (2 m^2)`, with `m` the median distance.
    pub fn rbf(gamma: Option<f64>) -> Result<Self> {
        Inner::rbf(gamma).map(Self)
    }

    /// Matérn's, for any positive `nu` up to infinity. Without a `lengthscale` that is the median distance.
    pub fn matern(nu: f64, lengthscale: Option<f64>) -> Result<Self> {
        Inner::matern(nu, lengthscale).map(Self)
    }

    /// Finds rings, spirals and chains with no width to tune: the k leading eigenvectors of a graph
    /// that joins each row to its nearest, 20 by default. Only a fit can evaluate it.
    pub fn neighbors(n_neighbors: Option<usize>) -> Self {
        Self(Inner::Neighbors { n_neighbors: n_neighbors.unwrap_or(0) })
    }

    /// The caller's own values: a fit takes the n x n Gram matrix in place of the data.
    pub fn precomputed() -> Self {
        Self(Inner::Precomputed)
    }

    /// `fill` writes the values between the rows of two blocks, on the calling thread, or returns `false`.
    pub fn callback(
        fill: impl Fn(ArrayView2<f64>, ArrayView2<f64>, ArrayViewMut2<f64>) -> bool
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self(Inner::Callback(Some(Arc::new(move |x, y, out| {
            i32::from(!fill(x.view(), y.view(), view_of_mut(out, y.n)))
        }))))
    }

    /// The values between the rows of `x` and of `y`. A median rule takes its bandwidth from `x`.
    pub fn matrix<'a, 'b>(
        &self,
        x: impl AsArray<'a, f64, Ix2>,
        y: impl AsArray<'b, f64, Ix2>,
    ) -> Result<Array2<f64>> {
        let (x, y) = (RowMajor::not_empty("x", x.into())?, RowMajor::not_empty("y", y.into())?);
        let (x, y, team) = (x.rows(), y.rows(), Team::new(0, None, None));
        require!(
            x.d == y.d,
            Shape,
            "x has {} columns and y has {}; they must have the same",
            x.d,
            y.d
        );
        let matrix = KernelMatrix::new(&self.0, &Transforms::default(), x, Some(y), team.caller())?;
        Ok(array_of(Matrix { values: matrix.values(team.caller())?, n: x.n, d: y.n }))
    }
}
