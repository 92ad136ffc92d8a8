//! The default solver: one pass an iteration, until centres, indices and labels agree.
//!
//! It moves centres and indices together and extrapolates from earlier steps. Neither is sure to
//! descend, so a step that raises the cost is replaced by one that cannot. Without a lean, it is
//! Lloyd's algorithm.

use super::anderson::Anderson;
use super::indexing::{Indexing, respond};
use super::run::{End, Run, State};
use crate::error::Result;
use crate::matrix::{Matrix, add_scaled, difference, scale};
use crate::space::Clusters;

pub fn solve(run: &mut Run, centers: Matrix) -> Result<End> {
    let mut state = run.begin(centers)?;
    let max_iter = run.problem.settings.max_iter;
    if !run.problem.leans() {
        return descend(run, state, max_iter);
    }
    // About a first centre, the skew mostly shows where that centre happened to be. So the
    // centres move before the indices look.
    if matches!(run.problem.indexing, Indexing::BestResponse) {
        let mut clusters = state.clusters.clone();
        clusters.centers = Step::from(run, &state)?.centers;
        let held = run.hold(clusters)?;
        let indices = Step::from(run, &held)?.indices;
        state = run.assign(Clusters { centers: held.clusters.centers, indices })?;
        let end = descend(run, state, max_iter - 1)?;
        return Ok(End { n_iter: end.n_iter + 1, ..end });
    }
    state = run.assign(state.clusters)?;
    descend(run, state, max_iter)
}

/// Iterates from the state of the run's latest assignment.
pub fn descend(run: &mut Run, mut state: State, max_iter: usize) -> Result<End> {
    let problem = run.problem;
    let mut anderson = Anderson::default();
    let mut fall = f64::INFINITY;
    for n_iter in 0.. {
        let cost = state.sums.cost();
        let tolerance = problem.tolerance(cost);
        let step = if problem.leans() { Some(Step::from(run, &state)?) } else { None };
        let converged = match &step {
            // A fall may be small by bad luck; what the next step promises may not be.
            Some(step) => fall.abs().max(step.promise()) <= tolerance.max(ROUNDING * cost),
            // The rounding of one huge cost can hide a fall, so at no tolerance only labels count.
            None => {
                n_iter > 0 && (state.sums.moved == 0.0 || (tolerance > 0.0 && fall <= tolerance))
            }
        };
        if converged || n_iter == max_iter {
            return Ok(End { state, n_iter, converged });
        }
        state = match (step, problem.indexing) {
            (None, _) => run.assign(Clusters { centers: state.sums.targets, ..state.clusters })?,
            (Some(step), Indexing::Callback(caller)) => {
                let mut clusters = Clusters { centers: step.centers, ..state.clusters };
                caller.ask(
                    &caller.callbacks.update,
                    run.labels(),
                    problem.settings.radius,
                    &mut clusters,
                )?;
                run.assign(clusters)?
            }
            (Some(step), _) => match advance(run, &state, &step, &mut anderson)? {
                Some(next) => next,
                None => {
                    return Ok(End {
                        state: run.assign(state.clusters)?,
                        n_iter: n_iter + 1,
                        converged: true,
                    });
                }
            },
        };
        fall = cost - state.sums.cost();
    }
    unreachable!("the loop returns at max_iter")
}

/// Relative changes in the cost this small are rounding.
const ROUNDING: f64 = 1e-15;

/// The bold step if it descends, else the safe one. If that fails too, only rounding is left.
fn advance(
    run: &mut Run,
    state: &State,
    step: &Step,
    anderson: &mut Anderson,
) -> Result<Option<State>> {
    let cost = state.sums.cost();
    let bold = run.try_assign(step.bold(run, state, anderson))?;
    if bold.sums.cost() < cost && bold.sums.first_empty().is_none() {
        return Ok(Some(bold));
    }
    drop(bold);
    anderson.forget();
    let safe = run.try_assign(step.safe(state))?;
    if safe.sums.cost() < cost { run.repair(safe).map(Some) } else { Ok(None) }
}

/// Where each centre and each index would go if the other stayed, and the fall in cost that
/// either move promises.
struct Step {
    centers: Matrix,
    indices: Matrix,
    center_gains: Vec<f64>,
    index_gains: Vec<f64>,
    /// The length of each skew that an index responds to.
    skews: Vec<Option<f64>>,
}

impl Step {
    fn from(run: &Run, state: &State) -> Result<Self> {
        let (space, radius) = (run.problem.space, run.problem.settings.radius);
        let State { clusters, sums } = state;
        let k = clusters.k();
        let (mut centers, mut indices) = (sums.targets.clone(), clusters.indices.clone());
        let lone = run.seat_lone_rows(state, &mut centers)?;
        let (mut center_gains, mut index_gains, mut skews) =
            (vec![0.0; k], vec![0.0; k], vec![None; k]);
        for j in 0..k {
            let shift = difference(centers.row(j), clusters.centers.row(j));
            center_gains[j] = sums.weights[j] * space.inner(&shift, &shift).max(0.0);
            if matches!(run.problem.indexing, Indexing::BestResponse) {
                skews[j] = respond(space, sums, j, sums.skews.row(j), radius, indices.row_mut(j));
                let gain = |skew: f64| {
                    space.inner(clusters.indices.row(j), sums.skews.row(j)) + radius * skew
                };
                index_gains[j] = skews[j].map_or(0.0, gain).max(0.0);
            }
        }
        lone.into_iter()
            .for_each(|j| (center_gains[j], index_gains[j], skews[j]) = (sums.costs[j], 0.0, None));
        Ok(Self { centers, indices, center_gains, index_gains, skews })
    }

    fn promise(&self) -> f64 {
        self.center_gains.iter().chain(&self.index_gains).sum()
    }

    /// Moves each cluster's centre or its index, whichever promises more.
    fn safe(&self, state: &State) -> Clusters {
        let mut next = state.clusters.clone();
        for j in 0..next.k() {
            match self.center_gains[j] >= self.index_gains[j] {
                true => next.centers.row_mut(j).copy_from_slice(self.centers.row(j)),
                false => next.indices.row_mut(j).copy_from_slice(self.indices.row(j)),
            }
        }
        next
    }

    /// Moves both, and extrapolates.
    fn bold(&self, run: &Run, state: &State, anderson: &mut Anderson) -> Clusters {
        let (space, radius) = (run.problem.space, run.problem.settings.radius);
        let State { clusters, sums } = state;
        let mut plain =
            Clusters { centers: self.centers.clone(), indices: clusters.indices.clone() };
        // The cost's curvature in each centre and each index, which makes their moves comparable.
        let mut stiffness = vec![[0.0; 2]; clusters.k()];
        for (j, stiffness) in stiffness.iter_mut().enumerate() {
            stiffness[0] = sums.weights[j];
            if self.skews[j].is_some() {
                // The index answers the skew as it will be about the new centre, to first order.
                let mut skew = sums.skews.row(j).to_vec();
                add_scaled(
                    &mut skew,
                    -sums.distances[j],
                    &difference(self.centers.row(j), clusters.centers.row(j)),
                );
                let length = respond(space, sums, j, &skew, radius, plain.indices.row_mut(j));
                stiffness[1] = length.unwrap_or(0.0) / (2.0 * radius);
            }
        }
        let mut next = anderson.extrapolate(space, clusters, &plain, &stiffness);
        for (j, stiffness) in stiffness.iter().enumerate() {
            let (index, settled) = (next.indices.row_mut(j), stiffness[1] == 0.0);
            match space.norm(index) {
                norm if norm > radius / 2.0 && !settled => scale(index, radius / norm),
                _ => index.copy_from_slice(plain.indices.row(j)),
            }
            if sums.counts[j] == 1.0 || sums.costs[j] == 0.0 {
                next.centers.row_mut(j).copy_from_slice(plain.centers.row(j));
            }
        }
        next
    }
}
