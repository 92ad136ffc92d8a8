//! `ndarray` views as rows, and matrices as `ndarray` arrays.

use std::borrow::Cow;

use ndarray::{Array2, ArrayView, ArrayView2, ArrayViewMut2, Dimension};

use super::checks::{check_shape, check_width};
use crate::error::Result;
use crate::exec::memory;
use crate::numeric::linalg::{Matrix, Rows};

/// A view's values in row-major order, copied only if they do not lie so already.
pub fn in_order<D: Dimension>(view: ArrayView<'_, f64, D>) -> Result<Cow<'_, [f64]>> {
    if let Some(values) = view.to_slice() {
        return Ok(Cow::Borrowed(values));
    }
    let mut values = memory::zeroed(view.len())?;
    values.iter_mut().zip(&view).for_each(|(to, from)| *to = *from);
    Ok(Cow::Owned(values))
}

/// A two-dimensional view in row-major order. It may have no rows.
pub struct RowMajor<'a> {
    values: Cow<'a, [f64]>,
    d: usize,
}

impl<'a> RowMajor<'a> {
    pub fn new(name: &str, view: ArrayView2<'a, f64>) -> Result<Self> {
        let (n, d) = view.dim();
        check_width(name, n, d)?;
        Ok(Self { values: in_order(view)?, d })
    }

    pub fn not_empty(name: &str, view: ArrayView2<'a, f64>) -> Result<Self> {
        check_shape(name, view.nrows(), view.ncols())?;
        Self::new(name, view)
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows::new(&self.values, self.d)
    }
}

pub fn view_of_mut(values: &mut [f64], d: usize) -> ArrayViewMut2<'_, f64> {
    ArrayViewMut2::from_shape((values.len() / d, d), values).expect("the values are whole rows")
}

pub fn array_of(Matrix { values, n, d }: Matrix) -> Array2<f64> {
    Array2::from_shape_vec((n, d), values).expect("a matrix has n x d values")
}
