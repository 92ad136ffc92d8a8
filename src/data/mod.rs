//! The caller's rows and weights: their checks, draws from them, and their forms as arrays and bytes.

pub mod arrays;
pub mod bytes;
pub mod checks;
pub mod dataset;
pub mod excerpt;
pub mod holes;
pub mod moments;
pub mod names;
pub mod packed;
pub mod sample;
pub mod schema;
pub mod sparse;
pub mod trim;
