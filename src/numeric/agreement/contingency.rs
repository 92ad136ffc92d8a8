//! The contingency table of two partitions.

use crate::error::Result;
use crate::exec::memory;
use crate::numeric::groups::Groups;

#[derive(Clone, Copy)]
pub struct Cell {
    pub column: usize,
    pub count: usize,
}

/// The non-empty cells of the contingency table, row after row.
pub struct Table {
    pub row_sizes: Vec<usize>,
    pub column_sizes: Vec<usize>,
    pub cells: Vec<Cell>,
    row_starts: Vec<usize>,
    pub n: usize,
}

impl Table {
    pub fn new(a: &[i32], b: &[i32]) -> Result<Self> {
        let (mut rows, columns) = (Groups::new(a)?, Groups::new(b)?);
        let (row_sizes, column_sizes) = (rows.sizes()?, columns.sizes()?);
        let most_cells = a.len().min(rows.count().saturating_mul(columns.count()));
        let mut row_starts = memory::zeroed(rows.count() + 1)?;
        memory::probe(size_of::<Cell>() as f64 * most_cells as f64)?;
        let mut cells = Vec::with_capacity(most_cells);
        rows.order.iter_mut().for_each(|row| *row = columns.of_row[*row] as usize);
        for row in 0..rows.count() {
            let places = rows.places(row);
            let members = &mut rows.order[places];
            members.sort_unstable();
            let runs = members.chunk_by(|a, b| a == b);
            cells.extend(runs.map(|run| Cell { column: run[0], count: run.len() }));
            row_starts[row + 1] = cells.len();
        }
        Ok(Self { row_sizes, column_sizes, cells, row_starts, n: a.len() })
    }

    /// From every cell's count, row after row. Rows and columns may be empty.
    pub fn from_counts(counts: &[usize], width: usize) -> Self {
        let (mut row_sizes, mut column_sizes) = (Vec::new(), vec![0; width]);
        let (mut cells, mut row_starts) = (Vec::new(), vec![0]);
        for row in counts.chunks(width) {
            for (column, &count) in row.iter().enumerate().filter(|&(_, &count)| count > 0) {
                column_sizes[column] += count;
                cells.push(Cell { column, count });
            }
            row_sizes.push(row.iter().sum());
            row_starts.push(cells.len());
        }
        Self { n: row_sizes.iter().sum(), row_sizes, column_sizes, cells, row_starts }
    }

    pub fn row(&self, row: usize) -> &[Cell] {
        &self.cells[self.row_starts[row]..self.row_starts[row + 1]]
    }
}
