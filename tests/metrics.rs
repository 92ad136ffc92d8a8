//! The metrics, against scikit-learn and SciPy (reference/make_metrics.py) and closed forms.

mod common;

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use common::*;
use geomexp::ffi::*;
use serde_json::Value;

type Measure = unsafe extern "C" fn(*const i32, *const i32, usize, *mut f64) -> i32;

const MEASURES: [(&str, Measure); 4] = [
    ("adjusted_rand_index", geomexp_adjusted_rand_index),
    ("normalized_mutual_information", geomexp_normalized_mutual_information),
    ("variation_of_information", geomexp_variation_of_information),
    ("misclassification", geomexp_misclassification),
];

fn reference() -> Value {
    serde_json::from_str(include_str!("../reference/metrics.json")).unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

fn integers(list: &Value) -> Vec<i32> {
    serde_json::from_value(list.clone()).unwrap()
}

fn matrix(rows: &Value) -> Matrix {
    Matrix::from_rows(&Vec::from_iter(rows.as_array().unwrap().iter().map(numbers)))
}

fn compare(measure: Measure, a: &[i32], b: &[i32]) -> Outcome<f64> {
    assert_eq!(a.len(), b.len());
    // SAFETY: both slices have the length given.
    scalar(|out| unsafe { measure(a.as_ptr(), b.as_ptr(), a.len(), out) })
}

fn raw(model: Option<&Model>) -> *const geomexp_model {
    model.map_or(null(), |model| model.raw)
}

fn silhouette(
    model: Option<&Model>,
    x: &Matrix,
    labels: &[i32],
    threads: usize,
) -> Outcome<Vec<f64>> {
    let (model, labels, mut mean) = (raw(model), labels.as_ptr(), 0.0);
    // SAFETY: there is a label for each row, and `out` has `len` places.
    let widths = filled(x.n, |out, len| unsafe {
        geomexp_silhouette(
            model,
            x.ptr(),
            x.n,
            x.d,
            labels,
            threads,
            None,
            null_mut(),
            out,
            len,
            &mut mean,
        )
    })?;
    assert_close(mean, widths.iter().sum::<f64>() / x.n as f64, 1e-12, "mean");
    Ok(widths)
}

fn davies_bouldin(model: Option<&Model>, x: &Matrix, labels: &[i32]) -> Outcome<f64> {
    // SAFETY: there is a label for each row.
    scalar(|out| unsafe {
        geomexp_davies_bouldin(raw(model), x.ptr(), x.n, x.d, labels.as_ptr(), out)
    })
}

fn tail_ratios(model: &Model, x: &Matrix) -> Outcome<Vec<f64>> {
    // SAFETY: `out` has `len` places.
    filled(model.n_clusters(), |out, len| unsafe {
        geomexp_model_tail_ratios(model.raw, x.ptr(), x.n, x.d, out, len)
    })
}

fn stability(clusterer: &Clusterer, x: &Matrix, n_fits: usize, fraction: f64) -> Outcome<f64> {
    // SAFETY: the sizes are the matrix's own.
    scalar(|out| unsafe {
        geomexp_stability(clusterer.raw, x.ptr(), x.n, x.d, null(), n_fits, fraction, out)
    })
}

fn assert_agreement(a: &[i32], b: &[i32], expected: &Value) {
    for (name, measure) in MEASURES {
        for (a, b) in [(a, b), (b, a)] {
            let (value, due) = (compare(measure, a, b).unwrap(), expected[name].as_f64().unwrap());
            assert!(
                (value - due).abs() < 1e-10,
                "{name} of {}: {value}, not {due}",
                expected["name"]
            );
        }
    }
}

fn assert_separation(model: Option<&Model>, x: &Matrix, labels: &[i32], due: &Value, what: &str) {
    let widths = silhouette(model, x, labels, 0).unwrap();
    assert_all_close(&widths, &numbers(&due["silhouette"]), 1e-7, what);
    let index = davies_bouldin(model, x, labels).unwrap();
    assert_close(index, due["davies_bouldin"].as_f64().unwrap(), 1e-7, what);
}

#[test]
fn agreement_matches_the_peers() {
    for case in reference()["labels"].as_array().unwrap() {
        assert_agreement(&integers(&case["a"]), &integers(&case["b"]), case);
    }
}

#[test]
fn agreement_copes_with_thousands_of_labels() {
    for case in reference()["many_labels"].as_array().unwrap() {
        let [n, k_a, k_b] = ["n", "k_a", "k_b"].map(|name| case[name].as_u64().unwrap());
        let scrambled = |k, salt| {
            Vec::from_iter((0..n).map(|i: u64| (u64::pow(i + salt, 3) % 1_000_003 % k) as i32))
        };
        assert_agreement(&scrambled(k_a, 1), &scrambled(k_b, n), case);
    }
}

#[test]
fn separation_is_measured_in_the_models_space() {
    let case = &reference()["spaces"];
    let (x, labels) = (matrix(&case["x"]), integers(&case["labels"]));
    let (weights, gram) = (Matrix::one_row(&numbers(&case["weights"])), matrix(&case["gram"]));
    let rbf = Kernel::rbf(0.05);
    let kernelized = |kernel: &Kernel| Clusterer::kernel_kmeans(2, kernel);
    assert_separation(None, &x, &labels, &case["expected"]["euclidean"], "no model");
    for (space, clusterer) in [
        ("euclidean", Clusterer::expectile(2)),
        ("euclidean", kernelized(&Kernel::linear())),
        ("weights", Clusterer::kmeans(2).with("geometry_weights", &weights)),
        ("gram", Clusterer::kmeans(2).with("geometry_gram", &gram)),
        ("rbf", Clusterer::kernel_expectile(2, &rbf)),
        ("rbf", kernelized(&rbf).with("n_landmarks", 45)),
        ("weighted rbf", kernelized(&rbf).with("geometry_weights", &weights)),
        ("polynomial", kernelized(&Kernel::polynomial(2, 1.0))),
        ("matern", kernelized(&Kernel::matern(0.8, 4.0))),
    ] {
        assert_separation(Some(&clusterer.fit(&x)), &x, &labels, &case["expected"][space], space);
    }
    let values = rbf.matrix(&x, None).unwrap();
    let model = kernelized(&Kernel::precomputed()).fit(&values);
    assert_separation(Some(&model), &values, &labels, &case["expected"]["rbf"], "precomputed");
}

#[test]
fn degenerate_partitions_match_the_peers() {
    let linear = Clusterer::kernel_kmeans(1, &Kernel::linear()).fit(&Matrix::column(&[0.0, 1.0]));
    for case in reference()["degenerate"].as_array().unwrap() {
        let (x, labels) = (Matrix::column(&numbers(&case["x"])), integers(&case["labels"]));
        for model in [None, Some(&linear)] {
            assert_separation(model, &x, &labels, case, case["name"].as_str().unwrap());
        }
    }
}

#[test]
fn a_cluster_of_one_row_has_width_zero() {
    let widths = silhouette(None, &Matrix::column(&[0.0, 2.0, 9.0]), &[1, 1, 3], 1).unwrap();
    assert_all_close(&widths, &[7.0 / 9.0, 5.0 / 7.0, 0.0], 1e-15, "widths");
}

#[test]
fn blocks_and_threads_give_the_plain_silhouette() {
    let x = waves(1100);
    let labels = Vec::from_iter((0..1100).map(|i| i * i % 13 % 5));
    let plain = |i: usize| {
        let mut sums = [(0.0, 0.0); 5];
        for j in (0..x.n).filter(|&j| j != i) {
            let sum = &mut sums[labels[j] as usize];
            let distance = f64::hypot(x.row(i)[0] - x.row(j)[0], x.row(i)[1] - x.row(j)[1]);
            *sum = (sum.0 + distance, sum.1 + 1.0);
        }
        let mut means = sums.map(|(sum, count)| sum / count);
        let own = std::mem::replace(&mut means[labels[i] as usize], f64::INFINITY);
        let nearest = means.into_iter().fold(f64::INFINITY, f64::min);
        (nearest - own) / nearest.max(own)
    };
    let widths = silhouette(None, &x, &labels, 1).unwrap();
    assert_all_close(&widths, &Vec::from_iter((0..x.n).map(plain)), 1e-10, "widths");
    assert_eq!(widths, silhouette(None, &x, &labels, 3).unwrap());
    let linear = Clusterer::kernel_kmeans(2, &Kernel::linear()).fit(&waves(5));
    let [direct, through_kernel] =
        [None, Some(&linear)].map(|model| davies_bouldin(model, &x, &labels).unwrap());
    assert_close(through_kernel, direct, 1e-8, "Davies-Bouldin");
}

#[test]
fn a_cancelled_silhouette_writes_nothing() {
    unsafe extern "C" fn cancel(_: *mut c_void, _: f64) -> i32 {
        1
    }
    let (x, labels, mut mean) = (waves(4), [0, 0, 1, 1], 7.0);
    // SAFETY: the sizes are those of the arrays.
    let status = unsafe {
        geomexp_silhouette(
            null(),
            x.ptr(),
            4,
            2,
            labels.as_ptr(),
            0,
            Some(cancel),
            null_mut(),
            null_mut(),
            0,
            &mut mean,
        )
    };
    assert_eq!((status, mean), (GEOMEXP_ERROR_CANCELLED, 7.0));
}

#[test]
fn tail_ratios_are_largest_over_median_distance() {
    // About the means 3 and 102, the distances are 3, 2, 1, 6 and 2, 1, 3.
    let x = Matrix::column(&[0.0, 1.0, 2.0, 9.0, 100.0, 101.0, 105.0, 900.0]);
    let gram = Kernel::linear().matrix(&x, None).unwrap();
    for (clusterer, x) in [
        (Clusterer::kmeans(3), &x),
        (Clusterer::kernel_kmeans(3, &Kernel::linear()), &x),
        (Clusterer::kernel_kmeans(3, &Kernel::precomputed()), &gram),
    ] {
        let model = clusterer.with_init_rows([0, 4, 7]).fit(x);
        assert_all_close(&tail_ratios(&model, x).unwrap(), &[2.4, 1.5, 1.0], 1e-9, "ratios");
    }
    let model = Clusterer::kmeans(3).with_init_rows([0, 4, 7]).fit(&x);
    let ratios = tail_ratios(&model, &Matrix::column(&[3.0, 3.0, 4.0])).unwrap();
    assert!(ratios[0] == f64::INFINITY && ratios[1].is_nan(), "{ratios:?}");
}

#[test]
fn stability_tells_real_clusters_from_arbitrary_ones() {
    let apart = Matrix::from_fn(90, 1, |i, _| (i % 3 * 100) as f64 + (i as f64).sin());
    for method in Method::all() {
        assert_eq!(stability(&method.linear(3), &apart, 4, 0.7).unwrap(), 1.0);
    }
    let turn = |i: usize| i as f64 * std::f64::consts::TAU / 300.0;
    let circle = Matrix::from_fn(300, 2, |i, j| if j == 0 { turn(i).cos() } else { turn(i).sin() });
    let [one, three] = [1, 3].map(|threads| {
        stability(&Clusterer::kmeans(2).with("n_threads", threads), &circle, 20, 0.5)
    });
    assert_eq!(one, three);
    // Two cuts at a uniform angle agree on a uniform share a of the rows: E (2a - 1)^2 = 1/3.
    assert!((one.unwrap() - 1.0 / 3.0).abs() < 0.15, "{three:?}");
}

#[test]
fn bad_input_is_refused() {
    let (x, labels, clusterer) = (waves(4), [0, 0, 1, 1], Clusterer::kmeans(2));
    let (model, narrow) = (clusterer.fit(&x), Matrix::column(&[0.0, 1.0, 2.0, 3.0]));
    let holed = Matrix::column(&[1.0, 2.0, f64::NAN, 9.0]);
    for (_, measure) in MEASURES {
        assert_refused(compare(measure, &[], &[]), GEOMEXP_ERROR_SHAPE, &["0 rows"]);
    }
    assert_refused(silhouette(None, &x, &[4; 4], 0), GEOMEXP_ERROR_ARGUMENT, &["1 cluster"]);
    assert_refused(davies_bouldin(None, &x, &[4; 4]), GEOMEXP_ERROR_ARGUMENT, &["1 cluster"]);
    assert_refused(silhouette(None, &holed, &labels, 0), GEOMEXP_ERROR_NOT_FINITE, &["row 2"]);
    assert_refused(
        davies_bouldin(Some(&model), &narrow, &labels),
        GEOMEXP_ERROR_SHAPE,
        &["columns"],
    );
    assert_refused(tail_ratios(&model, &narrow), GEOMEXP_ERROR_SHAPE, &["columns"]);
    assert_refused(stability(&clusterer, &x, 1, 0.8), GEOMEXP_ERROR_ARGUMENT, &["n_fits"]);
    assert_refused(stability(&clusterer, &x, 2, f64::NAN), GEOMEXP_ERROR_ARGUMENT, &["fraction"]);
    assert_refused(stability(&clusterer, &x, 2, 0.2), GEOMEXP_ERROR_TOO_FEW_ROWS, &["fraction"]);
}
