//! The neighbour kernel, and the report of a kernel that is too narrow.

use crate::common::{Random, RealData, Sample, rings};
use geomexp::ndarray::{Array1, Array2, Axis, array, concatenate, s};
use geomexp::{ErrorKind, Kernel, Model, Params, Scale, adjusted_rand_index};
use std::f64::consts::TAU;
use std::sync::{Arc, Barrier, Mutex};

fn kmeans(k: usize) -> Params {
    Params::kernel_kmeans(k, &Kernel::neighbors(None))
}

fn both(k: usize) -> [Params; 2] {
    [kmeans(k), Params::kernel_expectile(k, &Kernel::neighbors(None))]
}

fn fit(params: Params, x: &Array2<f64>) -> Model {
    params.check().unwrap().fit(x).unwrap()
}

fn fit_weighted(params: Params, x: &Array2<f64>, weights: &Array1<f64>) -> Model {
    params.check().unwrap().fit_weighted(x, weights).unwrap()
}

fn number(model: &Model, name: &str) -> f64 {
    model.result(name).unwrap().sum()
}

fn eigenvalues(model: &Model) -> Vec<f64> {
    model.result("eigenvalues").unwrap().into_iter().collect()
}

fn two_rings(n: usize, seed: u64) -> (Array2<f64>, Vec<i32>) {
    let Sample { x, labels } = rings(n, seed);
    (Array2::from_shape_vec((x.n, x.d), x.values).unwrap(), labels)
}

/// Round clusters of unit spread on a line, each given by its place and its size.
fn blobs(clusters: &[(f64, usize)], d: usize) -> (Array2<f64>, Vec<i32>) {
    let sizes = clusters.iter().zip(0..).flat_map(|(&(_, size), label)| vec![label; size]);
    let (labels, mut random) = (Vec::from_iter(sizes), Random::new(0));
    let cell = |(i, j): (usize, usize)| {
        random.normal() + if j == 0 { clusters[labels[i] as usize].0 } else { 0.0 }
    };
    (Array2::from_shape_fn((labels.len(), d), cell), labels)
}

#[track_caller]
fn assert_same_clusters(found: &[i32], expected: &[i32]) {
    assert_eq!(adjusted_rand_index(found, expected).unwrap(), 1.0);
}

#[test]
fn rings_are_found_for_every_seed_and_on_new_rows() {
    let (new, new_truth) = two_rings(300, 99);
    for seed in 0..20 {
        let (x, truth) = two_rings(500, seed);
        let model = fit(both(2)[seed as usize % 2].clone().seed(seed), &x);
        let found = [model.labels(), &model.predict(&new).unwrap()].concat();
        assert_same_clusters(&found, &[&truth[..], &new_truth].concat());
        assert_eq!(model.predict(&x).unwrap(), model.labels());
    }
}

#[test]
fn a_sample_of_anchors_gives_the_same_bits_on_any_threads_and_after_saving() {
    // The tree, and then the scan.
    for (x, truth) in [two_rings(12_000, 1), blobs(&[(0.0, 3000), (14.0, 2000)], 20)] {
        for params in both(2) {
            let on = |threads| fit(params.clone().n_landmarks(1500).n_threads(threads), &x);
            let (model, bytes) = (on(1), on(3).save().unwrap());
            assert_same_clusters(model.labels(), &truth);
            assert_eq!(number(&model, "n_anchors"), 1500.0);
            assert!(model.save().unwrap() == bytes);
            let loaded = Model::load(&bytes).unwrap();
            assert_eq!(loaded.predict(&x).unwrap(), model.labels());
            assert_eq!(loaded.predict_losses(&x).unwrap(), model.predict_losses(&x).unwrap());
            assert_eq!(eigenvalues(&loaded), eigenvalues(&model));
        }
    }
}

#[test]
fn ranks_choose_the_anchors_of_one_process() {
    const CUTS: [usize; 4] = [0, 700, 700, 3000];
    let (x, truth) = two_rings(3000, 9);
    let (barrier, offers) = (Arc::new(Barrier::new(3)), Arc::new(Mutex::new(vec![vec![]; 3])));
    let params = || kmeans(2).n_landmarks(800);
    let on_rank = |rank: usize| {
        let (barrier, offers) = (barrier.clone(), offers.clone());
        let sum = move |values: &mut [f64]| {
            offers.lock().unwrap()[rank] = values.to_vec();
            barrier.wait();
            for (i, value) in values.iter_mut().enumerate() {
                *value = offers.lock().unwrap().iter().map(|offer| offer[i]).sum();
            }
            barrier.wait();
            true
        };
        let own = x.slice(s![CUTS[rank]..CUTS[rank + 1], ..]).to_owned();
        fit(params().ranks(rank as i32, 3, sum), &own)
    };
    let models = std::thread::scope(|scope| {
        [0, 1, 2].map(|rank| scope.spawn(move || on_rank(rank))).map(|own| own.join().unwrap())
    });
    let labels = models.each_ref().map(Model::labels).concat();
    assert_same_clusters(&labels, &truth);
    for model in &models {
        assert_eq!(eigenvalues(model), eigenvalues(&fit(params(), &x)));
        assert_eq!(model.predict(&x).unwrap(), labels);
    }
}

#[test]
fn a_model_with_a_changed_byte_is_refused_or_still_predicts() {
    let (x, _) = two_rings(12, 10);
    let saved = fit(kmeans(2), &x).save().unwrap();
    let content = &saved[..saved.len() - 4];
    for (place, flipped) in (0..content.len()).flat_map(|place| [(place, 1), (place, 0x7f)]) {
        let mut bytes = content.to_vec();
        bytes[place] ^= flipped;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        match Model::load(&bytes).and_then(|model| model.predict(&x)) {
            Ok(labels) => assert!(labels.iter().all(|label| (0..2).contains(label))),
            Err(error) => assert_ne!(error.kind(), ErrorKind::Panic, "byte {place}: {error}"),
        }
    }
}

#[test]
fn two_spirals_are_followed_to_their_ends() {
    let mut random = Random::new(2);
    let point = |i: usize| {
        let along = 3.0 * TAU * (0.02 + random.uniform()).sqrt();
        let (sin, cos) = (along + TAU / 2.0 * (i % 2) as f64).sin_cos();
        [along * cos + 0.2 * random.normal(), along * sin + 0.2 * random.normal()]
    };
    let x = Array2::from(Vec::from_iter((0..3000).map(point)));
    let truth = Vec::from_iter((0..3000).map(|i| i % 2));
    assert_same_clusters(fit(kmeans(2), &x).labels(), &truth);
}

#[test]
fn even_points_on_a_circle_have_the_eigenvalues_of_a_cycle() {
    let n = 200;
    let point = |i: usize| <[f64; 2]>::from((TAU * i as f64 / n as f64).sin_cos());
    let x = Array2::from(Vec::from_iter((0..n).map(point)));
    let found = eigenvalues(&fit(Params::kernel_kmeans(3, &Kernel::neighbors(Some(2))), &x));
    assert_eq!(found.len(), 8);
    for (j, found) in found.into_iter().enumerate() {
        let expected = 1.0 - (TAU * j.div_ceil(2) as f64 / n as f64).cos();
        assert!((found - expected).abs() <= 0.01 * expected, "{j}: {found} against {expected}");
    }
}

#[test]
fn the_eigenvalues_jump_after_the_true_number_of_clusters() {
    let (x, _) = blobs(&[(0.0, 200), (7.0, 200), (14.0, 200), (21.0, 200)], 2);
    for k in [2, 4, 6] {
        let values = eigenvalues(&fit(kmeans(k), &x));
        assert!(values.len() == k + 5 && values[0] == 0.0 && values.is_sorted());
        assert!(values[4] > 10.0 * values[3] && values[5] < 10.0 * values[4], "{values:?}");
    }
}

#[test]
fn of_more_pieces_than_clusters_the_nearest_are_joined() {
    let (x, pieces) = blobs(&[0.0, 50.0, 100.0, 400.0, 450.0].map(|place| (place, 60)), 2);
    for params in both(2) {
        let model = fit(params, &x);
        assert_eq!(number(&model, "n_pieces"), 5.0);
        assert_same_clusters(model.labels(), &Vec::from_iter(pieces.iter().map(|piece| piece / 3)));
    }
}

#[test]
fn repeated_rows_are_weights() {
    let (x, truth) = two_rings(300, 3);
    let counts = Array1::from_shape_fn(300, |i| (i % 5 * 10) as f64);
    let rows = Vec::from_iter((0..300).flat_map(|i| vec![i; counts[i] as usize]));
    let repeated = fit(kmeans(2), &x.select(Axis(0), &rows));
    let weighted = fit_weighted(kmeans(2), &x, &counts);
    assert_eq!(number(&repeated, "n_anchors"), 240.0);
    assert_same_clusters(&repeated.predict(&x).unwrap(), &truth);
    assert_same_clusters(weighted.labels(), &truth);
    for (a, b) in eigenvalues(&repeated).into_iter().zip(eigenvalues(&weighted)) {
        assert!((a - b).abs() <= 0.01 * b + 1e-12, "{a} against {b}");
    }
}

#[test]
fn rows_of_no_weight_build_no_bridge_and_move_no_anchor() {
    let (x, _) = two_rings(400, 4);
    let bridge = Array2::from_shape_fn((200, 2), |(i, j)| (1.0 + 0.015 * i as f64) * j as f64);
    let weights = Array1::from_shape_fn(600, |i| if i < 200 { 0.0 } else { 1.0 });
    for params in [kmeans(2), kmeans(2).n_landmarks(150)] {
        let with = fit_weighted(params.clone(), &concatenate![Axis(0), bridge, x], &weights);
        assert_eq!(eigenvalues(&with), eigenvalues(&fit(params, &x)));
    }
}

#[test]
fn fewer_rows_than_neighbours_still_fit() {
    let x = array![[0.0], [0.1], [0.3], [9.0], [9.2], [9.3]];
    for params in both(2) {
        let model = fit(params, &x);
        assert_same_clusters(model.labels(), &[0, 0, 0, 1, 1, 1]);
        assert_eq!(number(&model, "n_neighbors"), 5.0);
    }
    for (n, k) in (1..=6).flat_map(|n| (1..=n).map(move |k| (n, k))) {
        for neighbors in [1, 2, usize::MAX] {
            let params = Params::kernel_kmeans(k, &Kernel::neighbors(Some(neighbors)));
            let model = fit(params, &x.select(Axis(0), &Vec::from_iter(0..n)));
            assert!(model.result("sizes").unwrap().iter().all(|&size| size > 0.0), "{n}, {k}");
        }
    }
}

#[test]
fn lone_outliers_do_not_take_a_cluster() {
    let (x, truth) = two_rings(600, 5);
    let x = concatenate![Axis(0), x, array![[40.0, 0.0], [-300.0, 900.0], [1e9, 1e9]]];
    assert_same_clusters(&fit(kmeans(2), &x).labels()[..600], &truth);
}

#[test]
fn units_precision_geometry_and_scale_are_honoured() {
    let (x, truth) = two_rings(500, 6);
    for moved in [&x * 1e-90, &x * 1e90, &x + 1e9] {
        assert_same_clusters(fit(kmeans(2), &moved).labels(), &truth);
    }
    let single = x.mapv(|value| value as f32);
    let from_single = kmeans(2).check().unwrap().fit(&single).unwrap();
    assert!(from_single.save().unwrap() == fit(kmeans(2), &single.mapv(f64::from)).save().unwrap());

    let stretched = &x * &array![1000.0, 1.0];
    assert!(adjusted_rand_index(fit(kmeans(2), &stretched).labels(), &truth).unwrap() < 0.5);
    let weighted = kmeans(2).geometry_weights(array![1e-6, 1.0].view());
    for params in [weighted, kmeans(2).scale(Scale::Standard), kmeans(2).scale(Scale::Robust)] {
        assert_same_clusters(&fit(params, &stretched).predict(&stretched).unwrap(), &truth);
    }
}

#[test]
fn what_cannot_be_done_is_refused_with_the_reason() {
    let (x, _) = two_rings(100, 7);
    let refusal = |params: Params, x: &Array2<f64>| params.check().unwrap().fit(x).err().unwrap();
    for (error, kind, words) in [
        (
            refusal(kmeans(3), &x.select(Axis(0), &[0, 1, 0, 1])),
            ErrorKind::TooFewRows,
            "2 distinct",
        ),
        (refusal(kmeans(3).n_landmarks(2), &x), ErrorKind::Option, "n_landmarks is 2"),
        (refusal(kmeans(201), &two_rings(300, 7).0), ErrorKind::Unsupported, "at most 200"),
        (refusal(kmeans(3).max_memory(1000), &x), ErrorKind::Memory, "n_neighbors"),
        (Kernel::neighbors(None).matrix(&x, &x).unwrap_err(), ErrorKind::Unsupported, "a fit"),
    ] {
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_fit_can_be_cancelled_while_it_builds_the_graph() {
    let clusterer = kmeans(2).progress(|done| done == 0.0).check().unwrap();
    assert_eq!(clusterer.fit(&two_rings(3000, 8).0).err().unwrap().kind(), ErrorKind::Cancelled);
}

#[test]
fn the_shapes_score_what_the_docs_promise() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/shapes");
    let Some(_) = RealData::load("shapes/sipu_jain") else { return };
    let score = |entry: std::io::Result<std::fs::DirEntry>| {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let set = RealData::load(&format!("shapes/{}", name.strip_suffix(".csv")?))?;
        let x = Array2::from_shape_vec((set.x.n, set.x.d), set.x.values.clone()).unwrap();
        adjusted_rand_index(fit(kmeans(set.n_classes()), &x).labels(), &set.labels).ok()
    };
    let scores = Array1::from_iter(std::fs::read_dir(folder).unwrap().filter_map(score));
    assert!(scores.len() == 26 && scores.mean().unwrap() >= 0.9, "{scores}");
}

#[test]
fn a_kernel_that_is_too_narrow_says_so() {
    // Of uniform pairs on a line of length L, a share 1 - (1 - r / L)^2 lie within r.
    let x = Array2::from_shape_fn((1000, 1), |(i, _)| i as f64);
    for (radius, degenerate) in [(2.5, 1.0), (300.0, 0.0)] {
        let kernel = Kernel::rbf(Some(1000_f64.ln() / (radius * radius))).unwrap();
        for landmarks in [0, 50] {
            let params = Params::kernel_kmeans(4, &kernel).n_landmarks(landmarks);
            let model = fit(params.n_init(1).n_refine(0), &x);
            let model = Model::load(&model.save().unwrap()).unwrap();
            let ratio = number(&model, "kernel_reach") / (1.0 - (1.0 - radius / 1000.0).powi(2));
            assert!((0.6..1.3).contains(&ratio), "{radius}: {ratio}");
            assert_eq!(number(&model, "kernel_degenerate"), degenerate);
        }
    }
    // The kernel sees the rows under the geometry.
    let params = Params::kernel_kmeans(4, &Kernel::rbf(Some(1.0)).unwrap()).n_landmarks(50);
    let shrunk = fit(params.geometry_weights(array![1e-5].view()), &x);
    assert_eq!(number(&shrunk, "kernel_degenerate"), 0.0);
}

#[test]
fn rounding_is_not_a_gap_but_lines_that_are_the_clusters_stay_apart() {
    let (x, truth) = blobs(&[(0.0, 500), (6.0, 500), (12.0, 500)], 3);
    // A step for each column, or 0 to leave it.
    for steps in [&[0.0, 1.0][..], &[2.0, 0.0], &[0.1, 1.0], &[1.0, 1.0], &[0.0, 1.0, 2.0]] {
        let rounded = Array2::from_shape_fn((x.nrows(), steps.len()), |(i, j)| match steps[j] {
            0.0 => x[[i, j]],
            step => (x[[i, j]] / step).round() * step,
        });
        let model = fit(kmeans(3), &rounded);
        let found = adjusted_rand_index(model.labels(), &truth).unwrap();
        assert!(found > 0.9, "{steps:?}: {found}");
        assert_eq!(model.predict(&rounded).unwrap(), model.labels());
    }
    let mut lines = x.slice(s![.., 1..]).to_owned();
    lines.column_mut(1).assign(&Array1::from_iter(truth.iter().map(|&own| f64::from(own))));
    assert_same_clusters(fit(kmeans(3), &lines).labels(), &truth);
}
