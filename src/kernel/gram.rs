//! Whole kernel matrices, and the checks on those that may not be kernels at all.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Basis, Kernel, STRIP};
use crate::data::checks::asymmetric;
use crate::data::sample::Sample;
use crate::error::{Error, Result, fault, require};
use crate::exec::Worker;
use crate::numeric::linalg::Cholesky;
use crate::numeric::linalg::{Rows, spans};

/// Relative departures from symmetry and definiteness up to this size are taken for rounding,
/// which may have been in single precision.
pub const TOLERANCE: f64 = 1e-6;
/// A squared distance up to this share of the squared lengths that it came from is rounding.
pub const RESOLUTION: f64 = 4e-15;

/// `|a - b|^2` from `<a, a>`, `<a, b>` and `<b, b>`. What rounding can explain becomes 0, so a
/// negative result shows an indefinite kernel.
#[inline(always)]
pub fn squared_distance(first: f64, cross: f64, second: f64) -> f64 {
    let (square, size) = (first + second - 2.0 * cross, first.abs() + second.abs());
    if square <= RESOLUTION * size && square >= -TOLERANCE * size { 0.0 } else { square }
}

pub fn indefinite(square: f64) -> Error {
    fault!(
        Numeric,
        "the kernel is indefinite (not positive semi-definite) on this data: a squared distance is {square:?}"
    )
}

pub fn lost_digits() -> Error {
    fault!(
        Numeric,
        "the kernel's values are so large beside the distances between rows that rounding loses those digits; centre or rescale x"
    )
}

/// Writes the `x.n` x `basis.len()` values.
pub fn fill(basis: &Basis, x: Rows, out: &mut [f64], worker: Worker) -> Result<()> {
    for_tasks(basis, x, out, worker, |x, out, worker| {
        tiles(basis, x.n).try_for_each(|(rows, points)| {
            worker.check()?;
            let out = &mut out[rows.start * basis.len() + points.start..];
            basis.fill(x.slice(rows), points, out, basis.len())
        })
    })
}

/// [`fill`] for a buffer that is not initialised. On success all of it is.
pub fn fill_fresh(
    basis: &Basis,
    x: Rows,
    out: &mut [MaybeUninit<f64>],
    worker: Worker,
) -> Result<()> {
    for_tasks(basis, x, out, worker, |x, out, worker| {
        let mut block = Vec::new();
        tiles(basis, x.n).try_for_each(|(rows, points)| {
            worker.check()?;
            block.resize(rows.len() * points.len(), 0.0);
            basis.fill(x.slice(rows.clone()), points.clone(), &mut block, points.len())?;
            for (i, values) in rows.zip(block.chunks(points.len())) {
                let out = &mut out[i * basis.len()..][points.clone()];
                out.iter_mut().zip(values).for_each(|(out, &value)| _ = out.write(value));
            }
            Ok(())
        })
    })
}

/// Shares out the rows of `x`, each part with its rows of `out`.
fn for_tasks<T: Send>(
    basis: &Basis,
    x: Rows,
    out: &mut [T],
    worker: Worker,
    task: impl Fn(Rows, &mut [T], Worker) -> Result<()> + Sync,
) -> Result<()> {
    let width = basis.len();
    // Tasks of about a huge page, so that threads fault in different ones.
    let task_rows = ((1 << 18) / width).clamp(4, 1024).next_multiple_of(4);
    let tasks = spans(0..x.n, task_rows).zip(out[..x.n * width].chunks_mut(task_rows * width));
    let (count, done) = (tasks.len(), AtomicUsize::new(0));
    basis.kernel.confine(worker).for_each(basis.work(x.n), tasks, |worker, (rows, out)| {
        task(x.slice(rows), out, worker)?;
        worker.advance(done.fetch_add(1, Relaxed) as f64 / count as f64);
        Ok(())
    })
}

/// Rows and points in tiles that stay in cache, or that are worth a call to a callback.
fn tiles(basis: &Basis, n: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let (rows, points) = match basis.kernel {
        Kernel::Callback(_) => (128, 512),
        _ => (16, ((1 << 15) / basis.points.d).clamp(64, 1024).next_multiple_of(STRIP)),
    };
    spans(0..basis.len(), points)
        .flat_map(move |points| spans(0..n, rows).map(move |rows| (rows, points.clone())))
}

/// Checks symmetry, every pair's squared distance, and the leading directions. A full test of
/// definiteness would cost `n^3`; the fit checks each distance that it meets as well.
pub fn check(gram: Rows, worker: Worker) -> Result<()> {
    const TILE: usize = 64;
    const DIRECTIONS: usize = 32;
    /// Smaller pivots would magnify rounding past the limit below.
    const LEAST_PIVOT: f64 = 1e-3;
    let n = gram.n;
    let diagonal: Vec<f64> = (0..n).map(|i| gram.row(i)[i]).collect();
    let faults = worker.map(8.0 * (n * n) as f64, spans(0..n, TILE), |_, rows| {
        for columns in spans(0..rows.end, TILE) {
            for i in rows.clone() {
                for j in columns.clone() {
                    let (here, there) = (gram.row(i)[j], gram.row(j)[i]);
                    if (here - there).abs()
                        > TOLERANCE * (diagonal[i].abs() + diagonal[j].abs() + here.abs())
                    {
                        return Ok(Some(asymmetric("the kernel matrix", gram, i, j)));
                    }
                    let square = squared_distance(diagonal[i], here, diagonal[j]);
                    if square < 0.0 {
                        return Ok(Some(indefinite(square)));
                    }
                }
            }
        }
        Ok(None)
    })?;
    faults.into_iter().flatten().next().map_or(Ok(()), Err)?;
    require!(
        shortfall(gram, DIRECTIONS, LEAST_PIVOT, worker)? <= 100.0 * TOLERANCE,
        Numeric,
        "the kernel is indefinite (not positive semi-definite) on this data: its matrix has a negative eigenvalue"
    );
    Ok(())
}

/// The relative error of a checked matrix's entries. It shows, and matters, where the rank is low.
pub fn noise(gram: Rows, worker: Worker) -> Result<f64> {
    const DIRECTIONS: usize = 64;
    /// Above the rounding of double precision.
    const LEAST_PIVOT: f64 = 1e-13;
    let least = least_noise(&Vec::from_iter((0..gram.n).map(|i| gram.row(i)[i])));
    Ok(shortfall(gram, DIRECTIONS, LEAST_PIVOT, worker)?.clamp(least, TOLERANCE))
}

/// Single precision's, if the diagonal was rounded to it: that may leave a small matrix definite
/// by chance. Whole numbers and short fractions are more likely exact.
fn least_noise(diagonal: &[f64]) -> f64 {
    const LAST_BITS: u32 = 0xff;
    let is_long = |&own: &f64| own.fract() != 0.0 && (own as f32).to_bits() & LAST_BITS != 0;
    let is_single = diagonal.iter().all(|&own| f64::from(own as f32) == own);
    if is_single && diagonal.iter().any(is_long) { f64::from(f32::EPSILON) / 2.0 } else { 0.0 }
}

/// How far below 0 the leading directions leave the diagonal. Each row is measured by its own
/// length, so that a far one hides nothing, or by the median length if that is more.
fn shortfall(gram: Rows, directions: usize, least_pivot: f64, worker: Worker) -> Result<f64> {
    let own = |i: usize| gram.row(i)[i].abs();
    let mut sizes = Vec::from_iter((0..gram.n).map(own).filter(|&own| own > 0.0));
    sizes.sort_unstable_by(f64::total_cmp);
    let median = sizes.get(sizes.len() / 2).copied().unwrap_or(1.0);
    let lengths = Vec::from_iter((0..gram.n).map(|i| own(i).max(median).sqrt()));
    let entry = |i: usize, j: usize| gram.row(i)[j] / lengths[i] / lengths[j];
    let leading = Cholesky::new(gram.n, entry, directions, least_pivot, worker)?;
    Ok(leading.remainder.iter().fold(0.0, |most, left| (-left).max(most)))
}

/// Zeroes what is `left` of the diagonal where that is no more than the noise, which the negative
/// entries show. A landmark chosen for its noise would magnify everyone's.
pub fn discount_noise(
    left: &mut [f64],
    diagonal: &[f64],
    sample: &Sample,
    worker: Worker,
) -> Result<()> {
    /// A few rows may show far less than the worst.
    const MARGIN: f64 = 100.0;
    let shown = (0..left.len()).filter(|&i| sample.weight(i) > 0.0 && left[i] < 0.0);
    let noise = shown.map(|i| -left[i] / diagonal[i]).fold(least_noise(diagonal), f64::max);
    let noise = worker.gather(&[noise])?.into_iter().fold(0.0, f64::max).min(TOLERANCE);
    for (left, own) in left.iter_mut().zip(diagonal) {
        *left = if *left > MARGIN * noise * own { *left } else { 0.0 };
    }
    Ok(())
}
