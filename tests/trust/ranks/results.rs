//! Ranks reach the answer of one process.

use super::{run, spreadable};
use crate::common::*;

/// Fits with rank r holding the rows from `cuts[r]` to `cuts[r + 1]`, requires that the ranks
/// agree, and gives the first rank's model with everyone's labels.
#[track_caller]
pub fn fit_together(
    new: impl Fn() -> Clusterer,
    x: &Matrix,
    weights: Option<&[f64]>,
    cuts: &[usize],
) -> (Model, Vec<i32>) {
    let share = |rank: usize| cuts[rank]..cuts[rank + 1];
    let fit = |rank, clusterer: &Clusterer| {
        // Weights of 1, or none at all, need not be given.
        let own = weights.map(|all| &all[share(rank)]).filter(|own| own.iter().any(|&w| w != 1.0));
        clusterer.try_fit(&x.select(share(rank)), own)
    };
    let mut models: Vec<_> = run(cuts[1..].iter().map(|_| new()).collect(), fit)
        .0
        .into_iter()
        .map(Result::unwrap)
        .collect();
    let labels: Vec<_> = models.iter().flat_map(Model::labels).collect();
    let shared = |model: &Model| {
        let mut answers = model.answers();
        for own in ["n_rows", "labels", "row_losses", "uncertainty", "row_log_densities"] {
            answers[own].take();
        }
        answers
    };
    for model in &models {
        assert_eq!(shared(model), shared(&models[0]));
        assert_eq!(Model::load(&model.save()).unwrap().predict(x), labels);
    }
    (models.swap_remove(0), labels)
}

const CUTS: [&[usize]; 4] =
    [&[0, 300], &[0, 150, 300], &[0, 0, 1, 299, 300], &[0, 17, 17, 300, 300]];

#[test]
fn from_a_given_start_ranks_equal_one_process() {
    let (x, mut random) = (tails(300, 3, 4, 0).x, Random::new(0));
    let weights: Vec<_> = (0..300).map(|_| random.below(4) as f64).collect();
    let map = random.normals(3, 3);
    let geometries = [
        None,
        Some(("geometry_weights", Matrix::one_row(&[0.5, 1.0, 3.0]))),
        Some(("geometry_gram", map.times(&map.transposed()))),
    ];
    for method in spreadable() {
        for geometry in &geometries {
            let new = || {
                let clusterer = method.linear(4).with_init_rows([0, 17, 150, 299]);
                geometry
                    .iter()
                    .fold(clusterer, |clusterer, (name, matrix)| clusterer.with(name, matrix))
            };
            for weights in [None, Some(&weights[..])] {
                let alone = new().try_fit(&x, weights).unwrap();
                for cuts in CUTS {
                    let what = format!("{method:?}, {cuts:?}");
                    let (model, labels) = fit_together(new, &x, weights, cuts);
                    assert_eq!((labels, model.sizes()), (alone.labels(), alone.sizes()), "{what}");
                    assert_close(model.objective(), alone.objective(), 1e-9, &what);
                    assert_all_close(
                        &model.losses(&x).values,
                        &alone.losses(&x).values,
                        1e-9,
                        &what,
                    );
                }
            }
        }
    }
}

#[test]
fn seeding_and_search_find_groups_that_each_lie_on_one_rank() {
    let mut random = Random::new(1);
    let x =
        Matrix::from_fn(300, 2, |i, j| random.exponential() + 60.0 * (i / 100 == j) as u8 as f64);
    let expected: Vec<_> = (0..300).map(|i| i / 100).collect();
    for method in spreadable() {
        for cuts in [&[0, 100, 200, 300], CUTS[2]] {
            let new = || method.brief(3).with("n_init", 3).with("init", "kmeans++");
            assert_eq!(partition(&fit_together(new, &x, None, cuts).1), expected, "{method:?}");
            fit_together(
                || new().with("init", "random").with("tie_break", "random"),
                &x,
                None,
                cuts,
            );
        }
    }
}

#[test]
fn many_clusters_are_found_across_ranks_at_every_effort() {
    let (mut random, k) = (Random::new(2), 100);
    let centers = random.normals(k, 32);
    let x = Matrix::from_fn(12 * k, 32, |i, j| 20.0 * centers.row(i / 12)[j] + random.normal());
    let expected = Vec::from_iter((0..12 * k as i32).map(|i| i / 12));
    for new in [Clusterer::kmeans, Clusterer::expectile] {
        for effort in ["quick", "normal", "thorough"] {
            let new = || new(k).with("effort", effort);
            let labels = fit_together(new, &x, None, &[0, 0, 5, 700, 12 * k]).1;
            assert!(partition(&labels) == expected, "{effort}");
        }
    }
}

#[test]
fn the_radius_rules_choose_as_in_one_process() {
    let x = tails(300, 3, 2, 2).x;
    for method in spreadable().filter(|method| method.loss == Loss::Expectile) {
        for rule in ["skewness", "auto"] {
            let new = || method.linear(2).with_init_rows([0, 1]).with("index_radius_rule", rule);
            let (model, _) = fit_together(new, &x, None, CUTS[3]);
            assert_close(model.index_radius(), new().fit(&x).index_radius(), 1e-6, rule);
        }
    }
}

#[test]
fn empty_clusters_are_repaired_across_ranks() {
    let x = Matrix::column(&[0.0, 1.0, 1.0, 1.0, 1.0, 2.0, 50.0]);
    for method in spreadable() {
        for rule in ["random", "farthest"] {
            let new = || method.linear(4).with_init_rows(1..5).with("empty_cluster", rule);
            let (_, labels) = fit_together(new, &x, None, &[0, 2, 2, 4, 7]);
            assert_eq!(partition(&labels), [0, 1, 1, 1, 1, 2, 3], "{method:?}, {rule}");
        }
    }
}

#[test]
fn traffic_does_not_grow_with_the_rows() {
    for method in spreadable() {
        let traffic = |copies: usize| {
            let x = tails(100, 3, 4, 3).x.select((0..100 * copies).map(|i| i % 100));
            let new = || method.linear(4).with_init_rows(0..4).with("max_iter", 4);
            run(vec![new(), new()], |_, clusterer| clusterer.try_fit(&x, None)).1
        };
        assert_eq!(traffic(1), traffic(100), "{method:?}");
    }
}

#[test]
fn ranks_may_differ_in_threads_memory_precision_and_callbacks() {
    let x = tails(40, 2, 2, 5).x;
    let new = |rank: usize| {
        let clusterer = Clusterer::expectile(2)
            .with("n_threads", rank as i64)
            .with("max_memory", 1 << (30 + rank));
        if rank == 0 { clusterer.with_progress(|_| 0) } else { clusterer }
    };
    let fit = |rank, clusterer: &Clusterer| match rank {
        0 => clusterer.try_fit(&x, None),
        1 => clusterer.try_fit_f32(&x, None),
        _ => clusterer.try_fit(&x, Some(&[2.0; 40])),
    };
    for outcome in run((0..3).map(new).collect(), fit).0 {
        assert_eq!(outcome.unwrap().cluster_weights().iter().sum::<f64>(), 160.0);
    }
}

#[test]
fn ranks_choose_the_method_that_one_process_does() {
    let (Sample { x, labels }, new) = (rings(300, 0), || Clusterer::auto(2));
    let alone = new().fit(&x);
    for cuts in [CUTS[1], CUTS[3]] {
        let (model, found) = fit_together(new, &x, None, cuts);
        assert_eq!((model.method(), partition(&found)), (alone.method(), labels.clone()));
    }
}
