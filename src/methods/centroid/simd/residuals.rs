//! Rows against centres by direct differences in `f64`: the arithmetic that defines every label,
//! and the sums that move the centres.

use fearless_simd::{f64x4, prelude::*};

use crate::error::Result;
use crate::exec::memory::Aligned;
use crate::methods::centroid::loss::{cost_lanes, pull_lanes};
use crate::numeric::linalg::{Data, Element, Matrix, Rows, spans};
use crate::numeric::simd::wide::with_wide;
use crate::numeric::simd::{Isa, for_quads, four, load, prefetch, vectorized};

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

    fn check<T>(&self, x: Rows<T>) {
        assert!(x.d == self.d && x.n.checked_mul(x.d) == Some(x.values.len()));
        assert!(self.values.len() == Self::size(self.k, self.d));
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

    /// What [`accumulate`] has added up for cluster `j`.
    pub fn totals(&self, j: usize) -> Totals {
        let [weight, count, cost, size] = self.pairs()[(j + 1) * self.stride() - 1][0];
        Totals { weight, count, cost, size }
    }

    /// Gives cluster `j` its first vector or both, and its totals.
    pub fn set(
        &mut self,
        j: usize,
        vectors: &Matrix,
        Totals { weight, count, cost, size }: Totals,
    ) {
        let (totals, pairs) = self.cluster_mut(j).split_last_mut().expect("a cluster has totals");
        totals[0] = [weight, count, cost, size];
        for side in 0..vectors.n {
            let quads = pairs.iter_mut().zip(vectors.row(side).chunks(4));
            quads.for_each(|(pair, quad)| {
                pair[side].iter_mut().zip(quad).for_each(|(to, own)| *to = *own)
            });
        }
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

/// Where a row starts among the values of `x`, and a cluster among the pairs of a [`Packed`].
type Place = (usize, usize);

/// Checks a row and a cluster once, so that the loops over their columns need not.
#[inline(always)]
fn place<T>(x: Rows<T>, clusters: &Packed, row: usize, cluster: usize) -> Place {
    assert!(row < x.n && cluster < clusters.k);
    (row * x.d, cluster * clusters.stride())
}

/// `own`, but 0 where `x` has a hole, if it may have any.
#[inline(always)]
fn where_observed<S: Simd, const HOLES: bool>(simd: S, x: f64x4<S>, own: f64x4<S>) -> f64x4<S> {
    if HOLES { x.simd_eq(x).select(own, f64x4::splat(simd, 0.0)) } else { own }
}

/// Squared distance `d^2` and projection `p` of four rows, each against its own cluster. Every
/// lane adds in the same order, so a row's result does not depend on its company.
///
/// # Safety
/// The places come from [`place`], for rows and clusters that passed [`Packed::check`].
#[inline(always)]
unsafe fn residuals<S: Simd, T: Element, const LEAN: bool, const HOLES: bool>(
    simd: S,
    x: Rows<T>,
    clusters: &[Pair],
    places: [Place; 4],
) -> (f64x4<S>, f64x4<S>) {
    let zero = f64x4::splat(simd, 0.0);
    let (mut squares, mut projections) = ([zero; 4], [zero; 4]);
    for_quads!(x.d, quad, COUNT => {
        for (lane, (row, cluster)) in places.into_iter().enumerate() {
            // SAFETY: each place starts a whole row and cluster, within which `for_quads` stays.
            let (x, [center, index]) = unsafe {
                let x = load::<S, T, COUNT>(simd, x.values, row + 4 * quad);
                (x, clusters.get_unchecked(cluster + quad))
            };
            let t = where_observed::<_, HOLES>(simd, x, x - f64x4::load_array_ref(simd, center));
            squares[lane] = t.mul_add(t, squares[lane]);
            if LEAN {
                projections[lane] = t.mul_add(f64x4::load_array_ref(simd, index), projections[lane]);
            }
        }
    });
    (lane_sums(squares), if LEAN { lane_sums(projections) } else { zero })
}

#[inline(always)]
pub(super) fn lane_sums<S: Simd>([a, b, c, d]: [f64x4<S>; 4]) -> f64x4<S> {
    let (ab, cd) = (a.unzip_low(b) + a.unzip_high(b), c.unzip_low(d) + c.unzip_high(d));
    ab.unzip_low(cd) + ab.unzip_high(cd)
}

/// Writes `[d^2, p]` for each `(row, cluster)` that `pair` gives.
pub fn measure(
    isa: Isa,
    x: Data,
    clusters: &Packed,
    pair: impl Fn(usize) -> (usize, usize),
    out: &mut [[f64; 2]],
) {
    for part in x.parts(out.len()) {
        let (first, picked) = (part.start, x.pick(part.clone().map(|i| pair(i).0)));
        let is_copy = picked.is_copy();
        let pair = |i: usize| {
            let (row, cluster) = pair(first + i);
            (if is_copy { i } else { row }, cluster)
        };
        with_wide!(picked, x => measure_wide(isa, x, clusters, pair, &mut out[part]));
    }
}

fn measure_wide<T: Element>(
    isa: Isa,
    x: Rows<T>,
    clusters: &Packed,
    pair: impl Fn(usize) -> (usize, usize),
    out: &mut [[f64; 2]],
) {
    clusters.check(x);
    vectorized!(isa, simd => {
        for (group, out) in out.chunks_mut(4).enumerate() {
            let places = four!(lane => {
                let (row, cluster) = pair(4 * group + lane.min(out.len() - 1));
                place(x, clusters, row, cluster)
            });
            // SAFETY: the shapes were checked above, and `place` made the places.
            let (squares, projections) =
                unsafe { residuals::<_, T, true, false>(simd, x, clusters.pairs(), places) };
            for (lane, out) in out.iter_mut().enumerate() {
                *out = [squares[lane], projections[lane]];
            }
        }
    })
}

/// Entries that go through each stage of [`accumulate`] together, so that their roots and divisions
/// overlap.
const TILE: usize = 32;

/// Adds `count` entries to `sums`, with `t` the row less its cluster's centre. The first vector
/// gets `w (1 + p / 2d) t`. When leaning the second gets `w d t`; otherwise `p` is 0.
///
/// Meanwhile it fetches the rows that lie `ahead` rows further on.
pub fn accumulate<const LEAN: bool>(
    isa: Isa,
    x: Data,
    clusters: &Packed,
    count: usize,
    ahead: usize,
    entry: impl Fn(usize) -> Entry,
    sums: &mut Packed,
) {
    add_entries::<LEAN, false>(isa, x, clusters, count, ahead, entry, (sums, &mut []))
}

/// [`accumulate`] where NaN is a hole, whose `t` is 0. Over the cells that are not, the first
/// vector of `observed` gets `w`, and when leaning the second gets `w d`.
pub fn accumulate_observed<const LEAN: bool>(
    isa: Isa,
    x: Data,
    clusters: &Packed,
    count: usize,
    ahead: usize,
    entry: impl Fn(usize) -> Entry,
    [sums, observed]: [&mut Packed; 2],
) {
    add_entries::<LEAN, true>(isa, x, clusters, count, ahead, entry, (sums, observed.pairs_mut()))
}

fn add_entries<const LEAN: bool, const HOLES: bool>(
    isa: Isa,
    x: Data,
    clusters: &Packed,
    count: usize,
    ahead: usize,
    entry: impl Fn(usize) -> Entry,
    (sums, observed): (&mut Packed, &mut [Pair]),
) {
    for part in x.parts(count) {
        let picked = x.pick(part.clone().map(|i| entry(i).0));
        let (first, is_copy) = (part.start, picked.is_copy());
        let entry = |i: usize| {
            let (row, cluster, weight) = entry(first + i);
            (if is_copy { i } else { row }, cluster, weight)
        };
        let (count, ahead, out) =
            (part.len(), if is_copy { 0 } else { ahead }, (&mut *sums, &mut *observed));
        with_wide!(picked, x => add_wide::<_, LEAN, HOLES>(isa, x, clusters, count, ahead, entry, out));
    }
}

fn add_wide<T: Element, const LEAN: bool, const HOLES: bool>(
    isa: Isa,
    x: Rows<T>,
    clusters: &Packed,
    count: usize,
    ahead: usize,
    entry: impl Fn(usize) -> Entry,
    (sums, observed): (&mut Packed, &mut [Pair]),
) {
    clusters.check(x);
    sums.check(x);
    assert!(clusters.k == sums.k);
    let (packed, sums) = (clusters.pairs(), sums.pairs_mut());
    let mut places = [[(0, 0); 4]; TILE / 4];
    let mut measured = [[[0.0; 4]; 3]; TILE / 4];
    let mut shares = [[Share::default(); 4]; TILE / 4];
    vectorized!(isa, simd => {
        for tile in spans(0..count, TILE) {
            let groups = tile.len().div_ceil(4).min(TILE / 4);
            for group in 0..groups {
                let entries = four!(lane => entry((tile.start + 4 * group + lane).min(count - 1)));
                let four = four!(lane => place(x, clusters, entries[lane].0, entries[lane].1));
                // SAFETY: the shapes were checked above, and `place` made the places.
                let (squares, projections) = unsafe { residuals::<_, T, LEAN, HOLES>(simd, x, packed, four) };
                places[group] = four;
                measured[group] =
                    [four!(lane => entries[lane].2), squares.to_array(), projections.to_array()];
            }
            for group in 0..groups {
                shares[group] = Share::of_four::<_, LEAN>(simd, measured[group]);
            }
            let rows = places.as_flattened().iter().zip(shares.as_flattened());
            for (&place, share) in rows.take(tile.len()) {
                // SAFETY: as above; the sums have the shape of the clusters.
                unsafe { share.add::<_, T, LEAN, HOLES>(simd, x, packed, place, ahead * x.d, (sums, observed)) };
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
        [weights, squares, projections]: [[f64; 4]; 3],
    ) -> [Self; 4] {
        let weights = f64x4::load_array(simd, weights);
        let (squares, projections) =
            (f64x4::load_array(simd, squares), f64x4::load_array(simd, projections));
        let (zero, one) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 1.0));
        let counts = weights.simd_eq(zero).select(zero, one.copysign(weights));
        let (pulls, costs, sizes) = if LEAN {
            let distances = squares.sqrt();
            (
                weights * pull_lanes(simd, distances, projections),
                cost_lanes(squares, distances, projections),
                weights * distances,
            )
        } else {
            (weights, squares, weights.abs() * squares)
        };
        let totals = transpose([weights, counts, weights * costs, sizes]);
        four!(lane => Self { totals: totals[lane].to_array(), pull: pulls[lane] })
    }

    /// # Safety
    /// As for [`residuals`], with `sums` of the same shape as `clusters`.
    #[inline(always)]
    unsafe fn add<S: Simd, T: Element, const LEAN: bool, const HOLES: bool>(
        &self,
        simd: S,
        x: Rows<T>,
        clusters: &[Pair],
        (row, cluster): Place,
        ahead: usize,
        (sums, observed): (&mut [Pair], &mut [Pair]),
    ) {
        let (pull, size) = (f64x4::splat(simd, self.pull), f64x4::splat(simd, self.totals[3]));
        for_quads!(x.d, quad, COUNT => {
            prefetch(x.values.as_ptr().wrapping_add(row + 4 * quad + ahead), 1);
            // SAFETY: the place starts a whole row and cluster, within which `for_quads` stays.
            let (x, [center, _], [first, second]) = unsafe {
                let x = load::<S, T, COUNT>(simd, x.values, row + 4 * quad);
                (x, clusters.get_unchecked(cluster + quad), sums.get_unchecked_mut(cluster + quad))
            };
            let t = where_observed::<_, HOLES>(simd, x, x - f64x4::load_array_ref(simd, center));
            t.mul_add(pull, f64x4::load_array_ref(simd, first)).store_array(first);
            if LEAN {
                t.mul_add(size, f64x4::load_array_ref(simd, second)).store_array(second);
            }
            if HOLES {
                let amounts = [f64x4::splat(simd, self.totals[0]), size];
                for (sum, amount) in observed[cluster + quad].iter_mut().zip(amounts).take(1 + usize::from(LEAN)) {
                    (f64x4::load_array_ref(simd, sum) + where_observed::<_, true>(simd, x, amount)).store_array(sum);
                }
            }
        });
        let total = &mut sums[cluster + x.d.div_ceil(4)][0];
        (f64x4::load_array_ref(simd, total) + f64x4::load_array_ref(simd, &self.totals))
            .store_array(total);
    }
}

#[inline(always)]
pub(super) fn transpose<S: Simd>([a, b, c, d]: [f64x4<S>; 4]) -> [f64x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) =
        (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [first, second, third, fourth]
}
