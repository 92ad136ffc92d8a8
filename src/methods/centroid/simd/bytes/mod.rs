//! Vectors rounded to a byte a column, each on a step of its own, with a bound on what that loses.

pub mod products;
#[cfg(test)]
mod tests;

use fearless_simd::{f32x16, prelude::*};

use crate::error::Result;
use crate::exec::memory::{self, Aligned};
use crate::numeric::linalg::{Data, Matrix, with_rows};
use crate::numeric::simd::{Isa, vectorized};
use products::{LANES, LEVELS, Multiplier, RUN, Word, Words, point_words};

/// A scaled vector whose squared length passes this is not rounded, well short of overflow.
const LARGEST: f32 = 1e30;
/// Covers what underflows.
const SMALLEST: f32 = 1e-15;
/// The longest that the columns of one 16-bit sum may be before rounding, which adds at most
/// `sqrt(32) / 2`. By Cauchy and Schwarz, the product of two such is below 2^15.
const LONGEST_PART: f32 = 178.0;

pub fn multiplier(isa: Isa) -> Multiplier {
    if matches!(isa, Isa::Plain(_)) { Multiplier::PLAIN } else { Multiplier::fastest() }
}

/// Each column's middle value among up to 31 of the points, which far ones do not sway.
pub fn middle(points: &Matrix) -> Vec<f64> {
    let (stride, mut column) = (points.n.div_ceil(31), Vec::new());
    let median = |j: usize| {
        column.clear();
        column.extend((0..points.n).step_by(stride).map(|i| points.row(i)[j]));
        let place = column.len() / 2;
        *column.select_nth_unstable_by(place, f64::total_cmp).1
    };
    (0..points.d).map(median).collect()
}

/// The power of two that takes `size` to about 1.
pub fn unit_scale(size: f64) -> f64 {
    if size > 1e-200 { libm::ldexp(1.0, -libm::ilogb(size).min(900)) } else { 1.0 }
}

/// What is known of a scaled vector `y`, which is about `step` times its bytes.
#[derive(Clone, Copy, Default)]
pub struct Rounded {
    pub step: f32,
    /// `|y|^2`, or infinity if it could not be rounded.
    pub square: f32,
    /// The length of what rounding took off.
    pub error: f32,
}

/// Rounds one vector at a time, and holds its bytes.
pub struct Grid {
    isa: Isa,
    scaled: Vec<[f32; 16]>,
    bytes: Vec<Word>,
    words: usize,
}

impl Grid {
    pub fn new(isa: Isa, d: usize) -> Result<Self> {
        let (scaled, bytes) =
            (memory::zeroed(d.div_ceil(16))?, memory::zeroed(4 * d.div_ceil(16))?);
        Ok(Self { isa, scaled, bytes, words: d.div_ceil(4) })
    }

    /// Rounds `(x[row] - origin) * scale`. The step keeps each byte within [`LEVELS`], and each
    /// half of a run within [`LONGEST_PART`].
    pub fn round(&mut self, x: Data, row: usize, origin: &[f64], scale: f64) -> Rounded {
        /// Adding this leaves the nearest whole number in the last bits.
        const WHOLE: f32 = 1.5 * (1 << 23) as f32;
        let Self { scaled, bytes, .. } = self;
        vectorized!(self.isa, simd => {
            with_rows!(x, x => for ((y, &value), origin) in scaled.as_flattened_mut().iter_mut().zip(x.row(row)).zip(origin) {
                *y = ((Into::<f64>::into(value) - origin) * scale) as f32;
            });
            let zero = f32x16::splat(simd, 0.0);
            let (mut largest, mut longest, mut square) = (zero, 0.0, 0.0);
            for run in scaled.chunks(RUN / 4) {
                let mut squares = zero;
                for y in run {
                    let y = f32x16::load_array_ref(simd, y);
                    (squares, largest) = (y.mul_add(y, squares), largest.max(y.abs()));
                }
                let eight = squares.split().0 + squares.split().1;
                let [a, b, c, d] = (eight.split().0 + eight.split().1).to_array();
                (longest, square) = (f32::max(longest, f32::max(a + b, c + d)), square + (a + b + (c + d)));
            }
            // NaN fails here too.
            if !(0.0..LARGEST).contains(&square) {
                bytes.fill([0; 4]);
                return Rounded { step: 0.0, square: f32::INFINITY, error: 0.0 };
            }
            let step = (largest.reduce_max() / f32::from(LEVELS)).max(longest.sqrt() / LONGEST_PART).max(SMALLEST);
            let mut lost = zero;
            for place in scaled.iter_mut() {
                let y = f32x16::load_array_ref(simd, place);
                let shifted = y.mul_add(1.0 / step, f32x16::splat(simd, WHOLE));
                let rest = (shifted - WHOLE).mul_add(-step, y);
                lost = rest.mul_add(rest, lost);
                shifted.store_array(place);
            }
            for (byte, y) in bytes.as_flattened_mut().iter_mut().zip(scaled.as_flattened_mut()) {
                *byte = y.to_bits() as u8;
            }
            // The padding must be 0 for the next vector.
            scaled.last_mut().expect("there is a column").fill(0.0);
            Rounded { step, square, error: lost.reduce_sum().sqrt() + SMALLEST }
        })
    }

    fn bytes(&self) -> &[Word] {
        &self.bytes[..self.words]
    }
}

/// Vectors side by side, [`LANES`] to a tile.
pub struct Tiles {
    bytes: Aligned<u8>,
    words: usize,
}

impl Tiles {
    pub fn new(count: usize, d: usize) -> Result<Self> {
        let words = d.div_ceil(4);
        let mut bytes = Aligned::zeroed(count.next_multiple_of(LANES) * 4 * words)?;
        bytes.fill(LEVELS.cast_unsigned());
        Ok(Self { bytes, words })
    }

    /// To the grid's latest vector.
    pub fn set(&mut self, i: usize, grid: &Grid) {
        let tile = self.bytes.as_chunks_mut::<4>().0.as_chunks_mut::<LANES>().0;
        for (words, word) in tile[i / LANES * self.words..].iter_mut().zip(grid.bytes()) {
            // Raised by 128 and lowered again, so that no byte borrows from the next.
            let raised = u32::from_le_bytes(*word) ^ 0x8080_8080;
            words[i % LANES] = (raised - (128 - LEVELS as u32) * 0x0101_0101).to_le_bytes();
        }
    }

    #[inline(always)]
    pub fn tile(&self, number: usize) -> &[Words] {
        &self.bytes.as_chunks().0.as_chunks().0[number * self.words..][..self.words]
    }
}

/// Vectors one after another.
pub struct Points {
    words: Vec<Word>,
    length: usize,
}

impl Points {
    pub fn new(count: usize, d: usize) -> Result<Self> {
        let length = point_words(d.div_ceil(4));
        Ok(Self { words: memory::zeroed(count * length)?, length })
    }

    /// To the grid's latest vector.
    pub fn set(&mut self, i: usize, grid: &Grid) {
        let point = &mut self.words[i * self.length..][..self.length];
        vectorized!(grid.isa, _simd => for (to, run) in point.chunks_mut(RUN + 1).zip(grid.bytes().chunks(RUN)) {
            // Both halves of a word at once, with each byte raised by 128 so that none is negative.
            let mut sums = 0_u32;
            for (to, word) in to[1..].iter_mut().zip(run) {
                let raised = u32::from_le_bytes(*word) ^ 0x8080_8080;
                (*to, sums) = (*word, sums.wrapping_add((raised & 0x00ff_00ff) + (raised >> 8 & 0x00ff_00ff)));
            }
            let start = |sum: u32| ((256 * run.len() as i32 - sum.cast_signed()) * i32::from(LEVELS)) as u16;
            to[0] = (u32::from(start(sums & 0xffff)) | u32::from(start(sums >> 16)) << 16).to_le_bytes();
        })
    }

    #[inline(always)]
    pub fn point(&self, i: usize) -> &[Word] {
        &self.words[i * self.length..][..self.length]
    }
}
