//! A failure on one rank reaches all of them, and none hangs.

use super::{run, spreadable};
use crate::allocator::failing_allocation;
use crate::common::*;
use geomexp::ffi::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[track_caller]
fn assert_all_refused(outcomes: Vec<Outcome<Model>>, status: i32, words: &[&str]) {
    for outcome in outcomes {
        assert_refused(outcome, status, words);
    }
}

fn three(new: impl Fn(usize) -> Clusterer) -> Vec<Clusterer> {
    (0..3).map(new).collect()
}

#[test]
fn bad_data_on_one_rank_fails_every_rank_and_names_it() {
    let x = tails(40, 2, 2, 4).x;
    type BadFit<'a> = &'a (dyn Fn(&Clusterer) -> Outcome<Model> + Sync);
    let raw = |clusterer: &Clusterer, x, n| {
        // SAFETY: every call is one that is refused before it reads.
        Model::from_call(|out| unsafe {
            geomexp_fit(clusterer.raw, x, n, 2, std::ptr::null(), out)
        })
    };
    let no_output = |clusterer: &Clusterer| {
        // SAFETY: as above.
        Model::from_call(|_| unsafe {
            geomexp_fit(clusterer.raw, x.ptr(), 40, 2, std::ptr::null(), std::ptr::null_mut())
        })
    };
    let faults: [(BadFit, i32); 7] = [
        (&|clusterer| clusterer.try_fit(&x.map(|_| f64::NAN), None), GEOMEXP_ERROR_NOT_FINITE),
        (&|clusterer| clusterer.try_fit(&x, Some(&[-1.0; 40])), GEOMEXP_ERROR_ARGUMENT),
        (
            &|clusterer| clusterer.try_fit(&x.map(|value| value * 1e200), None),
            GEOMEXP_ERROR_NUMERIC,
        ),
        (&|clusterer| clusterer.try_fit(&tails(40, 3, 2, 4).x, None), GEOMEXP_ERROR_OPTION),
        (&|clusterer| raw(clusterer, std::ptr::null(), 40), GEOMEXP_ERROR_NULL),
        (&|clusterer| raw(clusterer, x.ptr(), usize::MAX), GEOMEXP_ERROR_SHAPE),
        (&no_output, GEOMEXP_ERROR_NULL),
    ];
    for method in spreadable() {
        for (bad_fit, status) in faults {
            let fit = |rank, clusterer: &Clusterer| {
                if rank == 2 { bad_fit(clusterer) } else { clusterer.try_fit(&x, None) }
            };
            assert_all_refused(run(three(|_| method.linear(2)), fit).0, status, &["rank 2"]);
        }
    }
}

#[test]
fn ranks_that_disagree_all_fail() {
    let x = tails(40, 2, 2, 5).x;
    let landmarks = |kernel: Kernel| Clusterer::kernel_kmeans(2, &kernel).with("n_landmarks", 4);
    let weighted =
        |weight| Clusterer::expectile(2).with("geometry_weights", &Matrix::one_row(&[1.0, weight]));
    let variants: [&dyn Fn(bool) -> Clusterer; 9] = [
        &|odd| Clusterer::kmeans(2 + usize::from(odd)),
        &|odd| Clusterer::try_new(odd, 2, None).unwrap(),
        &|odd| Clusterer::kmeans(2).with("seed", (1 << 60) + i64::from(odd)),
        &|odd| Clusterer::expectile(2).with("index_radius", 0.5 + 1e-15 * f64::from(odd)),
        &|odd| Clusterer::kmeans(2).with_init_rows([0, 1 + usize::from(odd)]),
        &|odd| weighted(1.0 + f64::from(odd)),
        &|odd| landmarks(Kernel::rbf(1.0 + f64::from(odd))),
        &|odd| landmarks(Kernel::linear()).with("n_landmarks", 4 * i64::from(!odd)),
        &|odd| Clusterer::kmeans(2).with_init_rows([0, 1]).with("n_init", 1 + i64::from(odd)),
    ];
    for variant in variants {
        for outcome in
            run(three(|rank| variant(rank == 1)), |_, clusterer| clusterer.try_fit(&x, None)).0
        {
            let message = outcome.err().unwrap().message;
            assert!(message.contains("rank 1"), "{message}");
        }
    }
}

#[test]
fn an_option_that_only_one_rank_sets_is_named_even_at_its_default() {
    let x = tails(4000, 2, 2, 5).x;
    type Set = fn(Clusterer) -> Clusterer;
    type New = fn(usize) -> Clusterer;
    let variants: [(New, &str, Set); 5] = [
        (Clusterer::kmeans, "n_init", |own| own.with("n_init", 10)),
        (Clusterer::expectile, "n_refine", |own| own.with("n_refine", 0)),
        (Clusterer::mixture, "n_init", |own| own.with("n_init", 10)),
        (Clusterer::mixture, "tol", |own| own.with("tol", 0.0)),
        (Clusterer::mixture, "n_components", |own| own.with("n_components", 0)),
    ];
    for (new, name, set) in variants {
        let clusterers = three(|rank| if rank == 1 { set(new(2)) } else { new(2) });
        let outcomes = run(clusterers, |_, clusterer| clusterer.try_fit(&x, None)).0;
        assert_all_refused(
            outcomes,
            GEOMEXP_ERROR_OPTION,
            &["rank 1", &format!("disagree on {name};")],
        );
    }
}

#[test]
fn what_cannot_be_spread_is_refused_everywhere() {
    let x = tails(40, 2, 2, 6).x;
    let refuse = |new: &dyn Fn() -> Clusterer, x: &Matrix, status, word| {
        assert_all_refused(
            run(three(|_| new()), |_, clusterer| clusterer.try_fit(x, None)).0,
            status,
            &[word],
        );
    };
    for method in Method::on(Engine::ExactKernel) {
        refuse(&|| method.rbf(2), &x, GEOMEXP_ERROR_UNSUPPORTED, "n_landmarks");
    }
    let precomputed = || Clusterer::kernel_kmeans(2, &Kernel::precomputed()).with("n_landmarks", 4);
    refuse(&precomputed, &x.times(&x.transposed()), GEOMEXP_ERROR_UNSUPPORTED, "precomputed");
    refuse(
        &|| Clusterer::expectile(2).with_index_callback(false, |_| 0),
        &x,
        GEOMEXP_ERROR_UNSUPPORTED,
        "callback",
    );
    for method in spreadable() {
        refuse(&|| method.linear(3), &x.select(0..2), GEOMEXP_ERROR_TOO_FEW_ROWS, "2 distinct");
        refuse(&|| method.linear(3), &x.select(0..0), GEOMEXP_ERROR_SHAPE, "rows");
    }
    for (rank, size) in [(-1, 2), (2, 2), (0, 0)] {
        assert_refused(
            Clusterer::kmeans(2).set_ranks(rank, size, |_| 0),
            GEOMEXP_ERROR_ARGUMENT,
            &["rank"],
        );
    }
}

/// Calls `attempt` with a countdown that strikes later each time, until it no longer strikes.
fn at_each_moment(
    mut attempt: impl FnMut(Arc<dyn Fn() -> bool + Send + Sync>) -> Vec<Outcome<Model>>,
    status: i32,
    words: &[&str],
) {
    let mut moment = 0;
    loop {
        let calls = Arc::new(AtomicUsize::new(0));
        let counter = calls.clone();
        let outcomes = attempt(Arc::new(move || counter.fetch_add(1, Relaxed) == moment));
        if calls.load(Relaxed) <= moment {
            return assert!(moment > 0 && outcomes.iter().all(Result::is_ok));
        }
        assert_all_refused(outcomes, status, words);
        moment += 1 + moment / 8;
    }
}

#[test]
fn a_cancel_on_one_rank_at_any_moment_reaches_every_rank() {
    let x = tails(40, 2, 2, 7).x;
    for method in spreadable() {
        let attempt = |strikes: Arc<dyn Fn() -> bool + Send + Sync>| {
            let mut clusterers = vec![method.brief(2), method.brief(2)];
            clusterers.push(method.brief(2).with_progress(move |_| i32::from(strikes())));
            run(clusterers, |_, clusterer| clusterer.try_fit(&x, None)).0
        };
        at_each_moment(attempt, GEOMEXP_ERROR_CANCELLED, &["rank 2"]);
    }
}

#[test]
fn a_kernel_that_fails_on_one_rank_at_any_moment_fails_every_rank() {
    let x = tails(40, 2, 2, 8).x;
    let attempt = |strikes: Arc<dyn Fn() -> bool + Send + Sync>| {
        let new = |rank: usize| {
            let strikes = strikes.clone();
            let kernel = Kernel::callback(move |a, b| {
                (rank != 1 || !strikes()).then(|| plain::rbf(0.1)(a, b))
            });
            Clusterer::kernel_kmeans(2, &kernel).with("n_landmarks", 5).with("n_init", 1)
        };
        run(three(new), |_, clusterer| clusterer.try_fit(&x, None)).0
    };
    at_each_moment(attempt, GEOMEXP_ERROR_CALLBACK, &["rank 1"]);
}

#[test]
fn a_sum_that_fails_at_any_moment_ends_the_fit() {
    let x = tails(40, 2, 2, 9).x;
    for method in spreadable() {
        let attempt = |strikes: Arc<dyn Fn() -> bool + Send + Sync>| {
            let mut clusterer = method.brief(2);
            clusterer.set_ranks(0, 1, move |_| i32::from(strikes())).unwrap();
            vec![clusterer.try_fit(&x, None)]
        };
        at_each_moment(attempt, GEOMEXP_ERROR_CALLBACK, &["sum"]);
    }
}

#[test]
fn too_little_memory_on_one_rank_fails_every_rank() {
    let (few, many) = (waves(50), waves(40_000));
    for method in spreadable() {
        let new = |_| method.brief(2).with("n_threads", 1).with("max_iter", 1);
        let capped =
            three(|rank| new(rank).with("max_memory", if rank == 1 { 1 } else { 1 << 30 }));
        assert_all_refused(
            run(capped, |_, clusterer| clusterer.try_fit(&many, None)).0,
            GEOMEXP_ERROR_MEMORY,
            &["rank 1"],
        );
        for number in 0.. {
            let struck = AtomicUsize::new(0);
            let fit = |rank, clusterer: &Clusterer| {
                if rank != 1 {
                    return clusterer.try_fit(&few, None);
                }
                let (outcome, failed) =
                    failing_allocation(number, || clusterer.try_fit(&many, None));
                struck.store(usize::from(failed), Relaxed);
                outcome
            };
            let (outcomes, _) = run(three(new), fit);
            if !outcomes.iter().all(Result::is_ok) {
                assert_all_refused(outcomes, GEOMEXP_ERROR_MEMORY, &["rank 1"]);
            }
            if struck.load(Relaxed) == 0 {
                assert!(number > 0, "{method:?}");
                break;
            }
        }
    }
}
