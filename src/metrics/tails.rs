//! How far each cluster's tail reaches.

use super::distances::check_square;
use crate::error::Result;
use crate::input::check_within;
use crate::kernel::LARGEST_KERNEL_VALUE;
use crate::matrix::{Data, Rows};
use crate::memory;
use crate::model::predict::NewRows;
use crate::model::{Embedding, Model};
use crate::space::{Ties, cost};
use crate::team::Worker;

/// For each cluster, the largest distance of its rows from the centre over the median one.
pub fn tail_ratios(model: &Model, x: Rows, worker: Worker) -> Result<Vec<f64>> {
    let diagonal = match &model.embedding {
        Embedding::Exact(exact) if exact.basis.kernel.is_precomputed() => {
            check_square(x)?;
            check_within("x", x, LARGEST_KERNEL_VALUE, worker)?;
            Some(exact.basis.kernel.diagonal(x, worker)?)
        }
        _ => None,
    };
    let new = NewRows { x: Data::Double(x), diagonal: diagonal.as_deref() };
    model.check_form(new, true)?;
    let mut rows = memory::zeroed::<(u32, f64)>(x.n)?;
    model.for_residuals(new, &mut rows, 1, worker, |residuals, out| {
        let label = Ties::Lowest.choose(0, residuals.iter().map(|&[square, p]| cost(square, p))).0;
        out[0] = (label, residuals[label as usize][0].sqrt());
    })?;
    rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));

    let mut ratios = vec![f64::NAN; model.clusters.k()];
    for members in rows.chunk_by(|a, b| a.0 == b.0) {
        let count = members.len();
        let (label, largest) = members[count - 1];
        let median = f64::midpoint(members[(count - 1) / 2].1, members[count / 2].1);
        ratios[label as usize] = if largest == 0.0 { 1.0 } else { largest / median };
    }
    Ok(ratios)
}
