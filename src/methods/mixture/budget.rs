//! How much memory a mixture's search will need, worked out before it allocates any.

use super::parameters::MAX_WIDTH;
use super::pass::{BYTES_PER_ROW, bytes_per_run};
use super::search::pilot::most_rows;
use super::search::starts;
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::exec::memory::describe;
use crate::numeric::linalg::Data;
use crate::params::Settings;

/// `x` is transformed.
pub fn check(settings: &Settings, x: Data, sample: &Sample, worker: Worker) -> Result<()> {
    let ((n, d), k, threads) = (x.shape(), settings.k, worker.threads());
    require!(
        d <= MAX_WIDTH,
        Shape,
        "x has {d} columns, and a mixture takes at most {MAX_WIDTH}; set n_components"
    );
    let kept = if settings.mixture.k_min < k { 2.0 } else { 1.0 };
    let (pilot, runs) =
        (most_rows(k, d).min(sample.total_rows) as f64, threads.min(starts(settings)));
    let trials =
        pilot * (8.0 * (d + 8) as f64 * (1 + 2 * runs) as f64 + 4.0 * starts(settings) as f64);
    let need =
        kept * BYTES_PER_ROW * n as f64 + trials + runs as f64 * bytes_per_run(n, d, k, threads);
    require!(
        need <= settings.max_memory,
        Memory,
        "a mixture of {k} clusters on {n} x {d} values needs {} of working memory, more than \
         max_memory, {}; lower k, set n_components or raise max_memory",
        describe(need),
        describe(settings.max_memory)
    );
    worker.reserve(need)
}
