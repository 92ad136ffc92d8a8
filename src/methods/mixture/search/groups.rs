//! The groups that anyone would see: the rows are cut at every clear valley, and pieces that no
//! valley parts are joined again.

use std::collections::HashSet;

use super::column::Bulk;
use super::cut::{Cut, Node};
use super::survey::Survey;
use crate::error::Result;
use crate::exec::Worker;

/// Cutting stops at this many pieces, or at twice the most clusters.
const MOST_PIECES: usize = 32;

pub struct Groups {
    /// For each row of the pilot.
    pub labels: Vec<u32>,
    sizes: Vec<f64>,
    /// In `spreads`.
    centers: Vec<Vec<f64>>,
    /// Of each of the survey's numbers within a group, on the scale of its untied values.
    pub spreads: Vec<f64>,
    /// The most that each showed of a valley, among any of the pieces.
    pub evidence: Vec<f64>,
}

impl Groups {
    pub fn find(survey: &Survey, counts: &[f64], k: usize, worker: Worker) -> Result<Self> {
        let mut evidence = vec![0.0_f64; survey.numbers.len()];
        let mut cut = |rows: &[usize]| -> Result<Cut> {
            let node = Node::new(survey, rows, worker)?;
            evidence
                .iter_mut()
                .zip(&node.valleys)
                .for_each(|(most, own)| *most = most.max(own.evidence));
            node.clearest_cut()
        };
        let all = Vec::from_iter(0..survey.witnesses.len());
        let mut pieces = vec![(cut(&all)?, all)];
        while pieces.len() < MOST_PIECES.max(2 * k) {
            let lead = |at: &usize| pieces[*at].0.lead;
            let clearest = (0..pieces.len()).max_by(|a, b| lead(a).total_cmp(&lead(b)));
            let Some(at) = clearest.filter(|at| lead(at) > 0.0) else { break };
            for side in pieces.remove(at).0.sides {
                pieces.push((cut(&side)?, side));
            }
        }
        let mut pieces = Vec::from_iter(pieces.into_iter().map(|(_, rows)| rows));
        // A cut between two groups may have passed through a third.
        let mut parted = HashSet::new();
        'joining: loop {
            let groups = Self::new(survey, counts, &pieces);
            for a in (0..pieces.len()).filter(|_| pieces.len() > 2) {
                let b = groups.nearest(&groups.centers[a], Some(a));
                let (a, b) = (a.min(b), a.max(b));
                let union = [&pieces[a][..], &pieces[b]].concat();
                if parted.insert((union[0], pieces[b][0], union.len())) && cut(&union)?.lead <= 0.0
                {
                    pieces[a] = union;
                    pieces.remove(b);
                    continue 'joining;
                }
            }
            return Ok(Self { evidence, ..groups.with_rest(survey) });
        }
    }

    /// All rows as one.
    pub fn one(survey: &Survey, counts: &[f64]) -> Self {
        Self::new(survey, counts, &[Vec::from_iter(0..survey.witnesses.len())])
    }

    /// A row that is in no piece gets the label `u32::MAX`.
    fn new(survey: &Survey, counts: &[f64], pieces: &[Vec<usize>]) -> Self {
        let (k, mut homes) = (pieces.len(), vec![usize::MAX; survey.witnesses.len()]);
        let mut labels = vec![u32::MAX; counts.len()];
        for (j, rows) in pieces.iter().enumerate() {
            rows.iter()
                .for_each(|&row| (homes[row], labels[survey.witnesses[row]]) = (j, j as u32));
        }
        let (mut centers, mut spreads) = (vec![Vec::new(); k], Vec::new());
        for number in &survey.numbers {
            let mut values = vec![Vec::new(); k + 1];
            for &row in &number.untied.order {
                values[homes[row as usize].min(k)].push(number.untied.values[row as usize]);
            }
            let bulks = Vec::from_iter(values[..k].iter().map(|own| Bulk::of_sorted(own)));
            let squares: f64 = bulks
                .iter()
                .zip(&values)
                .map(|(bulk, own)| own.len() as f64 * bulk.deviation.powi(2))
                .sum();
            let spread = (squares / homes.len() as f64).sqrt().max(f64::EPSILON);
            centers
                .iter_mut()
                .zip(bulks)
                .for_each(|(center, bulk)| center.push(bulk.median / spread));
            spreads.push(spread);
        }
        let mut sizes = vec![0.0; k + 1];
        labels.iter().zip(counts).for_each(|(&label, count)| sizes[k.min(label as usize)] += count);
        sizes.truncate(k);
        Self { labels, sizes, centers, spreads, evidence: Vec::new() }
    }

    /// With the rows whose holes kept them out of a cut, each in the nearest group.
    fn with_rest(mut self, survey: &Survey) -> Self {
        for (at, &row) in survey.witnesses.iter().enumerate() {
            if self.labels[row] == u32::MAX {
                let place = survey
                    .numbers
                    .iter()
                    .zip(&self.spreads)
                    .map(|(own, spread)| own.untied.values[at] / spread);
                self.labels[row] = self.nearest(&Vec::from_iter(place), None) as u32;
            }
        }
        self
    }

    pub fn len(&self) -> usize {
        self.sizes.len()
    }

    pub fn least_size(&self) -> f64 {
        self.sizes.iter().copied().fold(f64::INFINITY, f64::min)
    }

    fn nearest(&self, place: &[f64], except: Option<usize>) -> usize {
        let square = |j: &usize| squared_gap(place, &self.centers[*j]);
        let others = (0..self.len()).filter(|&j| Some(j) != except);
        others.min_by(|a, b| square(a).total_cmp(&square(b))).unwrap_or(0)
    }

    /// The labels once the groups are joined to `k`, by the least `rise` for two sizes and the
    /// square of the gap between them.
    pub fn joined(&self, k: usize, rise: fn([f64; 2], f64) -> f64) -> Vec<u32> {
        let (mut sizes, mut centers) = (self.sizes.clone(), self.centers.clone());
        let mut homes = Vec::from_iter(0..self.len());
        while sizes.len() > k {
            let cost = |&(a, b): &(usize, usize)| {
                rise([sizes[a], sizes[b]], squared_gap(&centers[a], &centers[b]))
            };
            let pairs = (0..sizes.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
            let (a, b) = pairs.min_by(|x, y| cost(x).total_cmp(&cost(y))).expect("k is positive");
            let (size, center) = (sizes.remove(b), centers.remove(b));
            if size > sizes[a] {
                centers[a] = center;
            }
            sizes[a] += size;
            homes.iter_mut().for_each(|home| {
                *home = if *home == b { a } else { *home - usize::from(*home > b) }
            });
        }
        self.labels.iter().map(|&label| homes[label as usize] as u32).collect()
    }
}

/// Over the cells that both have.
pub fn squared_gap(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).filter(|square| !square.is_nan()).sum()
}
