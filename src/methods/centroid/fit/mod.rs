//! A fit, on the space that suits its rows.

pub mod coordinates;
mod exact;
mod linear;
mod searching;

use super::memory::Needs;
use super::settings::Settings;
use crate::data::trim::Trim;
use crate::error::Result;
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
    let trim = Trim::new(settings.trim, &input.sample, worker)?;
    let job = Job { settings, input, prepared, allowance, trim };
    match &prepared.kernel {
        Some(Kernel::Linear) => linear::search(&job, worker),
        Some(kernel) => exact::search(&job, kernel, worker),
        None => coordinates::search(&job, worker),
    }
}
