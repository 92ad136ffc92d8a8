//! One pass over observed cells: assign the rows that are due, find the threshold, and add up.
//!
//! Blocks of rows depend on the shape alone and are added in order, so every number of threads
//! gives the same bits.

use super::assign::Assigner;
use super::clock::Clock;
use super::sums::{Running, Sums};
use super::{BATCH, Observed};
use crate::data::trim::{OUTLIER, Trim};
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::{Clusters, Summary};
use crate::methods::centroid::simd::residuals::{Entry, Packed};
use crate::methods::centroid::space::{Partition, Pass, Space, Ties};
use crate::numeric::linalg::spans;

/// Many blocks balance the threads, but each has sums of its own to clear and to add.
const MOST_BLOCKS: usize = 32;
/// Rows that are listed or added at a time.
const SPAN: usize = 4 * BATCH;
/// The clock's reach is this many times the root of the median next-lowest cost of a few rows.
const REACH: f64 = 1.5;
const ROWS_FOR_REACH: usize = 64;

fn block_rows(n: usize, k: usize) -> usize {
    n.div_ceil(MOST_BLOCKS).max(32 * k).next_multiple_of(SPAN)
}

/// What a partition holds and what its passes allocate.
pub fn bytes_per_run(n: usize, d: usize, k: usize) -> f64 {
    64.0 * n as f64 + (n.div_ceil(block_rows(n, k)) + 4) as f64 * Sums::bytes(k, d)
}

pub struct ObservedPartition<'a> {
    space: &'a Observed<'a>,
    ties: Ties,
    trim: Option<Trim>,
    labels: Vec<u32>,
    /// The cluster whose sums each row is in: its label, or [`OUTLIER`].
    counted: Vec<u32>,
    /// When each row must be assigned again.
    due: Vec<f64>,
    /// With trimming, each row's cost as of then, which is still on its side of the threshold.
    costs: Vec<f64>,
    threshold: f64,
    clock: Option<Clock>,
    running: Option<Running>,
}

/// What the rows of a block add up to.
#[derive(Clone, Copy)]
struct Adding<'a> {
    about: &'a Packed,
    lean: bool,
    /// Only those that come and go.
    moves: bool,
}

impl<'a> ObservedPartition<'a> {
    pub fn new(space: &'a Observed<'a>, ties: Ties, trim: Option<Trim>) -> Result<Self> {
        let n = space.sample.n;
        Ok(Self {
            space,
            ties,
            trim,
            labels: memory::zeroed(n)?,
            counted: memory::zeroed(n)?,
            due: memory::zeroed(n)?,
            costs: memory::zeroed(if trim.is_some() { n } else { 0 })?,
            threshold: f64::INFINITY,
            clock: None,
            running: None,
        })
    }

    /// Labels the rows that are due, and lists them block by block.
    fn assign(&mut self, clusters: &Clusters, lean: bool, worker: Worker) -> Result<Vec<Vec<u32>>> {
        let (space, ties) = (self.space, self.ties);
        let advanced = self.clock.take().and_then(|clock| clock.advanced(clusters, lean));
        let fresh = advanced.is_none();
        let clock = match advanced {
            Some(clock) => clock,
            None => {
                Clock::new(clusters, lean, if lean { self.reach(clusters)? } else { f64::INFINITY })
            }
        };
        let size = block_rows(space.sample.n, clusters.k());
        let mut costs = self.costs.chunks_mut(size);
        let blocks = self.labels.chunks_mut(size).zip(self.due.chunks_mut(size));
        let blocks = Vec::from_iter(blocks.map(|own| (own, costs.next().unwrap_or_default())));
        let (work, blocks) = (space.work(clusters.k()), blocks.into_iter().enumerate());
        let assigned = worker.map(work, blocks, |worker, (block, ((labels, due), costs))| {
            let (first, mut assigner) =
                (block * size, Assigner::new(clusters, lean, space.has_holes(), ties));
            let x = space.x.slice(first..first + labels.len());
            let (mut assigned, mut rows, mut count) = (Vec::new(), [0; 2 * SPAN], 0);
            for span in spans(0..labels.len(), SPAN) {
                let is_last = span.end == labels.len();
                for ((row, &due), &label) in span.clone().zip(&due[span.clone()]).zip(&labels[span])
                {
                    // Written without a branch, which would be mispredicted.
                    rows[count % (2 * SPAN)] = row;
                    count += usize::from(fresh | (due <= clock.now[label as usize]));
                }
                // Only a long list lets its rows be fetched ahead of their turn.
                if count < SPAN && !is_last {
                    continue;
                }
                worker.check()?;
                let rows = &rows[..std::mem::take(&mut count)];
                assigner.assign(
                    x,
                    space.sample.first_row + first,
                    rows,
                    |row, label, lowest| {
                        (labels[row], due[row]) = (label, clock.due(label, lowest));
                        if let Some(cost) = costs.get_mut(row) {
                            *cost = lowest[0];
                        }
                    },
                )?;
                memory::grow(&mut assigned, rows.len())?;
                assigned.extend(rows.iter().map(|&row| row as u32));
            }
            Ok(assigned)
        })?;
        if let Some(trim) = self.trim {
            let likely = (!fresh).then(|| clock.bracket(self.threshold));
            self.threshold = trim.threshold(&self.costs, &space.sample, likely, worker)?;
        }
        self.clock = Some(clock);
        Ok(assigned)
    }

    /// It affects speed alone, so ranks need not agree on it.
    fn reach(&self, clusters: &Clusters) -> Result<f64> {
        let (n, mut costs) = (self.space.sample.n, Vec::new());
        let rows = Vec::from_iter((0..n).step_by((n / ROWS_FOR_REACH) | 1));
        Assigner::new(clusters, true, self.space.has_holes(), Ties::Lowest).assign(
            self.space.x,
            0,
            &rows,
            |_, _, lowest| costs.push(lowest[usize::from(clusters.k() > 1)]),
        )?;
        costs.sort_by(f64::total_cmp);
        Ok(costs.get(costs.len() / 2).map_or(0.0, |median| REACH * median.sqrt()))
    }

    /// Counts the rows just `assigned` where they now belong. Returns the sums over all ranks, and
    /// how many rows of positive weight came or went.
    fn add_up(
        &mut self,
        assigned: &[Vec<u32>],
        adding: Adding,
        worker: Worker,
    ) -> Result<(Sums, f64)> {
        let (space, threshold, Adding { about, lean, moves }) =
            (self.space, self.threshold, adding);
        let (sample, size) = (&space.sample, block_rows(space.sample.n, about.k));
        let (labels, costs, clock) = (&self.labels, &self.costs, self.clock.as_ref());
        let blocks = self.counted.chunks_mut(size).zip(self.due.chunks_mut(size)).enumerate();
        let zeros = || Sums::zeros(about.k, space.width(), space.has_holes());
        let parts = worker.map(space.work(1), blocks, |worker, (block, (counted, due))| {
            let (first, mut sums, mut moved) = (block * size, zeros()?, 0.0);
            let mut entries = Vec::<Entry>::new();
            for rows in assigned.get(block).into_iter().flat_map(|rows| rows.chunks(SPAN)) {
                for (at, row) in rows.iter().map(|&at| (at as usize, first + at as usize)) {
                    let mut now = labels[row];
                    if let Some((&cost, clock)) = costs.get(row).zip(clock) {
                        now = if cost > threshold { OUTLIER } else { now };
                        let order =
                            if cost > threshold { [threshold, cost] } else { [cost, threshold] };
                        due[at] = due[at].min(clock.due(labels[row], order));
                    }
                    let before = std::mem::replace(&mut counted[at], now);
                    if before != now && sample.weight(row) > 0.0 {
                        moved += 1.0;
                        let both = [(before, -sample.weight(row)), (now, sample.weight(row))];
                        let both = both.into_iter().filter(|&(j, _)| moves && j != OUTLIER);
                        entries.extend(both.map(|(j, weight)| (row, j as usize, weight)));
                    }
                }
                worker.check()?;
                sums.add_rows(space.x, about, lean, &entries, 0);
                entries.clear();
            }
            for span in spans(0..if moves { 0 } else { counted.len() }, SPAN) {
                worker.check()?;
                // An outlier joins with no weight, which takes no branch.
                entries.extend((first + span.start..).zip(&counted[span]).map(|(row, &j)| {
                    (row, labels[row] as usize, if j == OUTLIER { 0.0 } else { sample.weight(row) })
                }));
                sums.add_rows(space.x, about, lean, &entries, SPAN);
                entries.clear();
            }
            Ok((sums, moved))
        })?;
        let (mut sums, mut moved) = (zeros()?, [parts.iter().map(|part| part.1).sum()]);
        parts.iter().for_each(|part| sums.add(&part.0));
        sums.add_ranks(worker)?;
        worker.sum(&mut moved)?;
        Ok((sums, moved[0]))
    }

    fn mean_summary(
        &mut self,
        clusters: &Clusters,
        mut assigned: &[Vec<u32>],
        worker: Worker,
    ) -> Result<Summary> {
        let mut moved = 0.0;
        if let Some(mut running) = self.running.take() {
            let adding = Adding { about: &running.packed_anchors, lean: false, moves: true };
            let change;
            (change, moved) = self.add_up(std::mem::take(&mut assigned), adding, worker)?;
            running.sums.add(&change);
            if let (summary, true) = running.summary(clusters)? {
                self.running = Some(running);
                return Ok(Summary { moved, ..summary });
            }
        }
        let packed = Packed::new(&clusters.centers, None)?;
        let adding = Adding { about: &packed, lean: false, moves: false };
        let (sums, more) = self.add_up(assigned, adding, worker)?;
        let running = self.running.insert(Running::new(&clusters.centers, packed, sums)?);
        Ok(Summary { moved: moved + more, ..running.summary(clusters)?.0 })
    }
}

impl Partition for ObservedPartition<'_> {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Summary> {
        let assigned = match pass {
            Pass::Held => Vec::new(),
            _ => self.assign(clusters, pass == Pass::Leaning, worker)?,
        };
        let mut summary = if pass == Pass::Means {
            self.mean_summary(clusters, &assigned, worker)?
        } else {
            self.running = None;
            let packed = Packed::new(&clusters.centers, Some(&clusters.indices))?;
            let adding = Adding { about: &packed, lean: true, moves: false };
            let (sums, moved) = self.add_up(&assigned, adding, worker)?;
            Summary { moved, ..sums.leaning_summary(clusters)? }
        };
        if let Some(trim) = self.trim {
            trim.even_out(&summary.weights, &mut summary.costs, self.threshold, &self.space.sample);
        }
        Ok(summary)
    }

    fn impose(&mut self, labels: &[u32]) -> Result<()> {
        self.labels.copy_from_slice(labels);
        self.counted.copy_from_slice(labels);
        Ok(())
    }

    fn labels(&self) -> &[u32] {
        &self.labels
    }

    fn leaves_out(&self, row: usize) -> bool {
        self.counted[row] == OUTLIER
    }
}
