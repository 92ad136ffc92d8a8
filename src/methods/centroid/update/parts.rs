//! Keeps each cluster cut into finer parts. A batch's rows join the nearest or start new ones, and
//! then the parts that differ least are merged.

use super::follow::even_shell;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::model::history::Parts;
use crate::numeric::linalg::{Data, Matrix, add_scaled, dot};
use crate::numeric::simd::panel::{Measure, Panel};
use crate::numeric::ward::{self, Groups};

/// A large batch is sampled, at this many rows to a part or one row in this many, whichever is more.
const ROWS_TO_A_PART: usize = 16;
const THINNING: usize = 32;
/// A batch with less than this share of all weight has less say in the parts, so it gets fewer
/// rows and new parts in proportion, down to the least effort.
const FULL_EFFORT_SHARE: f64 = 0.25;
const LEAST_EFFORT: f64 = 0.125;
/// Every other new part starts only this far from the centre toward its row. In many dimensions a
/// row is far from all others, and would stay alone.
const TOWARD_ITS_ROW: f64 = 0.25;
/// Rows measured against a cluster's parts at a time.
const TILE: usize = 64;

/// A part's mean, and its weight and spread.
pub fn split(part: &[f64]) -> (&[f64], [f64; Parts::TOTALS]) {
    let (mean, totals) = part.split_last_chunk().expect("a part ends with its totals");
    (mean, *totals)
}

pub fn split_mut(part: &mut [f64]) -> (&mut [f64], &mut [f64; Parts::TOTALS]) {
    part.split_last_chunk_mut().expect("a part ends with its totals")
}

/// One part for each cluster, which has the cluster's weight and cost and would leave it where it is.
pub fn from_totals(clusters: &Clusters, weights: &[f64], costs: &[f64]) -> Result<Parts> {
    let (k, each) = (clusters.k(), Parts::per_cluster(clusters.k()));
    let mut table = Matrix::zeros(k * each, clusters.centers.d + Parts::TOTALS)?;
    for j in (0..k).filter(|&j| weights[j] > 0.0) {
        let ((mean, totals), index) = (split_mut(table.row_mut(j * each)), clusters.indices.row(j));
        let (square, offset) = even_shell(index, costs[j] / weights[j]);
        mean.copy_from_slice(clusters.centers.row(j));
        add_scaled(mean, offset, index);
        *totals = [weights[j], (square - offset * offset * dot(index, index)).max(0.0)];
    }
    Ok(Parts { table, fresh_weight: 0.0, credit: 0.0, settled: false })
}

pub fn forget(parts: &mut Parts, kept: f64) {
    let width = parts.table.d;
    parts.table.values.chunks_mut(width).for_each(|part| split_mut(part).1[0] *= kept);
    parts.fresh_weight *= kept;
}

/// A row, and the weight that it stands for.
type Drawn = (usize, f64);

/// The weights, labels and costs of a batch's rows.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub sample: &'a Sample<'a>,
    pub labels: &'a [u32],
    pub costs: &'a [f64],
}

/// Adds a batch that has this `share` of all weight seen.
pub fn absorb(
    parts: &mut Parts,
    clusters: &Clusters,
    x: Data,
    batch: Placed,
    share: f64,
    worker: Worker,
) -> Result<()> {
    let (k, width, Placed { sample, costs, .. }) = (clusters.k(), parts.table.d, batch);
    let each = Parts::per_cluster(k);
    let effort = (share / FULL_EFFORT_SHARE).clamp(LEAST_EFFORT, 1.0);
    let scaled = |count: usize| (effort * count as f64).ceil() as usize;
    let drawn = draw(k, scaled(ROWS_TO_A_PART * each).max(sample.n / THINNING / k), batch);
    let work = (drawn.iter().map(Vec::len).sum::<usize>() * 8 * each * width) as f64;
    let tables = parts.table.values.chunks_mut(each * width).zip(&drawn).enumerate();
    worker.for_each(work, tables, |worker, (j, (table, drawn))| {
        let Some(costliest) = drawn.iter().max_by(|a, b| costs[a.0].total_cmp(&costs[b.0])) else {
            return Ok(());
        };
        let mut own = Vec::with_capacity(2 * table.len());
        own.extend(table.chunks(width).filter(|part| split(part).1[0] > 0.0).flatten());
        let new = (each + scaled(each / 2) - own.len() / width).min(drawn.len());
        for number in 0..new {
            let row = if number == 0 { costliest.0 } else { drawn[number * drawn.len() / new].0 };
            let start = own.len();
            own.resize(start + width, 0.0);
            let mean = split_mut(&mut own[start..]).0;
            x.copy_row(row, mean);
            if number % 2 == 1 {
                let pairs = mean.iter_mut().zip(clusters.centers.row(j));
                pairs.for_each(|(mean, center)| *mean = center + TOWARD_ITS_ROW * (*mean - center));
            }
        }
        let mut own = Matrix { n: own.len() / width, d: width, values: own };
        join(&mut own, x, drawn, worker)?;
        merge_into(own, table, worker)
    })
}

/// For each cluster about `count` of its rows, or all of them. They are taken at even steps, half
/// by weight and half by cost, so that a few far rows are not missed.
fn draw(k: usize, count: usize, batch: Placed) -> Vec<Vec<Drawn>> {
    let Placed { sample, labels, costs } = batch;
    let rows = || labels.iter().zip(costs).enumerate().map(|(i, (&j, cost))| (i, j as usize, cost));
    let mut totals = vec![[0.0; 3]; k];
    for (i, j, cost) in rows() {
        add_scaled(&mut totals[j], 1.0, &[1.0, sample.weight(i), sample.weight(i) * cost]);
    }
    // A row's chance is the first of these, plus the second times its weight and the third times its weighted cost.
    let rates = Vec::from_iter(totals.iter().map(|&[rows, weight, cost]| {
        let rate = |total: f64| (count as f64 / 2.0 / total).min(f64::MAX);
        if rows <= count as f64 { [1.0, 0.0, 0.0] } else { [0.0, rate(weight), rate(cost)] }
    }));
    let (mut drawn, mut progress) = (vec![Vec::new(); k], vec![0.5; k]);
    for (i, j, cost) in rows().filter(|&(i, ..)| sample.weight(i) > 0.0) {
        let ([sure, by_weight, by_cost], weight) = (rates[j], sample.weight(i));
        let chance = (sure + by_weight * weight + by_cost * (weight * cost)).min(1.0);
        progress[j] += chance;
        if progress[j] >= 1.0 {
            progress[j] -= 1.0;
            drawn[j].push((i, weight / chance));
        }
    }
    drawn
}

fn means_of(parts: &Matrix) -> Result<Matrix> {
    let mut means = parts.rows().to_matrix()?;
    means.keep_columns(parts.d - Parts::TOTALS);
    Ok(means)
}

/// Adds each drawn row to the nearest part.
fn join(parts: &mut Matrix, x: Data, drawn: &[Drawn], worker: Worker) -> Result<()> {
    let (means, count) = (means_of(parts)?, parts.n);
    let panel = Panel::new(means.rows())?;
    // In the form of parts, but sums about the means.
    let mut sums = Matrix::zeros(count, parts.d)?;
    let mut squares = vec![0.0; TILE.min(drawn.len()) * count];
    for tile in drawn.chunks(TILE) {
        worker.check()?;
        let rows = x.select(tile.iter().map(|own| own.0))?;
        panel.fill(Measure::SquaredDistance, rows.rows(), 0..count, &mut squares, count);
        for (i, (squares, &(_, weight))) in squares.chunks(count).zip(tile).enumerate() {
            let least = squares.iter().fold(f64::INFINITY, |a, &b| if b < a { b } else { a });
            let nearest = squares.iter().position(|&square| square == least).unwrap_or(0);
            let (sum, totals) = split_mut(sums.row_mut(nearest));
            let offsets = rows.row(i).iter().zip(means.row(nearest));
            sum.iter_mut().zip(offsets).for_each(|(sum, (x, mean))| *sum += weight * (x - mean));
            add_scaled(totals, weight, &[1.0, least]);
        }
    }
    for at in 0..count {
        let (shift, &mut [added, squares]) = split_mut(sums.row_mut(at));
        let (mean, [weight, spread]) = split_mut(parts.row_mut(at));
        if added > 0.0 {
            let total = *weight + added;
            shift.iter_mut().for_each(|shift| *shift /= total);
            add_scaled(mean, 1.0, shift);
            *spread = (*weight / total * *spread + squares / total - dot(shift, shift)).max(0.0);
            *weight = total;
        }
    }
    Ok(())
}

/// Merges the two parts whose union costs least (Ward's rule) until the rest fit into `table`.
pub fn merge_into(mut parts: Matrix, table: &mut [f64], worker: Worker) -> Result<()> {
    let (count, width) = (parts.n, parts.d);
    let weights = Vec::from_iter((0..count).map(|at| split(parts.row(at)).1[0]));
    let mut left = Vec::from_iter((0..count).filter(|&at| weights[at] > 0.0));
    if left.len() * width > table.len() {
        let (means, mut gaps) = (means_of(&parts)?, Matrix::zeros(count, count)?);
        let panel = Panel::new(means.rows())?;
        panel.fill(Measure::SquaredDistance, means.rows(), 0..count, &mut gaps.values, count);
        let lightness = weights.into_iter().map(f64::recip).collect();
        let groups = &mut Merging { parts: &mut parts, gaps, lightness };
        left = ward::merge(groups, left, table.len() / width, 1.0, worker)?;
    }
    table.fill(0.0);
    table.chunks_mut(width).zip(left).for_each(|(to, at)| to.copy_from_slice(parts.row(at)));
    Ok(())
}

struct Merging<'a> {
    parts: &'a mut Matrix,
    /// The squared distances between their means.
    gaps: Matrix,
    /// One over each weight.
    lightness: Vec<f64>,
}

impl Groups for Merging<'_> {
    fn rise(&self, a: usize, b: usize) -> u64 {
        (self.gaps.row(a)[b] / (self.lightness[a] + self.lightness[b])).to_bits()
    }

    fn join(&mut self, a: usize, b: usize, left: &[usize]) {
        let Self { parts, gaps, lightness } = self;
        let (other, gap) = (parts.row(b).to_vec(), gaps.row(a)[b]);
        let (other, [added, other_spread]) = split(&other);
        let (mean, [total, spread]) = split_mut(parts.row_mut(a));
        *total += added;
        let (share, rest) = (added / *total, 1.0 - added / *total);
        mean.iter_mut().zip(other).for_each(|(mean, other)| *mean += share * (other - *mean));
        *spread = rest * *spread + share * other_spread + share * rest * gap;
        lightness[a] = 1.0 / *total;
        for &c in left {
            let joined = rest * gaps.row(a)[c] + share * gaps.row(b)[c] - share * rest * gap;
            (gaps.row_mut(a)[c], gaps.row_mut(c)[a]) = (joined.max(0.0), joined.max(0.0));
        }
    }
}
