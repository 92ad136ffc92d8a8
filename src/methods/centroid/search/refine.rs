//! Iterated local search after the restarts: disturb the best solution, descend, and keep what is better.

use std::sync::Mutex;

use super::moves::Base;
use super::restarts::restart;
use super::transfers::{from_random_rows, polish};
use crate::error::Result;
use crate::exec::{Worker, lock};
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::solver::run::Run;
use crate::methods::centroid::solver::{descend, resume, solve};
use crate::numeric::iterate::End;
use crate::numeric::random::{Purpose, stream};

/// A move gains if it takes this share off the cost. Less is the same optimum, reached again.
const GAIN: f64 = 1e-6;
/// A run that stops at some tolerance may have this many times as much left to fall.
const SLACK: f64 = 3.0;
/// A move is judged after each lap of this many iterations.
const LAP: usize = 2;
/// It is given up if this many more laps like the latest would not make it gain.
const LAPS_AHEAD: f64 = 3.0;
/// The default search's passes for each pass of the restarts: a lean has more local optima. Passes
/// stand in for time, which would differ between runs and between ranks.
const MEANS_SHARE: f64 = 0.25;
const LEANING_SHARE: f64 = 1.5;

/// The best solution at the problem's radius.
pub fn search(problem: &Problem, worker: Worker) -> Result<Solution> {
    if problem.settings.n_refine == Some(0) {
        return restart(problem, worker);
    }
    let share = if problem.leans() { LEANING_SHARE } else { MEANS_SHARE };
    let midway = 1.0 / (1.0 + share);
    let best = restart(problem, worker.stage(0.0, midway))?;
    let passes = share * best.passes as f64;
    let best = improve(problem, best, passes, worker.stage(midway, 1.0))?;
    if problem.settings.published {
        return Ok(best);
    }
    let best = polish(problem, best, worker)?;
    if problem.settings.samples { from_random_rows(problem, best, worker) } else { Ok(best) }
}

#[derive(Clone, Copy, Default)]
struct Effort {
    moves: usize,
    passes: usize,
}

/// Makes `n_refine` moves or, if that is not set, as many as fit in about `passes` passes.
pub fn improve(
    problem: &Problem,
    mut best: Solution,
    passes: f64,
    worker: Worker,
) -> Result<Solution> {
    let done = |effort: Effort| match problem.settings.n_refine {
        Some(0) => 1.0,
        Some(moves) => effort.moves as f64 / moves as f64,
        None => effort.passes as f64 / passes,
    };
    let (mut effort, earlier) = (Effort::default(), best.passes);
    while done(effort) < 1.0 && best.cost > 0.0 && (best.clusters.k() > 1 || problem.leans()) {
        let base = Base::new(problem, &best, worker.silent())?;
        effort.passes += base.passes;
        if let Some(better) = first_gain(&base, &mut effort, &done, worker)? {
            drop(base);
            best = better;
            if !best.converged && problem.descends() {
                let random = &mut stream(problem.settings.seed, Purpose::Finish, 0);
                best = resume(problem, best.clusters, best.n_iter, random, worker.silent())?;
                effort.passes += best.passes;
            }
        }
    }
    Ok(Solution { passes: earlier + effort.passes, ..best })
}

/// Makes the next moves until one gains. Threads try later moves on the guess that the earlier
/// ones will fail, and only those count that a single thread would have made.
fn first_gain(
    base: &Base,
    effort: &mut Effort,
    done: &(dyn Fn(Effort) -> f64 + Sync),
    worker: Worker,
) -> Result<Option<Solution>> {
    /// Bounds the list of moves that have ended.
    const BATCH: usize = 256;
    struct Queue {
        /// Moves begun, and the passes of those that have ended.
        effort: Effort,
        ended: Vec<(usize, usize, Option<Solution>)>,
        gained: bool,
    }
    let (problem, last) = (base.problem, effort.moves + BATCH);
    let queue = Mutex::new(Queue { effort: *effort, ended: Vec::new(), gained: false });
    let next = || {
        let Queue { effort, gained, .. } = &mut *lock(&queue);
        worker.advance(done(*effort).min(1.0));
        let number = effort.moves;
        let wanted = !*gained && number < last && done(*effort) < 1.0;
        effort.moves += usize::from(wanted);
        wanted.then_some(number)
    };
    let work = (problem.runs_at_once * 4 * LAP) as f64 * problem.space.work(problem.settings.k);
    worker.for_each(work, 0..problem.runs_at_once, |worker, _| {
        while let Some(number) = next() {
            let (passes, gain) = attempt(base, number, worker.silent())?;
            let mut queue = lock(&queue);
            queue.effort.passes += passes;
            queue.gained |= gain.is_some();
            queue.ended.push((number, passes, gain));
        }
        Ok(())
    })?;
    let mut ended = std::mem::take(&mut lock(&queue).ended);
    ended.sort_by_key(|&(number, ..)| number);
    for (_, passes, gain) in ended {
        *effort = Effort { moves: effort.moves + 1, passes: effort.passes + passes };
        if gain.is_some() || done(*effort) >= 1.0 {
            return Ok(gain);
        }
    }
    Ok(None)
}

/// The passes that one move took and, if it gains, its solution as soon as that is certain.
fn attempt(base: &Base, number: usize, worker: Worker) -> Result<(usize, Option<Solution>)> {
    let (problem, settings) = (base.problem, &base.problem.settings);
    let random = &mut stream(settings.seed, Purpose::Move, number as u64);
    let target = base.best.cost * (1.0 - GAIN.max(SLACK * settings.rtol));
    let (clusters, passes) = base.disturb(number, random, worker)?;
    if !problem.descends() {
        let solution = solve(problem, clusters.centers, random, worker)?;
        return Ok((passes + solution.passes, (solution.cost < target).then_some(solution)));
    }
    let mut run = Run::new(problem, random, worker)?;
    let (mut state, mut n_iter) = (run.assign(clusters)?, 0);
    loop {
        let before = state.summary.cost();
        let end = descend(&mut run, state, LAP.min(settings.max_iter - n_iter))?;
        let cost = end.state.summary.cost();
        n_iter += end.n_iter;
        if cost < target {
            return Ok((passes + run.passes, Some(run.solution(End { n_iter, ..end })?)));
        }
        if end.converged
            || n_iter == settings.max_iter
            || cost - target >= LAPS_AHEAD * (before - cost)
        {
            return Ok((passes + run.passes, None));
        }
        state = end.state;
    }
}
