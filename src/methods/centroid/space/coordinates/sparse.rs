//! Sparse rows: measuring and adding them in the time that their cells take.

use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::{cost, pull};
use crate::methods::centroid::simd::residuals::{Entry, Packed, Totals};
use crate::methods::centroid::simd::sparse::{Measured, Origin, SparseCenters, vectors};
use crate::methods::centroid::space::Probe;
use crate::numeric::linalg::{CellReader, Data, Matrix, Sparse};

/// Measures rows, each in one cluster.
pub struct Ruler<'a> {
    clusters: &'a Clusters,
    origins: Vec<Origin>,
    lean: bool,
}

impl<'a> Ruler<'a> {
    pub fn new(clusters: &'a Clusters, lean: bool) -> Self {
        let lean = lean && clusters.indices.values.iter().any(|&entry| entry != 0.0);
        let origins = (0..clusters.k()).map(|j| Origin::new(vectors(clusters, j, lean))).collect();
        Self { clusters, origins, lean }
    }

    pub fn measure(&self, x: Data, entries: &[Entry], out: &mut [[f64; 2]]) {
        let mut reader = CellReader::default();
        for (&(row, j, _), out) in entries.iter().zip(out) {
            *out = self.origins[j]
                .residual(vectors(self.clusters, j, self.lean), reader.read(x, row, false));
        }
    }
}

pub fn probe(x: Sparse<'_>, points: Matrix) -> Result<Probe<'_>> {
    let points = Clusters::without_lean(points)?;
    let centers = SparseCenters::new(&points, false)?;
    Ok(Box::new(move |rows, out| {
        let (mut reader, mut measured) = (CellReader::default(), Measured::default());
        for (row, out) in rows.zip(out) {
            centers.measure(&points, reader.sparse(x, row), &mut measured);
            out[..points.k()].copy_from_slice(&measured.costs);
        }
    }))
}

/// What `residuals::accumulate` makes of these entries. A set of sums is large beside a block of
/// rows, so here the threads share the clusters, not the rows.
pub fn sums(
    x: Sparse,
    about: &Packed,
    lean: bool,
    entries: &mut [Entry],
    worker: Worker,
) -> Result<Packed> {
    entries.sort_unstable_by_key(|&(row, j, _)| (j, row));
    let (d, clusters) = (x.shape().1, Vec::from_iter(entries.chunk_by(|a, b| a.1 == b.1)));
    let cells: usize = entries.iter().map(|entry| x.length(entry.0)).sum();
    let work = 16.0 * (cells + clusters.len() * d) as f64;
    let found =
        worker.map(work, clusters.iter(), |worker, own| of_cluster(x, about, lean, own, worker))?;
    let mut sums = Packed::zeros(about.k, d)?;
    for (own, (vectors, totals)) in clusters.iter().zip(found) {
        sums.set(own[0].1, &vectors, totals);
    }
    Ok(sums)
}

fn of_cluster(
    x: Sparse,
    about: &Packed,
    lean: bool,
    entries: &[Entry],
    worker: Worker,
) -> Result<(Matrix, Totals)> {
    let (d, sides) = (x.shape().1, 1 + usize::from(lean));
    let mut vectors = Matrix::zeros(sides, d)?;
    (0..sides).for_each(|side| about.vector(entries[0].1, side, vectors.row_mut(side)));
    let (center, index) = vectors.values.split_at(d);
    let (origin, mut reader) = (Origin::new([center, index]), CellReader::default());
    // For each side and column, over the rows that have it: the residuals' sum, and the factors'.
    let (mut stored, mut all) = (memory::zeroed::<[f64; 2]>(sides * d)?, [0.0; 2]);
    let mut totals = Totals { weight: 0.0, count: 0.0, cost: 0.0, size: 0.0 };
    for (at, &(row, _, weight)) in entries.iter().enumerate().filter(|(_, entry)| entry.2 != 0.0) {
        if at % 1024 == 0 {
            worker.check()?;
        }
        let cells = reader.sparse(x, row);
        let [square, p] = origin.residual([center, index], cells);
        let distance = square.sqrt();
        let factors = [weight * pull(distance.max(f64::MIN_POSITIVE), p), weight * distance];
        for ((stored, all), factor) in stored.chunks_mut(d).zip(&mut all).zip(factors) {
            for (column, value) in cells.iter() {
                let [sum, factors] = stored[column];
                stored[column] = [sum + factor * (value - center[column]), factors + factor];
            }
            *all += factor;
        }
        totals.weight += weight;
        totals.count += weight.signum();
        totals.cost += weight * cost(square, p);
        totals.size += if lean { factors[1] } else { weight.abs() * square };
    }
    // The rows that lack a column all have the same residual there.
    for column in 0..d {
        let center = vectors.values[column];
        for (side, all) in all.into_iter().enumerate().take(sides) {
            let [sum, factors] = stored[side * d + column];
            vectors.values[side * d + column] = sum - (all - factors) * center;
        }
    }
    Ok((vectors, totals))
}
