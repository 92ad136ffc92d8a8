//! What the integration tests share: short ways into the Rust interface, data, and plain
//! statements of the mathematics that owe nothing to the library.

// Each test binary uses its own part of this module.
#![allow(dead_code, unused_imports)]

mod assertions;
mod clusterer;
mod data;
mod kernel;
mod matrix;
mod method;
mod model;
pub mod plain;
pub mod process;
mod sparse;
mod status;

pub use assertions::*;
pub use clusterer::*;
pub use data::*;
pub use kernel::*;
pub use matrix::*;
pub use method::*;
pub use model::*;
pub use sparse::*;
pub use status::*;
