//! `geomexp::Params` with options by name, so that tests can loop over them. `fit` panics on failure;
//! `try…` returns it.

use super::{Kernel, Matrix, Model, Outcome};
use geomexp::*;

#[derive(Clone)]
pub struct Clusterer(pub Params);

pub enum OptionValue<'a> {
    Whole(i64),
    Real(f64),
    Word(&'a str),
    Rows(&'a Matrix),
}
use OptionValue::*;

impl From<i64> for OptionValue<'_> {
    fn from(value: i64) -> Self {
        Whole(value)
    }
}

impl From<f64> for OptionValue<'_> {
    fn from(value: f64) -> Self {
        Real(value)
    }
}

impl<'a> From<&'a str> for OptionValue<'a> {
    fn from(value: &'a str) -> Self {
        Word(value)
    }
}

impl<'a> From<&'a Matrix> for OptionValue<'a> {
    fn from(value: &'a Matrix) -> Self {
        Rows(value)
    }
}

/// What an index callback is shown.
pub struct IndexCall<'a> {
    pub initial: bool,
    pub x: Matrix,
    pub labels: &'a [i32],
    pub centers: Matrix,
    pub radius: f64,
    pub indices: &'a mut [f64],
}

impl Clusterer {
    /// Any of the four methods.
    pub fn try_new(expectile: bool, k: usize, kernel: Option<&Kernel>) -> Outcome<Self> {
        let params = match (expectile, kernel) {
            (false, None) => Params::kmeans(k),
            (true, None) => Params::expectile(k),
            (false, Some(kernel)) => Params::kernel_kmeans(k, &kernel.0),
            (true, Some(kernel)) => Params::kernel_expectile(k, &kernel.0),
        };
        params.clone().check()?;
        Ok(Self(params))
    }

    pub fn kmeans(k: usize) -> Self {
        Self(Params::kmeans(k))
    }

    pub fn expectile(k: usize) -> Self {
        Self(Params::expectile(k))
    }

    pub fn kernel_kmeans(k: usize, kernel: &Kernel) -> Self {
        Self(Params::kernel_kmeans(k, &kernel.0))
    }

    pub fn kernel_expectile(k: usize, kernel: &Kernel) -> Self {
        Self(Params::kernel_expectile(k, &kernel.0))
    }

    #[track_caller]
    pub fn with<'a>(self, name: &str, value: impl Into<OptionValue<'a>>) -> Self {
        self.set(name, value.into())
    }

    #[track_caller]
    fn set(self, name: &str, value: OptionValue) -> Self {
        let params = self.0;
        Self(match (name, value) {
            ("center_lr", Real(value)) => params.center_lr(value),
            ("center_steps", Whole(value)) => params.center_steps(value as usize),
            ("empty_cluster", Word("farthest")) => params.empty_cluster(EmptyCluster::Farthest),
            ("empty_cluster", Word("random")) => params.empty_cluster(EmptyCluster::Random),
            ("geometry_gram", Rows(rows)) => params.geometry_gram(rows.view()),
            ("geometry_weights", Rows(rows)) => params.geometry_weights(rows.view().row(0)),
            ("index_directions", Rows(rows)) => params.index_directions(rows.view()),
            ("index_radius", Real(value)) => params.index_radius(value),
            ("index_radius_rule", Word("auto")) => params.index_radius_rule(RadiusRule::Auto),
            ("index_radius_rule", Word("skewness")) => {
                params.index_radius_rule(RadiusRule::Skewness)
            }
            ("init", Word("kmeans++")) => params.init(Init::KMeansPlusPlus),
            ("init", Word("random")) => params.init(Init::Random),
            ("init_centers", Rows(rows)) => params.init_centers(rows.view()),
            ("max_iter", Whole(value)) => params.max_iter(value as usize),
            ("max_memory", Whole(value)) => params.max_memory(value as usize),
            ("n_init", Whole(value)) => params.n_init(value as usize),
            ("n_landmarks", Whole(value)) => params.n_landmarks(value as usize),
            ("n_refine", Whole(value)) => params.n_refine(value as usize),
            ("n_threads", Whole(value)) => params.n_threads(value as usize),
            ("rtol", Real(value)) => params.rtol(value),
            ("seed", Whole(value)) => params.seed(value.cast_unsigned()),
            ("solver", Word("converged")) => params.solver(Solver::Converged),
            ("solver", Word("published")) => params.solver(Solver::Published),
            ("tie_break", Word("lowest")) => params.tie_break(TieBreak::Lowest),
            ("tie_break", Word("random")) => params.tie_break(TieBreak::Random),
            ("tol", Real(value)) => params.tol(value),
            (_, Whole(value)) => return Self(params).set(name, Real(value as f64)),
            _ => panic!("no setter here for this value of {name}"),
        })
    }

    pub fn with_init_rows(self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self(self.0.init_rows(&Vec::from_iter(rows)))
    }

    /// `report` gets the fraction done, and returns 0 to go on.
    pub fn with_progress(self, report: impl Fn(f64) -> i32 + Send + Sync + 'static) -> Self {
        Self(self.0.progress(move |fraction| report(fraction) == 0))
    }

    /// With `initial`, `choose` also gives the starting indices. It returns 0 to go on.
    pub fn with_index_callback(
        self,
        initial: bool,
        choose: impl Fn(IndexCall) -> i32 + Send + Sync + 'static,
    ) -> Self {
        Self(self.0.index_callback(move |mut state| {
            let call = IndexCall {
                initial: state.initial,
                x: state.x.into(),
                labels: state.labels,
                centers: state.centers.into(),
                radius: state.radius,
                indices: state.indices.as_slice_mut().unwrap(),
            };
            (call.initial && !initial) || choose(call) == 0
        }))
    }

    fn fit_view<T: Element>(
        &self,
        x: ndarray::ArrayView2<T>,
        weights: Option<&[f64]>,
    ) -> Outcome<Model> {
        let clusterer = self.0.clone().check()?;
        Ok(Model(match weights {
            Some(weights) => clusterer.fit_weighted(x, weights)?,
            None => clusterer.fit(x)?,
        }))
    }

    pub fn try_fit(&self, x: &Matrix, weights: Option<&[f64]>) -> Outcome<Model> {
        self.fit_view(x.view(), weights)
    }

    /// Fits `x` rounded to `f32`.
    pub fn try_fit_f32(&self, x: &Matrix, weights: Option<&[f64]>) -> Outcome<Model> {
        self.fit_view(x.view().mapv(|value| value as f32).view(), weights)
    }

    #[track_caller]
    pub fn fit(&self, x: &Matrix) -> Model {
        self.try_fit(x, None).unwrap()
    }

    #[track_caller]
    pub fn fit_weighted(&self, x: &Matrix, weights: &[f64]) -> Model {
        self.try_fit(x, Some(weights)).unwrap()
    }
}
