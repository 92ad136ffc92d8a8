//! The promises about threads, memory, cancelling and ranks, for the fits that [`Method`] leaves out.

use crate::allocator::process_peak_of;
use crate::cancelling::assert_every_stage_cancels;
use crate::common::process::{forked, isolated};
use crate::common::*;
use crate::memory::need_of;
use crate::out_of_memory::assert_survives_failed_allocations;
use crate::ranks::fit_together;
use geomexp::ffi::*;
use std::ptr::null;

type Make = fn(usize) -> Clusterer;

fn holed(clusterer: Clusterer) -> Clusterer {
    clusterer.with("missing", "allow")
}

fn by_neighbors(k: usize) -> Clusterer {
    Clusterer::kernel_kmeans(k, &Kernel::neighbors(0))
}

fn by_landmarks(k: usize) -> Clusterer {
    Clusterer::kernel_expectile(k, &Kernel::rbf_median()).with("n_landmarks", 4)
}

/// A fit whose name ends in "holes" gets some.
#[rustfmt::skip]
const VARIANTS: [(&str, Make); 15] = [
    ("default k-means", Clusterer::kmeans),
    ("default expectile", Clusterer::expectile),
    ("robust", |k| Clusterer::kmeans(k).with("scale", "robust").with("n_init", 1)),
    ("power", |k| Clusterer::kmeans(k).with("scale", "power").with("n_init", 1)),
    ("components", |k| Clusterer::kmeans(k).with("n_components", 2).with("n_init", 1)),
    ("components of holes", |k| holed(Clusterer::kmeans(k)).with("n_components", 2).with("n_init", 1)),
    ("expectile with holes", |k| holed(Clusterer::expectile(k)).with("scale", "standard")),
    ("cosine", |k| Clusterer::kmeans(k).with("metric", "cosine")),
    ("trimmed", |k| Clusterer::kmeans(k).with("trim", 0.1)),
    ("trimmed landmarks", |k| by_landmarks(k).with("trim", 0.1).with("n_init", 1)),
    ("mixture", Clusterer::mixture),
    ("mixture of some k", |k| Clusterer::mixture(k).with("k_min", k as i64 - 1).with("scale", "power")),
    ("mixture with holes", |k| holed(Clusterer::mixture(k)).with("scatter", "diagonal")),
    ("neighbours", by_neighbors),
    ("neighbours by anchors", |k| by_neighbors(k).with("n_landmarks", 40)),
];

/// Runs `test` on a short fit of each variant to n x d, and names all that fail.
fn for_each_variant(
    (n, d, k): (usize, usize, usize),
    test: impl Fn(&dyn Fn() -> Clusterer, &Matrix),
) {
    let fails = |&(name, make): &(&str, Make)| {
        println!("{name}, {n} x {d}, k = {k}");
        let mut x = tails(n, d, 3, 0).x;
        if name.ends_with("holes") {
            x.values.iter_mut().step_by(5 * d + 1).for_each(|cell| *cell = f64::NAN);
        }
        let run = || test(&|| make(k).with("max_iter", 3), &x);
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err()
    };
    let failed = Vec::from_iter(VARIANTS.into_iter().filter(fails).map(|(name, _)| name));
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    for_each_variant((30_000, 4, 3), |new, x| {
        let [one, three] = [1, 3].map(|threads| new().with("n_threads", threads).fit(x));
        assert!(one.save() == three.save());
        assert!(one.predict(x) == one.labels());
    });
}

#[test]
fn floats_give_the_fit_of_the_same_values_as_doubles() {
    for_each_variant((300, 4, 3), |new, x| {
        let x = x.map(|value| f64::from(value as f32));
        let model = new().try_fit_f32(&x, None).unwrap();
        assert_eq!(model.answers(), new().fit(&x).answers());
        assert_eq!(model.try_predict_f32(&x).unwrap(), model.labels());
    });
}

#[test]
fn a_far_row_of_weight_zero_changes_nothing() {
    for_each_variant((150, 4, 3), |new, x| {
        let cell = |i, j: usize| if i < x.n { x.row(i)[j] } else { -1e12 };
        let weights = Vec::from_iter((0..=x.n).map(|i| f64::from(i < x.n)));
        let longer = Matrix::from_fn(x.n + 1, x.d, cell);
        let model = new().with_init_rows(0..3).try_fit(&longer, Some(&weights));
        match new().with_init_rows(0..3).try_fit(x, None) {
            Ok(reference) => {
                let model = model.unwrap();
                assert_eq!(model.labels()[..x.n], reference.labels());
                assert_close(model.objective(), reference.objective(), 1e-6, "objective");
            }
            Err(failure) => assert!(failure.message.contains("k_min"), "{failure:?}"),
        }
    });
}

#[test]
fn every_stage_can_be_cancelled() {
    for_each_variant((90, 3, 3), assert_every_stage_cancels);
}

#[test]
fn ranks_agree_wherever_the_rows_lie() {
    // The first ranks give none.
    let weights = |n| Vec::from_iter((0..n).map(|i| if i < 100 { 1.0 } else { (i % 4) as f64 }));
    for_each_variant((300, 4, 3), |new, x| {
        fit_together(new, x, None, &[0, 150, 300]);
        fit_together(new, x, Some(&weights(x.n)), &[0, 0, 1, 100, 299, 300]);
    });
    // Enough for the default search to draw samples.
    for_each_variant((24_000, 3, 3), |new, x| {
        fit_together(new, x, Some(&weights(x.n)), &[0, 0, 100, 24_000]);
    });
}

#[test]
fn a_fit_keeps_to_the_memory_that_it_asks_for() {
    isolated(&[], || {
        for shape in [(60_000, 3, 3), (100, 1000, 3), (600, 40, 30)] {
            for_each_variant(shape, |new, x| {
                let new = || new().with("n_threads", 3);
                // A later stage may ask for more than the first did.
                let mut limit = 1;
                let peak = loop {
                    let clusterer = new().with("max_memory", limit as i64);
                    match process_peak_of(|| clusterer.try_fit(x, None)) {
                        (Ok(_), peak) => break peak,
                        (refused, _) => {
                            let need = need_of(refused);
                            assert!(need >= limit, "{need} bytes were refused under {limit}");
                            limit = need + 1;
                        }
                    }
                };
                assert!(peak <= limit + (1 << 20), "{peak} bytes, not {limit}");
            });
        }
    });
}

fn fail_each_large_allocation(new: &dyn Fn() -> Clusterer, x: &Matrix) {
    let mut clusterer = new().with("n_threads", 1).with("max_iter", 1).with("n_init", 1);
    // A kernel's work on its anchors does not grow with the rows. The other methods have none.
    clusterer.set("n_landmarks", 8).ok();
    let survives = assert_survives_failed_allocations;
    survives("fit", &mut || status_of(clusterer.try_fit(x, None)));
    let fitted = clusterer.fit(x);
    let (bytes, mut labels, mut numbers) = (fitted.save(), vec![0; x.n], vec![0.0; x.values.len()]);
    survives("load", &mut || status_of(Model::load(&bytes)));
    let (rows, n, d) = (x.ptr(), x.n, x.d);
    let (labels, out, len) = (labels.as_mut_ptr(), numbers.as_mut_ptr(), numbers.len());
    // SAFETY: a live handle, and each pointer comes with its own size.
    unsafe {
        let alone = Model::from_call(|out| geomexp_model_with_threads(fitted.raw, 1, out));
        let model = alone.as_ref().unwrap().raw;
        let update = |out| geomexp_model_update(model, rows, n, d, null(), out);
        let calls: [(&str, &dyn Fn() -> i32); 8] = [
            ("top", &|| geomexp_predict_top(model, rows, n, d, 1, labels, out, n)),
            ("transform", &|| geomexp_model_transform(model, rows, n, d, out, len, &mut 0)),
            ("fill", &|| geomexp_fill_missing(model, rows, n, d, out, len)),
            ("probabilities", &|| geomexp_predict_probabilities(model, rows, n, d, out, len)),
            ("density", &|| geomexp_predict_log_density(model, rows, n, d, out, len)),
            ("draw", &|| geomexp_model_draw(model, n, 0, out, len, labels, n)),
            ("check", &|| geomexp_model_check_rows(model, rows, n, d)),
            ("update", &|| status_of(Model::from_call(update))),
        ];
        for (what, mut call) in calls {
            // Not every model answers every call.
            if call() != GEOMEXP_ERROR_UNSUPPORTED {
                survives(what, &mut call);
            }
        }
    }
}

#[test]
fn any_allocation_that_grows_with_the_rows_may_fail() {
    isolated(&[], || {
        for_each_variant((17_000, 3, 2), |new, x| {
            let ending = forked(|| {
                fail_each_large_allocation(new, x);
                0
            });
            assert!(ending.success(), "{ending}");
        });
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_cap_on_address_space_gives_a_status_or_the_same_answer() {
    use crate::out_of_memory::{NO_RESERVE, assert_survives_every_cap};
    isolated(&[NO_RESERVE], || {
        for_each_variant((60_000, 3, 2), |new, x| {
            let clusterer = new().with("n_threads", 3).with("max_iter", 1);
            let objective = clusterer.fit(x).objective();
            assert_survives_every_cap("the fit", || {
                clusterer.try_fit(x, None).map(|model| assert_eq!(model.objective(), objective))
            });
        });
    });
}
