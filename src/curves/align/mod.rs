//! Shifts each curve in time onto the template that it resembles most.
//!
//! One template would not do for several shapes: a curve with two peaks could put either under it.

mod lags;
mod shifter;
mod templates;

use super::spline::Spline;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{Matrix, Rows, spans};
use shifter::Shifter;

/// Curves to a task.
const TILE: usize = 16;

pub struct Alignment {
    /// The longest shift, as a share of the range.
    pub reach: f64,
    /// Coefficients.
    pub templates: Matrix,
}

impl Alignment {
    /// Templates are means, which this many curves settle.
    pub const MOST_CURVES: usize = 500;
    /// With less than half of two curves left to compare, any two can look alike.
    pub const LONGEST_REACH: f64 = 0.5;

    pub fn learn(
        splines: &[Spline],
        weights: &[f64],
        sample: Rows,
        reach: f64,
        worker: Worker,
    ) -> Result<Self> {
        let reach = reach.min(Self::LONGEST_REACH);
        let templates = templates::learn(&Shifter::new(splines, weights, reach)?, sample, worker)?;
        Ok(Self { reach, templates })
    }

    /// Aligns the curves in place, and gives their shifts in the caller's units of time.
    pub fn apply(
        &self,
        splines: &[Spline],
        weights: &[f64],
        curves: &mut Matrix,
        worker: Worker,
    ) -> Result<Vec<f64>> {
        let (shifter, d) = (Shifter::new(splines, weights, self.reach)?, curves.d);
        let shapes = shifter.shapes(self.templates.rows())?;
        let mut shifts = memory::zeroed(curves.n)?;
        let work = shifter.work(curves.n * shapes.len());
        let tiles = curves.values.chunks_mut(TILE * d).zip(shifts.chunks_mut(TILE));
        worker.metered().for_each(work, tiles, |_, (curves, shifts)| {
            for (columns, shift) in spans(0..curves.len(), d).zip(shifts) {
                let curve = &mut curves[columns];
                let found = shifter.best(&shifter.shape(curve), &shapes);
                let template = self.templates.row(found.template);
                curve.copy_from_slice(&shifter.shifted(curve, found.shift, Some(template)));
                *shift = found.shift * splines[0].span.length();
            }
            Ok(())
        })?;
        Ok(shifts)
    }
}
