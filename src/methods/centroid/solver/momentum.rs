//! Lloyd's algorithm with Nesterov's momentum on the means, which crosses in a few passes the long
//! flat valleys where borders creep. It ends as Lloyd's does, with every centre on a mean.

use std::ops::ControlFlow;

use super::problem::Problem;
use super::run::{Run, State};
use crate::error::Result;
use crate::methods::centroid::clusters::Clusters;
use crate::numeric::iterate::Descent;
use crate::numeric::linalg::{Matrix, difference};

/// Of the latest move of the means, the most that is added again.
const MOST_PUSH: f64 = 0.9;

pub struct Momentum<'r, 'a> {
    run: &'r mut Run<'a>,
    /// The means before the latest.
    earlier: Option<Matrix>,
    /// Steps since the last plain one.
    streak: f64,
    /// In the cost, if the latest step was plain.
    plain_fall: Option<f64>,
    /// Whether the next step must be plain.
    brakes: bool,
}

impl<'r, 'a> Momentum<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>) -> Self {
        Self { run, earlier: None, streak: 0.0, plain_fall: None, brakes: true }
    }

    /// What the state's labels would cost about their own means.
    fn cost_at_means(&self, State { clusters, summary }: &State) -> f64 {
        let Problem { space, settings, .. } = &self.run.problem;
        let gain = |j: usize| {
            let step = difference(summary.targets.row(j), clusters.centers.row(j));
            // A centre of length 1 stops this far short of the mean.
            let short =
                if settings.spherical { 1.0 - space.norm(summary.targets.row(j)) } else { 0.0 };
            summary.weights[j] * (space.inner(&step, &step) - short * short)
        };
        summary.cost() - (0..clusters.k()).map(gain).sum::<f64>()
    }
}

impl Descent for Momentum<'_, '_> {
    type State = State;
    type Step = ();

    fn propose(&mut self, state: &State) -> Result<Option<()>> {
        let tolerance = self.run.problem.tolerance(state.summary.cost());
        let settled = |fall| state.summary.moved == 0.0 || (tolerance > 0.0 && fall <= tolerance);
        Ok((!self.plain_fall.is_some_and(settled)).then_some(()))
    }

    fn take(&mut self, state: State, (): ()) -> Result<ControlFlow<State, State>> {
        let (cost, at_means) = (state.summary.cost(), self.cost_at_means(&state));
        let State { clusters, summary } = state;
        let earlier = self.earlier.replace(summary.targets.clone()).filter(|_| !self.brakes);
        let plain = Clusters { centers: summary.targets, ..clusters };
        if let Some(earlier) = earlier {
            self.streak += 1.0;
            let push = (self.streak / (self.streak + 2.0)).min(MOST_PUSH);
            let mut bold = plain.clone();
            let values = bold.centers.values.iter_mut().zip(earlier.values);
            values.for_each(|(mean, earlier)| *mean += push * (*mean - earlier));
            let next = self.run.try_assign(bold)?;
            let fall = at_means - self.cost_at_means(&next);
            if fall >= 0.0 && next.summary.first_empty().is_none() {
                self.brakes = next.summary.moved == 0.0 || fall <= self.run.problem.tolerance(cost);
                self.plain_fall = None;
                return Ok(ControlFlow::Continue(next));
            }
            // The rows that this step moves are counted from the failed one, so they prove nothing.
            (self.streak, self.plain_fall, self.brakes) = (0.0, None, true);
            return self.run.assign(plain).map(ControlFlow::Continue);
        }
        let next = self.run.assign(plain)?;
        (self.streak, self.plain_fall, self.brakes) =
            (0.0, Some(cost - next.summary.cost()), false);
        Ok(ControlFlow::Continue(next))
    }
}
