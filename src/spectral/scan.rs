//! Nearest neighbours in many columns. A matrix product in `f32` bounds every distance from below,
//! and only the points that it cannot rule out are measured. So its rounding changes no answer.

use fearless_simd::{f32x16, prelude::*};
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};

use super::nearest::Nearest;
use crate::error::Result;
use crate::exec::memory;
use crate::numeric::linalg::{Matrix, Rows, spans, squared_distance};
use crate::numeric::simd::{Isa, vectorized};

/// Points to a product, whose result stays in cache.
const SPAN: usize = 512;
/// Bounds that are ruled out together, without a branch for each.
const GROUP: usize = 16;
/// In the screen's units the points lie within 1. A row is drawn in to here, which keeps the
/// product finite and lengthens no distance.
const FARTHEST: f64 = 1e6;
/// More than underflow can take from a bound.
const UNDERFLOW: f64 = 1e-30;
/// Its square is still a normal number.
const SMALLEST_UNIT: f64 = 1e-150;

pub struct Scan {
    points: Matrix,
    /// Each column's median. Rounding grows with the distance from it, and no outlier can move it.
    origin: Vec<f64>,
    unit: f64,
    /// For each point `p` in the screen's units, `-2 p` and then a little less than `|p|^2`.
    /// NaN, which is within no limit, fills the last group.
    screen: Vec<f32>,
}

impl Scan {
    pub fn new(points: Rows) -> Result<Self> {
        let Rows { n, d, .. } = points;
        let (mut origin, mut column) = (memory::zeroed(d)?, memory::zeroed::<f64>(n)?);
        let mut unit = SMALLEST_UNIT;
        for (j, origin) in origin.iter_mut().enumerate() {
            column.iter_mut().enumerate().for_each(|(i, value)| *value = points.row(i)[j]);
            *origin = *column.select_nth_unstable_by(n / 2, f64::total_cmp).1;
            unit = column.iter().fold(unit, |unit, value| unit.max((value - *origin).abs()));
        }
        let mut scan = Self { points: points.to_matrix()?, origin, unit, screen: Vec::new() };
        let mut screen = memory::zeroed(n.next_multiple_of(GROUP) * (d + 1))?;
        screen.fill(f32::NAN);
        for (i, out) in screen.chunks_mut(d + 1).take(n).enumerate() {
            out[d] = scan.convert(points.row(i), -2.0, out) as f32;
        }
        scan.screen = screen;
        Ok(scan)
    }

    /// Writes `factor` times the row in the screen's units. Returns its square, less its share of
    /// all that a product of `d + 1` rounded terms can be out by.
    fn convert(&self, row: &[f64], factor: f64, out: &mut [f32]) -> f64 {
        let mut square = 0.0;
        for ((out, value), origin) in out.iter_mut().zip(row).zip(&self.origin) {
            let value = ((value - origin) / self.unit).clamp(-FARTHEST, FARTHEST);
            *out = (factor * value) as f32;
            square += value * value;
        }
        square * (1.0 - 2.0 * (row.len() + 8) as f64 * f64::from(f32::EPSILON))
    }

    /// Offers each row's nearest points to its place in `found`.
    pub fn search(&self, x: Rows, found: &mut [Nearest]) -> Result<()> {
        let width = x.d + 1;
        let (mut rows, mut squares) = (memory::zeroed::<f32>(x.n * width)?, Vec::new());
        for (i, out) in rows.chunks_mut(width).enumerate() {
            squares.push(self.convert(x.row(i), 1.0, out) - UNDERFLOW);
            out[x.d] = 1.0;
        }
        let mut block = memory::zeroed::<f32>(x.n * SPAN)?;
        for span in spans(0..self.screen.len() / width, SPAN) {
            let block = &mut block[..x.n * span.len()];
            products(&rows, &self.screen[span.start * width..span.end * width], width, block);
            for (i, (nearest, bounds)) in found.iter_mut().zip(block.chunks(span.len())).enumerate()
            {
                self.measure(x.row(i), squares[i], span.start, bounds, nearest);
            }
        }
        Ok(())
    }

    /// Each of `bounds`, plus the row's `square`, is below its distance to a point from `first` on.
    fn measure(
        &self,
        row: &[f64],
        square: f64,
        first: usize,
        bounds: &[f32],
        nearest: &mut Nearest,
    ) {
        let limit_of = |nearest: &Nearest| {
            ((nearest.bound() / (self.unit * self.unit) - square) as f32).next_up()
        };
        let mut limit = limit_of(nearest);
        vectorized!(Isa::current(), simd => {
            for (number, group) in bounds.as_chunks::<GROUP>().0.iter().enumerate() {
                let within = f32x16::load_array_ref(simd, group).simd_le(f32x16::splat(simd, limit));
                let mut open = within.to_bitmask();
                while open != 0 {
                    let point = first + number * GROUP + open.trailing_zeros() as usize;
                    nearest.offer(squared_distance(row, self.points.row(point)), point as u32);
                    limit = limit_of(nearest);
                    open &= open - 1;
                }
            }
        });
    }
}

/// The inner product of each row of `a` with each of `b`.
fn products(a: &[f32], b: &[f32], width: usize, out: &mut [f32]) {
    let [a, b] = [a, b].map(|values| {
        ArrayView2::from_shape((values.len() / width, width), values).expect("whole rows")
    });
    let out = ArrayViewMut2::from_shape((a.nrows(), b.nrows()), out);
    general_mat_mul(1.0, &a, &b.t(), 0.0, &mut out.expect("a place for each pair"));
}
