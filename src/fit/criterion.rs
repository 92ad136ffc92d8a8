//! How the rule `auto` scores a solution against k-means. docs/quality.md gives the reasoning.

use super::run::{Problem, Solution};
use super::shape;
use crate::error::Result;
use crate::matrix::{add_scaled, dot};
use crate::memory;
use crate::space::{Clusters, cost};
use crate::team::Worker;

/// A solution's borders may be this many times as crowded as those of k-means.
const CROWDING_ALLOWED: f64 = 1.5;

pub struct Criterion {
    upright: Traits,
    /// The effective dimension of the k-means residuals.
    dimension: f64,
}

/// Weighted means over all rows.
struct Traits {
    /// Of the square root of the cost.
    spread: f64,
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
        let score = m * libm::log((own.spread / upright.spread).max(f64::MIN_POSITIVE)) + volume;

        // Halving one large cluster lowers the cost without finding anything, and so do k free
        // directions.
        let price = own.entropy - upright.entropy + problem.settings.k as f64 * m / own.rows;
        // A large radius can buy cheap outliers with a border through the thick of the data.
        let clear = own.crowding <= CROWDING_ALLOWED * upright.crowding + 1.0 / own.rows;
        Ok(if clear && score + price < 0.0 { score } else { score.max(0.0) })
    }
}

impl Traits {
    fn of(problem: &Problem, solution: &Solution, worker: Worker) -> Result<Self> {
        let (space, sample) = (problem.space, problem.space.sample());
        let costs = space.per_row(&solution.clusters, &solution.labels, cost, worker)?;
        let rivals = next_cheapest(problem, solution, worker)?;
        let mut sums = vec![0.0; 3 + solution.clusters.k()];
        for (i, (&cost, rival)) in costs.iter().zip(rivals).enumerate() {
            let share = sample.weight(i) / sample.total_weight;
            let ratio = if cost < rival { cost / rival } else { 1.0 };
            add_scaled(&mut sums[..2], share, &[cost.sqrt(), (ratio * ratio) * (ratio * ratio)]);
            sums[2] += f64::from(u8::from(sample.weight(i) > 0.0));
            sums[3 + solution.labels[i] as usize] += share;
        }
        worker.sum(&mut sums)?;
        let logs = Vec::from_iter(sums[3..].iter().map(|s| libm::log(s.max(f64::MIN_POSITIVE))));
        let entropy = -dot(&sums[3..], &logs);
        Ok(Self { spread: sums[0], crowding: sums[1], rows: sums[2], entropy })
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
