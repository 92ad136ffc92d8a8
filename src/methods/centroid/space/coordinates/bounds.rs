//! Bounds that let a pass skip rows whose label cannot have changed (Hamerly 2010, "Making k-means
//! even faster").
//!
//! They bound `rho`, the square root of the cost: from above in the row's own cluster, and from
//! below in all others. `rho` obeys the triangle inequality, and is at most `sqrt(1 + |u|)` times
//! the distance, which holes only shorten.
//! When `u` becomes `v`, a cost changes by a factor within `1 +- |v - u| / (1 - |u|)`.

use crate::error::Result;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::simd::screen::{BATCH, IN_ORDER, Screen, Tile, Verdicts};
use crate::numeric::linalg::{Data, dot, spans, squared_distance};
use crate::numeric::simd::Isa;

/// Above and below, in the units of the latest screen. Zeros prove nothing.
pub type Bounds = [f32; 2];

/// Among many clusters in many columns, rows lie too near to borders for bounds to prove much.
pub fn bounds_prove_little(k: usize, d: usize) -> bool {
    k >= 96 && d >= 16
}

/// Outweighs the rounding of one update in `f32`, and that of the costs in `f64`.
const MARGIN: f64 = 1e-6;

/// What a row's lower bound is a bound on.
#[derive(Clone, Copy, PartialEq)]
pub enum Rivals {
    /// The other clusters.
    Plain,
    /// The same, among rows that a screen can read.
    Screened,
    /// Those, and the threshold for outliers, which any cluster's move may lower.
    WithThreshold,
}

/// For each cluster, how its rows' bounds loosen: two factors, then two terms.
pub struct Loosening {
    entries: Vec<[f32; 4]>,
    /// A screen of the few centres that moved far, and what turns its units into those of the bounds.
    /// Rows are measured against these, so their moves loosen no bound.
    movers: Option<(Screen, f32)>,
}

impl Loosening {
    /// Forgets all bounds.
    pub fn total(k: usize) -> Self {
        Self { entries: vec![[0.0; 4]; k], movers: None }
    }

    /// Each set of clusters comes with the scale of its screen.
    pub fn between(
        old: &Clusters,
        old_scale: f64,
        new: &Clusters,
        scale: f64,
        lean: bool,
        rivals: Rivals,
    ) -> Result<Self> {
        let k = new.k();
        let distance = |a: &[f64], b: &[f64]| squared_distance(a, b).sqrt();
        let (mut drifts, mut turns) = (vec![0.0; k], vec![0.0; k]);
        for j in 0..k {
            drifts[j] =
                distance(old.centers.row(j), new.centers.row(j)) * scale * (1.0 + MARGIN) + 1e-30;
            if lean {
                let (u, v) = (old.indices.row(j), new.indices.row(j));
                let (u_norm, v_norm) = (dot(u, u).sqrt(), dot(v, v).sqrt());
                if u_norm.max(v_norm) > 0.9999 {
                    // Cancellation in `d + p` could pass the margin.
                    return Ok(Self::total(k));
                }
                drifts[j] *= (1.0 + v_norm).sqrt();
                turns[j] = distance(u, v) / (1.0 - u_norm);
            }
        }
        let units = scale / old_scale;
        if !(1e-6..1e6).contains(&units) {
            return Ok(Self::total(k));
        }
        let (mut unmeasured, mut movers) = (drifts.clone(), None);
        if let Some(far) =
            few_movers(&drifts, new.centers.d).filter(|_| !lean && rivals == Rivals::Screened)
        {
            let mut screen = Screen::new(
                &new.centers.rows().select(far.iter().copied())?,
                None,
                &vec![1.0; far.len()],
            )?;
            screen.bounds_all = true;
            // Both scales are powers of two.
            let units = (scale / screen.scale) as f32;
            if units.is_normal() {
                far.into_iter().for_each(|j| unmeasured[j] = 0.0);
                movers = Some((screen, units));
            }
        }
        let (worst_drift, worst_turn) = (largest_other(&unmeasured), largest_other(&turns));
        let entry = |j: usize| {
            let grow = units * (1.0 + turns[j]).sqrt() * (1.0 + MARGIN);
            let spared = if rivals == Rivals::WithThreshold { k } else { j };
            let shrink = units * (1.0 - worst_turn(spared)).max(0.0).sqrt() * (1.0 - MARGIN);
            [grow, shrink, drifts[j], -worst_drift(spared)].map(|value| value as f32)
        };
        Ok(Self { entries: (0..k).map(entry).collect(), movers })
    }

    /// Lowers the lower bounds of `x` to the centres that [`Self::apply`] takes as measured.
    pub fn measure(
        &self,
        isa: Isa,
        x: Data,
        bounds: &mut [Bounds],
        tile: &mut Tile,
        verdicts: &mut Verdicts,
    ) {
        let Some((screen, units)) = &self.movers else { return };
        for (batch, bounds) in spans(0..x.shape().0, BATCH).zip(bounds.chunks_mut(BATCH)) {
            screen.judge(
                isa,
                x.slice(batch),
                &IN_ORDER[..bounds.len()],
                &IN_ORDER[BATCH..],
                tile,
                verdicts,
            );
            for (bounds, lower) in bounds.iter_mut().zip(verdicts.lower) {
                // Back in the old units, which without a lean all clusters convert alike.
                let lower = lower * units / self.entries[0][0];
                bounds[1] = if lower >= bounds[1] { bounds[1] } else { lower };
            }
        }
    }

    /// Loosens the bounds, and lists the rows whose label they no longer prove.
    pub fn apply<'a>(
        &self,
        labels: &[u32],
        bounds: &mut [Bounds],
        doubtful: &'a mut [u32],
    ) -> &'a [u32] {
        let mut count = 0;
        for (row, (&label, bounds)) in labels.iter().zip(bounds).enumerate() {
            let [grow, shrink, rise, fall] = self.entries[label as usize];
            *bounds = [bounds[0] * grow + rise, bounds[1] * shrink + fall];
            let proven = bounds[0] < bounds[1];
            // Written without a branch, which would be mispredicted half the time.
            doubtful[count] = row as u32;
            count += usize::from(!proven);
        }
        &doubtful[..count]
    }
}

/// The centres that moved far, if they are few among many and a row costs enough to screen.
fn few_movers(drifts: &[f64], d: usize) -> Option<Vec<usize>> {
    /// Of the longest move: less than this loosens the bounds too little to matter.
    const SLIGHT: f64 = 1e-3;
    if !bounds_prove_little(drifts.len(), d) {
        return None;
    }
    let longest = drifts.iter().copied().fold(0.0, f64::max);
    let far = Vec::from_iter((0..drifts.len()).filter(|&j| drifts[j] > SLIGHT * longest));
    (!far.is_empty() && 3 * far.len() <= drifts.len()).then_some(far)
}

/// For each position, the largest of the non-negative `values` elsewhere.
fn largest_other(values: &[f64]) -> impl Fn(usize) -> f64 {
    let top = (0..values.len()).fold(0, |top, j| if values[j] > values[top] { j } else { top });
    let second = (0..values.len()).filter(|&j| j != top).map(|j| values[j]).fold(0.0, f64::max);
    move |j| if j == top { second } else { values[top] }
}
