//! Which rows a trimmed pass leaves out.
//!
//! The threshold acts on the bounds as one more rival. So a row that they prove is within it, and the
//! cost that it had when last measured is too.

use super::Coordinates;
use super::bounds::Bounds;
use crate::data::sample::Sample;
use crate::data::trim::Trim;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::simd::residuals::Entry;

pub struct Outliers {
    pub trim: Trim,
    /// Each row's, with 0 for an outlier.
    pub weights: Vec<f64>,
    pub threshold: f64,
}

impl Outliers {
    pub fn new(trim: Trim, sample: &Sample) -> Result<Self> {
        let mut weights = memory::zeroed(sample.n)?;
        weights.iter_mut().enumerate().for_each(|(row, weight)| *weight = sample.weight(row));
        Ok(Self { trim, weights, threshold: f64::INFINITY })
    }

    /// The space in which they weigh nothing.
    pub fn left_out<'a>(&'a self, space: &Coordinates<'a>) -> Coordinates<'a> {
        Coordinates { sample: Sample { weights: Some(&self.weights), ..space.sample }, ..*space }
    }

    /// Finds the threshold among these `costs`, and returns the rows that have crossed it.
    pub fn find(
        &mut self,
        sample: &Sample,
        (labels, costs): (&[u32], &[f64]),
        (bounds, scale): (&mut [Bounds], f64),
        worker: Worker,
    ) -> Result<Vec<Entry>> {
        self.threshold = self.trim.threshold(costs, sample, None, worker)?;
        let (rival, mut crossed) = ((self.threshold.sqrt() * scale) as f32, Vec::new());
        bounds
            .iter_mut()
            .for_each(|[_, lower]| *lower = if *lower < rival { *lower } else { rival });
        for (row, (&cost, weight)) in costs.iter().zip(&mut self.weights).enumerate() {
            let now = if cost > self.threshold { 0.0 } else { sample.weight(row) };
            if now != *weight {
                memory::grow(&mut crossed, 1)?;
                crossed.push((row, labels[row] as usize, now - std::mem::replace(weight, now)));
            }
        }
        Ok(crossed)
    }
}
