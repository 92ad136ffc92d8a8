//! The pipeline from a model and a batch to a new model: check, transform, hand to the method, describe.

mod describe;

use crate::data::checks::check_scale;
use crate::data::moments;
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::memory::matrix_bytes;
use crate::exec::{Progress, Team};
use crate::methods::{Algorithm, Batch, with_algorithm};
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::numeric::linalg::Data;

/// About how often an update reads its batch.
const READINGS: f64 = 8.0;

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
    model.check_form(NewRows { x, diagonal: None }, false)?;
    let sample = Sample::new(x.shape().0, weights, worker)?;
    check_scale(0.0, sample.heaviest)?;
    // Sparse rows stay so for as long as they keep their columns.
    let stays_sparse = |width: usize| x.sparse().is_some() && width == model.d;
    let widths = model
        .transforms
        .0
        .iter()
        .map(|step| if stays_sparse(step.width()) { 8 } else { step.width() });
    let own = with_algorithm!(model.method, A => A::update_memory(model, x, worker));
    let described = moments::bytes(x, model.d, model.k());
    worker.reserve(matrix_bytes(sample.n, widths.sum()) + own + described)?;
    worker.expect(READINGS * model.predictor.work(sample.n));
    worker.report()?;
    model.check_values(x, worker)?;

    let transformed = model.transforms.apply(x, worker)?;
    let batch = Batch { x, transformed: transformed.data(), sample: &sample };
    let updated = with_algorithm!(model.method, A => A::update(model, batch, worker))?;
    let mut updated = describe::describe(model, batch, updated, worker)?;
    updated.note_usual_losses(x, &sample, Some(model), worker)?;
    worker.advance(1.0);
    worker.report()?;
    Ok(updated)
}
