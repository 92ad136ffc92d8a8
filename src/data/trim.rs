//! Which rows are outliers: the costliest, as long as their weight stays within a share of all
//! (Cuesta-Albertos, Gordaliza and Matran 1997, "Trimmed k-means").
//!
//! A row is in or out as a whole, and rows of equal cost stay together.

use super::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{scale, spans};
use crate::numeric::quantiles::{NUDGE, Weighted, lightest, quantiles, select};

/// The label of a row that is in no cluster. C sees it as -1.
pub const OUTLIER: u32 = u32::MAX;

/// Costs that differ by no more than this share are equal but for rounding.
pub const TIED: f64 = 1e-9;
/// This many rows, evenly spaced, bracket the threshold among many more.
const GUESSING_ROWS: usize = 2048;
/// Standard errors that are allowed for a share that was measured on a sample.
const STANDARD_ERRORS: f64 = 3.0;
/// A sample is never trimmed by more than this.
const LARGEST_SHARE: f64 = 0.75;
/// Rows to a task.
const BLOCK: usize = 1 << 15;

/// Some lowest and highest costs.
pub type Bracket = [f64; 2];
const ANY_COST: Bracket = [0.0, f64::INFINITY];

#[derive(Clone, Copy)]
pub struct Trim {
    share: f64,
    /// The most weight that may be left out.
    allowance: f64,
    /// Weights that differ by less than this are equal.
    rounding: f64,
}

impl Trim {
    /// None if the share is 0.
    pub fn new(share: f64, sample: &Sample, worker: Worker) -> Result<Option<Self>> {
        if share == 0.0 {
            return Ok(None);
        }
        let (row, allowance) =
            (lightest(sample.n, sample.weights, worker)?, share * sample.total_weight);
        // Rows of equal weight then use it up exactly.
        let whole = (allowance / row + NUDGE).floor() * row;
        let allowance = if whole.is_finite() { whole } else { allowance };
        Ok(Some(Self { share, allowance, rounding: NUDGE * row }))
    }

    /// For a sample of the rows. It may hold more than its share of outliers, and a single far one
    /// that stayed would take a centre.
    pub fn on_sample(self, sample: &Sample) -> Self {
        let share = (self.share + self.error(sample.total_rows)).min(LARGEST_SHARE);
        Self { share, allowance: share * sample.total_weight, ..self }
    }

    fn error(self, rows: usize) -> f64 {
        STANDARD_ERRORS * (self.share / rows as f64).sqrt()
    }

    /// The cost above which a row is an outlier, given the local rows' costs. A `likely` range for
    /// it, the same on all ranks, affects speed alone.
    pub fn threshold(
        self,
        costs: &[f64],
        sample: &Sample,
        likely: Option<Bracket>,
        worker: Worker,
    ) -> Result<f64> {
        let likely = match likely {
            None if sample.total_rows > 4 * GUESSING_ROWS => self.guess(costs, sample, worker)?,
            likely => likely,
        };
        for bracket in likely.into_iter().chain([ANY_COST]) {
            let (within, [inside, above]) = part(costs, sample, bracket, worker)?;
            let position = inside + above - self.allowance - self.rounding;
            if bracket == ANY_COST || (0.0..inside).contains(&position) {
                let found = select(&within, &[position], worker)?;
                return Ok(found.first().map_or(0.0, |last_kept| last_kept.value * (1.0 + TIED)));
            }
        }
        unreachable!("the last bracket holds any cost")
    }

    /// Labels the outliers as such, and returns the threshold.
    pub fn mark(
        self,
        labels: &mut [u32],
        costs: &[f64],
        sample: &Sample,
        worker: Worker,
    ) -> Result<f64> {
        let threshold = self.threshold(costs, sample, None, worker)?;
        for (label, &cost) in labels.iter_mut().zip(costs) {
            *label = if cost > threshold { OUTLIER } else { *label };
        }
        Ok(threshold)
    }

    fn guess(self, costs: &[f64], sample: &Sample, worker: Worker) -> Result<Option<Bracket>> {
        let rows = (0..sample.n).step_by((sample.total_rows / GUESSING_ROWS) | 1);
        let few = rows.map(|i| [costs[i], sample.weight(i)]).filter(|&[_, weight]| weight > 0.0);
        let (level, error) = (1.0 - self.share, self.error(GUESSING_ROWS));
        let levels = [level - error, (level + error).min(1.0)];
        let ends = quantiles(&Vec::from_iter(few), &levels, worker)?;
        let high = |high: f64| if levels[1] < 1.0 { high } else { f64::INFINITY };
        Ok(ends.first().zip(ends.last()).map(|(&low, &end)| [low, high(end)]))
    }

    /// Whole rows may leave some of the allowance unused. Taking it off at the threshold's price
    /// keeps the cost from jumping as rows of unequal weight come and go, which would end a descent.
    pub fn even_out(self, weights: &[f64], costs: &mut [f64], threshold: f64, sample: &Sample) {
        let unused = weights.iter().sum::<f64>() - (sample.total_weight - self.allowance);
        let cost: f64 = costs.iter().sum();
        if unused > self.rounding && cost > 0.0 {
            scale(costs, (1.0 - unused * threshold / cost).max(0.0));
        }
    }
}

/// The local costs within a bracket; and over all ranks their weight, and that of those above.
fn part(
    costs: &[f64],
    sample: &Sample,
    [low, high]: Bracket,
    worker: Worker,
) -> Result<(Vec<Weighted>, [f64; 2])> {
    let blocks = worker.map(16.0 * sample.n as f64, spans(0..sample.n, BLOCK), |_, rows| {
        let (mut within, mut above) = (Vec::new(), 0.0);
        for (i, &cost) in rows.clone().zip(&costs[rows]).filter(|&(_, &cost)| cost >= low) {
            match sample.weight(i) {
                weight if cost > high => above += weight,
                0.0 => {}
                weight => {
                    memory::grow(&mut within, 1)?;
                    within.push([cost, weight]);
                }
            }
        }
        Ok((within, above))
    })?;
    let mut within = memory::zeroed::<Weighted>(blocks.iter().map(|block| block.0.len()).sum())?;
    let all = blocks.iter().flat_map(|block| &block.0);
    within.iter_mut().zip(all).for_each(|(place, cost)| *place = *cost);
    let mut weights =
        [within.iter().map(|[_, weight]| weight).sum(), blocks.iter().map(|block| block.1).sum()];
    worker.sum(&mut weights)?;
    Ok((within, weights))
}
