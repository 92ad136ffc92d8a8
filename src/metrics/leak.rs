//! How often a row's nearest neighbours are in other clusters. It is near 0 where a gap parts them,
//! whatever their shapes.

use super::distances::Points;
use crate::error::Result;
use crate::exec::Worker;
use crate::model::Fitted;
use crate::numeric::linalg::{Data, Matrix};
use crate::spectral::Index;

/// Few enough for a cluster of a dozen rows.
const NEIGHBORS: usize = 5;
/// The rows whose neighbours are sought. All may be neighbours.
const MOST_ASKED: usize = 1024;

/// The share of neighbours whose label differs, by the model's distances before any kernel.
pub fn leak(model: &Fitted, x: Data, labels: &[u32], worker: Worker) -> Result<f64> {
    let (points, n) = (seen_by(model, x, worker)?, x.shape().0);
    let (count, stride) = (NEIGHBORS.min(n - 1), n.div_ceil(MOST_ASKED));
    let asked = points.rows().select((0..n).step_by(stride))?;
    let mut strangers = 0;
    Index::new(points.rows())?.search(asked.rows(), count + 1, |at, nearest| {
        let others = nearest.iter().map(|own| own.point as usize).filter(|&row| row != at * stride);
        strangers += others.take(count).filter(|&row| labels[row] != labels[at * stride]).count();
    })?;
    Ok(strangers as f64 / (count * asked.n).max(1) as f64)
}

/// A mixture sees only the columns that part its clusters.
fn seen_by(model: &Fitted, x: Data, worker: Worker) -> Result<Matrix> {
    if model.kernel().is_some() {
        return model.coordinates(x, worker);
    }
    let mut points = Points::new(Some(model), x, worker)?.x.data().to_matrix()?;
    if let Some(telling) = model.numbers("telling_columns") {
        points.values.iter_mut().zip(telling.iter().cycle()).for_each(|(cell, flag)| *cell *= flag);
    }
    Ok(points)
}
