//! Reads a series at even steps of time, whatever times it was measured at.

use super::filters::TAPS;
use crate::curves::measurements::{Measurements, blame};
use crate::error::{ErrorKind, Result, require};
use crate::exec::{Worker, memory};
use crate::numeric::quantiles::median;

/// A pause within this of a whole number of steps is that many, so that months are even.
const UNEVENNESS: f64 = 0.125;
/// A gap is bridged by a line, of at most this many of its series' usual pauses. Any longer, and
/// the filters would find the line to be a pattern that all series with gaps share.
const LONGEST_BRIDGE: f64 = 4.0;
/// A series whose usual pause is more steps than this has its times in another unit.
const LONGEST_USUAL_PAUSE: f64 = 50.0;

pub struct Clock {
    pub step: f64,
    /// As the caller gave it; empty after a long table.
    pub grid: Vec<f64>,
}

/// Room for one series after another, all from the same measurements.
#[derive(Default)]
pub struct Trace {
    /// Times and values, with the values of a repeated time averaged.
    points: Vec<(f64, f64)>,
    pauses: Vec<f64>,
    /// Whether they are a matrix whose columns lie one step apart, once that is known.
    is_even: Option<bool>,
    /// One at each step.
    pub values: Vec<f64>,
}

fn too_short(series: usize, what: &str) -> crate::error::Error {
    let fault = format!(
        "is too short for the filters: {what}, and they need {TAPS}; drop it, or smooth the curves instead"
    );
    blame(ErrorKind::Shape, series, 0, &fault)
}

impl Trace {
    fn read_points(&mut self, measured: &Measurements, series: usize) -> Result<()> {
        let Self { points, pauses, .. } = self;
        points.clear();
        memory::grow(points, measured.n_places(series))?;
        let mut repeats = 1.0;
        for (_, time, value) in measured.points(series) {
            match points.last_mut().filter(|last| last.0 == time) {
                Some(last) => {
                    repeats += 1.0;
                    last.1 += (value - last.1) / repeats;
                }
                None => {
                    repeats = 1.0;
                    points.push((time, value));
                }
            }
        }
        if points.len() < TAPS {
            return Err(too_short(series, &format!("its number of times is {}", points.len())));
        }
        pauses.clear();
        memory::grow(pauses, points.len())?;
        pauses.extend(points.windows(2).map(|pair| pair[1].0 - pair[0].0));
        Ok(())
    }
}

impl Clock {
    /// Its step is the usual pause of the usual series.
    pub fn learn(measured: &Measurements, sample: &[usize], worker: Worker) -> Result<Self> {
        let mut trace = Trace::default();
        let usual_pause = |&series: &usize| {
            worker.check()?;
            trace.read_points(measured, series).map(|()| median(&mut trace.pauses))
        };
        let step = median(&mut sample.iter().map(usual_pause).collect::<Result<Vec<_>>>()?);
        require!(step.is_normal(), Numeric, "the times lie {step:?} apart; rescale them");
        let grid = match measured {
            Measurements::Grid { grid, .. } => memory::copied(grid)?,
            Measurements::Long { .. } => Vec::new(),
        };
        Ok(Self { step, grid })
    }

    /// The times of a matrix of `d` columns that came without any. An even grid goes on for as long
    /// as is needed.
    pub fn usual_grid(&self, d: usize) -> Result<Vec<f64>> {
        if self.grid.len() == d {
            return memory::copied(&self.grid);
        }
        let pause = self.grid.get(..2).map_or(self.step, |first| first[1] - first[0]);
        require!(
            self.grid
                .windows(2)
                .all(|pair| ((pair[1] - pair[0]) / pause - 1.0).abs() <= UNEVENNESS),
            Shape,
            "x has {d} columns, but the first series had an uneven grid of {} times; give the grid of x",
            self.grid.len()
        );
        memory::probe(8.0 * d as f64)?;
        Ok((0..d).map(|column| column as f64 * pause).collect())
    }

    /// Whether the series is a row that has a value at each step, and so needed only copying.
    fn read_whole_row(
        &self,
        measured: &Measurements,
        series: usize,
        trace: &mut Trace,
    ) -> Result<bool> {
        let Measurements::Grid { x, grid, .. } = measured else { return Ok(false) };
        let is_step =
            |pair: &[f64]| ((pair[1] - pair[0]) * self.step.recip() - 1.0).abs() <= UNEVENNESS;
        if !*trace.is_even.get_or_insert_with(|| grid.len() >= TAPS && grid.windows(2).all(is_step))
        {
            return Ok(false);
        }
        trace.values.clear();
        memory::grow(&mut trace.values, grid.len())?;
        trace.values.resize(grid.len(), 0.0);
        x.copy_row(series, &mut trace.values);
        Ok(!trace.values.iter().fold(false, |any, value| any | value.is_nan()))
    }

    /// Fills the trace's values, from the series' first time to its last.
    pub fn read(&self, measured: &Measurements, series: usize, trace: &mut Trace) -> Result<()> {
        if self.read_whole_row(measured, series, trace)? {
            return Ok(());
        }
        trace.read_points(measured, series)?;
        let Trace { points, pauses, values, .. } = trace;
        let per_step = self.step.recip();
        let in_steps = |pause: f64| {
            let steps = pause * per_step;
            let whole = f64::from((steps + 0.5) as i32);
            if whole > 0.0 && (steps - whole).abs() <= UNEVENNESS { whole } else { steps }
        };
        let mut bridge = LONGEST_BRIDGE;
        if pauses.iter().any(|&pause| pause > bridge * self.step) {
            let usual = median(pauses);
            if in_steps(usual) > LONGEST_USUAL_PAUSE {
                let fault = format!(
                    "has its times {usual:?} apart, and most others {:?}; give all times in one unit, or drop it",
                    self.step
                );
                return Err(blame(ErrorKind::Argument, series, 0, &fault));
            }
            bridge *= in_steps(usual).max(1.0);
        }
        values.clear();
        memory::grow(values, points.len() * (bridge as usize + 1))?;
        values.push(points[0].1);
        // Both count steps from the first point.
        let (mut reached, mut next) = (0.0, 1.0);
        for pair in points.windows(2) {
            let steps = in_steps(pair[1].0 - pair[0].0).min(bridge);
            reached += steps;
            while next < reached {
                values.push(pair[1].1 - (reached - next) / steps * (pair[1].1 - pair[0].1));
                next += 1.0;
            }
            if next == reached {
                values.push(pair[1].1);
                next += 1.0;
            }
        }
        if values.len() < TAPS {
            let what = format!("it lasts {} of the usual steps of {:?}", values.len(), self.step);
            return Err(too_short(series, &what));
        }
        Ok(())
    }
}
