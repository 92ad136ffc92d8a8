//! Predictions at any size, slim models, models from centres, and fits that resume.

use geomexp::ndarray::{Array2, Axis, array, s};
use geomexp::{ErrorKind, Kernel, Model, Params, Result, Solver};

use crate::common::{self, assert_all_close, plain};

pub fn tails(n: usize, d: usize, k: usize, seed: u64) -> Array2<f64> {
    let x = common::tails(n, d, k, seed).x;
    Array2::from_shape_fn((n, d), |(i, j)| x.row(i)[j])
}

pub fn fit(params: Params, x: &Array2<f64>) -> Model {
    params.check().unwrap().fit(x).unwrap()
}

pub fn values(array: &Array2<f64>) -> &[f64] {
    array.as_slice().unwrap()
}

pub fn result(model: &Model, name: &str) -> Vec<f64> {
    model.result(name).unwrap().into_iter().collect()
}

#[track_caller]
pub fn refused<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("the call should fail");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
}

/// One of each kind whose size need not grow with its rows.
pub fn compact_methods(k: usize) -> Vec<Params> {
    let rbf = Kernel::rbf(Some(0.05)).unwrap();
    vec![
        Params::kmeans(k),
        Params::expectile(k).index_radius(0.8),
        Params::expectile(k).geometry_weights(array![1.0, 2.0, 0.5].view()),
        Params::kernel_kmeans(k, &rbf).n_landmarks(12),
        Params::kernel_expectile(k, &rbf).n_landmarks(12),
    ]
}

#[test]
fn every_batch_size_and_precision_gives_the_same_answers() {
    let x = tails(120, 3, 5, 1).mapv(|value| f64::from(value as f32));
    let mut methods = compact_methods(5);
    methods.push(Params::kernel_expectile(5, &Kernel::rbf(Some(0.05)).unwrap()));
    methods.push(Params::kernel_kmeans(5, &Kernel::neighbors(Some(8))));
    for params in methods {
        let model = fit(params.n_init(1), &x);
        let all = model.predict_losses(&x).unwrap();
        for n in [0, 1, 2, 3, 4, 7, 8, 33, 120] {
            let rows = x.slice(s![..n, ..]);
            let floats = rows.mapv(|value| value as f32);
            assert_eq!(model.predict(rows).unwrap(), model.labels()[..n]);
            assert_eq!(model.predict(&floats).unwrap(), model.labels()[..n]);
            for m in [1, 3, 5] {
                let (labels, losses) = model.predict_top(rows, m).unwrap();
                assert_eq!(
                    model.predict_top(&floats, m).unwrap(),
                    (labels.clone(), losses.clone())
                );
                assert_eq!(labels.column(0).to_vec(), model.labels()[..n]);
                for i in 0..n {
                    let mut order = Vec::from_iter(all.row(i).into_iter().copied().zip(0..));
                    order.sort_by(|a, b| a.partial_cmp(b).unwrap());
                    let found = losses.row(i).into_iter().copied().zip(labels.row(i).to_vec());
                    assert_eq!(Vec::from_iter(found), order[..m]);
                }
            }
        }
    }
}

#[test]
fn given_centres_are_served_by_the_plain_formula() {
    let (x, centers) = (tails(50, 19, 4, 2), tails(70, 19, 4, 3));
    let indices = tails(70, 19, 4, 4).mapv(|value| 0.2 * value.sin());
    let model = Model::from_centers(&centers, Some(indices.view()), None).unwrap();
    let model = Model::load(&model.save().unwrap()).unwrap();
    assert_eq!(
        (model.centers().unwrap(), model.indices().unwrap()),
        (centers.clone(), indices.clone())
    );
    for m in [2, 30] {
        let (labels, losses) = model.predict_top(&x, m).unwrap();
        for (i, row) in values(&x).chunks(19).enumerate() {
            let clusters = values(&centers).chunks(19).zip(values(&indices).chunks(19));
            let all = Vec::from_iter(clusters.map(|(c, u)| plain::expectile_loss(row, c, u)));
            let named = Vec::from_iter(labels.row(i).iter().map(|&j| all[j as usize]));
            assert_all_close(&losses.row(i).to_vec(), &common::sorted(&all)[..m], 1e-12, "losses");
            assert_all_close(&losses.row(i).to_vec(), &named, 1e-12, "the labels' losses");
        }
    }
}

#[test]
fn ties_go_to_the_lowest_number() {
    let model = Model::from_centers(&array![[2.0], [-1.0], [1.0], [-1.0]], None, None).unwrap();
    assert_eq!(model.predict(&array![[0.0]]).unwrap(), [1]);
    let top = model.predict_top(&array![[0.0]], 4).unwrap();
    assert_eq!(top, (array![[1, 2, 3, 0]], array![[1.0, 1.0, 1.0, 4.0]]));
}

#[test]
fn bad_requests_name_their_cause() {
    let centers = array![[0.0, 0.0], [1.0, 1.0]];
    let model = Model::from_centers(&centers, None, None).unwrap();
    refused(model.predict(&array![[0.0, f64::NAN]]), ErrorKind::NotFinite, "row 0, column 1");
    refused(model.predict(&array![[f32::INFINITY, 0.0]]), ErrorKind::NotFinite, "column 0");
    refused(model.predict(&array![[1e200, 0.0]]), ErrorKind::Numeric, "overflow");
    refused(model.predict_top(&centers, 0), ErrorKind::Argument, "m is 0");
    refused(model.predict_top(&centers, 3), ErrorKind::Argument, "k = 2");
    refused(model.with_threads(usize::MAX), ErrorKind::Argument, "n_threads");
    for factor in [0.0, 1.5, f64::NAN] {
        refused(model.with_forgetting(factor), ErrorKind::Argument, "forgetting");
    }
    let with = |indices: Array2<f64>| Model::from_centers(&centers, Some(indices.view()), None);
    refused(with(centers.clone()), ErrorKind::Argument, "row 1 of indices");
    refused(with(array![[0.0, 0.0]]), ErrorKind::Shape, "2 x 2");
    let weighed = Model::from_centers(&centers, None, Some(array![1.0, -1.0].view()));
    refused(weighed, ErrorKind::Argument, "weights");
    refused(Model::from_centers(&array![[f64::NAN]], None, None), ErrorKind::NotFinite, "centers");
}

#[test]
fn a_slim_model_predicts_the_same_at_a_fixed_size() {
    let (few, many) = (tails(60, 3, 3, 5), tails(600, 3, 3, 5));
    for params in compact_methods(3) {
        let (model, small) = (fit(params.clone().n_init(1), &many), fit(params.n_init(1), &few));
        let bytes = model.slim().save().unwrap();
        assert_eq!(bytes.len(), small.slim().save().unwrap().len());
        let slim = Model::load(&bytes).unwrap();
        assert_eq!(slim.predict_losses(&few).unwrap(), model.predict_losses(&few).unwrap());
        assert_eq!(result(&slim, "sizes"), result(&model, "sizes"));
        for name in ["labels", "row_losses"] {
            refused(slim.result(name), ErrorKind::Unsupported, "slim");
            assert!(slim.result_names().all(|listed| listed != name));
        }
    }
}

#[test]
fn a_fit_resumes_where_another_ended() {
    let x = tails(900, 3, 4, 6);
    let geometry = array![1.0, 2.0, 0.5];
    let plain = Params::expectile(4).index_radius(0.9);
    for params in [plain.clone(), plain.geometry_weights(geometry.view())] {
        let ended = fit(params.clone(), &x);
        let from_centers = params.init_centers(ended.centers().unwrap().view());
        let resuming = from_centers.clone().init_indices(ended.indices().unwrap().view());
        let resumed = fit(resuming.clone(), &x);
        assert!(resumed.converged() && resumed.n_iter() <= 2, "{}", resumed.n_iter());
        assert!(fit(from_centers, &x).n_iter() > 4);
        assert_eq!(resumed.labels(), ended.labels());
        assert!((0.0..1e-7).contains(&(1.0 + 1e-12 - resumed.objective() / ended.objective())));
        assert_eq!(fit(resuming.solver(Solver::Published), &x).labels(), ended.labels());
    }
}

#[test]
fn first_indices_are_checked_and_take_the_radius() {
    let x = tails(200, 2, 2, 7);
    let (centers, indices) = (x.slice(s![..2, ..]), array![[0.9, 0.0], [0.0, 0.1]]);
    let start = Params::expectile(2).init_centers(centers);
    let model = fit(start.clone().init_indices(indices.view()), &x);
    let lengths = model.indices().unwrap().map_axis(Axis(1), |u| u.dot(&u).sqrt());
    assert_all_close(&lengths.to_vec(), &[0.5, 0.5], 1e-12, "lengths");

    let with = |params: Params, indices: &Array2<f64>| {
        params.init_indices(indices.view()).check()?.fit(&x)
    };
    refused(with(Params::expectile(2), &indices), ErrorKind::Option, "needs init_centers");
    refused(with(Params::kmeans(2), &indices), ErrorKind::Option, "does not apply");
    refused(with(start.clone(), &(&indices * 2.0)), ErrorKind::Argument, "row 0 of init_indices");
    refused(with(start.clone(), &Array2::zeros((2, 3))), ErrorKind::Shape, "3 columns");
    refused(with(start.index_directions(indices.view()), &indices), ErrorKind::Option, "ignored");
}
