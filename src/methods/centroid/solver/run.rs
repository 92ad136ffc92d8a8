//! One run from one start: what all solvers share.

use rand::RngExt;

use super::indexing::Indexing;
use super::problem::{Problem, Solution};
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::exec::memory;
use crate::methods::centroid::clusters::{Clusters, Summary, to_sphere};
use crate::methods::centroid::singles;
use crate::methods::centroid::space::refiller::Refiller;
use crate::methods::centroid::space::{Partition, Pass, Ties};
use crate::numeric::iterate::End;
use crate::numeric::linalg::{Matrix, scale};
use crate::numeric::random::Random;
use crate::params::{EmptyCluster, TieBreak};

/// Clusters, and the summary of the pass that assigned the rows to them.
#[derive(Clone)]
pub struct State {
    pub clusters: Clusters,
    pub summary: Summary,
}

pub struct Run<'a> {
    pub problem: Problem<'a>,
    pub random: &'a mut Random,
    pub worker: Worker<'a>,
    pub passes: usize,
    /// Its length is not known ahead, so its progress is a half after this many passes.
    pub typical_passes: f64,
    /// As of the latest pass; 0 until it is known.
    pub cost: f64,
    partition: Box<dyn Partition + 'a>,
    ties: Ties,
}

impl<'a> Run<'a> {
    pub fn new(problem: &Problem<'a>, random: &'a mut Random, worker: Worker<'a>) -> Result<Self> {
        let ties = match problem.settings.tie_break {
            TieBreak::Lowest => Ties::Lowest,
            TieBreak::Random => Ties::Random(random.random()),
        };
        let partition = problem.space.partition(ties)?;
        Ok(Self { ties, ..Self::among(problem, partition, random, worker) })
    }

    /// A run whose rows choose their clusters as some `partition` has them do.
    pub fn among(
        problem: &Problem<'a>,
        partition: Box<dyn Partition + 'a>,
        random: &'a mut Random,
        worker: Worker<'a>,
    ) -> Self {
        let (passes, typical_passes, cost, ties) = (0, 12.0, 0.0, Ties::Lowest);
        Self { problem: *problem, random, worker, passes, typical_passes, cost, partition, ties }
    }

    pub fn labels(&self) -> &[u32] {
        self.partition.labels()
    }

    /// `state` is that of the latest assignment, to which the labels belong.
    pub fn solution(&self, End { state, n_iter, converged }: End<State>) -> Result<Solution> {
        let (labels, radius) = (memory::copied(self.labels())?, self.problem.settings.radius);
        Ok(Solution {
            cost: state.summary.cost(),
            clusters: state.clusters,
            targets: state.summary.targets,
            labels,
            radius,
            n_iter,
            converged,
            ties: self.ties,
            passes: self.passes,
        })
    }

    fn pass(&mut self, mut clusters: Clusters, pass: Pass) -> Result<State> {
        if self.problem.settings.spherical {
            to_sphere(&mut clusters.centers);
        }
        let worker = self.worker.step(self.passes, self.typical_passes);
        worker.advance(0.0);
        self.worker.report_early()?;
        self.passes += 1;
        if self.problem.settings.single_centers {
            let mean_cost = self.cost / self.problem.space.sample().total_weight;
            singles::round(&mut clusters.centers, mean_cost);
        }
        let summary = self.partition.pass(&clusters, pass, worker.metered())?;
        self.cost = summary.cost();
        require!(
            summary.cost().is_finite(),
            Numeric,
            "the objective overflows; rescale x or the weights"
        );
        Ok(State { clusters, summary })
    }

    /// The sums for these clusters with the labels as they are.
    pub fn hold(&mut self, clusters: Clusters) -> Result<State> {
        self.pass(clusters, Pass::Held)
    }

    /// Assigns every row, even if that leaves clusters empty.
    pub fn try_assign(&mut self, clusters: Clusters) -> Result<State> {
        self.pass(clusters, if self.problem.leans() { Pass::Leaning } else { Pass::Means })
    }

    /// Assigns every row, and fills the clusters that come out empty.
    pub fn assign(&mut self, clusters: Clusters) -> Result<State> {
        let state = self.try_assign(clusters)?;
        self.repair(state)
    }

    /// Moves each empty cluster's centre to a row that lies on no centre, and assigns again. That
    /// row then costs nothing and stays, so no cluster needs this twice and the cost only falls.
    pub fn repair(&mut self, mut state: State) -> Result<State> {
        let Problem { space, settings, indexing, .. } = self.problem;
        if let Some(refiller) = space.refiller() {
            return self.refill(refiller, state);
        }
        let sample = space.sample();
        for round in 0.. {
            let Some(empty) = state.summary.first_empty() else { break };
            let State { mut clusters, summary } = state;
            let (labels, worker) = (self.partition.labels(), self.worker);
            let squares = space.per_row(&clusters, labels, |square, _| square, worker)?;
            let score = |i: usize| {
                if sample.weight(i) > 0.0 && summary.counts[labels[i] as usize] > 1.0 {
                    squares[i]
                } else {
                    0.0
                }
            };
            let row = match settings.empty_cluster {
                EmptyCluster::Farthest => sample.highest(score, worker)?,
                EmptyCluster::Random => sample
                    .draw(1, |i| f64::from(u8::from(score(i) > 0.0)), self.random, worker)?
                    .pop(),
            };
            // Only rounding in feature space could take more rounds than clusters.
            let Some(row) = row.filter(|_| round < 2 * settings.k) else {
                let filled = summary.counts.iter().filter(|&&count| count > 0.0).count();
                return Err(sample.too_few_rows(settings.k, filled));
            };
            clusters.centers.row_mut(empty).copy_from_slice(space.points(&[row], worker)?.row(0));
            if matches!(indexing, Indexing::BestResponse) {
                clusters.indices.row_mut(empty).fill(0.0);
            }
            state = self.try_assign(clusters)?;
            state.summary.moved += summary.moved;
        }
        Ok(state)
    }

    /// [`Self::repair`] by the caller's rule.
    fn refill(&mut self, refiller: &Refiller, mut state: State) -> Result<State> {
        /// Beside two for each cluster, since a rule that draws rows may have bad luck.
        const SPARE_ROUNDS: usize = 100;
        let (problem, mut rounds) = (self.problem, 0);
        while state.summary.first_empty().is_some() {
            require!(
                rounds < 2 * problem.settings.k + SPARE_ROUNDS,
                Callback,
                "a cluster is still empty after {rounds} calls of the empty-cluster callback; x may have fewer than k distinct rows"
            );
            rounds += 1;
            let State { mut clusters, summary } = state;
            let indices = clusters.indices.clone();
            refiller.ask(self.labels(), &mut clusters)?;
            if !problem.leans() || matches!(problem.indexing, Indexing::Fixed(_)) {
                clusters.indices = indices;
            } else if problem.descends() {
                // No step would shorten a longer index, since that raises the cost.
                for index in clusters.indices.values.chunks_mut(indices.d) {
                    scale(index, (problem.settings.radius / problem.space.norm(index)).min(1.0));
                }
            }
            state = self.try_assign(clusters)?;
            state.summary.moved += summary.moved;
        }
        Ok(state)
    }

    /// Labels by plain distance, then the strategy's first indices with those labels held.
    pub fn begin(&mut self, centers: Matrix) -> Result<State> {
        let (indexing, radius) = (self.problem.indexing, self.problem.settings.radius);
        let mut state = self.assign(Clusters::without_lean(centers)?)?;
        match indexing {
            Indexing::Fixed(directions) if radius > 0.0 => {
                state.clusters.indices = directions.clone();
                scale(&mut state.clusters.indices.values, radius);
            }
            Indexing::Callback(caller) => match &caller.callbacks.initial {
                Some(initial) => caller.ask(initial, self.labels(), radius, &mut state.clusters)?,
                None => return Ok(state),
            },
            _ => return Ok(state),
        }
        self.hold(state.clusters)
    }

    /// Puts the centre of each cluster of one row exactly on that row, and says which those are.
    pub fn seat_lone_rows(&self, state: &State, centers: &mut Matrix) -> Result<Vec<usize>> {
        let (space, summary) = (self.problem.space, &state.summary);
        let lone: Vec<usize> = (0..centers.n)
            .filter(|&j| summary.counts[j] == 1.0 && summary.costs[j] > 0.0)
            .collect();
        if !lone.is_empty() {
            let sample = space.sample();
            let mut rows = vec![0.0; centers.n];
            let counts = |i: usize| sample.weight(i) > 0.0 && !self.partition.leaves_out(i);
            for (i, &j) in self.labels().iter().enumerate().filter(|&(i, _)| counts(i)) {
                rows[j as usize] = (sample.first_row + i) as f64;
            }
            self.worker.sum(&mut rows)?;
            let points = space
                .points(&Vec::from_iter(lone.iter().map(|&j| rows[j] as usize)), self.worker)?;
            lone.iter()
                .enumerate()
                .for_each(|(at, &j)| centers.row_mut(j).copy_from_slice(points.row(at)));
        }
        Ok(lone)
    }
}
