//! How new rows meet the clusters, for each space.

pub mod cheapest;
pub mod exact;
pub mod incomplete;
pub mod linear;
pub mod nearest;
mod sparse;
