//! Curves, and the features of series, from raw measurements.

use std::sync::Arc;

use ndarray::{Array2, AsArray, Ix2};

use super::model::Model;
use crate::curves::{self, Choices, Remove, Series, Source, patterns};
use crate::data::arrays::{RowMajor, array_of};
use crate::data::dataset::IntoDataset;
use crate::error::Result;
use crate::exec::{MAX_THREADS, Team};
use crate::metrics::typical::typical_series;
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

impl<'a> Series<'a> {
    /// With no channel yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a channel with a row for each subject, in which NaN is a hole. Its name may be empty.
    #[must_use]
    pub fn grid<T>(
        mut self,
        name: &str,
        x: impl IntoDataset<'a, T>,
        grid: Option<&'a [f64]>,
    ) -> Self {
        self.channels.push((name.to_owned(), Source::Grid(x.into_dataset(), grid)));
        self
    }

    /// Adds a channel that is a long table.
    #[must_use]
    pub fn long(mut self, name: &str, LongTable { curve, t, value }: LongTable<'a>) -> Self {
        let n = curve.iter().max().map_or(0, |&last| last.max(0) as usize + 1);
        self.channels.push((name.to_owned(), Source::Long { curve, t, value, n }));
        self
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

    /// What to take out of each channel of each curve.
    pub fn remove(mut self, remove: Remove) -> Self {
        self.choices.remove = remove;
        self
    }

    /// Aligns the curves, each by a shift in time of at most `max_shift`, and at most half the range.
    pub fn align(mut self, max_shift: f64) -> Self {
        self.choices.max_shift = max_shift;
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
        self.learn(&Series::new().grid("", x.into_dataset(), grid))
    }

    /// Learns from a long table.
    pub fn learn_long(self, table: LongTable) -> Result<Smoother> {
        self.learn(&Series::new().long("", table))
    }

    /// Learns from any number of channels. Each gets its own basis and penalty, and a weight on which
    /// its unit has no bearing.
    pub fn learn(self, series: &Series) -> Result<Smoother> {
        let team = Team::new(self.n_threads, None, None);
        let inner = Arc::new(curves::Smoother::of_splines(&self.choices, series, team.caller())?);
        Ok(Smoother { inner, n_threads: self.n_threads })
    }
}

/// How to learn features of series that do not depend on where a pattern falls.
///
/// ```
/// use geomexp::ndarray::Array2;
/// use geomexp::{Params, Series, SeriesFeatures};
///
/// // Slow and quick waves, each with a phase of its own.
/// let wave = |(i, j): (usize, usize)| ((1 + i % 2 * 2) as f64 * j as f64 / 5.0 + i as f64).sin();
/// let x = Array2::from_shape_fn((20, 100), wave);
/// let series = Series::new().grid("", &x, None);
/// let learned = SeriesFeatures::new().learn(&series)?;
/// let model = Params::kmeans(2).smoother(&learned).check()?.fit(&learned.apply(&series)?)?;
/// assert!(model.labels().chunks(2).all(|pair| pair == &model.labels()[..2]));
/// # Ok::<(), geomexp::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct SeriesFeatures {
    choices: patterns::Choices,
    n_threads: usize,
}

impl SeriesFeatures {
    /// With nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The filters of each channel, which give four features each. By default the channels share 192,
    /// and each has at least 64.
    pub fn n_filters(mut self, n_filters: usize) -> Self {
        self.choices.n_filters = Some(n_filters);
        self
    }

    /// Features never see a series' level, and this may remove its scale too.
    pub fn remove(mut self, remove: Remove) -> Self {
        self.choices.remove = remove;
        self
    }

    /// Of the filters; 0 by default.
    pub fn seed(mut self, seed: u64) -> Self {
        self.choices.seed = seed;
        self
    }

    /// For learning, and for later work. 0, the default, is all cores.
    pub fn n_threads(self, n_threads: usize) -> Self {
        Self { n_threads: n_threads.min(MAX_THREADS), ..self }
    }

    /// Learns from up to 1,000 of the series.
    pub fn learn(self, series: &Series) -> Result<Smoother> {
        let team = Team::new(self.n_threads, None, None);
        let inner = Arc::new(curves::Smoother::of_patterns(&self.choices, series, team.caller())?);
        Ok(Smoother { inner, n_threads: self.n_threads })
    }
}

/// Turns raw series, old or new, into rows: the coefficients of penalised cubic B-splines after
/// [`Smoothing`], or features after [`SeriesFeatures`]. It never changes,
/// and a clone is cheap. An error about one curve gives it as the row of [`crate::Error::cell`].
#[derive(Clone)]
pub struct Smoother {
    inner: Arc<curves::Smoother>,
    n_threads: usize,
}

impl Smoother {
    /// The coefficients or features that each subject gets, in all channels.
    pub fn n_basis(&self) -> usize {
        self.inner.width()
    }

    /// They are empty unless several channels each had its own.
    pub fn channel_names(&self) -> &[String] {
        &self.inner.names
    }

    /// A row for each subject. Named channels are matched by name, and a matrix without a grid has the
    /// times learned on.
    pub fn apply(&self, series: &Series) -> Result<Array2<f64>> {
        self.apply_with_shifts(series).map(|(rows, _)| rows)
    }

    /// [`Self::apply`], with how much later than its aligned curve each one came, if they are aligned.
    pub fn apply_with_shifts(&self, series: &Series) -> Result<(Array2<f64>, Option<Vec<f64>>)> {
        let mut smoothed =
            self.inner.apply(series, Team::new(self.n_threads, None, None).caller())?;
        let shifts = smoothed.take_shifts();
        Ok((array_of(smoothed.into_matrix()?), shifts))
    }

    /// The coefficients of each row of `x`. Without a grid the times are those learned on.
    pub fn smooth_grid<'a, T>(
        &self,
        x: impl IntoDataset<'a, T>,
        grid: Option<&[f64]>,
    ) -> Result<Array2<f64>> {
        self.apply(&Series::new().grid("", x.into_dataset(), grid))
    }

    /// The coefficients of each curve of a long table.
    pub fn smooth_long(&self, table: LongTable) -> Result<Array2<f64>> {
        self.apply(&Series::new().long("", table))
    }

    /// A derivative, from 0 to 2, of each row of coefficients at each time. The rows may be curves,
    /// or a model's centres, means or indices. The channels' values lie side by side.
    pub fn evaluate<'a>(
        &self,
        coefficients: impl AsArray<'a, f64, Ix2>,
        times: &[f64],
        derivative: usize,
    ) -> Result<Array2<f64>> {
        let curves = RowMajor::new("coefficients", coefficients.into())?;
        self.inner.evaluate(curves.rows(), times, Some(derivative)).map(array_of)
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
    /// For each cluster of a model of curves or features, the `count` rows of `x` that are nearest to the
    /// mean of its rows there, the nearest first. A small cluster has fewer.
    pub fn typical_series<'a, T>(
        &self,
        x: impl IntoDataset<'a, T>,
        count: usize,
    ) -> Result<Vec<Vec<usize>>> {
        self.0
            .on_rows(&x.into_dataset(), |new, worker| typical_series(&self.0, new.x, count, worker))
    }

    /// In a model of curves, what turns new ones into the rows that it predicts from.
    pub fn smoother(&self) -> Option<Smoother> {
        let curves = self.0.transforms.find::<Curves>()?;
        Some(Smoother { inner: Arc::clone(&curves.smoother), n_threads: 0 })
    }
}
