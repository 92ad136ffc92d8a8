//! The default expectile solver: one pass an iteration, until centres, indices and labels agree.
//!
//! It moves centres and indices together and extrapolates from earlier steps. Neither is sure to
//! descend, so a step that raises the cost is replaced by one that cannot.

use std::ops::ControlFlow;

use super::anderson::Anderson;
use super::indexing::Indexing;
use super::run::{Run, State};
use crate::error::Result;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::expectile::Step;
use crate::numeric::iterate::Descent;
use crate::numeric::linalg::scale;

/// Relative changes in the cost this small are rounding.
const ROUNDING: f64 = 1e-15;

pub struct Accelerated<'r, 'a> {
    run: &'r mut Run<'a>,
    anderson: Anderson,
    /// In the cost, at the latest step.
    fall: f64,
}

impl<'r, 'a> Accelerated<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>) -> Self {
        Self { run, anderson: Anderson::default(), fall: f64::INFINITY }
    }

    /// The extrapolated step if it descends, else the alternating one. If that fails too, only
    /// rounding is left.
    fn safeguarded(&mut self, state: &State, step: &Step) -> Result<Option<State>> {
        let (cost, guess) = (state.summary.cost(), self.extrapolated(state, step));
        let bold = self.run.try_assign(guess)?;
        if bold.summary.cost() < cost && bold.summary.first_empty().is_none() {
            return Ok(Some(bold));
        }
        drop(bold);
        self.anderson.forget();
        let safe = self.run.try_assign(step.alternating(&state.clusters))?;
        if safe.summary.cost() < cost { self.run.repair(safe).map(Some) } else { Ok(None) }
    }

    fn extrapolated(&mut self, State { clusters, summary }: &State, step: &Step) -> Clusters {
        let (space, radius) = (self.run.problem.space, self.run.problem.settings.radius);
        let (plain, curvatures) = step.joint(space, (clusters, summary), radius);
        let mut next = self.anderson.extrapolate(space, clusters, &plain, &curvatures);
        for (j, curvature) in curvatures.iter().enumerate() {
            let index = next.indices.row_mut(j);
            match space.norm(index) {
                norm if norm > radius / 2.0 && curvature.index != 0.0 => {
                    scale(index, radius / norm)
                }
                _ => index.copy_from_slice(plain.indices.row(j)),
            }
            if summary.counts[j] == 1.0 || summary.costs[j] == 0.0 {
                next.centers.row_mut(j).copy_from_slice(plain.centers.row(j));
            }
        }
        next
    }
}

impl Descent for Accelerated<'_, '_> {
    type State = State;
    type Step = Step;

    fn propose(&mut self, state: &State) -> Result<Option<Step>> {
        let (cost, step) = (state.summary.cost(), step_from(self.run, state)?);
        let tolerance = self.run.problem.tolerance(cost).max(ROUNDING * cost);
        // A fall may be small by bad luck; what the next step promises may not be.
        let converged = self.fall.abs().max(step.promise()) <= tolerance;
        Ok((!converged).then_some(step))
    }

    fn take(&mut self, state: State, step: Step) -> Result<ControlFlow<State, State>> {
        let (cost, problem) = (state.summary.cost(), self.run.problem);
        let next = if let Indexing::Callback(caller) = problem.indexing {
            let mut clusters = Clusters { centers: step.centers, ..state.clusters };
            caller.ask(
                &caller.callbacks.update,
                self.run.labels(),
                problem.settings.radius,
                &mut clusters,
            )?;
            self.run.assign(clusters)?
        } else if let Some(next) = self.safeguarded(&state, &step)? {
            next
        } else {
            return Ok(ControlFlow::Break(self.run.assign(state.clusters)?));
        };
        self.fall = cost - next.summary.cost();
        Ok(ControlFlow::Continue(next))
    }
}

/// The first iteration under the best response. About a first centre, the skew mostly shows where
/// that centre happened to be, so the centres move before the indices look.
pub fn first_lean(run: &mut Run, state: State) -> Result<State> {
    let centers = step_from(run, &state)?.centers;
    let held = run.hold(Clusters { centers, ..state.clusters })?;
    let indices = step_from(run, &held)?.indices;
    run.assign(Clusters { indices, ..held.clusters })
}

fn step_from(run: &Run, state: &State) -> Result<Step> {
    let mut centers = state.summary.targets.clone();
    let lone = run.seat_lone_rows(state, &mut centers)?;
    let responds = matches!(run.problem.indexing, Indexing::BestResponse);
    let radius = responds.then_some(run.problem.settings.radius);
    Ok(Step::new(run.problem.space, &state.clusters, &state.summary, centers, &lone, radius))
}
