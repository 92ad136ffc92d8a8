//! The definitions, written the slow and obvious way.

use super::Matrix;
use std::collections::HashMap;
use std::hash::Hash;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

pub fn expectile_loss(row: &[f64], center: &[f64], index: &[f64]) -> f64 {
    let distance = squared_distance(row, center).sqrt();
    let lean: f64 = (0..row.len()).map(|j| index[j] * (row[j] - center[j])).sum();
    distance * (distance + lean) / 2.0
}

/// `value` of each row of `x` with each row of `y`.
pub fn pairwise(x: &Matrix, y: &Matrix, value: impl Fn(&[f64], &[f64]) -> f64) -> Matrix {
    Matrix::from_fn(x.n, y.n, |i, j| value(x.row(i), y.row(j)))
}

pub fn expectile_losses(x: &Matrix, centers: &Matrix, indices: &Matrix) -> Matrix {
    Matrix::from_fn(x.n, centers.n, |i, c| expectile_loss(x.row(i), centers.row(c), indices.row(c)))
}

/// The column of each row's least value; the lowest of those that tie.
pub fn argmin(losses: &Matrix) -> Vec<i32> {
    let least =
        |row: &[f64]| (0..row.len()).fold(0, |best, c| if row[c] < row[best] { c } else { best });
    losses.rows().map(|row| least(row) as i32).collect()
}

pub fn rbf(gamma: f64) -> impl Fn(&[f64], &[f64]) -> f64 + Copy {
    move |a, b| (-gamma * squared_distance(a, b)).exp()
}

/// Hubert and Arabie's index, from counts of pairs.
pub fn adjusted_rand_index(a: &[i32], b: &[i32]) -> f64 {
    fn pairs_together<Group: Hash + Eq>(groups: impl Iterator<Item = Group>) -> f64 {
        let mut sizes = HashMap::new();
        groups.for_each(|group| *sizes.entry(group).or_insert(0.0) += 1.0);
        sizes.values().map(|size| size * (size - 1.0) / 2.0).sum()
    }
    assert_eq!(a.len(), b.len());
    let (in_a, in_b) = (pairs_together(a.iter()), pairs_together(b.iter()));
    let by_chance = in_a * in_b / pairs_together(a.iter().map(|_| ()));
    (pairs_together(a.iter().zip(b)) - by_chance) / ((in_a + in_b) / 2.0 - by_chance)
}
