//! Filling holes.

use ndarray::{Array2, AsArray, Ix2};

use super::model::Model;
use crate::data::arrays::array_of;
use crate::error::Result;
use crate::numeric::linalg::Element;

impl Model {
    /// `x` with each NaN replaced by that column's mean in the row's cluster. The model must have
    /// been fitted with [`Missing::Allow`](crate::Missing::Allow).
    pub fn fill_missing<'a, T: Element>(&self, x: impl AsArray<'a, T, Ix2>) -> Result<Array2<f64>> {
        self.on_rows(x.into(), None, |new, worker| self.0.filled(new.x, worker).map(array_of))
    }
}
