//! The columns that are categories because the caller's types say so.

use crate::data::schema::{Field, Schema};
use crate::methods::mixture::frame::Discrete;
use crate::transform::Transforms;

#[derive(Clone, Default)]
pub struct Declared {
    /// Columns that are categories whatever their values.
    pub categories: Vec<Discrete>,
    /// Whether each column is one of those; empty if none is.
    is_category: Vec<bool>,
}

impl Declared {
    /// An ordered column is left to be a rounded number or a category, and a flag to be joined with
    /// those that it excludes; but not where the fit has no `choice` of what to make of a column.
    pub fn new(schema: Option<&Schema>, transforms: &Transforms, has_choice: bool) -> Self {
        let Some(schema) = schema.filter(|_| transforms.keep_columns()) else {
            return Self::default();
        };
        // Beside numbers alone, flags are numbers too, and are scaled as those are.
        let is_all_levels = schema.categories().count() == schema.fields.len();
        let has_codes = schema.is_mixed() || (is_all_levels && transforms.0.is_empty());
        let is_category = |field: &Field| {
            field.codes.len() > 1 && (field.is_nominal() || (!has_choice && has_codes))
        };
        let coded = |(column, field): (usize, &Field)| {
            let values = field.canonical_order().into_iter().map(|at| field.codes[at]);
            Discrete::new(column, values.collect(), 0.0)
        };
        Self {
            categories: schema.categories().filter(|own| is_category(own.1)).map(coded).collect(),
            is_category: schema.fields.iter().map(is_category).collect(),
        }
    }

    pub fn has(&self, column: usize) -> bool {
        self.is_category.get(column) == Some(&true)
    }
}
