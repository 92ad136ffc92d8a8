//! What the search knows of one column: where it lies, how it spreads, and how it ties.

use super::valley::{Valley, threshold};
use crate::methods::mixture::frame::Axis;

/// The share of the weight at each end that lies outside a column's bulk.
const OUTER_SHARE: f64 = 0.05;
/// A value is wild if it is this many widths of the bulk outside it: 8 deviations of a Gaussian.
const FENCE: f64 = 2.0;
/// A column is discrete if it spans no more steps than ratings from 0 to 10 do, and its average
/// level has `ROWS_PER_LEVEL`.
pub const MOST_LEVELS: usize = 11;
const ROWS_PER_LEVEL: f64 = 5.0;
/// An atom counts for this many times as much as either neighbour, and for this share of all.
const ATOM_RATIO: f64 = 5.0;
pub const ATOM_SHARE: f64 = 0.02;

/// One of a column's distinct values.
#[derive(Clone, Copy)]
pub struct Cell {
    pub value: f64,
    /// Of the weight.
    pub share: f64,
    /// How many rows are evidence of it.
    pub rows: usize,
    /// The interval that it stands for: no wider than itself, unless rows tie in it.
    pub low: f64,
    pub high: f64,
    pub is_atom: bool,
}

impl Cell {
    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    /// Its rows, spread evenly over its interval.
    pub fn spread(&self) -> impl Iterator<Item = f64> + use<> {
        let (low, spacing) = (self.low, self.width() / self.rows as f64);
        (0..self.rows).map(move |at| low + spacing * (at as f64 + 0.5))
    }
}

/// The least value with this share of the total weight at or below it; of no values, 0.
pub fn quantile(sorted: impl Iterator<Item = (f64, f64)> + Clone, share: f64) -> f64 {
    // Or rounding would decide where a share falls exactly between two values.
    let mut rest = (share - 1e-9) * sorted.clone().map(|(_, weight)| weight).sum::<f64>();
    let reached = sorted.clone().find(|(_, weight)| {
        rest -= weight;
        rest <= 0.0
    });
    reached.or(sorted.last()).map_or(0.0, |(value, _)| value)
}

/// Values and their weights in order, without the holes.
pub fn sorted<T: Copy>(cells: impl Iterator<Item = (f64, T)>) -> Vec<(f64, T)> {
    let mut cells = Vec::from_iter(cells.filter(|cell| !cell.0.is_nan()));
    cells.sort_by(|a, b| a.0.total_cmp(&b.0));
    cells
}

#[derive(Clone, Copy)]
pub struct Bulk {
    pub median: f64,
    /// The standard deviation, with wild values drawn in to the fences.
    pub deviation: f64,
    /// The values between these are not wild.
    pub fences: (f64, f64),
}

impl Bulk {
    const LEVELS: [f64; 3] = [OUTER_SHARE, 0.5, 1.0 - OUTER_SHARE];

    /// From values in order, and their weights.
    pub fn new(values: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let quantiles = Self::LEVELS.map(|share| quantile(values.clone(), share));
        Self::around(quantiles, values)
    }

    /// From values in order that weigh alike.
    pub fn of_sorted(values: &[f64]) -> Self {
        let at = |share: f64| values.get((share * values.len() as f64) as usize).copied();
        let quantiles = Self::LEVELS.map(|share| at(share).unwrap_or(0.0));
        Self::around(quantiles, values.iter().map(|&value| (value, 1.0)))
    }

    fn around(
        [low, median, high]: [f64; 3],
        values: impl Iterator<Item = (f64, f64)> + Clone,
    ) -> Self {
        let margin = if high > low { FENCE * (high - low) } else { f64::INFINITY };
        let fences = (low - margin, high + margin);
        let tame = values.map(|(value, weight)| (value.clamp(fences.0, fences.1) - median, weight));
        Self { median, deviation: mean_and_deviation(tame).1, fences }
    }

    /// On an axis that is not bent.
    pub fn on(&self, axis: &Axis) -> Self {
        let fences = (axis.enter(self.fences.0), axis.enter(self.fences.1));
        Self { median: axis.enter(self.median), deviation: self.deviation * axis.factor, fences }
    }

    /// In deviations from the median, with a wild value drawn in to its fence.
    pub fn tame(&self, value: f64) -> f64 {
        (value.clamp(self.fences.0, self.fences.1) - self.median) / self.deviation
    }
}

/// Of values and their weights.
pub fn mean_and_deviation(values: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    // In units of the farthest value, so that no square underflows.
    let unit = values.clone().fold(f64::MIN_POSITIVE, |most, (value, _)| most.max(value.abs()));
    let total = values.clone().map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
    let mean = values.clone().map(|(value, weight)| weight * (value / unit)).sum::<f64>() / total;
    let squares: f64 = values.map(|(value, weight)| weight * (value / unit - mean).powi(2)).sum();
    (unit * mean, unit * (squares / total).sqrt())
}

pub struct Column {
    /// In order.
    pub cells: Vec<Cell>,
    pub bulk: Bulk,
    /// The width of a typical row's interval, atoms aside.
    pub step: f64,
    pub is_discrete: bool,
}

impl Column {
    /// From values in order, each with its count and the rows that are evidence of it.
    pub fn new(values: impl Iterator<Item = (f64, f64, usize)>) -> Self {
        let (mut cells, mut total) = (Vec::<Cell>::new(), 0.0);
        for (value, share, rows) in values {
            total += share;
            match cells.last_mut().filter(|last| last.value == value) {
                Some(last) => (last.share, last.rows) = (last.share + share, last.rows + rows),
                None => {
                    cells.push(Cell { value, share, rows, low: value, high: value, is_atom: false })
                }
            }
        }
        cells.iter_mut().for_each(|cell| cell.share /= total);
        set_intervals(&mut cells);
        let mut widths = sorted(
            cells.iter().filter(|cell| !cell.is_atom).map(|cell| (cell.width(), cell.share)),
        );
        widths.retain(|(width, _)| *width > 0.0);
        let tied: f64 = widths.iter().map(|(_, share)| share).sum();
        let others: f64 = cells.iter().filter(|cell| !cell.is_atom).map(|cell| cell.share).sum();
        let step =
            quantile(widths.into_iter(), 0.5) * (tied / others.max(f64::MIN_POSITIVE)).sqrt();
        let spacings = cells.windows(2).map(|pair| pair[1].value - pair[0].value);
        let span: f64 = spacings.clone().sum();
        let is_discrete = (2..=MOST_LEVELS).contains(&cells.len())
            && span < (MOST_LEVELS as f64 - 0.5) * spacings.fold(f64::MAX, f64::min).max(step)
            && total >= ROWS_PER_LEVEL * cells.len() as f64;
        widen_atoms(&mut cells);
        let bulk = Bulk::new(cells.iter().map(|cell| (cell.value, cell.share)));
        Self { cells, bulk, step, is_discrete }
    }

    pub fn atoms(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| cell.is_atom)
    }

    /// The least distance between two of its values.
    pub fn least_spacing(&self) -> f64 {
        self.cells.windows(2).map(|pair| pair[1].value - pair[0].value).fold(f64::MAX, f64::min)
    }
}

/// A tied value reaches halfway to each neighbour, but not out into a gap: no farther on one side
/// than twice as far as on the other.
fn set_intervals(cells: &mut [Cell]) {
    let n = cells.len();
    for at in (0..n).filter(|_| n > 1) {
        let spacing = |to: usize| cells[to].value - cells[to - 1].value;
        let (before, after) = match at {
            _ if n == 2 => (spacing(1), spacing(1)),
            0 => [spacing(1).min(2.0 * spacing(2)); 2].into(),
            _ if at == n - 1 => [spacing(at).min(2.0 * spacing(at - 1)); 2].into(),
            _ => (spacing(at).min(2.0 * spacing(at + 1)), spacing(at + 1).min(2.0 * spacing(at))),
        };
        let neighbours =
            [at.wrapping_sub(1), at + 1].map(|at| cells.get(at).map_or(0.0, |own| own.share));
        let cell = &mut cells[at];
        cell.is_atom =
            n > 2 && cell.share >= ATOM_SHARE.max(ATOM_RATIO * neighbours[0].max(neighbours[1]));
        if cell.rows > 1 {
            (cell.low, cell.high) = (cell.value - before / 2.0, cell.value + after / 2.0);
        }
    }
}

/// An atom gets the spread of the group of other values that is nearest to it, or less if it is far
/// smaller than that group. So it is a cluster of its own only if a real gap sets it apart.
fn widen_atoms(cells: &mut [Cell]) {
    /// An even spread is this many times as wide as the quartiles of a Gaussian of its variance.
    const QUARTILES: f64 = 2.57;
    /// An atom has the whole spread once it is this share of the group.
    const LARGE: f64 = 0.25;
    if !cells.iter().any(|cell| cell.is_atom) {
        return;
    }
    let others = || cells.iter().filter(|cell| !cell.is_atom);
    let values = Vec::from_iter(others().flat_map(Cell::spread));
    let share_each = others().map(|cell| cell.share).sum::<f64>() / values.len() as f64;
    for atom in cells.iter_mut().filter(|cell| cell.is_atom) {
        let mut group = &values[..];
        loop {
            let Valley { evidence, place } = Valley::among(group);
            let (below, above) = group.split_at(group.partition_point(|&value| value < place));
            if evidence <= threshold(values.len()) || below.is_empty() || above.is_empty() {
                break;
            }
            group = if atom.value < place { below } else { above };
        }
        let quartiles = group[group.len() * 3 / 4] - group[group.len() / 4];
        let size = (atom.share / (LARGE * share_each * group.len() as f64)).min(1.0);
        let reach = (QUARTILES * quartiles * size).max(atom.width()) / 2.0;
        (atom.low, atom.high) = (atom.value - reach, atom.value + reach);
    }
}
