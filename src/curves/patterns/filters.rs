//! The inner loop: filters over one evenly sampled series. Every instruction set gives the same bits.

use std::ops::Range;

use fearless_simd::{f32x8, i32x8, prelude::*};

use crate::error::Result;
use crate::exec::memory;
use crate::numeric::simd::{Isa, four, vectorized};

pub const TAPS: usize = 9;
/// The features of each filter, which share one pass over the series.
pub const THRESHOLDS: usize = 4;
/// A share is so many parts of this.
pub const WHOLE: u16 = u16::MAX;
const LANES: usize = 8;
/// The dilations from a filter's middle to the end of what its outer taps read.
const REACH: usize = TAPS / 2 + 1;

/// What the taps of some filters read.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lens {
    /// The steps from tap to tap. A tap reads the mean of all values that are nearer to it than that.
    pub dilation: usize,
    /// Whether it reads the rise over those values instead.
    pub reads_slopes: bool,
    /// Whether the filter keeps off the ends, beyond which a series stays as it ended.
    pub stays_inside: bool,
}

impl Lens {
    /// The steps from one of a filter's places to the next. What wide taps read changes slowly, so they
    /// need not visit every step.
    pub fn stride(self) -> usize {
        if self.dilation.is_multiple_of(2) { self.dilation / 2 } else { 1 }
    }

    /// Those that its filters visit, in a series of this length.
    fn places(self, length: usize) -> Range<usize> {
        let all = length.div_ceil(self.stride());
        // A series that is shorter than most keeps its middle third.
        let margin = (TAPS / 2 * self.dilation / self.stride()).min(all / 3);
        if self.stays_inside { margin..all - margin } else { 0..all }
    }

    /// What one place more adds to a share, in a series of this length.
    pub fn grain(self, length: usize) -> f64 {
        f64::from(WHOLE) / self.places(length).len() as f64
    }
}

/// Its response is the sum of three taps less a third of the sum of all, so a level cancels.
#[derive(Clone, Copy, Default)]
pub struct Filter {
    pub lens: Lens,
    pub raised: [u8; 3],
    pub thresholds: [f32; THRESHOLDS],
}

/// One series, ready for filters.
#[derive(Default)]
pub struct Signal {
    length: usize,
    /// What lies before the first value in the next two, and after the last.
    padding: usize,
    values: Vec<f64>,
    /// Of all values before each.
    sums: Vec<f64>,
    /// The one that the rest are for.
    lens: Option<Lens>,
    /// The places from tap to tap.
    spacing: usize,
    /// Those that its filters visit.
    places: Range<usize>,
    /// What a tap reads at each place, from the first tap's first on.
    readings: Vec<f32>,
    /// A third of the sum of all taps at each place, and then NaN to fill the last vector.
    thirds: Vec<f32>,
}

fn make_room<T>(values: &mut Vec<T>, length: usize) -> Result<()> {
    values.clear();
    memory::grow(values, length)
}

impl Signal {
    /// For filters of a dilation up to `widest`. There must be values, and floats must hold their sums.
    pub fn set(&mut self, values: &[f64], widest: usize) -> Result<()> {
        (self.length, self.padding, self.lens) = (values.len(), REACH * widest, None);
        let total = self.length + 2 * self.padding + 2 * LANES;
        make_room(&mut self.values, total)?;
        make_room(&mut self.sums, total + 1)?;
        make_room(&mut self.readings, total)?;
        make_room(&mut self.thirds, total)?;
        self.values.resize(self.padding, values[0]);
        self.values.extend_from_slice(values);
        self.values.resize(total, values[self.length - 1]);
        let mut sum = 0.0;
        self.sums.push(sum);
        self.sums.extend(self.values.iter().map(|value| {
            sum += value;
            sum
        }));
        Ok(())
    }

    #[inline(always)]
    fn look_through<S: Simd>(&mut self, simd: S, lens: Lens) {
        let earlier = self.lens.replace(lens);
        if earlier == Some(lens) {
            return;
        }
        if earlier != Some(Lens { stays_inside: false, ..lens }) {
            self.read(simd, lens);
        }
        if lens.stays_inside {
            self.places = lens.places(self.length);
        }
        self.thirds[self.places.end..][..LANES].fill(f32::NAN);
    }

    /// At all places.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, lens: Lens) {
        let (stride, window) = (lens.stride(), 2 * lens.dilation - 1);
        (self.spacing, self.places) = (lens.dilation / stride, 0..self.length.div_ceil(stride));
        let first = self.padding - REACH * lens.dilation;
        let (source, factor) = match lens.reads_slopes {
            true => (&self.values[first..], 1.0),
            false => (&self.sums[first + 1..], 1.0 / window as f64),
        };
        let (vectors, reach) = (self.places.end.div_ceil(LANES), (TAPS - 1) * self.spacing);
        self.readings.resize((vectors + 1) * LANES + reach, 0.0);
        let readings = self.readings[..self.places.end + reach].iter_mut();
        let rise = |ends: &[f64]| ((ends[window] - ends[0]) * factor) as f32;
        if stride == 1 {
            for (reading, ends) in readings.zip(source.windows(window + 1)) {
                *reading = rise(ends);
            }
        } else {
            for (place, reading) in readings.enumerate() {
                *reading = rise(&source[place * stride..]);
            }
        }
        self.thirds.resize((vectors + 1) * LANES, 0.0);
        let mut taps: [&[[f32; LANES]]; TAPS] = [&[]; TAPS];
        for (number, tap) in taps.iter_mut().enumerate() {
            *tap = &self.readings[number * self.spacing..].as_chunks().0[..vectors];
        }
        for (i, third) in self.thirds.as_chunks_mut().0[..vectors].iter_mut().enumerate() {
            let mut sum = f32x8::load_array_ref(simd, &taps[0][i]);
            for tap in &taps[1..] {
                sum += f32x8::load_array_ref(simd, &tap[i]);
            }
            (sum * (1.0 / 3.0)).store_array(third);
        }
    }

    /// The raised taps' readings and the thirds, at its places and up to a whole vector.
    #[inline(always)]
    fn terms(&self, filter: &Filter) -> [&[f32]; 4] {
        let (first, length) = (self.places.start, self.places.len().next_multiple_of(LANES));
        four!(i => match filter.raised.get(i) {
            Some(&tap) => &self.readings[first + usize::from(tap) * self.spacing..][..length],
            None => &self.thirds[first..][..length],
        })
    }

    /// The least and the greatest response.
    pub fn extremes(&mut self, filter: &Filter) -> (f32, f32) {
        vectorized!(Isa::current(), simd => self.look_through(simd, filter.lens));
        let [a, b, c, thirds] = self.terms(filter);
        let responses = (0..self.places.len()).map(|i| a[i] + b[i] + c[i] - thirds[i]);
        responses.fold((f32::MAX, f32::MIN), |(least, most), own| (least.min(own), most.max(own)))
    }

    /// For each threshold of each filter, the share of its places at which the response is above it.
    pub fn shares(&mut self, isa: Isa, filters: &[Filter], out: &mut [u16]) {
        vectorized!(isa, simd => self.shares_on(simd, filters, out))
    }

    #[inline(always)]
    fn shares_on<S: Simd>(&mut self, simd: S, filters: &[Filter], out: &mut [u16]) {
        let mut outs = out.as_chunks_mut::<THRESHOLDS>().0.iter_mut();
        for filters in filters.chunk_by(|a, b| a.lens == b.lens) {
            self.look_through(simd, filters[0].lens);
            // With 16 more bits, which are dropped below.
            let share_of_one = ((usize::from(WHOLE) << 16) / self.places.len()) as u32;
            for (filter, out) in filters.iter().zip(&mut outs) {
                let thresholds = four!(i => f32x8::splat(simd, filter.thresholds[i]));
                let (mut counts, terms) = ([i32x8::splat(simd, 0); THRESHOLDS], self.terms(filter));
                let [a, b, c, thirds] = four!(i => terms[i].as_chunks::<LANES>().0);
                for (((a, b), c), third) in a.iter().zip(b).zip(c).zip(thirds) {
                    let [a, b, c, third] =
                        four!(i => f32x8::load_array_ref(simd, [a, b, c, third][i]));
                    let response = a + b + c - third;
                    // A lane that passes holds -1.
                    counts = four!(i => counts[i] - response.simd_gt(thresholds[i]).to_vector());
                }
                let [a, b, c, d] = four!(i => {
                    let (low, high) = counts[i].split();
                    low + high
                });
                let (first, second) =
                    (a.unzip_low(b) + a.unzip_high(b), c.unzip_low(d) + c.unzip_high(d));
                let totals = (first.unzip_low(second) + first.unzip_high(second)).to_array();
                *out = four!(i => ((totals[i] as u32 * share_of_one) >> 16) as u16);
            }
        }
    }
}
