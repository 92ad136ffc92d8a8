//! Each row's few nearest centres, and its distances to them, in `f32`. They only propose moves, so
//! their rounding needs no bound.

use fearless_simd::{f32x8, prelude::*};

use super::{BATCH, IN_ORDER, Screen, Tile};
use crate::error::Result;
use crate::exec::memory::Aligned;
use crate::methods::centroid::simd::bytes::{middle, unit_scale};
use crate::numeric::linalg::{Data, Element, Matrix, Rows, spans, squared_distance};
use crate::numeric::simd::{Isa, four, prefetch, vectorized};

/// Clusters on a row's list, its own included.
pub const RIVALS: usize = 8;
pub type Rivals = [u32; RIVALS];

impl Screen {
    /// Lists the nearest of `k` centres for each row of `x`, nearest first. A short list repeats its first.
    pub fn rivals(&self, isa: Isa, x: Data, k: usize, out: &mut [Rivals]) -> Result<()> {
        let (n, d) = x.shape();
        let (mut tile, mut norms) = (Tile::new(d)?, [0.0; BATCH]);
        for (batch, out) in spans(0..n, BATCH).zip(out.chunks_mut(BATCH)) {
            self.load(isa, x.slice(batch), &IN_ORDER[..out.len()], &mut tile, &mut norms);
            self.list(isa, &tile.0.as_chunks().0[..d], &norms, k, out);
        }
        Ok(())
    }

    fn list(
        &self,
        isa: Isa,
        columns: &[[f32; BATCH]],
        norms: &[f32; BATCH],
        k: usize,
        out: &mut [Rivals],
    ) {
        // Non-negative floats order as their bits do, whose last few make room for the cluster.
        let numbers = (k.next_power_of_two() - 1) as u32;
        let mut keys = [[0; BATCH]; RIVALS];
        vectorized!(isa, simd => self.lowest_keys(simd, columns, norms, k, numbers, &mut keys));
        for (lane, out) in out.iter_mut().enumerate() {
            *out = std::array::from_fn(|place| {
                keys[if place < k { place } else { 0 }][lane] & numbers
            });
            // Only a row that overflows can have left a key unset.
            out.iter_mut().for_each(|j| *j = (*j).min(k as u32 - 1));
        }
    }

    #[inline(always)]
    fn lowest_keys<S: Simd>(
        &self,
        simd: S,
        columns: &[[f32; BATCH]],
        norms: &[f32; BATCH],
        k: usize,
        numbers: u32,
        out: &mut [[u32; BATCH]; RIVALS],
    ) {
        let lanes = S::f32s::LEN;
        for first in (0..BATCH).step_by(2 * lanes) {
            let mut lowest = [[S::u32s::splat(simd, u32::MAX); RIVALS]; 2];
            for (number, group) in self.groups.chunks_exact(columns.len() + 1).enumerate() {
                let sums = super::products(simd, columns, first, group);
                for half in 0..2 {
                    let norm = S::f32s::from_slice(simd, &norms[first + half * lanes..][..lanes]);
                    for (slot, &sum) in sums[half].iter().enumerate() {
                        let j = 4 * number + slot;
                        if j < k {
                            let bits: S::u32s = (sum + norm).max(0.0).bitcast();
                            let mut key = bits & !numbers | j as u32;
                            for kept in &mut lowest[half] {
                                (*kept, key) = ((*kept).min(key), (*kept).max(key));
                            }
                        }
                    }
                }
            }
            for (half, lowest) in lowest.iter().enumerate() {
                for (keys, out) in lowest.iter().zip(out.iter_mut()) {
                    keys.store_slice(&mut out[first + half * lanes..][..lanes]);
                }
            }
        }
    }
}

/// Centres that can be changed one at a time, about an origin and at a scale that suit `f32`.
pub struct Singles {
    origin: Vec<f64>,
    scale: f64,
    /// Columns, padded with zeros to whole vectors.
    stride: usize,
    centers: Aligned<f32>,
}

impl Singles {
    pub fn new(centers: &Matrix) -> Result<Self> {
        let (origin, stride) = (middle(centers), centers.d.next_multiple_of(8));
        let farthest =
            (0..centers.n).map(|j| squared_distance(centers.row(j), &origin)).fold(0.0, f64::max);
        let scale = 1024.0 * unit_scale(farthest.sqrt());
        let mut singles =
            Self { origin, scale, stride, centers: Aligned::zeroed(centers.n * stride)? };
        (0..centers.n).for_each(|j| singles.set(j, centers.row(j)));
        Ok(singles)
    }

    pub fn set(&mut self, j: usize, center: &[f64]) {
        narrow(center, &self.origin, self.scale, &mut self.centers[j * self.stride..]);
    }

    /// The scaled squared distances of some `rows` of `x` to their rivals.
    pub fn distances<T: Element>(
        &self,
        isa: Isa,
        x: Rows<T>,
        rows: &[usize],
        rivals: &[Rivals],
        out: &mut [[f32; RIVALS]],
    ) -> Result<()> {
        let mut y = Aligned::<f32>::zeroed(self.stride)?;
        vectorized!(isa, simd => {
            for (at, (&row, out)) in rows.iter().zip(out).enumerate() {
                let ahead = rows[(at + 2).min(rows.len() - 1)];
                prefetch(x.row(ahead).as_ptr(), x.d.min(512));
                narrow(x.row(row), &self.origin, self.scale, &mut y);
                let y = y.as_chunks::<8>().0;
                for (rivals, out) in rivals[row].as_chunks::<4>().0.iter().zip(out.as_chunks_mut::<4>().0) {
                    let centers = four!(i => &self.centers[rivals[i] as usize * self.stride..].as_chunks::<8>().0[..y.len()]);
                    let mut sums = [f32x8::splat(simd, 0.0); 4];
                    for (part, y) in y.iter().enumerate() {
                        let y = f32x8::load_array_ref(simd, y);
                        sums = four!(i => {
                            let gap = y - f32x8::load_array_ref(simd, &centers[i][part]);
                            gap.mul_add(gap, sums[i])
                        });
                    }
                    let [a, b, c, d] = four!(i => sums[i].split().0 + sums[i].split().1);
                    let (ab, cd) = (a.unzip_low(b) + a.unzip_high(b), c.unzip_low(d) + c.unzip_high(d));
                    *out = (ab.unzip_low(cd) + ab.unzip_high(cd)).to_array();
                }
            }
        });
        Ok(())
    }
}

#[inline(always)]
fn narrow<T: Element>(row: &[T], origin: &[f64], scale: f64, out: &mut [f32]) {
    for ((out, &value), origin) in out.iter_mut().zip(row).zip(origin) {
        *out = ((value.into() - origin) * scale) as f32;
    }
}
