//! Kernels, and their values between rows and a fixed set of points.

pub mod bandwidth;
pub mod gram;
mod matern;
pub mod reach;

use std::ops::Range;
use std::sync::Arc;

use crate::data::bytes::{Reader, Writer};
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
    Polynomial {
        degree: i32,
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
    pub fn polynomial(degree: i32, coef0: f64) -> Result<Self> {
        require!(degree >= 1, Argument, "degree is {degree}; it must be at least 1");
        require!(coef0.is_finite(), Argument, "coef0 is {coef0}; it must be finite");
        Ok(Self::Polynomial { degree, coef0 })
    }

    pub fn rbf(gamma: Option<f64>) -> Result<Self> {
        if let Some(gamma) = gamma {
            require!(
                gamma > 0.0 && gamma.is_finite(),
                Argument,
                "gamma is {gamma:?}; it must be finite and positive"
            );
        }
        Ok(Self::Rbf { gamma })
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

    /// A code for the kind, and two parameters with 0 for those absent. Saved models hold these.
    pub fn describe(&self) -> (u8, [f64; 2]) {
        match self {
            Self::Linear => (1, [0.0; 2]),
            Self::Polynomial { degree, coef0 } => (2, [f64::from(*degree), *coef0]),
            Self::Rbf { gamma } => (3, [gamma.unwrap_or(0.0), 0.0]),
            Self::Matern { shape, lengthscale } => (4, [lengthscale.unwrap_or(0.0), shape.nu]),
            Self::Precomputed => (5, [0.0; 2]),
            Self::Callback(_) => (6, [0.0; 2]),
            Self::Neighbors { n_neighbors } => (7, [*n_neighbors as f64, 0.0]),
        }
    }

    /// The inverse of [`Self::describe`], for a kernel whose bandwidth is set.
    fn from_description((code, [first, second]): (u8, [f64; 2])) -> Result<Self> {
        match code {
            1 => Ok(Self::Linear),
            2 => Self::polynomial(first as i32, second),
            3 => Self::rbf(Some(first)),
            4 => Self::matern(second, Some(first)),
            5 => Ok(Self::Precomputed),
            6 => Ok(Self::Callback(None)),
            _ => Err(fault!(Format, "there is no kernel of kind {code}")),
        }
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

/// A kernel with one of its arguments fixed to each of some points.
pub struct Basis {
    pub kernel: Kernel,
    /// With a precomputed kernel, one column that holds each point's row number in the fit.
    pub points: Matrix,
    panel: Panel,
}

impl Basis {
    pub fn new(kernel: &Kernel, points: Matrix) -> Result<Self> {
        Ok(Self { kernel: kernel.clone(), panel: Panel::new(points.rows())?, points })
    }

    pub fn save(&self, out: &mut Writer) -> Result<()> {
        out.put(&(self.kernel.describe(), &self.points))
    }

    /// For rows of `width` columns. A callback, which is not saved, becomes `callback`.
    pub fn load(reader: &mut Reader, width: usize, callback: Option<&Kernel>) -> Result<Self> {
        let (kernel, points) = (Kernel::from_description(reader.read()?)?, reader.matrix()?);
        let suits = match kernel.is_precomputed() {
            true => {
                points.d == 1 && points.values.iter().all(|row| (0.0..width as f64).contains(row))
            }
            false => points.d == width,
        };
        require!(suits, Format, "its kernel's points do not suit {width} columns");
        Self::new(callback.filter(|_| kernel.is_callback()).unwrap_or(&kernel), points)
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
            Kernel::Polynomial { degree, coef0 } => {
                values.chunks_mut(64).for_each(|values| raise(values, coef0, degree));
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

/// `(value + coef0)^degree` for up to 64 values, by squaring.
fn raise(values: &mut [f64], coef0: f64, degree: i32) {
    let mut bases = [0.0; 64];
    for (value, base) in values.iter_mut().zip(&mut bases) {
        *value += coef0;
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
