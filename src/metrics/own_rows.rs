//! Whether some rows are those that a model was fitted to.

use super::distances::own_diagonal;
use crate::error::{Error, ErrorKind, Result, require};
use crate::exec::Worker;
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::numeric::linalg::{Data, spans};

/// Losses this close, as a share of their own and the mean, are equal. It lets through another
/// machine's rounding, and data that were written as text in full.
const TOLERANCE: f64 = 1e-7;
/// Losses held at a time.
const BATCH_VALUES: usize = 1 << 18;

/// A model keeps no rows, so each is known by its label and its loss.
pub fn check_rows(model: &Fitted, x: Data, worker: Worker) -> Result<()> {
    let (outcome, k) = (&model.outcome, model.k());
    let n = outcome.labels.len();
    require!(n > 0, Unsupported, "this model keeps no results for the rows of its fit");
    require!(
        x.shape().0 == n,
        Shape,
        "x has {} rows, but the model was fitted to {n}",
        x.shape().0
    );
    let diagonal = own_diagonal(model, x, worker)?;
    model.check_form(NewRows { x, diagonal: diagonal.as_deref() }, true)?;
    model.check_values(x, worker)?;
    let weight: f64 = outcome.totals.iter().map(|own| own.weight).sum();
    let mean = outcome.totals.iter().map(|own| own.loss.abs()).sum::<f64>() / weight;
    for rows in spans(0..n, BATCH_VALUES.div_ceil(k)) {
        let diagonal = diagonal.as_ref().map(|own| &own[rows.clone()]);
        let new = NewRows { x: x.slice(rows.clone()), diagonal };
        for (row, losses) in rows.zip(model.losses(new, worker)?.chunks(k)) {
            let (kept, lowest) =
                (outcome.row_losses[row], losses.iter().copied().fold(f64::INFINITY, f64::min));
            // An outlier has no cluster, and keeps its lowest loss.
            let own = losses.get(outcome.labels[row] as usize).copied().unwrap_or(lowest);
            let slack = TOLERANCE * (kept.abs() + mean);
            if own - lowest > slack {
                return Err(differs(row, "it is nearer to another cluster than to its label's"));
            }
            if (own - kept).abs() > slack {
                return Err(differs(row, &format!("its loss is {own:?}, and was {kept:?}")));
            }
        }
    }
    Ok(())
}

fn differs(row: usize, cause: &str) -> Error {
    Error::positioned(ErrorKind::Argument, |base| {
        format!("row {} is not the one that the fit had there: {cause}", row + base)
    })
}
