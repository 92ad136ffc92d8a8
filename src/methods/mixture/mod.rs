//! The expectile mixture.

mod budget;
mod curves;
mod density;
mod draw;
mod em;
mod fit;
mod form;
mod frame;
mod holes;
mod online;
mod parameters;
mod pass;
mod penalty;
mod predictor;
mod queries;
mod search;
mod settings;
mod simd;
mod step;
mod summary;
mod sums;
mod update;
mod wide;

use std::sync::Arc;

use super::algorithm::{Algorithm, Batch, Input, Memory, Prepared, Updated};
use crate::curves::Smoother;
use crate::data::bytes::Reader;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::model::Fitted;
use crate::model::predictor::Predictor;
use crate::numeric::linalg::Data;
use crate::params::{Common, Method};
use crate::transform::Loading;
use crate::transform::curves::Curves;
use predictor::Likeliest;
use settings::Settings;

pub struct ExpectileMixture;

impl Algorithm for ExpectileMixture {
    type Settings<'a> = Settings;

    const IGNORES_UNITS: bool = true;

    fn settings<'a>(common: &Common<'a>) -> Result<Self::Settings<'a>> {
        Settings::new(common)
    }

    fn settle<'a>(
        settings: &Settings,
        common: &Common<'a>,
        d: usize,
        sample: &Sample,
        worker: Worker,
    ) -> Result<Common<'a>> {
        sample.check_enough_for(settings.k_min)?;
        wide::settle(settings, common, (sample.n, d), worker)
    }

    fn memory(
        settings: &Settings,
        common: &Common,
        x: Data,
        sample: &Sample,
        worker: Worker,
    ) -> Memory {
        let most = if settings.chooses_components { curves::MOST_COMPONENTS } else { usize::MAX };
        budget::memory(
            settings,
            common.width(x.shape().1, sample.total_rows).min(most),
            sample,
            worker,
        )
    }

    fn curves(
        settings: &Settings,
        input: &Input,
        smoother: &Arc<Smoother>,
        worker: Worker,
    ) -> Result<Curves> {
        curves::geometry(settings, input, smoother, worker)
    }

    fn fit(
        settings: &Settings,
        input: &Input,
        prepared: Prepared,
        worker: Worker,
    ) -> Result<Fitted> {
        match settings.chooses_components {
            true => curves::fit(settings, input, prepared, worker),
            false => fit::search(settings, input, &prepared, None, worker),
        }
    }

    fn update_memory(model: &Fitted, n: usize, worker: Worker) -> f64 {
        let width = model.transforms.width(model.d);
        pass::BYTES_PER_ROW * n as f64 + pass::bytes_per_run(n, width, model.k(), worker.threads())
    }

    fn update(model: &Fitted, batch: Batch, worker: Worker) -> Result<Updated> {
        Ok(Updated {
            model: update::update(model, batch, worker)?,
            reshaped: Vec::new(),
            moments: None,
        })
    }

    fn load(
        tag: &str,
        reader: &mut Reader,
        _: Method,
        loading: &Loading,
    ) -> Result<Option<Arc<dyn Predictor>>> {
        Ok(match tag {
            Likeliest::TAG => Some(Arc::new(Likeliest::load(reader, loading)?)),
            _ => None,
        })
    }
}
