//! From an evaluated tile to the sums of a pass.

use super::hidden::Hidden;
use super::tile::{Evaluator, Incomplete, TILE, Tile};
use crate::error::Result;
use crate::exec::memory::Aligned;
use crate::methods::mixture::holes::Completion;
use crate::methods::mixture::parameters::Mixture;
use crate::methods::mixture::simd::{BATCH, Factors, LANES, Vector, add_moments, weigh};
use crate::methods::mixture::sums::{Sums, Totals, padded};

/// A row less likely than this in a cluster is left out of its moments. Among clusters that are
/// well apart that is most of the work, and the likelihood still counts every row.
const NEGLIGIBLE: f64 = 1e-9;

pub struct Accumulator {
    sums: Sums,
    is_diagonal: bool,
    factors: Vec<Factors>,
    /// The rows that matter to one cluster, with their factors in the order of `Moment`.
    members: Vec<(usize, [f64; 4])>,
    center: Vec<Vector>,
    scratch: Aligned<f64>,
    /// For each bundle of clusters, from the first hole on.
    hidden: Vec<Hidden>,
    completion: Completion,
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
            hidden: Vec::new(),
            completion: Completion::default(),
        })
    }

    pub fn add(&mut self, tile: &mut Tile, row_counts: impl Iterator<Item = f64>) -> Result<()> {
        let mut counts = [Vector::default(); TILE / LANES];
        for (row, count) in row_counts.enumerate() {
            let (at, lane) = (row / LANES, row % LANES);
            counts[at][lane] = count;
            self.sums.log_likelihood += count * tile.log_densities[at][lane];
            self.sums.observed[tile.dimensions[at][lane] as usize] += count;
        }
        let (mixture, vectors) = (&tile.density.mixture, tile.dimensions.len());
        let bundles = if tile.incomplete.is_empty() { &[] } else { tile.evaluator.bundles() };
        while self.hidden.len() < bundles.len() {
            self.hidden.push(Hidden::new(mixture.width())?);
        }
        self.hidden
            .iter_mut()
            .for_each(|own| own.factors.resize(tile.incomplete.len(), Default::default()));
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
            self.complete(tile, j);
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
        for (hidden, bundle) in self.hidden.iter_mut().zip(bundles) {
            hidden.add(tile, bundle, &mut self.completion);
        }
        Ok(())
    }

    pub fn into_sums(mut self, evaluator: &Evaluator) -> Sums {
        for (number, hidden) in self.hidden.iter().enumerate() {
            hidden.add_to_sums(number, &evaluator.bundles()[number], &mut self.sums);
        }
        self.sums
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

    /// Completes the tile's rows for cluster `j`, and notes what they weigh there.
    fn complete(&mut self, tile: &mut Tile, j: usize) {
        let (width, lane) = (padded(tile.density.mixture.width()), j % LANES);
        let fills = &tile.fills[j / LANES * tile.holes.len()..];
        for (at, &Incomplete { row, ref holes, .. }) in tile.incomplete.iter().enumerate() {
            for place in holes.clone() {
                tile.rows[row * width + tile.holes[place]] = fills[place][lane];
            }
            let (own, matters) =
                (&self.factors[row / LANES], tile.probability(row, j) > NEGLIGIBLE);
            let [count, distance] = &mut self.hidden[j / LANES].factors[at];
            count[lane] = if matters { own.count[row % LANES] } else { 0.0 };
            distance[lane] = if matters { own.distance[row % LANES] } else { 0.0 };
        }
    }
}
