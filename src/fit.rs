//! The pipeline, from options and rows to a model: check, transform, search, assemble.

mod budget;
mod describe;
pub mod input;
mod low_rank;
pub mod prepare;
mod reach;
mod table_memory;

use std::sync::Arc;

use crate::error::Result;
use crate::exec::{Link, Team, Worker};
use crate::methods::centroid::fit::{coordinates, exact};
use crate::methods::mixture;
use crate::model::Fitted;
use crate::model::serving::Serving;
use crate::numeric::linalg::Data;
use crate::params::{Method, Options, Settings};
use input::Input;

pub fn fit(
    options: &Options,
    x: Data,
    weights: Option<&[f64]>,
    link: Option<&Link>,
) -> Result<Fitted> {
    let settings = options.settings()?;
    let team = Team::new(settings.n_threads, options.progress.clone(), link);
    let worker = team.caller();
    if worker.is_distributed() {
        input::check_agreement(options, x.shape().1, worker)?;
    }
    let model = fit_with(&settings, x, weights, worker)?;
    worker.advance(1.0);
    worker.report()?;
    Ok(model)
}

/// [`fit`] as a part of some larger piece of work.
pub fn fit_with(
    settings: &Settings,
    x: Data,
    weights: Option<&[f64]>,
    worker: Worker,
) -> Result<Fitted> {
    let settings = &mixture::wide::settle(settings, x.shape(), worker)?;
    let input = Input::check(settings, x, weights, worker)?;

    let (prepared, worker) = prepare::transform(&input, fit_with, worker)?;

    let (predictor, mut outcome) = match &prepared.kernel {
        Some(kernel) => exact::search(&input, &prepared, kernel, worker)?,
        None if settings.method == Method::Mixture => {
            mixture::fit::search(&input, &prepared, worker)?
        }
        None => coordinates::search(&input, &prepared, worker)?,
    };
    reach::report(&input, &prepared, &mut outcome, worker)?;
    describe::describe(&input, &prepared.transforms, &mut outcome, worker)?;

    Ok(Fitted {
        method: settings.method,
        d: x.shape().1,
        column_names: None,
        transforms: prepared.transforms,
        predictor,
        outcome: Arc::new(outcome),
        serving: Serving::after_fit(settings),
    })
}
