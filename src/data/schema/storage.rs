//! A schema's section in a saved model.

use borsh::BorshSerialize;

use super::{ColumnType, Field, MAX_LEVELS, Schema};
use crate::data::bytes::{Reader, Writer, all_finite};
use crate::data::names::check_names;
use crate::error::{Result, fault, require};
use crate::exec::memory;

impl Field {
    pub(super) fn parts(&self) -> impl BorshSerialize {
        (self.kind as u8, &self.codes, &self.names)
    }

    pub(super) fn read(reader: &mut Reader) -> Result<Self> {
        let code: u8 = reader.read()?;
        let found = ColumnType::ALL.get(usize::from(code));
        let kind = found.ok_or_else(|| fault!(Format, "there is no column type {code}"))?.0;
        Ok(Self { kind, codes: reader.list()?, names: reader.texts()? })
    }

    fn is_sound(&self) -> bool {
        let most = if self.kind == ColumnType::Binary { 2 } else { MAX_LEVELS };
        let counts = if self.kind.has_levels() { 1..=most } else { 0..=0 };
        counts.contains(&self.codes.len())
            && [0, self.codes.len()].contains(&self.names.len())
            && all_finite(&self.codes)
            && self.codes.is_sorted_by(|a, b| a < b)
            && check_names(&self.names).is_ok()
    }
}

impl Schema {
    pub const TAG: &str = "column_types";

    pub fn save(&self, out: &mut Writer) -> Result<()> {
        out.put(&Vec::from_iter(self.fields.iter().map(Field::parts)))
    }

    pub fn load(reader: &mut Reader, d: usize) -> Result<Self> {
        require!(reader.count(9)? == d, Format, "its types do not suit {d} columns");
        memory::probe((2 * d * size_of::<Field>()) as f64)?;
        let fields = (0..d).map(|_| Field::read(reader)).collect::<Result<Vec<_>>>()?;
        require!(fields.iter().all(Field::is_sound), Format, "a column's levels are out of range");
        Ok(Self { fields })
    }
}
