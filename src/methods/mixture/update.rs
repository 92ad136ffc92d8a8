//! A mixture that has also seen one more batch.

use std::sync::Arc;

use super::pass::CountedRows;
use super::pass::tile::Evaluator;
use super::penalty::Penalty;
use super::predictor::Likeliest;
use super::step::next_mixture;
use super::summary::{Jacobians, Summary};
use crate::error::{Result, fault, require};
use crate::exec::Worker;
use crate::methods::Batch;
use crate::model::Fitted;
use crate::model::seen::Seen;
use crate::model::serving::Serving;

pub fn update(model: &Fitted, batch: Batch, worker: Worker) -> Result<Fitted> {
    let Batch { x, transformed: mapped, sample } = batch;
    let Likeliest { evaluator, frame, form, floors, .. } = model.mixture("updates")?;
    let (k, m) = (model.k(), frame.kept.len());
    let count_per_weight = CountedRows::count_per_weight(sample, worker)?;
    let rows = CountedRows { x: mapped, frame, sample: *sample, count_per_weight };
    let earlier = model.seen_weights().iter().sum::<f64>() * model.serving.forgetting;
    let overflow = || fault!(Numeric, "the sums of all batches overflow; rescale x or the weights");

    let mut sums = rows.pass(evaluator, form.scatter.is_diagonal(), worker)?;
    sums.add_floors(floors);
    sums.add_earlier(&evaluator.density, earlier * count_per_weight);
    worker.advance(0.6);
    // The old mixture holds the penalty's imaginary rows already.
    let next =
        next_mixture(form, &Penalty::least(form, k, m), &evaluator.density, None, &sums, worker)?;
    let evaluator = Evaluator::new(next, worker)?.ok_or_else(overflow)?;
    let predictor = Likeliest::new(evaluator, frame.clone(), *form, floors.clone())?;

    let jacobians = Jacobians::new(&model.transforms, x, &rows, worker)?;
    let summary = Summary::new(&predictor, &rows, &jacobians, 0.0, worker)?;
    require!(summary.log_likelihood().is_finite(), Numeric, "{}", overflow());
    let mut outcome = summary.into_outcome(&predictor, sample, worker)?;
    (outcome.n_iter, outcome.converged) = (1, true);
    for (name, array) in &model.slim().outcome.stored {
        outcome.stored.entry(name.clone()).or_insert_with(|| array.clone());
    }
    let shares = predictor.mixture().clusters.iter().map(|cluster| cluster.share);
    let seen = Seen {
        rows: model.n_rows_seen() + sample.n as f64,
        weights: shares.map(|share| share * (earlier + sample.total_weight)).collect(),
        costs: vec![0.0; k],
        parts: None,
    };
    worker.advance(1.0);
    worker.report()?;
    Ok(Fitted {
        predictor: Arc::new(predictor),
        outcome: Arc::new(outcome),
        serving: Serving { slim: false, seen: Some(Arc::new(seen)), ..model.serving.clone() },
        ..model.clone()
    })
}
