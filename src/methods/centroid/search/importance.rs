//! Rates for sampling, by which a row is the likelier the more it could weigh in some solution's cost
//! (Bachem, Lucic and Krause 2017, "Practical coreset constructions for machine learning"). So a few
//! far rows are taken for certain.

use super::seeding::seed_at_most;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, additive, memory};
use crate::methods::centroid::space::subset::Subset;
use crate::methods::centroid::space::{STRIP, Space};
use crate::numeric::linalg::{Matrix, spans};
use crate::numeric::random::{Purpose, stream};

/// Rows from which the rough centres are seeded.
const PILOT_ROWS: usize = 96;
/// Rows to a task.
const BLOCK: usize = 4096;
/// Rows probed at a time.
const TILE: usize = 128;
/// Each finds one more scale of far rows that those beyond it had hidden.
const CAPPING_ROUNDS: usize = 6;

pub struct Importance<'a> {
    sample: &'a Sample<'a>,
    /// Of each local row: its nearest rough centre, and its weighted cost there.
    nearest: Vec<u8>,
    costs: Vec<f64>,
    per_cost: f64,
    /// At each rough centre.
    per_weight: [f64; STRIP],
}

additive! {
    /// Of the rows nearest to one rough centre.
    struct Mass {
        weight,
        cost,
        costliest,
    }
}

impl<'a> Importance<'a> {
    /// For samples of at least `smallest` rows.
    pub fn new(space: &'a dyn Space, smallest: usize, seed: u64, worker: Worker) -> Result<Self> {
        let sample = space.sample();
        let (costs, nearest, masses) = measure(space, &pilot(space, seed, worker)?, worker)?;
        // A third each by cost, by weight, and by weight within a rough cluster, which may be tiny.
        let cap = cost_of_certainty(&costs, &masses, smallest as f64 / 3.0, worker)?;
        let per_cost =
            Some(1.0 / (cap * smallest as f64)).filter(|rate| rate.is_finite()).unwrap_or(0.0);
        let filled = masses.iter().filter(|mass| mass.weight > 0.0).count() as f64;
        let per_weight =
            masses.map(|own| (1.0 / sample.total_weight + 1.0 / (filled * own.weight)) / 3.0);
        Ok(Self { sample, nearest, costs, per_cost, per_weight })
    }

    /// A local row's chance of being in a sample, for each row of that sample's size.
    pub fn rate(&self, row: usize) -> f64 {
        self.costs[row] * self.per_cost
            + self.sample.weight(row) * self.per_weight[usize::from(self.nearest[row])]
    }
}

/// Up to [`STRIP`] rough centres.
fn pilot(space: &dyn Space, seed: u64, worker: Worker) -> Result<Matrix> {
    let (sample, random) = (space.sample(), &mut stream(seed, Purpose::Sampling, 0));
    let drawn = sample.draw(PILOT_ROWS, |_| 1.0, random, worker)?;
    let local = |row: &usize| row.checked_sub(sample.first_row).filter(|&row| row < sample.n);
    let mut rows = Vec::from_iter(drawn.iter().filter_map(local));
    rows.sort_unstable();
    let mut centers = Matrix::default();
    let subset = Subset::new(&rows, None, space.width(), worker)?;
    space.on_subset(&subset, &mut |space| {
        centers = seed_at_most(space, STRIP, true, random, subset.worker().silent())?;
        Ok(())
    })?;
    Ok(centers)
}

/// Each local row's weighted cost and nearest rough centre, and what all ranks have at each centre.
fn measure(
    space: &dyn Space,
    centers: &Matrix,
    worker: Worker,
) -> Result<(Vec<f64>, Vec<u8>, [Mass; STRIP])> {
    let (sample, probe) = (space.sample(), space.probe(centers)?);
    let (mut costs, mut nearest) = (memory::zeroed(sample.n)?, memory::zeroed(sample.n)?);
    let unused: [u64; STRIP] =
        std::array::from_fn(|lane| if lane < centers.n { 0 } else { u64::MAX });
    let blocks = costs.chunks_mut(BLOCK).zip(nearest.chunks_mut(BLOCK)).enumerate();
    let parts = worker.map(space.probe_work(), blocks, |worker, (block, (costs, nearest))| {
        let (mut masses, mut squares) = ([Mass::default(); STRIP], [[0.0; STRIP]; TILE]);
        for tile in spans(0..costs.len(), TILE) {
            worker.check()?;
            let first = block * BLOCK + tile.start;
            probe(first..first + tile.len(), &mut squares[..tile.len()]);
            for (i, squares) in tile.zip(&squares) {
                // Non-negative doubles order as their bits do, whose last three make room for the lane.
                let keyed = |lane: usize| squares[lane].abs().to_bits() & !7 | lane as u64;
                let lowest = (0..STRIP).map(|lane| keyed(lane) | unused[lane]).min().unwrap_or(0);
                let (lane, weight) = ((lowest & 7) as usize, sample.weight(block * BLOCK + i));
                let cost = if weight > 0.0 { weight * squares[lane].abs() } else { 0.0 };
                let own = &mut masses[lane];
                (own.weight, own.cost) = (own.weight + weight, own.cost + cost);
                own.costliest = if cost > own.costliest { cost } else { own.costliest };
                (costs[i], nearest[i]) = (cost, lane as u8);
            }
        }
        Ok(masses)
    })?;
    let mut masses = [Mass::default(); STRIP];
    for part in parts {
        for (own, part) in masses.iter_mut().zip(part) {
            *own = Mass { costliest: own.costliest.max(part.costliest), ..*own };
            *own += Mass { costliest: 0.0, ..part };
        }
    }
    worker.sum_each(&mut masses)?;
    Ok((costs, nearest, masses))
}

/// The cost at which a row is sure to be among `count` drawn by cost. A row can be drawn only once,
/// so the share of those beyond it goes to the rest.
fn cost_of_certainty(costs: &[f64], masses: &[Mass], count: f64, worker: Worker) -> Result<f64> {
    let mut cap = masses.iter().map(|mass| mass.cost).sum::<f64>() / count;
    if masses.iter().all(|mass| mass.costliest <= cap) {
        return Ok(cap);
    }
    for _ in 0..CAPPING_ROUNDS {
        let (mut certain, mut rest) = (0.0, 0.0);
        for &cost in costs {
            if cost > cap { certain += 1.0 } else { rest += cost }
        }
        let mut sums = [certain, rest];
        worker.sum(&mut sums)?;
        let lower = sums[1] / (count - sums[0]).max(1.0);
        if lower == 0.0 || lower > cap / 2.0 {
            return Ok(if lower > 0.0 { lower.min(cap) } else { cap });
        }
        cap = lower;
    }
    Ok(cap)
}
