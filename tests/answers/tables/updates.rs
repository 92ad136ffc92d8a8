//! Updates of models that scale, take holes or trim.

use geomexp::ndarray::{Axis, array, s};
use geomexp::{Kernel, Missing, Scale};

use super::*;

/// Row i lies about corner i mod 3, which any one column tells from the others.
fn separate(n: usize) -> Table {
    let mut random = Random::new(3);
    Table::from_shape_fn((n, 4), |(i, j)| 40.0 * ((i + j) % 3) as f64 + random.normal())
}

#[test]
fn centres_and_descriptions_are_those_of_all_observed_cells() {
    let (x, mut weights) = (with_holes(&separate(900), 0.4, 1), whole_weights(900));
    weights[90..92].fill(0.5);
    for scale in [Scale::None, Scale::Standard] {
        let params = Params::kmeans(3).missing(Missing::Allow).scale(scale);
        let mut model = fit_weighted(params, &x.slice(s![..90, ..]).to_owned(), &weights[..90]);
        let labels = model.labels()[..3].repeat(300);
        for rows in [90..91, 91..93, 93..300, 300..900] {
            model = model.update_weighted(x.slice(s![rows.clone(), ..]), &weights[rows]).unwrap();
        }
        let [means, sds] = plain_moments(&x, &labels, 3, &weights);
        for (name, expected) in
            [("centers", &means), ("cluster_means", &means), ("cluster_sds", &sds)]
        {
            assert_all_close(&values(&model, name), expected, 1e-10, name);
        }
    }
}

#[test]
fn outliers_of_a_batch_are_marked_and_move_nothing() {
    let x = array![0.0, 2.0, 10.0, 14.0, 99.0].insert_axis(Axis(1));
    let first = fit(Params::kmeans(2).trim(0.2).init_rows(&[0, 2]), &x);
    let model = first.update(&array![[-50.0], [2.5], [13.5], [70.0]]).unwrap();
    assert_eq!(model.labels(), [-1, 0, 1, -1]);
    for (name, expected) in [
        ("centers", &[1.5, 12.5][..]),
        ("cluster_means", &[1.5, 12.5]),
        ("seen_weights", &[3.0, 3.0]),
        ("n_outliers", &[2.0]),
        ("n_rows_seen", &[9.0]),
        ("objective", &[2.0]),
        ("total_loss", &[60.5]),
    ] {
        assert_all_close(&values(&model, name), expected, 1e-14, name);
    }
    let after = model.update(&array![[1e9]]).unwrap();
    assert_eq!(after.labels(), [-1]);
    assert_same_results(&after, &model, &["centers", "cluster_means", "trim_threshold"], 1e-15);
}

#[test]
fn every_combination_is_updated_and_saved() {
    let x = with_holes(&tails(1400, 5, 3, 0).0, 0.1, 0);
    let hard = [
        Params::kmeans(3),
        Params::expectile(3),
        Params::expectile(3).n_components(3),
        Params::kernel_expectile(3, &Kernel::rbf(None).unwrap()).n_landmarks(20).n_components(3),
        Params::kernel_kmeans(3, &Kernel::neighbors(None)).n_components(3),
    ];
    let trimmed = hard.clone().map(|params| params.trim(0.05));
    let mixtures = [Params::mixture(3), Params::mixture(3).n_components(3)];
    for params in hard.into_iter().chain(trimmed).chain(mixtures) {
        let params = params.missing(Missing::Allow).scale(Scale::Robust).n_init(1);
        let first = fit(params, &x.slice(s![..200, ..]).to_owned());
        let mut model = first.clone();
        for batch in x.slice(s![200.., ..]).axis_chunks_iter(Axis(0), 200) {
            let loaded = Model::load(&model.slim().save().unwrap()).unwrap();
            model = model.update(batch).unwrap();
            assert!(model.save().unwrap() == loaded.update(batch).unwrap().save().unwrap());
            assert_eq!(model.labels(), model.predict(batch).unwrap());
        }
        // An outlier costs the threshold, however far it is.
        let cap = first.result("trim_threshold").map_or(f64::INFINITY, |own| own.sum());
        let loss =
            |model: &Model| model.predict_top(&x, 1).unwrap().1.mapv(|own| own.min(cap)).sum();
        assert!(loss(&model) < loss(&first), "{:?}", model.method());
        assert_same_results(&model, &first, &["scale_centers", "scale_spreads"], 0.0);
        assert!(model.fill_missing(&x).unwrap().iter().all(|value| value.is_finite()));
    }
}

#[test]
fn a_reshaped_cluster_is_described_afresh() {
    let x = separate(3000);
    let two_corners = x.select(Axis(0), &Vec::from_iter((0..90).filter(|i| i % 3 > 0)));
    let batches = x.axis_chunks_iter(Axis(0), 300);
    let model =
        batches.fold(fit(Params::kmeans(3), &two_corners), |model, x| model.update(x).unwrap());
    let [means, sds] = plain_moments(&x, &model.predict(&x).unwrap(), 3, &[1.0; 3000]);
    for (name, expected) in [("cluster_means", means), ("cluster_sds", sds)] {
        let found = values(&model, name);
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.1), "{name} {found:?}");
    }
}
