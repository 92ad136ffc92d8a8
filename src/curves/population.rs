//! The mean and covariance of the curves' coefficients and the variance of the noise, by EM, and
//! what they lead one to expect of a curve with few points.

use nalgebra::{Cholesky, DMatrix, Dyn};

use super::banded::{Row, Triangle};
use super::cohorts::{self, Cohort};
use crate::error::{Result, fault};
use crate::exec::Worker;
use crate::numeric::linalg::dense::product;
use crate::numeric::linalg::{Matrix, Rows, add_scaled, dot};

/// The least variance of the noise, as a share of the values'. It keeps exact data well conditioned.
pub const LEAST_NOISE: f64 = 1e-9;

/// EM stops when a step lowers each point's deviance by less than this.
const TOLERANCE: f64 = 3e-4;
/// By then the leading modes have settled, and further steps fit noise.
const MOST_STEPS: usize = 50;
/// Cohorts to a task.
const BLOCK: usize = 16;

/// For values of mean 0 and variance 1.
#[derive(Clone)]
pub struct Population {
    pub mean: Vec<f64>,
    pub covariance: Matrix,
    /// A variance.
    pub noise: f64,
}

/// What the E step adds up.
struct Sums {
    /// The expected departures from the mean.
    shift: Vec<f64>,
    /// Their expected outer products, less the covariance for each curve.
    excess: Vec<f64>,
    misfit: f64,
    /// The points less the degrees of freedom that the fits used.
    spare: f64,
    deviance: f64,
}

impl Sums {
    fn zeros(m: usize) -> Self {
        let (shift, excess) = (vec![0.0; m], vec![0.0; m * m]);
        Self { shift, excess, misfit: 0.0, spare: 0.0, deviance: 0.0 }
    }

    fn plus(mut self, other: &Self) -> Self {
        add_scaled(&mut self.shift, 1.0, &other.shift);
        add_scaled(&mut self.excess, 1.0, &other.excess);
        self.misfit += other.misfit;
        self.spare += other.spare;
        self.deviance += other.deviance;
        self
    }
}

impl Population {
    /// The covariance of each observation with the coefficients, and the factor of their own.
    fn observe(&self, rows: &[Row]) -> Result<(Matrix, Cholesky<f64, Dyn>)> {
        let mut cross = Matrix::zeros(rows.len(), self.mean.len())?;
        for (i, row) in rows.iter().enumerate() {
            for (j, &value) in (row.first..).zip(&row.values) {
                add_scaled(cross.row_mut(i), value, self.covariance.row(j));
            }
        }
        let lower = |i: usize, j: usize| match i.cmp(&j) {
            std::cmp::Ordering::Less => 0.0,
            std::cmp::Ordering::Equal => rows[i].dot(cross.row(j)) + self.noise,
            std::cmp::Ordering::Greater => rows[i].dot(cross.row(j)),
        };
        let factor = Cholesky::new(DMatrix::from_fn(rows.len(), rows.len(), lower))
            .ok_or_else(|| fault!(Numeric, "the covariance of the curves is not positive"))?;
        Ok((cross, factor))
    }

    /// The expected coefficients of a curve that has these values on these rows.
    pub fn expect(&self, rows: &[Row], values: Vec<f64>) -> Result<Vec<f64>> {
        let mut values = Matrix { values, n: rows.len(), d: 1 };
        let (triangle, observed) = Triangle::reduce(self.mean.len(), rows, &mut values)?;
        let gap = |(i, row): (usize, Row)| (row, observed.values[i] - row.dot(&self.mean));
        let (rows, gaps): (Vec<Row>, Vec<f64>) = triangle.rows().map(gap).unzip();
        let (cross, factor) = self.observe(&rows)?;
        let mut weights = DMatrix::from_vec(gaps.len(), 1, gaps);
        factor.solve_mut(&mut weights);
        let mut expected = self.mean.clone();
        weights.iter().enumerate().for_each(|(i, &w)| add_scaled(&mut expected, w, cross.row(i)));
        Ok(expected)
    }

    fn add_cohort(&self, cohort: &Cohort, sums: &mut Sums) -> Result<()> {
        let (cross, factor) = self.observe(&cohort.rows)?;
        let (q, count, lower) = (cohort.rows.len(), cohort.count, factor.l_dirty());
        let mut inverse = DMatrix::identity(q, q);
        lower.solve_lower_triangular_unchecked_mut(&mut inverse);
        // nalgebra stores columns, so this is the transpose.
        let whiten = Rows::new(inverse.as_slice(), q).view();
        let gain = product(whiten.t(), cross.rows().view())?;
        let white = product(cohort.departures(&self.mean).rows().view(), whiten)?;
        let shifts = product(white.rows().view(), gain.rows().view())?;
        let weights = product(white.rows().view(), whiten.t())?;

        add_scaled(&mut sums.shift, count.sqrt(), shifts.row(0));
        add_scaled(&mut sums.excess, 1.0, &outer_products(&shifts)?.values);
        add_scaled(&mut sums.excess, -count, &outer_products(&gain)?.values);
        let (noise, unfitted) = (self.noise, cohort.points - q as f64);
        let square = |values: &[f64]| dot(values, values);
        sums.misfit += cohort.leftover + noise * noise * square(&weights.values);
        sums.spare += count * (unfitted + noise * square(inverse.as_slice()));
        let volume: f64 = (0..q).map(|i| 2.0 * libm::log(lower[(i, i)])).sum();
        sums.deviance += count * (volume + unfitted * libm::log(noise))
            + square(&white.values)
            + cohort.leftover / noise;
        Ok(())
    }

    /// Takes EM steps from here. This covariance counts for as many curves as it has rows, so that
    /// few curves or few points leave it nearly as it is.
    pub fn refine(&self, cohorts: &[Cohort], worker: Worker) -> Result<Self> {
        let (m, n) = (self.mean.len(), cohorts.iter().map(|cohort| cohort.count).sum::<f64>());
        let work = cohorts.iter().map(|cohort| 4.0 * cohorts::work(cohort.rows.len(), m)).sum();
        let points: f64 = cohorts.iter().map(|cohort| cohort.count * cohort.points).sum();
        let (mut now, mut last) = (self.clone(), f64::INFINITY);
        for step in 0..MOST_STEPS {
            worker.advance(step as f64 / MOST_STEPS as f64);
            let blocks = worker.map(work, cohorts.chunks(BLOCK), |worker, block| {
                let mut sums = Sums::zeros(m);
                for cohort in block {
                    worker.check()?;
                    now.add_cohort(cohort, &mut sums)?;
                }
                Ok(sums)
            })?;
            let sums = blocks.iter().fold(Sums::zeros(m), Sums::plus);
            add_scaled(&mut now.mean, 1.0 / n, &sums.shift);
            for (at, value) in now.covariance.values.iter_mut().enumerate() {
                let scatter =
                    n * *value + sums.excess[at] - sums.shift[at / m] * sums.shift[at % m] / n;
                *value = (scatter + m as f64 * self.covariance.values[at]) / (n + m as f64);
            }
            // Rounding must not leave a negative eigenvalue.
            now.covariance = outer_products(&cohorts::root(&now.covariance, worker)?)?;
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

fn outer_products(vectors: &Matrix) -> Result<Matrix> {
    product(vectors.rows().view().t(), vectors.rows().view())
}
