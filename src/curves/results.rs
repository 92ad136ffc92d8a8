//! What a smoother has learned, by name and in the caller's units. All languages read this table.

use super::banded::ORDER;
use super::penalty::Penalised;
use super::smoother::Smoother;
use crate::error::{Result, fault, quoted};

type Read = fn(&Smoother) -> Result<Vec<f64>>;

static TABLE: &[(&str, Read)] = &[
    ("n_basis", |own| Ok(vec![own.n_basis() as f64])),
    ("degree", |_| Ok(vec![(ORDER - 1) as f64])),
    ("derivative", |own| Ok(vec![own.derivative as f64])),
    ("lambda", |own| Ok(vec![own.lambda * own.span.length().powi(3)])),
    ("noise_sd", |own| Ok(vec![own.units.spread * own.population.noise.sqrt()])),
    ("effective_df", effective_df),
    ("range", |own| Ok(vec![own.span.from, own.span.to])),
    ("knots", knots),
    ("grid", |own| Ok(own.grid.clone())),
    ("mean", |own| Ok(own.mean())),
    ("gram", gram),
    ("covariance", covariance),
];

impl Smoother {
    /// Matrices are row-major.
    pub fn result(&self, name: &str) -> Result<Vec<f64>> {
        let (_, read) = TABLE.iter().find(|row| row.0 == name).ok_or_else(|| {
            let names = Vec::from_iter(TABLE.iter().map(|row| row.0)).join(", ");
            fault!(Argument, "unknown result {}; a smoother's are {names}", quoted(name))
        })?;
        read(self)
    }
}

fn effective_df(own: &Smoother) -> Result<Vec<f64>> {
    let problem = Penalised::new(&own.basis, &own.basis.design(&own.full_times))?;
    Ok(vec![problem.degrees_of_freedom(own.lambda)?])
}

fn knots(Smoother { basis, span, .. }: &Smoother) -> Result<Vec<f64>> {
    let time = |&knot: &f64| if knot == 1.0 { span.to } else { span.from + knot * span.length() };
    Ok(basis.knots.iter().map(time).collect())
}

fn gram(own: &Smoother) -> Result<Vec<f64>> {
    let (m, gram, unit) = (own.n_basis(), own.basis.gram(own.derivative), own.distance_unit());
    Ok((0..m * m).map(|at| unit * unit * gram.entry(at / m, at % m)).collect())
}

fn covariance(Smoother { population, units, .. }: &Smoother) -> Result<Vec<f64>> {
    Ok(population
        .total_covariance()
        .values
        .iter()
        .map(|value| value * units.spread.powi(2))
        .collect())
}
