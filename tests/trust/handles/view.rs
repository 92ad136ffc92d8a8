//! An owned `geomexp_data`.

use super::{Matrix, handle};
use geomexp::ffi::*;
use std::marker::PhantomData;

pub struct View<'a> {
    pub raw: *mut geomexp_data,
    _values: PhantomData<&'a [f64]>,
}

impl<'a> View<'a> {
    pub fn of(x: &'a Matrix) -> Self {
        // SAFETY: these strides stay within the matrix.
        unsafe { Self::strided(&x.values, (x.n, x.d), (x.d, 1)) }
    }

    /// # Safety
    /// The cells must lie within `values`, unless the library is sure to refuse them.
    pub unsafe fn strided(
        values: &'a [f64],
        shape: (usize, usize),
        strides: (usize, usize),
    ) -> Self {
        let (values, element) = (values.as_ptr().cast(), c"f64".as_ptr());
        // SAFETY: passed on from the caller.
        let raw = handle(|out| unsafe {
            geomexp_data_new(values, element, shape.0, shape.1, strides.0, strides.1, out)
        });
        Self { raw: raw.unwrap(), _values: PhantomData }
    }
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and freed once.
        unsafe { geomexp_data_free(self.raw) }
    }
}
