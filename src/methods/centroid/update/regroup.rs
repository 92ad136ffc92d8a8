//! Searches the finer summary for better clusters. Running sums alone never leave the optimum that
//! the first rows suggested.

use std::collections::BTreeMap;

use super::follow::Lean;
use super::parts::{merge_into, split, split_mut};
use crate::data::sample::Sample;
use crate::error::{ErrorKind, Result};
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::search::refine::improve;
use crate::methods::centroid::settings::Settings;
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::solver::{resume, solve};
use crate::methods::centroid::space::coordinates::{self, Coordinates};
use crate::methods::centroid::space::grouped::GroupedRows;
use crate::methods::centroid::space::{Pass, Space, Ties};
use crate::model::history::{History, Parts};
use crate::numeric::linalg::{Matrix, add_scaled, difference, dot};
use crate::numeric::random::{Purpose, stream};

/// A search waits until this share of all weight is new, so searches grow rare as rows mount up.
const FRESH_SHARE: f64 = 0.15;
/// After one that found nothing better, the next waits for this share.
const SETTLED_SHARE: f64 = 0.4;
/// Each update earns the searches this share of the work of one pass over its batch.
const WORK_SHARE: f64 = 1.0;
/// And at least this many multiply-adds, which take a fraction of a millisecond.
const LEAST_WORK: f64 = 1e7;
/// Passes over the summary that a search may spend.
const LEAST_PASSES: f64 = 30.0;
const MOST_PASSES: f64 = 300.0;
/// Setting up a pass takes as long as this many rows for each cluster.
const SETUP_ROWS: usize = 24;
/// A descent on the summary stops at a fall of this share; the summary is no more exact.
const TOLERANCE: f64 = 1e-4;
/// New clusters must take this share off the cost, so that noise does not move them.
const GAIN: f64 = 2e-3;
/// A cluster is reshaped once more than this share of its weight has come or gone.
const RESHAPED: f64 = 0.05;

pub struct Regrouped {
    pub clusters: Clusters,
    /// Those that now stand for other rows than before.
    pub reshaped: Vec<usize>,
}

/// Notes a batch of this weight, one pass over which is this much work.
pub fn earn(parts: &mut Parts, weight: f64, work: f64) {
    parts.fresh_weight += weight;
    parts.credit += (WORK_SHARE * work).max(LEAST_WORK);
}

/// Better clusters, if a search is due and finds some. Then `history` is theirs.
pub fn regroup(
    clusters: &Clusters,
    history: &mut History,
    lean: Lean,
    worker: Worker,
) -> Result<Option<Regrouped>> {
    let (k, d, total) = (clusters.k(), clusters.centers.d, history.weights.iter().sum::<f64>());
    let Some(parts) = &mut history.parts else { return Ok(None) };
    let rows = parts.table.n + SETUP_ROWS * k;
    let passes = parts.credit / coordinates::work(rows, d, k);
    let awaited = if parts.settled { SETTLED_SHARE } else { FRESH_SHARE };
    if parts.fresh_weight < awaited * total || passes < LEAST_PASSES || !total.is_finite() {
        return Ok(None);
    }
    (parts.fresh_weight, parts.credit) = (0.0, 0.0);
    calibrate(&mut parts.table, clusters, &history.weights, lean);

    let table = &parts.table;
    let used = Vec::from_iter((0..table.n).filter(|&at| split(table.row(at)).1[0] / total > 0.0));
    if used.len() <= k {
        return Ok(None);
    }
    let column = |which: usize| used.iter().map(move |&at| split(table.row(at)).1[which]);
    let (shares, spreads) =
        (Vec::from_iter(column(0).map(|weight| weight / total)), Vec::from_iter(column(1)));
    let mut means = table.rows().select(used.iter().copied())?;
    means.keep_columns(d);
    let points = Coordinates::new(means.rows(), Sample::new(used.len(), Some(&shares), worker)?);
    let grouped = GroupedRows::new(&points, means.rows(), &spreads);
    let search = Search { passes: passes.min(MOST_PASSES), seed: history.rows as u64, worker };
    let found = match lean {
        Lean::Responds(radius) => search.leaning(&points, &grouped, clusters, radius),
        // The spreads add the same to every grouping's cost, so the means alone will do.
        _ => search.level(&points, clusters, dot(&shares, &spreads)),
    };
    parts.settled = !matches!(found, Ok(Some(_)));
    let best = match found {
        Ok(Some(best)) => best,
        Err(error) if error.kind != ErrorKind::TooFewRows => return Err(error),
        _ => return Ok(None),
    };

    let costs = grouped.per_row(&best.clusters, &best.labels, cost, worker)?;
    let each = Parts::per_cluster(k);
    let overlaps = (0..used.len()).map(|i| (used[i] / each, best.labels[i] as usize, shares[i]));
    let successors = successors(k, overlaps);
    let mut members = vec![Vec::new(); k];
    best.labels.iter().enumerate().for_each(|(i, &label)| members[label as usize].push(i));
    let mut reshaped = Vec::new();
    let mut regrouped = Matrix::zeros(table.n, table.d)?;
    for (j, own) in regrouped.values.chunks_mut(each * table.d).enumerate() {
        worker.check()?;
        let members = &members[successors[j]];
        let weight = total * members.iter().map(|&i| shares[i]).sum::<f64>();
        let stayed: f64 =
            members.iter().filter(|&&i| used[i] / each == j).map(|&i| shares[i]).sum();
        if total * stayed < (1.0 - RESHAPED) * weight.max(history.weights[j]) {
            reshaped.push(j);
        }
        history.weights[j] = weight;
        history.costs[j] = total * members.iter().map(|&i| shares[i] * costs[i]).sum::<f64>();
        merge_into(table.rows().select(members.iter().map(|&i| used[i]))?, own, worker)?;
    }
    parts.table = regrouped;
    // The targets are the means of the parts as they are labelled, which later batches build on.
    let centers = if lean == Lean::None { &best.targets } else { &best.clusters.centers };
    let clusters = Clusters {
        centers: centers.rows().select(successors.iter().copied())?,
        indices: best.clusters.indices.rows().select(successors.iter().copied())?,
    };
    Ok(Some(Regrouped { clusters, reshaped }))
}

/// Parts come from samples. This gives each cluster's its exact weight and, without a lean, its exact mean.
fn calibrate(table: &mut Matrix, clusters: &Clusters, weights: &[f64], lean: Lean) {
    let (width, each) = (table.d, Parts::per_cluster(clusters.k()));
    for (j, own) in table.values.chunks_mut(each * width).enumerate() {
        let (center, mut excess) = (clusters.centers.row(j), vec![0.0; clusters.centers.d]);
        let total: f64 = own.chunks(width).map(|part| split(part).1[0]).sum();
        if total == 0.0 {
            // All its rows have gone to other clusters since they were counted.
            let (mean, totals) = split_mut(&mut own[..width]);
            mean.copy_from_slice(center);
            *totals = [weights[j], 0.0];
            continue;
        }
        for (mean, [weight, _]) in own.chunks(width).map(split).filter(|_| lean == Lean::None) {
            add_scaled(&mut excess, weight / total, &difference(mean, center));
        }
        for (mean, [weight, _]) in own.chunks_mut(width).map(split_mut) {
            add_scaled(mean, -1.0, &excess);
            *weight = *weight / total * weights[j];
        }
    }
}

struct Search<'a> {
    /// What each descent with its moves may spend.
    passes: f64,
    seed: u64,
    worker: Worker<'a>,
}

impl Search<'_> {
    /// A k-means solution that gains on `clusters`. `hidden` is the cost that the space leaves out.
    fn level(
        &self,
        points: &dyn Space,
        clusters: &Clusters,
        hidden: f64,
    ) -> Result<Option<Solution>> {
        let present =
            points.partition(Ties::Lowest)?.pass(clusters, Pass::Means, self.worker)?.cost();
        let found =
            self.posed(points, clusters.k(), 0.0, |problem| self.near_and_far(problem, clusters))?;
        Ok(clear_gain(found, present, GAIN * (present + hidden)))
    }

    /// The same with a lean. k-means' moves are cheaper, and better at finding a cluster too many
    /// here and too few there, so their result is one more start.
    fn leaning(
        &self,
        points: &dyn Space,
        grouped: &dyn Space,
        clusters: &Clusters,
        radius: f64,
    ) -> Result<Option<Solution>> {
        let (k, worker) = (clusters.k(), self.worker);
        let mut partition = grouped.partition(Ties::Lowest)?;
        let present = partition.pass(clusters, Pass::Leaning, worker)?.cost();
        let level = Clusters::without_lean(clusters.centers.clone())?;
        let means = Clusters::without_lean(partition.pass(&level, Pass::Held, worker)?.targets)?;
        let [_, level] =
            self.posed(points, k, 0.0, |problem| self.near_and_far(problem, &means))?;
        let found = self.posed(grouped, k, radius, |problem| {
            let random = &mut stream(self.seed, Purpose::Restart, 0);
            let fresh = solve(problem, level.clusters.centers, random, worker)?;
            let [near, far] = self.near_and_far(problem, clusters)?;
            Ok([near, if fresh.cost < far.cost { fresh } else { far }])
        })?;
        Ok(clear_gain(found, present, GAIN * present))
    }

    fn posed<T>(
        &self,
        space: &dyn Space,
        k: usize,
        radius: f64,
        work: impl FnOnce(&Problem) -> Result<T>,
    ) -> Result<T> {
        let (defaults, max_iter) =
            (Settings::inner(k, radius, self.seed)?, self.passes as usize / 2);
        work(&Problem::plain(space, Settings { max_iter, rtol: TOLERANCE, ..defaults }))
    }

    /// Where a descent from `start` ends, and where moves lead from there.
    fn near_and_far(&self, problem: &Problem, start: &Clusters) -> Result<[Solution; 2]> {
        let random = &mut stream(self.seed, Purpose::Finish, 0);
        let near = resume(problem, start.clone(), 0, random, self.worker)?;
        let spare = (self.passes - near.passes as f64).max(1.0);
        Ok([near.clone(), improve(problem, near, spare, self.worker)?])
    }
}

/// Each solution must take `gain` off the cost of the one before to replace it.
fn clear_gain([near, far]: [Solution; 2], present: f64, gain: f64) -> Option<Solution> {
    let best = if far.cost < near.cost - gain { far } else { near };
    (best.cost < present - gain).then_some(best)
}

/// For each old cluster, the new one that takes its number: the pairs that share most weight first.
fn successors(k: usize, overlaps: impl Iterator<Item = (usize, usize, f64)>) -> Vec<usize> {
    let mut shared = BTreeMap::new();
    overlaps.for_each(|(old, new, weight)| *shared.entry((old, new)).or_insert(0.0) += weight);
    let mut shared = Vec::from_iter(shared);
    shared.sort_by(|a, b| f64::total_cmp(&b.1, &a.1));
    let (mut successors, mut free) = (vec![None; k], vec![true; k]);
    for ((old, new), _) in shared {
        if successors[old].is_none() && std::mem::take(&mut free[new]) {
            successors[old] = Some(new);
        }
    }
    let mut rest = (0..k).filter(|&new| free[new]);
    successors.into_iter().filter_map(|successor| successor.or_else(|| rest.next())).collect()
}
