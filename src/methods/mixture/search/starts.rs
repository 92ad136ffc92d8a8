//! The partitions from which mixtures start.

use std::collections::{HashMap, HashSet};

use super::views::VIEWS;
use super::{Search, starts};
use crate::error::{Result, unless_too_few};
use crate::exec::Worker;
use crate::methods::mixture::pass::work;

/// A hard fit takes about as long as this many passes of a mixture.
const PASSES: f64 = 20.0;

impl Search<'_> {
    /// Those that follow the gaps.
    pub(super) fn seeing(&self, k: usize, worker: Worker) -> Result<Vec<Vec<u32>>> {
        let partitions = if k == 1 {
            vec![vec![0; self.pilot.x.n]]
        } else if k <= self.groups.len() {
            let ward = |[a, b]: [f64; 2], square: f64| a * b / (a + b) * square;
            let absorbing = |[a, b]: [f64; 2], square: f64| a.min(b) * libm::log1p(square);
            vec![self.groups.joined(k, ward), self.groups.joined(k, absorbing)]
        } else if self.survey.numbers.is_empty() {
            Vec::new()
        } else {
            Vec::from_iter(unless_too_few(self.partition(&self.telling_view()?, k, 0, worker))?)
        };
        Ok(distinct(partitions))
    }

    /// A hard fit of each view in turn, unless it has too few distinct rows.
    pub(super) fn viewed(&self, k: usize, worker: Worker) -> Result<Vec<Vec<u32>>> {
        let design = self.general_design(k, worker)?;
        // Latent classes have many optima, and without numbers the views hardly differ.
        let is_doubled = design.bulks.is_empty() && self.settings.n_init.is_none();
        let count = starts(self.settings) * if is_doubled { 2 } else { 1 };
        let work = PASSES * count as f64 * work(self.pilot.x.n, design.bulks.len(), k);
        let partitions = worker.map(work, 0..count, |worker, number| {
            let shown = VIEWS[number % VIEWS.len()].show(&design, &self.pilot.counts, k)?;
            unless_too_few(self.partition(&shown, k, number, worker))
        })?;
        let mut partitions = distinct(partitions.into_iter().flatten());
        if partitions.is_empty() {
            partitions.push((0..self.pilot.x.n).map(|row| (row % k) as u32).collect());
        }
        Ok(partitions)
    }
}

/// Each once, with its parts numbered in order of appearance.
fn distinct(partitions: impl IntoIterator<Item = Vec<u32>>) -> Vec<Vec<u32>> {
    let renumbered = |mut labels: Vec<u32>| {
        let mut numbers = HashMap::new();
        for label in &mut labels {
            let next = numbers.len() as u32;
            *label = *numbers.entry(*label).or_insert(next);
        }
        labels
    };
    let mut seen = HashSet::new();
    partitions.into_iter().map(renumbered).filter(|labels| seen.insert(labels.clone())).collect()
}
