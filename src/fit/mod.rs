//! From a clusterer and data to a model: check, build the space, search it, and sum up.

mod anderson;
mod budget;
mod converged;
mod criterion;
mod indexing;
mod merge;
mod moves;
mod published;
mod radius;
mod refine;
mod restarts;
mod run;
mod seeding;
mod shape;

use crate::error::{self, Error, Result, require};
use crate::geometry::Geometry;
use crate::input::{LARGEST_VALUE, check_scale, check_within};
use crate::kernel::landmarks::Landmarks;
use crate::kernel::{Basis, Kernel, LARGEST_KERNEL_VALUE, bandwidth, gram};
use crate::matrix::{Data, Doubles, Element, Matrix, Rows, with_rows};
use crate::model::{Embedding, ExactKernel, Model, Outcome};
use crate::options::{Clusterer, Settings, Start};
use crate::sample::Sample;
use crate::simd::{Isa, elementwise::largest_magnitude};
use crate::space::coordinates::Coordinates;
use crate::space::features::Features;
use crate::space::{Clusters, Space, Ties, cost};
use crate::team::{Link, Team, Worker};
use indexing::Indexing;
use run::{Problem, Solution};

pub fn fit(
    clusterer: &Clusterer,
    x: Data,
    weights: Option<&[f64]>,
    link: Option<&Link>,
) -> Result<Model> {
    let settings = clusterer.settings()?;
    let team = Team::new(settings.n_threads, clusterer.progress.clone(), link);
    let worker = team.caller();
    if worker.is_distributed() {
        check_agreement(clusterer, x.shape().1, worker)?;
    }
    let model = fit_with(&settings, x, weights, worker)?;
    worker.advance(1.0);
    worker.report()?;
    Ok(model)
}

/// [`fit`] as a part of some larger piece of work.
pub fn fit_with(
    settings: &Settings,
    x: Data,
    weights: Option<&[f64]>,
    worker: Worker,
) -> Result<Model> {
    let (n, d) = x.shape();
    let precomputed = settings.kernel.is_some_and(Kernel::is_precomputed);
    require!(
        !precomputed || n == d,
        SHAPE,
        "x is {n} x {d}; with a precomputed kernel it must be the square Gram matrix"
    );
    let sample = Sample::new(n, weights, worker)?;
    check_start(settings, d, &sample)?;
    let runs_at_once = budget::check(settings, x, &sample, worker)?;
    worker.report()?;

    let geometry = Geometry::new(d, settings.geometry_weights, settings.geometry_gram, worker)?;
    let limit = if precomputed { LARGEST_KERNEL_VALUE } else { LARGEST_VALUE };
    let mut largest = with_rows!(x, rows => check_within("x", rows, limit, worker)?);
    let mapped = match geometry.is_euclidean() && settings.kernel.is_none() {
        true => None,
        false => Some(geometry.view(x, worker)?),
    };
    if let Some(Doubles::Owned(mapped)) = &mapped {
        largest = largest_magnitude(Isa::current(), &mapped.values);
    }
    largest = worker.gather(&[largest])?.into_iter().fold(0.0, f64::max);
    check_scale(if precomputed { largest.sqrt() } else { largest }, sample.heaviest)?;

    let task = Task { settings, sample, original: x, geometry: &geometry, runs_at_once };
    let (embedding, clusters, outcome) = match (settings.kernel, &mapped) {
        (Some(kernel), Some(mapped)) => task.fit_kernel(kernel, mapped.rows(), worker)?,
        (_, Some(mapped)) => task.fit_coordinates(mapped.rows(), Embedding::Coordinates, worker)?,
        (_, None) => {
            with_rows!(x, rows => task.fit_coordinates(rows, Embedding::Coordinates, worker)?)
        }
    };
    Ok(Model { method: settings.method, d, geometry, embedding, clusters, outcome })
}

fn check_agreement(clusterer: &Clusterer, d: usize, worker: Worker) -> Result<()> {
    let mut prints = vec![("d, the number of columns", d as f64)];
    prints.extend(clusterer.fingerprints());
    // Every rank repeats the small factorisations, and must round them alike.
    prints.push((
        "having vector instructions",
        f64::from(u8::from(matches!(Isa::current(), Isa::Plain(_)))),
    ));
    let values: Vec<f64> = prints.iter().map(|print| print.1).collect();
    let table = worker.gather(&values)?;
    let rank = worker.rank().0;
    for ((name, own), first) in prints.into_iter().zip(table) {
        require!(
            own == first,
            OPTION,
            "ranks {rank} and 0 disagree on {name}; every rank must have the same"
        );
    }
    Ok(())
}

fn check_start(settings: &Settings, d: usize, sample: &Sample) -> Result<()> {
    let (k, n) = (settings.k, sample.total_rows);
    require!(k <= n, TOO_FEW_ROWS, "k is {k}, but x has only {n} rows");
    if let Some(directions) = settings.directions {
        require!(
            directions.d == d,
            SHAPE,
            "index_directions has {} columns; it must have the {d} of x",
            directions.d
        );
    }
    match settings.start {
        Start::Centers(centers) => {
            require!(
                centers.d == d,
                SHAPE,
                "init_centers has {} columns; it must have the {d} of x",
                centers.d
            );
        }
        Start::Rows(rows) => {
            if let Some(&row) = rows.iter().find(|&&row| row >= n) {
                let message = |base| {
                    format!(
                        "init_rows names row {}, but x has only {n} rows",
                        row.saturating_add(base)
                    )
                };
                return Err(Error::positioned(error::ARGUMENT, message));
            }
        }
        _ => {}
    }
    Ok(())
}

/// A fit whose input has been checked.
struct Task<'a> {
    settings: &'a Settings<'a>,
    sample: Sample<'a>,
    original: Data<'a>,
    geometry: &'a Geometry,
    runs_at_once: usize,
}

type Fitted = (Embedding, Clusters, Outcome);

impl Task<'_> {
    fn fit_coordinates<T: Element>(
        &self,
        x: Rows<T>,
        embedding: Embedding,
        worker: Worker,
    ) -> Result<Fitted> {
        let space = Coordinates::new(x, self.sample);
        let (solution, profile) = self.search(&space, worker)?;
        let costs = space.per_row(&solution.clusters, &solution.labels, cost, worker)?;
        let (clusters, outcome) = self.conclude(solution, costs, profile, worker)?;
        Ok((embedding, clusters, outcome))
    }

    fn fit_kernel(&self, kernel: &Kernel, x: Rows, worker: Worker) -> Result<Fitted> {
        let kernel = &bandwidth::settle(kernel, x, &self.sample, worker)?;
        let (preparing, searching) = (worker.stage(0.0, 0.1), worker.stage(0.1, 1.0));
        if kernel.is_precomputed() {
            gram::check(x, preparing)?;
        }
        if self.settings.n_landmarks > 0 {
            let most = self.settings.n_landmarks.min(self.sample.total_rows);
            let (landmarks, features) =
                Landmarks::choose(kernel, x, &self.sample, most, self.settings.seed, preparing)?;
            return self.fit_coordinates(
                features.rows(),
                Embedding::Landmarks(landmarks),
                searching,
            );
        }
        let basis = Basis::of_rows(kernel, x)?;
        let mut computed = Matrix::default();
        if !kernel.is_precomputed() {
            computed = Matrix::zeros(x.n, x.n)?;
            gram::fill(&basis, x, &mut computed.values, preparing)?;
            if !kernel.is_trusted() {
                gram::check(computed.rows(), preparing)?;
            }
        }
        let gram = if kernel.is_precomputed() { x } else { computed.rows() };
        let space = Features::new(gram, self.sample, kernel.is_trusted());
        let (mut solution, profile) = self.search(&space, searching)?;

        let norms = space.norms(&solution.clusters);
        solution.clusters.centers.keep_columns(x.n);
        solution.clusters.indices.keep_columns(x.n);
        let exact = ExactKernel::new(basis, &solution.clusters, norms, self.settings.method)?;
        // The search's running images differ from a fresh product in the last bits, and the labels
        // must be those that `predict` gives.
        let costs =
            exact.relabel(gram, &space.diagonal, solution.ties, &mut solution.labels, searching)?;
        let (clusters, outcome) = self.conclude(solution, costs, profile, searching)?;
        require!(
            outcome.totals.iter().all(|&[_, weight, _]| weight > 0.0),
            NUMERIC,
            "the kernel tells two clusters apart by no more than rounding; lower k or index_radius"
        );
        Ok((Embedding::Exact(exact), clusters, outcome))
    }

    /// The best solution found, and the radii tried on the way.
    fn search(&self, space: &dyn Space, worker: Worker) -> Result<(Solution, Vec<[f64; 3]>)> {
        let settings = self.settings;
        let start = match settings.start {
            Start::Centers(centers) => {
                let mapped = self.geometry.map(centers)?;
                crate::input::check_small(
                    "init_centers, once in the geometry's coordinates,",
                    mapped.rows(),
                )?;
                Some(mapped)
            }
            Start::Rows(rows) => Some(space.points(rows, worker)?),
            _ => None,
        };
        let indexing = Indexing::new(settings, self.original, self.geometry)?;
        let problem = Problem {
            space,
            settings: *settings,
            indexing: &indexing,
            start: start.as_ref(),
            runs_at_once: self.runs_at_once,
        };
        radius::search(&problem, worker).map_err(|error| self.explain_merged_rows(error))
    }

    /// Rows that differ for the caller may be one point in the space that is searched.
    fn explain_merged_rows(&self, error: Error) -> Error {
        let lens = match self.settings {
            _ if error.status != error::TOO_FEW_ROWS => return error,
            Settings { n_landmarks: 1.., .. } => "the kernel's landmarks",
            Settings { kernel: Some(_), .. } => "the kernel",
            Settings { geometry_gram: Some(_), .. } => "geometry_gram",
            _ => return error,
        };
        error.hinting(&format!("rows that {lens} cannot tell apart count as one"))
    }

    fn conclude(
        &self,
        solution: Solution,
        costs: Vec<f64>,
        profile: Vec<[f64; 3]>,
        worker: Worker,
    ) -> Result<(Clusters, Outcome)> {
        let Solution { clusters, labels, radius, n_iter, converged, .. } = solution;
        let totals = Outcome::from_rows(
            self.settings.method,
            clusters.k(),
            labels,
            costs,
            &self.sample,
            worker,
        )?;
        Ok((clusters, Outcome { radius, n_iter, converged, profile, ..totals }))
    }
}

/// The tie rule for one run.
fn ties(settings: &Settings, random: &mut crate::sample::Random) -> Ties {
    use rand::RngExt;
    if settings.random_ties { Ties::Random(random.random()) } else { Ties::Lowest }
}
