//! Geometric expectiles: a centre takes a gradient step of size 1, and an index points against
//! its cluster's skew, the weighted sum of `d t`.
//!
//! The loss's Hessian has its eigenvalues in `[1 - r, 1 + r]`, so either move alone descends.

use super::clusters::{Clusters, InnerProduct, Summary};
use crate::error::{Error, ErrorKind, Result};
use crate::numeric::linalg::{Matrix, add_scaled, difference, dot, scale};

/// A skew no larger than this share of its cluster's cost is the rounding of a sum that cancels.
const NEGLIGIBLE_SKEW: f64 = 1e-12;

/// The lengths of indices that the caller gave as `name`, if all are below 1.
pub fn index_lengths(name: &str, indices: &Matrix) -> Result<Vec<f64>> {
    let lengths = Vec::from_iter(indices.values.chunks(indices.d).map(|u| dot(u, u).sqrt()));
    let Some(j) = lengths.iter().position(|length| !(0.0..1.0).contains(length)) else {
        return Ok(lengths);
    };
    Err(Error::positioned(ErrorKind::Argument, |base| {
        format!("row {} of {name} has norm {:?}; it must be below 1", j + base, lengths[j])
    }))
}

/// Takes the unit step from `center`, given the weighted sum of `pull * t`, which it uses up.
pub fn step_center(
    center: &mut [f64],
    pulled: &mut [f64],
    index: &[f64],
    distances: f64,
    weight: f64,
) {
    add_scaled(pulled, distances / 2.0, index);
    center.iter_mut().zip(pulled).for_each(|(center, descent)| *center += *descent / weight);
}

/// [`step_center`] where residuals cannot be formed, but for the rows' own terms: the caller adds
/// the weighted mean of `pull * x`, whose factors add up to `pulls`.
pub fn step_center_less_rows(
    center: &mut [f64],
    pulls: f64,
    index: &[f64],
    distances: f64,
    weight: f64,
) {
    scale(center, 1.0 - pulls);
    add_scaled(center, distances / (2.0 * weight), index);
}

/// Sets `index` to `-radius * skew / |skew|` and returns `|skew|`. If the skew of cluster `j` is
/// nothing but rounding, the index stays.
pub fn best_response(
    space: &dyn InnerProduct,
    summary: &Summary,
    j: usize,
    skew: &[f64],
    radius: f64,
    index: &mut [f64],
) -> Option<f64> {
    // The skew is about as large as the cost, so its own square could overflow.
    let size =
        summary.costs[j].max(summary.distances[j] * (summary.distances[j] / summary.weights[j]));
    let relative: Vec<f64> = skew.iter().map(|value| value / size).collect();
    let norm = space.norm(&relative);
    let significant = size > 0.0 && norm > NEGLIGIBLE_SKEW + space.rounding(&relative);
    significant.then(|| {
        index.iter_mut().zip(relative).for_each(|(index, skew)| *index = -radius / norm * skew);
        norm * size
    })
}

/// Where each centre and each index would go if the other stayed, and the fall in cost that
/// either move promises.
pub struct Step {
    pub centers: Matrix,
    pub indices: Matrix,
    center_gains: Vec<f64>,
    index_gains: Vec<f64>,
    /// Whether each index has a skew to respond to.
    pub responds: Vec<bool>,
}

impl Step {
    /// `centers` are the summary's targets, but for the `lone` clusters, which sit on their one
    /// row. Indices take the best response of norm `radius`, or stay if there is none.
    pub fn new(
        space: &dyn InnerProduct,
        clusters: &Clusters,
        summary: &Summary,
        centers: Matrix,
        lone: &[usize],
        radius: Option<f64>,
    ) -> Self {
        let (k, mut indices) = (clusters.k(), clusters.indices.clone());
        let (mut center_gains, mut index_gains, mut responds) =
            (vec![0.0; k], vec![0.0; k], vec![false; k]);
        for j in 0..k {
            let (shift, skew) =
                (difference(centers.row(j), clusters.centers.row(j)), summary.skews.row(j));
            center_gains[j] = summary.weights[j] * space.inner(&shift, &shift).max(0.0);
            if let Some(radius) = radius
                && let Some(length) =
                    best_response(space, summary, j, skew, radius, indices.row_mut(j))
            {
                index_gains[j] =
                    (space.inner(clusters.indices.row(j), skew) + radius * length).max(0.0);
                responds[j] = true;
            }
        }
        for &j in lone {
            (center_gains[j], index_gains[j], responds[j]) = (summary.costs[j], 0.0, false);
        }
        Self { centers, indices, center_gains, index_gains, responds }
    }

    pub fn promise(&self) -> f64 {
        self.center_gains.iter().chain(&self.index_gains).sum()
    }

    /// Moves each cluster's centre or its index, whichever promises more. This cannot ascend.
    pub fn alternating(&self, clusters: &Clusters) -> Clusters {
        let mut next = clusters.clone();
        for j in 0..next.k() {
            match self.center_gains[j] >= self.index_gains[j] {
                true => next.centers.row_mut(j).copy_from_slice(self.centers.row(j)),
                false => next.indices.row_mut(j).copy_from_slice(self.indices.row(j)),
            }
        }
        next
    }
}
