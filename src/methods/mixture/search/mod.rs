//! The best mixture of k clusters. Starts are tried on a `pilot`: each is one of the hard
//! `partitions`, whose `first` moments EM takes over. The best is finished on all rows.

mod columns;
mod first;
mod partitions;
pub mod pilot;

use std::collections::{HashMap, HashSet};

use super::em::{Likelihood, State};
use super::parameters::Mixture;
use super::pass::{CountedRows, work};
use super::penalty::{ColumnSpread, Penalty};
use super::settings::Settings;
use super::step::{Part, first_mixture};
use crate::error::{Result, fault};
use crate::exec::{Worker, cheapest};
use crate::numeric::iterate::End;
use partitions::VIEWS;
pub use partitions::nearest;
use pilot::Pilot;

/// The gain in the penalised log likelihood of a row at which a start ends, and so does the fit
/// unless the caller says otherwise.
const TOLERANCE: f64 = 1e-4;
/// From `MANY_ROWS` on, a fit ends sooner, where scikit-learn's does: the last hundredth or two of
/// the mean log density would take most of the time, and hardly changes the clusters.
const TOLERANCE_OF_MANY: f64 = 1e-3;
const MANY_ROWS: f64 = 50_000.0;
/// A start that is still climbing after this many iterations is judged as it stands.
const TRIAL_ITERATIONS: usize = 100;
/// What a start must gain in log likelihood on the one before. Less than this is chance, and the
/// earlier views are the sturdier.
const MARGIN: f64 = 1.0;
/// The share of the progress that the starts take.
const TRIAL_SHARE: f64 = 0.7;
/// Passes in a typical start, its hard fit included.
const TRIAL_PASSES: f64 = 40.0;

pub struct Search<'a> {
    pub settings: &'a Settings,
    pub rows: CountedRows<'a>,
    pub pilot: &'a Pilot,
    /// The partition of the pilot to start from, if it is settled.
    pub labels: Option<&'a [u32]>,
}

/// How many starts are tried.
pub fn starts(settings: &Settings) -> usize {
    settings.n_init.unwrap_or(VIEWS.len())
}

impl Search<'_> {
    /// Also returns what the penalty adds to the variances of an average cluster.
    pub fn best(&self, k: usize, worker: Worker) -> Result<(End<State>, Vec<f64>)> {
        let (Self { settings, pilot, rows, .. }, form) = (self, self.settings.form);
        let trying = worker.stage(0.0, TRIAL_SHARE).local();
        let (start, spreads) = match self.labels {
            Some(labels) => {
                let parts = first::parts(pilot, labels, k, form.shrinkage > 0.0, trying)?;
                let spreads = first::spreads(pilot, &parts);
                (self.first_mixture(&spreads, parts)?, spreads)
            }
            None => self.best_start(k, trying)?,
        };
        let usual = if rows.total() < MANY_ROWS { TOLERANCE } else { TOLERANCE_OF_MANY };
        let (tol, rtol) = (settings.tol.unwrap_or(usual), settings.rtol);
        let penalty = Penalty::new(&form, &spreads, start.sizes(rows.total()));
        let floors = penalty.added_variances(rows.total() / k as f64);
        let likelihood =
            Likelihood { rows: *rows, form, penalty, follows_shares: false, tol, rtol };
        let end = likelihood.maximise(start, settings.max_iter, worker.stage(TRIAL_SHARE, 1.0))?;
        Ok((end, floors))
    }

    fn first_mixture(&self, spreads: &[ColumnSpread], parts: Vec<Part>) -> Result<Mixture> {
        let (form, sizes) = (&self.settings.form, parts.iter().map(|part| part.evidence.rows));
        first_mixture(form, &Penalty::new(form, spreads, sizes.collect()), parts).ok_or_else(|| {
            fault!(Numeric, "a cluster's scatter is singular; raise shrinkage or lower k")
        })
    }

    /// Also returns the spreads that set the penalty, which all starts share so that they compare.
    fn best_start(&self, k: usize, worker: Worker) -> Result<(Mixture, Vec<ColumnSpread>)> {
        let (Self { settings, pilot, .. }, rows) = (self, self.pilot.rows());
        let run_work = TRIAL_PASSES * work(pilot.x.n, pilot.columns.len(), k);
        let count = if k == 1 { 1 } else { starts(settings) };
        let hard = worker.stage(0.0, 0.0);
        let partitions = hard.map(run_work * count as f64, 0..count, |worker, number| {
            let seed = settings.seed.wrapping_add((number as u64) << 32);
            VIEWS[number % VIEWS.len()].labels(pilot, k, seed, worker).map(in_order_of_appearance)
        })?;
        let mut seen = HashSet::new();
        let distinct = Vec::from_iter(partitions.iter().filter(|&labels| seen.insert(labels)));

        let spreads = first::spreads(pilot, &first::parts(pilot, distinct[0], k, true, worker)?);
        let best = cheapest(distinct.len(), Some(run_work), worker, |number, worker| {
            let start = self
                .first_mixture(&spreads, first::parts(pilot, distinct[number], k, true, worker)?)?;
            let form = settings.form;
            let penalty = Penalty::new(&form, &spreads, start.sizes(rows.total()));
            let likelihood =
                Likelihood { rows, form, penalty, follows_shares: true, tol: TOLERANCE, rtol: 0.0 };
            let State { evaluator, value, .. } =
                likelihood.maximise(start, TRIAL_ITERATIONS.min(settings.max_iter), worker)?.state;
            let used = HashSet::<u32>::from_iter(rows.describe(&evaluator, worker)?.labels).len();
            let value = value - MARGIN * number.min(VIEWS.len() - 1) as f64;
            // A cluster that is no row's likeliest is one fewer than the caller asked for.
            Ok(((k - used, rank(value / rows.total())), evaluator.density.mixture))
        })?;
        Ok((best, spreads))
    }
}

/// Lowest for the highest value, to six places, so that rounding does not decide between equals.
fn rank(value: f64) -> i64 {
    (-value * 1e6).round() as i64
}

/// Renumbers the parts, so that equal partitions have equal labels.
fn in_order_of_appearance(mut labels: Vec<u32>) -> Vec<u32> {
    let mut numbers = HashMap::new();
    for label in &mut labels {
        let next = numbers.len() as u32;
        *label = *numbers.entry(*label).or_insert(next);
    }
    labels
}
