//! What is being minimised, and where a run ended.

use super::indexing::Indexing;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::settings::Settings;
use crate::methods::centroid::space::{Space, Ties};
use crate::numeric::linalg::Matrix;

/// What is being minimised, and how. A copy with other settings is another problem on the same rows.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub space: &'a dyn Space,
    pub settings: Settings<'a>,
    pub indexing: &'a Indexing<'a>,
    /// The caller's first centres, as vectors of the space.
    pub start: Option<&'a Matrix>,
    /// The caller's first indices, likewise.
    pub start_indices: Option<&'a Matrix>,
    pub runs_at_once: usize,
}

impl<'a> Problem<'a> {
    /// Runs go side by side, each on one thread, if a pass is less work than this. Above it, sharing
    /// each pass balances the threads better.
    pub const LARGE_PASS: f64 = 1e8;

    /// With no given start, indices that follow the best response, and one run at a time.
    pub fn plain(space: &'a dyn Space, settings: Settings<'a>) -> Self {
        let indexing = &Indexing::BestResponse;
        Self { space, settings, indexing, start: None, start_indices: None, runs_at_once: 1 }
    }

    /// Without a lean, the loop is Lloyd's algorithm.
    pub fn leans(&self) -> bool {
        let settings = &self.settings;
        settings.radius > 0.0
            || settings.index_callbacks.is_some()
            || (settings.published && settings.method.leans())
    }

    /// Whether the solver can start from any centres and indices, and never raises the cost.
    pub fn descends(&self) -> bool {
        self.settings.index_callbacks.is_none() && !(self.settings.published && self.leans())
    }

    /// The fall in the total cost that counts as none.
    pub fn tolerance(&self, cost: f64) -> f64 {
        let unit = self.settings.method.objective_unit(self.space.sample().total_weight);
        self.settings.tol / unit + self.settings.rtol * cost
    }
}

/// Where a run ended.
#[derive(Clone)]
pub struct Solution {
    pub clusters: Clusters,
    /// Where the centres would go next: without a lean, the means.
    pub targets: Matrix,
    pub labels: Vec<u32>,
    /// The weighted sum of all rows' costs.
    pub cost: f64,
    pub radius: f64,
    pub n_iter: usize,
    pub converged: bool,
    pub ties: Ties,
    /// Passes over the rows that it took to find, those of the runs that it beat included.
    pub passes: usize,
}

/// A cost rounded to nine digits, so that rounding does not decide between equal solutions.
pub fn comparable(cost: f64) -> u64 {
    (cost.max(0.0).to_bits() + (1 << 21)) >> 22
}
