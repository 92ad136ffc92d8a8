//! What a table's columns hold. A cell is always a number: a level's code, or a time in seconds.

mod learn;
mod ranks;
mod recode;
mod shares;
mod storage;

use std::sync::Arc;

use crate::error::{Result, fault, quoted};
pub use learn::learn;
pub use recode::Recoder;
pub use shares::level_weights;

/// The most levels that a column may show in a fit.
pub const MAX_LEVELS: usize = 10_000;
/// As coordinates, an unordered column has an indicator for this many of its levels at most.
pub const MOST_INDICATORS: usize = 32;
const SECONDS_PER_DAY: f64 = 86_400.0;

/// What a column holds. Times of every kind are in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColumnType {
    /// Any numbers.
    #[default]
    Continuous,
    /// Whole numbers from 0.
    Count,
    /// Two levels.
    Binary,
    /// Levels in the order of their codes.
    Ordered,
    /// Levels in no order.
    Unordered,
    /// A day, by its start, from 1970-01-01.
    Date,
    /// An instant, from the start of 1970 in UTC.
    DateTime,
    /// A time of day, from midnight.
    Time,
    /// A length of time.
    Duration,
}

impl ColumnType {
    /// In the order in which they are saved.
    #[rustfmt::skip]
    const ALL: [(Self, &str); 9] = [
        (Self::Continuous, "continuous"), (Self::Count, "count"), (Self::Binary, "binary"),
        (Self::Ordered, "ordered"), (Self::Unordered, "unordered"), (Self::Date, "date"),
        (Self::DateTime, "datetime"), (Self::Time, "time"), (Self::Duration, "duration"),
    ];

    /// Its word in C, R, Julia and Python.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub(crate) fn named(word: &str) -> Result<Self> {
        Self::ALL.iter().find(|own| own.1 == word).map(|own| own.0).ok_or_else(|| {
            let names = Self::ALL.map(|own| own.1).join(", ");
            fault!(Argument, "a column's type is {}; it must be one of {names}", quoted(word))
        })
    }

    pub(crate) fn has_levels(self) -> bool {
        matches!(self, Self::Binary | Self::Ordered | Self::Unordered)
    }

    /// What its seconds are counted from. Only times of one clock compare.
    fn clock(self) -> Option<Self> {
        match self {
            Self::Date | Self::DateTime => Some(Self::DateTime),
            Self::Time | Self::Duration => Some(Self::Duration),
            _ => None,
        }
    }
}

/// What the caller says of a column.
#[derive(Clone)]
pub struct Declared {
    pub kind: ColumnType,
    /// If there are any, a cell is a position among them, and -1 is a hole.
    pub levels: Option<Arc<[String]>>,
}

/// A column as a fit found it.
#[derive(Clone, Default, PartialEq)]
pub struct Field {
    pub kind: ColumnType,
    /// The cells that stand for the levels which it showed, from the least up.
    pub codes: Vec<f64>,
    /// Of those; none if the levels are the numbers themselves.
    pub names: Vec<String>,
}

impl Field {
    pub const CONTINUOUS: &Self =
        &Self { kind: ColumnType::Continuous, codes: Vec::new(), names: Vec::new() };

    /// Of a cell among the levels.
    #[inline]
    pub fn position(&self, cell: f64) -> Option<usize> {
        position_in(&self.codes, cell)
    }

    /// Whether its cells are false and true, and so numbers as well.
    pub fn is_flag(&self) -> bool {
        self.kind == ColumnType::Binary && self.names.is_empty() && self.codes == [0.0, 1.0]
    }

    /// Whether its cells say nothing as numbers.
    pub fn is_nominal(&self) -> bool {
        matches!(self.kind, ColumnType::Binary | ColumnType::Unordered) && !self.is_flag()
    }

    /// The positions of its levels, in an order that does not depend on how the caller coded them.
    /// Whatever is computed in this order has the same bits for any coding.
    pub fn canonical_order(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.codes.len());
        if self.is_nominal() && !self.names.is_empty() {
            order.sort_by_key(|&at| &self.names[at]);
        }
        order
    }

    /// The nearest value that the column can have.
    pub fn snap(&self, value: f64) -> f64 {
        match self.kind {
            ColumnType::Count => value.round().max(0.0) + 0.0,
            ColumnType::Date => (value / SECONDS_PER_DAY).round() * SECONDS_PER_DAY,
            ColumnType::Time => value.clamp(0.0, SECONDS_PER_DAY - 1.0),
            kind if kind.has_levels() => self.codes[nearest_in(&self.codes, value)],
            _ => value,
        }
    }

    /// The coordinates that it takes in an encoded row.
    pub fn width(&self) -> usize {
        match self.kind {
            ColumnType::Unordered => self.codes.len().min(MOST_INDICATORS),
            _ => 1,
        }
    }
}

/// Among `codes` that rise.
#[inline]
pub fn position_in(codes: &[f64], cell: f64) -> Option<usize> {
    // As a rule the codes count from 0.
    if codes.get(cell as usize) == Some(&cell) {
        return Some(cell as usize);
    }
    Some(codes.partition_point(|&code| code < cell)).filter(|&at| codes.get(at) == Some(&cell))
}

/// The position of the nearest of some `codes` that rise.
pub fn nearest_in(codes: &[f64], value: f64) -> usize {
    let above = codes.partition_point(|&code| code < value).min(codes.len() - 1);
    above - usize::from(above > 0 && value - codes[above - 1] <= codes[above] - value)
}

/// The positions of the largest [`MOST_INDICATORS`] of some shares, in their own order.
pub fn commonest(shares: &[f64]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..shares.len());
    order.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
    order.truncate(MOST_INDICATORS);
    order.sort_unstable();
    order
}

/// A field for each column. A table of continuous columns alone has no schema.
#[derive(Clone, PartialEq)]
pub struct Schema {
    pub fields: Vec<Field>,
}

impl Schema {
    /// The columns that have levels.
    pub fn categories(&self) -> impl Iterator<Item = (usize, &Field)> + Clone {
        self.fields.iter().enumerate().filter(|(_, field)| field.kind.has_levels())
    }

    pub fn n_levels(&self) -> usize {
        self.fields.iter().map(|field| field.codes.len()).sum()
    }

    /// Whether some column is no number in a unit of the caller's, so that plain distances mean nothing.
    pub fn is_mixed(&self) -> bool {
        let is_other = |own: &Field| own.kind.has_levels() || own.kind.clock().is_some();
        self.fields.iter().any(|field| is_other(field) && !field.is_flag())
    }

    /// Whether distances need its levels as coordinates.
    pub fn needs_encoding(&self) -> bool {
        self.is_mixed() && self.n_levels() > 0
    }

    pub fn encoded_width(&self) -> usize {
        self.fields.iter().map(Field::width).sum()
    }
}
