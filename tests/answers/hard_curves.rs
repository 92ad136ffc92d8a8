//! Curves that swing quickly, end early or are unevenly measured, in groups that anyone can see.

use std::f64::consts::{PI, TAU};

use geomexp::ndarray::{Array1, Array2, Axis, s};
use geomexp::{LongTable, Model, Params, Smoother, Smoothing, adjusted_rand_index};

use crate::common::Random;

fn fit(params: Params, smoother: &Smoother, curves: &Array2<f64>) -> Model {
    params.smoother(smoother).check().unwrap().fit(curves).unwrap()
}

/// The default smoother, the coefficients, and the values that those have at the times 1, 2, ...
fn smooth(x: &Array2<f64>) -> (Smoother, Array2<f64>, Array2<f64>) {
    let smoother = Smoothing::new().learn_grid(x, None).unwrap();
    let curves = smoother.smooth_grid(x, None).unwrap();
    let times = Vec::from_iter((1..=x.ncols()).map(|time| time as f64));
    let values = smoother.evaluate(&curves, &times, 0).unwrap();
    (smoother, curves, values)
}

fn agreement(model: &Model) -> f64 {
    let (n, k) = (model.labels().len() as i32, model.n_clusters() as i32);
    adjusted_rand_index(model.labels(), &Vec::from_iter((0..n).map(|i| i % k))).unwrap()
}

/// A sine, nothing, and the sine's negative, in turn.
fn cycles(points: usize, period: f64, noise: f64) -> Array2<f64> {
    let mut random = Random::new(0);
    Array2::from_shape_fn((45, points), |(i, t)| {
        (1.0 - (i % 3) as f64) * (TAU * t as f64 / period).sin() + noise * random.normal()
    })
}

#[test]
fn a_quick_cycle_survives_smoothing() {
    let mut holed = cycles(200, 5.0, 0.1);
    let mut random = Random::new(1);
    holed.mapv_inplace(|value| if random.uniform() < 0.3 { f64::NAN } else { value });
    let whole = [(365, 7.0, 0.1), (365, 7.0, 1.0), (100, 3.0, 0.1), (40, 4.0, 0.5)];
    let whole = whole.map(|(points, period, noise)| cycles(points, period, noise));
    for (case, x) in whole.iter().chain([&holed]).enumerate() {
        let (smoother, curves, values) = smooth(x);
        assert_eq!(agreement(&fit(Params::kmeans(3), &smoother, &curves)), 1.0, "case {case}");
        // A sine's is 0.71.
        let size = values.slice(s![..;3, ..]).mean_axis(Axis(0)).unwrap().std(0.0);
        assert!((0.45..0.8).contains(&size), "case {case}: {size}");
    }
}

#[test]
fn a_cycle_that_all_curves_share_survives_too() {
    let x = cycles(365, 7.0, 0.1).slice(s![..;3, ..]).to_owned();
    assert!(smooth(&x).2.std(0.0) > 0.65);
}

#[test]
fn noise_does_not_grow_the_basis_and_is_smoothed_away() {
    let (smoother, _, values) = smooth(&cycles(365, f64::INFINITY, 1.0));
    assert_eq!(smoother.n_basis(), 100);
    assert!(values.std(0.0) < 0.15);
}

#[test]
fn cycles_too_many_for_any_basis_are_refused_unless_the_basis_is_given() {
    let x = cycles(3000, 7.0, 0.1);
    let mut random = Random::new(1);
    let levels = Array2::from_shape_fn((x.nrows(), 1), |_| 0.3 * random.normal());
    for x in [x.clone(), &x + &levels] {
        let error = Smoothing::new().learn_grid(&x, None).err().expect("a refusal");
        assert!(error.to_string().contains("too quick"), "{error}");
    }
    // Correlated noise is lost too, but is no shape.
    let mut noise = cycles(3000, f64::INFINITY, 1.0);
    noise.accumulate_axis_inplace(Axis(1), |&before, value| *value += 0.5 * before);
    assert!(Smoothing::new().learn_grid(&(noise + &levels), None).is_ok());
    assert!(Smoothing::new().n_basis(10).learn_grid(&x, None).is_ok());
}

#[test]
fn a_curve_that_ends_early_goes_on_as_its_group_does() {
    let shapes: [fn(usize, f64) -> f64; 3] = [
        |group, t| [(t / 6.0).sin(), (t / 6.0).cos(), t / 20.0 - 1.0][group],
        |group, t| [2.0 * (t / 5.0).sin(), 2.0, -t / 10.0][group],
        // No linear rule tells from its start that the middle group will rise.
        |group, t| [2.0, (t - 20.0).max(0.0) / 5.0, -2.0][group],
    ];
    for (case, shape) in shapes.into_iter().enumerate() {
        let mut random = Random::new(case as u64);
        let ends = Vec::from_iter((0..45).map(|i| if i < 9 { 40 } else { 8 + random.below(20) }));
        let x = Array2::from_shape_fn((45, 40), |(i, t)| match t < ends[i] {
            true => shape(i % 3, t as f64) + 0.2 * random.normal(),
            false => f64::NAN,
        });
        let (smoother, curves, values) = smooth(&x);
        for group in 0..3 {
            let mean = values.slice(s![group..;3, ..]).mean_axis(Axis(0)).unwrap();
            let errors = mean - Array1::from_shape_fn(40, |t| shape(group, t as f64));
            assert!(errors.iter().all(|error| error.abs() < 0.3), "case {case}: {errors}");
        }
        let model = fit(Params::kmeans(3), &smoother, &curves);
        assert_eq!(agreement(&model), 1.0, "case {case}");
        let in_model = Model::load(&model.save().unwrap()).unwrap().smoother().unwrap();
        for loaded in [in_model, Smoother::from_bytes(&smoother.to_bytes().unwrap()).unwrap()] {
            assert_eq!(loaded.smooth_grid(&x, None).unwrap(), curves);
        }
        let alone = Smoothing::new().n_threads(1).learn_grid(&x, None).unwrap();
        assert_eq!(alone.to_bytes().unwrap(), smoother.to_bytes().unwrap());
    }
}

#[test]
fn a_stray_time_is_named_unless_the_range_holds_it() {
    let mut random = Random::new(2);
    let curve = Vec::from_iter((0..450).map(|line| line / 15));
    let value = Vec::from_iter((0..450).map(|_| random.normal()));
    let usual = Vec::from_iter((0..450).map(|_| random.uniform()));
    let learn = |how: Smoothing, strays: &[(usize, f64)]| {
        let mut t = usual.clone();
        strays.iter().for_each(|&(line, time)| t[line] = time);
        how.learn_long(LongTable { curve: &curve, t: &t, value: &value })
    };
    let in_other_units = Vec::from_iter((105..120).map(|line| (line, 60.0 * (line - 104) as f64)));
    for strays in [
        &[(110, 1e4)][..],
        &[(110, 5.0)],
        &[(110, -3.0), (300, 1e4)],
        &[(110, 9999.0), (200, 9999.0), (300, 9999.0)],
        &in_other_units,
    ] {
        let error = learn(Smoothing::new(), strays).err().expect("a refusal");
        let (line, time) = strays[0];
        assert!(
            error.to_string().contains(&format!("curve 7 has a value at time {time:?}")),
            "{error}"
        );
        assert_eq!(error.cell(), Some((7, line)));
    }
    assert!(learn(Smoothing::new(), &[(110, 1.8)]).is_ok());
    assert!(learn(Smoothing::new().range(0.0, 5.0), &[(110, 5.0)]).is_ok());

    // A late visit of all is a design, but not one so late that nothing before it could be seen.
    let with_last = |last: f64| {
        let grid = Vec::from_iter((0..14).map(f64::from).chain([last]));
        Smoothing::new().learn_grid(&cycles(15, 15.0, 0.1), Some(&grid))
    };
    assert!(with_last(180.0).is_ok() && with_last(1e5).is_err());
}

#[test]
fn how_often_a_curve_was_measured_makes_no_cluster() {
    // One Gaussian population, in which every other subject leaves after one to three visits.
    let (mut random, mut x) = (Random::new(3), Array2::from_elem((150, 20), f64::NAN));
    for (i, mut row) in x.rows_mut().into_iter().enumerate() {
        let sizes = [1.0, 0.7, 0.5, 0.4, 0.3].map(|size| size * random.normal());
        for t in 0..[1 + random.below(3), 10 + random.below(11)][i % 2] {
            let wave = |(j, size): (usize, &f64)| size * (PI * (j * t) as f64 / 19.0).cos();
            row[t] = sizes.iter().enumerate().map(wave).sum::<f64>() + 0.3 * random.normal();
        }
    }
    let (smoother, curves, _) = smooth(&x);
    for params in [Params::mixture(2), Params::mixture(2).n_components(5)] {
        let found = agreement(&fit(params, &smoother, &curves));
        assert!(found < 0.1, "{found}");
    }
}
