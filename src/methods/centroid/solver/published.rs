//! The expectile solver as the Python package GeometricExpectileClustering published it, step for step.

use std::ops::ControlFlow;

use super::indexing::Indexing;
use super::run::{Run, State};
use crate::error::Result;
use crate::exec::memory;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::expectile::best_response;
use crate::numeric::iterate::{Descent, End, iterate};

/// Iterates from the state in which the run began.
pub fn solve(run: &mut Run, first: State) -> Result<End<State>> {
    let (cost, labels) = (first.summary.cost(), memory::copied(run.labels())?);
    let (state, max_iter) = (run.assign(first.clusters)?, run.problem.settings.max_iter);
    iterate(Published { run, cost, labels }, state, max_iter)
}

struct Published<'r, 'a> {
    run: &'r mut Run<'a>,
    /// Before the latest iteration, as are the labels.
    cost: f64,
    labels: Vec<u32>,
}

impl Descent for Published<'_, '_> {
    type State = State;
    type Step = ();

    fn propose(&mut self, _: &State) -> Result<Option<()>> {
        Ok(Some(()))
    }

    fn take(&mut self, state: State, (): ()) -> Result<ControlFlow<State, State>> {
        let (problem, clusters) = (self.run.problem, update(self.run, state)?);
        let (state, sample) = (self.run.assign(clusters)?, problem.space.sample());
        let differs = |i: usize| self.labels[i] != self.run.labels()[i] && sample.weight(i) > 0.0;
        let mut changed = [(0..sample.n).filter(|&i| differs(i)).count() as f64];
        self.run.worker.sum(&mut changed)?;
        let cost = state.summary.cost();
        if changed == [0.0] || (self.cost - cost).abs() <= problem.tolerance(cost) {
            return Ok(ControlFlow::Break(state));
        }
        self.cost = cost;
        self.labels.copy_from_slice(self.run.labels());
        Ok(ControlFlow::Continue(state))
    }
}

/// The centres' steps and then the indices, with the labels held.
fn update(run: &mut Run, mut state: State) -> Result<Clusters> {
    let (space, settings) = (run.problem.space, run.problem.settings);
    for _ in 0..settings.center_steps {
        let mut clusters = state.clusters.clone();
        for (center, target) in
            clusters.centers.values.iter_mut().zip(&state.summary.targets.values)
        {
            *center += settings.center_lr * (target - *center);
        }
        run.seat_lone_rows(&state, &mut clusters.centers)?;
        state = run.hold(clusters)?;
    }
    let State { mut clusters, summary } = state;
    match run.problem.indexing {
        Indexing::BestResponse => {
            for j in 0..clusters.k() {
                best_response(
                    space,
                    &summary,
                    j,
                    summary.skews.row(j),
                    settings.radius,
                    clusters.indices.row_mut(j),
                );
            }
        }
        Indexing::Fixed(_) => {}
        Indexing::Callback(caller) => {
            caller.ask(&caller.callbacks.update, run.labels(), settings.radius, &mut clusters)?
        }
    }
    Ok(clusters)
}
