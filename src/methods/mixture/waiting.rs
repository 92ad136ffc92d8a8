//! The latest rows of updates, while they have many strays and are too few to act on.

use super::pass::CountedRows;
use crate::data::sample::Sample;
use crate::numeric::linalg::{Data, Rows};

/// Fewer rows than this cannot show a new cluster.
const ENOUGH: usize = 32;

#[derive(Clone, Default)]
pub struct Waiting {
    pub values: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Waiting {
    pub fn faded(&self, factor: f64) -> Self {
        let weights = self.weights.iter().map(|weight| weight * factor).collect();
        Self { values: self.values.clone(), weights }
    }

    pub fn counted_like<'a>(&'a self, batch: CountedRows<'a>) -> CountedRows<'a> {
        let sample = Sample {
            weights: Some(&self.weights),
            total_weight: self.weights.iter().sum(),
            ..Sample::plain(self.weights.len())
        };
        CountedRows { x: Data::Double(Rows::new(&self.values, batch.x.shape().1)), sample, ..batch }
    }

    /// None if they would then be enough.
    pub fn joined_by(&self, batch: CountedRows) -> Option<Self> {
        let (mut joined, d) = (self.clone(), batch.x.shape().1);
        for row in (0..batch.sample.n).filter(|&row| batch.sample.weight(row) > 0.0).take(ENOUGH) {
            let start = joined.values.len();
            joined.values.resize(start + d, 0.0);
            batch.x.copy_row(row, &mut joined.values[start..]);
            joined.weights.push(batch.sample.weight(row));
        }
        (joined.weights.len() < ENOUGH).then_some(joined)
    }

    /// Whether one that was loaded suits rows of `d` columns.
    pub fn is_sound(&self, d: usize) -> bool {
        self.weights.len() < ENOUGH
            && self.values.len() == self.weights.len() * d
            && self.weights.iter().all(|weight| (0.0..f64::INFINITY).contains(weight))
            && !self.values.iter().any(|value| value.is_infinite())
    }
}
