//! The search among many clusters in many dimensions. Luck evens out there, so it makes one start; and
//! bounds prove little, so it keeps passes over all clusters few.
//!
//! Rough `cells` get to k by `growth`, with each row meeting only nearby centres. Then single rows move
//! among the few clusters that a `listing` gives them. A lean descends among the same, as `listed`.

mod cells;
mod growth;
mod listed;
mod listing;
mod members;

use super::subsets::Subsets;
use super::tolerance;
use super::transfers::{Sweeps, Transfers};
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::settings::Settings;
use crate::methods::centroid::simd::screen::rivals::{RIVALS, Rivals};
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::solver::run::Run;
use crate::methods::centroid::solver::{resume, solve_in};
use crate::methods::centroid::space::coordinates::{bounds_prove_little, work};
use crate::methods::centroid::space::{Pass, Ties};
use crate::numeric::iterate::End;
use crate::numeric::linalg::{Data, Matrix, squared_distance};
use crate::numeric::random::{Purpose, Random, stream};
use crate::params::{Effort, Start};
use cells::Cells;
use listed::Listed;
use listing::{Among, Layout, neighbours};
use members::{Members, Size};

/// With more rows to a cluster than twice this, the cells grow on a sample.
const ROWS_PER_CLUSTER: usize = 256;

/// What an effort spends.
#[derive(Clone, Copy)]
struct Plan {
    /// The centres that a row meets in a step, its own included.
    neighbours: usize,
    /// After a merging it meets all, if that takes at most so many multiply-adds.
    work_for_all: f64,
    /// After each growth or merging.
    steps: usize,
    /// Growing past k and merging back goes on while it takes this share off the cost.
    worth: f64,
    /// The rows' pull in the first rounds of their moves, after which it fades. Above 1, rows near
    /// a border cross it to and fro, which shakes the clusters out of shallow optima.
    pulls: &'static [f64],
    /// After a round that moves no more than this share of the rows, new lists would hardly differ.
    few_moves: f64,
}

impl Plan {
    fn at(effort: Effort) -> Self {
        let normal = Self {
            neighbours: 96,
            work_for_all: 1.5e5,
            steps: 1,
            worth: 0.003,
            pulls: &[1.0],
            few_moves: 0.02,
        };
        match effort {
            Effort::Quick => Self { neighbours: 64, work_for_all: 4e4, worth: 0.01, ..normal },
            Effort::Normal => normal,
            Effort::Thorough => Self {
                neighbours: 192,
                work_for_all: 3e5,
                steps: 2,
                worth: 0.001,
                pulls: &[1.6, 1.3, 1.0],
                few_moves: 0.005,
            },
        }
    }
}

pub fn suits(problem: &Problem) -> bool {
    let Problem { space, settings, .. } = problem;
    bounds_prove_little(settings.k, space.width()) && space.coordinates().is_some()
}

/// For so many `rows` of positive weight. None if it finds fewer than k distinct ones.
pub fn search(problem: &Problem, rows: usize, worker: Worker) -> Result<Option<Solution>> {
    let size = ROWS_PER_CLUSTER * problem.settings.k;
    let is_quick = problem.settings.effort == Effort::Quick && !problem.leans();
    let opened = if is_quick { 0.6 } else { 0.25 };
    if rows <= 2 * size {
        let cells = grown(problem, worker.stage(0.0, opened))?;
        return cells.map(|cells| conclude(problem, cells, worker.stage(opened, 1.0))).transpose();
    }
    let opened = opened * size as f64 / rows as f64;
    let on_sample =
        |sample: &Problem, worker: Worker| Ok(grown(sample, worker)?.map(|cells| cells.means));
    let means = Subsets::draw(problem, rows, &[size], worker)?.with(
        size,
        0.0,
        worker.stage(0.0, opened),
        on_sample,
    )?;
    let Some(means) = means else { return Ok(None) };
    let worker = worker.stage(opened, 1.0);
    // A sample may miss small groups, which growing on all rows finds.
    let mut cells = labelled(problem, means, worker.stage(0.0, 0.15))?;
    let random = &mut stream(problem.settings.seed, Purpose::Move, 0);
    breathe(problem, &mut cells, random, worker.stage(0.15, 0.35))?;
    conclude(problem, cells, worker.stage(0.35, 1.0)).map(Some)
}

/// Takes means that were found elsewhere to the end.
pub fn finish(problem: &Problem, means: Matrix, worker: Worker) -> Result<Solution> {
    conclude(problem, labelled(problem, means, worker.stage(0.0, 0.1))?, worker.stage(0.1, 1.0))
}

fn rows_of<'a>(problem: &Problem<'a>) -> Data<'a> {
    problem.space.coordinates().expect("the search suits the problem")
}

/// The cells of the nearest centres.
fn labelled<'a>(problem: &Problem<'a>, centers: Matrix, worker: Worker) -> Result<Cells<'a>> {
    let (clusters, mut partition) =
        (Clusters::without_lean(centers)?, problem.space.partition(Ties::Lowest)?);
    let means = partition.pass(&clusters, Pass::Means, worker.metered())?.targets;
    let labels = memory::copied(partition.labels())?;
    Cells::new(rows_of(problem), problem.space.sample(), means, labels, worker.silent())
}

/// From one cell to k.
fn grown<'a>(problem: &Problem<'a>, worker: Worker) -> Result<Option<Cells<'a>>> {
    /// From the clusters of one level to those of the next, at most.
    const GROWTH: f64 = 6.0;
    /// The most at the first level, where every row meets every centre.
    const FIRST_LEVEL: f64 = 64.0;
    let Problem { space, settings, .. } = *problem;
    let (k, sample, random) =
        (settings.k, space.sample(), &mut stream(settings.seed, Purpose::Restart, 0));
    let first = space.points(&sample.draw(1, |_| 1.0, random, worker)?, worker)?;
    let mut cells =
        Cells::new(rows_of(problem), sample, first, memory::zeroed(sample.n)?, worker.silent())?;
    let most = (k + surplus(k)) as f64;
    let levels = 1 + (libm::log(most / FIRST_LEVEL) / libm::log(GROWTH)).ceil() as usize;
    for level in 0.. {
        let (before, share) = (cells.means.n, 0.6 / levels as f64);
        if level >= levels && before >= k {
            break;
        }
        let wanted = most / libm::pow(GROWTH, levels.saturating_sub(level + 1) as f64);
        let worker =
            worker.stage(share * level.min(levels) as f64, share * (level + 1).min(levels) as f64);
        let rows = cells.draw(
            (wanted as usize).saturating_sub(before),
            is_greedy(problem),
            random,
            worker,
        )?;
        grow(problem, &mut cells, rows, worker)?;
        if level >= levels && cells.means.n <= before {
            return Ok(None);
        }
    }
    shrink(problem, &mut cells, worker.stage(0.6, 0.7))?;
    breathe(problem, &mut cells, random, worker.stage(0.7, 1.0))?;
    Ok(Some(cells))
}

/// Clusters beyond k, to be merged.
fn surplus(k: usize) -> usize {
    k / 4
}

fn is_greedy(problem: &Problem) -> bool {
    matches!(problem.settings.start, Start::KMeansPlusPlus)
}

fn grow(problem: &Problem, cells: &mut Cells, rows: Vec<usize>, worker: Worker) -> Result<()> {
    let k = problem.settings.k;
    cells.grow(rows, k + surplus(k), worker.stage(0.0, 0.3))?;
    settle(problem, cells, false, worker.stage(0.3, 1.0))
}

/// Steps among neighbours, or among all.
fn settle(problem: &Problem, cells: &mut Cells, among_all: bool, worker: Worker) -> Result<()> {
    let plan = Plan::at(problem.settings.effort);
    let near = neighbours(&cells.means, plan.neighbours, worker.stage(0.0, 0.1))?;
    let turns = worker.turns(plan.steps);
    for _ in 0..plan.steps {
        worker.report_early()?;
        turns.take(worker.stage(0.1, 1.0), |worker| {
            cells.step(Among { near: &near, all: among_all }, worker)
        })?;
    }
    Ok(())
}

/// Merges the cells down to k, and returns what the steps after that took off the cost.
fn shrink(problem: &Problem, cells: &mut Cells, worker: Worker) -> Result<f64> {
    /// A cheap union is with one of this many nearest.
    const PARTNERS: usize = 12;
    while cells.means.n > problem.settings.k {
        let near = neighbours(&cells.means, PARTNERS, worker.stage(0.0, 0.2))?;
        cells.merge(problem.settings.k, near, worker)?;
    }
    let merged = cells.cost();
    let is_cheap =
        work(1, cells.means.d, cells.means.n) <= Plan::at(problem.settings.effort).work_for_all;
    settle(problem, cells, is_cheap, worker.stage(0.2, 1.0))?;
    Ok((merged - cells.cost()).max(0.0))
}

/// Grows past k and merges back while that pays (after Fritzke 2020, "Breathing k-means"). No step
/// carries a centre from a crowded group to one that has none.
fn breathe(
    problem: &Problem,
    cells: &mut Cells,
    random: &mut Random,
    worker: Worker,
) -> Result<()> {
    const MOST_ROUNDS: usize = 32;
    let Settings { k, effort, max_iter, .. } = problem.settings;
    for round in 0..MOST_ROUNDS.min(max_iter - 1) {
        let (before, worker) = (cells.cost(), worker.step(round, 1.0));
        let earlier = (cells.means.clone(), cells.sizes.clone(), memory::copied(&cells.labels)?);
        let rows = [cells.farthest(worker)?, cells.draw(k, true, random, worker)?].concat();
        grow(problem, cells, rows, worker.stage(0.0, 0.6))?;
        let plain_gain = shrink(problem, cells, worker.stage(0.6, 1.0))?;
        if cells.means.n < k || cells.cost() > before {
            (cells.means, cells.sizes, cells.labels) = earlier;
        }
        // A round has three lots of steps, which would have gained without it.
        if before - cells.cost() - 3.0 * plain_gain <= Plan::at(effort).worth * before {
            break;
        }
    }
    Ok(())
}

/// From k cells to a solution whose labels and cost are exact.
fn conclude(problem: &Problem, cells: Cells, worker: Worker) -> Result<Solution> {
    let Settings { effort, max_iter, seed, .. } = problem.settings;
    let (random, plan) = (&mut stream(seed, Purpose::Finish, 0), Plan::at(effort));
    let is_hasty = effort == Effort::Quick || max_iter == 1;
    if is_hasty && !problem.leans() {
        let (cost, means) = (cells.cost(), cells.into_means());
        return as_it_stands(problem, Clusters::without_lean(means)?, cost, 1, random, worker);
    }
    let moved = if is_hasty {
        0.1
    } else if problem.leans() {
        0.2
    } else {
        0.75
    };
    let mut state = listed(cells, plan, is_hasty, worker.stage(0.0, 0.15 * moved))?;
    let rounds = if is_hasty {
        0
    } else {
        transfer(&mut state, problem, worker.stage(0.15 * moved, moved))?
    };
    let ((means, rivals), worker) = (state.0.into_lists(), worker.stage(moved, 1.0));
    if problem.leans() {
        return lean(problem, means, rivals, random, worker);
    }
    drop(rivals);
    resume(problem, Clusters::without_lean(means)?, rounds, random, worker)
}

/// One pass. Without a lean it has converged if its means are its centres, to within the tolerance.
fn as_it_stands(
    problem: &Problem,
    clusters: Clusters,
    cost: f64,
    n_iter: usize,
    random: &mut Random,
    worker: Worker,
) -> Result<Solution> {
    let mut run = Run::new(problem, random, worker)?;
    (run.typical_passes, run.cost) = (0.05, cost);
    let state = run.assign(clusters)?;
    let (centers, summary) = (&state.clusters.centers, &state.summary);
    let promise =
        |j: usize| summary.weights[j] * squared_distance(centers.row(j), summary.targets.row(j));
    let left: f64 = (0..centers.n).map(promise).sum();
    let converged = !problem.leans() && left <= problem.tolerance(summary.cost());
    run.solution(End { state, n_iter, converged })
}

/// The state for moves of single rows, and the cells' sizes as they were at its start.
type Moving<'a> = (Transfers<'a>, Vec<Size>);

fn listed<'a>(cells: Cells<'a>, plan: Plan, is_hasty: bool, worker: Worker) -> Result<Moving<'a>> {
    let Cells { x, sample, means, sizes, labels, .. } = cells;
    let mut rivals = memory::zeroed::<Rivals>(sample.n)?;
    rivals.iter_mut().zip(labels).for_each(|(rivals, label)| *rivals = [label; RIVALS]);
    let (weights, counts) = sizes.iter().map(|size| (size.weight, size.count)).unzip();
    let mut state = (Transfers::of_lists(x, sample, means, weights, counts, rivals)?, sizes);
    relist(&mut state, plan, !is_hasty, worker)?;
    Ok(state)
}

fn relist((state, sizes): &mut Moving, plan: Plan, among_all: bool, worker: Worker) -> Result<()> {
    sizes.iter_mut().zip(&state.counts).for_each(|(size, &count)| size.count = count);
    let near = &neighbours(&state.means, plan.neighbours, worker.silent())?;
    let members = Members::new(state.sample, sizes.len(), |row| state.rivals[row][0])?;
    let layout = Layout { x: state.x, members, means: &state.means, sizes };
    let lists = layout.list(Among { near, all: among_all }, worker)?;
    for (row, mut list) in layout.members.rows.into_iter().zip(lists) {
        let own = state.rivals[row as usize][0];
        let place = list.iter().position(|&j| j == own).unwrap_or(RIVALS - 1);
        (list[place], list[0]) = (list[0], own);
        state.rivals[row as usize] = list;
    }
    Ok(())
}

/// Takes the means near a fixed point of Lloyd's algorithm, and returns the rounds that it took.
///
/// Hartigan's moves set each other off for hundreds of sweeps. But a few sweeps leave most rows well
/// inside their clusters, so as the rows' pull is faded out, the moves soon stop.
fn transfer(state: &mut Moving, problem: &Problem, worker: Worker) -> Result<usize> {
    const SWEEPS: Sweeps = Sweeps { of_all: 3, of_near: 8 };
    const PULL_KEPT_A_ROUND: f64 = 0.58;
    /// Rounds after which no pull is left.
    const FADING_ROUNDS: usize = 10;
    let plan = Plan::at(problem.settings.effort);
    let most = plan.pulls.len() + if problem.leans() { 0 } else { FADING_ROUNDS };
    let (most, rows, mut rounds) =
        (most.min(problem.settings.max_iter - 1), state.0.counts.iter().sum::<f64>(), 0);
    loop {
        let pull = plan.pulls.get(rounds).copied().unwrap_or(state.0.pull * PULL_KEPT_A_ROUND);
        state.0.pull = pull;
        let worker = worker.step(rounds, (plan.pulls.len() + 1) as f64);
        let moves = state.0.round(SWEEPS, worker.stage(0.0, 0.5))?;
        rounds += 1;
        if (pull <= 1.0 && moves as f64 <= plan.few_moves * rows) || rounds == most {
            return Ok(rounds);
        }
        relist(state, plan, true, worker.stage(0.5, 1.0))?;
    }
}

/// Descends with a lean from k-means' clusters: among each row's rivals, and then among all.
fn lean(
    problem: &Problem,
    means: Matrix,
    rivals: Vec<Rivals>,
    random: &mut Random,
    worker: Worker,
) -> Result<Solution> {
    const QUICK_ITERATIONS: usize = 6;
    let (space, is_quick) = (problem.space, problem.settings.effort == Effort::Quick);
    let problem = &tolerance::loosened(problem, space.sample().weighty_rows(worker)?.total);
    let max_iter =
        problem.settings.max_iter.min(if is_quick { QUICK_ITERATIONS } else { usize::MAX });
    let brief = Problem { settings: Settings { max_iter, ..problem.settings }, ..*problem };
    let partition = Box::new(Listed::new(space, rows_of(problem), means.n, rivals)?);
    let run = Run::among(&brief, partition, random, worker.stage(0.0, 0.5));
    let Solution { clusters, cost, n_iter, .. } = solve_in(run, means)?;
    match is_quick {
        true => as_it_stands(problem, clusters, cost, n_iter, random, worker.stage(0.5, 1.0)),
        false => resume(problem, clusters, n_iter, random, worker.stage(0.5, 1.0)),
    }
}
