//! Which mixtures a fit may choose among.

use super::frame::Frame;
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

    pub fn is_gaussian(&self) -> bool {
        !self.leans && self.degrees == Some(f64::INFINITY)
    }
}
