//! Iterated local search: disturb the best solution, descend, and keep what is better.

use std::sync::Mutex;

use super::moves::Base;
use crate::error::Result;
use crate::exec::{Worker, lock};
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::solver::run::Run;
use crate::methods::centroid::solver::{descend, resume, solve};
use crate::numeric::iterate::End;
use crate::numeric::random::{Purpose, stream};

/// A move gains if it takes this share off the cost. Less is the same optimum, reached again.
const LEAST_GAIN: f64 = 1e-6;
/// A run that stops at some tolerance may have this many times as much left to fall.
const TOLERANCES_LEFT: f64 = 3.0;
/// A move is judged after each lap of this many iterations.
const LAP: usize = 2;
/// It is given up if this many more laps like the latest would not make it gain.
const LAPS_AHEAD: f64 = 3.0;

#[derive(Clone, Copy, Default)]
struct Spent {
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
    let done = |spent: Spent| match problem.settings.n_refine {
        Some(0) => 1.0,
        Some(moves) => spent.moves as f64 / moves as f64,
        None => spent.passes as f64 / passes,
    };
    let (mut spent, earlier) = (Spent::default(), best.passes);
    while done(spent) < 1.0 && best.cost > 0.0 && (best.clusters.k() > 1 || problem.leans()) {
        let base = Base::new(problem, &best, worker.silent())?;
        spent.passes += base.passes;
        if let Some(better) = first_gain(&base, &mut spent, &done, worker)? {
            drop(base);
            best = better;
            if !best.converged && problem.descends() {
                let random = &mut stream(problem.settings.seed, Purpose::Finish, 0);
                best = resume(problem, best.clusters, best.n_iter, random, worker.silent())?;
                spent.passes += best.passes;
            }
        }
    }
    Ok(Solution { passes: earlier + spent.passes, ..best })
}

/// Makes the next moves until one gains. Threads try later moves on the guess that the earlier
/// ones will fail, and only those count that a single thread would have made.
fn first_gain(
    base: &Base,
    spent: &mut Spent,
    done: &(dyn Fn(Spent) -> f64 + Sync),
    worker: Worker,
) -> Result<Option<Solution>> {
    /// Bounds the list of moves that have ended.
    const BATCH: usize = 256;
    struct Queue {
        /// Moves begun, and the passes of those that have ended.
        spent: Spent,
        ended: Vec<(usize, usize, Option<Solution>)>,
        gained: bool,
    }
    let (problem, last) = (base.problem, spent.moves + BATCH);
    let queue = Mutex::new(Queue { spent: *spent, ended: Vec::new(), gained: false });
    let next = || {
        let Queue { spent, gained, .. } = &mut *lock(&queue);
        worker.advance(done(*spent).min(1.0));
        let number = spent.moves;
        let wanted = !*gained && number < last && done(*spent) < 1.0;
        spent.moves += usize::from(wanted);
        wanted.then_some(number)
    };
    let work = (problem.runs_at_once * 4 * LAP) as f64 * problem.space.work(problem.settings.k);
    worker.for_each(work, 0..problem.runs_at_once, |worker, _| {
        while let Some(number) = next() {
            let (passes, gain) = attempt(base, number, worker.silent())?;
            let mut queue = lock(&queue);
            queue.spent.passes += passes;
            queue.gained |= gain.is_some();
            queue.ended.push((number, passes, gain));
        }
        Ok(())
    })?;
    let mut ended = std::mem::take(&mut lock(&queue).ended);
    ended.sort_by_key(|&(number, ..)| number);
    for (_, passes, gain) in ended {
        *spent = Spent { moves: spent.moves + 1, passes: spent.passes + passes };
        if gain.is_some() || done(*spent) >= 1.0 {
            return Ok(gain);
        }
    }
    Ok(None)
}

/// The passes that one move took and, if it gains, its solution as soon as that is certain.
fn attempt(base: &Base, number: usize, worker: Worker) -> Result<(usize, Option<Solution>)> {
    let (problem, settings) = (base.problem, &base.problem.settings);
    let random = &mut stream(settings.seed, Purpose::Move, number as u64);
    let target = base.best.cost * (1.0 - LEAST_GAIN.max(TOLERANCES_LEFT * settings.rtol));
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
