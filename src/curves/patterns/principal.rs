//! Leading principal axes, by subspace iteration.

use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::dense::{outer_products, product, symmetric_eigen};
use crate::numeric::linalg::{Matrix, Rows, scale};

/// Any axes that hold most of the variance will do, so two steps are enough.
const STEPS: usize = 2;
/// An axis with less than this share of the first one's variance is rounding.
const LEAST_VARIANCE: f64 = 1e-6;

pub struct Principal {
    /// Orthonormal rows.
    pub axes: Matrix,
    /// Each one's sum of squares.
    pub variances: Vec<f64>,
    pub scores: Matrix,
}

impl Principal {
    /// Of centred rows, from as many first guesses as are wanted. Those without variance are dropped.
    pub fn of(x: Rows, mut axes: Matrix, worker: Worker) -> Result<Self> {
        let scores_on = |axes: &Matrix| product(x.view(), axes.rows().view().t());
        for _ in 0..STEPS {
            worker.check()?;
            let spanning = product(scores_on(&axes)?.rows().view().t(), x.view())?;
            let (view, least) = (spanning.rows().view(), LEAST_VARIANCE * LEAST_VARIANCE);
            let (squares, turn) = above(&product(view, view.t())?, least)?;
            if squares.is_empty() {
                return Ok(Self { axes, variances: squares, scores: Matrix::default() });
            }
            axes = product(turn.rows().view(), view)?;
            let rows = axes.values.chunks_mut(x.d).zip(squares);
            rows.for_each(|(axis, square)| scale(axis, square.sqrt().recip()));
        }
        let scores = scores_on(&axes)?;
        let (variances, turn) = above(&outer_products(scores.rows())?, LEAST_VARIANCE)?;
        let scores = product(scores.rows().view(), turn.rows().view().t())?;
        Ok(Self { axes: product(turn.rows().view(), axes.rows().view())?, variances, scores })
    }
}

/// The eigenvalues above a share of the largest, and their vectors.
fn above(square: &Matrix, share: f64) -> Result<(Vec<f64>, Matrix)> {
    let (mut values, mut vectors) = symmetric_eigen(square.rows())?;
    let least = (share * values[0]).max(0.0);
    values.retain(|&value| value > least);
    vectors.truncate(values.len());
    Ok((values, vectors))
}
