//! Loops over rows that treat each column alone, and NaN as a hole.

use fearless_simd::{f64x4, prelude::*};

use super::{Isa, for_quads, four, load, vectorized};
use crate::numeric::linalg::{Element, Rows};

/// Sums over the observed cells of four columns, about the first that counted. An anchor among
/// the values keeps the digits, and leaves a constant column exactly none.
/// They are the anchors, the weights, and the weighted sums of the gaps and of their squares.
pub type Anchored = [[f64; 4]; 4];

/// Adds each row to the sums of the group that `member` gives it, with its weight. A group has
/// `x.d.div_ceil(4)` of the `groups`; a row of any other group, or of weight 0, is left out.
pub fn add_moments<T: Element>(
    isa: Isa,
    x: Rows<T>,
    member: impl Fn(usize) -> (usize, f64),
    groups: &mut [Anchored],
) {
    let quads = x.d.div_ceil(4);
    let count = groups.len() / quads;
    vectorized!(isa, simd => {
        let zero = f64x4::splat(simd, 0.0);
        for (i, row) in x.values.chunks_exact(x.d).enumerate() {
            let (group, weight) = member(i);
            if group >= count || weight == 0.0 {
                continue;
            }
            let (own, weight) = (&mut groups[group * quads..][..quads], f64x4::splat(simd, weight));
            for_quads!(x.d, quad, COUNT => {
                // SAFETY: `for_quads` stays within the row's `x.d` values.
                let values = unsafe { load::<_, T, COUNT>(simd, row, 4 * quad) };
                let (own, seen) = (&mut own[quad], values.simd_eq(values));
                let [anchors, weights, sums, squares] = four!(i => f64x4::load_array(simd, own[i]));
                let anchors = weights.simd_eq(zero).select(values, anchors);
                let gaps = seen.select(values - anchors, zero);
                let (weights, weighted) = (weights + seen.select(weight, zero), gaps * weight);
                let added = [anchors, weights, sums + weighted, squares + weighted * gaps];
                *own = four!(i => added[i].to_array());
            });
        }
    })
}

/// `out = (values - shifts) * factors`, with the last two repeated as often as it takes.
pub fn shift_and_scale(isa: Isa, values: &[f64], shifts: &[f64], factors: &[f64], out: &mut [f64]) {
    vectorized!(isa, _simd => {
        for (out, values) in out.chunks_mut(shifts.len()).zip(values.chunks(shifts.len())) {
            for (((out, value), shift), factor) in out.iter_mut().zip(values).zip(shifts).zip(factors) {
                *out = (value - shift) * factor;
            }
        }
    })
}

/// The largest absolute value that is not NaN, and whether any is.
pub fn largest_observed<T: Element>(isa: Isa, values: &[T]) -> (f64, bool) {
    vectorized!(isa, simd => {
        let (body, tail) = values.as_chunks::<8>();
        let zero = f64x4::splat(simd, 0.0);
        // Sizes cannot cancel, so only a NaN makes their total one.
        let (mut largest, mut total) = ([zero; 2], [zero; 2]);
        for chunk in body {
            for half in 0..2 {
                // SAFETY: a chunk has two halves of four.
                let sizes = unsafe { load::<_, T, 4>(simd, chunk, 4 * half) }.abs();
                largest[half] = sizes.simd_gt(largest[half]).select(sizes, largest[half]);
                total[half] += sizes;
            }
        }
        let tail = tail.iter().map(|&value| value.into().abs());
        let largest = largest[0].max(largest[1]).to_array().into_iter().chain(tail.clone());
        let mut totals = (total[0] + total[1]).to_array().into_iter().chain(tail);
        (largest.fold(0.0, f64::max), totals.any(f64::is_nan))
    })
}
