//! One pass over coordinates: assign the rows that the bounds leave in doubt, and add up the sums.
//!
//! Rows are cut into blocks that depend on the shape alone, and the blocks' sums are added in
//! order, so every number of threads gives the same bits.

use std::ops::Range;

use super::Coordinates;
use super::assign::Assigner;
use super::bounds::{Bounds, Loosening};
use super::sums::{RunningSums, Sums};
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory;
use crate::family::{Clusters, Summary};
use crate::linalg::{Element, spans};
use crate::simd::residuals::{Entry, Packed, accumulate};
use crate::simd::screen::BATCH;
use crate::space::{Partition, Pass, Space, Ties};

fn block_rows(n: usize, d: usize, k: usize) -> usize {
    // Many blocks balance the threads, but each has sums of its own to clear and to add.
    let most = ((1 << 18) / Packed::size(k, d)).clamp(16, 128);
    n.div_ceil(most).max(16 * k).max(512).next_multiple_of(BATCH)
}

/// What a partition holds and what its passes allocate.
pub fn bytes_per_run(n: usize, d: usize, k: usize) -> f64 {
    let blocks = n.div_ceil(block_rows(n, d, k)) + 4;
    12.0 * n as f64 + 8.0 * blocks as f64 * Packed::size(k, d) as f64
}

pub struct Labelled<'a, T> {
    space: &'a Coordinates<'a, T>,
    ties: Ties,
    labels: Vec<u32>,
    bounds: Vec<Bounds>,
    latest: Option<Latest>,
    running: Option<RunningSums>,
}

/// The pass that the bounds refer to.
struct Latest {
    clusters: Clusters,
    scale: f64,
    pass: Pass,
    weights: Vec<f64>,
}

/// What a sweep adds up.
#[derive(Clone, Copy)]
enum Accumulation<'a> {
    /// Every row, about these centres and indices.
    Leaning(&'a Packed),
    /// Every row, about these anchors.
    Means(&'a Packed),
    /// The rows that move, about these anchors.
    Moves(&'a Packed),
}

impl<'a, T: Element> Labelled<'a, T> {
    pub fn new(space: &'a Coordinates<'a, T>, ties: Ties) -> Result<Self> {
        let n = space.x.n;
        Ok(Self {
            space,
            ties,
            labels: memory::zeroed(n)?,
            bounds: memory::zeroed(n)?,
            latest: None,
            running: None,
        })
    }

    /// The sums over all ranks. Labels stay unless `assign` is given.
    fn sweep(
        &mut self,
        assign: Option<(&Assigner, &Loosening)>,
        accumulate: Accumulation,
        k: usize,
        worker: Worker,
    ) -> Result<Sums> {
        let (space, d) = (self.space, self.space.x.d);
        let size = block_rows(space.x.n, d, k);
        let blocks = self.labels.chunks_mut(size).zip(self.bounds.chunks_mut(size)).enumerate();
        let partial = worker.map(space.work(k), blocks, |worker, (number, (labels, bounds))| {
            let block =
                Block { space, first: number * size, labels, bounds, sums: None, k, moved: 0 };
            block.sweep(assign, accumulate, worker)
        })?;
        let mut sums = Sums::zeros(k, d)?;
        partial.iter().flatten().for_each(|block| sums += block);
        sums.across_ranks(worker)
    }

    fn leaning_summary(
        &mut self,
        clusters: &Clusters,
        packed: &Packed,
        assign: Option<(&Assigner, &Loosening)>,
        worker: Worker,
    ) -> Result<Summary> {
        self.sweep(assign, Accumulation::Leaning(packed), clusters.k(), worker)?.summary(clusters)
    }

    fn mean_summary(
        &mut self,
        clusters: &Clusters,
        assign: (&Assigner, &Loosening),
        worker: Worker,
    ) -> Result<Summary> {
        let k = clusters.k();
        let (mut assign, mut moved) = (Some(assign), 0.0);
        if let Some(mut running) = self.running.take() {
            let change =
                self.sweep(assign.take(), Accumulation::Moves(&running.packed_anchors), k, worker)?;
            running.sums += &change;
            moved = change.moved;
            if let (summary, true) = running.summary(clusters)? {
                self.running = Some(running);
                return Ok(Summary { moved, ..summary });
            }
        }
        let packed = Packed::new(&clusters.centers, None)?;
        let sums = self.sweep(assign, Accumulation::Means(&packed), k, worker)?;
        moved += sums.moved;
        let running = RunningSums::new(clusters.centers.clone(), packed, sums);
        Ok(Summary { moved, ..self.running.insert(running).summary(clusters)?.0 })
    }
}

impl<T: Element> Partition for Labelled<'_, T> {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Summary> {
        let (k, lean) = (clusters.k(), pass != Pass::Means);
        let indices = lean.then_some(&clusters.indices);
        if pass == Pass::Held {
            return self.leaning_summary(
                clusters,
                &Packed::new(&clusters.centers, indices)?,
                None,
                worker,
            );
        }
        let latest = self.latest.take().filter(|latest| latest.pass == pass);
        let masses = latest.as_ref().map_or(vec![1.0; k], |latest| latest.weights.clone());
        let assigner =
            Assigner::new(self.space.isa, &clusters.centers, indices, &masses, self.ties)?;
        let scale = assigner.screen.scale;
        let loosening = latest.map_or(Loosening::total(k), |latest| {
            Loosening::between((&latest.clusters, latest.scale), (clusters, scale), lean)
        });
        let sums = if lean {
            self.running = None;
            self.leaning_summary(clusters, &assigner.packed, Some((&assigner, &loosening)), worker)?
        } else {
            self.mean_summary(clusters, (&assigner, &loosening), worker)?
        };
        self.latest =
            Some(Latest { clusters: clusters.clone(), scale, pass, weights: sums.weights.clone() });
        Ok(sums)
    }

    fn labels(&self) -> &[u32] {
        &self.labels
    }
}

/// One thread's share of a sweep. Its rows are numbered from `first`.
struct Block<'a, T> {
    space: &'a Coordinates<'a, T>,
    first: usize,
    labels: &'a mut [u32],
    bounds: &'a mut [Bounds],
    k: usize,
    /// Allocated on first use: late in a k-means run, most blocks move no row.
    sums: Option<Packed>,
    moved: usize,
}

impl<T: Element> Block<'_, T> {
    fn sweep(
        mut self,
        assign: Option<(&Assigner, &Loosening)>,
        accumulate: Accumulation,
        worker: Worker,
    ) -> Result<Option<Sums>> {
        let Coordinates { x, sample, .. } = *self.space;
        // A span stays in cache between its two readings, and is long enough to fill batches.
        let span_rows = match accumulate {
            Accumulation::Moves(_) => 4096,
            _ => ((1 << 15) / x.d).clamp(2 * BATCH, 1024),
        };
        let mut assign = match assign {
            Some((assigner, loosening)) => Some((assigner, loosening, assigner.scratch(x.d)?)),
            None => None,
        };
        let mut doubtful = vec![0; span_rows.min(self.labels.len())];
        let mut moves: Vec<Entry> = Vec::new();
        for span in spans(0..self.labels.len(), span_rows) {
            worker.check()?;
            if let Some((assigner, loosening, scratch)) = &mut assign {
                let first = self.first + span.start;
                let rows = x.slice(first..first + span.len());
                let (labels, bounds) =
                    (&mut self.labels[span.clone()], &mut self.bounds[span.clone()]);
                let mut batches = loosening.apply(labels, bounds, &mut doubtful).chunks(BATCH);
                while let Some(batch) = batches.next() {
                    // Any other accumulate has fetched the whole span already.
                    let next = batches
                        .clone()
                        .next()
                        .filter(|_| matches!(accumulate, Accumulation::Moves(_)));
                    let turn = (batch, next.unwrap_or_default());
                    assigner.judge(rows, sample.first_row + first, turn, scratch)?;
                    let verdicts = &scratch.verdicts;
                    let mut changed = 0_u32;
                    let mut before = [0; BATCH];
                    for (lane, &row) in (0..BATCH).zip(batch) {
                        bounds[row as usize] = [verdicts.upper[lane], verdicts.lower[lane]];
                        before[lane] =
                            std::mem::replace(&mut labels[row as usize], verdicts.labels[lane]);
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
            }
            self.add(accumulate, span, &moves)?;
            moves.clear();
        }
        Ok(self.sums.map(|clusters| Sums { clusters, moved: self.moved as f64 }))
    }

    fn add(&mut self, what: Accumulation, span: Range<usize>, moves: &[Entry]) -> Result<()> {
        if matches!(what, Accumulation::Moves(_)) && moves.is_empty() {
            return Ok(());
        }
        let Coordinates { x, sample, isa } = *self.space;
        let sums = match &mut self.sums {
            Some(sums) => sums,
            none => none.insert(Packed::zeros(self.k, x.d)?),
        };
        let (first, labels) = (self.first + span.start, &self.labels[span]);
        let member = |i: usize| (first + i, labels[i] as usize, sample.weight(first + i));
        // The next span's rows arrive while this one's are added.
        let all = (labels.len(), labels.len());
        match what {
            Accumulation::Leaning(about) => accumulate::<T, true>(isa, x, about, all, member, sums),
            Accumulation::Means(about) => accumulate::<T, false>(isa, x, about, all, member, sums),
            Accumulation::Moves(about) => {
                accumulate::<T, false>(isa, x, about, (moves.len(), 0), |i| moves[i], sums)
            }
        }
        Ok(())
    }
}
