//! The local search that follows the restarts.

use crate::common::plain::adjusted_rand_index;
use crate::common::*;

fn descending() -> impl Iterator<Item = Method> {
    Method::all().filter(|method| method.loss != Loss::Published)
}

#[test]
fn it_is_on_by_default_and_never_worse_than_the_restarts() {
    for method in descending() {
        let mut gains = 0;
        for seed in 0..6 {
            let x = tails(400, 2, 16, seed as u64).x;
            let new = || method.rbf(16).with("seed", seed).with("n_init", 3);
            let alone = new().with("n_refine", 0).fit(&x).objective();
            let (default, long) = (new().fit(&x), new().with("n_refine", 12).fit(&x));
            for model in [&default, &long] {
                assert!(model.objective() <= alone * (1.0 + 1e-12), "{method:?}, seed {seed}");
                assert!(model.converged(), "{method:?}, seed {seed}");
            }
            gains += usize::from(default.objective() < alone * (1.0 - 1e-4));
        }
        assert!(gains >= 2, "{method:?} gained on {gains} seeds");
    }
}

#[test]
fn it_is_the_same_on_any_number_of_threads() {
    for method in descending() {
        let x = tails(if method.engine == Engine::ExactKernel { 700 } else { 5000 }, 3, 9, 1).x;
        let fit = |threads: i64| method.rbf(9).with("n_init", 3).with("n_threads", threads).fit(&x);
        let alone = fit(1).save();
        assert!([2, 5].into_iter().all(|threads| fit(threads).save() == alone), "{method:?}");
    }
}

#[test]
fn it_leaves_a_trap_that_descent_cannot() {
    // Two centres share the first of four tight groups, and one spans the last two.
    let x = Matrix::from_fn(80, 1, |i, _| (i / 20 * 100) as f64 + (i % 20) as f64 / 20.0);
    let groups = Vec::from_iter((0..80).map(|i| i / 20));
    for method in descending() {
        let new = || method.linear(4).with_init_rows([0, 19, 20, 40]);
        assert_ne!(partition(&new().fit(&x).labels()), groups, "{method:?}");
        assert_eq!(partition(&new().with("n_refine", 40).fit(&x).labels()), groups, "{method:?}");
    }
    // Weights in feature space can grow and cancel here, which must not pass for indefiniteness.
    for seed in 0..10 {
        let method = Method { loss: Loss::Expectile, engine: Engine::ExactKernel };
        let new = method.using(4, &Kernel::precomputed()).with("n_refine", 200).with("seed", seed);
        assert_eq!(partition(&new.fit(&x.times(&x.transposed())).labels()), groups);
    }
}

#[test]
fn it_finds_classes_that_share_one_long_tail() {
    let (mut random, classes) = (Random::new(0), Vec::from_iter((0..600).map(|i| i % 2)));
    let x = Matrix::from_fn(600, 2, |i, j| match j {
        0 => 4.0 * random.exponential(),
        _ => 5.0 * f64::from(classes[i]) + 0.3 * random.normal(),
    });
    let score = |clusterer: Clusterer| adjusted_rand_index(&clusterer.fit(&x).labels(), &classes);
    assert!(score(Clusterer::kmeans(2)) < 0.1);
    for seed in 0..5 {
        assert!(score(Clusterer::expectile(2).with("index_radius", 0.97).with("seed", seed)) > 0.9);
    }
}
