//! The weight of the roughness penalty, for a curve and for the mean of all.

use std::ops::RangeInclusive;

use super::banded::{Banded, Row, Triangle, weighted_sum};
use super::basis::Basis;
use super::cohorts::{Cohort, root};
use super::minimise::minimise;
use super::modes::Whitening;
use super::population::Population;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{Matrix, add_scaled, dot};

/// Powers of ten about the weight that balances the penalty and the points. Below them a spline
/// interpolates and above them it is a line; further out, rounding would swamp one of the two.
const POWERS: RangeInclusive<f64> = -9.0..=11.0;

/// Cross-validation now and then interpolates, unless each degree of freedom beyond a line's two
/// costs this much more (Kim and Gu, 2004).
const SURCHARGE: f64 = 0.4;

/// The least that is kept of a strong mode. For one curve it can pay to erase a quick cycle with the
/// noise about it, but a cluster averages that noise away.
const LEAST_KEPT: f64 = 2.0 / 3.0;

/// Least squares on some rows, plus a weight times the integral of the squared second derivative.
pub struct Penalised {
    /// The same sums of squares from no more rows than functions.
    rows: Vec<Row>,
    information: Banded,
    roughness: Banded,
    balance: f64,
}

impl Penalised {
    /// `rows` are sorted by their first column.
    pub fn new(basis: &Basis, rows: &[Row]) -> Result<Self> {
        let triangle = Triangle::reduce(basis.size(), rows, &mut Matrix::zeros(rows.len(), 0)?)?.0;
        let rows = Vec::from_iter(triangle.rows().map(|(_, row)| row));
        let information = Banded::zeros(basis.size()).plus_squares(1.0, &rows);
        let roughness = basis.gram(2);
        Ok(Self { balance: information.trace() / roughness.trace(), rows, information, roughness })
    }

    fn factor(&self, lambda: f64) -> Result<Triangle> {
        self.information.clone().plus(lambda, &self.roughness).factor()
    }

    pub fn whitening(&self) -> Result<Whitening> {
        self.factor(self.clamp(0.0)).map(Whitening)
    }

    /// The nearest weight that rounding allows.
    pub fn clamp(&self, lambda: f64) -> f64 {
        let limit = |power: f64| self.balance * libm::exp10(power);
        lambda.max(limit(*POWERS.start())).min(limit(*POWERS.end()))
    }

    /// The trace of the map from values to fitted values.
    pub fn degrees_of_freedom(&self, lambda: f64) -> Result<f64> {
        let factor = self.factor(lambda)?;
        Ok(self.rows.iter().map(|row| row.dot(&factor.solve_row(row))).sum())
    }

    fn best(&self, cost: impl Fn(f64) -> Result<f64>, worker: Worker) -> Result<f64> {
        let [ratio] = minimise([0.0], [POWERS], |[ratio]| {
            worker.check()?;
            Ok(cost(ratio * self.balance).unwrap_or(f64::INFINITY))
        })?;
        Ok(ratio * self.balance)
    }

    /// The weight with the least expected squared error, as `gram` measures it, in a curve of the
    /// population that is observed on these rows, among those that keep its `strong` modes.
    pub fn least_error(
        &self,
        curves: &Population,
        strong: &[Vec<f64>],
        gram: &Banded,
        worker: Worker,
    ) -> Result<f64> {
        let (modes, mean) = (root(&curves.total_covariance(), worker)?, curves.mean());
        let shapes = modes.values.chunks(modes.d).chain([&mean[..]]);
        let bends = Vec::from_iter(shapes.map(|shape| self.roughness.times(shape)));
        let error = |lambda: f64| {
            let factor = self.factor(lambda)?;
            let is_erased = |mode: &Vec<f64>| {
                let observed = self.information.times(mode);
                dot(&observed, &factor.solve(observed.clone())) < LEAST_KEPT * dot(&observed, mode)
            };
            if strong.iter().any(is_erased) {
                return Ok(f64::INFINITY);
            }
            let bias: f64 = bends.iter().map(|bend| gram.square(&factor.solve(bend.clone()))).sum();
            let variance: f64 =
                self.rows.iter().map(|row| gram.square(&factor.solve_row(row))).sum();
            Ok(lambda * lambda * bias + curves.noise * variance)
        };
        self.best(error, worker)
    }
}

/// One spline through the points of all curves, with its weight by generalised cross-validation.
/// That alone would believe a steep slope between a few close points, and swing far beyond them. So
/// it counts as a deviance, under a prior that the curve is about as large as the values, which is 1.
pub fn pooled_spline(basis: &Basis, cohorts: &[Cohort], worker: Worker) -> Result<Vec<f64>> {
    let (m, mut rows, mut pull) = (basis.size(), Vec::new(), vec![0.0; basis.size()]);
    let (mut points, mut squares) = (0.0, 0.0);
    for cohort in cohorts {
        let weighted = |row: &Row| row.values.map(|value| value * cohort.count.sqrt());
        rows.extend(cohort.rows.iter().map(|row| Row { values: weighted(row), ..*row }));
        add_scaled(&mut pull, cohort.count, &weighted_sum(m, &cohort.rows, &cohort.mean));
        let values = cohort.departures(&vec![0.0; m]).values;
        squares += cohort.leftover + dot(&values, &values);
        points += cohort.count * cohort.points;
    }
    rows.sort_by_key(|row| row.first);
    let (problem, size) = (Penalised::new(basis, &rows)?, basis.gram(0));
    let spline = |lambda: f64| Ok(problem.factor(lambda)?.solve(pull.clone()));
    let criterion = |lambda: f64| {
        let fit = spline(lambda)?;
        let misfit = squares - 2.0 * dot(&fit, &pull) + problem.information.square(&fit);
        let used = problem.degrees_of_freedom(lambda)?;
        // With less than one degree of freedom to spare, the ratio is rounding.
        let spare = points - used - SURCHARGE * (used - 2.0);
        let score = misfit.max(f64::EPSILON * points) / (spare * spare);
        Ok(if spare < 1.0 { f64::INFINITY } else { points * libm::log(score) + size.square(&fit) })
    };
    spline(problem.best(criterion, worker)?)
}
