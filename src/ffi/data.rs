//! Views of the caller's data.

mod pattern;

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::sync::Arc;

use ndarray::{ArrayView2, ShapeBuilder};

use super::pointers::{check, create, destroy, handle, handle_mut, text, texts};
use super::{geomexp_status, guard};
use crate::data::checks::check_width;
use crate::data::dataset::{Block, Dataset, Number};
use crate::data::schema::Declared;
use crate::error::{Result, fault, quoted, require};
use crate::numeric::linalg::Half;

use pattern::{Pattern, Values, numbers};

/// A view of rows in any element type and layout, with whatever else is known of them. It alone
/// points at the caller's arrays after the call that gave them: they must last, unchanged during each
/// call, for as long as it is used. Each call that uses it checks them. Row-major f64, f32, f16, u8 and i8 are
/// read in place, and anything else is copied once for each call. Any number of threads may use one at
/// once, but none while another changes it.
#[derive(Clone)]
pub struct geomexp_data {
    shape: (usize, usize),
    matrix: Buffer,
    strides: (usize, usize),
    /// If the matrix is sparse.
    pattern: Option<Pattern>,
    columns: BTreeMap<usize, Buffer>,
    weights: Option<(Buffer, usize)>,
    diagonal: Option<(Buffer, usize)>,
    names: Option<Arc<[String]>>,
    types: BTreeMap<usize, Declared>,
}

/// [`view`] of one element type.
type View =
    unsafe fn(&str, *const c_void, (usize, usize), (usize, usize)) -> Result<Block<'static>>;

/// The ways to read one element type.
#[derive(Clone, Copy)]
struct Readers {
    view: View,
    stored: unsafe fn(*const c_void, usize) -> Result<Values>,
}

impl Readers {
    const fn of<T: Number>() -> Self {
        Self { view: view::<T>, stored: numbers::<T> }
    }
}

#[derive(Clone, Copy)]
struct Buffer(*const c_void, Readers);

/// An integer as R keeps it.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct IntegerOrMissing(i32);

impl Number for IntegerOrMissing {
    fn to_double(self) -> f64 {
        if self.0 == i32::MIN { f64::NAN } else { self.0.into() }
    }
}

const ELEMENTS: [(&str, Readers); 8] = [
    ("f64", Readers::of::<f64>()),
    ("f32", Readers::of::<f32>()),
    ("i64", Readers::of::<i64>()),
    ("i32", Readers::of::<i32>()),
    ("i32_na", Readers::of::<IntegerOrMissing>()),
    ("u8", Readers::of::<u8>()),
    ("i8", Readers::of::<i8>()),
    ("f16", Readers::of::<Half>()),
];

/// The result must not outlive the call that asked for it.
unsafe fn view<T: Number>(
    name: &str,
    pointer: *const c_void,
    (n, d): (usize, usize),
    (down, across): (usize, usize),
) -> Result<Block<'static>> {
    check_width(name, n, d)?;
    if n == 0 {
        return Ok(Arc::new(ArrayView2::<T>::from_shape((0, d), &[]).expect("it is empty")));
    }
    check(name, pointer.cast::<T>())?;
    let reach = (n - 1).saturating_mul(down).saturating_add((d - 1).saturating_mul(across));
    require!(
        reach.max(down).max(across) < isize::MAX as usize / size_of::<T>(),
        Shape,
        "{name} has strides of {down} and {across}, which overflow"
    );
    let shape = (n, d).strides((down, across));
    // SAFETY: the pointer is aligned and no offset overflows, as checked above. Each cell is valid,
    // and nothing writes to it, by the header's rule.
    Ok(Arc::new(unsafe { ArrayView2::from_shape_ptr(shape, pointer.cast::<T>()) }))
}

unsafe fn buffer(values: *const c_void, element: *const c_char) -> Result<Buffer> {
    // SAFETY: passed on from the caller.
    let element = unsafe { text("element", element)? };
    let found = ELEMENTS.iter().find(|(name, _)| *name == element);
    found.map(|&(_, view)| Buffer(values, view)).ok_or_else(|| {
        let names = ELEMENTS.map(|(name, _)| name).join(", ");
        fault!(Argument, "element is {}; it must be one of {names}", quoted(&element))
    })
}

impl geomexp_data {
    fn new(matrix: Buffer, shape: (usize, usize), strides: (usize, usize)) -> Self {
        let (columns, types) = (BTreeMap::new(), BTreeMap::new());
        Self {
            shape,
            matrix,
            strides,
            pattern: None,
            columns,
            weights: None,
            diagonal: None,
            names: None,
            types,
        }
    }

    fn check_column(&self, column: usize) -> Result<()> {
        let d = self.shape.1;
        require!(column < d, Shape, "column is {column}; it must be below d = {d}");
        Ok(())
    }

    pub(super) fn declare(&mut self, column: usize, declared: Declared) -> Result<()> {
        self.check_column(column)?;
        self.types.insert(column, declared);
        Ok(())
    }

    /// This and the next take a double for each row, or NULL.
    pub(super) fn weighted(self, weights: *const f64) -> Self {
        Self { weights: self.for_each_row(weights), ..self }
    }

    pub(super) fn with_diagonal(self, diagonal: *const f64) -> Self {
        Self { diagonal: self.for_each_row(diagonal), ..self }
    }

    fn for_each_row(&self, values: *const f64) -> Option<(Buffer, usize)> {
        (!values.is_null()).then_some((Buffer(values.cast(), Readers::of::<f64>()), self.shape.0))
    }
}

pub(super) fn row_major<T: Number>(x: *const T, n: usize, d: usize) -> geomexp_data {
    geomexp_data::new(Buffer(x.cast(), Readers::of::<T>()), (n, d), (d, 1))
}

/// What a view describes, for the length of this call.
pub(super) unsafe fn dataset<'a>(data: *const geomexp_data) -> Result<Dataset<'a>> {
    // SAFETY: passed on from the caller, here and below.
    let geomexp_data { shape, matrix, strides, pattern, columns, weights, diagonal, names, types } =
        unsafe { handle("data", data)? };
    // SAFETY: as above.
    let list = |name, (Buffer(values, Readers { view, .. }), n)| unsafe {
        view(name, values, (n, 1), (1, 1))
    };
    // SAFETY: as above.
    let sparse = pattern.map(|own| unsafe { own.with(matrix, shape) }).transpose()?;
    let blocks = if sparse.is_some() {
        Vec::new()
    } else if columns.is_empty() {
        // SAFETY: as above.
        vec![unsafe { (matrix.1.view)("x", matrix.0, shape, strides)? }]
    } else {
        if let Some(unset) = (0..shape.1).find(|column| !columns.contains_key(column)) {
            return Err(fault!(Null, "column {unset} of x is NULL: it has not been set"));
        }
        let column = |buffer| list("a column of x", (buffer, shape.0));
        columns.into_values().map(column).collect::<Result<_>>()?
    };
    let weights = weights.map(|own| list("weights", own)).transpose()?;
    let diagonal = diagonal.map(|own| list("diagonal", own)).transpose()?;
    Ok(Dataset { blocks, sparse, weights, diagonal, names, types })
}

/// A view of n rows of d columns. The cell (i, j) is `values[i * row_stride + j * column_stride]`:
/// the strides are d and 1 for a row-major matrix, and 1 and n for a column-major one. `element` is
/// "f64", "f32", "f16", "i64", "i32", "u8", "i8", or "i32_na", in which INT32_MIN stands for NaN. The same
/// values give the same result in any. `values` may be NULL if there are no rows, or each column is set apart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_data_new(
    values: *const c_void,
    element: *const c_char,
    n: usize,
    d: usize,
    row_stride: usize,
    column_stride: usize,
    out: *mut *mut geomexp_data,
) -> geomexp_status {
    let strides = (row_stride, column_stride);
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        create(out, || Ok(geomexp_data::new(buffer(values, element)?, (n, d), strides)))
    })
}

/// A view of a sparse matrix of n rows and d columns, whose other cells are 0. With `layout` "csr" there are
/// n + 1 `offsets`, and row i has the `values` and the columns in `indices` from `offsets[i]` up to
/// `offsets[i + 1]`. With "csc", rows and columns change places. `values` and `indices` have `count` entries.
/// `element` is as for `geomexp_data_new`. `index_type`, of both offsets and indices, is "i32", "i64", "u32"
/// or "u64", and `base` is the 0 or 1 that both count from.
///
/// Rows whose columns rise, with no stored 0, are read in place in any type. Anything else is copied once for
/// each call, with repeats added up. Nothing is made dense: a call that would need that fails with
/// `GEOMEXP_ERROR_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_data_new_sparse(
    values: *const c_void,
    element: *const c_char,
    indices: *const c_void,
    offsets: *const c_void,
    index_type: *const c_char,
    count: usize,
    n: usize,
    d: usize,
    layout: *const c_char,
    base: i32,
    out: *mut *mut geomexp_data,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        create(out, || {
            let (index_type, layout) = (text("index_type", index_type)?, text("layout", layout)?);
            let pattern = Pattern::new([indices, offsets], &index_type, count, &layout, base)?;
            let view = geomexp_data::new(buffer(values, element)?, (n, d), (0, 0));
            Ok(geomexp_data { pattern: Some(pattern), ..view })
        })
    })
}

/// Gives a view that was made with `values` NULL the n adjacent values of one column, as a data frame
/// holds them. Each column may have its own `element`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_data_set_column(
    data: *mut geomexp_data,
    column: usize,
    values: *const c_void,
    element: *const c_char,
) -> geomexp_status {
    guard(|| {
        // SAFETY: the caller keeps the header's rules for pointers.
        let (data, buffer) = unsafe { (handle_mut("data", data)?, buffer(values, element)?) };
        data.check_column(column)?;
        require!(
            data.matrix.0.is_null() && data.pattern.is_none(),
            Argument,
            "this view has its columns in a matrix"
        );
        data.columns.insert(column, buffer);
        Ok(())
    })
}

/// Attaches an array of `len` values, one for each row, or with `values` NULL takes it off.
///
/// "weights" are not negative; a row of weight 0 gets a label and moves nothing. Predictions have no use
/// for them. "diagonal" is k(x, x) of each new row, for predictions with a precomputed kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_data_set_array(
    data: *mut geomexp_data,
    name: *const c_char,
    values: *const c_void,
    element: *const c_char,
    len: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let (data, buffer) = (handle_mut("data", data)?, buffer(values, element)?);
        let array = match &*text("name", name)? {
            "weights" => &mut data.weights,
            "diagonal" => &mut data.diagonal,
            name => {
                Err(fault!(Argument, "name is {}; it must be weights or diagonal", quoted(name)))?
            }
        };
        *array = (!values.is_null()).then_some((buffer, len));
        Ok(())
    })
}

/// Copies the d names of the columns, in UTF-8. A fit keeps them, a model that has names picks its columns
/// by them as `geomexp_match_columns` does, and an error about a cell or a column names it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_data_set_column_names(
    data: *mut geomexp_data,
    names: *const *const c_char,
    count: usize,
) -> geomexp_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let data = handle_mut("data", data)?;
        require!(count == data.shape.1, Shape, "x has {} columns, but {count} names", data.shape.1);
        data.names = Some(texts("names", names, count)?.into());
        Ok(())
    })
}

/// Frees a view, and none of the arrays. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn geomexp_data_free(data: *mut geomexp_data) {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { destroy(data) }
}
