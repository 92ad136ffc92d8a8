//! Ward's merging of clusters that are known only by their means and weights.

use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::solver::problem::comparable;
use crate::methods::centroid::space::Space;
use crate::numeric::linalg::{Matrix, add_scaled, difference};
use crate::numeric::ward::{self, Groups};

/// The `k` means that are left, and the rise in cost.
pub fn merge(
    space: &dyn Space,
    means: Matrix,
    weights: Vec<f64>,
    k: usize,
    worker: Worker,
) -> Result<(Matrix, f64)> {
    let (all, work) = (Vec::from_iter(0..means.n), 4.0 * means.d as f64);
    let mut groups = Means { space, means, weights, risen: 0.0 };
    let left = ward::merge(&mut groups, all, k, work, worker)?;
    Ok((groups.means.rows().select(left.into_iter())?, groups.risen))
}

struct Means<'a> {
    space: &'a dyn Space,
    means: Matrix,
    weights: Vec<f64>,
    risen: f64,
}

impl Means<'_> {
    fn union_cost(&self, a: usize, b: usize) -> f64 {
        let gap = self.space.squared_distance(self.means.row(a), self.means.row(b));
        gap / (1.0 / self.weights[a] + 1.0 / self.weights[b])
    }
}

impl Groups for Means<'_> {
    fn rise(&self, a: usize, b: usize) -> u64 {
        comparable(self.union_cost(a, b))
    }

    fn join(&mut self, a: usize, b: usize, _: &[usize]) {
        self.risen += self.union_cost(a, b);
        self.weights[a] += self.weights[b];
        if self.weights[b] > 0.0 {
            let gap = difference(self.means.row(b), self.means.row(a));
            add_scaled(self.means.row_mut(a), self.weights[b] / self.weights[a], &gap);
        }
    }
}
