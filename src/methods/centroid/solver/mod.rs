//! One start, to convergence.

mod converged;
pub mod given;
pub mod indexing;
pub mod lbfgs;
mod lloyd;
mod momentum;
pub mod problem;
mod published;
pub mod run;
mod valley;

use super::clusters::Clusters;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::iterate::{End, iterate};
use crate::numeric::linalg::Matrix;
use crate::numeric::random::Random;
use converged::Accelerated;
use indexing::Indexing;
use lloyd::Lloyd;
use momentum::Momentum;
use problem::{Problem, Solution};
use run::{Run, State};

/// Runs the problem's solver from centres alone.
pub fn solve(
    problem: &Problem,
    centers: Matrix,
    random: &mut Random,
    worker: Worker,
) -> Result<Solution> {
    solve_in(Run::new(problem, random, worker)?, centers)
}

/// [`solve`] in a run that is already set up.
pub fn solve_in(mut run: Run, centers: Matrix) -> Result<Solution> {
    let (problem, max_iter) = (run.problem, run.problem.settings.max_iter);
    let state = run.begin(centers)?;
    let end = if !problem.leans() {
        descend(&mut run, state, max_iter)?
    } else if problem.settings.published {
        published::solve(&mut run, state)?
    } else if matches!(problem.indexing, Indexing::BestResponse) {
        let state = converged::first_lean(&mut run, state)?;
        let end = descend(&mut run, state, max_iter - 1)?;
        End { n_iter: end.n_iter + 1, ..end }
    } else {
        let state = run.assign(state.clusters)?;
        descend(&mut run, state, max_iter)?
    };
    run.solution(end)
}

/// Descends from centres and indices that have had `n_iter` iterations already.
pub fn resume(
    problem: &Problem,
    clusters: Clusters,
    n_iter: usize,
    random: &mut Random,
    worker: Worker,
) -> Result<Solution> {
    let mut run = Run::new(problem, random, worker)?;
    let state = run.assign(clusters)?;
    let end = descend(&mut run, state, problem.settings.max_iter - n_iter)?;
    run.solution(End { n_iter: n_iter + end.n_iter, ..end })
}

/// Iterates from the state of the run's latest assignment.
pub fn descend(run: &mut Run, state: State, max_iter: usize) -> Result<End<State>> {
    match run.problem.leans() {
        true => iterate(Accelerated::new(run), state, max_iter),
        false if run.problem.settings.momentum => iterate(Momentum::new(run), state, max_iter),
        false => iterate(Lloyd::new(run), state, max_iter),
    }
}
