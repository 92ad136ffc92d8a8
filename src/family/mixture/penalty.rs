//! The penalty on the log likelihood, which keeps every cluster from collapsing. Each part is worth
//! some imaginary rows, as in Fraley and Raftery (2007), "Bayesian regularization for normal
//! mixture estimation and model-based clustering".

use nalgebra::{DMatrix, DVector};

use super::density::{Density, factorise, log_volume};
use super::form::{Form, Scatter};

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Imaginary rows, at a shrinkage of 1: for a cluster's share; without a lean; with uncorrelated
/// columns; and, for each column and two more, with the common shape.
const SHARE_ROWS: f64 = 1.0;
const LEAN_ROWS: f64 = 10.0;
const RIDGE_ROWS: f64 = 1.0;
const SHAPE_ROWS: f64 = 0.5;
/// The floor under a variance, as a share of [`ColumnSpread::of_ties`].
const TIES_FLOOR: f64 = 0.1;
/// The least variance, as a share of the usual one, whatever the shrinkage.
const LEAST_VARIANCE: f64 = 1e-10;
/// Rows of each kind that even no shrinkage keeps, so that a cluster without rows stays defined.
const LEAST_ROWS: f64 = 1e-10;

/// What the penalty knows of one column.
#[derive(Clone, Copy)]
pub struct ColumnSpread {
    /// The variance within the clusters of a first partition.
    pub within: f64,
    /// The variance at which a Gaussian's peak is about the density that the column's ties allow.
    pub of_ties: f64,
}

pub struct Penalty {
    /// Rows that each cluster has for its share.
    pub share_rows: f64,
    /// Rows without a lean.
    pub lean_rows: f64,
    /// Rows with the shape that the clusters have in common, at the cluster's own size.
    pub shape_rows: f64,
    /// Rows with uncorrelated columns. Their squares, and the floor for ties, add up to `squares`.
    pub ridge_rows: f64,
    pub squares: DVector<f64>,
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
    pub fn new(form: &Form, columns: &[ColumnSpread], rows_each: f64) -> Self {
        let (m, strength) = (columns.len() as f64, form.shrinkage);
        let ridge_rows =
            strength * (knob("RIDGE", RIDGE_ROWS) + knob("RIDGE_M", 0.0) * m) + LEAST_ROWS;
        let squares = columns.iter().map(|column| {
            let floor = strength * knob("TIES", TIES_FLOOR) * column.of_ties
                + LEAST_VARIANCE * column.within;
            ridge_rows * column.within
                + rows_each * floor
                + strength * knob("FLOOR", 0.0) * rows_each.min(1000.0) * column.within
        });
        let shapes_differ = matches!(form.scatter, Scatter::Full | Scatter::Diagonal);
        Self {
            share_rows: strength * knob("SHARE", SHARE_ROWS) + LEAST_ROWS,
            lean_rows: strength * (knob("LEAN", LEAN_ROWS) + knob("LEAN_M", 0.0) * m) + LEAST_ROWS,
            shape_rows: if shapes_differ {
                strength * (knob("SHAPE", SHAPE_ROWS) * (m + 2.0) + knob("SH2", 0.0) * m * m)
            } else {
                0.0
            },
            ridge_rows,
            squares: DVector::from_iterator(columns.len(), squares),
            offset: columns.iter().map(|column| libm::log(column.within) + 1.0).sum(),
        }
    }

    /// Only what keeps a cluster without rows defined.
    pub fn least(form: &Form, m: usize) -> Self {
        let column = ColumnSpread { within: 1.0, of_ties: 0.0 };
        Self::new(&Form { shrinkage: 0.0, ..*form }, &vec![column; m], 0.0)
    }

    /// None if the shapes are not drawn together.
    pub fn common_shape(&self, density: &Density) -> Option<CommonShape> {
        let (k, m) = (density.mixture.k(), density.mixture.width());
        if self.shape_rows == 0.0 || k == 1 {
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
            let ridge = self.squares.dot(&own.precision.diagonal())
                + self.ridge_rows * (2.0 * own.log_size - self.offset);
            ridge / 2.0 + self.lean_rows * log_volume(cluster.index.norm_squared(), m)
                - self.share_rows * libm::log(k * cluster.share)
        });
        let shapes = shape.map_or(0.0, |shape| self.shape_rows * k * shape.log_determinant / 2.0);
        each.sum::<f64>() + shapes
    }
}

/// The geometric mean of a scatter's eigenvalues.
pub fn size(log_size: f64, m: usize) -> f64 {
    libm::exp(2.0 * log_size / m as f64)
}
