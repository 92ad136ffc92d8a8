//! From each point's neighbours to a weighted graph, with the local scale of Zelnik-Manor and
//! Perona (2004).

use super::anchors::Anchors;
use super::graph::{Graph, Lists};
use super::nearest::Neighbor;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::quantiles::median;

/// A point's scale is the root mean square distance to this many neighbours. That is close to the
/// paper's distance to the seventh, and varies less by chance.
const SCALE_NEIGHBORS: usize = 13;
/// An edge that would weigh less than `exp(-FAINTEST)` is cut: the eigenvalue that it gives could
/// hardly be told from 0. An edge to one of the very nearest gets that weight instead, so that a
/// lone outlier is no piece of its own.
const FAINTEST: f64 = 25.0;
/// Spacings count for density within this factor of their median, and masses down to this share of
/// the greatest. Beyond, the lightest points would be lost in the rounding of the heaviest.
const SCALE_RANGE: f64 = 100.0;
const LIGHTEST: f64 = 1e-12;
/// For distinct rows whose squared distance underflows.
const SMALLEST_SCALE: f64 = 1e-150;

/// Neighbours at distance `d` with scales `s` and `t` weigh
/// `exp(-d^2 / (width^2 s t)) / max(s, t)^density_power`.
#[derive(Clone, Copy)]
pub struct Weighting {
    pub width: f64,
    /// A local scale alone hides the valleys in the density. This brings them back.
    pub density_power: i32,
}

impl Weighting {
    /// For lumpy clusters, which the density would break up.
    pub const EVEN: Self = Self { width: 0.6, density_power: 0 };
}

/// What the graphs of all weightings share.
pub struct Neighborhoods<'a> {
    /// `count` for each point, nearest first.
    lists: Vec<Neighbor>,
    count: usize,
    /// How many of a point's nearest it is never cut from.
    firm: usize,
    scales: Vec<f64>,
    /// The scales as they would be if each point were spread into as many as it weighs.
    spacings: Vec<f64>,
    masses: &'a [f64],
}

impl<'a> Neighborhoods<'a> {
    pub fn new(lists: Vec<Neighbor>, anchors: &'a Anchors, k: usize) -> Self {
        let masses = &anchors.masses;
        let count = lists.len() / masses.len();
        // With few rows, the scale must not reach past a cluster of average size.
        let used = count.min(SCALE_NEIGHBORS).max(count / 3).min(masses.len() / k - 1).max(1);
        let scale = |list: &[Neighbor]| {
            let sum: f64 = list[..used].iter().map(|other| other.squared).sum();
            (sum / used as f64).sqrt().max(SMALLEST_SCALE)
        };
        let scales: Vec<f64> = lists.chunks(count).map(scale).collect();
        // By a geometric mean, so that one heavy row does not make a peak.
        let logs = Vec::from_iter(masses.iter().map(|&mass| libm::log(mass)));
        let spacing = |(list, scale): (&[Neighbor], &f64)| {
            let sum: f64 = list[..used].iter().map(|other| logs[other.point as usize]).sum();
            scale * libm::exp(-sum / (used * anchors.points.d.max(2)) as f64)
        };
        let spacings = lists.chunks(count).zip(&scales).map(spacing).collect();
        Self { lists, count, firm: used.div_ceil(2), scales, spacings, masses }
    }

    /// The scale that a tenth of the points lie below.
    pub fn dense_scale(&self) -> f64 {
        *self.scales.clone().select_nth_unstable_by(self.scales.len() / 10, f64::total_cmp).1
    }

    /// Two points are joined if either is a neighbour of the other. An edge also weighs the
    /// geometric mean of their masses, so that a point's degree goes with its mass.
    pub fn graph(&self, weighting: Weighting, worker: Worker) -> Result<Graph> {
        let Weighting { width, density_power } = weighting;
        let (scales, usual_spacing) = (&self.scales, median(&mut self.spacings.clone()));
        let density = |spacing: &f64| {
            let ratio = (usual_spacing / spacing).clamp(SCALE_RANGE.recip(), SCALE_RANGE);
            (0..density_power).map(|_| ratio).product()
        };
        let densities: Vec<f64> = self.spacings.iter().map(density).collect();
        let heaviest = self.masses.iter().copied().fold(0.0, f64::max);
        let roots: Vec<f64> =
            self.masses.iter().map(|mass| (mass / heaviest).max(LIGHTEST).sqrt()).collect();

        let mut edges = Lists::default();
        for (i, list) in self.lists.chunks(self.count).enumerate() {
            worker.check()?;
            edges.push(list.iter().enumerate().filter_map(
                |(rank, &Neighbor { squared, point })| {
                    let j = point as usize;
                    let back = Neighbor { squared, point: i as u32 };
                    let among_nearest =
                        |count: usize| back <= self.lists[j * self.count + count - 1];
                    if j < i && among_nearest(self.count) {
                        return None;
                    }
                    let exponent = squared / (width * width * scales[i] * scales[j]);
                    (exponent < FAINTEST || rank < self.firm || among_nearest(self.firm)).then(
                        || {
                            let closeness = libm::exp(-exponent.min(FAINTEST));
                            (
                                point,
                                closeness * densities[i].min(densities[j]) * roots[i] * roots[j],
                            )
                        },
                    )
                },
            ));
        }
        // A row that is repeated often enough can be a cluster, as so many close rows could.
        let usual_mass = median(&mut roots.clone()).powi(2);
        let spare = |root: f64| (root * root - SCALE_NEIGHBORS as f64 * usual_mass).max(0.0);
        let loops = roots.iter().zip(&densities).map(|(&root, density)| spare(root) * density);
        Ok(Graph::new(edges, loops.collect()))
    }
}
