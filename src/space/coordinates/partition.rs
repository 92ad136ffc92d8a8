//! One pass over coordinates: assign the rows that the bounds leave in doubt, and add up the sums.
//!
//! Rows are cut into blocks that depend on the shape alone, and the blocks' sums are added in
//! order, so every number of threads gives the same bits.

use std::ops::Range;

use super::Coordinates;
use super::assign::Assigner;
use super::bounds::{Bounds, Loosening};
use crate::error::Result;
use crate::matrix::{Element, Matrix, add_scaled, difference, dot, spans};
use crate::memory;
use crate::simd::residuals::{Entry, Packed, tally};
use crate::simd::screen::BATCH;
use crate::space::{Clusters, Partition, Pass, Space, Sums, Ties};
use crate::team::Worker;

/// Running sums are counted afresh once what has passed through them is this many times what is
/// left, so they keep twelve digits.
const TURNOVER: f64 = 1e4;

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
    running: Option<Running>,
}

/// The pass that the bounds refer to.
struct Latest {
    clusters: Clusters,
    scale: f64,
    pass: Pass,
    weights: Vec<f64>,
}

/// k-means sums over all ranks, kept up to date from the rows that move. They are taken about
/// anchors that stay put: near their rows, so that no digits are lost, and at first rows
/// themselves, so that whole numbers add exactly.
struct Running {
    anchors: Matrix,
    packed: Packed,
    sums: Packed,
    /// The most that each cluster has weighed.
    peaks: Vec<f64>,
}

/// What a sweep adds up.
#[derive(Clone, Copy)]
enum Tally<'a> {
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

    /// The sums over all ranks, and how many rows moved. Labels stay unless `assign` is given.
    fn sweep(
        &mut self,
        assign: Option<(&Assigner, &Loosening)>,
        tally: Tally,
        k: usize,
        worker: Worker,
    ) -> Result<(Packed, f64)> {
        let (space, d) = (self.space, self.space.x.d);
        let size = block_rows(space.x.n, d, k);
        let blocks = self.labels.chunks_mut(size).zip(self.bounds.chunks_mut(size)).enumerate();
        let partial = worker.map(space.work(k), blocks, |worker, (number, (labels, bounds))| {
            let block =
                Block { space, first: number * size, labels, bounds, sums: None, k, moved: 0 };
            block.sweep(assign, tally, worker)
        })?;
        let mut sums = Packed::zeros(k, d)?;
        for (block, moved) in partial {
            block.inspect(|block| add_scaled(sums.values_mut(), 1.0, block.values()));
            *sums.spare() += moved as f64;
        }
        worker.sum(sums.values_mut())?;
        let moved = std::mem::take(sums.spare());
        Ok((sums, moved))
    }

    fn leaning_sums(
        &mut self,
        clusters: &Clusters,
        packed: &Packed,
        assign: Option<(&Assigner, &Loosening)>,
        worker: Worker,
    ) -> Result<Sums> {
        let (tallied, moved) = self.sweep(assign, Tally::Leaning(packed), clusters.k(), worker)?;
        let mut sums = Sums { moved, ..Sums::zeros(clusters, Pass::Leaning)? };
        let mut descent = vec![0.0; clusters.centers.d];
        for j in 0..clusters.k() {
            let totals = tallied.totals(j);
            (sums.counts[j], sums.weights[j]) = (totals.count, totals.weight);
            (sums.costs[j], sums.distances[j]) = (totals.cost.max(0.0), totals.size);
            if totals.count > 0.0 {
                tallied.vector(j, 0, &mut descent);
                add_scaled(&mut descent, totals.size / 2.0, clusters.indices.row(j));
                sums.targets
                    .row_mut(j)
                    .iter_mut()
                    .zip(&descent)
                    .for_each(|(c, g)| *c += g / totals.weight);
                tallied.vector(j, 1, sums.skews.row_mut(j));
            }
        }
        Ok(sums)
    }

    fn mean_sums(
        &mut self,
        clusters: &Clusters,
        assign: (&Assigner, &Loosening),
        worker: Worker,
    ) -> Result<Sums> {
        let k = clusters.k();
        let (mut assign, mut moved) = (Some(assign), 0.0);
        if let Some(mut running) = self.running.take() {
            let change;
            (change, moved) =
                self.sweep(assign.take(), Tally::Moves(&running.packed), k, worker)?;
            add_scaled(running.sums.values_mut(), 1.0, change.values());
            if let (sums, true) = running.sums_at(clusters)? {
                self.running = Some(running);
                return Ok(Sums { moved, ..sums });
            }
        }
        let packed = Packed::new(&clusters.centers, None)?;
        let (sums, moved_now) = self.sweep(assign, Tally::Means(&packed), k, worker)?;
        let running =
            Running { anchors: clusters.centers.clone(), packed, sums, peaks: vec![0.0; k] };
        Ok(Sums { moved: moved + moved_now, ..self.running.insert(running).sums_at(clusters)?.0 })
    }
}

impl Running {
    /// The sums about `clusters`, and whether they can still be trusted.
    fn sums_at(&mut self, clusters: &Clusters) -> Result<(Sums, bool)> {
        let (mut sums, mut trusted) = (Sums::zeros(clusters, Pass::Means)?, true);
        for j in 0..clusters.k() {
            let (totals, anchor) = (self.sums.totals(j), self.anchors.row(j));
            self.peaks[j] = self.peaks[j].max(totals.weight);
            if totals.count == 0.0 {
                continue;
            }
            let (shift, target) =
                (difference(clusters.centers.row(j), anchor), sums.targets.row_mut(j));
            self.sums.vector(j, 0, target);
            let cost =
                totals.cost - 2.0 * dot(&shift, target) + totals.weight * dot(&shift, &shift);
            target
                .iter_mut()
                .zip(anchor)
                .for_each(|(sum, anchor)| *sum = anchor + *sum / totals.weight);
            (sums.counts[j], sums.weights[j], sums.costs[j]) = (totals.count, totals.weight, cost);
            trusted &= totals.size <= TURNOVER * cost && self.peaks[j] <= TURNOVER * totals.weight;
        }
        Ok((sums, trusted))
    }
}

impl<T: Element> Partition for Labelled<'_, T> {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Sums> {
        let (k, lean) = (clusters.k(), pass != Pass::Means);
        let indices = lean.then_some(&clusters.indices);
        if pass == Pass::Held {
            return self.leaning_sums(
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
            self.leaning_sums(clusters, &assigner.packed, Some((&assigner, &loosening)), worker)?
        } else {
            self.mean_sums(clusters, (&assigner, &loosening), worker)?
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
        tally: Tally,
        worker: Worker,
    ) -> Result<(Option<Packed>, usize)> {
        let Coordinates { x, sample, .. } = *self.space;
        // A span stays in cache between its two readings, and is long enough to fill batches.
        let span_rows = match tally {
            Tally::Moves(_) => 4096,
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
                    // Any other tally has fetched the whole span already.
                    let next = batches.clone().next().filter(|_| matches!(tally, Tally::Moves(_)));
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
                        if let Tally::Moves(_) = tally {
                            moves.extend([
                                (row, before[lane] as usize, -weight),
                                (row, verdicts.labels[lane] as usize, weight),
                            ]);
                        }
                    }
                }
            }
            self.add(tally, span, &moves)?;
            moves.clear();
        }
        Ok((self.sums, self.moved))
    }

    fn add(&mut self, what: Tally, span: Range<usize>, moves: &[Entry]) -> Result<()> {
        if matches!(what, Tally::Moves(_)) && moves.is_empty() {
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
            Tally::Leaning(about) => tally::<T, true>(isa, x, about, all, member, sums),
            Tally::Means(about) => tally::<T, false>(isa, x, about, all, member, sums),
            Tally::Moves(about) => {
                tally::<T, false>(isa, x, about, (moves.len(), 0), |i| moves[i], sums)
            }
        }
        Ok(())
    }
}
