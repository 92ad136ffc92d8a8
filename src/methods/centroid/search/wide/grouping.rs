//! Some rows in their clusters, and sweeps that move them one at a time (Hartigan 1975).
//!
//! Threads and ranks propose the moves of a part of the rows, and every rank then makes, in order,
//! those that still gain.

use super::ledger::{Center, Ledger, Member};
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Place, Worker, memory};
use crate::numeric::linalg::{CellReader, Cells, Data};

/// Rows to a task.
const TASK: usize = 128;
/// Proposals go stale as sums change, so a sweep makes them for this many parts in turn.
const PARTS: usize = 32;
/// Between sweeps of all rows come up to so many of those whose margin is within this share of the mean.
const NEAR_SWEEPS: usize = 8;
const NEAR_MARGIN: f64 = 0.25;

/// The rows that are grouped.
pub struct Members<'a> {
    pub x: Data<'a>,
    pub sample: &'a Sample<'a>,
    pub center: Center,
    /// Local ones of positive weight, in order. A row's *place* is its position here.
    pub rows: Vec<u32>,
    /// Among all ranks' rows.
    pub place: Place,
    /// The mean number of cells in a row.
    pub length: f64,
}

impl Members<'_> {
    fn read<'s>(&'s self, place: usize, reader: &'s mut CellReader) -> Member<'s> {
        let row = self.rows[place] as usize;
        let cells = reader.read(self.x, row, self.center == Center::ObservedMean);
        // In units of the heaviest, so that no square of a sum overflows.
        Member {
            cells,
            weight: (self.sample.weight(row) / self.sample.heaviest).max(f64::MIN_POSITIVE),
        }
    }

    /// Multiply-adds for so many rows to meet `k` sums.
    pub fn work(&self, rows: usize, k: usize) -> f64 {
        2.0 * rows as f64 * (self.length + 16.0) * (k + 12) as f64
    }

    /// The cluster of a `ledger` of other rows that each would join.
    pub fn joining(&self, ledger: &Ledger, worker: Worker) -> Result<Vec<u32>> {
        let mut labels = memory::zeroed::<u32>(self.rows.len())?;
        let tasks = labels.chunks_mut(TASK).enumerate();
        worker.for_each(self.work(self.rows.len(), ledger.k()), tasks, |_, (task, labels)| {
            let (mut reader, mut room) = (CellReader::default(), Vec::new());
            for (place, label) in (task * TASK..).zip(labels) {
                *label = ledger
                    .rival(self.read(place, &mut reader), None, 0..ledger.k(), &mut room)
                    .0 as u32;
            }
            Ok(())
        })?;
        Ok(labels)
    }
}

/// Where a row may go.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Anywhere,
    /// Between the clusters `2 j` and `2 j + 1`.
    Twin,
}

/// When sweeps end: after so many of all rows, or one that moves or gains no more than these shares.
#[derive(Clone, Copy)]
pub struct Patience {
    pub sweeps: usize,
    pub moved: f64,
    pub gained: f64,
}

#[derive(Default)]
struct Swept {
    moves: usize,
    gain: f64,
}

pub struct Grouping<'a> {
    members: &'a Members<'a>,
    /// By place, as are the margins.
    pub labels: Vec<u32>,
    /// How far each row was from moving when last seen.
    margins: Vec<f32>,
    pub ledger: Ledger,
    pub moves: usize,
    /// Of all rows.
    pub sweeps: usize,
}

impl<'a> Grouping<'a> {
    pub fn new(
        members: &'a Members<'a>,
        labels: Vec<u32>,
        k: usize,
        worker: Worker,
    ) -> Result<Self> {
        let mut ledger = Ledger::open(members.center, k, members.x.shape().1)?;
        let mut reader = CellReader::default();
        for (place, &label) in labels.iter().enumerate() {
            if place % TASK == 0 {
                worker.check()?;
            }
            let row = members.read(place, &mut reader);
            ledger.enter(label as usize, row, row.cells.square());
        }
        ledger.close(worker)?;
        Ok(Self {
            members,
            margins: memory::zeroed(labels.len())?,
            labels,
            ledger,
            moves: 0,
            sweeps: 0,
        })
    }

    pub fn settle(&mut self, reach: Reach, patience: Patience, worker: Worker) -> Result<()> {
        /// While more than this share of the rows move, their margins say little.
        const UNSETTLED: f64 = 0.2;
        let rows = self.members.place.total as f64;
        for sweep in 0..patience.sweeps {
            worker.step(sweep, 4.0).advance(0.0);
            let Swept { moves, gain } = self.sweep(f32::INFINITY, reach, worker)?;
            self.sweeps += 1;
            let is_slight = patience.gained > 0.0 && gain <= patience.gained * self.ledger.cost();
            if moves as f64 <= patience.moved * rows || is_slight {
                break;
            }
            if moves as f64 > UNSETTLED * rows {
                continue;
            }
            let mut margins = [self.margins.iter().map(|&margin| f64::from(margin)).sum()];
            worker.sum(&mut margins)?;
            let near = (NEAR_MARGIN * margins[0] / rows) as f32;
            for _ in 0..NEAR_SWEEPS {
                if self.sweep(near, reach, worker)?.moves as f64 <= patience.moved * rows / 2.0 {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Moves what it can of the rows whose margin was `within` a limit.
    fn sweep(&mut self, within: f32, reach: Reach, worker: Worker) -> Result<Swept> {
        worker.report_early()?;
        let (count, mut swept) = (self.labels.len(), Swept::default());
        let parts = if within.is_finite() { PARTS / 4 } else { PARTS };
        for part in 0..parts {
            let span = count * part / parts..count * (part + 1) / parts;
            let places = Vec::from_iter(span.filter(|&place| self.margins[place] <= within));
            let proposals = self.propose(&places, reach, worker)?;
            self.make(&proposals, &mut swept, worker)?;
        }
        self.moves += swept.moves;
        Ok(swept)
    }

    /// Those of some places whose rows seem to gain by a move, each with its cluster to be.
    fn propose(
        &mut self,
        places: &[usize],
        reach: Reach,
        worker: Worker,
    ) -> Result<Vec<(usize, usize)>> {
        let Self { members, labels, ledger, .. } = &*self;
        let work = members.work(places.len(), if reach == Reach::Twin { 2 } else { ledger.k() });
        // Margins are kept as floats, in units of a row's mean square.
        let unit = (ledger.mass / members.place.total as f64).max(f64::MIN_POSITIVE);
        let verdicts = worker.map(work, places.chunks(TASK), |_, places| {
            let (mut reader, mut room) = (CellReader::default(), Vec::new());
            let judge = |&place: &usize| {
                let own = labels[place] as usize;
                let among =
                    if reach == Reach::Twin { own & !1..(own | 1) + 1 } else { 0..ledger.k() };
                ledger.rival(members.read(place, &mut reader), Some(own), among, &mut room)
            };
            Ok(Vec::from_iter(places.iter().map(judge)))
        })?;
        let mut proposals = Vec::new();
        for (&place, (rival, margin)) in places.iter().zip(verdicts.into_iter().flatten()) {
            self.margins[place] = if margin > 0.0 { (margin / unit).min(1e30) as f32 } else { 0.0 };
            proposals.extend((margin < 0.0).then_some((place, rival)));
        }
        Ok(proposals)
    }

    fn make(
        &mut self,
        proposals: &[(usize, usize)],
        swept: &mut Swept,
        worker: Worker,
    ) -> Result<()> {
        let Self { members, labels, ledger, .. } = self;
        let mut reader = CellReader::default();
        let mut attempt = |row: Member, from: usize, to: usize| {
            let gain = ledger.transfer(row, from, to);
            gain.inspect(|gain| *swept = Swept { moves: swept.moves + 1, gain: swept.gain + gain })
                .is_some()
        };
        if !worker.is_distributed() {
            for &(place, to) in proposals {
                if attempt(members.read(place, &mut reader), labels[place] as usize, to) {
                    labels[place] = to as u32;
                }
            }
            return Ok(());
        }
        // For each move: its place, from, to, the weight, the number of cells, their columns and values.
        let mut own = Vec::new();
        for &(place, to) in proposals {
            let Member { cells, weight } = members.read(place, &mut reader);
            memory::grow(&mut own, 5 + 2 * cells.values.len())?;
            own.extend([
                place as f64,
                labels[place].into(),
                to as f64,
                weight,
                cells.values.len() as f64,
            ]);
            own.extend(
                cells
                    .columns
                    .iter()
                    .map(|&column| f64::from(column))
                    .chain(cells.values.iter().copied()),
            );
        }
        let Place { before, total } = worker.place(own.len())?;
        let mut all = memory::zeroed(total)?;
        all[before..][..own.len()].copy_from_slice(&own);
        worker.sum(&mut all)?;
        let mut at = 0;
        while let Some((&[place, from, to, weight, length], rest)) = all[at..].split_first_chunk() {
            let (columns, values) = rest[..2 * length as usize].split_at(length as usize);
            let columns = &Vec::from_iter(columns.iter().map(|&column| column as u32));
            let is_made = attempt(
                Member { cells: Cells { columns, values }, weight },
                from as usize,
                to as usize,
            );
            if is_made && (before..before + own.len()).contains(&at) {
                labels[place as usize] = to as u32;
            }
            at += 5 + 2 * values.len();
        }
        Ok(())
    }
}
