//! The rules that choose the index radius.

use crate::common::plain::{adjusted_rand_index, difference, dot};
use crate::common::*;

fn auto(k: usize) -> Clusterer {
    Clusterer::expectile(k).with("index_radius_rule", "auto")
}

#[test]
fn the_model_is_the_best_row_of_its_profile() {
    let x = tails(300, 4, 3, 2).x;
    for method in Method::all().filter(|method| method.is_expectile()) {
        let model = method.rbf(3).with("index_radius_rule", "auto").with("n_init", 2).fit(&x);
        let profile = model.radius_profile();
        assert_eq!(profile.transposed().row(0), [0.0, 0.3, 0.5, 0.7, 0.85, 0.93, 0.97, 0.99]);
        let best = profile.rows().min_by(|a, b| a[2].total_cmp(&b[2])).unwrap();
        assert!(best[0] > 0.0 && model.index_radius() == best[0], "{method:?}: {profile:?}");
        assert_close(model.objective(), best[1], 1e-9, "objective");
        assert_eq!(model.predict(&x), model.labels());
    }
}

#[test]
fn auto_recovers_the_radius_of_the_law_that_it_assumes() {
    // On a line, exp(-sqrt(cost)) is an exponential on either side, each with mass as its scale.
    for radius in [0.5, 0.85, 0.97_f64] {
        let (long, short) = ((1.0 - radius).powf(-0.5), (1.0 + radius).powf(-0.5));
        let mut random = Random::new(3);
        let x = Matrix::from_fn(20_000, 1, |_, _| {
            let side = if random.uniform() * (long + short) < long { long } else { -short };
            side * random.exponential()
        });
        let chosen = auto(1).fit(&x).index_radius();
        assert!((chosen.atanh() - radius.atanh()).abs() < 0.5, "{chosen} for {radius}");
    }
}

#[test]
fn auto_loses_nothing_on_round_clusters_of_any_size_or_spread() {
    for (d, period, step) in [(2, 3, 0.0), (2, 10, 0.0), (10, 3, 0.0), (10, 10, 0.0), (10, 3, 0.5)]
    {
        let classes = Vec::from_iter((0..900).map(|i| (i % period).min(2)));
        let mut random = Random::new(d as u64);
        let means = [[0.0, 0.0], [4.5, 0.0], [2.2, 3.9]];
        let x = Matrix::from_fn(900, d, |i, j| {
            let spread = 1.0 + step * f64::from(classes[i] - 1);
            spread * random.normal() + means[classes[i] as usize].get(j).unwrap_or(&0.0)
        });
        let score = |new: Clusterer| adjusted_rand_index(&new.fit(&x).labels(), &classes);
        let (ours, kmeans) = (score(auto(3)), score(Clusterer::kmeans(3)));
        assert!(ours > kmeans - 0.02, "d = {d}, period {period}: {ours} against {kmeans}");
    }
}

/// The rule was tuned on these sets, so this guards against change and shows nothing of others.
#[test]
fn auto_finds_long_tails_but_can_collapse_on_an_unscaled_column() {
    for (name, k, scaled, range) in [
        ("growth", 2, false, 0.7..1.0),
        ("thyroid", 3, true, 0.48..1.0),
        ("wholesale", 2, true, 0.4..1.0),
        // k-means scores 0.58 here.
        ("thyroid", 3, false, -0.1..0.3),
        ("wholesale", 2, false, -0.1..0.3),
    ] {
        let Some(data) = RealData::load(name) else { return };
        let x = if scaled { data.x.standardized() } else { data.x };
        let score = adjusted_rand_index(&auto(k).fit(&x).labels(), &data.labels);
        assert!(range.contains(&score), "{name}, scaled {scaled}: {score}");
    }
}

#[test]
fn the_skewness_rule_follows_its_formula() {
    let x = tails(400, 3, 3, 5).x;
    let kmeans = Clusterer::kmeans(3).with_init_rows([0, 1, 2]).fit(&x);
    let (labels, centers) = (kmeans.labels(), kmeans.centers());
    let weighted_skewness = |j: usize| {
        let members = x.select((0..x.n).filter(|&i| labels[i] == j as i32));
        let residuals = Vec::from_iter(members.rows().map(|row| difference(row, centers.row(j))));
        let s = [0, 1, 2].map(|c| residuals.iter().map(|t| dot(t, t).sqrt() * t[c]).sum::<f64>());
        let moment = |power| {
            residuals.iter().map(|t| dot(t, &s).powi(power)).sum::<f64>() / members.n as f64
        };
        members.n as f64 * moment(3).abs() / moment(2).powf(1.5)
    };
    let skewness = (0..3).map(weighted_skewness).sum::<f64>() / x.n as f64;

    let rule = Clusterer::expectile(3).with("index_radius_rule", "skewness");
    let model = rule.with_init_rows([0, 1, 2]).fit(&x);
    let profile = model.radius_profile();
    assert_close(profile.row(0)[2], skewness, 1e-9, "skewness of k-means");
    for step in [1, 2] {
        let radius = 0.99 * (1.0 - (-2.5 * profile.row(step - 1)[2]).exp());
        assert_close(profile.row(step)[0], radius, 1e-12, "radius");
    }
    assert_eq!(model.index_radius(), profile.row(2)[0]);
}

#[test]
fn the_choice_is_free_of_units_and_threads() {
    let x = tails(3000, 3, 4, 7).x;
    let model = auto(4).with("n_threads", 1).fit(&x);
    assert!(auto(4).with("n_threads", 3).fit(&x).save() == model.save());
    let rescaled = auto(4).fit(&x.map(|value| value * 2_f64.powi(-70)));
    assert_eq!(rescaled.index_radius(), model.index_radius());
    assert_eq!(rescaled.labels(), model.labels());
}

#[test]
fn one_overwhelming_weight_leaves_the_profile_finite() {
    let x = tails(60, 3, 2, 1).x;
    for (rule, heavy) in [("auto", 1e250), ("skewness", 1e154), ("skewness", 1e250)] {
        let weights = Vec::from_iter((0..x.n).map(|i| if i == 0 { heavy } else { 1.0 }));
        let new = Clusterer::expectile(2).with("index_radius_rule", rule);
        let profile = new.fit_weighted(&x, &weights).radius_profile();
        assert!(profile.values.iter().all(|value| value.is_finite()), "{rule}: {profile:?}");
    }
}
