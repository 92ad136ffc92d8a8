//! A mixture's options with the defaults filled in and the combinations checked.

use super::form::{Form, Scatter};
use super::frame::Blur;
use crate::error::{Result, require};
use crate::params::{Columns, Common, Criterion, Effort, Lean, Tails};

/// The most steps of EM in a search within an update.
const UPDATE_ITERATIONS: usize = 100;

/// The choices that the caller has left to the fit.
#[derive(Clone, Copy, Default)]
pub struct Freedom {
    /// Whether to compare models at all.
    pub models: bool,
    pub scatter: bool,
    /// Which columns are categories, and which part the clusters.
    pub columns: bool,
    /// Whether to straighten skewed columns.
    pub bends: bool,
    /// Whether a wide table's clusters lie along a few directions.
    pub projection: bool,
}

/// What updates need to go on as the fit did.
#[derive(Clone)]
pub struct Habits {
    pub form: Form,
    pub blur: Blur,
    pub freedom: Freedom,
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// The most clusters.
    pub k: usize,
    pub seed: u64,
    pub effort: Effort,
    pub max_iter: usize,
    /// Whether the rows are curves, and `n_components` is left to the fit.
    pub chooses_components: bool,
    pub form: Form,
    pub k_min: usize,
    pub criterion: Criterion,
    pub freedom: Freedom,
    /// This and the next are absent unless the caller set them.
    pub n_init: Option<usize>,
    pub tol: Option<f64>,
    pub rtol: f64,
}

impl Settings {
    /// For a search within an update, which goes on as the fit did.
    pub fn of_update(&Habits { form, freedom, .. }: &Habits, k: usize) -> Self {
        let scatter = if freedom.scatter { Scatter::Full } else { form.scatter };
        Self {
            k,
            seed: 0,
            effort: Effort::Normal,
            max_iter: UPDATE_ITERATIONS,
            chooses_components: false,
            form: Form { scatter, ..form },
            k_min: k,
            criterion: Criterion::Balanced,
            freedom,
            n_init: None,
            tol: None,
            rtol: 0.0,
        }
    }

    pub fn new(common: &Common) -> Result<Self> {
        let Common { options, k, seed, start, .. } = *common;
        let given = |name| options.is_set(name);
        let is_gaussian = options.choice("tails") == Some(Tails::Gaussian);
        let k_min = options.int("k_min").map_or(k, |least| least as usize);
        require!(k_min <= k, Option, "option k_min is {k_min}; it must be at most k = {k}");
        require!(
            k_min == k || !start.is_given(),
            Option,
            "option k_min must be k = {k} when the start is given, which has that many centres"
        );
        require!(
            given("k_min") || !given("criterion"),
            Option,
            "option criterion would be ignored: without k_min there is no k to choose"
        );
        require!(
            !is_gaussian || !given("tail_degrees"),
            Option,
            "option tail_degrees would be ignored: the tails are Gaussian"
        );
        // Sparse curves are drawn to the mean, so how tight a cluster is would only count its visits.
        let is_uneven = common.smoother.is_some_and(|smoother| smoother.is_unevenly_measured());
        let usual_scatter = if is_uneven { Scatter::Shared } else { Scatter::Full };
        let (scatter, shrinkage) =
            (options.choice("scatter"), options.double("shrinkage").unwrap_or(1.0));
        // Maximum likelihood has no footing on which to compare, and curves have their own rule.
        let compares = shrinkage > 0.0 && common.smoother.is_none();
        // A ball, and a column's place in it, depend on the caller's units.
        let is_free = compares && scatter != Some(Scatter::Spherical);
        let selects = is_free && options.choice("columns") != Some(Columns::All);
        let freedom = Freedom {
            models: compares,
            scatter: compares && scatter.is_none(),
            columns: selects,
            bends: is_free && !["scale", "tails", "tail_degrees", "lean"].into_iter().any(given),
            projection: selects && !given("n_components") && scatter.is_none(),
        };
        Ok(Self {
            k,
            seed,
            effort: common.effort,
            max_iter: options.count("max_iter"),
            chooses_components: options.chooses_components(),
            form: Form {
                scatter: scatter.unwrap_or(usual_scatter),
                degrees: if is_gaussian {
                    Some(f64::INFINITY)
                } else {
                    options.double("tail_degrees")
                },
                leans: options.choice("lean") != Some(Lean::None),
                shrinkage,
            },
            k_min,
            criterion: options.choice("criterion").unwrap_or(Criterion::Balanced),
            freedom,
            n_init: options.int("n_init").filter(|_| given("n_init")).map(|count| count as usize),
            tol: options.double("tol").filter(|_| given("tol")),
            rtol: options.double("rtol").filter(|_| given("rtol")).unwrap_or(0.0),
        })
    }
}
