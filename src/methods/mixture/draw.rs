//! Exact draws from a mixture.

use nalgebra::DVector;
use rand::{Rng, RngExt};
use rand_distr::{ChiSquared, StandardNormal};

use super::likeliest::Likeliest;
use super::parameters::{Cluster, Mixture};
use crate::error::Result;
use crate::numeric::linalg::{Matrix, add_scaled};

impl Likeliest {
    /// Transformed rows, and the clusters that they came from.
    pub fn draws(&self, n: usize, random: &mut impl Rng) -> Result<(Matrix, Vec<u32>)> {
        let mut rows = Matrix::zeros(n, self.frame.axes.len())?;
        let labels = (0..n).map(|row| self.draw(random, rows.row_mut(row)) as u32).collect();
        Ok((rows, labels))
    }

    /// Writes a row, and returns its cluster.
    fn draw(&self, random: &mut impl Rng, row: &mut [f64]) -> usize {
        let ((label, point), frame) = (self.mixture().draw(random), &self.frame);
        let mut places = frame.expand(point.as_slice());
        if let Some(projection) = &frame.projection {
            let mut rest = Vec::from_iter(places.iter().map(|_| random.sample(StandardNormal)));
            projection.remove_from(&mut rest, &mut vec![0.0; point.len()]);
            add_scaled(&mut places, projection.variance.sqrt(), &rest);
        }
        let chances = self.mixture().clusters[label].chances.as_slice();
        frame.leave(&places, chances, row);
        for &column in &frame.common_numbers {
            row[column] = frame.axes[column].leave(random.sample(StandardNormal));
        }
        for (category, chances) in frame.all_chances(chances).filter(|own| !own.0.is_constant()) {
            category.write(pick(chances.iter().copied(), random), row);
        }
        label
    }
}

fn pick(chances: impl ExactSizeIterator<Item = f64>, random: &mut impl Rng) -> usize {
    let (mut rest, last): (f64, _) = (random.random(), chances.len() - 1);
    let reached = |chance| {
        rest -= chance;
        rest < 0.0
    };
    chances.take(last).position(reached).unwrap_or(last)
}

impl Mixture {
    /// A cluster's number, and coordinates from it.
    fn draw(&self, random: &mut impl Rng) -> (usize, DVector<f64>) {
        let label = pick(self.clusters.iter().map(|cluster| cluster.share), random);
        let Cluster { center, root, index, .. } = &self.clusters[label];

        // The cost is independent of the direction, and distributed as it is without a lean.
        let normal = DVector::<f64>::from_fn(self.width(), |_, _| random.sample(StandardNormal));
        let mut cost = normal.norm_squared();
        if self.degrees.is_finite() {
            let divisor = ChiSquared::new(self.degrees).expect("degrees of freedom are positive");
            cost *= self.degrees / random.sample(divisor);
        }
        let direction = lean(normal.normalize(), index, random.random());
        let distance = (cost / (1.0 + index.dot(&direction))).sqrt();
        (label, center + root * direction * distance)
    }
}

/// Turns a uniform direction into one with density `(1 + <u, e>)^(-m/2)`. That is the Poisson
/// kernel of a point in the unit ball, so by Malmheden's theorem it is an end of a uniform chord
/// through that point, with the chances that make the point their mean.
fn lean(chord: DVector<f64>, index: &DVector<f64>, uniform: f64) -> DVector<f64> {
    let point = index / -(1.0 + (1.0 - index.norm_squared()).sqrt());
    let along = point.dot(&chord);
    let half = (along * along + 1.0 - point.norm_squared()).sqrt();
    let (ahead, behind) = (half - along, half + along);
    point + chord * if uniform * (ahead + behind) < behind { ahead } else { -behind }
}
