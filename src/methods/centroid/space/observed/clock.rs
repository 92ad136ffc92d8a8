//! Lets a pass skip the rows that can have changed neither their label nor their side of the
//! trimming threshold.
//!
//! Let `rho` be the square root of a cost. A cluster's step moves no `rho` there by more than some
//! tick, and the threshold's moves by the longest tick at most. Each cluster's time adds up its own
//! ticks and the longest, and a row is due again when they may have used up its margin. Holes only
//! shorten a centre's step.
//!
//! A turning index changes `rho` in proportion, so with a lean the ticks hold up to some reach,
//! and a larger `rho` counts as that.

use crate::data::trim::{Bracket, TIED};
use crate::methods::centroid::clusters::Clusters;
use crate::numeric::linalg::{difference, dot};

/// Outweighs the rounding of the costs, and the allowance for ties at the threshold.
const MARGIN: f64 = 10.0 * TIED;
/// Outweighs the rounding of the clock itself.
const CLOCK_ROUNDING: f64 = 1e-14;
/// With a longer index, cancellation in `d + p` could pass the margin.
const LONGEST_INDEX: f64 = 0.9999;

pub struct Clock {
    clusters: Clusters,
    lean: bool,
    reach: f64,
    /// For each cluster. A row of it is due if its own time is no later.
    pub now: Vec<f64>,
    /// The latest step's longest shift and largest proportion.
    step: [f64; 2],
}

impl Clock {
    pub fn new(clusters: &Clusters, lean: bool, reach: f64) -> Self {
        Self {
            clusters: clusters.clone(),
            lean,
            reach,
            now: vec![0.0; clusters.k()],
            step: [0.0; 2],
        }
    }

    /// At other clusters, if the rows' times still mean something there.
    pub fn advanced(mut self, next: &Clusters, lean: bool) -> Option<Self> {
        let length = |vector: &[f64]| dot(vector, vector).sqrt();
        let (old, mut shift, mut turn) = (&self.clusters, 0.0_f64, 0.0_f64);
        let mut ticks = vec![0.0; next.k()];
        for (j, tick) in ticks.iter_mut().enumerate() {
            let mut moved = length(&difference(old.centers.row(j), next.centers.row(j)));
            if lean {
                let (u, v) = (old.indices.row(j), next.indices.row(j));
                let change = length(&difference(u, v)) / (1.0 - length(u));
                if length(u).max(length(v)) > LONGEST_INDEX || change >= 1.0 {
                    return None;
                }
                moved *= (1.0 + length(v)).sqrt();
                let turned = change / (1.0 + (1.0 - change).sqrt());
                (turn, *tick) = (turn.max(turned), turned * self.reach);
            }
            *tick += moved;
            shift = shift.max(moved);
        }
        let longest = ticks.iter().copied().fold(0.0, f64::max);
        for (now, tick) in self.now.iter_mut().zip(ticks) {
            *now = (*now + (tick + longest) * (1.0 + MARGIN)) * (1.0 + CLOCK_ROUNDING);
        }
        let holds = lean == self.lean && self.now.iter().all(|now| now.is_finite());
        holds.then(|| Self { clusters: next.clone(), step: [shift, turn], ..self })
    }

    /// The time until which two costs, one in cluster `label`, are sure to keep their order.
    #[inline(always)]
    pub fn due(&self, label: u32, [low, high]: [f64; 2]) -> f64 {
        let high = high.sqrt();
        let high = if high < self.reach { high } else { self.reach };
        self.now[label as usize] + (high * (1.0 - MARGIN) - low.sqrt() * (1.0 + MARGIN))
    }

    /// Where a threshold can have gone in the latest step.
    pub fn bracket(&self, threshold: f64) -> Bracket {
        let (rho, [shift, turn]) = (threshold.sqrt(), self.step);
        let change = shift + (turn + MARGIN) * rho;
        [(rho - change).max(0.0), rho + change].map(|rho| rho * rho)
    }
}
