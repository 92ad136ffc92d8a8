//! Loops along one array.

use fearless_simd::{f64x8, prelude::*};

use super::panel::STRIP;
use super::{Isa, four, prefetch, vectorized};
use crate::numeric::linalg::{Element, add_scaled};

/// The largest absolute value, or NaN if there is one.
pub fn largest_magnitude<T: Element>(isa: Isa, values: &[T]) -> f64 {
    vectorized!(isa, _simd => {
        // Without their signs, doubles order as their bits do, with NaN on top.
        let mut largest = 0;
        for &value in values {
            largest = largest.max(value.into().abs().to_bits() as i64);
        }
        f64::from_bits(largest as u64)
    })
}

pub fn sum_of_roots(isa: Isa, values: &[f64]) -> f64 {
    vectorized!(isa, simd => {
        let (body, tail) = values.as_chunks::<8>();
        let mut sums = f64x8::splat(simd, 0.0);
        for chunk in body {
            sums += f64x8::load_array_ref(simd, chunk).sqrt();
        }
        sums.to_array().iter().sum::<f64>() + tail.iter().map(|value| value.sqrt()).sum::<f64>()
    })
}

/// Replaces each `v` by `exp(factor * v)`, where that product is not positive.
pub fn exp_scaled(isa: Isa, values: &mut [f64], factor: f64) {
    vectorized!(isa, simd => {
        let (body, tail) = values.as_chunks_mut::<8>();
        for chunk in body {
            exp(simd, f64x8::load_array_ref(simd, chunk) * factor).store_array(chunk);
        }
        if !tail.is_empty() {
            let mut padded = [0.0; 8];
            padded[..tail.len()].copy_from_slice(tail);
            let result = exp(simd, f64x8::load_array(simd, padded) * factor);
            tail.copy_from_slice(&result.to_array()[..tail.len()]);
        }
    })
}

/// `exp(x) = 2^m exp(f)` with `|f| <= ln(2) / 2`, to about two units in the last place. Results
/// too small to be normal numbers are 0.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    // Adding this rounds to a whole number and leaves it, with the exponent's bias, in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0 + 1023.0;
    // ln 2 in two parts, of which the first times `m` is exact.
    const LN2_HIGH: f64 = f64::from_bits(std::f64::consts::LN_2.to_bits() & !0xffff_ffff);
    const LN2_LOW: f64 = 4.749_325_039_031_672_6e-7;
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut power) = ([1.0; 14], 1);
        while power < 14 {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    let rounded = x.mul_add(std::f64::consts::LOG2_E, ROUNDER);
    let m = rounded - ROUNDER;
    let f = m.mul_add(-LN2_LOW, m.mul_add(-LN2_HIGH, x));
    // Even and odd powers apart halve the chain of dependent operations.
    let square = f * f;
    let (mut even, mut odd) = (f64x8::splat(simd, TAYLOR[12]), f64x8::splat(simd, TAYLOR[13]));
    for power in [10, 8, 6, 4, 2, 0] {
        even = even.mul_add(square, TAYLOR[power]);
        odd = odd.mul_add(square, TAYLOR[power + 1]);
    }
    let result = odd.mul_add(f, even) * f64x8::from_bits(rounded.to_bits() << 52);
    x.simd_gt(-708.0).select(result, f64x8::splat(simd, 0.0))
}

/// For each of the two sums, adds every row times its factor for that sum. The columns past the
/// last multiple of 8 may round differently.
pub fn add_rows(isa: Isa, rows: &[(&[f64], [f64; 2])], first: &mut [f64], second: &mut [f64]) {
    let width = first.len();
    let (first, first_tail) = first.as_chunks_mut::<8>();
    let (second, second_tail) = second[..width].as_chunks_mut::<8>();
    vectorized!(isa, simd => {
        for start in (0..rows.len()).step_by(4) {
            let row = |at: usize| rows[at.min(rows.len() - 1)].0;
            let values = four!(lane => &row(start + lane).as_chunks::<8>().0[..first.len()]);
            let next = four!(lane => row(start + 4 + lane).as_ptr());
            let factors = four!(lane => rows.get(start + lane).map_or([0.0; 2], |row| row.1));
            for (at, (first, second)) in first.iter_mut().zip(&mut *second).enumerate() {
                let mut sums = [f64x8::load_array(simd, *first), f64x8::load_array(simd, *second)];
                for lane in 0..4 {
                    prefetch(next[lane].wrapping_add(8 * at), 1);
                    let x = f64x8::load_array_ref(simd, &values[lane][at]);
                    sums = [x.mul_add(factors[lane][0], sums[0]), x.mul_add(factors[lane][1], sums[1])];
                }
                (*first, *second) = (sums[0].to_array(), sums[1].to_array());
            }
        }
    });
    for (row, factors) in rows {
        add_scaled(first_tail, factors[0], &row[width / 8 * 8..]);
        add_scaled(second_tail, factors[1], &row[width / 8 * 8..]);
    }
}

/// One step of k-means++ on some rows. Lane 0 of `distances` is the latest centre, which lowers
/// `nearest`. Returns, for each lane, the weighted sum of `nearest` if that lane were a centre.
pub fn potentials(
    isa: Isa,
    distances: &[[f64; STRIP]],
    nearest: &mut [f64],
    weights: Option<&[f64]>,
) -> [f64; STRIP] {
    vectorized!(isa, simd => {
        let mut sums = [f64x8::splat(simd, 0.0); 2];
        for (i, (distances, nearest)) in distances.iter().zip(nearest).enumerate() {
            *nearest = if distances[0] < *nearest { distances[0] } else { *nearest };
            let weight = weights.map_or(1.0, |weights| weights[i]);
            let lowered = f64x8::load_array_ref(simd, distances).min(*nearest);
            sums = [sums[1], lowered.mul_add(weight, sums[0])];
        }
        (sums[0] + sums[1]).to_array()
    })
}
