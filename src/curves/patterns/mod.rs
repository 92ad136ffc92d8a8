//! Features of series that do not depend on where a pattern falls.
//!
//! A feature is the share of a series on which a random dilated filter passes a threshold, as in
//! MiniRocket (Dempster, Schmidt and Webb 2021). Here each tap reads a moving average as wide as the
//! dilation, so that coarse filters do not hear the noise, and half of the filters read slopes.

mod alike;
mod bank;
mod clock;
mod filters;
mod moving;
mod principal;
#[cfg(test)]
mod tests;
mod weights;

use std::collections::BTreeMap;

use super::removal::Remove;
use super::series::Channels;
use crate::data::bytes::{Reader, Writer};
use crate::data::checks::{LARGEST_VALUE, check_width};
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{Matrix, dot, spans};
use bank::{Bank, Scratch, Subject};
use filters::{THRESHOLDS, WHOLE};
use weights::Weights;

/// More filters than these gained nothing on real series. Channels share them, down to the fewest.
const USUAL_FILTERS: usize = 192;
const FEWEST_USUAL_FILTERS: usize = 64;
const MAX_FILTERS: usize = 1 << 14;
/// The series that features are learned from, as far as the next bound allows.
const MOST_SERIES: usize = 1000;
const MOST_VALUES: usize = 1 << 23;
/// Points times filters to a task, roughly.
const TILE: usize = 1 << 21;

/// What the caller may set.
#[derive(Clone, Copy)]
pub struct Choices {
    /// For each channel.
    pub n_filters: Option<usize>,
    pub remove: Remove,
    pub seed: u64,
}

impl Default for Choices {
    fn default() -> Self {
        Self { n_filters: None, remove: Remove::Level, seed: 0 }
    }
}

impl Choices {
    pub(super) fn check(&self) -> Result<()> {
        if let Some(count) = self.n_filters {
            require!(
                (1..=MAX_FILTERS).contains(&count),
                Argument,
                "n_filters is {count}; it must be from 1 to {MAX_FILTERS}"
            );
        }
        require!(
            self.remove != Remove::None,
            Argument,
            "remove is \"none\", but features never see a series' level; it must be level or level_and_scale. To compare levels, smooth the curves"
        );
        Ok(())
    }
}

pub struct Patterns {
    /// One for each channel.
    banks: Vec<Bank>,
    weights: Weights,
}

/// The shares of `n` subjects, in rows. They take a quarter of the room of the features.
fn shares(
    banks: &[Bank],
    channels: &Channels,
    (n, subject): (usize, &(dyn Fn(usize) -> Subject + Sync)),
    remove: Remove,
    worker: Worker,
) -> Result<Vec<u16>> {
    let each = banks[0].filters.len() * THRESHOLDS;
    let width = each * banks.len();
    let mut shares = memory::zeroed(check_width("the features", n, width)?)?;
    channels.each(|channel, measured| {
        let (bank, worker) = (&banks[channel], channels.stage(channel, worker).metered());
        let cost = measured.width() * bank.filters.len();
        let size = (TILE / cost).max(1);
        let tiles = spans(0..n, size).zip(shares.chunks_mut(size * width));
        // Faults are results here, so that the first is reported on any number of threads.
        let outcomes = worker.map(2.0 * n as f64 * cost as f64, tiles, |_, (rows, out)| {
            let mut scratch = Scratch::default();
            Ok(rows.zip(out.chunks_mut(width)).try_for_each(|(row, out)| {
                let out = &mut out[channel * each..][..each];
                bank.shares(measured, subject(row), remove, &mut scratch, out)
            }))
        })?;
        outcomes.into_iter().collect::<Result<()>>()
    })?;
    Ok(shares)
}

fn table<'s>(rows: impl ExactSizeIterator<Item = &'s [u16]>, width: usize) -> Result<Matrix> {
    let mut table = Matrix::zeros(rows.len(), width)?;
    table.values.iter_mut().zip(rows.flatten()).for_each(|(cell, &share)| *cell = share.into());
    Ok(table)
}

impl Patterns {
    pub(super) fn learn(choices: &Choices, channels: &Channels, worker: Worker) -> Result<Self> {
        let usual = USUAL_FILTERS.div_ceil(channels.each.len()).max(FEWEST_USUAL_FILTERS);
        let count = choices.n_filters.unwrap_or(usual);
        let width = channels.each.len() * count * THRESHOLDS;
        check_width("the features", channels.n_subjects(), width)?;
        worker.report()?;
        let sample = channels.sample(MOST_SERIES.min(MOST_VALUES.div_ceil(width)), choices.seed);
        let drawn = channels.each(|channel, measured| {
            Bank::draw(choices, count, channel, measured, &sample, worker)
        })?;
        let (mut banks, mut grains) = (Vec::new(), Vec::new());
        for (bank, length) in drawn {
            bank.filters.iter().for_each(|own| grains.extend([own.lens.grain(length); THRESHOLDS]));
            banks.push(bank);
        }
        let shares_of = |subjects: &[Subject], worker| {
            shares(&banks, channels, (subjects.len(), &|row| subjects[row]), choices.remove, worker)
        };
        let subjects = Vec::from_iter(sample.into_iter().map(Subject::from));
        let all = shares_of(&subjects, worker.stage(0.0, 0.25))?;
        // A series' own repeats would say that nothing is noise.
        let distinct = BTreeMap::from_iter(all.chunks(width).zip(subjects));
        let with_lead =
            |(row, own): (&&[u16], &Subject)| Subject { lead: moving::lead(row), ..*own };
        let led = Vec::from_iter(distinct.iter().map(with_lead));
        let moved = table(shares_of(&led, worker.stage(0.25, 0.5))?.chunks(width), width)?;
        let own = table(distinct.into_keys(), width)?;
        let weights = Weights::learn(own, moved, &grains, choices.seed, worker.silent())?;
        worker.advance(1.0);
        worker.report().map(|()| Self { banks, weights })
    }

    pub fn width(&self) -> usize {
        self.weights.means.len()
    }

    /// Distances are measured along these rows, which are at right angles.
    pub fn axes(&self) -> &Matrix {
        &self.weights.axes
    }

    pub(super) fn n_filters(&self) -> usize {
        self.banks[0].filters.len()
    }

    /// Each channel's time from one value to the next.
    pub(super) fn steps(&self) -> Vec<f64> {
        self.banks.iter().map(|bank| bank.clock.step).collect()
    }

    /// That of the first channel.
    pub(super) fn grid(&self) -> &[f64] {
        &self.banks[0].clock.grid
    }

    pub(super) fn usual_grid(&self, channel: usize, d: usize) -> Result<Vec<f64>> {
        self.banks[channel].clock.usual_grid(d)
    }

    pub(super) fn shares(
        &self,
        channels: &Channels,
        remove: Remove,
        worker: Worker,
    ) -> Result<Vec<u16>> {
        shares(&self.banks, channels, (channels.n_subjects(), &Subject::from), remove, worker)
    }

    /// Those of one row of shares.
    pub(super) fn features<'s>(&'s self, shares: &'s [u16]) -> impl Iterator<Item = f64> {
        let each = shares.iter().zip(&self.weights.means).zip(&self.weights.factors);
        each.map(|((&share, mean), factor)| (f64::from(share) - mean) * factor)
    }

    pub(super) fn write(&self, out: &mut Writer) -> Result<()> {
        let Weights { means, factors, axes } = &self.weights;
        self.banks.iter().try_for_each(|bank| bank.write(out))?;
        out.put(&(means, factors, axes))
    }

    pub(super) fn read(reader: &mut Reader, n_channels: usize) -> Result<Self> {
        let banks = (0..n_channels).map(|_| Bank::read(reader)).collect::<Result<Vec<_>>>()?;
        let (means, factors): (Vec<f64>, Vec<f64>) = (reader.list()?, reader.list()?);
        let (axes, count) = (reader.matrix()?, banks[0].filters.len());
        let sound = banks.iter().all(|bank| bank.filters.len() == count)
            && [means.len(), factors.len(), axes.d] == [n_channels * count * THRESHOLDS; 3]
            && means.iter().all(|mean| (0.0..=WHOLE.into()).contains(mean))
            && factors.iter().all(|factor| (0.0..=LARGEST_VALUE).contains(factor))
            && axes.n <= axes.d
            && axes.values.chunks(axes.d).all(|axis| dot(axis, axis).is_normal());
        require!(sound, Format, "its features are out of range");
        Ok(Self { banks, weights: Weights { means, factors, axes } })
    }
}
