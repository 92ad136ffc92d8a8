//! How much memory a fit will need, worked out before it allocates any.

use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::exec::memory::describe;
use crate::kernel::{Kernel, bandwidth};
use crate::methods::centroid::solver::anderson;
use crate::methods::centroid::solver::problem::Problem;
use crate::methods::centroid::space::{coordinates, features};
use crate::numeric::linalg::Data;
use crate::params::{RadiusRule, Settings};
use crate::transform::landmarks;

/// What the memory allows a search.
#[derive(Clone, Copy)]
pub struct Room {
    pub runs_at_once: usize,
    /// On every rank.
    pub for_samples: bool,
}

/// Refuses a fit that would pass `max_memory` or that the system cannot hold.
pub fn check(settings: &Settings, x: Data, sample: &Sample, worker: Worker) -> Result<Room> {
    let ((n, d), k) = (x.shape(), settings.k);
    let matrix = |rows: usize, columns: usize| 8.0 * rows as f64 * columns as f64;
    let has_geometry = settings.smoother.is_some()
        || settings.geometry_weights.is_some()
        || settings.geometry_gram.is_some();
    let converts = matches!(x, Data::Single(_))
        && (settings.kernel.is_some() || settings.index_callbacks.is_some());
    let precomputed = settings.kernel.is_some_and(Kernel::is_precomputed);
    let neighbors = settings.neighbors();
    let exact = settings.kernel.is_some() && settings.n_landmarks == 0 && neighbors.is_none();
    let landmarks = neighbors.map_or(settings.n_landmarks.min(sample.total_rows), |_| 0);

    // The best labels so far and the losses that are reported.
    let mut shared = 12.0 * n as f64;
    shared += matrix(n, d) * f64::from(u8::from(has_geometry) + u8::from(converts));
    shared += super::table_memory::bytes(settings, (n, d), sample, worker.threads());
    shared += settings.geometry_gram.map_or(0.0, |_| 2.0 * matrix(d, d));
    if settings.kernel.is_some_and(Kernel::lacks_bandwidth) {
        let rows = sample.total_rows.min(bandwidth::ROWS_USED);
        shared += matrix(rows, rows + 2 * d);
    }
    let point = if precomputed { 1 } else { d };
    let linear = matches!(settings.kernel, Some(Kernel::Linear));
    let (width, pass, work) = if exact && linear {
        // No Gram matrix: a vector has its coordinates beside its weights, and a pass copies them.
        let pass = coordinates::bytes_per_run(n, d, k) + matrix(n, 3) + 4.0 * matrix(k, d);
        (n + d, pass, coordinates::work(n, d, k))
    } else if exact {
        shared += matrix(n, 2 * point + 40) + if precomputed { 0.0 } else { matrix(n, n) };
        (2 * n, features::bytes_per_run(n, k), matrix(n, n))
    } else {
        let width = if landmarks > 0 { landmarks } else { neighbors.map_or(d, |_| k) };
        shared += neighbors.map_or(0.0, |request| request.bytes(sample, d));
        if landmarks > 0 {
            // The features; copies of the landmarks as they grow; and one round's candidates.
            let candidates = landmarks::candidates_for(landmarks.min(landmarks::ROUND));
            shared += matrix(n, landmarks + 2) + 5.0 * matrix(landmarks + 8, landmarks + point);
            shared += 3.0 * matrix(candidates, d + candidates);
            // What the landmarks leave of each row.
            shared += if linear { matrix(n, d + 2) } else { 0.0 };
        }
        (width, coordinates::bytes_per_run(n, width, k), coordinates::work(n, width, k))
    };
    // Copies of the k centres: in the solver's states and sums, and in its history.
    let copies = 16 + if settings.method.leans() { anderson::COPIES } else { 0 };
    let pass =
        pass + super::table_memory::bytes_per_run(settings, n, if exact { d } else { width });
    let per_run = pass + 12.0 * n as f64 + matrix(k, width + 8) * copies as f64;
    if settings.radius_rule != RadiusRule::Fixed {
        // Each row's two lowest costs, and the clusters of each radius.
        shared += matrix(n, 2) + 20.0 * matrix(k, width);
    }

    let (need, limit) = (shared + per_run, settings.max_memory);
    let remedy = match (exact, landmarks > 0) {
        (true, _) => {
            "set n_landmarks (256, say) to use a low-rank factor instead of the whole Gram matrix, or raise max_memory"
        }
        (_, true) => "lower n_landmarks or raise max_memory",
        _ if neighbors.is_some() => "lower n_neighbors or n_landmarks, or raise max_memory",
        _ => "raise max_memory or fit fewer rows",
    };
    require!(
        need <= limit,
        Memory,
        "a fit of {n} rows needs {} of working memory, more than max_memory, {}; {remedy}",
        describe(need),
        describe(limit)
    );

    // Half the rows at most, what it takes to draw them, and the lists of single rows' moves.
    let samples = matrix(n / 2, width) + 40.0 * n as f64;
    let mut cramped = [f64::from(u8::from(need + samples > limit))];
    if settings.samples {
        worker.sum(&mut cramped)?;
    }
    let for_samples = cramped == [0.0];

    let on_caller = worker.is_distributed() || settings.index_callbacks.is_some();
    let several = settings.n_init > 1 || settings.n_refine != Some(0);
    let side_by_side = several
        && !on_caller
        && work < Problem::LARGE_PASS
        && need + per_run * (worker.threads() - 1) as f64 <= limit;
    let runs = if side_by_side { worker.threads() } else { 1 };
    if runs > 1 && worker.reserve(shared + per_run * runs as f64).is_ok() {
        return Ok(Room { runs_at_once: runs, for_samples });
    }
    worker.reserve(need).map_err(|error| {
        if exact { error.hinting("n_landmarks would need less") } else { error }
    })?;
    Ok(Room { runs_at_once: 1, for_samples })
}
