//! What a model makes of new rows.

use std::ffi::{c_char, c_void};

use super::data::dataset;
use super::pointers::{create, handle, output, text};
use super::{
    geomexp_data, geomexp_model, geomexp_progress_fn, geomexp_status, guard, progress_closure,
};
use crate::api::{judging, updated};
use crate::data::dataset::Dataset;
use crate::error::{Result, fault, quoted};
use crate::exec::Worker;
use crate::model::Fitted;
use crate::model::predictor::NewRows;

/// Numbers that a model has for each new row.
struct Query {
    name: &'static str,
    width: fn(&Fitted) -> usize,
    answer: fn(&Fitted, NewRows, Worker) -> Result<Vec<f64>>,
}

static QUERIES: [Query; 8] = [
    Query {
        name: "cells",
        width: |model| model.d,
        answer: |model, new, _| {
            model.check_form(new, false)?;
            Ok(new.x.to_matrix()?.values)
        },
    },
    Query { name: "typicality", width: |_| 1, answer: Fitted::typicality },
    Query { name: "blame", width: |model| model.d, answer: Fitted::blame },
    Query { name: "losses", width: Fitted::k, answer: Fitted::losses },
    Query {
        name: "probabilities",
        width: Fitted::k,
        answer: |model, new, worker| model.probabilities(new.x, worker),
    },
    Query {
        name: "log_density",
        width: |_| 1,
        answer: |model, new, worker| model.log_densities(new.x, worker),
    },
    Query {
        name: "filled",
        width: |model| model.d,
        answer: |model, new, worker| Ok(model.filled(new.x, worker)?.values),
    },
    Query {
        name: "transform",
        width: |model| model.transforms.before_kernel().width(model.d),
        answer: |model, new, worker| Ok(model.coordinates(new.x, worker)?.values),
    },
];

impl Query {
    fn named(name: &str) -> Result<&'static Self> {
        QUERIES.iter().find(|query| query.name == name).ok_or_else(|| {
            let names = QUERIES.each_ref().map(|query| query.name).join(", ");
            fault!(Argument, "name is {}; it must be one of {names}", quoted(name))
        })
    }

    unsafe fn write(&self, model: &Fitted, x: &Dataset, out: *mut f64, len: usize) -> Result<()> {
        let needed = x.n_rows().saturating_mul((self.width)(model));
        // SAFETY: passed on from the caller.
        let out = unsafe { output("out", out, len, needed)? };
        out.fill(model.on_rows(x, |new, worker| (self.answer)(model, new, worker))?);
        Ok(())
    }
}

/// `geomexp_predict_values` for a caller who knows the width, and so must give a buffer.
pub(super) unsafe fn values(
    model: *const geomexp_model,
    data: &geomexp_data,
    name: &str,
    (out, len): (*mut f64, usize),
) -> geomexp_status {
    // SAFETY: passed on from the caller.
    guard(|| unsafe {
        Query::named(name)?.write(&handle("model", model)?.0, &dataset(data)?, out, len)
    })
}

/// `geomexp_predict` on a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_data(
    model: *const geomexp_model,
    data: *const geomexp_data,
    labels: *mut i32,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x) = (handle("model", model)?.0, dataset(data)?);
        let out = output("labels", labels, len, x.n_rows())?;
        let labels = model.on_rows(&x, |new, worker| model.predict(new, worker))?;
        out.fill(labels.into_iter().map(u32::cast_signed));
        Ok(())
    })
}

/// `geomexp_predict_top` on a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_top_data(
    model: *const geomexp_model,
    data: *const geomexp_data,
    m: usize,
    labels: *mut i32,
    losses: *mut f64,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x) = (handle("model", model)?.0, dataset(data)?);
        model.check_top_count(m)?;
        let needed = x.n_rows().saturating_mul(m);
        let labels = output("labels", labels, len, needed)?;
        let losses = output("losses", losses, len, if losses.is_null() { 0 } else { needed })?;
        let top = model.on_rows(&x, |new, worker| model.top(new, m, worker))?;
        labels.fill(top.iter().map(|ranked| ranked.1.cast_signed()));
        losses.fill(top.iter().map(|ranked| ranked.0));
        Ok(())
    })
}

/// Writes n x `width` numbers for the rows of a view. `name` is "losses", "probabilities", "log_density",
/// "typicality", "filled" or "transform", as the functions of those names give; "cells", the model's columns, coded
/// as in its fit; or "blame": how much less strange a row would be with each cell put right, as shares that add up
/// to 1, or all 0. With `out` NULL, only reports the width; otherwise `width` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_predict_values(
    model: *const geomexp_model,
    data: *const geomexp_data,
    name: *const c_char,
    out: *mut f64,
    len: usize,
    width: *mut usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, query) = (handle("model", model)?.0, Query::named(&text("name", name)?)?);
        let width = output("width", width, 1, usize::from(out.is_null() || !width.is_null()))?;
        if !out.is_null() {
            query.write(&model, &dataset(data)?, out, len)?;
        }
        width.set((query.width)(&model));
        Ok(())
    })
}

/// How well the model fits the rows of a view, by their weights; higher is better. For a mixture, the mean
/// log density. Otherwise minus the objective there, outliers included, with each loss scaled by how much
/// more room its cluster's index makes, so that scores compare across radii.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_score(
    model: *const geomexp_model,
    data: *const geomexp_data,
    out: *mut f64,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, out) = (handle("model", model)?.0, output("out", out, 1, 1)?);
        out.set(judging::score(&model, &dataset(data)?)?);
        Ok(())
    })
}

/// `geomexp_model_update_with_progress` on a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_model_update_data(
    model: *const geomexp_model,
    data: *const geomexp_data,
    progress: geomexp_progress_fn,
    user: *mut c_void,
    out: *mut *mut geomexp_model,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (model, x) = (handle("model", model)?.0, dataset(data)?);
        create(out, || {
            updated(&model, &x, progress_closure(progress, user)).map(geomexp_model::new)
        })
    })
}
