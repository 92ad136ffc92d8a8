//! k-means by moves of single rows (Hartigan and Wong 1979, "A k-means clustering algorithm"). A row
//! pulls its own centre toward it, so leaving may gain though no other centre is nearer. These moves
//! end at a fixed point of Lloyd's algorithm, and get past many others.

mod partition;

use super::importance::weighty_rows;
use super::restarts::best_of;
use super::seeding::seed;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::solver::problem::{Problem, Solution, comparable};
use crate::methods::centroid::solver::{resume, solve};
use crate::methods::centroid::space::coordinates::MANY;
use crate::numeric::linalg::{Data, Matrix};
use crate::numeric::random::{Purpose, stream};
use partition::{Sweeps, Transfers};

/// Whether these moves finish a k-means fit sooner than Lloyd's algorithm, whose bounds prove little
/// among many clusters in many dimensions.
pub fn outrun_lloyd(problem: &Problem) -> bool {
    let (k, d) = (problem.settings.k, problem.space.width());
    k >= MANY.0 && d >= MANY.1 && !problem.leans() && problem.space.coordinates().is_some()
}

/// A converged k-means solution after these moves. Any other is returned as it is.
pub fn polish(problem: &Problem, solution: Solution, worker: Worker) -> Result<Solution> {
    /// In clusters of more rows than this, one row's pull is too slight to matter.
    const MOST_ROWS: usize = 300;
    /// Moves only lower the cost, so stopping early does no harm.
    const SWEEPS: Sweeps = (30, 0);
    let (space, k) = (problem.space, solution.clusters.k());
    let movable = solution.converged && solution.cost > 0.0 && k > 1 && !problem.leans();
    let Some(x) = space.coordinates().filter(|_| movable) else {
        return Ok(solution);
    };
    if weighty_rows(space.sample(), worker)?.1 > MOST_ROWS * k {
        return Ok(solution);
    }
    let mut state = Transfers::new(x, space.sample(), solution.clusters.centers.clone(), worker)?;
    if state.round(SWEEPS, worker)? == 0 {
        return Ok(solution);
    }
    let random = &mut stream(problem.settings.seed, Purpose::Finish, 0);
    let other = resume(problem, Clusters::without_lean(state.means)?, 0, random, worker.silent())?;
    let (passes, n_iter) = (solution.passes, solution.n_iter);
    let gains = other.converged && comparable(other.cost) < comparable(solution.cost);
    Ok(if gains { Solution { passes, n_iter, ..other } } else { solution })
}

/// `best`, or a better k-means solution from random rows and these moves. Among a handful of rows to
/// a cluster, greedy seeds are all alike, and Lloyd's algorithm stops almost where it starts.
pub fn from_random_rows(problem: &Problem, best: Solution, worker: Worker) -> Result<Solution> {
    /// For each cluster, and in all.
    const MOST_ROWS: (usize, usize) = (12, 400);
    const STARTS: usize = 24;
    /// Less than this share of the cost is rounding.
    const GAIN: f64 = 1e-9;
    let (space, settings) = (problem.space, &problem.settings);
    let applies =
        settings.k > 1 && best.cost > 0.0 && !problem.leans() && space.coordinates().is_some();
    if !applies
        || weighty_rows(space.sample(), worker)?.1 > (MOST_ROWS.0 * settings.k).min(MOST_ROWS.1)
    {
        return Ok(best);
    }
    let other = best_of(problem, STARTS, worker.silent(), |number, worker| {
        let random =
            &mut stream(settings.seed, Purpose::Restart, (settings.n_init + number) as u64);
        let centers = seed(space, settings.k, false, random, worker)?;
        polish(problem, solve(problem, centers, random, worker)?, worker)
    })?;
    Ok(if other.converged && other.cost < (1.0 - GAIN) * best.cost { other } else { best })
}

/// Means near a fixed point of Lloyd's algorithm, after up to `max_rounds` rounds, and their number.
///
/// Hartigan's moves set each other off for hundreds of sweeps. But a few sweeps leave most rows well
/// inside their clusters, so as the rows' pull is faded out, the moves soon stop.
pub fn settle(
    x: Data,
    sample: &Sample,
    centers: Matrix,
    max_rounds: usize,
    worker: Worker,
) -> Result<(Matrix, usize)> {
    /// The first lists go stale soonest.
    const AT_FULL_PULL: [Sweeps; 2] = [(3, 1), (6, 3)];
    const WHILE_FADING: Sweeps = (3, 12);
    const FADE: f64 = 0.58;
    /// After a round that moves no more than this share of the rows, new lists would hardly differ.
    const FEW: f64 = 0.02;
    /// By now no pull is left.
    const MOST_ROUNDS: usize = 12;
    if max_rounds == 0 {
        return Ok((centers, 0));
    }
    let mut state = Transfers::new(x, sample, centers, worker)?;
    let (rows, mut rounds) = (state.counts.iter().sum::<f64>(), 0);
    loop {
        let sweeps = AT_FULL_PULL.get(rounds).copied().unwrap_or_else(|| {
            state.pull *= FADE;
            WHILE_FADING
        });
        let moves = state.round(sweeps, worker)?;
        rounds += 1;
        worker.advance(rounds as f64 / (rounds + 2) as f64);
        if moves as f64 <= FEW * rows || rounds == max_rounds.min(MOST_ROUNDS) {
            return Ok((state.means, rounds));
        }
        state.relist(worker)?;
    }
}
