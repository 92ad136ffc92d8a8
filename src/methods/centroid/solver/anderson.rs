//! Anderson acceleration: mixes the latest steps so that their residuals cancel as far as they can
//! (Walker and Ni 2011, "Anderson acceleration for fixed-point iterations").

use std::collections::VecDeque;

use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::expectile::Curvature;
use crate::methods::centroid::space::Space;
use crate::numeric::linalg::add_scaled;

/// Differences of steps that are remembered.
const DEPTH: usize = 3;
/// Added to the normal equations' diagonal, relatively, since successive steps are nearly parallel.
const DAMPING: f64 = 1e-6;
/// A coefficient this large extrapolates from rounding.
const WILD_MIX: f64 = 1e3;
/// The history's size, in copies of the centres.
pub const COPIES: usize = 4 * (DEPTH + 2);

/// Where a step led, and its move scaled by curvature: all centres, then all indices.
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
    /// Their inner products with the latest residual.
    overlaps: [f64; DEPTH],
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
        curvatures: &[Curvature],
    ) -> Clusters {
        let centers = curvatures.iter().map(|curvature| curvature.center);
        let factors = Vec::from_iter(
            centers.chain(curvatures.iter().map(|curvature| curvature.index)).map(f64::sqrt),
        );
        let width = space.width();
        let inner = |a: &[f64], b: &[f64]| {
            a.chunks(width).zip(b.chunks(width)).map(|(a, b)| space.inner(a, b)).sum::<f64>()
        };
        let result = [&to.centers.values[..], &to.indices.values].concat();
        let mut residual = Vec::with_capacity(result.len());
        let before = from.centers.values.chunks(width).chain(from.indices.values.chunks(width));
        for ((to, from), factor) in result.chunks(width).zip(before).zip(&factors) {
            residual.extend(to.iter().zip(from).map(|(to, from)| (to - from) * factor));
        }

        if let Some(mut change) = self.latest.take() {
            for (old, new) in [(&mut change.result, &result), (&mut change.residual, &residual)] {
                old.iter_mut().zip(new).for_each(|(old, new)| *old = new - *old);
            }
            self.changes.truncate(DEPTH - 1);
            self.changes.push_front(change);
            self.products.rotate_right(1);
            self.products.iter_mut().for_each(|row| row.rotate_right(1));
            self.overlaps.rotate_right(1);
            for (i, change) in self.changes.iter().enumerate() {
                self.products[0][i] = inner(&self.changes[0].residual, &change.residual);
                self.products[i][0] = self.products[0][i];
                self.overlaps[i] += self.products[0][i];
            }
            self.overlaps[0] = inner(&self.changes[0].residual, &residual);
        }
        let mut mix = self.overlaps[..self.changes.len()].to_vec();
        let mut next = to.clone();
        if solve(self.products, &mut mix) {
            let mut correction = vec![0.0; result.len()];
            for (change, amount) in self.changes.iter().zip(mix) {
                add_scaled(&mut correction, -amount, &change.result);
            }
            let vectors = residual.chunks(width).zip(correction.chunks(width));
            let onward: f64 = (vectors.zip(factors))
                .map(|((step, extra), factor)| {
                    space.inner(step, step) + factor * space.inner(step, extra)
                })
                .sum();
            // A guess behind the start points at a saddle that the steps are leaving, so go the other way.
            let sign = if onward < 0.0 { -1.0 } else { 1.0 };
            let (centers, indices) = correction.split_at(to.centers.values.len());
            add_scaled(&mut next.centers.values, sign, centers);
            add_scaled(&mut next.indices.values, sign, indices);
        }
        self.latest = Some(Record { result, residual });
        next
    }
}

/// Solves the normal equations in place, slightly damped. Fails if the answer is wild.
fn solve(mut matrix: [[f64; DEPTH]; DEPTH], values: &mut [f64]) -> bool {
    let size = values.len();
    (0..size).for_each(|i| matrix[i][i] *= 1.0 + DAMPING);
    for pivot in 0..size {
        for i in (0..size).filter(|&i| i != pivot) {
            let (factor, row) = (matrix[i][pivot] / matrix[pivot][pivot], matrix[pivot]);
            add_scaled(&mut matrix[i], -factor, &row);
            values[i] -= factor * values[pivot];
        }
    }
    (0..size).for_each(|i| values[i] /= matrix[i][i]);
    values.iter().all(|value| value.abs() < WILD_MIX)
}
