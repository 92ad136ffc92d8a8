//! Levels as coordinates. Two rows of different levels are as far apart as two average rows are in a
//! standardised number: the square of either distance is 2.

use std::f64::consts::SQRT_2;

use super::{Loading, Transform};
use crate::data::bytes::{Reader, Writer, all_finite};
use crate::data::sample::Sample;
use crate::data::schema::{
    ColumnType, Field, MOST_INDICATORS, Schema, commonest, level_weights, position_in,
};
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{Data, Matrix, Rows, dot};

/// The slot of a level that is too rare for an indicator. A centre would have next to none of it anyway.
const NO_SLOT: u32 = u32::MAX;

/// One column with levels. Each level has one coordinate that is not 0, at most.
struct Category {
    /// From the least up.
    codes: Vec<f64>,
    slots: Vec<u32>,
    heights: Vec<f64>,
    /// Of all rows. A level that the fit did not see goes here, where it favours no cluster.
    mean: Vec<f64>,
}

/// Numbers pass through, and a hole stays a hole in each of its coordinates.
pub struct Encoding {
    columns: Vec<Option<Category>>,
    width: usize,
}

impl Category {
    fn new(field: &Field, weights: &[f64]) -> Self {
        let (order, count) = (field.canonical_order(), weights.len());
        let total = order.iter().map(|&at| weights[at]).sum::<f64>().max(f64::MIN_POSITIVE);
        let shares = Vec::from_iter(order.iter().map(|&at| weights[at] / total));
        let (mut slots, mut heights) = (vec![0; count], vec![1.0; count]);
        match field.kind {
            ColumnType::Ordered => heights = standard_positions(&shares),
            ColumnType::Binary => (0..count).for_each(|at| heights[order[at]] = SQRT_2 * at as f64),
            _ => {
                slots.fill(NO_SLOT);
                (0..).zip(commonest(&shares)).for_each(|(slot, at)| slots[order[at]] = slot);
            }
        }
        let mut mean = vec![0.0; field.width()];
        for (&at, share) in order.iter().zip(shares).filter(|own| slots[*own.0] != NO_SLOT) {
            mean[slots[at] as usize] += share * heights[at];
        }
        Self { codes: field.codes.clone(), slots, heights, mean }
    }

    fn write(&self, cell: f64, out: &mut [f64]) {
        match position_in(&self.codes, cell) {
            Some(at) => {
                out.fill(0.0);
                out.get_mut(self.slots[at] as usize)
                    .into_iter()
                    .for_each(|own| *own = self.heights[at]);
            }
            None if cell.is_nan() => out.fill(f64::NAN),
            None => out.copy_from_slice(&self.mean),
        }
    }

    /// The code of the level that is nearest to a point; for a mean of indicators, the commonest.
    fn read(&self, point: &[f64]) -> f64 {
        let square = |at: usize| {
            let (height, slot) = (self.heights[at], self.slots[at]);
            (point.get(slot as usize).map_or(f64::MAX, |own| height * (height - 2.0 * own)), slot)
        };
        let order = |a: &usize, b: &usize| {
            let (a, b) = (square(*a), square(*b));
            a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
        };
        self.codes[(0..self.codes.len()).min_by(order).unwrap_or(0)]
    }

    /// Which way its codes rise along its one coordinate; 0 if it has several.
    fn sign(&self) -> f64 {
        match self.heights[..] {
            [first, .., last] if self.mean.len() == 1 => (last - first).signum(),
            _ => 0.0,
        }
    }

    fn is_sound(&self) -> bool {
        let is_moderate = |values: &[f64]| values.iter().all(|value| value.abs() < 1e100);
        [self.slots.len(), self.heights.len()] == [self.codes.len(); 2]
            && !self.codes.is_empty()
            && (1..=MOST_INDICATORS).contains(&self.mean.len())
            && all_finite(&self.codes)
            && is_moderate(&self.heights)
            && is_moderate(&self.mean)
    }
}

/// 0, 1, 2 and so on, standardised if they have these shares.
fn standard_positions(shares: &[f64]) -> Vec<f64> {
    let positions = Vec::from_iter((0..shares.len()).map(|at| at as f64));
    let mean = dot(shares, &positions);
    let squares = Vec::from_iter(positions.iter().map(|own| (own - mean).powi(2)));
    let deviation = Some(dot(shares, &squares).sqrt()).filter(|&own| own > f64::EPSILON);
    positions.iter().map(|own| (own - mean) / deviation.unwrap_or(1.0)).collect()
}

impl Encoding {
    pub const TAG: &str = "encoding";

    pub fn learn(x: Data, schema: &Schema, sample: &Sample, worker: Worker) -> Result<Self> {
        let weights = level_weights(x, schema, (None, 1), sample, worker)?;
        let mut columns = Vec::from_iter(schema.fields.iter().map(|_| None));
        for (j, field, weights) in schema.with_levels(&weights.values) {
            columns[j] = Some(Category::new(field, weights));
        }
        Ok(Self::new(columns))
    }

    fn new(columns: Vec<Option<Category>>) -> Self {
        Self { width: columns.iter().map(width_of).sum(), columns }
    }

    pub fn load(reader: &mut Reader, &Loading { width: d, .. }: &Loading) -> Result<Self> {
        require!(reader.count(1)? == d, Format, "its encoding does not suit {d} columns");
        memory::probe((2 * d * size_of::<Category>()) as f64)?;
        let mut columns = Vec::new();
        for _ in 0..d {
            let read = |reader: &mut Reader| -> Result<Category> {
                let (codes, slots) = (reader.list()?, reader.list()?);
                Ok(Category { codes, slots, heights: reader.list()?, mean: reader.list()? })
            };
            columns.push(if reader.read()? { Some(read(reader)?) } else { None });
        }
        let is_sound = columns.iter().flatten().all(Category::is_sound);
        require!(is_sound, Format, "its encoding is out of range");
        Ok(Self::new(columns))
    }

    /// A value for each column, repeated for each of its coordinates.
    pub fn spread(&self, values: &[f64]) -> Vec<f64> {
        let each = self.columns.iter().zip(values);
        each.flat_map(|(column, &value)| std::iter::repeat_n(value, width_of(column))).collect()
    }

    /// Writes each category's coordinates by `write`.
    fn encode(&self, x: Rows, mut out: &mut [f64], write: impl Fn(&Category, f64, &mut [f64])) {
        for (column, &cell) in self.columns.iter().cycle().zip(x.values) {
            let own = out.split_off_mut(..width_of(column)).expect("there is room for each row");
            match column {
                Some(category) => write(category, cell, own),
                None => own[0] = cell,
            }
        }
    }

    /// Takes each category's cell from its coordinates by `read`.
    fn decode(&self, mapped: &Matrix, read: impl Fn(&Category, &[f64]) -> f64) -> Result<Matrix> {
        let (mut rows, mut rest) =
            (Matrix::zeros(mapped.n, self.columns.len())?, &mapped.values[..]);
        for (column, cell) in self.columns.iter().cycle().zip(&mut rows.values) {
            let own = rest.split_off(..width_of(column)).expect("the rows are whole");
            *cell = column.as_ref().map_or(own[0], |category| read(category, own));
        }
        Ok(rows)
    }
}

fn width_of(column: &Option<Category>) -> usize {
    column.as_ref().map_or(1, |own| own.mean.len())
}

impl Transform for Encoding {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        self.width
    }

    fn work(&self, n: usize) -> f64 {
        n as f64 * (4 * self.width + 16 * self.columns.len()) as f64
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        self.encode(x, out, Category::write);
        Ok(())
    }

    fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        self.decode(mapped, Category::read)
    }

    /// No direction leads through unordered levels.
    fn map_directions(&self, directions: Rows) -> Result<Matrix> {
        let mut mapped = Matrix::zeros(directions.n, self.width)?;
        self.encode(directions, &mut mapped.values, |own, step, out| out[0] = step * own.sign());
        Ok(mapped)
    }

    /// An unordered column gets the length of its part.
    fn unmap_directions(&self, mapped: &Matrix) -> Result<Matrix> {
        self.decode(mapped, |own, steps| match steps {
            [step] => step * own.sign(),
            _ => dot(steps, steps).sqrt(),
        })
    }

    fn annihilates(&self, _: &[f64], mapped: &[f64]) -> bool {
        mapped.iter().all(|&step| step == 0.0)
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        out.put(&Vec::from_iter(self.columns.iter().map(|column| {
            column.as_ref().map(|own| (&own.codes, &own.slots, &own.heights, &own.mean))
        })))
    }
}
