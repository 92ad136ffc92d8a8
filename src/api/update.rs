//! Models that have also seen a batch.

use ndarray::{ArrayView1, AsArray, Ix1};

use super::model::Model;
use crate::data::checks::check_shape;
use crate::data::dataset::{Dataset, IntoDataset};
use crate::error::Result;
use crate::exec::Progress;
use crate::fit::update::update;
use crate::model::Fitted;

impl Model {
    /// A new model that has also seen the rows of `x`. Its labels, sizes, losses and objective are
    /// this batch's. `docs/serving.md` says which models can be updated.
    pub fn update<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Self> {
        updated(&self.0, &x.into_dataset(), None).map(Self)
    }

    /// [`Self::update`] with a weight for each row, on the scale of those before.
    pub fn update_weighted<'a, 'w, T>(
        &self,
        x: impl IntoDataset<'a, T>,
        weights: impl AsArray<'w, f64, Ix1>,
    ) -> Result<Self> {
        self.update(x.into_dataset().weights(weights.into()))
    }

    /// [`Self::update`] that reports the fraction done. Returning `false` cancels it.
    pub fn update_with_progress<'a, T>(
        &self,
        x: impl IntoDataset<'a, T>,
        weights: Option<ArrayView1<f64>>,
        report: impl Fn(f64) -> bool + Send + Sync + 'static,
    ) -> Result<Self> {
        let progress = std::sync::Arc::new(move |fraction| i32::from(!report(fraction)));
        let x = weights.into_iter().fold(x.into_dataset(), Dataset::weights);
        updated(&self.0, &x, Some(progress)).map(Self)
    }
}

/// An update for Rust or C.
pub fn updated(model: &Fitted, x: &Dataset, progress: Option<Progress>) -> Result<Fitted> {
    check_shape("x", x.n_rows(), 1)?;
    let packed = model.pack(x)?;
    update(model, packed.x(), packed.weights(), progress)
        .map_err(|error| packed.in_callers_terms(error))
}
