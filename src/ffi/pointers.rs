//! Checked conversions of the caller's pointers.
//!
//! Each function here refuses NULL and misaligned pointers. Its safety condition is the header's
//! rule: any other pointer is valid, for the length given, until the call returns.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use crate::data::checks::{check_shape, check_width};
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::numeric::linalg::{Data, Element, Rows};
use crate::transform::Transforms;
use crate::transform::geometry::Geometry;

pub fn check<T>(name: &str, pointer: *const T) -> Result<()> {
    require!(!pointer.is_null(), Null, "{name} is NULL");
    require!(pointer.is_aligned(), Null, "{name} is not aligned to {} bytes", align_of::<T>());
    Ok(())
}

/// A copy of a handle's content, so that a callback may change or free the handle meanwhile.
pub unsafe fn handle<T: Clone>(name: &str, pointer: *const T) -> Result<T> {
    check(name, pointer)?;
    // SAFETY: checked above, and valid by the header's rule.
    Ok(unsafe { &*pointer }.clone())
}

/// For a change that calls no callback.
pub unsafe fn handle_mut<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    check(name, pointer)?;
    // SAFETY: checked above; the header says that no other call may use a handle being changed.
    Ok(unsafe { &mut *pointer })
}

/// Hands a new handle to the caller, if `make` succeeds.
pub unsafe fn create<T>(out: *mut *mut T, make: impl FnOnce() -> Result<T>) -> Result<()> {
    // SAFETY: valid by the header's rule.
    let out = unsafe { slot("out", out)? };
    out.set(Box::into_raw(Box::new(make()?)));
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
        Shape,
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

/// [`rows`] for a prediction, where there may be none, and then `pointer` may be NULL.
pub unsafe fn new_rows<'a, T: Element>(
    name: &str,
    pointer: *const T,
    n: usize,
    d: usize,
) -> Result<Data<'a>> {
    check_width(name, n, d)?;
    // SAFETY: passed on from the caller.
    Ok(T::data(if n == 0 { Rows::new(&[], d) } else { unsafe { rows(name, pointer, n, d)? } }))
}

/// A checked place for results. It may be uninitialised, and a callback may read or write it while
/// the call runs, so no reference to it exists before it is written.
pub struct Output<T> {
    start: NonNull<MaybeUninit<T>>,
    length: usize,
}

impl<T: Copy> Output<T> {
    /// For code that calls no callback while it holds them.
    pub fn places(&mut self) -> &mut [MaybeUninit<T>] {
        // SAFETY: `output` checked the pointer, and its caller vouched for the length.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.length) }
    }

    /// Writes as many of `values` as there is room for.
    pub fn fill(mut self, values: impl IntoIterator<Item = T>) {
        self.places().iter_mut().zip(values).for_each(|(place, value)| _ = place.write(value));
    }

    pub fn set(self, value: T) {
        self.fill([value]);
    }

    /// The places, each set to `value`.
    pub fn initialised(&mut self, value: T) -> &mut [T] {
        self.places().fill(MaybeUninit::new(value));
        // SAFETY: as in `places`, and every element has just been written.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr().cast(), self.length) }
    }
}

/// A place for one result.
pub unsafe fn slot<T>(name: &str, pointer: *mut T) -> Result<Output<T>> {
    // SAFETY: passed on from the caller.
    unsafe { output(name, pointer, 1, 1) }
}

/// The first `needed` of the caller's `len` elements. It must be used before the call returns.
pub unsafe fn output<T>(
    name: &str,
    pointer: *mut T,
    len: usize,
    needed: usize,
) -> Result<Output<T>> {
    if needed > 0 {
        check(name, pointer)?;
    }
    require!(
        len >= needed,
        Buffer,
        "the buffer {name} is too short: len is {len}, but the result has {needed} elements"
    );
    require!(
        needed <= isize::MAX as usize / size_of::<T>(),
        Shape,
        "a result of {needed} elements overflows"
    );
    let start = NonNull::new(pointer.cast()).filter(|_| needed > 0);
    Ok(Output { start: start.unwrap_or(NonNull::dangling()), length: needed })
}

pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<Cow<'a, str>> {
    check(name, pointer)?;
    // SAFETY: checked above, and terminated by the header's rule.
    Ok(unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

/// Copies of `count` names.
pub unsafe fn texts(
    name: &str,
    pointer: *const *const c_char,
    count: usize,
) -> Result<Vec<String>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    check_shape(name, 1, count)?;
    let each = format!("a name in {name}");
    // SAFETY: passed on from the caller.
    unsafe {
        slice(name, pointer, count)?.iter().map(|&own| Ok(text(&each, own)?.into())).collect()
    }
}

/// The geometry of `d` columns from a function's two optional arguments.
pub unsafe fn geometry(
    d: usize,
    weights: *const f64,
    gram: *const f64,
    worker: Worker,
) -> Result<Transforms> {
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
    .map(Transforms::only)
}
