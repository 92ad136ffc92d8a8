//! Bounds that let a pass skip rows whose label cannot have changed (Hamerly 2010, "Making k-means
//! even faster").
//!
//! They bound `rho`, the square root of the cost: from above in the row's own cluster, and from
//! below in all others. `rho` obeys the triangle inequality, and is at most `sqrt(1 + |u|)` times
//! the distance. When `u` becomes `v`, a cost changes by a factor within `1 +- |v - u| / (1 - |u|)`.

use crate::family::Clusters;
use crate::linalg::dot;

/// Above and below, in the units of the latest screen. Zeros prove nothing.
pub type Bounds = [f32; 2];

/// Outweighs the rounding of one update in `f32`, and that of the costs in `f64`.
const MARGIN: f64 = 1e-6;

/// For each cluster, how its rows' bounds loosen: two factors, then two terms.
pub struct Loosening(Vec<[f32; 4]>);

impl Loosening {
    /// Forgets all bounds.
    pub fn total(k: usize) -> Self {
        Self(vec![[0.0; 4]; k])
    }

    /// Each set of clusters comes with the scale of its screen.
    pub fn between(
        (old, old_scale): (&Clusters, f64),
        (new, scale): (&Clusters, f64),
        lean: bool,
    ) -> Self {
        let k = new.k();
        let distance = |a: &[f64], b: &[f64]| {
            let step = crate::linalg::difference(a, b);
            dot(&step, &step).sqrt()
        };
        let (mut drifts, mut turns) = (vec![0.0; k], vec![0.0; k]);
        for j in 0..k {
            drifts[j] =
                distance(old.centers.row(j), new.centers.row(j)) * scale * (1.0 + MARGIN) + 1e-30;
            if lean {
                let (u, v) = (old.indices.row(j), new.indices.row(j));
                let (u_norm, v_norm) = (dot(u, u).sqrt(), dot(v, v).sqrt());
                if u_norm.max(v_norm) > 0.9999 {
                    // Cancellation in `d + p` could pass the margin.
                    return Self::total(k);
                }
                drifts[j] *= (1.0 + v_norm).sqrt();
                turns[j] = distance(u, v) / (1.0 - u_norm);
            }
        }
        let units = scale / old_scale;
        if !(1e-6..1e6).contains(&units) {
            return Self::total(k);
        }
        let (worst_drift, worst_turn) = (largest_other(&drifts), largest_other(&turns));
        let entry = |j: usize| {
            let grow = units * (1.0 + turns[j]).sqrt() * (1.0 + MARGIN);
            let shrink = units * (1.0 - worst_turn(j)).max(0.0).sqrt() * (1.0 - MARGIN);
            [grow, shrink, drifts[j], -worst_drift(j)].map(|value| value as f32)
        };
        Self((0..k).map(entry).collect())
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
            let [grow, shrink, rise, fall] = self.0[label as usize];
            *bounds = [bounds[0] * grow + rise, bounds[1] * shrink + fall];
            let proven = bounds[0] < bounds[1];
            // Written without a branch, which would be mispredicted half the time.
            doubtful[count] = row as u32;
            count += usize::from(!proven);
        }
        &doubtful[..count]
    }
}

/// For each position, the largest of the non-negative `values` elsewhere.
fn largest_other(values: &[f64]) -> impl Fn(usize) -> f64 {
    let top = (0..values.len()).fold(0, |top, j| if values[j] > values[top] { j } else { top });
    let second = (0..values.len()).filter(|&j| j != top).map(|j| values[j]).fold(0.0, f64::max);
    move |j| if j == top { second } else { values[top] }
}
