//! The safe Rust interface: `ndarray` views in, models and arrays out.

mod clusterer;
mod functions;
mod kernel;
mod mixture;
mod model;
mod serving;
mod update;

pub use clusterer::{Clusterer, IndexState};
pub use functions::*;
pub use kernel::Kernel;
pub use model::Model;
