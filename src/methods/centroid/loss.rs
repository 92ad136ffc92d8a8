//! What a row costs. Each formula stands beside its twin for vector lanes.
//!
//! With `t` a row less its centre and `u` the cluster's index, `d = |t|` and `p = <u, t>`. The
//! geometric expectile loss is `d (d + p) / 2` (Herrmann, Hofert and Mailhot 2018, "Multivariate
//! geometric expectiles"). A row's *cost* is twice that, so at `u = 0` it is k-means' `d^2`.

use fearless_simd::{f64x4, prelude::*};

use crate::params::Method;

/// `d (d + p)`, from `d^2` and `p`.
#[inline(always)]
pub fn cost(square: f64, projection: f64) -> f64 {
    (square + square.sqrt() * projection).max(0.0)
}

/// [`cost`], which without a lean needs no root.
pub fn cost_with(leans: bool) -> fn(f64, f64) -> f64 {
    if leans { cost } else { |square, _| square }
}

#[inline(always)]
pub fn cost_lanes<S: Simd, V: SimdFloat<S>>(squares: V, distances: V, projections: V) -> V {
    distances.mul_add(projections, squares)
}

/// The losses that a method reports for these `[d^2, p]`.
pub fn losses_of(residuals: &[[f64; 2]], method: Method, out: &mut [f64]) {
    for (out, &[square, projection]) in out.iter_mut().zip(residuals) {
        *out = method.loss_unit() * cost(square, projection);
    }
}

/// The log of the volume within some cost of a centre, in so many dimensions, over that of the ball
/// without a lean. A longer index makes more of the space cheap, which a fair comparison charges for.
pub fn log_volume(radius: f64, dimension: f64) -> f64 {
    let q = (1.0 - radius * radius).sqrt();
    (dimension / 2.0 - 1.0) * libm::log(2.0 / (1.0 + q)) - libm::log(q)
}

/// The loss falls fastest as the centre moves along `pull * t + d u / 2`. Needs `d > 0`.
#[inline(always)]
pub fn pull(distance: f64, projection: f64) -> f64 {
    1.0 + projection / (2.0 * distance)
}

#[inline(always)]
pub fn pull_lanes<S: Simd>(simd: S, distances: f64x4<S>, projections: f64x4<S>) -> f64x4<S> {
    // On the centre `p` and `t` are 0, so any positive divisor does.
    (projections / distances.max(f64::MIN_POSITIVE)).mul_add(0.5, f64x4::splat(simd, 1.0))
}
