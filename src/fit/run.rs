//! One run from one start: what both solvers share.

use super::indexing::Indexing;
use super::{converged, published};
use crate::error::{Error, Result, fault, require};
use crate::matrix::{Matrix, scale};
use crate::memory;
use crate::options::Settings;
use crate::sample::{Random, Sample};
use crate::space::{Clusters, Partition, Pass, Space, Sums, Ties};
use crate::team::Worker;

/// What is being minimised, and how. A copy with other settings is another problem on the same rows.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub space: &'a dyn Space,
    pub settings: Settings<'a>,
    pub indexing: &'a Indexing<'a>,
    /// The caller's first centres, as vectors of the space.
    pub start: Option<&'a Matrix>,
    pub runs_at_once: usize,
}

impl Problem<'_> {
    /// Without a lean, the loop is Lloyd's algorithm.
    pub fn leans(&self) -> bool {
        let settings = &self.settings;
        settings.radius > 0.0
            || settings.index_callbacks.is_some()
            || (settings.published && settings.method.leans())
    }

    /// Whether the solver can start from any centres and indices, and never raises the cost.
    pub fn descends(&self) -> bool {
        self.settings.index_callbacks.is_none() && !(self.settings.published && self.leans())
    }

    /// The fall in the total cost that counts as none.
    pub fn tolerance(&self, cost: f64) -> f64 {
        let unit = self.settings.method.objective_unit(self.space.sample().total_weight);
        self.settings.tol / unit + self.settings.rtol * cost
    }

    /// Runs the solver from centres alone.
    pub fn solve(&self, centers: Matrix, random: &mut Random, worker: Worker) -> Result<Solution> {
        let mut run = Run::new(self, random, worker)?;
        let end = match self.settings.published && self.leans() {
            true => published::solve(&mut run, centers)?,
            false => converged::solve(&mut run, centers)?,
        };
        run.solution(end)
    }

    /// Descends from centres and indices that have had `n_iter` iterations already.
    pub fn resume(
        &self,
        clusters: Clusters,
        n_iter: usize,
        random: &mut Random,
        worker: Worker,
    ) -> Result<Solution> {
        let mut run = Run::new(self, random, worker)?;
        let state = run.assign(clusters)?;
        let end = converged::descend(&mut run, state, self.settings.max_iter - n_iter)?;
        run.solution(End { n_iter: n_iter + end.n_iter, ..end })
    }
}

/// Where a run ended.
pub struct Solution {
    pub clusters: Clusters,
    pub labels: Vec<u32>,
    /// The weighted sum of all rows' costs.
    pub cost: f64,
    pub radius: f64,
    pub n_iter: usize,
    pub converged: bool,
    pub ties: Ties,
    /// Passes over the rows that it took to find, those of the runs that it beat included.
    pub passes: usize,
}

/// Clusters, and the sums of the pass that assigned the rows to them.
#[derive(Clone)]
pub struct State {
    pub clusters: Clusters,
    pub sums: Sums,
}

/// What a solver returns. The run's labels belong to this state.
pub struct End {
    pub state: State,
    pub n_iter: usize,
    pub converged: bool,
}

pub struct Run<'a> {
    pub problem: Problem<'a>,
    pub random: &'a mut Random,
    pub worker: Worker<'a>,
    pub passes: usize,
    partition: Box<dyn Partition + 'a>,
    ties: Ties,
}

impl<'a> Run<'a> {
    pub fn new(problem: &Problem<'a>, random: &'a mut Random, worker: Worker<'a>) -> Result<Self> {
        let ties = super::ties(&problem.settings, random);
        Ok(Self {
            problem: *problem,
            random,
            worker,
            passes: 0,
            partition: problem.space.partition(ties)?,
            ties,
        })
    }

    pub fn labels(&self) -> &[u32] {
        self.partition.labels()
    }

    pub fn solution(&self, End { state, n_iter, converged }: End) -> Result<Solution> {
        let (labels, radius) = (memory::copied(self.labels())?, self.problem.settings.radius);
        Ok(Solution {
            cost: state.sums.cost(),
            clusters: state.clusters,
            labels,
            radius,
            n_iter,
            converged,
            ties: self.ties,
            passes: self.passes,
        })
    }

    fn pass(&mut self, clusters: Clusters, pass: Pass) -> Result<State> {
        self.worker.report()?;
        self.passes += 1;
        let sums = self.partition.pass(&clusters, pass, self.worker)?;
        require!(
            sums.cost().is_finite(),
            NUMERIC,
            "the objective overflows; rescale x or the weights"
        );
        Ok(State { clusters, sums })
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
        let sample = space.sample();
        for round in 0.. {
            let Some(empty) = state.sums.first_empty() else { break };
            let State { mut clusters, sums } = state;
            let (labels, worker) = (self.partition.labels(), self.worker);
            let squares = space.per_row(&clusters, labels, |square, _| square, worker)?;
            let score = |i: usize| {
                if sample.weight(i) > 0.0 && sums.counts[labels[i] as usize] > 1.0 {
                    squares[i]
                } else {
                    0.0
                }
            };
            let row = match settings.repair_farthest {
                true => sample.highest(score, worker)?,
                false => sample
                    .draw(1, |i| f64::from(u8::from(score(i) > 0.0)), self.random, worker)?
                    .pop(),
            };
            // Only rounding in feature space could take more rounds than clusters.
            let Some(row) = row.filter(|_| round < 2 * settings.k) else {
                let filled = sums.counts.iter().filter(|&&count| count > 0.0).count();
                return Err(too_few_rows(settings.k, filled, sample));
            };
            clusters.centers.row_mut(empty).copy_from_slice(space.points(&[row], worker)?.row(0));
            if matches!(indexing, Indexing::BestResponse) {
                clusters.indices.row_mut(empty).fill(0.0);
            }
            state = self.try_assign(clusters)?;
            state.sums.moved += sums.moved;
        }
        Ok(state)
    }

    /// Labels by plain distance, then the strategy's first indices with those labels held.
    pub fn begin(&mut self, centers: Matrix) -> Result<State> {
        let (indexing, radius) = (self.problem.indexing, self.problem.settings.radius);
        let mut state = self.assign(Clusters::upright(centers)?)?;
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
        let (space, sums) = (self.problem.space, &state.sums);
        let lone: Vec<usize> =
            (0..centers.n).filter(|&j| sums.counts[j] == 1.0 && sums.costs[j] > 0.0).collect();
        if !lone.is_empty() {
            let sample = space.sample();
            let mut rows = vec![0.0; centers.n];
            for (i, &j) in self.labels().iter().enumerate().filter(|&(i, _)| sample.weight(i) > 0.0)
            {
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

/// A cost rounded to nine digits, so that rounding does not decide between equal solutions.
pub fn comparable(cost: f64) -> u64 {
    (cost.max(0.0).to_bits() + (1 << 21)) >> 22
}

pub fn too_few_rows(k: usize, distinct: usize, sample: &Sample) -> Error {
    let rows = if distinct == 1 { "row" } else { "rows" };
    let which = if sample.weights.is_some() { " of positive weight" } else { "" };
    fault!(TOO_FEW_ROWS, "k is {k}, but x has only {distinct} distinct {rows}{which}")
}
