//! The vector loops of a pass.

pub mod bytes;
pub mod observed;
pub mod residuals;
pub mod screen;
pub mod shortlist;
pub mod sieve;
pub mod sparse;
pub mod triangle;
