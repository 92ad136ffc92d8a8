//! Looks for distinct groups among curves with long gaps, so that a curve's gaps follow its own.
//! One Gaussian would fill them by a linear rule, which the few curves that span a gap cannot teach.

use super::basis::Basis;
use super::cohorts::{self, Cohort};
use super::measurements::Points;
use super::population::{MOST_STEPS, Population};
use super::start::matern_about;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::dense::{outer_products, symmetric_eigen};
use crate::numeric::linalg::{Matrix, add_scaled, dot};

const MOST_GROUPS: usize = 12;
/// Groups in a row may look like one spread until all are parted, so the search outlasts failures.
const MOST_FAILURES: usize = 3;
/// Rounds of moving curves between groups, and the steps of EM that a number of groups is judged by.
const MOST_ROUNDS: usize = 4;
const TRIAL_STEPS: usize = 4;
/// The search sees at most this many curves, and this many multiply-adds in a pass over them.
const MOST_CURVES: usize = 300;
const MOST_WORK: f64 = 1e8;
/// Curves so costly that fewer would be seen stay in one group.
const FEWEST_CURVES: usize = 30;

/// A gap is long from this share of a full curve's times on.
const LONG_GAP: f64 = 0.1;
/// The search is made if this share of the curves have one.
const GAPPED_SHARE: f64 = 0.05;

pub fn have_long_gaps(sample: &[Points], full_times: &[f64]) -> bool {
    let long = (LONG_GAP * full_times.len() as f64).ceil() as usize;
    let has_one = |curve: &&Points| {
        let ends = || [-1.0].into_iter().chain(curve.times.iter().copied()).chain([2.0]);
        let mut pauses = ends().zip(ends().skip(1));
        pauses.any(|(from, to)| {
            let after = full_times.partition_point(|&time| time <= from);
            full_times.get(after + long - 1).is_some_and(|&time| time < to)
        })
    };
    sample.iter().filter(has_one).count() as f64 >= GAPPED_SHARE * sample.len() as f64
}

/// Some curves, and the one Gaussian that describes them all. It is the prior of a group's mean,
/// so a group goes where the others lead one to expect wherever none of its curves was observed.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub basis: &'a Basis,
    pub curves: &'a [Points],
    pub whole: &'a Population,
}

/// Each curve's group, and the population that those make.
struct Grouping {
    labels: Vec<usize>,
    population: Population,
    /// Twice the negative log likelihood of the curves with their labels, over the means' prior.
    /// Labels cost more than cutting one Gaussian gains, so only distinct groups lower it.
    deviance: f64,
}

impl Search<'_> {
    /// The population with as many groups as pay, if two or more do.
    pub fn run(self, worker: Worker) -> Result<Option<Population>> {
        let points = self.curves.iter().map(|own| own.times.len()).sum::<usize>();
        let each = cohorts::work(points.div_ceil(self.curves.len()), self.basis.size());
        let count = MOST_CURVES.min((MOST_WORK / each) as usize);
        if count < FEWEST_CURVES {
            return Ok(None);
        }
        let some = cohorts::spread(self.curves.to_vec(), count);
        let trials = Search { curves: &some, ..self };
        let mut latest = trials.settle(vec![0; some.len()], self.whole, TRIAL_STEPS, worker)?;
        let (mut best, mut least, mut failures) = (None, latest.deviance, 0);
        for _ in 1..MOST_GROUPS {
            let Some(labels) = trials.split(&latest, worker)? else { break };
            latest = trials.settle(labels, &latest.population, TRIAL_STEPS, worker)?;
            failures += 1;
            if latest.deviance < least && latest.population.shares.len() > 1 {
                (best, least, failures) = (Some(latest.population.clone()), latest.deviance, 0);
            } else if failures == MOST_FAILURES {
                break;
            }
        }
        let on_all = |best: Population| {
            Ok(self.settle(self.likeliest(&best, worker)?, &best, MOST_STEPS, worker)?.population)
        };
        best.map(on_all).transpose()
    }

    /// Alternates the groups' means, the spread about them and the labels; then takes `steps` of EM.
    fn settle(
        self,
        mut labels: Vec<usize>,
        start: &Population,
        steps: usize,
        worker: Worker,
    ) -> Result<Grouping> {
        let (mut population, mut cohorts) = (start.clone(), Vec::new());
        for round in 1..=MOST_ROUNDS {
            cohorts = Cohort::all(self.basis, self.curves, |curve| labels[curve], worker)?;
            population.fit_means(&cohorts, self.whole, worker)?;
            let Population { shares, means, .. } = population;
            population = matern_about(self.basis, shares, means, &cohorts, worker)?;
            let next = self.likeliest(&population, worker)?;
            if next == labels || round == MOST_ROUNDS {
                break;
            }
            labels = next;
        }
        population.fit_means(&cohorts, self.whole, worker)?;
        population = population.refine(&cohorts, steps, worker)?;
        let of_means = population.fit_means(&cohorts, self.whole, worker)?;
        let of_labels: f64 = labels.iter().map(|&own| libm::log(population.shares[own])).sum();
        let deviance = population.deviance(&cohorts, worker)? + of_means - 2.0 * of_labels;
        Ok(Grouping { labels, population, deviance })
    }

    /// Each curve's likeliest group. Those that get a curve are numbered from 0 in their order.
    fn likeliest(self, population: &Population, worker: Worker) -> Result<Vec<usize>> {
        let labels = self.for_each_curve(worker, |curve| {
            let chances =
                population.given(&self.basis.design(&curve.times), &curve.values)?.chances;
            let better =
                |best: usize, own: usize| if chances[own] > chances[best] { own } else { best };
            Ok((0..chances.len()).fold(0, better))
        })?;
        let used = Vec::from_iter((0..population.shares.len()).filter(|own| labels.contains(own)));
        Ok(labels.iter().map(|label| used.partition_point(|own| own < label)).collect())
    }

    /// The labels with one more group, by the best cut across the main axis of any group.
    fn split(self, grouping: &Grouping, worker: Worker) -> Result<Option<Vec<usize>>> {
        let Grouping { labels, population, .. } = grouping;
        let values = self.for_each_curve(worker, |curve| {
            population.expect(&self.basis.design(&curve.times), &curve.values)
        })?;
        let filled = Matrix { n: values.len(), d: self.basis.size(), values: values.concat() };
        let (mut most, mut leaving) = (0.0, Vec::new());
        for group in 0..population.shares.len() {
            let members = Vec::from_iter((0..filled.n).filter(|&curve| labels[curve] == group));
            let mut own = filled.rows().select(members.iter().copied())?;
            (0..own.n).for_each(|i| add_scaled(own.row_mut(i), -1.0, population.means.row(group)));
            let scatter = outer_products(own.rows())?;
            let axes = symmetric_eigen(scatter.rows())?.1;
            let mut scores = Vec::from_iter((0..own.n).map(|i| (dot(own.row(i), axes.row(0)), i)));
            scores.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (total, mut below) = (scores.iter().map(|own| own.0).sum::<f64>(), 0.0);
            for cut in 1..own.n {
                below += scores[cut - 1].0;
                let (share, size) = (cut as f64 / own.n as f64, own.n as f64);
                let gain = (below - share * total).powi(2) / (size * share * (1.0 - share));
                if gain > most {
                    (most, leaving) =
                        (gain, scores[cut..].iter().map(|own| members[own.1]).collect());
                }
            }
        }
        let mut labels = labels.clone();
        leaving.iter().for_each(|&curve| labels[curve] = population.shares.len());
        Ok((most > 0.0).then_some(labels))
    }

    fn for_each_curve<T: Send>(
        self,
        worker: Worker,
        task: impl Fn(&Points) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let work = |curve: &Points| cohorts::work(curve.times.len(), self.basis.size());
        worker.map(self.curves.iter().map(work).sum(), self.curves.iter(), |_, curve| task(curve))
    }
}
