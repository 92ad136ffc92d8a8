//! A few long vectors side by side, and the dense algebra that the eigensolver does on them.
//!
//! No loop here fuses a multiplication with an addition, so every instruction set rounds alike.

use fearless_simd::{f64x8, prelude::*};

use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory::Aligned;
use crate::numeric::linalg::Matrix;
use crate::numeric::simd::{Isa, vectorized};

/// Vectors to a strip. Their entries for one point fill a cache line.
pub const LANES: usize = 8;
pub type Lanes = [f64; LANES];

/// `width` vectors of length `n`. The lanes past `width` hold zeros.
pub struct Block {
    strips: Vec<Aligned<f64>>,
    pub n: usize,
    pub width: usize,
}

impl Block {
    /// From the entry for each point and vector.
    pub fn from_fn(
        n: usize,
        width: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Result<Self> {
        let mut block = Self::zeros(n, width)?;
        for (number, strip) in block.strips.iter_mut().enumerate() {
            for (i, lanes) in strip.chunks_mut(LANES).enumerate() {
                let columns = number * LANES..width;
                lanes.iter_mut().zip(columns).for_each(|(to, column)| *to = entry(i, column));
            }
        }
        Ok(block)
    }

    pub fn zeros(n: usize, width: usize) -> Result<Self> {
        let strips = (0..width.div_ceil(LANES)).map(|_| Aligned::zeroed(n * LANES));
        Ok(Self { strips: strips.collect::<Result<_>>()?, n, width })
    }

    #[inline(always)]
    pub fn get(&self, point: usize, column: usize) -> f64 {
        self.strips[column / LANES][point * LANES + column % LANES]
    }

    pub fn strip(&self, number: usize) -> &[Lanes] {
        self.strips[number].as_chunks().0
    }

    pub fn strip_mut(&mut self, number: usize) -> &mut [Lanes] {
        self.strips[number].as_chunks_mut().0
    }

    /// Adds each vector of `from`, times its factor, to its fellow here.
    pub fn add_scaled(&mut self, from: &Self, factors: &[f64]) {
        for (number, some) in factors.chunks(LANES).enumerate() {
            let mut factors = [0.0; LANES];
            factors[..some.len()].copy_from_slice(some);
            for (to, from) in self.strip_mut(number).iter_mut().zip(from.strip(number)) {
                (0..LANES).for_each(|lane| to[lane] += factors[lane] * from[lane]);
            }
        }
    }

    /// Runs `task`, which costs about `work`, on each strip with its number.
    pub fn update(
        &mut self,
        work: f64,
        worker: Worker,
        task: impl Fn(usize, &mut [Lanes]) -> Result<()> + Sync,
    ) -> Result<()> {
        let work = work * self.strips.len() as f64;
        worker.for_each(work, self.strips.iter_mut().enumerate(), |_, (number, strip)| {
            task(number, strip.as_chunks_mut().0)
        })
    }

    /// The inner product of each vector with its fellow in `other`.
    pub fn paired_products(&self, other: &Self) -> Vec<f64> {
        let mut sums = vec![[0.0; LANES]; self.strips.len()];
        for (number, sums) in sums.iter_mut().enumerate() {
            for (a, b) in self.strip(number).iter().zip(other.strip(number)) {
                (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
            }
        }
        sums.as_flattened()[..self.width].to_vec()
    }

    /// The inner product of each vector, by row, with each of `other`, by column.
    pub fn products(&self, other: &Self, worker: Worker) -> Result<Matrix> {
        let mut products = Matrix::zeros(self.width, other.width)?;
        let work = (self.n * self.width) as f64 * other.width as f64;
        let bands = products.values.chunks_mut(LANES * other.width.max(1)).enumerate();
        worker.for_each(work, bands, |_, (own, band)| {
            for theirs in 0..other.strips.len() {
                let tile = strip_products(self.strip(own), other.strip(theirs));
                for (row, sums) in band.chunks_mut(other.width).zip(tile) {
                    row[theirs * LANES..].iter_mut().zip(sums).for_each(|(to, sum)| *to = sum);
                }
            }
            Ok(())
        })?;
        Ok(products)
    }

    /// Adds `factor(i, j)` times vector `i` of `from` to vector `j`, for all `i` and `j`.
    pub fn add_mixed(
        &mut self,
        from: &Self,
        factor: &(dyn Fn(usize, usize) -> f64 + Sync),
        worker: Worker,
    ) -> Result<()> {
        let width = self.width;
        self.update((self.n * LANES) as f64 * from.width as f64, worker, |own, to| {
            for theirs in 0..from.strips.len() {
                let mut tile = [[0.0; LANES]; LANES];
                for (i, row) in (theirs * LANES..from.width).zip(&mut tile) {
                    (own * LANES..width).zip(row).for_each(|(j, entry)| *entry = factor(i, j));
                }
                add_strip_mixed(to, from.strip(theirs), &tile);
            }
            Ok(())
        })
    }

    /// `width` new vectors, as [`Self::add_mixed`] would add them.
    pub fn mixed(
        &self,
        width: usize,
        factor: &(dyn Fn(usize, usize) -> f64 + Sync),
        worker: Worker,
    ) -> Result<Self> {
        let mut mixed = Self::zeros(self.n, width)?;
        mixed.add_mixed(self, factor, worker)?;
        Ok(mixed)
    }
}

fn strip_products(a: &[Lanes], b: &[Lanes]) -> [Lanes; LANES] {
    vectorized!(Isa::current(), simd => {
        let mut sums = [f64x8::splat(simd, 0.0); LANES];
        for (a, b) in a.iter().zip(b) {
            let b = f64x8::load_array_ref(simd, b);
            for (sum, &a) in sums.iter_mut().zip(a) {
                *sum += b * a;
            }
        }
        sums.map(|sum| sum.to_array())
    })
}

fn add_strip_mixed(to: &mut [Lanes], from: &[Lanes], tile: &[Lanes; LANES]) {
    vectorized!(Isa::current(), simd => {
        for (to, from) in to.iter_mut().zip(from) {
            let mut sum = f64x8::load_array_ref(simd, to);
            for (row, &value) in tile.iter().zip(from) {
                sum += f64x8::load_array_ref(simd, row) * value;
            }
            *to = sum.to_array();
        }
    })
}
