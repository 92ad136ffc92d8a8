//! The caller's rows and weights: their checks, draws from them, and their forms as arrays and bytes.

pub mod arrays;
pub mod bytes;
pub mod checks;
pub mod holes;
pub mod moments;
pub mod sample;
pub mod trim;
