//! First centres: greedy k-means++ (Arthur and Vassilvitskii 2007, "k-means++: the advantages of
//! careful seeding"), or rows at random.

use crate::data::random::Random;
use crate::data::sample::DRAW_BLOCK;
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory;
use crate::linalg::{Matrix, spans};
use crate::simd::{Isa, elementwise::potentials};
use crate::solver::problem::comparable;
use crate::solver::run::too_few_rows;
use crate::space::{Probe, STRIP, Space};

/// Draws `k` distinct rows of positive weight. With `greedy`, each is the best of several drawn by
/// squared distance from those before; without, all distinct rows have the chance of their weight.
pub fn seed(
    space: &dyn Space,
    k: usize,
    greedy: bool,
    random: &mut Random,
    worker: Worker,
) -> Result<Matrix> {
    let sample = space.sample();
    // One lane of each probe is kept for the latest centre, so a step reads the rows just once.
    let trials = if greedy { (2 + (k as f64).ln() as usize).min(STRIP - 1) } else { 1 };
    let mut seeder = Seeder { space, nearest: memory::zeroed(sample.n)?, greedy };
    seeder.nearest.fill(f64::INFINITY);
    let mut rows = sample.draw(1, |_| 1.0, random, worker)?;
    let mut centers = Matrix::zeros(k, space.width())?;
    for j in 0..k {
        let mut points = space.points(&rows, worker)?;
        if j == k - 1 && points.n == 1 {
            centers.row_mut(j).copy_from_slice(points.row(0));
            break;
        }
        let latest = if j == 0 { points.row(0) } else { centers.row(j - 1) }.to_vec();
        points.values.splice(0..0, latest);
        points.n += 1;
        let blocks = seeder.potentials(&space.probe(&points)?, worker)?;
        let mut totals = [0.0; STRIP];
        blocks.iter().for_each(|block| crate::linalg::add_scaled(&mut totals, 1.0, block));
        worker.sum(&mut totals[..points.n])?;
        let best = (1..points.n).min_by_key(|&lane| comparable(totals[lane])).unwrap_or(0);
        centers.row_mut(j).copy_from_slice(points.row(best));
        if j < k - 1 {
            let masses: Vec<f64> = blocks.iter().map(|block| block[best]).collect();
            let probe = space.probe(&centers.rows().slice(j..j + 1).to_matrix()?)?;
            rows = sample.draw_by_blocks(
                trials,
                &masses,
                |block| seeder.masses(&probe, block),
                random,
                worker,
            )?;
            if rows.is_empty() {
                return Err(too_few_rows(k, j + 1, sample));
            }
        }
    }
    Ok(centers)
}

struct Seeder<'a> {
    space: &'a dyn Space,
    /// Each row's score against the nearest centre so far, but perhaps for the latest.
    nearest: Vec<f64>,
    greedy: bool,
}

impl Seeder<'_> {
    /// For each block of rows and each lane of the probe, the mass left if that lane were chosen.
    fn potentials(&mut self, probe: &Probe, worker: Worker) -> Result<Vec<[f64; STRIP]>> {
        const TASK: usize = 8 * DRAW_BLOCK;
        let (space, greedy) = (self.space, self.greedy);
        let task_rows = if self.nearest.len() < 16 * TASK { DRAW_BLOCK } else { TASK };
        let work = space.probe_work();
        let tasks = worker.map(
            work,
            self.nearest.chunks_mut(task_rows).enumerate(),
            |_, (task, nearest)| {
                let blocks = nearest.chunks_mut(DRAW_BLOCK).enumerate();
                Ok(Vec::from_iter(blocks.map(|(block, nearest)| {
                    lower(space, probe, greedy, task * task_rows + block * DRAW_BLOCK, nearest)
                })))
            },
        )?;
        Ok(tasks.concat())
    }

    /// The masses of one block's rows once the probe's point is a centre.
    fn masses(&mut self, probe: &Probe, block: std::ops::Range<usize>) -> Vec<f64> {
        lower(self.space, probe, self.greedy, block.start, &mut self.nearest[block.clone()]);
        block.map(|i| self.space.sample().weight(i) * self.nearest[i]).collect()
    }
}

/// Lowers `nearest`, which starts at row `first`, by lane 0 of the probe.
fn lower(
    space: &dyn Space,
    probe: &Probe,
    greedy: bool,
    first: usize,
    nearest: &mut [f64],
) -> [f64; STRIP] {
    const TILE: usize = 128;
    let (mut totals, mut scores) = ([0.0; STRIP], [[0.0; STRIP]; TILE]);
    for tile in spans(0..nearest.len(), TILE) {
        let (rows, scores) = (first + tile.start..first + tile.end, &mut scores[..tile.len()]);
        probe(rows.clone(), scores);
        if !greedy {
            scores
                .as_flattened_mut()
                .iter_mut()
                .for_each(|score| *score = if *score > 0.0 { 1.0 } else { 0.0 });
        }
        let weights = space.sample().weights.map(|weights| &weights[rows]);
        crate::linalg::add_scaled(
            &mut totals,
            1.0,
            &potentials(Isa::current(), scores, &mut nearest[tile], weights),
        );
    }
    totals
}
