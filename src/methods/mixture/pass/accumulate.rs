//! From an evaluated tile to the sums of a pass.

use super::tile::{TILE, Tile};
use crate::error::Result;
use crate::exec::memory::Aligned;
use crate::methods::mixture::density::volume_slope;
use crate::methods::mixture::parameters::Mixture;
use crate::methods::mixture::simd::{BATCH, Factors, LANES, Vector, add_moments, weigh};
use crate::methods::mixture::sums::{Moment, Sums, Totals, padded};
use crate::numeric::linalg::add_scaled;

/// A row less likely than this in a cluster is left out of its moments. Among clusters that are
/// well apart that is most of the work, and the likelihood still counts every row.
const NEGLIGIBLE: f64 = 1e-9;

pub struct Accumulator {
    pub sums: Sums,
    is_diagonal: bool,
    factors: Vec<Factors>,
    /// The rows that matter to one cluster, with their factors in the order of [`Moment`].
    members: Vec<(usize, [f64; 4])>,
    center: Vec<Vector>,
    scratch: Aligned<f64>,
}

impl Accumulator {
    pub fn new(mixture: &Mixture, is_diagonal: bool) -> Result<Self> {
        let width = padded(mixture.width());
        Ok(Self {
            sums: Sums::zeros(mixture)?,
            is_diagonal,
            factors: vec![Factors::default(); TILE / LANES],
            members: vec![Default::default(); TILE],
            center: vec![Vector::default(); width / LANES],
            scratch: Aligned::zeroed(2 * BATCH * width)?,
        })
    }

    pub fn add(&mut self, tile: &mut Tile, row_counts: impl Iterator<Item = f64>) {
        let mut counts = [Vector::default(); TILE / LANES];
        for (row, count) in row_counts.enumerate() {
            let (at, lane) = (row / LANES, row % LANES);
            counts[at][lane] = count;
            self.sums.log_likelihood += count * tile.log_densities[at][lane];
            self.sums.observed[tile.dimensions[at][lane] as usize] += count;
        }
        let (mixture, vectors) = (&tile.density.mixture, tile.dimensions.len());
        for (j, cluster) in mixture.clusters.iter().enumerate() {
            let pairs = &tile.pairs[j * vectors..][..vectors];
            let [count, weight, pull, distance, tail_slope, tail_curvature] = weigh(
                tile.isa,
                mixture.degrees,
                pairs,
                (&counts, &tile.dimensions),
                &mut self.factors,
            );
            self.sums.totals[j] +=
                Totals { count, weight, pull, distance, tail_slope, tail_curvature };

            let mut members = 0;
            for (at, (pairs, own)) in pairs.iter().zip(&self.factors).enumerate() {
                for lane in 0..LANES {
                    let factors = [own.pull[lane], own.distance[lane], own.weight[lane], 0.0];
                    self.members[members] = (at * LANES + lane, factors);
                    let matters = (pairs.probability[lane] > NEGLIGIBLE) & (own.count[lane] > 0.0);
                    members += usize::from(matters);
                }
            }
            self.add_holes(tile, j);
            self.add_ties(tile, j, weight);
            self.center.as_flattened_mut()[..mixture.width()]
                .copy_from_slice(cluster.center.as_slice());
            for batch in self.members[..members].chunks(BATCH) {
                add_moments(
                    tile.isa,
                    (tile.rows.as_chunks().0, &self.center),
                    batch,
                    self.is_diagonal,
                    self.scratch.as_chunks_mut().0,
                    self.sums.moments_mut(j),
                );
            }
        }
    }

    /// Counts the levels in cluster `j`, and adds the blur of its rows, which have this `weight`.
    fn add_ties(&mut self, tile: &Tile, j: usize, weight: f64) {
        for &(row, level) in &tile.levels {
            self.sums.levels[(level, j)] += self.factors[row / LANES].count[row % LANES];
        }
        for (at, variance) in tile.blur.variances.iter().enumerate() {
            self.sums.add_to_second(j, (at, at), weight * variance / 2.0);
        }
        for (atom, hits) in tile.blur.atoms.iter().zip(tile.hits.chunks(tile.dimensions.len())) {
            let mut weights = Vector::default();
            for (hits, own) in hits.iter().zip(&self.factors) {
                (0..LANES).for_each(|lane| weights[lane] += hits[lane] * own.weight[lane]);
            }
            let squares = weights.iter().sum::<f64>() * atom.variance;
            self.sums.add_to_second(j, (atom.at, atom.at), squares / 2.0);
        }
    }

    /// Completes the tile's rows for cluster `j`, and adds what the completed rows leave out of the
    /// gradient: the holes' own scatter, and the part of the index that they hide.
    fn add_holes(&mut self, tile: &mut Tile, j: usize) {
        let (cluster, own) = (&tile.density.mixture.clusters[j], &tile.density.derived[j]);
        let (m, sums) = (cluster.center.len(), &mut self.sums);
        let whole_slope = volume_slope(cluster.index.norm_squared(), m as f64);
        for incomplete in &tile.incomplete {
            let (row, holes) = (incomplete.row, &tile.holes[incomplete.holes.clone()]);
            if tile.probability(row, j) <= NEGLIGIBLE {
                continue;
            }
            let factors = &self.factors[row / LANES];
            let (count, distance) = (factors.count[row % LANES], factors.distance[row % LANES]);
            let cells = &mut tile.rows[row * padded(m)..][..m];
            tile.completion.complete(cells, holes, cluster, own);
            let filled = &tile.completion;
            for (&hole, residual) in holes.iter().zip(&filled.residuals) {
                cells[hole] = cluster.center[hole] + residual;
            }
            let slope = count * volume_slope(filled.seen_square, (m - holes.len()) as f64);
            let unseen_sum = sums.first_mut(j, Moment::Unseen);
            add_scaled(unseen_sum, count * whole_slope - slope, own.direction.as_slice());
            for (place, (&hole, &unseen)) in holes.iter().zip(&filled.unseen).enumerate() {
                sums.first_mut(j, Moment::Unseen)[hole] += slope * unseen;
                sums.first_mut(j, Moment::Pull)[hole] -= distance * unseen / 2.0;
                let scatters = &filled.scatter[place * holes.len()..];
                for ((&other, scatter), also) in holes.iter().zip(scatters).zip(&filled.unseen) {
                    let entry = count * scatter + slope * unseen * also;
                    sums.add_to_second(j, (hole, other), entry / 2.0);
                }
                for (column, cell) in cells.iter().enumerate() {
                    let push =
                        distance * (cell - cluster.center[column]) + slope * own.direction[column];
                    sums.add_to_second(j, (hole, column), -unseen * push / 2.0);
                }
            }
        }
    }
}
