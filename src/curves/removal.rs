//! Takes each curve's own level, or its level and scale, out of the comparison.

use super::measurements::Measurements;
use super::spline::Spline;
use crate::error::{Result, fault, quoted};
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{Data, Rows, dot, scale};

/// Values that differ by no more than this share of their size differ by rounding.
const ROUNDING: f64 = 1e-14;

/// What is taken out of each channel of each curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Remove {
    /// The curves stay as they are.
    #[default]
    None,
    /// Its mean over time.
    Level,
    /// Its mean, and then its standard deviation over time. A constant curve becomes 0.
    LevelAndScale,
}

impl Remove {
    pub(super) const ALL: [Self; 3] = [Self::None, Self::Level, Self::LevelAndScale];
    const NAMES: [&str; 3] = ["none", "level", "level_and_scale"];

    pub(crate) fn named(name: &str) -> Result<Self> {
        Self::NAMES.iter().position(|&own| own == name).map(|at| Self::ALL[at]).ok_or_else(|| {
            let names = Self::NAMES.join(", ");
            fault!(Argument, "remove is {}; it must be one of {names}", quoted(name))
        })
    }
}

/// The mean and standard deviation of some values. The latter is 0 if they are constant.
pub fn level_and_scale(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let level = values[0] + fold(values, |value| value - values[0], |a, b| a + b) / count;
    let largest = fold(values, |value| (value - level).abs(), |a, b| if b > a { b } else { a });
    if largest <= ROUNDING * level.abs() || !largest.is_normal() {
        return (level, 0.0);
    }
    // Dividing by the largest first keeps tiny values' squares from vanishing.
    let inverse = largest.recip();
    let squares = fold(values, |value| ((value - level) * inverse).powi(2), |a, b| a + b);
    (level, largest * (squares / count).sqrt())
}

/// Joins the terms to 0, in lanes that need not wait for each other.
fn fold(values: &[f64], term: impl Fn(f64) -> f64, join: impl Fn(f64, f64) -> f64) -> f64 {
    let ((body, tail), mut lanes) = (values.as_chunks::<8>(), [0.0; 8]);
    for values in body {
        (0..8).for_each(|lane| lanes[lane] = join(lanes[lane], term(values[lane])));
    }
    lanes.into_iter().chain(tail.iter().map(|&value| term(value))).fold(0.0, join)
}

/// Measurements less what is removed, so that small curves count in the population as large ones do.
pub struct Levelled<'m> {
    raw: &'m Measurements<'m>,
    remove: Remove,
    /// In the places of the raw ones.
    values: Vec<f64>,
    is_constant: Vec<bool>,
}

impl<'m> Levelled<'m> {
    pub fn new(raw: &'m Measurements<'m>, remove: Remove, worker: Worker) -> Result<Self> {
        if remove == Remove::None {
            return Ok(Self { raw, remove, values: Vec::new(), is_constant: Vec::new() });
        }
        let (n, (size, stride)) = (raw.n_curves(), Self::layout(raw));
        let (mut values, mut is_constant) = (memory::zeroed(size)?, memory::zeroed(n)?);
        values.fill(f64::NAN);
        let mut own = Vec::new();
        for (curve, is_constant) in is_constant.iter_mut().enumerate() {
            worker.check()?;
            own.clear();
            memory::grow(&mut own, raw.n_places(curve))?;
            own.extend(raw.points(curve).map(|(_, _, value)| value));
            let (level, scale) = level_and_scale(&own);
            *is_constant = scale == 0.0;
            let factor = if remove == Remove::Level { 1.0 } else { scale.recip() };
            for (place, _, value) in raw.points(curve) {
                let levelled = if *is_constant { 0.0 } else { (value - level) * factor };
                values[curve * stride + place] = levelled;
            }
        }
        Ok(Self { raw, remove, values, is_constant })
    }

    /// How many values there are, and how far apart the curves' first places lie.
    fn layout(raw: &Measurements) -> (usize, usize) {
        match raw {
            Measurements::Grid { grid, .. } => (raw.n_curves() * grid.len(), grid.len()),
            Measurements::Long { values, .. } => (values.len(), 0),
        }
    }

    pub fn with<R>(&self, task: impl FnOnce(&Measurements) -> Result<R>) -> Result<R> {
        match self.raw {
            raw if self.remove == Remove::None => task(raw),
            Measurements::Grid { grid, order, .. } => task(&Measurements::Grid {
                x: Data::Double(Rows::new(&self.values, grid.len())),
                grid: memory::copied(grid)?,
                order: memory::copied(order)?,
            }),
            Measurements::Long { times, order, starts, .. } => task(&Measurements::Long {
                times,
                values: &self.values,
                order: memory::copied(order)?,
                starts: memory::copied(starts)?,
            }),
        }
    }

    /// The points' mean depends on where they were taken, and their spread holds the noise. So the
    /// smooth curves are levelled again, by their integrals.
    pub fn finish<'c>(&self, spline: &Spline, curves: impl Iterator<Item = &'c mut [f64]>) {
        let gram = spline.basis.gram(0);
        let integrals = gram.times(&vec![1.0; spline.n_basis()]);
        for (curve, &is_constant) in curves.zip(&self.is_constant) {
            let level = dot(&integrals, curve);
            curve.iter_mut().for_each(|value| *value -= level);
            if self.remove == Remove::LevelAndScale {
                // The points had a scale of 1.
                let size = gram.square(curve).sqrt();
                scale(curve, if is_constant || size <= ROUNDING { 0.0 } else { size.recip() });
            }
        }
    }
}
