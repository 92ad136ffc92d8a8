//! Moves the clusters: follow the batch, add it to the finer summary, and now and then look there
//! for better clusters.

use super::follow::{Earlier, Lean, follow};
use super::holes::{self, Cells};
use super::parts::{self, Placed};
use super::regroup;
use crate::data::sparse::WIDE;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::cost_with;
use crate::methods::centroid::solver::run::State;
use crate::methods::centroid::space::{Space, Ties};
use crate::model::Fitted;
use crate::model::history::History;
use crate::numeric::iterate::End;
use crate::numeric::linalg::{Data, Matrix, scale};

/// The clusters after a batch, and the batch under them.
pub struct Advanced {
    pub clusters: Clusters,
    pub history: History,
    pub reshaped: Vec<usize>,
    pub labels: Vec<u32>,
    pub costs: Vec<f64>,
    /// Of the batch's rows in each cluster, if there is no lean.
    pub means: Matrix,
    pub n_iter: usize,
    pub converged: bool,
}

/// `x` holds the rows of `space`.
pub fn advance(
    model: &Fitted,
    x: Data,
    has_holes: bool,
    cells: Option<Cells>,
    space: &dyn Space,
    worker: Worker,
) -> Result<Advanced> {
    let (old, lean, sample) = (model.predictor.clusters(), Lean::of(model), space.sample());
    let mut partition = space.partition(Ties::Lowest)?;
    let first = partition.pass(old, lean.pass(), worker)?;
    let has_parts = keeps_parts(model, x.sparse().is_some(), x.shape().1) && lean != Lean::Held;
    let mean_cost = first.cost() / sample.total_weight.max(f64::MIN_POSITIVE);
    let mut history = remembered(model, mean_cost, has_parts)?;
    let earlier =
        Earlier { clusters: old, history: &mut history, lean, spherical: model.spherical };
    let End { state: State { mut clusters, mut summary }, n_iter, converged } =
        follow(space, &mut *partition, earlier, first, cells, worker)?;
    worker.advance(0.5);

    let cost = cost_with(lean != Lean::None);
    let mut costs = space.per_row(&clusters, partition.labels(), cost, worker)?;
    if let Some(finer) = &mut history.parts {
        let filled = has_holes.then(|| holes::at_centers(x, &clusters.centers, partition.labels()));
        let filled = filled.transpose()?;
        let x = filled.as_ref().map_or(x, |filled| Data::Double(filled.rows()));
        let share = sample.total_weight / history.weights.iter().sum::<f64>();
        let batch = Placed { sample, labels: partition.labels(), costs: &costs };
        parts::absorb(finer, &clusters, x, batch, share, worker)?;
        regroup::earn(finer, sample.total_weight, space.work(model.k()));
    }
    let mut reshaped = Vec::new();
    if let Some(better) = regroup::regroup(&clusters, &mut history, lean, worker.stage(0.5, 1.0))? {
        (clusters, reshaped) = (better.clusters, better.reshaped);
        summary = partition.pass(&clusters, lean.pass(), worker)?;
        costs = space.per_row(&clusters, partition.labels(), cost, worker)?;
    }
    history.rows += sample.n as f64;
    let (labels, means) = (memory::copied(partition.labels())?, summary.targets);
    Ok(Advanced { clusters, history, reshaped, labels, costs, means, n_iter, converged })
}

/// Whether a model goes on cutting its clusters into parts after a batch of this `width`. Parts are
/// dense means, which are no directions and would dwarf wide sparse rows.
pub fn keeps_parts(model: &Fitted, is_sparse: bool, width: usize) -> bool {
    !(model.spherical || is_sparse && width >= WIDE)
}

/// What the model knows of earlier rows, less what it forgets. Centres that were never fitted are
/// taken to suit their rows as well as they suit the batch, at `mean_cost`.
fn remembered(model: &Fitted, mean_cost: f64, has_parts: bool) -> Result<History> {
    let mut history = match model.serving.history.as_deref() {
        Some(history) => History {
            parts: history.parts.clone().filter(|_| has_parts),
            weights: history.weights.clone(),
            costs: history.costs.clone(),
            ..*history
        },
        None => {
            let (rows, weights) = (model.n_rows_seen(), model.seen_weights());
            let costs = Vec::from_iter(model.outcome.totals.iter().map(|own| match rows > 0.0 {
                true => own.loss / model.method.loss_unit(),
                false => own.weight * mean_cost,
            }));
            let parts =
                has_parts.then(|| parts::from_totals(model.predictor.clusters(), &weights, &costs));
            History { rows, weights, costs, parts: parts.transpose()? }
        }
    };
    let kept = model.serving.forgetting;
    scale(&mut history.weights, kept);
    scale(&mut history.costs, kept);
    if let Some(summary) = &mut history.parts {
        parts::forget(summary, kept);
    }
    Ok(history)
}
