//! Clustering smoothed curves.

use std::sync::{Arc, Barrier, Mutex};

use geomexp::ndarray::{Array1, Array2, Axis, Ix2, s};
use geomexp::{Kernel, Model, Params, Smoother, Smoothing, adjusted_rand_index};

use crate::common::{RealData, assert_all_close, assert_close, partition};
use crate::curves::{flat, simulate};

fn fit(params: Params, (smoother, curves): &(Smoother, Array2<f64>)) -> Model {
    params.smoother(smoother).check().unwrap().fit(curves).unwrap()
}

fn matrix(model: &Model, name: &str) -> Array2<f64> {
    model.result(name).unwrap().into_dimensionality::<Ix2>().unwrap()
}

fn gram(smoother: &Smoother) -> Array2<f64> {
    let m = smoother.n_basis();
    Array2::from_shape_vec((m, m), smoother.result("gram").unwrap()).unwrap()
}

#[test]
fn every_method_recovers_groups_from_8_of_50_points_and_places_new_curves_after_saving() {
    let (data, new) = (simulate(150, 8, 0), simulate(90, 10, 1));
    let (smoothed, rbf) = (data.smooth(Smoothing::new()), Kernel::rbf(None).unwrap());
    // Times that the fit has not seen.
    let times = Vec::from_iter(new.grid.iter().map(|t| 0.004 + 0.99 * t));
    for params in [
        Params::expectile(3),
        Params::kmeans(3).n_components(3),
        Params::mixture(3),
        Params::kernel_kmeans(3, &rbf),
        Params::kernel_expectile(3, &rbf).n_landmarks(30),
    ] {
        let model = fit(params, &smoothed);
        let loaded = Model::load(&model.slim().save().unwrap()).unwrap();
        let predict = |x, grid| {
            loaded.predict(&loaded.smoother().unwrap().smooth_grid(x, grid).unwrap()).unwrap()
        };
        assert_eq!(predict(&data.x, None), model.labels());
        let found = [model.labels(), &predict(&new.x, Some(&times))].concat();
        let ari = adjusted_rand_index(&found, &[&data.labels[..], &new.labels].concat()).unwrap();
        assert!(ari > 0.9, "{:?}: {ari}", model.method());
    }
}

#[test]
fn distances_are_those_of_the_gram_matrix() {
    let mut data = simulate(60, 50, 2);
    data.grid.iter_mut().for_each(|t| *t *= 7.0);
    for order in 0..3 {
        let smoothed = data.smooth(Smoothing::new().n_basis(10).derivative(order));
        let (smoother, curves) = &smoothed;
        let model = fit(Params::expectile(3), &smoothed);
        let (centers, indices) = (model.centers().unwrap(), model.indices().unwrap());
        let losses = model.labels().iter().zip(curves.rows()).map(|(&label, curve)| {
            let (gap, index) = (&curve - &centers.row(label as usize), indices.row(label as usize));
            let dual = gram(smoother).dot(&gap);
            let distance = gap.dot(&dual).sqrt();
            distance * (distance + index.dot(&dual)) / 2.0
        });
        assert_all_close(model.row_losses(), &Vec::from_iter(losses), 1e-9, "losses");
    }
}

#[test]
fn a_centre_of_derivatives_has_its_clusters_derivative_and_the_level_of_all() {
    let mut data = simulate(60, 50, 3);
    data.x += 100.0;
    let times = Array1::linspace(0.0, 1.0, 2001).to_vec();
    for order in [1, 2] {
        let smoothed = data.smooth(Smoothing::new().derivative(order));
        let model = fit(Params::kmeans(3), &smoothed);
        let at = |curves: &Array2<f64>, order| smoothed.0.evaluate(curves, &times, order).unwrap();
        let (centers, means) = (model.centers().unwrap(), matrix(&model, "cluster_means"));
        assert_all_close(&flat(&at(&centers, order)), &flat(&at(&means, order)), 1e-7, "shape");
        for level in at(&centers, 0).mean_axis(Axis(1)).unwrap() {
            assert_close(level, data.x.mean().unwrap(), 1e-4, "level");
        }
    }
}

#[test]
fn components_are_the_eigenfunctions_of_the_covariance() {
    let smoothed = simulate(60, 50, 4).smooth(Smoothing::new().n_basis(10));
    let (gram, curves) = (gram(&smoothed.0), &smoothed.1);
    let functions = matrix(&fit(Params::mixture(3).n_components(3), &smoothed), "components");
    let products = functions.dot(&gram).dot(&functions.t());
    assert_all_close(&flat(&products), &flat(&Array2::eye(3)), 1e-9, "inner products");
    let centered = curves - &curves.mean_axis(Axis(0)).unwrap();
    let scores = centered.dot(&gram).dot(&functions.t());
    let variances = Array2::from_diag(&scores.pow2().sum_axis(Axis(0)));
    let images = scores.t().dot(&centered);
    assert_all_close(&flat(&images), &flat(&variances.dot(&functions)), 1e-6, "images");
}

#[test]
fn a_mixture_takes_no_more_components_than_the_curves_have() {
    let levels = Array2::from_shape_fn((40, 9), |(i, _)| (i % 2 * 100 + i) as f64);
    let smoother = Smoothing::new().learn_grid(&levels, None).unwrap();
    let curves = smoother.smooth_grid(&levels, None).unwrap();
    let model = fit(Params::mixture(2), &(smoother, curves));
    assert_eq!(matrix(&model, "components").nrows(), 1);
    assert_eq!(model.labels(), Vec::from_iter((0..40).map(|i| model.labels()[i % 2])));
    assert_ne!(model.labels()[0], model.labels()[1]);
}

#[test]
fn slopes_part_real_curves_that_their_values_do_not() {
    for (name, params, order) in
        [("tecator", Params::expectile(2), 1), ("italy_power", Params::mixture(2), 0)]
    {
        let Some(data) = RealData::load(name) else { return };
        let x = Array2::from_shape_vec((data.x.n, data.x.d), data.x.values.clone()).unwrap();
        let ari = |params: Params, order| {
            let how = Smoothing::new().derivative(order);
            let smoother = how.learn_grid(&x, Some(&data.grid())).unwrap();
            let curves = smoother.smooth_grid(&x, None).unwrap();
            adjusted_rand_index(fit(params, &(smoother, curves)).labels(), &data.labels).unwrap()
        };
        let (plain, ours) = (ari(Params::kmeans(2), 0), ari(params, order));
        assert!(plain < 0.2 && ours > 0.6, "{name}: {plain} and {ours}");
    }
}

#[test]
fn a_mixture_starts_where_its_trials_agree_however_few_of_the_curves_they_saw() {
    let data = simulate(4500, 50, 6);
    let model = fit(Params::mixture(3).n_init(1), &data.smooth(Smoothing::new().n_basis(5)));
    assert_eq!(partition(model.labels()), partition(&data.labels));
}

#[test]
fn a_mixture_of_few_long_curves_keeps_their_geometry() {
    let smoothed = simulate(30, 50, 7).smooth(Smoothing::new().n_basis(40).derivative(1));
    let functions = matrix(&fit(Params::mixture(3), &smoothed), "components");
    let products = functions.dot(&gram(&smoothed.0)).dot(&functions.t());
    let identity = Array2::eye(functions.nrows());
    assert_all_close(&flat(&products), &flat(&identity), 1e-8, "inner products");
}

#[test]
fn the_default_mixture_scores_what_the_docs_promise_on_real_curves() {
    let Some(_) = RealData::load("curves/meat") else { return };
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/curves"));
    let files = folder.unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names = files.filter_map(|file| Some(format!("curves/{}", file.strip_suffix(".csv")?)));
    let others = ["canadian_weather", "growth", "gunpoint", "italy_power", "phoneme", "tecator"];
    let score = |name: String| {
        let data = RealData::load(&name).unwrap();
        let x = Array2::from_shape_vec((data.x.n, data.x.d), data.x.values.clone()).unwrap();
        let smoother = Smoothing::new().learn_grid(&x, None).unwrap();
        let curves = smoother.smooth_grid(&x, None).unwrap();
        let model = fit(Params::mixture(data.n_classes()), &(smoother, curves));
        adjusted_rand_index(model.labels(), &data.labels).unwrap()
    };
    let scores = Array1::from_iter(names.chain(others.map(String::from)).map(score));
    assert!(scores.len() == 17 && scores.mean().unwrap() >= 0.47, "{scores}");
}

/// Fits half of the curves on each of two threads, as ranks with these smoothers.
fn on_two_ranks(smoothers: [&Smoother; 2], curves: &Array2<f64>) -> [geomexp::Result<Model>; 2] {
    let world = Arc::new((Barrier::new(2), Mutex::new([Vec::new(), Vec::new()])));
    std::thread::scope(|scope| {
        let start = |rank: usize| {
            let world = Arc::clone(&world);
            let sum = move |values: &mut [f64]| {
                world.1.lock().unwrap()[rank] = values.to_vec();
                world.0.wait();
                let [a, b] = world.1.lock().unwrap().clone();
                values.iter_mut().enumerate().for_each(|(i, value)| *value = a[i] + b[i]);
                world.0.wait();
                true
            };
            let params = Params::mixture(3).smoother(smoothers[rank]).ranks(rank as i32, 2, sum);
            let half = curves.nrows() / 2;
            scope.spawn(move || {
                params.check()?.fit(curves.slice(s![rank * half..(rank + 1) * half, ..]))
            })
        };
        [0, 1].map(start).map(|thread| thread.join().unwrap())
    })
}

#[test]
fn ranks_with_one_smoother_agree_with_one_process_and_others_are_refused() {
    let data = simulate(90, 20, 5);
    let smoothed = data.smooth(Smoothing::new());
    let alone = fit(Params::mixture(3), &smoothed);
    let [first, second] = on_two_ranks([&smoothed.0; 2], &smoothed.1).map(Result::unwrap);
    assert_eq!(partition(&[first.labels(), second.labels()].concat()), partition(alone.labels()));
    assert_eq!(first.centers().unwrap(), second.centers().unwrap());

    let other = data.smooth(Smoothing::new().lambda(1.0)).0;
    for outcome in on_two_ranks([&smoothed.0, &other], &smoothed.1) {
        assert!(outcome.err().unwrap().to_string().contains("disagree on the smoother"));
    }
}
