//! How well a model fits some rows, in a way that compares across the options of its method.

use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::kernel::{Basis, Kernel, gram};
use crate::methods::centroid::loss::log_volume;
use crate::model::Fitted;
use crate::model::predictor::{NewRows, Ranked};
use crate::numeric::linalg::dense::product;
use crate::numeric::linalg::{CellReader, Sparse, spans};
use crate::numeric::linalg::{Data, Matrix, add_scaled, dot};
use crate::numeric::simd::lookup::Lookup;
use crate::params::Method;
use crate::transform::Mapped;

/// So many rows show the effective dimension, up to the few dozen past which it hardly matters.
const ROWS_USED: usize = 256;

/// Higher is better. For a mixture, the mean log density; otherwise minus the objective on these rows,
/// with each loss scaled as if its cluster had the volume of one that does not lean.
pub fn score(model: &Fitted, new: NewRows, weights: Option<&[f64]>, worker: Worker) -> Result<f64> {
    let sample = Sample::new(new.x.shape().0, weights, worker)?;
    let share = |row: usize| sample.weight(row) / sample.total_weight;
    if model.method == Method::Mixture {
        let logs = model.log_densities(new.x, worker)?;
        return Ok(logs.iter().enumerate().map(|(row, log)| share(row) * log).sum());
    }
    let (top, radii) = (model.top(new, 1, worker)?, radii(model));
    let mut factors = vec![if model.method.leans() { 1.0 } else { sample.total_weight }; model.k()];
    if radii.iter().any(|&radius| radius > 0.0) {
        let dimension = dimension(model, new.x, &top, &sample, worker)?;
        let factor = |&radius: &f64| libm::exp(2.0 * log_volume(radius, dimension) / dimension);
        factors = radii.iter().map(factor).collect();
    }
    let losses =
        top.iter().enumerate().map(|(row, &(loss, j))| share(row) * loss * factors[j as usize]);
    Ok(-losses.sum::<f64>())
}

/// The length of each index. Those in a kernel's feature space all follow the best response.
fn radii(model: &Fitted) -> Vec<f64> {
    let indices = &model.predictor.clusters().indices;
    let length = |j: usize| dot(indices.row(j), indices.row(j)).sqrt().min(1.0_f64.next_down());
    match model.predictor.kernel() {
        Some(_) => vec![model.outcome.radius; model.k()],
        None => (0..model.k()).map(length).collect(),
    }
}

/// `tr(S)^2 / tr(S^2)`, with `S` the covariance within the clusters of some evenly spaced rows.
fn dimension(
    model: &Fitted,
    x: Data,
    top: &[Ranked],
    sample: &Sample,
    worker: Worker,
) -> Result<f64> {
    let weighty = || (0..sample.n).filter(|&row| sample.weight(row) > 0.0);
    let rows = Vec::from_iter(weighty().step_by(weighty().count().div_ceil(ROWS_USED)));
    let weights = Vec::from_iter(rows.iter().map(|&row| sample.weight(row) / sample.heaviest));
    let labels = Vec::from_iter(rows.iter().map(|&row| top[row].1 as usize));
    let picked = x.sparse().map(|x| x.pick(rows.iter().copied())).transpose()?;
    let mapped = match &picked {
        Some(picked) => model.transforms.apply(Data::Sparse(picked.rows()), worker)?,
        None => Mapped::Owned(model.transforms.map(x.select(rows.iter().copied())?.rows())?),
    };
    let centered = |products: Matrix| {
        let half = residuals(products, &labels, &weights, model.k())?;
        let transposed =
            Matrix { values: half.rows().view().t().iter().copied().collect(), ..half };
        residuals(transposed, &labels, &weights, model.k())
    };
    let products = match (mapped.data(), model.predictor.kernel()) {
        (Data::Sparse(points), _) => centered(inner_products(points)?)?,
        (points, None | Some(Kernel::Linear | Kernel::Precomputed)) => {
            let mut points = points.to_matrix()?;
            if model.predictor.kernel().is_some_and(Kernel::is_precomputed) {
                // New rows' values with each other are not known, so they stand as their values
                // with the centred rows of the fit.
                for values in points.values.chunks_mut(points.d) {
                    let mean = values.iter().sum::<f64>() / values.len() as f64;
                    values.iter_mut().for_each(|value| *value -= mean);
                }
            }
            let residuals = residuals(points, &labels, &weights, model.k())?;
            product(residuals.rows().view(), residuals.rows().view().t())?
        }
        (points, Some(kernel)) => {
            let points = points.to_matrix()?;
            let mut values = Matrix::zeros(points.n, points.n)?;
            gram::fill(
                &Basis::of_rows(kernel, points.rows())?,
                points.rows(),
                &mut values.values,
                worker,
            )?;
            centered(values)?
        }
    };
    let trace: f64 =
        weights.iter().enumerate().map(|(i, weight)| weight * products.row(i)[i]).sum();
    let mut squares = 0.0;
    for (products, own) in products.values.chunks(products.d).zip(&weights) {
        let terms =
            products.iter().zip(&weights).map(|(value, other)| other * (value / trace).powi(2));
        squares += own * terms.sum::<f64>();
    }
    Ok(if trace > 0.0 { squares.recip().max(1.0) } else { 1.0 })
}

/// Each row less the weighted mean of its cluster's, in units of the largest. A hole becomes 0.
fn residuals(mut rows: Matrix, labels: &[usize], weights: &[f64], k: usize) -> Result<Matrix> {
    let (mut sums, mut totals) = (Matrix::zeros(k, rows.d)?, Matrix::zeros(k, rows.d)?);
    for (i, (&j, &weight)) in labels.iter().zip(weights).enumerate() {
        for (column, value) in rows.row(i).iter().enumerate().filter(|cell| !cell.1.is_nan()) {
            sums.row_mut(j)[column] += weight * value;
            totals.row_mut(j)[column] += weight;
        }
    }
    sums.values.iter_mut().zip(&totals.values).for_each(|(sum, total)| *sum /= total);
    labels.iter().enumerate().for_each(|(i, &j)| add_scaled(rows.row_mut(i), -1.0, sums.row(j)));
    let largest =
        rows.values.iter().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    rows.values
        .iter_mut()
        .for_each(|value| *value = if value.is_nan() { 0.0 } else { *value / largest });
    Ok(rows)
}

fn inner_products(x: Sparse) -> Result<Matrix> {
    const BAND: usize = 16;
    let (n, mut reader) = (x.shape().0, CellReader::default());
    let (mut products, mut found) = (Matrix::zeros(n, n)?, [0.0; BAND]);
    for band in spans(0..n, BAND) {
        let others = Lookup::of_sparse(x, &Vec::from_iter(band.clone()))?;
        for row in 0..n {
            others.products(reader.sparse(x, row), 0, &mut found[..others.lanes()]);
            products.row_mut(row)[band.clone()].copy_from_slice(&found[..band.len()]);
        }
    }
    Ok(products)
}
