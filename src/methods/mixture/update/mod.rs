//! A mixture that has also seen one more batch.
//!
//! As a rule that is one `step` of EM. A batch with many `strays` calls for more: the mixture is
//! then `refit`ted to it and to draws that stand for the earlier rows. If it has too few rows for
//! that, they wait in the model for the next.

mod earlier;
mod overlap;
mod refit;
mod step;
mod strays;

use std::sync::Arc;

use super::frame::Blur;
use super::likeliest::Likeliest;
use super::pass::CountedRows;
use super::summary::{Jacobians, Summary};
use crate::error::{Error, Result, fault, require};
use crate::exec::Worker;
use crate::methods::{Batch, Updated};
use crate::model::Fitted;
use crate::model::history::History;
use crate::model::serving::Serving;
use crate::numeric::random::{Purpose, stream};

/// What an old mixture has yet to learn.
struct News<'a> {
    /// The rows that waited, and the batch.
    parts: [CountedRows<'a>; 2],
    /// How many rows the old mixture stands for.
    known: f64,
    /// Whether the model does, as it would if the clusters were expected to move.
    forgets: bool,
}

fn overflow() -> Error {
    fault!(Numeric, "the sums of all batches overflow; rescale x or the weights")
}

pub fn update(model: &Fitted, batch: Batch, worker: Worker) -> Result<Updated> {
    let (Batch { x, transformed, sample }, old) = (batch, model.mixture("updates")?);
    let count_per_weight = CountedRows::count_per_weight(sample, worker)?;
    let (frame, blur) = (Some(&old.frame), &old.habits.blur);
    let rows = CountedRows { x: transformed, frame, blur, sample: *sample, count_per_weight };
    let earlier = model.seen_weights().iter().sum::<f64>() * model.serving.forgetting;
    let waiting = old.waiting.faded(model.serving.forgetting);
    let waited = waiting.counted_like(rows);
    let known = (earlier - waited.sample.total_weight).max(0.0) * count_per_weight;
    let news = News { parts: [waited, rows], known, forgets: model.serving.forgetting < 1.0 };

    let random = &mut stream(0, Purpose::Draw, model.n_rows_seen() as u64);
    // Maximum likelihood has no footing on which to compare two fits.
    let is_surprising = old.habits.form.shrinkage > 0.0 && strays::are_many(old, &news, random)?;
    let (predictor, reshaped) = if !is_surprising {
        (step::step(old, &news, worker)?, Vec::new())
    } else if let Some(waiting) = waiting.joined_by(rows) {
        (Likeliest { waiting, ..old.with_mixture(old.mixture().clone(), worker)? }, Vec::new())
    } else {
        let stepped = step::step(old, &news, worker)?;
        refit::refit(old, &news, stepped, model, random, worker.silent())?
    };
    worker.advance(0.6);

    let rows = CountedRows { frame: None, blur: Blur::NONE, ..rows };
    let jacobians = Jacobians::new(&model.transforms, x, &rows, worker)?;
    let summary = Summary::new(&predictor, rows, &jacobians, None, worker)?;
    require!(summary.log_likelihood().is_finite(), Numeric, "{}", overflow());
    let mut outcome = summary.into_outcome(&predictor, sample, worker)?;
    (outcome.n_iter, outcome.converged) = (1, true);
    for (name, array) in &model.slim().outcome.stored {
        outcome.stored.entry(name.clone()).or_insert_with(|| array.clone());
    }
    let shares = predictor.mixture().clusters.iter().map(|cluster| cluster.share);
    let history = History {
        rows: model.n_rows_seen() + sample.n as f64,
        weights: shares.map(|share| share * (earlier + sample.total_weight)).collect(),
        costs: vec![0.0; model.k()],
        parts: None,
    };
    worker.advance(1.0);
    worker.report()?;
    let model = Fitted {
        predictor: Arc::new(predictor),
        outcome: Arc::new(outcome),
        serving: Serving { slim: false, history: Some(Arc::new(history)), ..model.serving.clone() },
        ..model.clone()
    };
    Ok(Updated { model, reshaped, moments: None })
}
