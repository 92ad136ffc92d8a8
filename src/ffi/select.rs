//! Questions that take many fits.

use std::ffi::c_char;

use super::data::dataset;
use super::pointers::{handle, output, rows, slice, slot};
use super::{geomexp_clusterer, geomexp_data, geomexp_status, guard};
use crate::api::Clusterer;
use crate::data::checks::{MAX_CLUSTERS, check_width};
use crate::error::{Result, require};
use crate::exec::memory;
use crate::select::suggestion::suggested_k;
use crate::select::sweep::{Measures, SweepRow};

/// A sweep measures the mean silhouette, whose time grows as n^2.
pub const GEOMEXP_MEASURE_SILHOUETTE: i32 = 1;
/// A sweep measures the stability.
pub const GEOMEXP_MEASURE_STABILITY: i32 = 2;
/// The columns of a sweep: k, objective, silhouette, stability, index_radius and criterion.
pub const GEOMEXP_SWEEP_COLUMNS: usize = 6;

fn cells_of(row: SweepRow) -> [f64; GEOMEXP_SWEEP_COLUMNS] {
    [row.k as f64, row.objective, row.silhouette, row.stability, row.index_radius, row.criterion]
}

fn row_of(cells: &[f64; GEOMEXP_SWEEP_COLUMNS]) -> Result<SweepRow> {
    let [k, objective, silhouette, stability, index_radius, criterion] = *cells;
    require!(
        k.fract() == 0.0 && (1.0..=MAX_CLUSTERS as f64).contains(&k),
        Argument,
        "table has k = {k:?}; it must be a whole number from 1 to {MAX_CLUSTERS}"
    );
    Ok(SweepRow { k: k as usize, objective, silhouette, stability, index_radius, criterion })
}

/// `geomexp_stability` on a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_stability_data(
    clusterer: *const geomexp_clusterer,
    data: *const geomexp_data,
    n_fits: usize,
    fraction: f64,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (clusterer, x) = (Clusterer(handle("clusterer", clusterer)?.0), dataset(data)?);
        slot("out", out)?.set(clusterer.stability(x, None, n_fits, fraction)?);
        Ok(())
    })
}

/// Fits each of `count` numbers of clusters in place of the clusterer's own, from its seed, and writes a row
/// of `GEOMEXP_SWEEP_COLUMNS` for each. `measures` is a sum of `GEOMEXP_MEASURE_` codes; `n_fits` and `fraction`
/// are as for `geomexp_stability`. The criterion is the one that a mixture chooses its k by. NaN stands for what
/// was not measured, and fills the row of a k that has too few distinct rows, unless all have.
///
/// Where a fit would choose its radius, or its components of curves, every k gets the lower median of the
/// choices, so that the rows compare. The clusterer's progress callback follows the whole sweep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_sweep_k(
    clusterer: *const geomexp_clusterer,
    data: *const geomexp_data,
    ks: *const usize,
    count: usize,
    measures: i32,
    n_fits: usize,
    fraction: f64,
    table: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (clusterer, x) = (Clusterer(handle("clusterer", clusterer)?.0), dataset(data)?);
        let table =
            output("table", table, len, check_width("table", count, GEOMEXP_SWEEP_COLUMNS)?)?;
        require!(
            measures & !(GEOMEXP_MEASURE_SILHOUETTE | GEOMEXP_MEASURE_STABILITY) == 0,
            Argument,
            "measures is {measures}; it must be a sum of GEOMEXP_MEASURE_ codes"
        );
        let measures = Measures {
            silhouette: measures & GEOMEXP_MEASURE_SILHOUETTE != 0,
            stability: (measures & GEOMEXP_MEASURE_STABILITY != 0).then_some((n_fits, fraction)),
        };
        let ks = memory::copied(slice("ks", ks, count)?)?;
        table.fill(clusterer.sweep_k(x, &ks, measures)?.into_iter().flat_map(cells_of));
        Ok(())
    })
}

/// The k that `count` rows of a sweep favour. `*rule` is static text, and the first of these that they have:
/// the lowest "criterion"; the highest "silhouette"; the highest "stability", of equals the largest k; or the
/// "elbow", where the objective lies furthest below the line between its ends. That needs three values of k:
/// with fewer, the status is `GEOMEXP_ERROR_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_suggested_k(
    table: *const f64,
    count: usize,
    k: *mut usize,
    rule: *mut *const c_char,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (k, rule) = (slot("k", k)?, slot("rule", rule)?);
        let cells = if count == 0 {
            &[]
        } else {
            rows("table", table, count, GEOMEXP_SWEEP_COLUMNS)?.values
        };
        let rows = cells.as_chunks().0.iter().map(row_of).collect::<Result<Vec<_>>>()?;
        let (best, by) = suggested_k(&rows)?;
        k.set(best);
        rule.set(by.name().as_ptr());
        Ok(())
    })
}
