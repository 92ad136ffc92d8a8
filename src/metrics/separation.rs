//! How well clusters stand apart: the silhouette and the Davies-Bouldin index.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::distances::{Distances, Points, Summand};
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::exec::memory;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::space::Space;
use crate::methods::centroid::space::coordinates::Coordinates;
use crate::model::Fitted;
use crate::numeric::groups::Groups;
use crate::numeric::linalg::{CellReader, Doubles, Rows, Sparse, squared_distance};
use crate::numeric::linalg::{Data, Matrix, add_scaled, difference, dot, scale, spans};

const TILE: usize = Distances::TILE;
/// The label of a row that a fit left out.
const OUTLIER: i32 = -1;

fn prepare<'a>(
    model: Option<&'a Fitted>,
    x: Data<'a>,
    labels: &[i32],
    worker: Worker<'a>,
) -> Result<(Points<'a>, Groups, Worker<'a>)> {
    // Elsewhere it is a label like any other.
    let trimmed = model.is_some_and(|model| {
        model.spherical || model.outcome.labels.contains(&OUTLIER.cast_unsigned())
    });
    let groups = Groups::without(labels, trimmed.then_some(OUTLIER))?;
    require!(groups.count() > 1, Argument, "labels has only 1 cluster; it needs at least 2");
    let points = Points::new(model, x, worker)?;
    let worker = points.kernel.map_or(worker, |kernel| kernel.confine(worker));
    Ok((points, groups, worker))
}

pub struct Silhouette {
    /// NaN for an outlier.
    pub widths: Vec<f64>,
    /// Weighted.
    pub mean: f64,
}

/// Rousseeuw 1987, "Silhouettes". A row of whole weight counts as that many equal rows.
pub fn silhouette(
    model: Option<&Fitted>,
    x: Data,
    labels: &[i32],
    weights: Option<&[f64]>,
    worker: Worker,
) -> Result<Silhouette> {
    worker.report()?;
    let sample = Sample::new(x.shape().0, weights, worker)?;
    let (points, groups, worker) = prepare(model, x, labels, worker)?;
    let n = groups.order.len();
    // In units of the heaviest, so that no sum overflows.
    let (mut shares, one) = (memory::zeroed::<f64>(n)?, 1.0 / sample.heaviest);
    for (share, &row) in shares.iter_mut().zip(&groups.order) {
        *share = sample.weight(row) / sample.heaviest;
    }
    let mut sizes = memory::zeroed::<f64>(groups.count())?;
    (0..n).for_each(|place| sizes[groups.at_place(place)] += shares[place]);
    require!(
        sizes.iter().filter(|&&size| size > 0.0).count() > 1,
        Argument,
        "labels has fewer than 2 clusters of positive weight; it needs at least 2"
    );
    let summand = match weights {
        // Between rows of length 1, the squared distance is twice the cosine distance.
        _ if model.is_some_and(|model| model.spherical) => Summand::WeightedSquare(&shares),
        Some(_) => Summand::Weighted(&shares),
        None => Summand::Distance,
    };
    let distances = Distances::new(&points, &groups, worker)?;
    let (mut by_place, done) = (memory::zeroed(n)?, AtomicUsize::new(0));
    let tiles = spans(0..n, TILE).zip(by_place.chunks_mut(TILE));
    worker.for_each(distances.work(n), tiles, |worker, (places, widths)| {
        let sums = distances.sums(places.clone(), 0..groups.count(), summand, worker)?;
        for (i, (place, out)) in places.zip(widths).enumerate() {
            *out = width(&sizes, groups.at_place(place), shares[place].min(one), sums.row(i));
        }
        worker.advance(done.fetch_add(TILE, Relaxed) as f64 / n as f64);
        Ok(())
    })?;
    let mut widths = memory::zeroed(x.shape().0)?;
    widths.fill(f64::NAN);
    groups.order.iter().zip(&by_place).for_each(|(&row, &width)| widths[row] = width);
    worker.advance(1.0);
    worker.report()?;
    Ok(Silhouette { widths, mean: dot(&by_place, &shares) / sizes.iter().sum::<f64>() })
}

/// From one row's sums of distances to every group. Of its own group's size, `itself` is the row.
fn width(sizes: &[f64], own: usize, itself: f64, sums: &[f64]) -> f64 {
    let others = (0..sums.len()).filter(|&group| group != own && sizes[group] > 0.0);
    let nearest = others.map(|group| sums[group] / sizes[group]).fold(f64::INFINITY, f64::min);
    let within = sums[own] / (sizes[own] - itself);
    if sizes[own] <= itself || nearest == within {
        return 0.0;
    }
    (nearest - within) / nearest.max(within)
}

pub fn davies_bouldin(
    model: Option<&Fitted>,
    x: Data,
    labels: &[i32],
    worker: Worker,
) -> Result<f64> {
    let (points, groups, worker) = prepare(model, x, labels, worker)?;
    match points.kernel {
        None => match points.x.data() {
            Data::Sparse(x) => in_sparse(x, &groups, worker),
            x => in_coordinates(Doubles::new(x)?.rows(), &groups),
        },
        Some(_) => in_features(&Distances::new(&points, &groups, worker)?, &groups, worker),
    }
}

/// The index, from each group's mean distance to its mean and the `gaps` from that to every mean.
fn mean_worst_ratio(spreads: &[f64], gaps: impl Fn(usize) -> Result<Vec<f64>>) -> Result<f64> {
    let mut total = 0.0;
    for (own, spread) in spreads.iter().enumerate() {
        let pairs = gaps(own)?.into_iter().zip(spreads).enumerate();
        let apart = pairs.filter(|&(group, (gap, _))| group != own && gap > 0.0);
        total += apart.map(|(_, (gap, other))| (spread + other) / gap).fold(0.0, f64::max);
    }
    Ok(total / spreads.len() as f64)
}

fn in_sparse(x: Sparse, groups: &Groups, worker: Worker) -> Result<f64> {
    let (k, mut reader) = (groups.count(), CellReader::default());
    let (mut means, mut labels) = (Matrix::zeros(k, x.shape().1)?, memory::zeroed(x.shape().0)?);
    for group in 0..k {
        let (rows, mean) = (groups.rows(group), means.row_mut(group));
        for &row in rows {
            reader.sparse(x, row).iter().for_each(|(column, value)| mean[column] += value);
            labels[row] = group as u32;
        }
        mean.iter_mut().for_each(|sum| *sum /= rows.len() as f64);
    }
    let (means, space) = (
        Clusters::without_lean(means)?,
        Coordinates::new(Data::Sparse(x), Sample::plain(labels.len())),
    );
    let distances = space.per_row(&means, &labels, |square, _| square.sqrt(), worker)?;
    let spread =
        |rows: &[usize]| rows.iter().map(|&row| distances[row]).sum::<f64>() / rows.len() as f64;
    let gap =
        |a: usize, b: usize| squared_distance(means.centers.row(a), means.centers.row(b)).sqrt();
    let spreads = Vec::from_iter((0..k).map(|group| spread(groups.rows(group))));
    mean_worst_ratio(&spreads, |own| Ok((0..k).map(|group| gap(own, group)).collect()))
}

fn in_coordinates(x: Rows, groups: &Groups) -> Result<f64> {
    let distance = |a: &[f64], b: &[f64]| {
        let gap = difference(a, b);
        dot(&gap, &gap).sqrt()
    };
    let k = groups.count();
    let (mut means, mut spreads) = (Matrix::zeros(k, x.d)?, memory::zeroed::<f64>(k)?);
    for (group, spread) in spreads.iter_mut().enumerate() {
        let (rows, mean) = (groups.rows(group), means.row_mut(group));
        // About the first row, so that data far from the origin keep their digits.
        rows.iter().for_each(|&i| add_scaled(mean, 1.0, &difference(x.row(i), x.row(rows[0]))));
        scale(mean, 1.0 / rows.len() as f64);
        add_scaled(mean, 1.0, x.row(rows[0]));
        *spread = rows.iter().map(|&i| distance(x.row(i), mean)).sum::<f64>() / rows.len() as f64;
    }
    let gaps = |own| Ok((0..k).map(|group| distance(means.row(own), means.row(group))).collect());
    mean_worst_ratio(&spreads, gaps)
}

/// A point's mean squared distance to a group's rows is that to their mean plus their variance.
fn in_features(distances: &Distances, groups: &Groups, worker: Worker) -> Result<f64> {
    let k = groups.count();
    let size = |group| groups.places(group).len() as f64;
    let root_of_excess =
        |all: f64, part: f64| if all - part > 1e-14 * all { (all - part).sqrt() } else { 0.0 };
    let (mut variances, mut spreads) = (memory::zeroed::<f64>(k)?, memory::zeroed::<f64>(k)?);
    for own in 0..k {
        let places = groups.places(own);
        let tiles =
            worker.map(distances.work(places.len()), spans(places, TILE), |worker, tile| {
                distances.sums(tile, own..own + 1, Summand::Square, worker)
            })?;
        let squares = || tiles.iter().flat_map(|tile| &tile.values).map(|sum| sum / size(own));
        variances[own] = squares().sum::<f64>() / (2.0 * size(own));
        let radii = squares().map(|square| root_of_excess(square, variances[own]));
        spreads[own] = radii.sum::<f64>() / size(own);
    }
    mean_worst_ratio(&spreads, |own| {
        let places = groups.places(own);
        let parts = spans(places.clone(), places.len().div_ceil(64).next_multiple_of(TILE));
        let parts = worker.map(distances.work(places.len()), parts, |worker, part| {
            let mut totals = memory::zeroed(k)?;
            for tile in spans(part, TILE) {
                let sums = distances.sums(tile, 0..k, Summand::Square, worker)?;
                sums.values.chunks(k).for_each(|sums| add_scaled(&mut totals, 1.0, sums));
            }
            Ok(totals)
        })?;
        let gap = |group: usize| {
            let total: f64 = parts.iter().map(|totals| totals[group]).sum();
            root_of_excess(total / (size(own) * size(group)), variances[own] + variances[group])
        };
        Ok((0..k).map(gap).collect())
    })
}
