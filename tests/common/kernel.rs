//! Kernels whose constructors panic on failure.

use super::{Matrix, Outcome};

pub struct Kernel(pub geomexp::Kernel);

impl Kernel {
    pub fn linear() -> Self {
        Self(geomexp::Kernel::linear())
    }

    pub fn precomputed() -> Self {
        Self(geomexp::Kernel::precomputed())
    }

    pub fn rbf(gamma: f64) -> Self {
        Self(geomexp::Kernel::rbf(Some(gamma)).unwrap())
    }

    pub fn rbf_median() -> Self {
        Self(geomexp::Kernel::rbf(None).unwrap())
    }

    pub fn polynomial(degree: i32, coef0: f64) -> Self {
        Self(geomexp::Kernel::polynomial(degree, coef0).unwrap())
    }

    pub fn matern(nu: f64, lengthscale: f64) -> Self {
        Self(geomexp::Kernel::matern(nu, Some(lengthscale)).unwrap())
    }

    pub fn matern_median(nu: f64) -> Self {
        Self(geomexp::Kernel::matern(nu, None).unwrap())
    }

    /// A callback kernel whose values come from `pair`; `None` fails the callback.
    pub fn callback(pair: impl Fn(&[f64], &[f64]) -> Option<f64> + Send + Sync + 'static) -> Self {
        Self(geomexp::Kernel::callback(move |x, y, mut out| {
            let (x, y) = (Matrix::from(x), Matrix::from(y));
            let mut cells = out.indexed_iter_mut();
            cells
                .all(|((i, j), cell)| pair(x.row(i), y.row(j)).map(|value| *cell = value).is_some())
        }))
    }

    /// Between the rows of `x` and `y`, or the Gram matrix of `x`.
    pub fn matrix(&self, x: &Matrix, y: Option<&Matrix>) -> Outcome<Matrix> {
        Ok(self.0.matrix(x.view(), y.unwrap_or(x).view())?.view().into())
    }
}
