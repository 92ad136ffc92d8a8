//! The choice of the index radius.

mod criterion;
mod shape;

use super::restarts::{best_of, first_centers};
use super::seeding::seed_at_most;
use super::subsets::Subsets;
use super::{refine, strategy, tolerance};
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::settings::Settings;
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::solver::{resume, solve};
use crate::methods::centroid::space::coordinates::work;
pub use crate::model::outcome::Trial;
use crate::numeric::linalg::scale;
use crate::numeric::random::{Purpose, stream};
use crate::params::RadiusRule;
use criterion::Criterion;

impl Trial {
    fn new(problem: &Problem, solution: &Solution, criterion: f64) -> Self {
        let unit = problem.settings.method.objective_unit(problem.space.sample().total_weight);
        Self { radius: solution.radius, objective: solution.cost * unit, criterion }
    }
}

type Profile = Vec<Trial>;

/// What `auto` tries after 0.
const RADII: [f64; 7] = [0.3, 0.5, 0.7, 0.85, 0.93, 0.97, 0.99];
/// The original study maps a skewness `g` to the radius `STUDY_RADIUS * (1 - exp(-STUDY_RATE * g))`.
const STUDY_RADIUS: f64 = 0.99;
const STUDY_RATE: f64 = 2.5;
/// The local search's passes for each pass of the starts, as the radius nears 1.
const SEARCH_SHARE: f64 = 6.0;

/// The best solution, at the radius that the rule chooses.
pub fn search(problem: &Problem, worker: Worker) -> Result<(Solution, Profile)> {
    match problem.settings.radius_rule {
        RadiusRule::Fixed => Ok((strategy::search(problem, worker)?, Vec::new())),
        RadiusRule::Skewness => by_skewness(problem, worker),
        RadiusRule::Auto => by_likelihood_of_a_sample(problem, worker),
    }
}

/// Takes clusters of some radius, found elsewhere, to convergence on the problem's rows.
pub fn finish(
    problem: &Problem,
    radius: f64,
    clusters: Clusters,
    profile: &mut [Trial],
    worker: Worker,
) -> Result<Solution> {
    let problem = &at(problem, radius);
    let solution = strategy::finish(problem, clusters, worker)?;
    if let Some(chosen) = profile.iter_mut().rfind(|trial| trial.radius == radius) {
        *chosen = Trial::new(problem, &solution, chosen.criterion);
    }
    Ok(solution)
}

/// [`by_likelihood`], on a sample if there are rows to spare.
fn by_likelihood_of_a_sample(problem: &Problem, worker: Worker) -> Result<(Solution, Profile)> {
    /// Enough that the price of the indices is small.
    const ROWS_PER_CLUSTER: usize = 500;
    const LEAST_ROWS: usize = 10_000;
    let Problem { space, settings, .. } = *problem;
    let size = (ROWS_PER_CLUSTER * settings.k).max(LEAST_ROWS);
    let rows = space.sample().weighty_rows(worker)?.total;
    let (choosing, rest) = (worker.stage(0.0, 0.8), worker.stage(0.8, 1.0));
    let mut found = None;
    if settings.samples && space.has_subsets() && rows >= 2 * size {
        let subsets = Subsets::draw(problem, rows, &[size], worker)?;
        found = subsets.with(
            size,
            tolerance::on_sample(settings.k, size),
            choosing,
            |sample, worker| {
                let random = &mut stream(settings.seed, Purpose::Restart, 0);
                let seeds = seed_at_most(sample.space, settings.k, true, random, worker.silent())?;
                (seeds.n == settings.k).then(|| by_likelihood(sample, worker)).transpose()
            },
        )?;
    }
    let (found, mut profile) = match found {
        Some(found) => found,
        None if settings.may_loosen => {
            by_likelihood(&tolerance::loosened(problem, rows), choosing)?
        }
        None => return by_likelihood(problem, worker),
    };
    Ok((finish(problem, found.radius, found.clusters, &mut profile, rest)?, profile))
}

fn at<'a>(problem: &Problem<'a>, radius: f64) -> Problem<'a> {
    Problem { settings: Settings { radius, ..problem.settings }, ..*problem }
}

/// The original study's rule: k-means, then two fits, each at the radius that the skewness of the
/// one before suggests.
fn by_skewness(problem: &Problem, worker: Worker) -> Result<(Solution, Profile)> {
    let mut profile = Vec::new();
    let mut fit = |radius: f64, worker: Worker| -> Result<(Solution, f64)> {
        let problem = &at(problem, radius);
        let solution = strategy::search(problem, worker)?;
        let skewness = shape::skewness(problem, &solution, worker)?;
        profile.push(Trial::new(problem, &solution, skewness));
        Ok((solution, -STUDY_RADIUS * libm::expm1(-STUDY_RATE * skewness)))
    };
    let (_, radius) = fit(0.0, worker.stage(0.0, 0.1))?;
    let (_, radius) = fit(radius, worker.stage(0.1, 0.55))?;
    Ok((fit(radius, worker.stage(0.55, 1.0))?.0, profile))
}

/// Searches every radius, and keeps the solution that scores best. On the way up, each radius
/// starts from the one below. On the way down, it takes over what only a larger one could find.
fn by_likelihood(problem: &Problem, worker: Worker) -> Result<(Solution, Profile)> {
    let steps = (2 * RADII.len() + 1) as f64;
    let stage = |step: usize| worker.stage(step as f64 / steps, (step + 1) as f64 / steps);
    let mut best = strategy::search(&at(problem, 0.0), stage(0))?;
    let (mut profile, mut lowest) = (vec![Trial::new(problem, &best, 0.0)], 0.0);
    if best.cost == 0.0 {
        return Ok((best, profile));
    }
    let criterion = Criterion::new(problem, &best, worker)?;
    let mut path = vec![(0.0, best.clusters.clone())];
    for (step, radius) in (1..).zip(RADII) {
        let solution = search_from(&at(problem, radius), &path[step - 1..], step, stage(step))?;
        path.push((radius, solution.clusters));
    }
    for (step, place) in (1 + RADII.len()..).zip((1..path.len()).rev()) {
        let radius = path[place].0;
        let solution = search_from(&at(problem, radius), &path[place..], step, stage(step))?;
        let score = criterion.score(problem, &solution, worker)?;
        profile.insert(1, Trial::new(problem, &solution, score));
        path.truncate(place);
        path.push((radius, solution.clusters.clone()));
        if score < lowest {
            (best, lowest) = (solution, score);
        }
    }
    Ok((best, profile))
}

/// What one radius may spend beyond descending from its neighbours.
fn spare_passes(problem: &Problem) -> f64 {
    /// As work: what a user would not notice.
    const BUDGET: f64 = 5e8;
    const PASSES_OF_A_RUN: f64 = 20.0;
    let Problem { space, settings, .. } = problem;
    if !(settings.may_loosen && space.has_subsets()) {
        return f64::INFINITY;
    }
    let passes = settings.effort.scale() * BUDGET
        / work(space.sample().total_rows, space.width(), settings.k);
    if passes < PASSES_OF_A_RUN { 0.0 } else { passes }
}

/// A short search, in which clusters `known` from other radii stand in for most of the restarts.
fn search_from(
    problem: &Problem,
    known: &[(f64, Clusters)],
    step: usize,
    worker: Worker,
) -> Result<Solution> {
    let Settings { radius, n_init, seed, .. } = problem.settings;
    let spare_passes = spare_passes(problem);
    // Where passes are dear, only the radius that wins is taken further than the criterion needs.
    let problem = &if spare_passes > 0.0 { *problem } else { tolerance::for_comparing(problem) };
    let count = known.len() + if spare_passes > 0.0 { n_init / 10 } else { 0 };
    let best = best_of(problem, count, worker.stage(0.0, 0.4), |number, worker| {
        let random = &mut stream(seed, Purpose::Restart, (step * (n_init + 2) + number) as u64);
        match known.get(number) {
            Some((other, clusters)) if *other > 0.0 && problem.descends() => {
                let mut clusters = clusters.clone();
                scale(&mut clusters.indices.values, radius / other);
                resume(problem, clusters, 0, random, worker)
            }
            Some((_, clusters)) => solve(problem, clusters.centers.clone(), random, worker),
            None => solve(problem, first_centers(problem, random, worker)?, random, worker),
        }
    })?;
    // Local optima are the large radii's trouble. Each step makes moves of its own.
    let passes = (SEARCH_SHARE * (radius * radius).powi(3) * best.passes as f64).min(spare_passes);
    let settings = Settings { seed: seed.wrapping_add((step as u64) << 48), ..problem.settings };
    refine::improve(&Problem { settings, ..*problem }, best, passes, worker.stage(0.4, 1.0))
}
