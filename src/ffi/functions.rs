//! Functions that need no handle.

use super::pointers::{geometry, output, rows, slot};
use super::{geomexp_status, guard};
use crate::exec::Team;
use crate::metrics::loss::expectile_loss;
use crate::metrics::pairwise::median_distance;
use crate::transform::geometry::quadrature_weights;

/// Writes each row's loss `|t| (|t| + <index, t>) / 2`, where `t = x - center`. `center` and `index`
/// have d entries, and the index a norm below 1. The space is that of quadrature weights (d) or a
/// Gram matrix (d x d), or Euclidean if both are NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_expectile_loss(
    x: *const f64,
    n: usize,
    d: usize,
    center: *const f64,
    index: *const f64,
    geometry_weights: *const f64,
    geometry_gram: *const f64,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (x, center, index) =
            (rows("x", x, n, d)?, rows("center", center, 1, d)?, rows("index", index, 1, d)?);
        let out = output("out", out, len, n)?;
        let team = Team::new(0, None, None);
        let geometry = geometry(d, geometry_weights, geometry_gram, team.caller())?;
        out.fill(expectile_loss(x, center, index, &geometry, team.caller())?);
        Ok(())
    })
}

/// The median of the distances between rows that differ: of all pairs up to 1024 rows, and beyond that
/// of the pairs in a fixed random draw of 1024. The space is as for `geomexp_expectile_loss`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_median_distance(
    x: *const f64,
    n: usize,
    d: usize,
    geometry_weights: *const f64,
    geometry_gram: *const f64,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (x, out) = (rows("x", x, n, d)?, slot("out", out)?);
        let team = Team::new(0, None, None);
        let geometry = geometry(d, geometry_weights, geometry_gram, team.caller())?;
        out.set(median_distance(x, &geometry, team.caller())?);
        Ok(())
    })
}

/// The trapezoid rule's d weights on a strictly rising grid, for the option `geometry_weights`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_quadrature_weights(
    grid: *const f64,
    d: usize,
    out: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let grid = rows("grid", grid, 1, d)?;
        let out = output("out", out, len, d)?;
        out.fill(quadrature_weights(grid.values)?);
        Ok(())
    })
}
