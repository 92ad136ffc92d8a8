//! A mixture's memory of earlier rows: the sums that they would give if it fitted them exactly.
//! Adding a batch's sums and taking one step is the online EM of Cappé and Moulines (2009),
//! "On-line expectation-maximization algorithm for latent data models".

use crate::methods::mixture::density::{Density, peak_derivatives, volume_slope};
use crate::methods::mixture::sums::{Moment, Sums, Totals};
use crate::numeric::linalg::add_scaled;

/// Even a cluster that has been forgotten stands for this many rows, so that it stays where it is.
const LEAST_ROWS: f64 = 1e-3;

impl Sums {
    /// Adds the sums of `rows` rows whose step would leave `density` as it is.
    pub fn add_earlier(&mut self, density: &Density, rows: f64) {
        let (width, degrees) = (density.mixture.width(), density.mixture.degrees);
        let (m, mut tail_slope, mut tail_curvature) = (width as f64, 0.0, 0.0);
        if degrees.is_finite() {
            // `cost / (cost + nu)` has a beta distribution, whose moments give these means.
            tail_slope = -peak_derivatives(degrees, m).0;
            tail_curvature =
                tail_slope + m * (m + 2.0) / (2.0 * (m + degrees + 2.0)) - m * m / (m + degrees);
        }
        for (j, (cluster, own)) in density.clusters().enumerate() {
            let count = (rows * cluster.share).max(LEAST_ROWS);
            // The pull and the distance are rough: they set the step's length, but not where it is 0.
            let distance = count * m.sqrt();
            self.observed[width] += count;
            self.levels.column_mut(j).axpy(count, &cluster.chances, 1.0);
            self.totals[j] += Totals {
                count,
                weight: count,
                pull: count,
                distance,
                tail_slope: count * tail_slope,
                tail_curvature: count * tail_curvature,
            };
            let slope = volume_slope(cluster.index.norm_squared(), m);
            let direction = own.direction.as_slice();
            add_scaled(self.first_mut(j, Moment::Pull), -distance / 2.0, direction);
            add_scaled(self.first_mut(j, Moment::Weight), -distance / 2.0, direction);
            add_scaled(self.first_mut(j, Moment::Distance), -2.0 * count * slope, direction);
            let columns = cluster.root.transpose();
            for a in 0..width {
                for b in 0..=a {
                    let scatter = columns.column(a).dot(&columns.column(b));
                    let entry = count * (scatter + slope * direction[a] * direction[b]);
                    self.add_to_second(j, (a, b), if a == b { entry / 2.0 } else { entry });
                }
            }
        }
    }
}
