//! The one loop. A family supplies the steps; stopping and counting are here.

use std::ops::ControlFlow;

use crate::error::Result;

pub trait Descent {
    type State;
    type Step;

    /// The next step from `state`, or none if it has converged.
    fn propose(&mut self, state: &Self::State) -> Result<Option<Self::Step>>;

    /// The state after the step. `Break` says that this one is the last, and has converged.
    fn take(
        &mut self,
        state: Self::State,
        step: Self::Step,
    ) -> Result<ControlFlow<Self::State, Self::State>>;
}

pub struct End<State> {
    pub state: State,
    pub n_iter: usize,
    pub converged: bool,
}

pub fn iterate<D: Descent>(
    mut descent: D,
    mut state: D::State,
    max_iter: usize,
) -> Result<End<D::State>> {
    let mut n_iter = 0;
    loop {
        let step = match descent.propose(&state)? {
            Some(step) if n_iter < max_iter => step,
            step => return Ok(End { state, n_iter, converged: step.is_none() }),
        };
        n_iter += 1;
        state = match descent.take(state, step)? {
            ControlFlow::Continue(state) => state,
            ControlFlow::Break(state) => return Ok(End { state, n_iter, converged: true }),
        };
    }
}
