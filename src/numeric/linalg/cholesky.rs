//! Cholesky factors with diagonal pivoting, for matrices that may be singular.

use super::matrix::{Matrix, add_scaled, scale};
use crate::error::Result;
use crate::exec::Worker;

/// `A = F' F + remainder`. Row `s` of `F` is zero at the pivots before `s`.
pub struct Cholesky {
    pub factor: Matrix,
    pub pivots: Vec<usize>,
    /// The remainder's diagonal, which is negative somewhere only if `A` is indefinite.
    pub remainder: Vec<f64>,
}

impl Cholesky {
    /// Takes the largest pivot until there are `max_rank` or none is above `floor`.
    pub fn new(
        n: usize,
        entry: impl Fn(usize, usize) -> f64,
        max_rank: usize,
        floor: f64,
        worker: Worker,
    ) -> Result<Self> {
        let mut remainder: Vec<f64> = (0..n).map(|i| entry(i, i)).collect();
        let mut factor = Matrix::zeros(max_rank.min(n), n)?;
        let mut pivots = Vec::new();
        while pivots.len() < factor.n {
            worker.check()?;
            let pivot =
                (0..n).fold(0, |best, i| if remainder[i] > remainder[best] { i } else { best });
            if remainder[pivot] <= floor {
                break;
            }
            let (earlier, row) = factor.values.split_at_mut(pivots.len() * n);
            let row = &mut row[..n];
            row.iter_mut().enumerate().for_each(|(j, value)| *value = entry(pivot, j));
            earlier.chunks(n).for_each(|earlier| add_scaled(row, -earlier[pivot], earlier));
            let root = remainder[pivot].sqrt();
            scale(row, 1.0 / root);
            pivots.iter().for_each(|&earlier| row[earlier] = 0.0);
            remainder.iter_mut().zip(&*row).for_each(|(left, value)| *left -= value * value);
            (row[pivot], remainder[pivot]) = (root, 0.0);
            pivots.push(pivot);
        }
        factor.truncate(pivots.len());
        Ok(Self { factor, pivots, remainder })
    }
}
