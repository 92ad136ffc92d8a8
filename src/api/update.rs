//! Models that have also seen a batch.

use ndarray::{ArrayView1, ArrayView2, AsArray, Ix1, Ix2};

use super::model::Model;
use crate::data::arrays::{RowMajor, one_for_each_row};
use crate::error::Result;
use crate::exec::Progress;
use crate::fit::update::update;
use crate::numeric::linalg::Element;

impl Model {
    /// A new model that has also seen the rows of `x`. Its labels, sizes, losses and objective are
    /// this batch's. `docs/serving.md` says which models can be updated.
    pub fn update<'a, T: Element>(&self, x: impl AsArray<'a, T, Ix2>) -> Result<Self> {
        self.update_rows(x.into(), None, None)
    }

    /// [`Self::update`] with a weight for each row, on the scale of those before.
    pub fn update_weighted<'a, 'w, T: Element>(
        &self,
        x: impl AsArray<'a, T, Ix2>,
        weights: impl AsArray<'w, f64, Ix1>,
    ) -> Result<Self> {
        self.update_rows(x.into(), Some(weights.into()), None)
    }

    /// [`Self::update`] that reports the fraction done. Returning `false` cancels it.
    pub fn update_with_progress<'a, T: Element>(
        &self,
        x: impl AsArray<'a, T, Ix2>,
        weights: Option<ArrayView1<f64>>,
        report: impl Fn(f64) -> bool + Send + Sync + 'static,
    ) -> Result<Self> {
        let progress = std::sync::Arc::new(move |fraction| i32::from(!report(fraction)));
        self.update_rows(x.into(), weights, Some(progress))
    }

    fn update_rows<T: Element>(
        &self,
        x: ArrayView2<T>,
        weights: Option<ArrayView1<f64>>,
        progress: Option<Progress>,
    ) -> Result<Self> {
        let weights = weights.map(|own| one_for_each_row("weights", own, x.nrows())).transpose()?;
        let x = RowMajor::not_empty("x", x)?;
        update(&self.0, x.data(), weights.as_deref(), progress).map(Self)
    }
}
