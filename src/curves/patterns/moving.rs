//! A series as it might have been, had its patterns come sooner or later.

use crate::numeric::linalg::{dot, squared_distance};

/// The least and the most share of its length by which it is moved.
const SHARES: [f64; 2] = [0.05, 0.25];
/// Its last stretch is one part in so many, and is compared at no more than so many points.
const STRETCHES: usize = 8;
const MOST_COMPARED: usize = 32;
/// The start fits if it errs by no more than this many times what like stretches do, and this share of
/// the variance.
const SEAM_NOISE: f64 = 3.0;
const SEAM_VARIANCE: f64 = 0.05;

/// A share of its length for a series with these features; below 0 for later. It is as good as random,
/// but does not depend on the order of the series.
pub fn lead(features: &[u16]) -> f64 {
    let sum: f64 = features.iter().copied().map(f64::from).sum();
    let signed = 2.0 * (sum * std::f64::consts::SQRT_2).fract() - 1.0;
    (SHARES[0] + (SHARES[1] - SHARES[0]) * signed.abs()).copysign(signed)
}

/// The end that falls empty goes on as the series did after the stretch most like its last. So waves
/// stay waves. But if its start fits there as well, that comes round, and no pattern is lost. The
/// `values` have mean 0.
pub fn advance(values: &mut [f64], lead: f64) {
    if lead < 0.0 {
        values.reverse();
        advance(values, -lead);
        return values.reverse();
    }
    let (length, steps) = (values.len(), (lead * values.len() as f64) as usize);
    if steps == 0 {
        return;
    }
    let stretch = (length / STRETCHES).max(2);
    let compared = (length - stretch..length).step_by(stretch.div_ceil(MOST_COMPARED));
    let mismatch = |lag: usize| -> f64 {
        compared.clone().map(|at| (values[at] - values[at - lag]).powi(2)).sum()
    };
    let lags = (stretch / 2..=length - stretch).map(|lag| (mismatch(lag), lag));
    let (least, period) = lags.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 1));
    let sequel = Vec::from_iter(values[length - period..].iter().cycle().take(steps).copied());
    let seam = (stretch / 2).min(steps);
    let misfit = squared_distance(&sequel[..seam], &values[..seam]) / seam as f64;
    let variance = dot(values, values) / length as f64;
    values.rotate_left(steps);
    if misfit > SEAM_NOISE * least / compared.len() as f64 + SEAM_VARIANCE * variance {
        values[length - steps..].copy_from_slice(&sequel);
    }
}
