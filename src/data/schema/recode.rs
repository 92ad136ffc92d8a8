//! From the cells of a caller's column to those of a fit's. Levels are matched by name.

use std::collections::HashMap;

use super::{ColumnType, Declared, Field};
use crate::error::{Error, ErrorKind, Result};

/// The position that a cell has among `count` declared levels, or none for a hole.
pub(super) fn code_position(
    cell: f64,
    count: usize,
    place: (usize, usize),
) -> Result<Option<usize>> {
    if cell.is_nan() || cell == -1.0 {
        return Ok(None);
    }
    if (cell as usize) < count && (cell as usize) as f64 == cell {
        return Ok(Some(cell as usize));
    }
    let what =
        format!("the code of one of {count} levels must be a whole number below that, from 0");
    Err(Error::in_cell(ErrorKind::Argument, place, cell, &what))
}

/// The number that a name spells, so that 1, "1.0" and "TRUE" are one level where none is closer.
fn number_in(name: &str) -> Option<f64> {
    let truth = ["false", "true"].iter().position(|word| name.eq_ignore_ascii_case(word));
    truth.map(|at| at as f64).or(name.parse().ok()).filter(|number| number.is_finite())
}

pub enum Recoder<'a> {
    /// The cells are the fit's already.
    Codes(&'a Field),
    /// The fit's code for each of the caller's levels.
    Names(Vec<Option<f64>>),
    /// The fit's code for each number's bits.
    Numbers(HashMap<u64, f64>),
    /// Only a column of holes, which has no type to speak of, can pass.
    Mismatch { given: &'a Declared, wanted: ColumnType },
}

impl<'a> Recoder<'a> {
    /// None if the cells are right as they are.
    pub fn new(
        column: usize,
        given: Option<&'a Declared>,
        field: &'a Field,
    ) -> Result<Option<Self>> {
        let has_codes = field.kind.has_levels() && !field.is_flag();
        let Some(given) = given else { return Ok(has_codes.then_some(Self::Codes(field))) };
        given.check(column)?;
        let has_place = field.kind.has_levels() || given.levels.is_none();
        if given.kind.clock() != field.kind.clock() || !has_place {
            return Ok(Some(Self::Mismatch { given, wanted: field.kind }));
        }
        let Some(names) = &given.levels else {
            return Ok(has_codes.then(|| Self::Numbers(by_number(field))));
        };
        let by_name =
            HashMap::<_, _>::from_iter(field.names.iter().zip(field.codes.iter().copied()));
        let numbers = by_number(field);
        let code = |name: &String| {
            by_name.get(name).or_else(|| numbers.get(&bits(number_in(name)?))).copied()
        };
        Ok(Some(Self::Names(names.iter().map(code).collect())))
    }

    /// NaN for a hole, and none for a level that the fit did not see.
    pub fn recode(&self, cell: f64, place: (usize, usize)) -> Result<Option<f64>> {
        Ok(match self {
            Self::Names(codes) => {
                code_position(cell, codes.len(), place)?.map_or(Some(f64::NAN), |at| codes[at])
            }
            Self::Mismatch { given: Declared { levels: Some(_), .. }, .. } if cell == -1.0 => {
                Some(f64::NAN)
            }
            // Infinity is refused with every other value that is out of range.
            _ if !cell.is_finite() => Some(cell),
            Self::Codes(field) if cell == -1.0 && !field.names.is_empty() => Some(f64::NAN),
            Self::Codes(field) => field.position(cell).map(|_| cell),
            Self::Numbers(codes) => codes.get(&bits(cell)).copied(),
            Self::Mismatch { given, wanted } => {
                let given = holding(given.kind, given.levels.is_some());
                let what = format!(
                    "holds {given}, but {} are needed",
                    holding(*wanted, wanted.has_levels())
                );
                return Err(Error::in_column(ErrorKind::Argument, place.1, &what));
            }
        })
    }
}

fn holding(kind: ColumnType, has_names: bool) -> &'static str {
    match kind.clock() {
        Some(ColumnType::DateTime) => "dates",
        Some(_) => "durations or times of day",
        None if has_names => "categories or text",
        None => "numbers",
    }
}

fn bits(number: f64) -> u64 {
    (number + 0.0).to_bits()
}

/// Of names that spell one number, the shortest has it.
fn by_number(field: &Field) -> HashMap<u64, f64> {
    if field.names.is_empty() {
        return field.codes.iter().map(|&code| (bits(code), code)).collect();
    }
    let mut levels = Vec::from_iter(field.names.iter().zip(&field.codes));
    levels.sort_by_key(|&(name, _)| std::cmp::Reverse((name.len(), name)));
    levels.into_iter().filter_map(|(name, &code)| Some((bits(number_in(name)?), code))).collect()
}
