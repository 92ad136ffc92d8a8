//! Weighted samples that stand for all rows, whichever ranks hold them.
//!
//! Each row is taken or left on its own, with a chance of its *rate* times the sample's size, and
//! then weighs its weight over that chance. So a sample's sums are unbiased, and it holds every
//! smaller sample.

use std::ops::Range;

use rand::RngExt;

use super::linalg::spans;
use super::random::Random;
use crate::error::Result;
use crate::exec::{Worker, memory};

/// Rows to a task.
const BLOCK: usize = 4096;

/// The local rows of the largest sample.
pub struct Lottery<'a> {
    weights: Option<&'a [f64]>,
    tickets: Vec<Vec<Ticket>>,
}

/// A row, its rate, and the number from 0 to 1 that its chance must pass.
type Ticket = (usize, f64, f64);

/// How many of some rows have positive weight. The others change nothing.
pub fn weighty(weights: Option<&[f64]>, rows: Range<usize>) -> usize {
    weights.map_or(rows.len(), |all| all[rows].iter().filter(|&&weight| weight > 0.0).count())
}

impl<'a> Lottery<'a> {
    /// Among `n` local rows, for sizes up to `largest`. The rates of all ranks should add up to 1.
    pub fn draw(
        n: usize,
        weights: Option<&'a [f64]>,
        rate: impl Fn(usize) -> f64 + Sync,
        largest: usize,
        random: &Random,
        worker: Worker,
    ) -> Result<Self> {
        // Each row of positive weight has its own word of the stream, whoever holds it.
        let mut next = worker.place(weighty(weights, 0..n))?.before;
        let blocks = Vec::from_iter(spans(0..n, BLOCK).map(|rows| {
            let first_word = next;
            next += weighty(weights, rows.clone());
            (rows, first_word)
        }));
        let tickets =
            worker.map(100.0 * n as f64, blocks.into_iter(), |_, (rows, first_word)| {
                let (mut random, mut words) = (random.clone(), vec![0_u32; rows.len()]);
                random.set_word_pos(first_word as u128);
                random.fill(&mut words[..]);
                let (mut tickets, mut count) = (memory::zeroed(rows.len())?, 0);
                for (row, word) in
                    rows.filter(|&row| weights.is_none_or(|all| all[row] > 0.0)).zip(words)
                {
                    let (rate, luck) = (rate(row), f64::from(word) / (1_u64 << 32) as f64);
                    // Written without a branch, which would often be mispredicted.
                    tickets[count] = (row, rate, luck);
                    count += usize::from(luck < rate * largest as f64);
                }
                memory::copied(&tickets[..count])
            })?;
        Ok(Self { weights, tickets })
    }

    /// The local rows of a sample of about `size`, and their weights in it.
    pub fn winners(&self, size: usize) -> Result<(Vec<usize>, Vec<f64>)> {
        let size = size as f64;
        let won = || self.tickets.iter().flatten().filter(|(_, rate, luck)| *luck < rate * size);
        let count = won().count();
        let (mut rows, mut weights) = (memory::zeroed(count)?, memory::zeroed(count)?);
        for ((row, weight), &(winner, rate, _)) in rows.iter_mut().zip(&mut weights).zip(won()) {
            *row = winner;
            *weight = self.weights.map_or(1.0, |all| all[winner]) / (rate * size).min(1.0);
        }
        Ok((rows, weights))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::Team;
    use crate::numeric::random::{Purpose, stream};

    #[test]
    fn samples_nest_and_stand_for_all_rows() {
        let (n, team) = (30_000, Team::new(1, None, None));
        let weights = Vec::from_iter((0..n).map(|row| (row % 3) as f64));
        // Row 1 is certain, and the second half is three times as likely as the first.
        let rate = |row: usize| if row == 1 { 1.0 } else { [0.75, 2.25][2 * row / n] / n as f64 };
        let random = stream(0, Purpose::Sampling, 0);
        let lottery = Lottery::draw(n, Some(&weights), rate, 4000, &random, team.caller()).unwrap();
        let [(few, _), (rows, stand_for)] = [400, 4000].map(|size| lottery.winners(size).unwrap());
        assert!(few.iter().all(|row| rows.binary_search(row).is_ok()));
        assert!(rows.iter().all(|row| row % 3 > 0));
        assert_eq!((rows[0], stand_for[0]), (1, 1.0));
        assert!(rows.len().abs_diff(4000) < 200, "{}", rows.len());
        let middle = rows.partition_point(|&row| row < n / 2);
        for half in [&stand_for[..middle], &stand_for[middle..]] {
            assert!((half.iter().sum::<f64>() / 15_000.0 - 1.0).abs() < 0.1);
        }
    }
}
