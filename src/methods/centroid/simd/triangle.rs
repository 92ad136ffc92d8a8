//! Sums of the rows of a symmetric matrix, by cluster, from its lower triangle alone. Memory is the
//! limit here, so each entry is read once and serves both its row and its column.

use fearless_simd::{f64x8, prelude::*};

use crate::error::Result;
use crate::exec::memory::Aligned;
use crate::numeric::linalg::Rows;
use crate::numeric::simd::{Isa, four, prefetch, vectorized};

/// A row's cluster, and its factor in each of that cluster's two sums.
pub type Term = (usize, [f64; 2]);

/// Eight columns of each of two sums.
type Octets = [[f64; 8]; 2];

/// What some rows of one cluster add, as far as the diagonal.
pub struct Band {
    along: Aligned<f64>,
    across: Aligned<f64>,
}

impl Band {
    /// The `rows` ascend, and share a cluster.
    pub fn new(isa: Isa, matrix: Rows, terms: &[Term], k: usize, rows: &[usize]) -> Result<Self> {
        let mut along = Aligned::zeroed(16 * (rows[rows.len() - 1] / 8 + 1))?;
        let mut across = Aligned::zeroed(16 * k * rows.len().div_ceil(8))?;
        let mut mirrored = Aligned::zeroed(16 * k * 4)?;
        let groups = (0..rows.len()).step_by(8).zip(octets(&mut across).chunks_mut(k));
        for (start, across) in groups {
            let (along, rows) = (octets(&mut along), &rows[start..]);
            let mirrored = octets(&mut mirrored).as_chunks_mut().0;
            vectorized!(isa, simd => add_tiles(simd, matrix, terms, rows, along, mirrored, across));
            add_fringe(matrix, terms, rows, along, across);
        }
        Ok(Self { along, across })
    }

    /// The first columns of their own cluster's sums, which get each entry for its row.
    pub fn along(&self) -> &[Octets] {
        self.along.as_chunks().0.as_chunks().0
    }

    /// For each eight rows, their columns of all `k` sums, which get each entry for its mirror image.
    pub fn across(&self) -> &[Octets] {
        self.across.as_chunks().0.as_chunks().0
    }
}

fn octets(values: &mut [f64]) -> &mut [Octets] {
    values.as_chunks_mut().0.as_chunks_mut().0
}

/// The 8 x 8 tiles that the first eight `rows` all have below the diagonal. Neighbouring columns
/// often share a cluster, so `mirrored` has four accumulators for each, which start and end at 0.
#[inline(always)]
fn add_tiles<S: Simd>(
    simd: S,
    matrix: Rows,
    terms: &[Term],
    rows: &[usize],
    along: &mut [Octets],
    mirrored: &mut [[Octets; 4]],
    across: &mut [Octets],
) {
    let (tiles, row) = (rows[0] / 8, |at: usize| matrix.row(rows[at.min(rows.len() - 1)]));
    let values: [_; 8] = std::array::from_fn(|lane| &row(lane).as_chunks::<8>().0[..tiles]);
    let next: [_; 8] = std::array::from_fn(|lane| row(8 + lane).as_ptr());
    let factors: [_; 8] =
        std::array::from_fn(|lane| rows.get(lane).map_or([0.0; 2], |&i| terms[i].1));
    for (at, (along, columns)) in
        along[..tiles].iter_mut().zip(terms.as_chunks::<8>().0).enumerate()
    {
        let mut tile = [f64x8::splat(simd, 0.0); 8];
        let mut sums = load(simd, along);
        for lane in 0..8 {
            prefetch(next[lane].wrapping_add(8 * at), 1);
            tile[lane] = f64x8::load_array_ref(simd, &values[lane][at]);
            sums = add(sums, tile[lane], factors[lane]);
        }
        *along = [sums[0].to_array(), sums[1].to_array()];
        let tile = shuffle(shuffle(shuffle(tile)));
        for (lane, &(j, factors)) in columns.iter().enumerate() {
            let to = &mut mirrored[j][lane % 4];
            let sums = add(load(simd, to), tile[lane], factors);
            *to = [sums[0].to_array(), sums[1].to_array()];
        }
    }
    for (across, parts) in across.iter_mut().zip(mirrored) {
        let [a, b, c, d] = four!(lane => load(simd, &std::mem::take(&mut parts[lane])));
        for side in 0..2 {
            across[side] = (a[side] + b[side] + (c[side] + d[side])).to_array();
        }
    }
}

/// The rest of the first eight `rows`, up to the diagonal.
fn add_fringe(
    matrix: Rows,
    terms: &[Term],
    rows: &[usize],
    along: &mut [Octets],
    across: &mut [Octets],
) {
    for (lane, &i) in rows.iter().take(8).enumerate() {
        for (m, &value) in matrix.row(i)[..=i].iter().enumerate().skip(rows[0] / 8 * 8) {
            let (j, mirror) = if m < i { terms[m] } else { Term::default() };
            for side in 0..2 {
                along[m / 8][side][m % 8] += value * terms[i].1[side];
                across[j][side][lane] += value * mirror[side];
            }
        }
    }
}

/// Three of these transpose a tile.
#[inline(always)]
fn shuffle<S: Simd>(tile: [f64x8<S>; 8]) -> [f64x8<S>; 8] {
    let [(a, b), (c, d), (e, f), (g, h)] = four!(at => tile[at].interleave(tile[at + 4]));
    [a, b, c, d, e, f, g, h]
}

#[inline(always)]
fn load<S: Simd>(simd: S, [first, second]: &Octets) -> [f64x8<S>; 2] {
    [f64x8::load_array_ref(simd, first), f64x8::load_array_ref(simd, second)]
}

#[inline(always)]
fn add<S: Simd>(sums: [f64x8<S>; 2], values: f64x8<S>, factors: [f64; 2]) -> [f64x8<S>; 2] {
    [values.mul_add(factors[0], sums[0]), values.mul_add(factors[1], sums[1])]
}
