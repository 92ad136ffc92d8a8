//! `n_components`.

use geomexp::ndarray::{Axis, array};
use geomexp::{Missing, Scale};

use super::*;

#[test]
fn components_match_scikit_learn() {
    let x = skewed();
    let model = fit(Params::kmeans(2).scale(Scale::Standard).n_components(2), &x);
    #[rustfmt::skip]
    let loadings = [0.696440146708, -0.090834517774, 0.711842828463, 0.222147189652, 0.970519884412, -0.093497487086];
    let shares = [0.433342458706, 0.337995881687];
    assert_all_close(&values(&model, "components"), &loadings, 1e-11, "loadings");
    assert_all_close(&values(&model, "variance_shares"), &shares, 1e-11, "shares");
    assert_close(values(&model, "variance_kept")[0], shares[0] + shares[1], 1e-11, "kept");
    let scores = flat(&model.transform(&x).unwrap());
    assert_all_close(&scores[..2], &[1.794539161709, -0.721126614544], 1e-11, "scores");
}

/// Each way to them: the covariance and the rows' inner products, whole or iterated, and neither.
#[test]
fn components_of_any_shape_are_the_known_ones() {
    let wave = |size: usize, s: usize, at: usize| {
        let angle = std::f64::consts::PI * (s + 1) as f64 * (at as f64 + 0.5) / size as f64;
        (2.0 / size as f64).sqrt() * angle.cos()
    };
    for (n, d) in [(90, 70), (260, 230), (70, 2000), (300, 700), (520, 600)] {
        // Orthonormal cosines on both sides, with singular values that fall slowly.
        let singular = |s: usize| 1.0 / (1.0 + 0.02 * s as f64);
        let left = Table::from_shape_fn((n, 60), |(i, s)| singular(s) * wave(n, s, i));
        let right = Table::from_shape_fn((60, d), |(s, j)| wave(d, s, j));
        let model = fit(Params::kmeans(2).n_components(3), &(left.dot(&right) + 7.0));
        let total: f64 = (0..60).map(|s| singular(s).powi(2)).sum();
        let shares = [0, 1, 2].map(|s| singular(s).powi(2) / total);
        assert_all_close(&values(&model, "variance_shares"), &shares, 1e-10, "shares");
        for (s, found) in values(&model, "components").chunks(d).enumerate() {
            assert_close(right.row(s).dot(&ArrayView1::from(found)).abs(), 1.0, 1e-10, "direction");
        }
    }
}

/// Beyond the two that part the clusters, the components are noise, with all but equal variances.
#[test]
fn crowded_components_of_wide_rows_are_close_and_clear_ones_exact() {
    let mut random = crate::common::Random::new(0);
    let level = |i: usize, j: usize| f64::from(j % 3 == i % 3);
    let narrow = Table::from_shape_fn((600, 550), |(i, j)| level(i, j) + random.normal());
    // Columns of zeros change no variance, but take the table past the covariance that is formed.
    let wide = Table::from_shape_fn((600, 1100), |at| narrow.get(at).copied().unwrap_or(0.0));
    let [exact, found] = [narrow, wide]
        .map(|x| values(&fit(Params::kmeans(3).n_components(10), &x), "variance_shares"));
    assert_all_close(&found[..2], &exact[..2], 1e-10, "clear shares");
    assert!(found.iter().zip(&exact).all(|(a, b)| (a / b - 1.0).abs() < 0.01), "{found:?}");
}

#[test]
fn all_components_only_turn_the_rows() {
    let (x, weights) = (tails(150, 3, 3, 0).0, array![0.5, 1.0, 3.0]);
    let params = Params::expectile(3).init_rows(&[0, 1, 2]).geometry_weights(weights.view());
    let (turned, plain) = (fit(params.clone().n_components(3), &x), fit(params, &x));
    assert_same_results(&turned, &plain, &["labels", "objective", "centers", "indices"], 1e-6);
    for loading in values(&turned, "components").chunks(3) {
        assert_close(ArrayView1::from(loading).pow2().dot(&weights), 1.0, 1e-12, "norm");
    }
}

#[test]
fn holes_in_rows_of_low_rank_are_seen_through() {
    let x = tails(300, 2, 3, 0).0.dot(&tails(2, 12, 2, 1).0);
    let params = Params::kmeans(3).n_components(2).missing(Missing::Allow);
    let (holed, whole) = (with_holes(&x, 0.15, 0), fit(params.clone(), &x));
    let model = fit(params, &holed);
    let (scores, expected) = (model.transform(&holed).unwrap(), whole.transform(&x).unwrap());
    assert_all_close(&flat(&scores), &flat(&expected), 0.01, "scores");
    assert_eq!(model.predict(&holed).unwrap(), model.labels());
}

#[test]
fn too_many_components_are_refused_and_spare_ones_are_harmless() {
    let x = tails(4, 300, 2, 0).0;
    let try_fit = |count, x: &Table| Params::kmeans(2).n_components(count).check()?.fit(x);
    assert_fails(try_fit(5, &x), ErrorKind::Option, "at most 4");
    assert_fails(try_fit(4, &skewed()), ErrorKind::Option, "at most 3");
    assert_close(
        try_fit(4, &x).unwrap().objective(),
        fit(Params::kmeans(2), &x).objective(),
        1e-9,
        "cost",
    );
    assert_fails(try_fit(2, &x.select(Axis(0), &[0; 4])), ErrorKind::TooFewRows, "1 distinct row");
}

/// `n` corners of a simplex have `n - 1` equal variances, among however many columns of zeros.
#[test]
fn rows_of_indicators_have_equal_components() {
    for d in 96..=120_usize {
        let n = d.div_ceil(5);
        let x = Table::from_shape_fn((n, d), |(i, j)| f64::from(j == 5 * i));
        let model = fit(Params::kmeans(2).n_components(n - 1), &x);
        let equal = vec![1.0 / (n - 1) as f64; n - 1];
        assert_all_close(&values(&model, "variance_shares"), &equal, 1e-10, "shares");
        let scores = model.transform(&x).unwrap();
        let products = scores.t().dot(&scores);
        assert_all_close(&flat(&products), &flat(&Table::eye(n - 1)), 1e-10, "scores");
    }
}
