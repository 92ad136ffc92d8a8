//! What a smoother has learned, by name and in the caller's units. All languages read these tables.

use super::banded::ORDER;
use super::patterns::Patterns;
use super::penalty::Penalised;
use super::smoother::{Kind, Smoother};
use super::spline::Spline;
use super::splines::Splines;
use crate::error::{Result, fault, quoted};
use crate::numeric::linalg::Matrix;

type Table<T> = &'static [(&'static str, fn(&T) -> Result<Vec<f64>>)];

static OF_ANY: Table<Smoother> = &[
    ("n_columns", |own| Ok(vec![own.width() as f64])),
    ("n_channels", |own| Ok(vec![own.names.len() as f64])),
    ("n_filters", |own| Ok(vec![n_filters(own) as f64])),
    ("remove", |own| Ok(vec![f64::from(own.remove as u8)])),
    ("max_shift", |own| Ok(vec![own.splines().map_or(0.0, max_shift)])),
];

static OF_SPLINES: Table<Splines> = &[
    ("n_basis", |all| each(all, |own| Ok(vec![own.n_basis() as f64]))),
    ("degree", |_| Ok(vec![(ORDER - 1) as f64])),
    ("derivative", |all| Ok(vec![all.derivative() as f64])),
    ("lambda", |all| each(all, |own| Ok(vec![own.lambda * own.span.length().powi(3)]))),
    ("noise_sd", |all| each(all, |own| Ok(vec![own.units.spread * own.population.noise.sqrt()]))),
    ("effective_df", |all| each(all, effective_df)),
    ("channel_weights", |all| Ok(all.weights.clone())),
    ("range", |all| Ok(vec![all.each[0].span.from, all.each[0].span.to])),
    ("knots", |all| each(all, knots)),
    ("grid", |all| Ok(all.each[0].grid.clone())),
    ("mean", |all| each(all, |own| Ok(own.mean()))),
    ("gram", gram),
    ("covariance", covariance),
];

static OF_PATTERNS: Table<Patterns> = &[
    ("step", |own| Ok(own.steps())),
    ("grid", |own| Ok(own.grid().to_vec())),
    ("axes", |own| Ok(own.axes().values.clone())),
];

impl Smoother {
    /// Matrices are row-major.
    pub fn result(&self, name: &str) -> Result<Vec<f64>> {
        match &self.kind {
            Kind::Splines(splines) => self.look_up(name, OF_SPLINES, splines),
            Kind::Patterns(patterns) => self.look_up(name, OF_PATTERNS, patterns),
        }
    }

    fn look_up<T>(&self, name: &str, table: Table<T>, kind: &T) -> Result<Vec<f64>> {
        if let Some((_, read)) = OF_ANY.iter().find(|row| row.0 == name) {
            return read(self);
        }
        let (_, read) = table.iter().find(|row| row.0 == name).ok_or_else(|| {
            let names = OF_ANY.iter().map(|row| row.0).chain(table.iter().map(|row| row.0));
            let names = Vec::from_iter(names).join(", ");
            fault!(Argument, "unknown result {}; this smoother's are {names}", quoted(name))
        })?;
        read(kind)
    }
}

fn n_filters(own: &Smoother) -> usize {
    match &own.kind {
        Kind::Splines(_) => 0,
        Kind::Patterns(patterns) => patterns.n_filters(),
    }
}

fn max_shift(all: &Splines) -> f64 {
    all.alignment.as_ref().map_or(0.0, |own| own.reach * all.each[0].span.length())
}

/// One channel after another.
fn each(all: &Splines, read: fn(&Spline) -> Result<Vec<f64>>) -> Result<Vec<f64>> {
    Ok(all.each.iter().map(read).collect::<Result<Vec<_>>>()?.concat())
}

fn effective_df(own: &Spline) -> Result<Vec<f64>> {
    let problem = Penalised::new(&own.basis, &own.basis.design(&own.full_times))?;
    Ok(vec![problem.degrees_of_freedom(own.lambda)?])
}

fn knots(Spline { basis, span, .. }: &Spline) -> Result<Vec<f64>> {
    let time = |&knot: &f64| if knot == 1.0 { span.to } else { span.from + knot * span.length() };
    Ok(basis.knots.iter().map(time).collect())
}

/// A block for each channel, from its spline and its weight.
fn block_diagonal<F: Fn(usize, usize) -> f64>(
    all: &Splines,
    block: impl Fn(&Spline, f64) -> F,
) -> Result<Vec<f64>> {
    let mut whole = Matrix::zeros(all.width(), all.width())?;
    for ((spline, columns), &weight) in all.parts().zip(&all.weights) {
        let entry = block(spline, weight);
        for (i, row) in columns.clone().enumerate() {
            let places = whole.row_mut(row)[columns.clone()].iter_mut().enumerate();
            places.for_each(|(j, place)| *place = entry(i, j));
        }
    }
    Ok(whole.values)
}

fn gram(all: &Splines) -> Result<Vec<f64>> {
    block_diagonal(all, |own, weight| {
        let (gram, unit) = (own.basis.gram(own.derivative), weight * own.distance_unit());
        move |i, j| unit * unit * gram.entry(i, j)
    })
}

fn covariance(all: &Splines) -> Result<Vec<f64>> {
    block_diagonal(all, |own, _| {
        let (covariance, spread) = (own.population.total_covariance(), own.units.spread);
        move |i, j| covariance.row(i)[j] * spread.powi(2)
    })
}
