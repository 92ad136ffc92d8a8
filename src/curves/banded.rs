//! Least squares with cubic splines, whose matrices have four diagonals.

use std::array::from_fn;

use crate::error::{Result, require};
use crate::numeric::linalg::Matrix;

/// The cubic B-splines that are not zero at a time.
pub const ORDER: usize = 4;

/// A row whose other entries are zero.
#[derive(Clone, Copy)]
pub struct Row {
    pub first: usize,
    pub values: [f64; ORDER],
}

impl Row {
    pub fn dot(&self, vector: &[f64]) -> f64 {
        self.values.iter().zip(&vector[self.first..][..ORDER]).map(|(a, b)| a * b).sum()
    }

    /// `to += factor * self`
    pub fn add_to(&self, to: &mut [f64], factor: f64) {
        to[self.first..][..ORDER].iter_mut().zip(self.values).for_each(|(to, v)| *to += factor * v);
    }
}

/// `rows' values`, with `m` columns.
pub fn weighted_sum(m: usize, rows: &[Row], values: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; m];
    rows.iter().zip(values).for_each(|(row, &value)| row.add_to(&mut sum, value));
    sum
}

/// A symmetric matrix, as each row from the diagonal on.
#[derive(Clone)]
pub struct Banded(Vec<[f64; ORDER]>);

impl Banded {
    pub fn zeros(m: usize) -> Self {
        Self(vec![[0.0; ORDER]; m])
    }

    /// `self + weight * rows' rows`
    pub fn plus_squares(mut self, weight: f64, rows: &[Row]) -> Self {
        for Row { first, values } in rows {
            for (i, line) in self.0[*first..][..ORDER].iter_mut().enumerate() {
                (i..ORDER).for_each(|j| line[j - i] += weight * values[i] * values[j]);
            }
        }
        self
    }

    /// `self + weight * other`
    pub fn plus(mut self, weight: f64, other: &Self) -> Self {
        crate::numeric::linalg::add_scaled(
            self.0.as_flattened_mut(),
            weight,
            other.0.as_flattened(),
        );
        self
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn trace(&self) -> f64 {
        self.0.iter().map(|line| line[0]).sum()
    }

    pub fn entry(&self, i: usize, j: usize) -> f64 {
        self.0[i.min(j)].get(i.abs_diff(j)).copied().unwrap_or(0.0)
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let near = |i: usize| i.saturating_sub(ORDER - 1)..self.size().min(i + ORDER);
        (0..self.size()).map(|i| near(i).map(|j| self.entry(i, j) * vector[j]).sum()).collect()
    }

    /// `vector' self vector`
    pub fn square(&self, vector: &[f64]) -> f64 {
        crate::numeric::linalg::dot(vector, &self.times(vector))
    }

    /// Cholesky's.
    pub fn factor(self) -> Result<Triangle> {
        let mut lines = self.0;
        for i in 0..lines.len() {
            require!(
                lines[i][0] > 0.0,
                Numeric,
                "the times lie too close together for this basis; lower n_basis or narrow the range"
            );
            let root = lines[i][0].sqrt();
            let line = lines[i].map(|value| value / root);
            lines[i] = line;
            for (step, below) in (1..ORDER).zip(&mut lines[i + 1..]) {
                (step..ORDER).for_each(|j| below[j - step] -= line[step] * line[j]);
            }
        }
        Ok(Triangle(lines))
    }
}

/// An upper triangle `U`, as each row from the diagonal on.
pub struct Triangle(Vec<[f64; ORDER]>);

impl Triangle {
    /// Rotates `rows`, sorted by their first column, into a triangle of `m` (Givens). The same
    /// rotations leave in `values`, which has a line for each row, what no spline can fit, and give
    /// the `m` lines that go with the triangle.
    pub fn reduce(m: usize, rows: &[Row], values: &mut Matrix) -> Result<(Self, Matrix)> {
        let (mut lines, mut kept) = (vec![[0.0; ORDER]; m], Matrix::zeros(m, values.d)?);
        for (i, row) in rows.iter().enumerate() {
            let mut rest = row.values;
            for (j, line) in lines.iter_mut().enumerate().skip(row.first).take(ORDER) {
                let length = (line[0] * line[0] + rest[0] * rest[0]).sqrt();
                if length > f64::MIN_POSITIVE.sqrt() {
                    let (cos, sin) = (line[0] / length, rest[0] / length);
                    let rotate = |(a, b): (&mut f64, &mut f64)| {
                        (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a)
                    };
                    line.iter_mut().zip(&mut rest).for_each(rotate);
                    kept.row_mut(j).iter_mut().zip(values.row_mut(i)).for_each(rotate);
                }
                rest = from_fn(|at| rest.get(at + 1).copied().unwrap_or(0.0));
            }
        }
        Ok((Self(lines), kept))
    }

    /// The rows that are not zero, each with its number.
    pub fn rows(&self) -> impl Iterator<Item = (usize, Row)> {
        self.0.iter().enumerate().filter(|(_, line)| line[0] != 0.0).map(|(i, line)| {
            let (first, mut values) = (i.min(self.0.len() - ORDER), *line);
            values.rotate_right(i - first);
            (i, Row { first, values })
        })
    }

    /// Of `U' U`.
    pub fn log_determinant(&self) -> f64 {
        self.0.iter().map(|line| 2.0 * libm::log(line[0])).sum()
    }

    /// The first entries of `U vector`.
    pub fn multiply(&self, vector: &[f64], out: &mut [f64]) {
        for (i, (out, line)) in out.iter_mut().zip(&self.0).enumerate() {
            *out = line.iter().zip(&vector[i..]).map(|(a, b)| a * b).sum();
        }
    }

    /// Solves `U x = b` in place, in the leading block of `b`'s size, for `LANES` sides at once.
    pub fn substitute_back<const LANES: usize>(&self, b: &mut [[f64; LANES]]) {
        for i in (0..b.len()).rev() {
            let (line, mut x) = (&self.0[i], b[i]);
            for (entry, later) in line[1..].iter().zip(&b[i + 1..]) {
                x = from_fn(|lane| x[lane] - entry * later[lane]);
            }
            let inverse = 1.0 / line[0];
            b[i] = x.map(|value| value * inverse);
        }
    }

    /// Solves `U' U x = b` in place. A side gets the same bits in any lane.
    pub fn solve_lanes<const LANES: usize>(&self, b: &mut [[f64; LANES]]) {
        for (i, line) in self.0.iter().enumerate() {
            let inverse = 1.0 / line[0];
            let x = b[i].map(|value| value * inverse);
            b[i] = x;
            for (entry, later) in line[1..].iter().zip(&mut b[i + 1..]) {
                *later = from_fn(|lane| later[lane] - entry * x[lane]);
            }
        }
        self.substitute_back(b);
    }

    pub fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        self.solve_lanes::<1>(b.as_chunks_mut().0);
        b
    }

    pub fn solve_row(&self, row: &Row) -> Vec<f64> {
        self.solve(weighted_sum(self.0.len(), &[*row], &[1.0]))
    }
}
