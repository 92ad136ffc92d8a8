//! A dataset as the passes read it: row by row, in doubles or floats, with the wanted columns.

mod typed;

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::checks::{check_shape, check_width};
use super::dataset::{Block, Columns, Dataset};
use super::names::{check_names, match_columns};
use super::schema::Declared;
use super::sparse::check_sparse_shape;
use crate::error::{Error, Result, quoted, require};
use crate::exec::memory;
use crate::numeric::linalg::SparseRows;
use crate::numeric::linalg::{Data, Element, Rows, spans};
pub use typed::Unseen;

/// Rows that are copied at a time, so that both layouts are read and written in runs.
const BAND: usize = 256;

enum Values<'a> {
    InPlace(Data<'a>),
    Doubles(Vec<f64>, usize),
    Singles(Vec<f32>, usize),
    Sparse(SparseRows<'a>),
    Bytes(Vec<u8>, usize),
}

/// Its sizes agree. Its values are not yet checked.
pub struct Packed<'a> {
    values: Values<'a>,
    weights: Option<Cow<'a, [f64]>>,
    diagonal: Option<Cow<'a, [f64]>>,
    names: Option<&'a [String]>,
    /// Where each column stands among the caller's, if they were picked by name.
    positions: Option<Vec<usize>>,
    /// By the caller's numbers.
    types: &'a BTreeMap<usize, Declared>,
    /// Once it is recoded, each column's count of levels that the fit did not see.
    unseen: BTreeMap<usize, usize>,
}

impl<'a> Packed<'a> {
    /// If both sides have names, only the columns `wanted`, in that order. There may be no rows.
    pub fn new(dataset: &'a Dataset, wanted: Option<&[String]>) -> Result<Self> {
        let (blocks, n, names) = (&dataset.blocks, dataset.n_rows(), dataset.names.as_deref());
        let mut d = 0_usize;
        for (rows, width) in blocks.iter().map(|block| block.shape()) {
            require!(rows == n, Shape, "x has columns of {n} and of {rows} rows");
            d = d.saturating_add(width);
        }
        if let Some(matrix) = &dataset.sparse {
            require!(blocks.is_empty(), Argument, "x is sparse, so no column can be added to it");
            require!(
                dataset.types.is_empty(),
                Unsupported,
                "x is sparse, so its columns are plain numbers and take no types"
            );
            check_sparse_shape(matrix.shape)?;
            d = matrix.shape.1;
        } else {
            check_width("x", n, d)?;
        }
        if let Some(names) = names {
            require!(names.len() == d, Shape, "x has {d} columns, but {} names", names.len());
            check_names(names)?;
        }
        let types = &dataset.types;
        if let Some((&last, _)) = types.last_key_value() {
            require!(last < d, Shape, "x has {d} columns, but column {last} has a type");
        }
        let list = |name, block: &'a Option<Block>| {
            block.as_deref().map(|block| one_for_each_row(name, block, n)).transpose()
        };
        let weights = list("weights", &dataset.weights)?;
        let diagonal = list("diagonal", &dataset.diagonal)?;
        let positions = wanted.zip(names).map(|(wanted, names)| match_columns(wanted, names, "x"));
        let positions = positions.transpose()?.filter(|picked| !picked.iter().copied().eq(0..d));
        let values = match (&dataset.sparse, blocks.first().and_then(|block| block.in_place())) {
            (Some(matrix), _) => Values::Sparse(matrix.rows(positions.as_deref())?),
            (_, Some(x)) if blocks.len() == 1 && positions.is_none() => Values::InPlace(x),
            _ => copy(blocks, positions.as_deref(), n)?,
        };
        Ok(Self { values, weights, diagonal, names, positions, types, unseen: BTreeMap::new() })
    }

    pub fn not_empty(dataset: &'a Dataset, wanted: Option<&[String]>) -> Result<Self> {
        check_shape("x", dataset.n_rows(), 1)?;
        Self::new(dataset, wanted)
    }

    pub fn x(&self) -> Data<'_> {
        match &self.values {
            Values::InPlace(x) => *x,
            Values::Sparse(rows) => Data::Sparse(rows.rows()),
            Values::Doubles(values, d) => Data::Double(Rows::new(values, *d)),
            Values::Singles(values, d) => Data::Single(Rows::new(values, *d)),
            Values::Bytes(values, d) => Data::Bytes(Rows::new(values, *d)),
        }
    }

    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    pub fn diagonal(&self) -> Option<&[f64]> {
        self.diagonal.as_deref()
    }

    /// Runs `task` on the rows.
    pub fn on_rows<R>(&self, task: impl FnOnce(Data) -> Result<R>) -> Result<R> {
        task(self.x()).map_err(|error| self.in_callers_terms(error))
    }

    /// An error about a cell or a column gets the number and the name that the caller knows its column by.
    pub fn in_callers_terms(&self, mut error: Error) -> Error {
        let at_fault = error.cell.map(|(_, column)| column).or(error.column);
        let Some((packed, names)) = at_fault.zip(self.names) else { return error };
        let column = self.positions.as_ref().map_or(packed, |positions| positions[packed]);
        for (base, message) in error.messages.iter_mut().enumerate() {
            let named = format!("column {} ({})", column + base, quoted(&names[column]));
            *message = message.replacen(&format!("column {}", packed + base), &named, 1);
        }
        Error { cell: error.cell.map(|(row, _)| (row, column)), ..error }
    }
}

fn one_for_each_row<'a>(name: &str, block: &'a dyn Columns, n: usize) -> Result<Cow<'a, [f64]>> {
    let count = block.shape().0;
    require!(
        count == n,
        Shape,
        "{name} has {count} entries; it must have one for each of the {n} rows of x"
    );
    if let Some(Data::Double(rows)) = block.in_place() {
        return Ok(Cow::Borrowed(rows.values));
    }
    let mut values = memory::zeroed(n)?;
    block.read(0, 0, &mut values);
    Ok(Cow::Owned(values))
}

/// A block, and the number of a column within it.
type Source<'a> = (&'a dyn Columns, usize);

fn copy<'a>(blocks: &[Block], positions: Option<&[usize]>, n: usize) -> Result<Values<'a>> {
    let mut columns: Vec<Source> = Vec::new();
    for block in blocks {
        memory::grow(&mut columns, block.shape().1)?;
        columns.extend((0..block.shape().1).map(|column| (&**block, column)));
    }
    if let Some(positions) = positions {
        columns = positions.iter().map(|&position| columns[position]).collect();
    }
    if columns.iter().all(|(block, _)| block.is_bytes()) {
        return Ok(Values::Bytes(interleave(&columns, n, |value| value as u8)?, columns.len()));
    }
    Ok(match columns.iter().all(|(block, _)| block.fits_single()) {
        true => Values::Singles(interleave(&columns, n, |value| value as f32)?, columns.len()),
        false => Values::Doubles(interleave(&columns, n, |value| value)?, columns.len()),
    })
}

fn interleave<T: Element>(columns: &[Source], n: usize, cast: impl Fn(f64) -> T) -> Result<Vec<T>> {
    let (d, mut run) = (columns.len(), [0.0; BAND]);
    let mut values = memory::zeroed(n * d)?;
    for (rows, band) in spans(0..n, BAND).zip(values.chunks_mut(BAND * d)) {
        for (to, (block, from)) in columns.iter().enumerate() {
            block.read(*from, rows.start, &mut run[..rows.len()]);
            band.chunks_exact_mut(d).zip(&run).for_each(|(row, &value)| row[to] = cast(value));
        }
    }
    Ok(values)
}
