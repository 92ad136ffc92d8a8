//! The options as typed methods, one for each row of the table.

use ndarray::{ArrayView1, ArrayView2, Axis};

use super::kinds::{Choice, Given};
use super::options::Options;
use super::table::choices::*;
use super::table::with_options;
use crate::data::arrays::RowMajor;
use crate::error::Result;

/// A method and its options, not yet checked. The first fault is kept for [`Params::check`].
#[derive(Clone)]
#[must_use]
pub struct Params(pub(crate) Result<Options>);

impl Params {
    pub(crate) fn change(self, edit: impl FnOnce(&mut Options) -> Result<()>) -> Self {
        Self(self.0.and_then(|mut options| edit(&mut options).map(|()| options)))
    }
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $kind:expr, $applies:expr, $defaults:expr;)+) => {
        impl Params {
            $(
                $(#[$doc])*
                pub fn $name(self, value: $type) -> Self {
                    self.change(|options| value.set_on(options, stringify!($name)))
                }
            )+
        }
    };
}
with_options!(setters);

/// A Rust type that an option may have.
trait Typed {
    fn set_on(self, options: &mut Options, name: &str) -> Result<()>;
}

impl Typed for usize {
    fn set_on(self, options: &mut Options, name: &str) -> Result<()> {
        options.set(name, Given::Int(self.try_into().unwrap_or(i64::MAX)))
    }
}

/// A seed, of which only the bits matter.
impl Typed for u64 {
    fn set_on(self, options: &mut Options, name: &str) -> Result<()> {
        options.set(name, Given::Int(self.cast_signed()))
    }
}

impl Typed for f64 {
    fn set_on(self, options: &mut Options, name: &str) -> Result<()> {
        options.set(name, Given::Double(self))
    }
}

impl<T: Choice> Typed for T {
    fn set_on(self, options: &mut Options, name: &str) -> Result<()> {
        options.set(name, Given::Word(self.word()))
    }
}

impl Typed for ArrayView1<'_, f64> {
    fn set_on(self, options: &mut Options, name: &str) -> Result<()> {
        self.insert_axis(Axis(0)).set_on(options, name)
    }
}

impl Typed for ArrayView2<'_, f64> {
    fn set_on(self, options: &mut Options, name: &str) -> Result<()> {
        options.set(name, Given::Matrix(RowMajor::not_empty(name, self)?.rows()))
    }
}
