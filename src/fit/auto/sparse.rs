//! How sparse rows become the few coordinates that the candidates need.

use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{CellReader, Data, Sparse};
use crate::params::{Given, Options};

/// From this many columns, rows are taken for documents, baskets or cells, whose lengths say little.
const VOCABULARY: usize = 128;
/// The means of k clusters span k - 1 directions, but others may lead.
const COMPONENTS_PER_CLUSTER: usize = 2;

/// The options with what the caller has left open; None for dense rows.
pub fn completed(given: &Options, x: Data, worker: Worker) -> Result<Option<Options>> {
    let ((n, d), mut options) = (x.shape(), given.clone());
    let is_vocabulary = d >= VOCABULARY
        && !["scale", "metric", "geometry_weights"].iter().any(|name| given.is_set(name));
    let mut totals = [n as f64, f64::from(!(is_vocabulary && x.sparse().is_some_and(are_counts)))];
    worker.sum(&mut totals)?;
    if x.sparse().is_none() {
        return Ok(None);
    }
    if is_vocabulary {
        options.set("metric", Given::Word("cosine"))?;
        if totals[1] == 0.0 {
            options.set("scale", Given::Word("tfidf"))?;
        }
    }
    if !given.is_set("n_components") {
        let count = given.k.saturating_mul(COMPONENTS_PER_CLUSTER).min(d).min(totals[0] as usize);
        options.set("n_components", Given::Int(count.max(1) as i64))?;
    }
    Ok(Some(options))
}

fn are_counts(x: Sparse) -> bool {
    let (mut reader, is_count) =
        (CellReader::default(), |own: &f64| *own > 0.0 && own.fract() == 0.0);
    (0..x.shape().0).all(|row| reader.sparse(x, row).values.iter().all(is_count))
}
