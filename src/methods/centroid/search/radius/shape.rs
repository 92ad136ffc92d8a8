//! What the rules for the radius measure on a solution's residuals, by inner products alone.

use crate::error::Result;
use crate::exec::Worker;
use crate::exec::additive;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::expectile::best_response;
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::solver::run::Run;
use crate::methods::centroid::space::Space;
use crate::numeric::linalg::{Matrix, difference, scale};
use crate::numeric::random::{Purpose, stream};

/// Fewer rows say nothing of a third moment.
const FEWEST_ROWS: f64 = 5.0;
/// A variance this small, in units of the cluster's cost, is rounding.
const NO_VARIANCE: f64 = 1e-12;

additive! {
    struct Moments {
        mean,
        square,
        cube,
    }
}

/// The weighted mean over clusters of the absolute skewness along their skews.
pub fn skewness(problem: &Problem, solution: &Solution, worker: Worker) -> Result<f64> {
    let (space, k) = (problem.space, problem.settings.k);
    let random = &mut stream(problem.settings.seed, Purpose::Restart, 0);
    let mut run = Run::new(problem, random, worker)?;
    let state = run.try_assign(solution.clusters.clone())?;
    let mut state = run.hold(state.clusters)?;
    let (summary, directions) = (&state.summary, &mut state.clusters.indices);
    directions.values.fill(0.0);
    for j in 0..k {
        best_response(space, summary, j, summary.skews.row(j), 1.0, directions.row_mut(j));
    }
    let squares = space.per_row(&solution.clusters, run.labels(), |square, _| square, worker)?;
    let along = projections(space, &state.clusters, run.labels(), &squares, worker)?;

    // In units of each cluster's spread and with the weight first, so that cubes neither overflow nor vanish.
    let mut moments = vec![Moments::default(); k];
    for (i, (&j, p)) in run.labels().iter().zip(along).enumerate() {
        let (j, weight) = (j as usize, space.sample().weight(i));
        if weight > 0.0 && summary.costs[j] > 0.0 {
            let p = p / (summary.costs[j].sqrt() / summary.weights[j].sqrt());
            let mean = weight / summary.weights[j] * p;
            moments[j] += Moments { mean, square: mean * p, cube: mean * (p * p) };
        }
    }
    worker.sum_each(&mut moments)?;
    let (mut total, mut weight) = (0.0, 0.0);
    for (j, Moments { mean, square, cube }) in moments.into_iter().enumerate() {
        // A row of whole weight counts as that many rows.
        if summary.counts[j].max(summary.weights[j]) >= FEWEST_ROWS {
            let share = summary.weights[j] / space.sample().total_weight;
            let (variance, third) =
                (square - mean * mean, cube - mean * (3.0 * square - 2.0 * mean * mean));
            if variance > NO_VARIANCE {
                total += share * third.abs() / (variance * variance.sqrt());
            }
            weight += share;
        }
    }
    Ok(if weight > 0.0 { total / weight } else { 0.0 })
}

/// An estimate of `tr(S)^2 / tr(S^2)`, with `S` the covariance of a k-means solution's residuals.
///
/// If `v` is the direction of a residual drawn by its squared length, the mean of `v' S v` is
/// `tr(S^2) / tr(S)`. So neither `S` nor any pair of rows is needed.
pub fn dimension(problem: &Problem, solution: &Solution, worker: Worker) -> Result<f64> {
    const DRAWS: usize = 64;
    let (space, sample) = (problem.space, problem.space.sample());
    let Solution { clusters, labels, cost, .. } = solution;
    let random = &mut stream(problem.settings.seed, Purpose::Dimension, 0);
    let squares = space.per_row(clusters, labels, |square, _| square, worker)?;
    let rows = sample.draw(DRAWS, |i| squares[i], random, worker)?;
    let owners = sample.fetch(&rows, 1, |i, label| label[0] = labels[i].into(), worker)?;
    let mut share = [0.0];
    for (&row, &j) in rows.iter().zip(&owners.values) {
        worker.check()?;
        let residual =
            difference(space.points(&[row], worker)?.row(0), clusters.centers.row(j as usize));
        let along = Clusters {
            centers: clusters.centers.clone(),
            indices: repeated_direction(space, residual, clusters.k()),
        };
        let along = projections(space, &along, labels, &squares, worker)?;
        share[0] +=
            along.iter().enumerate().map(|(i, p)| sample.weight(i) * (p * p)).sum::<f64>() / cost;
    }
    worker.sum(&mut share)?;
    Ok(if share[0] > 0.0 { (rows.len() as f64 / share[0]).max(1.0) } else { 1.0 })
}

/// Each row's residual along its cluster's direction, and 0 where the solution's `squares` are. A
/// trimmed space would take the directions for indices, and so leave out other rows.
fn projections(
    space: &dyn Space,
    directions: &Clusters,
    labels: &[u32],
    squares: &[f64],
    worker: Worker,
) -> Result<Vec<f64>> {
    let Some((_, whole)) = space.trimming() else {
        return space.per_row(directions, labels, |_, p| p, worker);
    };
    let mut along = whole.per_row(directions, labels, |_, p| p, worker)?;
    along.iter_mut().zip(squares).filter(|&(_, &square)| square == 0.0).for_each(|(p, _)| *p = 0.0);
    Ok(along)
}

fn repeated_direction(space: &dyn Space, mut vector: Vec<f64>, count: usize) -> Matrix {
    let norm = space.norm(&vector);
    scale(&mut vector, if norm > 0.0 { 1.0 / norm } else { 0.0 });
    Matrix { values: vector.repeat(count), n: count, d: vector.len() }
}
