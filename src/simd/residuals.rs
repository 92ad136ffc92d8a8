//! Rows against centres by direct differences in `f64`: the arithmetic that defines every label,
//! and the sums that move the centres.

use fearless_simd::{f64x4, prelude::*};

use super::{Isa, for_quads, four, load, prefetch, vectorized};
use crate::error::Result;
use crate::matrix::{Element, Matrix, Rows, spans};
use crate::memory::Aligned;

/// Four columns of a first vector, then the same four of a second.
type Pair = [[f64; 4]; 2];

/// Two vectors for each cluster, interleaved four columns at a time and padded with zeros, and
/// then four totals.
pub struct Packed {
    values: Aligned<f64>,
    pub k: usize,
    d: usize,
}

impl Packed {
    pub fn zeros(k: usize, d: usize) -> Result<Self> {
        Ok(Self { values: Aligned::zeroed(Self::size(k, d))?, k, d })
    }

    /// The number of doubles.
    pub fn size(k: usize, d: usize) -> usize {
        k * 8 * (d.div_ceil(4) + 1)
    }

    pub fn new(centers: &Matrix, indices: Option<&Matrix>) -> Result<Self> {
        let mut packed = Self::zeros(centers.n, centers.d)?;
        for j in 0..centers.n {
            let pairs = packed.cluster_mut(j);
            for (side, matrix) in std::iter::once(centers).chain(indices).enumerate() {
                let (body, tail) = matrix.row(j).as_chunks::<4>();
                pairs.iter_mut().zip(body).for_each(|(pair, quad)| pair[side] = *quad);
                pairs[body.len()][side][..tail.len()].copy_from_slice(tail);
            }
        }
        Ok(packed)
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.d.div_ceil(4) + 1
    }

    #[inline(always)]
    fn pairs(&self) -> &[Pair] {
        self.values.as_chunks().0.as_chunks().0
    }

    #[inline(always)]
    fn pairs_mut(&mut self) -> &mut [Pair] {
        self.values.as_chunks_mut().0.as_chunks_mut().0
    }

    fn cluster_mut(&mut self, j: usize) -> &mut [Pair] {
        let stride = self.stride();
        &mut self.pairs_mut()[j * stride..][..stride]
    }

    /// Copies out cluster `j`'s first (0) or second (1) vector.
    pub fn vector(&self, j: usize, side: usize, out: &mut [f64]) {
        let pairs = &self.pairs()[j * self.stride()..][..self.stride()];
        let (body, tail) = out.as_chunks_mut::<4>();
        tail.copy_from_slice(&pairs[body.len()][side][..tail.len()]);
        body.iter_mut().zip(pairs).for_each(|(quad, pair)| *quad = pair[side]);
    }

    /// What [`tally`] has added up for cluster `j`.
    pub fn totals(&self, j: usize) -> Totals {
        let [weight, count, cost, size] = self.pairs()[(j + 1) * self.stride() - 1][0];
        Totals { weight, count, cost, size }
    }

    /// A slot that nothing here uses, for one more number to ride along in a sum across ranks.
    pub fn spare(&mut self) -> &mut f64 {
        let last = self.values.len() - 1;
        &mut self.values[last]
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }
}

pub struct Totals {
    pub weight: f64,
    /// Rows of positive weight.
    pub count: f64,
    /// The sum of `w d (d + p)`.
    pub cost: f64,
    /// When leaning, the sum of `w d`. Otherwise that of `|w| d^2`, which bounds the rounding
    /// that rows leave behind as they come and go.
    pub size: f64,
}

/// A row, a cluster, and the weight with which the row joins it or, if negative, leaves it.
pub type Entry = (usize, usize, f64);

/// Squared distance `d^2` and projection `p` of four rows, each against its own cluster. Every
/// lane adds in the same order, so a row's result does not depend on its company.
#[inline(always)]
fn residuals<S: Simd, T: Element, const LEAN: bool>(
    simd: S,
    d: usize,
    rows: [&[T]; 4],
    clusters: [&[Pair]; 4],
) -> (f64x4<S>, f64x4<S>) {
    for lane in 0..4 {
        assert!(rows[lane].len() == d && clusters[lane].len() == d.div_ceil(4));
    }
    let zero = f64x4::splat(simd, 0.0);
    let (mut squares, mut projections) = ([zero; 4], [zero; 4]);
    for_quads!(d, quad, COUNT => {
        for lane in 0..4 {
            // SAFETY: `for_quads` stays within `d` columns, and the lengths were asserted above.
            let (x, [center, index]) = unsafe {
                (load::<S, T, COUNT>(simd, rows[lane], 4 * quad), clusters[lane].get_unchecked(quad))
            };
            let t = x - f64x4::load_array_ref(simd, center);
            squares[lane] = t.mul_add(t, squares[lane]);
            if LEAN {
                projections[lane] = t.mul_add(f64x4::load_array_ref(simd, index), projections[lane]);
            }
        }
    });
    (lane_sums(squares), if LEAN { lane_sums(projections) } else { zero })
}

#[inline(always)]
fn lane_sums<S: Simd>([a, b, c, d]: [f64x4<S>; 4]) -> f64x4<S> {
    let (ab, cd) = (a.unzip_low(b) + a.unzip_high(b), c.unzip_low(d) + c.unzip_high(d));
    ab.unzip_low(cd) + ab.unzip_high(cd)
}

/// The cost `d (d + p)`, twice the loss, from `d^2` and `p`.
#[inline(always)]
pub fn cost(square: f64, projection: f64) -> f64 {
    (square + square.sqrt() * projection).max(0.0)
}

/// Writes `[d^2, p]` for each `(row, cluster)` that `pair` gives.
pub fn measure<T: Element>(
    isa: Isa,
    x: Rows<T>,
    clusters: &Packed,
    pair: impl Fn(usize) -> (usize, usize),
    out: &mut [[f64; 2]],
) {
    let (packed, stride) = (clusters.pairs(), clusters.stride());
    vectorized!(isa, simd => {
        for (group, out) in out.chunks_mut(4).enumerate() {
            let pairs = four!(lane => pair(4 * group + lane.min(out.len() - 1)));
            let (squares, projections) = residuals::<_, T, true>(
                simd,
                x.d,
                four!(lane => x.row(pairs[lane].0)),
                four!(lane => &packed[pairs[lane].1 * stride..][..stride - 1]),
            );
            for (lane, out) in out.iter_mut().enumerate() {
                *out = [squares[lane], projections[lane]];
            }
        }
    })
}

/// Entries that go through each stage of [`tally`] together, so that their roots and divisions
/// overlap.
const TILE: usize = 32;

/// Adds `count` entries to `sums`, with `t` the row less its cluster's centre. The first vector
/// gets `w (1 + p / 2d) t`. When leaning the second gets `w d t`; otherwise `p` is 0.
///
/// Meanwhile it fetches the rows that lie `ahead` rows further on, if that is not 0.
pub fn tally<T: Element, const LEAN: bool>(
    isa: Isa,
    x: Rows<T>,
    clusters: &Packed,
    (count, ahead): (usize, usize),
    entry: impl Fn(usize) -> Entry,
    sums: &mut Packed,
) {
    assert!(x.d == clusters.d && x.d == sums.d && clusters.k == sums.k);
    let (packed, stride, sums) = (clusters.pairs(), clusters.stride(), sums.pairs_mut());
    let mut entries = [(0, 0, 0.0); TILE];
    let mut measured = [[[0.0; 4]; 2]; TILE / 4];
    let mut shares = [Share::default(); TILE];
    vectorized!(isa, simd => {
        for tile in spans(0..count, TILE) {
            let groups = tile.len().div_ceil(4);
            for (at, to) in entries[..4 * groups].iter_mut().enumerate() {
                *to = entry((tile.start + at).min(count - 1));
            }
            let entries = entries.as_chunks::<4>().0;
            for (four, [squares, projections]) in entries.iter().zip(&mut measured).take(groups) {
                let rows = four!(lane => x.row(four[lane].0));
                let clusters = four!(lane => &packed[four[lane].1 * stride..][..stride - 1]);
                let found = residuals::<_, T, LEAN>(simd, x.d, rows, clusters);
                (*squares, *projections) = (found.0.to_array(), found.1.to_array());
            }
            for (group, to) in shares.as_chunks_mut::<4>().0.iter_mut().enumerate().take(groups) {
                let weights = four!(lane => entries[group][lane].2);
                *to = Share::of_four::<_, LEAN>(simd, weights, measured[group]);
            }
            for (&(row, j, _), share) in entries.as_flattened().iter().zip(&shares).take(tile.len()) {
                let row = x.row(row);
                if ahead > 0 {
                    prefetch(row.as_ptr().wrapping_add(ahead * x.d), x.d);
                }
                let (cluster, sum) = (&packed[j * stride..][..stride], &mut sums[j * stride..][..stride]);
                share.add::<_, T, LEAN>(simd, row, cluster, sum);
            }
        }
    })
}

/// What one row adds to its cluster's sums.
#[derive(Clone, Copy, Default)]
struct Share {
    /// In the order of [`Totals`]. When leaning, the last is the factor for the second vector.
    totals: [f64; 4],
    /// The factor for the first vector.
    pull: f64,
}

impl Share {
    #[inline(always)]
    fn of_four<S: Simd, const LEAN: bool>(
        simd: S,
        weights: [f64; 4],
        [squares, projections]: [[f64; 4]; 2],
    ) -> [Self; 4] {
        let weights = f64x4::load_array(simd, weights);
        let (squares, projections) =
            (f64x4::load_array(simd, squares), f64x4::load_array(simd, projections));
        let (zero, one) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 1.0));
        let counts = weights.simd_eq(zero).select(zero, one.copysign(weights));
        let (pulls, costs, sizes) = if LEAN {
            let distances = squares.sqrt();
            // On the centre `p` and `t` are 0, so any positive divisor does.
            let cosines = projections / distances.max(f64::MIN_POSITIVE);
            (
                weights * cosines.mul_add(0.5, one),
                distances.mul_add(projections, squares),
                weights * distances,
            )
        } else {
            (weights, squares, weights.abs() * squares)
        };
        let totals = transpose([weights, counts, weights * costs, sizes]);
        four!(lane => Self { totals: totals[lane].to_array(), pull: pulls[lane] })
    }

    #[inline(always)]
    fn add<S: Simd, T: Element, const LEAN: bool>(
        &self,
        simd: S,
        row: &[T],
        cluster: &[Pair],
        sum: &mut [Pair],
    ) {
        let quads = row.len().div_ceil(4);
        assert!(cluster.len() == quads + 1 && sum.len() == quads + 1);
        let (pull, size) = (f64x4::splat(simd, self.pull), f64x4::splat(simd, self.totals[3]));
        for_quads!(row.len(), quad, COUNT => {
            // SAFETY: `for_quads` stays within the row, and the other lengths were asserted above.
            let (x, [center, _], [first, second]) = unsafe {
                let x = load::<S, T, COUNT>(simd, row, 4 * quad);
                (x, cluster.get_unchecked(quad), sum.get_unchecked_mut(quad))
            };
            let t = x - f64x4::load_array_ref(simd, center);
            t.mul_add(pull, f64x4::load_array_ref(simd, first)).store_array(first);
            if LEAN {
                t.mul_add(size, f64x4::load_array_ref(simd, second)).store_array(second);
            }
        });
        let total = &mut sum[quads][0];
        (f64x4::load_array_ref(simd, total) + f64x4::load_array_ref(simd, &self.totals))
            .store_array(total);
    }
}

#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f64x4<S>; 4]) -> [f64x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) =
        (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [first, second, third, fourth]
}
