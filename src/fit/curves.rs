//! A mixture's defaults for curves: which principal components it sees, and how many.

use std::sync::Arc;

use super::input::Input;
use crate::curves::Smoother;
use crate::data::moments;
use crate::error::Result;
use crate::exec::Worker;
use crate::linalg::{Data, Matrix};
use crate::metrics::agreement::Table;
use crate::model::Fitted;
use crate::params::{Settings, Start};
use crate::search::mixture::pilot::Pilot;
use crate::transform::Mapped;
use crate::transform::components::Components;
use crate::transform::curves::Curves;

/// The numbers of components that are tried. Of equals the earlier wins, so the middle comes first.
const COUNTS: [usize; 9] = [6, 5, 7, 4, 8, 3, 10, 2, MOST_COMPONENTS];
const MOST_COMPONENTS: usize = 12;

/// A component with less of the variance than this is rounding or the basis's own error, which a
/// mixture would blow up to the size of the others.
const LEAST_SHARE: f64 = 1e-7;

/// The share of the progress that the trials take.
pub const TRIAL_SHARE: f64 = 0.8;

/// A whole fit, as `fit_with` makes it.
pub type Fit = fn(&Settings, Data, Option<&[f64]>, Worker) -> Result<Fitted>;

/// The geometry of the curves. For a mixture's own components, values and slopes weigh alike: the
/// mixture is blind to units, so this only decides which shapes it gets to see.
pub fn geometry(input: &Input, smoother: &Arc<Smoother>, worker: Worker) -> Result<Curves> {
    let with_slope = |weight| Curves::new(Arc::clone(smoother), input.x.shape().1, weight);
    if !input.settings.chooses_components || smoother.derivative > 0 {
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

/// Fits a mixture on each number of leading components of `x`, and keeps the number whose clusters
/// agree best with all the others'. Likelihoods in different dimensions cannot be compared.
pub fn components(input: &Input, x: Data, fit: Fit, worker: Worker) -> Result<Components> {
    let most = MOST_COMPONENTS.min(x.shape().1).min(input.sample.total_rows);
    let all = Components::learn(x, &input.sample, most, false, worker)?;
    let usable = all.shares.iter().take_while(|&&share| share >= LEAST_SHARE).count().max(1);
    let mut counts = Vec::from_iter(COUNTS.into_iter().filter(|&count| count < usable));
    counts.push(usable);

    let scores = Mapped::Borrowed(x).through(&all, worker)?;
    let pilot = Pilot::new(scores.data(), &input.sample, input.settings, true, worker)?;
    let mut partitions = Vec::new();
    for (number, &count) in counts.iter().enumerate() {
        let progress = |number: usize| number as f64 / counts.len() as f64;
        let trying = worker.stage(progress(number), progress(number + 1)).local();
        partitions.push(trial(
            input.settings,
            &pilot.x,
            pilot.sample().weights,
            count,
            fit,
            trying,
        )?);
    }
    let mut best = (f64::NEG_INFINITY, usable);
    for (own, &count) in partitions.iter().zip(&counts) {
        let agreement = |other: &Vec<i32>| Ok(Table::new(own, other)?.adjusted_rand_index());
        let total = partitions.iter().map(agreement).sum::<Result<f64>>()?;
        best = if total > best.0 { (total, count) } else { best };
    }
    all.first(best.1)
}

/// A start that the caller gave does not change which components there are.
fn trial(
    settings: &Settings,
    scores: &Matrix,
    weights: Option<&[f64]>,
    n_components: usize,
    fit: Fit,
    worker: Worker,
) -> Result<Vec<i32>> {
    let start = Start::KMeansPlusPlus;
    let plain = Settings { smoother: None, chooses_components: false, start, ..*settings };
    let settings = Settings { n_components: n_components.min(scores.n), ..plain };
    let model = fit(&settings, Data::Double(scores.rows()), weights, worker)?;
    Ok(bytemuck::cast_slice(&model.outcome.labels).to_vec())
}
