//! How many groups the features of some series form.
//!
//! Where a pattern falls, or how strong it is, spreads one kind of series along a bent line, which a
//! mixture would cover with several clusters. So only gaps and valleys count.

use super::views::{Guide, has_features};
use crate::data::excerpt::Excerpt;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::model::verdict::Candidate;
use crate::numeric::agreement::Table;
use crate::numeric::linalg::{Data, Doubles, Matrix, Rows, add_scaled, squared_distance};
use crate::numeric::quantiles::median;
use crate::numeric::random::{Purpose, stream};
use crate::params::Common;
use crate::spectral::{Anchors, valleys};

/// The series that are looked at, unless there may be many groups.
const USUAL_SERIES: usize = 1000;
const SERIES_PER_GROUP: usize = 20;
/// Parts are variants of one group, such as pulses of 20 and of 21 steps, unless the squared distance of
/// their mean features passes these shares of their own spread and of that of all series.
const OWN_SPREAD: f64 = 0.5;
const WHOLE_SPREAD: f64 = 0.02;
/// A series that comes this many times as often as the usual one is a group by itself.
const OFTEN: f64 = 10.0;

/// The least k, if groups are to settle it. A criterion that the caller names is the mixture's.
pub fn least_k(common: &Common) -> Option<usize> {
    let least = common.options.int("k_min")? as usize;
    (has_features(common) && least < common.k && !common.options.is_set("criterion"))
        .then_some(least)
}

/// Of the values that k may take, the nearest to a `count`.
pub fn nearest_k(common: &Common, least: usize, count: usize) -> usize {
    let wanted = (least..=common.k).filter(|k| common.options.skipped_ks.binary_search(k).is_err());
    wanted.min_by_key(|k| k.abs_diff(count)).unwrap_or(least)
}

pub struct Groups {
    pub count: usize,
    /// Of the series that were looked at, but for strays.
    features: Matrix,
    labels: Vec<i32>,
}

impl Groups {
    /// Weights play no part, since each series is one piece of evidence. The `mixture` may have any k.
    pub fn find(
        common: &Common,
        mixture: &Fitted,
        excerpt: &Excerpt,
        worker: Worker,
    ) -> Result<Self> {
        let x = Doubles::new(excerpt.data())?;
        let x = x.rows();
        let most = USUAL_SERIES.max(SERIES_PER_GROUP * common.k);
        let random = stream(common.seed, Purpose::Valleys, 1);
        let anchors = Anchors::choose(x, &Sample::plain(x.n), most, random, worker)?;
        let features = with_repeats(&anchors.shuffled()?)?;
        let guide = Guide { common, mixture, excerpt, labels: &[] };
        let view = guide.view(Candidate::Directions, worker)?;
        let seen = view.apply(Data::Double(features.rows()), worker)?.into_doubles()?;
        let parts = valleys::parts(seen.rows(), common.seed, worker)?;
        let groups = joined(parts, features.rows());
        let labels = groups.iter().zip(0..).flat_map(|(rows, label)| vec![label; rows.len()]);
        let features = features.rows().select(groups.concat().into_iter())?;
        Ok(Self { count: groups.len(), features, labels: labels.collect() })
    }

    fn labels_of(&self, model: &Fitted, worker: Worker) -> Result<Vec<u32>> {
        model.predict(NewRows { x: Data::Double(self.features.rows()), diagonal: None }, worker)
    }

    /// The adjusted Rand index of a `model`'s clusters with these.
    pub fn agreement(&self, model: &Fitted, worker: Worker) -> Result<f64> {
        let labels = self.labels_of(model, worker)?;
        Ok(Table::new(bytemuck::cast_slice(&labels), &self.labels)?.adjusted_rand_index())
    }

    /// The features' sum of squares between a `model`'s clusters.
    pub fn explained_by(&self, model: &Fitted, worker: Worker) -> Result<f64> {
        let (x, mut clusters) = (self.features.rows(), vec![Vec::new(); model.k()]);
        for (row, label) in self.labels_of(model, worker)?.into_iter().enumerate() {
            clusters[label as usize].push(row);
        }
        let squares = |rows: Vec<usize>| rows.len() as f64 * Part::new(rows, x).spread;
        Ok(squares(Vec::from_iter(0..x.n)) - clusters.into_iter().map(squares).sum::<f64>())
    }
}

/// Repeats would crowd out other neighbours, so a series comes once, or else fills a neighbourhood.
fn with_repeats(Anchors { points, masses }: &Anchors) -> Result<Matrix> {
    let often = match points.n < 2 * valleys::LEAST_PART {
        true => valleys::LEAST_PART as f64,
        false => OFTEN * median(&mut masses.clone()),
    };
    let copies = |i: usize| if masses[i] >= often { valleys::NEIGHBORS } else { 1 };
    let rows = Vec::from_iter((0..points.n).flat_map(|i| std::iter::repeat_n(i, copies(i))));
    points.rows().select(rows.into_iter())
}

/// Some rows, their mean, and their mean squared distance from it.
struct Part {
    rows: Vec<usize>,
    mean: Vec<f64>,
    spread: f64,
}

impl Part {
    fn new(rows: Vec<usize>, x: Rows) -> Self {
        let (mut mean, share) = (vec![0.0; x.d], (rows.len() as f64).recip());
        rows.iter().for_each(|&row| add_scaled(&mut mean, share, x.row(row)));
        let spread = rows.iter().map(|&row| share * squared_distance(x.row(row), &mean)).sum();
        Self { rows, mean, spread }
    }
}

/// The `parts` of `x`, with those that are variants of one another as one.
fn joined(parts: Vec<Vec<usize>>, x: Rows) -> Vec<Vec<usize>> {
    let whole = Part::new(Vec::from_iter(0..x.n), x);
    let are_variants = |a: &Part, b: &Part| {
        let spread = 0.5 * (a.spread + b.spread);
        squared_distance(&a.mean, &b.mean) <= OWN_SPREAD * spread + WHOLE_SPREAD * whole.spread
    };
    let mut unmet = Vec::from_iter(parts.into_iter().map(|rows| Part::new(rows, x)));
    let mut groups = Vec::new();
    while let Some(first) = unmet.pop() {
        let (mut chain, mut group) = (vec![first], Vec::new());
        while let Some(own) = chain.pop() {
            chain.extend(unmet.extract_if(.., |other| are_variants(&own, other)));
            group.extend(own.rows);
        }
        groups.push(group);
    }
    groups
}
