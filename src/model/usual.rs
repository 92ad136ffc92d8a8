//! The losses that whole rows of the fit had, against which new rows are judged.

use std::sync::Arc;

use super::Fitted;
use crate::data::holes::has_holes;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::Data;

/// Quantiles at evenly spaced levels, and the rows that they come from. If those are fewer, the last
/// quantile is repeated, so that a slim model has one size.
const LOSSES: &str = "usual_losses";
pub const ROWS: &str = "usual_rows";
const QUANTILES: usize = 127;
/// Enough to place the last twentieth within a tenth of it.
const MOST_ROWS: usize = 2048;

impl Fitted {
    pub fn usual_losses(&self) -> Option<Vec<f64>> {
        let mut losses = self.numbers(LOSSES)?;
        losses.truncate(self.number(ROWS)? as usize);
        Some(losses).filter(|own| !own.is_empty())
    }

    /// From the rows that the outcome is about. An `earlier` model's are kept if they come from more.
    pub fn note_usual_losses(
        &mut self,
        x: Data,
        sample: &Sample,
        earlier: Option<&Self>,
        worker: Worker,
    ) -> Result<()> {
        let place = sample.weighty_rows(worker)?;
        let mut rows =
            vec![
                [0.0; 2];
                if worker.is_distributed() { MOST_ROWS } else { place.total.min(MOST_ROWS) }
            ];
        // One from each equal stretch, at a place that no period in the rows can follow.
        let chosen = |at: usize| match place.total.checked_sub(MOST_ROWS) {
            None => at,
            Some(_) => {
                let offset = (at as f64 * 0.618_033_988_749_895).fract();
                ((at as f64 + offset) * place.total as f64 / MOST_ROWS as f64) as usize
            }
        };
        let (mut weighty, mut next) =
            ((0..sample.n).filter(|&i| sample.weight(i) > 0.0), place.before);
        for (at, out) in rows.iter_mut().enumerate() {
            let Some(skipped) = chosen(at).checked_sub(next) else { continue };
            let found = if sample.weights.is_some() {
                weighty.nth(skipped)
            } else {
                Some(chosen(at) - place.before)
            };
            let Some(i) = found.filter(|&i| i < sample.n) else { break };
            next += skipped + 1;
            if !(self.allows_missing && has_holes(x.slice(i..i + 1))) {
                *out = [self.outcome.row_losses[i], sample.weight(i) / sample.heaviest];
            }
        }
        worker.sum(rows.as_flattened_mut())?;
        rows.retain(|&[_, weight]| weight > 0.0);

        let kept = earlier.and_then(|old| old.numbers(LOSSES).zip(old.number(ROWS)));
        let (mut losses, count) = match kept {
            Some(kept) if kept.1 > rows.len() as f64 => kept,
            _ => (quantiles(&mut rows), rows.len() as f64),
        };
        if let Some(&last) = losses.last() {
            losses.resize(QUANTILES, last);
            let outcome = Arc::make_mut(&mut self.outcome);
            outcome.store(LOSSES, &[losses.len()], losses);
            outcome.store(ROWS, &[], vec![count]);
        }
        Ok(())
    }
}

/// Of `m`, the one at place `i` from 1 has `i / (m + 1)` of the weight below it.
fn quantiles(rows: &mut [[f64; 2]]) -> Vec<f64> {
    rows.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
    (1..rows.len()).for_each(|at| rows[at][1] += rows[at - 1][1]);
    let (count, total) = (rows.len().min(QUANTILES), rows.last().map_or(0.0, |last| last[1]));
    let at_level = |at: usize| {
        let wanted = total * at as f64 / (count + 1) as f64;
        rows[rows.partition_point(|row| row[1] < wanted)][0]
    };
    (1..=count).map(at_level).collect()
}
