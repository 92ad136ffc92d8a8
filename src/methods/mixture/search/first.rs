//! From a partition of the pilot to the moments of its parts.

use nalgebra::{DMatrix, DVector};

use super::columns::Distribution;
use super::pilot::Pilot;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::mixture::penalty::ColumnSpread;
use crate::methods::mixture::step::{Evidence, Part};
use crate::numeric::linalg::Matrix;
use crate::numeric::linalg::dense::product;

/// A column that is constant within each part still gets this share of its variance.
const LEAST_WITHIN: f64 = 1e-12;

/// In the frame. With `tames`, a row far from the rest of its part counts as if it were less far.
pub fn parts(
    pilot: &Pilot,
    labels: &[u32],
    k: usize,
    tames: bool,
    worker: Worker,
) -> Result<Vec<Part>> {
    let m = pilot.columns.len();
    worker.map((pilot.x.n * m * (m + 50)) as f64, 0..k, |_, j| {
        let members = Vec::from_iter((0..labels.len()).filter(|&row| labels[row] as usize == j));
        let counts = Vec::from_iter(members.iter().map(|&row| pilot.counts[row]));
        let mut rows = Matrix::zeros(members.len(), m)?;
        for (place, &row) in members.iter().enumerate() {
            pilot.frame.enter(pilot.x.row(row), rows.row_mut(place));
        }
        let (total, mut mean) = (counts.iter().sum::<f64>(), DVector::zeros(m));
        for (at, (column, &kept)) in pilot.columns.iter().zip(&pilot.frame.kept).enumerate() {
            let median = Distribution::of_column(&rows, at, &counts).quantile(0.5);
            let span = (column.fences.1 - column.fences.0) * pilot.frame.factors[kept];
            let reach = if tames { span / 2.0 } else { f64::INFINITY };
            for (cell, count) in rows.values.iter_mut().skip(at).step_by(m).zip(&counts) {
                *cell =
                    if cell.is_nan() { median } else { cell.clamp(median - reach, median + reach) };
                mean[at] += *cell * count / total;
            }
        }
        for (row, count) in rows.values.chunks_mut(m).zip(&counts) {
            row.iter_mut()
                .zip(&mean)
                .for_each(|(cell, mean)| *cell = (*cell - mean) * count.sqrt());
        }
        let squares = product(rows.rows().view().t(), rows.rows().view())?;
        let squares = DMatrix::from_vec(m, m, squares.values);
        Ok(Part { mean, evidence: Evidence { squares, rows: total } })
    })
}

/// What the penalty needs of each column, in the frame.
pub fn spreads(pilot: &Pilot, parts: &[Part]) -> Vec<ColumnSpread> {
    let rows: f64 = parts.iter().map(|part| part.evidence.rows).sum();
    let spread = |(at, &kept): (usize, &usize)| {
        let column = &pilot.columns[at];
        let variance =
            (column.deviation * pilot.frame.factors[kept]).powi(2).max(f64::EPSILON.powi(4));
        let squares: f64 = parts.iter().map(|part| part.evidence.squares[(at, at)]).sum();
        // On a rounded Gaussian, this is the variance of the rounding.
        let of_ties = variance * column.ties * column.ties;
        ColumnSpread { within: (squares / rows).max(LEAST_WITHIN * variance), of_ties }
    };
    pilot.frame.kept.iter().enumerate().map(spread).collect()
}
