//! Exact nearest neighbours among fixed points: by a tree for few columns, and else by a scan.

use super::nearest::{Nearest, Neighbor};
use super::scan::Scan;
use super::tree::Tree;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{Rows, spans};

/// A search of the tree opens about 2^d leaves, each as slow as scanning this many points.
const POINTS_PER_LEAF_OPENED: usize = 128;
/// Rows to a task, and to a scan's matrix products.
const TILE: usize = 256;

pub struct Index {
    method: Method,
    n: usize,
    d: usize,
}

enum Method {
    Tree(Tree),
    Scan(Scan),
}

impl Index {
    pub fn new(points: Rows) -> Result<Self> {
        let opened = (points.n / POINTS_PER_LEAF_OPENED).checked_ilog2();
        Self::with_tree_if(opened.is_some_and(|most| points.d <= most as usize), points)
    }

    pub(super) fn with_tree_if(tree: bool, points: Rows) -> Result<Self> {
        let method =
            if tree { Method::Tree(Tree::new(points)?) } else { Method::Scan(Scan::new(points)?) };
        Ok(Self { method, n: points.n, d: points.d })
    }

    /// Multiply-adds that take as long as finding `count` neighbours of one row, roughly.
    pub fn work(&self, count: usize) -> f64 {
        let points = match self.method {
            Method::Tree(_) => POINTS_PER_LEAF_OPENED << self.d,
            Method::Scan(_) => self.n,
        };
        points as f64 * (self.d + 8) as f64 + 500.0 * count as f64
    }

    /// Gives `take` each row's number and its `count` nearest points, in order. `count` is from 1
    /// to the number of points.
    pub fn search(
        &self,
        x: Rows,
        count: usize,
        mut take: impl FnMut(usize, &[Neighbor]),
    ) -> Result<()> {
        match &self.method {
            Method::Tree(tree) => {
                let mut nearest = Nearest::new(count);
                for i in 0..x.n {
                    nearest.clear();
                    tree.search(x.row(i), &mut nearest);
                    take(i, nearest.list());
                }
            }
            Method::Scan(scan) => {
                for tile in spans(0..x.n, TILE) {
                    let mut found = Vec::from_iter(tile.clone().map(|_| Nearest::new(count)));
                    scan.search(x.slice(tile.clone()), &mut found)?;
                    tile.zip(found).for_each(|(i, nearest)| take(i, nearest.list()));
                }
            }
        }
        Ok(())
    }

    /// For the indexed `points` themselves, each one's `count` nearest others, end to end.
    pub fn among(&self, points: Rows, count: usize, worker: Worker) -> Result<Vec<Neighbor>> {
        let work = points.n as f64 * self.work(count);
        let lists = worker.map(work, spans(0..points.n, TILE), |_, tile| {
            let mut lists = Vec::with_capacity(tile.len() * count);
            self.search(points.slice(tile.clone()), count + 1, |i, nearest| {
                let others = nearest.iter().filter(|other| other.point as usize != tile.start + i);
                lists.extend(others.take(count));
            })?;
            Ok(lists)
        })?;
        Ok(lists.concat())
    }
}
