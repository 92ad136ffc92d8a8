//! Whether a kernel is too narrow for its data. When nearly all its values are 0, every row is as
//! far from one cluster as from another, and a fit gives one huge cluster and a few specks.

use super::{Basis, Kernel};
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::Matrix;

/// A kernel value counts as 0 up to here. A row's value with itself is 1.
const NEGLIGIBLE: f64 = 1e-3;
/// A kernel is degenerate if a row reaches less than this share of an average cluster.
const LEAST_OF_A_CLUSTER: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Reach {
    /// Of the pairs of rows, those whose value is not negligible.
    pub share: f64,
}

impl Reach {
    /// From some of the rows, as the kernel sees them. None for a single row.
    pub fn among(kernel: &Kernel, points: Matrix, worker: Worker) -> Result<Option<Self>> {
        let (n, basis) = (points.n, Basis::new(kernel, points)?);
        let (mut values, mut reached) = (vec![0.0; n], 0);
        for i in 1..n {
            worker.check()?;
            basis.fill(basis.points.rows().slice(i..i + 1), 0..i, &mut values, n)?;
            reached += values[..i].iter().filter(|&&value| value > NEGLIGIBLE).count();
        }
        Ok((n > 1).then(|| Self { share: reached as f64 / (n * (n - 1) / 2) as f64 }))
    }

    /// One cluster is right whatever the kernel.
    pub fn is_degenerate(self, k: usize) -> bool {
        k > 1 && self.share * (k as f64) < LEAST_OF_A_CLUSTER
    }
}
