//! One pass over coordinates: assign the rows that the bounds leave in doubt, and add up the sums.
//!
//! Rows are cut into blocks that depend on the shape alone, and the blocks' sums are added in
//! order, so every number of threads gives the same bits.

use super::Coordinates;
use super::assign::Assigner;
use super::block::{Accumulation, Assigning, Block, add_moves};
use super::bounds::{Bounds, Loosening};
use super::sums::{RunningSums, Sums};
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory;
use crate::methods::centroid::clusters::{Clusters, Summary};
use crate::methods::centroid::simd::residuals::Packed;
use crate::methods::centroid::simd::screen::BATCH;
use crate::methods::centroid::space::{Partition, Pass, Space, Ties};

/// From here on, assigning a row is many times the work of adding it.
const MANY_CLUSTERS: usize = 128;
/// Fewer blocks than this leave threads idle.
const FEW_BLOCKS: usize = 64;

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

pub struct CoordinatePartition<'a> {
    space: &'a Coordinates<'a>,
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

impl<'a> CoordinatePartition<'a> {
    pub fn new(space: &'a Coordinates<'a>, ties: Ties) -> Result<Self> {
        let n = space.sample.n;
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
        assign: Option<Assigning>,
        accumulate: Accumulation,
        k: usize,
        worker: Worker,
    ) -> Result<Sums> {
        let (n, d) = (self.space.sample.n, self.space.width());
        match assign.filter(|_| k >= MANY_CLUSTERS && n < FEW_BLOCKS * block_rows(n, d, k)) {
            Some(assign) => self.sweep_in_two_steps(assign, accumulate, k, worker),
            None => self.local_sums(assign, accumulate, k, worker)?.across_ranks(worker),
        }
    }

    fn local_sums(
        &mut self,
        assign: Option<Assigning>,
        accumulate: Accumulation,
        k: usize,
        worker: Worker,
    ) -> Result<Sums> {
        let (space, d) = (self.space, self.space.width());
        let size = block_rows(space.sample.n, d, k);
        let blocks = self.labels.chunks_mut(size).zip(self.bounds.chunks_mut(size)).enumerate();
        let partial = worker.map(space.work(k), blocks, |worker, (number, (labels, bounds))| {
            let block = Block::new(space, number * size, labels, bounds, k);
            block.sweep(assign, accumulate, worker)
        })?;
        let mut sums = Sums::zeros(k, d)?;
        partial.iter().flatten().for_each(|block| sums += block);
        Ok(sums)
    }

    /// [`Self::sweep`] where blocks are too few to share out: the assigning, which is nearly all
    /// the work, goes first in small tasks.
    fn sweep_in_two_steps(
        &mut self,
        assign: Assigning,
        accumulate: Accumulation,
        k: usize,
        worker: Worker,
    ) -> Result<Sums> {
        const TASK: usize = 8 * BATCH;
        let (space, d) = (self.space, self.space.width());
        let tasks = self.labels.chunks_mut(TASK).zip(self.bounds.chunks_mut(TASK)).enumerate();
        let changes = worker.map(space.work(k), tasks, |_, (number, (labels, bounds))| {
            let (span, mut moves) = (0..labels.len(), Vec::new());
            let mut block = Block::new(space, number * TASK, labels, bounds, k);
            let scratch = &mut assign.assigner.scratch(d)?;
            block.assign(span, assign, scratch, accumulate, &mut [0; TASK], &mut moves)?;
            Ok((block.moved, moves))
        })?;
        let moved = changes.iter().map(|change| change.0).sum::<usize>() as f64;
        let Accumulation::Moves(about) = accumulate else {
            return Sums { moved, ..self.local_sums(None, accumulate, k, worker)? }
                .across_ranks(worker);
        };
        let mut sums = Sums { moved, ..Sums::zeros(k, d)? };
        for (_, moves) in changes {
            add_moves(space, about, &moves, &mut sums.clusters);
        }
        sums.across_ranks(worker)
    }

    fn leaning_summary(
        &mut self,
        clusters: &Clusters,
        packed: &Packed,
        assign: Option<Assigning>,
        worker: Worker,
    ) -> Result<Summary> {
        self.sweep(assign, Accumulation::Leaning(packed), clusters.k(), worker)?.summary(clusters)
    }

    fn mean_summary(
        &mut self,
        clusters: &Clusters,
        assign: Assigning,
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

impl Partition for CoordinatePartition<'_> {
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
        let loosening = latest.map_or(Ok(Loosening::total(k)), |latest| {
            Loosening::between(&latest.clusters, latest.scale, clusters, scale, lean)
        })?;
        let assign = Assigning { assigner: &assigner, loosening: &loosening };
        let sums = if lean {
            self.running = None;
            self.leaning_summary(clusters, &assigner.packed, Some(assign), worker)?
        } else {
            self.mean_summary(clusters, assign, worker)?
        };
        self.latest =
            Some(Latest { clusters: clusters.clone(), scale, pass, weights: sums.weights.clone() });
        Ok(sums)
    }

    fn impose(&mut self, labels: &[u32]) -> Result<()> {
        self.labels.copy_from_slice(labels);
        Ok(())
    }

    fn labels(&self) -> &[u32] {
        &self.labels
    }
}
