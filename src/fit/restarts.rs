//! Several runs, of which the best is kept.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::run::{Problem, Solution, comparable};
use super::seeding::seed;
use crate::error::Result;
use crate::matrix::Matrix;
use crate::options::Start;
use crate::sample::{Purpose, Random, stream};
use crate::team::{Worker, lock};

/// The best of `n_init` runs, each seeded from a random stream of its own.
pub fn restart(problem: &Problem, worker: Worker) -> Result<Solution> {
    let settings = &problem.settings;
    best_of(problem, settings.n_init, worker, |number, worker| {
        let random = &mut stream(settings.seed, Purpose::Restart, number as u64);
        problem.solve(first_centers(problem, random, worker)?, random, worker)
    })
}

pub fn first_centers(problem: &Problem, random: &mut Random, worker: Worker) -> Result<Matrix> {
    let greedy = matches!(problem.settings.start, Start::KMeansPlusPlus);
    match problem.start {
        Some(centers) => Ok(centers.clone()),
        None => seed(problem.space, problem.settings.k, greedy, random, worker),
    }
}

/// The cheapest of `count` attempts, and of equals the first, in whatever order they finish.
pub fn best_of(
    problem: &Problem,
    count: usize,
    worker: Worker,
    attempt: impl Fn(usize, Worker) -> Result<Solution> + Sync,
) -> Result<Solution> {
    /// Passes in a typical run.
    const PASSES: f64 = 20.0;
    let (best, done) = (Mutex::new(None::<((u64, usize), Solution)>), AtomicUsize::new(0));
    let passes = AtomicUsize::new(0);
    let side_by_side = problem.runs_at_once > 1;
    let work = if side_by_side {
        PASSES * count as f64 * problem.space.work(problem.settings.k)
    } else {
        0.0
    };
    worker.for_each(work, 0..count, |worker, number| {
        let solution = attempt(number, worker)?;
        passes.fetch_add(solution.passes, Relaxed);
        let rank = (comparable(solution.cost), number);
        let mut best = lock(&best);
        if best.as_ref().is_none_or(|(best, _)| rank < *best) {
            *best = Some((rank, solution));
        }
        worker.advance((done.fetch_add(1, Relaxed) + 1) as f64 / count as f64);
        Ok(())
    })?;
    let (_, best) = lock(&best).take().expect("there was at least one attempt");
    Ok(Solution { passes: passes.into_inner(), ..best })
}
