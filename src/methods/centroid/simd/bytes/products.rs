//! Exact inner products of vectors of bytes, four times as many to an instruction as of `f32`.
//!
//! AVX2 multiplies unsigned by signed bytes, and adds neighbours into 16 bits. So a tile's bytes are
//! raised by [`LEVELS`], and each run of a point starts with what takes that off again. The sums
//! wrap on the way, but end in range: see [`super::Grid::round`].

/// Vectors in a tile.
pub const LANES: usize = 16;
/// Words of four columns whose products are summed in 16 bits.
pub const RUN: usize = 16;
/// Bytes are at most this large, so that two products with raised ones fit 16 bits.
pub const LEVELS: i8 = 90;
/// Points that share one reading of a tile. Their sums fill twelve of AVX2's sixteen registers.
pub const TOGETHER: usize = 6;

/// Four columns of each vector of a tile.
pub type Words = [[u8; 4]; LANES];
/// Four columns of a point, or the two starting sums of a run.
pub type Word = [u8; 4];

/// The instructions that multiply. All give the same products.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Multiplier(Kind);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "aarch64")]
    DotProducts,
    Plain,
}

impl Multiplier {
    pub const PLAIN: Self = Self(Kind::Plain);

    /// The fastest that this processor has.
    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if std::arch::is_x86_feature_detected!("avx2") {
            return Self(Kind::Avx2);
        }
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("dotprod") {
            return Self(Kind::DotProducts);
        }
        Self::PLAIN
    }

    /// Writes the products of each point with each vector of the tile to every `stride`th of `out`.
    #[inline(always)]
    pub fn multiply<const N: usize>(
        self,
        tile: &[Words],
        points: [&[Word]; N],
        out: &mut [[i32; LANES]],
        stride: usize,
    ) {
        assert!(points.iter().all(|point| point.len() == point_words(tile.len())));
        assert!((N - 1) * stride < out.len());
        match self.0 {
            // SAFETY: `fastest` found the instructions, and the lengths were checked above.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { by_avx2(tile, points, out, stride) },
            // SAFETY: as above.
            #[cfg(target_arch = "aarch64")]
            Kind::DotProducts => unsafe { by_dot_products(tile, points, out, stride) },
            Kind::Plain => (0..N).for_each(|at| out[at * stride] = plainly(tile, points[at])),
        }
    }
}

/// The length of a point that has so many words of columns.
pub fn point_words(words: usize) -> usize {
    words + words.div_ceil(RUN)
}

fn plainly(tile: &[Words], point: &[Word]) -> [i32; LANES] {
    let mut sums = [0_i32; LANES];
    for (run, point) in tile.chunks(RUN).zip(point.chunks(RUN + 1)) {
        for (words, factors) in run.iter().zip(&point[1..]) {
            for (sum, word) in sums.iter_mut().zip(words) {
                let product = |at: usize| {
                    (i32::from(word[at]) - i32::from(LEVELS)) * i32::from(factors[at].cast_signed())
                };
                *sum = sum.wrapping_add((0..4).map(product).sum());
            }
        }
    }
    sums
}

/// # Safety
/// The processor has AVX2, and the lengths pass the checks of [`Multiplier::multiply`].
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline(never)]
unsafe fn by_avx2<const N: usize>(
    tile: &[Words],
    points: [&[Word]; N],
    out: &mut [[i32; LANES]],
    stride: usize,
) {
    use std::arch::x86_64::*;
    for (number, run) in tile.chunks(RUN).enumerate() {
        let word = |point: usize, at: usize| {
            // SAFETY: a point has a word for each of a run's, and one before them.
            let word = unsafe { *points[point].get_unchecked(number * (RUN + 1) + at) };
            _mm256_set1_epi32(i32::from_le_bytes(word))
        };
        let mut sums = [[_mm256_setzero_si256(); 2]; N];
        for (point, sums) in sums.iter_mut().enumerate() {
            *sums = [word(point, 0); 2];
        }
        for (at, words) in run.iter().enumerate() {
            // SAFETY: 64 bytes are two vectors, and any bits are valid in either.
            let halves: [__m256i; 2] = unsafe { std::mem::transmute(*words) };
            for (point, sums) in sums.iter_mut().enumerate() {
                let factors = word(point, 1 + at);
                sums[0] = _mm256_add_epi16(sums[0], _mm256_maddubs_epi16(halves[0], factors));
                sums[1] = _mm256_add_epi16(sums[1], _mm256_maddubs_epi16(halves[1], factors));
            }
        }
        for (point, sums) in sums.into_iter().enumerate() {
            for (half, sum) in sums.into_iter().enumerate() {
                let wide = _mm256_madd_epi16(sum, _mm256_set1_epi16(1));
                // SAFETY: `out` has a place for each point, of which this is a half.
                unsafe {
                    let total = out.as_mut_ptr().add(point * stride).cast::<__m256i>().add(half);
                    let earlier = if number == 0 {
                        _mm256_setzero_si256()
                    } else {
                        _mm256_loadu_si256(total)
                    };
                    _mm256_storeu_si256(total, _mm256_add_epi32(earlier, wide));
                }
            }
        }
    }
}

/// # Safety
/// The processor has Arm's dot products.
#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "dotprod")]
unsafe fn by_dot_products<const N: usize>(
    tile: &[Words],
    points: [&[Word]; N],
    out: &mut [[i32; LANES]],
    stride: usize,
) {
    use std::arch::aarch64::*;
    let mut sums = [[vdupq_n_s32(0); 4]; N];
    for (at, words) in tile.iter().enumerate() {
        // SAFETY: 64 bytes are four vectors, and any bits are valid in either.
        let mut quarters: [int8x16_t; 4] = unsafe { std::mem::transmute(*words) };
        for quarter in &mut quarters {
            *quarter = vsubq_s8(*quarter, vdupq_n_s8(LEVELS));
        }
        for (sums, point) in sums.iter_mut().zip(points) {
            let factors = vdupq_n_s32(i32::from_le_bytes(point[at + at / RUN + 1]));
            for (sum, quarter) in sums.iter_mut().zip(quarters) {
                // SAFETY: it touches only these registers. Stable Rust has no function for it yet.
                unsafe {
                    std::arch::asm!(
                        "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
                        inout(vreg) *sum, in(vreg) quarter, in(vreg) factors,
                        options(pure, nomem, nostack)
                    );
                }
            }
        }
    }
    for (at, sums) in sums.into_iter().enumerate() {
        // SAFETY: four vectors are sixteen sums.
        out[at * stride] = unsafe { std::mem::transmute::<[int32x4_t; 4], [i32; LANES]>(sums) };
    }
}
