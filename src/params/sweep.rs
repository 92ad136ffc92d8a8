//! A clusterer's options at each k of a sweep.

use super::kinds::Given;
use super::method::Method;
use super::options::Options;
use super::table::TABLE;
use super::table::choices::RadiusRule;
use crate::error::{Result, require};

impl Options {
    /// The same options for another k, if they suit it.
    pub fn at_k(&self, k: usize) -> Result<Self> {
        require!(
            self.int("k_min").is_none_or(|least| least as usize == self.k),
            Option,
            "option k_min would be ignored: the sweep has its own values of k"
        );
        let mut options = self.clone();
        options.k = Self::new(self.method, k, None)?.k;
        for spec in TABLE {
            if let Some(matrix) = self.matrix(spec.name) {
                spec.kind.check(spec.name, Given::Matrix(matrix), k)?;
            }
        }
        if let Some(rows) = &self.init_rows {
            options.set_init_rows(rows.len(), || Ok(rows))?;
        }
        if self.method == Method::Mixture {
            // The option criterion has a use in a sweep, as it has where a fit chooses k.
            options.set("k_min", Given::Int(k as i64))?;
        }
        Ok(options)
    }

    /// A mixture that chooses among `ks`, of which it has the largest.
    pub fn choosing_among(mut self, ks: &[usize]) -> Result<Self> {
        let least = ks.iter().copied().min().unwrap_or(self.k);
        self.set("k_min", Given::Int(least as i64))?;
        self.skipped_ks = (least..self.k).filter(|k| !ks.contains(k)).collect();
        Ok(self)
    }

    pub fn chooses_radius(&self) -> bool {
        self.choice("index_radius_rule").is_some_and(|rule: RadiusRule| rule != RadiusRule::Fixed)
    }

    pub fn n_threads(&self) -> usize {
        self.int("n_threads").unwrap_or(0) as usize
    }
}
