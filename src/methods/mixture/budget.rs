//! How much memory a mixture will need, worked out before it allocates any.

use super::parameters::MAX_WIDTH;
use super::pass::tile::TILE;
use super::pass::{BYTES_PER_ROW, bytes_per_run};
use super::search::pilot::most_rows;
use super::search::{most_columns, starts};
use super::settings::Settings;
use super::sums::LANES;
use crate::data::schema::Schema;
use crate::exec::memory::matrix_bytes;

/// Of a cell of the pilot: itself, its place in the survey, and its copies while gaps are sought.
const BYTES_PER_CELL: f64 = 112.0;
/// The designs that a search holds at once.
const DESIGNS: usize = 4;

/// For `n` of this rank's rows, out of `total`, that have `d` columns once they are transformed.
pub fn bytes(
    settings: &Settings,
    (n, total): (usize, usize),
    d: usize,
    has_holes: bool,
    threads: usize,
) -> f64 {
    let (k, m) = (settings.k, d.min(most_columns(settings)).min(MAX_WIDTH));
    let kept = if settings.k_min < k { 2.0 } else { 1.0 };
    let (pilot, runs) = (most_rows(k, d).min(total) as f64, threads.min(starts(settings)));
    let copies = 8.0 * (m + 8) as f64 * (DESIGNS + 2 * runs) as f64;
    let search = pilot * (BYTES_PER_CELL * d as f64 + copies + 4.0 * starts(settings) as f64);
    // Two mixtures in a run, and each thread's sums, have a matrix for every lane; a tile, its fills.
    let lanes =
        (k.next_multiple_of(LANES) * m * ((2 * runs + threads) * m + threads * TILE)) as f64;
    let holes = if has_holes { 8.0 * lanes } else { 0.0 };
    kept * BYTES_PER_ROW * n as f64 + search + runs as f64 * bytes_per_run(n, m, k, threads) + holes
}

/// What a table's categories add: their indicators in the pilot's views, and each run's probabilities
/// and counts of every level.
pub fn for_levels(settings: &Settings, schema: &Schema, total_rows: usize, threads: usize) -> f64 {
    const COPIES: usize = 48;
    let pilot = most_rows(settings.k, schema.fields.len()).min(total_rows);
    let indicators = schema.categories().map(|(_, own)| own.width() + 1).sum();
    let run = 3.0 * matrix_bytes(pilot, indicators)
        + matrix_bytes(COPIES * settings.k, schema.n_levels());
    threads.min(starts(settings)) as f64 * run
}
