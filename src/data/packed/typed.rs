//! Packed rows whose columns have types: learning a schema from them, and recoding them to one.

use super::{Packed, Values};
use crate::data::dataset::Dataset;
use crate::data::schema::{self, Declared, Field, Recoder, Schema};
use crate::error::{Error, ErrorKind, Result};
use crate::exec::Worker;
use crate::numeric::linalg::needs_dense;

/// What becomes of a level that the fit did not see.
#[derive(Clone, Copy, PartialEq)]
pub enum Unseen {
    Hole,
    /// A number that is no level's code, for an encoding that must give whole rows.
    Marked,
    Refused,
}

impl Unseen {
    pub fn in_model(allows_missing: bool, is_encoded: bool) -> Self {
        match (allows_missing, is_encoded) {
            (true, _) => Self::Hole,
            (false, true) => Self::Marked,
            (false, false) => Self::Refused,
        }
    }
}

impl<'a> Packed<'a> {
    /// Refuses categories and times.
    pub fn of_numbers(dataset: &'a Dataset) -> Result<Self> {
        Self::new(dataset, None)?.recoded(None, Unseen::Refused)
    }

    /// For each column, or for none.
    fn declared(&self) -> Vec<Option<&'a Declared>> {
        let count = if self.types.is_empty() { 0 } else { self.x().shape().1 };
        let position = |j: usize| self.positions.as_ref().map_or(j, |positions| positions[j]);
        (0..count).map(|j| self.types.get(&position(j))).collect()
    }

    /// With `finds_counts`, an undeclared column of whole numbers from 0 is a count.
    pub fn learn_types(&self, finds_counts: bool, worker: Worker) -> Result<Option<Schema>> {
        let finds_counts = finds_counts && self.x().sparse().is_none();
        schema::learn(self.x(), &self.declared(), self.weights(), finds_counts, worker)
            .map_err(|error| self.in_callers_terms(error))
    }

    /// With the cells of a fit that had this schema. Without one, every column must be numbers.
    pub fn recoded(mut self, schema: Option<&Schema>, unseen: Unseen) -> Result<Self> {
        self.recode(schema, unseen).map_err(|error| self.in_callers_terms(error))?;
        Ok(self)
    }

    fn recode(&mut self, schema: Option<&Schema>, unseen: Unseen) -> Result<()> {
        let (declared, d) = (self.declared(), self.x().shape().1);
        // A wrong number of columns is for the model to name.
        if schema.map_or(declared.is_empty(), |schema| schema.fields.len() != d) {
            return Ok(());
        }
        if self.x().sparse().is_some() && schema.is_some_and(Schema::is_mixed) {
            return Err(needs_dense("the model was fitted to categories or times"));
        }
        let field = |j: usize| schema.map_or(Field::CONTINUOUS, |schema| &schema.fields[j]);
        let mut recoders = Vec::new();
        for j in 0..d {
            let recoder = Recoder::new(j, declared.get(j).copied().flatten(), field(j))?;
            recoders.extend(recoder.map(|own| (j, own)));
        }
        if recoders.is_empty() {
            return Ok(());
        }
        let mut cells = match &mut self.values {
            Values::Doubles(cells, _) => std::mem::take(cells),
            _ => self.x().to_matrix()?.values,
        };
        for (i, row) in cells.chunks_mut(d).enumerate() {
            for &(j, ref recoder) in &recoders {
                row[j] = match (recoder.recode(row[j], (i, j))?, unseen) {
                    (Some(cell), _) => cell,
                    (None, Unseen::Refused) => return Err(refusal(i, j)),
                    (None, _) => {
                        *self.unseen.entry(j).or_default() += 1;
                        if unseen == Unseen::Hole {
                            f64::NAN
                        } else {
                            field(j).codes[0].next_down()
                        }
                    }
                };
            }
        }
        self.values = Values::Doubles(cells, d);
        Ok(())
    }

    pub fn n_unseen(&self, column: usize) -> usize {
        self.unseen.get(&column).copied().unwrap_or(0)
    }
}

fn refusal(row: usize, column: usize) -> Error {
    let error = Error::positioned(ErrorKind::NotFinite, |base| {
        format!(
            "x has a level that the fit did not see at row {}, column {}; that is a hole, which needs option missing = \"allow\"",
            row + base,
            column + base
        )
    });
    Error { cell: Some((row, column)), ..error }
}
