//! Checks on data in which NaN is a hole.

use super::checks::locate_among;
use super::sample::Sample;
use crate::error::{Error, ErrorKind, Result};
use crate::exec::Worker;
use crate::numeric::linalg::CellReader;
use crate::numeric::linalg::{Data, Element, Rows, spans, with_rows};
use crate::numeric::simd::Isa;
use crate::numeric::simd::columns::largest_observed;

/// Why a row of coefficients cannot have one.
pub const IN_CURVES: &str = "x has NaN, but the coefficients or features of curves cannot be missing: their geometry mixes them; give the holes to the smoother instead";

/// Values to a task.
const BLOCK_VALUES: usize = 1 << 15;

/// The largest size of a value that is no hole.
pub fn largest_value(x: Data) -> f64 {
    let Data::Sparse(x) = x else { return survey(x).0 };
    let mut reader = CellReader::default();
    let of_row = |row| largest_observed(Isa::current(), reader.sparse(x, row).values).0;
    (0..x.shape().0).map(of_row).fold(0.0, f64::max)
}

pub fn has_holes(x: Data) -> bool {
    x.sparse().is_none() && survey(x).1
}

fn survey(x: Data) -> (f64, bool) {
    with_rows!(x, x => largest_observed(Isa::current(), x.values))
}

/// Checks that every value is a hole or no larger than `limit`, and, unless rows `may_be_empty`,
/// that each has a value. Returns the largest size, and whether there is a hole.
pub fn check_rows<T: Element>(
    x: Rows<T>,
    limit: f64,
    may_be_empty: bool,
    worker: Worker,
) -> Result<(f64, bool)> {
    let is_hole = |&value: &T| value.into().is_nan();
    let blocks = spans(0..x.n, BLOCK_VALUES.div_ceil(x.d));
    let found = worker.map(4.0 * x.values.len() as f64, blocks, |_, mut rows| {
        let (largest, holes) = largest_observed(Isa::current(), x.slice(rows.clone()).values);
        // Three cells without a branch between them dismiss nearly every row.
        let is_empty = |row: &[T]| {
            is_hole(&row[0]) & is_hole(&row[x.d / 2]) & is_hole(&row[x.d - 1])
                && row.iter().all(is_hole)
        };
        Ok((
            largest,
            holes,
            (holes && !may_be_empty).then(|| rows.find(|&i| is_empty(x.row(i)))).flatten(),
        ))
    })?;
    let largest = found.iter().map(|block| block.0).fold(0.0, f64::max);
    if largest > limit
        && let Some(error) = locate_among("x", x, limit, |size| size > limit)
    {
        return Err(error);
    }
    match found.iter().find_map(|block| block.2) {
        Some(row) => Err(Error::positioned(ErrorKind::NotFinite, |base| {
            format!("row {} of x has no value, so nothing can place it; leave it out", row + base)
        })),
        None => Ok((largest, found.iter().any(|block| block.1))),
    }
}

/// [`check_rows`] for a fit, where each column needs a value too, and a hole on any rank counts.
pub fn check_table<T: Element>(
    x: Rows<T>,
    limit: f64,
    may_be_empty: bool,
    sample: &Sample,
    worker: Worker,
) -> Result<(f64, bool)> {
    let (largest, holes) = check_rows(x, limit, may_be_empty, worker)?;
    check_columns(x, sample, worker)?;
    Ok((largest, worker.gather(&[holes.into()])?.contains(&1.0)))
}

/// Checks that each column has a value in some row of positive weight, on some rank.
fn check_columns<T: Element>(x: Rows<T>, sample: &Sample, worker: Worker) -> Result<()> {
    let mut unseen = Vec::from_iter(0..x.d);
    for i in (0..x.n).filter(|&i| sample.weight(i) > 0.0) {
        unseen.retain(|&j| x.row(i)[j].into().is_nan());
        if unseen.is_empty() {
            break;
        }
    }
    let mut ranks_with = vec![1.0; x.d];
    unseen.into_iter().for_each(|j| ranks_with[j] = 0.0);
    worker.sum(&mut ranks_with)?;
    let Some(column) = ranks_with.iter().position(|&ranks| ranks == 0.0) else { return Ok(()) };
    Err(without_value(column, sample.weights.is_some()))
}

pub fn without_value(column: usize, has_weights: bool) -> Error {
    let which = if has_weights { " in a row of positive weight" } else { "" };
    Error::in_column(ErrorKind::NotFinite, column, &format!("has no value{which}; leave it out"))
}
