//! The ways in which the local search disturbs a solution.

use rand::RngExt;

use super::merge::merge;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::{Clusters, Summary};
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::solver::indexing::Indexing;
use crate::methods::centroid::solver::problem::{Problem, Solution, comparable};
use crate::methods::centroid::solver::run::Run;
use crate::numeric::linalg::{Matrix, difference, scale};
use crate::numeric::random::{Purpose, Random, stream};

/// A gap must be this many times its rounding before its length is known well enough to divide by.
const SURE_LENGTH: f64 = 2e3;
/// A cluster and its two nearest.
const TURNING_TOGETHER: usize = 3;

/// How many centres a k-means move adds for a while.
pub fn extra_centers(k: usize) -> usize {
    k.div_ceil(5)
}

/// The best solution so far, and what the moves need to know of it.
pub struct Base<'a> {
    pub problem: &'a Problem<'a>,
    pub best: &'a Solution,
    /// What it took to learn the rest.
    pub passes: usize,
    /// Of the local rows.
    costs: Vec<f64>,
    means: Matrix,
}

impl<'a> Base<'a> {
    pub fn new(problem: &'a Problem<'a>, best: &'a Solution, worker: Worker) -> Result<Self> {
        let (mut means, mut passes) = (best.clusters.centers.clone(), 1);
        if turns(problem) {
            let random = &mut stream(problem.settings.seed, Purpose::Finish, 0);
            let mut run = Run::new(problem, random, worker)?;
            run.try_assign(best.clusters.clone())?;
            means = run.hold(Clusters::without_lean(means)?)?.summary.targets;
            passes += run.passes;
        }
        let costs = problem.space.per_row(&best.clusters, &best.labels, cost, worker)?;
        Ok(Self { problem, best, passes, costs, means })
    }

    /// The start of the move with this number, and the passes that it took to make.
    pub fn disturb(
        &self,
        number: usize,
        random: &mut Random,
        worker: Worker,
    ) -> Result<(Clusters, usize)> {
        let (problem, k) = (self.problem, self.best.clusters.k());
        // The caller's rules see k clusters, never more.
        if !problem.leans() && !problem.settings.calls_back {
            return self.regroup(random, worker);
        }
        let own_directions = problem.settings.directions.is_some_and(|given| given.n > 1);
        let (kind, j) = (number % 4, number / 4 % k);
        let mut clusters = self.best.clusters.clone();
        if kind % 2 == 0 && turns(problem) {
            self.turn(&mut clusters, j, random, worker)?;
        } else if kind == 1 && turns(problem) {
            self.align(&mut clusters, j, random, worker)?;
        } else if kind % 2 == 0 && own_directions {
            let other = (j + random.random_range(1..k)) % k;
            clusters.centers.row_mut(j).copy_from_slice(self.means.row(other));
            clusters.centers.row_mut(other).copy_from_slice(self.means.row(j));
        } else {
            self.relocate(&mut clusters, j, random, worker)?;
        }
        Ok((clusters, 1))
    }

    /// Adds centres where the cost is, lets them settle, and merges the clusters that differ least
    /// (after Fritzke 2020, "Breathing k-means").
    fn regroup(&self, random: &mut Random, worker: Worker) -> Result<(Clusters, usize)> {
        let mut centers = self.means.clone();
        let added = self.costly_rows(extra_centers(centers.n), |_| true, random, worker)?;
        centers.values.extend(added.values);
        centers.n += added.n;
        let (merged, passes) = regrouped(self.problem, centers, random, worker)?;
        Ok((Clusters::without_lean(merged)?, passes))
    }

    /// Puts cluster `j` and its nearest neighbours on their means, and points each tail anew. The
    /// neighbours turn together because each holds rows that the others would need.
    fn turn(
        &self,
        clusters: &mut Clusters,
        j: usize,
        random: &mut Random,
        worker: Worker,
    ) -> Result<()> {
        let (group, means) = (self.neighbours(j), &self.means);
        let ends = self.costly_rows(group.len(), |j| group.contains(&j), random, worker)?;
        for (at, &j) in group.iter().enumerate().take(ends.n) {
            self.place(clusters, j, means.row(j), ends.row(at));
        }
        Ok(())
    }

    /// Gives cluster `j` and its neighbours one tail direction, and centres on their rows. Where
    /// all classes share a skew, restarts split the tail from the bulk instead.
    fn align(
        &self,
        clusters: &mut Clusters,
        j: usize,
        random: &mut Random,
        worker: Worker,
    ) -> Result<()> {
        let (space, group) = (self.problem.space, self.neighbours(j));
        let member = |i: usize| group.contains(&(self.best.labels[i] as usize));
        let rows = space.sample().draw(group.len(), |i| f64::from(member(i)), random, worker)?;
        let points = space.points(&rows, worker)?;
        let index = self.best.clusters.indices.row(j);
        for (at, &j) in group.iter().enumerate().take(points.n) {
            clusters.centers.row_mut(j).copy_from_slice(points.row(at));
            clusters.indices.row_mut(j).copy_from_slice(index);
        }
        Ok(())
    }

    /// Cluster `j` and the two whose means are nearest.
    fn neighbours(&self, j: usize) -> Vec<usize> {
        let (space, means) = (self.problem.space, &self.means);
        let mut group = Vec::from_iter(0..means.n);
        group.sort_by_cached_key(|&other| {
            comparable(space.norm(&difference(means.row(other), means.row(j))))
        });
        group.truncate(TURNING_TOGETHER);
        group
    }

    /// Moves cluster `j` to one row, with its tail toward another.
    fn relocate(
        &self,
        clusters: &mut Clusters,
        j: usize,
        random: &mut Random,
        worker: Worker,
    ) -> Result<()> {
        let rows = self.costly_rows(2, |_| true, random, worker)?;
        if rows.n == 2 {
            self.place(clusters, j, rows.row(0), rows.row(1));
        }
        Ok(())
    }

    /// Sets a centre and, unless the caller rules the index, makes the way to `end` the cheap one.
    fn place(&self, clusters: &mut Clusters, j: usize, center: &[f64], end: &[f64]) {
        let Problem { space, settings, indexing, .. } = self.problem;
        clusters.centers.row_mut(j).copy_from_slice(center);
        if matches!(indexing, Indexing::BestResponse) {
            let mut index = difference(center, end);
            let norm = space.norm(&index);
            let sure = norm > SURE_LENGTH * space.rounding(&index);
            scale(&mut index, if sure { settings.radius / norm } else { 0.0 });
            clusters.indices.row_mut(j).copy_from_slice(&index);
        }
    }

    /// Rows of some clusters, drawn by their weighted cost. There are none if that is zero.
    fn costly_rows(
        &self,
        count: usize,
        among: impl Fn(usize) -> bool,
        random: &mut Random,
        worker: Worker,
    ) -> Result<Matrix> {
        let space = self.problem.space;
        let allowed = Vec::from_iter((0..self.means.n).map(|j| f64::from(u8::from(among(j)))));
        let score = |i: usize| allowed[self.best.labels[i] as usize] * self.costs[i].max(0.0);
        space.points(&space.sample().draw(count, score, random, worker)?, worker)
    }
}

/// Lets more than k centres settle, and merges those that differ least. Also returns the passes.
pub fn regrouped(
    problem: &Problem,
    centers: Matrix,
    random: &mut Random,
    worker: Worker,
) -> Result<(Matrix, usize)> {
    const STEPS: usize = 4;
    let mut run = Run::new(problem, random, worker)?;
    run.typical_passes = STEPS as f64 / 2.0;
    let mut state = run.try_assign(Clusters::without_lean(centers)?)?;
    for _ in 0..STEPS {
        state = run.try_assign(Clusters { centers: state.summary.targets, ..state.clusters })?;
    }
    let Summary { targets, weights, .. } = state.summary;
    Ok((merge(problem.space, targets, weights, problem.settings.k, worker)?.0, run.passes))
}

/// Whether the search may set indices: the solver must start from them, and the caller not rule them.
fn turns(problem: &Problem) -> bool {
    problem.leans() && problem.descends() && matches!(problem.indexing, Indexing::BestResponse)
}
