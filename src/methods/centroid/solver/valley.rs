//! Coordinates in which a centre and its index move together.
//!
//! An index drags its centre along: the centre rests at a *pivot*, near the mean, plus `drag` times
//! the index. In a round cluster every direction of the index is almost equally good, so the cost
//! has a flat, curved valley, along which steps of centre and index in turn only creep. In the
//! pivot and the index's direction that valley is straight, and its curvature is nearly known.
//!
//! A point has two rows for each cluster: the pivot, then the index.

use super::run::State;
use crate::error::Result;
use crate::methods::centroid::clusters::{Clusters, InnerProduct};
use crate::methods::centroid::expectile::{Step, best_response};
use crate::numeric::linalg::{Matrix, add_scaled, difference, scale};

/// An index is taken to be at least this share as stiff as it is with its centre held.
const LEAST_STIFFNESS: f64 = 0.05;
/// The square of how far a centre may land from the plain step's, in units of its rows' mean cost.
const LONGEST_LEAP: f64 = 100.0;
/// A centre may carry this many times the rounding of a mean of its rows.
const MOST_ROUNDING: f64 = 50.0;

enum Motion {
    /// Only the centre moves.
    Shifts,
    Turns {
        drag: f64,
    },
    /// No slope leads where it should go, since it has no spread, or its index is 0 or points the
    /// wrong way. So its centre takes the plain step, and it gets this index.
    Jumps(Vec<f64>),
}

/// The cost about the clusters of one state.
pub struct Slope<'a> {
    space: &'a dyn InnerProduct,
    radius: f64,
    pub gradient: Matrix,
    /// One over the curvature in each row, or 0 where that follows no slope.
    pub yields: Vec<f64>,
    motions: Vec<Motion>,
}

impl<'a> Slope<'a> {
    pub fn new(
        space: &'a dyn InnerProduct,
        state: &State,
        plain: &Step,
        radius: f64,
    ) -> Result<Self> {
        let k = state.clusters.k();
        let gradient = Matrix::zeros(2 * k, state.clusters.centers.d)?;
        let mut slope =
            Self { space, radius, gradient, yields: vec![0.0; 2 * k], motions: Vec::new() };
        slope.motions = (0..k).map(|j| slope.measure(j, state, plain)).collect();
        Ok(slope)
    }

    /// Fills in the rows of cluster `j`.
    fn measure(&mut self, j: usize, State { clusters, summary }: &State, plain: &Step) -> Motion {
        let (space, radius, index) = (self.space, self.radius, clusters.indices.row(j));
        let (weight, cost, distances) =
            (summary.weights[j], summary.costs[j], summary.distances[j]);
        let mut response = index.to_vec();
        if summary.counts[j] == 1.0 || cost == 0.0 {
            return Motion::Jumps(response);
        }
        // Across the index, a centre's curvature is the sum of `2 + p / d`: here by a ratio of sums.
        let leaning = space.inner(index, summary.skews.row(j));
        let curvature = weight * (2.0 + (leaning / (cost - leaning)).clamp(-1.0, 1.0));
        let mut rise = difference(clusters.centers.row(j), plain.centers.row(j));
        scale(&mut rise, 2.0 * weight);

        // The skew as it will be about the next centre, and then about the pivot.
        let (drag, mut skew) = (distances / curvature, summary.skews.row(j).to_vec());
        add_scaled(&mut skew, drag, &rise);
        let mut motion = Motion::Shifts;
        if plain.responds[j]
            && let Some(length) = best_response(space, summary, j, &skew, radius, &mut response)
        {
            if space.inner(index, &response) <= 0.0 {
                return Motion::Jumps(response);
            }
            add_scaled(&mut skew, drag * distances, index);
            let stiffness = best_response(space, summary, j, &skew, radius, &mut response);
            let along = space.inner(index, &skew) / radius / radius;
            add_scaled(&mut skew, -along, index);
            // A kernel's index that no step turns would keep whatever rounding it began with.
            let relative = Vec::from_iter(skew.iter().map(|value| value / cost));
            if space.norm(&relative) < space.rounding(&relative) {
                return Motion::Jumps(plain.indices.row(j).to_vec());
            }
            self.gradient.row_mut(2 * j + 1).copy_from_slice(&skew);
            self.yields[2 * j + 1] =
                radius / stiffness.unwrap_or(0.0).max(LEAST_STIFFNESS * length);
            motion = Motion::Turns { drag };
        }
        self.gradient.row_mut(2 * j).copy_from_slice(&rise);
        self.yields[2 * j] = 1.0 / curvature;
        motion
    }

    /// The clusters after a `step`, which becomes the step as it was taken.
    pub fn follow(&self, state: &State, plain: &Step, step: &mut Matrix) -> Clusters {
        let (mut next, width) = (state.clusters.clone(), step.d);
        for (j, own) in step.values.chunks_mut(2 * width).enumerate() {
            let (shift, turn) = own.split_at_mut(width);
            let (center, index) = (next.centers.row_mut(j), next.indices.row_mut(j));
            add_scaled(center, 1.0, shift);
            if let Motion::Turns { drag } = self.motions[j] {
                add_scaled(index, 1.0, turn);
                scale(index, self.radius / self.space.norm(index));
                turn.copy_from_slice(&difference(index, state.clusters.indices.row(j)));
                add_scaled(center, drag, turn);
            } else {
                turn.fill(0.0);
            }
            let jump = match &self.motions[j] {
                Motion::Jumps(response) => Some(&response[..]),
                _ => (!self.is_sound(j, center, index, state, plain)).then(|| plain.indices.row(j)),
            };
            if let Some(response) = jump {
                center.copy_from_slice(plain.centers.row(j));
                index.copy_from_slice(response);
                own.fill(0.0);
            }
        }
        next
    }

    /// Whether cluster `j` may go there. In a kernel's space the cost does not see weights that
    /// cancel, and may gain by drift, so nothing else keeps the steps from piling up either.
    fn is_sound(
        &self,
        j: usize,
        center: &[f64],
        index: &[f64],
        state: &State,
        plain: &Step,
    ) -> bool {
        let (space, summary) = (self.space, &state.summary);
        let mean_cost = summary.costs[j] / summary.weights[j];
        // The rows' mean, weighted by distance: no weights cancel in it, whatever came before.
        let mut mean = state.clusters.centers.row(j).to_vec();
        add_scaled(&mut mean, 1.0 / summary.distances[j], summary.skews.row(j));
        let allowed = MOST_ROUNDING * space.rounding(&mean);
        space.squared_distance(center, plain.centers.row(j)) <= LONGEST_LEAP * mean_cost
            && space.rounding(center) <= allowed
            && space.rounding(index) * mean_cost.sqrt() <= allowed
            && !(space.has_drifted(center) || space.has_drifted(index))
    }
}
