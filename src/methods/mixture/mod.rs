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
mod likeliest;
mod parameters;
mod pass;
mod penalty;
mod predictor;
mod queries;
mod results;
mod search;
mod settings;
mod simd;
mod step;
mod storage;
mod summary;
mod sums;
mod update;
mod waiting;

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
use likeliest::Likeliest;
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
        _: usize,
        sample: &Sample,
        _: Worker,
    ) -> Result<Common<'a>> {
        sample.check_enough_for(settings.k_min)?;
        Ok(*common)
    }

    fn memory(
        settings: &Settings,
        common: &Common,
        x: Data,
        sample: &Sample,
        worker: Worker,
    ) -> Memory {
        let most = if settings.chooses_components { curves::MOST_COMPONENTS } else { usize::MAX };
        let d = common.width(x.shape().1, sample.total_rows).min(most);
        let bytes = budget::bytes(
            settings,
            (sample.n, sample.total_rows),
            d,
            common.allows_missing,
            worker.threads(),
        );
        let levels = common.schema.filter(|_| common.encoded().is_none());
        let bytes = bytes
            + levels.map_or(0.0, |own| {
                budget::for_levels(settings, own, sample.total_rows, worker.threads())
            });
        Memory { bytes, remedy: "lower k, set n_components or raise max_memory" }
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

    fn update_memory(model: &Fitted, x: Data, worker: Worker) -> f64 {
        let (n, width) = (x.shape().0, model.transforms.width(model.d));
        let bytes = |own: &Likeliest| {
            let settings = &Settings::of_update(&own.habits, model.k());
            budget::bytes(settings, (n, usize::MAX), width, model.allows_missing, worker.threads())
        };
        model.predictor_as().map_or(0.0, bytes)
    }

    fn update(model: &Fitted, batch: Batch, worker: Worker) -> Result<Updated> {
        update::update(model, batch, worker)
    }

    fn load(
        tag: &str,
        reader: &mut Reader,
        _: Method,
        loading: &Loading,
    ) -> Result<Option<Arc<dyn Predictor>>> {
        Ok(match tag {
            storage::TAG | storage::PLAIN_TAG => {
                Some(Arc::new(storage::load(tag, reader, loading)?))
            }
            _ => None,
        })
    }
}
