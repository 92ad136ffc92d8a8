//! How much memory a fit will need, worked out before it allocates any.

use crate::data::moments;
use crate::data::sample::Sample;
use crate::data::schema::Schema;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::exec::memory::{describe, matrix_bytes};
use crate::kernel::{Kernel, bandwidth};
use crate::methods::Memory;
use crate::numeric::linalg::Data;
use crate::params::{Common, Metric, Scale};
use crate::transform::{covariance, landmarks};

/// Refuses a fit that would pass `max_memory` or that the system cannot hold, given what its `method`
/// needs. Returns the bytes that are left.
pub fn check(
    common: &Common,
    method: Memory,
    x: Data,
    sample: &Sample,
    worker: Worker,
) -> Result<f64> {
    let ((n, d), limit) = (x.shape(), common.max_memory);
    let encoded = common.encoded().map(Schema::encoded_width);
    let need = method.bytes
        + encoded.map_or(0.0, |width| matrix_bytes(n, width))
        + common.schema.map_or(0.0, |schema| 4.0 * matrix_bytes(common.k, schema.n_levels()))
        + table(common, x, encoded.unwrap_or(d), sample, worker.threads())
        + geometry(common, if x.sparse().is_some() { 1 } else { n }, encoded.unwrap_or(d))
        + kernel(common, x, sample);
    let remedy = match (common.neighbors(), common.n_landmarks) {
        (Some(_), _) => "lower n_neighbors or n_landmarks, or raise max_memory",
        (_, 1..) => "lower n_landmarks or raise max_memory",
        _ => method.remedy,
    };
    require!(
        need <= limit,
        Memory,
        "a fit of {n} rows needs {} of working memory, more than max_memory, {}; {remedy}",
        describe(need),
        describe(limit)
    );
    let is_exact = common.has_exact_kernel();
    worker.reserve(need).map_err(|error| {
        if is_exact { error.hinting("n_landmarks would need less") } else { error }
    })?;
    Ok(limit - need)
}

/// For scaling, principal components and the description of the clusters.
fn table(common: &Common, x: Data, d: usize, sample: &Sample, threads: usize) -> f64 {
    if common.kernel.is_some_and(Kernel::is_precomputed) {
        return 0.0;
    }
    let n = x.shape().0;
    // Sparse rows are mapped by a factor for each.
    let (is_sparse, row) = x.sparse().map_or((false, d), |_| (true, 8));
    let columns = |count: usize| 8.0 * n as f64 * count as f64;
    if let Some(view) = &common.options.view {
        let widths = view.0.iter().map(|step| if step.width() == d { row } else { step.width() });
        let mapped = widths.map(columns).sum::<f64>();
        return mapped + moments::bytes(x, d, common.k);
    }
    let scaling = match common.scale {
        Scale::None => 0.0,
        Scale::Tfidf => columns(row) + matrix_bytes(2, d),
        Scale::Standard => columns(d),
        // Before the scaled rows, each thread holds a column with its weights, and parts of that.
        Scale::Robust | Scale::Power => columns(d.max(4 * threads.min(d))),
    };
    let components = match common.n_components.min(d) {
        0 => 0.0,
        count => {
            columns(
                count
                    + if is_sparse {
                        4 * count + 32
                    } else if common.allows_missing {
                        d
                    } else {
                        0
                    },
            ) + covariance::bytes(sample.total_rows, d, count)
        }
    };
    let directions = if common.metric == Metric::Cosine { columns(row + 2) } else { 0.0 };
    scaling + directions + components + moments::bytes(x, d, common.k)
}

fn geometry(common: &Common, n: usize, d: usize) -> f64 {
    match (common.geometry_gram, common.geometry_weights, common.smoother) {
        (None, None, None) => 0.0,
        (None, ..) => matrix_bytes(n, d),
        (Some(_), ..) => matrix_bytes(n + 2 * d, d),
    }
}

/// For a kernel's bandwidth, and for its features if they become coordinates.
fn kernel(common: &Common, x: Data, sample: &Sample) -> f64 {
    let (Some(kernel), (n, d)) = (common.kernel, x.shape()) else { return 0.0 };
    let d = common.encoded().map_or(d, Schema::encoded_width);
    let last = common.options.view.as_ref().and_then(|view| view.0.last());
    let d = match x.sparse() {
        Some(_) => last.map_or(common.n_components.min(d), |step| step.width()),
        None => d,
    };
    let mut bytes = if matches!(x, Data::Double(_)) { 0.0 } else { matrix_bytes(n, d) };
    if kernel.lacks_bandwidth() {
        let rows = sample.total_rows.min(bandwidth::ROWS_USED);
        bytes += matrix_bytes(rows, rows + 2 * d);
    }
    if let Some(request) = common.neighbors() {
        bytes += request.bytes(sample, d);
    } else if let count @ 1.. = common.n_landmarks.min(sample.total_rows) {
        // The features; copies of the landmarks as they grow; and one round's candidates.
        let point = if kernel.is_precomputed() { 1 } else { d };
        let candidates = landmarks::candidates_for(count.min(landmarks::ROUND));
        bytes += matrix_bytes(n, count + 2) + 5.0 * matrix_bytes(count + 8, count + point);
        bytes += 3.0 * matrix_bytes(candidates, d + candidates);
        // What the landmarks leave of each row.
        bytes += if matches!(kernel, Kernel::Linear) { matrix_bytes(n, d + 2) } else { 0.0 };
    }
    bytes
}
