//! The search among rows that are coordinates.

use std::sync::Arc;

use super::input::Input;
use super::prepare::Prepared;
use super::searching::{Found, best, conclude};
use crate::error::Result;
use crate::exec::Worker;
use crate::family::loss::cost;
use crate::linalg::{Matrix, add_scaled, difference, dot, with_rows};
use crate::model::outcome::Totals;
use crate::model::predictor::nearest::Nearest;
use crate::params::Method;
use crate::space::Space;
use crate::space::coordinates::Coordinates;

pub fn search(input: &Input, prepared: &Prepared, worker: Worker) -> Result<Found> {
    with_rows!(prepared.x.data(), x => search_in(input, prepared, &Coordinates::new(x, input.sample), worker))
}

fn search_in(
    input: &Input,
    prepared: &Prepared,
    space: &dyn Space,
    worker: Worker,
) -> Result<Found> {
    let (solution, profile) = best(input, &prepared.transforms, space, worker)?;
    let costs = space.per_row(&solution.clusters, &solution.labels, cost, worker)?;
    let (means, method) = (solution.targets.clone(), input.settings.method);
    let (clusters, mut outcome) = conclude(input, solution, profile, costs, worker)?;
    if method == Method::KMeans {
        outcome.store(
            "total_loss",
            &[],
            vec![total_squares(&clusters.centers, &means, &outcome.totals)],
        );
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
