//! Each option does what it says.

use crate::common::*;

use std::collections::HashSet;

#[test]
fn the_seed_decides_the_fit() {
    let x = Random::new(0).normals(150, 4);
    for method in Method::all() {
        for init in ["kmeans++", "random"] {
            let fit = |seed: i64| {
                method
                    .rbf(6)
                    .with("init", init)
                    .with("n_init", 1)
                    .with("n_refine", 0)
                    .with("seed", seed)
                    .fit(&x)
            };
            assert_eq!(fit(7).answers(), fit(7).answers(), "{method:?}");
            let outcomes: HashSet<_> =
                [0, 1, 2, 1 << 32, i64::MAX].map(|seed| fit(seed).labels()).into();
            assert_eq!(outcomes.len(), 5, "{method:?}");
        }
    }
}

#[test]
fn restarts_keep_the_best() {
    let x = Random::new(1).normals(120, 3);
    for method in Method::all() {
        let mut gains = 0;
        for seed in 0..3 {
            let new = || method.rbf(7).with("n_refine", 0).with("seed", seed);
            let objectives = [1, 2, 12].map(|n| new().with("n_init", n).fit(&x).objective());
            assert!(
                objectives.is_sorted_by(|a, b| a * (1.0 + 1e-7) >= *b),
                "{method:?}: {objectives:?}"
            );
            gains += usize::from(objectives[2] < objectives[0]);
        }
        assert!(gains > 0, "{method:?}");
    }
}

#[test]
fn kmeans_plus_plus_finds_small_distant_groups() {
    let group = |i: usize| if i < 290 { 0 } else { (i - 288) / 2 };
    let mut random = Random::new(2);
    let x =
        Matrix::from_fn(300, 5, |i, j| random.normal() + if group(i) == j + 1 { 1e4 } else { 0.0 });
    let expected: Vec<_> = (0..300).map(|i| group(i) as i32).collect();
    for method in Method::all() {
        let clusterer =
            method.linear(6).with("init", "kmeans++").with("n_init", 1).with("n_refine", 0);
        assert_eq!(partition(&clusterer.fit(&x).labels()), expected, "{method:?}");
    }
}

#[test]
fn ties_go_to_the_lowest_cluster_or_are_shared_evenly() {
    // The tied rows weigh nothing, so the centres stay at -1 and 1.
    let x = Matrix::from_fn(402, 1, |i, _| *[-1.0, 1.0].get(i).unwrap_or(&0.0));
    let weights = x.map(f64::abs).values;
    for method in Method::all() {
        let fit = |rule| {
            method
                .linear(2)
                .with_init_rows([1, 0])
                .with("tie_break", rule)
                .fit_weighted(&x, &weights)
        };
        assert_eq!(fit("lowest").sizes(), [401, 1], "{method:?}");
        let model = fit("random");
        assert!((160..=240).contains(&model.sizes()[0]), "{method:?}: {:?}", model.sizes());
        assert!(model.converged(), "{method:?}");
        assert_eq!(model.labels(), fit("random").labels(), "{method:?}");
    }
}

#[test]
fn random_ties_change_nothing_where_nothing_ties() {
    let x = tails(200, 3, 4, 3).x;
    for method in Method::all() {
        let fit = |rule| method.rbf(4).with_init_rows(0..4).with("tie_break", rule).fit(&x);
        assert_eq!(fit("random").labels(), fit("lowest").labels(), "{method:?}");
    }
}

#[test]
fn an_empty_cluster_takes_the_farthest_row_or_a_random_one() {
    let x = Matrix::column(&[0.0, 0.0, 1.0, -1.0, 2.0, -2.0, -30.0, 40.0, 1000.0]);
    let weights = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0];
    for method in Method::all() {
        let fit = |rule, seed: i64| {
            let clusterer = method.linear(2).with_init_rows([0, 1]).with("empty_cluster", rule);
            clusterer.with("seed", seed).fit_weighted(&x, &weights)
        };
        assert_eq!(fit("farthest", 0).labels(), [0, 0, 0, 0, 0, 0, 0, 1, 1], "{method:?}");
        let models: Vec<_> = (0..20).map(|seed| fit("random", seed)).collect();
        assert!(models.iter().any(|model| model.labels() != models[0].labels()), "{method:?}");
        assert!(models.iter().all(|model| !model.cluster_weights().contains(&0.0)), "{method:?}");
    }
}

#[test]
fn fixed_directions_are_scaled_in_the_geometry_and_outlast_repair() {
    let x = tails(90, 2, 3, 4).x;
    let start = Matrix::from_rows(&[[0.0, 0.0], [1e3, 1e3], [2e3, 2e3]]);
    for solver in ["converged", "published"] {
        for scale in [1e-200, 1.0, 1e130] {
            let directions = Matrix::from_rows(&[[0.0, 0.0], [3.0, 2.0], [0.0, -7.0]])
                .map(|value| value * scale);
            let clusterer = || {
                let clusterer = Clusterer::expectile(3)
                    .with("solver", solver)
                    .with("index_directions", &directions);
                clusterer.with("geometry_weights", &Matrix::one_row(&[1.0, 4.0]))
            };
            for clusterer in [clusterer(), clusterer().with("init_centers", &start)] {
                let indices = clusterer.fit(&x).indices().values;
                assert_all_close(&indices, &[0.0, 0.0, 0.3, 0.2, 0.0, -0.25], 1e-12, solver);
            }
        }
    }
}

#[test]
fn a_loose_tolerance_stops_sooner() {
    let x = Random::new(5).normals(400, 3);
    for method in Method::all() {
        let fit = |name, value: f64| method.rbf(5).with_init_rows(0..5).with(name, value).fit(&x);
        for name in ["tol", "rtol"] {
            let (loose, tight) = (fit(name, 1e6), fit(name, 0.0));
            assert!(loose.converged() && loose.n_iter() < tight.n_iter(), "{method:?}, {name}");
        }
    }
}

#[test]
fn the_order_of_the_setters_does_not_matter() {
    let x = tails(80, 2, 2, 6).x;
    let one_way = Clusterer::expectile(2)
        .with("center_lr", 0.3)
        .with("max_iter", 3)
        .with("solver", "published");
    let another = Clusterer::expectile(2).with("max_iter", 9).with("solver", "published");
    assert_eq!(
        one_way.fit(&x).answers(),
        another.with("max_iter", 3).with("center_lr", 0.3).fit(&x).answers()
    );
}

#[test]
fn a_model_outlives_its_data_clusterer_and_kernel() {
    let sample = tails(60, 2, 2, 7);
    for method in Method::all() {
        let mut x = sample.x.clone();
        let model = method.rbf(2).fit(&x);
        x.values.fill(f64::NAN);
        assert_eq!(model.predict(&sample.x), model.labels(), "{method:?}");
    }
}
