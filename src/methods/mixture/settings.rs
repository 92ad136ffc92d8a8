//! A mixture's options with the defaults filled in and the combinations checked.

use super::form::{Form, Scatter};
use crate::error::{Result, require};
use crate::params::{Common, Criterion, Lean, Tails};

#[derive(Clone, Copy)]
pub struct Settings {
    /// The most clusters.
    pub k: usize,
    pub seed: u64,
    pub max_iter: usize,
    /// Whether the rows are curves, and `n_components` is left to the fit.
    pub chooses_components: bool,
    pub form: Form,
    pub k_min: usize,
    pub criterion: Criterion,
    /// Whether the caller has left it to the fit to reduce a wide table. Curves have their own rule.
    pub may_reduce: bool,
    /// This and the next are absent unless the caller set them.
    pub n_init: Option<usize>,
    pub tol: Option<f64>,
    pub rtol: f64,
}

impl Settings {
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
        let is_uneven = common.smoother.is_some_and(|smoother| smoother.unevenly_measured);
        let usual_scatter = if is_uneven { Scatter::Shared } else { Scatter::Full };
        Ok(Self {
            k,
            seed,
            max_iter: options.count("max_iter"),
            chooses_components: options.chooses_components(),
            form: Form {
                scatter: options
                    .choice("scatter")
                    .filter(|_| given("scatter"))
                    .unwrap_or(usual_scatter),
                degrees: if is_gaussian {
                    Some(f64::INFINITY)
                } else {
                    options.double("tail_degrees")
                },
                leans: options.choice("lean") != Some(Lean::None),
                shrinkage: options.double("shrinkage").unwrap_or(1.0),
            },
            k_min,
            criterion: options.choice("criterion").unwrap_or(Criterion::Balanced),
            may_reduce: options.smoother.is_none() && !given("n_components") && !given("scatter"),
            n_init: options.int("n_init").filter(|_| given("n_init")).map(|count| count as usize),
            tol: options.double("tol").filter(|_| given("tol")),
            rtol: options.double("rtol").filter(|_| given("rtol")).unwrap_or(0.0),
        })
    }
}
