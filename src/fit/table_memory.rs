//! The working memory of preparing a table and of describing its clusters.

use crate::data::moments;
use crate::data::sample::Sample;
use crate::kernel::Kernel;
use crate::methods::centroid::space::observed;
use crate::params::{Scale, Settings};
use crate::transform::covariance;

pub fn bytes(settings: &Settings, (n, d): (usize, usize), sample: &Sample, threads: usize) -> f64 {
    if settings.kernel.is_some_and(Kernel::is_precomputed) {
        return 0.0;
    }
    let columns = |count: usize| 8.0 * n as f64 * count as f64;
    let scaling = match settings.scale {
        Scale::None => 0.0,
        Scale::Standard => columns(d),
        // Before the scaled rows, each thread holds a column with its weights, and parts of that.
        Scale::Robust | Scale::Power => columns(d.max(4 * threads.min(d))),
    };
    let components = match settings.n_components.min(d) {
        0 => 0.0,
        count => {
            columns(count + if settings.allows_missing { d } else { 0 })
                + covariance::bytes(sample.total_rows, d, count)
        }
    };
    scaling + components + moments::bytes(n, d, settings.k)
}

/// What holes or trimming add to each run, on `n` rows of some width.
pub fn bytes_per_run(settings: &Settings, n: usize, width: usize) -> f64 {
    match settings.allows_missing || settings.trim > 0.0 {
        true => observed::bytes_per_run(n, width, settings.k),
        false => 0.0,
    }
}
