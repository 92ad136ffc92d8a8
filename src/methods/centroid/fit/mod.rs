//! A fit, on the space that suits its rows.

pub mod coordinates;
mod exact;
mod linear;
mod searching;

use super::blanks::Blanks;
use super::memory::Needs;
use super::settings::Settings;
use crate::data::sample::Sample;
use crate::data::trim::Trim;
use crate::error::Result;
use crate::error::require;
use crate::exec::Worker;
use crate::kernel::Kernel;
use crate::methods::{Input, Prepared};
use crate::model::Fitted;
use searching::Job;

pub fn fit(
    settings: &Settings,
    input: &Input,
    prepared: &Prepared,
    worker: Worker,
) -> Result<Fitted> {
    let needs = Needs::new(settings, input.common, input.x, &input.sample);
    let allowance = needs.allowance(settings, input, prepared.x.data(), worker)?;
    let rows = [input.x, prepared.x.data()];
    let find = || Blanks::find(&prepared.transforms, rows, &input.sample, worker);
    let (blanks, mut input) = (settings.spherical.then(find).transpose()?.flatten(), *input);
    if let Some(Blanks { weights, .. }) = &blanks {
        let left = worker.place(weights.iter().filter(|&&weight| weight > 0.0).count())?.total;
        let k = settings.k;
        require!(
            left >= k,
            TooFewRows,
            "k is {k}, but only {left} rows of x have a direction; a row of zeros has none"
        );
        input.sample = Sample::new(weights.len(), Some(weights), worker)?;
    }
    let trim = Trim::new(settings.trim, &input.sample, worker)?;
    let job = Job { settings, input: &input, prepared, allowance, trim, blanks: blanks.as_ref() };
    match &prepared.kernel {
        Some(Kernel::Linear) => linear::search(&job, worker),
        Some(kernel) => exact::search(&job, kernel, worker),
        None => coordinates::search(&job, worker),
    }
}
