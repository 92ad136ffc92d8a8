//! Products with the covariance of sparse rows. The means come off the products, never off the rows.

use super::Covariance;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{CellReader, Matrix, Rows, Sparse, add_scaled, dot, spans};
use crate::numeric::simd::lookup::Lookup;

/// Rows to a task, and vectors to one.
const BLOCK: usize = 512;
const BAND: usize = 16;

/// Takes rows to their scores along some vectors, about a mean.
pub struct Projection {
    vectors: Lookup,
    of_mean: Vec<f64>,
}

impl Projection {
    pub fn new(vectors: Rows, mean: &[f64]) -> Result<Self> {
        let of_mean = vectors.values.chunks(vectors.d).map(|vector| dot(vector, mean)).collect();
        Ok(Self { vectors: Lookup::of_rows(vectors)?, of_mean })
    }

    pub fn scores(&self, x: Sparse, worker: Worker) -> Result<Matrix> {
        let (n, count) = (x.shape().0, self.of_mean.len());
        let mut scores = Matrix::zeros(n, count)?;
        let blocks = spans(0..n, BLOCK).zip(scores.values.chunks_mut(BLOCK * count));
        worker.for_each((2 * x.stored() * count) as f64, blocks, |_, (rows, out)| {
            let (mut reader, mut products) =
                (CellReader::default(), vec![0.0; self.vectors.lanes()]);
            for (row, out) in rows.zip(out.chunks_mut(count)) {
                self.vectors.products(reader.sparse(x, row), 0, &mut products);
                out.copy_from_slice(&products[..count]);
                add_scaled(out, -1.0, &self.of_mean);
            }
            Ok(())
        })?;
        Ok(scores)
    }
}

/// The matrix `Z` of this rank's centred and weighted rows, for which the covariance is `Z' Z`.
pub struct Centered<'a> {
    pub x: Sparse<'a>,
    pub of: &'a Covariance<'a>,
}

impl Centered<'_> {
    /// `Z v` for each of some vectors with an entry for each column.
    pub fn times(&self, vectors: Rows, worker: Worker) -> Result<Matrix> {
        let scores = Projection::new(vectors, self.of.means)?.scores(self.x, worker)?;
        let mut images = Matrix::zeros(vectors.n, scores.n)?;
        for row in 0..scores.n {
            let (factor, places) = (self.of.factor(row), images.values[row..].iter_mut());
            places.step_by(scores.n).zip(scores.row(row)).for_each(|(to, own)| *to = factor * own);
        }
        Ok(images)
    }

    /// `Z' u` for each of some vectors with an entry for each row.
    pub fn transposed_times(&self, vectors: Rows, worker: Worker) -> Result<Matrix> {
        let (n, d) = self.x.shape();
        let mut images = Matrix::zeros(vectors.n, d)?;
        let bands = spans(0..vectors.n, BAND).zip(images.values.chunks_mut(BAND * d));
        worker.for_each(
            (4 * self.x.stored() * vectors.n) as f64,
            bands,
            |worker, (band, out)| {
                let (mut sums, mut reader) = (Lookup::zeros(band.len(), d)?, CellReader::default());
                let (mut factors, mut totals) = ([0.0; BAND], [0.0; BAND]);
                for row in 0..n {
                    if row % BLOCK == 0 {
                        worker.check()?;
                    }
                    let own = self.of.factor(row);
                    band.clone()
                        .zip(&mut factors)
                        .for_each(|(s, to)| *to = own * vectors.row(s)[row]);
                    sums.add_to_all(reader.sparse(self.x, row), &factors);
                    add_scaled(&mut totals, 1.0, &factors);
                }
                for (column, mean) in self.of.means.iter().enumerate() {
                    let entries = sums.columns().row(column).iter().zip(totals);
                    let places = out[column..].iter_mut().step_by(d);
                    places.zip(entries).for_each(|(to, (sum, total))| *to = sum - total * mean);
                }
                Ok(())
            },
        )?;
        Ok(images)
    }
}
