//! The model that suits a partition: one of the `roles` for its columns, and a form for its scatters.

use std::sync::Arc;

use super::design::{Design, Role};
use super::parts::{unexplained, within};
use super::trial::{Model, Trial};
use super::{Search, TRIAL_ITERATIONS, most_columns};
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::mixture::em::singular;
use crate::methods::mixture::form::{Form, Scatter};
use crate::methods::mixture::pass::tile::Evaluator;
use crate::methods::mixture::step::Part;

/// From the simplest up, so that of equals it wins.
const SCATTERS: [Scatter; 4] =
    [Scatter::SharedDiagonal, Scatter::Diagonal, Scatter::Shared, Scatter::Full];

/// A model as it stands at a partition.
pub struct Candidate {
    pub model: Model,
    pub cost: f64,
    parts: Vec<Part>,
}

impl Candidate {
    pub fn is_like(&self, other: &Model) -> bool {
        let roles = |Model { design, form, .. }: &Model| {
            let frame = &design.frame;
            (
                form.scatter,
                frame.numbers.clone(),
                frame.width(),
                frame.categories.len(),
                frame.n_parameters(),
            )
        };
        roles(&self.model) == roles(other)
    }
}

impl Search<'_> {
    /// The cheapest of the models that the columns suggest.
    pub(super) fn tailor(&self, labels: &[u32], k: usize, worker: Worker) -> Result<Candidate> {
        let mut best = None::<Candidate>;
        for roles in self.roles_for(labels, k)? {
            let m = roles
                .numbers
                .iter()
                .filter(|role| matches!(role, Role::Straight | Role::Bent))
                .count();
            let directions = (m > most_columns(self.settings)).then(|| self.n_directions(k));
            let design = Arc::new(self.design(&roles, directions, worker)?);
            let parts = self.parts(&design, labels, k, worker)?;
            for model in self.models(&design, &parts) {
                let Some(start) = Evaluator::new(model.start(parts.clone())?, worker)? else {
                    continue;
                };
                let trial = self.trial(model, start, worker)?;
                let cost = self.cost(&trial);
                if best.as_ref().is_none_or(|best| cost < best.cost - 1e-6) {
                    best = Some(Candidate { model: trial.model, cost, parts: parts.clone() });
                }
            }
        }
        best.ok_or_else(singular)
    }

    /// One for each form of scatter that the caller allows and the rows support.
    fn models(&self, design: &Arc<Design>, parts: &[Part]) -> Vec<Model> {
        let (k, within, unexplained) = (parts.len(), within(parts), unexplained(parts));
        let (settings, rows) = (self.settings, self.survey.witnesses.len());
        let has_rows = |scatter: &Scatter| match scatter {
            Scatter::Full => k > 1 && k * within.len() < rows,
            Scatter::Shared => within.len() < rows,
            _ => k > 1 || scatter.is_shared(),
        };
        let model = |scatter: Scatter| Model {
            design: Arc::clone(design),
            form: Form { scatter, ..settings.form },
            k,
            within: within.clone(),
            ridge: unexplained
                .as_ref()
                .filter(|_| !scatter.is_diagonal())
                .unwrap_or(&within)
                .clone(),
            is_wary: false,
        };
        match settings.freedom.scatter {
            true => SCATTERS.into_iter().filter(has_rows).map(model).collect(),
            false => vec![model(settings.form.scatter)],
        }
    }

    /// Where EM takes a candidate.
    pub(super) fn take_on(
        &self,
        Candidate { model, parts, .. }: Candidate,
        is_wary: bool,
        steps: usize,
        worker: Worker,
    ) -> Result<Trial> {
        let model = Model { is_wary, ..model };
        let state = self.climb(&model, model.start(parts)?, steps, worker)?;
        self.trial(model, state.evaluator, worker)
    }

    pub(super) fn tailored(&self, labels: &[u32], k: usize, worker: Worker) -> Result<Trial> {
        self.take_on(self.tailor(labels, k, worker)?, false, TRIAL_ITERATIONS, worker)
    }
}
