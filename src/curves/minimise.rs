//! The search for one or two smoothing parameters, by their powers of ten.

use std::ops::RangeInclusive;

use crate::error::Result;

/// The first scan's spacing. A criterion has no dip narrower than a hundredfold.
const COARSE: f64 = 2.0;
/// Parameters that differ by 15% give curves that look alike.
const FINE: f64 = 1.0 / 16.0;

/// Scans each parameter in turn from `start`, and then moves by ever shorter steps while `cost`
/// falls. `cost` gets the parameters themselves, and may be infinite.
pub fn minimise<const N: usize>(
    start: [f64; N],
    powers: [RangeInclusive<f64>; N],
    cost: impl Fn([f64; N]) -> Result<f64>,
) -> Result<[f64; N]> {
    let mut best = (start, cost(start.map(libm::exp10))?);
    let attempt = |best: &mut ([f64; N], f64), axis: usize, power: f64| -> Result<bool> {
        let mut point = best.0;
        point[axis] = power;
        if !powers[axis].contains(&power) {
            return Ok(false);
        }
        let value = cost(point.map(libm::exp10))?;
        let better = value < best.1;
        if better {
            *best = (point, value);
        }
        Ok(better)
    };
    for (axis, range) in powers.iter().enumerate() {
        for i in 0..=((range.end() - range.start()) / COARSE) as usize {
            attempt(&mut best, axis, range.end() - COARSE * i as f64)?;
        }
    }
    let mut step = COARSE / 2.0;
    while step >= FINE {
        let mut moved = false;
        for axis in 0..N {
            let from = best.0[axis];
            moved |=
                attempt(&mut best, axis, from + step)? || attempt(&mut best, axis, from - step)?;
        }
        step /= if moved { 1.0 } else { 2.0 };
    }
    Ok(best.0.map(libm::exp10))
}
