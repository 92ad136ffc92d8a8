//! A progress callback can stop a fit at any stage.

use crate::allocator::held_by_process;
use crate::common::process::isolated;
use crate::common::*;
use geomexp::ffi::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Cancels at the callback's call `number`, from 1, and counts the calls.
fn cancelling(clusterer: Clusterer, number: usize) -> (Clusterer, Arc<AtomicUsize>) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    (
        clusterer.with_progress(move |_| i32::from(counter.fetch_add(1, Relaxed) + 1 == number)),
        calls,
    )
}

/// Cancels at ever later calls of the callback, until the fit ends first.
pub fn assert_every_stage_cancels(new: &dyn Fn() -> Clusterer, x: &Matrix) {
    for number in (1..).map(|step| step + step * step / 16) {
        let (clusterer, calls) = cancelling(new(), number);
        let outcome = clusterer.try_fit(x, None);
        if calls.load(Relaxed) < number {
            return assert!(outcome.is_ok() && number > 1);
        }
        assert_refused(outcome, GEOMEXP_ERROR_CANCELLED, &[]);
        assert_eq!(calls.load(Relaxed), number);
    }
}

#[test]
fn a_million_restarts_are_cancelled_and_leave_nothing_behind() {
    isolated(&[], || {
        for method in Method::all() {
            // The thread pool's queues free their last few kilobytes at a later call.
            for (x, threads, slack) in [(waves(100), 1, 0), (method.threaded_rows(), 2, 16 << 10)] {
                let clusterer =
                    method.brief(4).with("n_threads", threads).with("n_init", 1_000_000);
                let (clusterer, calls) = cancelling(clusterer, 3);
                let held_after_cancelling = |_| {
                    calls.store(0, Relaxed);
                    assert_refused(
                        clusterer.try_fit(&x, None),
                        GEOMEXP_ERROR_CANCELLED,
                        &["cancel"],
                    );
                    assert_eq!(calls.load(Relaxed), 3, "{method:?}");
                    held_by_process()
                };
                let held = [(); 6].map(held_after_cancelling);
                assert!(held[5] <= held[0] + slack, "{method:?}: {held:?}");
                let next = clusterer.with("n_init", 2).fit(&x);
                assert!(next.save() == method.brief(4).fit(&x).save(), "{method:?}");
            }
        }
    });
}

#[test]
fn every_stage_of_a_fit_can_be_cancelled() {
    let x = tails(60, 2, 3, 0).x;
    for method in Method::all() {
        let rules = if method.is_expectile() {
            &[None, Some("auto"), Some("skewness")][..]
        } else {
            &[None]
        };
        for rule in rules {
            println!("{method:?}, {rule:?}");
            let with_rule =
                |clusterer: Clusterer, rule: &&str| clusterer.with("index_radius_rule", *rule);
            assert_every_stage_cancels(&|| rule.iter().fold(method.brief(3), with_rule), &x);
        }
    }
}

#[test]
fn an_endless_iteration_can_be_cancelled() {
    for method in Method::all().filter(|method| method.loss == Loss::Published) {
        let (clusterer, _) = cancelling(method.rbf(2).with("center_steps", 1_000_000_000), 12);
        assert_refused(clusterer.try_fit(&waves(100), None), GEOMEXP_ERROR_CANCELLED, &[]);
    }
}

#[test]
fn a_cancelled_silhouette_writes_nothing() {
    unsafe extern "C" fn cancel(_: *mut std::ffi::c_void, _: f64) -> i32 {
        1
    }
    let (x, labels, mut mean) = (waves(4), [0, 0, 1, 1], 7.0);
    // SAFETY: the sizes are those of the arrays.
    let status = unsafe {
        geomexp_silhouette(
            std::ptr::null(),
            x.ptr(),
            4,
            2,
            labels.as_ptr(),
            0,
            Some(cancel),
            std::ptr::null_mut(),
            std::ptr::null_mut(),
            0,
            &mut mean,
        )
    };
    assert_eq!((status, mean), (GEOMEXP_ERROR_CANCELLED, 7.0));
}
