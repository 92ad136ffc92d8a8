//! More columns than the rows can support. The clusters lie along a few directions, and share a
//! round Gaussian in all the others, so the density is still that of every column.

use std::f64::consts::TAU;

use crate::numeric::linalg::{Matrix, add_scaled, dot};

/// Holes are filled from the directions this many times. Each leaves of the error about the holes'
/// share of the row.
const FILLINGS: usize = 8;

#[derive(Clone)]
pub struct Projection {
    /// Orthonormal rows.
    pub directions: Matrix,
    /// Along each of the other directions.
    pub variance: f64,
}

impl Projection {
    /// Sets `scores`, and fills the holes of `places`.
    pub fn project(&self, places: &mut [f64], scores: &mut [f64]) {
        let holes = Vec::from_iter((0..places.len()).filter(|&at| places[at].is_nan()));
        holes.iter().for_each(|&hole| places[hole] = 0.0);
        let rows = || self.directions.values.chunks(self.directions.d);
        scores.iter_mut().zip(rows()).for_each(|(score, row)| *score = dot(row, places));
        for &hole in holes.iter().cycle().take(FILLINGS * holes.len()) {
            let value: f64 = rows().zip(&*scores).map(|(row, score)| row[hole] * score).sum();
            let change = value - std::mem::replace(&mut places[hole], value);
            scores.iter_mut().zip(rows()).for_each(|(score, row)| *score += row[hole] * change);
        }
    }

    pub fn expand(&self, scores: &[f64]) -> Vec<f64> {
        let mut places = vec![0.0; self.directions.d];
        for (at, &score) in scores.iter().enumerate() {
            add_scaled(&mut places, score, self.directions.row(at));
        }
        places
    }

    /// Sets `scores`, takes from `places` their part along the directions, and returns how many
    /// others they span.
    pub fn remove_from(&self, places: &mut [f64], scores: &mut [f64]) -> f64 {
        let observed = places.iter().filter(|place| !place.is_nan()).count();
        self.project(places, scores);
        scores
            .iter()
            .enumerate()
            .for_each(|(at, score)| add_scaled(places, -score, self.directions.row(at)));
        observed.saturating_sub(scores.len()) as f64
    }

    /// What the other directions add to the variance of one column.
    pub fn variance_of(&self, at: usize) -> f64 {
        let along: f64 =
            (0..self.directions.n).map(|row| self.directions.row(row)[at].powi(2)).sum();
        self.variance * (1.0 - along).max(0.0)
    }

    /// Of what the directions leave of `places`.
    pub fn log_density(&self, mut places: Vec<f64>) -> f64 {
        let others = self.remove_from(&mut places, &mut vec![0.0; self.directions.n]);
        -(dot(&places, &places) / self.variance + others * libm::log(TAU * self.variance)) / 2.0
    }
}
