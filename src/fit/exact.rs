//! The search in the feature space of an exact kernel.

use std::sync::Arc;

use super::input::Input;
use super::prepare::Prepared;
use super::searching::{Found, best, conclude};
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::kernel::{Basis, Kernel, gram};
use crate::linalg::{Doubles, Matrix};
use crate::model::predictor::exact::ExactKernel;
use crate::space::features::Features;

/// The share of the progress that the Gram matrix takes.
const GRAM_SHARE: f64 = 0.1;

pub fn search(
    input: &Input,
    prepared: &Prepared,
    kernel: &Kernel,
    worker: Worker,
) -> Result<Found> {
    let (filling, worker) = (worker.stage(0.0, GRAM_SHARE), worker.stage(GRAM_SHARE, 1.0));
    let points = Doubles::new(prepared.x.data())?;
    let x = points.rows();
    let basis = Basis::of_rows(kernel, x)?;
    let mut computed = Matrix::default();
    if !kernel.is_precomputed() {
        computed = Matrix::zeros(x.n, x.n)?;
        gram::fill(&basis, x, &mut computed.values, filling)?;
        if !kernel.is_trusted() {
            gram::check(computed.rows(), filling)?;
        }
    }
    let gram = if kernel.is_precomputed() { x } else { computed.rows() };
    let space = Features::new(gram, input.sample, kernel.is_trusted());
    let (mut solution, profile) = best(input, &prepared.transforms, &space, worker)?;

    let norms = space.norms(&solution.clusters);
    solution.clusters.centers.keep_columns(x.n);
    solution.clusters.indices.keep_columns(x.n);
    let exact = ExactKernel::new(basis, solution.clusters.clone(), norms, input.settings.method)?;
    // The search's running images differ from a fresh product in the last bits, and the labels
    // must be those that `predict` gives.
    let costs =
        exact.relabel(gram, &space.diagonal, solution.ties, &mut solution.labels, worker)?;
    let (_, outcome) = conclude(input, solution, profile, costs, worker)?;
    require!(
        outcome.totals.iter().all(|totals| totals.weight > 0.0),
        Numeric,
        "the kernel tells two clusters apart by no more than rounding; lower k or index_radius"
    );
    Ok((Arc::new(exact), outcome))
}
