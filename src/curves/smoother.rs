//! What was learned from some series, and turns these or later ones into rows.

use super::learn::Choices;
use super::patterns::{self, Patterns};
use super::removal::Remove;
use super::series::{Channels, Series};
use super::smoothed::Smoothed;
use super::splines::Splines;
use crate::error::{Result, fault, require};
use crate::exec::Worker;
use crate::numeric::linalg::{Matrix, Rows};

pub enum Kind {
    Splines(Splines),
    Patterns(Patterns),
}

pub struct Smoother {
    /// Of each channel: all empty, or all distinct.
    pub names: Vec<String>,
    pub(super) remove: Remove,
    pub kind: Kind,
}

impl Smoother {
    pub fn of_splines(choices: &Choices, series: &Series, worker: Worker) -> Result<Self> {
        choices.check()?;
        series.read(worker, |channels| {
            Self::learned(channels, choices.remove, || {
                Splines::learn(choices, channels, worker).map(Kind::Splines)
            })
        })
    }

    pub fn of_patterns(
        choices: &patterns::Choices,
        series: &Series,
        worker: Worker,
    ) -> Result<Self> {
        choices.check()?;
        series.read(worker, |channels| {
            Self::learned(channels, choices.remove, || {
                Patterns::learn(choices, channels, worker).map(Kind::Patterns)
            })
        })
    }

    fn learned(
        channels: &Channels,
        remove: Remove,
        learn: impl FnOnce() -> Result<Kind>,
    ) -> Result<Self> {
        require!(channels.n_subjects() > 0, Shape, "there are no curves; at least one is needed");
        Ok(Self { names: channels.names.clone(), remove, kind: learn()? })
    }

    /// The columns of a row.
    pub fn width(&self) -> usize {
        match &self.kind {
            Kind::Splines(splines) => splines.width(),
            Kind::Patterns(patterns) => patterns.width(),
        }
    }

    pub fn splines(&self) -> Option<&Splines> {
        match &self.kind {
            Kind::Splines(splines) => Some(splines),
            Kind::Patterns(_) => None,
        }
    }

    /// Whether distances compare the values of curves, to which their slopes could be added.
    pub fn compares_values(&self) -> bool {
        self.splines().is_some_and(|splines| splines.derivative() == 0)
    }

    /// Whether some curves had far more points than others, and so were drawn less to the mean.
    pub fn is_unevenly_measured(&self) -> bool {
        self.splines().is_some_and(|splines| splines.each.iter().any(|own| own.unevenly_measured))
    }

    /// Checks that a matrix of `columns` can hold this smoother's rows.
    pub fn check_columns(&self, name: &str, columns: usize) -> Result<()> {
        let what = if self.splines().is_some() { "coefficients" } else { "features" };
        require!(
            columns == self.width(),
            Shape,
            "{name} has {columns} columns; it must have the {} {what} that the smoother gives each curve",
            self.width()
        );
        Ok(())
    }

    /// A subject's row depends on its own points alone, to the bit.
    pub fn apply(&self, series: &Series, worker: Worker) -> Result<Smoothed<'_>> {
        let usual_grid = |channel: usize, d: usize| match &self.kind {
            Kind::Splines(splines) => splines.each[channel].usual_grid(d).map(Some),
            Kind::Patterns(patterns) => patterns.usual_grid(channel, d).map(Some),
        };
        let smoothed =
            series.read_as(&self.names, &usual_grid, worker, |channels| match &self.kind {
                Kind::Splines(splines) => {
                    let (rows, shifts) = splines.smooth(channels, self.remove, worker)?;
                    Ok(Smoothed::Coefficients(rows, shifts))
                }
                Kind::Patterns(patterns) => {
                    Ok(Smoothed::Shares(patterns.shares(channels, self.remove, worker)?, patterns))
                }
            })?;
        worker.advance(1.0);
        worker.report().map(|()| smoothed)
    }

    /// A derivative of each row of coefficients at each time, one channel after another; by default
    /// the one that distances measure.
    pub fn evaluate(
        &self,
        curves: Rows,
        times: &[f64],
        derivative: Option<usize>,
    ) -> Result<Matrix> {
        let splines = self.splines().ok_or_else(|| {
            fault!(Unsupported, "features are not curves; look at each cluster's typical series")
        })?;
        self.check_columns("coefficients", curves.d)?;
        splines.evaluate(curves, times, derivative.unwrap_or(splines.derivative()))
    }
}
