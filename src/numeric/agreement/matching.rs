//! The one-to-one matching of labels that covers the most rows.
//!
//! This is the Hungarian method with Dijkstra's search, over the table's non-empty cells alone.
//! The assignment crates visit every pair of labels, which is out of reach when there are many.

use super::contingency::Table;
use crate::error::Result;
use crate::exec::memory;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const UNREACHED: i64 = i64::MAX;

/// A label of the first partition. It holds at most one column.
#[derive(Clone, Copy, Default)]
struct Row {
    profit: i64,
    holds: Option<usize>,
}

/// A label of the second partition.
#[derive(Clone, Copy)]
struct Column {
    price: i64,
    holder: Option<usize>,
    distance: i64,
    reached_from: usize,
}

/// How a path ends: `row` moves to a free column, or to none.
struct Exit {
    distance: i64,
    row: usize,
    column: Option<usize>,
}

/// A profit plus a price is never below their cell's count, and equals it in a matched cell.
/// Both are 0 where unmatched. So the matching is the best, and they add up to its total.
struct Matching<'a> {
    table: &'a Table,
    rows: Vec<Row>,
    columns: Vec<Column>,
    reached: Vec<usize>,
    /// Distance, order of arrival, column. Ties go breadth first, which keeps paths short.
    queue: BinaryHeap<Reverse<(i64, usize, usize)>>,
}

pub fn most_matched(table: &Table) -> Result<usize> {
    // No more labels on either side than cells, and a search queues each cell at most once.
    let per_cell = size_of::<(Row, Column, [usize; 4])>();
    memory::probe(per_cell as f64 * table.cells.len() as f64)?;
    let free = Column { price: 0, holder: None, distance: UNREACHED, reached_from: 0 };
    let mut matching = Matching {
        table,
        rows: vec![Row::default(); table.row_sizes.len()],
        columns: vec![free; table.column_sizes.len()],
        reached: Vec::with_capacity(table.column_sizes.len()),
        queue: BinaryHeap::with_capacity(table.cells.len()),
    };
    (0..table.row_sizes.len()).for_each(|row| matching.add(row));
    let profits = matching.rows.iter().map(|row| row.profit);
    let prices = matching.columns.iter().map(|column| column.price);
    Ok(profits.chain(prices).sum::<i64>() as usize)
}

impl Matching<'_> {
    fn add(&mut self, root: usize) {
        let gains = self
            .table
            .row(root)
            .iter()
            .map(|cell| cell.count as i64 - self.columns[cell.column].price);
        self.rows[root].profit = gains.fold(0, i64::max);
        let exit = self.search(root);

        self.rows[root].profit -= exit.distance;
        for index in self.reached.drain(..) {
            let column = &mut self.columns[index];
            let rise = (exit.distance - column.distance).max(0);
            column.price += rise;
            column.distance = UNREACHED;
            if let Some(holder) = column.holder {
                self.rows[holder].profit -= rise;
            }
        }

        let (mut row, mut column) = (exit.row, exit.column);
        loop {
            if let Some(column) = column {
                self.columns[column].holder = Some(row);
            }
            column = std::mem::replace(&mut self.rows[row].holds, column);
            let Some(released) = column else { return };
            row = self.columns[released].reached_from;
        }
    }

    /// The cheapest chain of rows, from `root`, in which each takes the next one's column.
    fn search(&mut self, root: usize) -> Exit {
        let mut exit = Exit { distance: UNREACHED, row: root, column: None };
        let mut next = Some((root, 0));
        self.queue.clear();
        while let Some((row, so_far)) = next.filter(|&(_, so_far)| so_far < exit.distance) {
            let unmatched = so_far + self.rows[row].profit;
            if unmatched < exit.distance {
                exit = Exit { distance: unmatched, row, column: None };
            }
            for cell in self.table.row(row) {
                let column = &mut self.columns[cell.column];
                let distance = unmatched + column.price - cell.count as i64;
                if distance >= exit.distance.min(column.distance) {
                    continue;
                }
                if column.holder.is_none() {
                    exit = Exit { distance, row, column: Some(cell.column) };
                    continue;
                }
                if column.distance == UNREACHED {
                    self.reached.push(cell.column);
                }
                (column.distance, column.reached_from) = (distance, row);
                self.queue.push(Reverse((distance, self.reached.len(), cell.column)));
            }
            next = self.nearest_holder();
        }
        exit
    }

    fn nearest_holder(&mut self) -> Option<(usize, i64)> {
        loop {
            let Reverse((distance, _, column)) = self.queue.pop()?;
            if distance == self.columns[column].distance {
                return Some((self.columns[column].holder?, distance));
            }
        }
    }
}
