//! Moves the clusters to suit a batch, while the earlier rows hold them back.
//!
//! Those keep their clusters, and their cost is taken as quadratic about where the clusters stood.
//! Without a lean that is exact, and each centre is the running mean of its rows.

use super::holes::Cells;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::methods::centroid::clusters::{Clusters, InnerProduct, Summary, to_sphere};
use crate::methods::centroid::expectile::best_response;
use crate::methods::centroid::solver::run::State;
use crate::methods::centroid::space::{Partition, Pass};
use crate::model::Fitted;
use crate::model::history::History;
use crate::numeric::iterate::End;
use crate::numeric::linalg::{Matrix, add_scaled, difference, dot, scale};

/// A further step must promise this share of the cost of all rows seen.
const TOLERANCE: f64 = 2e-4;
/// Steps for one batch. Only a batch that outweighs the earlier rows takes more than a few.
const MOST_STEPS: usize = 50;
/// Times that a centre and its index answer each other within a step.
const EXCHANGES: usize = 4;
/// A cluster's mean distance over its root mean square: 0.8 for a normal line, 0.94 in four dimensions.
const MEAN_DISTANCE: f64 = 0.9;

/// What becomes of the indices.
#[derive(Clone, Copy, PartialEq)]
pub enum Lean {
    None,
    Held,
    /// The best response, of this radius.
    Responds(f64),
}

impl Lean {
    pub fn of(model: &Fitted) -> Self {
        let indices = &model.predictor.clusters().indices.values;
        match model.outcome.radius {
            radius if radius > 0.0 && model.method.leans() && model.serving.indices_respond => {
                Self::Responds(radius)
            }
            _ if indices.iter().all(|&entry| entry == 0.0) => Self::None,
            _ => Self::Held,
        }
    }

    pub fn pass(self) -> Pass {
        if self == Self::None { Pass::Means } else { Pass::Leaning }
    }
}

/// Rows all at one distance about a mean, with the cost `cost`, whose expectile at `index` is some
/// centre. Returns their squared distance from it, and the multiple of `index` that leads from it to the mean.
pub fn even_shell(index: &[f64], cost: f64) -> (f64, f64) {
    let slack = (1.0 - dot(index, index)).max(f64::EPSILON).sqrt();
    let square = cost / slack;
    (square, -square.sqrt() / (1.0 + slack))
}

/// The rows before a batch: their clusters, and what is remembered of them.
pub struct Earlier<'a> {
    pub clusters: &'a Clusters,
    pub history: &'a mut History,
    pub lean: Lean,
    pub spherical: bool,
}

/// From the `batch`'s sums about the earlier clusters to new ones, to which the partition's labels
/// then belong. Adds the batch to what has been seen.
pub fn follow(
    space: &dyn InnerProduct,
    partition: &mut dyn Partition,
    earlier: Earlier,
    mut batch: Summary,
    cells: Option<Cells>,
    worker: Worker,
) -> Result<End<State>> {
    let (mut clusters, lean, mut n_iter, mut shares) =
        (earlier.clusters.clone(), earlier.lean, 0, None);
    // Of the assignment that the clusters came from, so that means and weights agree.
    let mut totals = (Vec::new(), Vec::new());
    loop {
        require!(
            batch.cost().is_finite(),
            Numeric,
            "the objective overflows; rescale x or the weights"
        );
        if let Some(cells) = cells.filter(|_| n_iter == 0 || batch.moved > 0.0) {
            shares =
                Some(cells.batch_shares(partition.labels(), &earlier.history.weights, worker)?);
        }
        let all = with_earlier(batch.clone(), shares.as_ref(), &clusters, &earlier);
        let (next, gains) = step(space, &clusters, &all, lean, earlier.spherical);
        let converged = n_iter > 0 && gains.iter().sum::<f64>() <= TOLERANCE * all.cost();
        if converged || n_iter == MOST_STEPS {
            (earlier.history.weights, earlier.history.costs) = totals;
            return Ok(End { state: State { clusters, summary: batch }, n_iter, converged });
        }
        let costs = all.costs.iter().zip(gains).map(|(cost, gain)| (cost - gain).max(0.0));
        totals = (all.weights.clone(), costs.collect());
        (clusters, n_iter) = (next, n_iter + 1);
        worker.report()?;
        batch = partition.pass(&clusters, lean.pass(), worker)?;
    }
}

/// The batch's sums about `clusters`, with those that the earlier rows would have. With holes, the
/// batch has `shares` of the weight that differ between columns.
fn with_earlier(
    mut sums: Summary,
    shares: Option<&Matrix>,
    clusters: &Clusters,
    earlier: &Earlier,
) -> Summary {
    let Earlier { clusters: old, ref history, lean, spherical } = *earlier;
    for j in (0..old.k()).filter(|&j| history.weights[j] > 0.0) {
        let (weight, index) = (history.weights[j], old.indices.row(j));
        let shift = difference(clusters.centers.row(j), old.centers.row(j));
        // Rows of length 1 that cost so much about a direction have their mean this far along it.
        let length =
            if spherical { (1.0 - history.costs[j] / (2.0 * weight)).max(0.0) } else { 1.0 };
        let mut target = old.centers.row(j).to_vec();
        scale(&mut target, length);
        if lean != Lean::None {
            let (square, offset) = even_shell(index, history.costs[j] / weight);
            let distance = MEAN_DISTANCE * square.sqrt();
            add_scaled(&mut target, distance / 2.0, &difference(clusters.indices.row(j), index));
            add_scaled(sums.skews.row_mut(j), weight * square.sqrt() * offset, index);
            add_scaled(sums.skews.row_mut(j), -weight * distance, &shift);
            sums.distances[j] += weight * distance;
        }
        let (toward, total) = (difference(sums.targets.row(j), &target), weight + sums.weights[j]);
        match shares {
            Some(shares) => {
                let steps = shares.row(j).iter().zip(toward).map(|(share, gap)| share * gap);
                target.iter_mut().zip(steps).for_each(|(target, step)| *target += step);
            }
            None => add_scaled(&mut target, sums.weights[j] / total, &toward),
        }
        sums.targets.row_mut(j).copy_from_slice(&target);
        sums.weights[j] = total;
        sums.costs[j] += history.costs[j] + weight * length * dot(&shift, &shift);
    }
    sums
}

/// The next clusters, and the fall in cost that each centre's own step promises.
fn step(
    space: &dyn InnerProduct,
    clusters: &Clusters,
    sums: &Summary,
    lean: Lean,
    spherical: bool,
) -> (Clusters, Vec<f64>) {
    let mut next = Clusters { centers: sums.targets.clone(), indices: clusters.indices.clone() };
    if spherical {
        to_sphere(&mut next.centers);
    }
    let mut gains = vec![0.0; next.k()];
    for (j, gain) in gains.iter_mut().enumerate().filter(|&(j, _)| sums.weights[j] > 0.0) {
        let shift = difference(next.centers.row(j), clusters.centers.row(j));
        let length = if spherical { space.norm(sums.targets.row(j)) } else { 1.0 };
        *gain = sums.weights[j] * length * dot(&shift, &shift);
        let Lean::Responds(radius) = lean else { continue };
        // A centre follows its index by half the mean distance, which in turn changes the skew.
        let (distances, mut follows) = (sums.distances[j], vec![0.0; shift.len()]);
        for _ in 0..EXCHANGES {
            let mut skew = sums.skews.row(j).to_vec();
            add_scaled(&mut skew, -distances, &shift);
            add_scaled(&mut skew, -distances, &follows);
            best_response(space, sums, j, &skew, radius, next.indices.row_mut(j));
            follows = difference(next.indices.row(j), clusters.indices.row(j));
            scale(&mut follows, distances / (2.0 * sums.weights[j]));
        }
        add_scaled(next.centers.row_mut(j), 1.0, &follows);
    }
    if spherical {
        to_sphere(&mut next.centers);
    }
    (next, gains)
}
