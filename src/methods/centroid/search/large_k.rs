//! The k-means search among many clusters in many dimensions. Luck evens out there, so it makes one
//! start; and bounds prove little, so moves of single rows finish it sooner than Lloyd's algorithm.

use super::moves::regrouped;
use super::plan::Opening;
use super::seeding::surplus;
use super::splits::repaired;
use super::subsets::Subsets;
use super::transfers::{Sweeps, Transfers};
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::solver::resume;
use crate::methods::centroid::space::coordinates::bounds_prove_little;
use crate::numeric::random::{Purpose, stream};

pub fn suits(problem: &Problem) -> bool {
    let Problem { space, settings, .. } = problem;
    bounds_prove_little(settings.k, space.width())
        && !problem.leans()
        && space.coordinates().is_some()
}

/// For so many `rows` of positive weight. None if a sample has fewer than k distinct ones.
pub fn search(problem: &Problem, rows: usize, worker: Worker) -> Result<Option<Solution>> {
    let (k, opening) = (problem.settings.k, Opening::of(problem.settings.k, rows));
    let subsets = Subsets::draw(problem, rows, &[opening.seeded_rows, opening.rows], worker)?;
    // The sample's passes are about a quarter as many as those over all rows.
    let opened = 0.02 + opening.rows as f64 / (opening.rows + 4 * rows) as f64;
    let seeds =
        subsets.with(opening.seeded_rows, 0.0, worker.stage(0.0, 0.02), |sample, worker| {
            surplus(sample, opening.seeds, 0, worker)
        })?;
    if seeds.n < k {
        return Ok(None);
    }
    let random = &mut stream(problem.settings.seed, Purpose::Finish, 1);
    let (means, _) =
        subsets.with(opening.rows, 0.0, worker.stage(0.02, opened), |sample, worker| {
            regrouped(sample, seeds, random, worker)
        })?;
    drop(subsets);
    let worker = worker.stage(opened, 1.0);
    let start = repaired(problem, Clusters::without_lean(means)?, worker.stage(0.0, 0.2))?;
    finish(problem, start, worker.stage(0.2, 1.0)).map(Some)
}

/// Moves single rows until few move, and ends with Lloyd's algorithm.
pub fn finish(problem: &Problem, mut clusters: Clusters, worker: Worker) -> Result<Solution> {
    let Problem { space, settings, .. } = *problem;
    let mut rounds = 0;
    if let Some(x) = space.coordinates().filter(|_| settings.max_iter > 1) {
        let mut state =
            Transfers::new(x, space.sample(), clusters.centers, worker.stage(0.0, 0.07))?;
        rounds = settle(&mut state, settings.max_iter - 1, worker.stage(0.07, 0.85))?;
        clusters.centers = state.means;
    }
    let random = &mut stream(settings.seed, Purpose::Finish, 0);
    resume(problem, clusters, rounds, random, worker.stage(0.85, 1.0))
}

/// Takes the means near a fixed point of Lloyd's algorithm, and returns the rounds that it took.
///
/// Hartigan's moves set each other off for hundreds of sweeps. But a few sweeps leave most rows well
/// inside their clusters, so as the rows' pull is faded out, the moves soon stop.
fn settle(state: &mut Transfers, max_rounds: usize, worker: Worker) -> Result<usize> {
    const SWEEPS: Sweeps = Sweeps { of_all: 3, of_near: 12 };
    const ROUNDS_AT_FULL_PULL: usize = 2;
    const PULL_KEPT_A_ROUND: f64 = 0.58;
    /// After a round that moves no more than this share of the rows, new lists would hardly differ.
    const FEW_MOVES: f64 = 0.02;
    /// By now no pull is left.
    const MOST_ROUNDS: usize = 12;
    let (rows, mut rounds) = (state.counts.iter().sum::<f64>(), 0);
    loop {
        if rounds >= ROUNDS_AT_FULL_PULL {
            state.pull *= PULL_KEPT_A_ROUND;
        }
        let worker = worker.step(rounds, 4.0);
        let moves = state.round(SWEEPS, worker.stage(0.0, 0.6))?;
        rounds += 1;
        if moves as f64 <= FEW_MOVES * rows || rounds == max_rounds.min(MOST_ROUNDS) {
            return Ok(rounds);
        }
        state.relist(worker.stage(0.6, 1.0))?;
    }
}
