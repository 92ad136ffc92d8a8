//! The metrics, against scikit-learn and SciPy (reference/make_metrics.py) and closed forms.

use crate::common::*;
use serde_json::Value;

type Measure = fn(&[i32], &[i32]) -> geomexp::Result<f64>;

const MEASURES: [(&str, Measure); 4] = [
    ("adjusted_rand_index", geomexp::adjusted_rand_index),
    ("normalized_mutual_information", geomexp::normalized_mutual_information),
    ("variation_of_information", geomexp::variation_of_information),
    ("misclassification", geomexp::misclassification),
];

fn reference() -> Value {
    serde_json::from_str(include_str!("../../reference/metrics.json")).unwrap()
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
    Ok(measure(a, b)?)
}

fn silhouette(model: Option<&Model>, x: &Matrix, labels: &[i32]) -> Outcome<Vec<f64>> {
    Ok(geomexp::silhouette(x.view(), labels, model.map(|model| &model.0))?.to_vec())
}

fn davies_bouldin(model: Option<&Model>, x: &Matrix, labels: &[i32]) -> Outcome<f64> {
    Ok(geomexp::davies_bouldin(x.view(), labels, model.map(|model| &model.0))?)
}

fn tail_ratios(model: &Model, x: &Matrix) -> Outcome<Vec<f64>> {
    Ok(model.0.tail_ratios(x.view())?.to_vec())
}

fn stability(clusterer: &Clusterer, x: &Matrix, n_fits: usize, fraction: f64) -> Outcome<f64> {
    Ok(clusterer.0.clone().check()?.stability(x.view(), None, n_fits, fraction)?)
}

fn check_rows(model: &Model, x: &Matrix) -> Outcome<()> {
    Ok(model.0.check_rows(x.view())?)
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
    let widths = silhouette(model, x, labels).unwrap();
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
    let linear =
        Clusterer::kernel_kmeans(1, &Kernel::polynomial(1, 0.0)).fit(&Matrix::column(&[0.0, 1.0]));
    for case in reference()["degenerate"].as_array().unwrap() {
        let (x, labels) = (Matrix::column(&numbers(&case["x"])), integers(&case["labels"]));
        for model in [None, Some(&linear)] {
            assert_separation(model, &x, &labels, case, case["name"].as_str().unwrap());
        }
    }
}

#[test]
fn a_cluster_of_one_row_has_width_zero() {
    let widths = silhouette(None, &Matrix::column(&[0.0, 2.0, 9.0]), &[1, 1, 3]).unwrap();
    assert_all_close(&widths, &[7.0 / 9.0, 5.0 / 7.0, 0.0], 1e-15, "widths");
}

#[test]
fn blocks_give_the_plain_silhouette() {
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
    let widths = silhouette(None, &x, &labels).unwrap();
    assert_all_close(&widths, &Vec::from_iter((0..x.n).map(plain)), 1e-10, "widths");
    let linear = Clusterer::kernel_kmeans(2, &Kernel::polynomial(1, 0.0)).fit(&waves(5));
    let [direct, through_kernel] =
        [None, Some(&linear)].map(|model| davies_bouldin(model, &x, &labels).unwrap());
    assert_close(through_kernel, direct, 1e-8, "Davies-Bouldin");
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
fn whole_weights_give_the_silhouette_of_repeated_rows() {
    // Group 3 has no weight, and group 4 is one row of weight 2.
    let x = tails(300, 2, 3, 1).x;
    let labels = Vec::from_iter((0..300).map(|i| if i < 2 { 3 + i } else { i % 3 }));
    let counts = Vec::from_iter((0..300).map(|i| i * (i + 1) / 2 % 4 + usize::from(i == 1)));
    let rows = Vec::from_iter((0..300).flat_map(|i| std::iter::repeat_n(i, counts[i])));
    let weights = Vec::from_iter(counts.iter().map(|&count| count as f64));
    let rbf = Clusterer::kernel_kmeans(2, &Kernel::rbf(0.1)).fit(&x);
    for model in [None, Some(&rbf)] {
        let repeated = Vec::from_iter(rows.iter().map(|&i| labels[i]));
        let expected = silhouette(model, &x.select(rows.clone()), &repeated).unwrap();
        let space = model.map(|model| &model.0);
        let (widths, mean) =
            geomexp::silhouette_weighted(x.view(), &labels, &weights, space).unwrap();
        assert_all_close(
            &Vec::from_iter(rows.iter().map(|&i| widths[i])),
            &expected,
            1e-10,
            "widths",
        );
        assert_close(mean, expected.iter().sum::<f64>() / rows.len() as f64, 1e-10, "mean");
    }
}

#[test]
fn equal_small_weights_give_the_plain_silhouette() {
    let x = Matrix::column(&[0.0, 2.0, 9.0]);
    let weighted =
        |weights: &[f64]| geomexp::silhouette_weighted(x.view(), &[1, 1, -1], weights, None);
    let widths = weighted(&[1e-3; 3]).unwrap().0.to_vec();
    assert_all_close(&widths, &[7.0 / 9.0, 5.0 / 7.0, 0.0], 1e-15, "widths");
    assert!(weighted(&[1.0, 1.0, 0.0]).unwrap_err().to_string().contains("positive weight"));
}

#[test]
fn a_model_knows_the_rows_of_its_fit() {
    let x = Matrix::column(&[0.0, 1.0, 3.0, 10.0, 11.0, 13.0]);
    for method in Method::all() {
        let model = method.rbf(2).fit(&x);
        assert_eq!(check_rows(&model, &x), Ok(()));
        assert_eq!(check_rows(&model, &x.map(f64::next_up)), Ok(()));
        for (other, row) in [
            (x.select([0, 4, 2, 3, 1, 5]), "row 1"),
            (x.select([0, 1, 2, 5, 4, 3]), "row 3"),
            (x.map(|value| value * 1.001), "row "),
        ] {
            assert_refused(check_rows(&model, &other), ErrorKind::Argument, &[row]);
        }
        assert_refused(check_rows(&model, &x.select(0..5)), ErrorKind::Shape, &["5 rows"]);
    }
    let gram = |x| Kernel::rbf(0.1).matrix(x, None).unwrap();
    let swapped = x.select([0, 4, 2, 3, 1, 5]);
    for method in Method::kernels() {
        let model = method.using(2, &Kernel::precomputed()).fit(&gram(&x));
        assert_eq!(check_rows(&model, &gram(&x)), Ok(()));
        assert_refused(check_rows(&model, &gram(&swapped)), ErrorKind::Argument, &["row"]);
    }
}

#[test]
fn a_subsample_with_too_few_distinct_rows_is_not_blamed_on_the_data() {
    // Four values 25 times each, and then four that a subsample of half will seldom all keep.
    let x = Matrix::from_fn(104, 1, |i, _| if i < 100 { i / 25 } else { i - 90 } as f64);
    for method in Method::all() {
        assert_eq!(stability(&method.linear(8), &x, 5, 0.5), Ok(1.0), "{method:?}");
        assert_refused(
            stability(&method.linear(9), &x, 5, 0.5),
            ErrorKind::TooFewRows,
            &["only 8 distinct"],
        );
    }
}

#[test]
fn a_subsample_that_is_fitted_again_does_not_stop_the_other_threads() {
    let x = Matrix::from_fn(151, 1, |i, _| if i < 150 { 1 + i / 30 } else { 20 } as f64);
    for method in Method::all() {
        for threads in [1, 2, 3] {
            let clusterer = method.linear(6).with("n_threads", threads);
            assert_eq!(stability(&clusterer, &x, 40, 0.7), Ok(1.0), "{method:?} on {threads}");
        }
    }
}

#[test]
fn bad_input_is_refused() {
    let (x, labels, clusterer) = (waves(4), [0, 0, 1, 1], Clusterer::kmeans(2));
    let (model, narrow) = (clusterer.fit(&x), Matrix::column(&[0.0, 1.0, 2.0, 3.0]));
    let holed = Matrix::column(&[1.0, 2.0, f64::NAN, 9.0]);
    for (_, measure) in MEASURES {
        assert_refused(compare(measure, &[], &[]), ErrorKind::Shape, &["0 rows"]);
    }
    assert_refused(silhouette(None, &x, &[4; 4]), ErrorKind::Argument, &["1 cluster"]);
    assert_refused(davies_bouldin(None, &x, &[4; 4]), ErrorKind::Argument, &["1 cluster"]);
    assert_refused(silhouette(None, &holed, &labels), ErrorKind::NotFinite, &["row 2"]);
    assert_refused(davies_bouldin(Some(&model), &narrow, &labels), ErrorKind::Shape, &["columns"]);
    assert_refused(tail_ratios(&model, &narrow), ErrorKind::Shape, &["columns"]);
    assert_refused(stability(&clusterer, &x, 1, 0.8), ErrorKind::Argument, &["n_fits"]);
    assert_refused(stability(&clusterer, &x, 2, f64::NAN), ErrorKind::Argument, &["fraction"]);
    assert_refused(stability(&clusterer, &x, 2, 0.2), ErrorKind::TooFewRows, &["fraction"]);
}
