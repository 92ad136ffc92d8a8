//! Saved models: a header, a body in one of the formats, and a checksum. `docs/saved-models.md`
//! gives the formats, which every later version must keep reading.

mod format1;
mod parts;
mod sections;

use crate::data::bytes::{Reader, Writer};
use crate::error::{ErrorKind, Result, fault, require};
use crate::kernel::Kernel;
use crate::model::Fitted;

const MAGIC: [u8; 8] = *b"GEOMEXP\0";
const VERSION: u32 = 2;
const HEADER: usize = MAGIC.len() + size_of::<u32>();
const CHECKSUM: usize = size_of::<u32>();

pub fn size(model: &Fitted) -> Result<usize> {
    Ok(write(model, &mut [])? + CHECKSUM)
}

/// `out` has the length that [`size`] gave.
pub fn save(model: &Fitted, out: &mut [u8]) -> Result<()> {
    let (content, checksum) = out.split_at_mut(out.len() - CHECKSUM);
    write(model, content)?;
    checksum.copy_from_slice(&crc32fast::hash(content).to_le_bytes());
    Ok(())
}

fn write(model: &Fitted, out: &mut [u8]) -> Result<usize> {
    let mut out = Writer::new(out);
    out.put(&(MAGIC, VERSION))?;
    sections::write(model, &mut out)?;
    Ok(out.length)
}

/// `callback` stands in for a callback kernel, which is not saved.
pub fn load(bytes: &[u8], callback: Option<&Kernel>) -> Result<Fitted> {
    require!(
        bytes.len() >= HEADER + CHECKSUM,
        Format,
        "the saved model is truncated: it has only {} bytes",
        bytes.len()
    );
    let (content, checksum) = bytes.split_at(bytes.len() - CHECKSUM);
    let mut reader = Reader(content);
    let (magic, version): ([u8; 8], u32) = reader.read()?;
    require!(magic == MAGIC, Format, "these bytes are not a saved geomexp model");
    require!(
        version <= VERSION,
        Format,
        "the saved model has format version {version}, newer than version {VERSION} that this library reads; upgrade geomexp"
    );
    require!(
        version > 0 && checksum == crc32fast::hash(content).to_le_bytes(),
        Format,
        "the saved model is damaged or truncated: its checksum does not match"
    );
    let read = if version == 1 { format1::read } else { sections::read };
    let model =
        read(reader, callback.filter(|kernel| kernel.is_callback())).and_then(parts::check_whole);
    let model = model.map_err(|error| match error.kind {
        ErrorKind::Memory | ErrorKind::Callback => error,
        ErrorKind::Unsupported => fault!(Format, "{error}"),
        _ => fault!(Format, "the saved model is inconsistent: {error}"),
    })?;
    require!(
        callback.is_none_or(
            |given| given.is_callback() && model.kernel().is_some_and(Kernel::is_callback)
        ),
        Argument,
        "a kernel may be given only if both it and the saved model's are callbacks"
    );
    Ok(model)
}
