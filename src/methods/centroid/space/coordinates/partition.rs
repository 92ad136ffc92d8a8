//! One pass over coordinates: assign the rows that the bounds leave in doubt, leave out any
//! outliers, and add up the sums.
//!
//! Rows are cut into blocks that depend on the shape alone, and the blocks' sums are added in
//! order, so every number of threads gives the same bits.

use super::block::{Accumulation, Assigning, Block};
use super::bounds::{Bounds, Loosening, Rivals};
use super::judge::Judge;
use super::outliers::Outliers;
use super::sums::{RunningSums, Sums};
use super::{Coordinates, Ruler, sparse};
use crate::data::trim::Trim;
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory;
use crate::methods::centroid::clusters::{Clusters, Summary};
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::simd::residuals::{Entry, Packed};
use crate::methods::centroid::simd::screen::BATCH;
use crate::methods::centroid::space::{Partition, Pass, Space, Ties};
use crate::numeric::linalg::Data;

/// From here on, assigning a row is many times the work of adding it.
const MANY_CLUSTERS: usize = 128;
/// Fewer blocks than this leave threads idle.
const FEW_BLOCKS: usize = 64;

fn block_rows(n: usize, d: usize, k: usize) -> usize {
    // Many blocks balance the threads, but each has sums of its own to clear and to add.
    let most = ((1 << 18) / Packed::size(k, d)).clamp(16, 128);
    n.div_ceil(most).max(16 * k).max(512).next_multiple_of(BATCH)
}

/// What the memory of a pass depends on, beside its sizes.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub sparse: bool,
    pub holes: bool,
    pub trimmed: bool,
}

/// What a partition holds and what its passes allocate.
pub fn bytes_per_run(n: usize, d: usize, k: usize, Shape { sparse, holes, trimmed }: Shape) -> f64 {
    let sets = (if sparse { 2 } else { n.div_ceil(block_rows(n, d, k)) } + 4) << u8::from(holes);
    // Labels and bounds; and where assigning goes first, the moves, costs and weights.
    let per_row = if sparse || trimmed { 128.0 } else { 12.0 };
    per_row * n as f64 + 8.0 * sets as f64 * Packed::size(k, d) as f64
}

pub struct CoordinatePartition<'a> {
    space: &'a Coordinates<'a>,
    ties: Ties,
    labels: Vec<u32>,
    bounds: Vec<Bounds>,
    outliers: Option<Outliers>,
    /// With those, each row's cost when it was last assigned.
    costs: Vec<f64>,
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
    pub fn new(space: &'a Coordinates<'a>, ties: Ties, trim: Option<Trim>) -> Result<Self> {
        let n = space.sample.n;
        Ok(Self {
            space,
            ties,
            labels: memory::zeroed(n)?,
            bounds: memory::zeroed(n)?,
            outliers: trim.map(|trim| Outliers::new(trim, &space.sample)).transpose()?,
            costs: memory::zeroed(if trim.is_some() { n } else { 0 })?,
            latest: None,
            running: None,
        })
    }

    /// The sums over all ranks. Labels stay unless `assign` is given.
    fn sweep(
        &mut self,
        assign: Option<Assigning>,
        accumulate: Accumulation,
        worker: Worker,
    ) -> Result<Sums> {
        let ((n, d), k) = (self.space.x.shape(), accumulate.about().k);
        // One reading of the rows serves both steps, unless the second needs all of the first, or
        // blocks are too few to share out the assigning.
        let in_two_steps = self.outliers.is_some()
            || self.space.stored.is_some()
            || (k >= MANY_CLUSTERS && n < FEW_BLOCKS * block_rows(n, d, k));
        let Some(assign) = assign.filter(|_| in_two_steps) else {
            return self.add_all(assign, accumulate, worker)?.across_ranks(worker);
        };
        let (moved, moves) = self.assign(assign, accumulate, worker)?;
        let mut sums = match (accumulate, self.space.x) {
            (Accumulation::Moves(about), Data::Sparse(x)) => {
                sparse::sums(x, about, false, &mut moves.concat(), worker)?.into()
            }
            (Accumulation::Moves(about), _) => {
                let mut sums = Sums::zeros(self.space, k)?;
                moves.iter().for_each(|moves| sums.add_moves(self.space, about, moves));
                sums
            }
            _ => self.add_all(None, accumulate, worker)?,
        };
        sums.moved = moved as f64;
        sums.across_ranks(worker)
    }

    /// The local sums, after any assigning, block by block.
    fn add_all(
        &mut self,
        assign: Option<Assigning>,
        accumulate: Accumulation,
        worker: Worker,
    ) -> Result<Sums> {
        let space = &self.outliers.as_ref().map_or(*self.space, |own| own.left_out(self.space));
        let ((n, d), about) = (space.x.shape(), accumulate.about());
        if let Data::Sparse(x) = space.x {
            let mut entries = memory::zeroed::<Entry>(n)?;
            for (row, (entry, &label)) in entries.iter_mut().zip(&self.labels).enumerate() {
                *entry = (row, label as usize, space.sample.weight(row));
            }
            let lean = matches!(accumulate, Accumulation::Leaning(_));
            return sparse::sums(x, about, lean, &mut entries, worker).map(Sums::from);
        }
        let size = block_rows(n, d, about.k);
        let blocks = self.labels.chunks_mut(size).zip(self.bounds.chunks_mut(size)).enumerate();
        let partial =
            worker.map(space.work(about.k), blocks, |worker, (number, (labels, bounds))| {
                Block::new(space, number * size, labels, bounds).sweep(assign, accumulate, worker)
            })?;
        let mut sums = Sums::zeros(space, about.k)?;
        partial.iter().flatten().for_each(|block| sums += block);
        Ok(sums)
    }

    /// Labels the rows in small tasks. Returns how many came or went, and those moves if they are
    /// to be added.
    fn assign(
        &mut self,
        assign: Assigning,
        accumulate: Accumulation,
        worker: Worker,
    ) -> Result<(usize, Vec<Vec<Entry>>)> {
        let space = &self.outliers.as_ref().map_or(*self.space, |own| own.left_out(self.space));
        let (judge, k) = (assign.judge, accumulate.about().k);
        let size = if k >= MANY_CLUSTERS || space.stored.is_some() { 8 } else { 64 } * BATCH;
        let ruler = self
            .outliers
            .as_ref()
            .map(|_| Ruler::new(space, judge.clusters, judge.lean))
            .transpose()?;
        let mut costs = self.costs.chunks_mut(size);
        let tasks = self.labels.chunks_mut(size).zip(self.bounds.chunks_mut(size));
        let tasks = Vec::from_iter(tasks.map(|own| (own, costs.next().unwrap_or_default())));
        let changes = worker.map(
            space.work(k),
            tasks.into_iter().enumerate(),
            |_, (number, ((labels, bounds), costs))| {
                let (first, mut doubtful, mut moves) =
                    (number * size, vec![0; labels.len()], Vec::new());
                let mut block = Block::new(space, first, labels, bounds);
                let (span, bench) = (0..doubtful.len(), &mut judge.bench()?);
                let judged = block.assign(
                    span,
                    assign.loosening,
                    bench,
                    accumulate,
                    &mut doubtful,
                    &mut moves,
                )?;
                let moved = block.moved;
                if let Some(ruler) = &ruler {
                    let mut residuals = [[0.0; 2]; Ruler::TILE];
                    for rows in doubtful[..judged].chunks(Ruler::TILE) {
                        let pair = |at: usize| {
                            (first + rows[at] as usize, labels[rows[at] as usize] as usize)
                        };
                        ruler.measure(space, pair, &mut residuals[..rows.len()]);
                        for (&row, &[square, p]) in rows.iter().zip(&residuals) {
                            costs[row as usize] = if judge.lean { cost(square, p) } else { square };
                        }
                    }
                }
                Ok((moved, moves))
            },
        )?;
        let (counts, mut moves): (Vec<usize>, Vec<_>) = changes.into_iter().unzip();
        let mut moved = counts.into_iter().sum();
        if let Some(outliers) = &mut self.outliers {
            let (rows, bounds) =
                ((&self.labels[..], &self.costs[..]), (&mut self.bounds[..], judge.scale));
            let crossed = outliers.find(&self.space.sample, rows, bounds, worker)?;
            moved += crossed.len();
            moves.push(crossed);
        }
        Ok((moved, moves))
    }

    fn leaning_summary(
        &mut self,
        clusters: &Clusters,
        assign: Option<Assigning>,
        worker: Worker,
    ) -> Result<Summary> {
        let mut sweep = |packed: &Packed| self.sweep(assign, Accumulation::Leaning(packed), worker);
        let sums = match assign.and_then(|own| own.judge.packed()) {
            Some(packed) => sweep(packed),
            None => sweep(&Packed::new(&clusters.centers, Some(&clusters.indices))?),
        };
        sums?.summary(clusters)
    }

    fn mean_summary(
        &mut self,
        clusters: &Clusters,
        assign: Assigning,
        worker: Worker,
    ) -> Result<Summary> {
        let (mut assign, mut moved) = (Some(assign), 0.0);
        if let Some(mut running) = self.running.take() {
            let change =
                self.sweep(assign.take(), Accumulation::Moves(&running.packed_anchors), worker)?;
            running.sums += &change;
            moved = change.moved;
            if let (summary, true) = running.summary(clusters)? {
                self.running = Some(running);
                return Ok(Summary { moved, ..summary });
            }
        }
        let packed = Packed::new(&clusters.centers, None)?;
        let sums = self.sweep(assign, Accumulation::Means(&packed), worker)?;
        moved += sums.moved;
        let running = RunningSums::new(clusters.centers.clone(), packed, sums)?;
        Ok(Summary { moved, ..self.running.insert(running).summary(clusters)?.0 })
    }

    fn assigned_summary(
        &mut self,
        clusters: &Clusters,
        pass: Pass,
        worker: Worker,
    ) -> Result<Summary> {
        let (k, lean) = (clusters.k(), pass == Pass::Leaning);
        let latest = self.latest.take().filter(|latest| latest.pass == pass);
        let masses = latest.as_ref().map_or(vec![1.0; k], |latest| latest.weights.clone());
        let judge = Judge::new(self.space, clusters, lean, &masses, self.ties)?;
        let rivals = match (&self.outliers, judge.packed()) {
            (Some(_), _) => Rivals::WithThreshold,
            (None, Some(_)) => Rivals::Screened,
            (None, None) => Rivals::Plain,
        };
        let scale = judge.scale;
        let loosening = latest.map_or(Ok(Loosening::total(k)), |latest| {
            Loosening::between(&latest.clusters, latest.scale, clusters, scale, lean, rivals)
        })?;
        let assign = Assigning { judge: &judge, loosening: &loosening };
        let sums = if lean {
            self.running = None;
            self.leaning_summary(clusters, Some(assign), worker)?
        } else {
            self.mean_summary(clusters, assign, worker)?
        };
        self.latest =
            Some(Latest { clusters: clusters.clone(), scale, pass, weights: sums.weights.clone() });
        Ok(sums)
    }
}

impl Partition for CoordinatePartition<'_> {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Summary> {
        let mut summary = match pass {
            Pass::Held => self.leaning_summary(clusters, None, worker)?,
            _ => self.assigned_summary(clusters, pass, worker)?,
        };
        if let Some(Outliers { trim, threshold, .. }) = self.outliers {
            trim.even_out(&summary.weights, &mut summary.costs, threshold, &self.space.sample);
        }
        Ok(summary)
    }

    fn impose(&mut self, labels: &[u32]) -> Result<()> {
        self.labels.copy_from_slice(labels);
        Ok(())
    }

    fn labels(&self) -> &[u32] {
        &self.labels
    }

    fn leaves_out(&self, row: usize) -> bool {
        self.outliers.as_ref().is_some_and(|own| self.costs[row] > own.threshold)
    }
}
