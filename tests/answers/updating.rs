//! Models that see their rows batch by batch.

use geomexp::ndarray::{Array1, Array2, ArrayView2, Axis, array, s};
use geomexp::{ErrorKind, Kernel, Model, Params};

use crate::common::{Random, assert_all_close, assert_close};
use crate::serving::{compact_methods, fit, refused, result, tails, values};

/// Row i lies about centre i mod k, with unit variance.
fn blobs(centers: &Array2<f64>, n: usize, seed: u64) -> Array2<f64> {
    let (mut random, (k, d)) = (Random::new(seed), centers.dim());
    Array2::from_shape_fn((n, d), |(i, j)| centers[[i % k, j]] + random.normal())
}

fn corners() -> Array2<f64> {
    array![[0.0, 0.0], [30.0, 0.0], [0.0, 30.0]]
}

fn through(model: Model, x: ArrayView2<f64>, size: usize) -> Model {
    x.axis_chunks_iter(Axis(0), size).fold(model, |model, batch| model.update(batch).unwrap())
}

fn one_pass(params: Params, x: &Array2<f64>, size: usize) -> Model {
    through(fit(params, &x.slice(s![..size, ..]).to_owned()), x.slice(s![size.., ..]), size)
}

fn mean_loss(model: &Model, x: &Array2<f64>) -> f64 {
    model.predict_top(x, 1).unwrap().1.mean().unwrap()
}

#[test]
fn separate_clusters_end_on_their_weighted_means() {
    let x = blobs(&corners(), 3000, 1) + 1e6;
    let weights = Array1::from_shape_fn(3000, |i| (i % 4) as f64);
    let mut model = Model::from_centers(&(corners() + 1e6), None, None).unwrap();
    for rows in [0..2, 2..3, 3..100, 100..2500, 2500..3000] {
        let (batch, weights) = (x.slice(s![rows.clone(), ..]), weights.slice(s![rows]));
        model = model.update_weighted(batch, weights).unwrap();
    }
    for j in 0..3 {
        let (rows, weights) = (x.slice(s![j..;3, ..]), weights.slice(s![j..;3]));
        let mean = weights.dot(&rows) / weights.sum();
        assert_all_close(&model.centers().unwrap().row(j).to_vec(), &mean.to_vec(), 1e-13, "mean");
        assert_eq!(result(&model, "seen_weights")[j], weights.sum());
    }
    assert_eq!(result(&model, "n_rows_seen"), [3000.0]);
}

#[test]
fn one_column_ends_on_its_classical_expectile() {
    let mut random = Random::new(2);
    let x = Array2::from_shape_fn((8000, 1), |_| random.exponential());
    let model = one_pass(Params::expectile(1).index_radius(0.6), &x, 200);
    let level = (1.0 + model.indices().unwrap()[[0, 0]]) / 2.0;
    assert_close(level, 0.2, 1e-12, "level");
    let reweighed = |center: f64, _| {
        let weights = x.mapv(|value| if value > center { level } else { 1.0 - level });
        (&weights * &x).sum() / weights.sum()
    };
    assert!((model.centers().unwrap()[[0, 0]] - (0..50).fold(1.0, reweighed)).abs() < 0.01);
}

#[test]
fn one_pass_comes_close_to_a_whole_fit() {
    let x = tails(8000, 3, 6, 3);
    for params in [Params::kmeans(6), Params::expectile(6)] {
        let (whole, passed) = (fit(params.clone(), &x), one_pass(params, &x, 200));
        let ratio = mean_loss(&passed, &x) / mean_loss(&whole, &x);
        assert!(ratio < 1.02, "{ratio}");
    }
}

#[test]
fn a_cluster_that_the_first_batch_missed_is_found_and_the_others_keep_their_numbers() {
    let all = array![[0.0, 0.0], [30.0, 0.0], [0.0, 30.0], [60.0, 60.0]];
    for params in [Params::kmeans(4), Params::expectile(4)] {
        let first = fit(params, &blobs(&corners(), 90, 4));
        let later = through(first.clone(), blobs(&all, 4000, 5).view(), 200);
        let (before, after) = (first.predict(&all).unwrap(), later.predict(&all).unwrap());
        assert!(mean_loss(&later, &blobs(&all, 400, 6)) < 2.5);
        // The blob that had two clusters may keep either.
        assert!((0..3).filter(|&j| before[j] == after[j]).count() >= 2, "{before:?} {after:?}");
    }
}

#[test]
fn the_results_are_the_batchs_and_saving_or_threads_change_nothing() {
    let x = tails(1500, 3, 4, 7).mapv(|value| f64::from(value as f32));
    let mut methods = compact_methods(4);
    methods.push(Params::kernel_kmeans(4, &Kernel::neighbors(Some(8))));
    for params in methods {
        let first = fit(params.n_init(1), &x.slice(s![..100, ..]).to_owned());
        let mut kept = first.with_forgetting(0.9).unwrap();
        let (mut stored, mut sizes) = (kept.clone(), Vec::new());
        for batch in x.slice(s![100.., ..]).axis_chunks_iter(Axis(0), 200) {
            kept = kept.update(batch).unwrap();
            let loaded = Model::load(&stored.slim().save().unwrap()).unwrap();
            let floats = batch.mapv(|value| value as f32);
            stored = loaded.with_threads(1).unwrap().update(&floats).unwrap();
            assert_eq!(kept.save().unwrap(), stored.save().unwrap());
            assert_eq!(kept.labels(), kept.predict(batch).unwrap());
            let losses = kept.predict_top(batch, 1).unwrap().1;
            assert_all_close(kept.row_losses(), values(&losses), 1e-12, "losses");
            assert_eq!(result(&kept, "sizes").iter().sum::<f64>(), 200.0);
            sizes.push(kept.save().unwrap().len());
        }
        assert!(sizes.iter().all(|&size| size == sizes[0]), "{sizes:?}");
        assert_eq!(kept.transform(&x).unwrap(), first.transform(&x).unwrap());
        assert!(mean_loss(&kept, &x) < mean_loss(&first, &x));
    }
}

#[test]
fn forgetting_weighs_each_batch_by_its_age() {
    let start = Model::from_centers(&array![[0.0]], None, Some(array![4.0].view())).unwrap();
    let model = through(start.with_forgetting(0.5).unwrap(), array![[3.0], [8.0]].view(), 1);
    assert_close(model.centers().unwrap()[[0, 0]], (0.5 * 3.0 + 8.0) / 2.5, 1e-14, "centre");
    assert_eq!(result(&model, "seen_weights"), [2.5]);
}

#[test]
fn forgetting_follows_drift() {
    for params in [Params::kmeans(3), Params::expectile(3)] {
        let first = fit(params, &blobs(&corners(), 300, 8));
        let mut models = [first.with_forgetting(0.3).unwrap(), first.clone()];
        for step in 1..=12 {
            let batch = blobs(&(corners() + 0.5 * step as f64), 300, step);
            models = models.map(|model| model.update(&batch).unwrap());
        }
        let now = blobs(&(corners() + 6.0), 300, 20);
        let [following, lagging] = models.each_ref().map(|model| mean_loss(model, &now));
        assert!(following < 1.25 * mean_loss(&first, &blobs(&corners(), 300, 20)));
        assert!(lagging > 2.0 * following);
        assert_eq!(models[0].predict(&now).unwrap(), first.labels());
    }
}

#[test]
fn a_few_rows_hardly_move_a_large_fit() {
    let x = tails(4040, 3, 3, 9);
    let model = fit(Params::expectile(3).index_radius(0.8), &x.slice(s![..4000, ..]).to_owned());
    let later = through(model.clone(), x.slice(s![4000.., ..]), 1);
    assert!(mean_loss(&later, &x) < 1.001 * mean_loss(&model, &x));
}

#[test]
fn fixed_indices_stay() {
    let x = tails(600, 2, 3, 10);
    let params = Params::expectile(3).index_directions(array![[1.0, 0.0]].view());
    let model = one_pass(params, &x, 100);
    assert_eq!(model.indices().unwrap(), array![[0.5, 0.0], [0.5, 0.0], [0.5, 0.0]]);
}

#[test]
fn released_models_are_updated_or_say_why_not() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saved");
    let load = |name| Model::load(&std::fs::read(folder.join(format!("{name}.bin"))).unwrap());
    let batch = array![[1.0, 2.0], [3.0, 0.5]];
    for name in
        ["kmeans", "kmeans_gram", "expectile", "expectile_weights", "landmarks_expectile_rbf"]
    {
        let old = load(name).unwrap();
        let new = old.update(&batch).unwrap();
        let weight = |model, name| result(model, name).iter().sum::<f64>();
        assert_close(
            weight(&new, "seen_weights"),
            weight(&old, "cluster_weights") + 2.0,
            1e-12,
            name,
        );
        assert!(mean_loss(&new, &batch) < mean_loss(&old, &batch), "{name}");
        assert_eq!(new.indices().unwrap(), old.indices().unwrap());
    }
    let exact = load("kernel_expectile_rbf").unwrap();
    refused(exact.update(&batch), ErrorKind::Unsupported, "n_landmarks");
}

#[test]
fn a_failed_update_names_its_cause_and_loses_nothing() {
    let x = blobs(&corners(), 30, 11);
    let model = fit(Params::kmeans(3), &x).update(&x).unwrap();
    let before = model.save().unwrap();
    refused(model.update(&array![[0.0, 0.0], [0.0, f64::NAN]]), ErrorKind::NotFinite, "row 1");
    refused(model.update(&array![[0.0]]), ErrorKind::Shape, "1 columns");
    refused(model.update(&Array2::<f64>::zeros((0, 2))), ErrorKind::Shape, "0 rows");
    refused(model.update_weighted(&x, &[1.0]), ErrorKind::Shape, "weights");
    refused(model.update_weighted(&x, &[-1.0; 30]), ErrorKind::Argument, "weights");
    refused(model.update_weighted(&(&x * 1e100), &[1e200; 30]), ErrorKind::Numeric, "overflow");
    refused(
        model.update_with_progress(&x, None, |done| done < 0.5),
        ErrorKind::Cancelled,
        "cancel",
    );
    assert_eq!(model.save().unwrap(), before);
}

#[test]
fn odd_streams_give_sound_models() {
    let mut random = Random::new(12);
    for case in 0..60 {
        let (k, unit) = (1 + random.below(5), random.pick(&[1e-100, 1.0, 1e100]));
        let centers = Array2::from_shape_fn((k, 2), |_| random.below(3) as f64 * unit);
        let indices = Array2::from_elem((k, 2), random.pick(&[0.0, 0.3, 0.707]));
        let model = Model::from_centers(&centers, (case % 2 == 0).then(|| indices.view()), None);
        let mut model = model.unwrap().with_forgetting(random.pick(&[1.0, 0.5, 1e-200])).unwrap();
        for _ in 0..8 {
            let (n, levels) = (random.pick(&[1, 2, 40, 400]), random.pick(&[1, 2, 1000]));
            let x = Array2::from_shape_fn((n, 2), |_| random.below(levels) as f64 * unit);
            let weights = Array1::from_shape_fn(n, |_| random.pick(&[1e-30, 1.0, 1e30]));
            let updated = model.update_weighted(&x, &weights).unwrap();
            model = Model::load(&updated.save().unwrap()).unwrap();
            assert_eq!(model.labels(), model.predict(&x).unwrap());
        }
    }
}
