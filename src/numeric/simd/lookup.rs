//! Vectors that lie side by side, so that one cell of a sparse row meets them all in one run.

use fearless_simd::{f64x4, prelude::*};

use super::{Isa, vectorized};
use crate::error::Result;
use crate::exec::memory::Aligned;
use crate::numeric::linalg::{CellReader, Cells, Rows, Sparse, spans};

/// Vectors to a quad.
pub const QUAD: usize = 4;

/// For each column, every vector's entry there, padded with zeros to whole quads.
pub struct Lookup {
    values: Aligned<f64>,
    lanes: usize,
    isa: Isa,
}

impl Lookup {
    pub fn zeros(count: usize, d: usize) -> Result<Self> {
        let lanes = count.next_multiple_of(QUAD);
        Ok(Self { values: Aligned::zeroed(lanes.saturating_mul(d))?, lanes, isa: Isa::current() })
    }

    pub fn of(vectors: &[&[f64]]) -> Result<Self> {
        /// Columns that stay in cache while every vector writes to them.
        const BAND: usize = 64;
        let mut lookup = Self::zeros(vectors.len(), vectors[0].len())?;
        let bands = lookup.values.chunks_mut(BAND * lookup.lanes);
        for (columns, band) in spans(0..vectors[0].len(), BAND).zip(bands) {
            for (lane, vector) in vectors.iter().enumerate() {
                let places = band[lane..].iter_mut().step_by(lookup.lanes);
                places.zip(&vector[columns.clone()]).for_each(|(place, entry)| *place = *entry);
            }
        }
        Ok(lookup)
    }

    pub fn of_rows(rows: Rows) -> Result<Self> {
        Self::of(&Vec::from_iter(rows.values.chunks(rows.d)))
    }

    pub fn of_sparse(x: Sparse, rows: &[usize]) -> Result<Self> {
        let (mut lookup, mut reader) =
            (Self::zeros(rows.len(), x.shape().1)?, CellReader::default());
        (0..rows.len()).for_each(|lane| lookup.add(reader.sparse(x, rows[lane]), lane, 1.0));
        Ok(lookup)
    }

    /// The vectors, and the padding.
    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// A row for each column.
    pub fn columns(&self) -> Rows<'_> {
        Rows::new(&self.values, self.lanes)
    }

    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Adds a multiple of a row to one vector.
    pub fn add(&mut self, cells: Cells, lane: usize, factor: f64) {
        let values = &mut self.values[lane..];
        cells.iter().for_each(|(column, value)| values[column * self.lanes] += factor * value);
    }

    /// Adds a multiple of a row to every vector, by a factor for each lane.
    pub fn add_to_all(&mut self, cells: Cells, factors: &[f64]) {
        vectorized!(self.isa, _simd => {
            for (column, value) in cells.iter() {
                let entries = &mut self.values[column * self.lanes..][..self.lanes];
                for (entry, factor) in entries.iter_mut().zip(factors) {
                    *entry += factor * value;
                }
            }
        })
    }

    /// Fills `out` with a row's inner products with the vectors from lane `first` on. Both that and
    /// its length are whole quads.
    pub fn products(&self, cells: Cells, first: usize, out: &mut [f64]) {
        let (quads, stride) = (&self.values.as_chunks().0[first / QUAD..], self.lanes / QUAD);
        vectorized!(self.isa, simd => {
            for (at, out) in (0..).step_by(8).zip(out.as_chunks_mut().0.chunks_mut(8)) {
                let quads = &quads[at..];
                match out.len() {
                    1 => add_up::<_, 1, 4>(simd, cells, quads, stride, out),
                    2 => add_up::<_, 2, 2>(simd, cells, quads, stride, out),
                    3 => add_up::<_, 3, 2>(simd, cells, quads, stride, out),
                    4 => add_up::<_, 4, 1>(simd, cells, quads, stride, out),
                    5 => add_up::<_, 5, 1>(simd, cells, quads, stride, out),
                    6 => add_up::<_, 6, 1>(simd, cells, quads, stride, out),
                    7 => add_up::<_, 7, 1>(simd, cells, quads, stride, out),
                    _ => add_up::<_, 8, 1>(simd, cells, quads, stride, out),
                }
            }
        })
    }
}

/// `QUADS` products, with the cells dealt to `WAYS` sums so that their additions overlap.
#[inline(always)]
fn add_up<S: Simd, const QUADS: usize, const WAYS: usize>(
    simd: S,
    cells: Cells,
    quads: &[[f64; QUAD]],
    stride: usize,
    out: &mut [[f64; QUAD]],
) {
    let mut sums = [[f64x4::splat(simd, 0.0); QUADS]; WAYS];
    let (columns, values) = (cells.columns.as_chunks::<WAYS>(), cells.values.as_chunks::<WAYS>());
    for (columns, values) in columns.0.iter().zip(values.0) {
        for way in 0..WAYS {
            add_cell(simd, &quads[columns[way] as usize * stride..], values[way], &mut sums[way]);
        }
    }
    for (&column, &value) in columns.1.iter().zip(values.1) {
        add_cell(simd, &quads[column as usize * stride..], value, &mut sums[0]);
    }
    for (quad, out) in out[..QUADS].iter_mut().enumerate() {
        let mut total = sums[0][quad];
        for way in &sums[1..] {
            total += way[quad];
        }
        *out = total.to_array();
    }
}

#[inline(always)]
fn add_cell<S: Simd, const QUADS: usize>(
    simd: S,
    entries: &[[f64; QUAD]],
    value: f64,
    sums: &mut [f64x4<S>; QUADS],
) {
    for (sum, entries) in sums.iter_mut().zip(&entries[..QUADS]) {
        *sum = f64x4::load_array_ref(simd, entries).mul_add(value, *sum);
    }
}
