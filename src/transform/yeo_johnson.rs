//! The power transformation of one column (Yeo and Johnson 2000, "A new family of power
//! transformations to improve normality or symmetry").
//!
//! With `l = ln(1 + |z|)`, it maps `z` to `sign(z) (exp(a l) - 1) / a`, where the exponent `a` is
//! the power for `z >= 0` and 2 less the power below.

use libm::{expm1, log1p};

use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::quantiles::Weighted;

/// The power stays within this of 1. Only a column of nearly one value asks for more, and beyond
/// it the rest would be one value too.
pub const REACH: f64 = 64.0;
/// The search ends at a step this small.
const TOLERANCE: f64 = 1e-11;
/// It takes about ten steps.
const MOST_STEPS: usize = 100;
/// Below this `|a l|`, a series gives the derivative more digits than its formula.
const SMALL_GROWTH: f64 = 1e-4;
/// `a l` is held to this, so that a far new row stays finite.
const LARGEST_GROWTH: f64 = 200.0;
/// Values between polls for cancelling.
const SPAN: usize = 1 << 16;

fn exponent(power: f64, z: f64) -> f64 {
    if z >= 0.0 { power } else { 2.0 - power }
}

/// `(exp(a l) - 1) / a`
fn grown(a: f64, l: f64) -> f64 {
    match a * l {
        _ if a == 0.0 => l,
        growth => expm1(if growth > LARGEST_GROWTH { LARGEST_GROWTH } else { growth }) / a,
    }
}

pub fn forward(power: f64, z: f64) -> f64 {
    grown(exponent(power, z), log1p(z.abs())).copysign(z)
}

/// A negative exponent bounds the image. Beyond the bound, this gives the `z` that just reaches it.
pub fn backward(power: f64, y: f64) -> f64 {
    let a = exponent(power, y);
    let l = if a == 0.0 { y.abs() } else { log1p((a * y.abs()).max(f64::EPSILON - 1.0)) / a };
    expm1(l.min(LARGEST_GROWTH)).copysign(y)
}

/// The log of the derivative of [`forward`].
pub fn log_slope(power: f64, z: f64) -> f64 {
    (exponent(power, z) - 1.0) * log1p(z.abs())
}

/// The power under which some standardised values, not all equal, are likeliest to be normal; and
/// their mean and variance under it. The values are used up.
pub fn fit(values: &mut [Weighted], worker: Worker) -> Result<[f64; 3]> {
    values.iter_mut().for_each(|[z, _]| *z = log1p(z.abs()).copysign(*z));
    let at = |power: f64| Trial::new(values, power, worker);
    let mut near = at(1.0)?;
    let (way, mut far, mut distance) = (near.slope.signum(), near, 1.0);
    while far.slope * way > 0.0 && distance <= REACH {
        (near, far) = (far, at(1.0 + way * distance)?);
        distance *= 2.0;
    }
    // The Illinois form of false position, while the two ends bracket the maximum.
    for _ in 0..MOST_STEPS {
        if near.slope * far.slope >= 0.0 || (far.power - near.power).abs() <= TOLERANCE {
            break;
        }
        let next = at(far.power + (near.power - far.power) * far.slope / (far.slope - near.slope))?;
        near = if next.slope * far.slope < 0.0 {
            far
        } else {
            Trial { slope: near.slope / 2.0, ..near }
        };
        let step = (next.power - far.power).abs();
        far = next;
        if step <= TOLERANCE {
            break;
        }
    }
    Ok([far.power, far.mean, far.variance])
}

/// One power, with the derivative of the mean log likelihood there.
#[derive(Clone, Copy)]
struct Trial {
    power: f64,
    slope: f64,
    mean: f64,
    variance: f64,
}

impl Trial {
    /// `logs` are `sign(z) l`.
    fn new(logs: &[Weighted], power: f64, worker: Worker) -> Result<Self> {
        let mut sums = [0.0; 6];
        for span in logs.chunks(SPAN) {
            worker.check()?;
            for &[signed, weight] in span {
                let (a, l) = (exponent(power, signed), signed.abs());
                let (size, growth) = (grown(a, l), a * l);
                let change = match growth.abs() < SMALL_GROWTH {
                    true => l * l * (0.5 + growth / 3.0 + growth * growth / 8.0),
                    false => (l * (1.0 + a * size) - size) / a,
                };
                let y = size.copysign(signed);
                let terms = [1.0, signed, y, y * y, change, y * change];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
            }
        }
        worker.sum(&mut sums)?;
        let [_, log, mean, square, change, product] = sums.map(|sum| sum / sums[0]);
        let variance = square - mean * mean;
        Ok(Self { power, slope: log - (product - mean * change) / variance, mean, variance })
    }
}
