//! The candidates on an excerpt, and the choice among them.

use super::shapes;
use super::views::{Guide, categories, lineup};
use crate::data::excerpt::Excerpt;
use crate::error::{ErrorKind, Result};
use crate::exec::Worker;
use crate::fit::fit_given;
use crate::metrics::leak::leak;
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::model::verdict::{Candidate, Reason, Score};
use crate::numeric::agreement::Table;
use crate::params::{Common, Options};

/// The mixture's clusters leave no doubt if no more than this share of their rows may belong to another.
const DOUBT: f64 = 0.002;
/// In more dimensions its probabilities are too sure, so no more than `LEAK` of the neighbours may either.
const TRUSTED_DIMENSIONS: f64 = 4.0;
const LEAK: f64 = 0.01;
/// Partitions with this adjusted Rand index are the same but for their borders.
const SAME: f64 = 0.98;
/// With this one, they show the same clusters.
const ALIKE: f64 = 0.85;

pub struct Entry {
    pub candidate: Candidate,
    /// None for the mixture.
    pub graph: Option<(Options, Fitted)>,
    pub k: usize,
    pub labels: Vec<u32>,
    pub leak: f64,
    agreement: f64,
}

pub struct Contest<'a> {
    pub(super) common: &'a Common<'a>,
    pub(super) mixture: &'a Fitted,
    pub(super) excerpt: &'a Excerpt,
    /// The mixture first.
    pub(super) entries: Vec<Entry>,
    pub(super) worker: Worker<'a>,
}

/// None if a candidate cannot take what the mixture could.
pub fn unless_unsuited<T>(outcome: Result<T>) -> Result<Option<T>> {
    use ErrorKind::*;
    match outcome {
        Err(error) if matches!(error.kind, TooFewRows | Unsupported | Numeric) => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub fn agreement(a: &Entry, b: &Entry) -> Result<f64> {
    let [a, b] = [a, b].map(|own| bytemuck::cast_slice(&own.labels));
    Ok(Table::new(a, b)?.adjusted_rand_index())
}

impl Entry {
    pub fn is_same_as(&self, other: &Self) -> Result<bool> {
        Ok(agreement(self, other)? >= SAME)
    }
}

impl<'a> Contest<'a> {
    pub fn new(
        common: &'a Common<'a>,
        mixture: &'a Fitted,
        excerpt: &'a Excerpt,
        worker: Worker<'a>,
    ) -> Result<Self> {
        let labels = mixture.predict(NewRows { x: excerpt.data(), diagonal: None }, worker)?;
        let leak = match mixture.k() {
            1 => 0.0,
            _ => {
                unless_unsuited(leak(mixture, excerpt.data(), &labels, worker))?.unwrap_or(f64::NAN)
            }
        };
        let (candidate, k) = (Candidate::Mixture, mixture.k());
        let first = Entry { candidate, graph: None, k, labels, leak, agreement: f64::NAN };
        Ok(Self { common, mixture, excerpt, entries: vec![first], worker })
    }

    pub fn decide(&mut self) -> Result<(Candidate, Reason)> {
        let k = self.mixture.k();
        let is_trusted = self.mixture.number("n_dimensions") <= Some(TRUSTED_DIMENSIONS);
        if k > 1 && (is_trusted || self.entries[0].leak <= LEAK) && self.leaves_no_doubt()? {
            return Ok((Candidate::Mixture, Reason::Apart));
        }
        let telling = self.mixture.numbers("telling_columns").unwrap_or_default();
        if k > 1
            && categories(self.common, self.mixture).iter().zip(telling).any(|(a, b)| a * b > 0.0)
        {
            return Ok((Candidate::Mixture, Reason::Categories));
        }
        if let Some(shapes) = self.other_shapes()? {
            self.entries.push(shapes);
            self.tally()?;
            return Ok((Candidate::Standard, Reason::Shapes));
        }
        if k == 1 {
            return Ok((Candidate::Mixture, Reason::OneCluster));
        }
        let graphs = self.lineup();
        for (done, &candidate) in graphs.iter().enumerate() {
            if !self.entries.iter().any(|own| own.candidate == candidate) {
                self.entries.extend(self.enter(candidate, k)?);
            }
            self.worker.advance((done + 1) as f64 / graphs.len() as f64);
            // The last cannot outvote two that are the same.
            if let [_, first, second] = &self.entries[..]
                && first.is_same_as(second)?
            {
                break;
            }
        }
        self.tally()?;
        let better = |a: &'_ Entry, b: &'_ Entry| b.agreement > a.agreement + 1e-9;
        let best = self.entries.iter().reduce(|a, b| if better(a, b) { b } else { a });
        let reason = if self.entries.len() == 1 { Reason::Alone } else { Reason::Agrees };
        Ok((best.expect("the mixture is there").candidate, reason))
    }

    pub(super) fn lineup(&self) -> Vec<Candidate> {
        lineup(self.common, self.excerpt.shape().1)
    }

    /// By the mean probability that a row belongs to another of the mixture's clusters.
    pub(super) fn leaves_no_doubt(&self) -> Result<bool> {
        let chances = self.mixture.probabilities(self.excerpt.data(), self.worker)?;
        let sample = self.excerpt.sample(self.worker)?;
        let rows = chances.chunks(self.mixture.k()).zip(&self.entries[0].labels).enumerate();
        let doubts = rows.map(|(i, (row, &label))| sample.weight(i) * (1.0 - row[label as usize]));
        Ok(doubts.sum::<f64>() / sample.total_weight <= DOUBT)
    }

    /// Where k is left open: the graph that falls into most separate shapes, unless one sees the clusters
    /// of the mixture. A mixture covers a curved shape with several.
    fn other_shapes(&mut self) -> Result<Option<Entry>> {
        let (most, k) = (self.common.k, self.mixture.k());
        let least = self.common.options.int("k_min").map_or(most, |least| least as usize);
        let categories = categories(self.common, self.mixture);
        if least == most || !shapes::may_show(self.excerpt.data(), &categories) {
            return Ok(None);
        }
        if k > 1
            && let Some(own) = self.enter(Candidate::Standard, k)?
            && agreement(&self.entries[0], &own)? >= ALIKE
        {
            if self.lineup().contains(&own.candidate) {
                self.entries.push(own);
            }
            return Ok(None);
        }
        let wanted = |k: &usize| !self.common.options.skipped_ks.contains(k);
        for k in (least.max(2)..=most.min(shapes::MOST_SHAPES)).rev().filter(wanted) {
            let is_clear = |own: &Entry| own.graph.iter().all(|own| shapes::are_clear(&own.1));
            if let Some(found) = self.enter(Candidate::Standard, k)?.filter(is_clear) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    pub(super) fn graph(
        &self,
        candidate: Candidate,
        k: usize,
    ) -> Result<Option<(Options, Fitted)>> {
        let (&Self { common, mixture, excerpt, .. }, worker) = (self, self.worker.silent());
        let guide = Guide { common, mixture, excerpt, labels: &self.entries[0].labels };
        unless_unsuited(guide.graph(candidate, k, worker).and_then(|options| {
            let weights = excerpt.weights.as_deref();
            let model = fit_given(&options.settings()?, excerpt.data(), weights, worker)?;
            Ok((options, model))
        }))
    }

    /// Graphs that only cut off strays would agree with each other, and so take no part.
    fn enter(&self, candidate: Candidate, k: usize) -> Result<Option<Entry>> {
        let is_more = |own: &(_, Fitted)| shapes::are_more_than_strays(&own.1, self.mixture);
        let graph = self.graph(candidate, k)?.filter(is_more);
        graph.map(|own| self.measured(candidate, k, own)).transpose()
    }

    pub(super) fn measured(
        &self,
        candidate: Candidate,
        k: usize,
        (options, model): (Options, Fitted),
    ) -> Result<Entry> {
        let labels = model.outcome.labels.clone();
        let leak = leak(&model, self.excerpt.data(), &labels, self.worker)?;
        let graph = Some((options, model));
        Ok(Entry { candidate, graph, k, labels, leak, agreement: f64::NAN })
    }

    pub(super) fn tally(&mut self) -> Result<()> {
        let count = self.entries.len();
        let mut totals = vec![0.0; count];
        for (a, b) in (0..count).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let own = agreement(&self.entries[a], &self.entries[b])?;
            (totals[a], totals[b]) = (totals[a] + own, totals[b] + own);
        }
        for (entry, total) in self.entries.iter_mut().zip(totals) {
            entry.agreement = total / (count - 1) as f64;
        }
        Ok(())
    }

    pub fn graph_of(&self, candidate: Candidate) -> Option<&(Options, Fitted)> {
        self.entries.iter().find(|own| own.candidate == candidate)?.graph.as_ref()
    }

    /// Those that were fitted, and then those that were not needed or took no part.
    pub fn scores(&self) -> Vec<Score> {
        let fitted = self.entries.iter().map(|&Entry { candidate, k, leak, agreement, .. }| {
            Score { candidate, k: k as f64, agreement, leak }
        });
        let spared = (self.lineup().into_iter())
            .filter(|&candidate| self.graph_of(candidate).is_none())
            .map(|candidate| Score { candidate, k: f64::NAN, agreement: f64::NAN, leak: f64::NAN });
        fitted.chain(spared).collect()
    }
}
