//! The penalty on the log likelihood, which keeps every cluster from collapsing. Each part is worth
//! some imaginary rows, as in Fraley and Raftery (2007), "Bayesian regularization for normal
//! mixture estimation and model-based clustering".

use nalgebra::{DMatrix, DVector};

use super::density::{Density, factorise, log_volume};
use super::form::{Form, Scatter};
use super::parameters::Mixture;

/// Imaginary rows, at a shrinkage of 1: for a cluster's share; without a lean; with uncorrelated
/// columns; and, for each column and two more, with the common shape. docs/quality.md says on which
/// tables these and the floors were chosen.
const SHARE_ROWS: f64 = 10.0;
const LEAN_ROWS: f64 = 10.0;
const RIDGE_ROWS: f64 = 0.3;
const SHAPE_ROWS: f64 = 1.0;
/// A floor under a variance, as a share of [`ColumnSpread::of_ties`].
const TIES_FLOOR: f64 = 0.1;
/// Another, as a share of [`ColumnSpread::within`], so that clusters are not told apart by how thin
/// they are where columns are nearly collinear. It biases the density, so it fades as rows grow,
/// and is half gone when an average cluster has `FADING_ROWS`.
const WITHIN_FLOOR: f64 = 0.025;
const FADING_ROWS: f64 = 1500.0;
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
    /// Rows with uncorrelated columns.
    pub ridge_rows: f64,
    ridge_squares: DVector<f64>,
    /// What is added to each column's variance, and to how many rows of each cluster.
    floors: DVector<f64>,
    floor_rows: Vec<f64>,
    /// The part of `floors` that more rows would take away.
    fading_floors: DVector<f64>,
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
    /// `floor_rows` are the sizes that the clusters are expected to have.
    pub fn new(form: &Form, columns: &[ColumnSpread], floor_rows: Vec<f64>) -> Self {
        let (m, strength) = (columns.len() as f64, form.shrinkage);
        let rows_each = floor_rows.iter().sum::<f64>() / floor_rows.len() as f64;
        let blur = WITHIN_FLOOR / (1.0 + (rows_each / FADING_ROWS).powi(2));
        let ridge_rows = strength * RIDGE_ROWS + LEAST_ROWS;
        let within = DVector::from_iterator(columns.len(), columns.iter().map(|own| own.within));
        let floors = columns.iter().map(|column| {
            strength * (TIES_FLOOR * column.of_ties + blur * column.within)
                + LEAST_VARIANCE * column.within
        });
        let shapes_differ = matches!(form.scatter, Scatter::Full | Scatter::Diagonal);
        Self {
            share_rows: strength * SHARE_ROWS + LEAST_ROWS,
            lean_rows: strength * LEAN_ROWS + LEAST_ROWS,
            shape_rows: if shapes_differ { strength * SHAPE_ROWS * (m + 2.0) } else { 0.0 },
            ridge_rows,
            fading_floors: &within * (strength * blur),
            ridge_squares: within * ridge_rows,
            floors: DVector::from_iterator(columns.len(), floors),
            floor_rows,
            offset: columns.iter().map(|column| libm::log(column.within) + 1.0).sum(),
        }
    }

    /// Only what keeps a cluster without rows defined.
    pub fn least(form: &Form, k: usize, m: usize) -> Self {
        let column = ColumnSpread { within: 1.0, of_ties: 0.0 };
        Self::new(&Form { shrinkage: 0.0, ..*form }, &vec![column; m], vec![0.0; k])
    }

    /// Sizes each cluster's floor by its share of `rows`. If all had the same, the largest would be
    /// the thinnest on a column of ties, and for that take every row.
    pub fn follow(&mut self, mixture: &Mixture, rows: f64) {
        self.floor_rows = mixture.sizes(rows);
    }

    /// What the ridge and the floor add to the squares of cluster `j`.
    pub fn squares(&self, j: usize) -> DVector<f64> {
        &self.ridge_squares + &self.floors * self.floor_rows[j]
    }

    /// What they add to the variances of a cluster of `rows` rows, but for the floor that fades.
    pub fn added_variances(&self, rows: f64) -> Vec<f64> {
        (&self.ridge_squares / rows + &self.floors - &self.fading_floors).data.into()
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
        let each = density.clusters().enumerate().map(|(j, (cluster, own))| {
            let ridge = self.squares(j).dot(&own.precision.diagonal())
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
