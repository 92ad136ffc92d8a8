//! Weighted samples that stand for all rows, in which a row is the likelier the more it could weigh
//! in some solution's cost (Bachem, Lucic and Krause 2017, "Practical coreset constructions for
//! machine learning"). So a few far rows are taken for certain.

use rand::RngExt;

use super::seeding::seed_at_most;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, additive, memory};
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

/// The rows of the largest sample. Each smaller one is a part of it.
pub struct Samples<'a> {
    space: &'a dyn Space,
    drawn: Vec<Vec<Drawn>>,
}

/// A row, its chance of being in a sample for each row of that sample's size, and the number from 0
/// to 1 that the chance must pass.
type Drawn = (usize, f64, f64);

additive! {
    /// Of the rows nearest to one rough centre.
    struct Mass {
        weight,
        cost,
        costliest,
    }
}

/// Rows of positive weight: on the ranks before this one, and on all. Others change nothing.
pub fn weighty_rows(sample: &Sample, worker: Worker) -> Result<(usize, usize)> {
    // A rank without weights joins in too, since another may have them.
    let counts = worker.gather(&[sample.weights.map_or(sample.n, positive) as f64])?;
    let up_to = |rank: usize| counts[..rank].iter().sum::<f64>() as usize;
    Ok((up_to(worker.rank().0), up_to(counts.len())))
}

impl<'a> Samples<'a> {
    /// For sizes from `smallest` to `largest`.
    pub fn draw(
        space: &'a dyn Space,
        (smallest, largest): (usize, usize),
        seed: u64,
        worker: Worker,
    ) -> Result<Self> {
        let sample = space.sample();
        let (costs, nearest, masses) = measure(space, &pilot(space, seed, worker)?, worker)?;
        // A third each by cost, by weight, and by weight within a rough cluster, which may be tiny.
        let cap = cost_of_certainty(&costs, &masses, smallest as f64 / 3.0, worker)?;
        let per_cost =
            Some(1.0 / (cap * smallest as f64)).filter(|rate| rate.is_finite()).unwrap_or(0.0);
        let filled = masses.iter().filter(|mass| mass.weight > 0.0).count() as f64;
        let per_weight =
            masses.map(|own| (1.0 / sample.total_weight + 1.0 / (filled * own.weight)) / 3.0);

        let blocks = spans(0..sample.n, BLOCK);
        // Each row of positive weight has its own word of the stream, whoever holds it.
        let mut next = weighty_rows(sample, worker)?.0;
        let places = Vec::from_iter(blocks.map(|rows| {
            let count =
                sample.weights.map_or(rows.len(), |weights| positive(&weights[rows.clone()]));
            next += count;
            (rows, next - count)
        }));
        let drawn = worker.map(space.probe_work(), places.into_iter(), |_, (rows, place)| {
            let (mut random, mut words) =
                (stream(seed, Purpose::Sampling, 1), vec![0_u32; rows.len()]);
            random.set_word_pos(place as u128);
            random.fill(&mut words[..]);
            let (mut drawn, mut count) = (memory::zeroed(rows.len())?, 0);
            for (row, word) in rows.filter(|&row| sample.weight(row) > 0.0).zip(words) {
                let rate = costs[row] * per_cost
                    + sample.weight(row) * per_weight[usize::from(nearest[row])];
                let luck = f64::from(word) / (1_u64 << 32) as f64;
                // Written without a branch, which would often be mispredicted.
                drawn[count] = (row, rate, luck);
                count += usize::from(luck < rate * largest as f64);
            }
            memory::copied(&drawn[..count])
        })?;
        Ok(Self { space, drawn })
    }

    /// Runs `body` on a sample of about `size` rows.
    pub fn with<T>(
        &self,
        size: usize,
        worker: Worker,
        body: impl FnOnce(&dyn Space) -> Result<T>,
    ) -> Result<T> {
        let (size, all) = (size as f64, self.space.sample());
        let taken = || self.drawn.iter().flatten().filter(|(_, rate, luck)| *luck < rate * size);
        let count = taken().count();
        let (mut rows, mut weights) = (memory::zeroed(count)?, memory::zeroed(count)?);
        for ((row, weight), &(drawn, rate, _)) in rows.iter_mut().zip(&mut weights).zip(taken()) {
            (*row, *weight) = (drawn, all.weight(drawn) / (rate * size).min(1.0));
        }
        let (mut body, mut result) = (Some(body), None);
        self.space.on_subset(&rows, Sample::new(count, Some(&weights), worker)?, &mut |space| {
            result = body.take().map(|body| body(space)).transpose()?;
            Ok(())
        })?;
        Ok(result.expect("a space runs the body once"))
    }
}

fn positive(weights: &[f64]) -> usize {
    weights.iter().filter(|&&weight| weight > 0.0).count()
}

/// Up to [`STRIP`] rough centres.
fn pilot(space: &dyn Space, seed: u64, worker: Worker) -> Result<Matrix> {
    let (sample, random) = (space.sample(), &mut stream(seed, Purpose::Sampling, 0));
    let drawn = sample.draw(PILOT_ROWS, |_| 1.0, random, worker)?;
    let local = |row: &usize| row.checked_sub(sample.first_row).filter(|&row| row < sample.n);
    let mut rows = Vec::from_iter(drawn.iter().filter_map(local));
    rows.sort_unstable();
    let mut centers = Matrix::default();
    space.on_subset(&rows, Sample::new(rows.len(), None, worker)?, &mut |space| {
        centers = seed_at_most(space, STRIP, true, random, worker.silent())?;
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
