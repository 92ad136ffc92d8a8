//! Chooses the spline of one channel: its basis, their population, and the penalty.

use super::banded::{Banded, ORDER};
use super::basis::{Basis, quantiles};
use super::cohorts::{self, Cohort};
use super::measurements::{Measurements, ONE_TIME, Points, Span};
use super::penalty::Penalised;
use super::removal::Remove;
use super::spline::{MAX_BASIS, Spline, Units, check_derivative};
use super::start::first_population;
use super::{groups, size};
use crate::error::{Result, require};
use crate::exec::{Worker, memory};

/// The weight of a curve's mean error over the range, beside that at its times. Alone, the first
/// would flatten all curves for the sake of one long pause, and the second let them swing in it.
const RANGE_WEIGHT: f64 = 0.01;
/// Curves are unevenly measured if some have this many times the points of others, where "some" is
/// one curve in so many.
const UNEVEN: f64 = 1.5;
const RAREST_CLUSTER: usize = 50;

/// What the caller may set. Whatever is absent comes from the data.
#[derive(Clone, Copy, Default)]
pub struct Choices {
    pub derivative: usize,
    pub n_basis: Option<usize>,
    pub lambda: Option<f64>,
    pub range: Option<(f64, f64)>,
    pub remove: Remove,
    /// The longest shift that aligns a curve, in the caller's units of time.
    pub max_shift: f64,
}

impl Choices {
    pub(super) fn check(&self) -> Result<()> {
        check_derivative(self.derivative)?;
        if let Some(size) = self.n_basis {
            require!(
                (ORDER..=MAX_BASIS).contains(&size),
                Argument,
                "n_basis is {size}; it must be from {ORDER} to {MAX_BASIS}"
            );
        }
        if let Some(lambda) = self.lambda {
            require!(lambda >= 0.0, Argument, "lambda is {lambda:?}; it must be at least 0");
        }
        let shift = self.max_shift;
        require!(shift >= 0.0, Argument, "max_shift is {shift:?}; it must be at least 0");
        Ok(())
    }
}

pub fn learn(
    choices: &Choices,
    measured: &Measurements,
    span: Span,
    worker: Worker,
) -> Result<Spline> {
    measured.check_inside(span)?;
    worker.report()?;

    let mut sample = cohorts::sample(measured, span, worker)?;
    let (units, unevenly_measured) = (units_of(&sample), is_uneven(&sample));
    let values = sample.iter_mut().flat_map(|own| &mut own.values);
    values.for_each(|value| *value = units.standardise(*value));
    let points = sample.iter().map(|own| own.times.len()).sum::<usize>().div_ceil(sample.len());
    let wanted = choices.n_basis.map_or_else(|| size::needed(&sample, points, worker), Ok)?;
    let sample = cohorts::thin(sample, wanted);
    let times = cohorts::distinct_times(&sample);
    require!(times.len() >= 2, Argument, "{ONE_TIME}");
    let m = choices.n_basis.unwrap_or(wanted.min(times.len()).max(ORDER));
    memory::probe((8 * m * m * (cohorts::patterns(&sample).len() / 8 + 16)) as f64)?;
    let basis = Basis::following(&times, m);
    let full_times = full_times(times, points, m);

    let cohorts = Cohort::all(&basis, &sample, |_| 0, worker)?;
    let problem = Penalised::new(&basis, &basis.design(&full_times))?;
    let (whitening, start) = (problem.whitening()?, first_population(&basis, &cohorts, worker)?);
    let mut population = whitening.population(start, &cohorts, worker)?;
    if groups::have_long_gaps(&sample, &full_times) {
        let search = groups::Search { basis: &basis, curves: &sample, whole: &population };
        population = search.run(worker.silent())?.unwrap_or(population);
    }

    let lambda = match choices.lambda {
        Some(lambda) => problem.clamp(lambda / span.length().powi(3)),
        None => {
            let strong = whitening.strong_modes(&population, worker)?;
            let best = |derivative: usize| {
                let gram = error_gram(&basis, &full_times, derivative);
                problem.least_error(&population, &strong, &gram, worker)
            };
            // A derivative never needs less smoothing, but close times can make it seem to.
            match choices.derivative {
                0 => best(0)?,
                derivative => best(0)?.max(best(derivative)?),
            }
        }
    };
    let grid = match measured {
        Measurements::Grid { grid, .. } => grid.clone(),
        Measurements::Long { .. } => Vec::new(),
    };
    let derivative = choices.derivative;
    worker.advance(1.0);
    worker.report()?;
    Ok(Spline {
        span,
        basis,
        derivative,
        lambda,
        full_times,
        grid,
        units,
        population,
        unevenly_measured,
    })
}

/// Measures the error that the penalty is chosen by.
fn error_gram(basis: &Basis, times: &[f64], derivative: usize) -> Banded {
    let rows = Vec::from_iter(times.iter().map(|&time| basis.at(time, derivative)));
    let at_times = Banded::zeros(basis.size()).plus_squares(1.0 / rows.len() as f64, &rows);
    at_times.plus(RANGE_WEIGHT, &basis.gram(derivative))
}

fn units_of(sample: &[Points]) -> Units {
    let values = || sample.iter().flat_map(|points| points.values.iter().copied());
    let count = values().count() as f64;
    let level = values().sum::<f64>() / count;
    // Dividing by the largest first keeps tiny values' squares from vanishing.
    let largest = values().map(|value| (value - level).abs()).fold(0.0, f64::max);
    let squares: f64 = values().map(|value| ((value - level) / largest).powi(2)).sum();
    let spread = largest * (squares / count).sqrt();
    Units { level, spread: if spread.is_normal() { spread } else { 1.0 } }
}

fn is_uneven(sample: &[Points]) -> bool {
    let mut counts = Vec::from_iter(sample.iter().map(|own| own.times.len()));
    counts.sort_unstable();
    let rare = counts.len() / RAREST_CLUSTER;
    counts[counts.len() - 1 - rare] as f64 > UNEVEN * counts[rare] as f64
}

/// The times of a curve without gaps: the grid that the curves share, if they do, and otherwise
/// enough quantiles of their times to pin down each of the `m` functions.
fn full_times(times: Vec<f64>, points: usize, m: usize) -> Vec<f64> {
    let enough = points.max(2 * m);
    if times.len() <= 2 * enough {
        return times;
    }
    let mut chosen = Vec::from_iter(quantiles(&times, enough).map(|time| time.min(1.0)));
    chosen.dedup_by(|later, earlier| later <= earlier);
    chosen
}
