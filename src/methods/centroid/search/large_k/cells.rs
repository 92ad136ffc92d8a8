//! Rough clusters of plain rows, moved by steps in which a row meets only some of the centres.

use fearless_simd::{f64x8, prelude::*};

use super::listing::{Among, Layout};
use super::members::{Members, Size};
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::simd::screen::Ahead;
use crate::numeric::linalg::{Data, Matrix, add_scaled, dot, with_rows};
use crate::numeric::simd::{Isa, vectorized};

/// Rows to a task.
const TASK: usize = 1024;

pub struct Cells<'a> {
    pub x: Data<'a>,
    pub sample: &'a Sample<'a>,
    pub means: Matrix,
    pub sizes: Vec<Size>,
    pub labels: Vec<u32>,
    /// Each local row's squared distance from where its centre stood before the latest step.
    pub squares: Vec<f64>,
}

impl<'a> Cells<'a> {
    /// The clusters that `labels` give, whose means are near these `centers`.
    pub fn new(
        x: Data<'a>,
        sample: &'a Sample<'a>,
        centers: Matrix,
        labels: Vec<u32>,
        worker: Worker,
    ) -> Result<Self> {
        let squares = memory::zeroed(sample.n)?;
        let mut cells = Self { x, sample, means: centers, sizes: Vec::new(), labels, squares };
        cells.average(worker)?;
        Ok(cells)
    }

    pub fn cost(&self) -> f64 {
        self.sizes.iter().map(|size| size.cost).sum()
    }

    pub fn into_means(self) -> Matrix {
        self.means
    }

    fn layout(&self) -> Result<Layout<'_>> {
        let members = Members::new(self.sample, self.means.n, |row| self.labels[row])?;
        Ok(Layout { x: self.x, members, means: &self.means, sizes: &self.sizes })
    }

    /// Gives each row to the cluster where it adds least, and moves the centres to the means.
    pub fn step(&mut self, among: Among, worker: Worker) -> Result<()> {
        let layout = self.layout()?;
        let found = layout.list::<1>(among, worker.stage(0.0, 0.7))?;
        for (row, [label]) in layout.members.rows.into_iter().zip(found) {
            self.labels[row as usize] = label;
        }
        self.average(worker.stage(0.7, 1.0))
    }

    fn average(&mut self, worker: Worker) -> Result<()> {
        /// Before a cluster's weighted offsets come its count, weight and cost.
        const TOTALS: usize = 3;
        let Self { x, sample, means, labels, .. } = &*self;
        let (k, d) = (means.n, means.d);
        let members = Members::new(sample, k, |row| labels[row])?;
        let mut squares = memory::zeroed(members.rows.len())?;
        let (tasks, work) = (members.tasks(&mut squares, TASK), 8.0 * (sample.n * d) as f64);
        let parts = worker.metered().map(work, tasks.into_iter(), |_, (j, rows, squares)| {
            let mut sums = memory::zeroed(TOTALS + d)?;
            let mut offset = memory::zeroed::<[f64; 8]>(d.div_ceil(8))?;
            let (mut ahead, mean) = (Ahead::new(*x, rows), means.row(j));
            ahead.fetch(4);
            vectorized!(Isa::current(), simd => for (&row, square) in rows.iter().zip(squares) {
                ahead.fetch(1);
                let (weight, row) = (sample.weight(row as usize), row as usize);
                let places = offset.as_flattened_mut().iter_mut().zip(&mut sums[TOTALS..]);
                with_rows!(*x, x => for (((to, sum), &value), mean) in places.zip(x.row(row)).zip(mean) {
                    *to = Into::<f64>::into(value) - mean;
                    *sum += weight * *to;
                });
                let mut lanes = f64x8::splat(simd, 0.0);
                for values in &offset {
                    let values = f64x8::load_array_ref(simd, values);
                    lanes = values.mul_add(values, lanes);
                }
                *square = lanes.reduce_sum();
                (sums[0], sums[1], sums[2]) = (sums[0] + 1.0, sums[1] + weight, sums[2] + weight * *square);
            });
            Ok((j, sums))
        })?;
        let mut sums = Matrix::zeros(k, TOTALS + d)?;
        parts.into_iter().for_each(|(j, part)| add_scaled(sums.row_mut(j), 1.0, &part));
        worker.sum(&mut sums.values)?;
        members
            .rows
            .iter()
            .zip(squares)
            .for_each(|(&row, square)| self.squares[row as usize] = square);
        self.sizes = vec![Size::default(); k];
        for (j, size) in self.sizes.iter_mut().enumerate() {
            let (&mut [count, weight, cost], shift) =
                sums.row_mut(j).split_first_chunk_mut().expect("totals come first");
            if count > 0.0 {
                shift.iter_mut().for_each(|shift| *shift /= weight);
                add_scaled(self.means.row_mut(j), 1.0, shift);
                *size = Size { count, weight, cost: (cost - weight * dot(shift, shift)).max(0.0) };
            }
        }
        Ok(())
    }

    /// Keeps only the clusters that are their own `heir`. The others' rows go to theirs.
    pub fn keep(&mut self, heir: impl Fn(usize) -> usize) -> Result<()> {
        let kept = Vec::from_iter((0..self.means.n).filter(|&j| heir(j) == j));
        let number = |j: usize| kept.binary_search(&heir(j)).expect("an heir is kept") as u32;
        let numbers = Vec::from_iter((0..self.means.n).map(number));
        self.labels.iter_mut().for_each(|label| *label = numbers[*label as usize]);
        self.means = self.means.rows().select(kept.iter().copied())?;
        self.sizes = kept.iter().map(|&j| self.sizes[j]).collect();
        Ok(())
    }
}
