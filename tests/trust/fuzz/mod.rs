//! Seeded fuzzers. Each runs a fixed number of rounds, or for `GEOMEXP_FUZZ_SECONDS`,
//! starting from round `GEOMEXP_FUZZ_FIRST_ROUND`. A round depends on its number alone.

mod calls;
mod loader;
mod sparse;

use crate::common::*;
use geomexp::ffi::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

const ODD_NUMBERS: [f64; 20] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.0,
    0.999_999_999_999_999_9,
    5e-324,
    1e-300,
    1e-160,
    1e-100,
    1e-17,
    1e17,
    1e100,
    1e154,
    -1e300,
    f64::MAX,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];
const ODD_INTEGERS: [i64; 12] =
    [0, 1, 2, 3, 7, 255, -1, 65_536, i32::MAX as i64, 1 << 32, i64::MAX, i64::MIN];

/// `round` tells whether it got as far as a model; too few that do would make the fuzzer idle.
fn fuzz(quick_rounds: u64, mut round: impl FnMut(&mut Random) -> bool) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let (seconds, first) =
        (setting("GEOMEXP_FUZZ_SECONDS"), setting("GEOMEXP_FUZZ_FIRST_ROUND").unwrap_or(0));
    let (start, mut rounds, mut with_a_model) = (Instant::now(), 0, 0);
    while seconds.map_or(rounds < quick_rounds, |seconds| start.elapsed().as_secs() < seconds) {
        let number = first + rounds;
        let outcome = catch_unwind(AssertUnwindSafe(|| round(&mut Random::new(number))));
        with_a_model += u64::from(outcome.unwrap_or_else(|_| panic!("in round {number}")));
        rounds += 1;
    }
    println!("{rounds} rounds, {with_a_model} with a model");
    assert!(10 * with_a_model > rounds);
}

/// Any refusal will do, but for a panic.
#[track_caller]
fn tolerate<T>(outcome: Outcome<T>) -> Option<T> {
    let explained =
        |failure: &Failure| failure.status != GEOMEXP_ERROR_PANIC && !failure.message.is_empty();
    assert!(outcome.as_ref().err().is_none_or(explained), "{:?}", outcome.err());
    outcome.ok()
}

fn odd_matrix(random: &mut Random, n: usize, d: usize) -> Matrix {
    let (style, scale, offset) =
        (random.below(12), random.pick(&ODD_NUMBERS), random.pick(&[1e3, 1e9, 1e16]));
    Matrix::from_fn(n, d, |_, j| match style {
        0 => random.below(3) as f64,
        1 => random.normal() * scale,
        2 => random.normal() + offset,
        3 if random.one_in(n * d) => random.pick(&ODD_NUMBERS),
        4 if j == 0 => scale,
        5 => (30.0 * random.normal()).exp(),
        6 => random.below(2) as f64 + random.normal() * 1e-15,
        _ => random.normal() + random.exponential(),
    })
}

/// Queries and predictions give values that are in range, or a refusal.
fn exercise(model: &Model, random: &mut Random) {
    let (k, d) = (model.n_clusters(), model.n_columns());
    let in_range = |labels: Vec<i32>| {
        assert!(labels.iter().all(|label| (-1..k as i32).contains(label)), "{labels:?}")
    };
    let finite = |losses: Matrix| {
        let least = if model.method() == GEOMEXP_METHOD_MIXTURE { f64::MIN } else { 0.0 };
        assert!(losses.values.iter().all(|loss| (least..=f64::MAX).contains(loss)), "{losses:?}")
    };

    if model.n_rows() > 0 {
        in_range(model.labels());
    }
    assert_eq!(Model::load(&model.save()).unwrap().answers(), model.answers());
    // With a precomputed kernel and landmarks, a short file may claim millions of columns.
    if d > 10_000 {
        return;
    }
    let n = 1 + random.below(20);
    let (x, diagonal) =
        (odd_matrix(random, n, d), odd_matrix(random, n, 1).map(|value| 1e3 * value.abs()).values);
    let labels = [
        model.try_predict(&x),
        model.try_predict_f32(&x),
        model.try_predict_precomputed(&x, &diagonal),
    ];
    labels.into_iter().filter_map(tolerate).for_each(in_range);
    [model.try_losses(&x), model.try_losses_precomputed(&x, &diagonal)]
        .into_iter()
        .filter_map(tolerate)
        .for_each(finite);

    // SAFETY: the model is live, and each array comes with its own size.
    unsafe {
        let (raw, rows, none) = (model.raw, x.ptr(), std::ptr::null_mut());
        let top = filled(n, |out, len| geomexp_predict_top(raw, rows, n, d, 1, out, none, len));
        tolerate(top).into_iter().for_each(in_range);
        tolerate(filled(n * k, |out, len| {
            geomexp_predict_probabilities(raw, rows, n, d, out, len)
        }));
        tolerate(filled(n, |out, len| geomexp_predict_log_density(raw, rows, n, d, out, len)));
        tolerate(filled(n * d, |out, len| geomexp_fill_missing(raw, rows, n, d, out, len)));
        tolerate(filled(n * d, |out, len| geomexp_model_draw(raw, n, 0, out, len, none.cast(), 0)));
        tolerate(Model::from_call(|out| geomexp_model_update(raw, rows, n, d, none, out)));
    }
}
