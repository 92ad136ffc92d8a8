//! What the default mixture does with more columns than its rows can support.

use super::settings::Settings;
use crate::error::Result;
use crate::exec::Worker;
use crate::params::{Common, Scale};

/// A table is wide past this many columns, where an iteration takes seconds.
const MANY_COLUMNS: usize = 256;
/// With more than this many, it is wide if an average cluster has fewer rows than columns.
const FEW_COLUMNS: usize = 32;
/// It then keeps a component for this many rows of an average cluster, within these limits.
const ROWS_PER_COMPONENT: usize = 10;
const COMPONENTS: (usize, usize) = (6, FEW_COLUMNS);

/// The settings for a rank's `n` rows of `d` columns. Those of a wide table get principal
/// components, of standardised columns unless the caller has given them other weights.
pub fn settle<'a>(
    settings: &Settings,
    common: &Common<'a>,
    (n, d): (usize, usize),
    worker: Worker,
) -> Result<Common<'a>> {
    if !settings.may_reduce || common.n_components > 0 {
        return Ok(*common);
    }
    let mut rows = [n as f64];
    worker.sum(&mut rows)?;
    let (n, k) = (rows[0] as usize, settings.k_min.midpoint(settings.k));
    if d <= FEW_COLUMNS || (d <= MANY_COLUMNS && d * k <= n) {
        return Ok(*common);
    }
    let n_components = (n / (k * ROWS_PER_COMPONENT)).clamp(COMPONENTS.0, COMPONENTS.1).min(n);
    let is_weighed = common.geometry_weights.is_some() || common.geometry_gram.is_some();
    let scale = match common.scale {
        Scale::None if !is_weighed => Scale::Standard,
        scale => scale,
    };
    Ok(Common { n_components, scale, ..*common })
}
