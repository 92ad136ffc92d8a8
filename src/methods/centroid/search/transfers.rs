//! k-means by moves of single rows (Hartigan and Wong 1979, "A k-means clustering algorithm"). A row
//! pulls its own centre toward it, so leaving may gain though no other centre is nearer. These moves
//! end at a fixed point of Lloyd's algorithm, and get past many others.
//!
//! A round lists each row's nearest centres. Within it, threads and ranks propose moves among those
//! in `f32`, and every rank then makes, in order and in `f64`, those that still gain.

use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Place, Worker, memory};
use crate::methods::centroid::simd::screen::Screen;
use crate::methods::centroid::simd::screen::rivals::{RIVALS, Rivals, Singles};
use crate::methods::centroid::space::coordinates::work;
use crate::numeric::linalg::{Data, Matrix, add_scaled, spans, squared_distance, with_rows};
use crate::numeric::simd::Isa;

/// Rows to a task.
const TASK: usize = 256;
/// Proposals go stale as centres move, so a sweep makes them for up to this many parts in turn.
const PARTS: usize = 16;
/// A move must save this share of the row's cost, or rounding could send a row to and fro.
const LEAST_GAIN: f64 = 1e-9;
/// Between sweeps of all rows come sweeps of those whose margin is within this share of the mean.
const NEAR_MARGIN: f64 = 0.2;

/// The sweeps of one round.
#[derive(Clone, Copy)]
pub struct Sweeps {
    pub of_all: usize,
    /// After each sweep of all rows.
    pub of_near: usize,
}

pub struct Transfers<'a> {
    pub x: Data<'a>,
    pub sample: &'a Sample<'a>,
    /// Of each local row, with its own cluster first.
    pub rivals: Vec<Rivals>,
    /// How far each local row was from moving when last seen, as a share of its cost.
    margins: Vec<f32>,
    pub means: Matrix,
    singles: Singles,
    weights: Vec<f64>,
    /// Rows of positive weight.
    pub counts: Vec<f64>,
    /// How much of a row's pull on the centres counts: 1 as Hartigan has it, and 0 as Lloyd does.
    pub pull: f64,
}

impl<'a> Transfers<'a> {
    /// Gives each row to its nearest centre, and moves the centres to the means.
    pub fn new(
        x: Data<'a>,
        sample: &'a Sample<'a>,
        mut means: Matrix,
        worker: Worker,
    ) -> Result<Self> {
        let (k, d) = (means.n, means.d);
        let (screen, mut rivals) =
            (Screen::new(&means, None, &vec![1.0; k])?, memory::zeroed(sample.n)?);
        list(x, &screen, k, &mut rivals, worker)?;
        // For each cluster: its weight, its rows, and its weighted residuals.
        let mut sums = Matrix::zeros(k, 2 + d)?;
        for rows in spans(0..sample.n, TASK) {
            worker.check()?;
            for row in rows.filter(|&row| sample.weight(row) > 0.0) {
                let (j, weight) = (rivals[row][0] as usize, sample.weight(row));
                let (totals, residuals) = sums.row_mut(j).split_at_mut(2);
                add_scaled(totals, 1.0, &[weight, 1.0]);
                with_rows!(x, x => for ((sum, &value), center) in residuals.iter_mut().zip(x.row(row)).zip(means.row(j)) {
                    *sum += weight * (Into::<f64>::into(value) - center);
                });
            }
        }
        worker.sum(&mut sums.values)?;
        let column = |column: usize| Vec::from_iter((0..k).map(|j| sums.row(j)[column]));
        let (weights, counts) = (column(0), column(1));
        for j in (0..k).filter(|&j| counts[j] > 0.0) {
            add_scaled(means.row_mut(j), 1.0 / weights[j], &sums.row(j)[2..]);
        }
        Self::of_lists(x, sample, means, weights, counts, rivals)
    }

    /// Each row is in the first cluster of its list, and the rest is of those clusters.
    pub fn of_lists(
        x: Data<'a>,
        sample: &'a Sample<'a>,
        means: Matrix,
        weights: Vec<f64>,
        counts: Vec<f64>,
        rivals: Vec<Rivals>,
    ) -> Result<Self> {
        let (singles, margins) = (Singles::new(&means)?, memory::zeroed(sample.n)?);
        Ok(Self { x, sample, rivals, margins, means, singles, weights, counts, pull: 1.0 })
    }

    pub fn into_lists(self) -> (Matrix, Vec<Rivals>) {
        (self.means, self.rivals)
    }

    /// Sweeps until no row moves or the sweeps are spent, and returns the moves.
    pub fn round(&mut self, Sweeps { of_all, of_near }: Sweeps, worker: Worker) -> Result<usize> {
        let mut total = 0;
        for sweep in 0..of_all {
            let worker =
                worker.stage(sweep as f64 / of_all as f64, (sweep + 1) as f64 / of_all as f64);
            match self.sweep(f32::INFINITY, worker.stage(0.0, 0.5))? {
                0 => break,
                moves => total += moves,
            }
            let mut margins = [self.margins.iter().map(|&margin| f64::from(margin)).sum()];
            worker.sum(&mut margins)?;
            let near = NEAR_MARGIN * margins[0] / self.counts.iter().sum::<f64>();
            for sweep in 0..of_near {
                worker.stage(0.5, 1.0).advance(sweep as f64 / of_near as f64);
                match self.sweep(near as f32, worker.silent())? {
                    0 => break,
                    moves => total += moves,
                }
            }
        }
        Ok(total)
    }

    /// Moves what it can of the rows whose margin was `within` a limit, and returns how many.
    fn sweep(&mut self, within: f32, worker: Worker) -> Result<usize> {
        /// Rows that it takes to make a part worth its own turn.
        const PART_ROWS: usize = 2048;
        worker.report_early()?;
        let sample = self.sample;
        let swept =
            self.counts.iter().sum::<f64>() * if within.is_finite() { NEAR_MARGIN } else { 1.0 };
        let parts = (swept as usize / PART_ROWS).clamp(1, PARTS);
        let mut moves = 0;
        for part in 0..parts {
            worker.advance(part as f64 / parts as f64);
            let span = sample.n * part / parts..sample.n * (part + 1) / parts;
            let (mut rows, mut count) = (memory::zeroed(span.len())?, 0);
            for row in span {
                // Written without a branch, which would often be mispredicted.
                rows[count] = row;
                count += usize::from((self.margins[row] <= within) & (sample.weight(row) > 0.0));
            }
            let proposals = self.propose(&rows[..count], worker)?;
            moves += self.make(&proposals, worker)?;
        }
        Ok(moves)
    }

    /// Those of `rows` that seem to gain by a move, each with the place of that cluster on its list.
    fn propose(&mut self, rows: &[usize], worker: Worker) -> Result<Vec<(usize, usize)>> {
        let work = work(rows.len(), self.means.d, RIVALS);
        let verdicts = worker.map(work, rows.chunks(TASK), |_, rows| {
            let squares = &mut [[0.0; RIVALS]; TASK][..rows.len()];
            with_rows!(self.x, x => self.singles.distances(Isa::current(), x, rows, &self.rivals, squares))?;
            let judge = |(&row, squares): (&usize, &[f32; RIVALS])| {
                let (rivals, weight) = (&self.rivals[row], self.sample.weight(row));
                let stay = f64::from(squares[0]) * self.leaving(rivals[0] as usize, weight);
                let (mut best, mut lowest) = (0, f64::INFINITY);
                for place in 1..RIVALS.min(self.means.n) {
                    let cost = f64::from(squares[place]) * self.joining(rivals[place] as usize, weight);
                    (best, lowest) = if cost < lowest { (place, cost) } else { (best, lowest) };
                }
                (best, (lowest / stay - 1.0).min(1.0) as f32)
            };
            Ok(Vec::from_iter(rows.iter().zip(&*squares).map(judge)))
        })?;
        let mut proposals = Vec::new();
        for (&row, (place, margin)) in rows.iter().zip(verdicts.into_iter().flatten()) {
            self.margins[row] = margin.max(0.0);
            proposals.extend((margin < 0.0).then_some((row, place)));
        }
        Ok(proposals)
    }

    /// What a row saves by leaving a cluster, for each unit of its weighted squared distance.
    fn leaving(&self, j: usize, weight: f64) -> f64 {
        /// With less of the weight left than this, the mean of the rest has too few digits.
        const LEAST_LEFT: f64 = 1e-6;
        let (all, left) = (self.weights[j], self.weights[j] - weight);
        if self.counts[j] > 1.0 && left > LEAST_LEFT * all {
            1.0 + self.pull * weight / left
        } else {
            0.0
        }
    }

    /// What it pays by joining one.
    fn joining(&self, j: usize, weight: f64) -> f64 {
        (1.0 - self.pull * weight / (self.weights[j] + weight)).max(0.0)
    }

    /// Makes the proposed moves of all ranks that gain when their turn comes, and returns how many.
    fn make(&mut self, proposals: &[(usize, usize)], worker: Worker) -> Result<usize> {
        let Place { before: first, total } = worker.place(proposals.len())?;
        // For each move: from, to, the weight, and the row.
        let mut table = Matrix::zeros(total, 3 + self.means.d)?;
        for (at, &(row, place)) in proposals.iter().enumerate() {
            let ((head, values), rivals) =
                (table.row_mut(first + at).split_at_mut(3), self.rivals[row]);
            head.copy_from_slice(&[
                rivals[0].into(),
                rivals[place].into(),
                self.sample.weight(row),
            ]);
            with_rows!(self.x, x => x.copy_row(row, values));
        }
        worker.sum(&mut table.values)?;
        let mut touched = Vec::new();
        for at in 0..table.n {
            let (head, values) = table.row(at).split_at(3);
            let (from, to, weight) = (head[0] as usize, head[1] as usize, head[2]);
            let square = |j: usize| squared_distance(values, self.means.row(j));
            let stay = (1.0 - LEAST_GAIN) * self.leaving(from, weight) * square(from);
            if from != to && self.joining(to, weight) * square(to) < stay {
                self.shift(from, -weight, values);
                self.shift(to, weight, values);
                touched.extend([from, to]);
                if let Some(&(row, place)) = proposals.get(at.wrapping_sub(first)) {
                    self.rivals[row].swap(0, place);
                }
            }
        }
        let moves = touched.len() / 2;
        touched.sort_unstable();
        touched.dedup();
        touched.into_iter().for_each(|j| self.singles.set(j, self.means.row(j)));
        Ok(moves)
    }

    /// Adds a row to a cluster or, with a negative weight, takes it away.
    fn shift(&mut self, j: usize, weight: f64, row: &[f64]) {
        self.weights[j] += weight;
        self.counts[j] += weight.signum();
        let share = weight / self.weights[j];
        self.means
            .row_mut(j)
            .iter_mut()
            .zip(row)
            .for_each(|(mean, value)| *mean += share * (value - *mean));
    }
}

/// Lists each row's nearest centres.
fn list(x: Data, screen: &Screen, k: usize, rivals: &mut [Rivals], worker: Worker) -> Result<()> {
    let (n, d) = x.shape();
    let tasks = spans(0..n, TASK).zip(rivals.chunks_mut(TASK));
    worker.metered().for_each(work(n, d, k), tasks, |_, (rows, rivals)| {
        screen.rivals(Isa::current(), x.slice(rows), k, rivals)
    })
}
