//! What a model holds for its life after the fit, and the models that are made from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Fitted;
use super::history::History;
use super::outcome::{Array, Outcome};
use super::results::Spec;
use crate::data::bytes::{Reader, Writer};
use crate::error::{Result, require};
use crate::exec::{MAX_THREADS, Team};
use crate::params::Method;

#[derive(Clone)]
pub struct Serving {
    /// For predictions and updates; 0 is all cores. It belongs to the machine, so it is not saved.
    pub threads: usize,
    /// Whether the results for each row were dropped.
    pub slim: bool,
    /// An update first multiplies all earlier weight by this.
    pub forgetting: f64,
    /// Whether the indices are known to follow the best response. Updates leave any others alone.
    pub indices_respond: bool,
    /// What updates have gathered. Until the first, the outcome says all that is known.
    pub history: Option<Arc<History>>,
}

impl Default for Serving {
    fn default() -> Self {
        Self { threads: 0, slim: false, forgetting: 1.0, indices_respond: false, history: None }
    }
}

impl Serving {
    pub const TAG: &str = "serving";

    pub fn save(&self, out: &mut Writer) -> Result<()> {
        out.put(&(self.slim, self.forgetting, self.indices_respond, self.history.is_some()))?;
        self.history.as_ref().map_or(Ok(()), |history| history.save(out))
    }

    pub fn load(reader: &mut Reader) -> Result<Self> {
        let (slim, forgetting, indices_respond, updated): (_, _, _, bool) = reader.read()?;
        check_forgetting(forgetting)?;
        let history = updated.then(|| History::load(reader).map(Arc::new)).transpose()?;
        Ok(Self { threads: 0, slim, forgetting, indices_respond, history })
    }

    /// Checks one that was loaded against the rest of its model.
    pub fn check(&self, model: &Fitted) -> Result<()> {
        require!(!self.slim || model.outcome.labels.is_empty(), Format, "it is slim, with labels");
        self.history.as_ref().map_or(Ok(()), |history| history.check(model.predictor.clusters()))
    }
}

/// Whether a model's size is mostly that of its k x d tables.
pub fn is_large(k: usize, d: usize) -> bool {
    k * d >= 1024
}

fn check_forgetting(factor: f64) -> Result<()> {
    require!(
        factor > 0.0 && factor <= 1.0,
        Argument,
        "the forgetting factor is {factor:?}; it must be above 0 and at most 1"
    );
    Ok(())
}

impl Fitted {
    /// The threads for one query.
    pub fn team(&self) -> Team<'static> {
        Team::new(self.serving.threads, None, None)
    }

    pub fn with_threads(&self, threads: usize) -> Result<Self> {
        require!(
            threads <= MAX_THREADS,
            Argument,
            "n_threads is {threads}; it must be from 0, which is all cores, to {MAX_THREADS}"
        );
        Ok(Self { serving: Serving { threads, ..self.serving.clone() }, ..self.clone() })
    }

    pub fn with_forgetting(&self, forgetting: f64) -> Result<Self> {
        check_forgetting(forgetting)?;
        Ok(Self { serving: Serving { forgetting, ..self.serving.clone() }, ..self.clone() })
    }

    /// The stored results that are not for each row.
    pub fn lasting_results(&self) -> BTreeMap<String, Array> {
        // One that this version does not know may be for each row.
        let lasts = |name: &str| Spec::named(name).is_some_and(|spec| !spec.is_per_row());
        let kept = self.outcome.stored.iter().filter(|(name, _)| lasts(name));
        kept.map(|(name, array)| (name.clone(), array.clone())).collect()
    }

    pub fn slim(&self) -> Self {
        let (whole, mut stored) = (&*self.outcome, self.lasting_results());
        let is_plain = self.method == Method::KMeans && self.transforms.0.is_empty();
        if is_plain && !self.allows_missing && is_large(self.k(), self.d) {
            // The centres say as much as the first, and each would be as large as they are.
            stored.retain(|name, _| !matches!(&**name, "cluster_means" | "cluster_sds"));
        }
        let outcome = Outcome {
            labels: Vec::new(),
            row_losses: Vec::new(),
            totals: whole.totals.clone(),
            profile: whole.profile.clone(),
            stored,
            ..*whole
        };
        let serving = Serving { slim: true, ..self.serving.clone() };
        Self { outcome: Arc::new(outcome), serving, ..self.clone() }
    }

    /// The rows of the fit and of every update.
    pub fn n_rows_seen(&self) -> f64 {
        let outliers = self.outcome.stored.get("n_outliers").map_or(0.0, |count| count.values[0]);
        let of_fit = || outliers + self.outcome.totals.iter().map(|own| own.rows).sum::<f64>();
        self.serving.history.as_ref().map_or_else(of_fit, |history| history.rows)
    }

    /// The weight that each cluster stands for, after forgetting.
    pub fn seen_weights(&self) -> Vec<f64> {
        let of_fit = || self.outcome.totals.iter().map(|own| own.weight).collect();
        self.serving.history.as_ref().map_or_else(of_fit, |history| history.weights.clone())
    }
}
