//! The model in which every column counts and each cluster has any shape.

use std::sync::Arc;

use super::design::{Design, Role, Roles};
use super::parts::{unexplained, within};
use super::trial::{Model, Trial};
use super::views::VIEWS;
use super::{FEW_COLUMNS, Search, most_columns, rounded};
use crate::error::Result;
use crate::exec::{Worker, cheapest, lock};
use crate::methods::mixture::pass::work;

/// What a start must gain in log likelihood on the one before. Less than this is chance, and the
/// earlier views are the sturdier.
const MARGIN: f64 = 1.0;
/// Passes in a typical start.
const PASSES: f64 = 20.0;

impl Search<'_> {
    pub(super) fn general_design(&self, k: usize, worker: Worker) -> Result<Arc<Design>> {
        let (survey, d) = (&self.survey, self.survey.numbers.len());
        let lacks_rows = self.settings.freedom.projection
            && d > FEW_COLUMNS
            && (d * k) as f64 > self.pilot.total();
        let directions =
            (lacks_rows || d > most_columns(self.settings)).then(|| self.n_directions(k));
        let mut latest = lock(&self.general);
        if let Some((_, design)) = latest.as_ref().filter(|own| own.0 == directions) {
            return Ok(Arc::clone(design));
        }
        let roles =
            Roles { numbers: vec![Role::Straight; d], flags: vec![true; survey.flags.len()] };
        let design = Arc::new(self.design(&roles, directions, worker)?);
        *latest = Some((directions, Arc::clone(&design)));
        Ok(design)
    }

    /// All `starts` share its penalty, so that they compare. Its floor follows the tightest.
    pub(super) fn general_model(
        &self,
        starts: &[impl AsRef<[u32]>],
        k: usize,
        is_wary: bool,
        worker: Worker,
    ) -> Result<Model> {
        let (design, form) = (self.general_design(k, worker)?, self.settings.form);
        let first = self.parts(&design, starts[0].as_ref(), k, worker)?;
        let mut least = within(&first);
        for labels in &starts[1..] {
            let own = within(&self.parts(&design, labels.as_ref(), k, worker)?);
            least.iter_mut().zip(own).for_each(|(least, own)| *least = least.min(own));
        }
        let ridge = unexplained(&first).filter(|_| !form.scatter.is_diagonal());
        Ok(Model {
            design,
            form,
            k,
            ridge: ridge.unwrap_or_else(|| least.clone()),
            within: least,
            is_wary,
        })
    }

    /// The likeliest of its trials.
    pub(super) fn general(
        &self,
        starts: &[Vec<u32>],
        k: usize,
        is_wary: bool,
        steps: usize,
        worker: Worker,
    ) -> Result<Trial> {
        let model = self.general_model(starts, k, is_wary, worker)?;
        let run_work = PASSES * work(self.pilot.x.n, model.within.len(), k);
        let best = cheapest(starts.len(), Some(run_work), worker, |number, worker| {
            let start = model.start(self.parts(&model.design, &starts[number], k, worker)?)?;
            let state = self.climb(&model, start, steps, worker)?;
            let value =
                state.value - MARGIN * self.pilot.stand_for() * number.min(VIEWS.len() - 1) as f64;
            let unused = self.unused_by(&model.design, &state, worker)?;
            Ok(((unused, rounded(-value / self.pilot.total())), state))
        })?;
        self.trial(model, best.evaluator, worker)
    }
}
