//! A tied value stands for an interval. A fit averages each row's cost over its intervals, so that
//! a cluster gains nothing by shrinking onto ties.

use nalgebra::DMatrix;

/// A value that far more rows have than its neighbours, as zeros and clipped values are.
#[derive(Clone, Copy)]
pub struct Atom {
    /// The coordinate, and the value there.
    pub at: usize,
    pub place: f64,
    pub variance: f64,
}

#[derive(Clone, Default)]
pub struct Blur {
    /// Of every row, in each coordinate. Empty for no blur.
    pub variances: Vec<f64>,
    pub atoms: Vec<Atom>,
}

impl Blur {
    pub const NONE: &Self = &Self { variances: Vec::new(), atoms: Vec::new() };

    /// What it adds to the cost of every row.
    pub fn cost(&self, precision: &DMatrix<f64>) -> f64 {
        self.variances.iter().enumerate().map(|(at, variance)| variance * precision[(at, at)]).sum()
    }
}
