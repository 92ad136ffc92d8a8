//! Which mixtures a fit may choose among.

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
    pub fn n_parameters(&self, k: usize, m: usize) -> usize {
        let scatters = match self.scatter {
            Scatter::Full => k * m * (m + 1) / 2,
            Scatter::Shared => m * (m + 1) / 2,
            Scatter::Diagonal => k * m,
            Scatter::Spherical => k,
        };
        let vectors = k * m * (1 + usize::from(self.leans));
        k - 1 + vectors + scatters + usize::from(self.degrees.is_none())
    }

    pub fn is_gaussian(&self) -> bool {
        !self.leans && self.degrees == Some(f64::INFINITY)
    }
}
