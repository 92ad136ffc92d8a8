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

impl<'a> View<'a> {
    /// The rows of `x` from `first` on, `n` of them.
    pub fn sparse(x: &'a super::Csr, first: usize, n: usize) -> Self {
        let (values, columns) = (x.values.as_ptr().cast(), x.columns.as_ptr().cast());
        let (offsets, count, d) =
            (x.offsets[first..=first + n].as_ptr().cast(), x.values.len(), x.shape.1);
        let [element, index, layout] = [c"f64", c"i32", c"csr"].map(|name| name.as_ptr());
        // SAFETY: each array has the length that goes with it.
        let raw = handle(|out| unsafe {
            geomexp_data_new_sparse(
                values, element, columns, offsets, index, count, n, d, layout, 0, out,
            )
        });
        Self { raw: raw.unwrap(), _values: PhantomData }
    }

    pub fn fitted_by(&self, clusterer: &super::Clusterer) -> super::Outcome<super::Model> {
        // SAFETY: both handles are live.
        super::Model::from_call(|out| unsafe { geomexp_fit_data(clusterer.raw, self.raw, out) })
    }
}
