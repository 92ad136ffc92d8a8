//! The mixture, and what only its models can answer.

use ndarray::{Array1, Array2};

use super::model::Model;
use crate::data::arrays::array_of;
use crate::data::dataset::IntoDataset;
use crate::error::Result;
use crate::numeric::linalg::Matrix;
use crate::params::{Method, Options, Params};

impl Params {
    /// The expectile mixture: each cluster has a share, a centre, a scatter matrix and a lean.
    pub fn mixture(k: usize) -> Self {
        Self(Options::new(Method::Mixture, k, None))
    }
}

impl Model {
    /// A mixture's n x k probabilities that each row is from each cluster.
    pub fn predict_probabilities<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Array2<f64>> {
        self.0.on_rows(&x.into_dataset(), |new, worker| {
            let values = self.0.probabilities(new.x, worker)?;
            Ok(array_of(Matrix { values, n: new.x.shape().0, d: self.0.k() }))
        })
    }

    /// The log of a mixture's density at each row, in the units of `x`.
    pub fn predict_log_density<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Array1<f64>> {
        self.0.on_rows(&x.into_dataset(), |new, worker| {
            self.0.log_densities(new.x, worker).map(Array1::from)
        })
    }

    /// `n` random rows from a mixture, and the cluster that each came from.
    pub fn draw(&self, n: usize, seed: u64) -> Result<(Array2<f64>, Vec<i32>)> {
        let (rows, labels) = self.0.draw(n, seed, self.0.team().caller())?;
        Ok((array_of(rows), bytemuck::cast_vec(labels)))
    }
}
