//! What a model knows of its columns' types and levels.

use std::sync::Arc;

use super::Fitted;
use crate::data::dataset::Dataset;
use crate::data::packed::Unseen;
use crate::data::sample::Sample;
use crate::data::schema::{Field, Schema, level_weights};
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::numeric::linalg::{Data, Matrix, add_scaled};

/// The weight of each level in each cluster, which updates add to.
const WEIGHTS: &str = "level_weights";

impl Fitted {
    pub fn field(&self, column: usize) -> &Field {
        self.schema.as_ref().map_or(Field::CONTINUOUS, |schema| &schema.fields[column])
    }

    pub fn level_names(&self, column: usize) -> Result<&[String]> {
        let d = self.d;
        require!(column < d, Shape, "column is {column}; it must be below d = {d}");
        Ok(&self.field(column).names)
    }

    /// For each column, the cells of `x` whose level the fit did not see.
    pub fn count_unseen_levels(&self, x: &Dataset) -> Result<Vec<usize>> {
        let packed = self.pack_with(x, Unseen::Hole)?;
        let d = packed.x().shape().1;
        require!(d == self.d, Shape, "x has {d} columns, but the model was fitted on {}", self.d);
        Ok((0..d).map(|column| packed.n_unseen(column)).collect())
    }

    fn levels(&self) -> Option<&Schema> {
        self.schema.as_deref().filter(|schema| schema.n_levels() > 0)
    }

    /// Counts the levels of the rows that the outcome labels. Each cluster keeps the share `kept` of
    /// what an earlier model counted.
    pub fn count_levels(
        &mut self,
        x: Data,
        sample: &Sample,
        earlier: Option<(&Self, &[f64])>,
        worker: Worker,
    ) -> Result<()> {
        let Some(schema) = self.levels() else { return Ok(()) };
        let groups = (Some(&self.outcome.labels[..]), self.k());
        let mut weights = level_weights(x, schema, groups, sample, worker)?;
        if let Some((old, kept)) = earlier
            && let Some(before) = old.level_weights()
        {
            (0..weights.n).for_each(|j| add_scaled(weights.row_mut(j), kept[j], before.row(j)));
        }
        Arc::make_mut(&mut self.outcome).store(WEIGHTS, &[weights.n, weights.d], weights.values);
        Ok(())
    }

    fn level_weights(&self) -> Option<Matrix> {
        let (stored, n, d) =
            (self.outcome.stored.get(WEIGHTS)?, self.k(), self.levels()?.n_levels());
        (stored.shape == [n, d, 1]).then(|| Matrix { values: stored.values.clone(), n, d })
    }

    /// Puts each cluster's commonest level in the columns of `rows` that have no mean. One that has no
    /// value there takes the commonest of all.
    pub(super) fn put_commonest_levels(&self, rows: &mut Matrix) {
        let Some((schema, mut weights)) = self.levels().zip(self.level_weights()) else { return };
        let mut pooled = vec![0.0; weights.d];
        (0..rows.n).for_each(|j| add_scaled(&mut pooled, 1.0, weights.row(j)));
        for j in 0..rows.n {
            add_scaled(weights.row_mut(j), f64::EPSILON, &pooled);
            for (column, field, own) in
                schema.with_levels(weights.row(j)).filter(|own| own.1.is_nominal())
            {
                let order = field.canonical_order().into_iter();
                let most = order.min_by(|&a, &b| own[b].total_cmp(&own[a])).unwrap_or(0);
                rows.row_mut(j)[column] = field.codes[most];
            }
        }
    }
}

pub(super) fn has_levels(model: &Fitted) -> bool {
    model.level_weights().is_some()
}

pub(super) fn level_shares(model: &Fitted) -> Matrix {
    let (schema, weights) = model.levels().zip(model.level_weights()).expect("it has levels");
    Matrix { values: schema.shares(&weights), ..weights }
}

/// The `value` of each level's column and code.
pub(super) fn for_each_level(model: &Fitted, value: fn(usize, f64) -> f64) -> Vec<f64> {
    let each = |j: usize| model.field(j).codes.iter().map(move |&code| value(j, code));
    (0..model.d).flat_map(each).collect()
}
