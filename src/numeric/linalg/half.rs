//! Half-precision numbers, which Rust does not have yet.

use bytemuck::{Pod, Zeroable};

/// A half-precision number (IEEE 754 binary16), by its bits.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct Half(pub u16);

// SAFETY: it is a `u16` and nothing else.
unsafe impl Zeroable for Half {}
// SAFETY: as above.
unsafe impl Pod for Half {}

impl From<Half> for f64 {
    #[inline(always)]
    fn from(Half(bits): Half) -> Self {
        // Without branches or subnormal operands, so that loops over it are vectorised.
        const REBIAS: u32 = (127 - 15) << 23;
        const LEAST_STEP: f32 = 1.0 / (1 << 24) as f32;
        let (sign, size) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7fff));
        let normal = (size << 13) + if size >= 0x7c00 { 2 * REBIAS } else { REBIAS };
        let subnormal = (size.cast_signed() as f32 * LEAST_STEP).to_bits();
        f32::from_bits(sign | if size < 0x400 { subnormal } else { normal }).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_has_the_value_that_the_standard_gives_it() {
        for bits in 0..=u16::MAX {
            let (exponent, fraction) =
                (i32::from(bits >> 10 & 31), f64::from(bits & 1023) / 1024.0);
            let size = match exponent {
                0 => fraction * 2_f64.powi(-14),
                31 if fraction == 0.0 => f64::INFINITY,
                31 => f64::NAN,
                _ => (1.0 + fraction) * 2_f64.powi(exponent - 15),
            };
            let (found, expected) =
                (f64::from(Half(bits)), if bits >> 15 == 1 { -size } else { size });
            assert!(found.to_bits() == expected.to_bits() || (found.is_nan() && size.is_nan()));
        }
    }
}
