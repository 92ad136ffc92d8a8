//! The filters of one channel: how they are drawn, applied and saved.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::clock::{Clock, Trace};
use super::filters::{Filter, Lens, Signal, TAPS, THRESHOLDS};
use super::{Choices, moving};
use crate::curves::measurements::Measurements;
use crate::curves::removal::{Remove, level_and_scale};
use crate::data::bytes::{Reader, Writer, all_finite};
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::numeric::quantiles::median;
use crate::numeric::random::{Purpose, Random, stream};
use crate::numeric::simd::Isa;

/// The widest filter spans this share of the usual series. Wider ones mostly tell where a pattern fell.
const WIDEST_SPAN: f64 = 2.0 / 3.0;
const MAX_DILATION: usize = 1 << 20;
/// Thresholds keep this share of a response's range from its ends. They are spread over the range,
/// not over its quantiles, so that a short event gets as many as the long calm around it.
const MARGIN: f64 = 0.05;
/// They are raised by this share of the series' size, so that the rounding of floats never passes one.
const ROUNDING: f64 = 1e-5;
/// In the channel's unit. Larger values are cut to it, so that floats hold their sums.
const LARGEST: f64 = 1e30;

pub struct Bank {
    pub clock: Clock,
    /// The standard deviation of the usual series.
    unit: f64,
    /// In the order of their lenses.
    pub filters: Vec<Filter>,
}

#[derive(Clone, Copy)]
pub struct Subject {
    pub series: usize,
    /// The share of its length by which its patterns are to come sooner.
    pub lead: f64,
}

impl From<usize> for Subject {
    fn from(series: usize) -> Self {
        Self { series, lead: 0.0 }
    }
}

#[derive(Default)]
pub struct Scratch {
    trace: Trace,
    signal: Signal,
}

impl Bank {
    /// Also returns the length of the usual series.
    pub fn draw(
        choices: &Choices,
        count: usize,
        channel: usize,
        measured: &Measurements,
        sample: &[usize],
        worker: Worker,
    ) -> Result<(Self, usize)> {
        let (clock, mut trace) = (Clock::learn(measured, sample, worker)?, Trace::default());
        let (mut lengths, mut scales, mut examples) = (Vec::new(), Vec::new(), Vec::new());
        for &series in sample {
            worker.check()?;
            clock.read(measured, series, &mut trace)?;
            let (level, scale) = level_and_scale(&trace.values);
            lengths.push(trace.values.len() as f64);
            scales.extend((scale > 0.0).then_some(scale));
            examples.push((scale > 0.0, fingerprint(&trace.values, level, scale), series));
        }
        // Neither the order of the series nor their units decide which set the thresholds.
        examples.sort_by(|a, b| a.1.total_cmp(&b.1));
        examples.retain(|example| example.0 || scales.is_empty());
        let unit = if scales.is_empty() { 1.0 } else { median(&mut scales) };
        let mut random = stream(choices.seed, Purpose::Series, 2 + channel as u64);
        let length = median(&mut lengths);
        let filters = draw_filters(count, length, &mut random)?;
        let mut bank = Self { clock, unit, filters };
        let examples = Vec::from_iter(examples.into_iter().map(|example| example.2));
        bank.set_thresholds(measured, &examples, choices.remove, &mut random, worker)?;
        Ok((bank, length as usize))
    }

    /// Each threshold lies within the responses of one random example.
    fn set_thresholds(
        &mut self,
        measured: &Measurements,
        examples: &[usize],
        remove: Remove,
        random: &mut Random,
        worker: Worker,
    ) -> Result<()> {
        let mut draws = memory::zeroed::<(usize, usize, f64)>(self.filters.len() * THRESHOLDS)?;
        for (feature, draw) in draws.iter_mut().enumerate() {
            let level =
                ((feature % THRESHOLDS) as f64 + random.random::<f64>()) / THRESHOLDS as f64;
            let example = examples[random.random_range(0..examples.len())];
            *draw = (example, feature, MARGIN + (1.0 - 2.0 * MARGIN) * level);
        }
        draws.sort_unstable_by_key(|&(example, feature, _)| (example, feature));
        let mut scratch = Scratch::default();
        for draws in draws.chunk_by(|a, b| a.0 == b.0) {
            self.prepare(measured, draws[0].0.into(), remove, &mut scratch)?;
            let size = scratch.trace.values.iter().map(|value| value.abs()).fold(0.0, f64::max);
            let rounding = ROUNDING * if size > 0.0 { size } else { 1.0 };
            for &(_, feature, level) in draws {
                worker.check()?;
                let filter = &mut self.filters[feature / THRESHOLDS];
                let (least, most) = scratch.signal.extremes(filter);
                let threshold = f64::from(least) + level * f64::from(most - least) + rounding;
                filter.thresholds[feature % THRESHOLDS] = threshold as f32;
            }
        }
        Ok(())
    }

    fn prepare(
        &self,
        measured: &Measurements,
        Subject { series, lead }: Subject,
        remove: Remove,
        Scratch { trace, signal }: &mut Scratch,
    ) -> Result<()> {
        self.clock.read(measured, series, trace)?;
        let (level, scale) = level_and_scale(&trace.values);
        let unit = if remove == Remove::LevelAndScale { scale } else { self.unit };
        let factor = if scale > 0.0 { unit.recip().min(f64::MAX) } else { 0.0 };
        for value in &mut trace.values {
            *value = ((*value - level) * factor).clamp(-LARGEST, LARGEST);
        }
        moving::advance(&mut trace.values, lead);
        signal.set(&trace.values, self.filters[self.filters.len() - 1].lens.dilation)
    }

    pub fn shares(
        &self,
        measured: &Measurements,
        subject: Subject,
        remove: Remove,
        scratch: &mut Scratch,
        out: &mut [u16],
    ) -> Result<()> {
        self.prepare(measured, subject, remove, scratch)?;
        scratch.signal.shares(Isa::current(), &self.filters, out);
        Ok(())
    }

    pub fn write(&self, out: &mut Writer) -> Result<()> {
        out.put(&(self.clock.step, &self.clock.grid, self.unit, self.filters.len() as u32))?;
        self.filters.iter().try_for_each(|Filter { lens, raised, thresholds }| {
            out.put(&(lens.dilation, lens.reads_slopes, lens.stays_inside, raised, thresholds))
        })
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        let (step, grid, unit): (f64, Vec<f64>, f64) =
            (reader.read()?, reader.list()?, reader.read()?);
        let (count, mut filters) = (reader.count(size_of::<[f32; THRESHOLDS]>())?, Vec::new());
        memory::grow(&mut filters, count)?;
        for _ in 0..count {
            let (dilation, reads_slopes, stays_inside, raised, thresholds) = reader.read()?;
            let lens = Lens { dilation, reads_slopes, stays_inside };
            filters.push(Filter { lens, raised, thresholds });
        }
        let is_sound = |own: &Filter| {
            (1..=MAX_DILATION).contains(&own.lens.dilation)
                && own.raised.iter().all(|&tap| usize::from(tap) < TAPS)
        };
        let sound = count > 0
            && filters.iter().all(is_sound)
            && filters.is_sorted_by_key(|own| own.lens)
            && step.is_normal()
            && [step, unit].iter().all(|&size| size > 0.0 && size.is_finite())
            && all_finite(&grid);
        require!(sound, Format, "its filters are out of range");
        Ok(Self { clock: Clock { step, grid }, unit, filters })
    }
}

/// A number that tells series apart, but for their level and scale.
fn fingerprint(values: &[f64], level: f64, scale: f64) -> f64 {
    let moment = values.iter().zip(1_u32..).map(|(value, i)| (value - level) * f64::from(i).sqrt());
    if scale > 0.0 { moment.sum::<f64>() / scale } else { 0.0 }
}

/// Without thresholds. There are two dilations to an octave, so that many filters share a lens.
fn draw_filters(count: usize, length: f64, random: &mut Random) -> Result<Vec<Filter>> {
    let widest = (WIDEST_SPAN * (length - 1.0) / (TAPS - 1) as f64).clamp(1.0, MAX_DILATION as f64);
    let mut filters = Vec::new();
    memory::grow(&mut filters, count)?;
    for number in 0..count {
        let octaves = libm::log2(widest) * (number as f64 + 0.5) / count as f64;
        let power = 1 << octaves as u32;
        let dilation = if octaves.fract() < 0.5 { power } else { power + power / 2 };
        let lens = Lens { dilation, reads_slopes: number & 1 != 0, stays_inside: number & 2 != 0 };
        let mut taps: [u8; TAPS] = std::array::from_fn(|tap| tap as u8);
        taps.shuffle(random);
        let raised = [taps[0], taps[1], taps[2]];
        filters.push(Filter { lens, raised, ..Filter::default() });
    }
    filters.sort_by_key(|own| own.lens);
    Ok(filters)
}
