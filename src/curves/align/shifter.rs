//! Compares rows of coefficients as curves, and moves them in time.

use std::ops::Range;

use super::lags::Shape;
use crate::curves::banded::{Banded, ORDER, Row, Triangle, weighted_sum};
use crate::curves::removal::level_and_scale;
use crate::curves::spline::Spline;
use crate::error::Result;
use crate::exec::memory;
use crate::numeric::linalg::{Rows, scale};

/// Shapes have two steps to a basis function, and at least this many.
const FEWEST_STEPS: usize = 128;

/// A curve is fitted as its distance from the mean level of all. What varies by less than this share
/// of that is the fit's rounding.
const FLAT: f64 = 1e-9;

/// Where a curve lies on the template that it resembles most.
#[derive(Clone, Copy)]
pub struct Match {
    pub template: usize,
    /// How much later it came, as a share of the range.
    pub shift: f64,
    pub correlation: f64,
}

struct Channel<'a> {
    spline: &'a Spline,
    columns: Range<usize>,
    weight: f64,
    /// The basis on the even grid of a shape.
    even: Vec<Row>,
    /// A moved curve is fitted again at these times, which pin down every function.
    times: Vec<f64>,
    rows: Vec<Row>,
    factor: Triangle,
}

pub struct Shifter<'a> {
    channels: Vec<Channel<'a>>,
    steps: usize,
    reach: f64,
}

impl<'a> Shifter<'a> {
    pub fn new(splines: &'a [Spline], weights: &[f64], reach: f64) -> Result<Self> {
        let steps = splines.iter().map(|own| 2 * own.n_basis()).fold(FEWEST_STEPS, usize::max);
        memory::probe(256.0 * (steps * splines.len()) as f64)?;
        let grid = Vec::from_iter((0..=steps).map(|step| step as f64 / steps as f64));
        let channel = |((spline, columns), &weight): ((&'a Spline, Range<usize>), &f64)| {
            let basis = &spline.basis;
            let within = |ends: &[f64]| {
                let (from, length) = (ends[0], ends[1] - ends[0]);
                (0..ORDER).map(move |i| from + length * i as f64 / ORDER as f64)
            };
            let spans = basis.knots[ORDER - 1..=basis.size()].windows(2);
            let times = Vec::from_iter(spans.flat_map(within).chain([1.0]));
            let rows = basis.design(&times);
            let factor = Banded::zeros(basis.size()).plus_squares(1.0, &rows).factor()?;
            Ok(Channel { spline, columns, weight, even: basis.design(&grid), times, rows, factor })
        };
        let channels = Spline::side_by_side(splines).zip(weights).map(channel);
        Ok(Self { channels: channels.collect::<Result<_>>()?, steps, reach })
    }

    fn lags(&self) -> isize {
        (self.reach * self.steps as f64).ceil() as isize
    }

    /// Multiply-adds to compare so many pairs.
    pub fn work(&self, pairs: usize) -> f64 {
        pairs as f64 * (self.channels.len() * self.steps) as f64 * (2 * self.lags() + 100) as f64
    }

    pub fn shape(&self, curve: &[f64]) -> Shape {
        let (mut channels, mut sizes) = (Vec::new(), Vec::new());
        for own in &self.channels {
            let curve = &curve[own.columns.clone()];
            let mut values = Vec::from_iter(own.even.iter().map(|row| row.dot(curve)));
            let (level, size) = level_and_scale(&values);
            let size =
                if size > FLAT * (level - own.spline.units.level).abs() { size } else { 0.0 };
            let factor = if size > 0.0 { size.recip() } else { 0.0 };
            values.iter_mut().for_each(|value| *value = (*value - level) * factor);
            channels.push(values);
            sizes.push(size * own.weight);
        }
        let total = sizes.iter().copied().fold(0.0, libm::hypot) * ((self.steps + 1) as f64).sqrt();
        for (values, size) in channels.iter_mut().zip(sizes) {
            scale(values, if total.is_normal() { size / total } else { 0.0 });
        }
        Shape(channels)
    }

    pub fn shapes(&self, curves: Rows) -> Result<Vec<Shape>> {
        memory::probe(16.0 * (curves.n * self.channels.len() * self.steps) as f64)?;
        Ok((0..curves.n).map(|i| self.shape(curves.row(i))).collect())
    }

    pub fn likeness(&self, a: &Shape, b: &Shape) -> f64 {
        a.likeness(b, self.lags()).0
    }

    pub fn best(&self, shape: &Shape, templates: &[Shape]) -> Match {
        let all = templates.iter().map(|own| shape.likeness(own, self.lags())).enumerate();
        let best = all.reduce(|best, own| if own.1.0 > best.1.0 { own } else { best });
        let (template, (_, lag)) = best.expect("there is a template");
        let (correlation, lag) = shape.refine(&templates[template], lag, self.lags());
        let shift = (lag / self.steps as f64).clamp(-self.reach, self.reach);
        Match { template, shift, correlation }
    }

    /// The curve as it would be had it come earlier by `shift`. Where that leaves no values it
    /// follows the template, at its own level and size; or without one, it stays as it ended.
    pub fn shifted(&self, curve: &[f64], shift: f64, template: Option<&[f64]>) -> Vec<f64> {
        let shift = shift.clamp(-self.reach, self.reach);
        let moved = |own: &Channel| {
            let template = template.map(|template| &template[own.columns.clone()]);
            own.shifted(&curve[own.columns.clone()], shift, template)
        };
        self.channels.iter().flat_map(moved).collect()
    }
}

impl Channel<'_> {
    fn shifted(&self, curve: &[f64], shift: f64, template: Option<&[f64]>) -> Vec<f64> {
        if shift == 0.0 {
            return curve.to_vec();
        }
        let basis = &self.spline.basis;
        let moved = |time: &f64| basis.at((time + shift).clamp(0.0, 1.0), 0).dot(curve);
        let mut values = Vec::from_iter(self.times.iter().map(moved));
        if let Some(template) = template {
            let at_times = |curve| Vec::from_iter(self.rows.iter().map(|row| row.dot(curve)));
            let expected = at_times(template);
            let is_known = |i: &usize| (0.0..=1.0).contains(&(self.times[*i] + shift));
            let (known, unknown): (Vec<_>, Vec<_>) = (0..values.len()).partition(is_known);
            let size =
                |all: &[f64]| level_and_scale(&Vec::from_iter(known.iter().map(|&i| all[i]))).1;
            // Where the two meet the template may be flat, so their whole sizes bound the gain.
            let whole = level_and_scale(&at_times(curve)).1 / level_and_scale(&expected).1;
            let gain = (size(&values) / size(&expected)).min(2.0 * whole);
            let gain = if gain.is_finite() { gain } else { 0.0 };
            let offsets = known.iter().map(|&i| values[i] - gain * expected[i]);
            let offset = offsets.sum::<f64>() / known.len() as f64;
            unknown.into_iter().for_each(|i| values[i] = offset + gain * expected[i]);
        }
        self.factor.solve(weighted_sum(basis.size(), &self.rows, &values))
    }
}
