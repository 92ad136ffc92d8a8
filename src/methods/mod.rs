//! The methods, each in a folder of its own behind the trait [`Algorithm`].

mod algorithm;
pub mod centroid;
pub mod mixture;

use crate::error::Result;
use crate::params::{Common, Options};
pub use algorithm::{Algorithm, Batch, Input, Memory, Prepared, Updated};

/// Evaluates `$body` with `$algorithm` as the [`Algorithm`] of a `Method`.
macro_rules! with_algorithm {
    ($method:expr, $algorithm:ident => $body:expr) => {{
        use $crate::params::Method::*;
        match $method {
            KMeans | Expectile | KernelKMeans | KernelExpectile => {
                type $algorithm = $crate::methods::centroid::Centroid;
                $body
            }
            Mixture => {
                type $algorithm = $crate::methods::mixture::ExpectileMixture;
                $body
            }
        }
    }};
}
pub(crate) use with_algorithm;

impl Options {
    /// The common settings, once the method's own have passed their checks too.
    pub fn settings(&self) -> Result<Common<'_>> {
        let common = self.common()?;
        with_algorithm!(self.method, A => A::settings(&common).map(|_| common))
    }
}
