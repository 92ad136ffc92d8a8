//! Lloyd's algorithm: the descent without a lean.

use std::ops::ControlFlow;

use super::run::{Run, State};
use crate::error::Result;
use crate::methods::centroid::means;
use crate::numeric::iterate::Descent;

pub struct Lloyd<'r, 'a> {
    run: &'r mut Run<'a>,
    /// In the cost, at the latest step.
    fall: Option<f64>,
}

impl<'r, 'a> Lloyd<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>) -> Self {
        Self { run, fall: None }
    }
}

impl Descent for Lloyd<'_, '_> {
    type State = State;
    type Step = ();

    fn propose(&mut self, state: &State) -> Result<Option<()>> {
        let tolerance = self.run.problem.tolerance(state.summary.cost());
        // The rounding of one huge cost can hide a fall, so at no tolerance only labels count.
        let settled = |fall| state.summary.moved == 0.0 || (tolerance > 0.0 && fall <= tolerance);
        Ok((!self.fall.is_some_and(settled)).then_some(()))
    }

    fn take(&mut self, state: State, (): ()) -> Result<ControlFlow<State, State>> {
        let cost = state.summary.cost();
        let next = self.run.assign(means::step(state.clusters, state.summary))?;
        self.fall = Some(cost - next.summary.cost());
        Ok(ControlFlow::Continue(next))
    }
}
