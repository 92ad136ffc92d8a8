//! From parameters to a fit.

use std::borrow::Cow;
use std::sync::Arc;

use ndarray::{ArrayView2, ArrayViewMut2, AsArray, Ix1, Ix2};

use super::kernel::Kernel;
use super::model::Model;
use crate::data::arrays::{RowMajor, one_for_each_row, view_of, view_of_mut};
use crate::data::checks::check_shape;
use crate::error::Result;
use crate::exec::{Link, Ranks};
use crate::numeric::linalg::Element;
use crate::params::{IndexCallback, IndexCallbacks, Method, Options, Params};
use crate::select::stability::stability;

/// What an index callback is shown, in the caller's coordinates.
#[non_exhaustive]
pub struct IndexState<'a> {
    /// The n x d data.
    pub x: ArrayView2<'a, f64>,
    /// Each row's cluster.
    pub labels: &'a [i32],
    /// The k x d centres.
    pub centers: ArrayView2<'a, f64>,
    /// The option `index_radius`.
    pub radius: f64,
    /// The k x d indices, to be overwritten with new ones of norm below 1.
    pub indices: ArrayViewMut2<'a, f64>,
    /// Whether these are the first indices of a run.
    pub initial: bool,
}

impl Params {
    /// k-means.
    pub fn kmeans(k: usize) -> Self {
        Self(Options::new(Method::KMeans, k, None))
    }

    /// Geometric expectile clustering.
    pub fn expectile(k: usize) -> Self {
        Self(Options::new(Method::Expectile, k, None))
    }

    /// k-means in a kernel's feature space.
    pub fn kernel_kmeans(k: usize, kernel: &Kernel) -> Self {
        Self(Options::new(Method::KernelKMeans, k, Some(kernel.0.clone())))
    }

    /// Geometric expectile clustering in a kernel's feature space.
    pub fn kernel_expectile(k: usize, kernel: &Kernel) -> Self {
        Self(Options::new(Method::KernelExpectile, k, Some(kernel.0.clone())))
    }

    /// Starts with the centres on these k rows.
    pub fn init_rows(self, rows: &[usize]) -> Self {
        self.change(|options| options.set_init_rows(rows.len(), || Ok(rows)))
    }

    /// Reports the fraction done, on the calling thread. Returning `false` cancels the fit.
    pub fn progress(self, report: impl Fn(f64) -> bool + Send + Sync + 'static) -> Self {
        self.change(|options| {
            options.progress = Some(Arc::new(move |fraction| i32::from(!report(fraction))));
            Ok(())
        })
    }

    /// Lets `choose` set the indices at the start and after every move of the centres, for
    /// expectile clustering without a kernel. Returning `false` fails the fit.
    pub fn index_callback(
        self,
        choose: impl Fn(IndexState) -> bool + Send + Sync + 'static,
    ) -> Self {
        let choose = Arc::new(choose);
        let callback = |initial: bool| -> IndexCallback {
            let choose = Arc::clone(&choose);
            Arc::new(move |x, labels, centers, radius, indices| {
                let (x, centers, labels) =
                    (view_of(x), view_of(centers.rows()), bytemuck::cast_slice(labels));
                let indices = view_of_mut(&mut indices.values, centers.ncols());
                i32::from(!choose(IndexState { x, labels, centers, radius, indices, initial }))
            })
        };
        let callbacks = IndexCallbacks { update: callback(false), initial: Some(callback(true)) };
        self.change(|options| options.set_index_callbacks(Some(callbacks)))
    }

    /// Makes each fit collective: all `size` ranks call it with the same options and their own rows.
    /// `sum` replaces its values by their sums over the ranks, the same bits on each, or returns `false`.
    pub fn ranks(
        self,
        rank: i32,
        size: i32,
        sum: impl Fn(&mut [f64]) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.change(|options| {
            options.ranks =
                Some(Ranks::new(rank, size, Arc::new(move |values| i32::from(!sum(values))))?);
            Ok(())
        })
    }

    /// The clusterer, if every option is in range, has a use, and suits the others.
    pub fn check(self) -> Result<Clusterer> {
        let options = self.0?;
        options.settings()?;
        Ok(Clusterer(options))
    }
}

/// A method with checked options. Any number of threads may fit with one at once.
#[derive(Clone)]
pub struct Clusterer(pub(crate) Options);

impl Clusterer {
    /// Clusters the rows of `x`. A row-major array is read in place, and any other is copied once.
    pub fn fit<'a, T: Element>(&self, x: impl AsArray<'a, T, Ix2>) -> Result<Model> {
        self.fit_rows(x.into(), None)
    }

    /// [`Self::fit`] with a weight for each row. A row of weight 0 gets a label and moves nothing.
    pub fn fit_weighted<'a, 'w, T: Element>(
        &self,
        x: impl AsArray<'a, T, Ix2>,
        weights: impl AsArray<'w, f64, Ix1>,
    ) -> Result<Model> {
        self.fit_rows(x.into(), Some(weights.into()))
    }

    fn fit_rows<T: Element>(
        &self,
        x: ArrayView2<T>,
        weights: Option<ndarray::ArrayView1<f64>>,
    ) -> Result<Model> {
        // The checks are in here, so that the other ranks hear of a fault.
        let fit = |link: Option<&Link>| {
            if link.is_none() {
                check_shape("x", x.nrows(), x.ncols())?;
            }
            let weights = weights
                .map(|weights| one_for_each_row("weights", weights, x.nrows()))
                .transpose()?;
            crate::fit::fit(&self.0, RowMajor::new("x", x)?.data(), weights.as_deref(), link)
        };
        let fitted = match &self.0.ranks {
            Some(ranks) => ranks.together(|link| fit(Some(link))),
            None => fit(None),
        };
        fitted.map(Model)
    }

    /// The mean adjusted Rand index between `n_fits` fits to random subsamples, each a `fraction`
    /// of the rows, on the rows that a pair shares.
    pub fn stability<'a>(
        &self,
        x: impl AsArray<'a, f64, Ix2>,
        weights: Option<&[f64]>,
        n_fits: usize,
        fraction: f64,
    ) -> Result<f64> {
        let x = RowMajor::not_empty("x", x.into())?;
        let weights: Option<Cow<[f64]>> = weights
            .map(|weights| one_for_each_row("weights", weights.into(), x.rows().n))
            .transpose()?;
        stability(&self.0, x.rows(), weights.as_deref(), n_fits, fraction)
    }
}
