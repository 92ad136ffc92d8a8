//! The labelled sets of `../shared/data`.

use crate::common::plain::adjusted_rand_index;
use crate::common::*;

#[test]
fn expectiles_separate_the_wholesale_channels_where_kmeans_does_not() {
    let Some(data) = RealData::load("wholesale") else {
        return;
    };
    let x = data.x.standardized();
    let score =
        |clusterer: Clusterer| adjusted_rand_index(&clusterer.fit(&x).labels(), &data.labels);
    let (expectile, kmeans) =
        (score(Clusterer::expectile(2).with("index_radius", 0.5)), score(Clusterer::kmeans(2)));
    assert!(expectile >= 0.40 && kmeans < 0.30, "{expectile} against {kmeans}");
}

#[test]
fn growth_curves_are_clustered_on_their_uneven_grid() {
    let Some(data) = RealData::load("growth") else {
        return;
    };
    let (grid, d) = (data.grid(), data.x.d);
    let weights = geomexp::quadrature_weights(&grid).unwrap().to_vec();
    let trapezoid: Vec<_> =
        (0..d).map(|j| (grid[(j + 1).min(d - 1)] - grid[j.saturating_sub(1)]) / 2.0).collect();
    assert_eq!(weights, trapezoid);

    let fit = |clusterer: Clusterer| {
        clusterer.with("geometry_weights", &Matrix::one_row(&weights)).fit(&data.x)
    };
    let model = fit(Clusterer::expectile(2).with("index_radius", 0.95));
    let scaled =
        |rows: &Matrix| Matrix::from_fn(rows.n, d, |i, j| rows.row(i)[j] * weights[j].sqrt());
    let losses = plain::expectile_losses(
        &scaled(&data.x),
        &scaled(&model.centers()),
        &scaled(&model.indices()),
    );
    assert_eq!(model.labels(), plain::argmin(&losses));
    assert_all_close(&model.losses(&data.x).values, &losses.values, 1e-9, "losses");
    let score = |model: Model| adjusted_rand_index(&model.labels(), &data.labels);
    // A NumPy implementation scores 0.09 with k-means, and 0.79 at its best radius.
    let scores = [0.3, 0.5, 0.7, 0.85, 0.93, 0.97, 0.99]
        .map(|radius| score(fit(Clusterer::expectile(2).with("index_radius", radius))));
    let kmeans = score(fit(Clusterer::kmeans(2)));
    assert!(
        kmeans < 0.15 && scores.iter().any(|&score| score > 0.6),
        "{scores:?} against {kmeans}"
    );
}

#[test]
fn every_set_converges_to_labels_that_its_centres_explain() {
    let names = [
        "ais",
        "canadian_weather",
        "dlbcl",
        "growth",
        "gunpoint",
        "italy_power",
        "letter",
        "phoneme",
        "shuttle",
        "tecator",
        "thyroid",
        "wdbc",
        "wholesale",
    ];
    for (name, data) in names.into_iter().filter_map(|name| Some((name, RealData::load(name)?))) {
        let k = data.n_classes();
        for clusterer in [Clusterer::kmeans(k), Clusterer::expectile(k)] {
            let model = clusterer.with("n_init", 1).with("n_refine", 1).fit(&data.x);
            assert!(model.converged() && !model.sizes().contains(&0), "{name}");
            let losses = plain::expectile_losses(&data.x, &model.centers(), &model.indices());
            assert!(model.labels() == plain::argmin(&losses), "{name}");
            assert!(model.labels() == model.predict(&data.x), "{name}");
        }
    }
}

#[test]
fn kmeans_scores_as_an_independent_implementation_does() {
    // From a NumPy implementation, to two digits.
    for (name, standardize, expected) in [
        ("phoneme", false, 0.77),
        ("ais", true, 0.85),
        ("wdbc", true, 0.65),
        ("thyroid", true, 0.58),
    ] {
        let Some(data) = RealData::load(name) else {
            continue;
        };
        let x = if standardize { data.x.standardized() } else { data.x.clone() };
        let score = adjusted_rand_index(
            &Clusterer::kmeans(data.n_classes()).fit(&x).labels(),
            &data.labels,
        );
        assert!((score - expected).abs() < 0.04, "{name}: {score}");
    }
}
