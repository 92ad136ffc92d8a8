//! Smoothing, against SciPy's splines, closed forms and the curves that were simulated.

use std::f64::consts::TAU;

use geomexp::ndarray::{Array1, Array2, Axis, s};
use geomexp::{LongTable, Smoother, Smoothing};
use nalgebra::{DMatrix, DVector};

use crate::common::{Random, assert_all_close, assert_close};

pub const NOISE: f64 = 0.3;

/// Three groups, whose curves differ within a group by a level and a wave.
pub struct Simulated {
    pub grid: Vec<f64>,
    pub labels: Vec<i32>,
    pub truth: Array2<f64>,
    pub x: Array2<f64>,
}

/// `n` curves with `kept` of 50 noisy points each.
pub fn simulate(n: usize, kept: usize, seed: u64) -> Simulated {
    let (mut random, grid) = (Random::new(seed), Array1::linspace(0.0, 1.0, 50).to_vec());
    let mut truth = Array2::zeros((n, grid.len()));
    let mut x = Array2::from_elem(truth.dim(), f64::NAN);
    for i in 0..n {
        let (level, wave) = (0.25 * random.normal(), 0.2 * random.normal());
        for (j, t) in grid.iter().enumerate() {
            let mean = 1.5 * [(TAU * t).sin(), (TAU * t).cos(), 2.0 * t - 1.0][i % 3];
            truth[[i, j]] = mean + level + wave * (2.0 * TAU * t).sin();
        }
        let mut columns = Vec::from_iter(0..grid.len());
        for _ in 0..kept {
            let j = columns.swap_remove(random.below(columns.len()));
            x[[i, j]] = truth[[i, j]] + NOISE * random.normal();
        }
    }
    Simulated { grid, labels: (0..n as i32).map(|i| i % 3).collect(), truth, x }
}

impl Simulated {
    pub fn smooth(&self, how: Smoothing) -> (Smoother, Array2<f64>) {
        let smoother = how.learn_grid(&self.x, Some(&self.grid)).unwrap();
        let curves = smoother.smooth_grid(&self.x, None).unwrap();
        (smoother, curves)
    }

    /// The root mean square of the smoothed curves' errors.
    fn error(&self, how: Smoothing) -> f64 {
        let (smoother, curves) = self.smooth(how);
        let values = smoother.evaluate(&curves, &self.grid, 0).unwrap();
        (values - &self.truth).pow2().mean().unwrap().sqrt()
    }
}

pub fn flat(array: &Array2<f64>) -> Vec<f64> {
    array.iter().copied().collect()
}

/// The curve numbers, times and values of a matrix's cells, shuffled.
fn lines(x: &Array2<f64>, grid: &[f64]) -> (Vec<i32>, Vec<f64>, Vec<f64>) {
    let (mut cells, mut random) = (Vec::from_iter(x.indexed_iter()), Random::new(1));
    (1..cells.len()).for_each(|i| cells.swap(i, random.below(i + 1)));
    cells.into_iter().map(|((i, j), &value)| (i as i32, grid[j], value)).collect()
}

#[test]
fn values_derivatives_gram_matrices_and_fits_are_scipys() {
    let oracle: serde_json::Value =
        serde_json::from_str(include_str!("../../reference/splines.json")).unwrap();
    let get = |name: &str| serde_json::from_value::<Vec<f64>>(oracle[name].clone()).unwrap();
    let x = Array2::from_shape_vec((3, get("grid").len()), get("x")).unwrap();
    for order in 0..3 {
        let how = Smoothing::new().n_basis(8).lambda(get("lambda")[0]).derivative(order);
        let smoother = how.learn_grid(&x, Some(&get("grid"))).unwrap();
        let basis = smoother.evaluate(&Array2::eye(8), &get("times"), order).unwrap();
        for (name, ours) in [
            ("knots".to_owned(), smoother.result("knots").unwrap()),
            ("lambda".to_owned(), smoother.result("lambda").unwrap()),
            (format!("basis{order}"), flat(&basis)),
            (format!("gram{order}"), smoother.result("gram").unwrap()),
            ("coefficients".to_owned(), flat(&smoother.smooth_grid(&x, None).unwrap())),
        ] {
            assert_all_close(&ours, &get(&name), 1e-12, &name);
        }
    }
}

#[test]
fn no_penalty_keeps_a_cubic_and_an_infinite_one_leaves_the_regression_line() {
    let grid = Array1::<f64>::linspace(-1.0, 1.0, 21).to_vec();
    let x = Array2::from_shape_fn((1, grid.len()), |(_, j)| grid[j].powi(3));
    let slope_at_half = |lambda| {
        let smoother = Smoothing::new().n_basis(9).lambda(lambda).learn_grid(&x, Some(&grid));
        let smoother = smoother.unwrap();
        smoother.evaluate(&smoother.smooth_grid(&x, None).unwrap(), &[0.5], 1).unwrap()[[0, 0]]
    };
    let moment = |power| grid.iter().map(|t| t.powi(power)).sum::<f64>();
    assert_close(slope_at_half(0.0), 0.75, 1e-8, "the cubic's slope");
    assert_close(slope_at_half(f64::INFINITY), moment(4) / moment(2), 1e-3, "the line's slope");
}

#[test]
fn the_chosen_penalty_is_as_good_as_the_best_that_the_truth_can_pick() {
    let data = simulate(90, 50, 0);
    let errors =
        (-14..0).map(|half| data.error(Smoothing::new().lambda(10_f64.powf(half as f64 / 2.0))));
    let (best, ours) = (errors.fold(f64::INFINITY, f64::min), data.error(Smoothing::new()));
    assert!(ours < 1.03 * best, "{ours} against {best}");
    let noise = data.smooth(Smoothing::new()).0.result("noise_sd").unwrap()[0];
    assert_close(noise, NOISE, 0.05, "the noise");
}

#[test]
fn gaps_in_one_group_are_filled_with_the_gaussian_conditional_mean() {
    // With 40 points a curve has more than the basis has functions, and with 5 fewer.
    for kept in [5, 40] {
        let mut data = simulate(180, kept, 1);
        data.x = data.x.slice(s![..;3, ..]).to_owned();
        let (smoother, curves) = data.smooth(Smoothing::new().n_basis(30));
        let m = smoother.n_basis();
        let basis = smoother.evaluate(&Array2::eye(m), &data.grid, 0).unwrap();
        let basis = DMatrix::from_vec(data.grid.len(), m, flat(&basis));
        let result = |name| smoother.result(name).unwrap();
        let mean = &basis * DVector::from_vec(result("mean"));
        let covariance = &basis * DMatrix::from_vec(m, m, result("covariance")) * basis.transpose();
        let row = data.x.row(0);
        let seen = Vec::from_iter((0..row.len()).filter(|&j| !row[j].is_nan()));
        let cross = covariance.select_columns(&seen);
        let noise = DMatrix::identity(kept, kept) * result("noise_sd")[0].powi(2);
        let gaps = DVector::from_iterator(kept, seen.iter().map(|&j| row[j] - mean[j]));
        let expected =
            mean + &cross * (cross.select_rows(&seen) + noise).lu().solve(&gaps).unwrap();
        let fill = |(_, j): (usize, usize)| if row[j].is_nan() { expected[j] } else { row[j] };
        let whole = smoother.smooth_grid(&Array2::from_shape_fn((1, row.len()), fill), None);
        assert_all_close(&curves.row(0).to_vec(), &flat(&whole.unwrap()), 1e-9, "coefficients");
    }
}

#[test]
fn few_points_borrow_from_the_other_curves() {
    let data = simulate(300, 8, 2);
    let error = data.error(Smoothing::new());
    assert!(error < NOISE, "8 points gave an error of {error} over the whole range");

    // One point, at an end, where a spline of its own could go anywhere.
    let smoother = data.smooth(Smoothing::new()).0;
    let lone = smoother.smooth_long(LongTable { curve: &[0], t: &[0.0], value: &[1.5] }).unwrap();
    let values = smoother.evaluate(&lone, &data.grid, 0).unwrap();
    assert!(values.iter().all(|value| value.abs() < 2.0), "{values}");
    assert!(values[[0, 0]] > 1.2 && values[[0, 25]] < -0.5, "it follows the cosines: {values}");
}

#[test]
fn every_form_and_order_of_the_same_points_gives_the_same_bits() {
    // More curves than a smoother learns from; some with holes, and most on the fast path.
    let mut data = simulate(2101, 50, 3);
    data.x.mapv_inplace(|value| f64::from(value as f32));
    data.x.slice_mut(s![..;100, 7..20]).fill(f64::NAN);
    let (smoother, curves) = data.smooth(Smoothing::new().n_basis(12).n_threads(1));
    let how = Smoothing::new().n_basis(12).n_threads(3);

    let (curve, t, value) = lines(&data.x, &data.grid);
    let table = LongTable { curve: &curve, t: &t, value: &value };
    assert_eq!(how.learn_long(table).unwrap().smooth_long(table).unwrap(), curves);

    let (backwards, grid) = (data.x.slice(s![..;-1, ..;-1]), data.grid.iter().rev());
    let reversed = how.learn_grid(backwards, Some(&Vec::from_iter(grid.copied()))).unwrap();
    assert_eq!(reversed.smooth_grid(backwards, None).unwrap(), curves.slice(s![..;-1, ..]));

    assert_eq!(smoother.smooth_grid(&data.x.mapv(|value| value as f32), None).unwrap(), curves);
    let alone = smoother.smooth_grid(data.x.slice(s![13..14, ..]), None).unwrap();
    assert_eq!(alone.index_axis(Axis(0), 0), curves.row(13));
}

#[test]
fn the_units_of_values_and_times_change_nothing() {
    let data = simulate(45, 10, 4);
    let curves = data.smooth(Smoothing::new().derivative(1)).1;
    for (factor, shift) in [(1e-120, 0.0), (1e120, 0.0), (1.0, 1e7)] {
        let milliseconds = Vec::from_iter(data.grid.iter().map(|t| 1.7e12 + 49.0 * 864e5 * t));
        let other =
            Simulated { x: &data.x * factor + shift, grid: milliseconds, ..simulate(1, 1, 0) };
        let found = (other.smooth(Smoothing::new().derivative(1)).1 - shift) / factor;
        assert_all_close(&flat(&found), &flat(&curves), 1e-6, "coefficients");
    }
}

#[test]
fn repeated_times_are_averaged() {
    let t = Vec::from_iter((0..20).map(|line| f64::from(line / 2)));
    let value = Vec::from_iter(t.iter().enumerate().map(|(line, t)| t + [1.0, -1.0][line % 2]));
    let table = LongTable { curve: &[0; 20], t: &t, value: &value };
    let smoother = Smoothing::new().learn_long(table).unwrap();
    let found = smoother.evaluate(&smoother.smooth_long(table).unwrap(), &t, 0).unwrap();
    assert_all_close(&flat(&found), &t, 1e-4, "the line between the pairs");
}

#[test]
fn degenerate_curves_stay_near_their_points() {
    let mut random = Random::new(5);
    for case in 0..150 {
        let (n, most) = (random.pick(&[1, 2, 3, 20]), random.pick(&[1, 2, 3, 12]));
        let mut lines = vec![(0, 0.0, 1.0), (n - 1, 1.0, 1.0)];
        for curve in 0..n {
            for _ in 0..=random.below(most) {
                let u = random.uniform();
                let t = [u, u.round(), u.powi(8), (4.0 * u).floor() / 4.0 + 1e-13 * u][case % 4];
                lines.push((
                    curve,
                    t,
                    [1.0, 1.0 + t * (1.0 - t), 2.0 * random.uniform()][case % 3],
                ));
            }
        }
        let (curve, t, value): (Vec<i32>, Vec<f64>, Vec<f64>) = lines.into_iter().collect();
        let table = LongTable { curve: &curve, t: &t, value: &value };
        // Without a range, the time 1 would be a stray among some of these.
        let smoothing = Smoothing::new().derivative(random.below(3)).range(0.0, 1.0);
        let smoother = smoothing.learn_long(table).unwrap();
        let smoother = Smoother::from_bytes(&smoother.to_bytes().unwrap()).unwrap();
        let times = Array1::linspace(0.0, 1.0, 30).to_vec();
        let values = smoother.evaluate(&smoother.smooth_long(table).unwrap(), &times, 0).unwrap();
        let reach = [1e-9, 1.0, 3.0][case % 3];
        assert!(values.iter().all(|value| (value - 1.0).abs() <= reach), "case {case}: {values}");
    }
}

#[test]
fn a_long_pause_neither_flattens_the_curves_nor_lets_them_swing() {
    let mut data = simulate(90, 50, 6);
    let even = data.error(Smoothing::new());
    data.grid[25..].iter_mut().for_each(|t| *t += 2.0);
    let paused = data.error(Smoothing::new());
    assert!(paused < 1.3 * even, "{paused} against {even}");
    let (smoother, curves) = data.smooth(Smoothing::new());
    let values = smoother.evaluate(&curves, &Array1::linspace(0.0, 3.0, 61).to_vec(), 0).unwrap();
    let largest = |x: &Array2<f64>| x.abs().fold(0.0, |most, &value| value.max(most));
    assert!(largest(&values) < 3.0 * largest(&data.x), "{}", largest(&values));
}
