//! How often each level occurs.

use super::Schema;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{Data, Matrix};

/// The weight of every level, one column after another, in a row for each of `k` groups; over all
/// ranks. Without `labels` all rows are in the first, and an outlier is in none.
pub fn level_weights(
    x: Data,
    schema: &Schema,
    (labels, k): (Option<&[u32]>, usize),
    sample: &Sample,
    worker: Worker,
) -> Result<Matrix> {
    let (mut weights, mut row) = (Matrix::zeros(k, schema.n_levels())?, vec![0.0; x.shape().1]);
    let categories = Vec::from_iter(schema.categories());
    for i in 0..sample.n {
        let group = labels.map_or(0, |labels| labels[i] as usize);
        if group >= k {
            continue;
        }
        x.copy_row(i, &mut row);
        let (own, mut first) = (weights.row_mut(group), 0);
        for &(j, field) in &categories {
            if let Some(at) = field.position(row[j]) {
                own[first + at] += sample.weight(i);
            }
            first += field.codes.len();
        }
    }
    worker.sum(&mut weights.values)?;
    Ok(weights)
}

impl Schema {
    /// Each column that has levels, with its part of one group's `values`.
    pub fn with_levels<'a, T>(
        &'a self,
        mut values: &'a [T],
    ) -> impl Iterator<Item = (usize, &'a super::Field, &'a [T])> {
        self.categories()
            .map_while(move |(j, own)| Some((j, own, values.split_off(..own.codes.len())?)))
    }

    /// Weights of levels as shares of their column's in the group; NaN where that has no value.
    pub fn shares(&self, weights: &Matrix) -> Vec<f64> {
        let parts = weights.values.chunks(weights.d).flat_map(|group| self.with_levels(group));
        let shares = parts.flat_map(|(.., own)| {
            let total: f64 = own.iter().sum();
            own.iter().map(move |weight| weight / total)
        });
        shares.collect()
    }
}
