//! Hard partitions of the pilot, from which mixtures start.

use super::columns::Distribution;
use super::pilot::Pilot;
use crate::error::Result;
use crate::exec::Worker;
use crate::family::mixture::penalty::knob;
use crate::linalg::dense::{product, symmetric_eigen};
use crate::linalg::{Matrix, Rows, add_scaled, scale};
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
    Sphered,
    Given,
}

#[derive(Clone, Copy)]
pub struct Recipe {
    pub view: View,
    pub radius: f64,
}

/// A start need not be exact: these are the hard method's `n_init` and `rtol`.
const RESTARTS: i64 = 3;
const TOLERANCE: f64 = 1e-4;

/// Past this many columns, eigenvectors would take seconds that cannot be cancelled.
const MOST_SPHERED: usize = 256;
/// A component with less than this share of a column's variance is not enlarged further.
const FAINT: f64 = 1e-3;

/// The starts, in turn.
pub const RECIPES: [Recipe; 4] = [
    Recipe { view: View::Standard, radius: 0.7 },
    Recipe { view: View::Ranks, radius: 0.0 },
    Recipe { view: View::Squashed, radius: 0.0 },
    Recipe { view: View::Standard, radius: 0.0 },
];

impl View {
    fn show(self, pilot: &Pilot, k: usize) -> Result<Matrix> {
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
                    Self::Standard | Self::Sphered => standard,
                    Self::Given => value,
                    Self::Ranks => rank(value),
                    Self::Squashed => libm::asinh(standard),
                };
            }
        }
        match self {
            Self::Sphered if shown.d <= MOST_SPHERED => {
                sphered(shown, &pilot.counts, k + knob("SPH", 1.0) as usize)
            }
            _ => Ok(shown),
        }
    }
}

/// The rows' principal components: the `leading` ones at variance 1, and the others faint.
fn sphered(mut rows: Matrix, counts: &[f64], leading: usize) -> Result<Matrix> {
    let (mut mean, total) = (vec![0.0; rows.d], counts.iter().sum::<f64>());
    (0..rows.n).for_each(|row| add_scaled(&mut mean, counts[row] / total, rows.row(row)));
    let mut weighted = Matrix::zeros(rows.n, rows.d)?;
    for (row, count) in counts.iter().enumerate() {
        add_scaled(rows.row_mut(row), -1.0, &mean);
        add_scaled(weighted.row_mut(row), count / total, rows.row(row));
    }
    let covariance = product(weighted.rows().view().t(), rows.rows().view())?;
    let (variances, mut axes) = symmetric_eigen(covariance.rows())?;
    for (at, variance) in variances.iter().enumerate() {
        let variance = if at < leading { variance.max(FAINT) } else { 1.0 / FAINT };
        scale(axes.row_mut(at), variance.sqrt().recip());
    }
    product(rows.rows().view(), axes.rows().view().t())
}

pub fn recipes() -> Vec<Recipe> {
    let text = std::env::var("RECIPES").unwrap_or("s7,r0,r7,q7".into());
    text.split(',')
        .map(|own| {
            let view = match &own[..1] {
                "s" => View::Standard,
                "r" => View::Ranks,
                "q" => View::Squashed,
                "w" => View::Sphered,
                _ => View::Given,
            };
            Recipe { view, radius: own[1..].parse::<f64>().unwrap_or(-1.0) / 10.0 }
        })
        .collect()
}

impl Recipe {
    pub fn labels(self, pilot: &Pilot, k: usize, seed: u64, worker: Worker) -> Result<Vec<u32>> {
        let shown = self.view.show(pilot, k)?;
        let mut options = Options::new(Method::Expectile, k, None)?;
        if self.radius < 0.0 {
            options.set("index_radius_rule", Given::Word("auto"))?;
        } else {
            options.set("index_radius", Given::Double(self.radius))?;
        }
        options.set("seed", Given::Int(seed.cast_signed()))?;
        options.set("n_init", Given::Int(knob("HINIT", RESTARTS as f64) as i64))?;
        options.set("rtol", Given::Double(knob("HTOL", TOLERANCE)))?;
        if knob("HREF", -1.0) >= 0.0 {
            options.set("n_refine", Given::Int(knob("HREF", 0.0) as i64))?;
        }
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
