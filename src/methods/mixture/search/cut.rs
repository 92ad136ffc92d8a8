//! The clearest valley among some rows: along a column, a principal axis, or the direction that
//! best tells the two sides of an earlier cut apart.

use nalgebra::{DMatrix, DVector};

use super::column::{Bulk, mean_and_deviation};
use super::survey::Survey;
use super::valley::{Valley, threshold};
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::dense::{product, symmetric_eigen};
use crate::numeric::linalg::{Matrix, add_scaled, dot, scale};

/// Up to this many columns, the `END_AXES` widest and thinnest principal axes are tried. Past it,
/// only the widest, after `POWER_STEPS` of the power method.
const MOST_DECOMPOSED: usize = 64;
const END_AXES: usize = 5;
const POWER_STEPS: usize = 10;
/// An axis with less than this share of a column's variance shows only rounding.
const FAINT: f64 = 1e-12;
/// A row is left out of a cut if its holes have more than this share of the direction.
const MOST_MISSING: f64 = 0.05;
/// Correlations are heeded only if each column has this many rows, or they would open gaps by chance.
const ROWS_PER_COLUMN: usize = 20;

#[derive(Default)]
pub struct Cut {
    /// Over what chance seldom gives, so positive for a gap.
    pub lead: f64,
    pub sides: [Vec<usize>; 2],
}

/// Some rows of evidence, standardised among themselves.
pub struct Node<'a> {
    rows: &'a [usize],
    /// A row for each column. A hole is NaN.
    columns: Matrix,
    fences: Vec<(f64, f64)>,
    /// Of each column.
    pub valleys: Vec<Valley>,
    threshold: f64,
}

impl<'a> Node<'a> {
    pub fn new(survey: &Survey, rows: &'a [usize], worker: Worker) -> Result<Self> {
        let mut is_member = vec![false; survey.witnesses.len()];
        rows.iter().for_each(|&row| is_member[row] = true);
        let mut columns = Matrix::zeros(survey.numbers.len(), rows.len())?;
        let (work, each) =
            (100.0 * columns.values.len() as f64, columns.values.chunks_mut(rows.len()));
        let found = worker.map(work, each.zip(&survey.numbers), |_, (out, number)| {
            let values = &number.untied.values;
            let members = number.untied.order.iter().filter(|&&row| is_member[row as usize]);
            let mut sorted = Vec::from_iter(members.map(|&row| values[row as usize]));
            let Bulk { median, deviation, fences } = Bulk::of_sorted(&sorted);
            let standard = |value: f64| (value - median) / deviation.max(f64::EPSILON);
            out.iter_mut().zip(rows).for_each(|(out, &row)| *out = standard(values[row]));
            sorted.iter_mut().for_each(|value| *value = standard(*value));
            Ok(((standard(fences.0), standard(fences.1)), Valley::among(&sorted)))
        })?;
        let (fences, valleys) = found.into_iter().unzip();
        Ok(Self { rows, threshold: threshold(columns.values.len()), columns, fences, valleys })
    }

    pub fn clearest_cut(&self) -> Result<Cut> {
        let evidence = |at: &usize| self.valleys[*at].evidence;
        let Some(at) = (0..self.columns.n).max_by(|a, b| evidence(a).total_cmp(&evidence(b)))
        else {
            return Ok(Cut::default());
        };
        let mut best = (self.valleys[at], self.columns.row(at).to_vec());
        let try_along = |direction: &[f64], best: &mut (Valley, Vec<f64>)| {
            let (valley, places) = self.valley_along(direction);
            if valley.evidence > best.0.evidence {
                *best = (valley, places);
            }
        };
        if self.columns.n > 1 {
            if best.0.evidence < 2.0 * self.threshold {
                self.principal_axes()?.iter().for_each(|axis| try_along(axis, &mut best));
            }
            if best.0.evidence > self.threshold / 2.0 {
                try_along(&self.discriminant(&sides(&best))?, &mut best);
            }
        }
        let sides = sides(&best).map(|side| side.into_iter().map(|at| self.rows[at]).collect());
        Ok(Cut { lead: best.0.evidence - self.threshold, sides })
    }

    /// Each row's place along the direction that best tells apart two sets of them.
    pub fn places_between(&self, sides: &[Vec<usize>; 2]) -> Result<Vec<f64>> {
        Ok(self.project(&self.discriminant(sides)?))
    }

    /// Also returns each row's place.
    fn valley_along(&self, direction: &[f64]) -> (Valley, Vec<f64>) {
        let places = self.project(direction);
        let mut sorted = Vec::from_iter(places.iter().copied().filter(|place| !place.is_nan()));
        sorted.sort_unstable_by(f64::total_cmp);
        (Valley::among(&sorted), places)
    }

    fn project(&self, direction: &[f64]) -> Vec<f64> {
        let (mut places, mut missing) = (vec![0.0; self.rows.len()], vec![0.0; self.rows.len()]);
        for (at, &weight) in direction.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            for ((place, missing), value) in
                places.iter_mut().zip(&mut missing).zip(self.columns.row(at))
            {
                *place += if value.is_nan() { 0.0 } else { weight * value };
                *missing += if value.is_nan() { weight * weight } else { 0.0 };
            }
        }
        let most = MOST_MISSING * dot(direction, direction);
        places.iter_mut().zip(missing).filter(|own| own.1 > most).for_each(|own| *own.0 = f64::NAN);
        places
    }

    /// A column at some rows, with wild values drawn in and holes at the median.
    fn tame(&self, column: usize, at: usize) -> f64 {
        let (value, (low, high)) = (self.columns.row(column)[at], self.fences[column]);
        if value.is_nan() { 0.0 } else { value.clamp(low, high) }
    }

    fn principal_axes(&self) -> Result<Vec<Vec<f64>>> {
        let (d, n) = (self.columns.n, self.rows.len());
        let mut centred = Matrix::zeros(d, n)?;
        for (column, out) in centred.values.chunks_mut(n).enumerate() {
            out.iter_mut().enumerate().for_each(|(at, out)| *out = self.tame(column, at));
            let mean = out.iter().sum::<f64>() / n as f64;
            out.iter_mut().for_each(|out| *out -= mean);
        }
        if d > MOST_DECOMPOSED || n < 2 * d {
            let mut axis = Vec::from_iter(centred.values.iter().step_by(n).copied());
            for _ in 0..POWER_STEPS {
                let mut places = vec![0.0; n];
                (0..d)
                    .for_each(|column| add_scaled(&mut places, axis[column], centred.row(column)));
                let length = dot(&places, &places).sqrt().max(f64::EPSILON);
                scale(&mut places, length.recip());
                axis = centred.values.chunks(n).map(|column| dot(column, &places)).collect();
            }
            return Ok(vec![axis]);
        }
        let squares = product(centred.rows().view(), centred.rows().view().t())?;
        let (variances, axes) = symmetric_eigen(squares.rows())?;
        let rank = variances.iter().filter(|&&variance| variance > FAINT * n as f64).count();
        let ends = (0..rank).filter(|&at| at < END_AXES || at + END_AXES >= rank);
        Ok(ends.map(|at| axes.row(at).to_vec()).collect())
    }

    /// Fisher's, on the columns whose means differ by more than chance.
    fn discriminant(&self, sides: &[Vec<usize>; 2]) -> Result<Vec<f64>> {
        let (d, sizes) = (self.columns.n, sides.each_ref().map(|side| side.len() as f64));
        let (n, mut direction, mut telling) = (sizes[0] + sizes[1], vec![0.0; d], Vec::new());
        for (column, weight) in direction.iter_mut().enumerate() {
            let [below, above] = sides.each_ref().map(|side| {
                mean_and_deviation(side.iter().map(|&at| (self.tame(column, at), 1.0)))
            });
            let variance = (sizes[0] * below.1.powi(2) + sizes[1] * above.1.powi(2)) / n + FAINT;
            let gap = above.0 - below.0;
            if gap * gap / variance * sizes[0] * sizes[1] / n > 2.0 * threshold(d) {
                *weight = gap / variance;
                telling.push((column, [below.0, above.0]));
            }
        }
        if (2..=MOST_DECOMPOSED.min(self.rows.len() / ROWS_PER_COLUMN)).contains(&telling.len()) {
            let residuals = telling.iter().flat_map(|&(column, means)| {
                sides.iter().zip(means).flat_map(move |(side, mean)| {
                    side.iter().map(move |&at| self.tame(column, at) - mean)
                })
            });
            let residuals = DMatrix::from_iterator(n as usize, telling.len(), residuals);
            let squares = residuals.tr_mul(&residuals)
                + DMatrix::identity(telling.len(), telling.len()) * (1e-8 * n);
            let gaps = DVector::from_iterator(
                telling.len(),
                telling.iter().map(|(_, means)| means[1] - means[0]),
            );
            if let Some(factors) = squares.cholesky() {
                telling
                    .iter()
                    .zip(&factors.solve(&gaps))
                    .for_each(|(own, &weight)| direction[own.0] = weight);
            }
        }
        Ok(direction)
    }
}

/// The places below a valley, and those above it. A hole is neither.
fn sides((valley, places): &(Valley, Vec<f64>)) -> [Vec<usize>; 2] {
    let those = |is: fn(&f64, &f64) -> bool| {
        (0..places.len()).filter(|&at| is(&places[at], &valley.place)).collect()
    };
    [those(f64::lt), those(f64::ge)]
}
