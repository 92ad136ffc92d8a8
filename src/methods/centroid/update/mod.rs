//! A new model from an old one and a batch: follow the batch, add it to the finer summary, and now
//! and then look there for better clusters.

mod follow;
mod holes;
mod parts;
mod regroup;

use std::sync::Arc;

use super::clusters::Clusters;
use super::fit::coordinates::total_squares;
use super::loss::cost;
use super::predictor::incomplete::Incomplete;
use super::predictor::nearest::Nearest;
use super::solver::run::State;
use super::space::coordinates::{Coordinates, bytes_per_run};
use super::space::observed::{self, Observed};
use super::space::{Space, Ties};
use crate::data::holes::has_holes;
use crate::data::moments;
use crate::data::sample::Sample;
use crate::data::trim::OUTLIER;
use crate::error::{Result, fault};
use crate::exec::{Worker, memory};
use crate::methods::{Batch, Updated};
use crate::model::Fitted;
use crate::model::outcome::Outcome;
use crate::model::predictor::{NewRows, Predictor};
use crate::model::seen::{Parts, Seen};
use crate::model::serving::Serving;
use crate::numeric::iterate::End;
use crate::numeric::linalg::{Data, Matrix, scale, with_rows};
use crate::params::Method;
use follow::{Lean, follow};
use holes::Cells;

pub fn bytes_needed(model: &Fitted, n: usize) -> f64 {
    /// Of the summary and of the centres, at the height of a regrouping.
    const COPIES: (f64, f64) = (3.0, 48.0);
    let (k, width) = (model.k(), model.transforms.width(model.d));
    let points = k as f64 * (COPIES.0 * Parts::per_cluster(k) as f64 + COPIES.1);
    let pass = match model.allows_missing {
        true => observed::bytes_per_run(n, width, k) + 8.0 * n as f64 * width as f64,
        false => bytes_per_run(n, width, k),
    };
    8.0 * (6.0 * n as f64 + points * (width + 8) as f64) + pass
}

pub fn update(model: &Fitted, batch: Batch, worker: Worker) -> Result<Updated> {
    let Batch { x, transformed: mapped, sample } = batch;
    let takes_holes = model.predictor_as::<Incomplete>().is_some();
    let has_holes = takes_holes && has_holes(mapped);
    let weights = weights_without_outliers(model, x, sample, worker)?;
    let kept = weights.as_deref().map_or(*sample, |weights| Sample {
        weights: Some(weights),
        total_weight: weights.iter().sum(),
        ..*sample
    });
    let earlier_shares = model.outcome.stored.get("observed_shares");
    let cells = earlier_shares
        .filter(|_| takes_holes && mapped.shape().1 == model.d)
        .map(|shares| Cells { x: mapped, sample: &kept, earlier_shares: &shares.values });
    let on = |space: &dyn Space| advance(model, (mapped, has_holes), cells, space, worker);
    let Advanced { clusters, seen, reshaped, mut labels, costs, means, n_iter, converged } =
        match has_holes {
            // No row becomes a centre here, so any fillers do.
            true => on(&Observed::new(mapped, kept, Some(&vec![0.0; mapped.shape().1])))?,
            false => with_rows!(mapped, rows => on(&Coordinates::new(rows, kept)))?,
        };
    seen.check(&clusters)
        .map_err(|_| fault!(Numeric, "the sums of all batches overflow; rescale the weights"))?;

    if let Some(threshold) = model.trim_threshold {
        let rows = labels.iter_mut().zip(&costs);
        rows.filter(|&(_, cost)| cost * model.method.loss_unit() > threshold)
            .for_each(|(label, _)| *label = OUTLIER);
    }
    let mut outcome = Outcome {
        radius: model.outcome.radius,
        n_iter,
        converged,
        profile: model.outcome.profile.clone(),
        stored: model.slim().outcome.stored.clone(),
        ..Outcome::from_rows(model.method, model.k(), labels, costs, sample, worker)?
    };
    if weights.is_some() {
        outcome.count_outliers(sample);
    }
    if model.method == Method::KMeans {
        let total = match has_holes || weights.is_some() {
            true => moments::total_squares(mapped, (&outcome.labels, model.k()), sample, worker)?,
            false => total_squares(&clusters.centers, &means, &outcome.totals),
        };
        outcome.store("total_loss", &[], vec![total]);
    }
    let nearest = Nearest::new(clusters, model.method);
    let predictor: Arc<dyn Predictor> =
        if takes_holes { Arc::new(Incomplete(nearest)) } else { Arc::new(nearest) };
    let serving = Serving { slim: false, seen: Some(Arc::new(seen)), ..model.serving.clone() };
    let model = Fitted { predictor, outcome: Arc::new(outcome), serving, ..model.clone() };
    Ok(Updated { model, reshaped })
}

/// For a trimmed model, the rows' weights, with 0 for those that it takes for outliers.
fn weights_without_outliers(
    model: &Fitted,
    x: Data,
    sample: &Sample,
    worker: Worker,
) -> Result<Option<Vec<f64>>> {
    if model.trim_threshold.is_none() {
        return Ok(None);
    }
    let labels = model.predict(NewRows { x, diagonal: None }, worker)?;
    let mut weights = memory::zeroed(sample.n)?;
    for (i, (weight, label)) in weights.iter_mut().zip(labels).enumerate() {
        *weight = if label == OUTLIER { 0.0 } else { sample.weight(i) };
    }
    Ok(Some(weights))
}

/// The clusters after a batch, and the batch under them.
struct Advanced {
    clusters: Clusters,
    seen: Seen,
    reshaped: Vec<usize>,
    labels: Vec<u32>,
    costs: Vec<f64>,
    /// Of the batch's rows in each cluster, if there is no lean.
    means: Matrix,
    n_iter: usize,
    converged: bool,
}

/// `x` holds the rows of `space`.
fn advance(
    model: &Fitted,
    (x, has_holes): (Data, bool),
    cells: Option<Cells>,
    space: &dyn Space,
    worker: Worker,
) -> Result<Advanced> {
    let (old, lean, sample) = (model.predictor.clusters(), Lean::of(model), space.sample());
    let mut partition = space.partition(Ties::Lowest)?;
    let first = partition.pass(old, lean.pass(), worker)?;
    let mut seen = earlier(model, first.cost() / sample.total_weight, lean)?;
    let End { state: State { mut clusters, mut summary }, n_iter, converged } =
        follow(space, &mut *partition, (old, &mut seen), (first, cells), lean, worker)?;
    worker.advance(0.5);

    let mut costs = space.per_row(&clusters, partition.labels(), cost, worker)?;
    if let Some(finer) = &mut seen.parts {
        let filled = has_holes.then(|| holes::at_centers(x, &clusters.centers, partition.labels()));
        let filled = filled.transpose()?;
        let x = filled.as_ref().map_or(x, |filled| Data::Double(filled.rows()));
        let share = sample.total_weight / seen.weights.iter().sum::<f64>();
        parts::absorb(finer, &clusters, (x, sample), (partition.labels(), &costs), share, worker)?;
        regroup::earn(finer, sample.total_weight, space.work(model.k()));
    }
    let mut reshaped = Vec::new();
    if let Some(better) = regroup::regroup(&clusters, &mut seen, lean, worker.stage(0.5, 1.0))? {
        (clusters, reshaped) = (better.clusters, better.reshaped);
        summary = partition.pass(&clusters, lean.pass(), worker)?;
        costs = space.per_row(&clusters, partition.labels(), cost, worker)?;
    }
    seen.rows += sample.n as f64;
    let (labels, means) = (memory::copied(partition.labels())?, summary.targets);
    Ok(Advanced { clusters, seen, reshaped, labels, costs, means, n_iter, converged })
}

/// What the model knows of earlier rows, less what it forgets. Centres that were never fitted are
/// taken to suit their rows as well as they suit the batch, at `mean_cost`.
fn earlier(model: &Fitted, mean_cost: f64, lean: Lean) -> Result<Seen> {
    let mut seen = match model.serving.seen.as_deref() {
        Some(seen) => seen.clone(),
        None => {
            let (rows, weights) = (model.n_rows_seen(), model.seen_weights());
            let costs = Vec::from_iter(model.outcome.totals.iter().map(|own| match rows > 0.0 {
                true => own.loss / model.method.loss_unit(),
                false => own.weight * mean_cost,
            }));
            let parts = (lean != Lean::Held)
                .then(|| parts::from_totals(model.predictor.clusters(), &weights, &costs));
            Seen { rows, weights, costs, parts: parts.transpose()? }
        }
    };
    let kept = model.serving.forgetting;
    scale(&mut seen.weights, kept);
    scale(&mut seen.costs, kept);
    if let Some(summary) = &mut seen.parts {
        parts::forget(summary, kept);
    }
    Ok(seen)
}
