//! Rows mapped by a kernel, seen only through their Gram matrix `G`.
//!
//! A vector is its `n` weights on the mapped rows followed by `G` times those weights, its
//! *image*. Adding and scaling vectors keeps the image right, so distances and inner products
//! never touch `G`, and a pass reads each of its rows at most once.

mod combine;
mod drift;
#[cfg(test)]
mod tests;
mod trimmed;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Partition, Pass, Probe, STRIP, Space, Ties};
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory;
use crate::kernel::gram::{RESOLUTION, TOLERANCE, indefinite, lost_digits, squared_distance};
use crate::methods::centroid::clusters::{Clusters, InnerProduct, Summary};
use crate::methods::centroid::expectile::step_center_less_rows;
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::loss::pull;
use crate::numeric::linalg::{Matrix, Rows, add_scaled, dot, spans};
use crate::numeric::simd::{Isa, vectorized};
pub use combine::bytes_per_run;
use combine::{add_all, add_members};

/// Rows whose costs are worked out together.
const TILE: usize = 64;
/// The share of its terms' lengths that rounding may leave of a sum that cancels: the root of
/// some hundred units in the last place, since lengths come from squares.
const CANCELLED: f64 = 2e-7;
/// Standard deviations of a squared length's noise that it must pass to be believed.
const NOISE_MARGIN: f64 = 30.0;
/// Digits count as lost if rounding passes this share of the cost...
const COST_SHARE: f64 = 0.1;
/// ...unless the cost is below this share of the squared gaps between centres, and as good as 0.
const GAP_SHARE: f64 = 1e-9;

pub struct Features<'a> {
    gram: Rows<'a>,
    pub diagonal: Vec<f64>,
    sample: Sample<'a>,
    lengths: Vec<f64>,
    /// The relative error of `G`'s entries, beyond double precision's.
    noise: f64,
    /// Whether the kernel is known to be positive semi-definite.
    trusted: bool,
    witness: Arc<OnceLock<drift::Witness>>,
}

/// For one cluster: `<c, c>`, `<u, c>`, and how far below 0 rounding may take a `d^2`. A centre
/// near the origin has the rounding of the longer rows that it is made of.
pub type Norms = [f64; 3];

/// `d^2` and `p` of a row with `<x, x>`, `<x, c>` and `<x, u>`. A negative `d^2` means that the
/// kernel is indefinite, unless it is `trusted` not to be.
#[inline(always)]
pub fn residual(
    own: f64,
    with_center: f64,
    with_index: f64,
    norms: Norms,
    trusted: bool,
) -> [f64; 2] {
    let square = squared_distance(own, with_center, norms[0]);
    let square = if square < 0.0 && (trusted || square >= -norms[2]) { 0.0 } else { square };
    // Near the centre rounding can break Cauchy-Schwarz.
    let distance = square.max(0.0).sqrt();
    [square, (with_index - norms[1]).max(-distance).min(distance)]
}

impl<'a> Features<'a> {
    /// Only a kernel that is not trusted has `noise`.
    pub fn new(gram: Rows<'a>, sample: Sample<'a>, noise: Option<f64>) -> Self {
        let diagonal: Vec<f64> = (0..gram.n).map(|i| gram.row(i)[i]).collect();
        let lengths = diagonal.iter().map(|own| own.abs().sqrt()).collect();
        Self {
            gram,
            diagonal,
            sample,
            lengths,
            noise: noise.unwrap_or(0.0),
            trusted: noise.is_none(),
            witness: Arc::default(),
        }
    }

    /// The lengths of the weighted rows that add up to a vector.
    fn terms(&self, a: &[f64]) -> impl Iterator<Item = f64> {
        a.iter().zip(&self.lengths).map(|(weight, length)| weight.abs() * length)
    }

    /// Fails if rounding is a real part of the rows' distances from their centres.
    pub fn check_digits(&self, clusters: &Clusters, labels: &[u32]) -> Result<()> {
        let (norms, centers) = (self.norms(clusters), &clusters.centers);
        let (mut rounding, mut squares, mut gaps) = (0.0, 0.0, 0.0);
        for (i, &j) in labels.iter().enumerate() {
            let (j, weight, own) = (j as usize, self.sample.weight(i), self.diagonal[i].abs());
            let square = |j| self.residual(clusters, &norms, i, j)[0];
            // This is linear in the distance, and so still shows one whose square was lost.
            let is_apart = (own - centers.row(j)[self.gram.n + i]).abs() > CANCELLED.powi(2) * own;
            if square(j) > 0.0 || is_apart {
                let others = (0..centers.n).filter(|&other| other != j);
                rounding += weight * 2.0 * RESOLUTION * own;
                squares += weight * square(j);
                gaps += weight * others.map(square).reduce(f64::min).unwrap_or(0.0);
            }
        }
        if rounding > (COST_SHARE * squares).max(GAP_SHARE * gaps) {
            Err(lost_digits())
        } else {
            Ok(())
        }
    }

    pub fn norms(&self, clusters: &Clusters) -> Vec<Norms> {
        let of = |c: &[f64], u: &[f64]| {
            let reach: f64 = if self.trusted { 0.0 } else { self.terms(c).sum() };
            [self.inner(c, c), self.inner(u, c), TOLERANCE * reach * reach]
        };
        (0..clusters.k()).map(|j| of(clusters.centers.row(j), clusters.indices.row(j))).collect()
    }

    #[inline(always)]
    fn residual(&self, clusters: &Clusters, norms: &[Norms], i: usize, j: usize) -> [f64; 2] {
        let at = (2 * j + 1) * self.gram.n + i;
        residual(
            self.diagonal[i],
            clusters.centers.values[at],
            clusters.indices.values[at],
            norms[j],
            self.trusted,
        )
    }

    /// Each cluster's costs for some rows. A negative `d^2` stands in for its cost, and so wins.
    fn costs(
        &self,
        clusters: &Clusters,
        norms: &[Norms],
        rows: Range<usize>,
        pass: Pass,
        out: &mut [[f64; TILE]],
    ) {
        let (own, trusted) = (&self.diagonal[rows.clone()], self.trusted);
        let images = self.gram.n + rows.start..self.gram.n + rows.end;
        vectorized!(Isa::current(), _simd => {
            for (j, (out, &norms)) in out.iter_mut().zip(norms).enumerate() {
                let center = &clusters.centers.row(j)[images.clone()];
                let index = &clusters.indices.row(j)[images.clone()];
                for (((out, &own), &center), &index) in out.iter_mut().zip(own).zip(center).zip(index) {
                    let [square, p] = residual(own, center, index, norms, trusted);
                    *out = if pass == Pass::Means || square < 0.0 { square } else { cost(square, p) };
                }
            }
        })
    }
}

impl InnerProduct for Features<'_> {
    fn inner(&self, a: &[f64], b: &[f64]) -> f64 {
        dot(&a[..self.gram.n], &b[self.gram.n..])
    }

    /// Large weights can cancel to a short vector, and the rounding of an inner product follows them.
    fn rounding(&self, a: &[f64]) -> f64 {
        let squares: f64 = self.terms(a).map(|term| term * term).sum();
        CANCELLED * self.terms(a).sum::<f64>() + (NOISE_MARGIN * self.noise * squares).sqrt()
    }

    fn has_drifted(&self, a: &[f64]) -> bool {
        self.witness.get().is_some_and(|witness| witness.doubts(self, a))
    }
}

impl Space for Features<'_> {
    fn sample(&self) -> &Sample<'_> {
        &self.sample
    }

    fn width(&self) -> usize {
        2 * self.gram.n
    }

    fn work(&self, k: usize) -> f64 {
        self.gram.n as f64 * (4 * self.gram.n + 100 * k) as f64
    }

    fn probe_work(&self) -> f64 {
        (4 * STRIP * self.gram.n) as f64
    }

    fn points(&self, rows: &[usize], worker: Worker) -> Result<Matrix> {
        let copy = |i: usize, out: &mut [f64]| {
            out[i] = 1.0;
            self.gram.copy_row(i, &mut out[self.gram.n..]);
        };
        self.sample.fetch(rows, self.width(), copy, worker)
    }

    fn probe<'a>(&'a self, points: &Matrix) -> Result<Probe<'a>> {
        let norms: Vec<f64> =
            (0..points.n).map(|j| self.inner(points.row(j), points.row(j))).collect();
        let points = points.clone();
        Ok(Box::new(move |rows, out| {
            for (lane, &norm) in norms.iter().enumerate().take(STRIP) {
                let image = &points.row(lane)[self.gram.n..];
                for (i, out) in rows.clone().zip(&mut *out) {
                    out[lane] = squared_distance(self.diagonal[i], image[i], norm).max(0.0);
                }
            }
        }))
    }

    fn per_row(
        &self,
        clusters: &Clusters,
        labels: &[u32],
        value: fn(f64, f64) -> f64,
        _: Worker,
    ) -> Result<Vec<f64>> {
        let norms = self.norms(clusters);
        let residuals =
            labels.iter().enumerate().map(|(i, &j)| self.residual(clusters, &norms, i, j as usize));
        Ok(residuals.map(|[square, p]| value(square.max(0.0), p)).collect())
    }

    fn partition(&self, ties: Ties) -> Result<Box<dyn Partition + '_>> {
        Ok(Box::new(FeaturePartition {
            space: self,
            ties,
            labels: memory::zeroed(self.gram.n)?,
            running: None,
        }))
    }
}

/// A row that changed cluster, and the cluster that it left.
type Move = (usize, usize);

struct FeaturePartition<'a> {
    space: &'a Features<'a>,
    ties: Ties,
    labels: Vec<u32>,
    running: Option<Running>,
}

/// Each cluster's weighted sum of rows, kept up to date from the rows that move.
struct Running {
    sums: Matrix,
    /// The weighted length of all that has entered or left, which bounds the rounding.
    turnover: Vec<f64>,
}

impl FeaturePartition<'_> {
    /// Returns each row's `[d^2, p]` in its cluster, and the moves.
    fn assign(&mut self, clusters: &Clusters, pass: Pass) -> Result<(Vec<[f64; 2]>, Vec<Move>)> {
        let (space, norms) = (self.space, self.space.norms(clusters));
        let (mut residuals, mut moves) =
            (memory::zeroed::<[f64; 2]>(self.labels.len())?, Vec::new());
        if pass != Pass::Held {
            let mut costs = memory::zeroed::<[f64; TILE]>(clusters.k())?;
            for rows in spans(0..self.labels.len(), TILE) {
                space.costs(clusters, &norms, rows.clone(), pass, &mut costs);
                for (at, i) in rows.enumerate() {
                    let label = self.ties.choose(i, costs.iter().map(|costs| costs[at])).0;
                    let before = std::mem::replace(&mut self.labels[i], label);
                    if before != label && space.sample.weight(i) > 0.0 {
                        moves.push((i, before as usize));
                    }
                }
            }
        }
        let mut lowest = 0.0_f64;
        for (i, &label) in self.labels.iter().enumerate() {
            residuals[i] = space.residual(clusters, &norms, i, label as usize);
            lowest = lowest.min(residuals[i][0]);
        }
        if lowest < 0.0 { Err(indefinite(lowest)) } else { Ok((residuals, moves)) }
    }

    fn find_means(&mut self, moves: &[Move], sums: &mut Summary, worker: Worker) -> Result<()> {
        let (space, k) = (self.space, sums.counts.len());
        let length = |i: usize| space.sample.weight(i) * space.lengths[i];
        let mut lengths = vec![0.0; k];
        self.labels.iter().enumerate().for_each(|(i, &j)| lengths[j as usize] += length(i));
        let mut members = vec![Vec::new(); k];
        let mut kept = self.running.take().filter(|_| 2 * moves.len() < self.labels.len());
        if let Some(running) = &mut kept {
            for &(i, before) in moves {
                for (j, sign) in [(before, -1.0), (self.labels[i] as usize, 1.0)] {
                    members[j].push((i, [sign * space.sample.weight(i), 0.0]));
                    running.turnover[j] += length(i);
                }
            }
        }
        let trusted = |running: &Running| {
            running.turnover.iter().zip(&lengths).all(|(all, left)| *all <= 30.0 * left)
        };
        let mut running = match kept.filter(trusted) {
            Some(running) => running,
            None => {
                members.iter_mut().for_each(Vec::clear);
                for (i, &j) in self.labels.iter().enumerate() {
                    members[j as usize].push((i, [space.sample.weight(i), 0.0]));
                }
                Running { sums: Matrix::zeros(k, space.width())?, turnover: lengths }
            }
        };
        // The second sums get factors of zero, so any matrix will do.
        add_members(
            Isa::current(),
            space.gram,
            &members,
            [&mut running.sums, &mut sums.targets],
            worker,
        )?;
        for j in (0..k).filter(|&j| sums.counts[j] > 0.0) {
            let means = sums.targets.row_mut(j).iter_mut().zip(running.sums.row(j));
            means.for_each(|(mean, sum)| *mean = sum / sums.weights[j]);
        }
        self.running = Some(running);
        Ok(())
    }

    fn find_descent(
        &self,
        clusters: &Clusters,
        residuals: &[[f64; 2]],
        sums: &mut Summary,
        worker: Worker,
    ) -> Result<()> {
        let k = clusters.k();
        let (mut terms, mut pulls) = (Vec::with_capacity(residuals.len()), vec![0.0; k]);
        for (i, (&j, &[square, p])) in self.labels.iter().zip(residuals).enumerate() {
            let (j, weight, distance) = (j as usize, self.space.sample.weight(i), square.sqrt());
            terms.push((j, [0.0; 2]));
            if weight * distance > 0.0 {
                let pull = weight * pull(distance, p) / sums.weights[j];
                terms[i].1 = [pull, weight * distance];
                pulls[j] += pull;
                sums.distances[j] += weight * distance;
            }
        }
        for j in (0..k).filter(|&j| sums.counts[j] > 0.0) {
            let (center, index) = (sums.targets.row_mut(j), clusters.indices.row(j));
            step_center_less_rows(center, pulls[j], index, sums.distances[j], sums.weights[j]);
            add_scaled(sums.skews.row_mut(j), -sums.distances[j], clusters.centers.row(j));
        }
        add_all(
            Isa::current(),
            self.space.gram,
            &terms,
            [&mut sums.targets, &mut sums.skews],
            worker,
        )?;
        self.space.mend_drift(sums, worker)
    }

    fn sum_up(
        &mut self,
        clusters: &Clusters,
        pass: Pass,
        residuals: &[[f64; 2]],
        moves: &[Move],
        worker: Worker,
    ) -> Result<Summary> {
        let mut sums =
            Summary { moved: moves.len() as f64, ..Summary::empty(clusters, pass != Pass::Means)? };
        for (i, (&j, &[square, p])) in self.labels.iter().zip(residuals).enumerate() {
            let (j, weight) = (j as usize, self.space.sample.weight(i));
            sums.counts[j] += f64::from(u8::from(weight > 0.0));
            sums.weights[j] += weight;
            sums.costs[j] += weight * if pass == Pass::Means { square } else { cost(square, p) };
        }
        if pass == Pass::Means {
            self.find_means(moves, &mut sums, worker)?;
        } else {
            self.running = None;
            self.find_descent(clusters, residuals, &mut sums, worker)?;
        }
        Ok(sums)
    }
}

impl Partition for FeaturePartition<'_> {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Summary> {
        let (residuals, moves) = self.assign(clusters, pass)?;
        self.sum_up(clusters, pass, &residuals, &moves, worker)
    }

    fn labels(&self) -> &[u32] {
        &self.labels
    }
}
