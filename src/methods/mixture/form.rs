//! Which mixtures a fit may choose among.

use super::frame::{Category, Frame};
pub use crate::params::Scatter;

#[derive(Clone, Copy)]
pub struct Form {
    pub scatter: Scatter,
    /// Absent if they are fitted; infinite for Gauss's tails.
    pub degrees: Option<f64>,
    pub leans: bool,
    /// Multiplies every part of the penalty.
    pub shrinkage: f64,
}

impl Form {
    pub fn n_parameters(&self, k: usize, frame: &Frame) -> usize {
        let m = frame.width();
        let scatters = match self.scatter {
            Scatter::Full => k * m * (m + 1) / 2,
            Scatter::Shared => m * (m + 1) / 2,
            Scatter::Diagonal => k * m,
            Scatter::Spherical => k,
            Scatter::SharedDiagonal => m,
        };
        let vectors = k * m * (1 + usize::from(self.leans));
        let chances: usize = frame.categories.iter().map(|own| k * (own.shares.len() - 1)).sum();
        let tails = usize::from(self.degrees.is_none() && m > 0);
        k - 1 + vectors + scatters + chances + tails + frame.n_parameters()
    }

    /// What the parameters count for when models of this many `rows` are compared.
    pub fn n_charged(&self, k: usize, frame: &Frame, rows: f64) -> f64 {
        let relief = |categories: &[Category]| -> f64 {
            categories.iter().map(|own| (own.shares.len() - 1) as f64 - own.n_charged(rows)).sum()
        };
        self.n_parameters(k, frame) as f64
            - k as f64 * relief(&frame.categories)
            - relief(&frame.common_categories)
    }

    pub fn is_gaussian(&self) -> bool {
        !self.leans && self.degrees == Some(f64::INFINITY)
    }
}
