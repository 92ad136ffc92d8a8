//! The coordinates in which a mixture is fitted: the columns that vary, each about its own origin
//! and in its own unit. Rows are read through it in place.

use nalgebra::DVector;

use crate::numeric::linalg::Element;

/// A row is never taken to lie more units away than this, so that its cost is finite.
pub const FARTHEST: f64 = 1e100;

#[derive(Clone)]
pub struct Frame {
    /// For every column. That of a constant one is its value.
    pub origins: Vec<f64>,
    /// For every column: the inverse of its unit, or 0 if it is constant.
    pub factors: Vec<f64>,
    /// The columns that vary.
    pub kept: Vec<usize>,
}

impl Frame {
    pub fn new(origins: Vec<f64>, factors: Vec<f64>) -> Self {
        let kept = (0..factors.len()).filter(|&column| factors[column] > 0.0).collect();
        Self { origins, factors, kept }
    }

    /// A hole stays NaN.
    #[inline]
    pub fn enter<T: Element>(&self, row: &[T], out: &mut [f64]) {
        let place = |value: T, origin: f64, factor: f64| {
            ((value.into() - origin) * factor).clamp(-FARTHEST, FARTHEST)
        };
        if self.kept.len() == row.len() {
            let columns = row.iter().zip(&self.origins).zip(&self.factors);
            out.iter_mut().zip(columns).for_each(|(out, ((&x, &o), &f))| *out = place(x, o, f));
        } else {
            for (out, &c) in out.iter_mut().zip(&self.kept) {
                *out = place(row[c], self.origins[c], self.factors[c]);
            }
        }
    }

    /// Writes the row that is at `point`.
    pub fn leave(&self, point: &DVector<f64>, row: &mut [f64]) {
        row.copy_from_slice(&self.origins);
        self.add_direction(point.as_slice(), row);
    }

    pub fn add_direction(&self, direction: &[f64], row: &mut [f64]) {
        self.kept.iter().zip(direction).for_each(|(&c, value)| row[c] += value / self.factors[c]);
    }

    /// What each kept column adds to a log density on the way out of the frame.
    pub fn log_factors(&self) -> Vec<f64> {
        self.kept.iter().map(|&c| libm::log(self.factors[c])).collect()
    }
}
