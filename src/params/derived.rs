//! The options of one fit, carried over to another that serves it.

use super::kinds::Given;
use super::method::Method;
use super::options::Options;
use crate::error::Result;

/// What a fit may use, and what it makes of holes.
const RESOURCES: [&str; 5] = ["seed", "n_threads", "max_memory", "effort", "missing"];
/// How its rows are prepared.
const PREPARATION: [&str; 5] =
    ["scale", "metric", "n_components", "geometry_weights", "geometry_gram"];

impl Options {
    /// The most clusters that a fit considers if the caller names no number.
    pub const USUAL_MOST_CLUSTERS: usize = 10;

    /// Those of a mixture, which then meets other candidates.
    pub fn choosing_method(k: Option<usize>) -> Result<Self> {
        let mut options = Self::new(Method::Mixture, k.unwrap_or(Self::USUAL_MOST_CLUSTERS), None)?;
        if k.is_none() {
            options.set("k_min", Given::Int(1))?;
        }
        options.chooses_method = true;
        Ok(options)
    }

    /// For another method on the same columns, with the same resources.
    pub fn for_method(&self, method: Method, k: usize) -> Self {
        let mut other = Self::unset(method, k, None);
        other.schema.clone_from(&self.schema);
        other.copy_values(self, &RESOURCES);
        other
    }

    /// Also with the rows prepared as they are for `other`.
    pub fn prepared_as(mut self, other: &Self) -> Self {
        self.smoother.clone_from(&other.smoother);
        self.copy_values(other, &PREPARATION);
        self
    }

    /// Whether the caller has had a say in how the columns weigh against each other.
    pub fn weighs_columns(&self) -> bool {
        self.smoother.is_some() || PREPARATION.iter().any(|name| self.is_set(name))
    }

    /// For other rows than the caller's, at a `k` that its fit has settled.
    pub fn for_other_rows(&self, k: usize) -> Self {
        let mut other = self.clone();
        (other.k, other.init_rows, other.progress) = (k, None, None);
        other.copy_values(&Self::unset(self.method, k, None), &["k_min", "criterion"]);
        other
    }
}
