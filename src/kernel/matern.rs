//! The Matérn kernel as a function of `q`, the squared distance in lengthscales.
//!
//! A Bessel function is too slow to call `n^2` times. The kernel's logarithm is smooth between
//! one power of two of `q` and the next, so it is interpolated there from a few exact values.

use std::f64::consts::PI;
use std::sync::OnceLock;

// The system's functions may round otherwise on another machine.
use libm::{cos, exp, expm1, hypot, lgamma, log, log1p};

use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::exp_scaled;

/// Terms of each interpolating polynomial. With four pieces to an octave they give 14 digits.
const TERMS: usize = 10;
/// The mantissa bits below those that pick the piece.
const LOW_BITS: u32 = 50;
/// The range of `q` that the pieces cover.
const COVERED: [f64; 2] = [1.0 / (1_u64 << 48) as f64, (1_u64 << 32) as f64];
/// From this `nu` on, Debye's expansion is as accurate as the integral.
const LARGE_NU: f64 = 16.0;
const DEBYE_TERMS: usize = 14;

pub struct Matern {
    pub nu: f64,
    /// The coefficients in `p` of Debye's series, for large `nu`.
    series: Vec<f64>,
    /// Made on first use: few pieces are ever needed.
    pieces: Vec<OnceLock<[f64; TERMS]>>,
}

fn piece_number(q: f64) -> usize {
    (q.to_bits() >> LOW_BITS).wrapping_sub(COVERED[0].to_bits() >> LOW_BITS) as usize
}

impl Matern {
    pub fn new(nu: f64) -> Self {
        let series = if nu >= LARGE_NU { debye_series(nu) } else { Vec::new() };
        Self { nu, series, pieces: vec![OnceLock::new(); piece_number(COVERED[1])] }
    }

    /// Replaces each `q` by the kernel's value.
    pub fn apply(&self, values: &mut [f64]) {
        let isa = Isa::current();
        match self.nu {
            f64::INFINITY => exp_scaled(isa, values, -0.5),
            0.5 => self.closed_form(values, [0.0, 0.0]),
            1.5 => self.closed_form(values, [1.0, 0.0]),
            2.5 => self.closed_form(values, [1.0, 1.0 / 3.0]),
            _ => {
                values.iter_mut().for_each(|q| *q = self.interpolated_log(*q).min(0.0));
                exp_scaled(isa, values, 1.0);
            }
        }
    }

    /// `(1 + a z + b z^2) exp(-z)`
    fn closed_form(&self, values: &mut [f64], [a, b]: [f64; 2]) {
        let mut factors = [0.0; 128];
        for values in values.chunks_mut(factors.len()) {
            for (value, factor) in values.iter_mut().zip(&mut factors) {
                *value = (2.0 * self.nu * *value).min(1e8).sqrt();
                *factor = 1.0 + *value * (a + b * *value);
            }
            exp_scaled(Isa::current(), values, -1.0);
            values.iter_mut().zip(&factors).for_each(|(value, factor)| *value *= factor);
        }
    }

    #[inline]
    fn interpolated_log(&self, q: f64) -> f64 {
        let Some(piece) = self.pieces.get(piece_number(q)) else {
            return self.exact_log(q);
        };
        let low = q.to_bits() & ((1 << LOW_BITS) - 1);
        let terms = piece.get_or_init(|| self.interpolate(q.to_bits() - low));
        let t = low as i64 as f64 / (1_u64 << (LOW_BITS - 1)) as f64 - 1.0;
        let square = t * t;
        terms
            .as_chunks::<2>()
            .0
            .iter()
            .rev()
            .fold(0.0, |sum, [even, odd]| sum * square + (even + odd * t))
    }

    /// The polynomial in `t`, from -1 to 1 across the piece, through Chebyshev's nodes.
    #[cold]
    fn interpolate(&self, start_bits: u64) -> [f64; TERMS] {
        let (start, end) =
            (f64::from_bits(start_bits), f64::from_bits(start_bits + (1 << LOW_BITS)));
        let nodes: [f64; TERMS] =
            std::array::from_fn(|i| cos(PI * (i as f64 + 0.5) / TERMS as f64));
        let mut terms = nodes.map(|t| self.exact_log(start + (end - start) * (t + 1.0) / 2.0));
        // Newton's divided differences, then multiplied out.
        for order in 1..TERMS {
            for i in (order..TERMS).rev() {
                terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
            }
        }
        for order in (0..TERMS - 1).rev() {
            for i in order..TERMS - 1 {
                terms[i] -= nodes[order] * terms[i + 1];
            }
        }
        terms
    }

    fn exact_log(&self, q: f64) -> f64 {
        let nu = self.nu;
        if q == 0.0 || (nu >= 1.0 && q < 1e-20) {
            return 0.0;
        }
        if nu >= LARGE_NU {
            let q = q.min(1e300);
            let root = (1.0 + 2.0 * q / nu).sqrt();
            let excess = 2.0 * q / nu / (1.0 + root);
            let series = |p: f64| self.series.iter().rev().fold(0.0, |sum, term| sum * p + term);
            // `nu * excess`, which keeps its digits when `nu` is huge.
            let scaled = 2.0 * q / (1.0 + root);
            let half_log = if excess > 1e-17 { log1p(excess / 2.0) / excess } else { 0.5 };
            return scaled * (half_log - 1.0) - log(root) / 2.0
                + log(series(1.0 / root) / series(1.0));
        }
        // Past 1e6 the kernel has long since underflowed.
        log_by_integral(nu, ((2.0 * nu).sqrt() * q.sqrt()).clamp(1e-290, 1e6))
    }
}

/// The logarithm of `2^(1 - nu) z^nu K_nu(z) / Gamma(nu)`, where `2 K_nu(z)` is the integral of
/// `exp(nu t - z cosh t)` over the line. The trapezoid rule, walked outward from the peak,
/// converges geometrically. Crates for `K_nu` call the system's functions.
fn log_by_integral(nu: f64, z: f64) -> f64 {
    /// Steps that give 15 digits: at most this long, and at most this share of the peak's width.
    const LONGEST_STEP: f64 = 0.15;
    const STEP_IN_WIDTHS: f64 = 0.4;
    /// Beside a peak of 1.
    const NEGLIGIBLE: f64 = 1e-19;
    // At `s` past the peak, `z cosh t` is `right * exp(s) + left * exp(-s)`.
    let curvature = hypot(z, nu);
    let right = (curvature + nu) / 2.0;
    let left = (z * (z / (4.0 * right))).max(1e-300);
    let step = LONGEST_STEP.min(STEP_IN_WIDTHS / curvature.sqrt());
    let height = |s: f64| exp(nu * s - right * expm1(s) - left * expm1(-s));
    let side = |step: f64| -> f64 {
        (1..).map(|i| height(f64::from(i) * step)).take_while(|&term| term > NEGLIGIBLE).sum()
    };
    nu * log(right) - lgamma(nu) - curvature + log(step * (1.0 + side(step) + side(-step)))
}

/// The sum of `u_k(p) / (-nu)^k`, where
/// `u_{k+1} = p^2 (1 - p^2) u_k' / 2 + integral of (1 - 5 p^2) u_k / 8` and `u_0 = 1`.
fn debye_series(nu: f64) -> Vec<f64> {
    let mut term = vec![0.0; 3 * DEBYE_TERMS + 1];
    term[0] = 1.0;
    let mut sum = term.clone();
    for _ in 0..DEBYE_TERMS {
        let mut next = vec![0.0; term.len()];
        for power in 0..term.len() - 3 {
            let (i, coefficient) = (power as f64, -term[power] / nu);
            next[power + 1] += coefficient * (i / 2.0 + 1.0 / (8.0 * (i + 1.0)));
            next[power + 3] -= coefficient * (i / 2.0 + 5.0 / (8.0 * (i + 3.0)));
        }
        crate::numeric::linalg::add_scaled(&mut sum, 1.0, &next);
        term = next;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interpolation_equals_the_direct_value() {
        for nu in [1e-3, 0.1, 0.8, 1.0, 2.0, 3.7, 15.9, 16.0, 200.0, 1e9] {
            let matern = Matern::new(nu);
            for step in -700..400 {
                let q = 1.06_f64.powi(step);
                let (fast, plain) = (matern.interpolated_log(q), matern.exact_log(q));
                assert!(
                    plain < -750.0 || (fast - plain).abs() < 2e-12 + 1e-14 * plain.abs(),
                    "nu {nu}, q {q}: {fast} {plain}"
                );
            }
        }
    }

    #[test]
    fn the_expansion_meets_the_bessel_function() {
        let (below, above) = (Matern::new(LARGE_NU.next_down()), Matern::new(LARGE_NU));
        for q in [1e-19, 1e-6, 0.1, 1.0, 7.0, 30.0, 600.0] {
            assert!((below.exact_log(q) - above.exact_log(q)).abs() < 1e-12, "q {q}");
        }
    }

    #[test]
    fn extreme_arguments_stay_between_zero_and_one() {
        for nu in [5e-324, 1e-300, 1e-9, 0.5, 0.999, 1.0, 2.5, 15.9, 16.0, 1e308, f64::INFINITY] {
            let mut values = [0.0, 5e-324, 1e-300, 1e-19, 1.0, 1e300, f64::INFINITY];
            Matern::new(nu).apply(&mut values);
            assert_eq!(values[0], 1.0);
            assert!(values.iter().all(|value| (0.0..=1.0).contains(value)), "nu {nu}: {values:?}");
            assert!(values[6] < 1e-12, "nu {nu}: {values:?}");
        }
    }
}
