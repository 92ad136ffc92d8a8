//! What completed rows leave out of the gradient: the holes' own scatter, and the part of the index
//! that they hide.

use fearless_simd::{f64x8, prelude::*};

use super::tile::Tile;
use crate::error::Result;
use crate::exec::memory;
use crate::methods::mixture::holes::{Bundle, Completion, load};
use crate::methods::mixture::sums::{LANES, Moment, Sums, Vector, padded};
use crate::numeric::simd::vectorized;

/// Sums for a bundle of clusters.
pub struct Hidden {
    /// For each incomplete row of a tile, its factors `count` and `distance`.
    pub factors: Vec<[Vector; 2]>,
    /// Half of what is added to the second moments; the other half is its transpose.
    second: Vec<Vector>,
    pull: Vec<Vector>,
    unseen: Vec<Vector>,
    /// The multiple of the index's direction that is added to `unseen`.
    along: Vector,
}

#[inline(always)]
fn add_to<S: Simd>(simd: S, sum: &mut Vector, term: f64x8<S>) {
    (load(simd, sum) + term).store_array(sum);
}

/// As the function of that name in `density`.
#[inline(always)]
fn volume_slope<S: Simd>(simd: S, square: &Vector, m: usize) -> f64x8<S> {
    let q = (f64x8::splat(simd, 1.0) - load(simd, square)).sqrt();
    (q * (m as f64 / 2.0) + 1.0) / (q * q * (q + 1.0))
}

impl Hidden {
    pub fn new(m: usize) -> Result<Self> {
        let (second, pull, unseen) =
            (memory::zeroed(m * m)?, memory::zeroed(m)?, memory::zeroed(m)?);
        Ok(Self { factors: Vec::new(), second, pull, unseen, along: Vector::default() })
    }

    pub fn add(&mut self, tile: &Tile, bundle: &Bundle, filled: &mut Completion) {
        let m = self.pull.len();
        vectorized!(tile.isa, simd => {
            let whole_slope = volume_slope(simd, &bundle.square, m);
            for (incomplete, [count, distance]) in tile.incomplete.iter().zip(&self.factors) {
                if *count == Vector::default() {
                    continue;
                }
                let holes = &tile.holes[incomplete.holes.clone()];
                filled.complete(simd, &tile.rows[incomplete.row * padded(m)..][..m], holes, bundle);
                let (count, distance) = (load(simd, count), load(simd, distance));
                let slope = count * volume_slope(simd, &filled.seen_square, m - holes.len());
                add_to(simd, &mut self.along, count * whole_slope - slope);
                for (residual, direction) in filled.residuals.iter_mut().zip(&bundle.direction) {
                    (distance * load(simd, residual) + slope * load(simd, direction)).store_array(residual);
                }
                let pushes = &filled.residuals;
                for (place, (&hole, unseen)) in holes.iter().zip(&filled.unseen).enumerate() {
                    let (half, second) = (load(simd, unseen) * 0.5, &mut self.second[hole * m..][..m]);
                    add_to(simd, &mut self.unseen[hole], slope * load(simd, unseen));
                    add_to(simd, &mut self.pull[hole], -distance * half);
                    let scatters = &filled.scatter[place * holes.len()..];
                    for ((&other, scatter), also) in holes.iter().zip(scatters).zip(&filled.unseen) {
                        let entry = count * load(simd, scatter) * 0.5 + slope * half * load(simd, also);
                        add_to(simd, &mut second[other], entry);
                    }
                    for (sum, push) in second.iter_mut().zip(pushes) {
                        add_to(simd, sum, -half * load(simd, push));
                    }
                }
            }
        })
    }

    /// Of the bundle with this `number`.
    pub fn add_to_sums(&self, number: usize, bundle: &Bundle, sums: &mut Sums) {
        let m = self.pull.len();
        for (lane, j) in (number * LANES..sums.totals.len()).take(LANES).enumerate() {
            for a in 0..m {
                sums.first_mut(j, Moment::Pull)[a] += self.pull[a][lane];
                sums.first_mut(j, Moment::Unseen)[a] +=
                    self.unseen[a][lane] + self.along[lane] * bundle.direction[a][lane];
                (0..m).for_each(|b| sums.add_to_second(j, (a, b), self.second[a * m + b][lane]));
            }
        }
    }
}
