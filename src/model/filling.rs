//! Fills each hole from its row's cluster.

use super::Fitted;
use super::predictor::NewRows;
use crate::data::schema::ColumnType;
use crate::error::{Result, fault, require};
use crate::exec::Worker;
use crate::numeric::linalg::{Data, Matrix};

impl Fitted {
    /// `x` with each hole at its mean given the row's other cells, or where the model has no such
    /// thing, at the mean of the row's cluster; for an outlier, of the cheapest one. A level is the
    /// likeliest or the commonest, and a day is a whole one.
    pub fn filled(&self, x: Data, worker: Worker) -> Result<Matrix> {
        require!(
            self.allows_missing,
            Unsupported,
            "this model fills no holes; fit it with option missing = \"allow\""
        );
        let (new, mut filled) = (NewRows { x, diagonal: None }, x.to_matrix()?);
        let fill = |cells: &mut [f64], fillers: &[f64]| {
            for ((cell, &filler), column) in cells.iter_mut().zip(fillers).zip((0..self.d).cycle())
            {
                if cell.is_nan() {
                    let field = self.field(column);
                    // A count's mean says more than the nearest whole number does.
                    *cell =
                        if field.kind == ColumnType::Count { filler } else { field.snap(filler) };
                }
            }
        };
        self.check_form(new, false)?;
        self.for_tiles(new, &mut filled.values, self.d, worker, |new, cells| {
            if let Some(expected) = self.predictor.expected(new.x)? {
                fill(cells, &self.transforms.unmap(&expected)?.values);
            }
            Ok(())
        })?;
        if filled.values.iter().any(|cell| cell.is_nan()) {
            let (fillers, labels) = (self.fillers()?, self.cheapest(new, worker)?);
            for (row, label) in filled.values.chunks_mut(self.d).zip(labels) {
                fill(row, fillers.row(label as usize));
            }
        }
        Ok(filled)
    }

    /// The clusters' means. One that has no value in a column takes the mean of the others', and
    /// if only outliers have one, its centre.
    pub fn fillers(&self) -> Result<Matrix> {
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
        self.put_commonest_levels(&mut fillers);
        Ok(fillers)
    }

    fn center_in(&self, j: usize, column: usize) -> Result<f64> {
        require!(self.kernel().is_none(), Numeric, "only outliers have a value in some column");
        Ok(self.predictor.presented(&self.transforms)?.centers.row(j)[column])
    }
}
