//! Rows at length 1, for the cosine metric, and for TF-IDF once each column has its weight.
//!
//! A row's length is lost, so centres have no way back: they go in and come out as they are.

use std::sync::Arc;

use super::{Loading, Mapped, Transform};
use crate::data::bytes::{Reader, Writer};
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{CellReader, Data, Matrix, Rows, SparseRows, scale, spans};

/// Squares are added in this many sums by their column, so that a sparse row gets a dense one's bits.
const LANES: usize = 8;
/// Below this, a squared length may have lost digits to underflow; and the factor that lifts it.
const TINY: f64 = 1e-280;
const LIFT: f64 = 1e170;
/// No sum of finite weights gives an inverse document frequency above this.
const LARGEST_IDF: f64 = 1e3;

/// A row of zeros stays as it is.
pub struct UnitLength {
    d: usize,
    /// Each column's inverse document frequency, under TF-IDF.
    pub idf: Option<Arc<[f64]>>,
}

impl UnitLength {
    pub const TAG: &str = "unit_length";

    pub fn new(d: usize) -> Self {
        Self { d, idf: None }
    }

    /// With the weights `1 + ln((1 + n) / (1 + df))`, where `df` of the `n` rows are not 0 in a column.
    pub fn tfidf(x: Data, sample: &Sample, worker: Worker) -> Result<Self> {
        let (n, d) = x.shape();
        let (mut frequencies, mut reader) = (memory::zeroed::<f64>(d)?, CellReader::default());
        for rows in spans(0..n, 256) {
            worker.check()?;
            for row in rows {
                let columns = reader.read(x, row, false).columns;
                columns.iter().for_each(|&at| frequencies[at as usize] += sample.weight(row));
            }
        }
        worker.sum(&mut frequencies)?;
        let idf = |own: &f64| 1.0 + libm::log((1.0 + sample.total_weight) / (1.0 + own));
        Ok(Self { d, idf: Some(frequencies.iter().map(idf).collect()) })
    }

    pub fn load(reader: &mut Reader, &Loading { width: d, .. }: &Loading) -> Result<Self> {
        let idf: Vec<f64> = reader.list()?;
        let valid = [0, d].contains(&idf.len()) && idf.iter().all(|&w| w > 0.0 && w < LARGEST_IDF);
        require!(valid, Format, "its weights for TF-IDF do not suit {d} columns");
        Ok(Self { d, idf: (!idf.is_empty()).then(|| idf.into()) })
    }
}

/// What brings a row of these `values` to length 1, given the `square` of that.
fn factor(values: &[f64], squares: [f64; LANES]) -> Result<f64> {
    let square: f64 = squares.iter().sum();
    require!(
        !square.is_nan(),
        NotFinite,
        "x has NaN, but scale \"tfidf\" and metric \"cosine\" need the length of the whole row"
    );
    if square >= TINY {
        return Ok(square.sqrt().recip());
    }
    let lifted: f64 = values.iter().map(|value| (value * LIFT) * (value * LIFT)).sum();
    let factor = if lifted > 0.0 { LIFT / lifted.sqrt() } else { 1.0 };
    require!(factor.is_finite(), Numeric, "a row of x is too short to have a direction; rescale x");
    Ok(factor)
}

impl Transform for UnitLength {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        self.d
    }

    fn work(&self, n: usize) -> f64 {
        8.0 * n as f64 * self.d as f64
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        out.copy_from_slice(x.values);
        for row in out.chunks_mut(self.d) {
            let weights = self.idf.as_deref().unwrap_or_default();
            row.iter_mut().zip(weights).for_each(|(value, weight)| *value *= weight);
            let (mut squares, (body, tail)) = ([0.0; LANES], row.as_chunks::<LANES>());
            let mut add = |values: &[f64]| {
                squares.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * value)
            };
            body.iter().for_each(|values| add(values));
            add(tail);
            scale(row, factor(row, squares)?);
        }
        Ok(())
    }

    fn map_sparse<'a>(&self, mut x: SparseRows<'a>, worker: Worker) -> Result<Mapped<'a>> {
        const BLOCK: usize = 1024;
        self.idf.iter().for_each(|weights| x.scale_columns(weights));
        let (rows, mut factors) = (x.rows(), memory::zeroed(x.rows().shape().0)?);
        let blocks = spans(0..factors.len(), BLOCK).zip(factors.chunks_mut(BLOCK));
        worker.for_each(8.0 * rows.stored() as f64, blocks, |_, (block, factors)| {
            let mut reader = CellReader::default();
            for (row, out) in block.zip(factors) {
                let (cells, mut squares) = (reader.sparse(rows, row), [0.0; LANES]);
                cells.iter().for_each(|(column, value)| squares[column % LANES] += value * value);
                *out = factor(cells.values, squares)?;
            }
            Ok(())
        })?;
        x.scale_rows(factors.into_iter());
        Ok(Mapped::Sparse(x))
    }

    fn map_centers(&self, centers: Rows) -> Result<Matrix> {
        centers.to_matrix()
    }

    fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        mapped.rows().to_matrix()
    }

    fn map_directions(&self, directions: Rows) -> Result<Matrix> {
        directions.to_matrix()
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        out.put(&self.idf.as_deref().unwrap_or_default())
    }
}
