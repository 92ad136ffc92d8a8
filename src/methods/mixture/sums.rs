//! What one pass learns. `y` is a row less a centre; `simd::mixture::Factors` defines the weights.

use nalgebra::{DMatrix, DVector};

use super::density::Derived;
use super::parameters::Mixture;
use crate::error::Result;
use crate::exec::{Worker, additive, memory};
use crate::numeric::linalg::add_scaled;

/// Rows of moments are padded to whole vectors of this many values.
pub const LANES: usize = 8;
pub type Vector = [f64; LANES];

/// The length of a row of `m` values, once it is padded.
pub fn padded(m: usize) -> usize {
    m.max(1).next_multiple_of(LANES)
}

additive! {
    /// One cluster's sums of factors.
    pub struct Totals {
        count,
        weight,
        pull,
        distance,
        /// The derivatives of the log likelihood in `ln nu`, less those of the generator's peak.
        tail_slope,
        tail_curvature,
    }
}

/// A sum of vectors.
#[derive(Clone, Copy)]
pub enum Moment {
    /// Of `y` times each of three factors.
    Pull,
    Distance,
    Weight,
    /// What holes take off the gradient of `ln Z`, as a direction among the rows.
    Unseen,
}

pub struct Sums {
    pub log_likelihood: f64,
    pub totals: Vec<Totals>,
    /// The count of the rows with 0, 1, ... `m` observed cells.
    pub observed: Vec<f64>,
    /// The count of each level, in a column for each cluster.
    pub levels: DMatrix<f64>,
    /// For each cluster, as `simd::mixture::add_moments` lays them out.
    moments: Vec<f64>,
    m: usize,
}

impl Sums {
    pub fn zeros(mixture: &Mixture) -> Result<Self> {
        let (k, m, levels) = (mixture.k(), mixture.width(), mixture.clusters[0].chances.len());
        Ok(Self {
            log_likelihood: 0.0,
            totals: vec![Totals::default(); k],
            observed: vec![0.0; m + 1],
            levels: DMatrix::from_vec(levels, k, memory::zeroed(levels * k)?),
            moments: memory::zeroed(k * Self::values_per_cluster(m))?,
            m,
        })
    }

    pub fn values_per_cluster(m: usize) -> usize {
        (m.next_multiple_of(4) + 4) * padded(m)
    }

    pub fn add(&mut self, other: &Self) {
        self.log_likelihood += other.log_likelihood;
        self.totals.iter_mut().zip(&other.totals).for_each(|(own, &other)| *own += other);
        add_scaled(&mut self.observed, 1.0, &other.observed);
        self.levels += &other.levels;
        add_scaled(&mut self.moments, 1.0, &other.moments);
    }

    pub fn add_across_ranks(&mut self, worker: Worker) -> Result<()> {
        worker.sum(std::slice::from_mut(&mut self.log_likelihood))?;
        worker.sum_each(&mut self.totals)?;
        worker.sum(&mut self.observed)?;
        if !self.levels.is_empty() {
            worker.sum(self.levels.as_mut_slice())?;
        }
        worker.sum(&mut self.moments)
    }

    fn place(&self, cluster: usize, row: usize) -> usize {
        cluster * Self::values_per_cluster(self.m) + row * padded(self.m)
    }

    pub fn moments_mut(&mut self, cluster: usize) -> &mut [Vector] {
        let range = self.place(cluster, 0)..self.place(cluster + 1, 0);
        self.moments[range].as_chunks_mut().0
    }

    pub fn first(&self, cluster: usize, moment: Moment) -> DVector<f64> {
        let start = self.place(cluster, self.m.next_multiple_of(4) + moment as usize);
        DVector::from_column_slice(&self.moments[start..][..self.m])
    }

    /// The way in which a cluster's centre should move, times its pull.
    pub fn descent(&self, cluster: usize, own: &Derived) -> DVector<f64> {
        self.first(cluster, Moment::Pull) + &own.direction * (self.totals[cluster].distance / 2.0)
    }

    pub fn first_mut(&mut self, cluster: usize, moment: Moment) -> &mut [f64] {
        let start = self.place(cluster, self.m.next_multiple_of(4) + moment as usize);
        &mut self.moments[start..][..self.m]
    }

    /// The sum of `y y'` times the pull. Of diagonal scatters, only the diagonal is whole.
    pub fn second(&self, cluster: usize) -> DMatrix<f64> {
        let entry = |a: usize, b: usize| self.moments[self.place(cluster, a.max(b)) + a.min(b)];
        DMatrix::from_fn(self.m, self.m, entry)
    }

    /// Adds `value` to entries `(a, b)` and `(b, a)`, so twice on the diagonal.
    pub fn add_to_second(&mut self, cluster: usize, (a, b): (usize, usize), value: f64) {
        let place = self.place(cluster, a.max(b)) + a.min(b);
        self.moments[place] += if a == b { 2.0 * value } else { value };
    }
}
