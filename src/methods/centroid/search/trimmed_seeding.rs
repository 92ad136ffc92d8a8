//! k-means++ for a trimmed space. Plain k-means++ seeks out just the far rows that will not count.

use crate::data::trim::Trim;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::solver::problem::comparable;
use crate::methods::centroid::space::{STRIP, Space};
use crate::numeric::linalg::{Matrix, add_scaled, spans};
use crate::numeric::random::Random;

/// Rows to a task, and to a probe.
const BLOCK: usize = 2048;
const TILE: usize = 128;

/// Up to `k` distinct rows. With `greedy`, each is the best of several by a cost that is capped at
/// the threshold. Without, none is an outlier to those before.
pub fn seed_at_most(
    (trim, space): (Trim, &dyn Space),
    k: usize,
    greedy: bool,
    random: &mut Random,
    worker: Worker,
) -> Result<Matrix> {
    let sample = space.sample();
    let trials = if greedy { (2 + (k as f64).ln() as usize).min(STRIP - 1) } else { 1 };
    let mut nearest = memory::zeroed::<f64>(sample.n)?;
    nearest.fill(f64::INFINITY);
    let (mut centers, mut threshold) = (Matrix::zeros(0, space.width())?, f64::INFINITY);
    // The first is the best of several too, since an outlier costs the other rows most.
    let mut rows = sample.draw(trials, |_| 1.0, random, worker)?;
    while !rows.is_empty() {
        let candidates = space.points(&rows, worker)?;
        let totals = potentials(space, &candidates, &mut nearest, Use::Capped(threshold), worker)?;
        let best = (0..candidates.n).min_by_key(|&lane| comparable(totals[lane])).unwrap_or(0);
        centers.values.extend(candidates.row(best));
        centers.n += 1;
        worker.advance(centers.n as f64 / k as f64);
        if centers.n == k {
            break;
        }
        let chosen = candidates.rows().slice(best..best + 1).to_matrix()?;
        potentials(space, &chosen, &mut nearest, Use::Lowered, worker)?;
        threshold = trim.threshold(&nearest, sample, None, worker)?;
        let score = |i: usize| match nearest[i] {
            square if square > threshold || square == 0.0 => 0.0,
            square if greedy => square,
            _ => 1.0,
        };
        rows = sample.draw(trials, score, random, worker)?;
        // A small far cluster looks like outliers until it has a centre. A lone far row gains the
        // cap just once, so it seldom wins.
        if greedy && !rows.is_empty() {
            rows.extend(sample.draw(1, |i| f64::from(nearest[i] > threshold), random, worker)?);
        }
    }
    Ok(centers)
}

/// What becomes of each row's squared distance from its nearest centre.
#[derive(Clone, Copy)]
enum Use {
    /// It counts up to this much.
    Capped(f64),
    /// The first point lowers it.
    Lowered,
}

/// For each point, the cost over all ranks if it were a centre too.
fn potentials(
    space: &dyn Space,
    points: &Matrix,
    nearest: &mut [f64],
    usage: Use,
    worker: Worker,
) -> Result<[f64; STRIP]> {
    let (sample, probe) = (space.sample(), space.probe(points)?);
    let blocks = spans(0..sample.n, BLOCK).zip(nearest.chunks_mut(BLOCK));
    let parts = worker.map(space.probe_work(), blocks, |_, (block, nearest)| {
        let (mut totals, mut squares) = ([0.0; STRIP], [[0.0; STRIP]; TILE]);
        for (rows, nearest) in spans(block, TILE).zip(nearest.chunks_mut(TILE)) {
            probe(rows.clone(), &mut squares[..rows.len()]);
            for ((i, nearest), squares) in rows.zip(nearest).zip(&squares) {
                let Use::Capped(cap) = usage else {
                    *nearest = nearest.min(squares[0]);
                    continue;
                };
                let (most, weight) = (nearest.min(cap), sample.weight(i));
                for (total, &square) in totals.iter_mut().zip(squares) {
                    *total += weight * if square < most { square } else { most };
                }
            }
        }
        Ok(totals)
    })?;
    let mut totals = [0.0; STRIP];
    parts.iter().for_each(|part| add_scaled(&mut totals, 1.0, part));
    worker.sum(&mut totals[..points.n])?;
    Ok(totals)
}
