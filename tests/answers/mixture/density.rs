//! Densities, probabilities and draws, against the formula.

use std::f64::consts::PI;

use geomexp::ndarray::{Array2, Axis, array, concatenate, s};
use geomexp::{Columns, Missing, Model, Params, Scale, Scatter, Tails};
use nalgebra::{DMatrix, DVector};

use super::{fit, log_densities, mean_log_density, number, tails, values};
use crate::common::{Random, assert_all_close, assert_close};

/// A model's reported parameters, and the density as docs/mixture.md states it.
#[derive(Clone)]
pub struct Stated {
    pub shares: Vec<f64>,
    pub centers: Vec<f64>,
    pub scatters: Vec<f64>,
    pub indices: Vec<f64>,
    pub degrees: f64,
}

impl Stated {
    pub fn of(model: &Model) -> Self {
        let [shares, centers, scatters, indices] =
            ["shares", "centers", "scatters", "indices"].map(|name| values(model, name));
        Self { shares, centers, scatters, indices, degrees: number(model, "tail_degrees") }
    }

    /// The member of the family on some columns: the index keeps its direction among the rows.
    pub fn on(&self, kept: &[usize]) -> Self {
        let power = |matrix: DMatrix<f64>, power: f64| {
            let mut eigen = matrix.symmetric_eigen();
            eigen.eigenvalues.apply(|value| *value = value.powf(power));
            eigen.recompose()
        };
        let d = self.centers.len() / self.shares.len();
        let mut part = Self { centers: vec![], scatters: vec![], indices: vec![], ..self.clone() };
        for j in 0..self.shares.len() {
            let scatter = DMatrix::from_row_slice(d, d, &self.scatters[j * d * d..][..d * d]);
            let block = scatter.select_rows(kept).select_columns(kept);
            let direction =
                power(scatter, 0.5) * DVector::from_column_slice(&self.indices[j * d..][..d]);
            part.centers.extend(kept.iter().map(|column| self.centers[j * d + column]));
            part.scatters.extend(&block);
            part.indices.extend(&(power(block, -0.5) * direction.select_rows(kept)));
        }
        part
    }

    /// The share times the density, for each row in each cluster.
    pub fn joints(&self, x: &Array2<f64>) -> Array2<f64> {
        let (d, m, nu) = (x.ncols(), x.ncols() as f64, self.degrees);
        let mut joints = Array2::zeros((x.nrows(), self.shares.len()));
        for (j, share) in self.shares.iter().enumerate() {
            let vector = |all: &[f64]| DVector::from_column_slice(&all[j * d..][..d]);
            let (center, index) = (vector(&self.centers), vector(&self.indices));
            let scatter = DMatrix::from_row_slice(d, d, &self.scatters[j * d * d..][..d * d]);
            let mut eigen = scatter.symmetric_eigen();
            let q = (1.0 - index.norm_squared()).sqrt();
            let volume =
                eigen.eigenvalues.product().sqrt() * (2.0 / (1.0 + q)).powf(m / 2.0 - 1.0) / q;
            eigen.eigenvalues.apply(|value| *value = value.powf(-0.5));
            let whitening = eigen.recompose();
            for (i, row) in x.rows().into_iter().enumerate() {
                let t = &whitening * (DVector::from_vec(row.to_vec()) - &center);
                let cost = t.norm() * (t.norm() + index.dot(&t));
                let generator = match nu.is_finite() {
                    true => {
                        (libm::lgamma((nu + m) / 2.0) - libm::lgamma(nu / 2.0)).exp()
                            / (nu * PI).powf(m / 2.0)
                            * (1.0 + cost / nu).powf(-(nu + m) / 2.0)
                    }
                    false => (-cost / 2.0).exp() / (2.0 * PI).powf(m / 2.0),
                };
                joints[[i, j]] = share * generator / volume;
            }
        }
        joints
    }

    pub fn log_densities(&self, x: &Array2<f64>) -> Vec<f64> {
        self.joints(x).sum_axis(Axis(1)).mapv(f64::ln).to_vec()
    }
}

#[test]
fn predictions_follow_the_formula_from_the_reported_parameters() {
    for (d, params) in [
        (1, Params::mixture(3)),
        (3, Params::mixture(3).scale(Scale::Standard)),
        (5, Params::mixture(3).scatter(Scatter::Diagonal).tails(Tails::Gaussian)),
        (9, Params::mixture(3).scatter(Scatter::Shared).tail_degrees(4.0).scale(Scale::Robust)),
        (13, Params::mixture(3).scatter(Scatter::Spherical)),
        (35, Params::mixture(3).columns(Columns::All).tails(Tails::Student)),
    ] {
        let mut x = tails(601, d, 3, d as u64).0 + 50.0;
        x.column_mut(0).mapv_inplace(|value| 7.0 * value);
        let model = fit(params, &x);
        assert!(model.index_radius() > 0.1, "the lean is not put to the test");
        let stated = Stated::of(&model);
        let (logs, joints) = (stated.log_densities(&x), stated.joints(&x));
        assert_all_close(&log_densities(&model, &x), &logs, 1e-9, "log density");
        assert_eq!(values(&model, "row_log_densities"), log_densities(&model, &x));
        assert_close(number(&model, "log_likelihood"), logs.iter().sum(), 1e-9, "likelihood");
        assert_close(model.objective(), -mean_log_density(&model, &x), 1e-12, "objective");

        let expected = &joints / &joints.sum_axis(Axis(1)).insert_axis(Axis(1));
        let found = model.predict_probabilities(&x).unwrap();
        assert!((&found - &expected).iter().all(|gap| gap.abs() < 1e-8));
        let rest = expected.map_axis(Axis(1), |row| 1.0 - row.fold(0.0, |most, &p| p.max(most)));
        assert_all_close(&values(&model, "uncertainty"), &rest.to_vec(), 1e-7, "uncertainty");
        let entropy = expected.mapv(|p| if p > 0.0 { -p * p.ln() } else { 0.0 }).sum();
        assert_close(number(&model, "icl"), number(&model, "bic") + 2.0 * entropy, 1e-9, "ICL");
        assert_eq!(model.predict(&x).unwrap(), model.labels());
    }
}

#[test]
fn columns_that_part_no_clusters_multiply_the_density_by_their_own() {
    let (telling, random) = (tails(900, 2, 2, 5).0, &mut Random::new(5));
    let noise = Array2::from_shape_simple_fn((900, 1), || 7.0 + 3.0 * random.normal());
    let coin = Array2::from_shape_fn((900, 1), |(i, _)| if i / 2 % 3 == 0 { 4.0 } else { 0.0 });
    let x = concatenate![Axis(1), telling, noise, coin];
    let model = fit(Params::mixture(2).tails(Tails::Student), &x);
    assert_eq!(values(&model, "telling_columns"), [1.0, 1.0, 0.0, 0.0]);
    let first_two = |name| {
        let all = super::array(&model, name);
        Vec::from_iter(all.slice_each_axis(|_| (..2).into()).iter().copied())
    };
    let [centers, scatters, indices] = ["centers", "scatters", "indices"].map(first_two);
    let mut logs =
        Stated { centers, scatters, indices, ..Stated::of(&model) }.log_densities(&telling);
    let (mean, variance) = (noise.mean().unwrap(), noise.column(0).var(0.0));
    for ((log, noise), &coin) in logs.iter_mut().zip(&noise).zip(&coin) {
        *log -= ((noise - mean).powi(2) / variance + (2.0 * PI * variance).ln()) / 2.0;
        *log += (if coin > 0.0 { 1.0_f64 } else { 2.0 } / 3.0 / 4.0).ln();
    }
    assert_all_close(&log_densities(&model, &x), &logs, 1e-9, "log density");
}

#[test]
fn a_row_with_holes_has_the_density_of_its_observed_columns() {
    let (x, random) = (tails(2000, 5, 10, 6).0, &mut Random::new(6));
    let params =
        Params::mixture(10).scatter(Scatter::Full).columns(Columns::All).tails(Tails::Student);
    let model = fit(params.missing(Missing::Allow), &x);
    let whole = Stated::of(&model);
    for kept in [&[0, 1, 3, 4][..], &[1, 4], &[2]] {
        let rows = x.select(Axis(0), &Vec::from_iter((0..40).map(|_| random.below(2000))));
        let holed =
            Array2::from_shape_fn(
                (40, 5),
                |(i, j)| if kept.contains(&j) { rows[[i, j]] } else { f64::NAN },
            );
        let expected = whole.on(kept).log_densities(&rows.select(Axis(1), kept));
        assert_all_close(&log_densities(&model, &holed), &expected, 1e-9, "log density");
    }
}

#[test]
fn the_density_integrates_to_one_in_the_callers_units() {
    const SIDE: usize = 400;
    let x = tails(500, 2, 2, 1).0 * array![3.0, 0.5];
    // Each axis is `5 sinh(t)` on an even grid of t, which reaches far into the tails.
    let step = 16.0 / SIDE as f64;
    let place = |at: usize| (at as f64 + 0.5) * step - 8.0;
    let grid = Array2::from_shape_fn((SIDE * SIDE, 2), |(i, j)| place([i / SIDE, i % SIDE][j]));
    let areas = grid.map_axis(Axis(1), |t| 25.0 * step * step * t[0].cosh() * t[1].cosh());
    let (weights, gram) = (array![0.3, 5.0], array![[2.0, 0.5], [0.5, 3.0]]);
    for params in [
        Params::mixture(2),
        Params::mixture(2).tails(Tails::Gaussian),
        Params::mixture(2).scale(Scale::Power),
        Params::mixture(2).scale(Scale::Standard).n_components(2),
        Params::mixture(2).geometry_weights(weights.view()),
        Params::mixture(2).geometry_gram(gram.view()),
    ] {
        let logs = fit(params, &x).predict_log_density(&grid.mapv(|t| 5.0 * t.sinh())).unwrap();
        assert_close(logs.mapv(f64::exp).dot(&areas), 1.0, 1e-3, "integral");
    }
}

#[test]
fn far_rows_have_finite_densities_that_fall_with_distance() {
    let far = array![[1e2, 0.0], [1e8, 1e8], [-1e40, 1e40], [1e139, -1e139]];
    for kind in [Tails::Student, Tails::Gaussian] {
        let model = fit(Params::mixture(2).tails(kind), &(tails(300, 2, 2, 2).0 * 1e-3));
        let logs = log_densities(&model, &far);
        assert!(
            logs.iter().all(|log| log.is_finite()) && logs.is_sorted_by(|a, b| a > b),
            "{logs:?}"
        );
        let totals = model.predict_probabilities(&far).unwrap().sum_axis(Axis(1));
        assert_all_close(&totals.to_vec(), &[1.0; 4], 1e-12, "probabilities");
    }
}

/// The mean of `g / f` over draws from `f` is 1 for any density `g`: here, a fit to other rows.
#[test]
fn draws_come_from_the_density() {
    for d in [1, 2, 5] {
        let x = tails(3000, d, 2, 3).0;
        let model = fit(Params::mixture(2).tail_degrees(6.0).scale(Scale::Standard), &x);
        let (drawn, labels) = model.draw(100_000, 1).unwrap();
        let other = fit(super::gaussian(2), &x).predict_log_density(&drawn).unwrap();
        let ratios = (other - model.predict_log_density(&drawn).unwrap()).mapv(f64::exp);
        assert_close(ratios.mean().unwrap(), 1.0, 0.01, "mean ratio");
        let share = labels.iter().filter(|&&label| label == 0).count() as f64 / 1e5;
        assert_close(share, values(&model, "shares")[0], 0.02, "share");
        assert_eq!(model.draw(300, 1).unwrap().0, drawn.slice(s![..300, ..]));
        assert_ne!(model.draw(300, 2).unwrap().0, drawn.slice(s![..300, ..]));
    }
}

#[test]
fn a_fit_to_draws_recovers_their_mixture() {
    let truth = fit(Params::mixture(1).tail_degrees(5.0), &tails(2000, 3, 1, 4).0);
    let found = fit(Params::mixture(1).tol(1e-8), &truth.draw(60_000, 0).unwrap().0);
    for name in ["scatters", "indices", "tail_degrees"] {
        assert_all_close(&values(&found, name), &values(&truth, name), 0.06, name);
    }
}
