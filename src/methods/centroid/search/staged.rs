//! The default search on all but small data: a few solutions compete on samples that grow, the
//! losers drop out at each stage, and the winner is finished on all rows.

use super::importance::{Samples, weighty_rows};
use super::moves::regrouped;
use super::plan::{Plan, Stage};
use super::refine::{self, improve};
use super::seeding::{seed_at_most, seed_in_rounds};
use super::splits::{Repair, repair};
use super::transfers::{self, outrun_lloyd};
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::settings::Settings;
use crate::methods::centroid::solver::problem::{Problem, Solution, comparable};
use crate::methods::centroid::solver::{resume, solve};
use crate::methods::centroid::space::Space;
use crate::numeric::linalg::Matrix;
use crate::numeric::random::{Purpose, Random, stream};
use crate::params::Start;

/// From this many clusters on, greedy seeding would take longer than the first stage.
const SEEDS_IN_ROUNDS: usize = 96;
/// On m rows, chance puts about `0.3 / sqrt(m)` of the cost between two solutions. An entrant drops
/// out if it is this many times `1 / sqrt(m)` behind.
const HOPELESS: f64 = 1.5;
/// Costs within this share of the stage's tolerance are one optimum, reached twice.
const SAME: f64 = 0.3;
/// An optimum that this many independent starts have reached, and none has beaten, needs no moves.
const CONSENSUS: usize = 4;

/// The best solution at the problem's radius.
pub fn search(problem: &Problem, worker: Worker) -> Result<Solution> {
    if problem.settings.samples && problem.space.has_subsets() {
        let rows = weighty_rows(problem.space.sample(), worker)?.1;
        if let Some(plan) = Plan::of(problem, rows) {
            let midway = if outrun_lloyd(problem) { 0.2 } else { 0.6 };
            if let Some(winner) = winner(problem, &plan, rows, worker.stage(0.0, midway))? {
                return conclude(problem, winner, worker.stage(midway, 1.0));
            }
        }
    }
    refine::search(problem, worker)
}

/// Finishes the winner, and gives centres to any groups that the samples missed.
fn conclude(problem: &Problem, winner: Clusters, worker: Worker) -> Result<Solution> {
    /// Iterations in which repaired means must beat a finished lean.
    const TRIAL: usize = 4;
    let Problem { space, settings, .. } = *problem;
    if settings.max_iter == 1 {
        return finish(problem, winner, worker);
    }
    if !problem.leans() {
        let start = match repair(space, &winner.centers, worker.stage(0.0, 0.2))? {
            Some(Repair { means, .. }) => Clusters::without_lean(means)?,
            None => winner,
        };
        return finish(problem, start, worker.stage(0.2, 1.0));
    }
    let found = finish(problem, winner, worker.stage(0.0, 0.8))?;
    let repair = repair(space, &found.clusters.centers, worker.stage(0.8, 0.85))?;
    let Some(Repair { means, paid: true }) = repair else {
        return Ok(found);
    };
    let brief = Settings { max_iter: TRIAL.min(settings.max_iter), ..settings };
    let random = &mut stream(settings.seed, Purpose::Finish, 2);
    let rival =
        solve(&Problem { settings: brief, ..*problem }, means, random, worker.stage(0.85, 0.9))?;
    if rival.cost < found.cost {
        finish(problem, rival.clusters, worker.stage(0.9, 1.0))
    } else {
        Ok(found)
    }
}

/// Takes clusters that were found elsewhere to convergence on the problem's rows.
pub fn finish(problem: &Problem, mut clusters: Clusters, worker: Worker) -> Result<Solution> {
    /// The share of the progress that single rows take.
    const SINGLE_ROWS: f64 = 0.8;
    let Problem { space, settings, .. } = *problem;
    let random = &mut stream(settings.seed, Purpose::Finish, 0);
    let Some(x) = space.coordinates().filter(|_| outrun_lloyd(problem)) else {
        let settings = Settings { momentum: true, ..settings };
        return resume(&Problem { settings, ..*problem }, clusters, 0, random, worker);
    };
    let (n_iter, settling) = (settings.max_iter - 1, worker.stage(0.0, SINGLE_ROWS));
    let (centers, n_iter) =
        transfers::settle(x, space.sample(), clusters.centers, n_iter, settling)?;
    clusters.centers = centers;
    resume(problem, clusters, n_iter, random, worker.stage(SINGLE_ROWS, 1.0))
}

/// The same problem on a space that may be a sample, where digits past `rtol` would be its noise.
pub fn on_sample<'a>(
    problem: &Problem<'a>,
    space: &'a dyn Space,
    rtol: f64,
    worker: Worker,
) -> Problem<'a> {
    /// Each run in flight has labels and bounds of its own.
    const MOST_AT_ONCE: usize = 4;
    let rtol = problem.settings.rtol.max(rtol);
    let settings = Settings { rtol, momentum: true, samples: false, ..problem.settings };
    let sampled = space.sample().total_rows < problem.space.sample().total_rows;
    let apart = sampled && !worker.is_distributed() && space.work(settings.k) < Problem::LARGE_PASS;
    let runs_at_once =
        if apart { worker.threads().min(MOST_AT_ONCE) } else { problem.runs_at_once };
    Problem { space, settings, runs_at_once, ..*problem }
}

/// None if the smallest sample has fewer than k distinct rows. The others all hold it.
fn winner(problem: &Problem, plan: &Plan, rows: usize, worker: Worker) -> Result<Option<Clusters>> {
    let Plan { seeded_rows, stages, .. } = plan;
    let sizes = stages.iter().map(|stage| stage.rows).filter(|&size| size < rows);
    let range = (*seeded_rows, sizes.max().unwrap_or(*seeded_rows));
    let samples = Samples::draw(problem.space, range, problem.settings.seed, worker)?;
    let on = |size: usize, body: &dyn Fn(&dyn Space) -> Result<Vec<Clusters>>| match size < rows {
        true => samples.with(size, worker, body),
        false => body(problem.space),
    };
    let steps = (stages.len() + 1) as f64;
    let step = |step: usize| worker.stage(step as f64 / steps, (step + 1) as f64 / steps);

    let mut field =
        on(*seeded_rows, &|space| seeds(&on_sample(problem, space, 0.0, worker), plan, step(0)))?;
    if field.iter().any(|seeds| seeds.k() < problem.settings.k) {
        return Ok(None);
    }
    for (place, stage) in stages.iter().enumerate() {
        field.truncate(stage.entrants);
        if place > 0
            && field.len() == 1
            && !stage.warms_up
            && (stage.passes == 0.0 || !problem.leans())
        {
            break;
        }
        field = on(stage.rows, &|space| {
            contest(
                &on_sample(problem, space, stage.rtol, worker),
                (place, stage),
                &field,
                step(place + 1),
            )
        })?;
    }
    Ok(field.into_iter().next())
}

/// For each entrant, more centres than it needs, if there are that many distinct rows.
fn seeds(problem: &Problem, plan: &Plan, worker: Worker) -> Result<Vec<Clusters>> {
    let (space, Settings { k, seed, start, .. }) = (problem.space, problem.settings);
    let greedy = matches!(start, Start::KMeansPlusPlus);
    each(problem, 0..plan.stages[0].entrants, worker, |number, worker| {
        let random = &mut stream(seed, Purpose::Restart, number as u64);
        Clusters::without_lean(
            match greedy && k >= SEEDS_IN_ROUNDS && space.coordinates().is_some() {
                true => seed_in_rounds(space, plan.seeds, random, worker)?,
                false => seed_at_most(space, plan.seeds, greedy, random, worker)?,
            },
        )
    })
}

/// What becomes of the entrants on one sample, best first.
fn contest(
    problem: &Problem,
    (place, stage): (usize, &Stage),
    field: &[Clusters],
    worker: Worker,
) -> Result<Vec<Clusters>> {
    // Each entrant makes moves of its own at each stage.
    let own = |number: usize| {
        let seed = problem.settings.seed.wrapping_add(((place << 8 | number) as u64) << 32);
        let problem = Problem { settings: Settings { seed, ..problem.settings }, ..*problem };
        (problem, stream(seed, Purpose::Finish, 1))
    };
    if outrun_lloyd(problem) {
        let (merged, _) = regrouped(problem, field[0].centers.clone(), &mut own(0).1, worker)?;
        return Ok(vec![Clusters::without_lean(merged)?]);
    }
    let entrants = field.iter().enumerate();
    let mut solutions =
        each(problem, entrants, worker.stage(0.0, 0.5), |(number, clusters), worker| {
            let (problem, mut random) = own(number);
            match place {
                0 => start(&problem, number, &clusters.centers, &mut random, worker),
                _ => resume(&problem, clusters.clone(), 0, &mut random, worker),
            }
        })?;
    let level = cull(&mut solutions, problem, stage);
    if stage.passes > 0.0 && (place > 0 || level < CONSENSUS) {
        let entrants = solutions.into_iter().enumerate();
        solutions =
            each(problem, entrants, worker.stage(0.5, 1.0), |(number, solution), worker| {
                improve(&own(number).0, solution, stage.passes, worker)
            })?;
        cull(&mut solutions, problem, stage);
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

/// Sorts the solutions, drops repeats and the hopeless, and says how many were level with the best.
fn cull(solutions: &mut Vec<Solution>, problem: &Problem, stage: &Stage) -> usize {
    solutions.sort_by_key(|solution| comparable(solution.cost));
    let (lowest, same) = (solutions[0].cost, 1.0 + SAME * problem.settings.rtol);
    let level = solutions.iter().filter(|solution| solution.cost <= same * lowest).count();
    let limit = lowest * (1.0 + HOPELESS / (stage.rows as f64).sqrt());
    solutions.truncate(solutions.iter().filter(|solution| solution.cost <= limit).count().max(1));
    solutions.dedup_by(|next, kept| next.cost <= same * kept.cost);
    level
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
