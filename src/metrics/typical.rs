//! The series that stand best for each cluster.

use crate::error::{Result, fault, require};
use crate::exec::{Worker, memory};
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::numeric::linalg::{Data, Matrix, add_scaled, squared_distance};
use crate::transform::Mapped;
use crate::transform::curves::Curves;

/// For each cluster, up to `count` of the rows that the model puts in it: those nearest to their
/// mean, the nearest first. Losses would not do, since under the neighbour kernel they are all alike.
pub fn typical_series(
    model: &Fitted,
    x: Data,
    count: usize,
    worker: Worker,
) -> Result<Vec<Vec<usize>>> {
    let curves = model.transforms.find::<Curves>().ok_or_else(|| {
        fault!(
            Unsupported,
            "only a model of smoothed curves or of series' features has typical series"
        )
    })?;
    require!(count > 0, Argument, "the number of typical series is 0; it must be at least 1");
    let labels = model.predict(NewRows { x, diagonal: None }, worker)?;
    let mapped = Mapped::Borrowed(x).through(curves, worker)?.into_doubles()?;
    let (rows, k) = (mapped.rows(), model.k());
    // An outlier is in no cluster.
    let members = || labels.iter().map(|&label| label as usize).enumerate().filter(|own| own.1 < k);
    let (mut means, mut sizes) = (Matrix::zeros(k, rows.d)?, memory::zeroed::<f64>(k)?);
    members().for_each(|(_, cluster)| sizes[cluster] += 1.0);
    for (i, cluster) in members() {
        add_scaled(means.row_mut(cluster), 1.0 / sizes[cluster], rows.row(i));
    }
    let mut ranked = Vec::new();
    memory::grow(&mut ranked, rows.n)?;
    let distance = |i, cluster| squared_distance(rows.row(i), means.row(cluster));
    ranked.extend(members().map(|(i, cluster)| (distance(i, cluster), i, cluster)));
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    memory::probe(16.0 * rows.n as f64 + 24.0 * k as f64)?;
    let mut typical = vec![Vec::new(); k];
    for (_, i, cluster) in ranked {
        if typical[cluster].len() < count {
            typical[cluster].push(i);
        }
    }
    Ok(typical)
}
