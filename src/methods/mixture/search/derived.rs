//! Columns that are sums of others, as totals and shares are. A density has no bound on them, so its
//! size would say nothing of the clusters.

use super::pilot::Pilot;
use super::survey::Number;
use crate::error::Result;
use crate::numeric::linalg::dense::product;
use crate::numeric::linalg::{Matrix, add_scaled};

/// A column is derived if the earlier ones leave less than this share of its variance.
const ROUNDING: f64 = 1e-10;

/// The places of those among `numbers`, by the pilot's rows that have no holes.
pub fn derived(pilot: &Pilot, numbers: &[Number]) -> Result<Vec<usize>> {
    let is_whole = |row: &&[f64]| numbers.iter().all(|own| !row[own.at].is_nan());
    let (rows, d) =
        (Vec::from_iter(pilot.x.values.chunks(pilot.x.d).filter(is_whole)), numbers.len());
    if d < 2 || rows.len() <= d + 1 {
        return Ok(Vec::new());
    }
    let mut columns = Matrix::zeros(d, rows.len())?;
    for (out, own) in columns.values.chunks_mut(rows.len()).zip(numbers) {
        out.iter_mut()
            .zip(&rows)
            .for_each(|(out, row)| *out = own.straight.axis.enter(row[own.at]));
        let mean = out.iter().sum::<f64>() / rows.len() as f64;
        out.iter_mut().for_each(|out| *out -= mean);
    }
    let mut squares = product(columns.rows().view(), columns.rows().view().t())?;
    let whole = Vec::from_iter((0..d).map(|at| squares.row(at)[at]));
    let mut found = Vec::new();
    for (at, whole) in whole.into_iter().enumerate() {
        let pivot = squares.row(at).to_vec();
        if pivot[at] <= ROUNDING * whole {
            found.push(at);
            continue;
        }
        (at + 1..d).for_each(|later| {
            add_scaled(squares.row_mut(later), -pivot[later] / pivot[at], &pivot)
        });
    }
    Ok(found)
}
