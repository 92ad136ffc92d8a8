//! What the search learns of the pilot's columns before it tries any cluster.

use rand::seq::SliceRandom;

use super::bend::Fit;
use super::categories;
use super::column::{ATOM_SHARE, Bulk, Column, MOST_LEVELS, quantile, sorted};
use super::pilot::Pilot;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::mixture::frame::{Category, Discrete, FARTHEST};
use crate::methods::mixture::settings::Freedom;
use crate::numeric::random::{Purpose, stream};

/// Repeats are evidence up to about this many rows in all.
const MOST_REPEATS: f64 = 4096.0;
/// A column that varies by less than this has no unit whose inverse is finite.
const LEAST_UNIT: f64 = 1e-300;
/// A component that varies by less than this share of the widest is rounding.
const LEAST_SHARE: f64 = 1e-7;

pub struct Survey {
    pub numbers: Vec<Number>,
    /// Those that the caller declared, and those made of the columns with two values.
    pub flags: Vec<Category>,
    pub constants: Vec<Category>,
    /// For each row of evidence, its row in the pilot.
    pub witnesses: Vec<usize>,
}

/// A column that may be read as numbers.
pub struct Number {
    pub at: usize,
    pub column: Column,
    pub straight: Fit,
    pub bent: Option<Bent>,
    /// What its rows count for, holes aside.
    pub observed: f64,
    /// If it is discrete, and may be a category instead.
    pub category: Option<Category>,
    pub untied: Untied,
    /// Whether the earlier ones give its values.
    pub is_derived: bool,
}

/// A column on its best bent axis.
pub struct Bent {
    pub fit: Fit,
    /// Of the pilot's rows.
    pub places: Vec<f64>,
    pub bulk: Bulk,
}

/// A column in the rows of evidence, with each tie scattered over its interval. A hole is NaN.
pub struct Untied {
    /// In deviations from the median. A discrete column has its scores here: its steps are no gaps.
    pub values: Vec<f64>,
    /// The quantiles of a Gaussian that have the same ranks.
    pub scores: Vec<f64>,
    /// The observed rows, from the least value up.
    pub order: Vec<u32>,
}

impl Survey {
    /// `has_one_unit` says that a transform has made the columns comparable.
    pub fn new(
        pilot: &Pilot,
        freedom: Freedom,
        has_one_unit: bool,
        worker: Worker,
    ) -> Result<Self> {
        let (d, work) = (pilot.x.d, 300.0 * pilot.x.values.len() as f64);
        let orders =
            worker.map(work, 0..d, |_, at| Ok(sorted(pilot.column(at).zip(0..pilot.x.n))))?;
        let repeats = repeats(pilot, &orders);
        let mut columns = worker.map(work, orders.into_iter(), |_, order| {
            Ok(Column::new(
                order.into_iter().map(|(value, row)| (value, pilot.counts[row], repeats[row])),
            ))
        })?;
        for (column, &[width, _]) in columns.iter_mut().zip(&pilot.ranges) {
            if width == 0.0 || column.cells.is_empty() {
                column.bulk.deviation = 0.0;
            } else if column.bulk.deviation == 0.0 {
                // The rows that differ are too few to be in the sample.
                (column.bulk.deviation, column.step) = (width, width);
            }
        }
        let widest = columns.iter().map(|own| own.bulk.deviation).fold(0.0, f64::max);
        let least = LEAST_UNIT + if has_one_unit { LEAST_SHARE * widest } else { 0.0 };
        let varies = |at: &usize| columns[*at].bulk.deviation > least;
        let is_flag = |at: &usize| freedom.columns && columns[*at].cells.len() == 2;
        let open = (0..d).filter(|&at| !pilot.declared.has(at));
        let (binary, others): (Vec<_>, Vec<_>) = open.clone().filter(varies).partition(is_flag);
        let is_constant =
            |at: &usize| !varies(at) && !has_one_unit && !columns[*at].cells.is_empty();
        let constant = |at| Category {
            columns: vec![Discrete::constant(at, pilot.ranges[at][1])],
            shares: vec![1.0],
        };
        let constants = open.filter(is_constant).map(constant).collect();
        let mut flags = categories::of_binary_columns(pilot, &columns, &binary);
        let declared = pilot.declared.categories.iter();
        flags.extend(declared.map(|own| categories::counted(pilot, vec![own.clone()])));

        let witnesses =
            Vec::from_iter(repeats.iter().enumerate().flat_map(|(row, &own)| vec![row; own]));
        let quantiles = gaussian_quantiles(witnesses.len());
        let others = Vec::from_iter(
            columns.into_iter().enumerate().filter(|(at, _)| others.binary_search(at).is_ok()),
        );
        let numbers = worker.map(work, others.into_iter(), |_, (at, column)| {
            let is_category = freedom.columns && column.is_discrete;
            Ok(Number {
                at,
                straight: column.straight_fit(),
                bent: freedom
                    .bends
                    .then(|| column.bent_fit())
                    .flatten()
                    .map(|fit| Bent::new(fit, pilot, at, &column)),
                observed: pilot
                    .column(at)
                    .zip(&pilot.counts)
                    .filter(|own| !own.0.is_nan())
                    .map(|own| own.1)
                    .sum(),
                category: is_category.then(|| categories::of_discrete_column(pilot, at, &column)),
                untied: Untied::new(
                    witnesses.iter().map(|&row| pilot.x.row(row)[at]),
                    &column,
                    &quantiles,
                ),
                column,
                is_derived: false,
            })
        })?;
        Ok(Self { numbers, flags, constants, witnesses })
    }
}

/// How many rows of evidence each row of the pilot is. Equal rows come about by chance if each of
/// their cells is in a coarse column or ties with many other rows. Otherwise they are copies or weights,
/// and a gap between them is no likelier.
fn repeats(pilot: &Pilot, orders: &[Vec<(f64, usize)>]) -> Vec<usize> {
    let is_coarse = |order: &Vec<(f64, usize)>| {
        let spacings = order.windows(2).map(|pair| pair[1].0 - pair[0].0).filter(|&gap| gap > 0.0);
        let (count, least) = (spacings.clone().count(), spacings.clone().fold(f64::MAX, f64::min));
        count < MOST_LEVELS.max(order.len() / 2)
            || 2 * spacings.filter(|&gap| gap < 1.5 * least).count() > count
    };
    let mut by_chance = vec![true; pilot.x.n];
    for tied in orders
        .iter()
        .enumerate()
        .filter(|&(at, order)| !pilot.declared.has(at) && !is_coarse(order))
        .flat_map(|(_, order)| order.chunk_by(|a, b| a.0 == b.0))
    {
        if tied.len() == 1 || (tied.len() as f64) < ATOM_SHARE * pilot.x.n as f64 {
            tied.iter().for_each(|&(_, row)| by_chance[row] = false);
        }
    }
    let rows = || pilot.shown.iter().copied().zip(by_chance.iter().copied());
    let copied = sorted(rows().filter(|row| !row.1).map(|row| (row.0, 1.0)));
    let copies = quantile(copied.into_iter(), 0.5).max(1.0);
    let scale = (MOST_REPEATS / rows().filter(|row| row.1).map(|row| row.0).sum::<f64>())
        .min(copies.recip());
    rows()
        .map(
            |(shown, by_chance)| {
                if by_chance { (shown * scale).round().max(1.0) as usize } else { 1 }
            },
        )
        .collect()
}

/// Of `n` ranks, by Tukey's lambda distribution, which is within 1% of the Gaussian to 3 deviations.
pub fn gaussian_quantiles(n: usize) -> Vec<f64> {
    let powers = Vec::from_iter((0..n).map(|at| libm::pow((at as f64 + 0.5) / n as f64, 0.14)));
    powers.iter().zip(powers.iter().rev()).map(|(below, above)| 4.91 * (below - above)).collect()
}

impl Bent {
    fn new(fit: Fit, pilot: &Pilot, at: usize, column: &Column) -> Self {
        let cells = Vec::from_iter(
            column.cells.iter().map(|cell| (fit.axis.enter(cell.value), cell.share)),
        );
        let places = pilot.column(at).map(|value| fit.axis.enter(value)).collect();
        Self { fit, places, bulk: Bulk::new(cells.into_iter()) }
    }
}

impl Untied {
    fn new(values: impl ExactSizeIterator<Item = f64>, column: &Column, quantiles: &[f64]) -> Self {
        let n = values.len();
        let mut order = sorted(values.zip(0_u32..));
        // The seed follows from the order of the rows, so not from the column's unit or its place.
        let mix =
            |seed: u64, &(_, row): &(f64, u32)| seed.wrapping_mul(31).wrapping_add(row.into());
        let random = &mut stream(order.iter().fold(0, mix), Purpose::Draw, 0);
        for (tied, cell) in order.chunk_by_mut(|a, b| a.0 == b.0).zip(&column.cells) {
            tied.shuffle(random);
            tied.iter_mut().zip(cell.spread()).for_each(|(own, value)| own.0 = value);
        }
        let (mut values, mut scores) = (vec![f64::NAN; n], vec![f64::NAN; n]);
        let ranked = order
            .iter()
            .enumerate()
            .map(|(rank, own)| (own.1 as usize, (2 * rank + 1) * n / (2 * order.len())));
        ranked.for_each(|(row, rank)| scores[row] = quantiles[rank]);
        if column.is_discrete {
            values.copy_from_slice(&scores);
        } else {
            order.sort_by(|a, b| a.0.total_cmp(&b.0));
            let standard = |value: f64| {
                ((value - column.bulk.median) / column.bulk.deviation).clamp(-FARTHEST, FARTHEST)
            };
            order.iter().for_each(|&(value, row)| values[row as usize] = standard(value));
        }
        Self { values, scores, order: order.into_iter().map(|(_, row)| row).collect() }
    }
}
