//! One block of rows in a pass: assigning those in doubt, and adding them up.

use std::ops::Range;

use super::Coordinates;
use super::bounds::{Bounds, Loosening};
use super::judge::{Bench, Judge};
use super::sums::Sums;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::simd::residuals::{Entry, Packed};
use crate::methods::centroid::simd::screen::BATCH;
use crate::numeric::linalg::spans;

/// What a sweep adds up.
#[derive(Clone, Copy)]
pub enum Accumulation<'a> {
    /// Every row, about these centres and indices.
    Leaning(&'a Packed),
    /// Every row, about these anchors.
    Means(&'a Packed),
    /// The rows that move, about these anchors.
    Moves(&'a Packed),
}

impl<'a> Accumulation<'a> {
    pub fn about(self) -> &'a Packed {
        let (Self::Leaning(about) | Self::Means(about) | Self::Moves(about)) = self;
        about
    }
}

/// What a sweep that labels the rows needs.
#[derive(Clone, Copy)]
pub struct Assigning<'a> {
    pub judge: &'a Judge<'a>,
    pub loosening: &'a Loosening,
}

/// One thread's share of a sweep. Its rows are numbered from `first`.
pub struct Block<'a> {
    space: &'a Coordinates<'a>,
    first: usize,
    labels: &'a mut [u32],
    bounds: &'a mut [Bounds],
    /// Allocated on first use: late in a k-means run, most blocks move no row.
    sums: Option<Sums>,
    pub moved: usize,
}

impl<'a> Block<'a> {
    pub fn new(
        space: &'a Coordinates<'a>,
        first: usize,
        labels: &'a mut [u32],
        bounds: &'a mut [Bounds],
    ) -> Self {
        Self { space, first, labels, bounds, sums: None, moved: 0 }
    }

    /// For dense rows.
    pub fn sweep(
        mut self,
        assign: Option<Assigning>,
        accumulate: Accumulation,
        worker: Worker,
    ) -> Result<Option<Sums>> {
        // A span stays in cache between its two readings, and is long enough to fill batches.
        let span_rows = match accumulate {
            Accumulation::Moves(_) => 4096,
            _ => ((1 << 15) / self.space.x.shape().1).clamp(2 * BATCH, 1024),
        };
        let mut assign = match assign {
            Some(assign) => Some((assign.loosening, assign.judge.bench()?)),
            None => None,
        };
        let mut doubtful = vec![0; span_rows.min(self.labels.len())];
        let mut moves: Vec<Entry> = Vec::new();
        for span in spans(0..self.labels.len(), span_rows) {
            worker.check()?;
            if let Some((loosening, bench)) = &mut assign {
                self.assign(span.clone(), loosening, bench, accumulate, &mut doubtful, &mut moves)?;
            }
            self.add(accumulate, span, &moves)?;
            moves.clear();
        }
        self.sums.iter_mut().for_each(|sums| sums.moved = self.moved as f64);
        Ok(self.sums)
    }

    /// Labels the rows of a span that are in doubt, and lists their `moves` if those are to be added.
    /// Returns how many it has listed as `doubtful`.
    #[inline(always)]
    pub fn assign(
        &mut self,
        span: Range<usize>,
        loosening: &Loosening,
        bench: &mut Bench,
        accumulate: Accumulation,
        doubtful: &mut [u32],
        moves: &mut Vec<Entry>,
    ) -> Result<usize> {
        let Coordinates { x, sample, isa, .. } = *self.space;
        let first = self.first + span.start;
        let rows = x.slice(first..first + span.len());
        let (labels, bounds) = (&mut self.labels[span.clone()], &mut self.bounds[span.clone()]);
        bench.measure_movers(loosening, isa, rows, bounds);
        let doubtful = loosening.apply(labels, bounds, doubtful);
        let mut batches = doubtful.chunks(BATCH);
        while let Some(batch) = batches.next() {
            // Any other sweep has fetched the whole span already.
            let next =
                batches.clone().next().filter(|_| matches!(accumulate, Accumulation::Moves(_)));
            let verdicts =
                bench.judge(rows, sample.first_row + first, batch, next.unwrap_or_default())?;
            let mut changed = 0_u32;
            let mut before = [0; BATCH];
            for (lane, &row) in (0..BATCH).zip(batch) {
                bounds[row as usize] = [verdicts.upper[lane], verdicts.lower[lane]];
                before[lane] = std::mem::replace(&mut labels[row as usize], verdicts.labels[lane]);
                changed |= u32::from(before[lane] != verdicts.labels[lane]) << lane;
            }
            while changed != 0 {
                let lane = changed.trailing_zeros() as usize;
                changed &= changed - 1;
                let row = first + batch[lane] as usize;
                let weight = sample.weight(row);
                self.moved += usize::from(weight > 0.0);
                if let Accumulation::Moves(_) = accumulate {
                    moves.extend([
                        (row, before[lane] as usize, -weight),
                        (row, verdicts.labels[lane] as usize, weight),
                    ]);
                }
            }
        }
        Ok(doubtful.len())
    }

    fn add(&mut self, what: Accumulation, span: Range<usize>, moves: &[Entry]) -> Result<()> {
        if matches!(what, Accumulation::Moves(_)) && moves.is_empty() {
            return Ok(());
        }
        let (space, sample) = (self.space, self.space.sample);
        let sums = match &mut self.sums {
            Some(sums) => sums,
            none => none.insert(Sums::zeros(space, what.about().k)?),
        };
        let (first, labels) = (self.first + span.start, &self.labels[span]);
        let member = |i: usize| (first + i, labels[i] as usize, sample.weight(first + i));
        // The next span's rows arrive while this one's are added.
        let counts = [labels.len(); 2];
        match what {
            Accumulation::Leaning(about) => sums.add::<true>(space, about, counts, member),
            Accumulation::Means(about) => sums.add::<false>(space, about, counts, member),
            Accumulation::Moves(about) => sums.add_moves(space, about, moves),
        }
        Ok(())
    }
}
