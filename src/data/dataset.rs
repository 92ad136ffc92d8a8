//! The caller's data as they lie in memory, whatever their element type and layout.

mod compressed;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use ndarray::{ArrayView2, AsArray, Axis, Ix1, Ix2};

use super::schema::{ColumnType, Declared};
use super::sparse::Compressed;
use crate::numeric::linalg::{Data, Element, Rows};
pub use compressed::Numbers;

/// A type that the cells of a [`Dataset`] may have. The same values give the same result in any.
pub trait Number: Copy + Send + Sync + 'static {
    /// Whether an `f32` holds every value exactly.
    #[doc(hidden)]
    const FITS_SINGLE: bool = false;

    #[doc(hidden)]
    fn to_double(self) -> f64;

    /// Rows of `d` values, if the passes read this type as it is.
    #[doc(hidden)]
    fn in_place(_values: &[Self], _d: usize) -> Option<Data<'_>> {
        None
    }
}

impl<T: Element> Number for T {
    const FITS_SINGLE: bool = size_of::<T>() <= size_of::<f32>();

    fn to_double(self) -> f64 {
        self.into()
    }

    fn in_place(values: &[T], d: usize) -> Option<Data<'_>> {
        Some(T::data(Rows::new(values, d)))
    }
}

impl Number for i64 {
    fn to_double(self) -> f64 {
        self as f64
    }
}

impl Number for i32 {
    fn to_double(self) -> f64 {
        self.into()
    }
}

/// Some columns of one element type.
pub trait Columns: Send + Sync {
    fn shape(&self) -> (usize, usize);
    fn fits_single(&self) -> bool;
    fn is_bytes(&self) -> bool {
        false
    }
    /// All of them, if the passes can read them where they lie.
    fn in_place(&self) -> Option<Data<'_>>;
    /// Fills `out` with a column's values from the row `first` on.
    fn read(&self, column: usize, first: usize, out: &mut [f64]);
}

impl<T: Number> Columns for ArrayView2<'_, T> {
    fn shape(&self) -> (usize, usize) {
        self.dim()
    }

    fn fits_single(&self) -> bool {
        T::FITS_SINGLE
    }

    fn is_bytes(&self) -> bool {
        TypeId::of::<T>() == TypeId::of::<u8>()
    }

    fn in_place(&self) -> Option<Data<'_>> {
        T::in_place(self.as_slice()?, self.ncols())
    }

    fn read(&self, column: usize, first: usize, out: &mut [f64]) {
        let values = self.column(column);
        out.iter_mut().zip(first..).for_each(|(out, row)| *out = values[row].to_double());
    }
}

pub type Block<'a> = Arc<dyn Columns + 'a>;

/// A view of rows, with whatever else is known of them. Every call that takes an array takes one.
///
/// Row-major cells of any [`Element`] are read in place, and anything else is copied once for each call.
///
/// ```
/// use geomexp::ndarray::array;
/// use geomexp::{Dataset, Params};
///
/// let (age, income) = (array![25, 27, 60, 64], array![30.0, 32.0, 55.0, 51.0]);
/// let people = Dataset::default().column(&age).column(&income).column_names(["age", "income"]);
/// let model = Params::kmeans(2).check()?.fit(&people)?;
///
/// let new = array![[54.0, 7.0, 61.0]];
/// let new = Dataset::new(&new).column_names(["income", "id", "age"]);
/// assert_eq!(model.predict(&new)?[0], model.labels()[2]);
/// # Ok::<(), geomexp::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Dataset<'a> {
    /// Side by side.
    pub(crate) blocks: Vec<Block<'a>>,
    /// In place of those.
    pub(crate) sparse: Option<Compressed<'a>>,
    pub(crate) weights: Option<Block<'a>>,
    pub(crate) diagonal: Option<Block<'a>>,
    pub(crate) names: Option<Arc<[String]>>,
    /// By the number of the column.
    pub(crate) types: BTreeMap<usize, Declared>,
}

impl<'a> Dataset<'a> {
    /// An array in any layout, with one observation to a row.
    pub fn new<T: Number>(x: impl AsArray<'a, T, Ix2>) -> Self {
        Self { blocks: vec![Arc::new(x.into())], ..Self::default() }
    }

    /// Adds a column after the others.
    #[must_use]
    pub fn column<T: Number>(mut self, values: impl AsArray<'a, T, Ix1>) -> Self {
        self.blocks.push(one_column(values));
        self
    }

    /// A fit keeps these names, and a model that has names picks its columns by them.
    #[must_use]
    pub fn column_names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Says what a column holds. If that is levels, each distinct number is one.
    ///
    /// A model takes a column that is not declared to be coded as in its fit.
    #[must_use]
    pub fn column_type(mut self, column: usize, kind: ColumnType) -> Self {
        self.types.insert(column, Declared { kind, levels: None });
        self
    }

    /// Says that a column holds positions among these `levels`, from 0, or -1 for a hole. A model
    /// matches them by name, and one that its fit did not see is a hole.
    #[must_use]
    pub fn levels(
        mut self,
        column: usize,
        kind: ColumnType,
        levels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let levels = Some(levels.into_iter().map(Into::into).collect());
        self.types.insert(column, Declared { kind, levels });
        self
    }

    /// A weight for each row. Predictions have no use for it.
    #[must_use]
    pub fn weights<T: Number>(self, weights: impl AsArray<'a, T, Ix1>) -> Self {
        Self { weights: Some(one_column(weights)), ..self }
    }

    /// For predictions with a precomputed kernel, each row's kernel value with itself.
    #[must_use]
    pub fn diagonal<T: Number>(self, diagonal: impl AsArray<'a, T, Ix1>) -> Self {
        Self { diagonal: Some(one_column(diagonal)), ..self }
    }

    pub(crate) fn n_rows(&self) -> usize {
        let dense = || self.blocks.first().map_or(0, |block| block.shape().0);
        self.sparse.as_ref().map_or_else(dense, |matrix| matrix.shape.0)
    }
}

fn one_column<'a, T: Number>(values: impl AsArray<'a, T, Ix1>) -> Block<'a> {
    Arc::new(values.into().insert_axis(Axis(1)))
}

/// A two-dimensional array of `T`, or a [`Dataset`].
pub trait IntoDataset<'a, T> {
    /// The view of it.
    fn into_dataset(self) -> Dataset<'a>;
}

impl<'a, T: Number, A: AsArray<'a, T, Ix2>> IntoDataset<'a, T> for A {
    fn into_dataset(self) -> Dataset<'a> {
        Dataset::new(self)
    }
}

impl<'a> IntoDataset<'a, ()> for Dataset<'a> {
    fn into_dataset(self) -> Self {
        self
    }
}

impl<'a> IntoDataset<'a, ()> for &Dataset<'a> {
    fn into_dataset(self) -> Dataset<'a> {
        self.clone()
    }
}
