//! Many starts on one space, from the outside in: the rows' `span`, the `radius`, and a `strategy`,
//! which is the search on `all_rows`, the `staged` one on samples, or that for `large_k`.

mod all_rows;
mod importance;
mod large_k;
mod merge;
mod moves;
mod plan;
pub mod radius;
pub mod refine;
pub mod restarts;
mod seeding;
mod span;
mod splits;
mod staged;
mod strategy;
mod subsets;
#[cfg(test)]
mod tests;
mod tolerance;
mod transfers;
mod trimmed_seeding;
mod wide;

use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::space::coordinates::Coordinates;
use radius::Trial;
use span::Span;

/// The best solution found, and the radii tried on the way.
pub fn best(problem: &Problem, worker: Worker) -> Result<(Solution, Vec<Trial>)> {
    /// The share of the progress that is left for the columns.
    const LIFTED: f64 = 0.2;
    let Some(span) = Span::of(problem, worker)? else {
        return radius::search(problem, worker);
    };
    let space = Coordinates::new(span.coordinates.rows(), span.sample(worker)?);
    let (found, mut profile) =
        radius::search(&Problem { space: &space, ..*problem }, worker.stage(0.0, 1.0 - LIFTED))?;
    let clusters = span.lift(&found.clusters, worker)?;
    let rest = worker.stage(1.0 - LIFTED, 1.0);
    let solution = radius::finish(problem, found.radius, clusters, &mut profile, rest)?;
    Ok((Solution { n_iter: found.n_iter.max(solution.n_iter), ..solution }, profile))
}
