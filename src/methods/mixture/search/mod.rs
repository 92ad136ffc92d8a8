//! The best model of k clusters, found on a `pilot` of the rows.
//!
//! A `survey` of the columns and the `groups` that gaps part are found once. For each k, partitions
//! come from the groups if there are enough, and otherwise from hard fits of several `views`. Each
//! starts a `trial` of the general model, in which every column counts and each cluster has any
//! shape. That then meets the models that `tailor` fits to the partitions.

mod bend;
mod categories;
mod column;
mod cut;
mod derived;
mod design;
mod distinct;
mod groups;
pub mod pilot;
mod survey;
mod tailor;
pub mod trial;
mod valley;
mod views;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::parameters::{MAX_WIDTH, Mixture};
use super::pass::work;
use super::settings::Settings;
use super::summary::OVERLAP_PRICE;
use crate::error::{Error, ErrorKind, Result};
use crate::exec::{Worker, cheapest, lock};
use design::{Design, Role, Roles};
use groups::Groups;
use pilot::Pilot;
use survey::{Number, Survey};
use trial::{Model, Trial, unexplained, within};
use views::VIEWS;
pub use views::nearest;

/// A start that is still climbing after this many iterations is judged as it stands.
const TRIAL_ITERATIONS: usize = 100;
/// What a start must gain in log likelihood on the one before. Less than this is chance, and the
/// earlier views are the sturdier.
const MARGIN: f64 = 1.0;
/// What a partition that follows the gaps must gain on the general model's, for each row and each
/// column that it models: each is a chance to gain by its shape alone, whatever the clusters.
const COLUMN_HANDICAP: f64 = 0.1;
/// Passes in a typical start, its hard fit included.
const TRIAL_PASSES: f64 = 40.0;
/// A derived column counts as rounded, to this share of its spread within groups.
const DERIVED_STEP: f64 = 0.5;
/// A table is wide past this many columns, where an iteration takes seconds.
const MANY_COLUMNS: usize = 128;
/// With more than this many, it is wide if an average cluster has fewer rows than columns.
const FEW_COLUMNS: usize = 32;
/// It then has a direction for this many rows of an average cluster, and at least `FEWEST_DIRECTIONS`.
const ROWS_PER_DIRECTION: f64 = 10.0;
const FEWEST_DIRECTIONS: usize = 6;

pub struct Search<'a> {
    settings: &'a Settings,
    pub pilot: &'a Pilot,
    survey: Survey,
    groups: Groups,
    /// The latest design of the general model, after its directions.
    general: Mutex<Option<(Option<usize>, Arc<Design>)>>,
}

/// How many starts are tried.
pub fn starts(settings: &Settings) -> usize {
    settings.n_init.unwrap_or(VIEWS.len())
}

/// The most coordinates, past which a model takes directions.
pub fn most_columns(settings: &Settings) -> usize {
    if settings.freedom.projection { MANY_COLUMNS } else { MAX_WIDTH }
}

impl<'a> Search<'a> {
    /// `has_one_unit` says that a transform has made the columns comparable.
    pub fn new(
        settings: &'a Settings,
        pilot: &'a Pilot,
        has_one_unit: bool,
        worker: Worker,
    ) -> Result<Self> {
        let mut survey = Survey::new(pilot, settings.freedom, has_one_unit, worker)?;
        let groups = match settings.k {
            1 => Groups::one(&survey, &pilot.counts),
            k => Groups::find(&survey, &pilot.counts, k, worker)?,
        };
        if survey.numbers.len() <= MANY_COLUMNS {
            for at in derived::derived(pilot, &survey.numbers)? {
                let Number { column, is_derived, .. } = &mut survey.numbers[at];
                *is_derived = true;
                column.step =
                    column.step.max(DERIVED_STEP * groups.spreads[at] * column.bulk.deviation);
            }
        }
        Ok(Self { settings, pilot, survey, groups, general: Mutex::default() })
    }

    /// How many of the pilot's rows differ in a column that varies, up to `most`. A hole counts as
    /// its column's median.
    pub fn distinct_rows(&self, most: usize) -> usize {
        let (survey, mut seen) = (&self.survey, HashSet::new());
        for row in self.pilot.x.values.chunks(self.pilot.x.d) {
            let value = |own: &Number| {
                if row[own.at].is_nan() { own.column.bulk.median } else { row[own.at] }
            };
            let levels = survey.flags.iter().map(|flag| flag.level(row).unwrap_or(0) as u64);
            let bits = survey.numbers.iter().map(|own| value(own).to_bits()).chain(levels);
            if seen.insert(Vec::from_iter(bits)) && seen.len() == most {
                break;
            }
        }
        seen.len()
    }

    /// Of a parameter, in log likelihood. One that is fitted to a sample also gains by chance what
    /// each of its rows stands for.
    fn price(&self) -> f64 {
        let total = self.pilot.total();
        libm::log(total) / 2.0 + total / self.pilot.shown.iter().sum::<f64>() - 1.0
    }

    /// Lower is better.
    fn cost(&self, trial: &Trial) -> f64 {
        self.price() * trial.n_parameters() + OVERLAP_PRICE * trial.entropy - trial.log_likelihood
    }

    fn n_directions(&self, k: usize) -> usize {
        let supported = (self.pilot.total() / (ROWS_PER_DIRECTION * k as f64)) as usize;
        supported.clamp(FEWEST_DIRECTIONS, FEW_COLUMNS).min(self.pilot.x.n)
    }

    fn general_design(&self, k: usize, worker: Worker) -> Result<Arc<Design>> {
        let (survey, d) = (&self.survey, self.survey.numbers.len());
        let lacks_rows = self.settings.freedom.projection
            && d > FEW_COLUMNS
            && (d * k) as f64 > self.pilot.total();
        let directions =
            (lacks_rows || d > most_columns(self.settings)).then(|| self.n_directions(k));
        let mut latest = lock(&self.general);
        if let Some((_, design)) = latest.as_ref().filter(|own| own.0 == directions) {
            return Ok(Arc::clone(design));
        }
        let roles =
            Roles { numbers: vec![Role::Straight; d], flags: vec![true; survey.flags.len()] };
        Ok(Arc::clone(
            &latest.insert((directions, Arc::new(self.design(&roles, directions, worker)?))).1,
        ))
    }

    /// The model that suits a partition, and its parameters there.
    pub fn start_at(&self, labels: &[u32], k: usize, worker: Worker) -> Result<(Model, Mixture)> {
        let (form, counts) = (self.settings.form, &self.pilot.counts);
        let chosen =
            self.settings.freedom.models.then(|| self.best(k, Some(labels), worker)).transpose()?;
        let design = chosen.as_ref().map_or_else(
            || self.general_design(k, worker),
            |own| Ok(Arc::clone(&own.model.design)),
        )?;
        let parts = design.parts(labels, counts, k, form.shrinkage > 0.0, worker)?;
        let model = chosen.map_or_else(
            || Model {
                design,
                form,
                k,
                within: within(&parts),
                ridge: within(&parts),
                is_wary: true,
            },
            |own| own.model,
        );
        let start = model.start(parts)?;
        Ok((model, start))
    }

    /// From the partition with these `labels`, if there is one.
    pub fn best(&self, k: usize, labels: Option<&[u32]>, worker: Worker) -> Result<Trial> {
        let compares = self.settings.freedom.models;
        let steps = TRIAL_ITERATIONS.min(labels.map_or(self.settings.max_iter, |_| usize::MAX));
        let (seeing, is_plain) = match labels {
            Some(labels) => (vec![labels.to_vec()], k == 1),
            None => (self.seeing(k, worker.silent())?, k == 1 || k == self.groups.len()),
        };
        let (mut partitions, mut trials) = (seeing, Vec::new());
        if k == 1 || !(is_plain && compares) {
            let design = self.general_design(k, worker)?;
            let mut starts = Vec::new();
            if labels.is_none() && !is_plain {
                starts = self.viewed(&design, k, worker.silent())?;
            }
            if starts.is_empty() || !compares {
                starts.append(&mut partitions);
            }
            let general = self.general(design, &starts, k, !is_plain, steps, worker)?;
            if !compares {
                return Ok(general);
            }
            partitions.insert(0, in_order_of_appearance(general.labels.clone()));
            partitions.dedup();
            trials.push(general);
        }
        for (at, labels) in partitions.iter().enumerate() {
            let is_wary = !is_plain && (at == 0 || k > self.groups.len());
            trials.push(self.tailor(labels, k, is_wary, steps, worker.silent())?);
        }
        let rank = |&at: &usize| {
            let (trial, follows_gaps) = (&trials[at], !is_plain && at > 1);
            let columns = if follows_gaps { trial.model.design.frame.numbers.len() } else { 0 };
            (
                trial.unused,
                rank(self.cost(trial) / self.pilot.total() + COLUMN_HANDICAP * columns as f64),
            )
        };
        let best = (0..trials.len()).min_by_key(rank).unwrap_or(0);
        Ok(trials.swap_remove(best))
    }

    /// The partitions that follow the gaps.
    fn seeing(&self, k: usize, worker: Worker) -> Result<Vec<Vec<u32>>> {
        let partitions = if k == 1 {
            vec![vec![0; self.pilot.x.n]]
        } else if k <= self.groups.len() {
            let ward = |[a, b]: [f64; 2], square: f64| a * b / (a + b) * square;
            let absorbing = |[a, b]: [f64; 2], square: f64| a.min(b) * libm::log1p(square);
            vec![self.groups.joined(k, ward), self.groups.joined(k, absorbing)]
        } else if self.survey.numbers.is_empty() {
            Vec::new()
        } else {
            Vec::from_iter(unless_too_few(self.partition(&self.telling_view()?, k, 0, worker))?)
        };
        let mut partitions = Vec::from_iter(partitions.into_iter().map(in_order_of_appearance));
        partitions.dedup();
        Ok(partitions)
    }

    /// A hard partition of each view in turn.
    fn viewed(&self, design: &Design, k: usize, worker: Worker) -> Result<Vec<Vec<u32>>> {
        let count = starts(self.settings);
        let work = TRIAL_PASSES * count as f64 * work(self.pilot.x.n, design.bulks.len(), k);
        let partitions = worker.map(work, 0..count, |worker, number| {
            let shown = VIEWS[number % VIEWS.len()].show(design, &self.pilot.counts, k)?;
            unless_too_few(self.partition(&shown, k, number, worker))
        })?;
        let mut partitions =
            Vec::from_iter(partitions.into_iter().flatten().map(in_order_of_appearance));
        if partitions.is_empty() {
            partitions.push((0..self.pilot.x.n).map(|row| (row % k) as u32).collect());
        }
        Ok(partitions)
    }

    /// The likeliest trial of the general model. All share one penalty, so that they compare.
    fn general(
        &self,
        design: Arc<Design>,
        partitions: &[Vec<u32>],
        k: usize,
        is_wary: bool,
        steps: usize,
        worker: Worker,
    ) -> Result<Trial> {
        let mut seen = HashSet::new();
        let distinct = Vec::from_iter(partitions.iter().filter(|&labels| seen.insert(labels)));
        let form = self.settings.form;
        let parts = |number: usize, worker: Worker| {
            design.parts(distinct[number], &self.pilot.counts, k, form.shrinkage > 0.0, worker)
        };
        let first = parts(0, worker)?;
        let mut least = within(&first);
        for number in 1..distinct.len() {
            least
                .iter_mut()
                .zip(within(&parts(number, worker)?))
                .for_each(|(least, own)| *least = least.min(own));
        }
        let ridge = unexplained(&first)
            .filter(|_| !form.scatter.is_diagonal())
            .unwrap_or_else(|| least.clone());
        let model = Model { design: Arc::clone(&design), form, k, ridge, within: least, is_wary };
        let run_work = TRIAL_PASSES * work(self.pilot.x.n, design.bulks.len(), k);
        let stand_for = self.pilot.total() / self.pilot.shown.iter().sum::<f64>();
        let best = cheapest(distinct.len(), Some(run_work), worker, |number, worker| {
            let state = self.climb(&model, parts(number, worker)?, steps, worker)?;
            let value = state.value - MARGIN * stand_for * number.min(VIEWS.len() - 1) as f64;
            // A cluster that is no row's likeliest is one fewer than the caller asked for.
            Ok((
                (self.unused_by(&design, &state, worker)?, rank(-value / self.pilot.total())),
                state,
            ))
        })?;
        self.trial(model, best.evaluator, worker)
    }
}

/// A view may have fewer distinct rows than the table.
fn unless_too_few(labels: Result<Vec<u32>>) -> Result<Option<Vec<u32>>> {
    labels.map(Some).or_else(|error: Error| {
        if error.kind() == ErrorKind::TooFewRows { Ok(None) } else { Err(error) }
    })
}

/// To six places, so that rounding does not decide between equals.
fn rank(cost: f64) -> i64 {
    (cost * 1e6).round() as i64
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
