//! Weighted means and variances of each column's observed cells, in one reading of the rows.

use super::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{CellReader, Sparse};
use crate::numeric::linalg::{Data, spans, with_rows};
use crate::numeric::simd::Isa;
use crate::numeric::simd::columns::{Anchored, add_moments};

/// Blocks of rows, each with sums of its own. More would balance the threads no better.
const MOST_BLOCKS: usize = 32;
/// Rows of a block for each group, so that merging the blocks costs little beside filling them.
const ROWS_PER_GROUP: usize = 128;
/// Values between polls for cancelling.
const SPAN_VALUES: usize = 1 << 16;

/// Of one column within one group of rows.
#[derive(Clone, Copy, Default)]
pub struct Moment {
    /// In units of the heaviest row, so that no product with a square overflows.
    pub weight: f64,
    pub mean: f64,
    /// The weighted sum of squares about the mean.
    pub squares: f64,
}

impl Moment {
    /// Of no values, if the weight is 0 or the mean is NaN.
    pub fn of(weight: f64, mean: f64, variance: f64) -> Self {
        match weight > 0.0 && !mean.is_nan() {
            true => Self { weight, mean, squares: weight * variance },
            false => Self::default(),
        }
    }

    /// Of both sets of values (Chan, Golub and LeVeque's update).
    pub fn merged(self, other: Self) -> Self {
        if self.weight == 0.0 || other.weight == 0.0 {
            return if self.weight == 0.0 { other } else { self };
        }
        let (weight, gap) = (self.weight + other.weight, other.mean - self.mean);
        let shift = gap * (other.weight / weight);
        let squares = self.squares + other.squares + self.weight * gap * shift;
        Self { weight, mean: self.mean + shift, squares }
    }

    /// NaN if there is no value.
    pub fn observed_mean(self) -> f64 {
        if self.weight > 0.0 { self.mean } else { f64::NAN }
    }

    /// With the weight as divisor; NaN if there is no value.
    pub fn variance(self) -> f64 {
        self.squares / self.weight
    }

    fn of_lane(sums: &Anchored, lane: usize) -> Self {
        let [anchor, weight, sum, squares] = sums.map(|lanes| lanes[lane]);
        if weight == 0.0 {
            return Self::default();
        }
        let squares = (squares - sum * (sum / weight)).max(0.0);
        Self { weight, mean: anchor + sum / weight, squares }
    }
}

/// Each column's, over all ranks.
pub fn of_columns(x: Data, sample: &Sample, worker: Worker) -> Result<Vec<Moment>> {
    of_groups(x, None, 1, sample, worker)
}

/// The `k` x `d` moments of the clusters, over all ranks. Outliers are in none.
pub fn of_clusters(
    x: Data,
    labels: &[u32],
    k: usize,
    sample: &Sample,
    worker: Worker,
) -> Result<Vec<Moment>> {
    of_groups(x, Some(labels), k, sample, worker)
}

/// Each of `d` columns' moment over all the clusters.
pub fn pooled(clusters: &[Moment], d: usize) -> Vec<Moment> {
    let column = |j: usize| clusters[j..].iter().step_by(d).copied();
    (0..d).map(|j| column(j).fold(Moment::default(), Moment::merged)).collect()
}

/// The weighted sum of squares of all the clusters' cells about the means of their `d` columns.
pub fn total_squares(clusters: &[Moment], d: usize, sample: &Sample) -> f64 {
    sample.heaviest * pooled(clusters, d).iter().map(|own| own.squares).sum::<f64>()
}

/// The working memory of [`of_clusters`].
pub fn bytes(x: Data, d: usize, k: usize) -> f64 {
    let n = x.shape().0;
    let (blocks, per_row) =
        if x.sparse().is_some() { (1, 8) } else { (n.div_ceil(block_rows(n, k)), 0) };
    (blocks + 2) as f64 * k as f64 * 32.0 * (d + 3) as f64 + (per_row * n) as f64
}

fn block_rows(n: usize, k: usize) -> usize {
    n.div_ceil(MOST_BLOCKS).max(ROWS_PER_GROUP * k)
}

fn of_groups(
    x: Data,
    labels: Option<&[u32]>,
    k: usize,
    sample: &Sample,
    worker: Worker,
) -> Result<Vec<Moment>> {
    let unit = 1.0 / sample.heaviest.max(f64::MIN_POSITIVE);
    let member =
        |row: usize| (labels.map_or(0, |labels| labels[row] as usize), sample.weight(row) * unit);
    let mut moments = match x {
        Data::Sparse(x) => of_sparse(x, member, k, worker)?,
        _ => of_dense(x, member, k, worker)?,
    };
    if worker.is_distributed() {
        merge_ranks(&mut moments, worker)?;
    }
    Ok(moments)
}

/// A group at a time: the cells that are stored, and then the zeros all at once.
fn of_sparse(
    x: Sparse,
    member: impl Fn(usize) -> (usize, f64) + Sync,
    k: usize,
    worker: Worker,
) -> Result<Vec<Moment>> {
    let (n, d) = x.shape();
    let mut members = vec![Vec::new(); k];
    for row in 0..n {
        let (group, weight) = member(row);
        if let Some(rows) = members.get_mut(group).filter(|_| weight > 0.0) {
            memory::grow(rows, 1)?;
            rows.push(row as u32);
        }
    }
    memory::probe((k * d * size_of::<Moment>()) as f64)?;
    let mut moments = vec![Moment::default(); k * d];
    let work = 16.0 * (x.stored() + k * d) as f64;
    worker.for_each(work, moments.chunks_mut(d).zip(members), |worker, (moments, rows)| {
        let (mut reader, mut total) = (CellReader::default(), 0.0);
        for rows in rows.chunks(1024) {
            worker.check()?;
            for row in rows.iter().map(|&row| row as usize) {
                let (_, weight) = member(row);
                for (column, mean) in reader.sparse(x, row).iter() {
                    moments[column] = moments[column].merged(Moment { weight, mean, squares: 0.0 });
                }
                total += weight;
            }
        }
        moments
            .iter_mut()
            .for_each(|own| *own = own.merged(Moment::of(total - own.weight, 0.0, 0.0)));
        Ok(())
    })?;
    Ok(moments)
}

fn of_dense(
    x: Data,
    member: impl Fn(usize) -> (usize, f64) + Sync,
    k: usize,
    worker: Worker,
) -> Result<Vec<Moment>> {
    let (n, d) = x.shape();
    let (quads, work) = (d.div_ceil(4), 8.0 * n as f64 * d as f64);
    let blocks = worker.map(work, spans(0..n, block_rows(n, k)), |worker, block| {
        let mut sums = memory::zeroed::<Anchored>(k * quads)?;
        for rows in spans(block, SPAN_VALUES.div_ceil(d)) {
            worker.check()?;
            let member = |i: usize| member(rows.start + i);
            with_rows!(x.slice(rows.clone()), x => add_moments(Isa::current(), x, member, &mut sums));
        }
        Ok(sums)
    })?;
    memory::probe((k * d * size_of::<Moment>()) as f64)?;
    let mut moments = vec![Moment::default(); k * d];
    for sums in blocks {
        for (own, sums) in moments.chunks_mut(d).zip(sums.chunks(quads)) {
            for (j, moment) in own.iter_mut().enumerate() {
                *moment = moment.merged(Moment::of_lane(&sums[j / 4], j % 4));
            }
        }
    }
    Ok(moments)
}

/// A first sum finds the means but for rounding, and a second is taken about those.
fn merge_ranks(moments: &mut [Moment], worker: Worker) -> Result<()> {
    let mut first = Vec::from_iter(moments.iter().map(|own| [own.weight, own.weight * own.mean]));
    worker.sum(first.as_flattened_mut())?;
    let anchor = |[weight, sum]: [f64; 2]| if weight > 0.0 { sum / weight } else { 0.0 };
    let mut second = Vec::from_iter(moments.iter().zip(&first).map(|(own, &first)| {
        let gap = own.mean - anchor(first);
        [own.weight * gap, own.squares + own.weight * gap * gap]
    }));
    worker.sum(second.as_flattened_mut())?;
    for ((moment, first), [sum, squares]) in moments.iter_mut().zip(first).zip(second) {
        let (weight, shift) = (first[0], anchor([first[0], sum]));
        *moment = Moment {
            weight,
            mean: anchor(first) + shift,
            squares: (squares - sum * shift).max(0.0),
        };
    }
    Ok(())
}
