//! Hard clusters of a few rows, for other methods to start from.

use super::search::{self, radius};
use super::settings::Settings;
use super::solver::problem::Problem;
use super::space::coordinates::Coordinates;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::Rows;

#[derive(Clone, Copy)]
pub struct Partitioner {
    pub k: usize,
    /// Of the indices; 0 for k-means.
    pub radius: f64,
    pub seed: u64,
    pub effort: Effort,
}

#[derive(Clone, Copy)]
pub enum Effort {
    /// That of a fit with no options.
    Default,
    /// The best of `count` runs, each stopped at a fall of `rtol` of its cost. Then `moves` of the
    /// local search, or if none are named, as many as it sees fit.
    Restarts { count: usize, rtol: f64, moves: Option<usize> },
}

impl Partitioner {
    /// A label for each row. The rows are finite and of moderate size: nothing is checked or copied.
    pub fn labels(self, x: Rows, sample: Sample, worker: Worker) -> Result<Vec<u32>> {
        let (space, defaults) =
            (Coordinates::new(x, sample), Settings::inner(self.k, self.radius, self.seed)?);
        let (solution, _) = match self.effort {
            Effort::Default => search::best(&Problem::plain(&space, defaults), worker)?,
            Effort::Restarts { count, rtol, moves } => {
                let settings = Settings {
                    n_init: count,
                    rtol,
                    n_refine: moves,
                    samples: false,
                    may_loosen: false,
                    ..defaults
                };
                radius::search(&Problem::plain(&space, settings), worker)?
            }
        };
        Ok(solution.labels)
    }
}
