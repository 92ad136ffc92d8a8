//! Which search a problem gets. That follows from its shape, never from the clock or the threads.

use super::refine::improve;
use super::{all_rows, large_k, staged, tolerance, wide};
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::settings::Settings;
use crate::methods::centroid::solver::problem::{Problem, Solution, comparable};
use crate::methods::centroid::space::coordinates::work;
use crate::params::Effort;

/// Restarts and moves on all rows take milliseconds while a pass is less work than this.
const SMALL_PASS: f64 = 2e6;

#[derive(Debug, PartialEq)]
pub enum Strategy {
    AllRows,
    Staged,
    LargeK,
    Wide,
}

impl Strategy {
    /// For a problem that allows samples, with so many `rows` of positive weight.
    pub fn of(problem: &Problem, rows: usize) -> Self {
        let k = problem.settings.k;
        if wide::suits(problem, rows) {
            Self::Wide
        } else if work(rows, problem.space.width(), k) < SMALL_PASS || (k == 1 && !problem.leans())
        {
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
    if !problem.settings.samples {
        return all_rows::search(problem, worker);
    }
    let rows = problem.space.sample().weighty_rows(worker)?.total;
    match problem.settings.effort == Effort::Thorough
        && !matches!(Strategy::of(problem, rows), Strategy::LargeK | Strategy::Wide)
    {
        true => thoroughly(problem, rows, worker),
        false => by_shape(problem, rows, worker),
    }
}

/// A wider search may lose by luck, so it must beat the normal one. Samples cannot tell close
/// solutions apart, so the winner makes more moves on all rows.
fn thoroughly(problem: &Problem, rows: usize, worker: Worker) -> Result<Solution> {
    const MOVE_PASSES: f64 = 100.0;
    let settings = problem.settings;
    let n_init = (settings.n_init as f64 / settings.effort.scale()) as usize;
    let normal =
        Problem { settings: Settings { effort: Effort::Normal, n_init, ..settings }, ..*problem };
    let normal = by_shape(&normal, rows, worker.stage(0.0, 0.12))?;
    let wide = by_shape(problem, rows, worker.stage(0.12, 0.6))?;
    let best = if comparable(wide.cost) < comparable(normal.cost) { wide } else { normal };
    improve(&ending(problem, rows), best, MOVE_PASSES, worker.stage(0.6, 1.0))
}

fn by_shape(problem: &Problem, rows: usize, worker: Worker) -> Result<Solution> {
    let found = match Strategy::of(problem, rows) {
        Strategy::Staged if problem.space.has_subsets() => {
            staged::search(&ending(problem, rows), rows, worker)?
        }
        Strategy::LargeK => large_k::search(problem, rows, worker)?,
        Strategy::Wide => match wide::search(&ending(problem, rows), rows, worker)? {
            None => staged::search(&ending(problem, rows), rows, worker)?,
            found => found,
        },
        _ => None,
    };
    // A sample may lack k distinct rows where the data has them.
    match found {
        Some(solution) => Ok(solution),
        None if problem.leans() && problem.settings.may_loosen => {
            let rough = &tolerance::loosened(problem, rows);
            let best = all_rows::search(rough, worker.stage(0.0, 0.9))?;
            let last =
                staged::finish(&ending(problem, rows), best.clusters, worker.stage(0.9, 1.0))?;
            Ok(Solution { n_iter: best.n_iter.max(last.n_iter), ..last })
        }
        None => all_rows::search(problem, worker),
    }
}

/// Takes clusters that were found elsewhere to convergence on the problem's rows.
pub fn finish(problem: &Problem, clusters: Clusters, worker: Worker) -> Result<Solution> {
    if large_k::suits(problem) && !problem.leans() {
        return large_k::finish(problem, clusters.centers, worker);
    }
    let rows = problem.space.sample().weighty_rows(worker)?.total;
    staged::finish(&ending(problem, rows), clusters, worker)
}

/// The problem of the last run. The last digits are cheap on small data, and for k-means, whose
/// bounds then skip nearly every row.
fn ending<'a>(problem: &Problem<'a>, rows: usize) -> Problem<'a> {
    match problem.leans() && Strategy::of(problem, rows) != Strategy::AllRows {
        true => tolerance::loosened(problem, rows),
        false => *problem,
    }
}
