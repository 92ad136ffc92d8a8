//! Far rows, large offsets and single precision, where a kernel's values lose digits.

use crate::common::plain::{dot, pairwise};
use crate::common::*;

fn single(gram: &Matrix) -> Matrix {
    gram.map(|value| f64::from(value as f32))
}

/// With more rows of weight 0, each of them `far` along the first column.
fn with_idle_rows(x: &Matrix, count: usize, far: f64) -> (Matrix, Vec<f64>) {
    let cell = |i, j: usize| if i < x.n { x.row(i)[j] } else { [far, 0.0][j.min(1)] };
    let weights = (0..x.n + count).map(|i| f64::from(u8::from(i < x.n)));
    (Matrix::from_fn(x.n + count, x.d, cell), weights.collect())
}

#[track_caller]
fn assert_same(model: &Model, reference: &Model, tolerance: f64, what: &str) {
    let labels = reference.labels();
    assert_eq!(model.labels()[..labels.len()], labels, "{what}");
    assert_close(model.objective(), reference.objective(), tolerance, what);
}

#[test]
fn one_far_row_does_not_set_the_rounding_of_the_rest() {
    let x = Matrix::from_fn(60, 2, |i, j| waves(60).row(i)[j] + (2 * ((i + 1) % 3)) as f64);
    let clusterer = Clusterer::kernel_expectile(3, &Kernel::polynomial(3, 1.0));
    let clusterer = clusterer.with("index_radius", 0.7).with_init_rows(0..3);
    let (x, weights) = with_idle_rows(&x, 1, 9999.0);
    assert_close(clusterer.fit_weighted(&x, &weights).objective(), 419.5489, 1e-6, "objective");
}

#[test]
fn a_row_of_weight_zero_changes_nothing_however_far() {
    let by_callback = Kernel::callback(|a, b| Some((dot(a, b) + 1.0).powi(2)));
    let kernels = [Kernel::linear(), Kernel::polynomial(3, 1.0), Kernel::rbf_median(), by_callback];
    for (seed, far) in [1e4, -1e9, 1e30].into_iter().enumerate() {
        let x = tails(40, 3, 3, seed as u64).x;
        let (longer, weights) = with_idle_rows(&x, 1, far);
        for (number, kernel) in kernels.iter().enumerate() {
            for method in Method::all() {
                let clusterer = method.using(3, kernel).with_init_rows(0..3);
                let (model, what) = (clusterer.fit(&x), format!("{method:?} {number} {far:e}"));
                assert_same(&clusterer.fit_weighted(&longer, &weights), &model, 1e-7, &what);
            }
        }
    }
}

#[test]
fn rows_of_weight_zero_do_not_make_the_median_rule_sample() {
    let x = tails(50, 2, 2, 0).x;
    let (longer, weights) = with_idle_rows(&x, 1100, 1e6);
    let clusterer = Clusterer::kernel_kmeans(2, &Kernel::rbf_median()).with("n_landmarks", 4);
    let bandwidth = clusterer.fit_weighted(&longer, &weights).bandwidth();
    assert_eq!(bandwidth, clusterer.fit(&x).bandwidth());
}

#[test]
fn the_linear_kernel_keeps_the_digits_of_timestamps() {
    for s in [1e7, 1e8, 1e10, 1.7e12] {
        let x = Matrix::column(&[-s, s, s + 1.0, s + 10.0, s + 11.0]);
        for method in Method::kernels().filter(|method| !method.is_expectile()) {
            let model = method.linear(3).fit(&x);
            assert_eq!(partition(&model.labels()), [0, 1, 1, 2, 2], "{method:?} at {s:e}");
            assert_close(model.objective(), 1.0, 1e-3, "cost");
            assert_eq!(model.predict(&x), model.labels());
            let widths = geomexp::silhouette(x.view(), model.0.labels(), Some(&model.0)).unwrap();
            assert_close(widths[1], 19.0 / 21.0, 1e-3, "width");
        }
    }
}

#[test]
fn a_shift_changes_nothing_where_the_kernel_ignores_it() {
    for (seed, shift) in [1e3, -1e6, 1e9].into_iter().enumerate() {
        // On a grid that the shift keeps exactly.
        let x = tails(60, 3, 3, seed as u64).x.map(|value| (value * 1024.0).round() / 1024.0);
        let shifted = Matrix::from_fn(x.n, x.d, |i, j| x.row(i)[j] + shift * (j % 2) as f64);
        for kernel in [Kernel::linear(), Kernel::rbf_median(), Kernel::matern(0.8, 5.0)] {
            for method in Method::all() {
                let clusterer = method.using(3, &kernel).with_init_rows(0..3);
                let what = format!("{method:?} by {shift:e}");
                assert_same(&clusterer.fit(&shifted), &clusterer.fit(&x), 1e-5, &what);
            }
        }
    }
}

#[test]
fn the_linear_kernel_equals_the_plain_method_by_every_route() {
    for seed in 0..4 {
        let x = tails(50, 1 + seed, 3, seed as u64).x;
        let gram = pairwise(&x, &x, dot);
        for method in Method::kernels() {
            let fit =
                |method: Method, kernel, x| method.using(3, &kernel).with_init_rows(0..3).fit(x);
            let plain = fit(Method { engine: Engine::Coordinates, ..method }, Kernel::linear(), &x);
            for model in [
                fit(method, Kernel::linear(), &x),
                fit(method, Kernel::polynomial(1, 0.0), &x),
                fit(method, Kernel::precomputed(), &gram),
            ] {
                assert_same(&model, &plain, 1e-6, &format!("{method:?}, seed {seed}"));
                let centers = method.in_coordinates(model.centers(), &model, &x);
                assert_all_close(&centers.values, &plain.centers().values, 1e-3, "centres");
            }
        }
    }
}

#[test]
fn a_kernel_that_loses_the_digits_says_so() {
    let x = Matrix::from_rows(&[[0.0, 0.0], [0.0, 1.0], [9.0, 0.0], [9.0, 1.0]]).map(|v| v + 1e7);
    let gram = pairwise(&x, &x, dot);
    for method in Method::kernels().filter(|method| !method.is_expectile()) {
        for (kernel, x) in [(Kernel::polynomial(2, 1.0), &x), (Kernel::precomputed(), &gram)] {
            assert_refused(
                method.using(2, &kernel).try_fit(x, None),
                ErrorKind::Numeric,
                &["digits"],
            );
        }
        // Groups so tight that their cost is as good as 0 lose nothing.
        let tight = Matrix::from_fn(30, 2, |i, j| (1 + i % 3 + j) as f64 + 1e-11 * i as f64);
        let model = method.using(3, &Kernel::polynomial(2, 1.0)).fit(&tight);
        assert_eq!(partition(&model.labels()), [0, 1, 2].repeat(10), "{method:?}");
    }
}

#[test]
fn rows_that_rounding_has_merged_are_not_only_called_equal() {
    let x = Matrix::column(&[-1e9, 1e9, 1e9 + 1.0, 1e9 + 2.0]);
    let outcome =
        Clusterer::kernel_kmeans(3, &Kernel::precomputed()).try_fit(&pairwise(&x, &x, dot), None);
    assert_refused(outcome, ErrorKind::TooFewRows, &["digits", "centre"]);
}

#[test]
fn a_rank_one_matrix_in_single_precision_fits_for_every_seed() {
    let x = Matrix::from_fn(10, 1, |i, _| (i + 1) as f64 / 10.0);
    let gram = single(&pairwise(&x, &x, dot));
    for seed in 1..=10 {
        for landmarks in [0, 5] {
            let clusterer = Clusterer::kernel_expectile(2, &Kernel::precomputed());
            let model = clusterer.with("seed", seed).with("n_landmarks", landmarks).fit(&gram);
            assert_close(model.objective(), 0.008, 1e-2, &format!("seed {seed}, {landmarks}"));
        }
    }
}

#[test]
fn a_low_rank_matrix_is_never_refused_for_its_rounding() {
    for seed in 0..60 {
        let mut random = Random::new(seed);
        let (rank, k) = (random.pick(&[1, 1, 2, 3, 7, 12]), 1 + random.below(4));
        let n = random.pick(&[5, 9, 20, 61]);
        // A grid has symmetric clusters, whose skew is nothing but rounding, and rows at the origin.
        let offset = random.pick(&[0.0, 0.0, 3.0]);
        let x = match seed % 2 {
            0 => Matrix::from_fn(n, rank, |i, j| (i as f64 - (n / 2) as f64) / (7 + j) as f64),
            _ => random.normals(n, rank),
        };
        let x = x.map(|value| value + offset);
        let exact = pairwise(&x, &x, dot);
        for gram in [single(&exact), exact] {
            let diagonal = Vec::from_iter((0..n).map(|i| gram.row(i)[i]));
            for method in Method::kernels() {
                let what = format!("{method:?}, seed {seed}");
                let clusterer = method.using(k, &Kernel::precomputed()).with("seed", seed as i64);
                let model = clusterer.with("n_init", 2).try_fit(&gram, None).expect(&what);
                let labels = model.try_predict_precomputed(&gram, &diagonal).expect(&what);
                assert_eq!(labels, model.labels(), "{what}");
                // The weights give the same losses on the rows that made the matrix.
                let [centers, indices] = [model.centers(), model.indices()]
                    .map(|vectors| method.in_coordinates(vectors, &model, &x));
                let losses = plain::expectile_losses(&x, &centers, &indices);
                let total: f64 = losses.rows().zip(labels).map(|(row, j)| row[j as usize]).sum();
                let unit = if method.is_expectile() { 1.0 / n as f64 } else { 2.0 };
                assert_close(model.objective(), unit * total, 1e-2, &what);
            }
        }
    }
}

#[test]
fn an_indefinite_matrix_is_refused_even_beside_a_far_row() {
    // No pair's squared distance is negative, but the three angles cannot all be so wide.
    for far in [1.0, 1e12] {
        let gram = Matrix::from_rows(&[
            [1.0, -0.6, -0.6, 0.0],
            [-0.6, 1.0, -0.6, 0.0],
            [-0.6, -0.6, 1.0, 0.0],
            [0.0, 0.0, 0.0, far],
        ]);
        for method in Method::kernels() {
            let outcome = method.using(2, &Kernel::precomputed()).try_fit(&single(&gram), None);
            assert_refused(outcome, ErrorKind::Numeric, &["indefinite"]);
        }
    }
}
