//! Kernels, and their values between rows and a fixed set of points.

pub mod bandwidth;
pub mod gram;
mod matern;
pub mod reach;
mod storage;

use std::ops::Range;
use std::sync::Arc;

use crate::data::checks::LARGEST_VALUE;
use crate::error::{Result, fault, require};
use crate::exec::Worker;
use crate::exec::memory;
use crate::numeric::linalg::{Matrix, Rows, scale};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::{exp_scaled, largest_magnitude};
use crate::numeric::simd::panel::{Measure, Panel, STRIP};
pub use matern::Matern;

/// Sums of kernel values up to this size do not overflow.
pub const LARGEST_KERNEL_VALUE: f64 = 1e280;

/// The largest size of a value in data for this kernel, or for none.
pub fn largest_allowed(kernel: Option<&Kernel>) -> f64 {
    if kernel.is_some_and(Kernel::is_precomputed) { LARGEST_KERNEL_VALUE } else { LARGEST_VALUE }
}

/// Fills the block of values between two sets of rows, and returns 0 on success.
pub type KernelCallback = Arc<dyn Fn(Rows, Rows, &mut [f64]) -> i32 + Send + Sync>;

#[derive(Clone)]
pub enum Kernel {
    Linear,
    /// Without a `gamma`, that is 1 over the number of columns.
    Polynomial {
        degree: i32,
        gamma: Option<f64>,
        coef0: f64,
    },
    /// Without a bandwidth, the median rule has yet to set one.
    Rbf {
        gamma: Option<f64>,
    },
    Matern {
        shape: Arc<Matern>,
        lengthscale: Option<f64>,
    },
    /// A "row" is its kernel values against the rows of the fit.
    Precomputed,
    /// A model that was loaded without its callback has none.
    Callback(Option<KernelCallback>),
    /// It has no formula: `transform::neighbors` learns its features. 0 takes the default.
    Neighbors {
        n_neighbors: usize,
    },
}

impl Kernel {
    pub fn polynomial(degree: i32, gamma: Option<f64>, coef0: f64) -> Result<Self> {
        require!(degree >= 1, Argument, "degree is {degree}; it must be at least 1");
        require!(coef0.is_finite(), Argument, "coef0 is {coef0}; it must be finite");
        Ok(Self::Polynomial { degree, gamma: checked_gamma(gamma)?, coef0 })
    }

    pub fn rbf(gamma: Option<f64>) -> Result<Self> {
        Ok(Self::Rbf { gamma: checked_gamma(gamma)? })
    }

    pub fn matern(nu: f64, lengthscale: Option<f64>) -> Result<Self> {
        require!(nu > 0.0, Argument, "nu is {nu:?}; it must be positive, and may be infinite");
        if let Some(length) = lengthscale {
            require!(
                (1e-150..=1e150).contains(&length),
                Argument,
                "lengthscale is {length:?}; it must be positive, from 1e-150 to 1e150"
            );
        }
        Ok(Self::Matern { shape: Arc::new(Matern::new(nu)), lengthscale })
    }

    pub fn bandwidth(&self) -> Option<f64> {
        match self {
            Self::Rbf { gamma: bandwidth } | Self::Matern { lengthscale: bandwidth, .. } => {
                *bandwidth
            }
            _ => None,
        }
    }

    /// Whether it works from differences, which keep their digits far from the origin.
    pub fn is_radial(&self) -> bool {
        matches!(self, Self::Rbf { .. } | Self::Matern { .. })
    }

    pub fn lacks_bandwidth(&self) -> bool {
        matches!(self, Self::Rbf { gamma: None } | Self::Matern { lengthscale: None, .. })
    }

    pub fn is_precomputed(&self) -> bool {
        matches!(self, Self::Precomputed)
    }

    pub fn is_callback(&self) -> bool {
        matches!(self, Self::Callback(_))
    }

    /// Whether its matrices are symmetric and positive semi-definite without our checking.
    pub fn is_trusted(&self) -> bool {
        match self {
            Self::Polynomial { coef0, .. } => *coef0 >= 0.0,
            Self::Precomputed | Self::Callback(_) => false,
            _ => true,
        }
    }

    /// The handle for work that evaluates this kernel: a callback runs on the calling thread.
    pub fn confine<'a>(&self, worker: Worker<'a>) -> Worker<'a> {
        worker.alone_if(self.is_callback())
    }

    /// `k(x, x)` for each row. With a precomputed kernel, `x` is the whole square matrix.
    pub fn diagonal(&self, x: Rows, worker: Worker) -> Result<Vec<f64>> {
        const GROUP: usize = 2 * STRIP;
        let mut diagonal = memory::zeroed(x.n)?;
        match self {
            Self::Rbf { .. } | Self::Matern { .. } => diagonal.fill(1.0),
            Self::Precomputed => {
                diagonal.iter_mut().enumerate().for_each(|(i, own)| *own = x.row(i)[i])
            }
            // Through small blocks, so that the bits are those on a Gram matrix's diagonal.
            _ => {
                let work = (x.n * GROUP) as f64 * x.d as f64;
                self.confine(worker).for_each(
                    work,
                    diagonal.chunks_mut(GROUP).enumerate(),
                    |_, (group, out)| {
                        let rows = x.slice(group * GROUP..group * GROUP + out.len());
                        let mut block = [0.0; GROUP * GROUP];
                        Basis::new(self, rows.to_matrix()?)?.fill(
                            rows,
                            0..rows.n,
                            &mut block,
                            GROUP,
                        )?;
                        out.iter_mut()
                            .zip(block.iter().step_by(GROUP + 1))
                            .for_each(|(out, own)| *out = *own);
                        Ok(())
                    },
                )?;
            }
        }
        Ok(diagonal)
    }
}

fn checked_gamma(gamma: Option<f64>) -> Result<Option<f64>> {
    match gamma {
        Some(gamma) if gamma <= 0.0 || !gamma.is_finite() => {
            Err(fault!(Argument, "gamma is {gamma:?}; it must be finite and positive"))
        }
        _ => Ok(gamma),
    }
}

/// A kernel with one of its arguments fixed to each of some points.
pub struct Basis {
    pub kernel: Kernel,
    /// With a precomputed kernel, one column that holds each point's row number in the fit.
    pub points: Matrix,
    panel: Panel,
    /// A callback's values among a few of the points. The first releases saved none.
    signature: Vec<f64>,
}

impl Basis {
    pub fn new(kernel: &Kernel, points: Matrix) -> Result<Self> {
        let panel = Panel::new(points.rows())?;
        Ok(Self { kernel: kernel.clone(), points, panel, signature: Vec::new() })
    }

    /// For a model to keep: it notes a few of a callback's values, by which to know it again.
    pub fn signed(self) -> Result<Self> {
        Ok(Self { signature: self.sample_values()?, ..self })
    }

    /// All the rows of `x` as points.
    pub fn of_rows(kernel: &Kernel, x: Rows) -> Result<Self> {
        Self::of_some(kernel, x, 0..x.n)
    }

    pub fn of_some(
        kernel: &Kernel,
        x: Rows,
        rows: impl ExactSizeIterator<Item = usize>,
    ) -> Result<Self> {
        match kernel {
            Kernel::Precomputed => Self::new(kernel, row_numbers(rows)),
            _ => Self::new(kernel, x.select(rows)?),
        }
    }

    pub fn len(&self) -> usize {
        self.points.n
    }

    /// Multiply-adds for `n` rows against every point, roughly.
    pub fn work(&self, n: usize) -> f64 {
        n as f64 * self.len() as f64 * (2 * self.points.d + 40) as f64
    }

    /// Writes the value for row `i` and point `points.start + j` to `out[i * stride + j]`.
    /// `points` starts at a multiple of [`STRIP`].
    pub fn fill(
        &self,
        x: Rows,
        points: Range<usize>,
        out: &mut [f64],
        stride: usize,
    ) -> Result<()> {
        let width = points.len();
        match &self.kernel {
            Kernel::Linear | Kernel::Polynomial { .. } => {
                self.panel.fill(Measure::Dot, x, points, out, stride)
            }
            Kernel::Rbf { .. } | Kernel::Matern { .. } => {
                self.panel.fill(Measure::SquaredDistance, x, points, out, stride)
            }
            Kernel::Precomputed => {
                for (i, out) in out.chunks_mut(stride).take(x.n).enumerate() {
                    let columns = &self.points.values[points.clone()];
                    out.iter_mut()
                        .zip(columns)
                        .for_each(|(out, &column)| *out = x.row(i)[column as usize]);
                }
            }
            Kernel::Neighbors { .. } => {
                return Err(fault!(
                    Unsupported,
                    "the neighbour kernel has no formula to evaluate: a fit learns it from the rows"
                ));
            }
            Kernel::Callback(callback) => {
                let block = call(callback.as_ref(), x, self.points.rows().slice(points))?;
                out.chunks_mut(stride)
                    .zip(block.chunks(width))
                    .for_each(|(out, row)| out[..width].copy_from_slice(row));
            }
        }
        out.chunks_mut(stride).take(x.n).try_for_each(|row| self.shape(&mut row[..width]))
    }

    /// Turns inner products or squared distances into kernel values.
    fn shape(&self, values: &mut [f64]) -> Result<()> {
        let bandwidth = self.kernel.bandwidth().unwrap_or(1.0);
        match self.kernel {
            Kernel::Rbf { .. } => exp_scaled(Isa::current(), values, -bandwidth),
            Kernel::Matern { ref shape, .. } => {
                scale(values, 1.0 / (bandwidth * bandwidth));
                shape.apply(values);
            }
            Kernel::Polynomial { degree, gamma, coef0 } => {
                let gamma = gamma.unwrap_or(1.0 / self.points.d as f64);
                values.chunks_mut(64).for_each(|values| raise(values, gamma, coef0, degree));
                require!(
                    largest_magnitude(Isa::current(), values) <= LARGEST_KERNEL_VALUE,
                    Numeric,
                    "the polynomial kernel of degree {degree} overflows on this data; lower the degree or rescale x"
                );
            }
            _ => {}
        }
        Ok(())
    }
}

/// The points of a precomputed kernel.
pub fn row_numbers(rows: impl ExactSizeIterator<Item = usize>) -> Matrix {
    Matrix { n: rows.len(), d: 1, values: rows.map(|row| row as f64).collect() }
}

/// `(gamma value + coef0)^degree` for up to 64 values, by squaring.
fn raise(values: &mut [f64], gamma: f64, coef0: f64, degree: i32) {
    let mut bases = [0.0; 64];
    for (value, base) in values.iter_mut().zip(&mut bases) {
        *value = gamma * *value + coef0;
        *base = *value;
    }
    for bit in (0..degree.ilog2()).rev() {
        values.iter_mut().for_each(|value| *value *= *value);
        if degree >> bit & 1 == 1 {
            values.iter_mut().zip(&bases).for_each(|(value, base)| *value *= base);
        }
    }
}

fn call(callback: Option<&KernelCallback>, x: Rows, y: Rows) -> Result<Vec<f64>> {
    let callback = callback.ok_or_else(|| {
        fault!(Unsupported, "this model's kernel is a callback, which is not saved; load the model with its kernel (geomexp_model_load_with_kernel)")
    })?;
    let mut block = memory::zeroed(x.n * y.n)?;
    // So that a cell that the callback leaves out is noticed.
    block.fill(f64::NAN);
    let status = callback(x, y, &mut block);
    require!(status == 0, Callback, "the kernel callback returned {status}");
    let largest = largest_magnitude(Isa::current(), &block);
    require!(
        largest <= LARGEST_KERNEL_VALUE,
        Callback,
        "the kernel callback gave {largest:e}; every value must be set, finite and, lest sums overflow, at most {LARGEST_KERNEL_VALUE:e} in size"
    );
    Ok(block)
}
