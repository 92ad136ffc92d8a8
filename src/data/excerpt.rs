//! Rows that stand for a table of any size: all of them, or a sample of many. Every rank holds the same.

use std::sync::Arc;

use super::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{CellReader, Data, Matrix, Sparse, SparseRows};
use crate::numeric::random::{Purpose, stream};
use crate::numeric::sampling::Lottery;

enum Held {
    Dense(Matrix),
    Sparse(SparseRows<'static>),
}

pub struct Excerpt {
    x: Held,
    /// None if all are alike.
    pub weights: Option<Vec<f64>>,
}

impl Excerpt {
    /// The rows of positive weight. Of more than `most`, about that many, drawn by weight.
    pub fn new(x: Data, sample: &Sample, most: usize, seed: u64, worker: Worker) -> Result<Self> {
        if sample.weighty_rows(worker)?.total > most {
            return Self::drawn(x, sample, most, seed, worker);
        }
        let rows = Vec::from_iter((0..sample.n).filter(|&row| sample.weight(row) > 0.0));
        let weights = Vec::from_iter(rows.iter().map(|&row| sample.weight(row)));
        Self::shared(x, &rows, &weights, worker)
    }

    /// About `size` rows, drawn by weight, and none twice.
    pub fn drawn(x: Data, sample: &Sample, size: usize, seed: u64, worker: Worker) -> Result<Self> {
        let rate = |row| sample.weight(row) / sample.total_weight;
        let random = &stream(seed, Purpose::Excerpt, 0);
        let (rows, weights) =
            Lottery::draw(sample.n, sample.weights, rate, size, random, worker)?.winners(size)?;
        Self::shared(x, &rows, &weights, worker)
    }

    fn shared(x: Data, rows: &[usize], own_weights: &[f64], worker: Worker) -> Result<Self> {
        let place = worker.place(rows.len())?;
        let x = match x {
            Data::Sparse(x) => Held::Sparse(shared_sparse(x, rows, worker)?),
            _ => {
                let mut all = Matrix::zeros(place.total, x.shape().1)?;
                (place.before..).zip(rows).for_each(|(at, &row)| x.copy_row(row, all.row_mut(at)));
                worker.sum(&mut all.values)?;
                Held::Dense(all)
            }
        };
        let mut weights = vec![0.0; place.total];
        weights[place.before..][..rows.len()].copy_from_slice(own_weights);
        worker.sum(&mut weights)?;
        let differ = weights.iter().any(|&weight| weight != weights[0]);
        Ok(Self { x, weights: differ.then_some(weights) })
    }

    pub fn data(&self) -> Data<'_> {
        match &self.x {
            Held::Dense(x) => Data::Double(x.rows()),
            Held::Sparse(x) => Data::Sparse(x.rows()),
        }
    }

    pub fn shape(&self) -> (usize, usize) {
        self.data().shape()
    }

    pub fn sample(&self, worker: Worker) -> Result<Sample<'_>> {
        Sample::new(self.shape().0, self.weights.as_deref(), worker.local())
    }
}

fn shared_sparse(x: Sparse, rows: &[usize], worker: Worker) -> Result<SparseRows<'static>> {
    let place = worker.place(rows.len())?;
    let entries = worker.place(rows.iter().map(|&row| x.length(row)).sum())?;
    let (mut starts, mut cells) =
        (vec![0.0; place.total + 1], memory::zeroed::<[f64; 2]>(entries.total)?);
    let (reader, mut end) = (&mut CellReader::default(), entries.before);
    for (at, &row) in (place.before..).zip(rows) {
        for (column, value) in reader.sparse(x, row).iter() {
            cells[end] = [column as f64, value];
            end += 1;
        }
        starts[at + 1] = end as f64;
    }
    worker.sum(&mut starts)?;
    worker.sum(cells.as_flattened_mut())?;
    let starts = Vec::from_iter(starts.into_iter().map(|start| start as usize));
    let (columns, values): (Vec<u32>, Vec<f64>) =
        cells.into_iter().map(|[column, value]| (column as u32, value)).unzip();
    SparseRows::new(&starts, Arc::new(columns), Arc::new(values), x.shape().1)
}
