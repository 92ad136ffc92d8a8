//! Clusterer handles: a method, its options, and fitting.

use std::ffi::{c_char, c_void};

use super::data::dataset;
use super::pointers::{create, destroy, handle, handle_mut, rows, slice, slot, text};
use super::{
    empty_cluster_closure, geomexp_data, geomexp_empty_cluster_fn, geomexp_index_fn,
    geomexp_kernel, geomexp_model, geomexp_progress_fn, geomexp_status, geomexp_sum_fn,
    geomexp_tie_fn, guard, index_closure, progress_closure, sum_closure, tie_closure,
};
use crate::api::fitted;
use crate::error::{Result, require};
use crate::exec::Ranks;
use crate::params::{Given, IndexCallbacks, Kind, Method, Options, kind_of};

/// A method and its options. Any number of threads may fit with one at once, but none while
/// another sets an option. A fit works from its own copy, so its callbacks may change or free the
/// clusterer. Models do not refer to it.
#[derive(Clone)]
pub struct geomexp_clusterer(pub(super) Options);

/// Set with `geomexp_clusterer_set_int`.
pub const GEOMEXP_OPTION_INT: i32 = 1;
/// Set with `geomexp_clusterer_set_double`.
pub const GEOMEXP_OPTION_DOUBLE: i32 = 2;
/// Set with `geomexp_clusterer_set_string`.
pub const GEOMEXP_OPTION_STRING: i32 = 3;
/// Set with `geomexp_clusterer_set_matrix`.
pub const GEOMEXP_OPTION_MATRIX: i32 = 4;

pub(super) unsafe fn new_clusterer(
    method: Method,
    k: usize,
    kernel: *const geomexp_kernel,
    out: *mut *mut geomexp_clusterer,
) -> geomexp_status {
    // SAFETY: passed on from the caller.
    guard(|| unsafe {
        let kernel = if method.has_kernel() { Some(handle("kernel", kernel)?.0) } else { None };
        create(out, || Options::new(method, k, kernel).map(geomexp_clusterer))
    })
}

unsafe fn change(
    clusterer: *mut geomexp_clusterer,
    edit: impl FnOnce(&mut Options) -> Result<()>,
) -> geomexp_status {
    // SAFETY: passed on from the caller.
    guard(|| edit(unsafe { &mut handle_mut("clusterer", clusterer)?.0 }))
}

/// Chooses the method. The mixture, which takes the options, meets graphs of neighbours, and the fit is an
/// ordinary model of the winner. The option `k_min` makes `k` the end of a range, and a `k` of 0 is from 1 to 10.
/// `geomexp_model_choices` says why the winner won, and the result "candidates" has a row for each: its
/// code, k, mean adjusted Rand index with the others, share of neighbours in other clusters, and whether it won.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_auto_new(
    k: usize,
    out: *mut *mut geomexp_clusterer,
) -> geomexp_status {
    let options = || Options::choosing_method(Some(k).filter(|&k| k > 0)).map(geomexp_clusterer);
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { create(out, options) })
}

/// k-means.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kmeans_new(
    k: usize,
    out: *mut *mut geomexp_clusterer,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_clusterer(Method::KMeans, k, std::ptr::null(), out) }
}

/// Geometric expectile clustering.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_expectile_new(
    k: usize,
    out: *mut *mut geomexp_clusterer,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_clusterer(Method::Expectile, k, std::ptr::null(), out) }
}

/// k-means in a kernel's feature space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_kmeans_new(
    k: usize,
    kernel: *const geomexp_kernel,
    out: *mut *mut geomexp_clusterer,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_clusterer(Method::KernelKMeans, k, kernel, out) }
}

/// Geometric expectile clustering in a kernel's feature space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_kernel_expectile_new(
    k: usize,
    kernel: *const geomexp_kernel,
    out: *mut *mut geomexp_clusterer,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { new_clusterer(Method::KernelExpectile, k, kernel, out) }
}

/// Writes the `GEOMEXP_OPTION_` type of the option `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_option_type(name: *const c_char, out: *mut i32) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        slot("out", out)?.set(match kind_of(&text("name", name)?)? {
            Kind::Int { .. } => GEOMEXP_OPTION_INT,
            Kind::Double { .. } => GEOMEXP_OPTION_DOUBLE,
            Kind::Choice(_) => GEOMEXP_OPTION_STRING,
            Kind::Matrix(_) => GEOMEXP_OPTION_MATRIX,
        });
        Ok(())
    })
}

/// Sets an option such as `n_init`, `max_iter`, `seed` or `n_threads`; docs/c-interface.md lists
/// them all. With every setter, an option that the method would ignore is an error at once;
/// combinations are checked by the fit, so the order of the calls does not matter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_int(
    clusterer: *mut geomexp_clusterer,
    name: *const c_char,
    value: i64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { change(clusterer, |clusterer| clusterer.set(&text("name", name)?, Given::Int(value))) }
}

/// Sets an option such as `index_radius` or `tol`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_double(
    clusterer: *mut geomexp_clusterer,
    name: *const c_char,
    value: f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        change(clusterer, |clusterer| clusterer.set(&text("name", name)?, Given::Double(value)))
    }
}

/// Sets an option such as `solver`, `index_radius_rule` or `init`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_string(
    clusterer: *mut geomexp_clusterer,
    name: *const c_char,
    value: *const c_char,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        change(clusterer, |clusterer| {
            clusterer.set(&text("name", name)?, Given::Word(&text("value", value)?))
        })
    }
}

/// Sets an option such as `init_centers` (k x d) or `geometry_weights` (1 x d), from a copy of `values`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_matrix(
    clusterer: *mut geomexp_clusterer,
    name: *const c_char,
    values: *const f64,
    rows: usize,
    cols: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        change(clusterer, |clusterer| {
            let name = text("name", name)?;
            kind_of(&name)?;
            clusterer.set(&name, Given::Matrix(self::rows(&name, values, rows, cols)?))
        })
    }
}

/// Starts the fit with its centres on these k rows, counted from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_init_rows(
    clusterer: *mut geomexp_clusterer,
    rows: *const usize,
    count: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        change(clusterer, |clusterer| clusterer.set_init_rows(count, || slice("rows", rows, count)))
    }
}

/// Reports each fit's progress to `callback`, which may cancel it. NULL clears it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_progress(
    clusterer: *mut geomexp_clusterer,
    callback: geomexp_progress_fn,
    user: *mut c_void,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        change(clusterer, |clusterer| {
            clusterer.progress = progress_closure(callback, user);
            Ok(())
        })
    }
}

/// Lets `update` set the indices after every move of the centres, for expectile clustering without a
/// kernel. `initial`, if not NULL, sets the first indices from the first centres and their nearest
/// rows; otherwise they are 0. The objective falls only if `update` does not raise it. With both
/// NULL, clears the strategy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_index_callback(
    clusterer: *mut geomexp_clusterer,
    update: geomexp_index_fn,
    initial: geomexp_index_fn,
    user: *mut c_void,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        change(clusterer, |clusterer| {
            require!(
                update.is_some() || initial.is_none(),
                Null,
                "update is NULL, but initial is not"
            );
            let initial = index_closure(initial, user);
            clusterer.set_index_callbacks(
                index_closure(update, user).map(|update| IndexCallbacks { update, initial }),
            )
        })
    }
}

/// Lets `callback` make every assignment of a fit, in place of the option `tie_break`, for k-means and
/// expectile clustering without a kernel. Predictions do not use it. NULL clears it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_tie_callback(
    clusterer: *mut geomexp_clusterer,
    callback: geomexp_tie_fn,
    user: *mut c_void,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        change(clusterer, |clusterer| clusterer.set_tie_callback(tie_closure(callback, user)))
    }
}

/// Lets `callback` move the clusters when an assignment leaves one empty, in place of the option
/// `empty_cluster`, for k-means and expectile clustering without a kernel. The rows are then assigned
/// again. The fit fails if a cluster is still empty after 2 k + 100 such rounds. NULL clears it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_empty_cluster_callback(
    clusterer: *mut geomexp_clusterer,
    callback: geomexp_empty_cluster_fn,
    user: *mut c_void,
) -> geomexp_status {
    let callback = empty_cluster_closure(callback, user);
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { change(clusterer, |clusterer| clusterer.set_empty_cluster_callback(callback)) }
}

/// Makes each fit collective: all `size` ranks call it with the same options and their own rows, and
/// `sum` adds across them. A rank may have no rows, and `x` NULL. Rows are numbered across the ranks
/// in order. Every rank gets the same model with the labels and losses of its own rows, or the same
/// error. NULL for `sum` clears this. geomexp_mpi.h supplies `sum` for MPI.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_set_ranks(
    clusterer: *mut geomexp_clusterer,
    rank: i32,
    size: i32,
    sum: geomexp_sum_fn,
    user: *mut c_void,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        change(clusterer, |clusterer| {
            clusterer.ranks =
                sum_closure(sum, user).map(|sum| Ranks::new(rank, size, sum)).transpose()?;
            Ok(())
        })
    }
}

/// Frees a clusterer. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_clusterer_free(clusterer: *mut geomexp_clusterer) {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { destroy(clusterer) }
}

/// `geomexp_fit` on a view. The model keeps its names of the columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_fit_data(
    clusterer: *const geomexp_clusterer,
    data: *const geomexp_data,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        // Even a NULL pointer is found within the fit, so that the other ranks hear of it.
        let x = slot("out", out).and_then(|_| dataset(data));
        let model = fitted(&handle("clusterer", clusterer)?.0, x)?;
        create(out, || Ok(geomexp_model::new(model)))
    })
}
