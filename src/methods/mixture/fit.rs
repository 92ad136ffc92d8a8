//! The search for a mixture, over each number of clusters that the caller allows.

use std::sync::Arc;

use super::em::Likelihood;
use super::frame::Blur;
use super::likeliest::Likeliest;
use super::parameters::{MAX_WIDTH, Mixture};
use super::pass::CountedRows;
use super::search::declared::Declared;
use super::search::pilot::Pilot;
use super::search::trial::{Model, tolerance};
use super::search::{Search, nearest};
use super::settings::{Habits, Settings};
use super::summary::{Jacobians, Summary};
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::methods::{Input, Prepared};
use crate::model::Fitted;
use crate::model::serving::Serving;
use crate::numeric::iterate::End;
use crate::numeric::linalg::{Matrix, Rows, add_scaled};
use crate::params::{Criterion, Start};
use crate::transform::components::Components;

/// The share of the progress that the trials take.
const TRIAL_SHARE: f64 = 0.7;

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
        d <= MAX_WIDTH || !common.options.is_set("n_components"),
        Shape,
        "x has {d} columns, and a mixture takes at most {MAX_WIDTH}; lower n_components"
    );
    let has_one_unit =
        prepared.transforms.find::<Components>().is_some() || common.geometry_gram.is_some();
    let declared = Declared::new(common.schema, &prepared.transforms, settings.freedom.columns);
    let (pilot, local) =
        (&Pilot::new(x, declared, sample, settings.k, settings.seed, worker)?, worker.local());
    let labels = match (given_centers(input, prepared, worker)?, first_labels) {
        (Some(centers), _) => Some(nearest(pilot.x.rows(), centers.rows(), &pilot.declared)),
        (None, Some(label)) => Some(label(pilot.x.rows())?),
        (None, None) => None,
    };
    let search = Search::new(settings, pilot, has_one_unit, local)?;
    let most = search.distinct_rows(settings.k);
    if most < settings.k_min {
        return Err(sample.too_few_rows(settings.k_min, most));
    }
    let count_per_weight = CountedRows::count_per_weight(sample, worker)?;
    let rows = CountedRows { x, frame: None, blur: Blur::NONE, sample: *sample, count_per_weight };
    let jacobians = Jacobians::new(&prepared.transforms, input.x, &rows, worker)?;

    // The time that a fit takes grows with its k.
    let effort = |k: usize| (settings.k_min..k).sum::<usize>() as f64;
    let (mut best, mut profile) = (None::<(f64, End<Likeliest>, Summary)>, Vec::new());
    for k in (settings.k_min..=most).filter(|k| common.options.skipped_ks.binary_search(k).is_err())
    {
        let total = effort(most + 1);
        let worker = worker.stage(effort(k) / total, effort(k + 1) / total);
        let trying = worker.stage(0.0, TRIAL_SHARE).local();
        let (model, start, trial) = match &labels {
            Some(labels) => {
                let (model, start) = search.start_at(labels, k, trying)?;
                (model, start, None)
            }
            None => {
                let trial = search.best(k, trying)?;
                (trial.model.clone(), trial.mixture.clone(), Some(trial))
            }
        };
        let (end, value) = finish(settings, &model, start, rows, worker.stage(TRIAL_SHARE, 1.0))?;
        let summary = Summary::new(&end.state, rows, &jacobians, Some(value), worker)?;
        let mut score = summary.criterion(settings.criterion);
        if let (Some((least, _, earlier)), Some(trial)) = (&best, trial)
            && settings.criterion == Criterion::Balanced
            && score < *least
            && !search.are_distinct(&trial, worker.silent().local())?
        {
            score = least + summary.price_over(earlier);
        }
        profile.extend([k as f64, summary.log_likelihood(), summary.bic(), summary.icl(), score]);
        if best.as_ref().is_none_or(|best| score < best.0) {
            best = Some((score, end, summary));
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

/// EM on all rows. Also returns the penalised log likelihood of their points.
pub fn finish(
    settings: &Settings,
    model: &Model,
    start: Mixture,
    rows: CountedRows,
    worker: Worker,
) -> Result<(End<Likeliest>, f64)> {
    let (frame, form, total) = (&model.design.frame, model.form, rows.total());
    let (tol, rtol) = (settings.tol.unwrap_or(tolerance(total)), settings.rtol);
    let rows = CountedRows { frame: Some(frame), blur: &model.blur(model.floor(total)), ..rows };
    let likelihood = Likelihood { rows, form, penalty: model.penalty(), tol, rtol };
    let End { state, n_iter, converged } = likelihood.maximise(start, settings.max_iter, worker)?;
    let (value, evaluator) = (state.value, model.sharpen(state.evaluator, rows, worker.silent())?);
    // An update has no penalty, so its blur stands in for the ridge.
    let mut blur = model.blur(0.0);
    add_scaled(
        &mut blur.variances,
        model.penalty().ridge_rows * model.k as f64 / total,
        &model.ridge,
    );
    let habits = Habits { form, blur, freedom: settings.freedom };
    let predictor = Likeliest::new(evaluator, frame.clone(), habits)?;
    Ok((End { state: predictor, n_iter, converged }, value))
}

fn given_centers(input: &Input, prepared: &Prepared, worker: Worker) -> Result<Option<Matrix>> {
    let centers = match input.common.start {
        Start::Centers(centers) => prepared
            .transforms
            .map_centers(centers)
            .map_err(|error| error.hinting("these are init_centers")),
        Start::Rows(rows) => input.sample.fetch_rows(prepared.x.data(), rows, worker),
        _ => return Ok(None),
    };
    centers.map(Some)
}
