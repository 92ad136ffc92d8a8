//! The clusters in the caller's own columns, whatever the method.

use std::sync::Arc;

use crate::data::moments::{self, Moment};
use crate::error::Result;
use crate::exec::Worker;
use crate::kernel::Kernel;
use crate::methods::Input;
use crate::model::Fitted;
use crate::transform::geometry::Geometry;
use crate::transform::scaling::Scaling;

/// With this share of the variance, one column all but decides the distances.
const DOMINANT_SHARE: f64 = 0.9;

/// Stores each cluster's means and standard deviations, and the column that dominates if one does.
pub fn describe(
    input: &Input,
    ignores_units: bool,
    model: &mut Fitted,
    worker: Worker,
) -> Result<()> {
    if input.common.kernel.is_some_and(Kernel::is_precomputed) {
        return Ok(());
    }
    let (transforms, outcome) = (&model.transforms, Arc::make_mut(&mut model.outcome));
    let (k, d) = (outcome.totals.len(), input.x.shape().1);
    let clusters = moments::of_clusters(input.x, &outcome.labels, k, &input.sample, worker)?;
    outcome.store(
        "cluster_means",
        &[k, d],
        clusters.iter().map(|own| own.observed_mean()).collect(),
    );
    let deviations = clusters.iter().map(|own| own.variance().sqrt());
    outcome.store("cluster_sds", &[k, d], deviations.collect());
    if input.common.allows_missing {
        let share = |(at, own): (usize, &Moment)| match outcome.totals[at / d].weight {
            0.0 => 1.0,
            weight => (own.weight * input.sample.heaviest / weight).min(1.0),
        };
        outcome.store("observed_shares", &[k, d], clusters.iter().enumerate().map(share).collect());
    }

    // A caller who has scaled or weighed the columns has had their say.
    let raw = transforms.find::<Scaling>().is_none() && transforms.find::<Geometry>().is_none();
    let raw = raw && input.common.options.view.is_none();
    let raw = raw && !ignores_units && input.common.smoother.is_none();
    let raw = raw && input.common.encoded().is_none();
    // Standardising is no remedy for directions, nor for sparse rows.
    let raw = raw && !input.common.has_unit_rows() && input.x.sparse().is_none();
    if raw && let Some((column, share)) = dominant(&moments::pooled(&clusters, d)) {
        outcome.store("dominant_column", &[], vec![column as f64]);
        outcome.store("dominant_share", &[], vec![share]);
    }
    Ok(())
}

/// The column that drowns others which vary, and its share of the variance.
fn dominant(columns: &[Moment]) -> Option<(usize, f64)> {
    let varying = columns.iter().filter(|own| own.squares > 0.0);
    let total: f64 = varying.clone().map(|own| own.variance()).sum();
    let shares = columns.iter().map(|own| own.variance() / total);
    shares.enumerate().find(|&(_, share)| share >= DOMINANT_SHARE).filter(|_| varying.count() > 1)
}
