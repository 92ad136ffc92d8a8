//! How far each cluster's tail reaches.

use super::distances::own_diagonal;
use crate::data::trim::OUTLIER;
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory;
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::space::Ties;
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::numeric::linalg::Data;

/// For each cluster, the largest distance of its rows from the centre over the median one.
pub fn tail_ratios(model: &Fitted, x: Data, worker: Worker) -> Result<Vec<f64>> {
    let diagonal = own_diagonal(model, x, worker)?;
    let new = NewRows { x, diagonal: diagonal.as_deref() };
    model.check_form(new, true)?;
    let threshold = model.trim_threshold.unwrap_or(f64::INFINITY);
    let mut rows = memory::zeroed::<(u32, f64)>(x.shape().0)?;
    let task = |new: NewRows, out: &mut [(u32, f64)]| {
        for (out, residuals) in
            out.iter_mut().zip(model.predictor.residuals(new)?.chunks(model.k()))
        {
            let label =
                Ties::Lowest.choose(0, residuals.iter().map(|&[square, p]| cost(square, p))).0;
            let [square, p] = residuals[label as usize];
            let loss = model.method.loss_unit() * cost(square, p);
            *out = (if loss > threshold { OUTLIER } else { label }, square.sqrt());
        }
        Ok(())
    };
    model.for_directions(new, &mut rows, 1, worker, task, |own| own[0].0 = OUTLIER)?;
    rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));

    let mut ratios = vec![f64::NAN; model.k()];
    for members in rows.chunk_by(|a, b| a.0 == b.0).filter(|members| members[0].0 != OUTLIER) {
        let count = members.len();
        let (label, largest) = members[count - 1];
        let median = f64::midpoint(members[(count - 1) / 2].1, members[count / 2].1);
        ratios[label as usize] = if largest == 0.0 { 1.0 } else { largest / median };
    }
    Ok(ratios)
}
