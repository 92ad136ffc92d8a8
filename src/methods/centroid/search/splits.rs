//! Among many clusters a sample misses some, and no descent carries a centre to them.
//! So every cluster is tried in two, and the best splits take the place of the cheapest unions
//! (after Ball and Hall 1965, "ISODATA"). This reads each row a few times, whatever k is.

use super::merge::merge;
use crate::data::sample::Sample;
use crate::data::sparse::WIDE;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::{Clusters, Summary};
use crate::methods::centroid::solver::problem::{Problem, comparable};
use crate::methods::centroid::space::{Pass, Space, Table, Ties};
use crate::numeric::linalg::{Matrix, add_scaled, dot, scale, with_rows};

/// Among fewer clusters, the search on samples seldom misses one.
const LEAST_CLUSTERS: usize = 20;
/// To be worth its pass over all rows, a round must take this share off the cost for each cluster,
/// within these limits.
const WORTH_PER_CLUSTER: f64 = 3e-5;
const LEAST_WORTH: f64 = 0.0025;
const MOST_WORTH: f64 = 0.015;
/// Stray groups gather in one cluster, and a round may free only one of them.
const MOST_ROUNDS: usize = 48;
/// The first cuts are this far along the way from a cluster's mean to its farthest row: one to part
/// two groups, and one to cut off a stray.
const FIRST_CUTS: [f64; 2] = [0.0, 0.25];
const TWO_MEANS_STEPS: usize = 2;
/// One cluster in this many may be split at a time, since merging takes the square of their number.
const CLUSTERS_PER_SPLIT: usize = 4;
/// With less of the weight left than this, the mean of the rest has too few digits.
const LEAST_LEFT: f64 = 1e-6;

pub struct Repair {
    pub means: Matrix,
    /// Whether a round was worth its pass.
    pub paid: bool,
}

/// k-means clusters after [`repair`].
pub fn repaired(problem: &Problem, clusters: Clusters, worker: Worker) -> Result<Clusters> {
    match repair(problem, &clusters.centers, worker)? {
        Some(Repair { means, .. }) => Clusters::without_lean(means),
        None => Ok(clusters),
    }
}

/// Rounds of splits and unions, until one does not pay. None where they do not apply.
pub fn repair(problem: &Problem, centers: &Matrix, worker: Worker) -> Result<Option<Repair>> {
    let (space, wanted) =
        (problem.space, centers.n >= LEAST_CLUSTERS && problem.settings.max_iter > 1);
    // Wide sparse rows are cut by a search of their own, which never reads one in full.
    let is_readable = |own: &Table| own.x.sparse().is_none() || space.width() < WIDE;
    let Some(table) = space.table().filter(|own| wanted && is_readable(own)) else {
        return Ok(None);
    };
    let (mut partition, mut means) = (space.partition(Ties::Lowest)?, centers.clone());
    let worth = (WORTH_PER_CLUSTER * centers.n as f64).clamp(LEAST_WORTH, MOST_WORTH);
    for round in 0..MOST_ROUNDS {
        let worker = worker.step(round, 2.0);
        worker.advance(0.0);
        worker.report_early()?;
        let clusters = Clusters::without_lean(means)?;
        let sums = partition.pass(&clusters, Pass::Means, worker.stage(0.0, 0.7).metered())?;
        let members = Members::of(table, space.sample(), partition.labels(), &sums)?;
        let (split, gain) = resplit(space, &members, worker.stage(0.7, 1.0))?;
        means = if gain > 0.0 { split } else { sums.targets };
        if gain.is_nan() || gain <= worth {
            return Ok(Some(Repair { means, paid: round > 0 }));
        }
    }
    Ok(Some(Repair { means, paid: true }))
}

/// The means after one round, and the share that it takes off the cost.
fn resplit(space: &dyn Space, members: &Members, worker: Worker) -> Result<(Matrix, f64)> {
    let k = members.means.n;
    let (cost, farthest) = members.farthest(worker.stage(0.0, 0.3).metered())?;
    let cuts = farthest.values.chunks(farthest.d).flat_map(|normal| {
        let cut = |way: f64| Cut { level: way * dot(normal, normal), normal: normal.to_vec() };
        FIRST_CUTS.map(|way| Some(cut(way)))
    });
    let mut splits = members.split(&Vec::from_iter(cuts), worker.stage(0.3, 0.6).metered())?;
    for _ in 1..TWO_MEANS_STEPS {
        let cuts = Vec::from_iter(splits.iter().map(|split| split.as_ref().map(Split::cut)));
        splits = members.split(&cuts, worker.stage(0.6, 0.9).metered())?;
    }
    let mut best =
        Vec::from_iter(splits.chunks(FIRST_CUTS.len()).enumerate().filter_map(|(j, own)| {
            Some((j, own.iter().flatten().max_by_key(|split| comparable(split.gain()))?))
        }));
    best.sort_by_key(|(_, split)| std::cmp::Reverse(comparable(split.gain())));
    best.truncate(k / CLUSTERS_PER_SPLIT);

    let (mut means, mut weights) = (members.means.clone(), members.weights.to_vec());
    for &(j, Split { offsets, weights: parts }) in &best {
        means.values.extend(members.means.row(j));
        means.n += 1;
        weights.push(0.0);
        for (side, place) in [j, means.n - 1].into_iter().enumerate() {
            add_scaled(means.row_mut(place), 1.0, &offsets[side]);
            weights[place] = parts[side];
        }
    }
    let gain: f64 = best.iter().map(|(_, split)| split.gain()).sum();
    let (means, rise) = merge(space, means, weights, k, worker)?;
    Ok((means, (gain - rise) / cost))
}

/// A plane through a cluster, in offsets from its mean.
struct Cut {
    normal: Vec<f64>,
    level: f64,
}

/// The two sides of a cut: their means as offsets from the cluster's, and their weights.
struct Split {
    offsets: [Vec<f64>; 2],
    weights: [f64; 2],
}

impl Split {
    /// From the weight and the weighted offsets beyond a cut. None if a side is as good as empty.
    fn new(total: f64, beyond: f64, sum: &[f64]) -> Option<Self> {
        let weights = [beyond, total - beyond];
        let offsets = [1.0 / weights[0], -1.0 / weights[1]].map(|factor| {
            let mut offset = sum.to_vec();
            scale(&mut offset, factor);
            offset
        });
        let split = Self { offsets, weights };
        (beyond > 0.0 && weights[1] > LEAST_LEFT * total && split.gain().is_finite())
            .then_some(split)
    }

    fn squares(&self) -> [f64; 2] {
        self.offsets.each_ref().map(|offset| dot(offset, offset))
    }

    fn gain(&self) -> f64 {
        dot(&self.squares(), &self.weights)
    }

    /// Midway between the two means.
    fn cut(&self) -> Cut {
        let ([beyond, rest], mut normal) = (self.squares(), self.offsets[0].clone());
        add_scaled(&mut normal, -1.0, &self.offsets[1]);
        Cut { normal, level: (beyond - rest) / 2.0 }
    }
}

/// Each cluster's local rows of positive weight.
struct Members<'a> {
    table: Table<'a>,
    sample: &'a Sample<'a>,
    means: &'a Matrix,
    weights: &'a [f64],
    rows: Vec<u32>,
    /// Where each cluster's rows begin, and the last end.
    starts: Vec<usize>,
}

impl<'a> Members<'a> {
    fn of(table: Table<'a>, sample: &'a Sample, labels: &[u32], sums: &'a Summary) -> Result<Self> {
        let Summary { targets: means, weights, .. } = sums;
        let weighty = || (0..sample.n).filter(|&row| sample.weight(row) > 0.0);
        let mut starts = vec![0; means.n + 1];
        weighty().for_each(|row| starts[labels[row] as usize + 1] += 1);
        (1..starts.len()).for_each(|j| starts[j] += starts[j - 1]);
        let (mut rows, mut next) = (memory::zeroed(starts[means.n])?, starts.clone());
        for row in weighty() {
            let place = &mut next[labels[row] as usize];
            rows[*place] = row as u32;
            *place += 1;
        }
        Ok(Self { table, sample, means, weights, rows, starts })
    }

    /// For each cluster, `width` values that `visit` builds from its rows' weights and offsets.
    fn fold(
        &self,
        width: usize,
        worker: Worker,
        visit: impl Fn(usize, f64, &[f64], &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        let Self { table: Table { x, holes }, sample, means, .. } = *self;
        let mut table = Matrix::zeros(means.n, width)?;
        let work = 8.0 * self.rows.len() as f64 * means.d as f64;
        worker.for_each(work, table.values.chunks_mut(width).enumerate(), |_, (j, out)| {
            let mut offset = vec![0.0; means.d];
            for row in self.rows[self.starts[j]..self.starts[j + 1]].iter().map(|&row| row as usize) {
                if holes || x.sparse().is_some() {
                    x.copy_row(row, &mut offset);
                    let cells = offset.iter_mut().zip(means.row(j));
                    cells.for_each(|(to, mean)| *to = if to.is_nan() { 0.0 } else { *to - mean });
                } else {
                    with_rows!(x, x => for ((to, &value), mean) in offset.iter_mut().zip(x.row(row)).zip(means.row(j)) {
                        *to = Into::<f64>::into(value) - mean;
                    });
                }
                visit(j, sample.weight(row), &offset, out);
            }
            Ok(())
        })?;
        Ok(table)
    }

    /// The whole cost, and the offset of each cluster's farthest row on any rank.
    fn farthest(&self, worker: Worker) -> Result<(f64, Matrix)> {
        let (k, d) = (self.means.n, self.means.d);
        // For each cluster: its cost, the highest squared distance, and that row's offset.
        let local = self.fold(2 + d, worker, |_, weight, offset, out| {
            let square = dot(offset, offset);
            out[0] += weight * square;
            if square > out[1] {
                out[1] = square;
                out[2..].copy_from_slice(offset);
            }
        })?;
        let mut cost = [(0..k).map(|j| local.row(j)[0]).sum()];
        worker.sum(&mut cost)?;
        let squares = worker.gather(&Vec::from_iter((0..k).map(|j| local.row(j)[1])))?;
        let ((own, ranks), mut offsets) = (worker.rank(), Matrix::zeros(k, d)?);
        for j in 0..k {
            let highest = |&rank: &usize| std::cmp::Reverse(comparable(squares[rank * k + j]));
            if (0..ranks).min_by_key(highest) == Some(own) {
                offsets.row_mut(j).copy_from_slice(&local.row(j)[2..]);
            }
        }
        worker.sum(&mut offsets.values)?;
        Ok((cost[0], offsets))
    }

    /// What each cut makes of its cluster. There are as many to a cluster as [`FIRST_CUTS`].
    fn split(&self, cuts: &[Option<Cut>], worker: Worker) -> Result<Vec<Option<Split>>> {
        let (each, width) = (FIRST_CUTS.len(), 1 + self.means.d);
        let mut sums = self.fold(each * width, worker, |j, weight, offset, out| {
            for (cut, out) in cuts[j * each..].iter().zip(out.chunks_mut(width)) {
                if cut.as_ref().is_some_and(|cut| dot(offset, &cut.normal) > cut.level) {
                    out[0] += weight;
                    add_scaled(&mut out[1..], weight, offset);
                }
            }
        })?;
        worker.sum(&mut sums.values)?;
        let sides = sums.values.chunks(width).enumerate();
        Ok(sides
            .map(|(at, sums)| Split::new(self.weights[at / each], sums[0], &sums[1..]))
            .collect())
    }
}
