//! The search of small data, and of any that may not be sampled: restarts, then moves from the best.

use super::refine::improve;
use super::restarts::{best_of, restart};
use super::seeding::seed;
use super::transfers::{Sweeps, Transfers};
use super::wide;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::solver::problem::{Problem, Solution, comparable};
use crate::methods::centroid::solver::{resume, solve};
use crate::numeric::random::{Purpose, stream};

/// Passes of moves for each pass of the restarts: a lean has more local optima. Passes stand in for
/// time, which would differ between runs and between ranks.
const MEANS_SHARE: f64 = 0.25;
const LEANING_SHARE: f64 = 1.5;

pub fn search(problem: &Problem, worker: Worker) -> Result<Solution> {
    if problem.settings.n_refine == Some(0) {
        return restart(problem, worker);
    }
    let share = if problem.leans() { LEANING_SHARE } else { MEANS_SHARE };
    let midway = 1.0 / (1.0 + share);
    let best = restart(problem, worker.stage(0.0, midway))?;
    // Restarts that the caller has counted say nothing of the effort.
    let settings = &problem.settings;
    let effort = if settings.counts_restarts { settings.effort.scale() } else { 1.0 };
    let passes = effort * share * best.passes as f64;
    let best = improve(problem, best, passes, worker.stage(midway, 1.0))?;
    if problem.settings.published || problem.leans() || problem.settings.k == 1 {
        return Ok(best);
    }
    let best = polish(problem, best, worker.silent())?;
    if problem.settings.samples { from_random_rows(problem, best, worker) } else { Ok(best) }
}

/// A converged k-means solution after moves of single rows. Any other is returned as it is.
fn polish(problem: &Problem, solution: Solution, worker: Worker) -> Result<Solution> {
    /// In clusters of more rows than this, one row's pull is too slight to matter.
    const MOST_ROWS_PER_CLUSTER: usize = 300;
    /// Moves only lower the cost, so stopping early does no harm.
    const SWEEPS: Sweeps = Sweeps { of_all: 30, of_near: 0 };
    let space = problem.space;
    if space.table().is_none() || !solution.converged || solution.cost == 0.0 {
        return Ok(solution);
    }
    let rows = space.sample().weighty_rows(worker)?.total;
    if rows > MOST_ROWS_PER_CLUSTER * problem.settings.k && !wide::suits(problem, rows) {
        return Ok(solution);
    }
    let means = match space.coordinates().filter(|_| !problem.settings.spherical) {
        Some(x) => {
            let mut state =
                Transfers::new(x, space.sample(), solution.clusters.centers.clone(), worker)?;
            (state.round(SWEEPS, worker)? > 0).then_some(state.means)
        }
        None => wide::transferred(problem, &solution, SWEEPS.of_all, worker)?,
    };
    let Some(means) = means else { return Ok(solution) };
    let random = &mut stream(problem.settings.seed, Purpose::Finish, 0);
    let other = resume(problem, Clusters::without_lean(means)?, 0, random, worker.silent())?;
    let (passes, n_iter) = (solution.passes, solution.n_iter);
    let gains = other.converged && comparable(other.cost) < comparable(solution.cost);
    Ok(if gains { Solution { passes, n_iter, ..other } } else { solution })
}

/// `best`, or a better k-means solution from random rows, polished. Among a handful of rows to a
/// cluster, greedy seeds are all alike, and Lloyd's algorithm stops almost where it starts.
fn from_random_rows(problem: &Problem, best: Solution, worker: Worker) -> Result<Solution> {
    const MOST_ROWS_PER_CLUSTER: usize = 12;
    const MOST_ROWS: usize = 400;
    const STARTS: usize = 24;
    /// Less than this share of the cost is rounding.
    const GAIN: f64 = 1e-9;
    let (space, settings) = (problem.space, &problem.settings);
    let most_rows = (MOST_ROWS_PER_CLUSTER * settings.k).min(MOST_ROWS);
    let movable = best.cost > 0.0 && space.table().is_some();
    if !movable || space.sample().weighty_rows(worker)?.total > most_rows {
        return Ok(best);
    }
    let other =
        best_of(problem, settings.effort.scaled(STARTS), worker.silent(), |number, worker| {
            let random =
                &mut stream(settings.seed, Purpose::Restart, (settings.n_init + number) as u64);
            let centers = seed(space, settings.k, false, random, worker)?;
            polish(problem, solve(problem, centers, random, worker)?, worker)
        })?;
    Ok(if other.converged && other.cost < (1.0 - GAIN) * best.cost { other } else { best })
}
