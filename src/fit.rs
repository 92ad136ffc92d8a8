//! The pipeline, from options and rows to a model: check, transform, hand to the method, describe.

mod auto;
mod budget;
mod describe;
mod input;
mod low_rank;
mod prepare;
mod reach;
pub mod update;

use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Link, Team, Worker};
use crate::methods::{Algorithm, with_algorithm};
use crate::model::Fitted;
use crate::numeric::linalg::Data;
use crate::params::{Common, Options};
pub use input::check_agreement;

pub fn fit(
    options: &Options,
    x: Data,
    weights: Option<&[f64]>,
    link: Option<&Link>,
) -> Result<Fitted> {
    let common = options.settings()?;
    let team = Team::new(common.n_threads, options.progress.clone(), link);
    let worker = team.caller();
    let model = fit_with(&common, x, weights, worker)?;
    worker.advance(1.0);
    worker.report()?;
    Ok(model)
}

/// [`fit`] as a part of some larger piece of work.
pub fn fit_with(
    common: &Common,
    x: Data,
    weights: Option<&[f64]>,
    worker: Worker,
) -> Result<Fitted> {
    match common.options.chooses_method {
        true => auto::fit(common, x, weights, worker),
        false => fit_given(common, x, weights, worker),
    }
}

/// By the method that the options name.
fn fit_given(common: &Common, x: Data, weights: Option<&[f64]>, worker: Worker) -> Result<Fitted> {
    with_algorithm!(common.method, A => fit_by::<A>(common, x, weights, worker))
}

fn fit_by<A: Algorithm>(
    common: &Common,
    x: Data,
    weights: Option<&[f64]>,
    worker: Worker,
) -> Result<Fitted> {
    let (settings, (n, d)) = (&A::settings(common)?, x.shape());
    input::check_shape(common, x)?;
    input::check_sparse(common, x, worker)?;
    let sample = Sample::new(n, weights, worker)?;
    let common = &A::settle(settings, common, d, &sample, worker)?;
    input::check_start(common.start, d, &sample)?;
    let memory = A::memory(settings, common, x, &sample, worker);
    let spare_bytes = budget::check(common, memory, x, &sample, worker)?;
    let input = &input::check_values(common, x, sample, spare_bytes, worker)?;

    let curves = common.smoother.map(|smoother| A::curves(settings, input, smoother, worker));
    let (prepared, worker) = prepare::transform(input, curves.transpose()?, worker)?;
    let mut model = A::fit(settings, input, prepared, worker)?;

    model.allows_missing = common.allows_missing;
    model.schema = common.options.schema.clone();
    model.count_levels(x, &sample, None, worker)?;
    model.note_usual_losses(x, &sample, None, worker)?;
    reach::report(input, &mut model, worker)?;
    describe::describe(input, A::IGNORES_UNITS, &mut model, worker)?;
    Ok(model)
}
