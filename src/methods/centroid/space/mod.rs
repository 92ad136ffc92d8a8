//! Where the rows live. The solvers know a space only through vectors that they can add and
//! scale, an inner product, and passes over the rows.

pub mod coordinates;
pub mod features;
pub mod grouped;

pub mod refiller;
pub mod ruled;
pub mod subset;
pub mod trimmed;

use std::ops::Range;

use super::clusters::{Clusters, InnerProduct, Summary};
use crate::data::sample::Sample;
use crate::data::trim::Trim;
use crate::error::{Result, fault};
use crate::exec::Worker;
use crate::numeric::linalg::{Data, Matrix};
pub use crate::numeric::simd::panel::STRIP;
use refiller::Refiller;
use subset::Subset;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Pass {
    /// Assign by distance alone. The sums follow the rows that moved, and have no skews.
    Means,
    /// Assign by cost.
    Leaning,
    /// The sums of [`Pass::Leaning`] for the labels as they are.
    Held,
}

/// Which of several equally cheap clusters gets a row.
#[derive(Clone, Copy)]
pub enum Ties {
    Lowest,
    /// Each row ranks the clusters at random, once for the whole run: were it to draw again in
    /// every pass, tied rows would never settle.
    Random(u64),
}

impl Ties {
    /// The cluster for a global `row` given its costs, that cost, and the lowest of the others.
    #[inline(always)]
    pub fn choose(self, row: usize, costs: impl Iterator<Item = f64>) -> (u32, f64, f64) {
        let (mut label, mut best, mut second) = (0, f64::INFINITY, f64::INFINITY);
        for (j, cost) in costs.enumerate() {
            if cost < best || (cost == best && self.priority(row, j) < self.priority(row, label)) {
                (label, best, second) = (j, cost, best);
            } else if cost < second {
                second = cost;
            }
        }
        (label as u32, best, second)
    }

    fn priority(self, row: usize, cluster: usize) -> u64 {
        let mix = |value: u64| {
            let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
            (product >> 64) as u64 ^ product as u64
        };
        match self {
            Self::Lowest => cluster as u64,
            Self::Random(key) => mix(mix(mix(key ^ row as u64) ^ cluster as u64)),
        }
    }
}

/// Writes the squared distances of some local rows to up to [`STRIP`] points.
pub type Probe<'a> = Box<dyn Fn(Range<usize>, &mut [[f64; STRIP]]) + Sync + 'a>;

pub type OnSpace<'a> = &'a mut dyn FnMut(&dyn Space) -> Result<()>;

#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub x: Data<'a>,
    /// Whether NaN is a hole.
    pub holes: bool,
}

pub trait Space: InnerProduct + Sync {
    fn sample(&self) -> &Sample<'_>;

    /// The number of doubles in a vector.
    fn width(&self) -> usize;

    /// Multiply-adds in a pass over the local rows, roughly.
    fn work(&self, k: usize) -> f64;

    /// The same for a [`Probe`] of all local rows.
    fn probe_work(&self) -> f64;

    /// If the costliest rows do not count: how many, and the space in which all do.
    fn trimming(&self) -> Option<(Trim, &dyn Space)> {
        None
    }

    /// Global rows as vectors.
    fn points(&self, rows: &[usize], worker: Worker) -> Result<Matrix>;

    fn probe<'a>(&'a self, points: &Matrix) -> Result<Probe<'a>>;

    /// `value(d^2, p)` for each local row in its cluster; the cost is one such function.
    fn per_row(
        &self,
        clusters: &Clusters,
        labels: &[u32],
        value: fn(f64, f64) -> f64,
        worker: Worker,
    ) -> Result<Vec<f64>>;

    fn partition(&self, ties: Ties) -> Result<Box<dyn Partition + '_>>;

    /// The caller's rule for empty clusters, if there is one.
    fn refiller(&self) -> Option<&Refiller<'_>> {
        None
    }

    /// The local rows, if they are plain points that all count in full.
    fn table(&self) -> Option<Table<'_>> {
        None
    }

    /// Those, if they are dense and whole.
    fn coordinates(&self) -> Option<Data<'_>> {
        self.table().filter(|own| !own.holes && own.x.sparse().is_none()).map(|own| own.x)
    }

    /// Whether vectors keep their meaning in a space of fewer rows.
    fn has_subsets(&self) -> bool {
        false
    }

    /// If so, runs `body` on such a space.
    fn on_subset(&self, _subset: &Subset, _body: OnSpace) -> Result<()> {
        Err(fault!(Panic, "internal error in geomexp: this space has no subsets"))
    }
}

/// One run's labels, with whatever the space remembers to make the next pass cheap. Any clusters
/// may follow any others, as long as their number stays.
pub trait Partition: Send {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Summary>;

    /// Of the local rows, as of the latest pass.
    fn labels(&self) -> &[u32];

    /// Sets the labels for a [`Pass::Held`]. No other kind of pass may follow.
    fn impose(&mut self, _labels: &[u32]) -> Result<()> {
        Err(fault!(Panic, "internal error in geomexp: this space chooses its own labels"))
    }

    /// Whether that pass took a local row for an outlier.
    fn leaves_out(&self, _row: usize) -> bool {
        false
    }
}
