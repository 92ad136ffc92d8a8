//! Where a fit ends.

use geomexp::ndarray::{Array1, Array2, Axis, array, concatenate, s};
use geomexp::{Criterion, ErrorKind, Missing, Params, Scatter, Tails};

use super::density::Stated;
use super::{array, fit, gaussian, log_densities, mean_log_density, number, tails, values};
use crate::common::plain::adjusted_rand_index;
use crate::common::{Random, assert_all_close, assert_close};

const FORMS: [(&str, Scatter); 4] = [
    ("full", Scatter::Full),
    ("diagonal", Scatter::Diagonal),
    ("shared", Scatter::Shared),
    ("spherical", Scatter::Spherical),
];

#[test]
fn a_plain_gaussian_mixture_takes_the_steps_of_scikit_learn() {
    let cases: serde_json::Value =
        serde_json::from_str(include_str!("../../../reference/mixture.json")).unwrap();
    let list =
        |value: &serde_json::Value| serde_json::from_value::<Vec<f64>>(value.clone()).unwrap();
    let x = Array2::from_shape_vec((150, 3), list(&cases["x"])).unwrap();
    let iterations = cases["iterations"].as_u64().unwrap() as usize;
    for (form, scatter) in FORMS {
        let params = gaussian(3).scatter(scatter).shrinkage(0.0).tol(0.0).max_iter(iterations);
        let model = fit(params.init_centers(x.slice(s![..3, ..])), &x);
        for name in ["shares", "centers", "scatters", "log_likelihood", "bic"] {
            assert_all_close(&values(&model, name), &list(&cases[form][name]), 1e-7, name);
        }
        let first = Vec::from_iter(model.predict_probabilities(x.slice(s![..5, ..])).unwrap());
        assert_all_close(&first, &list(&cases[form]["first_probabilities"]), 1e-7, form);
    }
}

#[test]
fn the_penalised_likelihood_never_falls() {
    let mut x = tails(400, 4, 3, 5).0;
    x.column_mut(3).mapv_inplace(f64::round);
    for (form, scatter) in FORMS {
        for shrinkage in [0.0, 1.0] {
            let params = Params::mixture(3).scatter(scatter).shrinkage(shrinkage).tol(0.0);
            let after = |steps| fit(params.clone().init_rows(&[0, 3, 4]).max_iter(steps), &x);
            let path = Vec::from_iter(
                (1..25).map(|steps| number(&after(steps), "penalized_log_likelihood")),
            );
            assert!(path.is_sorted_by(|a, b| *b >= a - 1e-7), "{form}: {path:?}");
            assert!(path[23] > path[0] + 10.0, "{form}: {path:?}");
        }
    }
}

#[test]
fn no_small_change_raises_the_likelihood_of_a_converged_fit() {
    let x =
        fit(Params::mixture(2).tail_degrees(5.0), &tails(900, 3, 2, 6).0).draw(1500, 0).unwrap().0;
    let model = fit(Params::mixture(2).shrinkage(0.0).tol(1e-13), &x);
    assert_at_the_top(&Stated::of(&model), |stated| stated.log_densities(&x).iter().sum());
}

/// Of two clusters in three columns.
fn assert_at_the_top(best: &Stated, likelihood: impl Fn(&Stated) -> f64) {
    let (top, mut random) = (likelihood(best), Random::new(0));
    for trial in 0..60 {
        let (mut near, step) = (best.clone(), 1e-3 * random.normal().signum());
        let (j, a, b) = (random.below(2), random.below(3), random.below(3));
        match trial % 4 {
            0 => near.centers[3 * j + a] += step,
            1 => near.indices[3 * j + a] += step,
            2 => {
                [3 * a + b, 3 * b + a].into_iter().for_each(|at| near.scatters[9 * j + at] += step)
            }
            _ => near.degrees += 10.0 * step,
        }
        assert!(likelihood(&near) < top, "trial {trial} gains {}", likelihood(&near) - top);
    }
}

#[test]
fn no_small_change_raises_the_likelihood_of_a_converged_fit_with_holes() {
    let whole =
        fit(Params::mixture(2).tail_degrees(5.0), &tails(900, 3, 2, 6).0).draw(1500, 0).unwrap().0;
    let patterns = [&[0, 1, 2][..], &[0, 2], &[1]];
    let is_kept = |row: usize, column| patterns[row / 500].contains(&column);
    let x = Array2::from_shape_fn(
        (1500, 3),
        |(i, j)| if is_kept(i, j) { whole[[i, j]] } else { f64::NAN },
    );
    let model = fit(
        Params::mixture(2).shrinkage(0.0).tol(1e-13).max_iter(5000).missing(Missing::Allow),
        &x,
    );
    assert_at_the_top(&Stated::of(&model), |stated| {
        let parts = whole.axis_chunks_iter(Axis(0), 500).zip(patterns);
        parts
            .flat_map(|(rows, kept)| stated.on(kept).log_densities(&rows.select(Axis(1), kept)))
            .sum()
    });
}

#[test]
fn the_units_of_the_columns_change_nothing() {
    let (x, units) = (tails(500, 4, 3, 7).0, array![1e-9, 1.0, 3e12, -7.0]);
    let moved = (&x + &array![0.0, 1e4, -5.0, 2.0]) * &units;
    let (plain, other) = (fit(Params::mixture(3), &x), fit(Params::mixture(3), &moved));
    assert_eq!(plain.labels(), other.labels());
    let shift = units.mapv(|unit: f64| unit.abs().ln()).sum();
    let expected = Vec::from_iter(log_densities(&plain, &x).iter().map(|log| log - shift));
    assert_all_close(&log_densities(&other, &moved), &expected, 1e-3, "log density");
}

#[test]
fn weights_count_rows() {
    let x = tails(300, 3, 2, 8).0;
    let weights = Array1::from_shape_fn(300, |i| ((i + 1) % 4) as f64);
    let copies = Vec::from_iter((0..300).flat_map(|i| vec![i; (i + 1) % 4]));
    let params = Params::mixture(2).init_centers(x.slice(s![..2, ..])).check().unwrap();
    let repeated = params.fit(&x.select(Axis(0), &copies)).unwrap();
    let weighted = params.fit_weighted(&x, &weights).unwrap();
    for name in ["centers", "scatters", "indices", "shares", "bic", "icl"] {
        assert_all_close(&values(&weighted, name), &values(&repeated, name), 1e-7, name);
    }
    let shares = params.fit_weighted(&x, &Array1::from_elem(300, 1.0 / 300.0)).unwrap();
    assert_close(number(&shares, "bic"), number(&params.fit(&x).unwrap(), "bic"), 1e-9, "shares");
}

#[test]
fn tails_get_their_true_k_and_a_better_density_than_a_gaussian_mixture_gives() {
    let x = tails(4000, 6, 4, 9).0;
    let (seen, new) = (x.slice(s![..2000, ..]).to_owned(), x.slice(s![2000.., ..]).to_owned());
    let model = fit(Params::mixture(7).k_min(1), &seen);
    assert_eq!(model.n_clusters(), 4);
    assert!(
        mean_log_density(&model, &new) > mean_log_density(&fit(gaussian(4), &seen), &new) + 0.05
    );

    let profile = array(&model, "k_profile");
    assert_eq!(profile.slice(s![.., 0]).to_vec(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    assert_eq!(profile[[3, 2]], number(&model, "bic"));
    assert_eq!(model.labels(), fit(Params::mixture(4), &seen).labels());
    for (criterion, column) in [(Criterion::Bic, 2), (Criterion::Icl, 3)] {
        let model = fit(gaussian(6).k_min(3).criterion(criterion), &seen);
        let profile = array(&model, "k_profile");
        assert_eq!(profile.slice(s![.., 4]), profile.slice(s![.., column]));
        let lowest = profile.slice(s![.., 4]).fold(f64::MAX, |a, &b| a.min(b));
        assert_eq!(profile[[model.n_clusters() - 3, 4]], lowest);
    }
}

#[test]
fn one_gaussian_is_one_cluster() {
    for (n, d) in [(30, 1), (60, 2), (100, 4), (500, 1), (500, 5)] {
        let mut random = Random::new(n as u64);
        let x = Array2::from_shape_simple_fn((n, d), || random.normal());
        assert_eq!(fit(Params::mixture(4).k_min(1), &x).n_clusters(), 1);
    }
}

#[test]
fn long_clusters_side_by_side_are_told_apart() {
    let mut random = Random::new(10);
    let truth = Vec::from_iter((0..600).map(|i| i % 2));
    let mut x = Array2::zeros((600, 3));
    for (mut row, &class) in x.rows_mut().into_iter().zip(&truth) {
        let size = 20.0 * random.normal();
        row.mapv_inplace(|_| size + random.normal());
        row[0] += 10.0 * f64::from(class);
    }
    assert!(adjusted_rand_index(fit(Params::mixture(2), &x).labels(), &truth) > 0.95);
}

#[test]
fn a_small_far_cluster_is_found_among_many_rows() {
    let bulk = tails(60_000, 3, 2, 11).0;
    for size in [30, 300] {
        let model =
            fit(Params::mixture(3), &concatenate![Axis(0), bulk, tails(size, 3, 1, 12).0 + 300.0]);
        let (near, far) = model.labels().split_at(60_000);
        assert!(far.iter().all(|&label| label == far[0]) && !near.contains(&far[0]), "{size}");
    }
}

#[test]
fn options_that_would_be_ignored_are_refused() {
    for (params, word) in [
        (Params::mixture(3).k_min(4), "k_min"),
        (Params::mixture(2).k_min(1).init_rows(&[0, 1]), "k_min"),
        (Params::mixture(3).criterion(Criterion::Bic), "criterion"),
        (Params::mixture(3).tails(Tails::Gaussian).tail_degrees(4.0), "tail_degrees"),
        (Params::mixture(3).shrinkage(-1.0), "shrinkage"),
        (Params::mixture(3).index_radius(0.5), "index_radius"),
        (Params::mixture(3).n_refine(2), "n_refine"),
        (Params::kmeans(3).scatter(Scatter::Full), "scatter"),
    ] {
        let error = params.check().err().unwrap();
        assert!(error.kind() == ErrorKind::Option && error.to_string().contains(word), "{error}");
    }
}
