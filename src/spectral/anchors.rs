//! The rows that the graph is built on: every distinct row, or a sample of them.

use rand::RngExt;

use super::tree;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{Element, Matrix, Rows};
use crate::numeric::random::Random;

/// Rows between two looks at whether the call was cancelled.
const CHECK_EVERY: usize = 1 << 12;

/// Distinct rows, the same on every rank.
#[derive(Clone)]
pub struct Anchors {
    pub points: Matrix,
    /// The weight that each stands for, in units of the heaviest row.
    pub masses: Vec<f64>,
}

impl Anchors {
    /// At most `most`, by priority sampling (Duffield, Lund and Thorup, 2007), which draws without
    /// replacement, never misses a heavy row and keeps the masses unbiased.
    pub fn choose<T: Element>(
        x: Rows<T>,
        sample: &Sample,
        most: usize,
        mut random: Random,
        worker: Worker,
    ) -> Result<Self> {
        let totals = merge_repeats(x, |i| sample.weight(i) / sample.heaviest, worker)?;
        // A draw takes two words, so a row gets the same one whichever rank holds it. A row of no
        // weight takes none, and so changes nothing.
        let weighty = || (0..x.n).filter(|&i| sample.weight(i) > 0.0);
        let draws = worker.gather(&[weighty().count() as f64])?;
        random.set_word_pos(2 * draws[..worker.rank().0].iter().sum::<f64>() as u128);
        let mut priorities = memory::copied(&totals)?;
        weighty().for_each(|i| priorities[i] /= 1.0 - random.random::<f64>());
        let count = most.min(sample.total_rows) + 1;
        let threshold = highest(&worker.gather(&highest(&priorities, count)?)?, count)?[count - 1];
        let chosen: Vec<usize> = (0..x.n).filter(|&i| priorities[i] > threshold).collect();

        let counts = worker.gather(&[chosen.len() as f64])?;
        let before = |rank: usize| counts[..rank].iter().sum::<f64>() as usize;
        let mut points = Matrix::zeros(before(counts.len()), x.d)?;
        let mut masses = memory::zeroed(points.n)?;
        for (place, &row) in (before(worker.rank().0)..).zip(&chosen) {
            x.copy_row(row, points.row_mut(place));
            masses[place] = totals[row].max(threshold);
        }
        worker.sum(&mut points.values)?;
        worker.sum(&mut masses)?;

        // Two ranks may have sent the same row.
        let mut masses = merge_repeats(points.rows(), |i| masses[i], worker)?;
        let firsts: Vec<usize> = (0..points.n).filter(|&i| masses[i] > 0.0).collect();
        masses.retain(|&mass| mass > 0.0);
        Ok(Self { points: points.rows().select(firsts.into_iter())?, masses })
    }

    /// In the order of a tree's leaves, which puts neighbours near one another in memory.
    pub fn sorted(self) -> Result<Self> {
        self.in_order(&tree::partition(self.points.rows())?.0)
    }

    /// In no order, so that a scan seldom meets a point nearer than all before it.
    pub fn shuffled(self) -> Result<Self> {
        let mut numbers = Vec::from_iter(0..self.points.n as u32);
        numbers.sort_by_cached_key(|&number| hash(self.points.row(number as usize)));
        self.in_order(&numbers)
    }

    fn in_order(&self, numbers: &[u32]) -> Result<Self> {
        let order = numbers.iter().map(|&number| number as usize);
        let masses = order.clone().map(|i| self.masses[i]).collect();
        Ok(Self { points: self.points.rows().select(order)?, masses })
    }
}

/// The `count` highest values with the least of them last, and zeros for any that are lacking.
fn highest(values: &[f64], count: usize) -> Result<Vec<f64>> {
    let mut all = memory::zeroed(values.len().max(count))?;
    all[..values.len()].copy_from_slice(values);
    all.select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a));
    all.truncate(count);
    Ok(all)
}

/// For each set of equal rows, its whole weight on the first that has any, and 0 on the rest.
fn merge_repeats<T: Element>(
    x: Rows<T>,
    weight: impl Fn(usize) -> f64,
    worker: Worker,
) -> Result<Vec<f64>> {
    // A hash table of row numbers counted from 1, at a sixth of the size of a map keyed by rows.
    let mut slots = memory::zeroed::<u32>(2 * x.n)?;
    let mut totals = memory::zeroed(x.n)?;
    for i in (0..x.n).filter(|&i| weight(i) > 0.0) {
        if i.is_multiple_of(CHECK_EVERY) {
            worker.check()?;
        }
        let mut slot = ((u128::from(hash(x.row(i))) * slots.len() as u128) >> 64) as usize;
        while slots[slot] != 0 && !equal(x.row(slots[slot] as usize - 1), x.row(i)) {
            slot = (slot + 1) % slots.len();
        }
        if slots[slot] == 0 {
            slots[slot] = i as u32 + 1;
        }
        totals[slots[slot] as usize - 1] += weight(i);
    }
    Ok(totals)
}

fn equal<T: Element>(a: &[T], b: &[T]) -> bool {
    a.iter().zip(b).all(|(&a, &b)| a.into() == b.into())
}

fn hash<T: Element>(row: &[T]) -> u64 {
    /// 2^64 over the golden ratio, which spreads nearby keys the most.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    // Adding 0 turns -0 into 0, and the fold brings down the high bits, where integers differ.
    row.iter().fold(0, |hash, &value| {
        let bits = hash ^ (value.into() + 0.0).to_bits();
        (bits ^ (bits >> 32)).wrapping_mul(MULTIPLIER)
    })
}
