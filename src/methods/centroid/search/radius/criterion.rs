//! How the rule `auto` scores a solution against k-means. docs/quality.md gives the reasoning.

use super::shape;
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::additive;
use crate::exec::memory;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::{cost, log_volume};
use crate::methods::centroid::solver::problem::{Problem, Solution};

/// A solution's borders may be this many times as crowded as those of k-means.
const CROWDING_ALLOWED: f64 = 1.5;
/// This share of the overall spread is added to each cluster's, since a lone row has none.
const SPREAD_FLOOR: f64 = 0.05;

pub struct Criterion {
    kmeans: Statistics,
    kmeans_crowding: f64,
    /// The effective dimension of the k-means residuals.
    dimension: f64,
}

/// Weighted means over all rows.
struct Statistics {
    /// Of the square root of the cost.
    spread: f64,
    /// Of the log of that spread within the row's own cluster.
    log_own_spread: f64,
    /// Of minus the log of the cluster's share.
    entropy: f64,
    /// Those of positive weight.
    rows: f64,
}

additive! {
    /// One cluster's part of the [`Statistics`].
    struct ClusterSums {
        share,
        spread,
        rows,
    }
}

impl Criterion {
    pub fn new(problem: &Problem, kmeans: &Solution, worker: Worker) -> Result<Self> {
        Ok(Self {
            kmeans: Statistics::of(problem, kmeans, worker)?,
            kmeans_crowding: crowding(problem, kmeans, worker)?,
            dimension: shape::dimension(problem, kmeans, worker)?,
        })
    }

    /// Minus the log-likelihood of a row under `exp(-sqrt(cost) / sigma)`, less that of k-means.
    /// A gain that fails a guard counts as 0.
    pub fn score(&self, problem: &Problem, solution: &Solution, worker: Worker) -> Result<f64> {
        let (own, kmeans, m) =
            (Statistics::of(problem, solution, worker)?, &self.kmeans, self.dimension);
        let volume = log_volume(solution.radius, m);
        let score =
            m * libm::log((own.spread / kmeans.spread).clamp(f64::MIN_POSITIVE, f64::MAX)) + volume;

        // Leaning also gains on round clusters of unequal size or spread, and by chance. So the
        // gain must survive giving each cluster its own share and sigma, and a price for k indices.
        let flexible = m * (own.log_own_spread - kmeans.log_own_spread)
            + volume
            + (own.entropy - kmeans.entropy);
        let price = problem.settings.k as f64 * m / own.rows;
        if !(score.is_finite() && score < 0.0 && flexible + price < 0.0) {
            return Ok(score.max(0.0));
        }
        // A large radius can buy cheap outliers with a border through the thick of the data.
        let allowed = CROWDING_ALLOWED * self.kmeans_crowding + 1.0 / own.rows;
        Ok(if crowding(problem, solution, worker)? <= allowed { score } else { 0.0 })
    }
}

impl Statistics {
    fn of(problem: &Problem, solution: &Solution, worker: Worker) -> Result<Self> {
        let (space, sample) = (problem.space, problem.space.sample());
        let costs = space.per_row(&solution.clusters, &solution.labels, cost, worker)?;
        let mut sums = vec![ClusterSums::default(); solution.clusters.k()];
        for (i, &cost) in costs.iter().enumerate() {
            let share = sample.weight(i) / sample.total_weight;
            sums[solution.labels[i] as usize] += ClusterSums {
                share,
                spread: share * cost.sqrt(),
                rows: f64::from(u8::from(sample.weight(i) > 0.0)),
            };
        }
        worker.sum_each(&mut sums)?;
        let mut all = ClusterSums::default();
        sums.iter().for_each(|&cluster| all += cluster);
        let ClusterSums { spread, rows, .. } = all;
        let (mut log_own_spread, mut entropy) = (0.0, 0.0);
        for own in sums.into_iter().filter(|own| own.share > 0.0) {
            log_own_spread += own.share * libm::log(own.spread / own.share + SPREAD_FLOOR * spread);
            entropy -= own.share * libm::log(own.share);
        }
        Ok(Self { spread, log_own_spread, entropy, rows })
    }
}

/// The weighted mean fourth power of a row's cost over its next cheapest: 1 on a border, and near 0 off it.
fn crowding(problem: &Problem, solution: &Solution, worker: Worker) -> Result<f64> {
    let (space, sample) = (problem.space, problem.space.sample());
    let costs = space.per_row(&solution.clusters, &solution.labels, cost, worker)?;
    let mut mean = [0.0];
    for (i, (cost, rival)) in
        costs.into_iter().zip(next_cheapest(problem, solution, worker)?).enumerate()
    {
        let ratio = if cost < rival { cost / rival } else { 1.0 };
        mean[0] += sample.weight(i) / sample.total_weight * ((ratio * ratio) * (ratio * ratio));
    }
    worker.sum(&mut mean)?;
    Ok(mean[0])
}

/// Each local row's lowest cost outside its own cluster.
fn next_cheapest(problem: &Problem, solution: &Solution, worker: Worker) -> Result<Vec<f64>> {
    let Solution { clusters, labels, .. } = solution;
    let (zeros, mut lowest) = (memory::zeroed(labels.len())?, memory::zeroed(labels.len())?);
    lowest.fill(f64::INFINITY);
    let whole = problem.space.trimming().map_or(problem.space, |(_, whole)| whole);
    for j in 0..clusters.k() {
        worker.check()?;
        let one = Clusters {
            centers: clusters.centers.rows().slice(j..j + 1).to_matrix()?,
            indices: clusters.indices.rows().slice(j..j + 1).to_matrix()?,
        };
        let costs = whole.per_row(&one, &zeros, cost, worker)?;
        for ((lowest, cost), &label) in lowest.iter_mut().zip(costs).zip(labels) {
            *lowest = if label as usize == j { *lowest } else { cost.min(*lowest) };
        }
    }
    Ok(lowest)
}
