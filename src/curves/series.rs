//! Raw series of one or more channels: as the caller holds them, and checked.

use std::collections::BTreeSet;

use rand::RngExt;

use super::measurements::{Measurements, blame};
use crate::data::dataset::Dataset;
use crate::data::names::check_names;
use crate::data::packed::Packed;
use crate::error::{ErrorKind, Result, fault, quoted, require};
use crate::exec::Worker;
use crate::numeric::random::{Purpose, stream};

/// Each channel has a basis or filters of its own, and a row holds them all.
pub const MAX_CHANNELS: usize = 1 << 12;

/// One channel of every subject.
#[derive(Clone)]
pub enum Source<'a> {
    /// A row for each subject, and perhaps the time of each column.
    Grid(Dataset<'a>, Option<&'a [f64]>),
    Long {
        curve: &'a [i32],
        t: &'a [f64],
        value: &'a [f64],
        n: usize,
    },
}

/// A view of raw series, with one or more channels for each subject. The channels have the same
/// subjects in the same order, and each may have its own times.
#[derive(Clone, Default)]
pub struct Series<'a> {
    /// A name may be empty.
    pub(crate) channels: Vec<(String, Source<'a>)>,
}

/// The times of a matrix that came without any, from its channel and its number of columns.
pub type UsualGrid<'g> = &'g dyn Fn(usize, usize) -> Result<Option<Vec<f64>>>;

/// Checked measurements of the same subjects.
pub struct Channels<'a> {
    pub(super) each: Vec<Measurements<'a>>,
    pub(super) names: Vec<String>,
}

impl Series<'_> {
    /// Those of the first channel.
    pub(crate) fn n_subjects(&self) -> usize {
        self.channels.first().map_or(0, |(_, source)| match source {
            Source::Grid(x, _) => x.n_rows(),
            Source::Long { n, .. } => *n,
        })
    }

    /// Runs `task` on the checked channels, to learn from them.
    pub(crate) fn read<R>(
        &self,
        worker: Worker,
        task: impl FnOnce(&Channels) -> Result<R>,
    ) -> Result<R> {
        let count = self.channels.len();
        require!(
            (1..=MAX_CHANNELS).contains(&count),
            Shape,
            "there are {count} channels; series must have from 1 to {MAX_CHANNELS}"
        );
        let mut names = Vec::from_iter(self.channels.iter().map(|(name, _)| name.clone()));
        check_names(&names)?;
        // Names serve only to tell channels apart, which they must all do.
        let is_distinct = |(i, name): (usize, &String)| !names[..i].contains(name);
        if count == 1
            || names.contains(&String::new())
            || !names.iter().enumerate().all(is_distinct)
        {
            names.fill(String::new());
        }
        self.read_as(&names, &|_, _| Ok(None), worker, task)
    }

    /// Runs `task` on the channels `wanted`, in that order. Unnamed ones go by position.
    pub(super) fn read_as<R>(
        &self,
        wanted: &[String],
        usual_grid: UsualGrid,
        worker: Worker,
        task: impl FnOnce(&Channels) -> Result<R>,
    ) -> Result<R> {
        let sources = self.matched(wanted)?;
        let pack = |channel: usize| match sources[channel] {
            Source::Grid(x, _) => in_channel(wanted, channel, Packed::new(x, None)).map(Some),
            Source::Long { .. } => Ok(None),
        };
        let packed = (0..wanted.len()).map(pack).collect::<Result<Vec<_>>>()?;
        let measure = |channel: usize| match sources[channel] {
            &Source::Long { curve, t, value, n } => Measurements::long(curve, t, value, n, worker),
            Source::Grid(_, grid) => {
                let x = packed[channel].as_ref().expect("every matrix was packed").x();
                let usual = if grid.is_none() { usual_grid(channel, x.shape().1)? } else { None };
                Measurements::grid(x, grid.or(usual.as_deref()), worker)
            }
        };
        let each = (0..wanted.len()).map(|channel| in_channel(wanted, channel, measure(channel)));
        let channels = Channels { each: each.collect::<Result<_>>()?, names: wanted.to_vec() };
        channels.each(|_, own| check_count(own.n_curves(), channels.n_subjects()))?;
        task(&channels)
    }

    fn matched(&self, wanted: &[String]) -> Result<Vec<&Source<'_>>> {
        let (given, count) = (&self.channels, wanted.len());
        if wanted[0].is_empty() || given.iter().all(|(name, _)| name.is_empty()) {
            require!(
                given.len() == count,
                Shape,
                "the number of channels is {}; it must be {count}, as in the first series",
                given.len()
            );
            return Ok(given.iter().map(|(_, source)| source).collect());
        }
        let find = |name: &String| {
            let mut found = given.iter().filter(|(own, _)| own == name).map(|(_, source)| source);
            found.next().filter(|_| found.next().is_none()).ok_or_else(|| {
                fault!(Argument, "these series must have exactly one channel {}", quoted(name))
            })
        };
        wanted.iter().map(find).collect()
    }
}

fn check_count(own: usize, first: usize) -> Result<()> {
    if own == first {
        return Ok(());
    }
    let fault = format!("is not in every channel: the first has {first} curves, and another {own}");
    Err(blame(ErrorKind::Shape, own.min(first), 0, &fault))
}

/// Makes an error name its channel, if there are several.
fn in_channel<T>(names: &[String], channel: usize, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|mut error| {
        if names.len() > 1 && error.kind != ErrorKind::Cancelled {
            for (base, message) in error.messages.iter_mut().enumerate() {
                *message = match names[channel].as_str() {
                    "" => format!("in channel {}, {message}", channel + base),
                    name => format!("in channel {}, {message}", quoted(name)),
                };
            }
        }
        error
    })
}

impl<'a> Channels<'a> {
    pub fn n_subjects(&self) -> usize {
        self.each[0].n_curves()
    }

    /// Runs `task` on each channel, with its number.
    pub(super) fn each<'s, T>(
        &'s self,
        mut task: impl FnMut(usize, &'s Measurements<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let named = |(channel, own)| in_channel(&self.names, channel, task(channel, own));
        self.each.iter().enumerate().map(named).collect()
    }

    /// A channel's equal share of the progress.
    pub(super) fn stage<'w>(&self, channel: usize, worker: Worker<'w>) -> Worker<'w> {
        let count = self.each.len() as f64;
        worker.stage(channel as f64 / count, (channel + 1) as f64 / count)
    }

    /// Up to `most` subjects, drawn at random as Floyd does, in their order.
    pub(super) fn sample(&self, most: usize, seed: u64) -> Vec<usize> {
        let (n, mut random) = (self.n_subjects(), stream(seed, Purpose::Series, 0));
        let mut chosen = BTreeSet::new();
        for last in n.saturating_sub(most)..n {
            if !chosen.insert(random.random_range(0..=last)) {
                chosen.insert(last);
            }
        }
        chosen.into_iter().collect()
    }
}
