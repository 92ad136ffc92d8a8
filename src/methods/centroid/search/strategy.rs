//! Which search a problem gets. That follows from its shape, never from the clock or the threads.

use super::{all_rows, large_k, staged};
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::space::coordinates::work;

/// Restarts and moves on all rows take milliseconds while a pass is less work than this.
const SMALL_PASS: f64 = 2e6;

#[derive(Debug, PartialEq)]
pub enum Strategy {
    AllRows,
    Staged,
    LargeK,
}

impl Strategy {
    /// For a problem that allows samples, with so many `rows` of positive weight.
    pub fn of(problem: &Problem, rows: usize) -> Self {
        let k = problem.settings.k;
        if work(rows, problem.space.width(), k) < SMALL_PASS || (k == 1 && !problem.leans()) {
            Self::AllRows
        } else if large_k::suits(problem) {
            Self::LargeK
        } else {
            Self::Staged
        }
    }
}

/// The best solution at the problem's radius.
pub fn search(problem: &Problem, worker: Worker) -> Result<Solution> {
    if !(problem.settings.samples && problem.space.has_subsets()) {
        return all_rows::search(problem, worker);
    }
    let rows = problem.space.sample().weighty_rows(worker)?.total;
    let found = match Strategy::of(problem, rows) {
        Strategy::AllRows => None,
        Strategy::Staged => staged::search(problem, rows, worker)?,
        Strategy::LargeK => large_k::search(problem, rows, worker)?,
    };
    // A sample may lack k distinct rows where the data has them.
    found.map_or_else(|| all_rows::search(problem, worker), Ok)
}

/// Takes clusters that were found elsewhere to convergence on the problem's rows.
pub fn finish(problem: &Problem, clusters: Clusters, worker: Worker) -> Result<Solution> {
    match large_k::suits(problem) {
        true => large_k::finish(problem, clusters, worker),
        false => staged::finish(problem, clusters, worker),
    }
}
