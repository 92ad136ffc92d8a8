//! First centres: greedy k-means++ (Arthur and Vassilvitskii 2007, "k-means++: the advantages of
//! careful seeding"), or rows at random.

use std::ops::Range;

use crate::data::sample::DRAW_BLOCK;
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::solver::problem::{Problem, comparable};
use crate::methods::centroid::space::{Pass, Probe, STRIP, Space, Ties};
use crate::numeric::linalg::{Matrix, spans};
use crate::numeric::random::{Purpose, Random, stream};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::potentials;
use crate::params::Start;

/// From this many clusters on, greedy seeding would take longer than the first stage.
const SEEDS_IN_ROUNDS: usize = 96;

/// Up to `count` seeds, more than the problem's k, for the start with this `number`.
pub fn surplus(problem: &Problem, count: usize, number: usize, worker: Worker) -> Result<Matrix> {
    let Problem { space, settings, .. } = *problem;
    let random = &mut stream(settings.seed, Purpose::Restart, number as u64);
    let greedy = matches!(settings.start, Start::KMeansPlusPlus);
    match greedy && settings.k >= SEEDS_IN_ROUNDS && space.coordinates().is_some() {
        true => seed_in_rounds(space, count, random, worker),
        false => seed_at_most(space, count, greedy, random, worker),
    }
}

/// Draws `k` distinct rows of positive weight. With `greedy`, each is the best of several drawn by
/// squared distance from those before; without, all distinct rows have the chance of their weight.
pub fn seed(
    space: &dyn Space,
    k: usize,
    greedy: bool,
    random: &mut Random,
    worker: Worker,
) -> Result<Matrix> {
    let centers = seed_at_most(space, k, greedy, random, worker)?;
    if centers.n < k { Err(space.sample().too_few_rows(k, centers.n)) } else { Ok(centers) }
}

/// [`seed`], which stops short if the distinct rows run out.
pub fn seed_at_most(
    space: &dyn Space,
    k: usize,
    greedy: bool,
    random: &mut Random,
    worker: Worker,
) -> Result<Matrix> {
    let sample = space.sample();
    if !greedy && k > STRIP && space.coordinates().is_some() {
        return at_random(space, k, random, worker);
    }
    if let Some(trimming) = space.trimming() {
        return super::trimmed_seeding::seed_at_most(trimming, k, greedy, random, worker);
    }
    // One lane of each probe is kept for the latest centre, so a step reads the rows just once.
    let trials = if greedy { (2 + (k as f64).ln() as usize).min(STRIP - 1) } else { 1 };
    let mut seeder = Seeder { space, nearest: memory::zeroed(sample.n)?, greedy };
    seeder.nearest.fill(f64::INFINITY);
    let mut rows = sample.draw(1, |_| 1.0, random, worker)?;
    let mut centers = Matrix::zeros(k, space.width())?;
    for j in 0..k {
        worker.advance(j as f64 / k as f64);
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
        blocks.iter().for_each(|block| crate::numeric::linalg::add_scaled(&mut totals, 1.0, block));
        worker.sum(&mut totals[..points.n])?;
        let best = (1..points.n).min_by_key(|&lane| comparable(totals[lane])).unwrap_or(0);
        centers.row_mut(j).copy_from_slice(points.row(best));
        if j < k - 1 {
            let masses: Vec<f64> = blocks.iter().map(|block| block[best]).collect();
            let probe = space.probe(&centers.rows().slice(j..j + 1).to_matrix()?)?;
            rows = sample.draw_by_blocks(
                trials,
                &masses,
                &mut |block| seeder.masses(&probe, block),
                random,
                worker,
            )?;
            if rows.is_empty() {
                return centers.rows().slice(0..j + 1).to_matrix();
            }
        }
    }
    Ok(centers)
}

/// The same draws as by probing for each centre, from one probe: a centre's repeats are among the
/// rows that are just as far from the first centre as it is.
fn at_random(space: &dyn Space, k: usize, random: &mut Random, worker: Worker) -> Result<Matrix> {
    let sample = space.sample();
    let mut centers = space.points(&sample.draw(1, |_| 1.0, random, worker)?, worker)?;
    let mut seeder = Seeder { space, nearest: memory::zeroed(sample.n)?, greedy: true };
    seeder.nearest.fill(f64::INFINITY);
    seeder.potentials(&space.probe(&centers)?, worker)?;
    // A row that is spent gets the key 0.
    let mut keys = seeder.nearest;
    let mut by_key = memory::zeroed::<[u64; 2]>(sample.n)?;
    by_key
        .iter_mut()
        .zip(&keys)
        .enumerate()
        .for_each(|(row, (to, key))| *to = [key.to_bits(), row as u64]);
    by_key.sort_unstable();
    let masses = |keys: &[f64], rows: Range<usize>| {
        Vec::from_iter(rows.map(|i| if keys[i] > 0.0 { sample.weight(i) } else { 0.0 }))
    };
    let total = |keys: &[f64], block: usize| {
        masses(keys, block * DRAW_BLOCK..sample.n.min((block + 1) * DRAW_BLOCK)).iter().sum()
    };
    let mut totals =
        Vec::from_iter((0..sample.n.div_ceil(DRAW_BLOCK)).map(|block| total(&keys, block)));
    while centers.n < k {
        worker.advance(centers.n as f64 / k as f64);
        worker.check()?;
        let rows =
            sample.draw_by_blocks(1, &totals, &mut |rows| masses(&keys, rows), random, worker)?;
        if rows.is_empty() {
            break;
        }
        let point = space.points(&rows, worker)?;
        let key = sample.fetch(&rows, 1, |i, out| out[0] = keys[i], worker)?.values[0].to_bits();
        let (probe, mut square, mut stale) = (space.probe(&point)?, [[0.0; STRIP]], Vec::new());
        let alike = by_key[by_key.partition_point(|entry| entry[0] < key)..].iter();
        for row in alike.take_while(|entry| entry[0] == key).map(|entry| entry[1] as usize) {
            probe(row..row + 1, &mut square);
            if square[0][0] == 0.0 {
                keys[row] = 0.0;
                stale.extend(Some(row / DRAW_BLOCK).filter(|block| stale.last() != Some(block)));
            }
        }
        stale.into_iter().for_each(|block| totals[block] = total(&keys, block));
        centers.values.extend(point.values);
        centers.n += 1;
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
    fn masses(&mut self, probe: &Probe, block: Range<usize>) -> Vec<f64> {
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
        crate::numeric::linalg::add_scaled(
            &mut totals,
            1.0,
            &potentials(Isa::current(), scores, &mut nearest[tile], weights),
        );
    }
    totals
}

/// k-means++ with several draws at a time, for many centres: all rounds together are one pass, where
/// [`seed`] takes one for each centre. Draws of one round may crowd each other, so seed a surplus.
fn seed_in_rounds(
    space: &dyn Space,
    k: usize,
    random: &mut Random,
    worker: Worker,
) -> Result<Matrix> {
    /// A round adds at most half as many as there are, a quarter of those to come, or else this many.
    const LEAST: usize = 4;
    let sample = space.sample();
    let (mut centers, mut nearest) = (Matrix::zeros(0, space.width())?, memory::zeroed(sample.n)?);
    nearest.fill(1.0);
    while centers.n < k {
        worker.advance(centers.n as f64 / k as f64);
        let left = k - centers.n;
        let count = (centers.n / 2).min(left / 4).max(LEAST).min(left);
        let rows = sample.draw(count, |i| nearest[i], random, worker)?;
        if rows.is_empty() {
            break;
        }
        let added = Clusters::without_lean(space.points(&rows, worker)?)?;
        let mut partition = space.partition(Ties::Lowest)?;
        let counts = partition.pass(&added, Pass::Means, worker)?.counts;
        let squares = space.per_row(&added, partition.labels(), |square, _| square, worker)?;
        let before = centers.n;
        for (nearest, square) in nearest.iter_mut().zip(squares) {
            *nearest = if before == 0 { square } else { square.min(*nearest) };
        }
        // A repeat of an earlier draw gets no rows.
        for j in (0..rows.len()).filter(|&j| counts[j] > 0.0) {
            centers.values.extend(added.centers.row(j));
            centers.n += 1;
        }
        if centers.n == before {
            break;
        }
    }
    Ok(centers)
}
