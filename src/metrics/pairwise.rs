//! Kernel values and distances between a caller's rows, outside any fit.

use std::mem::MaybeUninit;

use crate::data::checks::{check_scale, check_values};
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::kernel::{Basis, Kernel, bandwidth, gram};
use crate::numeric::linalg::{Data, Doubles, Rows};
use crate::transform::Transforms;

/// The values of a kernel between two sets of rows, ready to be written.
pub struct KernelMatrix<'a> {
    x: Doubles<'a>,
    basis: Basis,
}

impl<'a> KernelMatrix<'a> {
    /// Between `x` and `y`, or within `x`.
    pub fn new(
        kernel: &Kernel,
        geometry: &Transforms,
        x: Rows<'a>,
        y: Option<Rows>,
        worker: Worker,
    ) -> Result<Self> {
        require!(
            !kernel.is_precomputed(),
            Unsupported,
            "a precomputed kernel cannot be evaluated: its values are the caller's"
        );
        let largest = check_values("x", x, worker)?;
        if kernel.lacks_bandwidth() {
            check_scale(largest, 1.0)?;
        }
        y.map(|y| check_values("y", y, worker)).transpose()?;
        let x = geometry.apply(Data::Double(x), worker)?.into_doubles()?;
        let y = y.map(|y| geometry.apply(Data::Double(y), worker)?.into_doubles()).transpose()?;
        let kernel = bandwidth::settle(kernel, x.rows(), &Sample::plain(x.rows().n), worker)?;
        let basis = Basis::of_rows(&kernel, y.as_ref().map_or(x.rows(), Doubles::rows))?;
        Ok(Self { x, basis })
    }

    pub fn values(&self, worker: Worker) -> Result<Vec<f64>> {
        let mut values = memory::zeroed(self.x.rows().n.saturating_mul(self.basis.len()))?;
        gram::fill(&self.basis, self.x.rows(), &mut values, worker)?;
        Ok(values)
    }

    pub fn write(&self, out: &mut [MaybeUninit<f64>], worker: Worker) -> Result<()> {
        gram::fill_fresh(&self.basis, self.x.rows(), out, worker)
    }
}

/// The median of the distances between rows that differ.
pub fn median_distance(x: Rows, geometry: &Transforms, worker: Worker) -> Result<f64> {
    check_scale(check_values("x", x, worker)?, 1.0)?;
    let mapped = geometry.apply(Data::Double(x), worker)?.into_doubles()?;
    bandwidth::median_distance(mapped.rows(), &Sample::plain(x.n), worker)
}
