//! The parts into which points fall, whatever their shapes.
//!
//! The points are lined up by their graph's slowest eigenvector, and the weight of the edges that cross
//! each place is its width there. One population, even a bent or a skewed one, is about as wide in its
//! middle as anywhere. Two are parted by a valley. Each side of it is then searched in the same way.

use super::eigen::Laplacian;
use super::graph::{Graph, Lists};
use super::index::Index;
use super::nearest::Neighbor;
use super::pieces::Pieces;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::Rows;
use crate::numeric::random::{Purpose, Random, stream};

/// Each point has edges to so many nearest, which weigh less by a factor of e every `FADING` places.
pub const NEIGHBORS: usize = 20;
const FADING: f64 = 7.0;
/// Widths are sums of counts, so their roots vary alike by chance, and further among more points. A
/// valley's root lies below those of both its banks by this much times the log of their number.
const LEAST_DEPTH: f64 = 0.55;
const FEWEST_NEIGHBORS: usize = 3;
/// Smaller parts are strays.
pub const LEAST_PART: usize = FEWEST_NEIGHBORS + 1;

/// The numbers of the points in each part.
pub fn parts(points: Rows, seed: u64, worker: Worker) -> Result<Vec<Vec<usize>>> {
    if points.n < 2 * LEAST_PART {
        return Ok(vec![Vec::from_iter(0..points.n)]);
    }
    let count = NEIGHBORS.min(points.n - 1);
    let nearest =
        Nearest { lists: Index::new(points)?.among(points, count, worker)?, n: points.n, count };
    let linking = linking_neighbors(points.n);
    let random = &mut stream(seed, Purpose::Valleys, 0);
    let (mut open, mut parts) = (vec![Vec::from_iter(0..points.n)], Vec::new());
    while let Some(members) = open.pop() {
        worker.check()?;
        if members.len() < LEAST_PART {
            continue;
        }
        let pieces = Pieces::of(&nearest.graph(&members, linking, |_| 1.0));
        if pieces.count > 1 {
            let mut each = vec![Vec::new(); pieces.count];
            members.iter().zip(pieces.labels).for_each(|(&point, piece)| each[piece].push(point));
            open.extend(each);
        } else if let Some(sides) = nearest.sides(&members, random, worker)? {
            open.extend(sides);
        } else {
            parts.push(members);
        }
    }
    Ok(parts)
}

/// With so many each, the points of one population hang together, even along a thin line. A group that
/// is too small for a valley still shows, as a piece of its own.
fn linking_neighbors(n: usize) -> usize {
    FEWEST_NEIGHBORS.max((1.5 * libm::log2(n as f64 - 1.0) - 2.5) as usize)
}

/// `count` for each point, nearest first.
struct Nearest {
    lists: Vec<Neighbor>,
    n: usize,
    count: usize,
}

impl Nearest {
    /// Of the `members`, in their order, with edges to those that are among their `count` nearest.
    fn graph(&self, members: &[usize], count: usize, weight: impl Fn(usize) -> f64) -> Graph {
        let mut places = vec![None; self.n];
        members.iter().zip(0..).for_each(|(&point, place)| places[point] = Some(place));
        let mut edges = Lists::default();
        for &point in members {
            let list = self.lists[point * self.count..][..self.count.min(count)].iter().enumerate();
            edges.push(list.filter_map(|(rank, other)| {
                places[other.point as usize].map(|place| (place, weight(rank)))
            }));
        }
        Graph::new(edges, vec![0.0; members.len()])
    }

    /// Those of the deepest valley among some `members` that hang together, if there is one.
    fn sides(
        &self,
        members: &[usize],
        random: &mut Random,
        worker: Worker,
    ) -> Result<Option<[Vec<usize>; 2]>> {
        // Half, as each end of an edge may list it.
        let fading = |rank: usize| 0.5 * libm::exp(-(rank as f64) / FADING);
        let graph = self.graph(members, NEIGHBORS, fading);
        let (_, slowest) =
            Laplacian::new(&graph, &Pieces::of(&graph)).lowest(2, 1, random, worker)?;
        let height = |place: usize| slowest.values[place] / graph.degrees[place].sqrt();
        let mut places = Vec::from_iter(0..members.len());
        places.sort_by(|&a, &b| height(a).total_cmp(&height(b)));
        let mut line = Vec::from_iter(places.into_iter().map(|place| members[place]));

        let crossings = widths_and_banks(&self.graph(&line, NEIGHBORS, fading));
        let depths = crossings.iter().map(|(width, bank)| bank.sqrt() - width.sqrt());
        let (at, depth) = depths.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let is_valley = depth > LEAST_DEPTH * libm::log(self.n as f64);
        Ok(is_valley.then(|| [line.split_off(at + 1), line]))
    }
}

/// After each point: the weight of the edges that cross there, and the most that it reaches on both sides.
fn widths_and_banks(graph: &Graph) -> Vec<(f64, f64)> {
    let mut changes = vec![0.0; graph.degrees.len()];
    for i in 0..changes.len() {
        for &(j, weight) in graph.edges.list(i) {
            changes[i.min(j as usize)] += weight;
            changes[i.max(j as usize)] -= weight;
        }
    }
    let (mut width, mut before, mut after) = (0.0_f64, 0.0_f64, 0.0_f64);
    let mut crossings = Vec::from_iter(changes.into_iter().map(|change| {
        width = (width + change).max(0.0);
        before = before.max(width);
        (width, before)
    }));
    for (width, bank) in crossings.iter_mut().rev() {
        after = after.max(*width);
        *bank = bank.min(after);
    }
    crossings
}
