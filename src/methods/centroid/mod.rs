//! k-means (Lloyd 1982) and geometric expectile clustering, in coordinates or under a kernel.
//!
//! A `fit` puts the rows in a `space`, and the `search` runs a `solver` there from many starts.

mod blanks;
pub mod clusters;
mod expectile;
mod fit;
mod from_centers;
pub mod loss;
mod means;
mod memory;
mod partition;
pub mod predictor;
mod search;
mod settings;
mod simd;
mod singles;
mod solver;
pub mod space;
mod update;

use std::sync::Arc;

use super::algorithm::{Algorithm, Batch, Input, Memory, Prepared, Updated};
use crate::data::bytes::Reader;
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::model::Fitted;
use crate::model::predictor::Predictor;
use crate::numeric::linalg::Data;
use crate::params::{Common, Method};
use crate::transform::Loading;
use clusters::Clusters;
use memory::Needs;
pub use partition::{Effort, Partitioner};
use predictor::exact::ExactKernel;
use predictor::incomplete::Incomplete;
use predictor::linear::LinearKernel;
use predictor::nearest::Nearest;
use settings::Settings;

pub struct Centroid;

impl Algorithm for Centroid {
    type Settings<'a> = Settings<'a>;

    const IGNORES_UNITS: bool = false;

    fn settings<'a>(common: &Common<'a>) -> Result<Settings<'a>> {
        Settings::new(common)
    }

    fn settle<'a>(
        settings: &Settings,
        common: &Common<'a>,
        d: usize,
        sample: &Sample,
        _: Worker,
    ) -> Result<Common<'a>> {
        sample.check_enough_for(settings.k)?;
        let width = settings.directions.map_or(d, |directions| directions.d);
        require!(
            width == d,
            Shape,
            "index_directions has {width} columns; it must have the {d} of x"
        );
        Ok(*common)
    }

    fn memory(settings: &Settings, common: &Common, x: Data, sample: &Sample, _: Worker) -> Memory {
        Needs::new(settings, common, x, sample).least()
    }

    fn fit(
        settings: &Settings,
        input: &Input,
        prepared: Prepared,
        worker: Worker,
    ) -> Result<Fitted> {
        fit::fit(settings, input, &prepared, worker)
    }

    fn update_memory(model: &Fitted, x: Data, _: Worker) -> f64 {
        update::bytes_needed(model, x)
    }

    fn update(model: &Fitted, batch: Batch, worker: Worker) -> Result<Updated> {
        update::update(model, batch, worker)
    }

    fn load(
        tag: &str,
        reader: &mut Reader,
        method: Method,
        loading: &Loading,
    ) -> Result<Option<Arc<dyn Predictor>>> {
        let mut nearest = || Nearest::checked(Clusters::load(reader)?, method, loading);
        Ok(Some(match tag {
            Nearest::TAG => Arc::new(nearest()?),
            Nearest::BARE_TAG => {
                Arc::new(Nearest::checked(Nearest::load_bare(reader)?, method, loading)?)
            }
            Incomplete::TAG => Arc::new(Incomplete(nearest()?)),
            ExactKernel::TAG => Arc::new(
                ExactKernel::load(Clusters::load(reader)?, reader, method, loading)?
                    .with_slack(reader)?,
            ),
            LinearKernel::TAG => Arc::new(LinearKernel::load(reader, method, loading)?),
            _ => return Ok(None),
        }))
    }
}
