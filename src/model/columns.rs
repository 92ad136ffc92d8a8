//! The names of a model's columns, and finding them among a caller's.

use std::collections::HashMap;

use super::Fitted;
use crate::error::{Result, fault, quoted, require};

impl Fitted {
    pub fn with_column_names(&self, names: Vec<String>) -> Result<Self> {
        self.check_name_count(names.len())?;
        require!(
            !names.iter().any(|name| name.contains('\0')),
            Argument,
            "a column's name has a zero byte"
        );
        Ok(Self { column_names: Some(names.into()), ..self.clone() })
    }

    pub fn check_name_count(&self, count: usize) -> Result<()> {
        require!(
            count == self.d,
            Shape,
            "names has {count} columns, but the model was fitted on {}",
            self.d
        );
        Ok(())
    }

    /// For each of the model's columns, its position among `names`.
    pub fn match_columns(&self, names: &[&str]) -> Result<Vec<usize>> {
        let Some(own) = self.column_names.as_deref().filter(|&own| own != names) else {
            self.check_name_count(names.len())?;
            return Ok((0..self.d).collect());
        };
        let (given, fitted) =
            (positions(names.iter().copied()), positions(own.iter().map(String::as_str)));
        let find = |name: &String| match (given.get(name.as_str()), fitted[name.as_str()]) {
            (Some(&Some(position)), Some(_)) => Ok(position),
            (None, _) => Err(fault!(
                Argument,
                "the data has no column {}, which the model was fitted on",
                quoted(name)
            )),
            _ => Err(fault!(
                Argument,
                "more than one column is named {}, so the columns must be those of the fit, in its order",
                quoted(name)
            )),
        };
        own.iter().map(find).collect()
    }
}

/// Each name's position, or none if it is repeated.
fn positions<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<&'a str, Option<usize>> {
    let mut positions = HashMap::new();
    for (position, name) in names.enumerate() {
        positions.entry(name).and_modify(|earlier| *earlier = None).or_insert(Some(position));
    }
    positions
}
