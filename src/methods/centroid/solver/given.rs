//! A run from the caller's centres and indices.

use super::problem::{Problem, Solution};
use super::run::Run;
use super::{descend, published};
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::expectile::index_lengths;
use crate::methods::centroid::settings::Settings;
use crate::numeric::linalg::{Matrix, scale};
use crate::numeric::random::Random;
use crate::transform::Transforms;

/// `init_indices` for data of `d` columns, as vectors of the space.
pub fn first_indices(
    settings: &Settings,
    d: usize,
    transforms: &Transforms,
) -> Result<Option<Matrix>> {
    let Some(given) = settings.init_indices else {
        return Ok(None);
    };
    require!(
        given.d == d,
        Shape,
        "init_indices has {} columns; it must have the {d} of x",
        given.d
    );
    let mut indices = transforms.map_directions(given)?;
    for (j, length) in index_lengths("init_indices", &indices)?.into_iter().enumerate() {
        // No step would shorten a longer index, since that raises the cost. A callback sets its own lengths.
        if length > 0.0 && settings.index_callbacks.is_none() {
            scale(indices.row_mut(j), settings.radius / length);
        }
    }
    Ok(Some(indices))
}

pub fn solve(
    problem: &Problem,
    clusters: Clusters,
    random: &mut Random,
    worker: Worker,
) -> Result<Solution> {
    let mut run = Run::new(problem, random, worker)?;
    let state = run.assign(clusters)?;
    let end = match problem.settings.published {
        true => published::solve(&mut run, state)?,
        false => descend(&mut run, state, problem.settings.max_iter)?,
    };
    run.solution(end)
}
