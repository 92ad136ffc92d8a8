//! One step of EM on the news and the earlier rows together.

use super::{News, overflow};
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::mixture::form::Form;
use crate::methods::mixture::frame::{Axis, Frame};
use crate::methods::mixture::likeliest::Likeliest;
use crate::methods::mixture::pass::tile::Evaluator;
use crate::methods::mixture::penalty::Penalty;
use crate::methods::mixture::step::next_mixture;
use crate::methods::mixture::sums::Sums;
use crate::numeric::linalg::scale;

/// A common number has Gauss's tails, so a value counts as at most this many deviations out.
const WILD: f64 = 10.0;
/// Earlier rows travel this many times as far as a weighted mean moves.
const TRAVEL: f64 = 2.0;

pub fn step(old: &Likeliest, news: &News, worker: Worker) -> Result<Likeliest> {
    let form = old.habits.form;
    let may_drift = news.forgets && form.shrinkage > 0.0;
    let travelled = may_drift.then(|| travelled(old, news, worker)).transpose()?;
    let evaluator = travelled.as_ref().unwrap_or(&old.evaluator);
    let (density, mut sums) =
        (&evaluator.density, news.pass(evaluator, form.scatter.is_diagonal(), worker)?);
    sums.add_earlier(density, news.known);
    // The old mixture holds the penalty's imaginary rows already.
    let none = Form { shrinkage: 0.0, ..form };
    let penalty = Penalty::new(&none, &old.frame, &old.habits.blur.variances);
    // A lean would take a cluster's drift for its tail, and leave the centre behind.
    let form = Form { leans: form.leans && !may_drift, ..form };
    let next = next_mixture(&form, &penalty, density, None, &sums, worker)?;
    let evaluator = Evaluator::new(next, worker)?.ok_or_else(overflow)?;
    Likeliest::new(evaluator, with_common_columns(old.frame.clone(), news), old.habits.clone())
}

/// The old mixture, once its rows have travelled some of the way to the news. If they stayed behind,
/// a drifting cluster would stretch along its trail, and take the rows of any that follows.
fn travelled(old: &Likeliest, news: &News, worker: Worker) -> Result<Evaluator> {
    let (sums, mut mixture) = (news.pass(&old.evaluator, true, worker)?, old.mixture().clone());
    for (j, (cluster, own)) in
        mixture.clusters.iter_mut().zip(&old.evaluator.density.derived).enumerate()
    {
        let totals = sums.totals[j];
        let share = totals.count / (totals.count + news.known * cluster.share).max(1.0);
        cluster.center +=
            sums.descent(j, own) * ((TRAVEL * share).min(1.0) / totals.pull.max(f64::EPSILON));
    }
    Evaluator::new(mixture, worker)?.ok_or_else(overflow)
}

impl News<'_> {
    fn pass(&self, evaluator: &Evaluator, is_diagonal: bool, worker: Worker) -> Result<Sums> {
        let mut sums = Sums::zeros(&evaluator.density.mixture)?;
        for rows in self.parts.iter().filter(|rows| rows.sample.n > 0) {
            sums.add(&rows.pass(evaluator, is_diagonal, worker)?);
        }
        Ok(sums)
    }
}

/// Refits the columns that all clusters have in common.
fn with_common_columns(mut frame: Frame, news: &News) -> Frame {
    if frame.common_numbers.is_empty() && frame.common_categories.is_empty() {
        return frame;
    }
    // Even a mixture that has forgotten everything keeps each level possible.
    let known = news.known.max(1.0);
    let mut moments = vec![[known, 0.0, known]; frame.common_numbers.len()];
    frame.common_categories.iter_mut().for_each(|own| scale(&mut own.shares, known));
    let mut cells = vec![0.0; frame.axes.len()];
    for rows in &news.parts {
        for row in 0..rows.sample.n {
            let count = rows.count(row);
            rows.x.copy_row(row, &mut cells);
            for (sums, &column) in moments.iter_mut().zip(&frame.common_numbers) {
                let place = frame.axes[column].enter(cells[column]).clamp(-WILD, WILD);
                if !place.is_nan() {
                    *sums =
                        [sums[0] + count, sums[1] + count * place, sums[2] + count * place * place];
                }
            }
            for category in &mut frame.common_categories {
                if let Some(level) = category.level(&cells) {
                    category.shares[level] += count;
                }
            }
        }
    }
    for ([rows, sum, squares], &column) in moments.into_iter().zip(&frame.common_numbers) {
        let (Axis { bend, origin, factor, .. }, mean) = (frame.axes[column], sum / rows);
        let next = factor / (squares / rows - mean * mean).sqrt();
        // One that has long been constant stops narrowing.
        if (next * next).is_normal() {
            frame.axes[column] = Axis::new(bend, origin + mean / factor, next);
        }
    }
    for category in &mut frame.common_categories {
        let total: f64 = category.shares.iter().sum();
        category
            .shares
            .iter_mut()
            .for_each(|count| *count = (*count / total).max(f64::MIN_POSITIVE));
    }
    frame
}
