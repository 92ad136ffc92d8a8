//! Local search after the restarts.

use super::restarts::restart;
use super::run::{Problem, Solution};
use crate::error::{Result, require};
use crate::team::Worker;

/// The best solution at the problem's radius.
pub fn search(problem: &Problem, worker: Worker) -> Result<Solution> {
    require!(
        problem.settings.n_refine.unwrap_or(0) == 0,
        UNSUPPORTED,
        "n_refine above 0 is not available yet"
    );
    restart(problem, worker)
}
