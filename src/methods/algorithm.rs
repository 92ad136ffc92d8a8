//! What a method must supply, and what it is handed.

use std::sync::Arc;

use crate::curves::Smoother;
use crate::data::bytes::Reader;
use crate::data::moments::Moment;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::kernel::Kernel;
use crate::model::Fitted;
use crate::model::predictor::Predictor;
use crate::numeric::linalg::Data;
use crate::params::{Common, Method};
use crate::transform::curves::Curves;
use crate::transform::{Loading, Mapped, Transforms};

/// A fit calls these in order, up to [`Self::fit`]. The model's [`Predictor`] then predicts and saves.
pub trait Algorithm {
    type Settings<'a>;

    /// Whether its clusters are the same whatever the units of the columns.
    const IGNORES_UNITS: bool;

    /// Its options, with the defaults filled in and the combinations checked.
    fn settings<'a>(common: &Common<'a>) -> Result<Self::Settings<'a>>;

    /// Checks the settings against data of `d` columns, and fills in any preparation that the
    /// caller has left to it.
    fn settle<'a>(
        settings: &Self::Settings<'_>,
        common: &Common<'a>,
        d: usize,
        sample: &Sample,
        worker: Worker,
    ) -> Result<Common<'a>>;

    /// The least that its fit needs, beside the prepared rows.
    fn memory(
        settings: &Self::Settings<'_>,
        common: &Common,
        x: Data,
        sample: &Sample,
        worker: Worker,
    ) -> Memory;

    /// The geometry in which it sees curves.
    fn curves(
        _: &Self::Settings<'_>,
        input: &Input,
        smoother: &Arc<Smoother>,
        _: Worker,
    ) -> Result<Curves> {
        Curves::new(Arc::clone(smoother), input.x.shape().1, 0.0)
    }

    fn fit(
        settings: &Self::Settings<'_>,
        input: &Input,
        prepared: Prepared,
        worker: Worker,
    ) -> Result<Fitted>;

    /// The bytes that an update with the rows `x` needs, beside the transformed rows.
    fn update_memory(model: &Fitted, x: Data, worker: Worker) -> f64;

    fn update(model: &Fitted, batch: Batch, worker: Worker) -> Result<Updated>;

    /// The predictor in a saved section, or none if the tag is not one of this method's.
    fn load(
        tag: &str,
        reader: &mut Reader,
        method: Method,
        loading: &Loading,
    ) -> Result<Option<Arc<dyn Predictor>>>;
}

pub struct Memory {
    pub bytes: f64,
    /// What the caller can do if there are too few.
    pub remedy: &'static str,
}

/// Data that have passed their checks, and suit the settings and the memory.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub common: &'a Common<'a>,
    /// As the caller gave it.
    pub x: Data<'a>,
    pub sample: Sample<'a>,
    /// The size of this rank's largest value.
    pub largest: f64,
    /// Whether any rank has one.
    pub holes: bool,
    /// What `max_memory` leaves once the fit has the least that it needs.
    pub spare_bytes: f64,
}

/// The rows that a method works on.
pub struct Prepared<'a> {
    pub transforms: Transforms,
    pub x: Mapped<'a>,
    /// A kernel that no transform has turned into coordinates, with its bandwidth set.
    pub kernel: Option<Kernel>,
}

/// The checked rows of an update.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// As the caller gave them.
    pub x: Data<'a>,
    pub transformed: Data<'a>,
    pub sample: &'a Sample<'a>,
}

pub struct Updated {
    pub model: Fitted,
    /// The clusters that now stand for other rows than before.
    pub reshaped: Vec<usize>,
    /// Of the transformed batch in its clusters, if the method had to work them out.
    pub moments: Option<Vec<Moment>>,
}
