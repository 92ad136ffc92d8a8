//! A mixture's descent: EM, with longer steps while they pay and shorter ones where it overshoots.
//! No step is kept that lowers the penalised likelihood.

use std::ops::ControlFlow;

use super::form::Form;
use super::parameters::Mixture;
use super::pass::CountedRows;
use super::pass::tile::Evaluator;
use super::penalty::{CommonShape, Penalty};
use super::step::next_mixture;
use super::sums::Sums;
use crate::error::{Error, Result, fault};
use crate::exec::Worker;
use crate::numeric::iterate::{Descent, End, iterate};

/// Each step that gains makes the next one this much longer, as in Salakhutdinov and Roweis (2003),
/// "Adaptive overrelaxed bound optimization methods".
const GROWTH: f64 = 1.5;
/// The parts of a step that are tried in turn. If none gains, only rounding is left.
const SHORTER: [f64; 4] = [1.0, 0.5, 0.125, 1.0 / 64.0];

pub fn singular() -> Error {
    fault!(Numeric, "a cluster's scatter is singular; raise shrinkage or lower k")
}

/// What is being maximised, and when to stop.
pub struct Likelihood<'a> {
    pub rows: CountedRows<'a>,
    pub form: Form,
    pub penalty: Penalty,
    /// A run ends when a step gains at most `tol + rtol * |value|` for each row.
    pub tol: f64,
    pub rtol: f64,
}

/// A mixture, and the sums of its pass.
pub struct State {
    pub evaluator: Evaluator,
    shape: Option<CommonShape>,
    pub sums: Sums,
    /// The penalised log likelihood.
    pub value: f64,
}

impl State {
    pub fn mixture(&self) -> &Mixture {
        &self.evaluator.density.mixture
    }
}

impl Likelihood<'_> {
    pub fn maximise(self, start: Mixture, max_iter: usize, worker: Worker) -> Result<End<State>> {
        let state = self.evaluate(start, worker)?.ok_or_else(singular)?;
        iterate(Em { likelihood: self, worker, length: 1.0, is_flat: false }, state, max_iter)
    }

    /// None if the mixture has no density.
    fn evaluate(&self, mixture: Mixture, worker: Worker) -> Result<Option<State>> {
        worker.report()?;
        let Some(evaluator) = Evaluator::new(mixture, worker)? else { return Ok(None) };
        let sums = self.rows.pass(&evaluator, self.form.scatter.is_diagonal(), worker)?;
        let shape = self.penalty.common_shape(&evaluator.density);
        let value = sums.log_likelihood - self.penalty.value(&evaluator.density, shape.as_ref());
        Ok(value.is_finite().then_some(State { evaluator, shape, sums, value }))
    }
}

struct Em<'a> {
    likelihood: Likelihood<'a>,
    worker: Worker<'a>,
    /// Of the next step, in steps of EM.
    length: f64,
    /// Whether the latest step gained next to nothing.
    is_flat: bool,
}

impl Descent for Em<'_> {
    type State = State;
    type Step = Mixture;

    fn propose(&mut self, state: &State) -> Result<Option<Mixture>> {
        let (Likelihood { form, penalty, .. }, density) =
            (&self.likelihood, &state.evaluator.density);
        next_mixture(form, penalty, density, state.shape.as_ref(), &state.sums, self.worker)
            .map(Some)
    }

    fn take(&mut self, state: State, target: Mixture) -> Result<ControlFlow<State, State>> {
        let Likelihood { rows, form, tol, rtol, .. } = self.likelihood;
        let longer = (self.length > 1.0).then_some(self.length);
        for length in longer.into_iter().chain(SHORTER) {
            let next =
                self.likelihood.evaluate(state.mixture().toward(&target, length), self.worker)?;
            let Some(next) = next.filter(|next| next.value >= state.value) else { continue };
            let is_flat = next.value - state.value <= tol * rows.total() + rtol * state.value.abs();
            // A long step may gain little because it went too far, which a plain one then shows.
            let has_ended = is_flat && (length <= 1.0 || self.is_flat);
            self.is_flat = is_flat;
            // A Gaussian mixture takes the textbook's steps, so that it follows other libraries'.
            let goes_on = length == self.length && !is_flat && !form.is_gaussian();
            self.length = if goes_on { length * GROWTH } else { 1.0 };
            return Ok(if has_ended {
                ControlFlow::Break(next)
            } else {
                ControlFlow::Continue(next)
            });
        }
        Ok(ControlFlow::Break(state))
    }
}
