//! The roles that a partition suggests for the columns: which part its clusters, and which are
//! better bent.

use super::Search;
use super::bend::Fit;
use super::design::{Role, Roles};
use super::survey::{Bent, Number};
use crate::error::Result;
use crate::methods::mixture::frame::Category;
use crate::numeric::linalg::dense::product;
use crate::numeric::linalg::{Matrix, add_scaled};

/// With more levels than this, a column parts clusters only as a number. One cluster could otherwise
/// take both ends of it.
const MOST_TELLING_LEVELS: usize = 5;

impl Search<'_> {
    /// With only the telling columns; with the discrete ones as categories; and with those that are
    /// correlated to others too, bent or not.
    pub(super) fn roles_for(&self, labels: &[u32], k: usize) -> Result<Vec<Roles>> {
        let survey = &self.survey;
        let split = Split {
            labels: survey.witnesses.iter().map(|&row| labels[row] as usize).collect(),
            k,
            columns: survey.numbers.len() + survey.flags.len(),
        };
        let keeps_all = !self.settings.freedom.columns;
        let mut telling = Vec::from_iter(
            survey.numbers.iter().map(|own| keeps_all || split.gain_of_number(own) > 0.0),
        );
        let mut flags = Vec::from_iter(
            survey.flags.iter().map(|own| split.gain_of_category(self.levels(own), own) > 0.0),
        );
        if k > 1 && !telling.iter().chain(&flags).any(|&is| is) {
            telling.fill(true);
            flags.fill(true);
        }
        let shape = |number: &Number| match &number.bent {
            Some(bent) if self.bend_pays(self.gain_of_bend(number, bent, labels, k)) => Role::Bent,
            _ => Role::Straight,
        };
        let shapes = Vec::from_iter(survey.numbers.iter().map(shape));
        let roles = |kept: &[bool], has_levels: bool| {
            let role = |at: usize| match survey.numbers[at].category {
                _ if !kept[at] => Role::Common,
                Some(ref own) if has_levels && own.shares.len() <= MOST_TELLING_LEVELS => {
                    Role::Levels
                }
                _ => shapes[at],
            };
            Roles { numbers: (0..kept.len()).map(role).collect(), flags: flags.clone() }
        };
        let mut all = vec![roles(&telling, true), roles(&telling, false)];
        if survey.numbers.len() <= super::most_columns(self.settings).min(split.labels.len()) {
            let linked = split.linked(&survey.numbers)?;
            let kept = Vec::from_iter(linked.iter().zip(&telling).map(|(a, b)| a | b));
            let mut with_linked = roles(&kept, false);
            all.push(with_linked.clone());
            // A bend that suits a column may spoil how it follows the others.
            with_linked
                .numbers
                .iter_mut()
                .zip(linked)
                .filter(|own| own.1)
                .for_each(|own| *own.0 = Role::Straight);
            all.push(with_linked);
        }
        all.dedup();
        Ok(all)
    }

    fn levels(&self, category: &Category) -> impl Iterator<Item = Option<usize>> {
        self.survey.witnesses.iter().map(|&row| category.level(self.pilot.x.row(row)))
    }

    /// For each row, if each cluster is a Gaussian on either axis.
    fn gain_of_bend(&self, number: &Number, bent: &Bent, labels: &[u32], k: usize) -> f64 {
        let score = |fit: &Fit, places: &mut dyn Iterator<Item = f64>| {
            let mut sums = vec![[0.0; 3]; k];
            for ((place, &label), count) in places.zip(labels).zip(&self.pilot.counts) {
                if !place.is_nan() {
                    add_scaled(&mut sums[label as usize], *count, &[1.0, place, place * place]);
                }
            }
            let squares = |&[rows, sum, squares]: &[f64; 3]| {
                (squares - sum * sum / rows.max(f64::MIN_POSITIVE)).max(0.0)
            };
            let pooled = sums.iter().map(squares).sum::<f64>() / number.observed;
            let blur = number.column.mean_blur(&fit.axis) + f64::EPSILON;
            let logs = sums
                .iter()
                .map(|own| own[0] * libm::log((squares(own) + pooled) / (own[0] + 1.0) + blur));
            (number.observed * fit.score - logs.sum::<f64>() / 2.0) / self.pilot.total()
        };
        let mut straight =
            self.pilot.column(number.at).map(|value| number.straight.axis.enter(value));
        score(&bent.fit, &mut bent.places.iter().copied()) - score(&number.straight, &mut straight)
    }
}

/// A partition of the rows of evidence. Its tests use ranks, so that no shape of a column sways them.
struct Split {
    labels: Vec<usize>,
    k: usize,
    /// How many are tested.
    columns: usize,
}

impl Split {
    /// Of this many parameters in one column of many: Schwarz's, and that of naming the column.
    fn price(&self, parameters: f64) -> f64 {
        parameters * libm::log(self.labels.len() as f64) / 2.0 + libm::log(self.columns as f64)
    }

    /// Each cluster's rows, and the mean and variance of their scores.
    fn moments(&self, number: &Number) -> Vec<[f64; 3]> {
        let mut sums = vec![[0.0; 3]; self.k];
        for (&label, &score) in
            self.labels.iter().zip(&number.untied.scores).filter(|own| !own.1.is_nan())
        {
            sums[label]
                .iter_mut()
                .zip([1.0, score, score * score])
                .for_each(|(sum, term)| *sum += term);
        }
        // One imaginary row keeps a small cluster's variance from 0.
        sums.iter()
            .map(|&[rows, sum, squares]| {
                [
                    rows,
                    sum / rows.max(1.0),
                    (squares - sum * sum / rows.max(1.0) + 1.0) / (rows + 1.0),
                ]
            })
            .collect()
    }

    /// In log likelihood, over its price: of means for each cluster, or of variances too.
    fn gain_of_number(&self, number: &Number) -> f64 {
        let moments = self.moments(number);
        let rows: f64 = moments.iter().map(|own| own[0]).sum();
        let pooled = moments.iter().map(|[rows, _, variance]| rows * variance).sum::<f64>() / rows;
        let total =
            pooled + moments.iter().map(|[rows, mean, _]| rows * mean * mean).sum::<f64>() / rows;
        let of_both: f64 = moments
            .iter()
            .map(|[rows, _, variance]| rows * libm::log(total / variance) / 2.0)
            .sum();
        let of_means = rows * libm::log(total / pooled) / 2.0;
        let others = (self.k - 1) as f64;
        (of_means - self.price(others)).max(of_both - self.price(2.0 * others)) - 1e-9
    }

    fn gain_of_category(
        &self,
        levels: impl Iterator<Item = Option<usize>>,
        category: &Category,
    ) -> f64 {
        let width = category.shares.len();
        let (mut cells, mut sizes, mut totals) =
            (vec![0.0; self.k * width], vec![0.0; self.k], vec![0.0; width]);
        for (&label, level) in self.labels.iter().zip(levels) {
            if let Some(level) = level {
                cells[label * width + level] += 1.0;
                sizes[label] += 1.0;
                totals[level] += 1.0;
            }
        }
        let order = |counts: &[f64]| {
            counts.iter().map(|&count| count * libm::log(count.max(1.0))).sum::<f64>()
        };
        let gain = order(&cells) - order(&sizes) - order(&totals) + order(&[sizes.iter().sum()]);
        gain - self.price((self.k - 1) as f64 * category.n_charged(self.labels.len() as f64)) - 1e-9
    }

    /// Whether each number is correlated with another within the clusters.
    fn linked(&self, numbers: &[Number]) -> Result<Vec<bool>> {
        let (d, n) = (numbers.len(), self.labels.len());
        let mut residuals = Matrix::zeros(d, n)?;
        for (out, number) in residuals.values.chunks_mut(n).zip(numbers) {
            let moments = self.moments(number);
            for ((out, score), &label) in
                out.iter_mut().zip(&number.untied.scores).zip(&self.labels)
            {
                *out = if score.is_nan() {
                    0.0
                } else {
                    (score - moments[label][1]) / moments[label][2].sqrt()
                };
            }
        }
        let products = product(residuals.rows().view(), residuals.rows().view().t())?;
        let price = self.price(1.0) + libm::log(self.columns as f64);
        let are_linked =
            |a: usize, b: usize| a != b && products.row(a)[b].powi(2) / n as f64 > 2.0 * price;
        Ok((0..d).map(|a| (0..d).any(|b| are_linked(a, b))).collect())
    }
}
