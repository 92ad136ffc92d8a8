//! Statuses and messages as Rust results.

use geomexp::ffi::*;
use std::ffi::CStr;

pub type Status = i32;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub status: i32,
    pub message: String,
}

pub type Outcome<T> = Result<T, Failure>;

pub fn last_error() -> String {
    // SAFETY: the library returns a C string that lasts until this thread's next failure.
    let text = unsafe { CStr::from_ptr(geomexp_last_error()) };
    text.to_str().expect("messages are UTF-8").to_owned()
}

pub fn last_error_from_one() -> String {
    // SAFETY: as in `last_error`.
    let text = unsafe { CStr::from_ptr(geomexp_last_error_from_one()) };
    text.to_str().expect("messages are UTF-8").to_owned()
}

pub fn last_error_cell() -> Option<(usize, usize)> {
    let (mut row, mut column) = (0, 0);
    // SAFETY: both pointers are to live locals.
    let found = unsafe { geomexp_last_error_cell(&mut row, &mut column) };
    (found == 1).then_some((row, column))
}

/// Turns the status of the call just made on this thread into a result.
pub fn check(status: i32) -> Outcome<()> {
    if status == GEOMEXP_OK {
        return Ok(());
    }
    let message = last_error();
    Err(Failure { status, message })
}

pub fn status_of<T>(outcome: Outcome<T>) -> i32 {
    outcome.err().map_or(GEOMEXP_OK, |failure| failure.status)
}

/// The handle that `call` writes to its output.
pub fn handle<T>(call: impl FnOnce(*mut *mut T) -> i32) -> Outcome<*mut T> {
    let mut raw = std::ptr::null_mut();
    let outcome = check(call(&mut raw));
    assert_eq!(raw.is_null(), outcome.is_err(), "{outcome:?}");
    outcome.map(|()| raw)
}

/// The `len` values that `call` writes to a buffer.
pub fn filled<T: Clone + Default>(
    len: usize,
    call: impl FnOnce(*mut T, usize) -> i32,
) -> Outcome<Vec<T>> {
    let mut out = vec![T::default(); len];
    check(call(out.as_mut_ptr(), len)).map(|()| out)
}

/// The one value that `call` writes.
pub fn scalar<T: Default>(call: impl FnOnce(*mut T) -> i32) -> Outcome<T> {
    let mut out = T::default();
    check(call(&mut out)).map(|()| out)
}
