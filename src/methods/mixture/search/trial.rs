//! A model that EM has fitted to the pilot, from a partition.

use std::sync::Arc;

use super::Search;
use super::design::Design;
use super::parts::LEAST_VARIANCE;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::mixture::em::{Likelihood, State, singular};
use crate::methods::mixture::form::Form;
use crate::methods::mixture::frame::Blur;
use crate::methods::mixture::parameters::Mixture;
use crate::methods::mixture::pass::CountedRows;
use crate::methods::mixture::pass::describe::Description;
use crate::methods::mixture::pass::tile::Evaluator;
use crate::methods::mixture::penalty::Penalty;
use crate::methods::mixture::step::{Part, first_mixture};
use crate::numeric::iterate::End;
use crate::numeric::linalg::Data;

/// The gain in the penalised log likelihood of a row at which EM ends. From `MANY_ROWS` on, that is
/// where scikit-learn's does: the last hundredth or two of the mean log density would take most of
/// the time, and hardly changes the clusters.
pub fn tolerance(rows: f64) -> f64 {
    const MANY_ROWS: f64 = 50_000.0;
    if rows < MANY_ROWS { 1e-4 } else { 1e-3 }
}

/// A wary model's floor, as a share of the variance within clusters. It fades as rows grow, and is gone when an average cluster
/// has `AMPLE_ROWS`.
const WARY_FLOOR: f64 = 0.025;
const AMPLE_ROWS: f64 = 4000.0;
/// The floor is taken out by runs of this many steps, until one gains under `SHARP_ENOUGH` a row. A
/// later run is undone if more than `MOST_MOVED` of the rows have then changed their cluster.
const SHARPENING: [usize; 3] = [1, 3, 8];
const SHARP_ENOUGH: f64 = 0.01;
const MOST_MOVED: f64 = 0.03;

/// Everything about a mixture but its parameters.
#[derive(Clone)]
pub struct Model {
    pub design: Arc<Design>,
    pub form: Form,
    pub k: usize,
    /// The variance of each coordinate within clusters, which sets the scale of the floors.
    pub within: Vec<f64>,
    /// The variances toward which the penalty draws each scatter.
    pub ridge: Vec<f64>,
    /// Whether EM climbs under a floor, which keeps clusters from being told apart by how thin they
    /// are where columns are nearly collinear.
    pub is_wary: bool,
}

impl Model {
    pub fn penalty(&self) -> Penalty {
        Penalty::new(&self.form, &self.design.frame, &self.ridge)
    }

    /// That of the ties, and this `share` of the variance within clusters.
    pub fn blur(&self, share: f64) -> Blur {
        let mut blur = self.design.blur.clone();
        let floors = self.within.iter().map(|within| within * (share + LEAST_VARIANCE));
        blur.variances.iter_mut().zip(floors).for_each(|(variance, floor)| *variance += floor);
        blur
    }

    /// The share for [`Self::blur`] in a fit of this many `rows`.
    pub fn floor(&self, rows: f64) -> f64 {
        let share = WARY_FLOOR * (1.0 - rows / self.k as f64 / AMPLE_ROWS).max(0.0);
        if self.is_wary { self.form.shrinkage * share } else { 0.0 }
    }

    /// Takes the floor out of a mixture that was fitted to `rows` under it, so that its spreads are
    /// right. EM goes on without it only while the clusters stay those that the floor led to.
    pub fn sharpen(
        &self,
        mut fitted: Evaluator,
        rows: CountedRows,
        worker: Worker,
    ) -> Result<Evaluator> {
        if self.floor(rows.total()) == 0.0 {
            return Ok(fitted);
        }
        let before = rows.describe(&fitted, worker)?.labels;
        let rows = CountedRows { blur: &self.blur(0.0), ..rows };
        for steps in SHARPENING {
            let likelihood = Likelihood {
                rows,
                form: self.form,
                penalty: self.penalty(),
                tol: SHARP_ENOUGH,
                rtol: 0.0,
            };
            let End { state, converged, .. } =
                likelihood.maximise(fitted.density.mixture.clone(), steps, worker)?;
            if steps > SHARPENING[0] {
                let after = rows.describe(&state.evaluator, worker)?.labels;
                let mut moved = [(0..after.len())
                    .filter(|&row| after[row] != before[row])
                    .map(|row| rows.count(row))
                    .sum()];
                worker.sum(&mut moved)?;
                if moved[0] > MOST_MOVED * rows.total() {
                    break;
                }
            }
            fitted = state.evaluator;
            if converged {
                break;
            }
        }
        Ok(fitted)
    }

    pub fn start(&self, mut parts: Vec<Part>) -> Result<Mixture> {
        let floor = self.floor(parts.iter().map(|part| part.evidence.rows).sum()) + LEAST_VARIANCE;
        for Part { evidence, .. } in &mut parts {
            for (at, within) in self.within.iter().enumerate() {
                evidence.squares[(at, at)] += evidence.rows * floor * within;
            }
        }
        first_mixture(&self.form, &self.penalty(), parts).ok_or_else(singular)
    }
}

pub struct Trial {
    pub model: Model,
    pub mixture: Mixture,
    pub labels: Vec<u32>,
    /// The clusters that are no row's likeliest.
    pub unused: usize,
    /// Of whole rows, with their ties blurred.
    pub log_likelihood: f64,
    pub entropy: f64,
    /// What its parameters count for.
    pub n_charged: f64,
}

impl Search<'_> {
    fn points<'a>(&'a self, design: &'a Design) -> CountedRows<'a> {
        let (x, sample) = (Data::Double(design.points.rows()), self.pilot.sample());
        CountedRows { x, frame: None, blur: &design.blur, sample, count_per_weight: 1.0 }
    }

    /// Where EM takes a model.
    pub(super) fn climb(
        &self,
        model: &Model,
        start: Mixture,
        steps: usize,
        worker: Worker,
    ) -> Result<State> {
        let blur = &model.blur(model.floor(self.pilot.total()));
        let rows = CountedRows { blur, ..self.points(&model.design) };
        let likelihood = Likelihood {
            rows,
            form: model.form,
            penalty: model.penalty(),
            tol: tolerance(rows.total()),
            rtol: 0.0,
        };
        Ok(likelihood.maximise(start, steps, worker)?.state)
    }

    /// Of a mixture that was fitted under the model's floor.
    pub(super) fn trial(
        &self,
        model: Model,
        evaluator: Evaluator,
        worker: Worker,
    ) -> Result<Trial> {
        let (rows, mixture) = (self.points(&model.design), evaluator.density.mixture.clone());
        let evaluator = model.sharpen(evaluator, rows, worker)?;
        let Description { labels, log_likelihood, entropy, .. } =
            rows.describe(&evaluator, worker)?;
        let log_likelihood = log_likelihood + model.design.log_rest;
        Ok(Trial {
            unused: unused(&labels, model.k),
            n_charged: model.form.n_charged(model.k, &model.design.frame, rows.total()),
            log_likelihood,
            entropy,
            labels,
            mixture,
            model,
        })
    }

    /// The clusters that are no row's likeliest.
    pub(super) fn unused_by(
        &self,
        design: &Design,
        state: &State,
        worker: Worker,
    ) -> Result<usize> {
        Ok(unused(
            &self.points(design).describe(&state.evaluator, worker)?.labels,
            state.mixture().k(),
        ))
    }
}

fn unused(labels: &[u32], k: usize) -> usize {
    let mut is_unused = vec![true; k];
    labels.iter().for_each(|&label| is_unused[label as usize] = false);
    is_unused.into_iter().filter(|&is| is).count()
}
