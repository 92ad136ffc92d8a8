//! Learns the cost's curvature from the latest steps (Nocedal 1980, "Updating quasi-Newton matrices
//! with limited storage"). A point is a matrix, whose rows are vectors of some space.

use std::collections::VecDeque;

use crate::methods::centroid::clusters::InnerProduct;
use crate::numeric::linalg::{Matrix, add_scaled, scale};

/// Steps that are remembered.
const DEPTH: usize = 5;
/// A step counts as having flattened the slope by at least this share, which keeps the curvature
/// positive, and makes steps grow fivefold where it is not.
const LEAST_FLATTENING: f64 = 0.2;
/// The latest step may correct the given curvatures within these factors.
const LEAST_STRETCH: f64 = 0.3;
const MOST_STRETCH: f64 = 10.0;
/// A step that gained less than this share of what lies ahead is forgotten: to stretch it so far
/// would magnify its rounding.
const LEAST_SIZE: f64 = 1e-4;
/// What a solver holds for this, in copies of the centres.
pub const COPIES: usize = 4 * (DEPTH + 2);

struct Secant {
    step: Matrix,
    /// In the gradient.
    change: Matrix,
    product: f64,
}

pub struct Memory<'a> {
    space: &'a dyn InnerProduct,
    /// Newest first.
    secants: VecDeque<Secant>,
}

impl<'a> Memory<'a> {
    pub fn new(space: &'a dyn InnerProduct) -> Self {
        Self { space, secants: VecDeque::new() }
    }

    pub fn forget(&mut self) {
        self.secants.clear();
    }

    pub fn inner(&self, a: &Matrix, b: &Matrix) -> f64 {
        (0..a.n).map(|at| self.space.inner(a.row(at), b.row(at))).sum()
    }

    /// Notes a step, and the gradients before and after it.
    pub fn learn(&mut self, step: Matrix, before: &Matrix, after: &Matrix) {
        let steepness = -self.inner(&step, before);
        let left = (-self.inner(&step, after) / steepness).max(0.0);
        let mut change = after.clone();
        add_scaled(&mut change.values, -(left + LEAST_FLATTENING).max(1.0), &before.values);
        let product = self.inner(&step, &change);
        if steepness > 0.0 && product > 0.0 {
            self.secants.truncate(DEPTH - 1);
            self.secants.push_front(Secant { step, change, product });
        }
    }

    /// The step to the model's minimum, given a guess at one over each row's curvature.
    pub fn step(&mut self, gradient: &Matrix, yields: &[f64]) -> Matrix {
        let yielded = |mut vectors: Matrix, factor: f64| {
            (0..vectors.n).for_each(|at| scale(vectors.row_mut(at), factor * yields[at]));
            vectors
        };
        let ahead = self.inner(gradient, &yielded(gradient.clone(), 1.0));
        self.secants.retain(|secant| secant.product > LEAST_SIZE * ahead);
        let mut step = gradient.clone();
        let mut amounts = Vec::with_capacity(DEPTH);
        for secant in &self.secants {
            let amount = self.inner(&secant.step, &step) / secant.product;
            add_scaled(&mut step.values, -amount, &secant.change.values);
            amounts.push(amount);
        }
        let stretch = self.secants.front().map_or(1.0, |Secant { change, product, .. }| {
            let guessed = self.inner(change, &yielded(change.clone(), 1.0));
            (product / guessed).clamp(LEAST_STRETCH, MOST_STRETCH)
        });
        let mut step = yielded(step, -stretch);
        for (secant, amount) in self.secants.iter().zip(amounts).rev() {
            let back = self.inner(&secant.change, &step) / secant.product;
            add_scaled(&mut step.values, -amount - back, &secant.step.values);
        }
        step
    }
}
