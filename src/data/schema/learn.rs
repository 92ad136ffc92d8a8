//! A table's schema, from what the caller declares and what the rows show.

use std::collections::{BTreeSet, HashSet};

use super::recode::code_position;
use super::{ColumnType, Declared, Field, MAX_LEVELS, Schema, ranks};
use crate::data::holes;
use crate::error::{Error, ErrorKind, Result, quoted};
use crate::exec::{Worker, memory};
use crate::numeric::linalg::Data;

/// An unordered column names its rows if it has more levels than this share of them, and than `FEW`.
const ID_SHARE: f64 = 0.9;
const FEW: usize = 5;

/// What the rows of positive weight show of one column.
struct Tally<'a> {
    declared: Option<&'a Declared>,
    rows: f64,
    could_count: bool,
    /// For each named level, whether it was met.
    met: Vec<bool>,
    /// The bits of the cells, if they are levels without names.
    values: BTreeSet<u64>,
}

/// `declared` has an entry for each column, or none. With `finds_counts`, an undeclared column of
/// whole numbers from 0 is a count.
pub fn learn(
    x: Data,
    declared: &[Option<&Declared>],
    weights: Option<&[f64]>,
    finds_counts: bool,
    worker: Worker,
) -> Result<Option<Schema>> {
    let (n, d) = x.shape();
    if !worker.gather(&[(finds_counts || !declared.is_empty()).into()])?.contains(&1.0) {
        return Ok(None);
    }
    memory::probe((d * (size_of::<Tally>() + 2 * size_of::<Field>())) as f64)?;
    let tally = |j: usize| Tally::new(j, declared.get(j).copied().flatten(), finds_counts);
    let mut tallies = (0..d).map(tally).collect::<Result<Vec<_>>>()?;
    let (mut open, mut row) = (Vec::from_iter(0..d), vec![0.0; d]);
    for i in (0..n).filter(|&i| weights.is_none_or(|weights| weights.get(i) > Some(&0.0))) {
        open.retain(|&j| tallies[j].is_open());
        if open.is_empty() {
            break;
        }
        x.copy_row(i, &mut row);
        open.iter().try_for_each(|&j| tallies[j].add(row[j], (i, j)))?;
    }
    let mut rows = Vec::from_iter(tallies.iter().map(|own| own.rows));
    let fields = tallies.into_iter().enumerate().map(|(j, own)| own.into_field(j));
    let mut fields = fields.collect::<Result<Vec<_>>>()?;
    if worker.is_distributed() {
        fields = ranks::merged(fields, worker)?;
        worker.sum(&mut rows)?;
    }
    let settled = fields.into_iter().zip(rows).enumerate().map(|(j, (field, rows))| {
        if field.is_none() && declared.get(j).is_some_and(Option::is_some) {
            return Err(holes::without_value(j, weights.is_some()));
        }
        settle(field, rows).map_err(|what| Error::in_column(ErrorKind::Argument, j, &what))
    });
    let fields = settled.collect::<Result<Vec<_>>>()?;
    Ok(fields.iter().any(|field| field != Field::CONTINUOUS).then_some(Schema { fields }))
}

impl<'a> Tally<'a> {
    fn new(column: usize, declared: Option<&'a Declared>, finds_counts: bool) -> Result<Self> {
        let met = vec![false; declared.and_then(|own| own.levels.as_deref()).map_or(0, <[_]>::len)];
        let could_count = declared.map_or(finds_counts, |own| own.kind == ColumnType::Count);
        declared.iter().try_for_each(|own| own.check(column))?;
        Ok(Self { declared, rows: 0.0, could_count, met, values: BTreeSet::new() })
    }

    /// Whether another row can tell anything.
    fn is_open(&self) -> bool {
        self.could_count
            || self.declared.is_some_and(|own| own.kind.has_levels())
            || self.rows == 0.0
    }

    fn add(&mut self, cell: f64, place: (usize, usize)) -> Result<()> {
        match self.declared {
            Some(Declared { levels: Some(names), .. }) => {
                let Some(at) = code_position(cell, names.len(), place)? else { return Ok(()) };
                self.met[at] = true;
            }
            // Infinity is refused with every other value that is out of range.
            _ if !cell.is_finite() => return Ok(()),
            Some(own) if own.kind.has_levels() && self.values.len() <= MAX_LEVELS => {
                self.values.insert((cell + 0.0).to_bits());
            }
            Some(_) if self.could_count && !is_count(cell) => {
                let what = "a count must be a whole number from 0";
                return Err(Error::in_cell(ErrorKind::Argument, place, cell, what));
            }
            _ => self.could_count &= is_count(cell),
        }
        self.rows += 1.0;
        Ok(())
    }

    /// None if it has no value.
    fn into_field(self, column: usize) -> Result<Option<Field>> {
        let found = if self.could_count { ColumnType::Count } else { ColumnType::Continuous };
        let mut field =
            Field { kind: self.declared.map_or(found, |own| own.kind), ..Field::default() };
        field.codes.extend(self.values.into_iter().map(f64::from_bits));
        field.codes.sort_by(f64::total_cmp);
        if let Some(names) = self.declared.and_then(|own| own.levels.as_deref()) {
            let met = || (0..names.len()).filter(|&at| self.met[at]);
            field.codes = met().map(|at| at as f64).collect();
            // Before its names are copied, or sent to other ranks.
            if field.codes.len() > MAX_LEVELS {
                let what = check_levels(&field, self.rows).expect_err("it is past the limit");
                return Err(Error::in_column(ErrorKind::Argument, column, &what));
            }
            field.names = met().map(|at| names[at].clone()).collect();
        }
        Ok((self.rows > 0.0).then_some(field))
    }
}

fn is_count(cell: f64) -> bool {
    cell >= 0.0 && cell == (cell as u64) as f64
}

/// What is wrong with a column, to follow its name.
type Verdict<T> = std::result::Result<T, String>;

/// A column of numbers without values is left for the check of holes to name.
fn settle(field: Option<Field>, rows: f64) -> Verdict<Field> {
    let mut field = field.unwrap_or_default();
    check_levels(&field, rows)?;
    let is_logical =
        field.names.is_empty() && field.codes.iter().all(|&own| own == 0.0 || own == 1.0);
    match field.kind {
        ColumnType::Binary if is_logical => field.codes = vec![0.0, 1.0],
        ColumnType::Unordered if field.codes.len() == 2 && !is_logical => {
            field.kind = ColumnType::Binary
        }
        _ => {}
    }
    Ok(field)
}

fn check_levels(field: &Field, rows: f64) -> Verdict<()> {
    let count = field.codes.len();
    let remedy = "leave it out of the data, or make it the rows' names or index";
    match field.kind {
        ColumnType::Binary if count > 2 => {
            Err("is binary, but has more than two levels; call it unordered".to_owned())
        }
        ColumnType::Unordered if count > FEW && count as f64 > ID_SHARE * rows => Err(format!(
            "has {count} different values in {rows} rows, as an id or free text has; {remedy}"
        )),
        _ if count > MAX_LEVELS => Err(format!(
            "has more than the limit of {MAX_LEVELS} levels; join the rare ones, or {remedy}"
        )),
        _ => Ok(()),
    }
}

impl Declared {
    pub(super) fn check(&self, column: usize) -> Result<()> {
        let Some(names) = &self.levels else { return Ok(()) };
        let mut seen = HashSet::new();
        let what = match names.iter().find(|name| name.contains('\0') || !seen.insert(*name)) {
            _ if !self.kind.has_levels() => {
                format!("has levels, so it cannot be {}; convert it to numbers", self.kind.name())
            }
            Some(name) if name.contains('\0') => {
                format!("has a zero byte in the level {}", quoted(name))
            }
            Some(name) => format!("lists the level {} twice", quoted(name)),
            None => return Ok(()),
        };
        Err(Error::in_column(ErrorKind::Argument, column, &what))
    }
}
