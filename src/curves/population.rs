//! The law of the curves' coefficients, by EM, and what it leads one to expect of a curve with few
//! points: one or more Gaussian groups that share a covariance, observed with noise.

use super::banded::{Row, Triangle, weighted_sum};
use super::cohorts::{self, Cohort};
use crate::error::{Result, fault};
use crate::exec::Worker;
use crate::numeric::linalg::dense::{Definite, outer_products, product};
use crate::numeric::linalg::{Matrix, add_scaled, difference, dot, scale};

/// The least variance of the noise, as a share of the values'. It keeps exact data well conditioned.
pub const LEAST_NOISE: f64 = 1e-9;

/// EM stops when a step lowers each point's deviance by less than this.
const TOLERANCE: f64 = 3e-4;
/// By then the leading modes have settled, and further steps fit noise.
pub const MOST_STEPS: usize = 50;
/// Cohorts to a task.
const BLOCK: usize = 16;

/// For values of mean 0 and variance 1.
#[derive(Clone)]
pub struct Population {
    /// Of each group.
    pub shares: Vec<f64>,
    pub means: Matrix,
    /// Within a group.
    pub covariance: Matrix,
    /// A variance.
    pub noise: f64,
}

/// What a curve's points say.
pub struct Posterior {
    /// Of each group.
    pub chances: Vec<f64>,
    /// The factor of the observations' covariance, and their covariance with the coefficients.
    factor: Definite,
    cross: Matrix,
    /// A row of the observations' departures from each group's mean.
    departures: Matrix,
}

/// What the E step adds up.
struct Sums {
    /// For each group, the expected departures from its mean.
    shifts: Vec<f64>,
    /// Their expected outer products, less the covariance for each curve.
    excess: Vec<f64>,
    misfit: f64,
    /// The points less the degrees of freedom that the fits used.
    spare: f64,
    deviance: f64,
}

impl Sums {
    fn zeros(means: &Matrix) -> Self {
        let (shifts, excess) = (vec![0.0; means.values.len()], vec![0.0; means.d * means.d]);
        Self { shifts, excess, misfit: 0.0, spare: 0.0, deviance: 0.0 }
    }

    fn plus(mut self, other: &Self) -> Self {
        add_scaled(&mut self.shifts, 1.0, &other.shifts);
        add_scaled(&mut self.excess, 1.0, &other.excess);
        self.misfit += other.misfit;
        self.spare += other.spare;
        self.deviance += other.deviance;
        self
    }
}

impl Population {
    /// Of all curves.
    pub fn mean(&self) -> Vec<f64> {
        blend(&self.means, &self.shares)
    }

    /// Of all curves.
    pub fn total_covariance(&self) -> Matrix {
        let (mut total, mean) = (self.covariance.clone(), self.mean());
        for (group, share) in self.shares.iter().enumerate() {
            let offset = difference(self.means.row(group), &mean);
            (0..total.n).for_each(|i| add_scaled(total.row_mut(i), share * offset[i], &offset));
        }
        total
    }

    /// The covariance of each observation with the coefficients, and the factor of their own.
    fn observe(&self, rows: &[Row]) -> Result<(Matrix, Definite)> {
        let cross = times(rows, &self.covariance)?;
        let mut own = Matrix::zeros(rows.len(), rows.len())?;
        for i in 0..rows.len() {
            (i..rows.len()).for_each(|j| own.row_mut(i)[j] = rows[j].dot(cross.row(i)));
            own.row_mut(i)[i] += self.noise;
        }
        Ok((cross, factorise(own)?))
    }

    /// For a curve that has these values on these rows.
    pub fn given(&self, rows: &[Row], values: &[f64]) -> Result<Posterior> {
        let mut values = Matrix { values: values.to_vec(), n: rows.len(), d: 1 };
        let (triangle, observed) = Triangle::reduce(self.means.d, rows, &mut values)?;
        let (numbers, rows): (Vec<usize>, Vec<Row>) = triangle.rows().unzip();
        let (cross, factor) = self.observe(&rows)?;
        let mut departures = Matrix::zeros(self.means.n, rows.len())?;
        for (at, departure) in departures.values.iter_mut().enumerate() {
            let (group, i) = (at / rows.len(), at % rows.len());
            *departure = observed.values[numbers[i]] - rows[i].dot(self.means.row(group));
        }
        let mut chances = self.shares.clone();
        if chances.len() > 1 {
            let mut white = departures.values.clone();
            factor.whiten(&mut white);
            let squares = Vec::from_iter(white.chunks(rows.len()).map(square));
            let least = squares.iter().copied().fold(f64::INFINITY, f64::min);
            for (chance, own) in chances.iter_mut().zip(squares) {
                *chance *= libm::exp((least - own) / 2.0);
            }
            let sum: f64 = chances.iter().sum();
            scale(&mut chances, 1.0 / sum);
        }
        Ok(Posterior { chances, factor, cross, departures })
    }

    /// The expected coefficients of a curve that has these values on these rows.
    pub fn expect(&self, rows: &[Row], values: &[f64]) -> Result<Vec<f64>> {
        let Posterior { chances, factor, cross, departures } = self.given(rows, values)?;
        let (mut expected, mut weights) =
            (blend(&self.means, &chances), blend(&departures, &chances));
        factor.solve(&mut weights);
        weights.iter().enumerate().for_each(|(i, &w)| add_scaled(&mut expected, w, cross.row(i)));
        Ok(expected)
    }

    /// Takes the cohorts' groups, each with its likeliest mean under the `prior`. Returns what those
    /// means add to the deviance once they are integrated out.
    pub fn fit_means(&mut self, cohorts: &[Cohort], prior: &Self, worker: Worker) -> Result<f64> {
        let (modes, center) = (cohorts::root(&prior.covariance, worker)?, prior.mean());
        let (rank, m, counts) = (modes.n, modes.d, cohorts::counts(cohorts));
        let by_function =
            Matrix { values: modes.rows().view().t().iter().copied().collect(), n: m, d: rank };
        let fitted = worker.map(work(cohorts, m), 0..counts.len(), |worker, group| {
            let (mut precision, mut pull) = (Matrix::identity(rank)?, vec![0.0; rank]);
            for cohort in cohorts.iter().filter(|own| own.group == group) {
                worker.check()?;
                let whitener = self.observe(&cohort.rows)?.1.whitener()?;
                let design = times(&cohort.rows, &by_function)?;
                let design = product(whitener.rows().view().t(), design.rows().view())?;
                let departure = cohort.departures(&center);
                let white = product(departure.rows().slice(0..1).view(), whitener.rows().view())?;
                let own_pull = product(white.rows().view(), design.rows().view())?;
                add_scaled(&mut pull, cohort.count.sqrt(), &own_pull.values);
                add_scaled(
                    &mut precision.values,
                    cohort.count,
                    &outer_products(design.rows())?.values,
                );
            }
            let (factor, mut mean) = (factorise(precision)?, center.clone());
            factor.solve(&mut pull);
            pull.iter().enumerate().for_each(|(i, &w)| add_scaled(&mut mean, w, modes.row(i)));
            Ok((mean, factor.log_determinant() + square(&pull)))
        })?;
        let (means, costs): (Vec<Vec<f64>>, Vec<f64>) = fitted.into_iter().unzip();
        self.means = Matrix { values: means.concat(), n: counts.len(), d: m };
        self.shares = counts.iter().map(|count| count / counts.iter().sum::<f64>()).collect();
        Ok(costs.iter().sum())
    }

    /// For each of the cohort's departures, the slope of its log likelihood in the coefficients.
    pub fn pulls(&self, cohort: &Cohort) -> Result<Vec<Vec<f64>>> {
        let mut weights = cohort.departures(self.means.row(cohort.group));
        self.observe(&cohort.rows)?.1.solve(&mut weights.values);
        let pull = |weights| weighted_sum(self.means.d, &cohort.rows, weights);
        Ok(weights.values.chunks(weights.d).map(pull).collect())
    }

    fn add_cohort(&self, cohort: &Cohort, sums: &mut Sums) -> Result<()> {
        let (cross, factor) = self.observe(&cohort.rows)?;
        let (whitener, count) = (factor.whitener()?, cohort.count);
        let (whiten, mean) = (whitener.rows().view(), self.means.row(cohort.group));
        let gain = product(whiten.t(), cross.rows().view())?;
        let white = product(cohort.departures(mean).rows().view(), whiten)?;
        let shifts = product(white.rows().view(), gain.rows().view())?;
        let weights = product(white.rows().view(), whiten.t())?;

        add_scaled(&mut sums.shifts[cohort.group * mean.len()..], count.sqrt(), shifts.row(0));
        add_scaled(&mut sums.excess, 1.0, &outer_products(shifts.rows())?.values);
        add_scaled(&mut sums.excess, -count, &outer_products(gain.rows())?.values);
        let (noise, unfitted) = (self.noise, cohort.points - cohort.rows.len() as f64);
        sums.misfit += cohort.leftover + noise * noise * square(&weights.values);
        sums.spare += count * (unfitted + noise * square(&whitener.values));
        sums.deviance += count * (factor.log_determinant() + unfitted * libm::log(noise))
            + square(&white.values)
            + cohort.leftover / noise;
        Ok(())
    }

    fn sums(&self, cohorts: &[Cohort], worker: Worker) -> Result<Sums> {
        let work = work(cohorts, self.means.d);
        let blocks = worker.map(work, cohorts.chunks(BLOCK), |worker, block| {
            let mut sums = Sums::zeros(&self.means);
            for cohort in block {
                worker.check()?;
                self.add_cohort(cohort, &mut sums)?;
            }
            Ok(sums)
        })?;
        Ok(blocks.iter().fold(Sums::zeros(&self.means), Sums::plus))
    }

    /// Twice the negative log likelihood of the cohorts in their groups, less a constant.
    pub fn deviance(&self, cohorts: &[Cohort], worker: Worker) -> Result<f64> {
        Ok(self.sums(cohorts, worker)?.deviance)
    }

    /// Takes up to `steps` of EM from here. This covariance counts for as many curves as it has
    /// rows, so that few curves or few points leave it nearly as it is.
    pub fn refine(&self, cohorts: &[Cohort], steps: usize, worker: Worker) -> Result<Self> {
        let (m, counts) = (self.means.d, cohorts::counts(cohorts));
        let n: f64 = counts.iter().sum();
        let points: f64 = cohorts.iter().map(|cohort| cohort.count * cohort.points).sum();
        let (mut now, mut last) = (self.clone(), f64::INFINITY);
        for step in 0..steps {
            worker.advance(step as f64 / steps as f64);
            let sums = now.sums(cohorts, worker)?;
            let shifts = || sums.shifts.chunks(m).zip(&counts);
            for (mean, (shift, count)) in now.means.values.chunks_mut(m).zip(shifts()) {
                add_scaled(mean, 1.0 / count, shift);
            }
            for (at, value) in now.covariance.values.iter_mut().enumerate() {
                let moved: f64 =
                    shifts().map(|(own, count)| own[at / m] * own[at % m] / count).sum();
                let scatter = n * *value + sums.excess[at] - moved;
                *value = (scatter + m as f64 * self.covariance.values[at]) / (n + m as f64);
            }
            // Rounding must not leave a negative eigenvalue.
            now.covariance = outer_products(cohorts::root(&now.covariance, worker)?.rows())?;
            let largest = now.covariance.values.iter().copied().fold(1.0, f64::max);
            now.noise = (sums.misfit / sums.spare).max(LEAST_NOISE * largest);
            if (last - sums.deviance).abs() < TOLERANCE * points {
                break;
            }
            last = sums.deviance;
        }
        Ok(now)
    }
}

/// Multiply-adds in a pass over the cohorts, roughly.
fn work(cohorts: &[Cohort], m: usize) -> f64 {
    cohorts.iter().map(|cohort| 4.0 * cohorts::work(cohort.rows.len(), m)).sum()
}

/// `rows matrix`
fn times(rows: &[Row], matrix: &Matrix) -> Result<Matrix> {
    let mut product = Matrix::zeros(rows.len(), matrix.d)?;
    for (i, row) in rows.iter().enumerate() {
        for (j, &value) in (row.first..).zip(&row.values) {
            add_scaled(product.row_mut(i), value, matrix.row(j));
        }
    }
    Ok(product)
}

/// The rows, weighted.
fn blend(rows: &Matrix, weights: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; rows.d];
    weights.iter().enumerate().for_each(|(i, &weight)| add_scaled(&mut sum, weight, rows.row(i)));
    sum
}

fn factorise(matrix: Matrix) -> Result<Definite> {
    Definite::new(matrix)
        .ok_or_else(|| fault!(Numeric, "the covariance of the curves is not positive"))
}

fn square(values: &[f64]) -> f64 {
    dot(values, values)
}
