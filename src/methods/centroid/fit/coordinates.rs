//! The search among rows that are coordinates.

use std::sync::Arc;

use super::searching::Job;
use crate::data::moments;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::Input;
use crate::methods::centroid::loss::cost_with;
use crate::methods::centroid::predictor::incomplete::Incomplete;
use crate::methods::centroid::predictor::nearest::Nearest;
use crate::methods::centroid::space::Space;
use crate::methods::centroid::space::coordinates::Coordinates;

use crate::methods::centroid::space::trimmed::with_trim;
use crate::model::Fitted;
use crate::model::outcome::Totals;
use crate::model::predictor::Predictor;
use crate::numeric::linalg::{Matrix, add_scaled, difference, dot, squared_distance};
use crate::params::Method;

pub fn search(job: &Job, worker: Worker) -> Result<Fitted> {
    let (x, sample, holes) = (job.prepared.x.data(), job.input.sample, has_holes(job.input));

    let columns = holes.then(|| moments::of_columns(x, &sample, worker)).transpose()?;
    let means = columns.map(|columns| Vec::from_iter(columns.iter().map(|own| own.mean)));
    let whole = Coordinates::new(x, sample).with_holes(means.as_deref());
    with_trim(&whole, job.trim, |space| search_in(job, space, worker))
}

/// Scores on principal components are whole.
fn has_holes(input: &Input) -> bool {
    input.holes && input.common.n_components == 0
}

fn search_in(job: &Job, space: &dyn Space, worker: Worker) -> Result<Fitted> {
    let (Input { common, sample, .. }, method) = (job.input, job.settings.method);
    let (solution, profile) = job.best(space, worker)?;
    let whole = space.trimming().map_or(space, |(_, whole)| whole);
    let costs =
        whole.per_row(&solution.clusters, &solution.labels, cost_with(method.leans()), worker)?;
    let (means, nearest) =
        (solution.targets.clone(), Nearest::new(solution.clusters.clone(), method));
    let predictor: Arc<dyn Predictor> = match common.allows_missing && common.n_components == 0 {
        true => Arc::new(Incomplete(nearest)),
        false => Arc::new(nearest),
    };
    let mut model = job.model(predictor, solution, profile, costs, worker)?;
    if method == Method::KMeans {
        let (outcome, x) = (Arc::make_mut(&mut model.outcome), job.prepared.x.data());
        let total = match has_holes(job.input) {
            true => {
                let own = moments::of_clusters(x, &outcome.labels, common.k, sample, worker)?;
                moments::total_squares(&own, x.shape().1, sample)
            }
            false => total_squares(
                &model.predictor.clusters().centers,
                &means,
                &outcome.totals,
                model.spherical,
            ),
        };
        outcome.store("total_loss", &[], vec![total]);
    }
    Ok(model)
}

/// The sum of squares about the mean of all rows, from each cluster's about its centre (Huygens'
/// theorem, twice). A fit that stopped early has centres that are not its clusters' means.
/// If `spherical`, it is about that mean's direction.
pub fn total_squares(centers: &Matrix, means: &Matrix, totals: &[Totals], spherical: bool) -> f64 {
    let weight: f64 = totals.iter().map(|own| own.weight).sum();
    if weight == 0.0 {
        return 0.0;
    }
    let mut overall = means.row(0).to_vec();
    for (j, own) in totals.iter().enumerate() {
        add_scaled(&mut overall, own.weight / weight, &difference(means.row(j), means.row(0)));
    }
    let about_overall = |(j, own): (usize, &Totals)| {
        own.loss
            + own.weight
                * (squared_distance(means.row(j), &overall)
                    - squared_distance(means.row(j), centers.row(j)))
    };
    let short = if spherical { 1.0 - dot(&overall, &overall).sqrt() } else { 0.0 };
    totals.iter().enumerate().map(about_overall).sum::<f64>() + weight * short * short
}
