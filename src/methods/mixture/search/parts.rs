//! The moments of a hard partition's clusters.

use nalgebra::{DMatrix, DVector};

use super::column::{Bulk, quantile, sorted};
use super::design::Design;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::mixture::density::factorise;
use crate::methods::mixture::step::{Evidence, Part};
use crate::numeric::linalg::dense::product;
use crate::numeric::linalg::{Matrix, dot};

/// A coordinate that is constant within each cluster still has this share of its variance there.
const LEAST_WITHIN: f64 = 1e-20;
/// The least variance, as a share of that within clusters, whatever the shrinkage.
pub const LEAST_VARIANCE: f64 = 1e-10;

impl Design {
    /// With `tames`, a row far from the rest of its part counts as if it were less far.
    pub fn parts(
        &self,
        labels: &[u32],
        counts: &[f64],
        k: usize,
        tames: bool,
        worker: Worker,
    ) -> Result<Vec<Part>> {
        let m = self.bulks.len();
        worker.map((self.points.n * m * (m + 50)) as f64, 0..k, |_, j| {
            let members =
                Vec::from_iter((0..labels.len()).filter(|&row| labels[row] as usize == j));
            self.part(&members, &Vec::from_iter(members.iter().map(|&row| counts[row])), tames)
        })
    }

    fn part(&self, members: &[usize], counts: &[f64], tames: bool) -> Result<Part> {
        let (m, categories, total) =
            (self.bulks.len(), &self.frame.categories, counts.iter().sum::<f64>());
        let mut blur = DVector::from_column_slice(&self.blur.variances) * total;
        let mut levels = DVector::zeros(categories.iter().map(|own| own.shares.len()).sum());
        for (point, count) in members.iter().map(|&row| self.points.row(row)).zip(counts) {
            let observed = point[m..][..categories.len()].iter().filter(|level| !level.is_nan());
            observed.for_each(|&level| levels[level as usize] += count);
            let hits = self.blur.atoms.iter().filter(|atom| point[atom.at] == atom.place);
            hits.for_each(|atom| blur[atom.at] += count * atom.variance);
        }
        let (mut mean, roots) =
            (DVector::zeros(m), Vec::from_iter(counts.iter().map(|count| count.sqrt())));
        let mut residuals = Matrix::zeros(m, members.len())?;
        for (at, Bulk { fences, .. }) in self.bulks.iter().enumerate() {
            let cells = residuals.row_mut(at);
            cells.iter_mut().zip(members).for_each(|(cell, &row)| *cell = self.points.row(row)[at]);
            tame(cells, counts, if tames { (fences.1 - fences.0) / 2.0 } else { f64::INFINITY });
            mean[at] = dot(cells, counts) / total.max(f64::MIN_POSITIVE);
            cells.iter_mut().zip(&roots).for_each(|(cell, root)| *cell = (*cell - mean[at]) * root);
        }
        let squares = product(residuals.rows().view(), residuals.rows().view().t())?;
        let squares = DMatrix::from_vec(m, m, squares.values) + DMatrix::from_diagonal(&blur);
        Ok(Part { mean, evidence: Evidence { squares, rows: total }, levels })
    }
}

/// Draws values in to within `reach` of their median, and puts holes there.
fn tame(cells: &mut [f64], counts: &[f64], reach: f64) {
    let ends = |(low, high): (f64, f64), &cell: &f64| (low.min(cell), high.max(cell));
    let (low, high) = cells.iter().fold((f64::MAX, f64::MIN), ends);
    if high - low > reach || cells.iter().any(|cell| cell.is_nan()) {
        let median =
            quantile(sorted(cells.iter().copied().zip(counts.iter().copied())).into_iter(), 0.5);
        for cell in cells {
            *cell = if cell.is_nan() { median } else { cell.clamp(median - reach, median + reach) };
        }
    }
}

/// The variance of each coordinate within some parts.
pub fn within(parts: &[Part]) -> Vec<f64> {
    let rows: f64 = parts.iter().map(|part| part.evidence.rows).sum();
    let squares = |at| parts.iter().map(|part| part.evidence.squares[(at, at)]).sum::<f64>();
    (0..parts[0].mean.len()).map(|at| (squares(at) / rows).max(LEAST_WITHIN)).collect()
}

/// The same given the other coordinates, if the parts have rows enough to tell.
pub fn unexplained(parts: &[Part]) -> Option<Vec<f64>> {
    let (mut variances, rows) =
        (within(parts), parts.iter().map(|part| part.evidence.rows).sum::<f64>());
    let mut squares =
        DMatrix::from_diagonal(&DVector::from_column_slice(&variances)) * (rows * LEAST_VARIANCE);
    parts.iter().for_each(|part| squares += &part.evidence.squares);
    let spare = rows - (parts.len() + variances.len()) as f64;
    let precision = factorise(squares).filter(|_| spare > variances.len() as f64)?.inverse();
    for (at, variance) in variances.iter_mut().enumerate() {
        *variance = variance.min((spare * precision[(at, at)]).recip());
    }
    Some(variances)
}
