//! The leading eigenvectors of a large symmetric matrix that is known by its products, by block
//! Davidson with locally optimal restarts (Stathopoulos 2007).
//!
//! A small basis grows by corrections to its best vectors, and the problem within it is solved whole.
//! Plain residuals span a block Krylov space; preconditioned ones in three blocks make it LOBPCG.

use super::dense::{product, shared_product, symmetric_eigen};
use super::matrix::{Matrix, Rows, add_scaled, scale};
use crate::error::Result;
use crate::exec::Worker;

/// Only eigenvalues that nearly tie take this long, and then any mix of their vectors serves.
const MOST_ROUNDS: usize = 200;
/// A direction with a lower share of a Gram matrix of unit vectors is rounding.
const DEPENDENT: f64 = 1e-10;

/// Vectors are rows throughout.
pub trait Eigenproblem {
    /// The most blocks in the basis: at least 3.
    const BLOCKS: usize;

    fn times(&self, vectors: Rows, worker: Worker) -> Result<Matrix>;

    /// Takes out of each vector what lies along eigenvectors that are not sought.
    fn deflate(&self, _vectors: &mut Matrix) {}

    /// Where to look next, given the best pairs after `round` products. None once they will do.
    fn corrections(
        &self,
        round: usize,
        values: &[f64],
        residuals: Matrix,
        worker: Worker,
    ) -> Result<Option<Matrix>>;
}

/// The `block` largest eigenvalues, and their orthonormal vectors. `start` has at least that many
/// independent vectors, and at most twice as many.
pub fn leading_eigen<P: Eigenproblem>(
    problem: &P,
    start: Matrix,
    block: usize,
    worker: Worker,
) -> Result<(Vec<f64>, Matrix)> {
    let most = P::BLOCKS * block;
    let (mut basis, mut fresh) = (Subspace::new(most, start.d)?, start);
    let (mut best, mut earlier_mixes) = (Default::default(), Matrix::default());
    for round in 1..=MOST_ROUNDS {
        fresh = orthonormal(fresh, basis.vectors.rows(), &|own| problem.deflate(own), worker)?;
        if fresh.n == 0 {
            break;
        }
        basis.extend(&fresh, &problem.times(fresh.rows(), worker)?, worker)?;
        let (mut values, all_mixes) = symmetric_eigen(basis.within.rows())?;
        values.truncate(block);
        let mut mixes = all_mixes.rows().select(0..block)?;
        let vectors = shared_product(mixes.rows(), basis.vectors.rows().view(), worker)?;
        let mut residuals = shared_product(mixes.rows(), basis.images.rows().view(), worker)?;
        (0..block).for_each(|s| add_scaled(residuals.row_mut(s), -values[s], vectors.row(s)));
        let corrections = problem.corrections(round, &values, residuals, worker)?;
        best = (values, vectors);
        let Some(corrections) = corrections else { break };
        fresh = corrections;
        if basis.vectors.n + fresh.n > most {
            // The best vectors, and the step that led to them.
            let earlier = padded(&earlier_mixes, earlier_mixes.n, mixes.d)?;
            let steps = orthonormal(earlier, mixes.rows(), &|_| (), worker)?;
            mixes.append(steps.rows());
            basis.keep(mixes.rows(), worker)?;
            mixes = Matrix::identity(mixes.n)?;
            mixes.truncate(block);
        }
        earlier_mixes = mixes;
    }
    Ok(best)
}

struct Subspace {
    /// Orthonormal.
    vectors: Matrix,
    /// The matrix times each.
    images: Matrix,
    /// The matrix in this basis.
    within: Matrix,
}

impl Subspace {
    fn new(most: usize, d: usize) -> Result<Self> {
        let (vectors, images) = (Matrix::with_capacity(most, d)?, Matrix::with_capacity(most, d)?);
        Ok(Self { vectors, images, within: Matrix::default() })
    }

    fn extend(&mut self, vectors: &Matrix, images: &Matrix, worker: Worker) -> Result<()> {
        let known = self.vectors.n;
        self.vectors.append(vectors.rows());
        self.images.append(images.rows());
        let border = shared_product(images.rows(), self.vectors.rows().view().t(), worker)?;
        self.within = padded(&self.within, border.d, border.d)?;
        for (i, row) in (known..).zip(border.values.chunks(border.d)) {
            for (j, &entry) in row.iter().enumerate() {
                (self.within.row_mut(i)[j], self.within.row_mut(j)[i]) = (entry, entry);
            }
        }
        Ok(())
    }

    /// Shrinks to some orthonormal `mixes` of its vectors.
    fn keep(&mut self, mixes: Rows, worker: Worker) -> Result<()> {
        for all in [&mut self.vectors, &mut self.images] {
            let kept = shared_product(mixes, all.rows().view(), worker)?;
            all.truncate(0);
            all.append(kept.rows());
        }
        let turned = product(mixes.view(), self.within.rows().view())?;
        self.within = product(turned.rows().view(), mixes.view().t())?;
        Ok(())
    }
}

/// `matrix` in the first corner of a larger one of zeros.
fn padded(matrix: &Matrix, n: usize, d: usize) -> Result<Matrix> {
    let mut larger = Matrix::zeros(n, d)?;
    (0..matrix.n).for_each(|i| larger.row_mut(i)[..matrix.d].copy_from_slice(matrix.row(i)));
    Ok(larger)
}

/// An orthonormal basis for what `fresh` adds to the orthonormal rows of `known` (Stathopoulos and
/// Wu 2002). The second sweep removes the rounding of the first.
fn orthonormal(
    mut fresh: Matrix,
    known: Rows,
    deflate: &dyn Fn(&mut Matrix),
    worker: Worker,
) -> Result<Matrix> {
    for is_first in [true, false] {
        deflate(&mut fresh);
        let overlaps = shared_product(fresh.rows(), known.view().t(), worker)?;
        let along = shared_product(overlaps.rows(), known.view(), worker)?;
        add_scaled(&mut fresh.values, -1.0, &along.values);
        let mut gram = shared_product(fresh.rows(), fresh.rows().view().t(), worker)?;
        // What was a unit vector and has now vanished must not be blown up again.
        let to_unit = |i: usize| match is_first {
            true => gram.row(i)[i].max(f64::MIN_POSITIVE).sqrt().recip(),
            false => 1.0,
        };
        let units = Vec::from_iter((0..fresh.n).map(to_unit));
        let times_units = |row: &mut [f64], factor: f64| {
            scale(row, factor);
            row.iter_mut().zip(&units).for_each(|(entry, unit)| *entry *= unit);
        };
        (0..gram.n).for_each(|i| times_units(gram.row_mut(i), units[i]));
        let (squares, mut axes) = symmetric_eigen(gram.rows())?;
        let least = if is_first { DEPENDENT } else { 0.1 };
        axes.truncate(squares.partition_point(|&square| square > least));
        (0..axes.n).for_each(|s| times_units(axes.row_mut(s), squares[s].sqrt().recip()));
        fresh = shared_product(axes.rows(), fresh.rows().view(), worker)?;
    }
    Ok(fresh)
}
