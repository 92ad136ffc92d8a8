//! Pairs of series that are alike: as they are, or once one of them is moved in time.

use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{Rows, spans, squared_distance};

/// The pairs that each series may have, of either kind.
const NEIGHBORS: usize = 5;

/// The numbers of two series.
pub type Pair = (usize, usize);

/// What one pair among `n` series counts for.
pub fn share_of_pair(n: usize) -> f64 {
    1.0 / (n * NEIGHBORS.min(n - 1)) as f64
}

/// Each series with each of its nearest others, by the first `d` of their `scores`.
pub fn neighbors(scores: Rows, d: usize, worker: Worker) -> Result<Vec<Pair>> {
    nearest(scores, scores, d, |a, b| a != b, worker)
}

/// Each of the `asked` rows with those nearest to it `among` others.
pub fn nearest(
    asked: Rows,
    among: Rows,
    d: usize,
    may_pair: impl Fn(usize, usize) -> bool + Sync,
    worker: Worker,
) -> Result<Vec<Pair>> {
    const TILE: usize = 64;
    let d = d.min(among.d);
    let pairs_of = |i: usize| {
        let mut best = [(f64::INFINITY, i); NEIGHBORS];
        for other in (0..among.n).filter(|&other| may_pair(i, other)) {
            let distance = squared_distance(&asked.row(i)[..d], &among.row(other)[..d]);
            if distance < best[NEIGHBORS - 1].0 {
                best[NEIGHBORS - 1] = (distance, other);
                best.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        best.into_iter().take(among.n - 1).map(move |(_, other)| (i, other))
    };
    let work = (asked.n * among.n * d) as f64;
    let tiles = worker.map(work, spans(0..asked.n, TILE), |_, rows| {
        Ok(Vec::from_iter(rows.flat_map(pairs_of)))
    })?;
    Ok(tiles.concat())
}

/// Keeps the `pairs` whose first series, `moved`, lies as near to the second as that one's `neighbors`
/// do. Where times mean the same for all, as in spectra, a moved series is like none.
pub fn keep_matches(pairs: &mut Vec<Pair>, moved: Rows, features: Rows, neighbors: &[Pair]) {
    let mut reaches = vec![0.0_f64; features.n];
    for &(own, other) in neighbors {
        reaches[own] = reaches[own].max(squared_distance(features.row(own), features.row(other)));
    }
    pairs.retain(|&(a, b)| squared_distance(moved.row(a), features.row(b)) <= reaches[b]);
}
