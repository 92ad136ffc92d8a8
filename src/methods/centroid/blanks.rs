//! Keeps the rows that have no direction out of a spherical fit.

use crate::data::sample::Sample;
use crate::data::trim::OUTLIER;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::model::directions::{COST_WITHOUT_DIRECTION, without_direction};
use crate::numeric::linalg::Data;
use crate::transform::Transforms;

pub struct Blanks {
    /// Local ones.
    rows: Vec<usize>,
    /// Of all local rows, with 0 for those.
    pub weights: Vec<f64>,
}

impl Blanks {
    /// Among the rows `x`, which the `transforms` have `mapped`. None if no rank has any.
    pub fn find(
        transforms: &Transforms,
        [x, mapped]: [Data; 2],
        sample: &Sample,
        worker: Worker,
    ) -> Result<Option<Self>> {
        let rows = Vec::from_iter(without_direction(transforms, x, mapped));
        if worker.place(rows.len())?.total == 0 {
            return Ok(None);
        }
        let mut weights = memory::zeroed(sample.n)?;
        weights.iter_mut().enumerate().for_each(|(row, weight)| *weight = sample.weight(row));
        rows.iter().for_each(|&row| weights[row] = 0.0);
        Ok(Some(Self { rows, weights }))
    }

    pub fn mark(&self, labels: &mut [u32], costs: &mut [f64]) {
        self.rows
            .iter()
            .for_each(|&row| (labels[row], costs[row]) = (OUTLIER, COST_WITHOUT_DIRECTION));
    }
}
