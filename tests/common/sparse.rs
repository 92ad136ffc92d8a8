//! Sparse matrices for the tests.

use geomexp::Dataset;
use geomexp::ndarray::Array2;

use super::Random;

#[derive(Clone)]
pub struct Csr {
    pub shape: (usize, usize),
    pub offsets: Vec<i32>,
    pub columns: Vec<i32>,
    pub values: Vec<f64>,
}

impl Csr {
    pub fn from_rows(d: usize, rows: impl IntoIterator<Item = Vec<(usize, f64)>>) -> Self {
        let mut x =
            Self { shape: (0, d), offsets: vec![0], columns: Vec::new(), values: Vec::new() };
        for row in rows {
            x.columns.extend(row.iter().map(|cell| cell.0 as i32));
            x.values.extend(row.iter().map(|cell| cell.1));
            x.offsets.push(x.values.len() as i32);
            x.shape.0 += 1;
        }
        x
    }

    pub fn of(x: &Array2<f64>) -> Self {
        let cells = |i| x.row(i).iter().copied().enumerate().filter(|cell| cell.1 != 0.0).collect();
        Self::from_rows(x.ncols(), (0..x.nrows()).map(cells))
    }

    /// Counts of `length` words. Row `i` takes three in four from the `i % k`th part of the vocabulary.
    pub fn topics(n: usize, d: usize, k: usize, length: usize, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let document = |i: usize| {
            let word = |_| {
                if random.one_in(4) {
                    random.below(d)
                } else {
                    i % k * (d / k) + random.below(d / k)
                }
            };
            let mut words = Vec::from_iter((0..length).map(word));
            words.sort_unstable();
            words.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as f64)).collect()
        };
        Self::from_rows(d, (0..n).map(document))
    }

    pub fn row(&self, i: usize) -> Vec<(usize, f64)> {
        (self.offsets[i]..self.offsets[i + 1])
            .map(|at| (self.columns[at as usize] as usize, self.values[at as usize]))
            .collect()
    }

    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self::from_rows(self.shape.1, rows.into_iter().map(|i| self.row(i)))
    }

    pub fn dense(&self) -> Array2<f64> {
        let mut x = Array2::zeros(self.shape);
        (0..self.shape.0)
            .for_each(|i| self.row(i).into_iter().for_each(|(j, value)| x[[i, j]] += value));
        x
    }

    pub fn view(&self) -> Dataset<'_> {
        Dataset::sparse_rows(self.shape, &self.offsets, &self.columns, &self.values)
    }
}
