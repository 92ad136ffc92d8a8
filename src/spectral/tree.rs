//! A k-d tree (Friedman, Bentley and Finkel, 1977). The crates that have a fast one fix the number
//! of columns when they are compiled.

use std::ops::Range;

use super::nearest::Nearest;
use crate::error::Result;
use crate::numeric::linalg::{Matrix, Rows};

/// The most points in a leaf: about as costly to scan as two boxes are to test and descend.
const LEAF: usize = 16;

/// Node 1 is the root, and the children `2 i` and `2 i + 1` each hold half of node `i`'s points.
pub struct Tree {
    /// In the order of the leaves.
    points: Matrix,
    /// The number that each of those had at first.
    numbers: Vec<u32>,
    /// For each node, the least and the greatest value of each column.
    boxes: Matrix,
}

impl Tree {
    pub fn new(points: Rows) -> Result<Self> {
        let (numbers, boxes) = partition(points)?;
        Ok(Self { points: points.select(numbers.iter().map(|&i| i as usize))?, numbers, boxes })
    }

    pub fn search(&self, row: &[f64], nearest: &mut Nearest) {
        let all = 0..self.points.n;
        match row.len() {
            2 => self.visit::<2>(1, all, row, nearest),
            3 => self.visit::<3>(1, all, row, nearest),
            _ => self.visit::<0>(1, all, row, nearest),
        }
    }

    /// `D` is the number of columns, to unroll the loops, or 0 for any number.
    fn visit<const D: usize>(
        &self,
        node: usize,
        span: Range<usize>,
        row: &[f64],
        nearest: &mut Nearest,
    ) {
        let d = if D == 0 { row.len() } else { D };
        let row = &row[..d];
        if span.len() <= LEAF {
            let points = self.points.values[span.start * d..].chunks_exact(d);
            for (point, &number) in points.zip(&self.numbers[span]) {
                nearest.offer(row.iter().zip(point).map(|(a, b)| (a - b) * (a - b)).sum(), number);
            }
            return;
        }
        // Summed as a point's distance is, so that rounding never lifts it above one.
        let to_box = |child: usize| -> f64 {
            let limits = self.boxes.row(child)[..2 * d].as_chunks::<2>().0;
            let gaps = row.iter().zip(limits).map(|(x, [low, high])| x - x.max(*low).min(*high));
            gaps.map(|gap| gap * gap).sum()
        };
        let squares = [to_box(2 * node), to_box(2 * node + 1)];
        let ends = [span.start, span.start + span.len() / 2, span.end];
        let nearer = usize::from(squares[1] < squares[0]);
        for side in [nearer, 1 - nearer] {
            if squares[side] <= nearest.bound() {
                self.visit::<D>(2 * node + side, ends[side]..ends[side + 1], row, nearest);
            }
        }
    }
}

/// The points' numbers in the order of the leaves, and the nodes' boxes.
pub fn partition(points: Rows) -> Result<(Vec<u32>, Matrix)> {
    let mut numbers: Vec<u32> = (0..points.n as u32).collect();
    let nodes = 2 * points.n.div_ceil(LEAF).next_power_of_two();
    let mut boxes = Matrix::zeros(nodes, 2 * points.d)?;
    split(points, &mut numbers, 1, &mut boxes);
    Ok((numbers, boxes))
}

/// Records the node's box, and halves its points across the longest side.
fn split(points: Rows, numbers: &mut [u32], node: usize, boxes: &mut Matrix) {
    let value = |number: u32, column: usize| points.row(number as usize)[column];
    let limits = boxes.row_mut(node).as_chunks_mut::<2>().0;
    for (column, limits) in limits.iter_mut().enumerate() {
        let values = numbers.iter().map(|&number| value(number, column));
        *limits = values.fold([f64::MAX, f64::MIN], |[low, high], x| [low.min(x), high.max(x)]);
    }
    if numbers.len() > LEAF {
        let side = |column: usize| limits[column][1] - limits[column][0];
        let longest = (0..points.d).max_by(|&a, &b| side(a).total_cmp(&side(b))).unwrap_or(0);
        let half = numbers.len() / 2;
        numbers
            .select_nth_unstable_by(half, |&a, &b| value(a, longest).total_cmp(&value(b, longest)));
        let (lower, upper) = numbers.split_at_mut(half);
        split(points, lower, 2 * node, boxes);
        split(points, upper, 2 * node + 1, boxes);
    }
}
