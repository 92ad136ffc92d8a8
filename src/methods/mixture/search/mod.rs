//! The best model of k clusters, found on a `pilot` of the rows.
//!
//! A `survey` of the columns and the `groups` that gaps part are found once. For each k, partitions
//! come from the groups if there are k, and otherwise from hard fits of several `views`. Those are the
//! `starts` of the `general` model, in which every column counts and each cluster has any shape. Its
//! best `trial` then meets the models that `tailor` fits to the partitions.

mod bend;
mod categories;
mod column;
mod cut;
pub mod declared;
mod derived;
mod design;
mod distinct;
mod general;
mod groups;
mod parts;
pub mod pilot;
mod roles;
mod starts;
mod survey;
mod tailor;
pub mod trial;
mod valley;
mod views;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use super::parameters::{MAX_WIDTH, Mixture};
use super::settings::Settings;
use super::step::Part;
use super::summary::OVERLAP_PRICE;
use crate::error::Result;
use crate::exec::Worker;
use design::Design;
use groups::Groups;
use pilot::Pilot;
use survey::{Number, Survey};
use trial::{Model, Trial};
use views::VIEWS;
pub use views::nearest;

/// A start that is still climbing after this many iterations is judged as it stands.
const TRIAL_ITERATIONS: usize = 100;
/// What a partition that follows the gaps must gain on the general model's, for each row and each
/// column that it models: each is a chance to gain by its shape alone, whatever the clusters.
const COLUMN_HANDICAP: f64 = 0.1;
/// A group with less than this share of the average weight may be a clump of outliers. It gives way to
/// likelier clusters among the other rows, if those are distinct, or gain more for each row than
/// cutting one population does.
const RARE: f64 = 0.15;
const DECISIVE: f64 = 2.0;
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
    settings.n_init.unwrap_or(at_effort(VIEWS.len(), settings))
}

/// The effort is shared evenly between the number of starts and the restarts within each.
fn at_effort(count: usize, settings: &Settings) -> usize {
    (settings.effort.scale().sqrt() * count as f64).ceil() as usize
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
        libm::log(self.pilot.total()) / 2.0 + self.pilot.stand_for() - 1.0
    }

    /// Lower is better.
    fn cost(&self, trial: &Trial) -> f64 {
        self.price() * trial.n_charged + OVERLAP_PRICE * trial.entropy - trial.log_likelihood
    }

    fn n_directions(&self, k: usize) -> usize {
        let supported = (self.pilot.total() / (ROWS_PER_DIRECTION * k as f64)) as usize;
        supported.clamp(FEWEST_DIRECTIONS, FEW_COLUMNS).min(self.pilot.x.n)
    }

    /// The model that suits a partition, and its parameters there.
    pub fn start_at(&self, labels: &[u32], k: usize, worker: Worker) -> Result<(Model, Mixture)> {
        let model = match self.settings.freedom.models {
            true => {
                self.likeliest(&[labels.to_vec()], &[], k, k > 1, TRIAL_ITERATIONS, worker)?.model
            }
            false => self.general_model(&[labels], k, true, worker)?,
        };
        let start = model.start(self.parts(&model.design, labels, k, worker)?)?;
        Ok((model, start))
    }

    fn parts(
        &self,
        design: &Design,
        labels: &[u32],
        k: usize,
        worker: Worker,
    ) -> Result<Vec<Part>> {
        design.parts(labels, &self.pilot.counts, k, self.settings.form.shrinkage > 0.0, worker)
    }

    pub fn best(&self, k: usize, worker: Worker) -> Result<Trial> {
        let steps = TRIAL_ITERATIONS.min(self.settings.max_iter);
        let (compares, quiet) = (self.settings.freedom.models, worker.silent());
        let seeing = self.seeing(k, quiet)?;
        let is_plain = k == 1 || k == self.groups.len();
        if k == 1 || (is_plain && !compares) {
            return self.likeliest(&seeing, &[], k, false, steps, worker);
        }
        if !compares {
            return self.general(
                &[self.viewed(k, quiet)?, seeing].concat(),
                k,
                true,
                steps,
                worker,
            );
        }
        if !is_plain {
            return self.likeliest(&self.viewed(k, quiet)?, &seeing, k, true, steps, worker);
        }
        let plain = self.take_on(self.tailor(&seeing[0], k, quiet)?, false, steps, quiet)?;
        if self.groups.least_size() < RARE * self.pilot.total() / k as f64 {
            let other = self.likeliest(&self.viewed(k, quiet)?, &[], k, true, steps, worker)?;
            let leads_by =
                |each: f64| self.rank(&other, each * self.pilot.total()) < self.rank(&plain, 0.0);
            if leads_by(DECISIVE) || (leads_by(0.0) && self.are_distinct(&other, quiet)?) {
                return Ok(other);
            }
        }
        Ok(plain)
    }

    /// The general model from some `starts`, or one that is tailored to its clusters or to those
    /// of a `seeing` partition.
    fn likeliest(
        &self,
        starts: &[Vec<u32>],
        seeing: &[Vec<u32>],
        k: usize,
        is_wary: bool,
        steps: usize,
        worker: Worker,
    ) -> Result<Trial> {
        let (general, quiet) = (self.general(starts, k, is_wary, steps, worker)?, worker.silent());
        if !self.settings.freedom.models {
            return Ok(general);
        }
        let own = self.tailor(&general.labels, k, quiet)?;
        let (to_beat, mut best) = (own.cost, (self.rank(&general, 0.0), general));
        let mut rivals =
            Vec::from_iter((!own.is_like(&best.1.model)).then_some((own, is_wary, 0.0)));
        // Where gaps alone part more than k groups, their joins need no handicap.
        let each = if k < self.groups.len() { 0.0 } else { COLUMN_HANDICAP * self.pilot.total() };
        for labels in seeing {
            let rival = self.tailor(labels, k, quiet)?;
            let handicap = each * rival.model.design.frame.numbers.len() as f64;
            if rival.cost + handicap < to_beat {
                rivals.push((rival, k > self.groups.len(), handicap));
            }
        }
        for (rival, is_wary, handicap) in rivals {
            let trial = self.take_on(rival, is_wary, steps, quiet)?;
            if self.rank(&trial, handicap) < best.0 {
                best = (self.rank(&trial, handicap), trial);
            }
        }
        Ok(best.1)
    }

    /// A cluster that is no row's likeliest is one fewer than the caller asked for.
    fn rank(&self, trial: &Trial, handicap: f64) -> (usize, i64) {
        (trial.unused, rounded((self.cost(trial) + handicap) / self.pilot.total()))
    }
}

/// To six places, so that rounding does not decide between equals.
fn rounded(cost: f64) -> i64 {
    (cost * 1e6).round() as i64
}
