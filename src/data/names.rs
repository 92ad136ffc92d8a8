//! Finding columns by their names.

use std::collections::HashMap;

use crate::error::{Error, ErrorKind, Result, fault, quoted, require};

const REMEDY: &str = "columns are matched by name, or by position if the names are removed";

/// For each of `wanted`, its position among `given`, the columns of the argument `what`.
///
/// Equal lists match in order, whatever they hold. So does a list of empty names, which names nothing.
pub fn match_columns(wanted: &[String], given: &[String], what: &str) -> Result<Vec<usize>> {
    if wanted == given || are_empty(wanted) || are_empty(given) {
        let (needed, count) = (wanted.len(), given.len());
        require!(count == needed, Shape, "{what} has {count} columns, but {needed} are needed");
        return Ok((0..count).collect());
    }
    let (in_wanted, in_given) = (positions(wanted), positions(given));
    let find = |(column, name): (usize, &String)| match (in_given.get(name), in_wanted[name]) {
        _ if name.is_empty() => Err(Error::positioned(ErrorKind::Argument, |base| {
            let column = column + base;
            format!("column {column} has no name, so it cannot be found in {what}; {REMEDY}")
        })),
        (Some(&Some(position)), Some(_)) => Ok(position),
        (None, _) => Err(fault!(Argument, "{what} has no column {}; {REMEDY}", quoted(name))),
        _ => Err(fault!(
            Argument,
            "{what} is ambiguous: more than one column is named {}; {REMEDY}",
            quoted(name)
        )),
    };
    wanted.iter().enumerate().map(find).collect()
}

/// Names are handed to C with a zero byte after each.
pub fn check_names(names: &[String]) -> Result<()> {
    let broken = names.iter().find(|name| name.contains('\0'));
    broken.map_or(Ok(()), |name| {
        Err(fault!(Argument, "the column name {} has a zero byte", quoted(name)))
    })
}

fn are_empty(names: &[String]) -> bool {
    names.iter().all(String::is_empty)
}

/// Each name's position, or none if it is repeated.
fn positions(names: &[String]) -> HashMap<&String, Option<usize>> {
    let mut positions = HashMap::new();
    for (position, name) in names.iter().enumerate() {
        positions.entry(name).and_modify(|earlier| *earlier = None).or_insert(Some(position));
    }
    positions
}
