//! A spline for each channel, with their coefficients side by side.

use std::ops::Range;

use super::align::Alignment;
use super::learn::{self, Choices};
use super::measurements::Span;
use super::removal::{Levelled, Remove};
use super::series::Channels;
use super::spline::Spline;
use super::strays;
use crate::data::bytes::all_finite;
use crate::data::checks::check_width;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::numeric::linalg::{Matrix, Rows};

/// The share of the progress that alignment takes.
const ALIGNING: f64 = 0.5;

pub struct Splines {
    /// They share their range and their derivative.
    pub each: Vec<Spline>,
    /// What each channel's distances are multiplied by.
    pub weights: Vec<f64>,
    pub(super) alignment: Option<Alignment>,
}

impl Splines {
    pub(super) fn learn(choices: &Choices, channels: &Channels, worker: Worker) -> Result<Self> {
        let span = shared_span(choices, channels, worker)?;
        let learning = if choices.max_shift > 0.0 { 1.0 - ALIGNING } else { 1.0 };
        let each = channels.each(|channel, raw| {
            let worker = channels.stage(channel, worker.stage(0.0, learning));
            Levelled::new(raw, choices.remove, worker)?
                .with(|measured| learn::learn(choices, measured, span, worker))
        })?;
        let weights = if each.len() == 1 { vec![1.0] } else { each.iter().map(weight).collect() };
        let mut splines = Self { each, weights, alignment: None };
        if choices.max_shift > 0.0 {
            let (curves, _) = splines.smooth(channels, choices.remove, worker.silent())?;
            let sample = channels.sample(Alignment::MOST_CURVES, 0);
            let (sample, reach) =
                (curves.rows().select(sample.into_iter())?, choices.max_shift / span.length());
            let worker = worker.stage(learning, 1.0);
            splines.alignment = Some(Alignment::learn(
                &splines.each,
                &splines.weights,
                sample.rows(),
                reach,
                worker,
            )?);
        }
        Ok(splines)
    }

    pub fn width(&self) -> usize {
        self.each.iter().map(Spline::n_basis).sum()
    }

    pub fn derivative(&self) -> usize {
        self.each[0].derivative
    }

    /// Each channel's spline, with the columns of its coefficients.
    pub fn parts(&self) -> impl Iterator<Item = (&Spline, Range<usize>)> {
        Spline::side_by_side(&self.each)
    }

    /// The coefficients of each curve, and its shift if they are aligned.
    pub(super) fn smooth(
        &self,
        channels: &Channels,
        remove: Remove,
        worker: Worker,
    ) -> Result<(Matrix, Option<Vec<f64>>)> {
        let (n, width) = (channels.n_subjects(), self.width());
        let smoothing = if self.alignment.is_some() { 1.0 - ALIGNING } else { 1.0 };
        let levelled = channels.each(|_, raw| Levelled::new(raw, remove, worker))?;
        let mut blocks = channels.each(|channel, _| {
            let worker = channels.stage(channel, worker.stage(0.0, smoothing));
            levelled[channel].with(|measured| self.each[channel].smooth(measured, worker))
        })?;
        let mut curves = match blocks.len() {
            1 => blocks.remove(0),
            _ => beside(&blocks, n)?,
        };
        let worker = worker.stage(smoothing, 1.0);
        let align = |own: &Alignment| own.apply(&self.each, &self.weights, &mut curves, worker);
        let shifts = self.alignment.as_ref().map(align).transpose()?;
        for ((spline, columns), levelled) in self.parts().zip(&levelled) {
            let rows = curves.values.chunks_mut(width);
            levelled.finish(spline, rows.map(|row| &mut row[columns.clone()]));
        }
        let is_sound = all_finite(&curves.values);
        require!(is_sound, Numeric, "a curve is too large for this smoother; rescale it");
        Ok((curves, shifts))
    }

    /// Each row's values at the times, one channel after another.
    pub(super) fn evaluate(
        &self,
        curves: Rows,
        times: &[f64],
        derivative: usize,
    ) -> Result<Matrix> {
        check_width("the result", curves.n, (times.len() * self.each.len()).max(1))?;
        let values = |(spline, columns): (&Spline, Range<usize>)| {
            spline.evaluate(curves, columns, times, derivative)
        };
        beside(&self.parts().map(values).collect::<Result<Vec<_>>>()?, curves.n)
    }
}

fn beside(blocks: &[Matrix], n: usize) -> Result<Matrix> {
    let mut whole = Matrix::zeros(n, blocks.iter().map(|block| block.d).sum())?;
    let cells = (0..n).flat_map(|i| blocks.iter().flat_map(move |block| block.row(i)));
    whole.values.iter_mut().zip(cells).for_each(|(place, &value)| *place = value);
    Ok(whole)
}

fn shared_span(choices: &Choices, channels: &Channels, worker: Worker) -> Result<Span> {
    if let Some((from, to)) = choices.range {
        return Span::new(from, to);
    }
    let spans = channels
        .each(|_, own| own.span().and_then(|span| strays::check(own, worker).map(|()| span)))?;
    let from = spans.iter().map(|span| span.from).fold(f64::MAX, f64::min);
    let whole = Span::new(from, spans.iter().map(|span| span.to).fold(f64::MIN, f64::max))?;
    channels.each(|channel, _| {
        let Span { from, to } = spans[channel];
        require!(
            2.0 * (to - from) > whole.length(),
            Argument,
            "the times run from {from:?} to {to:?}, but those of all channels from {:?} to {:?}; give each channel its times in one unit, or give a range",
            whole.from,
            whole.to
        );
        Ok(())
    })?;
    Ok(whole)
}

/// Makes a channel's variance between curves the share of its variance that is not noise. So its
/// unit has no say, and a channel of noise is not blown up to the size of the others.
fn weight(spline: &Spline) -> f64 {
    let (covariance, m) = (spline.population.total_covariance(), spline.n_basis());
    let variance = |derivative| -> f64 {
        let gram = spline.basis.gram(derivative);
        (0..m).map(|i| gram.times(covariance.row(i))[i]).sum()
    };
    let signal = variance(0) / (variance(0) + spline.population.noise);
    let weight = (signal / variance(spline.derivative)).sqrt();
    (if weight.is_normal() { weight } else { 1.0 }) / spline.units.spread / spline.distance_unit()
}
