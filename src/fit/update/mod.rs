//! A new model from an old one and a batch: follow the batch, add it to the finer summary, and now
//! and then look there for better clusters.

mod follow;
mod parts;
mod regroup;

use std::sync::Arc;

use super::coordinates::total_squares;
use crate::data::checks::check_scale;
use crate::data::sample::Sample;
use crate::error::{Result, fault, require};
use crate::exec::{Progress, Team, Worker, memory};
use crate::family::Clusters;
use crate::family::loss::cost;
use crate::linalg::{Data, scale, with_rows};
use crate::model::Fitted;
use crate::model::outcome::Outcome;
use crate::model::predictor::NewRows;
use crate::model::predictor::nearest::Nearest;
use crate::model::seen::{Parts, Seen};
use crate::model::serving::Serving;
use crate::params::Method;
use crate::solver::run::State;
use crate::space::coordinates::{Coordinates, bytes_per_run};
use crate::space::{Space, Ties};
use follow::{Lean, follow};

pub fn update(
    model: &Fitted,
    x: Data,
    weights: Option<&[f64]>,
    progress: Option<Progress>,
) -> Result<Fitted> {
    let team = Team::new(model.serving.threads, progress, None);
    let worker = team.caller();
    require!(
        model.predictor.kernel().is_none(),
        Unsupported,
        "a model with an exact kernel cannot be updated: its centres are made of the rows of its fit, and would grow with every batch; fit with n_landmarks"
    );
    require!(
        model.predictor_as::<Nearest>().is_some() || model.method == Method::Mixture,
        Unsupported,
        "this model of {} cannot be updated",
        model.method.name()
    );
    model.check_form(NewRows { x, diagonal: None }, false)?;
    let sample = Sample::new(x.shape().0, weights, worker)?;
    check_scale(0.0, sample.heaviest)?;
    worker.reserve(bytes_needed(model, sample.n))?;
    worker.report()?;
    model.check_values(x, worker)?;

    let mapped = model.transforms.apply(x, worker)?;
    if model.method == Method::Mixture {
        return super::mixture::update::update(model, (x, mapped.data()), &sample, worker);
    }
    let x = mapped.data();
    let (clusters, outcome, seen) =
        with_rows!(x, rows => advance(model, x, &Coordinates::new(rows, sample), worker))?;
    seen.check(&clusters)
        .map_err(|_| fault!(Numeric, "the sums of all batches overflow; rescale the weights"))?;
    worker.advance(1.0);
    worker.report()?;
    Ok(Fitted {
        predictor: Arc::new(Nearest::new(clusters, model.method)),
        outcome: Arc::new(outcome),
        serving: Serving { slim: false, seen: Some(Arc::new(seen)), ..model.serving.clone() },
        ..model.clone()
    })
}

fn bytes_needed(model: &Fitted, n: usize) -> f64 {
    /// Of the summary and of the centres, at the height of a regrouping.
    const COPIES: (f64, f64) = (3.0, 48.0);
    let (k, width) = (model.k(), model.transforms.width(model.d));
    let mapped = model.transforms.0.iter().map(|step| step.width()).sum::<usize>();
    let points = k as f64 * (COPIES.0 * Parts::per_cluster(k) as f64 + COPIES.1);
    8.0 * (n as f64 * (mapped + 4) as f64 + points * (width + 8) as f64)
        + bytes_per_run(n, width, k)
}

/// `x` holds the rows of `space`.
fn advance(
    model: &Fitted,
    x: Data,
    space: &dyn Space,
    worker: Worker,
) -> Result<(Clusters, Outcome, Seen)> {
    let (old, lean, sample) = (model.predictor.clusters(), Lean::of(model), space.sample());
    let mut partition = space.partition(Ties::Lowest)?;
    let first = partition.pass(old, lean.pass(), worker)?;
    let mut seen = earlier(model, first.cost() / sample.total_weight, lean)?;
    let end = follow(space, &mut *partition, (old, &mut seen), first, lean, worker)?;
    worker.advance(0.5);

    let State { mut clusters, mut summary } = end.state;
    let mut costs = space.per_row(&clusters, partition.labels(), cost, worker)?;
    if let Some(finer) = &mut seen.parts {
        parts::absorb(finer, &clusters, (x, sample), (partition.labels(), &costs), worker)?;
        regroup::earn(finer, sample.total_weight, space.work(model.k()));
    }
    if let Some(better) = regroup::regroup(&clusters, &mut seen, lean, worker.stage(0.5, 1.0))? {
        clusters = better;
        summary = partition.pass(&clusters, lean.pass(), worker)?;
        costs = space.per_row(&clusters, partition.labels(), cost, worker)?;
    }
    seen.rows += sample.n as f64;

    let labels = memory::copied(partition.labels())?;
    let batch = Outcome::from_rows(model.method, model.k(), labels, costs, sample, worker)?;
    let mut outcome = Outcome {
        radius: model.outcome.radius,
        n_iter: end.n_iter,
        converged: end.converged,
        profile: model.outcome.profile.clone(),
        stored: model.slim().outcome.stored.clone(),
        ..batch
    };
    if model.method == Method::KMeans {
        let total = total_squares(&clusters.centers, &summary.targets, &outcome.totals);
        outcome.store("total_loss", &[], vec![total]);
    }
    Ok((clusters, outcome, seen))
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
