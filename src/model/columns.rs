//! A model's columns: their names, and picking them from the caller's data.

use super::Fitted;
use super::predictor::NewRows;
use crate::data::dataset::Dataset;
use crate::data::names::{check_names, match_columns};
use crate::data::packed::{Packed, Unseen};
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::transform::encoding::Encoding;

impl Fitted {
    pub fn with_column_names(&self, names: Vec<String>) -> Result<Self> {
        self.check_name_count(names.len())?;
        check_names(&names)?;
        Ok(Self { column_names: Some(names.into()), ..self.clone() })
    }

    pub fn check_name_count(&self, count: usize) -> Result<()> {
        require!(
            count == self.d,
            Shape,
            "names has {count} columns, but the model was fitted on {}",
            self.d
        );
        Ok(())
    }

    /// For each of the model's columns, its position among `names`.
    pub fn match_columns(&self, names: &[String]) -> Result<Vec<usize>> {
        match &self.column_names {
            Some(own) => match_columns(own, names, "the data"),
            None => self.check_name_count(names.len()).map(|()| (0..self.d).collect()),
        }
    }

    /// The model's columns of `x`, coded as in the fit.
    pub fn pack<'a>(&self, x: &'a Dataset) -> Result<Packed<'a>> {
        let is_encoded = self.transforms.find::<Encoding>().is_some();
        self.pack_with(x, Unseen::in_model(self.allows_missing, is_encoded))
    }

    pub(super) fn pack_with<'a>(&self, x: &'a Dataset, unseen: Unseen) -> Result<Packed<'a>> {
        Packed::new(x, self.column_names.as_deref())?.recoded(self.schema.as_deref(), unseen)
    }

    /// Runs a query on the model's columns of `x`, with its threads at hand.
    pub fn on_rows<R>(
        &self,
        x: &Dataset,
        query: impl FnOnce(NewRows, Worker) -> Result<R>,
    ) -> Result<R> {
        let packed = self.pack(x)?;
        query(NewRows { x: packed.x(), diagonal: packed.diagonal() }, self.team().caller())
            .map_err(|error| packed.in_callers_terms(error))
    }
}
