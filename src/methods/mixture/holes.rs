//! Rows with missing cells.
//!
//! The density has no closed marginal, so such a row gets the member of the same family on its
//! observed columns, with their block of the scatter and the part of the index that they see.
//! Without a lean that is the exact marginal. Its `d` and `p` are those of the row completed by
//! regression on the observed cells, as in Ghahramani and Jordan (1994), "Supervised learning from
//! incomplete data via an EM approach".

use super::density::{Derived, log_volume};
use super::parameters::Cluster;
use crate::numeric::linalg::dot;

/// One row's holes in one cluster. It is reused from row to row.
#[derive(Default)]
pub struct Completion {
    /// For each hole, its value less the centre's.
    pub residuals: Vec<f64>,
    /// The scatter of the holes given the other cells.
    pub scatter: Vec<f64>,
    /// For each hole, the part of `L u` that the observed cells do not see.
    pub unseen: Vec<f64>,
    /// The squared length of the index that they do see.
    pub seen_square: f64,
    /// The determinant of [`Self::scatter`], as a log.
    log_determinant: f64,
    scratch: Vec<f64>,
}

impl Completion {
    /// `row` may hold anything finite in its `holes`.
    pub fn complete(&mut self, row: &[f64], holes: &[usize], cluster: &Cluster, own: &Derived) {
        let (m, precision) = (row.len(), own.precision.as_slice());
        self.scatter.clear();
        for &a in holes {
            self.scatter.extend(holes.iter().map(|&b| precision[a * m + b]));
        }
        self.log_determinant = -invert(&mut self.scatter, holes.len());

        self.scratch.clear();
        self.scratch.extend(row.iter().zip(cluster.center.as_slice()).map(|(x, c)| x - c));
        holes.iter().for_each(|&hole| self.scratch[hole] = 0.0);
        for &hole in holes {
            let pull = dot(&precision[hole * m..][..m], &self.scratch[..m]);
            self.scratch.push(-pull);
        }
        self.scratch.extend(holes.iter().map(|&hole| own.gradient[hole]));
        let (pulls, gradient) = self.scratch[m..].split_at(holes.len());
        for (out, vector) in [(&mut self.residuals, pulls), (&mut self.unseen, gradient)] {
            out.clear();
            out.extend(self.scatter.chunks_exact(holes.len()).map(|row| dot(row, vector)));
        }
        let square = dot(cluster.index.as_slice(), cluster.index.as_slice());
        self.seen_square = (square - dot(&self.unseen, gradient)).max(0.0).min(square);
    }

    /// The log of what divides the generator on the `observed` cells.
    pub fn log_divisor(&self, observed: f64, own: &Derived) -> f64 {
        own.log_size - self.log_determinant / 2.0 + log_volume(self.seen_square, observed)
    }
}

/// Inverts a positive definite matrix by sweeps, and returns the log of its determinant. It runs
/// for each row in each cluster on a handful of values, so it must not allocate.
fn invert(matrix: &mut [f64], size: usize) -> f64 {
    let mut log_determinant = 0.0;
    for sweep in 0..size {
        let pivot = matrix[sweep * size + sweep].max(f64::MIN_POSITIVE.sqrt());
        log_determinant += libm::log(pivot);
        matrix[sweep * size + sweep] = 1.0;
        matrix[sweep * size..][..size].iter_mut().for_each(|entry| *entry /= pivot);
        for row in (0..size).filter(|&row| row != sweep) {
            let factor = std::mem::take(&mut matrix[row * size + sweep]);
            for column in 0..size {
                matrix[row * size + column] -= factor * matrix[sweep * size + column];
            }
        }
    }
    log_determinant
}
