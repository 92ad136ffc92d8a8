//! The spline that was learned for one channel, and coefficients as the curves that they stand for.

use std::ops::Range;

use super::banded::Triangle;
use super::basis::Basis;
use super::measurements::Span;
use super::population::Population;
use crate::data::checks::check_each;
use crate::error::{Result, require};
use crate::exec::memory;
use crate::numeric::linalg::{Matrix, Rows, add_scaled, difference, dot};

/// The covariance takes the square of this in memory, and each step with it the cube in time.
pub const MAX_BASIS: usize = 500;

/// The last that a cubic spline has without jumps.
const MAX_DERIVATIVE: usize = 2;

pub fn check_derivative(derivative: usize) -> Result<()> {
    require!(
        derivative <= MAX_DERIVATIVE,
        Argument,
        "derivative is {derivative}; it must be 0, 1 or 2"
    );
    Ok(())
}

/// The mean and standard deviation of all values.
#[derive(Clone, Copy)]
pub struct Units {
    pub level: f64,
    pub spread: f64,
}

impl Units {
    pub fn standardise(self, value: f64) -> f64 {
        (value - self.level) / self.spread
    }

    pub fn restore(self, value: f64) -> f64 {
        self.level + self.spread * value
    }
}

pub struct Spline {
    pub(super) span: Span,
    pub(super) basis: Basis,
    /// The one that distances measure.
    pub derivative: usize,
    pub(super) lambda: f64,
    /// Rising. A curve has a gap at each of these that is not the nearest to any of its points.
    pub(super) full_times: Vec<f64>,
    /// As the caller gave it; empty after a long table.
    pub(super) grid: Vec<f64>,
    pub(super) units: Units,
    pub(super) population: Population,
    /// Whether some curves had far more points than others. Those with few come out nearer to the
    /// mean, so how tightly curves lie together then says little about them.
    pub unevenly_measured: bool,
}

impl Spline {
    pub fn n_basis(&self) -> usize {
        self.basis.size()
    }

    pub fn mean(&self) -> Vec<f64> {
        self.population.mean().iter().map(|&value| self.units.restore(value)).collect()
    }

    /// Each of some splines, with its columns in a row that holds them all.
    pub fn side_by_side(splines: &[Self]) -> impl Iterator<Item = (&Self, Range<usize>)> {
        splines.iter().scan(0, |end, spline| {
            *end += spline.n_basis();
            Some((spline, *end - spline.n_basis()..*end))
        })
    }

    /// The grid of new curves with `d` columns that came without one.
    pub fn usual_grid(&self, d: usize) -> Result<Vec<f64>> {
        require!(
            !self.grid.is_empty(),
            Shape,
            "the smoother was learned from a long table, so a matrix needs a grid of times"
        );
        require!(
            self.grid.len() == d,
            Shape,
            "x has {d} columns, but the smoother's grid has {} times; give the grid of x",
            self.grid.len()
        );
        memory::copied(&self.grid)
    }

    /// A derivative of the coefficients in some columns, at each time. NaN, as in the mean of an empty
    /// cluster, gives NaN.
    pub fn evaluate(
        &self,
        curves: Rows,
        columns: Range<usize>,
        times: &[f64],
        derivative: usize,
    ) -> Result<Matrix> {
        check_derivative(derivative)?;
        let Span { from, to } = self.span;
        let rule = format!("in the range of the curves, from {from:?} to {to:?}");
        check_each("times", "position", times, &rule, |time| self.span.contains(time))?;
        let mut values = Matrix::zeros(curves.n, times.len())?;
        memory::probe(40.0 * times.len() as f64)?;
        let row = |&time: &f64| self.basis.at(self.span.to_unit(time), derivative);
        let (rows, unit) = (Vec::from_iter(times.iter().map(row)), self.per_time(derivative));
        for i in 0..curves.n {
            let places = values.row_mut(i).iter_mut().zip(&rows);
            places
                .for_each(|(place, row)| *place = unit * row.dot(&curves.row(i)[columns.clone()]));
        }
        Ok(values)
    }

    /// Turns a derivative into the caller's units of time.
    fn per_time(&self, derivative: usize) -> f64 {
        self.span.length().powi(-(derivative as i32))
    }

    /// What distances take on in the caller's units of time.
    pub fn distance_unit(&self) -> f64 {
        self.span.length().sqrt() * self.per_time(self.derivative)
    }

    /// `U` such that `U' U` is the Gram matrix plus a weight times that of the slopes, before
    /// [`Self::distance_unit`].
    pub fn gram_root(&self, slope_weight: f64) -> Result<Triangle> {
        match slope_weight {
            0.0 => self.basis.gram_root(self.derivative),
            _ => self.basis.gram(self.derivative).plus(slope_weight, &self.basis.gram(1)).factor(),
        }
    }

    /// Gives each curve the level, and for a second derivative the trend, of `model`. The
    /// derivative says nothing of these.
    pub fn anchor(&self, curves: &mut Matrix, columns: Range<usize>, model: &[f64]) {
        // A constant and a line through the middle, which are orthogonal.
        let line = Vec::from_iter(self.basis.identity().iter().map(|time| time - 0.5));
        let gram = self.basis.gram(0);
        for shape in &[vec![1.0; self.n_basis()], line][..self.derivative] {
            let (dual, square) = (gram.times(shape), gram.square(shape));
            for row in curves.values.chunks_mut(curves.d) {
                let curve = &mut row[columns.clone()];
                let missing = dot(&dual, &difference(model, curve)) / square;
                add_scaled(curve, missing, shape);
            }
        }
    }
}
