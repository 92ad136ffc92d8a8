//! What both formats hold alike, and the checks that span their parts.

use crate::data::bytes::{Reader, Writer, all_finite};
use crate::data::checks::MAX_COLUMNS;
use crate::data::trim::OUTLIER;
use crate::error::{Result, fault, require};
use crate::kernel::Kernel;
use crate::model::Fitted;
use crate::model::outcome::{Outcome, Totals, Trial};
use crate::model::results::Spec;
use crate::params::Method;
use crate::transform::geometry::Geometry;
use crate::transform::unit_length::UnitLength;

/// The method, and the columns of the data.
pub fn read_head(reader: &mut Reader) -> Result<(Method, usize)> {
    let (code, d): (u8, usize) = reader.read()?;
    let method = Method::ALL.iter().find(|&&method| method as u8 == code);
    require!((1..=MAX_COLUMNS).contains(&d), Format, "it has {d} columns");
    Ok((*method.ok_or_else(|| fault!(Format, "there is no method {code}"))?, d))
}

pub fn write_outcome(outcome: &Outcome, out: &mut Writer) -> Result<()> {
    let Outcome { labels, row_losses, objective, radius, n_iter, converged, .. } = outcome;
    let totals = Vec::from_iter(outcome.totals.iter().map(|own| [own.rows, own.weight, own.loss]));
    let profile = Vec::from_iter(
        outcome.profile.iter().map(|own| [own.radius, own.objective, own.criterion]),
    );
    out.put(&(labels, row_losses, totals, objective, radius, n_iter, converged, profile))
}

pub fn read_outcome(reader: &mut Reader) -> Result<Outcome> {
    let (labels, row_losses, totals): (Vec<u32>, Vec<f64>, Vec<[f64; 3]>) =
        (reader.list()?, reader.list()?, reader.list()?);
    let (objective, radius, n_iter, converged) = reader.read()?;
    let profile: Vec<[f64; 3]> = reader.list()?;
    let sound = [totals.as_flattened(), &row_losses, &[objective]].into_iter().all(all_finite)
        && totals.iter().all(|&[rows, weight, _]| rows >= 0.0 && weight >= 0.0)
        && (0.0..1.0).contains(&radius)
        && all_finite(profile.as_flattened());
    require!(sound, Format, "a result is out of range");
    let totals =
        totals.into_iter().map(|[rows, weight, loss]| Totals { rows, weight, loss }).collect();
    let profile = profile
        .into_iter()
        .map(|[radius, objective, criterion]| Trial { radius, objective, criterion })
        .collect();
    Ok(Outcome {
        labels,
        row_losses,
        totals,
        objective,
        radius,
        n_iter,
        converged,
        profile,
        ..Outcome::default()
    })
}

pub fn check_whole(model: Fitted) -> Result<Fitted> {
    let (k, outcome) = (model.k(), &model.outcome);
    let has_outliers = model.trim_threshold.is_some() || model.spherical;
    let may_be_spherical = matches!(model.method, Method::KMeans | Method::Expectile)
        && model.transforms.find::<UnitLength>().is_some();
    require!(may_be_spherical || !model.spherical, Format, "its method and its metric disagree");
    // A mixture's losses are minus the log of a density, which may pass 1.
    let is_mixture = model.method == Method::Mixture;
    let totals = outcome.totals.iter().map(|own| &own.loss);
    let least = totals.chain(&outcome.row_losses).copied().fold(outcome.objective, f64::min);
    require!(is_mixture || least >= 0.0, Format, "a result is out of range");
    let is_loss = |threshold: f64| threshold >= 0.0;
    require!(model.trim_threshold.is_none_or(is_loss), Format, "its threshold is out of range");
    require!(
        model.method.has_kernel() == model.kernel().is_some(),
        Format,
        "its method and its kernel disagree"
    );
    require!(
        !model.kernel().is_some_and(Kernel::is_precomputed)
            || model.transforms.find::<Geometry>().is_none(),
        Format,
        "its kernel is precomputed, yet it has a geometry"
    );
    require!(
        outcome.labels.len() == outcome.row_losses.len() && outcome.totals.len() == k,
        Format,
        "the sizes of its results disagree"
    );
    require!(
        outcome
            .labels
            .iter()
            .all(|&label| (label as usize) < k || (has_outliers && label == OUTLIER)),
        Format,
        "a label is not below k = {k}"
    );
    for (name, array) in &outcome.stored {
        let suits = Spec::named(name).is_none_or(|spec| spec.admits(array.shape, &model));
        require!(suits, Format, "its result {name} has the wrong shape");
    }
    model.serving.check(&model)?;
    Ok(model)
}
