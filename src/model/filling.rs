//! Fills each hole from its row's cluster.

use super::Fitted;
use super::predictor::NewRows;
use crate::error::{Result, fault, require};
use crate::exec::Worker;
use crate::numeric::linalg::{Data, Matrix, with_rows};

impl Fitted {
    /// `x` with each hole at the mean of its row's cluster; for an outlier, of the cheapest one.
    pub fn filled(&self, x: Data, worker: Worker) -> Result<Matrix> {
        require!(
            self.allows_missing,
            Unsupported,
            "this model fills no holes; fit it with option missing = \"allow\""
        );
        let fillers = self.fillers()?;
        let labels = self.cheapest(NewRows { x, diagonal: None }, worker)?;
        let mut filled = with_rows!(x, x => x.to_matrix())?;
        for (row, label) in filled.values.chunks_mut(self.d).zip(labels) {
            for (value, &filler) in row.iter_mut().zip(fillers.row(label as usize)) {
                *value = if value.is_nan() { filler } else { *value };
            }
        }
        Ok(filled)
    }

    /// The clusters' means. One that has no value in a column takes the mean of the others', and
    /// if only outliers have one, its centre.
    fn fillers(&self) -> Result<Matrix> {
        let means = self.outcome.stored.get("cluster_means");
        let means = means.ok_or_else(|| fault!(Unsupported, "this model has no cluster_means"))?;
        let mut fillers = Matrix { values: means.values.clone(), n: self.k(), d: self.d };
        let weights = self.seen_weights();
        for column in 0..self.d {
            let (mut sum, mut weight, mut lacking) = (0.0, 0.0, Vec::new());
            for (j, own) in weights.iter().enumerate() {
                match fillers.row(j)[column] {
                    mean if mean.is_nan() => lacking.push(j),
                    mean => (sum, weight) = (sum + own * mean, weight + own),
                }
            }
            for j in lacking {
                fillers.row_mut(j)[column] =
                    if weight > 0.0 { sum / weight } else { self.center_in(j, column)? };
            }
        }
        Ok(fillers)
    }

    fn center_in(&self, j: usize, column: usize) -> Result<f64> {
        require!(self.kernel().is_none(), Numeric, "only outliers have a value in some column");
        Ok(self.predictor.presented(&self.transforms)?.centers.row(j)[column])
    }
}
