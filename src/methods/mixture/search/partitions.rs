//! Hard partitions of the pilot, from which mixtures start.

use super::columns::Distribution;
use super::pilot::Pilot;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::{Effort, Partitioner};
use crate::numeric::linalg::dense::{product, symmetric_eigen};
use crate::numeric::linalg::{Matrix, Rows, add_scaled, scale};

/// How the pilot's rows are shown to a hard method. None merges rows that differ.
#[derive(Clone, Copy)]
pub enum View {
    /// Each column's ranks, which neither skew nor outliers sway.
    Ranks,
    /// Standardised, with the tails drawn in.
    Squashed,
    /// Standardised, which keeps the gaps between small groups.
    Standard,
    /// Whitened principal components, for long clusters that lie side by side.
    Sphered,
}

/// The starts, in turn. The first also sets the penalty's scale, so it is the sturdiest.
pub const VIEWS: [View; 4] = [View::Ranks, View::Squashed, View::Standard, View::Sphered];

/// The hard method's index radius: enough of a lean that it does not cut a tail off.
const RADIUS: f64 = 0.7;
/// A start need not be exact: these are the hard method's `n_init` and `rtol`.
const RESTARTS: usize = 3;
const TOLERANCE: f64 = 1e-4;

/// Past this many columns, eigenvectors would take seconds that cannot be cancelled.
const MOST_SPHERED: usize = 256;
/// A component with less than this share of a column's variance is not enlarged further.
const FAINT: f64 = 1e-3;

impl View {
    pub fn labels(self, pilot: &Pilot, k: usize, seed: u64, worker: Worker) -> Result<Vec<u32>> {
        let shown = self.show(pilot, k)?;
        let effort = Effort::Restarts { count: RESTARTS, rtol: TOLERANCE, moves: None };
        Partitioner { k, radius: RADIUS, seed, effort }.labels(shown.rows(), pilot.sample(), worker)
    }

    fn show(self, pilot: &Pilot, k: usize) -> Result<Matrix> {
        let mut shown = Matrix::zeros(pilot.x.n, pilot.columns.len())?;
        for (at, (&kept, column)) in pilot.frame.kept.iter().zip(&pilot.columns).enumerate() {
            let values = Distribution::of_column(&pilot.x, kept, &pilot.counts);
            let rank = values.ranks();
            for row in 0..shown.n {
                let value = Some(pilot.x.row(row)[kept]).filter(|value| !value.is_nan());
                let value = value.unwrap_or(column.median);
                let tame = value.clamp(column.fences.0, column.fences.1);
                let standard = (tame - column.median) / column.deviation
                    + libm::asinh(libm::asinh((value - tame) / column.deviation));
                shown.row_mut(row)[at] = match self {
                    Self::Standard | Self::Sphered => standard,
                    Self::Ranks => rank(value),
                    Self::Squashed => libm::asinh(standard),
                };
            }
        }
        match self {
            Self::Sphered if shown.d <= MOST_SPHERED => sphered(shown, &pilot.counts, k + 1),
            _ => Ok(shown),
        }
    }
}

/// The rows' principal components: the `leading` ones at variance 1, and the others faint.
fn sphered(mut rows: Matrix, counts: &[f64], leading: usize) -> Result<Matrix> {
    let (mut mean, total) = (vec![0.0; rows.d], counts.iter().sum::<f64>());
    (0..rows.n).for_each(|row| add_scaled(&mut mean, counts[row] / total, rows.row(row)));
    let mut weighted = Matrix::zeros(rows.n, rows.d)?;
    for (row, count) in counts.iter().enumerate() {
        add_scaled(rows.row_mut(row), -1.0, &mean);
        add_scaled(weighted.row_mut(row), count / total, rows.row(row));
    }
    let covariance = product(weighted.rows().view().t(), rows.rows().view())?;
    let (variances, mut axes) = symmetric_eigen(covariance.rows())?;
    for (at, variance) in variances.iter().enumerate() {
        let variance = if at < leading { variance.max(FAINT) } else { 1.0 / FAINT };
        scale(axes.row_mut(at), variance.sqrt().recip());
    }
    product(rows.rows().view(), axes.rows().view().t())
}

/// The centre nearest to each row, by the cells that both have.
pub fn nearest(x: Rows, centers: Rows) -> Vec<u32> {
    let label = |row: usize| {
        let square = |j: usize| -> f64 {
            let gaps = x.row(row).iter().zip(centers.row(j)).map(|(a, b)| (a - b) * (a - b));
            gaps.filter(|gap| !gap.is_nan()).sum()
        };
        let squares = (0..centers.n).map(|j| (square(j), j as u32));
        squares.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1)
    };
    (0..x.n).map(label).collect()
}
