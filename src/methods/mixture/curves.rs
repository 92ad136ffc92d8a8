//! A mixture's defaults for curves: which principal components it sees, and where it starts.

use std::sync::Arc;

use super::fit::{Labeller, search};
use super::search::declared::Declared;
use super::search::nearest;
use super::search::pilot::Pilot;
use super::settings::Settings;
use crate::curves::Smoother;
use crate::data::moments;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::{Effort, Partitioner};
use crate::methods::{Input, Prepared};
use crate::model::Fitted;
use crate::numeric::agreement::Table;
use crate::numeric::linalg::{Data, Matrix, Rows, spans};
use crate::params::{Common, Start};
use crate::transform::components::Components;
use crate::transform::curves::Curves;
use crate::transform::{Mapped, Transforms};

/// The numbers of components that are tried. Of equals the earlier wins, so the middle comes first.
const COUNTS: [usize; 9] = [6, 5, 7, 4, 8, 3, 10, 2, MOST_COMPONENTS];
pub const MOST_COMPONENTS: usize = 12;
/// Those on which k-means has a vote too. A mixture takes no notice of how much of the curves a
/// component carries, so alone it can part them by a trifle.
const KMEANS_COUNTS: [usize; 3] = [2, 6, MOST_COMPONENTS];

/// A component with less of the variance than this is rounding or the basis's own error, which a
/// mixture would blow up to the size of the others.
const LEAST_SHARE: f64 = 1e-7;

/// The share of the progress that the trials take.
const TRIAL_SHARE: f64 = 0.8;

/// A mixture on the components that the trials choose, from the partition that they agree on.
pub fn fit(
    settings: &Settings,
    input: &Input,
    mut prepared: Prepared,
    worker: Worker,
) -> Result<Fitted> {
    let (components, consensus) =
        components(settings, input, prepared.x.data(), worker.stage(0.0, TRIAL_SHARE))?;
    prepared.x = prepared.transforms.push(components, prepared.x, worker)?;
    let worker = worker.stage(TRIAL_SHARE, 1.0);
    let label = consensus.map(|consensus| move |x: Rows| consensus.labels(x, worker));
    search(settings, input, &prepared, label.as_ref().map(|label| label as Labeller), worker)
}

/// The geometry of the curves. For a mixture's own components, values and slopes weigh alike: the
/// mixture is blind to units, so this only decides which shapes it gets to see.
pub fn geometry(
    settings: &Settings,
    input: &Input,
    smoother: &Arc<Smoother>,
    worker: Worker,
) -> Result<Curves> {
    let with_slope = |weight| Curves::new(Arc::clone(smoother), input.x.shape().1, weight);
    if !settings.chooses_components || !smoother.compares_values() {
        return with_slope(0.0);
    }
    let variance = |weight| -> Result<f64> {
        let mapped = Mapped::Borrowed(input.x).through(&with_slope(weight)?, worker)?;
        let columns = moments::of_columns(mapped.data(), &input.sample, worker)?;
        Ok(columns.iter().map(|column| column.variance()).sum())
    };
    let (values, both) = (variance(0.0)?, variance(Curves::HEAVIEST_SLOPE)?);
    let share = if both > 2.0 * values { values / (both - values) } else { 1.0 };
    with_slope(share * Curves::HEAVIEST_SLOPE)
}

/// The partition that the trials agree on, from which the mixture starts.
struct Consensus {
    scores: Matrix,
    labels: Vec<u32>,
}

impl Consensus {
    /// Each row gets the label of the nearest that the trials saw: itself, unless they saw a sample.
    fn labels(&self, x: Rows, worker: Worker) -> Result<Vec<u32>> {
        const TILE: usize = 64;
        let work = (x.n * self.scores.values.len()) as f64;
        let tiles = worker.local().map(work, spans(0..x.n, TILE), |_, rows| {
            Ok(nearest(x.slice(rows), self.scores.rows(), &Declared::default()))
        })?;
        Ok(tiles.iter().flatten().map(|&row| self.labels[row as usize]).collect())
    }
}

/// Fits a mixture on each number of leading components of `x`. Their likelihoods cannot be compared
/// and their clusters vary, so they vote, and the number whose clusters agree best is kept. There
/// is no consensus while k is open.
fn components(
    settings: &Settings,
    input: &Input,
    x: Data,
    worker: Worker,
) -> Result<(Components, Option<Consensus>)> {
    let most = MOST_COMPONENTS.min(x.shape().1).min(input.sample.total_rows);
    let all = Components::learn(x, &input.sample, most, false, worker)?;
    let scores = Mapped::Borrowed(x).through(&all, worker)?;
    let pilot = Pilot::new(
        scores.data(),
        Declared::default(),
        &input.sample,
        settings.k,
        settings.seed,
        worker,
    )?;
    let usable = all.shares.iter().take_while(|&&share| share >= LEAST_SHARE).count().max(1);
    let usable = usable.min(pilot.x.n);
    let mut counts = Vec::from_iter(COUNTS.into_iter().filter(|&count| count < usable));
    counts.push(usable);

    let sample = Sample::new(pilot.x.n, pilot.sample().weights, worker.local())?;
    let trials = Trials { settings, input, x: pilot.x.rows(), sample };
    let progress = |number: usize| number as f64 / (counts.len() + 1) as f64;
    let stage = |number: usize| worker.stage(progress(number), progress(number + 1)).local();
    let mut partitions = Vec::new();
    for (number, &count) in counts.iter().enumerate() {
        partitions.push(trials.mixture(count, stage(number))?);
    }
    let consensus = (settings.k_min == settings.k)
        .then(|| trials.consensus(&partitions, usable, stage(counts.len())))
        .transpose()?;
    let judges = consensus.as_ref().map_or(&partitions[..], std::slice::from_ref);
    let mut best = (f64::NEG_INFINITY, usable);
    for (own, &count) in partitions.iter().zip(&counts) {
        let agreement = |other: &Vec<i32>| Ok(Table::new(own, other)?.adjusted_rand_index());
        let total = judges.iter().map(agreement).sum::<Result<f64>>()?;
        best = if total > best.0 { (total, count) } else { best };
    }
    let mut scores = pilot.x.rows().to_matrix()?;
    scores.keep_columns(best.1);
    let labels = consensus.map(|labels| bytemuck::cast_slice(&labels).to_vec());
    Ok((all.first(best.1)?, labels.map(|labels| Consensus { scores, labels })))
}

/// Fits of the pilot's scores, on one rank.
struct Trials<'a> {
    settings: &'a Settings,
    input: &'a Input<'a>,
    /// The pilot's rows and their weights.
    x: Rows<'a>,
    sample: Sample<'a>,
}

impl Trials<'_> {
    /// A start that the caller gave does not change which components there are.
    fn mixture(&self, n_components: usize, worker: Worker) -> Result<Vec<i32>> {
        let (x, sample, mut transforms) =
            (Data::Double(self.x), self.sample, Transforms::default());
        let common = &Common { start: Start::KMeansPlusPlus, ..*self.input.common };
        let components = Components::learn(x, &sample, n_components, false, worker)?;
        let scores = transforms.push(components, Mapped::Borrowed(x), worker)?;
        let (input, prepared) = (
            Input { common, x, sample, ..*self.input },
            Prepared { transforms, x: scores, kernel: None },
        );
        let model = search(self.settings, &input, &prepared, None, worker)?;
        Ok(bytemuck::cast_slice(&model.outcome.labels).to_vec())
    }

    fn kmeans(&self, x: &Matrix, worker: Worker) -> Result<Vec<i32>> {
        let Settings { k, seed, .. } = *self.settings;
        let kmeans = Partitioner { k, radius: 0.0, seed, effort: Effort::Default };
        kmeans.labels(x.rows(), self.sample, worker).map(bytemuck::cast_vec)
    }

    /// k-means on each row's memberships, which keeps together the rows that most votes do.
    fn consensus(&self, mixtures: &[Vec<i32>], usable: usize, worker: Worker) -> Result<Vec<i32>> {
        let (k, mut votes) = (self.settings.k, mixtures.to_vec());
        for count in KMEANS_COUNTS {
            let mut scores = self.x.to_matrix()?;
            scores.keep_columns(count.min(usable));
            votes.push(self.kmeans(&scores, worker.stage(0.0, 0.0))?);
        }
        let mut memberships = Matrix::zeros(self.x.n, k * votes.len())?;
        for (vote, labels) in votes.iter().enumerate() {
            for (row, &label) in labels.iter().enumerate() {
                memberships.row_mut(row)[vote * k + label as usize] = 1.0;
            }
        }
        self.kmeans(&memberships, worker)
    }
}
