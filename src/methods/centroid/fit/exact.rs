//! The search in the feature space of an exact kernel.

use std::sync::Arc;

use super::searching::Job;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::kernel::{Basis, Kernel, gram};
use crate::methods::centroid::predictor::exact::ExactKernel;
use crate::methods::centroid::space::features::Features;
use crate::methods::centroid::space::trimmed::with_trim;
use crate::model::Fitted;
use crate::numeric::linalg::{Doubles, Matrix};

/// The share of the progress that the Gram matrix takes.
const GRAM_SHARE: f64 = 0.1;

pub fn search(job: &Job, kernel: &Kernel, worker: Worker) -> Result<Fitted> {
    let (filling, worker) = (worker.stage(0.0, GRAM_SHARE), worker.stage(GRAM_SHARE, 1.0));
    let points = Doubles::new(job.prepared.x.data())?;
    let x = points.rows();
    let basis = Basis::of_rows(kernel, x)?.signed()?;
    let mut computed = Matrix::default();
    if !kernel.is_precomputed() {
        computed = Matrix::zeros(x.n, x.n)?;
        gram::fill(&basis, x, &mut computed.values, filling)?;
        if !kernel.is_trusted() {
            gram::check(computed.rows(), filling)?;
        }
    }
    let gram = if kernel.is_precomputed() { x } else { computed.rows() };
    let noise = (!kernel.is_trusted()).then(|| gram::noise(gram, filling)).transpose()?;
    let space = Features::new(gram, job.input.sample, noise);
    let (mut solution, profile) = with_trim(&space, job.trim, |space| job.best(space, worker))?;

    if !kernel.is_radial() {
        space.check_digits(&solution.clusters, &solution.labels)?;
    }
    let norms = space.norms(&solution.clusters);
    solution.clusters.centers.keep_columns(x.n);
    solution.clusters.indices.keep_columns(x.n);
    let exact = ExactKernel::new(basis, solution.clusters.clone(), norms, job.settings.method)?;
    // The search's running images differ from a fresh product in the last bits, and the labels
    // must be those that `predict` gives.
    let costs =
        exact.relabel(gram, &space.diagonal, solution.ties, &mut solution.labels, worker)?;
    let model = job.model(Arc::new(exact), solution, profile, costs, worker)?;
    require!(
        model.outcome.totals.iter().all(|totals| totals.weight > 0.0),
        Numeric,
        "the kernel tells two clusters apart by no more than rounding; lower k or index_radius"
    );
    Ok(model)
}
