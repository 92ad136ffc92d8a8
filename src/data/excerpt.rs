//! Rows that stand for a table of any size: all of them, or a sample of many. Every rank holds the same.

use super::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{Data, Matrix};
use crate::numeric::random::{Purpose, stream};
use crate::numeric::sampling::Lottery;

pub struct Excerpt {
    pub x: Matrix,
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
        let mut all = Matrix::zeros(place.total, x.shape().1)?;
        let mut weights = vec![0.0; place.total];
        for ((at, &row), &weight) in (place.before..).zip(rows).zip(own_weights) {
            x.copy_row(row, all.row_mut(at));
            weights[at] = weight;
        }
        worker.sum(&mut all.values)?;
        worker.sum(&mut weights)?;
        let differ = weights.iter().any(|&weight| weight != weights[0]);
        Ok(Self { x: all, weights: differ.then_some(weights) })
    }

    pub fn data(&self) -> Data<'_> {
        Data::Double(self.x.rows())
    }

    pub fn sample(&self, worker: Worker) -> Result<Sample<'_>> {
        Sample::new(self.x.n, self.weights.as_deref(), worker.local())
    }
}
