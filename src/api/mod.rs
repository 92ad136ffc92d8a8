//! The safe Rust interface: `ndarray` views in, models and arrays out.

mod clusterer;
mod curves;
mod filling;
mod functions;
mod kernel;
mod mixture;
mod model;
mod serving;
mod update;

pub use clusterer::{Clusterer, IndexState};
pub use curves::{LongTable, Smoother, Smoothing};
pub use functions::*;
pub use kernel::Kernel;
pub use model::Model;
