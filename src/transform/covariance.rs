//! The leading eigenvectors of the rows' weighted covariance, over all ranks.

mod sparse;

use std::ops::Range;

use rand::RngExt;

use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::dense::{add_inner_products, add_product, product, symmetric_eigen};
use crate::numeric::linalg::leading::{Eigenproblem, leading_eigen};
use crate::numeric::linalg::{Data, Matrix, Rows, add_scaled, dot, scale, spans, with_rows};
use crate::numeric::random::{Purpose, stream};
use crate::numeric::simd::panel::{Measure, Panel};
use crate::numeric::simd::{Isa, vectorized};
use sparse::Centered;
pub use sparse::Projection;

/// Up to this many columns, forming the covariance takes less than the products that would stand in
/// for it, unless there are fewer rows still.
const WIDEST_FORMED: usize = 1024;
/// Up to this many, all its eigenvectors take a few milliseconds.
const WIDEST_DECOMPOSED: usize = 192;
/// Up to this many rows, their inner products take less than those products too. They are summed
/// over bands of this many columns, and resolve components down to this share of the first.
const FEW_ROWS: usize = 512;
const BAND: usize = 256;
const LEAST_BY_ROWS: f64 = 1e-6;
/// Values in a tile of centred rows, and the bounds on its rows that keep a product efficient.
const TILE_VALUES: usize = 1 << 17;
const FEWEST_TILE_ROWS: usize = 16;
const MOST_TILE_ROWS: usize = 256;
/// Blocks of rows, each with a sum of its own.
const MOST_BLOCKS: usize = 8;
/// Vectors followed beyond those wanted, so that a close next eigenvalue does not slow them.
const SPARE: usize = 6;
/// A vector has converged at a residual of this share of its eigenvalue.
const TOLERANCE: f64 = 1e-9;
/// This share of the largest eigenvalue is rounding.
const ROUNDING: f64 = 1e-13;
/// A component that stands clear of the next ones has converged after this many readings of very
/// wide rows. Any other is one of many with nearly its variance, and this share will do for it.
const READINGS: usize = 8;
const CROWDED_TOLERANCE: f64 = 0.05;

/// The covariance over its trace, which keeps every product near 1. A hole counts as the mean.
pub struct Covariance<'a> {
    pub x: Data<'a>,
    pub sample: &'a Sample<'a>,
    pub means: &'a [f64],
    /// The sum of the columns' variances, or 1 if that is 0.
    pub trace: f64,
}

fn basis_size(count: usize) -> usize {
    Leading::BLOCKS * (count + SPARE)
}

fn is_decomposed(d: usize, count: usize) -> bool {
    d <= WIDEST_DECOMPOSED.max(basis_size(count))
}

fn is_formed(total_rows: usize, d: usize, count: usize) -> bool {
    is_decomposed(d, count) || d <= WIDEST_FORMED.min(total_rows)
}

/// The working memory of [`Covariance::leading`].
pub fn bytes(total_rows: usize, d: usize, count: usize) -> f64 {
    let basis = basis_size(count).min(d);
    let sum = if is_formed(total_rows, d, count) { d } else { basis / 2 };
    let tile = tile_rows(d).min(total_rows);
    let few = if total_rows <= FEW_ROWS.min(d) { total_rows } else { 0 };
    8.0 * d as f64 * (MOST_BLOCKS * (sum + tile) + sum + 5 * basis) as f64
        + 8.0 * ((MOST_BLOCKS + 1) * few * (few + BAND)) as f64
}

fn tile_rows(d: usize) -> usize {
    (TILE_VALUES / d).clamp(FEWEST_TILE_ROWS, MOST_TILE_ROWS)
}

impl Covariance<'_> {
    /// The `count` largest eigenvalues, and their eigenvectors as rows.
    pub fn leading(&self, count: usize, worker: Worker) -> Result<(Vec<f64>, Matrix)> {
        let (n, d) = self.x.shape();
        if let Some(x) = self.x.sparse().filter(|_| !is_decomposed(d, count)) {
            return self.leading_of_sparse(Centered { x, of: self }, count, worker);
        }
        if is_formed(self.sample.total_rows, d, count) {
            return leading_of(self.times(None, worker)?, count, worker);
        }
        if n <= FEW_ROWS
            && !worker.is_distributed()
            && let Some(found) = self.leading_by_rows(count, worker)?
        {
            return Ok(found);
        }
        let times = &|vectors: Rows, worker: Worker| self.times(Some(vectors), worker);
        Leading { times, count, is_dear: d > WIDEST_FORMED }.solve(d, worker)
    }

    /// Keeping a basis costs more than the products here, so it is kept on the shorter side.
    fn leading_of_sparse(
        &self,
        rows: Centered,
        count: usize,
        worker: Worker,
    ) -> Result<(Vec<f64>, Matrix)> {
        let (n, d) = self.x.shape();
        let is_dear = n.min(d) > WIDEST_FORMED || worker.is_distributed();
        if (count + SPARE..d).contains(&n) && !worker.is_distributed() {
            let times = &|own: Rows, worker: Worker| {
                rows.times(rows.transposed_times(own, worker)?.rows(), worker)
            };
            let (values, weights) = Leading { times, count, is_dear }.solve(n, worker)?;
            if values[count - 1] > LEAST_BY_ROWS * values[0] {
                let mut vectors = rows.transposed_times(weights.rows(), worker)?;
                vectors
                    .values
                    .chunks_mut(d)
                    .for_each(|own| scale(own, dot(own, own).sqrt().recip()));
                return Ok((values, vectors));
            }
        }
        let times = &|own: Rows, worker: Worker| {
            let mut images = rows.transposed_times(rows.times(own, worker)?.rows(), worker)?;
            worker.sum(&mut images.values).map(|()| images)
        };
        Leading { times, count, is_dear: is_dear && d > WIDEST_FORMED }.solve(d, worker)
    }

    /// The rows' inner products have the same eigenvalues, and their eigenvectors weigh the rows.
    /// None if the last is too small for that to give it a direction.
    fn leading_by_rows(&self, count: usize, worker: Worker) -> Result<Option<(Vec<f64>, Matrix)>> {
        let (n, d) = self.x.shape();
        let centered = |columns: Range<usize>| -> Result<Matrix> {
            let mut band = Matrix::zeros(n, columns.len())?;
            (0..n).for_each(|i| self.center(i, columns.start, band.row_mut(i)));
            Ok(band)
        };
        let blocks = spans(0..d, d.div_ceil(MOST_BLOCKS));
        let sums = worker.map((n * n) as f64 * d as f64, blocks, |worker, block| {
            let mut sum = Matrix::zeros(n, n)?;
            for columns in spans(block, BAND) {
                worker.check()?;
                add_inner_products(&mut sum, centered(columns)?.rows());
            }
            Ok(sum)
        })?;
        let mut products = added(sums, n, n)?;
        for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
            products.values[j * n + i] = products.values[i * n + j];
        }
        let (values, weights) = leading_of(products, count, worker)?;
        if values[count - 1] <= LEAST_BY_ROWS * values[0] {
            return Ok(None);
        }
        let parts =
            worker.map((n * count) as f64 * d as f64, spans(0..d, BAND), |_, columns| {
                product(weights.rows().view(), centered(columns)?.rows().view())
            })?;
        let mut vectors = Matrix::zeros(count, d)?;
        for (s, vector) in vectors.values.chunks_mut(d).enumerate() {
            vector
                .chunks_mut(BAND)
                .zip(&parts)
                .for_each(|(to, part)| to.copy_from_slice(part.row(s)));
            scale(vector, dot(vector, vector).sqrt().recip());
        }
        Ok(Some((values, vectors)))
    }

    /// Some rows times the matrix; without them, the matrix itself.
    fn times(&self, rows: Option<Rows>, worker: Worker) -> Result<Matrix> {
        let (n, d) = self.x.shape();
        let (count, size) = (rows.map_or(d, |rows| rows.n), tile_rows(d));
        let work = n as f64 * d as f64 * (2 * count + 8) as f64;
        let blocks = spans(0..n, n.div_ceil(MOST_BLOCKS).max(size));
        let panel = rows.map(Panel::new).transpose()?;
        let sums = worker.map(work, blocks, |worker, block| {
            let (mut sum, mut tile) = (Matrix::zeros(count, d)?, Matrix::zeros(size.min(n), d)?);
            for span in spans(block, size) {
                worker.check()?;
                span.clone().enumerate().for_each(|(at, i)| self.center(i, 0, tile.row_mut(at)));
                let tile = tile.rows().slice(0..span.len());
                let mut scores = Matrix::zeros(tile.n, rows.map_or(0, |rows| rows.n))?;
                let left = panel.as_ref().map_or(tile, |panel| {
                    panel.fill(Measure::Dot, tile, 0..count, &mut scores.values, count);
                    scores.rows()
                });
                add_product(&mut sum.values, left.view().t(), tile.view());
            }
            Ok(sum)
        })?;
        let mut total = added(sums, count, d)?;
        worker.sum(&mut total.values)?;
        Ok(total)
    }

    /// What gives a centred row its share of the matrix.
    fn factor(&self, i: usize) -> f64 {
        (self.sample.weight(i) / self.sample.total_weight / self.trace).sqrt()
    }

    /// Writes the vector whose outer product is row `i`'s part of the matrix, from column `first` on.
    fn center(&self, i: usize, first: usize, out: &mut [f64]) {
        let factor = self.factor(i);
        if let Data::Sparse(x) = self.x {
            // Only rows that are narrow come here, and in whole.
            x.copy_row(i, out);
            return out
                .iter_mut()
                .zip(self.means)
                .for_each(|(out, mean)| *out = (*out - mean) * factor);
        }
        with_rows!(self.x, x => vectorized!(Isa::current(), _simd => {
            for ((out, &value), mean) in out.iter_mut().zip(&x.row(i)[first..]).zip(&self.means[first..]) {
                let gap = Into::<f64>::into(value) - mean;
                *out = if gap.is_nan() { 0.0 } else { gap * factor };
            }
        }))
    }
}

fn added(parts: Vec<Matrix>, n: usize, d: usize) -> Result<Matrix> {
    let mut total = Matrix::zeros(n, d)?;
    parts.iter().for_each(|part| add_scaled(&mut total.values, 1.0, &part.values));
    Ok(total)
}

fn leading_of(matrix: Matrix, count: usize, worker: Worker) -> Result<(Vec<f64>, Matrix)> {
    if is_decomposed(matrix.d, count) {
        return first(symmetric_eigen(matrix.rows())?, count);
    }
    let times = &|vectors: Rows, _: Worker| product(vectors.view(), matrix.rows().view());
    Leading { times, count, is_dear: false }.solve(matrix.d, worker)
}

fn first(pairs: (Vec<f64>, Matrix), count: usize) -> Result<(Vec<f64>, Matrix)> {
    Ok((pairs.0[..count].to_vec(), pairs.1.rows().select(0..count)?))
}

struct Leading<'a> {
    times: &'a dyn Fn(Rows, Worker) -> Result<Matrix>,
    count: usize,
    /// Whether each product reads very wide rows.
    is_dear: bool,
}

impl Leading<'_> {
    fn solve(&self, d: usize, worker: Worker) -> Result<(Vec<f64>, Matrix)> {
        // The components belong to the data, so the fit's seed has no say.
        let (mut random, block) = (stream(0, Purpose::Dimension, 1), self.count + SPARE);
        let mut start = Matrix::zeros(block, d)?;
        start.values.fill_with(|| random.random::<f64>() - 0.5);
        first(leading_eigen(self, start, block, worker)?, self.count)
    }
}

impl Eigenproblem for Leading<'_> {
    const BLOCKS: usize = READINGS + 1;

    fn times(&self, vectors: Rows, worker: Worker) -> Result<Matrix> {
        (self.times)(vectors, worker)
    }

    fn corrections(
        &self,
        round: usize,
        values: &[f64],
        residuals: Matrix,
        _: Worker,
    ) -> Result<Option<Matrix>> {
        let is_crowded = self.is_dear && round >= READINGS;
        let tolerance = if is_crowded { CROWDED_TOLERANCE } else { TOLERANCE };
        let is_open = |s: usize| {
            let length = dot(residuals.row(s), residuals.row(s)).sqrt();
            length > tolerance * values[s] + ROUNDING * values[0]
        };
        Ok((0..self.count).any(is_open).then_some(residuals))
    }
}
