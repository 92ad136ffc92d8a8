//! Whether clusters are real. A mixture also gains by cutting one skewed, flat or tied population in
//! pieces, so two neighbours count as two only if a gap parts them, or if they still pay once each
//! column of their union has been made Gaussian.

use super::Search;
use super::column::sorted;
use super::cut::Node;
use super::groups::squared_gap;
use super::pilot::Pilot;
use super::survey::gaussian_quantiles;
use super::trial::Trial;
use super::valley::Border;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::mixture::form::Form;
use crate::methods::mixture::settings::{Freedom, Settings};
use crate::numeric::linalg::Matrix;

/// Some clusters' rows of evidence, and the place of each one's cluster among those.
struct Union {
    rows: Vec<usize>,
    labels: Vec<u32>,
    k: usize,
}

impl Search<'_> {
    pub fn are_distinct(&self, trial: &Trial, worker: Worker) -> Result<bool> {
        if trial.unused > 0 {
            return Ok(false);
        }
        let homes = self.homes(trial);
        for group in 0..self.groups.len() {
            let clusters = Vec::from_iter((0..homes.len()).filter(|&j| homes[j] == group));
            if clusters.len() > 1 && !self.are_parted(trial, &clusters, worker)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Of the `clusters` of one group.
    fn are_parted(&self, trial: &Trial, clusters: &[usize], worker: Worker) -> Result<bool> {
        let all = self.union(trial, clusters);
        let (node, mut has_valley) = (Node::new(&self.survey, &all.rows, worker)?, false);
        for pair in neighbours(trial, clusters) {
            let sides = pair.map(|j| {
                Vec::from_iter(
                    (0..all.rows.len()).filter(|&at| clusters[all.labels[at] as usize] == j),
                )
            });
            let places = node.places_between(&sides)?;
            let own = sides.map(|side| {
                Vec::from_iter(
                    side.into_iter().map(|at| places[at]).filter(|place| !place.is_nan()),
                )
            });
            match Border::new(own.clone()).filter(|border| border.is_valley(&own.concat())) {
                Some(border) => has_valley |= border.is_valley(&places),
                None if !self.pays(&self.union(trial, &pair), worker)? => return Ok(false),
                None => {}
            }
        }
        // Two pieces of one population need not look like one population once a third is taken out.
        Ok(has_valley || clusters.len() == 2 || self.pays(&all, worker)?)
    }

    /// The group that has most of each cluster.
    fn homes(&self, trial: &Trial) -> Vec<usize> {
        let mut shares = vec![vec![0.0; self.groups.len()]; trial.model.k];
        for ((&label, &group), count) in
            trial.labels.iter().zip(&self.groups.labels).zip(&self.pilot.counts)
        {
            shares[label as usize][group as usize] += count;
        }
        let largest =
            |own: &Vec<f64>| (0..own.len()).max_by(|&a, &b| own[a].total_cmp(&own[b])).unwrap_or(0);
        shares.iter().map(largest).collect()
    }

    fn union(&self, trial: &Trial, clusters: &[usize]) -> Union {
        let place = |(at, &row): (usize, &usize)| {
            Some((at, clusters.iter().position(|&j| j == trial.labels[row] as usize)? as u32))
        };
        let (rows, labels) = self.survey.witnesses.iter().enumerate().filter_map(place).unzip();
        Union { rows, labels, k: clusters.len() }
    }

    /// Whether a union's clusters are worth their parameters once its columns are Gaussian.
    fn pays(&self, Union { rows, labels, k }: &Union, worker: Worker) -> Result<bool> {
        let mut table =
            self.pilot.x.rows().select(rows.iter().map(|&at| self.survey.witnesses[at]))?;
        self.make_gaussian(&mut table, rows);
        let pilot = &Pilot::of_rows(table, self.pilot.declared.clone(), worker)?;
        let settings = &Settings {
            form: Form { leans: false, degrees: None, shrinkage: 1.0, ..self.settings.form },
            freedom: Freedom { bends: false, ..self.settings.freedom },
            k: 1,
            ..*self.settings
        };
        let search = Search::new(settings, pilot, false, worker)?;
        let one = search.tailored(&vec![0; rows.len()], 1, worker)?;
        let all = search.tailored(labels, *k, worker)?;
        // Half of Schwarz's: one population is now of the family, so its pieces gain only by chance.
        let price = libm::log(pilot.total()) / 4.0;
        let cost = |trial: &Trial| price * trial.n_charged - trial.log_likelihood;
        Ok(all.unused == 0 && cost(&all) < cost(&one))
    }

    /// Puts in place of each number the Gaussian quantile of its rank among these rows of evidence.
    fn make_gaussian(&self, table: &mut Matrix, rows: &[usize]) {
        let quantiles = gaussian_quantiles(rows.len());
        for number in &self.survey.numbers {
            let order = sorted(rows.iter().map(|&row| number.untied.scores[row]).zip(0..));
            for (rank, &(_, at)) in order.iter().enumerate() {
                table.row_mut(at)[number.at] =
                    quantiles[(2 * rank + 1) * rows.len() / (2 * order.len())];
            }
        }
    }
}

/// Each of some `clusters` with the nearest of the others, the nearest pair first.
fn neighbours(trial: &Trial, clusters: &[usize]) -> Vec<[usize; 2]> {
    let places = Vec::from_iter(trial.mixture.clusters.iter().map(|own| {
        let center =
            own.center.iter().zip(&trial.model.within).map(|(place, within)| place / within.sqrt());
        Vec::from_iter(center.chain(own.chances.iter().map(|chance| 2.0 * chance.sqrt())))
    }));
    let nearest = |a: usize| {
        let others = clusters.iter().copied().filter(|&b| b != a);
        let pairs = others.map(|b| (squared_gap(&places[a], &places[b]), [a.min(b), a.max(b)]));
        pairs.min_by(|x, y| x.0.total_cmp(&y.0))
    };
    let mut pairs = Vec::from_iter(
        sorted(clusters.iter().copied().filter_map(nearest)).into_iter().map(|own| own.1),
    );
    pairs.dedup();
    pairs
}
