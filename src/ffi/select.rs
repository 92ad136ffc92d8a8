//! Questions that take many fits.

use std::ffi::c_char;

use super::data::dataset;
use super::pointers::{handle, output, rows, slice, slot};
use super::{geomexp_clusterer, geomexp_data, geomexp_model, geomexp_status, guard};
use crate::api::{Clusterer, Model};
use crate::data::checks::{MAX_CLUSTERS, check_width};
use crate::error::{Result, require};
use crate::exec::memory;
use crate::select::suggestion::{SweepRow, suggested_k};
use crate::select::sweep::Measures;

/// A sweep measures the mean silhouette, whose time grows as n^2.
pub const GEOMEXP_MEASURE_SILHOUETTE: i32 = 1;
/// A sweep measures the stability.
pub const GEOMEXP_MEASURE_STABILITY: i32 = 2;
/// The columns of a sweep: k, objective, silhouette, stability, index_radius, criterion and structure.
pub const GEOMEXP_SWEEP_COLUMNS: usize = 7;

/// What `geomexp_evidence` writes: has_structure, p_value, leak, reference_leak, mixture_k, stability and
/// reference_stability.
pub const GEOMEXP_EVIDENCE_VALUES: usize = 7;

fn cells_of(row: SweepRow) -> [f64; GEOMEXP_SWEEP_COLUMNS] {
    [
        row.k as f64,
        row.objective,
        row.silhouette,
        row.stability,
        row.index_radius,
        row.criterion,
        row.structure,
    ]
}

fn row_of(cells: &[f64; GEOMEXP_SWEEP_COLUMNS]) -> Result<SweepRow> {
    let [k, objective, silhouette, stability, index_radius, criterion, structure] = *cells;
    require!(
        k.fract() == 0.0 && (1.0..=MAX_CLUSTERS as f64).contains(&k),
        Argument,
        "table has k = {k:?}; it must be a whole number from 1 to {MAX_CLUSTERS}"
    );
    Ok(SweepRow {
        k: k as usize,
        objective,
        silhouette,
        stability,
        index_radius,
        criterion,
        structure,
    })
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
/// was not measured, and fills the row of a k that has too few distinct rows, unless all have. Where there is no
/// criterion and 1 is among `ks`, structure is `geomexp_evidence`'s verdict on the best of the other k, in every row.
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
/// the lowest "criterion"; k = 1, if the "evidence" shows no structure; the highest "silhouette"; the highest
/// "stability", of equals the largest k; or the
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

/// How sure the clusters are of a `model` that `clusterer` fitted to `data`. `n_references` tables, at least 19, are
/// drawn from one population with the data's correlations, skew, ties and holes, and clustered in the same way.
///
/// A leak is the share of rows' near neighbours that lie in another cluster, over the share of all rows that do;
/// p_value is the chance that a reference leaks as little. has_structure is 1 if that is at most 0.05, or a default
/// mixture finds more than one distinct cluster. Stabilities come from 10 fits to halves of the rows: the mean
/// adjusted Rand index between them, and in `cluster_stability` each cluster's mean Jaccard index with the one most
/// like it. What needs two clusters is NaN for a model of one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_evidence(
    clusterer: *const geomexp_clusterer,
    model: *const geomexp_model,
    data: *const geomexp_data,
    n_references: usize,
    values: *mut f64,
    len: usize,
    cluster_stability: *mut f64,
    cluster_len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (clusterer, x) = (Clusterer(handle("clusterer", clusterer)?.0), dataset(data)?);
        let model = Model((*handle("model", model)?.0).clone());
        let values = output("values", values, len, GEOMEXP_EVIDENCE_VALUES)?;
        let clusters =
            output("cluster_stability", cluster_stability, cluster_len, model.n_clusters())?;
        let own = clusterer.evidence(&model, x, n_references)?;
        values.fill([
            own.has_structure.into(),
            own.p_value,
            own.leak,
            own.reference_leak,
            own.mixture_k as f64,
            own.stability,
            own.reference_stability,
        ]);
        clusters.fill(own.cluster_stability);
        Ok(())
    })
}
