//! Exact nearest neighbours among fixed points: by a tree for few columns, and else by a scan.

use super::nearest::{Nearest, Neighbor};
use super::tree::Tree;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::linalg::{Rows, spans};
use crate::simd::panel::{Measure, Panel, STRIP};

/// A search of the tree opens about 2^d leaves, each as slow as scanning this many points.
const POINTS_PER_LEAF_OPENED: usize = 128;
/// A scan takes this many rows against [`SPAN`] points at a time, which stay in cache.
const TILE: usize = 32;
const SPAN: usize = 16 * STRIP;

pub struct Index {
    method: Method,
    n: usize,
    d: usize,
}

enum Method {
    Tree(Tree),
    Scan(Panel),
}

impl Index {
    pub fn new(points: Rows) -> Result<Self> {
        let opened = (points.n / POINTS_PER_LEAF_OPENED).checked_ilog2();
        Self::with_tree_if(opened.is_some_and(|most| points.d <= most as usize), points)
    }

    pub(super) fn with_tree_if(tree: bool, points: Rows) -> Result<Self> {
        let method =
            if tree { Method::Tree(Tree::new(points)?) } else { Method::Scan(Panel::new(points)?) };
        Ok(Self { method, n: points.n, d: points.d })
    }

    /// Multiply-adds that take as long as finding `count` neighbours of one row, roughly.
    pub fn work(&self, count: usize) -> f64 {
        let points = match self.method {
            Method::Tree(_) => POINTS_PER_LEAF_OPENED << self.d,
            Method::Scan(_) => self.n,
        };
        points as f64 * (2 * self.d + 8) as f64 + 500.0 * count as f64
    }

    /// Gives `take` each row's number and its `count` nearest points, in order. `count` is from 1
    /// to the number of points.
    pub fn search(
        &self,
        x: Rows,
        count: usize,
        mut take: impl FnMut(usize, &[Neighbor]),
    ) -> Result<()> {
        for tile in spans(0..x.n, TILE) {
            let rows = x.slice(tile.clone());
            match &self.method {
                Method::Tree(tree) => {
                    let mut nearest = Nearest::new(count);
                    for i in tile {
                        nearest.clear();
                        tree.search(x.row(i), &mut nearest);
                        take(i, nearest.list());
                    }
                }
                Method::Scan(panel) => {
                    let found = self.scan(panel, rows, count)?;
                    tile.zip(found).for_each(|(i, nearest)| take(i, nearest.list()));
                }
            }
        }
        Ok(())
    }

    fn scan(&self, panel: &Panel, rows: Rows, count: usize) -> Result<Vec<Nearest>> {
        let mut found: Vec<Nearest> = (0..rows.n).map(|_| Nearest::new(count)).collect();
        let mut block = memory::zeroed(rows.n * SPAN)?;
        for points in spans(0..self.n, SPAN) {
            panel.fill(Measure::SquaredDistance, rows, points.clone(), &mut block, SPAN);
            for (nearest, squares) in found.iter_mut().zip(block.chunks(SPAN)) {
                let mut bound = nearest.bound();
                for (point, &squared) in points.clone().zip(squares) {
                    if squared < bound {
                        nearest.offer(squared, point as u32);
                        bound = nearest.bound();
                    }
                }
            }
        }
        Ok(found)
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
