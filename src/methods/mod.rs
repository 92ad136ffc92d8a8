//! The methods, each in a folder of its own.

pub mod centroid;
pub mod mixture;
