//! The share of ordinary rows that would look stranger than a new one.
//!
//! Scores compare only between rows with the same holes. So a row with holes is first ranked among
//! stand-ins that are given the same, and takes the score that has its rank among whole ones.

mod blame;
mod ordinary;
mod tail;

use std::collections::BTreeMap;

use crate::data::holes::has_holes;
use crate::error::Result;
use crate::exec::Worker;
use crate::model::predictor::NewRows;
use crate::model::{Fitted, usual};
use crate::params::Method;
use crate::spectral::Neighbors;
use ordinary::{StandIns, strangeness};
use tail::Tail;

/// Beside the rows of its fit, a mixture's own distribution counts as this many.
const MODEL_ROWS: f64 = 100.0;

impl Fitted {
    pub fn typicality(&self, new: NewRows, worker: Worker) -> Result<Vec<f64>> {
        let mut scores = strangeness(self, new, None, worker)?;
        let is_graph = self.transforms.find::<Neighbors>().is_some();
        let seen = self.usual_losses().filter(|_| !is_graph);
        let (seen, patterns) = (seen.map(Tail::new), self.patterns(new));
        let is_mixture = self.method == Method::Mixture;

        let mut modelled = None;
        if seen.is_none() || is_mixture || !patterns.is_empty() {
            let stand_ins = StandIns::of(self, worker)?;
            let whole = Tail::new(stand_ins.scores(self, &[], worker)?);
            let work = 1024.0 * patterns.len() as f64 * self.predictor.work(4);
            let moved = worker.map(work, patterns.iter(), |worker, (holes, rows)| {
                let alike = Tail::new(stand_ins.scores(self, holes, worker.alone_if(true))?);
                Ok(Vec::from_iter(rows.iter().map(|&i| whole.score_at(alike.beyond(scores[i])))))
            })?;
            let rows = patterns.values().flatten();
            rows.zip(moved.into_iter().flatten()).for_each(|(&i, score)| scores[i] = score);
            modelled = Some(whole).filter(|_| seen.is_none() || is_mixture);
        }

        // A fit suits its own rows better than fresh ones, by twice what its draws do.
        let (floor, flattery) = match &modelled {
            Some(own) if is_mixture => (own.median() - self.d as f64 / 2.0, self.flattery()),
            _ if is_graph => (0.0, 0.0),
            _ => (0.0, self.k() as f64 / self.n_rows_seen().max(1.0)),
        };
        let share = |tail: &Tail, score: f64, times: f64| {
            tail.beyond(floor + (score - floor) / (1.0 + times * flattery))
        };
        let rows = self.number(usual::ROWS).unwrap_or(0.0).max(0.0);
        for score in &mut scores {
            let by_rows = seen.as_ref().map(|tail| share(tail, *score, 2.0));
            let by_model = modelled.as_ref().map(|tail| share(tail, *score, 1.0));
            *score = match by_rows.zip(by_model) {
                Some((a, b)) => (rows * a + MODEL_ROWS * b) / (rows + MODEL_ROWS),
                None => by_rows.or(by_model).expect("there are stand-ins where no rows were seen"),
            };
        }
        Ok(scores)
    }

    /// How much farther than a mixture's draws fresh rows lie. Each parameter costs them `1 / n` in log
    /// density, as Akaike found, of which the penalty spares about half; and each column accounts for a half.
    fn flattery(&self) -> f64 {
        let parameters = self.number("n_parameters").unwrap_or(0.0).max(0.0);
        parameters / (self.d as f64 * self.n_rows_seen().max(1.0))
    }

    /// The rows that have holes, by the columns of those.
    fn patterns(&self, new: NewRows) -> BTreeMap<Vec<usize>, Vec<usize>> {
        let (mut patterns, mut row) = (BTreeMap::<_, Vec<_>>::new(), vec![0.0; self.d]);
        if self.allows_missing && has_holes(new.x) {
            for i in 0..new.x.shape().0 {
                new.x.copy_row(i, &mut row);
                let holes = Vec::from_iter((0..self.d).filter(|&j| row[j].is_nan()));
                if !holes.is_empty() {
                    patterns.entry(holes).or_default().push(i);
                }
            }
        }
        patterns
    }
}
