//! The default expectile solver: one pass an iteration, until centres, indices and labels agree.
//!
//! It moves centres and indices together, by a quasi-Newton step along their `valley`. That is not
//! sure to descend, so a step that raises the cost is shortened, and then replaced by one that cannot.

use std::ops::ControlFlow;

use super::indexing::Indexing;
use super::lbfgs::Memory;
use super::run::{Run, State};
use super::valley::Slope;
use crate::error::Result;
use crate::methods::centroid::clusters::{Clusters, to_sphere};
use crate::methods::centroid::expectile::Step;
use crate::numeric::iterate::Descent;
use crate::numeric::linalg::{Matrix, scale};

/// Relative changes in the cost this small are rounding.
const ROUNDING: f64 = 1e-15;

pub struct Accelerated<'r, 'a> {
    run: &'r mut Run<'a>,
    memory: Memory<'a>,
    /// The latest step and the gradient before it, until the memory has learnt from them.
    latest: Option<(Matrix, Matrix)>,
    /// In the cost, at the latest step.
    fall: f64,
}

pub struct Proposal<'a> {
    plain: Step,
    slope: Slope<'a>,
    bold: Matrix,
    /// The fall in cost if the slope held all along the bold step.
    steepness: f64,
}

impl<'r, 'a> Accelerated<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>) -> Self {
        Self { memory: Memory::new(run.problem.space), run, latest: None, fall: f64::INFINITY }
    }

    /// The bold step or a part of it, if that descends, else the alternating one. If that fails too,
    /// only rounding is left.
    fn safeguarded(&mut self, state: &State, proposal: Proposal) -> Result<Option<State>> {
        let (Proposal { plain, slope, mut bold, steepness }, cost) =
            (proposal, state.summary.cost());
        let tries = if steepness > 0.0 { 2 } else { 1 };
        for _ in 0..tries {
            let mut taken = bold.clone();
            let next = self.run.try_assign(slope.follow(state, &plain, &mut taken))?;
            let rise = next.summary.cost() - cost;
            if rise < 0.0 && next.summary.first_empty().is_none() {
                self.latest = Some((taken, slope.gradient));
                return Ok(Some(next));
            }
            // To the bottom of the parabola, or a tenth of the way.
            scale(&mut bold.values, (steepness / (steepness + rise.max(0.0)) / 2.0).max(0.1));
        }
        self.memory.forget();
        let safe = self.run.try_assign(plain.alternating(&state.clusters))?;
        if safe.summary.cost() < cost { self.run.repair(safe).map(Some) } else { Ok(None) }
    }
}

impl<'a> Descent for Accelerated<'_, 'a> {
    type State = State;
    type Step = Proposal<'a>;

    fn propose(&mut self, state: &State) -> Result<Option<Proposal<'a>>> {
        let (problem, cost) = (self.run.problem, state.summary.cost());
        let plain = step_from(self.run, state)?;
        let slope = Slope::new(problem.space, state, &plain, problem.settings.radius)?;
        if let Some((step, before)) = self.latest.take() {
            self.memory.learn(step, &before, &slope.gradient);
        }
        let bold = self.memory.step(&slope.gradient, &slope.yields);
        let steepness = -self.memory.inner(&bold, &slope.gradient);
        // A fall may be small by bad luck; what the next step promises may not be.
        let left = self.fall.abs().max(plain.promise()).max(steepness / 2.0);
        let converged = left <= problem.tolerance(cost).max(ROUNDING * cost);
        Ok((!converged).then_some(Proposal { plain, slope, bold, steepness }))
    }

    fn take(&mut self, state: State, proposal: Proposal) -> Result<ControlFlow<State, State>> {
        let (cost, problem) = (state.summary.cost(), self.run.problem);
        let next = if let Indexing::Callback(caller) = problem.indexing {
            let mut clusters = Clusters { centers: proposal.plain.centers, ..state.clusters };
            caller.ask(
                &caller.callbacks.update,
                self.run.labels(),
                problem.settings.radius,
                &mut clusters,
            )?;
            self.run.assign(clusters)?
        } else if let Some(next) = self.safeguarded(&state, proposal)? {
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
    if run.problem.settings.spherical {
        to_sphere(&mut centers);
    }
    let lone = run.seat_lone_rows(state, &mut centers)?;
    let responds = matches!(run.problem.indexing, Indexing::BestResponse);
    let radius = responds.then_some(run.problem.settings.radius);
    Ok(Step::new(run.problem.space, &state.clusters, &state.summary, centers, &lone, radius))
}
