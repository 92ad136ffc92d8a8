//! Poses the problem on a space, and sums up its solution.

use std::sync::Arc;

use crate::error::{Error, ErrorKind, Result};
use crate::exec::Worker;
use crate::fit::input::Input;
use crate::kernel::Kernel;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::search;
use crate::methods::centroid::search::radius::Trial;
use crate::methods::centroid::solver::given::first_indices;
use crate::methods::centroid::solver::indexing::Indexing;
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::space::Space;
use crate::model::outcome::Outcome;
use crate::model::predictor::Predictor;
use crate::params::{Settings, Start};
use crate::transform::Transforms;

/// What a search gives the model.
pub type Found = (Arc<dyn Predictor>, Outcome);

/// The best solution found, and the radii tried on the way.
pub fn best(
    input: &Input,
    transforms: &Transforms,
    space: &dyn Space,
    worker: Worker,
) -> Result<(Solution, Vec<Trial>)> {
    let settings = input.settings;
    let start = match settings.start {
        Start::Centers(centers) => {
            Some(transforms.map(centers).map_err(|error| error.hinting("these are init_centers"))?)
        }
        Start::Rows(rows) => Some(space.points(rows, worker)?),
        _ => None,
    };
    let indexing = Indexing::new(settings, input.x, transforms)?;
    let start_indices = first_indices(settings, input.x.shape().1, transforms)?;
    let problem = Problem {
        space,
        settings: Settings { samples: settings.samples && input.room.for_samples, ..*settings },
        indexing: &indexing,
        start: start.as_ref(),
        start_indices: start_indices.as_ref(),
        runs_at_once: input.room.runs_at_once,
    };
    search::best(&problem, worker).map_err(|error| explain_merged_rows(settings, error))
}

/// Rows that differ for the caller may be one point in the space that is searched.
fn explain_merged_rows(settings: &Settings, error: Error) -> Error {
    let lens = match settings {
        _ if error.kind != ErrorKind::TooFewRows => return error,
        Settings { trim, .. } if *trim > 0.0 => return error.hinting("trimmed rows do not count"),
        Settings { n_landmarks: 1.., .. } => "the kernel's landmarks",
        Settings { kernel: Some(_), .. } => "the kernel",
        Settings { smoother: Some(_), .. } => "the smoother",
        Settings { geometry_gram: Some(_), .. } => "geometry_gram",
        Settings { n_components: 1.., .. } => "the principal components",
        Settings { allows_missing: true, .. } => "the observed cells",
        _ => return error,
    };
    let error = error.hinting(&format!("rows that {lens} cannot tell apart count as one"));
    match settings.kernel {
        Some(Kernel::Polynomial { .. } | Kernel::Precomputed | Kernel::Callback(_)) => error.hinting(
            "if the rows lie far from 0, rounding may have lost those digits, so centre or scale them",
        ),
        _ => error,
    }
}

/// From a solution, the radii tried, and each row's cost.
pub fn conclude(
    input: &Input,
    solution: Solution,
    profile: Vec<Trial>,
    costs: Vec<f64>,
    worker: Worker,
) -> Result<(Clusters, Outcome)> {
    let Solution { clusters, mut labels, radius, n_iter, converged, .. } = solution;
    let threshold =
        input.trim.map(|trim| trim.mark(&mut labels, &costs, &input.sample, worker)).transpose()?;
    let mut totals = Outcome::from_rows(
        input.settings.method,
        clusters.k(),
        labels,
        costs,
        &input.sample,
        worker,
    )?;
    if let Some(threshold) = threshold {
        let members: f64 = totals.totals.iter().map(|own| own.rows).sum();
        totals.store("n_outliers", &[], vec![input.sample.total_rows as f64 - members]);
        totals.store("trim_threshold", &[], vec![threshold * input.settings.method.loss_unit()]);
    }
    Ok((clusters, Outcome { radius, n_iter, converged, profile, ..totals }))
}
