//! The penalty on the log likelihood, which keeps every cluster from collapsing. Each part is worth
//! some imaginary rows, as in Fraley and Raftery (2007), "Bayesian regularization for normal
//! mixture estimation and model-based clustering".

use nalgebra::{DMatrix, DVector};

use super::density::{Density, factorise, log_volume};
use super::form::{Form, Scatter};
use super::frame::{Category, Frame};
use crate::numeric::linalg::{add_scaled, scale};

/// Imaginary rows, at a shrinkage of 1: for a cluster's share; without a lean; with uncorrelated
/// columns; for each column and two more, with the common shape; and with the levels of all rows.
const SHARE_ROWS: f64 = 10.0;
const LEAN_ROWS: f64 = 10.0;
const RIDGE_ROWS: f64 = 0.3;
const SHAPE_ROWS: f64 = 1.0;
const LEVEL_ROWS: f64 = 0.3;
/// Rows of each kind that even no shrinkage keeps, so that a cluster without rows stays defined.
const LEAST_ROWS: f64 = 1e-10;

pub struct Penalty {
    /// Rows that each cluster has for its share.
    pub share_rows: f64,
    /// Rows without a lean.
    pub lean_rows: f64,
    /// Rows with the shape that the clusters have in common, at the cluster's own size.
    pub shape_rows: f64,
    /// Rows with uncorrelated columns.
    pub ridge_rows: f64,
    pub ridge_squares: DVector<f64>,
    /// Rows with each level of each category.
    level_rows: Vec<Vec<f64>>,
    /// What makes the ridge 0 at the usual variances.
    offset: f64,
}

/// The shape that the clusters have in common: the mean of their precisions at determinant 1.
pub struct CommonShape {
    pub scatter: DMatrix<f64>,
    /// Never negative, and 0 if all have one shape.
    log_determinant: f64,
}

impl Penalty {
    /// `within` has the usual variance of each coordinate in a cluster.
    pub fn new(form: &Form, frame: &Frame, within: &[f64]) -> Self {
        let rows = |usual: f64| form.shrinkage * usual + LEAST_ROWS;
        let shapes_differ = matches!(form.scatter, Scatter::Full | Scatter::Diagonal);
        let shape_rows = form.shrinkage * SHAPE_ROWS * (within.len() + 2) as f64;
        // Codes have nothing else to go by, and get Laplace's row for each level.
        let level_rows = |Category { columns, shares }: &Category| {
            let all = if columns[0].is_coded() { shares.len() as f64 } else { LEVEL_ROWS };
            shares.iter().map(|share| share * rows(all)).collect()
        };
        Self {
            share_rows: rows(SHARE_ROWS),
            lean_rows: rows(LEAN_ROWS),
            shape_rows: if shapes_differ { shape_rows } else { 0.0 },
            ridge_rows: rows(RIDGE_ROWS),
            ridge_squares: DVector::from_column_slice(within) * rows(RIDGE_ROWS),
            level_rows: frame.categories.iter().map(level_rows).collect(),
            offset: within.iter().map(|&variance| libm::log(variance) + 1.0).sum(),
        }
    }

    /// The probabilities of levels that have these `counts`.
    pub fn chances(&self, mut counts: DVector<f64>) -> DVector<f64> {
        let mut rest = counts.as_mut_slice();
        for imaginary in &self.level_rows {
            let own;
            (own, rest) = rest.split_at_mut(imaginary.len());
            add_scaled(own, 1.0, imaginary);
            scale(own, own.iter().sum::<f64>().recip());
        }
        counts
    }

    /// None if the shapes are not drawn together.
    pub fn common_shape(&self, density: &Density) -> Option<CommonShape> {
        let (k, m) = (density.mixture.k(), density.mixture.width());
        if self.shape_rows == 0.0 || k == 1 || m == 0 {
            return None;
        }
        let mut mean = DMatrix::zeros(m, m);
        for own in &density.derived {
            let factor = size(own.log_size, m) / k as f64;
            mean.zip_apply(&own.precision, |sum, entry| *sum += factor * entry);
        }
        let factor = factorise(mean)?;
        let log_determinant = (0..m).map(|c| 2.0 * libm::log(factor.l_dirty()[(c, c)])).sum();
        Some(CommonShape { scatter: factor.inverse(), log_determinant })
    }

    /// What is taken off the log likelihood.
    pub fn value(&self, density: &Density, shape: Option<&CommonShape>) -> f64 {
        let (k, m) = (density.mixture.k() as f64, density.mixture.width() as f64);
        let each = density.clusters().map(|(cluster, own)| {
            let levels = self.level_rows.iter().flatten().zip(&cluster.chances);
            let levels: f64 = levels.map(|(rows, &chance)| rows * libm::log(chance)).sum();
            let ridge = self.ridge_squares.dot(&own.precision.diagonal())
                + self.ridge_rows * (2.0 * own.log_size - self.offset);
            ridge / 2.0 + self.lean_rows * log_volume(cluster.index.norm_squared(), m)
                - self.share_rows * libm::log(k * cluster.share)
                - levels
        });
        let shapes = shape.map_or(0.0, |shape| self.shape_rows * k * shape.log_determinant / 2.0);
        each.sum::<f64>() + shapes
    }
}

/// The geometric mean of a scatter's eigenvalues.
pub fn size(log_size: f64, m: usize) -> f64 {
    libm::exp(2.0 * log_size / m as f64)
}
