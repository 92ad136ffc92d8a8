//! The default search on all but small data: a few solutions compete on samples that grow, the
//! losers drop out at each stage, and the winner is finished on all rows.

use super::moves::regrouped;
use super::plan::{Budget, Opening, Stage};
use super::refine::improve;
use super::seeding::surplus;
use super::splits::{Repair, repair, repaired};
use super::subsets::Subsets;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::settings::Settings;
use crate::methods::centroid::solver::problem::{Problem, Solution, comparable};
use crate::methods::centroid::solver::{resume, solve};
use crate::numeric::linalg::Matrix;
use crate::numeric::random::{Purpose, Random, stream};

/// On m rows, chance puts about `0.3 / sqrt(m)` of the cost between two solutions. An entrant drops
/// out if it is this many times `1 / sqrt(m)` behind.
const MOST_BEHIND: f64 = 1.5;
/// Costs within this many of the stage's tolerances may be one optimum, reached twice.
const SAME_OPTIMUM: f64 = 3.0;

/// For so many `rows` of positive weight. None if a sample has fewer than k distinct ones.
pub fn search(problem: &Problem, rows: usize, worker: Worker) -> Result<Option<Solution>> {
    let Some(winner) = winner(problem, rows, worker.stage(0.0, 0.6))? else {
        return Ok(None);
    };
    let solution = if problem.leans() {
        let found = finish(problem, winner, worker.stage(0.6, 0.92))?;
        repaired_lean(problem, found, worker.stage(0.92, 1.0))?
    } else {
        let start = repaired(problem, winner, worker.stage(0.6, 0.68))?;
        finish(problem, start, worker.stage(0.68, 1.0))?
    };
    Ok(Some(solution))
}

/// Descends to convergence on the problem's rows.
pub fn finish(problem: &Problem, clusters: Clusters, worker: Worker) -> Result<Solution> {
    let random = &mut stream(problem.settings.seed, Purpose::Finish, 0);
    let settings = Settings { momentum: true, ..problem.settings };
    resume(&Problem { settings, ..*problem }, clusters, 0, random, worker)
}

/// `found`, or a cheaper solution with centres for groups that the samples missed. The repair knows
/// only means, so its result must prove itself.
fn repaired_lean(problem: &Problem, found: Solution, worker: Worker) -> Result<Solution> {
    /// Iterations in which repaired means must beat a finished lean.
    const TRIAL: usize = 4;
    let settings = problem.settings;
    let repair = repair(problem, &found.clusters.centers, worker.stage(0.0, 0.25))?;
    let Some(Repair { means, paid: true }) = repair else {
        return Ok(found);
    };
    let brief = Settings { max_iter: TRIAL.min(settings.max_iter), ..settings };
    let random = &mut stream(settings.seed, Purpose::Finish, 2);
    let rival =
        solve(&Problem { settings: brief, ..*problem }, means, random, worker.stage(0.25, 0.5))?;
    match rival.cost < found.cost {
        true => finish(problem, rival.clusters, worker.stage(0.5, 1.0)),
        false => Ok(found),
    }
}

/// None if the smallest sample has fewer than k distinct rows. The others all hold it.
fn winner(problem: &Problem, rows: usize, worker: Worker) -> Result<Option<Clusters>> {
    let (k, leans) = (problem.settings.k, problem.leans());
    let (opening, budget) =
        (Opening::of(k, rows), if leans { Budget::LEANING } else { Budget::MEANS });
    let stages =
        budget.at(problem.settings.effort).stages(opening.rows, rows, problem.space.width(), k);
    let sizes = std::iter::once(opening.seeded_rows).chain(stages.iter().map(|stage| stage.rows));
    let subsets = Subsets::draw(problem, rows, &Vec::from_iter(sizes), worker)?;
    let steps = (stages.len() + 1) as f64;
    let step = |step: usize| worker.stage(step as f64 / steps, (step + 1) as f64 / steps);

    let mut field = subsets.with(opening.seeded_rows, 0.0, step(0), |sample, worker| {
        each(sample, 0..stages[0].entrants, worker, |number, worker| {
            Clusters::without_lean(surplus(sample, opening.seeds, number, worker)?)
        })
    })?;
    if field.iter().any(|seeds| seeds.k() < k) {
        return Ok(None);
    }
    for (place, stage) in stages.iter().enumerate() {
        field.truncate(stage.entrants);
        if place > 0 && field.len() == 1 && !stage.warms_up {
            break;
        }
        field = subsets.with(stage.rows, stage.rtol, step(place + 1), |sample, worker| {
            contest(sample, place, stage, &field, worker)
        })?;
    }
    Ok(field.into_iter().next())
}

/// What becomes of the entrants at the stage in this `place`, best first.
fn contest(
    problem: &Problem,
    place: usize,
    stage: &Stage,
    field: &[Clusters],
    worker: Worker,
) -> Result<Vec<Clusters>> {
    // Each entrant makes moves of its own at each stage.
    let own = |number: usize| {
        let seed = problem.settings.seed.wrapping_add(((place << 8 | number) as u64) << 32);
        Problem { settings: Settings { seed, ..problem.settings }, ..*problem }
    };
    let entrants = field.iter().enumerate();
    let mut solutions =
        each(problem, entrants, worker.stage(0.0, 0.5), |(number, clusters), worker| {
            let problem = &own(number);
            let random = &mut stream(problem.settings.seed, Purpose::Finish, 1);
            match place {
                0 => start(problem, number, &clusters.centers, random, worker),
                _ => resume(problem, clusters.clone(), 0, random, worker),
            }
        })?;
    cull(&mut solutions, problem.settings.rtol, stage.rows);
    if stage.passes > 0.0 {
        let entrants = solutions.into_iter().enumerate();
        solutions =
            each(problem, entrants, worker.stage(0.5, 1.0), |(number, solution), worker| {
                improve(&own(number), solution, stage.passes, worker)
            })?;
        cull(&mut solutions, problem.settings.rtol, stage.rows);
    }
    Ok(solutions.into_iter().map(|solution| solution.clusters).collect())
}

/// A first run from a surplus of seeds. Merging takes most starts to one k-means optimum, which
/// need not be near the best lean, so with a lean every other entrant goes without.
fn start(
    problem: &Problem,
    number: usize,
    seeds: &Matrix,
    random: &mut Random,
    worker: Worker,
) -> Result<Solution> {
    let centers = if problem.leans() && number % 2 == 1 {
        seeds.rows().slice(0..problem.settings.k).to_matrix()?
    } else {
        let plain = Problem { settings: Settings { radius: 0.0, ..problem.settings }, ..*problem };
        regrouped(&plain, seeds.clone(), random, worker.silent())?.0
    };
    solve(problem, centers, random, worker)
}

/// Sorts the solutions, and drops repeats and those far behind.
fn cull(solutions: &mut Vec<Solution>, rtol: f64, rows: usize) {
    solutions.sort_by_key(|solution| comparable(solution.cost));
    let (lowest, same) = (solutions[0].cost, 1.0 + SAME_OPTIMUM * rtol);
    let limit = lowest * (1.0 + MOST_BEHIND / (rows as f64).sqrt());
    solutions.truncate(solutions.iter().filter(|solution| solution.cost <= limit).count().max(1));
    solutions.dedup_by(|next, kept| next.cost <= same * kept.cost);
}

/// Runs `task` for each entrant, side by side if the problem allows.
fn each<I: Send, T: Send>(
    problem: &Problem,
    entrants: impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Send,
    worker: Worker,
    task: impl Fn(I, Worker) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    /// Passes in a typical entrant's turn.
    const PASSES: f64 = 30.0;
    let work = entrants.len() as f64 * PASSES * problem.space.work(problem.settings.k);
    let (work, turns) =
        (if problem.runs_at_once > 1 { work } else { 0.0 }, worker.turns(entrants.len()));
    worker.map(work, entrants, |worker, entrant| turns.take(worker, |worker| task(entrant, worker)))
}
