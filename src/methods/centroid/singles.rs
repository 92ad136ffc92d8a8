//! Centres in single precision, which halve a large model of data that have no more digits.

use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::settings::Settings;
use crate::methods::{Input, Prepared};
use crate::model::serving::is_large;
use crate::numeric::linalg::{Data, Matrix};
use crate::params::Method;

/// Rounding may add this share to the cost.
const HARMLESS: f64 = 1e-10;

pub fn is_single(value: f64) -> bool {
    f64::from(value as f32) == value
}

/// Whether a fit keeps its centres so. That follows from the values, whatever their type.
pub fn suit(
    settings: &Settings,
    input: &Input,
    prepared: &Prepared,
    worker: Worker,
) -> Result<bool> {
    let is_plain = settings.method == Method::KMeans && prepared.transforms.0.is_empty();
    let is_ruled = settings.start.is_given() || settings.calls_back || settings.published;
    if !is_plain
        || is_ruled
        || input.common.allows_missing
        || !is_large(settings.k, input.x.shape().1)
    {
        return Ok(false);
    }
    let is_double = match input.x {
        Data::Double(x) => !x.values.iter().all(|&value| is_single(value)),
        x => matches!(x, Data::Sparse(_)),
    };
    let mut doubles = [f64::from(is_double)];
    worker.sum(&mut doubles)?;
    Ok(doubles == [0.0])
}

/// Rounds the centres, unless rows of this mean cost would notice, as they do far from 0.
pub fn round(centers: &mut Matrix, mean_cost: f64) {
    let lost = |center: &[f64]| {
        center.iter().map(|&value| (f64::from(value as f32) - value).powi(2)).sum::<f64>()
    };
    if centers.values.chunks(centers.d).all(|center| lost(center) <= HARMLESS * mean_cost) {
        centers.values.iter_mut().for_each(|value| *value = f64::from(*value as f32));
    }
}
