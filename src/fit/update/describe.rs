//! Keeps the clusters' means and standard deviations current, in the caller's own columns.

use std::sync::Arc;

use crate::data::moments::{self, Moment};
use crate::error::Result;
use crate::exec::Worker;
use crate::kernel::Kernel;
use crate::methods::{Batch, Updated};
use crate::model::Fitted;

/// Adds the batch to what the `old` model describes. Clusters that were reshaped
/// start again, since their earlier rows are no longer the ones described.
pub fn describe(
    old: &Fitted,
    Batch { x, sample, .. }: Batch,
    Updated { mut model, reshaped, moments }: Updated,
    worker: Worker,
) -> Result<Fitted> {
    let (k, d) = (old.k(), old.d);
    let kept = |j: usize| if reshaped.contains(&j) { 0.0 } else { old.serving.forgetting };
    model.count_levels(x, sample, Some((old, &Vec::from_iter((0..k).map(kept)))), worker)?;
    let stored = |name: &str| old.outcome.stored.get(name).map(|array| &array.values[..]);
    let earlier = stored("cluster_means").zip(stored("cluster_sds"));
    // Format 1 and large slim models have none, and one batch cannot speak for the rows of its fit.
    let unknown = earlier.is_none() && old.n_rows_seen() > 0.0;
    if unknown || old.kernel().is_some_and(Kernel::is_precomputed) {
        return Ok(model);
    }
    let mut weights = stored("described_weights").map_or_else(|| old.seen_weights(), Vec::from);
    for (j, weight) in weights.iter_mut().enumerate() {
        *weight *= if earlier.is_none() { 0.0 } else { kept(j) };
    }
    let outcome = Arc::make_mut(&mut model.outcome);
    let batch = match moments.filter(|_| old.transforms.0.is_empty()) {
        Some(known) => known,
        None => moments::of_clusters(x, &outcome.labels, k, sample, worker)?,
    };
    let earlier_shares = stored("observed_shares");
    let (mut means, mut sds, mut shares) = (Vec::new(), Vec::new(), Vec::new());
    for (j, weight) in weights.iter_mut().enumerate() {
        // Weights count as shares of this, so that no product with a square overflows.
        let total = *weight + outcome.totals[j].weight;
        let as_share = |weight: f64| if total > 0.0 { weight / total } else { 0.0 };
        for at in j * d..(j + 1) * d {
            let share = earlier_shares.map_or(1.0, |shares| shares[at]);
            let before = earlier.map_or_else(Moment::default, |(means, sds)| {
                Moment::of(as_share(*weight * share), means[at], sds[at] * sds[at])
            });
            let own = batch[at];
            let added =
                Moment::of(as_share(own.weight * sample.heaviest), own.mean, own.variance());
            let all = before.merged(added);
            means.push(all.observed_mean());
            sds.push(all.variance().sqrt());
            shares.push(if total > 0.0 { all.weight.min(1.0) } else { share });
        }
        *weight = total;
    }
    outcome.store("cluster_means", &[k, d], means);
    outcome.store("cluster_sds", &[k, d], sds);
    outcome.store("described_weights", &[k], weights);
    if earlier_shares.is_some() {
        outcome.store("observed_shares", &[k, d], shares);
    }
    Ok(model)
}
