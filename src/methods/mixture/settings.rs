//! A mixture's options with the defaults filled in and the combinations checked.

use super::form::{Form, Scatter};
use crate::error::{Result, require};
use crate::params::method::Method;
use crate::params::mixture::{Criterion, Lean, Tails};
use crate::params::options::Options;

#[derive(Clone, Copy)]
pub struct MixtureSettings {
    pub form: Form,
    /// For the other methods, k.
    pub k_min: usize,
    pub criterion: Criterion,
    /// Whether the caller has left it to the fit to reduce a wide table. Curves have their own rule.
    pub may_reduce: bool,
    /// This and the next are absent unless the caller set them.
    pub n_init: Option<usize>,
    pub tol: Option<f64>,
    pub rtol: f64,
}

impl Options {
    pub fn mixture_settings(&self, start_is_given: bool) -> Result<MixtureSettings> {
        let given = |name| self.given(name).is_some();
        let (k, is_gaussian) = (self.k, self.choice("tails") == Some(Tails::Gaussian));
        let k_min = self.int("k_min").map_or(k, |least| least as usize);
        require!(k_min <= k, Option, "option k_min is {k_min}; it must be at most k = {k}");
        require!(
            k_min == k || !start_is_given,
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
        Ok(MixtureSettings {
            form: Form {
                scatter: self.choice("scatter").unwrap_or(Scatter::Full),
                degrees: if is_gaussian {
                    Some(f64::INFINITY)
                } else {
                    self.double("tail_degrees")
                },
                leans: self.choice("lean") != Some(Lean::None),
                shrinkage: self.double("shrinkage").unwrap_or(1.0),
            },
            k_min,
            criterion: self.choice("criterion").unwrap_or(Criterion::Balanced),
            may_reduce: self.method == Method::Mixture
                && self.smoother.is_none()
                && !given("n_components")
                && !given("scatter"),
            n_init: self.int("n_init").filter(|_| given("n_init")).map(|count| count as usize),
            tol: self.double("tol").filter(|_| given("tol")),
            rtol: self.double("rtol").filter(|_| given("rtol")).unwrap_or(0.0),
        })
    }
}
