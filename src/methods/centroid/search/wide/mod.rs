//! The k-means search among wide rows, such as counts of words. A row there is far from all others,
//! so it holds its own centre in place and Lloyd's algorithm stops where it starts; and a pass spends
//! more on the centres than on the rows. So rows move one at a time, from a random partition, and
//! then every cluster is cut in two and those that differ least are merged.

mod grouping;
mod ledger;

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::data::sparse::WIDE;
use crate::error::Result;
use crate::exec::{Worker, cheapest, memory};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::solver::problem::{Problem, Solution, comparable};
use crate::methods::centroid::solver::{resume, solve};
use crate::methods::centroid::space::coordinates::bounds_prove_little;
use crate::methods::centroid::space::{Space, Table};
use crate::numeric::linalg::{Data, Matrix};
use crate::numeric::random::{Purpose, Random, stream};
use grouping::{Grouping, Members, Patience, Reach};
use ledger::{Center, Ledger};

/// The first sample has at least so many rows for each cluster, and in all.
const ROWS_PER_CLUSTER: f64 = 256.0;
const LEAST_ROWS: f64 = 8192.0;
/// While groupings compete, the last few moves do not matter.
const ROUGH: Patience = Patience { sweeps: 20, moved: 0.005, gained: 0.0 };
/// A cut only has to show what it is worth.
const CUTTING: Patience = Patience { sweeps: 3, moved: 0.02, gained: 0.0 };
/// From one sample's rows to the next's.
const GROWTH: f64 = 4.0;
/// A cost below this share of the rows' squares is lost in the rounding of the sums.
const RESOLVED: f64 = 1e-8;

/// For so many `rows` of positive weight.
pub fn suits(problem: &Problem, rows: usize) -> bool {
    let (k, d) = (problem.settings.k, problem.space.width());
    let is_wide = |table: Table| match table.x {
        Data::Sparse(_) => true,
        _ => problem.settings.spherical && rows < k * d && !bounds_prove_little(k, d),
    };
    d >= WIDE && k > 1 && rows >= k && searched(problem).table().is_some_and(is_wide)
}

/// No direction is so far from the others that it would take a cluster, so those are grouped untrimmed.
fn searched<'a>(problem: &Problem<'a>) -> &'a dyn Space {
    problem
        .space
        .trimming()
        .filter(|_| problem.settings.spherical)
        .map_or(problem.space, |own| own.1)
}

/// None if the rows lie too far from the origin for sums to tell their clusters apart.
pub fn search(problem: &Problem, rows: usize, worker: Worker) -> Result<Option<Solution>> {
    let (settings, d) = (&problem.settings, problem.space.width());
    let everyone = members(problem, 1.0, worker)?;
    // A sample is worth its sums once it has as many cells as they have.
    let first = settings.k as f64 * (d as f64 / everyone.length).max(ROWS_PER_CLUSTER);
    let mut share = first.max(LEAST_ROWS) / rows as f64;
    let sample = (share < 0.5).then(|| members(problem, share, worker)).transpose()?;
    let opening = sample.as_ref().unwrap_or(&everyone);
    let mut best = contest(problem, opening, worker.stage(0.0, 0.5))?;
    if best.ledger.cost() <= RESOLVED * best.ledger.mass {
        return Ok(None);
    }
    let random = &mut stream(settings.seed, Purpose::Move, worker.rank().0 as u64);
    if sample.is_some() {
        let mut ledger = best.ledger;
        while share * GROWTH < 0.5 {
            share *= GROWTH;
            let members = members(problem, share, worker)?;
            let grown = grown(problem, &members, ledger, worker.silent())?;
            ledger = improved(problem, &members, grown, random, worker.silent())?.ledger;
        }
        best = grown(problem, &everyone, ledger, worker.stage(0.5, 0.7))?;
    }
    let sweeps = (settings.max_iter - 1).saturating_sub(best.sweeps);
    let patience = Patience { sweeps, moved: 0.0, gained: settings.rtol };
    best.settle(Reach::Anywhere, patience, worker.stage(0.7, 0.8))?;
    let (mut means, n_iter) =
        (Matrix::zeros(settings.k, d)?, best.sweeps.min(settings.max_iter - 1));
    best.ledger.write_means(&mut means);
    drop(best);
    let (random, worker) = (&mut stream(settings.seed, Purpose::Finish, 0), worker.stage(0.8, 1.0));
    match problem.leans() {
        true => solve(problem, means, random, worker).map(Some),
        false => resume(problem, Clusters::without_lean(means)?, n_iter, random, worker).map(Some),
    }
}

/// The means of a k-means solution after moves of single rows, if any moves.
pub fn transferred(
    problem: &Problem,
    solution: &Solution,
    sweeps: usize,
    worker: Worker,
) -> Result<Option<Matrix>> {
    let members = members(problem, 1.0, worker)?;
    let mut labels = memory::copied(&members.rows)?;
    labels.iter_mut().for_each(|own| *own = solution.labels[*own as usize]);
    let mut grouping = Grouping::new(&members, labels, problem.settings.k, worker)?;
    grouping.settle(Reach::Anywhere, Patience { sweeps, moved: 0.0, gained: 0.0 }, worker)?;
    let mut means = solution.clusters.centers.clone();
    grouping.ledger.write_means(&mut means);
    Ok((grouping.moves > 0).then_some(means))
}

/// About a `share` of the rows of positive weight. A larger share has all those of a smaller.
fn members<'a>(problem: &Problem<'a>, share: f64, worker: Worker) -> Result<Members<'a>> {
    let space = searched(problem);
    let (Table { x, holes }, sample) =
        (space.table().expect("the space has plain rows"), space.sample());
    let center = match (holes, problem.settings.spherical) {
        (true, _) => Center::ObservedMean,
        (_, true) => Center::Direction,
        _ => Center::Mean,
    };
    let mut random = stream(problem.settings.seed, Purpose::Sampling, worker.rank().0 as u64);
    let mut rows = memory::zeroed::<u32>(sample.n)?;
    rows.iter_mut().zip(0..).for_each(|(place, row)| *place = row);
    rows.retain(|&row| sample.weight(row as usize) > 0.0 && random.random::<f64>() < share);
    let length =
        |&row: &u32| if let Data::Sparse(x) = x { x.length(row as usize) } else { space.width() };
    let mut cells = [rows.iter().map(length).sum::<usize>() as f64];
    worker.sum(&mut cells)?;
    let place = worker.place(rows.len())?;
    Ok(Members { x, sample, center, rows, length: cells[0] / place.total as f64, place })
}

fn rough(problem: &Problem) -> Patience {
    Patience { sweeps: ROUGH.sweeps.min(problem.settings.max_iter), ..ROUGH }
}

/// The best of some starts, each improved.
fn contest<'a>(
    problem: &Problem,
    members: &'a Members<'a>,
    worker: Worker,
) -> Result<Grouping<'a>> {
    /// As the work of one sweep by each start: what a user would not notice.
    const BUDGET: f64 = 2e8;
    const MOST_ENTRANTS: usize = 4;
    let (settings, k) = (&problem.settings, problem.settings.k);
    let sweep = members.work(members.place.total, k);
    let entrants = settings.effort.scaled(((BUDGET / sweep) as usize).clamp(1, MOST_ENTRANTS));
    let side_by_side = (problem.runs_at_once > 1).then_some(50.0 * sweep);
    cheapest(entrants, side_by_side, worker, |number, worker| {
        let random =
            &mut stream(settings.seed, Purpose::Restart, (number << 20 | worker.rank().0) as u64);
        let mut labels = memory::zeroed::<u32>(members.rows.len())?;
        (members.place.before..).zip(&mut labels).for_each(|(at, label)| *label = (at % k) as u32);
        labels.shuffle(random);
        let mut start = Grouping::new(members, labels, k, worker)?;
        start.settle(Reach::Anywhere, rough(problem), worker.stage(0.0, 0.3))?;
        let best = improved(problem, members, start, random, worker.stage(0.3, 1.0))?;
        Ok((comparable(best.ledger.cost()), best))
    })
}

/// More rows in the clusters of a `ledger`, settled.
fn grown<'a>(
    problem: &Problem,
    members: &'a Members<'a>,
    ledger: Ledger,
    worker: Worker,
) -> Result<Grouping<'a>> {
    let labels = members.joining(&ledger, worker.silent())?;
    drop(ledger);
    let mut grouping = Grouping::new(members, labels, problem.settings.k, worker)?;
    grouping.settle(Reach::Anywhere, rough(problem), worker)?;
    Ok(grouping)
}

/// Cuts and merges, for as long as that pays.
fn improved<'a>(
    problem: &Problem,
    members: &'a Members<'a>,
    mut best: Grouping<'a>,

    random: &mut Random,
    worker: Worker,
) -> Result<Grouping<'a>> {
    const MOST_ROUNDS: usize = 16;
    /// A round pays if it takes off this share of what one cluster costs.
    const WORTH: f64 = 1e-3;
    let k = problem.settings.k;
    for round in 0..MOST_ROUNDS.min(problem.settings.max_iter - 1) {
        let worker = worker.step(round, 2.0);
        let mut labels = memory::copied(&best.labels)?;
        labels
            .iter_mut()
            .for_each(|label| *label = 2 * *label + u32::from(random.random::<bool>()));
        let mut halves = Grouping::new(members, labels, 2 * k, worker)?;
        halves.settle(Reach::Twin, CUTTING, worker.silent())?;
        let unions = halves.ledger.merged(k, worker.silent())?;
        let mut labels = std::mem::take(&mut halves.labels);
        drop(halves);
        labels.iter_mut().for_each(|label| *label = unions[*label as usize]);
        let mut next = Grouping::new(members, labels, k, worker)?;
        next.settle(Reach::Anywhere, rough(problem), worker)?;
        let (cost, gain) = (best.ledger.cost(), best.ledger.cost() - next.ledger.cost());
        if gain > 0.0 {
            best = next;
        }
        if gain.is_nan() || gain <= WORTH * cost / k as f64 {
            break;
        }
    }
    Ok(best)
}
