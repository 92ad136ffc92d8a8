//! The C interface: pointers to slices, and errors to statuses. The doc comments here are the
//! header's, so they address the C caller.

// The rules for pointers are the same for every function, and stand once at the top of the header.
#![allow(non_camel_case_types, clippy::missing_safety_doc, rustdoc::invalid_html_tags)]

mod accessors;
mod callbacks;
mod clusterer;
mod columns;
mod curves;
mod data;
mod description;
mod functions;
mod kernel;
mod metrics;
mod mixture;
mod model;
mod one_channel;
mod pointers;
mod predict;
mod results;
#[rustfmt::skip]
mod row_major;
#[rustfmt::skip]
mod row_major_floats;
mod select;
mod series;
mod serving;

mod status;
mod types;

pub use accessors::*;
pub use callbacks::*;
pub use clusterer::*;
pub use columns::*;
pub use curves::*;
pub use data::*;
pub use description::*;
pub use functions::*;
pub use kernel::*;
pub use metrics::*;
pub use mixture::*;
pub use model::*;
pub use one_channel::*;
pub use predict::*;
pub use results::*;
pub use row_major::*;
pub use row_major_floats::*;
pub use select::*;
pub use series::*;
pub use serving::*;

pub use status::*;
pub use types::*;
