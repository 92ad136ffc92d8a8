//! How much memory a mixture's search will need, worked out before it allocates any.

use super::parameters::MAX_WIDTH;
use super::pass::{BYTES_PER_ROW, bytes_per_run};
use super::search::pilot::most_rows;
use super::search::starts;
use super::settings::Settings;
use crate::data::sample::Sample;
use crate::exec::Worker;
use crate::methods::Memory;

/// For rows that have `d` columns once they are transformed.
pub fn memory(settings: &Settings, d: usize, sample: &Sample, worker: Worker) -> Memory {
    // The fit itself refuses more columns, and says why.
    let (n, d, k, threads) = (sample.n, d.min(MAX_WIDTH), settings.k, worker.threads());
    let kept = if settings.k_min < k { 2.0 } else { 1.0 };
    let (pilot, runs) =
        (most_rows(k, d).min(sample.total_rows) as f64, threads.min(starts(settings)));
    let trials =
        pilot * (8.0 * (d + 8) as f64 * (1 + 2 * runs) as f64 + 4.0 * starts(settings) as f64);
    let bytes =
        kept * BYTES_PER_ROW * n as f64 + trials + runs as f64 * bytes_per_run(n, d, k, threads);
    Memory { bytes, remedy: "lower k, set n_components or raise max_memory" }
}
