//! Hard partitions of the pilot, from which mixtures start.

use super::columns::Distribution;
use super::pilot::Pilot;
use crate::error::Result;
use crate::exec::Worker;
use crate::linalg::{Matrix, Rows};
use crate::params::{Given, Method, Options};
use crate::search::radius;
use crate::solver::indexing::Indexing;
use crate::solver::problem::Problem;
use crate::space::coordinates::Coordinates;

/// How the pilot's rows are shown to a hard method. None merges rows that differ.
#[derive(Clone, Copy)]
pub enum View {
    Standard,
    Ranks,
    Squashed,
}

#[derive(Clone, Copy)]
pub struct Recipe {
    pub view: View,
    pub radius: f64,
}

/// A start need not be exact: these are the hard method's `n_init` and `rtol`.
const RESTARTS: i64 = 3;
const TOLERANCE: f64 = 1e-4;

/// The starts, in turn.
pub const RECIPES: [Recipe; 4] = [
    Recipe { view: View::Standard, radius: 0.7 },
    Recipe { view: View::Ranks, radius: 0.0 },
    Recipe { view: View::Squashed, radius: 0.0 },
    Recipe { view: View::Standard, radius: 0.0 },
];

impl View {
    fn show(self, pilot: &Pilot) -> Result<Matrix> {
        let mut shown = Matrix::zeros(pilot.x.n, pilot.columns.len())?;
        for (at, (&kept, column)) in pilot.frame.kept.iter().zip(&pilot.columns).enumerate() {
            let values = Distribution::of_column(&pilot.x, kept, &pilot.counts);
            let rank = values.ranks();
            for row in 0..shown.n {
                let value = Some(pilot.x.row(row)[kept]).filter(|value| !value.is_nan());
                let value = value.unwrap_or(column.median);
                let tame = value.clamp(column.fences.0, column.fences.1);
                let standard = (tame - column.median) / column.deviation
                    + libm::asinh(libm::asinh((value - tame) / column.deviation));
                shown.row_mut(row)[at] = match self {
                    Self::Standard => standard,
                    Self::Ranks => rank(value),
                    Self::Squashed => libm::asinh(standard),
                };
            }
        }
        Ok(shown)
    }
}

impl Recipe {
    pub fn labels(self, pilot: &Pilot, k: usize, seed: u64, worker: Worker) -> Result<Vec<u32>> {
        let shown = self.view.show(pilot)?;
        let mut options = Options::new(Method::Expectile, k, None)?;
        options.set("index_radius", Given::Double(self.radius))?;
        options.set("seed", Given::Int(seed.cast_signed()))?;
        options.set("n_init", Given::Int(RESTARTS))?;
        options.set("rtol", Given::Double(TOLERANCE))?;
        let problem = Problem {
            space: &Coordinates::new(shown.rows(), pilot.sample()),
            settings: options.settings()?,
            indexing: &Indexing::BestResponse,
            start: None,
            start_indices: None,
            runs_at_once: 1,
        };
        Ok(radius::search(&problem, worker)?.0.labels)
    }
}

/// The centre nearest to each row, by the cells that both have.
pub fn nearest(x: Rows, centers: Rows) -> Vec<u32> {
    let label = |row: usize| {
        let square = |j: usize| -> f64 {
            let gaps = x.row(row).iter().zip(centers.row(j)).map(|(a, b)| (a - b) * (a - b));
            gaps.filter(|gap| !gap.is_nan()).sum()
        };
        let squares = (0..centers.n).map(|j| (square(j), j as u32));
        squares.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1)
    };
    (0..x.n).map(label).collect()
}
