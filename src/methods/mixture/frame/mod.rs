//! The part that each column plays in a mixture. Some tell the clusters apart: a row's *point* is
//! its coordinates in those that are numbers, and its levels in those that are categories. The
//! others have one distribution for all clusters. Rows are read through the frame in place.

mod axis;
mod blur;
mod category;
mod projection;

use std::f64::consts::TAU;

use crate::numeric::linalg::Element;
pub use axis::{Axis, Bend, FARTHEST};
pub use blur::{Atom, Blur};
pub use category::{Category, Discrete};
pub use projection::Projection;

#[derive(Clone, Default)]
pub struct Frame {
    /// For every column.
    pub axes: Vec<Axis>,
    /// The columns of the coordinates, or of the projection that gives them.
    pub numbers: Vec<usize>,
    pub projection: Option<Projection>,
    pub categories: Vec<Category>,
    /// Each is a standard Gaussian on its axis.
    pub common_numbers: Vec<usize>,
    /// A constant column is one of these.
    pub common_categories: Vec<Category>,
}

impl Frame {
    /// `m`, the number of coordinates.
    pub fn width(&self) -> usize {
        self.projection.as_ref().map_or(self.numbers.len(), |own| own.directions.n)
    }

    /// Each of [`Self::categories`] with its part of a cluster's probabilities.
    pub fn with_chances<'a>(
        &'a self,
        mut chances: &'a [f64],
    ) -> impl Iterator<Item = (&'a Category, &'a [f64])> {
        self.categories
            .iter()
            .map_while(move |own| Some((own, chances.split_off(..own.shares.len())?)))
    }

    /// Those that the clusters share, and so do not count.
    pub fn n_parameters(&self) -> usize {
        let bends = self.axes.iter().filter(|axis| axis.bend.is_some()).count();
        let shares: usize = self.common_categories.iter().map(|own| own.shares.len() - 1).sum();
        let (m, columns) = (self.width(), self.numbers.len());
        let directions = self.projection.as_ref().map_or(0, |_| (columns - m) * (m + 2));
        2 * (bends + self.common_numbers.len()) + shares + directions
    }

    /// On the axes of [`Self::numbers`].
    pub fn places<T: Element>(&self, row: &[T]) -> impl Iterator<Item = f64> {
        self.numbers.iter().map(|&column| self.axes[column].enter(row[column].into()))
    }

    /// The levels are numbered across all categories. A hole stays NaN.
    #[inline]
    pub fn enter<T: Element>(&self, row: &[T], coordinates: &mut [f64], levels: &mut [f64]) {
        match &self.projection {
            Some(projection) => {
                projection.project(&mut Vec::from_iter(self.places(row)), coordinates)
            }
            None => {
                coordinates.iter_mut().zip(self.places(row)).for_each(|(to, place)| *to = place)
            }
        }
        self.levels(row, levels);
    }

    #[inline]
    pub fn levels<T: Element>(&self, row: &[T], levels: &mut [f64]) {
        let mut first = 0;
        for (out, category) in levels.iter_mut().zip(&self.categories) {
            *out = category.level(row).map_or(f64::NAN, |level| (first + level) as f64);
            first += category.shares.len();
        }
    }

    /// The log density of a row, less that of its point.
    pub fn log_rest<T: Element>(&self, row: &[T]) -> f64 {
        let observed = |&column: &usize| {
            let value: f64 = row[column].into();
            (!value.is_nan()).then(|| (&self.axes[column], value))
        };
        let mut sum: f64 = self
            .numbers
            .iter()
            .filter_map(observed)
            .map(|(axis, value)| axis.log_slope(value))
            .sum();
        for (axis, value) in self.common_numbers.iter().filter_map(observed) {
            sum += axis.log_slope(value) - (axis.enter(value).powi(2) + libm::log(TAU)) / 2.0;
        }
        if let Some(projection) = &self.projection {
            sum += projection.log_density(self.places(row).collect());
        }
        sum + self.log_rest_of_categories(row)
    }

    pub fn log_rest_of_categories<T: Element>(&self, row: &[T]) -> f64 {
        let mut sum = 0.0;
        for category in &self.common_categories {
            sum += category.level(row).map_or(0.0, |level| libm::log(category.shares[level]));
        }
        let categories = self.categories.iter().chain(&self.common_categories);
        sum + categories.map(|category| category.log_density(row)).sum::<f64>()
    }

    /// The places on the axes of [`Self::numbers`] that have these coordinates.
    pub fn expand(&self, coordinates: &[f64]) -> Vec<f64> {
        self.projection.as_ref().map_or_else(|| coordinates.to_vec(), |own| own.expand(coordinates))
    }

    /// Writes the row that has these `places`, with each category at its mean or mode under a cluster's
    /// `chances`, and each common number at its median.
    pub fn leave(&self, places: &[f64], chances: &[f64], row: &mut [f64]) {
        row.iter_mut().zip(&self.axes).for_each(|(cell, axis)| *cell = axis.origin);
        let common = self.common_numbers.iter().map(|column| (column, &0.0));
        for (&column, &place) in self.numbers.iter().zip(places).chain(common) {
            row[column] = self.axes[column].leave(place);
        }
        for (category, chances) in self.all_chances(chances) {
            category.moments(chances).for_each(|(column, mean, _)| row[column] = mean);
        }
    }

    /// [`Self::with_chances`], and then the common categories with theirs.
    pub fn all_chances<'a>(
        &'a self,
        chances: &'a [f64],
    ) -> impl Iterator<Item = (&'a Category, &'a [f64])> {
        let common = self.common_categories.iter().map(|own| (own, &own.shares[..]));
        self.with_chances(chances).chain(common)
    }
}
