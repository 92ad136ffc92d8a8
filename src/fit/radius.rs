//! The choice of the index radius.

use super::refine;
use super::run::{Problem, Solution};
use crate::error::{Result, require};
use crate::options::RadiusRule;
use crate::team::Worker;

/// The best solution, and for each radius tried: the radius, the objective and the criterion.
pub fn search(problem: &Problem, worker: Worker) -> Result<(Solution, Vec<[f64; 3]>)> {
    require!(
        problem.settings.radius_rule == RadiusRule::Fixed,
        UNSUPPORTED,
        "only the fixed index_radius_rule is available yet"
    );
    Ok((refine::search(problem, worker)?, Vec::new()))
}
