//! Vector inner loops, each written once and compiled for every instruction set.

pub mod columns;
pub mod elementwise;
pub mod lookup;
pub mod panel;
pub mod wide;

use std::ffi::CStr;
use std::sync::OnceLock;

use fearless_simd::{Fallback, Level, f64x4, prelude::*};

use super::linalg::Element;

/// An instruction set, with the proof that this processor has it.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Plain(Fallback),
}

impl Isa {
    /// Those that this processor has, widest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            Level::new().as_neon().map(Self::Neon),
            Some(Self::Plain(Fallback::new())),
        ]
        .into_iter()
        .flatten()
    }

    /// The one that `GEOMEXP_SIMD` names, if the processor has it, and otherwise the widest.
    pub fn current() -> Self {
        static CHOSEN: OnceLock<Isa> = OnceLock::new();
        *CHOSEN.get_or_init(|| {
            let wanted = std::env::var("GEOMEXP_SIMD").unwrap_or_default();
            let named = Self::available().find(|isa| isa.name().to_bytes() == wanted.as_bytes());
            named.or(Self::available().next()).unwrap_or(Self::Plain(Fallback::new()))
        })
    }

    pub fn name(self) -> &'static CStr {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => c"avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => c"avx2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => c"neon",
            Self::Plain(_) => c"plain",
        }
    }
}

/// Evaluates `$body` compiled for `$isa`. Only what is inlined into it gets those instructions,
/// so the loops are `#[inline(always)]` functions.
macro_rules! vectorized {
    ($isa:expr, $simd:ident => $body:expr) => {
        match $isa {
            #[cfg(target_arch = "x86_64")]
            $crate::numeric::simd::Isa::Avx512($simd) => $crate::numeric::simd::vectorized!(@on $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::numeric::simd::Isa::Avx2($simd) => $crate::numeric::simd::vectorized!(@on $simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::numeric::simd::Isa::Neon($simd) => $crate::numeric::simd::vectorized!(@on $simd, $body),
            $crate::numeric::simd::Isa::Plain($simd) => $crate::numeric::simd::vectorized!(@on $simd, $body),
        }
    };
    (@on $simd:ident, $body:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body)
    };
}
pub(crate) use vectorized;

/// `[body(0), body(1), body(2), body(3)]`, where `array::from_fn` might not be inlined.
macro_rules! four {
    ($i:ident => $body:expr) => {
        [
            {
                let $i: usize = 0;
                $body
            },
            {
                let $i: usize = 1;
                $body
            },
            {
                let $i: usize = 2;
                $body
            },
            {
                let $i: usize = 3;
                $body
            },
        ]
    };
}
pub(crate) use four;

/// Asks for `count` values to be brought into cache. Any address will do, since none is read.
#[inline(always)]
pub fn prefetch<T>(start: *const T, count: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..count * size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 has the instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(start.cast::<i8>().wrapping_add(offset)) };
    }
    let _ = (start, count);
}

/// The `COUNT` values at `at`, as doubles, padded with zeros to four.
///
/// # Safety
/// `at + COUNT` is at most `values.len()`.
#[inline(always)]
pub unsafe fn load<S: Simd, T: Element, const COUNT: usize>(
    simd: S,
    values: &[T],
    at: usize,
) -> f64x4<S> {
    // SAFETY: the caller keeps the range in bounds.
    let values = unsafe { values.get_unchecked(at..at + COUNT) };
    f64x4::load_array(simd, four!(i => if i < COUNT { values[i].into() } else { 0.0 }))
}

/// Runs `$body` for each group of four columns of `$d`. `$count` is a constant: 4, or what is
/// left for the last group. So `4 * $quad + $count` never passes `$d`.
macro_rules! for_quads {
    ($d:expr, $quad:ident, $count:ident => $body:block) => {{
        let d: usize = $d;
        for $quad in 0..d / 4 {
            const $count: usize = 4;
            $body
        }
        let $quad = d / 4;
        match d % 4 {
            0 => {}
            1 => {
                const $count: usize = 1;
                $body
            }
            2 => {
                const $count: usize = 2;
                $body
            }
            _ => {
                const $count: usize = 3;
                $body
            }
        }
    }};
}
pub(crate) use for_quads;
