//! Status codes and the last error.

use std::cell::RefCell;
use std::ffi::{CString, c_char};

use crate::error::{Result, catch_panic};
use crate::numeric::simd::Isa;

/// `GEOMEXP_OK` or one of the `GEOMEXP_ERROR_` codes. Later versions may add codes.
pub type geomexp_status = i32;

/// Success.
pub const GEOMEXP_OK: geomexp_status = 0;
/// A pointer is NULL or misaligned.
pub const GEOMEXP_ERROR_NULL: geomexp_status = 1;
/// An argument has a value that it may not have.
pub const GEOMEXP_ERROR_ARGUMENT: geomexp_status = 2;
/// A size is zero, past its limit, or at odds with another.
pub const GEOMEXP_ERROR_SHAPE: geomexp_status = 3;
/// An array holds NaN or an infinity.
pub const GEOMEXP_ERROR_NOT_FINITE: geomexp_status = 4;
/// An output buffer is too short.
pub const GEOMEXP_ERROR_BUFFER: geomexp_status = 5;
/// An option is unknown, of the wrong type, out of range, of no use here, or at odds with another.
pub const GEOMEXP_ERROR_OPTION: geomexp_status = 6;
/// There are too few distinct rows.
pub const GEOMEXP_ERROR_TOO_FEW_ROWS: geomexp_status = 7;
/// Overflow, underflow, or a matrix that is not symmetric or not positive semi-definite.
pub const GEOMEXP_ERROR_NUMERIC: geomexp_status = 8;
/// A kernel, index or sum callback failed, or gave values that it may not give.
pub const GEOMEXP_ERROR_CALLBACK: geomexp_status = 9;
/// The progress callback cancelled the call.
pub const GEOMEXP_ERROR_CANCELLED: geomexp_status = 10;
/// Memory ran out, or the fit would pass `max_memory`.
pub const GEOMEXP_ERROR_MEMORY: geomexp_status = 11;
/// A saved model is damaged, or from a newer version.
pub const GEOMEXP_ERROR_FORMAT: geomexp_status = 12;
/// The request is sound, but cannot be met with this kernel, model or spread of ranks.
pub const GEOMEXP_ERROR_UNSUPPORTED: geomexp_status = 13;
/// A bug in the library. Every handle is still usable.
pub const GEOMEXP_ERROR_PANIC: geomexp_status = 14;

#[derive(Default)]
struct LastError {
    messages: [CString; 2],
    cell: Option<(usize, usize)>,
}

thread_local! {
    static LAST_ERROR: RefCell<LastError> = RefCell::default();
}

/// The body of every function that can fail.
pub(super) fn guard(body: impl FnOnce() -> Result<()>) -> geomexp_status {
    let mut body = Some(body);
    status_of(&mut || body.take().map_or(Ok(()), |body| body()))
}

/// Not generic, so that it is compiled once.
fn status_of(body: &mut dyn FnMut() -> Result<()>) -> geomexp_status {
    let Err(error) = catch_panic(body) else {
        return GEOMEXP_OK;
    };
    let messages =
        error.messages.map(|text| CString::new(text.replace('\0', " ")).unwrap_or_default());
    // The slot is gone if the call comes from a destructor at the thread's end.
    let _ = LAST_ERROR.try_with(|last| last.replace(LastError { messages, cell: error.cell }));
    error.kind as geomexp_status
}

fn last_message(base: usize) -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().messages[base].as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.2.0". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn geomexp_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The vector instructions in use: "avx512", "avx2", "neon" or "plain". The environment variable
/// `GEOMEXP_SIMD`, read once, may name a narrower set. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn geomexp_instruction_set() -> *const c_char {
    Isa::current().name().as_ptr()
}

/// The message of this thread's latest failure, or "". It counts rows, columns and clusters from
/// 0, and is valid until this thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn geomexp_last_error() -> *const c_char {
    last_message(0)
}

/// `geomexp_last_error`, counting rows, columns and clusters from 1.
#[unsafe(no_mangle)]
pub extern "C" fn geomexp_last_error_from_one() -> *const c_char {
    last_message(1)
}

/// If this thread's latest failure was about one value of `x`, writes its position (from 0) and
/// returns 1. Otherwise, or if a pointer is NULL, returns 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_last_error_cell(row: *mut usize, column: *mut usize) -> i32 {
    let cell = LAST_ERROR.try_with(|last| last.borrow().cell).ok().flatten();
    // SAFETY: the caller keeps the header's rules for pointers.
    match (cell, unsafe {
        (super::pointers::slot("row", row), super::pointers::slot("column", column))
    }) {
        (Some(cell), (Ok(row), Ok(column))) => {
            row.set(cell.0);
            column.set(cell.1);
            1
        }
        _ => 0,
    }
}
