//! Predictions of a model that was trimmed.

use super::Fitted;
use super::predictor::NewRows;
use crate::data::trim::OUTLIER;
use crate::error::Result;
use crate::exec::{Worker, memory};

impl Fitted {
    /// Each row's cheapest cluster, if its loss there is within the threshold.
    pub fn labels_within(&self, new: NewRows, threshold: f64, worker: Worker) -> Result<Vec<u32>> {
        let top = self.top_from(new, 1, OUTLIER, worker)?;
        let mut labels = memory::zeroed(top.len())?;
        for (out, (loss, label)) in labels.iter_mut().zip(top) {
            *out = if loss > threshold { OUTLIER } else { label };
        }
        Ok(labels)
    }

    /// Each row's cheapest cluster, outlier or not.
    pub fn cheapest(&self, new: NewRows, worker: Worker) -> Result<Vec<u32>> {
        match self.trim_threshold {
            Some(_) => self.labels_within(new, f64::INFINITY, worker),
            None => self.predict(new, worker),
        }
    }
}
