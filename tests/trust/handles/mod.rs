//! `tests/common`, with handles over the C interface in place of the Rust one.

// The tests of the answers use other parts of the shared files.
#![allow(dead_code, unused_imports)]

#[path = "../../common/assertions.rs"]
mod assertions;
mod clusterer;
#[path = "../../common/data.rs"]
mod data;
mod kernel;
#[path = "../../common/matrix.rs"]
mod matrix;
#[path = "../../common/method.rs"]
mod method;
mod model;
#[path = "../../common/plain.rs"]
pub mod plain;
#[path = "../../common/process.rs"]
pub mod process;
#[path = "../../common/sparse.rs"]
mod sparse;
mod status;
mod view;

pub use assertions::*;
pub use clusterer::*;
pub use data::*;
pub use kernel::*;
pub use matrix::*;
pub use method::*;
pub use model::*;
pub use sparse::*;
pub use status::*;
pub use view::*;
