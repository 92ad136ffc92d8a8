//! Fast clustering for skewed data: k-means, geometric expectile clustering, the kernel form of
//! each, and the expectile mixture. Expectile clustering is k-means with a loss that leans, so a
//! cluster can own a long tail.
//!
//! Depend on the crate by its repository's URL. It re-exports the [`ndarray`] that it takes.
//!
//! ```toml
//! [dependencies]
//! geomexp = { git = "URL" }
//! ```
//!
//! [`Params`] gathers a method's options, and [`Params::check`] makes a [`Clusterer`] of them. That
//! fits an array of `f64` or `f32` in any layout, with one observation to a row, and gives a [`Model`].
//!
//! ```
//! use geomexp::Params;
//! use geomexp::ndarray::array;
//!
//! let x = array![[0.0, 0.0], [0.0, 1.0], [6.0, 0.0], [6.0, 1.0]];
//! let model = Params::kmeans(2).seed(7).check()?.fit(&x)?;
//! assert_eq!(model.objective(), 1.0);
//! assert_eq!(model.predict(&array![[5.0, 0.5]])?[0], model.labels()[2]);
//!
//! let refused = Params::expectile(2).index_radius(1.5).check().err().unwrap();
//! assert_eq!(refused.to_string(), "option index_radius is 1.5; it must be in [0, 1)");
//! # Ok::<(), geomexp::Error>(())
//! ```
//!
//! [`ffi`] is the C interface, on which the C++ header and the R, Julia and Python packages stand.

#![warn(missing_docs)]

// From the top down: each module uses only those after it, and `tests/layers.rs` keeps it so.
pub mod ffi;

mod api;

mod select;

mod fit;

mod storage;

mod metrics;

mod methods;

mod model;

mod params;

mod spectral;

mod transform;

mod curves;

mod kernel;

mod data;

mod numeric;

mod exec;

mod error;

pub use api::*;
pub use error::{Error, ErrorKind, Result};
pub use ndarray;
pub use numeric::linalg::{Element, Half};
pub use params::{Method, Params, choices::*};
