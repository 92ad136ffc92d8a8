//! A new model from an old one and a batch.

mod advance;
mod follow;
mod holes;
mod parts;
mod regroup;

use std::sync::Arc;

use super::fit::coordinates::total_squares;
use super::predictor::incomplete::Incomplete;
use super::predictor::nearest::Nearest;

use super::blanks::Blanks;
use super::space::coordinates::{Coordinates, Shape, bytes_per_run};
use crate::data::holes::has_holes;
use crate::data::moments;
use crate::data::sample::Sample;
use crate::data::trim::OUTLIER;
use crate::error::{Result, fault};
use crate::exec::{Worker, memory};
use crate::methods::{Batch, Updated};
use crate::model::Fitted;
use crate::model::history::Parts;
use crate::model::outcome::Outcome;
use crate::model::predictor::{NewRows, Predictor};
use crate::model::serving::Serving;
use crate::numeric::linalg::Data;
use crate::params::Method;
use advance::{Advanced, advance, keeps_parts};
use holes::Cells;

pub fn bytes_needed(model: &Fitted, x: Data) -> f64 {
    /// At the height of a regrouping.
    const SUMMARY_COPIES: f64 = 3.0;
    const CENTER_COPIES: f64 = 48.0;
    let (k, width) = (model.k(), model.transforms.width(model.d));
    let (n, sparse) = (x.shape().0, x.sparse().is_some() && width == model.d);
    let parts = if keeps_parts(model, sparse, width) { Parts::per_cluster(k) } else { 0 };
    let points = k as f64 * (SUMMARY_COPIES * parts as f64 + CENTER_COPIES);
    let holes = model.allows_missing && !sparse;
    let filled = if holes { 8.0 * n as f64 * width as f64 } else { 0.0 };
    let pass = bytes_per_run(n, width, k, Shape { sparse, holes, trimmed: false }) + filled;
    8.0 * (6.0 * n as f64 + points * (width + 8) as f64) + pass
}

pub fn update(model: &Fitted, batch: Batch, worker: Worker) -> Result<Updated> {
    let Batch { transformed: x, sample, .. } = batch;
    let takes_holes = model.predictor_as::<Incomplete>().is_some();
    let has_holes = takes_holes && has_holes(x);
    let Advanced { clusters, history, reshaped, mut labels, mut costs, means, n_iter, converged } =
        advance_without_outliers(model, batch, has_holes, worker)?;
    if model.spherical
        && let Some(blanks) = Blanks::find(&model.transforms, [batch.x, x], sample, worker)?
    {
        blanks.mark(&mut labels, &mut costs);
    }
    history
        .check(&clusters)
        .map_err(|_| fault!(Numeric, "the sums of all batches overflow; rescale the weights"))?;

    let mut outcome =
        Outcome { n_iter, converged, ..of_batch(model, labels, costs, sample, worker)? };
    let mut moments = None;
    if model.method == Method::KMeans {
        let total = if has_holes || (model.trim_threshold.is_some() && !model.spherical) {
            let own = moments::of_clusters(x, &outcome.labels, model.k(), sample, worker)?;
            moments::total_squares(moments.insert(own), x.shape().1, sample)
        } else {
            total_squares(&clusters.centers, &means, &outcome.totals, model.spherical)
        };
        outcome.store("total_loss", &[], vec![total]);
    }
    let nearest = Nearest::new(clusters, model.method);
    let predictor: Arc<dyn Predictor> =
        if takes_holes { Arc::new(Incomplete(nearest)) } else { Arc::new(nearest) };
    let serving =
        Serving { slim: false, history: Some(Arc::new(history)), ..model.serving.clone() };
    let model = Fitted { predictor, outcome: Arc::new(outcome), serving, ..model.clone() };
    Ok(Updated { model, reshaped, moments })
}

/// [`advance`], in the space that suits the batch.
fn advance_without_outliers(
    model: &Fitted,
    batch: Batch,
    has_holes: bool,
    worker: Worker,
) -> Result<Advanced> {
    let Batch { transformed: x, sample, .. } = batch;
    let weights = weights_without_outliers(model, batch.x, sample, worker)?;
    let kept = weights.as_deref().map_or(*sample, |weights| Sample {
        weights: Some(weights),
        total_weight: weights.iter().sum(),
        ..*sample
    });
    let earlier_shares = model.outcome.stored.get("observed_shares");
    let cells = earlier_shares
        .filter(|_| model.predictor_as::<Incomplete>().is_some() && x.shape().1 == model.d)
        .map(|shares| Cells { x, sample: &kept, earlier_shares: &shares.values });
    // No row becomes a centre here, so any fillers do.
    let fillers = has_holes.then(|| vec![0.0; x.shape().1]);
    let space = Coordinates::new(x, kept).with_holes(fillers.as_deref());
    advance(model, x, has_holes, cells, &space, worker)
}

/// The batch's results, beside those of the `model` that still hold.
fn of_batch(
    model: &Fitted,
    mut labels: Vec<u32>,
    costs: Vec<f64>,
    sample: &Sample,
    worker: Worker,
) -> Result<Outcome> {
    if let Some(threshold) = model.trim_threshold {
        let rows = labels.iter_mut().zip(&costs);
        rows.filter(|&(_, cost)| cost * model.method.loss_unit() > threshold)
            .for_each(|(label, _)| *label = OUTLIER);
    }
    let mut outcome = Outcome {
        radius: model.outcome.radius,
        profile: model.outcome.profile.clone(),
        stored: model.lasting_results(),
        ..Outcome::from_rows(model.method, model.k(), labels, costs, sample, worker)?
    };
    if model.trim_threshold.is_some() || model.spherical {
        outcome.count_outliers(sample);
    }
    Ok(outcome)
}

/// For a trimmed or spherical model, the rows' weights, with 0 for those that it takes for outliers.
fn weights_without_outliers(
    model: &Fitted,
    x: Data,
    sample: &Sample,
    worker: Worker,
) -> Result<Option<Vec<f64>>> {
    if model.trim_threshold.is_none() && !model.spherical {
        return Ok(None);
    }
    let labels = model.predict(NewRows { x, diagonal: None }, worker)?;
    let mut weights = memory::zeroed(sample.n)?;
    for (i, (weight, label)) in weights.iter_mut().zip(labels).enumerate() {
        *weight = if label == OUTLIER { 0.0 } else { sample.weight(i) };
    }
    Ok(Some(weights))
}
