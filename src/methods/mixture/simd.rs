//! A mixture's inner loops. Lanes run across rows for the densities, and across columns for the
//! moments. No sum's order depends on the width of the registers.

use fearless_simd::{f64x8, prelude::*};

pub use super::sums::{LANES, Vector};
use crate::numeric::simd::elementwise::exp;
use crate::numeric::simd::{Isa, vectorized};

/// Rows that are whitened together: four vectors, which with four outputs fill the widest registers.
pub const GROUP: usize = 4 * LANES;

/// One column of a group of rows.
pub type Column = [Vector; GROUP / LANES];

/// Whether sixteen sums, and what feeds them, fit in registers.
fn has_wide_registers(isa: Isa) -> bool {
    isa.name() == c"avx512"
}

/// The map `t = W (x - c)` for a lower triangle `W`, four outputs at a time.
pub struct Whitener {
    quads: Vec<Quad>,
}

struct Quad {
    /// The column of `x` that the first of `entries` multiplies.
    first: usize,
    entries: Vec<[f64; 4]>,
    offsets: [f64; 4],
    index: [f64; 4],
}

impl Whitener {
    /// `entry(row, column)` reads `W`.
    pub fn new(
        entry: impl Fn(usize, usize) -> f64,
        whitened_center: &[f64],
        index: &[f64],
    ) -> Self {
        let m = index.len();
        let is_diagonal = (0..m).all(|column| (column + 1..m).all(|row| entry(row, column) == 0.0));
        let quad = |top: usize| {
            let four = |value: &dyn Fn(usize) -> f64| {
                std::array::from_fn(|at| if top + at < m { value(top + at) } else { 0.0 })
            };
            let first = if is_diagonal { top } else { 0 };
            let columns = first..m.min(top + 4);
            Quad {
                first,
                entries: columns.map(|column| four(&|row| entry(row, column))).collect(),
                offsets: four(&|row| -whitened_center[row]),
                index: four(&|row| index[row]),
            }
        };
        Self { quads: (0..m).step_by(4).map(quad).collect() }
    }

    /// Sets `d` and `p` of each row, from the columns of one group after another.
    pub fn apply(&self, isa: Isa, groups: &[Column], m: usize, pairs: &mut [Pairs]) {
        let groups = groups.chunks_exact(m.max(1)).zip(pairs.chunks_exact_mut(GROUP / LANES));
        match has_wide_registers(isa) {
            true => vectorized!(isa, simd => for (x, out) in groups {
                self.apply_to::<_, 4>(simd, x, 0, out);
            }),
            false => vectorized!(isa, simd => for (x, out) in groups {
                for first in 0..GROUP / LANES {
                    self.apply_to::<_, 1>(simd, x, first, out);
                }
            }),
        }
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    fn apply_to<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        columns: &[Column],
        first: usize,
        out: &mut [Pairs],
    ) {
        let zeros = [f64x8::splat(simd, 0.0); WIDTH];
        let (mut squares, mut leans) = (zeros, zeros);
        for quad in &self.quads {
            let mut t = [zeros; 4];
            for output in 0..4 {
                t[output] = [f64x8::splat(simd, quad.offsets[output]); WIDTH];
            }
            for (column, entries) in columns[quad.first..].iter().zip(&quad.entries) {
                for at in 0..WIDTH {
                    let x = f64x8::load_array_ref(simd, &column[first + at]);
                    for output in 0..4 {
                        t[output][at] = x.mul_add(entries[output], t[output][at]);
                    }
                }
            }
            for output in 0..4 {
                for at in 0..WIDTH {
                    squares[at] = t[output][at].mul_add(t[output][at], squares[at]);
                    leans[at] = t[output][at].mul_add(quad.index[output], leans[at]);
                }
            }
        }
        for at in 0..WIDTH {
            squares[at].sqrt().store_array(&mut out[first + at].distance);
            leans[at].store_array(&mut out[first + at].lean);
        }
    }
}

/// A vector of rows in one cluster.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Pairs {
    /// `d`
    pub distance: Vector,
    /// `p`
    pub lean: Vector,
    /// What ties add to the cost, `d (d + p)`.
    pub blur: Vector,
    /// `ln(1 + cost / nu)`, under Student's tails.
    log_cost: Vector,
    /// The log of the share times the density.
    pub log_joint: Vector,
    pub probability: Vector,
}

/// Adds the part of the log generator that depends on the cost to each `log_joint`. `dimensions`
/// counts each row's observed cells.
pub fn add_log_generators(isa: Isa, degrees: f64, dimensions: &[Vector], pairs: &mut [Pairs]) {
    vectorized!(isa, simd => for (pairs, m) in pairs.iter_mut().zip(dimensions) {
        let d = f64x8::load_array_ref(simd, &pairs.distance);
        let mut twice = d * (d + f64x8::load_array_ref(simd, &pairs.lean))
            + f64x8::load_array_ref(simd, &pairs.blur);
        if degrees.is_finite() {
            let log_cost = ln(simd, twice.mul_add(degrees.recip(), 1.0));
            log_cost.store_array(&mut pairs.log_cost);
            twice = log_cost * (f64x8::load_array_ref(simd, m) + degrees);
        }
        let constant = f64x8::load_array_ref(simd, &pairs.log_joint);
        twice.mul_add(-0.5, constant).store_array(&mut pairs.log_joint);
    })
}

/// Sets the probabilities and each row's log density. `pairs` has one cluster after another.
pub fn normalise(isa: Isa, pairs: &mut [Pairs], log_densities: &mut [Vector]) {
    let stride = log_densities.len();
    vectorized!(isa, simd => for (at, log_density) in log_densities.iter_mut().enumerate() {
        let mut top = f64x8::splat(simd, f64::NEG_INFINITY);
        for own in pairs[at..].iter().step_by(stride) {
            top = top.max(f64x8::load_array_ref(simd, &own.log_joint));
        }
        let mut total = f64x8::splat(simd, 0.0);
        for own in pairs[at..].iter_mut().step_by(stride) {
            let ratio = exp(simd, f64x8::load_array_ref(simd, &own.log_joint) - top);
            ratio.store_array(&mut own.probability);
            total += ratio;
        }
        let factor = f64x8::splat(simd, 1.0) / total;
        for own in pairs[at..].iter_mut().step_by(stride) {
            (f64x8::load_array_ref(simd, &own.probability) * factor).store_array(&mut own.probability);
        }
        (top + ln(simd, total)).store_array(log_density);
    })
}

/// What a vector of rows weighs in one cluster's sums.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Factors {
    /// `z`: the row's count times its probability.
    pub count: Vector,
    /// `w = z (nu + m) / (nu + cost)`
    pub weight: Vector,
    /// `w (1 + p / 2d)`
    pub pull: Vector,
    /// `w d`
    pub distance: Vector,
}

/// Sets the factors, and returns the sums of `count`, `weight`, `pull` and `distance`, and of the
/// first two derivatives in `ln nu` of what [`add_log_generators`] adds.
pub fn weigh(
    isa: Isa,
    degrees: f64,
    pairs: &[Pairs],
    (counts, dimensions): (&[Vector], &[Vector]),
    factors: &mut [Factors],
) -> [f64; 6] {
    vectorized!(isa, simd => {
        let mut sums = [f64x8::splat(simd, 0.0); 6];
        for (at, (pairs, factors)) in pairs.iter().zip(factors).enumerate() {
            let d = f64x8::load_array_ref(simd, &pairs.distance);
            let p = f64x8::load_array_ref(simd, &pairs.lean);
            let count = f64x8::load_array_ref(simd, &pairs.probability)
                * f64x8::load_array_ref(simd, &counts[at]);
            let mut weight = count;
            if degrees.is_finite() {
                let m = f64x8::load_array_ref(simd, &dimensions[at]);
                let cost = d * (d + p) + f64x8::load_array_ref(simd, &pairs.blur);
                let inverse = f64x8::splat(simd, 1.0) / (cost + degrees);
                let (power, part) = (m + degrees, cost * inverse);
                weight = count * power * inverse;
                let log_cost = f64x8::load_array_ref(simd, &pairs.log_cost);
                let slope = (power * part - log_cost * degrees) * 0.5;
                sums[4] += count * slope;
                sums[5] += count * (slope + part * (power * part * 0.5 - m));
            }
            let pull = weight * (p / d.max(f64::MIN_POSITIVE)).mul_add(0.5, 1.0);
            *factors = Factors {
                count: count.to_array(),
                weight: weight.to_array(),
                pull: pull.to_array(),
                distance: (weight * d).to_array(),
            };
            sums[0] += count;
            sums[1] += weight;
            sums[2] += pull;
            sums[3] += weight * d;
        }
        sums.map(|sum| sum.to_array().iter().sum())
    })
}

/// Rows whose products are added at once: they stay in the first cache.
pub const BATCH: usize = 32;

/// Adds weighted moments of up to [`BATCH`] `rows` about `center`, each given by its number and
/// four factors. `sums` has rows as wide as `center`: one for each of the `m` columns, rounded up
/// to four, with at least the lower triangle (or the diagonal) of the second moments under the first
/// factor; then the first moments under each factor. `scratch` holds `2 * BATCH` such rows.
pub fn add_moments(
    isa: Isa,
    (rows, center): (&[Vector], &[Vector]),
    batch: &[(usize, [f64; 4])],
    is_diagonal: bool,
    scratch: &mut [Vector],
    sums: &mut [Vector],
) {
    let (width, wide) = (center.len(), has_wide_registers(isa));
    let (residuals, scaled) = scratch.split_at_mut(BATCH * width);
    vectorized!(isa, simd => {
        for (place, &(row, factors)) in batch.iter().enumerate() {
            for (at, center) in center.iter().enumerate() {
                let y = f64x8::load_array_ref(simd, &rows[row * width + at])
                    - f64x8::load_array_ref(simd, center);
                y.store_array(&mut residuals[place * width + at]);
                (y * factors[0]).store_array(&mut scaled[place * width + at]);
            }
        }
        let residuals = &residuals[..batch.len() * width];
        let scaled = scaled.as_flattened().as_chunks::<4>().0;
        let last = sums.len() / (4 * width) - 1;
        for (quad, sums) in sums.chunks_exact_mut(4 * width).enumerate() {
            let mut left = [[0.0; 4]; BATCH];
            for (place, (left, row)) in left.iter_mut().zip(batch).enumerate() {
                *left = if quad == last { row.1 } else { scaled[2 * place * width + quad] };
            }
            let (mut at, end) = match quad == last {
                true => (0, width),
                false => (if is_diagonal { quad / 2 } else { 0 }, quad / 2 + 1),
            };
            while at < end {
                at += match end - at {
                    4.. if wide => add_products::<_, 4>(simd, &left, residuals, at, sums),
                    2.. if wide => add_products::<_, 2>(simd, &left, residuals, at, sums),
                    _ => add_products::<_, 1>(simd, &left, residuals, at, sums),
                };
            }
        }
    })
}

/// Adds `left' right` to the four rows of `sums`, in `WIDTH` vectors from `first`. Returns `WIDTH`.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
fn add_products<S: Simd, const WIDTH: usize>(
    simd: S,
    left: &[[f64; 4]],
    right: &[Vector],
    first: usize,
    sums: &mut [Vector],
) -> usize {
    let width = sums.len() / 4;
    let mut totals = [[f64x8::splat(simd, 0.0); WIDTH]; 4];
    for (left, right) in left.iter().zip(right.chunks_exact(width)) {
        let right = &right[first..first + WIDTH];
        for at in 0..WIDTH {
            let y = f64x8::load_array_ref(simd, &right[at]);
            for row in 0..4 {
                totals[row][at] = y.mul_add(left[row], totals[row][at]);
            }
        }
    }
    for row in 0..4 {
        for at in 0..WIDTH {
            let sum = &mut sums[row * width + first + at];
            (f64x8::load_array_ref(simd, sum) + totals[row][at]).store_array(sum);
        }
    }
    WIDTH
}

/// The logarithm of positive normal numbers: `x = 2^e f` with `f` within a factor `sqrt 2` of 1,
/// and `ln f = 2 atanh((f - 1) / (f + 1))` by its series.
#[inline(always)]
pub fn ln<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
    const MANTISSA: u64 = (1 << 52) - 1;
    // A whole number put in the low bits of this is added to it.
    const SHIFTER: f64 = (1_u64 << 52) as f64;
    // The first term left out is below 1e-16 of the sum.
    const TERMS: usize = 10;
    let bits = x.to_bits() + (1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64x8::from_bits((bits >> 52) | SHIFTER.to_bits()) - (SHIFTER + 1023.0);
    let f = f64x8::from_bits((bits & MANTISSA) + FRAC_1_SQRT_2.to_bits());
    let s = (f - 1.0) / (f + 1.0);
    let (square, mut series) = (s * s, f64x8::splat(simd, 0.0));
    for term in (0..TERMS).rev() {
        series = series.mul_add(square, 2.0 / (2 * term + 1) as f64);
    }
    exponent.mul_add(LN_2, s * series)
}
