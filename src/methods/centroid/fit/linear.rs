//! The linear kernel's features are the rows themselves, so its fit is the plain one. As under any
//! kernel, the model reports its vectors as weights on the rows.

use std::sync::Arc;

use super::coordinates;
use super::searching::Job;
use crate::data::moments::{self, Moment};
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::kernel::Kernel;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::predictor::linear::LinearKernel;
use crate::methods::centroid::predictor::nearest::Nearest;
use crate::model::Fitted;
use crate::numeric::linalg::{Data, Matrix, add_scaled, dot};
use crate::transform::Transform;
use crate::transform::landmarks::Landmarks;

/// A centre this near to its cluster's mean, in squared standard deviations, is that mean.
const ROUNDING: f64 = 1e-20;

pub fn search(job: &Job, worker: Worker) -> Result<Fitted> {
    let model = coordinates::search(job, worker)?;
    let (x, clusters) = (job.prepared.x.data(), model.predictor.clusters());
    let weights = on_rows(clusters, x, &model.outcome.labels, &job.input.sample, worker.silent())?;
    let nearest = Nearest::new(clusters.clone(), model.method);
    Ok(Fitted { predictor: Arc::new(LinearKernel { nearest, weights }), ..model })
}

/// Each centre as the mean of its rows, plus differences between rows for what it lies from that;
/// each index as such differences. So the weights hold for the rows in any origin and units.
fn on_rows(
    clusters: &Clusters,
    x: Data,
    labels: &[u32],
    sample: &Sample,
    worker: Worker,
) -> Result<Clusters> {
    let ((n, d), k) = (x.shape(), clusters.k());
    let own = moments::of_clusters(x, labels, k, sample, worker)?;
    let mut weights = Clusters::without_lean(Matrix::zeros(k, n)?)?;
    for (i, j) in labels.iter().map(|&j| j as usize).enumerate().filter(|&(_, j)| j < k) {
        let share = sample.weight(i) / sample.heaviest / own[j * d].weight;
        weights.centers.row_mut(j)[i] = if sample.weight(i) > 0.0 { share } else { 0.0 };
    }

    // In standard units, a column of small values keeps its digits beside one of large values.
    let columns = moments::of_columns(x, sample, worker)?;
    let unit = |own: &Moment| if own.squares > 0.0 { own.variance().sqrt().recip() } else { 0.0 };
    let units = Vec::from_iter(columns.iter().map(unit));
    let standardise = |vectors: &mut Matrix| {
        vectors.values.iter_mut().zip(units.iter().cycle()).for_each(|(value, unit)| *value *= unit)
    };
    let mut offsets = clusters.centers.clone();
    offsets.values.iter_mut().zip(&own).for_each(|(center, own)| *center -= own.mean);
    offsets.append(clusters.indices.rows());
    standardise(&mut offsets);
    let (of_centers, of_indices) = offsets.values.split_at(k * d);
    if dot(of_centers, of_centers) <= ROUNDING && of_indices.iter().all(|&entry| entry == 0.0) {
        return Ok(weights);
    }

    let origin = (0..n).find(|&i| sample.weight(i) > 0.0).unwrap_or(0);
    let (mut rows, first) = (x.to_matrix()?, x.select(origin..origin + 1)?);
    rows.values.chunks_mut(d).for_each(|row| add_scaled(row, -1.0, &first.values));
    standardise(&mut rows);
    if rows.values.iter().enumerate().all(|(at, value)| value * sample.weight(at / d) == 0.0) {
        return Ok(weights);
    }
    let (spanning, _) =
        Landmarks::choose(&Kernel::Linear, rows.rows(), sample, d.min(n), 0, worker)?;
    let amounts = spanning.unmap(&spanning.map(offsets.rows())?)?;
    let vectors = weights.centers.values.chunks_mut(n).chain(weights.indices.values.chunks_mut(n));
    for (vector, amounts) in vectors.zip(amounts.values.chunks(amounts.d)) {
        spanning.rows.iter().zip(amounts).for_each(|(&row, amount)| vector[row] += amount);
        vector[origin] -= amounts.iter().sum::<f64>();
    }
    Ok(weights)
}
