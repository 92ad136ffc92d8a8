//! How well a mixture fits its rows, and the results that say so.

use super::frame::Blur;
use super::likeliest::Likeliest;
use super::pass::CountedRows;
use super::pass::describe::Description;
use super::queries::add_log_jacobians;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::model::outcome::Outcome;
use crate::numeric::linalg::{Data, add_scaled};
use crate::params::{Criterion, Method};
use crate::transform::Transforms;

/// The balanced criterion charges, in log likelihood, 1 for a parameter for each `ROWS_PER_PRICE`
/// rows: real clusters are not of the family, so what a split gains grows with the rows.
const ROWS_PER_PRICE: f64 = 120.0;
/// Below this range noise pays for a cluster. Above it, a real one that overlaps others does not.
const PRICES: (f64, f64) = (0.8, 3.5);
/// The share of the entropy that it charges. All of it would join true clusters whose tails meet.
pub const OVERLAP_PRICE: f64 = 1.0 / 3.0;

fn balanced_price(rows: f64) -> f64 {
    (rows / ROWS_PER_PRICE).clamp(PRICES.0, PRICES.1)
}

/// What the transforms add to log densities on the way to the caller's units.
pub struct Jacobians {
    /// Empty if there are no transforms.
    of_rows: Vec<f64>,
    /// Over all ranks.
    total: f64,
}

impl Jacobians {
    /// `x` is `rows` before the transforms.
    pub fn new(
        transforms: &Transforms,
        x: Data,
        rows: &CountedRows,
        worker: Worker,
    ) -> Result<Self> {
        let mut of_rows = memory::zeroed(if transforms.0.is_empty() { 0 } else { rows.sample.n })?;
        add_log_jacobians(transforms, x, &mut of_rows, worker)?;
        let mut total = [of_rows.iter().enumerate().map(|(row, log)| rows.count(row) * log).sum()];
        worker.sum(&mut total)?;
        Ok(Self { of_rows, total: total[0] })
    }
}

pub struct Summary {
    rows: Description,
    penalty: f64,
    n_parameters: f64,
    n_charged: f64,
    n_observations: f64,
}

impl Summary {
    /// `value` is the penalised log likelihood of the points, if there was a penalty.
    pub fn new(
        predictor: &Likeliest,
        rows: CountedRows,
        jacobians: &Jacobians,
        value: Option<f64>,
        worker: Worker,
    ) -> Result<Self> {
        let rows = CountedRows { frame: Some(&predictor.frame), blur: Blur::NONE, ..rows };
        let mut described = rows.describe(&predictor.evaluator, worker)?;
        described.log_likelihood += jacobians.total;
        add_scaled(&mut described.log_densities, 1.0, &jacobians.of_rows);
        let (form, k) = (predictor.habits.form, predictor.mixture().k());
        Ok(Self {
            penalty: value.map_or(0.0, |value| described.log_likelihood_of_points - value),
            rows: described,
            n_parameters: form.n_parameters(k, &predictor.frame) as f64,
            n_charged: form.n_charged(k, &predictor.frame, rows.total()),
            n_observations: rows.total(),
        })
    }

    pub fn log_likelihood(&self) -> f64 {
        self.rows.log_likelihood
    }

    pub fn bic(&self) -> f64 {
        self.n_parameters * libm::log(self.n_observations) - 2.0 * self.log_likelihood()
    }

    /// Biernacki, Celeux and Govaert (2000), "Assessing a mixture model for clustering with the
    /// integrated completed likelihood".
    pub fn icl(&self) -> f64 {
        self.bic() + 2.0 * self.rows.entropy
    }

    /// Lower is better.
    pub fn criterion(&self, criterion: Criterion) -> f64 {
        match criterion {
            Criterion::Bic => self.bic(),
            Criterion::Icl => self.icl(),
            Criterion::Balanced => {
                let price = balanced_price(self.n_observations);
                let charge = price * self.n_charged + OVERLAP_PRICE * self.rows.entropy;
                2.0 * (charge - self.log_likelihood())
            }
        }
    }

    /// What the balanced criterion charges for the parameters that it has over an `earlier` fit, or
    /// for one if it has no more.
    pub fn price_over(&self, earlier: &Self) -> f64 {
        2.0 * balanced_price(self.n_observations) * (self.n_charged - earlier.n_charged).max(1.0)
    }

    pub fn into_outcome(
        self,
        predictor: &Likeliest,
        sample: &Sample,
        worker: Worker,
    ) -> Result<Outcome> {
        let scalars = [
            ("log_likelihood", self.log_likelihood()),
            ("penalized_log_likelihood", self.log_likelihood() - self.penalty),
            ("n_parameters", self.n_parameters),
            ("n_observations", self.n_observations),
            ("bic", self.bic()),
            ("icl", self.icl()),
        ];
        let (objective, mixture) =
            (-self.log_likelihood() / self.n_observations, predictor.mixture());
        let Description { labels, losses, log_densities, uncertainties, .. } = self.rows;
        let mut outcome =
            Outcome::from_rows(Method::Mixture, mixture.k(), labels, losses, sample, worker)?;
        outcome.objective = objective;
        outcome.radius = mixture.clusters.iter().map(|own| own.index.norm()).fold(0.0, f64::max);
        scalars.into_iter().for_each(|(name, value)| outcome.store(name, &[], vec![value]));
        outcome.store("uncertainty", &[sample.n], uncertainties);
        outcome.store("row_log_densities", &[sample.n], log_densities);
        Ok(outcome)
    }
}
