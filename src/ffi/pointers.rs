//! Checked conversions of the caller's pointers.
//!
//! Each function here refuses NULL and misaligned pointers. Its safety condition is the header's
//! rule: any other pointer is valid, for the length given, until the call returns.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::error::{Result, require};
use crate::geometry::Geometry;
use crate::input::check_shape;
use crate::matrix::{Element, Rows};
use crate::team::Worker;

fn check<T>(name: &str, pointer: *const T) -> Result<()> {
    require!(!pointer.is_null(), NULL, "{name} is NULL");
    require!(pointer.is_aligned(), NULL, "{name} is not aligned to {} bytes", align_of::<T>());
    Ok(())
}

pub unsafe fn handle<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    check(name, pointer)?;
    // SAFETY: checked above, and valid by the header's rule.
    Ok(unsafe { &*pointer })
}

pub unsafe fn handle_mut<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    check(name, pointer)?;
    // SAFETY: checked above; the header says that no other call may use a handle being changed.
    Ok(unsafe { &mut *pointer })
}

/// A place for one result.
pub unsafe fn slot<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: `MaybeUninit<T>` has the layout of `T`, and asks nothing of its contents.
    unsafe { handle_mut(name, pointer.cast()) }
}

/// Hands a new handle to the caller, if `make` succeeds.
pub unsafe fn create<T>(out: *mut *mut T, make: impl FnOnce() -> Result<T>) -> Result<()> {
    // SAFETY: valid by the header's rule.
    let out = unsafe { slot("out", out)? };
    out.write(Box::into_raw(Box::new(make()?)));
    Ok(())
}

/// Frees what [`create`] made.
pub unsafe fn destroy<T>(pointer: *mut T) {
    if !pointer.is_null() {
        // SAFETY: a handle comes from `Box::into_raw`, and the caller frees it once.
        drop(unsafe { Box::from_raw(pointer) });
    }
}

pub unsafe fn slice<'a, T>(name: &str, pointer: *const T, length: usize) -> Result<&'a [T]> {
    check(name, pointer)?;
    require!(
        length <= isize::MAX as usize / size_of::<T>(),
        SHAPE,
        "{name} has a length of {length}, which overflows"
    );
    // SAFETY: checked above, and valid for `length` by the header's rule.
    Ok(unsafe { std::slice::from_raw_parts(pointer, length) })
}

pub unsafe fn optional<'a, T>(
    name: &str,
    pointer: *const T,
    length: usize,
) -> Result<Option<&'a [T]>> {
    // SAFETY: passed on from the caller.
    (!pointer.is_null()).then(|| unsafe { slice(name, pointer, length) }).transpose()
}

pub unsafe fn rows<'a, T: Element>(
    name: &str,
    pointer: *const T,
    n: usize,
    d: usize,
) -> Result<Rows<'a, T>> {
    // SAFETY: passed on from the caller.
    Ok(Rows::new(unsafe { slice(name, pointer, check_shape(name, n, d)?)? }, d))
}

/// The first `needed` of the caller's `len` elements. They are only ever written.
pub unsafe fn output<'a, T>(
    name: &str,
    pointer: *mut T,
    len: usize,
    needed: usize,
) -> Result<&'a mut [T]> {
    if needed == 0 {
        return Ok(&mut []);
    }
    check(name, pointer)?;
    require!(
        len >= needed,
        BUFFER,
        "the buffer {name} is too short: len is {len}, but the result has {needed} elements"
    );
    require!(
        needed <= isize::MAX as usize / size_of::<T>(),
        SHAPE,
        "a result of {needed} elements overflows"
    );
    // SAFETY: checked above, and valid for `len` and apart from the inputs by the header's rule.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer, needed) })
}

pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<Cow<'a, str>> {
    check(name, pointer)?;
    // SAFETY: checked above, and terminated by the header's rule.
    Ok(unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

/// The geometry of `d` columns from a function's two optional arguments.
pub unsafe fn geometry(
    d: usize,
    weights: *const f64,
    gram: *const f64,
    worker: Worker,
) -> Result<Geometry> {
    let matrix = |name, pointer: *const f64, n| {
        // SAFETY: passed on from the caller.
        (!pointer.is_null()).then(|| unsafe { rows(name, pointer, n, d) }).transpose()
    };
    Geometry::new(
        d,
        matrix("geometry_weights", weights, 1)?,
        matrix("geometry_gram", gram, d)?,
        worker,
    )
}
