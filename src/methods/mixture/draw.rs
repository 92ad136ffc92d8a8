//! Exact draws from a mixture.

use nalgebra::DVector;
use rand::{Rng, RngExt};
use rand_distr::{ChiSquared, StandardNormal};

use super::parameters::{Cluster, Mixture};

impl Mixture {
    /// A cluster's number, and a row from it.
    pub fn draw(&self, random: &mut impl Rng) -> (usize, DVector<f64>) {
        let mut rest: f64 = random.random();
        let reached = |cluster: &Cluster| {
            rest -= cluster.share;
            rest < 0.0
        };
        let label = self.clusters.iter().position(reached).unwrap_or(self.k() - 1);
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
