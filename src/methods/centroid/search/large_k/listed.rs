//! Passes in which a row chooses only among the few clusters on its list.

use super::members::Members;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::{Clusters, Summary};
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::simd::residuals::{Packed, measure};
use crate::methods::centroid::simd::screen::Ahead;
use crate::methods::centroid::simd::screen::rivals::{RIVALS, Rivals};
use crate::methods::centroid::space::coordinates::work;
use crate::methods::centroid::space::{Partition, Pass, Space, Ties};
use crate::numeric::linalg::Data;
use crate::numeric::simd::Isa;

/// Rows to a task.
const TASK: usize = 256;

pub struct Listed<'a> {
    space: &'a dyn Space,
    x: Data<'a>,
    rivals: Vec<Rivals>,
    /// Cluster by cluster, so that the centres that they meet are in cache.
    order: Vec<u32>,
    /// Adds up the rows under the labels that it is given.
    sums: Box<dyn Partition + 'a>,
}

impl<'a> Listed<'a> {
    /// `x` holds the rows of the space.
    pub fn new(space: &'a dyn Space, x: Data<'a>, k: usize, rivals: Vec<Rivals>) -> Result<Self> {
        let order = Members::new(space.sample(), k, |row| rivals[row][0])?.rows;
        Ok(Self { space, x, rivals, order, sums: space.partition(Ties::Lowest)? })
    }

    fn choose(&self, clusters: &Clusters, worker: Worker) -> Result<Vec<u32>> {
        let packed = Packed::new(&clusters.centers, Some(&clusters.indices))?;
        let work = work(self.order.len(), clusters.centers.d, 4 * RIVALS);
        let (x, lists) = (self.x, &self.rivals);
        let chosen = worker.map(work, self.order.chunks(TASK), |_, rows| {
            let mut ahead = Ahead::new(x, &rows[1..]);
            let cheapest = |&row: &u32| {
                ahead.fetch(1);
                let (rivals, mut residuals) = (lists[row as usize], [[0.0; 2]; RIVALS]);
                let row = x.slice(row as usize..row as usize + 1).widened();
                measure(
                    Isa::current(),
                    row.data(),
                    &packed,
                    |at| (0, rivals[at] as usize),
                    &mut residuals,
                );
                let costs = residuals.iter().map(|&[square, p]| cost(square, p));
                rivals[Ties::Lowest.choose(0, costs).0 as usize]
            };
            Ok(Vec::from_iter(rows.iter().map(cheapest)))
        })?;
        let mut labels = memory::zeroed(self.rivals.len())?;
        self.order
            .iter()
            .zip(chosen.into_iter().flatten())
            .for_each(|(&row, j)| labels[row as usize] = j);
        Ok(labels)
    }

    fn hold(&mut self, labels: &[u32], clusters: &Clusters, worker: Worker) -> Result<Summary> {
        let has_moved = |&&row: &&u32| labels[row as usize] != self.labels()[row as usize];
        let mut moved = [self.order.iter().filter(has_moved).count() as f64];
        worker.sum(&mut moved)?;
        self.sums.impose(labels)?;
        Ok(Summary { moved: moved[0], ..self.sums.pass(clusters, Pass::Held, worker)? })
    }
}

impl Partition for Listed<'_> {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Summary> {
        if pass == Pass::Held {
            return self.sums.pass(clusters, pass, worker);
        }
        let labels = self.choose(clusters, worker.stage(0.0, 0.7))?;
        let summary = self.hold(&labels, clusters, worker.stage(0.7, 1.0))?;
        if summary.first_empty().is_none() {
            return Ok(summary);
        }
        // An empty cluster is moved to a row on whose list it is not, so every row must meet it.
        let mut whole = self.space.partition(Ties::Lowest)?;
        whole.pass(clusters, pass, worker.silent())?;
        for (rivals, label) in self.rivals.iter_mut().zip(whole.labels()) {
            if !rivals.contains(label) {
                rivals[RIVALS - 1] = *label;
            }
        }
        self.hold(whole.labels(), clusters, worker.silent())
    }

    fn labels(&self) -> &[u32] {
        self.sums.labels()
    }
}
