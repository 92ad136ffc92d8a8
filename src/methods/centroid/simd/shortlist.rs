//! Narrows a row's cheapest clusters down to a few in `f32`, with lanes across clusters: one row
//! alone fills the vectors.
//!
//! Rows are shifted to the centres' middle and scaled by a power of two. With `y` such a row and
//! `z` a centre, the cost made from `|y|^2 - 2 y.z + |z|^2` is within `slack * (|y|^2 + |z|^2)` of
//! the truth, as in the screen.

use fearless_simd::{f32x16, prelude::*};

use crate::error::Result;
use crate::exec::memory::{self, Aligned};
use crate::methods::centroid::loss::cost_lanes;
use crate::numeric::linalg::{Element, Matrix, Rows, add_scaled, dot, spans};
use crate::numeric::simd::{Isa, vectorized};

const LANES: usize = 16;
/// Points whose products with a row are summed side by side.
const STRIP: usize = 2 * LANES;
/// Rows that share one reading of the points. Their sums fill twelve of AVX2's sixteen registers.
const TOGETHER: usize = 3;
/// Scaled rows whose squared length passes this rule no cluster out, well short of overflow.
const LARGEST: f32 = 1e30;
/// Covers products that underflow.
const SMALLEST: f32 = 1e-25;

pub struct Shortlister {
    isa: Isa,
    k: usize,
    origin: Vec<f64>,
    scale: f64,
    /// The points `-2 z`, and after them any indices `u`, in strips, column by column. A strip
    /// starts with what its sums start from: `|z|^2`, or `-u.z`.
    strips: Aligned<f32>,
    /// `slack * |z|^2` for each cluster.
    errors: Vec<f32>,
    slack: f32,
    lean: bool,
}

impl Shortlister {
    pub fn new(isa: Isa, centers: &Matrix, indices: Option<&Matrix>) -> Result<Self> {
        let (k, d, lean) = (centers.n, centers.d, indices.is_some());
        let mut origin = memory::zeroed(d)?;
        (0..k).for_each(|j| add_scaled(&mut origin, 1.0 / k as f64, centers.row(j)));
        let offsets = |j| centers.row(j).iter().zip(&origin).map(|(c, o)| c - o);
        let reach = (0..k).flat_map(offsets).map(f64::abs).fold(0.0, f64::max);
        let scale = if reach > 1e-200 { libm::ldexp(1.0, -libm::ilogb(reach)) } else { 1.0 };
        // Three sums of `d` terms make a squared distance, and a lean brings five times as much again.
        let slack = (d + 8) as f32 * f32::EPSILON / 2.0 * if lean { 8.0 } else { 3.0 };

        let padded = k.next_multiple_of(STRIP);
        let mut strips = Aligned::zeroed((padded << usize::from(lean)) * (d + 1))?;
        let mut put = |point: usize, start: f64, factor: f64, values: &[f64]| {
            let strip = &mut strips.as_chunks_mut::<STRIP>().0[point / STRIP * (d + 1)..][..=d];
            let entries = std::iter::once(start).chain(values.iter().map(|value| factor * value));
            strip.iter_mut().zip(entries).for_each(|(to, entry)| to[point % STRIP] = entry as f32);
        };
        let (mut errors, mut z) = (memory::zeroed(padded)?, memory::zeroed(d)?);
        for (j, error) in errors[..k].iter_mut().enumerate() {
            z.iter_mut().zip(offsets(j)).for_each(|(z, offset)| *z = offset * scale);
            *error = slack * dot(&z, &z) as f32;
            put(j, dot(&z, &z), -2.0, &z);
            if let Some(u) = indices.map(|indices| indices.row(j)) {
                put(padded + j, -dot(u, &z), 1.0, u);
            }
        }
        (k..padded).for_each(|j| put(j, f64::from(100.0 * LARGEST), 0.0, &[]));
        Ok(Self { isa, k, origin, scale, strips, errors, slack, lean })
    }

    /// Gives `take` each row's number and, in rising order, at least `m` clusters. Every other
    /// cluster costs the row more than `m` of those do.
    pub fn for_each<T: Element>(
        &self,
        x: Rows<T>,
        m: usize,
        mut take: impl FnMut(usize, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let (padded, together) = (self.errors.len(), TOGETHER.min(x.n));
        let points = padded << usize::from(self.lean);
        let mut scratch = memory::zeroed::<f32>(together * (x.d + points) + padded)?;
        let (shifted, rest) = scratch.split_at_mut(together * x.d);
        let (products, uppers) = rest.split_at_mut(together * points);
        let mut listed = Vec::new();
        for rows in spans(0..x.n, TOGETHER) {
            vectorized!(self.isa, simd => {
                for (i, y) in rows.clone().zip(shifted.chunks_exact_mut(x.d)) {
                    for ((y, &value), origin) in y.iter_mut().zip(x.row(i)).zip(&self.origin) {
                        *y = ((value.into() - origin) * self.scale) as f32;
                    }
                }
                match rows.len() {
                    1 => self.multiply::<_, 1>(simd, shifted, products),
                    2 => self.multiply::<_, 2>(simd, shifted, products),
                    _ => self.multiply::<_, TOGETHER>(simd, shifted, products),
                }
            });
            for (at, i) in rows.enumerate() {
                let (y, products) = (&shifted[at * x.d..][..x.d], &mut products[at * points..]);
                listed.clear();
                vectorized!(self.isa, simd => self.list(simd, y, products, uppers, m, &mut listed));
                take(i, &listed)?;
            }
        }
        Ok(())
    }

    /// Writes the sums of each of `ROWS` rows with every point.
    #[inline(always)]
    fn multiply<S: Simd, const ROWS: usize>(&self, simd: S, shifted: &[f32], out: &mut [f32]) {
        let d = self.origin.len();
        let points = self.strips.len() / (d + 1);
        let mut rows = [&shifted[..d]; ROWS];
        for (at, row) in rows.iter_mut().enumerate() {
            *row = &shifted[at * d..][..d];
        }
        let columns = self.strips.as_chunks::<LANES>().0.as_chunks::<2>().0;
        for (number, strip) in columns.chunks_exact(d + 1).enumerate() {
            let [low, high] = &strip[0];
            let start = [f32x16::load_array_ref(simd, low), f32x16::load_array_ref(simd, high)];
            let mut sums = [start; ROWS];
            for (column, halves) in strip[1..][..d].iter().enumerate() {
                for (half, factors) in halves.iter().enumerate() {
                    let factors = f32x16::load_array_ref(simd, factors);
                    for (sums, row) in sums.iter_mut().zip(rows) {
                        sums[half] = factors.mul_add(row[column], sums[half]);
                    }
                }
            }
            for (at, [low, high]) in sums.into_iter().enumerate() {
                let out = &mut out[at * points + number * STRIP..][..STRIP];
                low.store_slice(&mut out[..LANES]);
                high.store_slice(&mut out[LANES..]);
            }
        }
    }

    /// Lists the clusters whose bound below is within the `m`th lowest bound above.
    #[inline(always)]
    fn list<S: Simd>(
        &self,
        simd: S,
        y: &[f32],
        products: &mut [f32],
        uppers: &mut [f32],
        m: usize,
        listed: &mut Vec<u32>,
    ) {
        let norm = squared_length(y);
        // The bound is of first order, and very long rows are past it. NaN fails here too.
        if !(norm < LARGEST && self.slack < 0.1) {
            listed.extend(0..self.k as u32);
            return;
        }
        let (lowers, projections) = products.split_at_mut(self.errors.len());
        let mut lowest = f32x16::splat(simd, f32::MAX);
        for first in (0..lowers.len()).step_by(LANES) {
            let lanes = first..first + LANES;
            let mut costs = (f32x16::from_slice(simd, &lowers[lanes.clone()]) + norm).max(0.0);
            if self.lean {
                let projections = f32x16::from_slice(simd, &projections[lanes.clone()]);
                costs = cost_lanes(costs, costs.sqrt(), projections);
            }
            let errors = f32x16::from_slice(simd, &self.errors[lanes.clone()])
                + (norm * self.slack + SMALLEST);
            (costs - errors).store_slice(&mut lowers[lanes.clone()]);
            (costs + errors).store_slice(&mut uppers[lanes]);
            lowest = lowest.min(costs + errors);
        }
        // Each lane's lowest is some cluster's own, so a few of them give a bound at less cost.
        let mut lowest = lowest.to_array();
        let among = if m <= LANES * 2 / 3 { &mut lowest[..] } else { &mut uppers[..self.k] };
        let bound = *among.select_nth_unstable_by(m - 1, f32::total_cmp).1;
        for (number, lowers) in (0..).zip(lowers.as_chunks::<LANES>().0) {
            let mut within = f32x16::load_array_ref(simd, lowers).simd_le(bound).to_bitmask();
            while within != 0 {
                listed.push(number * LANES as u32 + within.trailing_zeros());
                within &= within - 1;
            }
        }
    }
}

#[inline(always)]
fn squared_length(y: &[f32]) -> f32 {
    let ((body, tail), mut lanes) = (y.as_chunks::<8>(), [0.0; 8]);
    for values in body {
        (0..8).for_each(|lane| lanes[lane] += values[lane] * values[lane]);
    }
    lanes.iter().sum::<f32>() + tail.iter().map(|value| value * value).sum::<f32>()
}
