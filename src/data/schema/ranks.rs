//! One schema from those of all ranks, each of which may have met other levels and coded them its own way.

use std::collections::BTreeMap;

use super::{ColumnType, Field};
use crate::data::bytes::{Reader, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::exec::{Worker, memory};

/// None stands for a column in which a rank, or at the end every rank, has no value.
pub fn merged(own: Vec<Option<Field>>, worker: Worker) -> Result<Vec<Option<Field>>> {
    let write = |out: &mut [u8]| {
        let mut out = Writer::new(out);
        out.put(&Vec::from_iter(own.iter().map(|field| field.as_ref().map(Field::parts))))?;
        Ok(out.length)
    };
    let mut bytes = memory::zeroed(write(&mut [])?)?;
    write(&mut bytes)?;
    let mut fields = vec![None; own.len()];
    let all = distinct_messages(&bytes, worker)?;
    let mut reader = Reader(&all);
    while !reader.0.is_empty() {
        reader.count(1)?;
        for (j, field) in fields.iter_mut().enumerate() {
            if reader.read()? {
                let next = Field::read(&mut reader)?;
                let joined = join(field.take().unwrap_or_else(|| next.clone()), next);
                *field =
                    Some(joined.map_err(|what| Error::in_column(ErrorKind::Argument, j, &what))?);
            }
        }
    }
    Ok(fields)
}

/// The ranks' bytes one after another, without those that a lower rank has too.
fn distinct_messages(own: &[u8], worker: Worker) -> Result<Vec<u8>> {
    let table = worker.gather(&[own.len() as f64, crc32fast::hash(own).into()])?;
    let (mut starts, mut total) = (BTreeMap::new(), 0);
    for (rank, print) in table.chunks(2).enumerate() {
        starts.entry([print[0] as usize, print[1] as usize]).or_insert_with(|| {
            total += print[0] as usize;
            (rank, total - print[0] as usize)
        });
    }
    if starts.len() == 1 {
        return Ok(own.to_vec());
    }
    let mut all = memory::zeroed::<f64>(total)?;
    if let Some(&(_, start)) = starts.values().find(|first| first.0 == worker.rank().0) {
        all[start..].iter_mut().zip(own).for_each(|(to, &byte)| *to = byte.into());
    }
    worker.sum(&mut all)?;
    Ok(all.into_iter().map(|byte| byte as u8).collect())
}

fn join(a: Field, b: Field) -> std::result::Result<Field, String> {
    use ColumnType::{Continuous, Count, Date, DateTime, Ordered};
    let kind = match (a.kind, b.kind) {
        (Continuous, Count) | (Count, Continuous) => Continuous,
        (Date, DateTime) | (DateTime, Date) => DateTime,
        (one, other) if one != other => {
            return Err(format!("is {} on one rank and {} on another", one.name(), other.name()));
        }
        _ if a.names.is_empty() != b.names.is_empty() => {
            return Err("has named levels on one rank and numbers on another".to_owned());
        }
        (kind, _) => kind,
    };
    let mut codes = [&a.codes[..], &b.codes].concat();
    let mut levels = Vec::from_iter(codes.iter().copied().zip(a.names.into_iter().chain(b.names)));
    codes.sort_by(f64::total_cmp);
    codes.dedup();
    levels.sort_by(|x, y| x.0.total_cmp(&y.0).then_with(|| x.1.cmp(&y.1)));
    levels.dedup();
    let names = Vec::from_iter(levels.into_iter().map(|level| level.1));
    let mut sorted = names.clone();
    sorted.sort();
    sorted.dedup();
    if names.is_empty() || (names.len() == codes.len() && names.len() == sorted.len()) {
        return Ok(Field { kind, codes, names });
    }
    if kind == Ordered {
        return Err("is ordered, so every rank must list the same levels".to_owned());
    }
    Ok(Field { kind, codes: (0..sorted.len()).map(|at| at as f64).collect(), names: sorted })
}
