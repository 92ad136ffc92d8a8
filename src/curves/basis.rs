//! Cubic B-splines from 0 to 1: their values, their derivatives and the integrals of their products.

use std::iter::repeat_n;

use super::banded::{Banded, ORDER, Row, Triangle};
use crate::error::Result;
use crate::numeric::linalg::Matrix;

/// Knots follow the times, but keep this share of an even spacing, which bounds the conditioning.
const EVEN_SHARE: f64 = 0.1;

/// Gauss-Legendre nodes and weights on [-1, 1], exact for the product of two cubics.
const QUADRATURE: [(f64, f64); 4] = [
    (-0.861_136_311_594_052_6, 0.347_854_845_137_453_85),
    (-0.339_981_043_584_856_26, 0.652_145_154_862_546_1),
    (0.339_981_043_584_856_26, 0.652_145_154_862_546_1),
    (0.861_136_311_594_052_6, 0.347_854_845_137_453_85),
];

#[derive(Clone)]
pub struct Basis {
    /// Rising, with 0 and 1 four times each.
    pub knots: Vec<f64>,
}

/// `count` evenly spaced quantiles of rising `values`, from the first to the last.
pub fn quantiles(values: &[f64], count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |i| {
        let at = (values.len() - 1) as f64 * (i as f64 / (count - 1) as f64);
        let below = (at as usize).min(values.len() - 2);
        values[below] + (at - below as f64) * (values[below + 1] - values[below])
    })
}

impl Basis {
    /// `size` functions, closest together where the rising `times` are.
    pub fn following(times: &[f64], size: usize) -> Self {
        let spans = size + 1 - ORDER;
        let inner = quantiles(times, spans + 1).enumerate().take(spans).skip(1);
        let blend = |(i, time): (usize, f64)| time + EVEN_SHARE * (i as f64 / spans as f64 - time);
        Self::with_inner(inner.map(blend))
    }

    pub fn with_inner(knots: impl Iterator<Item = f64>) -> Self {
        Self { knots: repeat_n(0.0, ORDER).chain(knots).chain(repeat_n(1.0, ORDER)).collect() }
    }

    pub fn size(&self) -> usize {
        self.knots.len() - ORDER
    }

    pub fn inner_knots(&self) -> &[f64] {
        &self.knots[ORDER..self.size()]
    }

    /// By de Boor's recurrence, whose last steps differentiate.
    pub fn at(&self, time: f64, derivative: usize) -> Row {
        let first = self.inner_knots().partition_point(|&knot| knot <= time);
        let knots = &self.knots[first..][..2 * ORDER];
        let mut values = [1.0, 0.0, 0.0, 0.0];
        for degree in 1..ORDER {
            let lower = std::mem::take(&mut values);
            for i in 0..degree {
                let (from, to) = (knots[ORDER - degree + i], knots[ORDER + i]);
                let (falling, rising) = match degree + derivative < ORDER {
                    true => (to - time, time - from),
                    false => (-(degree as f64), degree as f64),
                };
                let share = lower[i] / (to - from);
                values[i] += falling * share;
                values[i + 1] += rising * share;
            }
        }
        Row { first, values }
    }

    pub fn design(&self, times: &[f64]) -> Vec<Row> {
        times.iter().map(|&time| self.at(time, 0)).collect()
    }

    /// The integrals of the products of each two functions' derivatives.
    pub fn gram(&self, derivative: usize) -> Banded {
        Banded::zeros(self.size()).plus_squares(1.0, &self.quadrature(derivative))
    }

    /// `U` with `U' U = gram`. Its last `derivative` rows are zero but for rounding.
    pub fn gram_root(&self, derivative: usize) -> Result<Triangle> {
        let rows = self.quadrature(derivative);
        Ok(Triangle::reduce(self.size(), &rows, &mut Matrix::zeros(rows.len(), 0)?)?.0)
    }

    fn quadrature(&self, derivative: usize) -> Vec<Row> {
        let spans = self.knots[ORDER - 1..=self.size()].windows(2);
        let nodes = |span: &[f64]| {
            let half = (span[1] - span[0]) / 2.0;
            QUADRATURE.map(|(node, weight)| {
                let row = self.at(span[0] + half * (1.0 + node), derivative);
                Row { values: row.values.map(|value| value * (half * weight).sqrt()), ..row }
            })
        };
        spans.flat_map(nodes).collect()
    }

    /// The coefficients of the line `f(t) = t` (Greville's abscissae).
    pub fn identity(&self) -> Vec<f64> {
        let windows = self.knots[1..].windows(ORDER - 1).take(self.size());
        windows.map(|knots| knots.iter().sum::<f64>() / knots.len() as f64).collect()
    }
}
