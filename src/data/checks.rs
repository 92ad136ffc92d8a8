//! Limits and checks on what callers pass in.

use crate::error::{Error, ErrorKind, Result, require};
use crate::exec::Worker;
use crate::numeric::linalg::{Element, Rows};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::largest_magnitude;

pub const MAX_ROWS: usize = i32::MAX as usize;
pub const MAX_COLUMNS: usize = 1 << 24;
pub const MAX_CLUSTERS: usize = 1 << 20;
/// 8 TiB of doubles.
pub const MAX_VALUES: u64 = 1 << 40;

/// Within this range, and its reciprocal, sums of squares neither overflow nor underflow.
pub const LARGEST_VALUE: f64 = 1e140;

/// Returns `n * d`.
pub fn check_shape(name: &str, n: usize, d: usize) -> Result<usize> {
    require!(n > 0, Shape, "{name} has 0 rows; it needs at least one");
    check_width(name, n, d)
}

/// [`check_shape`] where there may be no rows.
pub fn check_width(name: &str, n: usize, d: usize) -> Result<usize> {
    require!(d > 0, Shape, "{name} has 0 columns; it needs at least one");
    require!(n <= MAX_ROWS, Shape, "{name} has {n} rows; the limit is {MAX_ROWS}");
    require!(d <= MAX_COLUMNS, Shape, "{name} has {d} columns; the limit is {MAX_COLUMNS}");
    let limit = MAX_VALUES.min(isize::MAX as u64 / 8);
    require!(
        n as u64 * d as u64 <= limit,
        Shape,
        "{name} is {n} x {d}; the limit is {limit} values"
    );
    Ok(n * d)
}

/// The error for the first value that is not finite or whose size passes `limit`.
pub fn locate_fault<T: Element>(name: &str, x: Rows<T>, limit: f64) -> Option<Error> {
    locate_among(name, x, limit, |size| !(0.0..=limit).contains(&size))
}

/// [`locate_fault`] for the first value whose size is `faulty`.
pub fn locate_among<T: Element>(
    name: &str,
    x: Rows<T>,
    limit: f64,
    faulty: impl Fn(f64) -> bool,
) -> Option<Error> {
    let at = x.values.iter().position(|&value| faulty(value.into().abs()))?;
    let rule = match name {
        "x" => "every value must be finite, unless the fit has option missing = \"allow\"",
        _ => "every value must be finite",
    };
    Some(fault_at(name, x.values[at].into(), (at / x.d, at % x.d), limit, rule))
}

/// The error for a value past the `limit`. `for_nan` is the rule that NaN breaks.
pub fn fault_at(
    name: &str,
    value: f64,
    (row, column): (usize, usize),
    limit: f64,
    for_nan: &str,
) -> Error {
    let (kind, rule) = match value.is_finite() {
        true => (
            ErrorKind::Numeric,
            format!("sums of squares overflow beyond {limit:e}, so rescale it"),
        ),
        false if value.is_nan() => (ErrorKind::NotFinite, for_nan.to_owned()),
        false => (ErrorKind::NotFinite, "every value must be finite".to_owned()),
    };
    let error = Error::positioned(kind, |base| {
        format!("{name} has {value:e} at row {}, column {}; {rule}", row + base, column + base)
    });
    Error { cell: (name == "x").then_some((row, column)), ..error }
}

/// Checks that every value is finite and no larger than `limit`, and returns the largest size.
pub fn check_within<T: Element>(name: &str, x: Rows<T>, limit: f64, worker: Worker) -> Result<f64> {
    let blocks = x.values.chunks(1 << 16);
    let work = 2.0 * x.values.len() as f64;
    let sizes =
        worker.map(work, blocks, |_, block| Ok(largest_magnitude(Isa::current(), block)))?;
    let largest = largest_magnitude(Isa::current(), &sizes);
    if largest <= limit {
        Ok(largest)
    } else {
        locate_fault(name, x, limit).map_or(Ok(largest), Err)
    }
}

/// [`check_within`] for values that will be squared.
pub fn check_values<T: Element>(name: &str, x: Rows<T>, worker: Worker) -> Result<f64> {
    check_within(name, x, LARGEST_VALUE, worker)
}

/// [`check_values`] for small inputs.
pub fn check_small(name: &str, x: Rows) -> Result<()> {
    locate_fault(name, x, LARGEST_VALUE).map_or(Ok(()), Err)
}

/// Checks each entry of a vector against a rule, which NaN must not pass.
pub fn check_each(
    name: &str,
    unit: &str,
    values: &[f64],
    rule: &str,
    holds: impl Fn(f64) -> bool,
) -> Result<()> {
    let Some(at) = values.iter().position(|&value| !holds(value)) else {
        return Ok(());
    };
    let kind = if values[at].is_finite() { ErrorKind::Argument } else { ErrorKind::NotFinite };
    Err(Error::positioned(kind, |base| {
        format!("{name} has {:?} at {unit} {}; each must be {rule}", values[at], at + base)
    }))
}

/// Checks that squares of data as large as `largest` keep their digits, with and without weights.
pub fn check_scale(largest: f64, heaviest: f64) -> Result<()> {
    require!(
        largest == 0.0 || largest >= 1.0 / LARGEST_VALUE,
        Numeric,
        "the largest value of x is {largest:e}; squares underflow below {:e}, so rescale x",
        1.0 / LARGEST_VALUE
    );
    require!(
        (1e-280..=1e280).contains(&heaviest)
            && (largest == 0.0 || (1e-281..=1e281).contains(&(heaviest * largest * largest))),
        Numeric,
        "weights of up to {heaviest:e} times squares of values up to {largest:e} overflow or \
         underflow; rescale the weights"
    );
    Ok(())
}

pub fn check_quadrature_weights(weights: &[f64]) -> Result<()> {
    let valid = |weight: f64| weight > 0.0 && weight.is_finite();
    check_each("geometry_weights", "column", weights, "finite and positive", valid)
}

pub fn asymmetric(name: &str, matrix: Rows, i: usize, j: usize) -> Error {
    let (here, there) = (matrix.row(i)[j], matrix.row(j)[i]);
    Error::positioned(ErrorKind::Numeric, |base| {
        let (i, j) = (i + base, j + base);
        format!(
            "{name} is not symmetric: it has {here:?} at row {i}, column {j} and {there:?} at row {j}, column {i}"
        )
    })
}
