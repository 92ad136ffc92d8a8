//! Clusters as the sums of their rows, from which the price of a row's coming or going follows in
//! the time that it takes to read the row.

use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::solver::problem::comparable;
use crate::numeric::linalg::dense::outer_products;
use crate::numeric::linalg::{Cells, Matrix, add_scaled};
use crate::numeric::simd::lookup::{Lookup, QUAD};
use crate::numeric::ward::{self, Groups};

/// With less of the weight left than this, the mean of the rest has too few digits.
const LEAST_LEFT: f64 = 1e-6;

/// What a cluster's centre is.
#[derive(Clone, Copy, PartialEq)]
pub enum Center {
    Mean,
    /// The mean at length 1.
    Direction,
    /// Each column's mean over the rows that have no hole there.
    ObservedMean,
}

impl Center {
    /// What it takes off the rows' squares, from their weight and the square of their sum.
    #[inline(always)]
    fn worth(self, square: f64, weight: f64) -> f64 {
        match self {
            Self::Direction => 2.0 * square.max(0.0).sqrt() - weight,
            _ if weight > 0.0 => square / weight,
            _ => 0.0,
        }
    }
}

/// A row with its weight.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub cells: Cells<'a>,
    pub weight: f64,
}

pub struct Ledger {
    center: Center,
    sums: Lookup,
    /// With holes, the weight in each column.
    observed: Option<Lookup>,
    /// Of each sum.
    squares: Vec<f64>,
    weights: Vec<f64>,
    counts: Vec<f64>,
    /// The rows' weighted squares.
    pub mass: f64,
    ones: Vec<f64>,
}

impl Ledger {
    /// Of no rows. [`Self::close`] must follow those that are entered.
    pub fn open(center: Center, k: usize, d: usize) -> Result<Self> {
        let holes = center == Center::ObservedMean;
        let (sums, observed) =
            (Lookup::zeros(k, d)?, holes.then(|| Lookup::zeros(k, d)).transpose()?);
        let [squares, weights, counts] = [(); 3].map(|()| vec![0.0; k]);
        let ones = vec![1.0; if holes { d } else { 0 }];
        Ok(Self { center, sums, observed, squares, weights, counts, mass: 0.0, ones })
    }

    /// Adds a row to a cluster or, with a negative weight, takes it away.
    pub fn enter(&mut self, j: usize, Member { cells, weight }: Member, square: f64) {
        self.sums.add(cells, j, weight);
        if let Some(observed) = &mut self.observed {
            observed.add(Cells { values: &self.ones, ..cells }, j, weight);
        }
        self.weights[j] += weight;
        self.counts[j] += weight.signum();
        self.mass += weight * square;
    }

    /// Adds the rows of the other ranks.
    pub fn close(&mut self, worker: Worker) -> Result<()> {
        let k = self.k();
        let mut totals = [&self.weights[..], &self.counts, &[self.mass]].concat();
        worker.sum(&mut totals)?;
        (self.weights, self.counts) = (totals[..k].to_vec(), totals[k..2 * k].to_vec());
        self.mass = totals[2 * k];
        for table in std::iter::once(&mut self.sums).chain(&mut self.observed) {
            worker.sum(table.values_mut())?;
        }
        for entries in self.sums.columns().values.chunks(self.sums.lanes()) {
            self.squares.iter_mut().zip(entries).for_each(|(sum, entry)| *sum += entry * entry);
        }
        Ok(())
    }

    pub fn k(&self) -> usize {
        self.weights.len()
    }

    /// Of rows without holes.
    pub fn cost(&self) -> f64 {
        let worths = self.squares.iter().zip(&self.weights).map(|(&s, &w)| self.center.worth(s, w));
        self.mass - worths.sum::<f64>()
    }

    /// What a row of this `square` adds to the cost by joining cluster `j`, given its `product` with
    /// that sum. With a negative weight it leaves.
    #[inline(always)]
    fn rise(&self, j: usize, Member { cells, weight }: Member, square: f64, product: f64) -> f64 {
        let (all, sum) = (self.weights[j], self.squares[j]);
        match &self.observed {
            None if self.center == Center::Direction => {
                let grown = sum + weight * (2.0 * product + weight * square);
                2.0 * (weight - (grown.max(0.0).sqrt() - sum.max(0.0).sqrt()))
            }
            None if all > 0.0 => {
                weight * (square * all - 2.0 * product + sum / all) / (all + weight)
            }
            None => 0.0,
            Some(observed) => {
                let of_cell = |(column, value): (usize, f64)| {
                    let (own, sum) =
                        (observed.columns().row(column)[j], self.sums.columns().row(column)[j]);
                    let (gap, counts) =
                        (value - sum / own, own.min(own + weight) > LEAST_LEFT * all);
                    if counts { own / (own + weight) * gap * gap } else { 0.0 }
                };
                weight * cells.iter().map(of_cell).sum::<f64>()
            }
        }
    }

    /// What a row saves by leaving its cluster, which it may not empty.
    fn saving(&self, j: usize, row: Member, square: f64, product: f64) -> f64 {
        let may =
            self.counts[j] > 1.0 && self.weights[j] - row.weight > LEAST_LEFT * self.weights[j];
        if may {
            -self.rise(j, Member { weight: -row.weight, ..row }, square, product)
        } else {
            0.0
        }
    }

    /// A row's best cluster `among` some, other than its `own`, and by how much for each unit of
    /// weight that is dearer. `products` is room.
    pub fn rival(
        &self,
        row: Member,
        own: Option<usize>,
        among: std::ops::Range<usize>,
        products: &mut Vec<f64>,
    ) -> (usize, f64) {
        let (first, square) = (among.start / QUAD * QUAD, row.cells.square());
        products.resize((among.end - first).next_multiple_of(QUAD), 0.0);
        self.sums.products(row.cells, first, products);
        let (mut best, mut lowest) = (among.start, f64::INFINITY);
        for j in among.filter(|&j| Some(j) != own) {
            let rise = self.rise(j, row, square, products[j - first]);
            (best, lowest) = if rise < lowest { (j, rise) } else { (best, lowest) };
        }
        let saving = own.map_or(0.0, |j| self.saving(j, row, square, products[j - first]));
        (best, (lowest - saving) / row.weight)
    }

    /// Moves a row if that gains, and returns the gain.
    pub fn transfer(&mut self, row: Member, from: usize, to: usize) -> Option<f64> {
        /// A move must save this share of the row's cost, or rounding could send a row to and fro.
        const LEAST_GAIN: f64 = 1e-9;
        let (square, mut products) = (row.cells.square(), [0.0; 2]);
        let columns = self.sums.columns();
        for (entries, value) in row.cells.iter().map(|cell| (columns.row(cell.0), cell.1)) {
            products = [products[0] + value * entries[from], products[1] + value * entries[to]];
        }
        let saving = self.saving(from, row, square, products[0]);
        let gain = saving - self.rise(to, row, square, products[1]);
        if saving <= 0.0 || gain <= LEAST_GAIN * saving {
            return None;
        }
        for (j, weight, product) in
            [(from, -row.weight, products[0]), (to, row.weight, products[1])]
        {
            self.squares[j] += weight * (2.0 * product + weight * square);
            self.enter(j, Member { weight, ..row }, square);
        }
        Some(gain)
    }

    /// Writes the means. Where a cluster has no value, `centers` stays.
    pub fn write_means(&self, centers: &mut Matrix) {
        for column in 0..centers.d {
            let weights =
                self.observed.as_ref().map_or(&self.weights[..], |own| own.columns().row(column));
            let entries = self.sums.columns().row(column).iter().zip(weights).zip(&self.weights);
            for (j, ((sum, weight), all)) in entries.enumerate() {
                if *weight > LEAST_LEFT * all {
                    centers.values[j * centers.d + column] = sum / weight;
                }
            }
        }
    }

    /// For each cluster, which of `k` it is in once those that differ least have been merged.
    pub fn merged(&self, k: usize, worker: Worker) -> Result<Vec<u32>> {
        let (gram, all) = (outer_products(self.sums.columns())?, Vec::from_iter(0..self.k()));
        let mut unions = Unions {
            center: self.center,
            gram,
            weights: self.weights.clone(),
            owners: all.clone(),
        };
        let left = ward::merge(&mut unions, all, k, 16.0, worker)?;
        Ok(unions
            .owners
            .iter()
            .map(|owner| left.partition_point(|own| own < owner) as u32)
            .collect())
    }
}

struct Unions {
    center: Center,
    /// The inner products of the sums.
    gram: Matrix,
    weights: Vec<f64>,
    /// The group that each first cluster is in.
    owners: Vec<usize>,
}

impl Groups for Unions {
    fn rise(&self, a: usize, b: usize) -> u64 {
        let (squares, weights) =
            ([a, b].map(|j| self.gram.row(j)[j]), [a, b].map(|j| self.weights[j]));
        let apart =
            self.center.worth(squares[0], weights[0]) + self.center.worth(squares[1], weights[1]);
        let square = squares[0] + squares[1] + 2.0 * self.gram.row(a)[b];
        comparable(apart - self.center.worth(square, weights[0] + weights[1]))
    }

    fn join(&mut self, a: usize, b: usize, _: &[usize]) {
        let other = self.gram.row(b).to_vec();
        add_scaled(self.gram.row_mut(a), 1.0, &other);
        self.gram.values.chunks_mut(self.gram.d).for_each(|row| row[a] += row[b]);
        self.weights[a] += self.weights[b];
        self.owners.iter_mut().filter(|owner| **owner == b).for_each(|owner| *owner = a);
    }
}
