//! A model's life after the fit.

use ndarray::{Array2, ArrayView1, ArrayView2, AsArray, Ix1, Ix2};

use super::model::Model;
use crate::data::arrays::{RowMajor, in_order};
use crate::data::dataset::IntoDataset;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::model::Fitted;
use crate::model::predictor::NewRows;

impl Model {
    /// A slim model with these k x d centres: of k-means or, with `indices`, of expectile
    /// clustering. In an update each centre stands for its entry of `weights`, or for nothing.
    pub fn from_centers<'a>(
        centers: impl AsArray<'a, f64, Ix2>,
        indices: Option<ArrayView2<f64>>,
        weights: Option<ArrayView1<f64>>,
    ) -> Result<Self> {
        let centers = RowMajor::not_empty("centers", centers.into())?;
        let indices = indices.map(|given| RowMajor::not_empty("indices", given)).transpose()?;
        let weights = weights.map(in_order).transpose()?;
        let indices = indices.as_ref().map(RowMajor::rows);
        Fitted::from_centers(centers.rows(), indices, weights.as_deref()).map(Self)
    }

    /// A model that predicts the same, without the results for each row. Its [`Self::labels`] and
    /// [`Self::row_losses`] are empty, and [`Self::result`] refuses them. A large k-means model also
    /// drops `cluster_means` and `cluster_sds`.
    #[must_use]
    pub fn slim(&self) -> Self {
        Self(self.0.slim())
    }

    /// The same model, with predictions and updates on at most this many threads; 0 is all cores.
    /// That is not saved.
    pub fn with_threads(&self, n_threads: usize) -> Result<Self> {
        self.0.with_threads(n_threads).map(Self)
    }

    /// The same model, whose every update first multiplies all earlier weight by `factor`, in `(0, 1]`.
    pub fn with_forgetting(&self, factor: f64) -> Result<Self> {
        self.0.with_forgetting(factor).map(Self)
    }

    /// Each row's `m` cheapest clusters, cheapest first, and its losses there. Both are n x m.
    pub fn predict_top<'a, T>(
        &self,
        x: impl IntoDataset<'a, T>,
        m: usize,
    ) -> Result<(Array2<i32>, Array2<f64>)> {
        self.0.on_rows(&x.into_dataset(), |new, worker| self.top_of(new, m, worker))
    }

    /// [`Self::predict_top`] for a precomputed kernel.
    pub fn predict_top_precomputed<'a, 'b, T>(
        &self,
        cross: impl IntoDataset<'a, T>,
        diagonal: impl AsArray<'b, f64, Ix1>,
        m: usize,
    ) -> Result<(Array2<i32>, Array2<f64>)> {
        self.0.on_rows(&cross.into_dataset().diagonal(diagonal.into()), |new, worker| {
            self.top_of(new, m, worker)
        })
    }

    fn top_of(&self, new: NewRows, m: usize, worker: Worker) -> Result<(Array2<i32>, Array2<f64>)> {
        let (top, shape) = (self.0.top(new, m, worker)?, (new.x.shape().0, m));
        let (mut labels, mut losses) = (memory::zeroed(top.len())?, memory::zeroed(top.len())?);
        for (at, (loss, label)) in top.into_iter().enumerate() {
            (labels[at], losses[at]) = (label.cast_signed(), loss);
        }
        let arrays = Array2::from_shape_vec(shape, labels)
            .and_then(|labels| Ok((labels, Array2::from_shape_vec(shape, losses)?)));
        Ok(arrays.expect("each row has m clusters"))
    }
}
