//! What a fit reports about its rows and its run.

use std::collections::BTreeMap;

use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::{Worker, additive};
use crate::params::Method;

additive! {
    /// One cluster's, over all ranks.
    pub struct Totals {
        /// Whatever their weight.
        rows,
        weight,
        /// Weighted.
        loss,
    }
}

/// A result of up to three dimensions, row-major. Those that it lacks have length 1.
#[derive(Clone, Debug)]
pub struct Array {
    pub shape: [usize; 3],
    pub values: Vec<f64>,
}

/// One radius that a rule tried.
#[derive(Clone, Copy)]
pub struct Trial {
    pub radius: f64,
    pub objective: f64,
    pub criterion: f64,
}

#[derive(Clone, Default)]
pub struct Outcome {
    /// Of this rank's rows, as are the losses.
    pub labels: Vec<u32>,
    pub row_losses: Vec<f64>,
    pub totals: Vec<Totals>,
    pub objective: f64,
    pub radius: f64,
    pub n_iter: usize,
    pub converged: bool,
    pub profile: Vec<Trial>,
    /// Further results, by their names in the table. They are saved with no code of their own.
    pub stored: BTreeMap<String, Array>,
}

impl Outcome {
    /// The parts that follow from each row's label and cost. Outliers count in none.
    pub fn from_rows(
        method: Method,
        k: usize,
        labels: Vec<u32>,
        mut costs: Vec<f64>,
        sample: &Sample,
        worker: Worker,
    ) -> Result<Self> {
        let (size, unit) = ((16 * k).max(1 << 14), method.loss_unit());
        let blocks = labels.chunks(size).zip(costs.chunks_mut(size)).enumerate();
        let partial =
            worker.map(16.0 * sample.n as f64, blocks, |_, (block, (labels, costs))| {
                let mut totals = vec![Totals::default(); k + 1];
                for (i, (&label, cost)) in labels.iter().zip(costs).enumerate() {
                    let weight = sample.weight(block * size + i);
                    *cost *= unit;
                    totals[k.min(label as usize)] +=
                        Totals { rows: 1.0, weight, loss: weight * *cost };
                }
                Ok(totals)
            })?;
        let mut totals = vec![Totals::default(); k + 1];
        for block in partial {
            totals.iter_mut().zip(block).for_each(|(total, part)| *total += part);
        }
        worker.sum_each(&mut totals)?;
        let outliers = totals.pop().unwrap_or_default();
        let loss: f64 = totals.iter().map(|total| total.loss).sum();
        let objective = if method.leans() {
            loss / (sample.total_weight - outliers.weight).max(f64::MIN_POSITIVE)
        } else {
            loss
        };
        require!(
            objective.is_finite(),
            Numeric,
            "the objective overflows; rescale x or the weights"
        );
        Ok(Self { labels, row_losses: costs, totals, objective, ..Self::default() })
    }

    /// Reports how many rows of a trimmed model are in no cluster.
    pub fn count_outliers(&mut self, sample: &Sample) {
        let members: f64 = self.totals.iter().map(|own| own.rows).sum();
        self.store("n_outliers", &[], vec![sample.total_rows as f64 - members]);
    }

    /// Keeps the result `name`, whose `shape` has an entry for each of its axes.
    pub fn store(&mut self, name: &str, shape: &[usize], values: Vec<f64>) {
        let shape = std::array::from_fn(|axis| shape.get(axis).copied().unwrap_or(1));
        self.stored.insert(name.to_owned(), Array { shape, values });
    }
}
