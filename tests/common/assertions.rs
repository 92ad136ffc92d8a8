//! Comparisons that say what differed.

use super::{Failure, Outcome, Status};
use std::collections::HashMap;

/// Equal to within `tolerance` times the largest expected magnitude. NaN is never close.
pub fn all_close(actual: &[f64], expected: &[f64], tolerance: f64) -> bool {
    let scale = expected.iter().fold(0.0, |most, value| value.abs().max(most));
    let close = |(a, e): (&f64, &f64)| (a - e).abs() <= tolerance * scale;
    actual.len() == expected.len() && actual.iter().zip(expected).all(close)
}

#[track_caller]
pub fn assert_all_close(actual: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    if !all_close(actual, expected, tolerance) {
        assert_eq!(actual.len(), expected.len(), "{what}: lengths differ");
        let gap = |i: &usize| (actual[*i] - expected[*i]).abs();
        let worst = (0..actual.len()).max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap();
        let (a, e) = (actual[worst], expected[worst]);
        panic!("{what}: entry {worst} is {a:e}, not {e:e} (tolerance {tolerance:e})");
    }
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64, what: &str) {
    assert_all_close(&[actual], &[expected], tolerance, what);
}

/// The call failed with `status`, and its message holds each of `words` in any case.
#[track_caller]
pub fn assert_refused<T>(outcome: Outcome<T>, status: Status, words: &[&str]) -> Failure {
    let Err(failure) = outcome else {
        panic!("succeeded, but status {status:?} with {words:?} was due");
    };
    assert_eq!(failure.status, status, "{}", failure.message);
    let message = failure.message.to_lowercase();
    for word in words {
        assert!(message.contains(&word.to_lowercase()), "no {word:?} in {:?}", failure.message);
    }
    failure
}

/// Labels renumbered in order of first appearance, so that equal partitions compare equal.
pub fn partition(labels: &[i32]) -> Vec<i32> {
    let mut numbers = HashMap::new();
    let renumber = |label: &i32| {
        let next = numbers.len() as i32;
        *numbers.entry(*label).or_insert(next)
    };
    labels.iter().map(renumber).collect()
}

pub fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values
}
