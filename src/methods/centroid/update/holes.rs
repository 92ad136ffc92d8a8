//! Batches with holes, where each column of a cluster has a weight of its own.

use crate::data::moments;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{Data, Matrix};

/// A batch, beside the `k` x `d` shares of the earlier weight that had each column.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub x: Data<'a>,
    pub sample: &'a Sample<'a>,
    pub earlier_shares: &'a [f64],
}

impl Cells<'_> {
    /// In each column of each cluster, the batch's share of all the weight that has a value there.
    pub fn batch_shares(self, labels: &[u32], earlier: &[f64], worker: Worker) -> Result<Matrix> {
        let (k, d) = (earlier.len(), self.x.shape().1);
        let moments = moments::of_clusters(self.x, labels, k, self.sample, worker)?;
        let values =
            moments.iter().zip(self.earlier_shares).enumerate().map(|(at, (own, share))| {
                let weight = own.weight * self.sample.heaviest;
                if weight > 0.0 { weight / (weight + share * earlier[at / d]) } else { 0.0 }
            });
        Ok(Matrix { values: values.collect(), n: k, d })
    }
}

/// `x` with each hole at its row's centre, where it changes no cost.
pub fn at_centers(x: Data, centers: &Matrix, labels: &[u32]) -> Result<Matrix> {
    let mut filled = x.to_matrix()?;
    for (row, &label) in filled.values.chunks_mut(centers.d).zip(labels) {
        let cells = row.iter_mut().zip(centers.row(label as usize));
        cells.filter(|(value, _)| value.is_nan()).for_each(|(hole, center)| *hole = *center);
    }
    Ok(filled)
}
