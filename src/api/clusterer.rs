//! From parameters to a fit.

use std::borrow::Cow;
use std::sync::Arc;

use ndarray::{ArrayView2, ArrayViewMut2, AsArray, Ix1};

use super::kernel::Kernel;
use super::model::Model;
use crate::data::arrays::view_of_mut;
use crate::data::dataset::{Dataset, IntoDataset};
use crate::data::packed::{Packed, Unseen};
use crate::error::{Result, require};
use crate::exec::{Link, Ranks, Team};
use crate::fit::check_agreement;
use crate::model::Fitted;
use crate::params::{IndexCallback, IndexCallbacks, Method, Options, Params};
use crate::select::stability::stability;
use crate::select::suggestion::SweepRow;
use crate::select::sweep::{Measures, sweep_k};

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

/// What an empty-cluster callback is shown, in the caller's coordinates.
#[non_exhaustive]
pub struct EmptyClusterState<'a> {
    /// The n x d data.
    pub x: ArrayView2<'a, f64>,
    /// Each row's cluster. Some cluster has no row of positive weight.
    pub labels: &'a [i32],
    /// The k x d centres, of which any may be overwritten.
    pub centers: ArrayViewMut2<'a, f64>,
    /// The k x d indices, likewise. Changes count unless the method has no lean or fixed directions.
    pub indices: ArrayViewMut2<'a, f64>,
}

impl Params {
    /// Chooses the method: the mixture, which takes the options, or a graph of neighbours. `k` may be
    /// `None`, which is from 1 to 10; [`Self::k_min`] gives any other range.
    pub fn auto(k: impl Into<Option<usize>>) -> Self {
        Self(Options::choosing_method(k.into()))
    }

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
                    (x.view(), centers.rows().view(), bytemuck::cast_slice(labels));
                let indices = view_of_mut(&mut indices.values, centers.ncols());
                i32::from(!choose(IndexState { x, labels, centers, radius, indices, initial }))
            })
        };
        let callbacks = IndexCallbacks { update: callback(false), initial: Some(callback(true)) };
        self.change(|options| options.set_index_callbacks(Some(callbacks)))
    }

    /// Lets `choose` assign the rows, in k-means and expectile clustering without a kernel. It gets the
    /// n x k losses and each row's cheapest cluster, which it may overwrite. Returning `false` fails the fit.
    pub fn tie_callback(
        self,
        choose: impl Fn(ArrayView2<f64>, &mut [i32]) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.change(|options| {
            options.set_tie_callback(Some(Arc::new(move |losses, labels| {
                i32::from(!choose(losses.view(), labels))
            })))
        })
    }

    /// Lets `refill` move the clusters for as long as an assignment leaves one empty, in k-means and
    /// expectile clustering without a kernel. Returning `false` fails the fit.
    pub fn empty_cluster_callback(
        self,
        refill: impl Fn(EmptyClusterState) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.change(|options| {
            options.set_empty_cluster_callback(Some(Arc::new(
                move |x, labels, centers, indices| {
                    let [centers, indices] =
                        [centers, indices].map(|own| view_of_mut(&mut own.values, x.d));
                    let (x, labels) = (x.view(), bytemuck::cast_slice(labels));
                    i32::from(!refill(EmptyClusterState { x, labels, centers, indices }))
                },
            )))
        })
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
    /// Clusters the rows of an array or a [`Dataset`].
    pub fn fit<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Model> {
        fitted(&self.0, Ok(x.into_dataset())).map(Model)
    }

    /// [`Self::fit`] with a weight for each row. A row of weight 0 gets a label and moves nothing.
    pub fn fit_weighted<'a, 'w, T>(
        &self,
        x: impl IntoDataset<'a, T>,
        weights: impl AsArray<'w, f64, Ix1>,
    ) -> Result<Model> {
        self.fit(x.into_dataset().weights(weights.into()))
    }

    /// The mean adjusted Rand index between `n_fits` fits to random subsamples, each a `fraction`
    /// of the rows, on the rows that a pair shares.
    pub fn stability<'a, T>(
        &self,
        x: impl IntoDataset<'a, T>,
        weights: Option<&[f64]>,
        n_fits: usize,
        fraction: f64,
    ) -> Result<f64> {
        let x = weights.into_iter().fold(x.into_dataset(), Dataset::weights);
        let (options, packed) = typed(&self.0, Packed::not_empty(&x, None)?, None)?;
        packed.on_rows(|x| stability(&options, x, packed.weights(), n_fits, fraction))
    }

    /// Fits each of `ks` in place of this clusterer's own k, from its seed, and measures the fits for
    /// [`suggested_k`](crate::suggested_k). A k that has too few distinct rows gets NaN, unless all have.
    ///
    /// Where a fit would choose its radius, or its components of curves, every k gets the lower median
    /// of the choices, so that the rows compare.
    pub fn sweep_k<'a, T>(
        &self,
        x: impl IntoDataset<'a, T>,
        ks: &[usize],
        measures: Measures,
    ) -> Result<Vec<SweepRow>> {
        let x = x.into_dataset();
        let (options, packed) = typed(&self.0, Packed::not_empty(&x, None)?, None)?;
        packed.on_rows(|x| sweep_k(&options, x, packed.weights(), ks, measures))
    }
}

/// A fit for Rust or C. A fault in `x` is raised within it, so that the other ranks hear of it.
pub fn fitted(options: &Options, x: Result<Dataset>) -> Result<Fitted> {
    let fit = |link: Option<&Link>| {
        let x = x?;
        let packed =
            if link.is_some() { Packed::new(&x, None) } else { Packed::not_empty(&x, None) }?;
        if let Some(link) = link {
            check_same_names(x.names.as_deref(), link)?;
            check_agreement(
                options,
                packed.x().shape().1,
                Team::new(1, None, Some(link)).caller(),
            )?;
        }
        let (options, packed) = typed(options, packed, link)?;
        let model = crate::fit::fit(&options, packed.x(), packed.weights(), link)
            .map_err(|error| packed.in_callers_terms(error))?;
        Ok(Fitted { column_names: x.names.clone(), ..model })
    };
    match &options.ranks {
        Some(ranks) => ranks.together(|link| fit(Some(link))),
        None => fit(None),
    }
}

/// The options with the schema of these rows, and the rows in its codes.
pub fn typed<'a, 'x>(
    options: &'a Options,
    packed: Packed<'x>,
    link: Option<&Link>,
) -> Result<(Cow<'a, Options>, Packed<'x>)> {
    // Only a mixture's draws need to know which numbers are counts.
    let is_mixture = options.method == Method::Mixture;
    let finds_counts =
        is_mixture && options.smoother.is_none() && options.count("n_components") == 0;
    let Some(schema) = packed.learn_types(finds_counts, Team::new(1, None, link).caller())? else {
        return Ok((Cow::Borrowed(options), packed));
    };
    let packed =
        packed.recoded(Some(&schema), Unseen::in_model(options.allows_missing(), !is_mixture))?;
    let mut options = options.clone();
    options.schema = Some(Arc::new(schema));
    Ok((Cow::Owned(options), packed))
}

/// Among the ranks that name their columns.
fn check_same_names(names: Option<&[String]>, link: &Link) -> Result<()> {
    const NO_NAMES: f64 = -1.0;
    let own = names.map_or(NO_NAMES, |names| crc32fast::hash(names.join("\0").as_bytes()).into());
    let all = Team::new(1, None, Some(link)).caller().gather(&[own])?;
    let first = all.iter().position(|&digest| digest != NO_NAMES).unwrap_or(0);
    require!(
        own == NO_NAMES || own == all[first],
        Option,
        "ranks {} and {first} disagree on the names of the columns, or their order",
        link.position().0
    );
    Ok(())
}
