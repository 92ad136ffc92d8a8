//! Finds a table's categories: columns of two values, joined where they exclude each other.

use super::column::Column;
use super::pilot::Pilot;
use crate::methods::mixture::frame::{Category, Discrete};

/// A level that no row has counts for this share of one row.
const UNSEEN: f64 = 0.1;

/// A column of two values, read with one of them as on.
struct Indicator {
    discrete: Discrete,
    share: f64,
    /// A bit for each row in which it is on.
    rows: Vec<u64>,
}

impl Indicator {
    fn new(pilot: &Pilot, at: usize, column: &Column, on: usize) -> Self {
        let (off, on) = (column.cells[1 - on], column.cells[on]);
        let mut rows = vec![0; pilot.x.n.div_ceil(64)];
        for (row, value) in pilot.column(at).enumerate() {
            rows[row / 64] |= u64::from(value == on.value) << (row % 64);
        }
        let discrete = Discrete::new(at, vec![off.value, on.value], column.least_spacing());
        Self { discrete, share: on.share, rows }
    }
}

#[derive(Default)]
struct Group {
    members: Vec<Discrete>,
    taken: Vec<u64>,
}

impl Group {
    fn admits(&self, indicator: &Indicator) -> bool {
        !self.members.is_empty() && self.taken.iter().zip(&indicator.rows).all(|(a, b)| a & b == 0)
    }

    fn add(&mut self, indicator: Indicator) {
        self.taken.resize(indicator.rows.len(), 0);
        self.taken.iter_mut().zip(indicator.rows).for_each(|(taken, own)| *taken |= own);
        self.members.push(indicator.discrete);
    }
}

/// The categories that the `binary` columns make, in whatever order they come.
pub fn of_binary_columns(pilot: &Pilot, columns: &[Column], binary: &[usize]) -> Vec<Category> {
    let rarer = |at: usize| usize::from(columns[at].cells[1].share <= columns[at].cells[0].share);
    let mut indicators =
        Vec::from_iter(binary.iter().map(|&at| Indicator::new(pilot, at, &columns[at], rarer(at))));
    // The frequent come first, since a rare one may miss the rows of another category by chance.
    indicators.sort_by(|a, b| b.share.total_cmp(&a.share).then_with(|| a.rows.cmp(&b.rows)));
    let mut groups = Vec::<Group>::new();
    for indicator in indicators {
        let home = groups.iter().position(|group| group.admits(&indicator)).unwrap_or(groups.len());
        groups.resize_with(groups.len().max(home + 1), Group::default);
        groups[home].add(indicator);
    }
    // A level that most rows have was read the wrong way round, and was left alone or taken for the
    // others of its category together.
    for own in 0..groups.len() {
        let Some(&Discrete { column, .. }) = groups[own].members.first() else { continue };
        let turned = Indicator::new(pilot, column, &columns[column], 1 - rarer(column));
        let is_home = |&other: &usize| other != own && groups[other].admits(&turned);
        if let Some(home) =
            (0..groups.len()).find(is_home).filter(|_| groups[own].members.len() == 1)
        {
            groups[own] = Group::default();
            groups[home].add(turned);
        }
    }
    let members = groups.into_iter().map(|group| group.members).filter(|own| !own.is_empty());
    members.map(|members| counted(pilot, members)).collect()
}

pub fn of_discrete_column(pilot: &Pilot, at: usize, column: &Column) -> Category {
    let values = column.cells.iter().map(|cell| cell.value).collect();
    counted(pilot, vec![Discrete::new(at, values, column.least_spacing())])
}

pub fn counted(pilot: &Pilot, columns: Vec<Discrete>) -> Category {
    let mut category = Category { shares: vec![0.0; Category::levels_of(&columns)], columns };
    for (row, count) in pilot.counts.iter().enumerate() {
        if let Some(level) = category.level(pilot.x.row(row)) {
            category.shares[level] += count;
        }
    }
    category.shares.iter_mut().for_each(|count| *count = count.max(UNSEEN));
    let total: f64 = category.shares.iter().sum();
    category.shares.iter_mut().for_each(|count| *count /= total);
    category
}
