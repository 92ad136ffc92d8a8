//! Format 2: tagged sections. A reader skips those that it does not know, unless they are needed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::parts::{read_head, read_outcome, write_outcome};
use crate::data::bytes::{Reader, Writer};
use crate::error::{Result, fault, quoted, require};
use crate::exec::memory;
use crate::kernel::Kernel;
use crate::model::outcome::{Array, Outcome};
use crate::model::serving::Serving;
use crate::model::{Fitted, predictor};
use crate::transform::{self, Loading, Transforms};

const HEAD: &str = "model";
const OUTCOME: &str = "outcome";
const RESULT: &str = "result";
const COLUMN_NAMES: &str = "column_names";

/// Whether a model without the section would answer wrongly.
const NEEDED: bool = true;
const OPTIONAL: bool = false;

pub fn write(model: &Fitted, out: &mut Writer) -> Result<()> {
    let mut section = |tag: &str, needed: bool, body: &dyn Fn(&mut Writer) -> Result<()>| {
        out.put(&(tag, needed))?;
        out.sized(|out| body(out))
    };
    section(HEAD, NEEDED, &|out| out.put(&(model.method as u8, model.d)))?;
    for transform in &model.transforms.0 {
        section(transform.tag(), NEEDED, &|out| transform.save(out))?;
    }
    section(model.predictor.tag(), NEEDED, &|out| model.predictor.save(out))?;
    section(OUTCOME, NEEDED, &|out| write_outcome(&model.outcome, out))?;
    section(Serving::TAG, OPTIONAL, &|out| model.serving.save(out))?;
    for (name, Array { shape, values }) in &model.outcome.stored {
        // As bits, since Borsh refuses NaN, which here stands for "no value".
        let bits: &[u64] = bytemuck::cast_slice(values);
        section(RESULT, OPTIONAL, &|out| out.put(&(name, shape, bits)))?;
    }
    if let Some(names) = &model.column_names {
        section(COLUMN_NAMES, OPTIONAL, &|out| out.put(&&**names))?;
    }
    Ok(())
}

pub fn read(mut reader: Reader, callback: Option<&Kernel>) -> Result<Fitted> {
    let (tag, _, mut body) = next_section(&mut reader)?;
    require!(tag == HEAD, Format, "it does not start with the section {HEAD:?}");
    let (method, d) = read_head(&mut body)?;
    body.finish()?;
    let (mut transforms, mut predictor) = (Transforms::default(), None);
    let (mut outcome, mut stored, mut names) = (None, BTreeMap::new(), None);
    let mut serving = None;
    while !reader.0.is_empty() {
        let (tag, needed, mut body) = next_section(&mut reader)?;
        let loading = Loading { width: transforms.width(d), callback };
        let in_place = match tag {
            HEAD => false,
            OUTCOME => outcome.replace(read_outcome(&mut body)?).is_none(),
            RESULT => stored.insert(body.text()?.to_owned(), read_array(&mut body)?).is_none(),
            Serving::TAG => serving.replace(Serving::load(&mut body)?).is_none(),
            COLUMN_NAMES => names.replace(read_names(&mut body)?).is_none(),
            _ => {
                if let Some(transform) = transform::load(tag, &mut body, &loading)? {
                    transforms.0.push(transform);
                    predictor.is_none()
                } else if let Some(found) = predictor::load(tag, &mut body, method, &loading)? {
                    predictor.replace(found).is_none()
                } else {
                    require!(
                        !needed,
                        Unsupported,
                        "the saved model needs the section {}, which this version does not know; upgrade geomexp",
                        quoted(tag)
                    );
                    continue;
                }
            }
        };
        require!(in_place, Format, "its section {} is repeated or out of order", quoted(tag));
        body.finish()?;
    }
    let (predictor, outcome) = predictor
        .zip(outcome)
        .ok_or_else(|| fault!(Format, "it lacks its clusters or its results"))?;
    let outcome = Arc::new(Outcome { stored, ..outcome });
    let serving = serving.unwrap_or_default();
    let model = Fitted { method, d, column_names: None, transforms, predictor, outcome, serving };
    match names {
        Some(names) => model.with_column_names(names),
        None => Ok(model),
    }
}

/// Its tag, whether it is needed, and its body.
fn next_section<'a>(reader: &mut Reader<'a>) -> Result<(&'a str, bool, Reader<'a>)> {
    Ok((reader.text()?, reader.read()?, reader.sized()?))
}

fn read_array(reader: &mut Reader) -> Result<Array> {
    let (shape, values): ([usize; 3], Vec<u64>) = (reader.read()?, reader.list()?);
    // No length may pass for sound by standing beside a zero.
    let count = shape.into_iter().try_fold(1_usize, usize::checked_mul);
    let suits =
        count == Some(values.len()) && shape.iter().all(|&length| length <= u32::MAX as usize);
    require!(suits, Format, "a result of shape {shape:?} has {} values", values.len());
    Ok(Array { shape, values: bytemuck::cast_vec(values) })
}

fn read_names(reader: &mut Reader) -> Result<Vec<String>> {
    let count = reader.count(size_of::<u32>())?;
    memory::probe((2 * count * size_of::<String>() + reader.0.len()) as f64)?;
    (0..count).map(|_| reader.text().map(str::to_owned)).collect()
}
