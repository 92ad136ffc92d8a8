//! Several runs, of which the best is kept.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::seeding::seed;
use crate::error::Result;
use crate::exec::{Worker, cheapest};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::solver::problem::{Problem, Solution, comparable};
use crate::methods::centroid::solver::{given, solve};
use crate::numeric::linalg::Matrix;
use crate::numeric::random::{Purpose, Random, stream};
use crate::params::Start;

/// The best of `n_init` runs, each seeded from a random stream of its own.
pub fn restart(problem: &Problem, worker: Worker) -> Result<Solution> {
    /// Its share of a run's progress.
    const SEEDING: f64 = 0.3;
    let settings = &problem.settings;
    best_of(problem, settings.n_init, worker, |number, worker| {
        let random = &mut stream(settings.seed, Purpose::Restart, number as u64);
        let centers = first_centers(problem, random, worker.stage(0.0, SEEDING))?;
        let worker = worker.stage(SEEDING, 1.0);
        match problem.start_indices.cloned() {
            Some(indices) => given::solve(problem, Clusters { centers, indices }, random, worker),
            None => solve(problem, centers, random, worker),
        }
    })
}

pub fn first_centers(problem: &Problem, random: &mut Random, worker: Worker) -> Result<Matrix> {
    let greedy = matches!(problem.settings.start, Start::KMeansPlusPlus);
    match problem.start {
        Some(centers) => Ok(centers.clone()),
        None => seed(problem.space, problem.settings.k, greedy, random, worker),
    }
}

/// [`cheapest`] of some runs of a problem, with the passes of them all.
pub fn best_of(
    problem: &Problem,
    count: usize,
    worker: Worker,
    attempt: impl Fn(usize, Worker) -> Result<Solution> + Sync,
) -> Result<Solution> {
    /// Passes in a typical run.
    const PASSES: f64 = 20.0;
    let run_work = PASSES * problem.space.work(problem.settings.k);
    let (passes, side_by_side) = (AtomicUsize::new(0), problem.runs_at_once > 1);
    let best = cheapest(count, side_by_side.then_some(run_work), worker, |number, worker| {
        let solution = attempt(number, worker)?;
        passes.fetch_add(solution.passes, Relaxed);
        Ok((comparable(solution.cost), solution))
    })?;
    Ok(Solution { passes: passes.into_inner(), ..best })
}
