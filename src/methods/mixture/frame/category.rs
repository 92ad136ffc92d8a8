//! Columns that take a few values, and so get probabilities. A level's is spread evenly over the
//! step around its value, which makes it a density that compares with a number's.

use super::axis::FARTHEST;
use crate::data::schema::{nearest_in, position_in};
use crate::numeric::linalg::Element;

/// What a value that is none of the levels takes off the log density, before its distance does.
const STRAY: f64 = 20.0;
/// A constant matches the values within this share of it, as single precision leaves it.
const PRECISION: f64 = 1e-6;

#[derive(Clone)]
pub struct Discrete {
    pub column: usize,
    /// Those of an indicator are off and on.
    pub values: Vec<f64>,
    /// 0 if the values are only codes, with no distance between them and no mean.
    pub step: f64,
    /// The values from the least up, and the number of each.
    sorted: (Vec<f64>, Vec<usize>),
}

impl Discrete {
    pub fn new(column: usize, values: Vec<f64>, step: f64) -> Self {
        let mut order = Vec::from_iter(values.iter().copied().zip(0..));
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { column, values, step, sorted: order.into_iter().unzip() }
    }

    pub fn constant(column: usize, value: f64) -> Self {
        Self::new(column, vec![value], PRECISION * value.abs().max(1.0))
    }

    pub fn is_coded(&self) -> bool {
        self.step == 0.0
    }

    /// The number of the nearest value; of two, the first.
    #[inline]
    fn nearest(&self, value: f64) -> usize {
        let (sorted, numbers) = &self.sorted;
        match self.values[..] {
            [first, second] => usize::from((value - second).abs() < (value - first).abs()),
            _ => numbers[position_in(sorted, value).unwrap_or_else(|| nearest_in(sorted, value))],
        }
    }

    /// Of an observed value, given its level.
    fn log_density(&self, value: f64) -> f64 {
        let level = self.values[self.nearest(value)];
        let (reach, log_height) = match self.values.len() {
            1 => (PRECISION * level.abs(), 0.0),
            _ => (self.step / 2.0, -libm::log(self.step)),
        };
        match (value - level).abs() {
            gap if gap <= reach => log_height,
            gap => log_height - STRAY - 2.0 * libm::log1p((gap / self.step).min(FARTHEST).powi(2)),
        }
    }
}

/// One column, or several indicators that exclude each other. Level 0 of those is that none is on.
#[derive(Clone)]
pub struct Category {
    pub columns: Vec<Discrete>,
    /// Of each level among all rows.
    pub shares: Vec<f64>,
}

impl Category {
    pub fn levels_of(columns: &[Discrete]) -> usize {
        if let [only] = columns { only.values.len() } else { columns.len() + 1 }
    }

    pub fn is_constant(&self) -> bool {
        self.shares.len() == 1
    }

    /// What one set of its probabilities counts for when models of this many `rows` are compared.
    /// Schwarz's price follows the log of the rows that inform a parameter, and a level has only its own.
    pub fn n_charged(&self, rows: f64) -> f64 {
        let free = (self.shares.len() - 1) as f64;
        if !self.columns[0].is_coded() {
            return free;
        }
        let logs: f64 = self.shares.iter().map(|share| libm::log(2.0 + rows * share)).sum();
        free * logs / (self.shares.len() as f64 * libm::log(2.0 + rows / 2.0))
    }

    /// None if holes hide it.
    pub fn level<T: Element>(&self, row: &[T]) -> Option<usize> {
        let mut found = Some(0);
        for (at, own) in self.columns.iter().enumerate() {
            match row[own.column].into() {
                value if f64::is_nan(value) => found = None,
                value if self.columns.len() == 1 => return Some(own.nearest(value)),
                value if own.nearest(value) == 1 => return Some(at + 1),
                _ => {}
            }
        }
        found
    }

    /// Of the row's observed cells, given its level.
    pub fn log_density<T: Element>(&self, row: &[T]) -> f64 {
        if self.columns[0].is_coded() {
            return 0.0;
        }
        let cells = self.columns.iter().map(|own| (own, row[own.column].into()));
        let observed = cells.filter(|&(_, value)| !f64::is_nan(value));
        let on = observed.clone().filter(|&(own, value)| own.nearest(value) == 1).count();
        let clashes = on.saturating_sub(1) as f64;
        observed.map(|(own, value)| own.log_density(value)).sum::<f64>() - STRAY * clashes
    }

    /// Each column's number, mean and variance, if the levels have these probabilities. Codes have
    /// their likeliest, and no variance.
    pub fn moments(&self, chances: &[f64]) -> impl Iterator<Item = (usize, f64, f64)> {
        self.columns.iter().enumerate().map(move |(at, own)| {
            if own.is_coded() {
                let likeliest =
                    (0..chances.len()).min_by(|&a, &b| chances[b].total_cmp(&chances[a]));
                return (own.column, own.values[likeliest.unwrap_or(0)], 0.0);
            }
            let pair;
            let chances = match self.columns.len() {
                1 => chances,
                _ => {
                    pair = [1.0 - chances[at + 1], chances[at + 1]];
                    &pair
                }
            };
            let terms = || chances.iter().zip(&own.values);
            let mean: f64 = terms().map(|(chance, value)| chance * value).sum();
            let variance = terms().map(|(chance, value)| chance * (value - mean).powi(2)).sum();
            (own.column, mean, variance)
        })
    }

    pub fn write(&self, level: usize, row: &mut [f64]) {
        for (at, own) in self.columns.iter().enumerate() {
            let is_alone = self.columns.len() == 1;
            row[own.column] = own.values[if is_alone { level } else { (level == at + 1).into() }];
        }
    }
}
