//! The connected pieces of a graph, and joining them when there are more than clusters.

use super::anchors::Anchors;
use super::graph::Graph;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::squared_distance;

/// About this many points stand for the pieces when the gaps between them are measured.
const OUTLINE_POINTS: usize = 2048;

pub struct Pieces {
    /// Each point's piece. They are numbered as they first appear.
    pub labels: Vec<usize>,
    pub count: usize,
}

/// The squared distance between two pieces.
#[derive(Clone, Copy)]
struct Gap {
    ends: [usize; 2],
    squared: f64,
}

impl Pieces {
    pub fn of(graph: &Graph) -> Self {
        let mut sets = Sets::new(graph.degrees.len());
        for i in 0..graph.degrees.len() {
            graph.edges.list(i).iter().for_each(|&(j, _)| sets.join([i, j as usize]));
        }
        sets.numbered()
    }

    /// Each one's sum of degrees.
    pub fn volumes(&self, graph: &Graph) -> Vec<f64> {
        let mut volumes = vec![0.0; self.count];
        self.labels.iter().zip(&graph.degrees).for_each(|(&piece, own)| volumes[piece] += own);
        volumes
    }

    /// With only `k` pieces left. The cost of a join is Ward's, on the gap between two pieces
    /// instead of their means, so near pieces and light ones go first, whatever their shape.
    pub fn joined(&self, k: usize, anchors: &Anchors, worker: Worker) -> Result<Self> {
        let mut gaps = if self.count > k { self.gaps(anchors, worker)? } else { Vec::new() };
        let mut masses = vec![0.0; self.count];
        self.labels.iter().zip(&anchors.masses).for_each(|(&piece, mass)| masses[piece] += mass);
        let mut sets = Sets::new(self.count);
        for _ in k..self.count {
            worker.check()?;
            let costs = gaps.iter().map(|gap| {
                gap.squared
                    / gap.ends.iter().map(|&end| masses[sets.root(end)].recip()).sum::<f64>()
            });
            let cheapest = costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |c| c.0);
            let ends = gaps.swap_remove(cheapest).ends.map(|end| sets.root(end));
            sets.join(ends);
            masses[sets.root(ends[0])] = masses[ends[0]] + masses[ends[1]];
        }
        let Self { labels, count } = sets.numbered();
        Ok(Self { labels: self.labels.iter().map(|&piece| labels[piece]).collect(), count })
    }

    /// A minimum spanning tree of the pieces, by Prim's algorithm on some points of each.
    fn gaps(&self, anchors: &Anchors, worker: Worker) -> Result<Vec<Gap>> {
        let stride = self.labels.len().div_ceil(OUTLINE_POINTS);
        let mut seen = vec![0_usize; self.count];
        let mut outside = Vec::new();
        for (point, &piece) in self.labels.iter().enumerate() {
            if seen[piece].is_multiple_of(stride) {
                outside.push((point, Gap { ends: [0, piece], squared: f64::INFINITY }));
            }
            seen[piece] += 1;
        }
        let (mut gaps, mut latest) = (Vec::<Gap>::new(), 0);
        loop {
            let entering: Vec<_> =
                outside.extract_if(.., |(_, gap)| gap.ends[1] == latest).collect();
            for (point, _) in entering {
                worker.check()?;
                for (other, gap) in &mut outside {
                    let squared =
                        squared_distance(anchors.points.row(point), anchors.points.row(*other));
                    if squared < gap.squared {
                        *gap = Gap { ends: [latest, gap.ends[1]], squared };
                    }
                }
            }
            let candidates = outside.iter().map(|&(_, gap)| gap);
            let Some(least) = candidates.min_by(|a, b| a.squared.total_cmp(&b.squared)) else {
                return Ok(gaps);
            };
            latest = least.ends[1];
            gaps.push(least);
        }
    }
}

/// Disjoint sets, each under its lowest member.
struct Sets(Vec<usize>);

impl Sets {
    fn new(n: usize) -> Self {
        Self((0..n).collect())
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, members: [usize; 2]) {
        let [a, b] = members.map(|member| self.root(member));
        self.0[a.max(b)] = a.min(b);
    }

    fn numbered(mut self) -> Pieces {
        let mut pieces = Pieces { labels: Vec::with_capacity(self.0.len()), count: 0 };
        for member in 0..self.0.len() {
            let root = self.root(member);
            pieces.labels.push(if root == member { pieces.count } else { pieces.labels[root] });
            pieces.count += usize::from(root == member);
        }
        pieces
    }
}
