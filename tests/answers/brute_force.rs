//! Screening, pruning and each vector path change no answer.

use crate::common::plain::{argmin, pairwise, squared_distance};
use crate::common::*;
use geomexp::ffi::geomexp_instruction_set;
use std::ffi::CStr;

/// (n, d, k): on both sides of lane counts, block lengths and the sizes at which threads start.
pub const SHAPES: [(usize, usize, usize); 16] = [
    (9, 1, 2),
    (63, 2, 3),
    (257, 3, 8),
    (1025, 4, 9),
    (500, 5, 17),
    (2049, 7, 5),
    (700, 8, 16),
    (600, 9, 33),
    (900, 16, 65),
    (4100, 17, 4),
    (400, 33, 12),
    (300, 64, 7),
    (200, 131, 20),
    (1500, 2, 130),
    (1200, 6, 300),
    (33_000, 2, 10),
];

const KINDS: [&str; 7] = ["tails", "grid", "offset", "outliers", "uneven columns", "tiny", "huge"];

pub fn data(kind: &str, (n, d, k): (usize, usize, usize)) -> Matrix {
    let seed = (n + d + k) as u64;
    let (x, mut random) = (tails(n, d, k.div_ceil(2), seed).x, Random::new(seed));
    let side = (4.0 * k as f64).powf(1.0 / d as f64).ceil() as usize + 1;
    Matrix::from_fn(n, d, |i, j| {
        let value = x.row(i)[j];
        match kind {
            "grid" => random.below(side) as f64,
            "offset" => value + 1e7,
            "outliers" if i % 97 == 1 => value * 1e8,
            "uneven columns" => value * 100f64.powi(j as i32 % 3 - 1),
            // Out of the range of `f32`.
            "tiny" => value * 1e-50,
            "huge" => value * 1e50,
            _ => value,
        }
    })
}

fn first_distinct_rows(x: &Matrix, k: usize) -> Matrix {
    let is_new = |&i: &usize| (0..i).all(|earlier| x.row(earlier) != x.row(i));
    x.select((0..x.n).filter(is_new).take(k))
}

/// None if a cluster is empty.
fn means(x: &Matrix, labels: &[i32], k: usize) -> Option<Matrix> {
    let (mut sums, mut sizes) = (vec![0.0; k * x.d], vec![0.0; k]);
    for (row, &label) in x.rows().zip(labels) {
        sizes[label as usize] += 1.0;
        sums[label as usize * x.d..].iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    }
    (!sizes.contains(&0.0)).then(|| Matrix::from_fn(k, x.d, |c, j| sums[c * x.d + j] / sizes[c]))
}

/// Whether some row is so near a tie that the rounding of a mean could decide it.
fn has_close_call(x: &Matrix, distances: &Matrix, labels: &[i32]) -> bool {
    (0..x.n).any(|i| {
        let least = distances.row(i)[labels[i] as usize].sqrt();
        let reach = least + 1e-13 * (least + plain::dot(x.row(i), x.row(i)).sqrt());
        distances.row(i).iter().filter(|&&other| other <= reach * reach).count() > 1
    })
}

/// Lloyd's algorithm for `cap` iterations, or fewer if a close call or an empty cluster comes
/// first. Gives the iterations made, with the centres and labels after them.
fn lloyd(x: &Matrix, start: &Matrix, cap: i64) -> (i64, Matrix, Vec<i32>) {
    let mut state = (0, start.clone(), argmin(&pairwise(x, start, squared_distance)));
    while state.0 < cap {
        let centers = means(x, &state.2, start.n).unwrap();
        let distances = pairwise(x, &centers, squared_distance);
        let labels = argmin(&distances);
        if has_close_call(x, &distances, &labels) || means(x, &labels, start.n).is_none() {
            break;
        }
        state = (state.0 + 1, centers, labels);
    }
    state
}

/// Each label is of least loss, up to the order in which a row's terms are added.
#[track_caller]
fn assert_labels_are_best(model: &Model, x: &Matrix, what: &str) {
    let losses = plain::expectile_losses(x, &model.centers(), &model.indices());
    let labels = model.labels();
    for (i, best) in argmin(&losses).into_iter().enumerate() {
        let loss = |label: i32| losses.row(i)[label as usize];
        assert!(
            loss(labels[i]) <= loss(best) * (1.0 + 1e-13),
            "{what}: row {i} is in {}, not {best}",
            labels[i]
        );
    }
    assert!(model.predict(x) == labels, "{what}: predict differs from the fit");
}

fn each_input(mut test: impl FnMut(&Matrix, &Matrix, &str)) {
    for kind in KINDS {
        for shape in SHAPES {
            let x = data(kind, shape);
            test(&x, &first_distinct_rows(&x, shape.2), &format!("{kind} {shape:?}"));
        }
    }
}

fn assert_kmeans_is_lloyd() {
    let (mut inputs, mut followed_to_the_cap) = (0, 0);
    each_input(|x, start, what| {
        let clusterer = || Clusterer::kmeans(start.n).with("init_centers", start).with("rtol", 0.0);
        let (iterations, centers, labels) = lloyd(x, start, 12);
        inputs += 1;
        followed_to_the_cap += usize::from(iterations == 12);
        if iterations > 0 {
            let model = clusterer().with("max_iter", iterations).fit(x);
            assert!(model.labels() == labels, "{what}: labels after {iterations} iterations");
            for (actual, expected) in model.centers().rows().zip(centers.rows()) {
                assert_all_close(actual, expected, 1e-10, what);
            }
        }
        let model = clusterer().fit(x);
        assert!(model.converged(), "{what}");
        assert_labels_are_best(&model, x, what);
        assert_all_close(
            &model.centers().values,
            &means(x, &model.labels(), start.n).unwrap().values,
            1e-10,
            what,
        );
    });
    assert!(4 * followed_to_the_cap > 3 * inputs, "only {followed_to_the_cap} of {inputs}");
}

fn assert_expectile_labels_are_best() {
    let mut random = Random::new(0);
    each_input(|x, start, what| {
        let (radius, cap) = (random.pick(&[0.2, 0.7, 0.99]), random.pick(&[3, 10, 40]));
        let clusterer = Clusterer::expectile(start.n).with("init_centers", start);
        assert_labels_are_best(
            &clusterer.with("index_radius", radius).with("max_iter", cap).fit(x),
            x,
            what,
        );
    });
}

fn assert_exact_ties_go_to_the_lowest_cluster() {
    for shape in SHAPES {
        for offset in [0.0, 4096.0, 1e12] {
            // Whole numbers, so every distance is exact.
            let x = data("grid", shape).map(|value| value + offset);
            let centers = first_distinct_rows(&x, shape.2);
            let expected = argmin(&pairwise(&x, &centers, squared_distance));
            for clusterer in [Clusterer::kmeans(centers.n), Clusterer::expectile(centers.n)] {
                let model = clusterer.with("init_centers", &centers).fit(&centers);
                assert!(model.predict(&x) == expected, "{shape:?} at {offset}");
                assert_eq!(model.predict(&x.select([x.n - 1])), expected[x.n - 1..]);
            }
            let model = Clusterer::kmeans(centers.n)
                .with("init_centers", &centers)
                .with("max_iter", 1)
                .fit(&x);
            let moved = means(&x.map(|value| value - offset), &expected, centers.n).unwrap();
            if means(
                &x,
                &argmin(&pairwise(&x, &moved.map(|value| value + offset), squared_distance)),
                centers.n,
            )
            .is_some()
            {
                assert_all_close(
                    &model.centers().values,
                    &moved.map(|value| value + offset).values,
                    1e-14,
                    "first step",
                );
            }
        }
    }
}

/// Rows a hair to either side of the plane between two centres: too close for `f32` to call.
fn assert_close_calls_are_decided_in_double_precision() {
    let mut random = Random::new(1);
    for (n, d, k) in SHAPES {
        let centers = random.normals(k, d);
        let model = Clusterer::kmeans(k).with("init_centers", &centers).fit(&centers);
        let between =
            pairwise(
                &centers,
                &centers,
                |a, b| {
                    if a == b { f64::MAX } else { squared_distance(a, b) }
                },
            );
        let neighbours = argmin(&between);
        let x = Matrix::from_fn(n, d, |i, j| {
            let share = 0.5 + [1e-10, -1e-10, 1e-8][i / k % 3];
            share * centers.row(i % k)[j]
                + (1.0 - share) * centers.row(neighbours[i % k] as usize)[j]
        });
        assert!(
            model.predict(&x) == argmin(&pairwise(&x, &centers, squared_distance)),
            "{n} x {d}, k = {k}"
        );
    }
}

fn assert_every_answer_is_plain(cap: &str) {
    process::isolated(&[("GEOMEXP_SIMD", cap)], || {
        // SAFETY: the library returns a static C string.
        let in_use = unsafe { CStr::from_ptr(geomexp_instruction_set()) }.to_str().unwrap();
        assert!(
            if cap == "plain" { in_use == cap } else { cap != "avx2" || in_use != "avx512" },
            "{in_use}"
        );
        assert_kmeans_is_lloyd();
        assert_expectile_labels_are_best();
        assert_exact_ties_go_to_the_lowest_cluster();
        assert_close_calls_are_decided_in_double_precision();
        crate::kernels::assert_matrices_follow_their_formulas();
    });
}

#[test]
fn on_the_widest_vectors() {
    assert_every_answer_is_plain("");
}

#[test]
fn on_avx2() {
    assert_every_answer_is_plain("avx2");
}

#[test]
fn without_vectors() {
    assert_every_answer_is_plain("plain");
}
