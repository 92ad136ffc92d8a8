//! Curves from raw measurements.

use std::sync::Arc;

use ndarray::{Array2, AsArray, Ix2};

use super::model::Model;
use crate::curves::{self, Choices, Measurements, learn};
use crate::data::arrays::{RowMajor, array_of};
use crate::data::dataset::IntoDataset;
use crate::data::packed::Packed;
use crate::error::Result;
use crate::exec::{MAX_THREADS, Team};
use crate::params::Params;
use crate::transform::curves::Curves;

/// A long table, with a line for each measurement, in any order.
#[derive(Clone, Copy)]
pub struct LongTable<'a> {
    /// Each line's curve. They are numbered from 0, with none left out.
    pub curve: &'a [i32],
    /// Each line's time. Times may repeat.
    pub t: &'a [f64],
    /// Each line's value, or NaN for none.
    pub value: &'a [f64],
}

impl<'a> LongTable<'a> {
    fn check(self, team: &Team) -> Result<Measurements<'a>> {
        let n = self.curve.iter().max().map_or(0, |&last| last.max(0) as usize + 1);
        Measurements::long(self.curve, self.t, self.value, n, team.caller())
    }
}

/// How to smooth curves. The data decide whatever is not set.
///
/// ```
/// use geomexp::ndarray::Array2;
/// use geomexp::{Params, Smoothing};
///
/// // Each curve has a level of its own, and every other one rises.
/// let x = Array2::from_shape_fn((10, 20), |(i, j)| (50 * i + i % 2 * j) as f64);
/// let smoother = Smoothing::new().derivative(1).learn_grid(&x, None)?;
/// let curves = smoother.smooth_grid(&x, None)?;
/// let model = Params::kmeans(2).smoother(&smoother).check()?.fit(&curves)?;
/// let slopes = smoother.evaluate(&model.centers()?, &[7.5], 1)?;
/// assert!((slopes[[model.labels()[1] as usize, 0]] - 1.0).abs() < 1e-4);
/// # Ok::<(), geomexp::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Smoothing {
    choices: Choices,
    n_threads: usize,
}

impl Smoothing {
    /// With nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The derivative that distances measure: 0, the default, 1 or 2.
    pub fn derivative(mut self, derivative: usize) -> Self {
        self.choices.derivative = derivative;
        self
    }

    /// The number of cubic B-splines, from 4 to 500.
    pub fn n_basis(mut self, n_basis: usize) -> Self {
        self.choices.n_basis = Some(n_basis);
        self
    }

    /// The weight of the integral of the squared second derivative, beside the sum of squared errors.
    pub fn lambda(mut self, lambda: f64) -> Self {
        self.choices.lambda = Some(lambda);
        self
    }

    /// The first and last time that any curve may have.
    pub fn range(mut self, from: f64, to: f64) -> Self {
        self.choices.range = Some((from, to));
        self
    }

    /// For learning, and for the smoother's later work. 0, the default, is all cores.
    pub fn n_threads(self, n_threads: usize) -> Self {
        Self { n_threads: n_threads.min(MAX_THREADS), ..self }
    }

    /// Learns from the rows of `x`, in which NaN is a hole. Without a grid the times are 1, 2 and so on.
    pub fn learn_grid<'a, T>(
        self,
        x: impl IntoDataset<'a, T>,
        grid: Option<&[f64]>,
    ) -> Result<Smoother> {
        let (x, team) = (x.into_dataset(), Team::new(self.n_threads, None, None));
        let packed = Packed::new(&x, None)?;
        self.learn(&Measurements::grid(packed.x(), grid, team.caller())?, &team)
    }

    /// Learns from a long table.
    pub fn learn_long(self, table: LongTable) -> Result<Smoother> {
        let team = Team::new(self.n_threads, None, None);
        self.learn(&table.check(&team)?, &team)
    }

    fn learn(self, measured: &Measurements, team: &Team) -> Result<Smoother> {
        let inner = Arc::new(learn(&self.choices, measured, team.caller())?);
        Ok(Smoother { inner, n_threads: self.n_threads })
    }
}

/// Turns raw curves, old or new, into the coefficients of penalised cubic B-splines. It never
/// changes, and a clone is cheap. An error about one curve gives it as the row of [`crate::Error::cell`].
#[derive(Clone)]
pub struct Smoother {
    inner: Arc<curves::Smoother>,
    n_threads: usize,
}

impl Smoother {
    /// The coefficients that each curve gets.
    pub fn n_basis(&self) -> usize {
        self.inner.n_basis()
    }

    /// The coefficients of each row of `x`. Without a grid the times are those learned on.
    pub fn smooth_grid<'a, T>(
        &self,
        x: impl IntoDataset<'a, T>,
        grid: Option<&[f64]>,
    ) -> Result<Array2<f64>> {
        let (x, team) = (x.into_dataset(), Team::new(self.n_threads, None, None));
        let packed = Packed::new(&x, None)?;
        let grid = self.inner.grid_or(grid, packed.x().shape().1)?;
        let measured = Measurements::grid(packed.x(), Some(grid), team.caller())?;
        self.inner.smooth(&measured, team.caller()).map(array_of)
    }

    /// The coefficients of each curve of a long table.
    pub fn smooth_long(&self, table: LongTable) -> Result<Array2<f64>> {
        let team = Team::new(self.n_threads, None, None);
        self.inner.smooth(&table.check(&team)?, team.caller()).map(array_of)
    }

    /// A derivative, from 0 to 2, of each row of coefficients at each time. The rows may be curves,
    /// or a model's centres, means or indices.
    pub fn evaluate<'a>(
        &self,
        coefficients: impl AsArray<'a, f64, Ix2>,
        times: &[f64],
        derivative: usize,
    ) -> Result<Array2<f64>> {
        let curves = RowMajor::new("coefficients", coefficients.into())?;
        self.inner.evaluate(curves.rows(), times, derivative).map(array_of)
    }

    /// What it has learned, such as `lambda`, `knots` or the row-major `gram`:
    /// [`crate::ffi::geomexp_smoother_result`] lists them all.
    pub fn result(&self, name: &str) -> Result<Vec<f64>> {
        self.inner.result(name)
    }

    /// Bytes that any platform and any later version can load.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.inner.to_bytes()
    }

    /// From exactly what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self { inner: Arc::new(curves::Smoother::from_bytes(bytes)?), n_threads: 0 })
    }
}

impl Params {
    /// Says that the rows are this smoother's coefficients. Distances are then those between the
    /// curves, and the model keeps the smoother.
    pub fn smoother(self, smoother: &Smoother) -> Self {
        self.change(|options| {
            options.smoother = Some(Arc::clone(&smoother.inner));
            Ok(())
        })
    }
}

impl Model {
    /// In a model of curves, what turns new ones into the rows that it predicts from.
    pub fn smoother(&self) -> Option<Smoother> {
        let curves = self.0.transforms.find::<Curves>()?;
        Some(Smoother { inner: Arc::clone(&curves.smoother), n_threads: 0 })
    }
}
