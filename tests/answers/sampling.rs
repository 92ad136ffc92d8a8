//! The default search on data large enough for samples, many clusters, or many columns.

use std::sync::{Arc, Mutex};

use geomexp::ndarray::{Array1, Array2, Axis, concatenate, s};
use geomexp::{ErrorKind, Init, Kernel, Model, Params, RadiusRule, Sampling};

use crate::common::Random;
use crate::serving::{fit, refused, tails};

/// Tight round clusters of `size` rows at the corners of a grid, and their cost about their means.
fn grid(side: usize, size: usize, d: usize) -> (Array2<f64>, f64) {
    let (k, random) = (side * side, &mut Random::new(3));
    let corner =
        |j: usize, column: usize| [j / side, j % side].get(column).map_or(0, |&at| 30 * at);
    let x =
        Array2::from_shape_fn((k * size, d), |(i, c)| corner(i % k, c) as f64 + random.normal());
    let cost =
        (0..k).map(|j| x.slice(s![j..;k, ..]).var_axis(Axis(0), 0.0).sum() * size as f64).sum();
    (x, cost)
}

/// Labels are `predict`'s, and the objective is the sum that they make.
#[track_caller]
fn assert_finished(model: &Model, x: &Array2<f64>, leans: bool) {
    assert!(model.converged());
    assert_eq!(model.labels(), model.predict(x).unwrap());
    let (centers, indices) = (model.centers().unwrap(), model.indices().unwrap());
    let cost = |(row, &j): (geomexp::ndarray::ArrayView1<f64>, &i32)| {
        let gap = &row - &centers.row(j as usize);
        let distance = gap.dot(&gap).sqrt();
        distance * (distance + gap.dot(&indices.row(j as usize)))
    };
    let total: f64 = x.rows().into_iter().zip(model.labels()).map(cost).sum();
    let objective = if leans { total / 2.0 / x.nrows() as f64 } else { total };
    assert!((model.objective() / objective - 1.0).abs() < 1e-10);
}

#[test]
fn every_cluster_of_a_grid_is_found() {
    for (side, size, d) in [(4, 2000, 2), (8, 200, 2), (12, 40, 16), (12, 200, 3)] {
        let (x, cost) = grid(side, size, d);
        for seed in 0..3 {
            let model = fit(Params::kmeans(side * side).seed(seed), &x);
            assert!((model.objective() / cost - 1.0).abs() < 1e-9, "{side} x {side}, seed {seed}");
            assert_finished(&model, &x, false);
        }
    }
}

#[test]
fn many_clusters_of_very_unequal_sizes_are_all_found() {
    for (k, d) in [(152, 24), (60, 12)] {
        let random = &mut Random::new(5);
        let centers = Array2::from_shape_fn((k, d), |_| 8.0 * random.normal());
        let labels = Vec::from_iter((0..k).flat_map(|j| vec![j; [2, 5, 30, 400][j % 4]]));
        let x = Array2::from_shape_fn((labels.len(), d), |(i, c)| {
            centers[(labels[i], c)] + random.normal()
        });
        let own = |j: usize| {
            x.select(Axis(0), &Vec::from_iter((0..labels.len()).filter(|&i| labels[i] == j)))
        };
        let cost: f64 =
            (0..k).map(own).map(|x| x.var_axis(Axis(0), 0.0).sum() * x.nrows() as f64).sum();
        for seed in 0..3 {
            let model = fit(Params::kmeans(k).seed(seed), &x);
            assert!(model.objective() < 1.001 * cost, "k = {k}: {} for {cost}", model.objective());
        }
        let planted = fit(Params::expectile(k).init_centers(centers.view()), &x);
        assert!(fit(Params::expectile(k), &x).objective() < 1.003 * planted.objective());
    }
}

#[test]
fn samples_lose_little_against_all_rows() {
    let x = tails(12_000, 6, 8, 1);
    for (params, leans) in
        [(Params::kmeans as fn(usize) -> Params, false), (Params::expectile, true)]
    {
        let (sampled, whole) = (fit(params(8), &x), fit(params(8).sampling(Sampling::None), &x));
        assert_finished(&sampled, &x, leans);
        assert!(sampled.objective() < 1.005 * whole.objective());
        // Ten restarts are what the search on all rows makes by default.
        assert_eq!(fit(params(8).n_init(10), &x).objective(), whole.objective());
    }
}

#[test]
fn a_few_far_rows_in_a_million_get_their_clusters() {
    let (mut x, _) = grid(2, 250_000, 2);
    // The farthest hold nearly all the cost, and must not hide the others.
    let groups = [([17, 500_000, 999_999], 1e9), ([3, 4, 700_001], -4e3)];
    for (rows, place) in groups {
        rows.iter().for_each(|&row| x.row_mut(row).fill(place));
    }
    for params in [Params::kmeans(6), Params::kmeans(6).seed(1), Params::expectile(6)] {
        let model = fit(params, &x);
        let sizes = model.result("sizes").unwrap();
        for (rows, _) in groups {
            let label = model.labels()[rows[0]];
            assert_eq!(
                (rows.map(|row| model.labels()[row]), sizes[label as usize]),
                ([label; 3], 3.0)
            );
        }
    }
}

#[test]
fn threads_precision_and_weightless_rows_change_nothing() {
    for (n, d, k) in [(30_000, 4, 6), (4000, 20, 130)] {
        let single = tails(n, d, 10, 2).mapv(|value| value as f32);
        let x = single.mapv(f64::from);
        let padded = concatenate![Axis(0), Array2::from_elem((3, d), 1e6), x];
        let weights = Array1::from_shape_fn(n + 3, |row| if row < 3 { 0.0 } else { 1.0 });
        for params in [Params::kmeans as fn(usize) -> Params, Params::expectile] {
            let first = fit(params(k).n_threads(1), &x);
            assert_eq!(fit(params(k).n_threads(3), &x).save().unwrap(), first.save().unwrap());
            let clusterer = params(k).check().unwrap();
            assert_eq!(clusterer.fit(&single).unwrap().labels(), first.labels());
            if k < 100 {
                let weighted = clusterer.fit_weighted(&padded, &weights).unwrap();
                assert_eq!(&weighted.labels()[3..], first.labels());
            }
        }
    }
}

#[test]
fn weights_count_in_the_samples() {
    // The heavy hundredth of the rows lies in two groups, which deserve both centres.
    let random = &mut Random::new(5);
    let place = |row: usize| if row.is_multiple_of(100) { (row % 200) as f64 / 10.0 } else { 40.0 };
    let x = Array2::from_shape_fn((100_000, 1), |(row, _)| place(row) + 0.1 * random.normal());
    let weights = Array1::from_shape_fn(100_000, |row| if row % 100 == 0 { 1e6 } else { 1.0 });
    let model = Params::kmeans(2).check().unwrap().fit_weighted(&x, &weights).unwrap();
    assert_ne!(model.labels()[0], model.labels()[100]);
}

#[test]
fn rare_values_are_not_lost_or_invented() {
    let x = Array2::from_shape_fn((60_000, 1), |(row, _)| match row {
        77 => 1e-3,
        _ => (row % 5) as f64,
    });
    for params in [Params::kmeans as fn(usize) -> Params, Params::expectile] {
        assert_eq!(fit(params(6), &x).objective(), 0.0);
        refused(params(7).check().unwrap().fit(&x), ErrorKind::TooFewRows, "only 6 distinct rows");
    }
}

#[test]
fn random_starts_are_distinct_rows() {
    let x = Array2::from_shape_fn((3000, 2), |(row, c)| [row % 5, row / 5 % 4][c] as f64);
    let random = |k| Params::kmeans(k).init(Init::Random).n_init(1).n_refine(0).max_iter(1);
    assert_eq!(fit(random(20), &x).objective(), 0.0);
    refused(random(21).check().unwrap().fit(&x), ErrorKind::TooFewRows, "only 20 distinct rows");
    // A precomputed kernel takes the plain way, with a pass for each centre.
    let x = tails(300, 3, 4, 6).mapv(f64::round);
    let plain =
        Params::kernel_kmeans(12, &Kernel::precomputed()).init(Init::Random).n_init(1).n_refine(0);
    let (fast, plain) = (fit(random(12).max_iter(500), &x), fit(plain, &x.dot(&x.t())));
    let same = fast.labels().iter().zip(plain.labels()).filter(|(a, b)| a == b).count();
    assert!(same > 270, "{same}");
}

#[test]
fn no_single_row_gains_by_moving_on_small_data() {
    for seed in 0..20 {
        let x = tails(60, 4, 3, seed);
        let model = fit(Params::kmeans(5).seed(seed), &x);
        let (losses, sizes) = (model.predict_losses(&x).unwrap(), model.result("sizes").unwrap());
        for (losses, &own) in losses.rows().into_iter().zip(model.labels()) {
            let own = own as usize;
            let saved = losses[own] * sizes[own] / (sizes[own] - 1.0).max(1.0);
            let paid = |j: usize| losses[j] * sizes[j] / (sizes[j] + 1.0);
            assert!((0..5).all(|j| j == own || paid(j) > saved * (1.0 - 1e-6)), "seed {seed}");
        }
    }
}

#[test]
fn evenly_spaced_rows_are_paired() {
    let x = Array2::from_shape_fn((10, 1), |(i, _)| i as f64);
    let paired =
        |seed: &u64| (fit(Params::kmeans(5).seed(*seed), &x).objective() - 2.5).abs() < 1e-9;
    // Ten starts of R's Hartigan-Wong do it for 92 seeds in a hundred.
    assert!((0..100).filter(paired).count() >= 95);
}

#[test]
fn wide_rows_fit_as_their_narrow_form_does() {
    // Repeating each column c times and dividing by its root keeps every distance.
    let narrow = tails(40, 12, 3, 4);
    let wide = Array2::from_shape_fn((40, 12 * 64), |(i, c)| 1e4 + narrow[(i, c % 12)] / 8.0);
    for (params, leans) in
        [(Params::kmeans as fn(usize) -> Params, false), (Params::expectile, true)]
    {
        let (model, expected) = (fit(params(3), &wide), fit(params(3), &narrow));
        assert_finished(&model, &wide, leans);
        assert!((model.objective() / expected.objective() - 1.0).abs() < 1e-6);
    }
}

#[test]
fn the_linear_kernel_of_wide_rows_gives_weights_for_the_plain_fit() {
    let (x, linear) = (tails(30, 400, 3, 4) + 50.0, Kernel::linear());
    let pairs = [
        (Params::kernel_kmeans(3, &linear), Params::kmeans(3)),
        (Params::kernel_expectile(3, &linear), Params::expectile(3)),
    ];
    for (kernel, plain) in pairs {
        let (kernel, plain) = (fit(kernel, &x), fit(plain, &x));
        assert_eq!(kernel.labels(), plain.labels());
        assert!((kernel.objective() / plain.objective() - 1.0).abs() < 1e-7);
        let centers = kernel.centers().unwrap().dot(&x) - plain.centers().unwrap();
        let indices = kernel.indices().unwrap().dot(&x) - plain.indices().unwrap();
        assert!(centers.iter().chain(&indices).all(|gap| gap.abs() < 1e-3));
    }
}

#[test]
fn the_linear_kernels_weights_hold_in_any_units_and_before_convergence() {
    let (x, linear) = (tails(90, 3, 3, 5), Kernel::linear());
    let x = x * Array2::from_shape_fn((1, 3), |(_, j)| [1e-9, 1.0, 0.0][j]) + 1e-7;
    for max_iter in [1, 500] {
        let pairs = [
            (Params::kernel_kmeans(3, &linear), Params::kmeans(3)),
            (Params::kernel_expectile(3, &linear), Params::expectile(3)),
        ];
        for (kernel, plain) in pairs {
            let run = |params: Params| fit(params.init_rows(&[0, 1, 2]).max_iter(max_iter), &x);
            let (kernel, plain) = (run(kernel), run(plain));
            let centers = kernel.centers().unwrap().dot(&x) - plain.centers().unwrap();
            let indices = kernel.indices().unwrap().dot(&x) - plain.indices().unwrap();
            for gap in centers.rows().into_iter().chain(indices.rows()) {
                assert!(
                    gap[0].abs() < 1e-17 && gap[1].abs() < 1e-8 && gap[2].abs() < 1e-17,
                    "{gap}"
                );
            }
        }
    }
}

#[test]
fn the_radius_is_chosen_on_a_sample_as_on_all_rows() {
    let x = tails(24_000, 2, 2, 7);
    let auto = || Params::expectile(2).index_radius_rule(RadiusRule::Auto);
    let (sampled, whole) = (fit(auto(), &x), fit(auto().sampling(Sampling::None), &x));
    assert_finished(&sampled, &x, true);
    assert_eq!(sampled.index_radius(), whole.index_radius());
    assert!((sampled.objective() / whole.objective() - 1.0).abs() < 1e-3);
}

#[test]
fn many_landmarks_give_the_exact_kernel() {
    let (x, kernel) = (tails(700, 8, 3, 8), Kernel::rbf(Some(0.1)).unwrap());
    let start = || Params::kernel_kmeans(3, &kernel).init_rows(&[0, 1, 2]);
    let (exact, factored) = (fit(start(), &x), fit(start().n_landmarks(700), &x));
    assert!(factored.result("n_landmarks").unwrap().sum() > 600.0);
    assert!((factored.objective() / exact.objective() - 1.0).abs() < 1e-8);
    assert_eq!(factored.labels(), exact.labels());
    let own = factored.predict_losses(x.slice(s![5..6, ..])).unwrap();
    assert_eq!(own[(0, factored.labels()[5] as usize)], factored.row_losses()[5]);
}

#[test]
fn progress_moves_within_one_run() {
    let (x, seen) = (tails(5000, 4, 8, 9), Arc::new(Mutex::new(Vec::new())));
    let log = Arc::clone(&seen);
    let report = move |done| {
        log.lock().unwrap().push(done);
        true
    };
    fit(Params::expectile(8).n_init(1).n_refine(0).progress(report), &x);
    let mut seen = seen.lock().unwrap().clone();
    assert!(seen.is_sorted());
    seen.dedup();
    assert!(seen.len() > 8, "{seen:?}");
}
