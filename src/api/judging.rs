//! The measures of a partition's shape, on a dataset. Rust and C both come through here.

use crate::data::checks::check_shape;
use crate::data::dataset::Dataset;
use crate::data::packed::Packed;
use crate::error::{Result, require};
use crate::exec::Team;
use crate::metrics::separation::{self, Silhouette};
use crate::metrics::{own_rows, tails};
use crate::model::Fitted;
use crate::model::predictor::NewRows;

fn pack<'a>(model: Option<&Fitted>, x: &'a Dataset, labels: Option<&[i32]>) -> Result<Packed<'a>> {
    check_shape("x", x.n_rows(), 1)?;
    let packed = model.map_or_else(|| Packed::of_numbers(x), |model| model.pack(x))?;
    let (n, count) = (x.n_rows(), labels.map_or(x.n_rows(), <[i32]>::len));
    require!(
        count == n,
        Shape,
        "labels has {count} entries; it must have one for each of the {n} rows of x"
    );
    Ok(packed)
}

/// The model's threads, or else all cores.
pub fn team(model: Option<&Fitted>) -> Team<'_> {
    model.map_or_else(|| Team::new(0, None, None), Fitted::team)
}

pub fn silhouette(
    model: Option<&Fitted>,
    x: &Dataset,
    labels: &[i32],
    team: &Team,
) -> Result<Silhouette> {
    let packed = pack(model, x, Some(labels))?;
    packed.on_rows(|x| separation::silhouette(model, x, labels, packed.weights(), team.caller()))
}

pub fn davies_bouldin(model: Option<&Fitted>, x: &Dataset, labels: &[i32]) -> Result<f64> {
    require!(x.weights.is_none(), Unsupported, "the Davies-Bouldin index takes no weights");
    let team = team(model);
    pack(model, x, Some(labels))?
        .on_rows(|x| separation::davies_bouldin(model, x, labels, team.caller()))
}

pub fn score(model: &Fitted, x: &Dataset) -> Result<f64> {
    let packed = pack(Some(model), x, None)?;
    let new = NewRows { x: packed.x(), diagonal: packed.diagonal() };
    crate::metrics::score::score(model, new, packed.weights(), model.team().caller())
        .map_err(|error| packed.in_callers_terms(error))
}

pub fn tail_ratios(model: &Fitted, x: &Dataset) -> Result<Vec<f64>> {
    require!(x.weights.is_none(), Unsupported, "tail ratios take no weights");
    pack(Some(model), x, None)?.on_rows(|x| tails::tail_ratios(model, x, model.team().caller()))
}

pub fn check_rows(model: &Fitted, x: &Dataset) -> Result<()> {
    pack(Some(model), x, None)?.on_rows(|x| own_rows::check_rows(model, x, model.team().caller()))
}
