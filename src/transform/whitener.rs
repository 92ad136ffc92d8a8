//! The inverse of a Cholesky factor, a lower triangle that grows by rows, and products with it.

use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayViewMut2, ShapeBuilder, s};

use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::dense::product;
use crate::numeric::linalg::{Cholesky, Matrix, Rows, add_scaled, scale, spans};
use crate::numeric::simd::panel::Panel;

/// The first this many rows stay in cache as a panel. The rest take a blocked matrix product, this
/// many at a time, so that little of it is spent above the diagonal.
const BAND: usize = 256;

pub struct Whitener {
    /// Its rows so far. While it grows there are columns to spare.
    pub triangle: Matrix,
    tip: Panel,
}

impl Whitener {
    pub fn new(triangle: Matrix) -> Result<Self> {
        let mut tip = triangle.rows().slice(0..triangle.n.min(BAND)).to_matrix()?;
        tip.keep_columns(tip.n);
        Ok(Self { tip: Panel::new(tip.rows())?, triangle })
    }

    /// Of no rows, with room for `most`.
    pub fn empty(most: usize) -> Result<Self> {
        Self::new(Matrix::with_capacity(most, most)?)
    }

    /// With the pivots of `more` added: the factor of what the rows so far leave of some points,
    /// whose products with those rows are `known`.
    pub fn extended(self, known: &Matrix, more: &Cholesky, worker: Worker) -> Result<Self> {
        let (mut triangle, Cholesky { factor, pivots, .. }) = (self.triangle, more);
        let (old, stride) = (triangle.n, triangle.d);
        let known = known.rows().select(pivots.iter().copied())?;
        let work = (pivots.len() * old * old / 2) as f64;
        let bands = worker.map(work, spans(0..old, BAND), |_, band| {
            let below = triangle.rows().view().slice_move(s![band.start.., band.clone()]);
            product(known.rows().view().slice(s![.., band.start..]), below)
        })?;
        triangle.n += pivots.len();
        triangle.values.resize(triangle.n * stride, 0.0);
        for (at, &pivot) in pivots.iter().enumerate() {
            worker.check()?;
            let (earlier, row) = triangle.values[old * stride..].split_at_mut(at * stride);
            let row = &mut row[..=old + at];
            for (part, band) in row.chunks_mut(BAND).zip(&bands) {
                add_scaled(part, -1.0, band.row(at));
            }
            for (t, earlier) in earlier.chunks(stride).enumerate() {
                add_scaled(row, -factor.row(t)[pivot], earlier);
            }
            row[old + at] = 1.0;
            scale(row, 1.0 / factor.row(at)[pivot]);
        }
        Self::new(triangle)
    }

    /// Writes the products of `x` with some of its `rows` to `out`. A product's bits depend on
    /// neither's company.
    pub fn apply(&self, x: Rows, rows: Range<usize>, out: &mut [f64], stride: usize) {
        if rows.start < BAND {
            self.tip.fill_triangular(x, rows.start..rows.end.min(BAND), out, stride);
        }
        for band in spans(rows.start.max(BAND)..rows.end, BAND) {
            let shape = (x.n, band.len()).strides((stride, 1));
            let mut out = ArrayViewMut2::from_shape(shape, &mut out[band.start - rows.start..])
                .expect("out has a place for each product");
            let part = self.triangle.rows().view().slice_move(s![band.clone(), ..band.end]);
            general_mat_mul(1.0, &x.view().slice(s![.., ..band.end]), &part.t(), 0.0, &mut out);
        }
    }
}
