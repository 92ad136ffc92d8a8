//! The search among rows that are coordinates.

use std::sync::Arc;

use super::searching::{Found, best, conclude};
use crate::data::moments;
use crate::error::Result;
use crate::exec::Worker;
use crate::fit::input::Input;
use crate::fit::prepare::Prepared;
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::predictor::incomplete::Incomplete;
use crate::methods::centroid::predictor::nearest::Nearest;
use crate::methods::centroid::space::Space;
use crate::methods::centroid::space::coordinates::Coordinates;
use crate::methods::centroid::space::observed::Observed;
use crate::methods::centroid::space::trimmed::with_trim;
use crate::model::outcome::Totals;
use crate::numeric::linalg::{Matrix, add_scaled, difference, dot, with_rows};
use crate::params::Method;

pub fn search(input: &Input, prepared: &Prepared, worker: Worker) -> Result<Found> {
    let (x, holes) = (prepared.x.data(), has_holes(input));
    if !holes && input.trim.is_none() {
        return with_rows!(x, x => search_in(input, prepared, &Coordinates::new(x, input.sample), worker));
    }
    let columns = holes.then(|| moments::of_columns(x, &input.sample, worker)).transpose()?;
    let means = columns.map(|columns| Vec::from_iter(columns.iter().map(|own| own.mean)));
    let observed = Observed::new(x, input.sample, means.as_deref());
    with_trim(&observed, input.trim, |space| search_in(input, prepared, space, worker))
}

/// Scores on principal components are whole.
fn has_holes(input: &Input) -> bool {
    input.holes && input.settings.n_components == 0
}

fn search_in(
    input: &Input,
    prepared: &Prepared,
    space: &dyn Space,
    worker: Worker,
) -> Result<Found> {
    let (solution, profile) = best(input, &prepared.transforms, space, worker)?;
    let whole = space.trimming().map_or(space, |(_, whole)| whole);
    let costs = whole.per_row(&solution.clusters, &solution.labels, cost, worker)?;
    let (means, method) = (solution.targets.clone(), input.settings.method);
    let (clusters, mut outcome) = conclude(input, solution, profile, costs, worker)?;
    if method == Method::KMeans {
        let total = match has_holes(input) {
            true => moments::total_squares(
                prepared.x.data(),
                (&outcome.labels, clusters.k()),
                &input.sample,
                worker,
            )?,
            false => total_squares(&clusters.centers, &means, &outcome.totals),
        };
        outcome.store("total_loss", &[], vec![total]);
    }
    if input.settings.allows_missing && input.settings.n_components == 0 {
        return Ok((Arc::new(Incomplete(Nearest::new(clusters, method))), outcome));
    }
    Ok((Arc::new(Nearest::new(clusters, method)), outcome))
}

/// The sum of squares about the mean of all rows, from each cluster's about its centre (Huygens'
/// theorem, twice). A fit that stopped early has centres that are not its clusters' means.
pub fn total_squares(centers: &Matrix, means: &Matrix, totals: &[Totals]) -> f64 {
    let square = |a: &[f64], b: &[f64]| {
        let gap = difference(a, b);
        dot(&gap, &gap)
    };
    let weight: f64 = totals.iter().map(|own| own.weight).sum();
    let mut overall = means.row(0).to_vec();
    for (j, own) in totals.iter().enumerate() {
        add_scaled(&mut overall, own.weight / weight, &difference(means.row(j), means.row(0)));
    }
    let about_overall = |(j, own): (usize, &Totals)| {
        own.loss
            + own.weight * (square(means.row(j), &overall) - square(means.row(j), centers.row(j)))
    };
    totals.iter().enumerate().map(about_overall).sum()
}
