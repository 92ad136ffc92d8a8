//! The search for a mixture, over each number of clusters that the caller allows.

use std::sync::Arc;

use super::parameters::MAX_WIDTH;
use super::pass::CountedRows;
use super::predictor::Likeliest;
use super::search::pilot::Pilot;
use super::search::{Search, nearest};
use super::settings::Settings;
use super::summary::{Jacobians, Summary};
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::methods::{Input, Prepared};
use crate::model::Fitted;
use crate::model::serving::Serving;
use crate::numeric::iterate::End;
use crate::numeric::linalg::{Matrix, Rows, with_rows};
use crate::params::Start;
use crate::transform::components::Components;

/// Gives the rows of the pilot their first labels.
pub type Labeller<'a> = &'a dyn Fn(Rows) -> Result<Vec<u32>>;

/// A start that the caller gave comes before `first_labels`.
pub fn search(
    settings: &Settings,
    input: &Input,
    prepared: &Prepared,
    first_labels: Option<Labeller>,
    worker: Worker,
) -> Result<Fitted> {
    let (Input { common, sample, .. }, x) = (input, prepared.x.data());
    let d = x.shape().1;
    require!(
        d <= MAX_WIDTH,
        Shape,
        "x has {d} columns, and a mixture takes at most {MAX_WIDTH}; set n_components"
    );
    let has_one_unit =
        prepared.transforms.find::<Components>().is_some() || common.geometry_gram.is_some();
    let pilot = &Pilot::new(x, sample, settings, has_one_unit, worker)?;
    let most = pilot.distinct_rows(settings.k);
    if most < settings.k_min {
        return Err(sample.too_few_rows(settings.k_min, most));
    }
    let count_per_weight = CountedRows::count_per_weight(sample, worker)?;
    let rows = CountedRows { x, frame: &pilot.frame, sample: *sample, count_per_weight };
    let labels = match (given_centers(input, prepared, worker)?, first_labels) {
        (Some(centers), _) => Some(nearest(pilot.x.rows(), centers.rows())),
        (None, Some(label)) => Some(label(pilot.x.rows())?),
        (None, None) => None,
    };
    let jacobians = Jacobians::new(&prepared.transforms, input.x, &rows, worker)?;
    let search = Search { settings, rows, pilot, labels: labels.as_deref() };

    // The time that a fit takes grows with its k.
    let effort = |k: usize| (settings.k_min..k).sum::<usize>() as f64;
    let (mut best, mut profile) = (None::<(f64, End<Likeliest>, Summary)>, Vec::new());
    for k in settings.k_min..=most {
        let total = effort(most + 1);
        let worker = worker.stage(effort(k) / total, effort(k + 1) / total);
        let (End { state, n_iter, converged }, floors) = search.best(k, worker)?;
        let penalty = state.sums.log_likelihood - state.value;
        let predictor =
            Likeliest::new(state.evaluator, pilot.frame.clone(), settings.form, floors)?;
        let summary = Summary::new(&predictor, &rows, &jacobians, penalty, worker)?;
        let score = summary.criterion(settings.criterion);
        profile.extend([k as f64, summary.log_likelihood(), summary.bic(), summary.icl(), score]);
        if best.as_ref().is_none_or(|best| score < best.0) {
            best = Some((score, End { state: predictor, n_iter, converged }, summary));
        }
    }
    let (_, End { state: predictor, n_iter, converged }, summary) =
        best.expect("the first k gives a fit or an error");
    let mut outcome = summary.into_outcome(&predictor, sample, worker)?;
    (outcome.n_iter, outcome.converged) = (n_iter, converged);
    outcome.store("k_profile", &[profile.len() / 5, 5], profile);
    let (d, transforms) = (input.x.shape().1, prepared.transforms.clone());
    Ok(Fitted {
        serving: Serving { indices_respond: true, ..Serving::default() },
        ..Fitted::new(common.method, d, transforms, Arc::new(predictor), outcome)
    })
}

fn given_centers(input: &Input, prepared: &Prepared, worker: Worker) -> Result<Option<Matrix>> {
    let centers = match input.common.start {
        Start::Centers(centers) => prepared
            .transforms
            .map(centers)
            .map_err(|error| error.hinting("these are init_centers")),
        Start::Rows(rows) => with_rows!(prepared.x.data(), x => {
            input.sample.fetch(rows, x.d, |row, out| x.copy_row(row, out), worker)
        }),
        _ => return Ok(None),
    };
    centers.map(Some)
}
