//! Format 2: tagged sections. A reader skips those that it does not know, unless they are needed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::parts::{read_head, read_outcome, write_outcome};
use crate::data::bytes::{Reader, Writer};
use crate::data::schema::Schema;
use crate::error::{Result, fault, quoted, require};
use crate::kernel::Kernel;
use crate::methods::{Algorithm, with_algorithm};
use crate::model::Fitted;
use crate::model::outcome::{Array, Outcome};
use crate::model::serving::Serving;
use crate::spectral::Neighbors;
use crate::transform::components::Components;
use crate::transform::curves::Curves;
use crate::transform::directions::Directions;
use crate::transform::encoding::Encoding;
use crate::transform::geometry::Geometry;
use crate::transform::landmarks::Landmarks;
use crate::transform::lens::Lens;
use crate::transform::linear_landmarks::LinearLandmarks;
use crate::transform::scaling::Scaling;
use crate::transform::unit_length::UnitLength;
use crate::transform::{Loading, Transform, Transforms};

const HEAD: &str = "model";
const MISSING: &str = "missing";
const SPHERICAL: &str = "spherical";
const TRIM: &str = "trim";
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
    if let Some(schema) = &model.schema {
        section(Schema::TAG, schema.is_mixed(), &|out| schema.save(out))?;
    }
    for transform in &model.transforms.0 {
        section(transform.tag(), NEEDED, &|out| transform.save(out))?;
    }
    section(model.predictor.tag(), NEEDED, &|out| model.predictor.save(out))?;
    if model.allows_missing {
        section(MISSING, NEEDED, &|_| Ok(()))?;
    }
    if model.spherical {
        section(SPHERICAL, NEEDED, &|_| Ok(()))?;
    }
    if let Some(threshold) = model.trim_threshold {
        section(TRIM, NEEDED, &|out| out.put(&threshold))?;
    }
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
    let (mut transforms, mut predictor, mut schema) = (Transforms::default(), None, None);
    let (mut outcome, mut stored, mut names) = (None, BTreeMap::new(), None);
    let (mut serving, mut allows_missing, mut trim_threshold) = (None, false, None);
    let mut spherical = false;
    while !reader.0.is_empty() {
        let (tag, needed, mut body) = next_section(&mut reader)?;
        let loading = Loading { width: transforms.width(d), callback };
        let in_place = match tag {
            HEAD => false,
            Schema::TAG => schema.replace(Arc::new(Schema::load(&mut body, d)?)).is_none(),
            MISSING => !std::mem::replace(&mut allows_missing, true),
            SPHERICAL => !std::mem::replace(&mut spherical, true),
            TRIM => trim_threshold.replace(body.read()?).is_none(),
            OUTCOME => outcome.replace(read_outcome(&mut body)?).is_none(),
            RESULT => stored.insert(body.text()?.to_owned(), read_array(&mut body)?).is_none(),
            Serving::TAG => serving.replace(Serving::load(&mut body)?).is_none(),
            COLUMN_NAMES => names.replace(body.texts()?).is_none(),
            _ => {
                if let Some(transform) = read_transform(tag, &mut body, &loading)? {
                    transforms.0.push(transform);
                    predictor.is_none()
                } else if let Some(found) =
                    with_algorithm!(method, A => A::load(tag, &mut body, method, &loading))?
                {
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
    // Release 0.1.0 kept these two among the results.
    allows_missing |= stored.remove("allows_missing").is_some();
    let earlier = stored.remove("trim_threshold").and_then(|mut array| array.values.pop());
    let model = Fitted {
        schema,
        allows_missing,
        spherical,
        trim_threshold: trim_threshold.or(earlier),
        serving: serving.unwrap_or_default(),
        ..Fitted::new(method, d, transforms, predictor, Outcome { stored, ..outcome })
    };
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

/// The transform in a section, or none if the tag is not a transform's.
fn read_transform(
    tag: &str,
    reader: &mut Reader,
    loading: &Loading,
) -> Result<Option<Arc<dyn Transform>>> {
    Ok(Some(match tag {
        Scaling::TAG => Arc::new(Scaling::load(reader, loading)?),
        Components::TAG => Arc::new(Components::load(reader, loading)?),
        Encoding::TAG => Arc::new(Encoding::load(reader, loading)?),
        UnitLength::TAG => Arc::new(UnitLength::load(reader, loading)?),
        _ if Curves::TAGS.contains(&tag) => Arc::new(Curves::load(tag, reader, loading)?),
        Geometry::TAG => Arc::new(Geometry::load(reader, loading)?),
        Directions::TAG => Arc::new(Directions::load(reader, loading)?),
        Lens::TAG => Arc::new(Lens::load(reader, loading)?),
        Landmarks::TAG => Arc::new(Landmarks::load(reader, loading)?),
        Neighbors::TAG => Arc::new(Neighbors::load(reader, loading)?),
        LinearLandmarks::TAG => Arc::new(LinearLandmarks::load(reader, loading)?),
        _ => return Ok(None),
    }))
}
