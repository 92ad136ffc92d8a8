//! The leading eigenvectors of the rows' weighted covariance, over all ranks.

use ndarray::ArrayViewMut2;
use ndarray::linalg::general_mat_mul;
use rand::RngExt;

use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::dense::{product, symmetric_eigen};
use crate::numeric::linalg::leading::{basis_size, leading_eigen};
use crate::numeric::linalg::{Data, Matrix, Rows, add_scaled, spans};
use crate::numeric::random::{Purpose, stream};

/// Up to this many columns, forming the covariance takes less than the products that would stand in
/// for it, unless there are fewer rows still.
const WIDEST_FORMED: usize = 1024;
/// Up to this many, all its eigenvectors take a few milliseconds.
const WIDEST_DECOMPOSED: usize = 192;
/// Values in a tile of centred rows, and the bounds on its rows that keep a product efficient.
const TILE_VALUES: usize = 1 << 17;
const FEWEST_TILE_ROWS: usize = 16;
const MOST_TILE_ROWS: usize = 256;
/// Blocks of rows, each with a sum of its own.
const MOST_BLOCKS: usize = 8;

/// The covariance over its trace, which keeps every product near 1. A hole counts as the mean.
pub struct Covariance<'a> {
    pub x: Data<'a>,
    pub sample: &'a Sample<'a>,
    pub means: &'a [f64],
    /// The sum of the columns' variances, or 1 if that is 0.
    pub trace: f64,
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
    8.0 * d as f64 * (MOST_BLOCKS * (sum + tile) + sum + 5 * basis) as f64
}

fn tile_rows(d: usize) -> usize {
    (TILE_VALUES / d).clamp(FEWEST_TILE_ROWS, MOST_TILE_ROWS)
}

impl Covariance<'_> {
    /// The `count` largest eigenvalues, and their eigenvectors as rows.
    pub fn leading(&self, count: usize, worker: Worker) -> Result<(Vec<f64>, Matrix)> {
        let d = self.means.len();
        // The answer does not depend on the start, so the fit's seed has no say.
        let mut random = stream(0, Purpose::Dimension, 1);
        let random = || random.random::<f64>() - 0.5;
        if !is_formed(self.sample.total_rows, d, count) {
            return leading_eigen(d, count, random, |rows| self.times(Some(rows), worker), worker);
        }
        let formed = self.times(None, worker)?;
        if !is_decomposed(d, count) {
            let times = |rows: Rows| product(rows.view(), formed.rows().view());
            return leading_eigen(d, count, random, times, worker);
        }
        let (mut values, vectors) = symmetric_eigen(formed.rows())?;
        values.truncate(count);
        Ok((values, vectors.rows().select(0..count)?))
    }

    /// Some rows times the matrix; without them, the matrix itself.
    fn times(&self, rows: Option<Rows>, worker: Worker) -> Result<Matrix> {
        let (n, d) = self.x.shape();
        let (count, size) = (rows.map_or(d, |rows| rows.n), tile_rows(d));
        let work = n as f64 * d as f64 * (2 * count + 8) as f64;
        let blocks = spans(0..n, n.div_ceil(MOST_BLOCKS).max(size));
        let sums = worker.map(work, blocks, |worker, block| {
            let (mut sum, mut tile) = (Matrix::zeros(count, d)?, Matrix::zeros(size.min(n), d)?);
            let mut out = ArrayViewMut2::from_shape((count, d), &mut sum.values[..])
                .expect("a matrix holds n x d values");
            for span in spans(block, size) {
                worker.check()?;
                span.clone().enumerate().for_each(|(at, i)| self.center(i, tile.row_mut(at)));
                let tile = tile.rows().slice(0..span.len()).view();
                let scores = rows.map(|rows| product(rows.view(), tile.t())).transpose()?;
                match &scores {
                    Some(scores) => {
                        general_mat_mul(1.0, &scores.rows().view(), &tile, 1.0, &mut out)
                    }
                    None => general_mat_mul(1.0, &tile.t(), &tile, 1.0, &mut out),
                }
            }
            Ok(sum)
        })?;
        let mut total = Matrix::zeros(count, d)?;
        sums.iter().for_each(|sum| add_scaled(&mut total.values, 1.0, &sum.values));
        worker.sum(&mut total.values)?;
        Ok(total)
    }

    /// Writes the vector whose outer product is row `i`'s part of the matrix.
    fn center(&self, i: usize, out: &mut [f64]) {
        let factor = (self.sample.weight(i) / self.sample.total_weight / self.trace).sqrt();
        self.x.copy_row(i, out);
        for (value, mean) in out.iter_mut().zip(self.means) {
            *value = if value.is_nan() { 0.0 } else { (*value - mean) * factor };
        }
    }
}
