//! The arrays of a sparse view.

use std::ffi::c_void;
use std::sync::Arc;

use super::Buffer;
use crate::data::dataset::{Number, Numbers};
use crate::data::sparse::{Compressed, Counted, Indices, SparseIndex, check_sparse_shape};
use crate::error::{Result, fault, quoted, require};
use crate::ffi::pointers::slice;
use crate::numeric::linalg::Stored;

pub type Values = Arc<dyn Stored<f64>>;

/// [`counted`] of one type.
type Counter = unsafe fn(&str, *const c_void, usize, u8) -> Result<Arc<dyn Indices>>;

const INDEX_TYPES: [(&str, Counter); 4] = [
    ("i32", counted::<i32>),
    ("i64", counted::<i64>),
    ("u32", counted::<u32>),
    ("u64", counted::<u64>),
];

/// What a sparse view has beside its values.
#[derive(Clone, Copy)]
pub struct Pattern {
    indices: *const c_void,
    offsets: *const c_void,
    counter: Counter,
    count: usize,
    by_columns: bool,
    base: u8,
}

/// Here and below, the result must not outlive the call that asked for it. An empty array may be NULL.
unsafe fn array<T>(name: &str, pointer: *const c_void, count: usize) -> Result<&'static [T]> {
    // SAFETY: passed on from the caller.
    if count == 0 { Ok(&[]) } else { unsafe { slice(name, pointer.cast(), count) } }
}

unsafe fn counted<I: SparseIndex>(
    name: &str,
    pointer: *const c_void,
    count: usize,
    base: u8,
) -> Result<Arc<dyn Indices>> {
    // SAFETY: passed on from the caller.
    Ok(Arc::new(Counted(unsafe { array::<I>(name, pointer, count)? }, base)))
}

pub(super) unsafe fn numbers<T: Number>(pointer: *const c_void, count: usize) -> Result<Values> {
    // SAFETY: passed on from the caller.
    Ok(Arc::new(Numbers(unsafe { array::<T>("values", pointer, count)? })))
}

impl Pattern {
    pub fn new(
        [indices, offsets]: [*const c_void; 2],
        index_type: &str,
        count: usize,
        layout: &str,
        base: i32,
    ) -> Result<Self> {
        let Some(&(_, counter)) = INDEX_TYPES.iter().find(|own| own.0 == index_type) else {
            let (given, names) = (quoted(index_type), INDEX_TYPES.map(|own| own.0).join(", "));
            return Err(fault!(Argument, "index_type is {given}; it must be one of {names}"));
        };
        let by_columns = layout == "csc";
        require!(
            by_columns || layout == "csr",
            Argument,
            "layout is {}; it must be csr or csc",
            quoted(layout)
        );
        require!((0..=1).contains(&base), Argument, "base is {base}; it must be 0 or 1");
        Ok(Self { indices, offsets, counter, count, by_columns, base: base as u8 })
    }

    pub(super) unsafe fn with<'a>(
        self,
        values: Buffer,
        shape: (usize, usize),
    ) -> Result<Compressed<'a>> {
        let Self { indices, offsets, counter, count, by_columns, base } = self;
        check_sparse_shape(shape)?;
        let lines = if by_columns { shape.1 } else { shape.0 };
        // SAFETY: passed on from the caller.
        unsafe {
            let offsets = counter("offsets", offsets, lines + 1, base)?;
            let indices = counter("indices", indices, count, base)?;
            Ok(Compressed {
                shape,
                by_columns,
                offsets,
                indices,
                values: (values.1.stored)(values.0, count)?,
            })
        }
    }
}
