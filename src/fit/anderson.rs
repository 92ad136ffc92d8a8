//! Anderson acceleration: mixes the latest steps so that their residuals cancel as far as they can.

use std::collections::VecDeque;

use crate::matrix::{add_scaled, difference, scale};
use crate::space::{Clusters, Space};

/// Differences of steps that are remembered.
const DEPTH: usize = 5;
/// The history's size, in copies of the centres.
pub const COPIES: usize = 4 * (DEPTH + 2);

/// Where a step led, and its move scaled by stiffness: all centres, then all indices.
struct Record {
    result: Vec<f64>,
    residual: Vec<f64>,
}

#[derive(Default)]
pub struct Anderson {
    latest: Option<Record>,
    /// Differences of consecutive records, newest first.
    changes: VecDeque<Record>,
    /// Inner products of the changes' residuals.
    products: [[f64; DEPTH]; DEPTH],
}

impl Anderson {
    pub fn forget(&mut self) {
        *self = Self::default();
    }

    /// A better guess than the plain step from `from` to `to`.
    pub fn extrapolate(
        &mut self,
        space: &dyn Space,
        from: &Clusters,
        to: &Clusters,
        stiffness: &[[f64; 2]],
    ) -> Clusters {
        let width = space.width();
        let inner = |a: &[f64], b: &[f64]| {
            a.chunks(width).zip(b.chunks(width)).map(|(a, b)| space.inner(a, b)).sum::<f64>()
        };
        let flatten =
            |clusters: &Clusters| [&clusters.centers.values[..], &clusters.indices.values].concat();
        let result = flatten(to);
        let mut residual = difference(&result, &flatten(from));
        let factors = (0..2).flat_map(|side| stiffness.iter().map(move |pair| pair[side].sqrt()));
        residual.chunks_mut(width).zip(factors).for_each(|(vector, factor)| scale(vector, factor));

        if let Some(latest) = self.latest.take() {
            self.changes.truncate(DEPTH - 1);
            self.changes.push_front(Record {
                result: difference(&result, &latest.result),
                residual: difference(&residual, &latest.residual),
            });
            self.products.rotate_right(1);
            self.products.iter_mut().for_each(|row| row.rotate_right(1));
            for (i, change) in self.changes.iter().enumerate() {
                self.products[0][i] = inner(&self.changes[0].residual, &change.residual);
                self.products[i][0] = self.products[0][i];
            }
        }
        let mut mix: Vec<f64> =
            self.changes.iter().map(|change| inner(&change.residual, &residual)).collect();
        let mut next = to.clone();
        if solve(self.products, &mut mix) {
            for (change, amount) in self.changes.iter().zip(mix) {
                let (centers, indices) = change.result.split_at(to.centers.values.len());
                add_scaled(&mut next.centers.values, -amount, centers);
                add_scaled(&mut next.indices.values, -amount, indices);
            }
        }
        self.latest = Some(Record { result, residual });
        next
    }
}

/// Solves the normal equations in place, slightly damped. Fails if the answer is wild.
fn solve(mut matrix: [[f64; DEPTH]; DEPTH], values: &mut [f64]) -> bool {
    let size = values.len();
    (0..size).for_each(|i| matrix[i][i] *= 1.0 + 1e-6);
    for pivot in 0..size {
        for i in (0..size).filter(|&i| i != pivot) {
            let (factor, row) = (matrix[i][pivot] / matrix[pivot][pivot], matrix[pivot]);
            add_scaled(&mut matrix[i], -factor, &row);
            values[i] -= factor * values[pivot];
        }
    }
    (0..size).for_each(|i| values[i] /= matrix[i][i]);
    values.iter().all(|value| value.abs() < 1e3)
}
