//! How the rule `auto` scores a solution against k-means. docs/quality.md gives the reasoning.

use super::run::{Problem, Solution};
use super::shape;
use crate::error::Result;
use crate::matrix::add_scaled;
use crate::memory;
use crate::space::{Clusters, cost};
use crate::team::Worker;

/// A solution's borders may be this many times as crowded as those of k-means.
const CROWDING_ALLOWED: f64 = 1.5;
/// This share of the overall spread is added to each cluster's, since a lone row has none.
const SPREAD_FLOOR: f64 = 0.05;

pub struct Criterion {
    upright: Traits,
    /// The effective dimension of the k-means residuals.
    dimension: f64,
}

/// Weighted means over all rows.
struct Traits {
    /// Of the square root of the cost.
    spread: f64,
    /// Of the log of that spread within the row's own cluster.
    log_own_spread: f64,
    /// Of minus the log of the cluster's share.
    entropy: f64,
    /// Of the fourth power of the cost over the next cheapest: 1 on a border, and near 0 off it.
    crowding: f64,
    /// Those of positive weight.
    rows: f64,
}

impl Criterion {
    pub fn new(problem: &Problem, upright: &Solution, worker: Worker) -> Result<Self> {
        Ok(Self {
            upright: Traits::of(problem, upright, worker)?,
            dimension: shape::dimension(problem, upright, worker)?,
        })
    }

    /// Minus the log-likelihood of a row under `exp(-sqrt(cost) / sigma)`, less that of k-means.
    /// A gain that fails a guard counts as 0.
    pub fn score(&self, problem: &Problem, solution: &Solution, worker: Worker) -> Result<f64> {
        let (own, upright, m) =
            (Traits::of(problem, solution, worker)?, &self.upright, self.dimension);
        let q = (1.0 - solution.radius * solution.radius).sqrt();
        let volume = (m / 2.0 - 1.0) * libm::log(2.0 / (1.0 + q)) - libm::log(q);
        let score = m * libm::log((own.spread / upright.spread).clamp(f64::MIN_POSITIVE, f64::MAX))
            + volume;

        // Leaning also gains on round clusters of unequal size or spread, and by chance. So the
        // gain must survive giving each cluster its own share and sigma, and a price for k indices.
        let flexible = m * (own.log_own_spread - upright.log_own_spread)
            + volume
            + (own.entropy - upright.entropy);
        let price = problem.settings.k as f64 * m / own.rows;
        // A large radius can buy cheap outliers with a border through the thick of the data.
        let clear = own.crowding <= CROWDING_ALLOWED * upright.crowding + 1.0 / own.rows;
        Ok(if clear && score.is_finite() && flexible + price < 0.0 {
            score
        } else {
            score.max(0.0)
        })
    }
}

impl Traits {
    fn of(problem: &Problem, solution: &Solution, worker: Worker) -> Result<Self> {
        let (space, sample) = (problem.space, problem.space.sample());
        let costs = space.per_row(&solution.clusters, &solution.labels, cost, worker)?;
        let rivals = next_cheapest(problem, solution, worker)?;
        let mut sums = vec![[0.0; 4]; solution.clusters.k()];
        for (i, (&cost, rival)) in costs.iter().zip(rivals).enumerate() {
            let (sums, weight) = (&mut sums[solution.labels[i] as usize], sample.weight(i));
            let ratio = if cost < rival { cost / rival } else { 1.0 };
            let values = [1.0, cost.sqrt(), (ratio * ratio) * (ratio * ratio)];
            add_scaled(sums, weight / sample.total_weight, &values);
            sums[3] += f64::from(u8::from(weight > 0.0));
        }
        worker.sum(sums.as_flattened_mut())?;
        let [spread, crowding, rows] = [1, 2, 3].map(|at| sums.iter().map(|sums| sums[at]).sum());
        let (mut log_own_spread, mut entropy) = (0.0, 0.0);
        for [share, own, ..] in sums.into_iter().filter(|sums| sums[0] > 0.0) {
            log_own_spread += share * libm::log(own / share + SPREAD_FLOOR * spread);
            entropy -= share * libm::log(share);
        }
        Ok(Self { spread, log_own_spread, entropy, crowding, rows })
    }
}

/// Each local row's lowest cost outside its own cluster.
fn next_cheapest(problem: &Problem, solution: &Solution, worker: Worker) -> Result<Vec<f64>> {
    let Solution { clusters, labels, .. } = solution;
    let (zeros, mut lowest) = (memory::zeroed(labels.len())?, memory::zeroed(labels.len())?);
    lowest.fill(f64::INFINITY);
    for j in 0..clusters.k() {
        worker.check()?;
        let one = Clusters {
            centers: clusters.centers.rows().slice(j..j + 1).to_matrix()?,
            indices: clusters.indices.rows().slice(j..j + 1).to_matrix()?,
        };
        let costs = problem.space.per_row(&one, &zeros, cost, worker)?;
        for ((lowest, cost), &label) in lowest.iter_mut().zip(costs).zip(labels) {
            *lowest = if label as usize == j { *lowest } else { cost.min(*lowest) };
        }
    }
    Ok(lowest)
}
