//! The leading eigenvectors of a large positive semi-definite matrix that is known by its products.
//!
//! A small basis grows by its own residuals, which spans a block Krylov space, and the small
//! problem within it goes to [`symmetric_eigen`].

use super::dense::{product, symmetric_eigen};
use super::matrix::{Matrix, Rows, add_scaled, dot, scale};
use crate::error::Result;
use crate::exec::Worker;

/// Vectors followed beyond those wanted, so that a close next eigenvalue does not slow them.
const SPARE: usize = 6;
/// A basis of this many blocks is cut back to its best two.
const MOST_BLOCKS: usize = 6;
/// A vector has converged at a residual of this share of its eigenvalue.
const TOLERANCE: f64 = 1e-9;
/// This share of the largest eigenvalue, or of a vector's length, is rounding.
const ROUNDING: f64 = 1e-13;
/// Only eigenvalues that are all but equal take more rounds, and then any mix of theirs is as good.
const MOST_ROUNDS: usize = 100;

/// The most vectors that [`leading_eigen`] keeps in its basis.
pub fn basis_size(count: usize) -> usize {
    MOST_BLOCKS * (count + SPARE)
}

/// The `count` largest eigenvalues of a `d` x `d` matrix, and their eigenvectors as rows. `times`
/// multiplies rows by the matrix, and `random` gives numbers about 0.
pub fn leading_eigen(
    d: usize,
    count: usize,
    mut random: impl FnMut() -> f64,
    times: impl Fn(Rows) -> Result<Matrix>,
    worker: Worker,
) -> Result<(Vec<f64>, Matrix)> {
    let block = (count + SPARE).min(d);
    let mut fresh = Matrix::zeros(block, d)?;
    fresh.values.fill_with(&mut random);
    let (mut basis, mut images) = (Matrix::zeros(0, d)?, Matrix::zeros(0, d)?);
    for round in 1.. {
        let known = basis.n;
        extend_orthonormally(&mut basis, fresh, worker)?;
        let stalled = basis.n == known;
        if !stalled {
            images.values.extend(times(basis.rows().slice(known..basis.n))?.values);
            images.n = basis.n;
        }
        let within = product(basis.rows().view(), images.rows().view().t())?;
        let (mut values, mixes) = symmetric_eigen(within.rows())?;
        let best = |count: usize, of: &Matrix| {
            worker.check()?;
            product(mixes.rows().slice(0..count).view(), of.rows().view())
        };
        let vectors = best(block, &basis)?;
        fresh = best(block, &images)?;
        (0..block).for_each(|s| add_scaled(fresh.row_mut(s), -values[s], vectors.row(s)));
        let converged = |s: usize| {
            dot(fresh.row(s), fresh.row(s)).sqrt() <= TOLERANCE * values[s] + ROUNDING * values[0]
        };
        if stalled || round == MOST_ROUNDS || (0..count).all(converged) {
            values.truncate(count);
            return Ok((values, vectors.rows().select(0..count)?));
        }
        if basis.n + block > basis_size(count) {
            (basis, images) = (best(2 * block, &basis)?, best(2 * block, &images)?);
        }
    }
    unreachable!("the last round returns")
}

/// Adds what is new in each of the `fresh` rows to an orthonormal basis.
fn extend_orthonormally(basis: &mut Matrix, mut fresh: Matrix, worker: Worker) -> Result<()> {
    for row in fresh.values.chunks_mut(basis.d) {
        worker.check()?;
        let before = dot(row, row).sqrt();
        // The second sweep removes the rounding of the first.
        for known in basis.values.chunks(basis.d).cycle().take(2 * basis.n) {
            add_scaled(row, -dot(known, row), known);
        }
        let length = dot(row, row).sqrt();
        if length > TOLERANCE * before && basis.n < basis.d {
            scale(row, 1.0 / length);
            basis.values.extend_from_slice(row);
            basis.n += 1;
        }
    }
    Ok(())
}
