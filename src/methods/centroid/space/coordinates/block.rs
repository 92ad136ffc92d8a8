//! One block of rows in a pass: assigning those in doubt, and adding them up.

use std::ops::Range;

use super::Coordinates;
use super::assign::{Assigner, Scratch};
use super::bounds::{Bounds, Loosening};
use super::sums::Sums;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::simd::residuals::{Entry, Packed, accumulate};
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

/// What a sweep that labels the rows needs.
#[derive(Clone, Copy)]
pub struct Assigning<'a> {
    pub assigner: &'a Assigner,
    pub loosening: &'a Loosening,
}

/// One thread's share of a sweep. Its rows are numbered from `first`.
pub struct Block<'a> {
    space: &'a Coordinates<'a>,
    first: usize,
    labels: &'a mut [u32],
    bounds: &'a mut [Bounds],
    k: usize,
    /// Allocated on first use: late in a k-means run, most blocks move no row.
    sums: Option<Packed>,
    pub moved: usize,
}

impl<'a> Block<'a> {
    pub fn new(
        space: &'a Coordinates<'a>,
        first: usize,
        labels: &'a mut [u32],
        bounds: &'a mut [Bounds],
        k: usize,
    ) -> Self {
        Self { space, first, labels, bounds, k, sums: None, moved: 0 }
    }

    pub fn sweep(
        mut self,
        assign: Option<Assigning>,
        accumulate: Accumulation,
        worker: Worker,
    ) -> Result<Option<Sums>> {
        let x = self.space.x;
        // A span stays in cache between its two readings, and is long enough to fill batches.
        let span_rows = match accumulate {
            Accumulation::Moves(_) => 4096,
            _ => ((1 << 15) / x.shape().1).clamp(2 * BATCH, 1024),
        };
        let mut assign = match assign {
            Some(assign) => Some((assign, assign.assigner.scratch(x.shape().1)?)),
            None => None,
        };
        let mut doubtful = vec![0; span_rows.min(self.labels.len())];
        let mut moves: Vec<Entry> = Vec::new();
        for span in spans(0..self.labels.len(), span_rows) {
            worker.check()?;
            if let Some((assign, scratch)) = &mut assign {
                self.assign(span.clone(), *assign, scratch, accumulate, &mut doubtful, &mut moves)?;
            }
            self.add(accumulate, span, &moves)?;
            moves.clear();
        }
        Ok(self.sums.map(|clusters| Sums { clusters, moved: self.moved as f64 }))
    }

    /// Labels the rows of a span that are in doubt, and lists their `moves` if those are to be added.
    #[inline(always)]
    pub fn assign(
        &mut self,
        span: Range<usize>,
        Assigning { assigner, loosening }: Assigning,
        scratch: &mut Scratch,
        accumulate: Accumulation,
        doubtful: &mut [u32],
        moves: &mut Vec<Entry>,
    ) -> Result<()> {
        let Coordinates { x, sample, .. } = *self.space;
        let first = self.first + span.start;
        let rows = x.slice(first..first + span.len());
        let (labels, bounds) = (&mut self.labels[span.clone()], &mut self.bounds[span.clone()]);
        loosening.measure(self.space.isa, rows, bounds, &mut scratch.tile, &mut scratch.verdicts);
        let mut batches = loosening.apply(labels, bounds, doubtful).chunks(BATCH);
        while let Some(batch) = batches.next() {
            // Any other sweep has fetched the whole span already.
            let next =
                batches.clone().next().filter(|_| matches!(accumulate, Accumulation::Moves(_)));
            assigner.judge(
                rows,
                sample.first_row + first,
                batch,
                next.unwrap_or_default(),
                scratch,
            )?;
            let verdicts = &scratch.verdicts;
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
        Ok(())
    }

    fn add(&mut self, what: Accumulation, span: Range<usize>, moves: &[Entry]) -> Result<()> {
        if matches!(what, Accumulation::Moves(_)) && moves.is_empty() {
            return Ok(());
        }
        let Coordinates { x, sample, isa } = *self.space;
        let sums = match &mut self.sums {
            Some(sums) => sums,
            none => none.insert(Packed::zeros(self.k, x.shape().1)?),
        };
        let (first, labels) = (self.first + span.start, &self.labels[span]);
        let member = |i: usize| (first + i, labels[i] as usize, sample.weight(first + i));
        // The next span's rows arrive while this one's are added.
        let n = labels.len();
        match what {
            Accumulation::Leaning(about) => accumulate::<true>(isa, x, about, n, n, member, sums),
            Accumulation::Means(about) => accumulate::<false>(isa, x, about, n, n, member, sums),
            Accumulation::Moves(about) => add_moves(self.space, about, moves, sums),
        }
        Ok(())
    }
}

pub fn add_moves(space: &Coordinates, about: &Packed, moves: &[Entry], sums: &mut Packed) {
    accumulate::<false>(space.isa, space.x, about, moves.len(), 0, |i| moves[i], sums)
}
