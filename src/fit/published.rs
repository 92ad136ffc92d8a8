//! The expectile solver as it was published, step for step.

use super::indexing::{Indexing, respond};
use super::run::{End, Run, State};
use crate::error::Result;
use crate::matrix::Matrix;
use crate::memory;
use crate::space::Clusters;

pub fn solve(run: &mut Run, centers: Matrix) -> Result<End> {
    let problem = run.problem;
    let sample = problem.space.sample();
    let first = run.begin(centers)?;
    let (mut previous, mut before) = (first.sums.cost(), memory::copied(run.labels())?);
    let mut state = run.assign(first.clusters)?;
    for n_iter in 1..=problem.settings.max_iter {
        let clusters = update(run, state)?;
        state = run.assign(clusters)?;
        let differs = |i: usize| before[i] != run.labels()[i] && sample.weight(i) > 0.0;
        let mut changed = [(0..sample.n).filter(|&i| differs(i)).count() as f64];
        run.worker.sum(&mut changed)?;
        let cost = state.sums.cost();
        if changed == [0.0] || (previous - cost).abs() <= problem.tolerance(cost) {
            return Ok(End { state, n_iter, converged: true });
        }
        previous = cost;
        before.copy_from_slice(run.labels());
    }
    Ok(End { state, n_iter: problem.settings.max_iter, converged: false })
}

/// The centres' steps and then the indices, with the labels held.
fn update(run: &mut Run, mut state: State) -> Result<Clusters> {
    let (space, settings) = (run.problem.space, run.problem.settings);
    for _ in 0..settings.center_steps {
        let mut clusters = state.clusters.clone();
        for (center, target) in clusters.centers.values.iter_mut().zip(&state.sums.targets.values) {
            *center += settings.center_lr * (target - *center);
        }
        run.seat_lone_rows(&state, &mut clusters.centers)?;
        state = run.hold(clusters)?;
    }
    let State { mut clusters, sums } = state;
    match run.problem.indexing {
        Indexing::BestResponse => {
            for j in 0..clusters.k() {
                respond(
                    space,
                    &sums,
                    j,
                    sums.skews.row(j),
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
