//! The mixture on categories.

use super::*;
use crate::common::{assert_all_close, assert_close};

fn all_unordered(codes: &Array2<f64>) -> Dataset<'_> {
    (0..codes.ncols()).fold(Dataset::new(codes), |x, j| x.column_type(j, Unordered))
}

/// Each class has a favourite level in every column, which half of its rows are sure to have.
fn classes(n: usize, d: usize, levels: usize, k: usize, seed: u64) -> Array2<f64> {
    let mut random = Random::new(seed);
    Array2::from_shape_fn((n, d), |(i, j)| match k > 1 && !random.one_in(3) {
        true => ((i % k + j) % levels) as f64,
        false => random.below(levels) as f64,
    })
}

#[test]
fn plain_latent_classes_reach_the_likelihood_of_stepmix() {
    let cases: Vec<serde_json::Value> =
        serde_json::from_str(include_str!("../../../reference/classes.json")).unwrap();
    assert_eq!(cases.len(), 2);
    for case in cases {
        let rows: Vec<[f64; 6]> = serde_json::from_value(case["codes"].clone()).unwrap();
        let codes = Array2::from(rows).mapv(|code| if code < 0.0 { f64::NAN } else { code });
        let plain = Params::mixture(3).shrinkage(0.0).init_rows(&[0, 1, 2]).tol(0.0).max_iter(3000);
        let model = fit(plain, &all_unordered(&codes));
        let expected = case["log_likelihood"].as_f64().unwrap();
        assert_close(values(&model, "log_likelihood")[0], expected, 1e-7, "log likelihood");
        let shares: Vec<f64> = serde_json::from_value(case["shares"].clone()).unwrap();
        assert_all_close(&values(&model, "shares"), &shares, 1e-3, "shares");
        assert_eq!(values(&model, "n_parameters"), [2.0 + 3.0 * 13.0]);
    }
}

#[test]
fn the_probabilities_of_all_possible_rows_add_up_to_one() {
    let model = fit(Params::mixture(2), &all_unordered(&classes(300, 4, 3, 2, 0)));
    let every = Array2::from_shape_fn((81, 4), |(i, j)| (i / 3_usize.pow(j as u32) % 3) as f64);
    let total = model.predict_log_density(&every).unwrap().mapv(f64::exp).sum();
    assert_close(total, 1.0, 1e-12, "total");
}

#[test]
fn classes_are_counted_and_none_are_found_in_noise() {
    for (seed, (k, levels)) in (0..).zip([(1, 3), (1, 40), (2, 2), (3, 5), (4, 60)]) {
        let codes = classes(600, 12, levels, k, seed);
        let model = fit(Params::mixture(5).k_min(1), &all_unordered(&codes));
        assert_eq!(model.n_clusters(), k, "{levels} levels");
        let truth = Vec::from_iter((0..600).map(|i| (i % k) as i32));
        assert!(k == 1 || adjusted_rand_index(model.labels(), &truth).unwrap() > 0.95);
    }
}

#[test]
fn a_factor_that_is_noise_is_set_aside() {
    let model = fit(Params::mixture(2), &customers(&cells(400, 0)));
    assert!(alternates(model.labels()));
    assert_eq!(values(&model, "telling_columns"), [1.0, 1.0, 0.0, 1.0, 1.0, 1.0]);
    assert_eq!(model.column_types(), [Continuous, Unordered, Unordered, Ordered, Binary, Count]);
}

#[test]
fn a_row_with_no_value_gets_the_shares() {
    let mut x = cells(301, 1);
    x.row_mut(300).fill(f64::NAN);
    let empty = Array2::from_elem((1, 6), f64::NAN);
    for params in methods(2).into_iter().take(3) {
        let model = fit(params.clone(), &customers(&x));
        let chances = model.predict_probabilities(customers(&empty)).unwrap();
        assert_all_close(chances.as_slice().unwrap(), &values(&model, "shares"), 1e-12, "shares");
        assert!(model.predict_log_density(&empty).unwrap()[0].abs() < 1e-12);
        let strict = params.missing(Missing::Error).check().unwrap();
        assert_refused(strict.fit(customers(&x)), &["row 300", "\"spend\""]);
    }
}

#[test]
fn draws_have_each_columns_type_and_each_clusters_levels() {
    let x = cells(600, 2);
    for params in methods(2).into_iter().take(3) {
        let model = fit(params, &customers(&x));
        let (rows, labels) = model.draw(2000, 0).unwrap();
        assert_eq!(model.count_unseen_levels(customers(&rows)).unwrap(), [0; 6]);
        assert!(rows.column(4).iter().all(|&flag| flag == 0.0 || flag == 1.0));
        assert!(rows.column(5).iter().all(|&count| count >= 0.0 && count.fract() == 0.0));
        let fits = |i: &usize| (rows[[*i, 1]] == 2.0) == (labels[*i] == model.labels()[1]);
        assert!((0..2000).filter(fits).count() > 1940);
    }
}

#[test]
fn whole_numbers_are_drawn_as_counts_unless_they_are_called_continuous() {
    let x = cells(200, 3).select(geomexp::ndarray::Axis(1), &[5]);
    let are_whole = |x: Dataset| {
        let (rows, _) = fit(Params::mixture(1), &x).draw(100, 0).unwrap();
        rows.iter().all(|value| value.fract() == 0.0)
    };
    assert!(are_whole(Dataset::new(&x)) && !are_whole(Dataset::new(&x).column_type(0, Continuous)));
}

#[test]
fn a_weight_counts_as_repeats() {
    let x = cells(150, 4);
    let rows = Vec::from_iter((0..150).flat_map(|i| vec![i; 1 + i % 3]));
    let weights = Vec::from_iter((0..150).map(|i| (1 + i % 3) as f64));
    let weighted = fit(Params::mixture(2), &customers(&x).weights(&weights[..]));
    let repeated = fit(Params::mixture(2), &customers(&x.select(geomexp::ndarray::Axis(0), &rows)));
    for name in ["log_likelihood", "level_shares"] {
        assert_all_close(&values(&weighted, name), &values(&repeated, name), 1e-6, name);
    }
}
